#pragma once

#include <string>

#include "exec/wave/fault_reporter.h"
#include "exec/wave/registers.h"

// The text output of a running shader: debugPrintfEXT, and the values in a trace.
namespace shale::exec {

// Returns the line that one lane prints. An undefined argument is reported.
std::string format_printf(const Operation& operation, u32 lane, const Registers& registers,
                          FaultReporter& reporter);

// Fills in the name and the value that a Trace operation shows for one lane.
void describe_traced_value(const Operation& operation, u32 lane, const Specialized& constants,
                           const Registers& registers, TraceEvent& event);

}  // namespace shale::exec
