#pragma once

#include "driver/compile.h"
#include "write/spirv/writer.h"

namespace shale::driver {

// From a module that was lowered or read to the product. Throws ir::FunctionTooLarge and
// spirv::WriteError.
void run_back_end(const std::shared_ptr<Unit>& unit, const Request& options,
                  Diagnostics& diagnostics, spv::SourceLanguage language, u32 language_version,
                  Result& result);

[[noreturn]] void report_write_error(Diagnostics& diagnostics, const spirv::WriteError& error);
[[noreturn]] void report_too_large(Diagnostics& diagnostics, Loc loc);

inline bool keeps_names(const Request& options) {
  return options.output.product == Product::Ir || options.output.product == Product::Source ||
         options.output.product == Product::Reflection ||
         (!options.output.stripping.names &&
          (options.debug.keeps_names || options.debug.line_info || !options.optimization.enabled));
}

}  // namespace shale::driver
