#pragma once

#include <span>
#include <string>
#include <vector>

#include "driver/running.h"

// Formats the results of `run`, as text or as JSON.
namespace shale::cli {

struct RunOutput {
  // A resource whose contents are printed.
  struct Shown {
    std::string key;  // its set and binding, or its location
    u32 resource;
    bool is_target;
  };
  // One of the results that the job file expects.
  struct Checked {
    std::string name;
    std::string fault;  // empty if the result is met
  };

  std::string as_text() const;
  std::string as_json() const;

  const jobs::Job& job;
  const exec::Outcome& outcome;
  const driver::Runnable& traced;
  std::vector<Shown> shown;
  std::vector<Checked> checked;
};

// Returns the buffers and images that the shaders can write, and then the targets.
std::vector<RunOutput::Shown> written_resources(const jobs::Job& job,
                                                std::span<const exec::Interface> interfaces);

}  // namespace shale::cli
