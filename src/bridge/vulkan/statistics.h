#pragma once

#include "bridge/vulkan/device.h"

namespace shale::device {

// What a driver says of the code that it made, by VK_KHR_pipeline_executable_properties.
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
  std::vector<Listing> listings;  // the last is the nearest to the machine
  double seconds = 0;             // of CPU time, to compile
};

// `partner` is the other stage of a draw. Throws jobs::Refusal.
Statistics ask_statistics(std::string_view wanted, const Shader& shader,
                          const std::vector<u32>& partner, bool with_listings);

}  // namespace shale::device
