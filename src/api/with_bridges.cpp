#include "api/calling.h"
#include "driver/spirv_input.h"

namespace shale::api {

driver::Result compile_linked(const cli::Invocation& invocation, const std::string& path,
                              FileContents source, const driver::Request& options) {
  driver::Result result = driver::compile_any(path, std::move(source), options);
  if (!invocation.validates || !result.succeeded) return result;
  if (result.words.empty()) throw cli::UsageError{"--validate is for SPIR-V output"};
  for (Diagnostic& fault : driver::validate_output(path, result, options)) {
    result.succeeded = result.succeeded && fault.message.severity != Severity::Error;
    result.diagnostics.push_back(std::move(fault));
  }
  return result;
}

}  // namespace shale::api
