#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "bridge/vulkan/device.h"

// Asks a driver about the machine code that it makes, through
// VK_KHR_pipeline_executable_properties.
namespace shale::device {

struct Statistics {
  struct Figure {
    std::string name;
    double value;
  };
  struct Listing {
    std::string name, text;
  };

  std::string device;
  std::vector<Figure> figures;
  std::vector<Listing> listings;  // the last one is closest to machine code
  double seconds = 0;             // the CPU time that compiling took
};

// Compiles `shader` on the device whose name contains `wanted`. A vertex or fragment shader needs
// `partner`, the SPIR-V of the other stage. Throws jobs::Refusal.
Statistics ask_statistics(std::string_view wanted, const Shader& shader,
                          const std::vector<u32>& partner, bool with_listings);

}  // namespace shale::device
