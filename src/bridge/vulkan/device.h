#pragma once

#include <memory>

#include "exec/interface.h"

// The bridge to Vulkan. The loader is opened when a Device is made, and not before.
namespace shale::device {

struct Shader {
  std::vector<u32> words;
  std::string entry;
  exec::Interface interface;
  std::vector<exec::SpecConstant> constants;
};

class Context;

// All of this throws jobs::Refusal.
class Device {
 public:
  // The one whose name has `wanted` in it; else a discrete GPU if there is one.
  explicit Device(std::string_view wanted = {});
  ~Device();

  std::string name() const;
  u32 wave_size() const;
  bool has_extension(std::string_view name) const;

  // A compute shader, or the stages of a draw in their order. Each of the repeats starts from the
  // job's data again. Gives the seconds that the last one took.
  double run(jobs::Job& job, std::span<const Shader> shaders, u32 repeats = 1);

 private:
  std::unique_ptr<Context> context_;
};

}  // namespace shale::device
