#pragma once

#include "driver/running.h"

namespace shale::cli {

// What `run` prints.
struct RunOutput {
  struct Shown {
    std::string key;  // its set and binding, or its location
    u32 resource;
    bool is_target;
  };
  struct Checked {
    std::string name;
    std::string fault;  // empty if it holds
  };

  std::string as_text() const;
  std::string as_json() const;

  const exec::Job& job;
  const exec::Outcome& outcome;
  const driver::Runnable& traced;
  std::vector<Shown> shown;
  std::vector<Checked> checked;
};

// The buffers and images that the shaders can write, and the targets.
std::vector<RunOutput::Shown> written_resources(const exec::Job& job,
                                                std::span<const exec::Interface> interfaces);

}  // namespace shale::cli
