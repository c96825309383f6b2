// spirv-opt's command-line syntax, and which unused declarations its passes may remove.
#include <string>
#include <utility>
#include <vector>

#include "options/parser.h"
#include "options/words.h"

namespace shale::options {
namespace {

// In spirv-opt, only -O, -Os, --legalize-hlsl and --eliminate-dead-code-aggressive remove interface
// variables. The last of these, run alone, finds less dead code than shale's whole optimizer does,
// so for it shale removes only the variables that the input never refers to.
void choose_what_to_strip(Parser& parser) {
  const PendingSpirvOptFlags& given = parser.spirv_opt;
  driver::Stripping& stripping = parser.request.output.stripping;
  stripping.spares_referenced = !given.runs_recipe;
  stripping.spares_interface = given.keeps_interface && !stripping.unused_inputs;
  if (!parser.request.optimization.enabled || (!given.runs_recipe && !given.removes_dead_code))
    return;
  stripping.unused_bindings |= !given.keeps_bindings;
  stripping.unused_inputs |= !given.keeps_interface;
  stripping.unused_constants |= !given.keeps_constants;
}

void read_spirv_opt_words(Parser& parser) {
  while (!parser.unread.empty()) {
    const std::string_view word = parser.take();
    if (word == "-" || !word.starts_with('-')) {
      parser.invocation.inputs.push_back({std::string(word), {}, {}, driver::Language::Spirv});
    } else if (!parser.apply_flag(word)) {
      parser.refuse_unknown_flag(word);
    }
  }
}

}  // namespace

void apply_pass_file(Parser& parser) {
  if (std::exchange(parser.spirv_opt.is_in_pass_file, true))
    throw UsageError{"-Oconfig cannot be used within the file of another -Oconfig"};
  const std::vector<std::string> words = read_pass_file(std::string(parser.value));
  const std::vector<std::string_view> views(words.begin(), words.end());
  const std::span<const std::string_view> after_flag = std::exchange(parser.unread, views);
  read_spirv_opt_words(parser);
  parser.unread = after_flag;
  parser.spirv_opt.is_in_pass_file = false;
}

void read_spirv_opt_arguments(Parser& parser) {
  read_spirv_opt_words(parser);
  Invocation& invocation = parser.invocation;
  if (invocation.query != Query::None) return;
  choose_what_to_strip(parser);
  if (invocation.output.empty())
    throw UsageError{"spirv-opt needs an output; pass -o FILE, or -o - for standard output"};
  if (invocation.inputs.size() > 1) throw UsageError{"spirv-opt takes one input"};
  if (invocation.inputs.empty())
    invocation.inputs.push_back({"-", {}, {}, driver::Language::Spirv});
}

}  // namespace shale::options
