#pragma once

#include <memory>

#include "driver/compile.h"
#include "write/spirv/writer.h"

// The part of a compile that follows the front end or the SPIR-V reader: the passes, then the
// SPIR-V writer.
namespace shale::driver {

// Turns the unit's module into the product that the request asks for. `language` and its version go
// into OpSource. Throws ir::FunctionTooLarge and spirv::WriteError.
void run_back_end(const std::shared_ptr<Unit>& unit, const Request& request,
                  Diagnostics& diagnostics, spv::SourceLanguage language, u32 language_version,
                  Result& result);

// These report the two exceptions of `run_back_end` as fatal errors.
[[noreturn]] void report_write_error(Diagnostics& diagnostics, const spirv::WriteError& error);
[[noreturn]] void report_too_large(Diagnostics& diagnostics, Loc loc);

// Whether the product has the names of variables and functions.
inline bool keeps_names(const Request& request) {
  return request.output.product == Product::Ir || request.output.product == Product::Source ||
         request.output.product == Product::Reflection ||
         (!request.output.stripping.names &&
          (request.debug.keeps_names || request.debug.line_info || !request.optimization.enabled));
}

}  // namespace shale::driver
