#pragma once

#include <string>
#include <vector>

#include "bridge/vulkan/statistics.h"

// Gets a real Vulkan driver's statistics for a compiled shader, such as its register count.
namespace shale::driver {

// Which driver to ask, and about which entry point.
struct Question {
  std::string device;      // a part of the device's name
  std::string amd_family;  // if set, Mesa's RADV compiles for that chip, and needs no GPU
  std::string entry = {};
  bool with_listings = false;
};

// The driver runs in a child process, because drivers abort on features that they do not know.
// Throws jobs::Refusal.
device::Statistics ask_driver(const std::vector<u32>& module, const Question& question);

}  // namespace shale::driver
