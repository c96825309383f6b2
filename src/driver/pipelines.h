#pragma once

#include <span>
#include <string_view>

#include "driver/request.h"
#include "opt/context.h"

// The passes that take a module, as it was lowered or read, to what a writer or the executor needs.
namespace shale::driver {

// Runs the pipeline for the request's product and optimization level on `context.module`. Throws
// ir::FunctionTooLarge, and CompileStopped if the code cannot be made legal.
void run_pipeline(const opt::Context& context, const Request& request);

// The names that Request::debug.observe_ir can be called with after a pass.
std::span<const std::string_view> pass_names();

}  // namespace shale::driver
