#include "api/calling.h"

namespace shale::api {

driver::Result compile_linked(const cli::Invocation& invocation, const std::string& path,
                              FileContents source, const driver::Request& options) {
  if (!driver::is_source(options.input.language) || invocation.validates ||
      options.output.product == driver::Product::Source ||
      options.output.product == driver::Product::Reflection)
    throw cli::UsageError{
        "SPIR-V as input, reflection, --emit and --validate need the library shale-full in place "
        "of shale"};
  driver::Result result = driver::compile(path, std::move(source), options);
  if (result.succeeded && result.needs_validation)
    cli::warn_of_skipped_validation(result, path, options, "that needs the library shale-full");
  return result;
}

}  // namespace shale::api
