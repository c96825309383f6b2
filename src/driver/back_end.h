#pragma once

#include "driver/compile.h"
#include "write/spirv/writer.h"

namespace shale::driver {

// From a module that was lowered or read to the product. Throws ir::FunctionTooLarge and
// spirv::WriteError.
void run_back_end(const std::shared_ptr<Unit>& unit, const Options& options,
                  Diagnostics& diagnostics, spv::SourceLanguage language, u32 language_version,
                  Result& result);

[[noreturn]] void report_too_large(Diagnostics& diagnostics, Loc loc);

inline bool keeps_names(const Options& options) {
  return options.product == Product::Ir || options.product == Product::Source ||
         options.product == Product::Reflection ||
         (!options.stripping.names &&
          (options.keeps_names || options.debug_info || !options.optimize));
}

}  // namespace shale::driver
