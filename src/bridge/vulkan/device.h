#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "exec/interface.h"

// Runs jobs on a Vulkan device. The loader is opened only when a Device is made.
namespace shale::device {

struct Shader {
  std::vector<u32> words;
  std::string entry;
  exec::Interface interface;
  std::vector<exec::SpecConstant> constants;
};

class Context;

// Failures throw jobs::Refusal.
class Device {
 public:
  // Opens a device whose name contains `wanted`, and prefers a discrete GPU.
  explicit Device(std::string_view wanted = {});
  ~Device();

  std::string name() const;
  u32 wave_size() const;
  bool has_extension(std::string_view name) const;

  // Runs a compute shader, or the stages of a draw in pipeline order. Each repeat starts from the
  // job's data again. Returns the seconds that the last repeat took.
  double run(jobs::Job& job, std::span<const Shader> shaders, u32 repeats = 1);

 private:
  std::unique_ptr<Context> context_;
};

}  // namespace shale::device
