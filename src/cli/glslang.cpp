#include "cli/glslang.h"

#include <algorithm>

#include "cli/commands.h"
#include "options/binding_flags.h"
#include "options/hlsl_flags.h"

namespace shale::cli {
namespace {

using driver::Api;
using driver::Product;

// They choose how glslang reports or works, or allow what shale allows anyway.
constexpr std::string_view kIgnoredByGlslang[] = {"-C",
                                                  "-t",
                                                  "--enhanced-msgs",
                                                  "--error-column",
                                                  "--absolute-path",
                                                  "--relax-set-binding-limits"};

// shale always takes #include, and file names in #line.
constexpr std::string_view kImpliedExtensions[] = {"GL_GOOGLE_include_directive",
                                                   "GL_GOOGLE_cpp_style_line_directive",
                                                   "GL_ARB_shading_language_include"};

std::string_view without_leading_blanks(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t"), text.size()));
}

std::string with_lower_case_name(std::string_view flag) {
  const std::string_view name = flag.substr(0, flag.find_first_of("= "));
  return lower_case(name).append(flag.substr(name.size()));
}

// One line of -P, which glslang reads before the shader.
void read_preamble(std::string_view given, std::vector<std::string>& macros) {
  const std::string_view line = without_leading_blanks(given.substr(0, given.find('\n'))),
                         directive = line.substr(0, line.find_first_of(" \t")),
                         rest = without_leading_blanks(line.substr(directive.size())),
                         name = rest.substr(0, rest.find_first_of(" \t(:"));
  if (directive == "#define" && is_identifier(name)) {
    const size_t body =
        rest.substr(name.size()).starts_with('(') ? rest.find(')') + 1 : name.size();
    macros.push_back(formatted("{}={}", rest.substr(0, body), rest.substr(body)));
  } else if (directive == "#undef" && is_identifier(name)) {
    macros.push_back('-' + std::string(name));
  } else if (directive != "#extension" || std::ranges::count(kImpliedExtensions, name) == 0) {
    throw UsageError{formatted(
        "-P is supported for #define, #undef and the extensions for #include, not for '{}'", line)};
  }
}

class GlslangParser : FlagReader {
 public:
  GlslangParser(std::span<const std::string_view> arguments, Invocation& invocation)
      : FlagReader(arguments),
        invocation_(invocation),
        options_(invocation.options),
        glsl_(options_.input.glsl) {}

  void parse() {
    while (next()) {
      // Long names may be in either case.
      const std::string lowered = word.starts_with("--") ? with_lower_case_name(word) : "";
      if (!lowered.empty()) word = lowered;
      if (word.ends_with(".conf") && !word.starts_with('-')) {
        throw UsageError{
            formatted("glslang's files of limits, such as '{}', are not supported", word)};
      }
      if (!word.starts_with('-')) {
        invocation_.inputs.push_back({std::string(word), {}, {}});
      } else if (!parse_level() && !parse_switch() && !parse_target() && !parse_source() &&
                 !parse_output() && !parse_glslang_binding_flag(*this, invocation_) &&
                 std::ranges::count(kIgnoredByGlslang, word) == 0) {
        throw UsageError{
            formatted("glslang's {} is not supported, or is not one of its flags", word)};
      }
    }
  }

  void finish() {
    if (invocation_.wants_help || invocation_.wants_version) return;
    if (reads_stdin_ && !stage_) throw UsageError{"--stdin needs -S to name the stage"};
    if (reads_stdin_) invocation_.inputs = {{"-", {}, {}}};
    for (Input& input : invocation_.inputs) {
      input.forced_stage = stage_;
      if (is_hlsl_) input.language = driver::Language::Hlsl;
    }
    if (spirv_minor_) options_.target.spirv_minor = spirv_minor_;
    name_entry_point();
    if (terminates_on_discard_ && options_.target.spirv_minor == 6U)
      invocation_.hlsl_only_flag = "--discard-is-terminate with SPIR-V 1.6";
    options_.optimization.enabled = options_.optimization.enabled && !never_optimizes_;
    if (is_relaxed_ && options_.target.api != Api::Vulkan) throw UsageError{"-R needs -V"};
    glsl_.rules = options_.target.api != Api::Vulkan ? glsl::Rules::OpenGl
                  : is_relaxed_                      ? glsl::Rules::Both
                                                     : glsl::Rules::Vulkan;
    if (is_relaxed_) {
      glsl_.assign_bindings = true;
      options_.target.vulkan_glsl.binds_default_block_in_order = true;
      options_.target.vulkan_glsl.instance_id_counts_base_instance = true;
    }
    invocation_.output_per_input = true;
    if (options_.output.product == Product::PreprocessedText) {
      if (links_) throw UsageError{"-E cannot go with -l"};
      return;
    }
    options_.target.api == Api::Unnamed ? only_validate() : name_outputs();
    if (links_ || options_.target.api != Api::Unnamed) link();
  }

 private:
  // -e names it in the module, and in the source too unless --source-entrypoint does.
  void name_entry_point() {
    if (!entry_.empty()) options_.input.hlsl.entry = glsl_.entry_point = entry_;
    if (source_entry_.empty()) return;
    options_.input.hlsl.entry = source_entry_;
    options_.input.hlsl.module_entry = glsl_.entry_point;
    if (source_entry_ != "main")
      invocation_.hlsl_only_flag = "a --source-entrypoint other than main";
  }

  void only_validate() {
    if (!invocation_.output.empty() || invocation_.format != WordFormat::Binary ||
        invocation_.dependencies != Dependencies::None)
      throw UsageError{"-o, -x, --vn and --depfile need -V or -G"};
    invocation_.writes_output = false;
    glsl_.assign_bindings = glsl_.assign_locations = true;
    options_.target.spirv_minor = 6;
    // Only a program needs `main`, and the bodies of what that calls.
    if (links_) glsl_.target = glsl::Target::SameGlsl;
    options_.output.product = links_ ? Product::Ir : Product::Verdict;
  }

  void name_outputs() {
    invocation_.names_outputs_by_stage = true;
    invocation_.lists_inputs = !is_quiet_ && invocation_.output != "-" && !reads_stdin_;
  }

  void link() {
    std::vector<std::optional<Stage>> stages;
    stages.reserve(invocation_.inputs.size());
    for (const Input& input : invocation_.inputs)
      stages.push_back(options_for(invocation_, input).input.glsl.stage);
    std::ranges::sort(stages);
    if (std::ranges::adjacent_find(stages) != stages.end())
      throw UsageError{"linking several files into one stage is not supported; #include them"};
    share_names(invocation_);
  }

  bool has_any_value(std::initializer_list<std::string_view> names) {
    return std::ranges::any_of(
        names, [&](std::string_view name) { return has_value(name, name.size() == 2); });
  }
  bool set_any(std::initializer_list<std::string_view> names, bool& field) const {
    field = field || is_any(names);
    return is_any(names);
  }

  // Of the flags for debug information, the last one counts.
  bool parse_level() {
    if (word.starts_with("-gV"))
      throw UsageError{
          formatted("glslang's {} is not supported; -g gives names, source text and lines", word)};
    if (is_any({"-g", "-g0"})) {
      options_.debug.line_info = word == "-g";
      options_.output.stripping.names = word == "-g0";
    } else if (is_any({"-O", "-Os"})) {
      options_.optimization.enabled = options_.debug.keeps_names = true;
      options_.optimization.passes.for_size |= word == "-Os";
    } else {
      return set("-Od", never_optimizes_, true);
    }
    return true;
  }

  bool parse_switch() {
    hlsl::Options& hlsl = options_.input.hlsl;
    if (is_any({"--invert-y", "--iy"})) {
      options_.target.vulkan_glsl.inverts_y = options_.target.vulkan.inverts_y = true;
      return true;
    }
    // HLSL always has the offsets that --hlsl-offsets asks for.
    return set("--hlsl-offsets", invocation_.hlsl_only_flag, "--hlsl-offsets") ||
           set("--hlsl-dx-position-w", options_.target.vulkan.inverts_w, true) ||
           set("-fhlsl_functionality1", options_.target.vulkan.reflects, true) ||
           set_any({"--no-storage-format", "--nsf"}, hlsl.unknown_image_formats) ||
           set_any({"-r", "--relaxed-errors"}, glsl_.forgives) ||
           set("--discard-is-terminate", terminates_on_discard_, true) ||
           set("--skip-validation", options_.validation.is_skipped, true) ||
           set("--nan-clamp", options_.optimization.nan_clamp, true) ||
           set("--spirv-val", invocation_.validates, true) || set("-R", is_relaxed_, true) ||
           set("-l", links_, true) || set("-D", is_hlsl_, true) ||
           set("--stdin", reads_stdin_, true) || set_any({"--quiet", "-s"}, is_quiet_) ||
           set("-w", options_.reporting.warnings, WarningPolicy::Ignore) ||
           set("--suppress-warnings", options_.reporting.warnings, WarningPolicy::Ignore) ||
           set("--hlsl-enable-16bit-types", hlsl.native_16bit, true) ||
           set("-E", options_.output.product, Product::PreprocessedText) ||
           set("-d", glsl_.default_version, glsl::Version{110}) ||
           set_any({"-h", "--help"}, invocation_.wants_help) ||
           set_any({"-v", "--version"}, invocation_.wants_version);
  }

  bool parse_target() {
    if (is_any({"-V", "-V100", "-G", "-G100"})) {
      options_.target.api = word[1] == 'V' ? Api::Vulkan : Api::OpenGl;
    } else if (has_value("--client")) {
      options_.target.api =
          choose<Api>(flag, value, {{"vulkan100", Api::Vulkan}, {"opengl100", Api::OpenGl}});
    } else if (!has_value("--target-env")) {
      return false;
    } else if (value == "opengl") {
      options_.target.api = Api::OpenGl;
    } else if (value.starts_with("spirv")) {
      spirv_minor_ = choose<u32>(flag, value,
                                 {{"spirv1.0", 0},
                                  {"spirv1.1", 1},
                                  {"spirv1.2", 2},
                                  {"spirv1.3", 3},
                                  {"spirv1.4", 4},
                                  {"spirv1.5", 5},
                                  {"spirv1.6", 6}});
      if (options_.target.api == Api::Unnamed) options_.target.api = Api::Vulkan;
    } else {
      options_.target.spirv_minor = spirv_minor_of_vulkan(flag, value);
      options_.target.api = Api::Vulkan;
    }
    return true;
  }

  bool parse_source() {
    if (has_any_value({"-D", "--d", "--define-macro"})) {
      add_macro(*this, false, options_);
    } else if (has_any_value({"-U", "--u", "--undef-macro"})) {
      add_macro(*this, true, options_);
    } else if (has_any_value({"-P", "--p", "--preamble-text"})) {
      read_preamble(value, options_.input.preprocessor.macros);
    } else if (has_value("-I", true)) {
      options_.input.preprocessor.include_directories.emplace_back(value);
    } else if (has_value("-S")) {
      stage_ = stage_named(value);
      if (!stage_) throw UsageError{formatted("'{}' is not a stage, such as vert or frag", value)};
    } else if (has_value("-e") || has_value("--entry-point")) {
      entry_ = value;
    } else if (has_any_value({"--source-entrypoint", "--sep"})) {
      source_entry_ = value;
    } else if (has_value("--glsl-version")) {
      glsl_.forced_version = parse_glsl_version(flag, value);
    } else {
      return false;
    }
    return true;
  }

  bool parse_output() {
    if (has_value("-o")) {
      invocation_.output = value;
    } else if (has_any_value({"--vn", "--variable-name"})) {
      if (!is_identifier(value))
        throw UsageError{formatted("{} takes a name that C allows, not '{}'", flag, value)};
      invocation_.header_variable = value;
      invocation_.format = WordFormat::Hexadecimal;
    } else if (has_value("--depfile")) {
      invocation_.dependency_path = value;
      invocation_.dependencies = Dependencies::Also;
    } else if (is_any({"-H", "--spirv-dis"})) {
      invocation_.listing_path = "-";
      if (options_.target.api == Api::Unnamed) options_.target.api = Api::Vulkan;
    } else {
      return set("-x", invocation_.format, WordFormat::Hexadecimal);
    }
    return true;
  }

  Invocation& invocation_;
  driver::Request& options_;
  glsl::Options& glsl_;
  std::optional<Stage> stage_;
  std::optional<u32> spirv_minor_;
  std::string entry_, source_entry_;
  bool is_relaxed_ = false, links_ = false, is_hlsl_ = false, reads_stdin_ = false,
       is_quiet_ = false, never_optimizes_ = false, terminates_on_discard_ = false;
};

}  // namespace

Invocation parse_glslang_arguments(std::span<const std::string_view> arguments) {
  Invocation invocation;
  invocation.follows_glslang = true;
  GlslangParser parser(arguments, invocation);
  parser.parse();
  parser.finish();
  return invocation;
}

}  // namespace shale::cli
