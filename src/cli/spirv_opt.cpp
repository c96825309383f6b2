#include "cli/spirv_opt.h"

#include <algorithm>

#include "options/optimizer_flags.h"
#include "options/response_files.h"

namespace shale::cli {
namespace {

// shale's passes run in one fixed order, so any of these asks for all of them.
constexpr std::string_view kPasses[] = {"--ccp",
                                        "--cfg-cleanup",
                                        "--code-sink",
                                        "--combine-access-chains",
                                        "--convert-local-access-chains",
                                        "--copy-propagate-arrays",
                                        "--eliminate-dead-branches",
                                        "--eliminate-dead-code-aggressive",
                                        "--eliminate-dead-inserts",
                                        "--eliminate-insert-extract",
                                        "--eliminate-local-multi-store",
                                        "--eliminate-local-single-block",
                                        "--eliminate-local-single-store",
                                        "--fix-storage-class",
                                        "--if-conversion",
                                        "--inline-entry-points-exhaustive",
                                        "--inline-entry-points-opaque",
                                        "--local-redundancy-elimination",
                                        "--loop-invariant-code-motion",
                                        "--loop-unroll",
                                        "--merge-blocks",
                                        "--merge-return",
                                        "--private-to-local",
                                        "--reduce-load-size",
                                        "--redundancy-elimination",
                                        "--scalar-replacement",
                                        "--simplify-instructions",
                                        "--ssa-rewrite",
                                        "--strength-reduction",
                                        "--vector-dce"};

// Reading and writing a module does these anyway, or they allow layouts that shale allows already.
constexpr std::string_view kImplied[] = {"--compact-ids",
                                         "--eliminate-dead-const",
                                         "--eliminate-dead-functions",
                                         "--eliminate-dead-variables",
                                         "--flatten-decorations",
                                         "--fold-spec-const-op-composite",
                                         "--remove-duplicates",
                                         "--unify-const",
                                         "--wrap-opkill",
                                         "--relax-block-layout",
                                         "--scalar-block-layout",
                                         "--uniform-buffer-standard-layout",
                                         "--workgroup-scalar-block-layout"};

class SpirvOptParser : FlagReader {
 public:
  SpirvOptParser(std::span<const std::string_view> arguments, Invocation& invocation)
      : FlagReader(arguments), invocation_(invocation), options_(invocation.options) {}

  void parse() {
    while (next()) {
      if (word == "-" || !word.starts_with('-')) {
        invocation_.inputs.push_back({std::string(word), {}, {}, driver::Language::Spirv});
      } else if (!parse_flag() && !parse_switch() && !parse_optimizer_flag(*this, invocation_)) {
        refuse();
      }
      runs_recipe_ = runs_recipe_ || is_any({"-O", "-Os", "--legalize-hlsl"});
      removes_dead_code_ = removes_dead_code_ || word == "--eliminate-dead-code-aggressive";
    }
  }

  void finish() {
    choose_what_may_go();
    if (invocation_.wants_help || invocation_.wants_version) return;
    if (invocation_.output.empty())
      throw UsageError{"spirv-opt needs an output; pass -o FILE, or -o - for standard output"};
    if (invocation_.inputs.size() > 1) throw UsageError{"spirv-opt takes one input"};
    if (invocation_.inputs.empty())
      invocation_.inputs.push_back({"-", {}, {}, driver::Language::Spirv});
  }

 private:
  // In spirv-opt only the recipes and one pass remove variables of the interface. That pass alone
  // finds less dead code than shale's whole optimizer, so it removes only what nothing refers to.
  void choose_what_may_go() {
    driver::Stripping& stripping = options_.output.stripping;
    stripping.spares_referenced = !runs_recipe_;
    stripping.spares_interface = keeps_interface_ && !stripping.unused_inputs;
    if (!options_.optimization.enabled || (!runs_recipe_ && !removes_dead_code_)) return;
    stripping.unused_bindings |= !keeps_bindings_;
    stripping.unused_inputs |= !keeps_interface_;
    stripping.unused_constants |= !keeps_constants_;
  }

  bool parse_flag() {
    if (has_value("-o")) {
      invocation_.output = value;
    } else if (has_value("--target-env")) {
      parse_target();
    } else if (has_value("--set-spec-const-default-value")) {
      parse_defaults();
    } else if (has_value("--max-id-bound")) {
      constexpr u32 kUsualBound = 0x3FFFFF;
      options_.target.id_bound = whole_number<u32>(value);
      if (options_.target.id_bound < kUsualBound)
        throw UsageError{formatted("{} takes a number of at least {}", flag, kUsualBound)};
    } else if (word == "--legalize-hlsl") {
      // What could not be made legal must not pass for a success.
      options_.optimization.enabled = options_.input.legalizes_hlsl = invocation_.validates = true;
    } else if (std::ranges::count(kPasses, word.substr(0, word.find('='))) != 0) {
      options_.optimization.enabled = true;
    } else {
      return std::ranges::count(kImplied, word) != 0;
    }
    return true;
  }

  bool parse_switch() {
    return set("--strip-debug", options_.output.stripping.names, true) ||
           set("--strip-nonsemantic", options_.output.stripping.non_semantic, true) ||
           set("--strip-reflect", options_.output.stripping.non_semantic, true) ||
           set("--preserve-bindings", keeps_bindings_, true) ||
           set("--preserve-interface", keeps_interface_, true) ||
           set("--preserve-spec-constants", keeps_constants_, true) ||
           set("--remove-unused-interface-variables", options_.output.stripping.unused_inputs,
               true) ||
           set("--freeze-spec-const", options_.input.specializations.freezes_all, true) ||
           set("--skip-block-layout", options_.validation.skips_layout_checks, true) ||
           set("--skip-validation", options_.validation.is_skipped, true) ||
           set("--relax-logical-pointer", options_.input.legalizes_hlsl, true) ||
           set("--before-hlsl-legalization", options_.input.legalizes_hlsl, true) ||
           set("--validate-after-all", invocation_.validates, true) ||
           set("--verify", invocation_.verifies, true) || set("-h", invocation_.wants_help, true) ||
           set("--help", invocation_.wants_help, true) ||
           set("--version", invocation_.wants_version, true);
  }

  // It chooses the rules for the input, whose version stays.
  void parse_target() {
    const std::optional<u32> minor = choose<std::optional<u32>>(flag, value,
                                                                {{"vulkan1.0", 0},
                                                                 {"vulkan1.1", 3},
                                                                 {"vulkan1.1spv1.4", 4},
                                                                 {"vulkan1.2", 5},
                                                                 {"vulkan1.3", 6},
                                                                 {"vulkan1.4", 6},
                                                                 {"spv1.0", {}},
                                                                 {"spv1.1", {}},
                                                                 {"spv1.2", {}},
                                                                 {"spv1.3", {}},
                                                                 {"spv1.4", {}},
                                                                 {"spv1.5", {}},
                                                                 {"spv1.6", {}},
                                                                 {"opengl4.0", {}},
                                                                 {"opengl4.1", {}},
                                                                 {"opengl4.2", {}},
                                                                 {"opengl4.3", {}},
                                                                 {"opengl4.5", {}}});
    options_.target.spirv_minor = minor;
    options_.target.api = minor                         ? driver::Api::Vulkan
                          : value.starts_with("opengl") ? driver::Api::OpenGl
                                                        : driver::Api::Unnamed;
  }

  void parse_defaults() {
    for (size_t at = 0; (at = value.find_first_not_of(" \t\n", at)) != std::string_view::npos;) {
      const std::string pair(value.substr(at, value.find_first_of(" \t\n", at) - at));
      at += pair.size();
      const size_t colon = pair.find(':');
      if (colon == std::string::npos || !whole_number<u32>(std::string_view(pair).substr(0, colon)))
        throw UsageError{formatted("{} takes pairs such as \"0:4 1:true\", not '{}'", flag, pair)};
      // Passes run in their order, and a frozen constant has no default to set.
      if (!options_.input.specializations.freezes_all)
        options_.input.specializations.defaults.push_back(
            {pair.substr(0, colon), pair.substr(colon + 1)});
    }
  }

  [[noreturn]] void refuse() const {
    throw UsageError{formatted("spirv-opt's {} is not supported, or is not one of its flags",
                               word.substr(0, word.find('=')))};
  }

  Invocation& invocation_;
  driver::Request& options_;
  bool keeps_bindings_ = false, keeps_interface_ = false, keeps_constants_ = false;
  bool runs_recipe_ = false, removes_dead_code_ = false;
};

// The file of -Oconfig holds flags between blanks, and comments on lines that start with '#'.
std::vector<std::string> expand_configurations(std::span<const std::string_view> arguments) {
  constexpr std::string_view kFlag = "-Oconfig=", kBlanks = " \t\n";
  std::vector<std::string> words;
  for (const std::string_view argument : arguments) {
    if (!argument.starts_with(kFlag)) {
      words.emplace_back(argument);
      continue;
    }
    const std::string text = read_flag_file(std::string(argument.substr(kFlag.size())));
    for (size_t at = 0; (at = text.find_first_not_of(kBlanks, at)) != std::string::npos;) {
      const bool is_comment = text[at] == '#' && (at == 0 || text[at - 1] == '\n');
      const size_t end = text.find_first_of(is_comment ? "\n" : kBlanks, at);
      if (!is_comment) words.push_back(text.substr(at, end - at));
      at = end;
    }
  }
  return words;
}

}  // namespace

bool is_pass_of_optimizer(std::string_view flag) {
  return std::ranges::count(kPasses, flag.substr(0, flag.find('='))) != 0 ||
         std::ranges::count(kImplied, flag) != 0;
}

Invocation parse_spirv_opt_arguments(std::span<const std::string_view> arguments) {
  Invocation invocation;
  invocation.may_replace_input = true;
  invocation.options.debug.keeps_names = invocation.options.debug.line_info =
      invocation.options.target.keeps_version = true;
  const std::vector<std::string> words = expand_configurations(arguments);
  const std::vector<std::string_view> views(words.begin(), words.end());
  SpirvOptParser parser(views, invocation);
  parser.parse();
  parser.finish();
  return invocation;
}

}  // namespace shale::cli
