#include "options/optimizer_flags.h"

namespace shale::cli {

bool parse_optimizer_flag(FlagReader& reader, Invocation& invocation) {
  driver::Request& options = invocation.options;
  opt::Options& optimizer = options.optimization.passes;
  if (reader.word == "-O" || reader.word == "-Os" || reader.word == "-O0") {
    options.optimization.enabled = reader.word != "-O0";
    optimizer.for_size = reader.word == "-Os";
  } else if (reader.word.starts_with("--remarks=") && reader.has_value("--remarks")) {
    optimizer.remarks = true;
    invocation.json_diagnostics =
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
    options.input.specializations.frozen.push_back({std::string(reader.value.substr(0, equals)),
                                                    std::string(reader.value.substr(equals + 1))});
  } else if (reader.word == "--keep-names" || reader.word == "--strip-names") {
    options.debug.keeps_names = reader.word == "--keep-names";
    options.output.stripping.names = !options.debug.keeps_names;
  } else if (reader.word == "--strip-unused") {
    options.output.stripping.unused_bindings = options.output.stripping.unused_inputs =
        options.output.stripping.unused_constants = true;
  } else {
    return reader.set("--remarks", optimizer.remarks, true) ||
           reader.set("-ffast-math", optimizer.fast_math, true) ||
           reader.set("-fno-fast-math", optimizer.fast_math, false);
  }
  return true;
}

}  // namespace shale::cli
