#include "options/arguments.h"

#include <algorithm>

#include "driver/stage_names.h"
#include "opt/pipeline.h"
#include "options/binding_flags.h"
#include "options/hlsl_flags.h"
#include "options/optimizer_flags.h"
#include "options/warning_flags.h"

namespace shale::cli {
namespace {

u16 parse_emit_version(const driver::Request& options, std::string_view text) {
  using driver::SourceKind;
  if (options.output.product != driver::Product::Source)
    throw UsageError{"--emit-version needs --emit"};
  const SourceKind kind = options.output.emission.kind;
  if (options.output.emission.is_glsl()) {
    const std::optional<u16> number = whole_number<u16>(text.substr(0, 3));
    const std::optional<glsl::Version> version =
        glsl::find_version(number.value_or(0), text.substr(std::min<size_t>(3, text.size())));
    if (version && !version->compatibility && (version->es || kind == SourceKind::Glsl))
      return version->number;
    throw UsageError{formatted("'{}' is not a version of {}", text,
                               kind == SourceKind::Glsl
                                   ? "GLSL, such as 330"
                                   : "GLSL ES, which has 100, 300, 310 and 320")};
  }
  std::string digits(text);
  if (digits.size() == 3 && digits[1] == '.') digits.erase(1, 1);
  const u16 version = whole_number<u16>(digits).value_or(0);
  if (kind == SourceKind::Msl ? version >= 10 && version <= 39 : version >= 30 && version <= 69)
    return version;
  throw UsageError{
      formatted("'{}' is not a version of {}", text,
                kind == SourceKind::Msl ? "MSL, such as 2.1" : "the shader model, such as 5.0")};
}

bool is_named_as_hlsl(std::string_view path) {
  const std::string name = lower_case(path);
  return name.ends_with(".hlsl") || name.ends_with(".hlsli");
}

// As DXC does. In glslang such a macro is empty.
void define_bare_macros_as_one(std::vector<std::string>& macros) {
  for (std::string& macro : macros) {
    if (!macro.starts_with('-') && macro.find('=') == std::string::npos) macro += "=1";
  }
}

// An ending such as `.ds` can mean other things than a stage, and an HLSL entry point mostly shows
// its own. So such an ending counts only where attributes cannot tell, and no entry is named.
bool binds_hlsl_to_stage(const Input& input, const driver::Request& options) {
  if (input.forced_stage || input.late_stage || driver::stage_of_standard_ending(input.path))
    return true;
  return options.input.hlsl.entry.empty() &&
         (options.input.glsl.stage == Stage::Vertex || options.input.glsl.stage == Stage::Fragment);
}

class ArgumentParser : FlagReader {
 public:
  ArgumentParser(std::span<const std::string_view> arguments, Invocation& invocation,
                 const CommandFlags& own_flags)
      : FlagReader(arguments),
        invocation_(invocation),
        options_(invocation.options),
        own_flags_(own_flags),
        has_hlsl_(std::ranges::any_of(arguments, [](std::string_view each) {
          return each.starts_with("-T") || each == "hlsl" || each == "-xhlsl" ||
                 each == "-x hlsl" || is_named_as_hlsl(each);
        })) {}

  void parse() {
    while (next()) {
      note_needs_of_flag();
      if (word == "-" || !word.starts_with('-')) {
        invocation_.inputs.push_back(
            {std::string(word), stage_, {}, language_, entry_, {}, entry_});
      } else if (!(own_flags_.parse && own_flags_.parse(*this)) && !parse_output_flag() &&
                 !parse_source_flag() && !parse_target_flag() &&
                 !parse_glslc_binding_flag(*this, invocation_) && !parse_report_flag() &&
                 !parse_hlsl_flag(*this, options_)) {
        refuse();
      }
    }
    if (spirv_minor_) options_.target.spirv_minor = spirv_minor_;
    if (emit_version_)
      options_.output.emission.version = parse_emit_version(options_, *emit_version_);
    if (emits_ && disassembles_) throw UsageError{"-S does not go with --emit"};
    check_hlsl_flags(options_.input.hlsl, options_.target.vulkan);
    const bool has_profile = options_.input.hlsl.stage || options_.input.hlsl.is_library;
    for (Input& input : invocation_.inputs) {
      const bool is_glsl_by_name = lower_case(input.path).ends_with(".glsl");
      if (has_profile && !input.language && is_source(input) && !is_glsl_by_name)
        input.language = driver::Language::Hlsl;
      // A stage given after a file still serves it if its name tells none.
      if (stage_ && !input.forced_stage && !driver::stage_of_standard_ending(input.path))
        input.late_stage = stage_;
      if (input.entry.empty()) input.entry = input.module_entry = entry_;
    }
  }

 private:
  void note_needs_of_flag() {
    if (!word.starts_with('-')) return;
    const std::string_view name = word.substr(0, word.find_first_of("= "));
    if (shapes_hlsl_module(name)) invocation_.flag_needing_hlsl = name;
    if (name == "-finvert-y" || name == "-fauto-combined-image-sampler" ||
        (name.starts_with("-f") && name.ends_with("-binding-base")))
      invocation_.flag_needing_source = name;
  }

  bool parse_output_flag() {
    if (has_hlsl_ && (word != "-E" || is_identifier(peek())) && has_value("-E", true)) {
      options_.input.hlsl.entry = value;  // as DXC means it
      entry_.clear();
    } else if (word == "-S" || word == "-E") {
      if (options_.output.product != driver::Product::PreprocessedText)
        options_.output.product =
            word == "-S" ? driver::Product::Assembly : driver::Product::PreprocessedText;
      invocation_.output_per_input = true;
      disassembles_ = disassembles_ || word == "-S";
    } else if (has_value("--emit")) {
      emits_ = true;
      using driver::SourceKind;
      options_.output.emission.kind = choose<SourceKind>(flag, value,
                                                         {{"glsl", SourceKind::Glsl},
                                                          {"essl", SourceKind::Essl},
                                                          {"msl", SourceKind::Msl},
                                                          {"hlsl", SourceKind::Hlsl}});
      if (options_.output.product == driver::Product::Reflection)
        throw UsageError{"--emit is not for 'shale reflect'"};
      if (options_.output.product != driver::Product::PreprocessedText)
        options_.output.product = driver::Product::Source;
    } else if (has_value("--emit-version")) {
      emit_version_ = value;
    } else if (has_value("-o", true)) {
      invocation_.output = value;
      invocation_.output_precedes_inputs = invocation_.inputs.empty() && word == "-o";
    } else if (has_value("-MF", true)) {
      invocation_.dependency_path = value;
    } else if (has_value("-MT", true)) {
      invocation_.dependency_target = value;
    } else if (has_value("-mfmt")) {
      invocation_.format = choose<WordFormat>(flag, value,
                                              {{"bin", WordFormat::Binary},
                                               {"num", WordFormat::Numbers},
                                               {"c", WordFormat::CInitializer}});
    } else {
      return set("-c", invocation_.output_per_input, true) ||
             set("-M", invocation_.dependencies, Dependencies::Only) ||
             set("-MM", invocation_.dependencies, Dependencies::Only) ||
             set("-MD", invocation_.dependencies, Dependencies::Also);
    }
    return true;
  }

  bool parse_source_flag() {
    if (has_value("-D", true) || has_value("-U", true)) {
      add_macro(*this, flag == "-U", options_);
    } else if (has_value("-I", true)) {
      options_.input.preprocessor.include_directories.emplace_back(value);
    } else if (has_value("-x", true)) {
      language_ = choose<driver::Language>(
          flag, value, {{"glsl", driver::Language::Glsl}, {"hlsl", driver::Language::Hlsl}});
    } else if (has_value("-std")) {
      options_.input.glsl.forced_version = parse_glsl_version(flag, value);
    } else if (has_value("--rules")) {
      options_.input.guesses_rules = false;
      options_.input.glsl.rules = choose<glsl::Rules>(flag, value,
                                                      {{"vulkan", glsl::Rules::Vulkan},
                                                       {"opengl", glsl::Rules::OpenGl},
                                                       {"both", glsl::Rules::Both}});
    } else if (has_value("-fshader-stage")) {
      stage_ = stage_named(value);
      if (!stage_)
        throw UsageError{
            formatted("'{}' is not a stage; use vert, frag, comp, geom, tesc, tese, task, mesh, "
                      "rgen, rint, rahit, rchit, rmiss or rcall",
                      value)};
    } else if (has_value("-fentry-point")) {
      // For glslc each file takes the one before it, or else the last. Other commands have one.
      if (invocation_.follows_glslang) {
        entry_ = value;
      } else {
        options_.input.hlsl.entry = options_.input.glsl.entry_point = value;
      }
    } else if (word == "-finvert-y") {
      options_.target.vulkan.inverts_y = options_.target.vulkan_glsl.inverts_y = true;
    } else {
      // HLSL always has the offsets that -fhlsl-offsets asks for.
      hlsl::Options& hlsl = options_.input.hlsl;
      return set("-fhlsl-offsets", invocation_.hlsl_only_flag, "-fhlsl-offsets") ||
             set("--strict", options_.input.glsl.forgives, false) ||
             set("-fhlsl_functionality1", options_.target.vulkan.reflects, true) ||
             set("-fhlsl-functionality1", options_.target.vulkan.reflects, true) ||
             set("-fhlsl-16bit-types", hlsl.native_16bit, true);
    }
    return true;
  }

  bool parse_target_flag() {
    if (has_value("--target-env")) {
      options_.target.api =
          value == "opengl" || value == "opengl4.5" ? driver::Api::OpenGl : driver::Api::Vulkan;
      if (options_.target.api == driver::Api::OpenGl) return true;
      options_.target.spirv_minor = spirv_minor_of_vulkan(flag, value);
    } else if (has_value("--target-spv")) {
      if (options_.target.api == driver::Api::Unnamed) options_.target.api = driver::Api::Vulkan;
      spirv_minor_ = choose<u32>(flag, value,
                                 {{"spv1.0", 0},
                                  {"spv1.1", 1},
                                  {"spv1.2", 2},
                                  {"spv1.3", 3},
                                  {"spv1.4", 4},
                                  {"spv1.5", 5},
                                  {"spv1.6", 6}});
    } else if (has_value("-fmax-id-bound")) {
      options_.target.id_bound = whole_number<u32>(value);
      if (!options_.target.id_bound) throw UsageError{"-fmax-id-bound takes a number"};
    } else {
      return parse_optimizer_flag(*this, invocation_) || set("--link", invocation_.links, true) ||
             set("-g", options_.debug.line_info, true) ||
             set("-fnan-clamp", options_.optimization.nan_clamp, true);
    }
    return true;
  }

  bool parse_report_flag() {
    if (has_value("--diagnostics")) {
      invocation_.json_diagnostics = choose<bool>(flag, value, {{"text", false}, {"json", true}});
    } else if (has_value("--color")) {
      invocation_.colour = choose<std::optional<bool>>(
          flag, value, {{"auto", std::nullopt}, {"always", true}, {"never", false}});
    } else if (has_value("--print-ir-after")) {
      if (value != "all" && value != "lower" && std::ranges::count(opt::pass_names(), value) == 0) {
        std::string names;
        for (const std::string_view name : opt::pass_names()) names += formatted(", {}", name);
        throw UsageError{
            formatted("'{}' is not a value of {}, which takes: all, lower{}", value, flag, names)};
      }
      invocation_.print_ir_after.emplace_back(value);
    } else {
      return parse_warning_flag(word, options_) ||
             set("--skip-validation", options_.validation.is_skipped, true) ||
             set("-w", options_.reporting.warnings, WarningPolicy::Ignore) ||
             set("--verify-ir", invocation_.verify_ir, true) ||
             set("--validate", invocation_.validates, true) ||
             set("--verify", invocation_.verifies, true) ||
             set("-h", invocation_.wants_help, true) ||
             set("--help", invocation_.wants_help, true) ||
             set("--version", invocation_.wants_version, true);
    }
    return true;
  }

  [[noreturn]] void refuse() const {
    const std::string_view name = word.substr(0, word.find('='));
    for (const std::string_view known : {"-flimit", "-flimit-file", "--show-limits"}) {
      if (name == known) throw UsageError{formatted("glslc's {} is not supported", name)};
    }
    SpellingSuggestion suggestion(name);
    for (const char* known : {"--target-env",
                              "--target-spv",
                              "--emit",
                              "--emit-version",
                              "--rules",
                              "--strict",
                              "-fshader-stage",
                              "-fentry-point",
                              "-fauto-bind-uniforms",
                              "-fauto-map-locations",
                              "-fpreserve-bindings",
                              "--diagnostics",
                              "--color",
                              "--validate",
                              "--verify",
                              "--remarks",
                              "--specialize",
                              "--link",
                              "--unroll-budget",
                              "--keep-names",
                              "--strip-names",
                              "--strip-unused",
                              "-ffast-math",
                              "-Werror",
                              "--help",
                              "--version"}) {
      suggestion.offer(known);
    }
    for (const std::string_view known : own_flags_.names) suggestion.offer(known);
    throw UsageError{formatted("unknown flag '{}'{}", word, suggestion.hint())};
  }

  Invocation& invocation_;
  driver::Request& options_;
  const CommandFlags& own_flags_;
  std::optional<Stage> stage_;
  bool has_hlsl_;
  bool emits_ = false, disassembles_ = false;
  std::string entry_;
  std::optional<driver::Language> language_;
  std::optional<u32> spirv_minor_;
  std::optional<std::string_view> emit_version_;
};

}  // namespace

glsl::Version parse_glsl_version(std::string_view flag, std::string_view text) {
  const std::string_view profile = text.substr(std::min<size_t>(3, text.size()));
  const u16 number = whole_number<u16>(text.substr(0, 3)).value_or(0);
  if (const std::optional<glsl::Version> version =
          glsl::find_version(number, profile == "core" && number < 150 ? "" : profile))
    return *version;
  throw UsageError{
      formatted("'{}' is not a value of {}, which takes a version such as 450, 450core or 310es",
                text, flag)};
}

u32 spirv_minor_of_vulkan(std::string_view flag, std::string_view value) {
  return choose<u32>(flag, value,
                     {{"vulkan", 0},
                      {"vulkan1.0", 0},
                      {"vulkan1.1", 3},
                      {"vulkan1.2", 5},
                      {"vulkan1.3", 6},
                      {"vulkan1.4", 6}});
}

void add_macro(const FlagReader& flags, bool undefines, driver::Request& options) {
  if (flags.value.starts_with('-') || flags.value.starts_with('='))
    throw UsageError{formatted("{} needs the name of a macro", flags.flag)};
  options.input.preprocessor.macros.push_back((undefines ? "-" : "") + std::string(flags.value));
}

void parse_arguments(std::span<const std::string_view> arguments, Invocation& invocation,
                     const CommandFlags& own_flags) {
  ArgumentParser(arguments, invocation, own_flags).parse();
}

driver::Language language_of(const Input& input) {
  if (input.language) return *input.language;
  const std::string name = lower_case(input.path);
  return name.ends_with(".spv")      ? driver::Language::Spirv
         : name.ends_with(".spvasm") ? driver::Language::SpirvAssembly
         : is_named_as_hlsl(name)    ? driver::Language::Hlsl
                                     : driver::Language::Glsl;
}

driver::Request options_for(const Invocation& invocation, const Input& input) {
  driver::Request options = invocation.options;
  options.input.language = language_of(input);
  options.input.glsl.stage = input.forced_stage ? input.forced_stage
                             : input.late_stage ? input.late_stage
                                                : driver::stage_of_file(input.path);
  options.input.glsl.stage_is_forced = input.forced_stage.has_value();
  if (!input.entry.empty()) options.input.hlsl.entry = input.entry;
  if (!options.input.hlsl.stage && !options.input.hlsl.is_library &&
      binds_hlsl_to_stage(input, options))
    options.input.hlsl.stage = options.input.glsl.stage;
  if (!input.module_entry.empty()) options.input.glsl.entry_point = input.module_entry;
  for (const auto& [set, stage] : invocation.default_sets) {
    if (!stage || stage == options.input.glsl.stage)
      options.target.vulkan_glsl.default_set = options.target.vulkan.default_space = set;
  }
  if (options.input.language == driver::Language::Hlsl && !invocation.follows_glslang)
    define_bare_macros_as_one(options.input.preprocessor.macros);
  options.target.vulkan.numbers_as_glslang = invocation.follows_glslang;
  if (input.linkage) options.input.glsl.linkage = input.linkage;
  options.target.vulkan.keeps_bindings |= options.input.glsl.keep_unused_bindings;
  if (invocation.dependencies == Dependencies::Only && is_source(input))
    options.output.product = driver::Product::PreprocessedText;
  return options;
}

}  // namespace shale::cli
