// glslc's flags are glued to their values, and some apply only to the files after them, so a
// general option parser does not fit.
#include "cli/arguments.h"

#include <algorithm>
#include <charconv>

#include "opt/pipeline.h"

namespace shale::cli {
namespace {

using glsl::ResourceKind;

template <class Value>
struct Choice {
  std::string_view name;
  Value value;
};

template <class Value, size_t N>
Value choose(std::string_view flag, std::string_view given, const Choice<Value> (&choices)[N]) {
  std::string names;
  for (const auto& [name, value] : choices) {
    if (name == given) return value;
    names += formatted("{}{}", names.empty() ? "" : ", ", name);
  }
  throw UsageError{formatted("'{}' is not a value of {}, which takes: {}", given, flag, names)};
}

template <class Number>
std::optional<Number> whole_number(std::string_view text) {
  Number number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

glsl::Version parse_standard(std::string_view text) {
  const std::string_view profile = text.substr(std::min<size_t>(3, text.size()));
  const std::optional<u16> number = whole_number<u16>(text.substr(0, 3));
  if (!number || (!profile.empty() && profile != "core" && profile != "es")) {
    throw UsageError{formatted(
        "'{}' is not a value of -std, which takes a version such as 450, 450core or 310es", text)};
  }
  return {*number, profile == "es"};
}

class ArgumentParser {
 public:
  ArgumentParser(std::span<const std::string_view> arguments, Request& request)
      : rest_(arguments), request_(request), options_(request.options) {}

  void parse() {
    while (!rest_.empty()) {
      word_ = take("");
      if (word_ == "-" || !word_.starts_with('-')) {
        request_.inputs.push_back({std::string(word_), stage_, {}, is_glsl_});
      } else if (!parse_output_flag() && !parse_source_flag() && !parse_target_flag() &&
                 !parse_binding_flag() && !parse_report_flag()) {
        refuse();
      }
    }
    if (spirv_minor_) options_.spirv_minor = spirv_minor_;
    // A stage given after a file still serves it if its name tells none.
    for (Input& input : request_.inputs) {
      if (stage_ && !input.forced_stage && !driver::stage_from_path(input.path))
        input.late_stage = stage_;
    }
  }

 private:
  std::string_view take(std::string_view flag) {
    if (rest_.empty()) throw UsageError{formatted("{} needs a value", flag)};
    const std::string_view first = rest_[0];
    rest_ = rest_.subspan(1);
    return first;
  }

  template <class Field, class Value>
  bool set(std::string_view flag, Field& field, Value value) {
    if (word_ == flag) field = value;
    return word_ == flag;
  }

  // `-Ivalue`, `--name=value`, or the value as the next argument.
  bool has_value(std::string_view flag, bool glued = false) {
    if (!word_.starts_with(flag) || (!glued && word_ != flag && word_[flag.size()] != '='))
      return false;
    value_ = word_ == flag ? take(flag) : word_.substr(flag.size() + (glued ? 0 : 1));
    if (value_.empty()) throw UsageError{formatted("{} needs a value", flag)};
    flag_ = flag;
    return true;
  }

  bool parse_output_flag() {
    if (word_ == "-S" || word_ == "-E") {
      if (options_.product != driver::Product::PreprocessedText)
        options_.product =
            word_ == "-S" ? driver::Product::Assembly : driver::Product::PreprocessedText;
      request_.output_per_input = true;
    } else if (has_value("-o", true)) {
      request_.output = value_;
    } else if (has_value("-MF", true)) {
      request_.dependency_path = value_;
    } else if (has_value("-MT", true)) {
      request_.dependency_target = value_;
    } else if (has_value("-mfmt")) {
      request_.format = choose<WordFormat>(flag_, value_,
                                           {{"bin", WordFormat::Binary},
                                            {"num", WordFormat::Numbers},
                                            {"c", WordFormat::CInitializer}});
    } else {
      return set("-c", request_.output_per_input, true) ||
             set("-M", request_.dependencies, Dependencies::Only) ||
             set("-MM", request_.dependencies, Dependencies::Only) ||
             set("-MD", request_.dependencies, Dependencies::Also);
    }
    return true;
  }

  bool parse_source_flag() {
    if (has_value("-D", true) || has_value("-U", true)) {
      if (value_.starts_with('-') || value_.starts_with('='))
        throw UsageError{formatted("{} needs the name of a macro", flag_)};
      options_.preprocessor.macros.push_back((flag_ == "-U" ? "-" : "") + std::string(value_));
    } else if (has_value("-I", true)) {
      options_.preprocessor.include_directories.emplace_back(value_);
    } else if (has_value("-x", true)) {
      if (value_ == "hlsl") throw UsageError{"HLSL is not supported"};
      is_glsl_ = choose<bool>(flag_, value_, {{"glsl", true}});
    } else if (has_value("-std")) {
      options_.glsl.forced_version = parse_standard(value_);
    } else if (has_value("-fshader-stage")) {
      if (!(stage_ = stage_named(value_)))
        throw UsageError{
            formatted("'{}' is not a stage; use vert, frag, comp, geom, tesc, tese, task, mesh, "
                      "rgen, rint, rahit, rchit, rmiss or rcall",
                      value_)};
    } else if (has_value("-fentry-point")) {
      options_.glsl.entry_point = value_;
    } else {
      // glslc ignores these for GLSL too.
      return word_ == "-fhlsl-iomap" || word_ == "-fhlsl_functionality1" ||
             word_ == "-fhlsl-functionality1" || word_ == "-fhlsl-16bit-types" ||
             word_ == "-finvert-y";
    }
    return true;
  }

  bool parse_target_flag() {
    if (has_value("--target-env")) {
      if (value_.starts_with("opengl")) throw UsageError{"OpenGL is not supported as a target"};
      options_.spirv_minor = choose<u32>(flag_, value_,
                                         {{"vulkan", 0},
                                          {"vulkan1.0", 0},
                                          {"vulkan1.1", 3},
                                          {"vulkan1.2", 5},
                                          {"vulkan1.3", 6},
                                          {"vulkan1.4", 6}});
    } else if (has_value("--target-spv")) {
      spirv_minor_ = choose<u32>(flag_, value_,
                                 {{"spv1.0", 0},
                                  {"spv1.1", 1},
                                  {"spv1.2", 2},
                                  {"spv1.3", 3},
                                  {"spv1.4", 4},
                                  {"spv1.5", 5},
                                  {"spv1.6", 6}});
    } else {
      return set("-O", options_.optimize, true) || set("-Os", options_.optimize, true) ||
             set("-O0", options_.optimize, false) || set("-g", options_.debug_info, true) ||
             set("-fnan-clamp", options_.nan_clamp, true);
    }
    return true;
  }

  bool parse_binding_flag() {
    // A base with no kind is for HLSL only.
    constexpr Choice<std::optional<ResourceKind>> kBases[] = {
        {"-fsampler-binding-base", ResourceKind::Sampler},
        {"-ftexture-binding-base", ResourceKind::Texture},
        {"-fimage-binding-base", ResourceKind::Image},
        {"-fubo-binding-base", ResourceKind::UniformBuffer},
        {"-fcbuffer-binding-base", ResourceKind::UniformBuffer},
        {"-fssbo-binding-base", ResourceKind::StorageBuffer},
        {"-fuav-binding-base", std::nullopt}};
    glsl::Options& glsl = options_.glsl;
    for (const auto& [flag, kind] : kBases) {
      if (!has_value(flag)) continue;
      const std::optional<Stage> stage = stage_named(value_);
      const std::optional<u32> base = whole_number<u32>(stage ? take(flag) : value_);
      if (!base) throw UsageError{formatted("{} takes a number, or a stage and a number", flag)};
      for (u32 i = 0; kind && i < glsl.binding_bases.size(); ++i) {
        if (!stage || raw(*stage) == i) glsl.binding_bases[i][raw(*kind)] = *base;
      }
      return true;
    }
    return set("-fauto-bind-uniforms", glsl.assign_bindings, true) ||
           set("-fauto-map-locations", glsl.assign_locations, true) ||
           set("-fauto-combined-image-sampler", glsl.combine_samplers, true) ||
           set("-fpreserve-bindings", glsl.keep_unused_bindings, true);
  }

  bool parse_report_flag() {
    if (has_value("--diagnostics")) {
      request_.json_diagnostics = choose<bool>(flag_, value_, {{"text", false}, {"json", true}});
    } else if (has_value("--color")) {
      request_.colour = choose<std::optional<bool>>(
          flag_, value_, {{"auto", std::nullopt}, {"always", true}, {"never", false}});
    } else if (has_value("--print-ir-after")) {
      if (value_ != "all" && value_ != "lower" &&
          std::ranges::count(opt::pass_names(), value_) == 0) {
        std::string names;
        for (const std::string_view name : opt::pass_names()) names += formatted(", {}", name);
        throw UsageError{formatted("'{}' is not a value of {}, which takes: all, lower{}", value_,
                                   flag_, names)};
      }
      request_.print_ir_after.emplace_back(value_);
    } else if (word_ == "-Werror") {
      if (options_.warnings != WarningPolicy::Ignore) options_.warnings = WarningPolicy::MakeErrors;
    } else {
      return set("-w", options_.warnings, WarningPolicy::Ignore) ||
             set("--verify-ir", request_.verify_ir, true) || set("-h", request_.wants_help, true) ||
             set("--help", request_.wants_help, true) ||
             set("--version", request_.wants_version, true);
    }
    return true;
  }

  [[noreturn]] void refuse() const {
    const std::string_view name = word_.substr(0, word_.find('='));
    for (const std::string_view known :
         {"-flimit", "-flimit-file", "--show-limits", "-fhlsl-offsets", "-fresource-set-binding"}) {
      if (name == known) throw UsageError{formatted("glslc's {} is not supported", name)};
    }
    SpellingSuggestion suggestion(name);
    for (const char* flag : {"--target-env", "--target-spv", "-fshader-stage", "-fentry-point",
                             "-fauto-bind-uniforms", "-fauto-map-locations", "-fpreserve-bindings",
                             "--diagnostics", "--color", "-Werror", "--help", "--version"}) {
      suggestion.offer(flag);
    }
    throw UsageError{formatted("unknown flag '{}'{}", word_, suggestion.hint())};
  }

  std::span<const std::string_view> rest_;
  Request& request_;
  driver::Options& options_;
  std::string_view word_, flag_, value_;
  std::optional<Stage> stage_;
  bool is_glsl_ = false;
  std::optional<u32> spirv_minor_;
};

}  // namespace

void parse_arguments(std::span<const std::string_view> arguments, Request& request) {
  ArgumentParser(arguments, request).parse();
}

driver::Options options_for(const Request& request, const Input& input) {
  driver::Options options = request.options;
  options.glsl.stage = input.forced_stage ? input.forced_stage
                       : input.late_stage ? input.late_stage
                                          : driver::stage_from_path(input.path);
  options.glsl.stage_is_forced = input.forced_stage.has_value();
  if (request.dependencies == Dependencies::Only)
    options.product = driver::Product::PreprocessedText;
  return options;
}

}  // namespace shale::cli
