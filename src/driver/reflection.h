// Adds reflection to the result of a compile, if the request asks for it.
#pragma once

#include "driver/compile.h"
#include "write/spirv/writer.h"

namespace shale::driver {

inline bool wants_reflection(const Request& request) {
  return request.output.reflects || request.output.product == Product::Reflection;
}

// Sets `result.reflection` for a module that has been written as SPIR-V. `written` holds the
// options of that write, and its `ids` must be set. For Product::Reflection, the JSON then takes
// the place of the words.
void add_reflection(const ir::Module& module, const spirv::WriteOptions& written,
                    const Request& request, Diagnostics& diagnostics, Result& result);

}  // namespace shale::driver
