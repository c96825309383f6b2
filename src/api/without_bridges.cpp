// compile_in_this_library() for libshale, which links neither SPIRV-Tools nor SPIRV-Cross.
#include "api/compile.h"
#include "driver/skipped_validation.h"
#include "options/usage_error.h"

namespace shale::api {

driver::Result compile_in_this_library(const std::string& path, FileContents source,
                                       const driver::Request& request, bool validates) {
  if (!driver::is_source(request.input.language) || validates ||
      request.output.product == driver::Product::Source)
    throw options::UsageError{
        "SPIR-V as input, --emit and --validate need the library shale-full in place of shale"};
  driver::Result result = driver::compile(path, std::move(source), request);
  if (result.succeeded && result.needs_validation)
    warn_of_skipped_validation(result, path, request, "that needs the library shale-full");
  return result;
}

}  // namespace shale::api
