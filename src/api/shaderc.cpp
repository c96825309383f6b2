// The C interface of libshaderc. Its options become glslc's flags, and its enumerations are ints
// here.
#include <map>

#include "api/calling.h"
#include "bridge/spirv_tools/validator.h"

#define SHADERC_EXPORT extern "C" __attribute__((visibility("default")))

// By shaderc's name, since it is part of the callbacks' types.
struct shaderc_include_result {
  const char* name;
  size_t name_size;
  const char* text;
  size_t text_size;
  void* user;
};

namespace shale::api {

using cli::UsageError;

enum Status {
  kSuccess,
  kInvalidStage,
  kCompilationError,
  kInternalError,
  kNullResult,
  kInvalidAssembly,
  kConfigurationError = 8
};
constexpr int kInferFromSource = 6;
constexpr std::string_view kProfiles[] = {"", "core", "compatibility", "es"};

using IncludeResult = shaderc_include_result;
using Resolve = IncludeResult* (*)(void* user, const char* name, int is_angled,
                                   const char* includer, size_t depth);
using Release = void (*)(void* user, IncludeResult* result);

struct Settings {
  std::vector<std::string> flags;  // that add up
  std::map<std::string, std::string>
      chosen;  // a later choice replaces an earlier one; may be empty
  std::string refusal;
  bool is_hlsl = false;
  Resolve resolve = nullptr;
  Release release = nullptr;
  void* user = nullptr;
};

struct Answer {
  Outcome outcome;
  Status status;
};

namespace {

struct Kind {
  std::optional<Stage> stage;
  bool is_forced;
};

Kind kind_of(int kind) {
  // By shaderc_shader_kind. A default gives way to a pragma.
  constexpr std::string_view kKinds[] = {
      "vert",  "frag",   "comp",   "geom",   "tesc",  "tese",   "",      "?vert", "?frag", "?comp",
      "?geom", "?tesc",  "?tese",  "",       "rgen",  "rahit",  "rchit", "rmiss", "rint",  "rcall",
      "?rgen", "?rahit", "?rchit", "?rmiss", "?rint", "?rcall", "task",  "mesh",  "?task", "?mesh"};
  const std::string_view name = static_cast<size_t>(kind) < std::size(kKinds) ? kKinds[kind] : "";
  return {stage_named(name.substr(name.starts_with('?') ? 1 : 0)),
          !name.empty() && !name.starts_with('?')};
}

// A setter has no way to fail, so the compile does.
template <class Change>
void change(Settings* settings, Change apply) try {
  if (settings != nullptr) apply(*settings);
} catch (const std::bad_alloc&) {
  settings->refusal = "out of memory";
}

void toggle(Settings* settings, const char* flag, bool is_on) {
  change(settings, [&](Settings& own) { own.chosen[flag] = is_on ? flag : ""; });
}

void set_binding_base(Settings* settings, std::optional<Stage> stage, int kind, u32 base) {
  constexpr std::string_view kKinds[] = {"image", "sampler", "texture", "ubo", "ssbo", "uav"};
  change(settings, [&](Settings& own) {
    own.flags.push_back(formatted("-f{}-binding-base", static_cast<size_t>(kind) < std::size(kKinds)
                                                           ? kKinds[kind]
                                                           : "unknown"));
    if (stage) own.flags.emplace_back(info(*stage).extension);
    own.flags.push_back(std::to_string(base));
  });
}

void move_register(Settings* settings, std::optional<Stage> stage,
                   std::initializer_list<const char*> name_set_and_binding) {
  change(settings, [&](Settings& own) {
    own.flags.emplace_back("-fresource-set-binding");
    if (stage) own.flags.emplace_back(info(*stage).extension);
    for (const char* word : name_set_and_binding)
      own.flags.emplace_back(word != nullptr ? word : "");
  });
}

pp::Included ask(const Settings& settings, const pp::IncludeRequest& invocation) {
  if (settings.resolve == nullptr) return {"", "no include callback was set"};
  const auto release = [&](IncludeResult* result) {
    if (settings.release != nullptr) settings.release(settings.user, result);
  };
  const std::unique_ptr<IncludeResult, decltype(release)> found(
      settings.resolve(settings.user, invocation.name.c_str(), invocation.is_angled ? 1 : 0,
                       invocation.includer.c_str(), invocation.depth),
      release);
  if (!found) return {};
  return {found->name_size == 0 ? "" : std::string(found->name, found->name_size),
          found->text_size == 0 ? "" : std::string(found->text, found->text_size)};
}

void adjust(const Settings& settings, Kind kind, driver::Request& options) {
  if (!settings.refusal.empty()) throw UsageError{settings.refusal};
  options.input.glsl.stage = options.input.hlsl.stage = kind.stage;
  options.input.glsl.stage_is_forced = kind.is_forced;
  options.input.glsl.assign_bindings |= options.input.glsl.rules == glsl::Rules::Both;
  options.target.vulkan_glsl.instance_id_counts_base_instance =
      options.input.glsl.rules == glsl::Rules::Both;
  options.input.preprocessor.resolve = std::bind_front(ask, std::cref(settings));
}

Answer* compile(std::string_view source, int kind, const char* path, const char* entry,
                const Settings* given, const char* product) try {
  if (path == nullptr)
    return new Answer{failure("shaderc", "the name of the input file is NULL"), kCompilationError};
  const Settings usual, &settings = given != nullptr ? *given : usual;
  std::vector<std::string> flags{"-x", settings.is_hlsl ? "hlsl" : "glsl", product};
  for (const auto& [name, flag] : settings.chosen) {
    if (!flag.empty()) flags.push_back(flag);
  }
  flags.insert(flags.end(), settings.flags.begin(), settings.flags.end());
  if (entry != nullptr && *entry != '\0') flags.push_back(formatted("-fentry-point={}", entry));
  Outcome outcome = perform({cli::glslc_defaults(), path, source, flags,
                             std::bind_front(adjust, std::cref(settings), kind_of(kind))});
  const bool lacks_stage =
      kind == kInferFromSource && source.find("shader_stage") == std::string_view::npos;
  const Status status = outcome.succeeded   ? kSuccess
                        : outcome.is_misuse ? kConfigurationError
                        : lacks_stage       ? kInvalidStage
                                            : kCompilationError;
  return new Answer{std::move(outcome), status};
} catch (const std::bad_alloc&) {
  return nullptr;
}

size_t count_of(const Answer* answer, Severity severity) {
  if (answer == nullptr) return severity == Severity::Error ? 1 : 0;
  return std::ranges::count(answer->outcome.diagnostics, severity,
                            [](const Diagnostic& each) { return each.message.severity; });
}

}  // namespace

SHADERC_EXPORT void* shaderc_compiler_initialize() { return new (std::nothrow) char; }
SHADERC_EXPORT void shaderc_compiler_release(void* compiler) {
  delete static_cast<char*>(compiler);
}

SHADERC_EXPORT void* shaderc_compile_options_clone(Settings* options) try {
  return options != nullptr ? new Settings(*options) : new Settings;
} catch (const std::bad_alloc&) {
  return nullptr;
}
SHADERC_EXPORT void* shaderc_compile_options_initialize() { return new (std::nothrow) Settings; }
SHADERC_EXPORT void shaderc_compile_options_release(Settings* options) { delete options; }

SHADERC_EXPORT void shaderc_compile_options_add_macro_definition(Settings* options,
                                                                 const char* name, size_t name_size,
                                                                 const char* value,
                                                                 size_t value_size) {
  change(options, [&](Settings& own) {
    const std::string flag = "-D" + std::string(name, name_size);
    own.chosen[flag] =
        value == nullptr || value_size == 0 ? flag : flag + '=' + std::string(value, value_size);
  });
}

SHADERC_EXPORT void shaderc_compile_options_set_source_language(Settings* options, int language) {
  change(options, [&](Settings& own) { own.is_hlsl = language == 1; });
}

SHADERC_EXPORT void shaderc_compile_options_set_optimization_level(Settings* options, int level) {
  change(options, [&](Settings& own) {
    own.chosen["level"] = level == 1 ? "-Os" : level == 2 ? "-O" : "-O0";
  });
}

SHADERC_EXPORT void shaderc_compile_options_set_forced_version_profile(Settings* options,
                                                                       int version, int profile) {
  change(options, [&](Settings& own) {
    own.chosen["version"] = formatted("-std={}{}", version, kProfiles[profile & 3]);
  });
}

SHADERC_EXPORT void shaderc_compile_options_set_include_callbacks(Settings* options,
                                                                  Resolve resolve, Release release,
                                                                  void* user) {
  change(options, [&](Settings& own) {
    own.resolve = resolve;
    own.release = release;
    own.user = user;
  });
}

SHADERC_EXPORT void shaderc_compile_options_set_target_env(Settings* options, int target,
                                                           u32 version) {
  constexpr u32 kMinorShift = 12, kMinorMask = 0x3FF;
  change(options, [&](Settings& own) {
    own.chosen["target"] =
        target == 0   ? formatted("--target-env=vulkan1.{}", version >> kMinorShift & kMinorMask)
        : target == 1 ? "--target-env=opengl"
        : target == 2 ? "--target-env=opengl_compat"
                      : "--target-env=webgpu";
  });
}

SHADERC_EXPORT void shaderc_compile_options_set_target_spirv(Settings* options, u32 version) {
  change(options, [&](Settings& own) {
    own.chosen["spirv"] = formatted("--target-spv=spv{}.{}", version >> 16, version >> 8 & 0xFF);
  });
}

SHADERC_EXPORT void shaderc_compile_options_set_limit(Settings* options, int /*limit*/,
                                                      int /*value*/) {
  change(options,
         [](Settings& own) { own.refusal = "shaderc_compile_options_set_limit is not supported"; });
}

SHADERC_EXPORT void shaderc_compile_options_set_max_id_bound(Settings* options, u32 bound) {
  change(options,
         [&](Settings& own) { own.chosen["ids"] = formatted("-fmax-id-bound={}", bound); });
}

SHADERC_EXPORT void shaderc_compile_options_set_generate_debug_info(Settings* options) {
  toggle(options, "-g", true);
}
SHADERC_EXPORT void shaderc_compile_options_set_suppress_warnings(Settings* options) {
  toggle(options, "-w", true);
}
SHADERC_EXPORT void shaderc_compile_options_set_warnings_as_errors(Settings* options) {
  toggle(options, "-Werror", true);
}

#define SWITCH(name, flag)                                                                \
  SHADERC_EXPORT void shaderc_compile_options_set_##name(Settings* options, bool is_on) { \
    toggle(options, flag, is_on);                                                         \
  }
SWITCH(auto_bind_uniforms, "-fauto-bind-uniforms")
SWITCH(auto_combined_image_sampler, "-fauto-combined-image-sampler")
SWITCH(auto_map_locations, "-fauto-map-locations")
SWITCH(hlsl_offsets, "-fhlsl-offsets")
SWITCH(hlsl_io_mapping, "-fhlsl-iomap")
SWITCH(hlsl_functionality1, "-fhlsl-functionality1")
SWITCH(hlsl_16bit_types, "-fhlsl-16bit-types")
SWITCH(preserve_bindings, "-fpreserve-bindings")
SWITCH(vulkan_rules_relaxed, "--rules=both")
SWITCH(invert_y, "-finvert-y")
SWITCH(nan_clamp, "-fnan-clamp")

SHADERC_EXPORT void shaderc_compile_options_set_binding_base(Settings* options, int kind,
                                                             u32 base) {
  set_binding_base(options, {}, kind, base);
}
SHADERC_EXPORT void shaderc_compile_options_set_binding_base_for_stage(Settings* options, int stage,
                                                                       int kind, u32 base) {
  set_binding_base(options, kind_of(stage).stage, kind, base);
}

SHADERC_EXPORT void shaderc_compile_options_set_hlsl_register_set_and_binding_for_stage(
    Settings* options, int stage, const char* name, const char* set, const char* binding) {
  move_register(options, kind_of(stage).stage, {name, set, binding});
}
SHADERC_EXPORT void shaderc_compile_options_set_hlsl_register_set_and_binding(Settings* options,
                                                                              const char* name,
                                                                              const char* set,
                                                                              const char* binding) {
  move_register(options, {}, {name, set, binding});
}

#define COMPILE(name, product)                                                              \
  SHADERC_EXPORT void* shaderc_compile_into_##name(void* /*compiler*/, const char* source,  \
                                                   size_t size, int kind, const char* path, \
                                                   const char* entry, Settings* options) {  \
    return compile({source, size}, kind, path, entry, options, product);                    \
  }
COMPILE(spv, "-c")
COMPILE(spv_assembly, "-S")
COMPILE(preprocessed_text, "-E")

SHADERC_EXPORT void* shaderc_assemble_into_spv(void* /*compiler*/, const char* text, size_t size,
                                               Settings* options) try {
  std::vector<u32> words;
  if (const std::optional<validator::Fault> fault = validator::assemble({text, size}, words))
    return new Answer{failure("assembly", fault->message), kInvalidAssembly};
  cli::Invocation invocation = cli::glslc_defaults();
  if (options != nullptr && options->chosen.contains("target")) {
    const std::string_view flag = options->chosen.at("target");
    cli::parse_arguments({&flag, 1}, invocation);
  }
  words[1] = 1U << 16 | invocation.options.target.spirv_minor.value_or(0) << 8;
  Outcome outcome;
  outcome.succeeded = true;
  outcome.words = std::move(words);
  return new Answer{std::move(outcome), kSuccess};
} catch (const UsageError& error) {
  return new (std::nothrow) Answer{failure("assembly", error.message), kConfigurationError};
} catch (const std::bad_alloc&) {
  return nullptr;
}

SHADERC_EXPORT void shaderc_result_release(const Answer* result) { delete result; }
SHADERC_EXPORT size_t shaderc_result_get_length(const Answer* result) {
  return result != nullptr ? result->outcome.output().size() : 0;
}
SHADERC_EXPORT const char* shaderc_result_get_bytes(const Answer* result) {
  return result != nullptr ? result->outcome.output().data() : nullptr;
}
SHADERC_EXPORT size_t shaderc_result_get_num_warnings(const Answer* result) {
  return count_of(result, Severity::Warning);
}
SHADERC_EXPORT size_t shaderc_result_get_num_errors(const Answer* result) {
  return count_of(result, Severity::Error);
}
SHADERC_EXPORT int shaderc_result_get_compilation_status(const Answer* result) {
  return result != nullptr ? result->status : kNullResult;
}
SHADERC_EXPORT const char* shaderc_result_get_error_message(const Answer* result) {
  return result != nullptr ? result->outcome.messages.c_str() : "out of memory";
}

SHADERC_EXPORT void shaderc_get_spv_version(unsigned* version, unsigned* revision) {
  *version = 0x10600;
  *revision = 1;
}

SHADERC_EXPORT bool shaderc_parse_version_profile(const char* text, int* version, int* profile) {
  const std::string_view whole = text, name = whole.substr(std::min<size_t>(3, whole.size()));
  const std::optional<u16> number = cli::whole_number<u16>(whole.substr(0, 3));
  const auto* found = std::ranges::find(kProfiles, name);
  if (!number || found == std::end(kProfiles) ||
      (!glsl::find_version(*number, "") && !glsl::find_version(*number, "es")))
    return false;
  *version = *number;
  *profile = static_cast<int>(found - kProfiles);
  return true;
}

}  // namespace shale::api
