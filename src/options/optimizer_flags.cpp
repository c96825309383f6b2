#include "options/optimizer_flags.h"

namespace shale::cli {

bool parse_optimizer_flag(FlagReader& reader, Request& request) {
  driver::Options& options = request.options;
  opt::Options& optimizer = options.optimizer;
  if (reader.word == "-O" || reader.word == "-Os" || reader.word == "-O0") {
    options.optimize = reader.word != "-O0";
    optimizer.for_size = reader.word == "-Os";
  } else if (reader.word.starts_with("--remarks=") && reader.has_value("--remarks")) {
    optimizer.remarks = true;
    request.json_diagnostics =
        choose<bool>(reader.flag, reader.value, {{"text", false}, {"json", true}});
  } else if (reader.has_value("--unroll-budget")) {
    const std::optional<u32> budget = whole_number<u32>(reader.value);
    if (!budget)
      throw UsageError{
          formatted("--unroll-budget takes a number of instructions, not '{}'", reader.value)};
    optimizer.unroll_budget = *budget;
  } else if (reader.has_value("--specialize")) {
    const size_t equals = reader.value.find('=');
    if (equals == 0 || equals == std::string_view::npos)
      throw UsageError{
          formatted("--specialize takes NAME=VALUE or ID=VALUE, not '{}'", reader.value)};
    options.specializations.frozen.push_back({std::string(reader.value.substr(0, equals)),
                                              std::string(reader.value.substr(equals + 1))});
  } else if (reader.word == "--keep-names" || reader.word == "--strip-names") {
    options.keeps_names = reader.word == "--keep-names";
    options.stripping.names = !options.keeps_names;
  } else if (reader.word == "--strip-unused") {
    options.stripping.unused_bindings = options.stripping.unused_inputs =
        options.stripping.unused_constants = true;
  } else {
    return reader.set("--remarks", optimizer.remarks, true) ||
           reader.set("-ffast-math", optimizer.fast_math, true) ||
           reader.set("-fno-fast-math", optimizer.fast_math, false);
  }
  return true;
}

}  // namespace shale::cli
