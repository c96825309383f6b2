#include "cli/dxc.h"

#include "options/setting_flags.h"

#include <unistd.h>

#include <algorithm>

#include "cli/outputs.h"
#include "cli/spirv_opt.h"
#include "options/hlsl_flags.h"
#include "options/optimizer_flags.h"
#include "options/response_files.h"
#include "options/warning_flags.h"
#include "os/system.h"

namespace shale::cli {
namespace {

// None can change a SPIR-V module: they concern DXIL and its container or the look of a listing, or
// they ask for what shale does anyway.
constexpr std::string_view kWithoutEffect[] = {"-all-resources-bound",
                                               "-all_resources_bound",
                                               "-Cc",
                                               "-disable-exception-handling",
                                               "-disable-lifetime-markers",
                                               "-disable-payload-qualifiers",
                                               "-enable-lifetime-markers",
                                               "-enable-payload-qualifiers",
                                               "-export-shaders-only",
                                               "-fdisable-loc-tracking",
                                               "-flegacy-resource-reservation",
                                               "-fnew-inlining-behavior",
                                               "-force-zero-store-lifetimes",
                                               "-fspv-fix-func-call-arguments",
                                               "-fspv-reduce-load-size",
                                               "-fspv-use-emulated-heap",
                                               "-Ges",
                                               "-Gfa",
                                               "-Gfp",
                                               "-ignore-opt-semdefs",
                                               "-Lx",
                                               "-Ni",
                                               "-No",
                                               "-no-legacy-cbuf-layout",
                                               "-nologo",
                                               "-not_use_legacy_cbuf_load",
                                               "-pack-prefix-stable",
                                               "-pack_prefix_stable",
                                               "-preserve-intermediate-values",
                                               "-Qembed_debug",
                                               "-Qkeep_reflect_in_dxil",
                                               "-Qpdb_in_private",
                                               "-Qsource_in_debug_module",
                                               "-Qstrip_priv",
                                               "-Qstrip_reflect_from_dxil",
                                               "-Qstrip_rootsignature",
                                               "-res-may-alias",
                                               "-res_may_alias",
                                               "-v",
                                               "-verbose",
                                               "-Zs",
                                               "-Zsb",
                                               "-Zss"};
constexpr std::string_view kWithUnusedValue[] = {
    "-binding-table-define", "-default-linkage",   "-exports",         "-ferror-limit",
    "-force-rootsig-ver",    "-force_rootsig_ver", "-ignore-semdef",   "-memdep-block-scan-limit",
    "-opt-disable",          "-opt-enable",        "-override-semdef", "-precise-output",
    "-rootsig-define",       "-select-validator",  "-setprivate",      "-setrootsignature",
    "-validator-version"};
constexpr std::string_view kUnsupported[] = {"-ast-dump",
                                             "-ast-dump-implicit",
                                             "-dumpbin",
                                             "-external",
                                             "-external-fn",
                                             "-extractrootsignature",
                                             "-fcgl",
                                             "-Fre",
                                             "-Frs",
                                             "-Fsh",
                                             "-fspv-print-all",
                                             "-fspv-use-descriptor-heap",
                                             "-ftime-report",
                                             "-ftime-trace",
                                             "-ftime-trace-granularity",
                                             "-Gec",
                                             "-getprivate",
                                             "-ignore-line-directives",
                                             "-import-binding-table",
                                             "-link",
                                             "-metal",
                                             "-Odump",
                                             "-print-after",
                                             "-print-after-all",
                                             "-print-before",
                                             "-print-before-all",
                                             "-recompile",
                                             "-skip-serialization",
                                             "-verify",
                                             "-verifyrootsignature"};

std::string without_extension(const std::string& path) {
  const size_t dot = system::file_name_of(path).rfind('.');
  return dot == std::string::npos
             ? path
             : path.substr(0, path.size() - system::file_name_of(path).size() + dot);
}

class DxcParser : FlagReader {
 public:
  explicit DxcParser(std::span<const std::string_view> arguments)
      : FlagReader(arguments),
        skips_unknown_flags_(std::ranges::count(arguments, "-Qunused-arguments") != 0) {
    options_.optimization.enabled = options_.debug.keeps_names = true;
    options_.target.api = driver::Api::Vulkan;
    options_.reporting.flag_for = dxc_flag_for;
    options_.input.hlsl.entry = "main";
  }

  Invocation parse() {
    while (next()) {
      if (word.empty()) continue;
      const std::string given(word);
      // A path from the root looks like a flag, so a file that exists comes first.
      const bool may_be_path = given.starts_with('/');
      const std::string with_dash = may_be_path ? '-' + given.substr(1) : given;
      word = with_dash;
      const bool is_flag = given != "-" && word.starts_with('-') &&
                           (!may_be_path || access(given.c_str(), F_OK) != 0);
      if (is_flag && (parse_flag() || (skips_unknown_flags_ && !may_be_path))) continue;
      if (is_flag && !may_be_path) throw UsageError{formatted("unknown flag '{}'", given)};
      invocation_.inputs.push_back({given, {}, {}, driver::Language::Hlsl});
    }
    if (!invocation_.wants_help && !invocation_.wants_version) finish();
    return std::move(invocation_);
  }

 private:
  bool parse_flag() {
    const std::string_view name = word.substr(0, word.find_first_of("= "));
    if (std::ranges::count(kUnsupported, name) != 0)
      throw UsageError{formatted("DXC's {} is not supported", name)};
    return parse_source_flag() || parse_output_flag() || parse_debug_flag() ||
           parse_module_flag() || parse_report_flag() || parse_hlsl_flag(*this, options_) ||
           parse_optimizer_flag(*this, invocation_) || skip_flag_without_effect();
  }

  bool skip_flag_without_effect() {
    if (word == "-opt-select") {
      take(word);
      take(word);
      return true;
    }
    return word == "-Qunused-arguments" || std::ranges::count(kWithoutEffect, word) != 0 ||
           std::ranges::any_of(kWithUnusedValue,
                               [&](std::string_view name) { return has_value(name); });
  }

  bool parse_source_flag() {
    if (is_any({"-D", "-I"}) && is_next_empty()) {
      take(word);  // an empty variable of a build system
    } else if (has_value("-E", true)) {
      options_.input.hlsl.entry = value;
    } else if (has_value("-D", true)) {
      add_macro(*this, false, options_);
    } else if (has_value("-I", true)) {
      options_.input.preprocessor.include_directories.emplace_back(value);
    } else if (has_value("-encoding")) {
      if (lower_case(value) != "utf8")
        throw UsageError{
            formatted("-encoding {} is not supported; shale reads and writes UTF-8", value)};
    } else {
      return false;
    }
    return true;
  }

  bool parse_debug_flag() {
    if (has_value("-fspv-debug")) {
      if (value.starts_with("vulkan") || value.starts_with("rich"))
        throw UsageError{
            formatted("-fspv-debug={} is not supported; -Zi gives source text and lines", value)};
      chosen_debug_info_ =
          choose<bool>(flag, value,
                       {{"file", true}, {"source", true}, {"line", true}, {"tool", false}}) ||
          chosen_debug_info_.value_or(false);
    } else if (has_value("-Fd", true)) {
      invocation_.debug_path = value;
    } else {
      return set("-Zi", options_.debug.line_info, true) ||
             set("-Qstrip_debug", strips_debug_, true) ||
             set("-Qstrip_reflect", strips_reflection_, true);
    }
    return true;
  }

  bool parse_module_flag() {
    if (has_value("-fspv-max-id")) {
      options_.target.id_bound =
          whole_number<u32>(value.substr(value.starts_with("0x") ? 2 : 0), 16);
      if (!options_.target.id_bound) throw UsageError{"-fspv-max-id takes a hexadecimal number"};
    } else if (has_value("-Oconfig")) {
      read_passes();
    } else {
      return set("-spirv", wants_spirv_, true) || set("-Vd", options_.validation.is_skipped, true);
    }
    return true;
  }

  void read_passes() {
    options_.optimization.enabled = true;
    for (size_t at = 0; at < value.size();) {
      const std::string_view pass = value.substr(at, value.find(',', at) - at);
      at += pass.size() + 1;
      if (pass == "-Os") {
        options_.optimization.passes.for_size = true;
      } else if (pass == "--strip-debug") {
        options_.output.stripping.names = true;
      } else if (!pass.empty() && pass != "-O" && !is_pass_of_optimizer(pass)) {
        throw UsageError{formatted("the pass {} in -Oconfig is not supported", pass)};
      }
    }
  }

  bool parse_output_flag() {
    if (has_value("-Fo", true)) {
      invocation_.output = value;
    } else if (has_value("-Fi", true)) {
      preprocessed_path_ = value;
    } else if (has_value("-Fe", true)) {
      invocation_.messages_path = value;
    } else if (is_any({"-P", "-Po"})) {
      options_.output.product = driver::Product::PreprocessedText;
    } else if (is_any({"-H", "-Vi"})) {
      invocation_.lists_includes = true;
    } else if (has_value("-Fh", true)) {
      invocation_.header_path = value;
    } else if (has_value("-Fc", true)) {
      invocation_.listing_path = value;
    } else if (has_value("-Vn", true)) {
      if (!is_identifier(value))
        throw UsageError{formatted("-Vn takes the name of a C variable, not '{}'", value)};
      invocation_.header_variable = value;
    } else if (has_value("-MF", true)) {
      invocation_.dependency_path = value;
    } else {
      return set("-M", invocation_.dependencies, Dependencies::Only) ||
             set("-MD", invocation_.dependencies, Dependencies::Also);
    }
    return true;
  }

  bool parse_report_flag() {
    if (has_value("-fdiagnostics-format")) {
      invocation_.place_format = choose<PlaceFormat>(flag, lower_case(value),
                                                     {{"clang", PlaceFormat::Clang},
                                                      {"msvc", PlaceFormat::Msvc},
                                                      {"msvc-fallback", PlaceFormat::Msvc},
                                                      {"vi", PlaceFormat::Vi}});
      return true;
    }
    // Asking for a warning that shale lacks, as -Wextra does, cannot change a module.
    return set("-WX", fails_on_warnings_, true) || parse_warning_flag(word, options_) ||
           word.starts_with("-W") || word == "--all-warnings" ||
           set("-no-warnings", options_.reporting.warnings, WarningPolicy::Ignore) ||
           set("-fdiagnostics-show-option", invocation_.shows_warning_names, true) ||
           set("-fno-diagnostics-show-option", invocation_.shows_warning_names, false) ||
           set("-fdiagnostics-color", invocation_.colour, true) ||
           set("-fcolor-diagnostics", invocation_.colour, true) ||
           set("-fno-color-diagnostics", invocation_.colour, false) ||
           set("--validate", invocation_.validates, true) ||
           set("--verify", invocation_.verifies, true) ||
           set("--version", invocation_.wants_version, true) ||
           set("--help", invocation_.wants_help, true) ||
           set("-help", invocation_.wants_help, true) ||
           set("--help-hidden", invocation_.wants_help, true) ||
           set("-?", invocation_.wants_help, true);
  }

  void finish() {
    if (fails_on_warnings_) make_warnings_errors(options_);  // wherever -Wno-error stands
    options_.debug.line_info =
        !strips_debug_ && chosen_debug_info_.value_or(options_.debug.line_info);
    if (strips_reflection_) options_.target.vulkan.reflects = false;
    std::vector<Input>& inputs = invocation_.inputs;
    const bool preprocesses = options_.output.product == driver::Product::PreprocessedText;
    // The older form is `-P OUTPUT INPUT`.
    if (preprocesses && inputs.size() == 2 && preprocessed_path_.empty()) {
      preprocessed_path_ = inputs[0].path;
      inputs.erase(inputs.begin());
    }
    // DXC compiles the last input. An earlier one may pass only if it can be neither a second
    // shader nor a misspelled /flag.
    while (inputs.size() > 1 && is_identifier(inputs[0].path) &&
           access(inputs[0].path.c_str(), F_OK) != 0)
      inputs.erase(inputs.begin());
    if (inputs.size() > 1)
      throw UsageError{formatted("'shale dxc' takes one file, but is given '{}' and '{}'",
                                 inputs[0].path, inputs[1].path)};
    if (inputs.empty()) return;
    const std::string stem = without_extension(inputs[0].path);
    // As in DXC, -P leaves the module that -Fo names alone.
    if (preprocesses)
      invocation_.output = preprocessed_path_.empty() ? stem + ".i" : preprocessed_path_;
    name_dependencies(stem);
    if (!preprocesses && invocation_.dependencies != Dependencies::Only) name_module_outputs();
    if (invocation_.messages_path.empty()) return;
    for (const std::string* other :
         {&invocation_.output, &invocation_.header_path, &invocation_.listing_path,
          &invocation_.dependency_path, &invocation_.debug_path}) {
      if (!other->empty()) check_distinct(*other, invocation_.messages_path);
    }
  }

  void name_dependencies(const std::string& stem) {
    if (!invocation_.dependency_path.empty())
      invocation_.dependencies =
          invocation_.dependencies == Dependencies::Only ? Dependencies::Only : Dependencies::Also;
    if (invocation_.dependencies == Dependencies::Also && invocation_.dependency_path.empty())
      invocation_.dependency_path = stem + ".d";
    if (invocation_.dependencies != Dependencies::None) {
      const std::string& product =
          !invocation_.output.empty() ? invocation_.output : invocation_.header_path;
      invocation_.dependency_target =
          escaped_for_make(product.empty() ? invocation_.inputs[0].path : product);
    }
    if (invocation_.dependencies == Dependencies::Only) invocation_.output.clear();
  }

  void name_module_outputs() {
    if (!wants_spirv_) throw UsageError{"DXIL is not supported; pass -spirv"};
    if (!options_.input.hlsl.stage && !options_.input.hlsl.is_library)
      throw UsageError{"a profile is missing; pass one such as -T ps_6_0"};
    check_hlsl_flags(options_.input.hlsl, options_.target.vulkan);
    if (invocation_.header_variable.empty())
      invocation_.header_variable =
          "g_" + (is_identifier(options_.input.hlsl.entry) ? options_.input.hlsl.entry : "main");
    invocation_.writes_binary = !invocation_.output.empty();
    std::string& debug_path = invocation_.debug_path;
    if (!invocation_.writes_binary && invocation_.header_path.empty() &&
        invocation_.listing_path.empty() && debug_path.empty())
      invocation_.listing_path = "-";
    if (debug_path.ends_with('/') || debug_path.ends_with('\\')) {
      const std::string& named_after = invocation_.writes_binary ? invocation_.output
                                       : !invocation_.header_path.empty()
                                           ? invocation_.header_path
                                           : invocation_.inputs[0].path;
      debug_path.back() = '/';
      debug_path.append(system::file_name_of(named_after)) += ".debug.spv";
    }
  }

  Invocation invocation_;
  driver::Request& options_ = invocation_.options;
  bool skips_unknown_flags_;
  std::string preprocessed_path_;
  std::optional<bool> chosen_debug_info_;  // by -fspv-debug, which overrides -Zi
  bool wants_spirv_ = false, fails_on_warnings_ = false;
  bool strips_debug_ = false, strips_reflection_ = false;
};

}  // namespace

Invocation parse_dxc_arguments(std::span<const std::string_view> arguments) {
  const std::vector<std::string> words = expand_response_files(arguments);
  const std::vector<std::string_view> views(words.begin(), words.end());
  return DxcParser(views).parse();
}

}  // namespace shale::cli
