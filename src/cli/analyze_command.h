// `shale analyze`, which estimates each input's cost on the chosen GPU cores, and writes the
// reports.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cli/commands.h"
#include "report/reports.h"

namespace shale::cli {

// The services that differ between `shale` and `shale-full`.
struct AnalyzeHost {
  Compiler compile;
  // Only `shale` sets this. It replaces the process by `shale-full`, and is called before any work
  // if an input is SPIR-V or --driver is given.
  std::function<void()> hand_over;
  // Only `shale-full` sets this. It compiles a module with a Vulkan driver, and throws UsageError.
  std::function<report::DriverAnswer(const std::vector<u32>& module, const std::string& entry,
                                     const std::string& device, const std::string& amd_family)>
      ask_driver;
};

// Gives the exit code. Throws UsageError.
int analyze_command(const Invocation& invocation, const AnalyzeHost& host);

}  // namespace shale::cli
