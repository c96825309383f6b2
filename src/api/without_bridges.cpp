#include "api/calling.h"

namespace shale::api {

driver::Result compile_linked(const cli::Request& request, const std::string& path,
                              FileContents source, const driver::Options& options) {
  if (!driver::is_source(options.language) || request.validates ||
      options.product == driver::Product::Source || options.product == driver::Product::Reflection)
    throw cli::UsageError{
        "SPIR-V as input, reflection, --emit and --validate need the library shale-full in place "
        "of shale"};
  return driver::compile(path, std::move(source), options);
}

}  // namespace shale::api
