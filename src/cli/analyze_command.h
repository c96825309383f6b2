#pragma once

#include "cli/commands.h"
#include "report/reports.h"

namespace shale::cli {

// What `analyze` needs of the program that it runs in.
struct AnalyzeHost {
  Compiler compile;
  // Called first, and does not return, if the request has SPIR-V or --driver and this program lacks
  // them.
  std::function<void()> hand_over;
  // Throws UsageError.
  std::function<DriverAnswer(const std::vector<u32>& module, const std::string& entry,
                             const std::string& device, const std::string& amd_family)>
      ask_driver;
};

// Gives the exit code. Throws UsageError.
int analyze_command(const Invocation& invocation, const AnalyzeHost& host);

}  // namespace shale::cli
