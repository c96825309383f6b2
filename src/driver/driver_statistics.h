#pragma once

#include "bridge/vulkan/statistics.h"

namespace shale::driver {

struct Question {
  std::string device;      // a part of its name
  std::string amd_family;  // with one, Mesa's RADV answers for that chip, and needs no GPU
  std::string entry = {};
  bool with_listings = false;
};

// In a process of its own, because drivers abort on what they do not know. Throws jobs::Refusal.
device::Statistics ask_driver(const std::vector<u32>& module, const Question& question);

}  // namespace shale::driver
