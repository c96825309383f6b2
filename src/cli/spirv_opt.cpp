#include "cli/spirv_opt.h"

#include <algorithm>

#include "cli/optimizer_flags.h"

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
                                         "--relax-block-layout",
                                         "--scalar-block-layout",
                                         "--uniform-buffer-standard-layout",
                                         "--workgroup-scalar-block-layout"};

class SpirvOptParser : FlagReader {
 public:
  SpirvOptParser(std::span<const std::string_view> arguments, Request& request)
      : FlagReader(arguments), request_(request), options_(request.options) {}

  void parse() {
    while (next()) {
      if (word == "-" || !word.starts_with('-')) {
        request_.inputs.push_back({std::string(word), {}, {}, driver::Language::Spirv});
      } else if (!parse_flag() && !parse_switch() && !parse_optimizer_flag(*this, request_)) {
        refuse();
      }
    }
  }

  void finish() {
    driver::Stripping& stripping = options_.stripping;
    stripping.unused_bindings |= options_.optimize && !keeps_bindings_;
    stripping.unused_inputs |= options_.optimize && !keeps_interface_;
    stripping.unused_constants |= options_.optimize && !keeps_constants_;
    if (request_.wants_help || request_.wants_version) return;
    if (request_.output.empty())
      throw UsageError{"spirv-opt needs an output; pass -o FILE, or -o - for standard output"};
    if (request_.inputs.size() > 1) throw UsageError{"spirv-opt takes one input"};
    if (request_.inputs.empty()) request_.inputs.push_back({"-", {}, {}, driver::Language::Spirv});
  }

 private:
  bool parse_flag() {
    if (has_value("-o")) {
      request_.output = value;
    } else if (has_value("--target-env")) {
      parse_target();
    } else if (has_value("--set-spec-const-default-value")) {
      parse_defaults();
    } else if (word == "--legalize-hlsl") {
      // What could not be made legal must not pass for a success.
      options_.optimize = options_.legalizes_hlsl = request_.validates = true;
    } else if (std::ranges::count(kPasses, word.substr(0, word.find('='))) != 0) {
      options_.optimize = true;
    } else {
      return std::ranges::count(kImplied, word) != 0;
    }
    return true;
  }

  bool parse_switch() {
    return set("--strip-debug", options_.stripping.names, true) ||
           set("--strip-nonsemantic", options_.stripping.non_semantic, true) ||
           set("--strip-reflect", options_.stripping.non_semantic, true) ||
           set("--preserve-bindings", keeps_bindings_, true) ||
           set("--preserve-interface", keeps_interface_, true) ||
           set("--preserve-spec-constants", keeps_constants_, true) ||
           set("--remove-unused-interface-variables", options_.stripping.unused_inputs, true) ||
           set("--freeze-spec-const", options_.specializations.freezes_all, true) ||
           set("--skip-block-layout", options_.skips_layout_checks, true) ||
           set("--skip-validation", options_.skips_validation, true) ||
           set("--relax-logical-pointer", options_.legalizes_hlsl, true) ||
           set("--before-hlsl-legalization", options_.legalizes_hlsl, true) ||
           set("--validate-after-all", request_.validates, true) ||
           set("--verify", request_.verifies, true) || set("-h", request_.wants_help, true) ||
           set("--help", request_.wants_help, true) ||
           set("--version", request_.wants_version, true);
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
    options_.spirv_minor = minor;
    options_.api = minor                         ? driver::Api::Vulkan
                   : value.starts_with("opengl") ? driver::Api::OpenGl
                                                 : driver::Api::Any;
  }

  void parse_defaults() {
    for (size_t at = 0; (at = value.find_first_not_of(' ', at)) != std::string_view::npos;) {
      const std::string pair(value.substr(at, value.find(' ', at) - at));
      at += pair.size();
      const size_t colon = pair.find(':');
      if (colon == std::string::npos || !whole_number<u32>(std::string_view(pair).substr(0, colon)))
        throw UsageError{formatted("{} takes pairs such as \"0:4 1:true\", not '{}'", flag, pair)};
      options_.specializations.defaults.push_back({pair.substr(0, colon), pair.substr(colon + 1)});
    }
  }

  [[noreturn]] void refuse() const {
    throw UsageError{formatted("spirv-opt's {} is not supported, or is not one of its flags",
                               word.substr(0, word.find('=')))};
  }

  Request& request_;
  driver::Options& options_;
  bool keeps_bindings_ = false, keeps_interface_ = false, keeps_constants_ = false;
};

}  // namespace

Request parse_spirv_opt_arguments(std::span<const std::string_view> arguments) {
  Request request;
  request.may_replace_input = request.options.screens_input = true;
  request.options.keeps_names = request.options.debug_info = request.options.keeps_version = true;
  SpirvOptParser parser(arguments, request);
  parser.parse();
  parser.finish();
  return request;
}

}  // namespace shale::cli
