// compile_in_this_library() for the libraries that link SPIRV-Tools and SPIRV-Cross.
#include "api/compile.h"
#include "driver/spirv_input.h"
#include "options/usage_error.h"

namespace shale::api {

driver::Result compile_in_this_library(const std::string& path, FileContents source,
                                       const driver::Request& request, bool validates) {
  driver::Result result = driver::compile_any(path, std::move(source), request);
  if (!validates || !result.succeeded) return result;
  if (result.words.empty()) throw options::UsageError{"--validate is for SPIR-V output"};
  for (Diagnostic& fault : driver::validate_output(path, result, request)) {
    result.succeeded = result.succeeded && fault.message.severity != Severity::Error;
    result.diagnostics.push_back(std::move(fault));
  }
  return result;
}

}  // namespace shale::api
