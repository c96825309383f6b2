#include "cli/glslang.h"

#include <algorithm>

#include "cli/commands.h"
#include "cli/hlsl_flags.h"

namespace shale::cli {
namespace {

using driver::Api;
using driver::Product;
using glsl::ResourceKind;

// They choose how glslang reports, or allow what shale allows anyway.
constexpr std::string_view kIgnoredByGlslang[] = {"-C",
                                                  "-t",
                                                  "-r",
                                                  "--relaxed-errors",
                                                  "--enhanced-msgs",
                                                  "--error-column",
                                                  "--absolute-path",
                                                  "--relax-set-binding-limits",
                                                  "--hlsl-iomap",
                                                  "--hlsl-iomapper",
                                                  "--hlsl-iomapping"};

class GlslangParser : FlagReader {
 public:
  GlslangParser(std::span<const std::string_view> arguments, Request& request)
      : FlagReader(arguments), request_(request), options_(request.options), glsl_(options_.glsl) {}

  void parse() {
    while (next()) {
      if (!word.starts_with('-')) {
        request_.inputs.push_back({std::string(word), {}, {}});
      } else if (!parse_switch() && !parse_target() && !parse_source() && !parse_output() &&
                 !parse_shift() && std::ranges::count(kIgnoredByGlslang, word) == 0) {
        throw UsageError{
            formatted("glslang's {} is not supported, or is not one of its flags", word)};
      }
    }
  }

  void finish() {
    if (request_.wants_help || request_.wants_version) return;
    if (reads_stdin_ && !stage_) throw UsageError{"--stdin needs -S to name the stage"};
    if (reads_stdin_) request_.inputs = {{"-", {}, {}}};
    for (Input& input : request_.inputs) {
      input.forced_stage = stage_;
      if (is_hlsl_) input.language = driver::Language::Hlsl;
    }
    if (spirv_minor_) options_.spirv_minor = spirv_minor_;
    if (!entry_.empty()) options_.hlsl.entry = glsl_.entry_point = entry_;
    if (!source_entry_.empty() && std::ranges::any_of(request_.inputs, [&](const Input& input) {
          return source_entry_ != (language_of(input) == driver::Language::Hlsl ? entry_ : "main");
        }))
      throw UsageError{"--source-entrypoint must be main in GLSL, and the same as -e in HLSL"};
    if (is_relaxed_ && options_.api != Api::Vulkan) throw UsageError{"-R needs -V"};
    glsl_.rules = options_.api != Api::Vulkan ? glsl::Rules::OpenGl
                  : is_relaxed_               ? glsl::Rules::Both
                                              : glsl::Rules::Vulkan;
    if (is_relaxed_) glsl_.assign_bindings = true;
    request_.output_per_input = true;
    if (options_.product == Product::PreprocessedText) {
      if (links_) throw UsageError{"-E cannot go with -l"};
      return;
    }
    options_.api == Api::Any ? only_validate() : name_outputs();
    if (links_ || options_.api != Api::Any) link();
  }

 private:
  void only_validate() {
    if (!request_.output.empty() || request_.format != WordFormat::Binary ||
        request_.dependencies != Dependencies::None)
      throw UsageError{"-o, -x, --vn and --depfile need -V or -G"};
    request_.writes_output = false;
    glsl_.assign_bindings = glsl_.assign_locations = true;
    options_.spirv_minor = 6;
    // Only a program needs `main`, and the bodies of what that calls.
    if (links_) glsl_.target = glsl::Target::SameGlsl;
    options_.product = links_ ? Product::Ir : Product::Verdict;
  }

  void name_outputs() {
    request_.names_outputs_by_stage = true;
    request_.lists_inputs = !is_quiet_ && request_.output != "-" && !reads_stdin_;
  }

  void link() {
    std::vector<std::optional<Stage>> stages;
    stages.reserve(request_.inputs.size());
    for (const Input& input : request_.inputs)
      stages.push_back(options_for(request_, input).glsl.stage);
    std::ranges::sort(stages);
    if (std::ranges::adjacent_find(stages) != stages.end())
      throw UsageError{"linking several files into one stage is not supported; #include them"};
    share_names(request_);
  }

  bool is_any(std::initializer_list<std::string_view> names) const {
    return std::ranges::count(names, word) != 0;
  }
  bool has_any_value(std::initializer_list<std::string_view> names) {
    return std::ranges::any_of(
        names, [&](std::string_view name) { return has_value(name, name.size() == 2); });
  }
  bool set_any(std::initializer_list<std::string_view> names, bool& field) const {
    field = field || is_any(names);
    return is_any(names);
  }

  bool parse_switch() {
    if (is_any({"-O", "-Os", "-Od"})) {
      options_.optimize = word != "-Od";
      options_.optimizer.for_size = word == "-Os";
      options_.keeps_names = true;
      return true;
    }
    return set_any({"-g", "-gV", "-gVS"}, options_.debug_info) ||
           set("-g0", options_.stripping.names, true) ||
           set_any({"--amb", "--auto-map-binding", "--auto-map-bindings"}, glsl_.assign_bindings) ||
           set_any({"--aml", "--auto-map-locations"}, glsl_.assign_locations) ||
           set("--auto-sampled-textures", glsl_.combine_samplers, true) ||
           set("--nan-clamp", options_.nan_clamp, true) ||
           set("--spirv-val", request_.validates, true) || set("-R", is_relaxed_, true) ||
           set("-l", links_, true) || set("-D", is_hlsl_, true) ||
           set("--stdin", reads_stdin_, true) || set_any({"--quiet", "-s"}, is_quiet_) ||
           set("-w", options_.warnings, WarningPolicy::Ignore) ||
           set("--suppress-warnings", options_.warnings, WarningPolicy::Ignore) ||
           set("--hlsl-enable-16bit-types", options_.hlsl.native_16bit, true) ||
           set("-E", options_.product, Product::PreprocessedText) ||
           set("-d", glsl_.default_version, glsl::Version{110}) ||
           set_any({"-h", "--help"}, request_.wants_help) ||
           set_any({"-v", "--version"}, request_.wants_version);
  }

  bool parse_target() {
    if (is_any({"-V", "-V100", "-G", "-G100"})) {
      options_.api = word[1] == 'V' ? Api::Vulkan : Api::OpenGl;
    } else if (has_value("--client")) {
      options_.api =
          choose<Api>(flag, value, {{"vulkan100", Api::Vulkan}, {"opengl100", Api::OpenGl}});
    } else if (!has_value("--target-env")) {
      return false;
    } else if (value == "opengl") {
      options_.api = Api::OpenGl;
    } else if (value.starts_with("spirv")) {
      spirv_minor_ = choose<u32>(flag, value,
                                 {{"spirv1.0", 0},
                                  {"spirv1.1", 1},
                                  {"spirv1.2", 2},
                                  {"spirv1.3", 3},
                                  {"spirv1.4", 4},
                                  {"spirv1.5", 5},
                                  {"spirv1.6", 6}});
      if (options_.api == Api::Any) options_.api = Api::Vulkan;
    } else {
      options_.spirv_minor = spirv_minor_of_vulkan(flag, value);
      options_.api = Api::Vulkan;
    }
    return true;
  }

  bool parse_source() {
    if (has_any_value({"-D", "--D", "--define-macro"})) {
      options_.preprocessor.macros.emplace_back(value);
    } else if (has_any_value({"-U", "--U", "--undef-macro"})) {
      options_.preprocessor.macros.push_back('-' + std::string(value));
    } else if (has_value("-I", true)) {
      options_.preprocessor.include_directories.emplace_back(value);
    } else if (has_value("-S")) {
      stage_ = stage_named(value);
      if (!stage_) throw UsageError{formatted("'{}' is not a stage, such as vert or frag", value)};
    } else if (has_any_value({"-e", "--entry-point"})) {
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
      request_.output = value;
    } else if (has_any_value({"--vn", "--variable-name"})) {
      if (!is_identifier(value))
        throw UsageError{formatted("{} takes a name that C allows, not '{}'", flag, value)};
      request_.header_variable = value;
      request_.format = WordFormat::Hexadecimal;
    } else if (has_value("--depfile")) {
      request_.dependency_path = value;
      request_.dependencies = Dependencies::Also;
    } else if (is_any({"-H", "--spirv-dis"})) {
      request_.listing_path = "-";
      if (options_.api == Api::Any) options_.api = Api::Vulkan;
    } else {
      return set("-x", request_.format, WordFormat::Hexadecimal);
    }
    return true;
  }

  bool parse_shift() {
    struct Shift {
      std::string_view kind, abbreviation;
      ResourceKind resources;
    };
    constexpr Shift kShifts[] = {{"sampler", "--ssb", ResourceKind::Sampler},
                                 {"texture", "--stb", ResourceKind::Texture},
                                 {"image", "--sib", ResourceKind::Image},
                                 {"ubo", "--sub", ResourceKind::UniformBuffer},
                                 {"cbuffer", "--scb", ResourceKind::UniformBuffer},
                                 {"ssbo", "--sbb", ResourceKind::StorageBuffer}};
    for (const Shift& shift : kShifts) {
      const std::string name = formatted("--shift-{}-binding", shift.kind);
      if (word != shift.abbreviation && word != name && word != name + 's') continue;
      flag = word;
      value = take(flag);
      read_binding_base(*this, shift.resources, options_);
      if (whole_number<u32>(peek()))
        throw UsageError{formatted("{} for one set is not supported", flag)};
      return true;
    }
    return false;
  }

  Request& request_;
  driver::Options& options_;
  glsl::Options& glsl_;
  std::optional<Stage> stage_;
  std::optional<u32> spirv_minor_;
  std::string entry_, source_entry_;
  bool is_relaxed_ = false, links_ = false, is_hlsl_ = false, reads_stdin_ = false,
       is_quiet_ = false;
};

}  // namespace

Request parse_glslang_arguments(std::span<const std::string_view> arguments) {
  Request request;
  GlslangParser parser(arguments, request);
  parser.parse();
  parser.finish();
  return request;
}

}  // namespace shale::cli
