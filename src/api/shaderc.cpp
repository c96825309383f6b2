// A replacement for libshaderc's C interface, which compiles as `shale glslc` does. Its options
// object holds a driver::Request that the setters change. shaderc's header is not needed to build
// it, so the enumerations of that header are ints here.
#include <algorithm>
#include <functional>
#include <memory>
#include <new>
#include <optional>
#include <string>
#include <vector>

#include "api/compile.h"
#include "bridge/spirv_tools/validator.h"
#include "options/actions.h"
#include "options/checks.h"
#include "options/values.h"

// This struct must keep shaderc's name, because it appears in the types of the caller's callbacks.
struct shaderc_include_result {
  const char* name;
  size_t name_size;
  const char* text;
  size_t text_size;
  void* user;
};

namespace shale::api {

using options::UsageError;

// The values of shaderc_compilation_status.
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

// The object behind shaderc_compile_options_t.
struct Settings {
  struct Environment {
    int api;
    u32 version;
  };

  driver::Request request = options::defaults_of(options::Command::Glslc).request;
  // These values are checked only by the compile, since a later setter may replace an invalid one.
  std::optional<Environment> environment;
  std::optional<u32> spirv_version;
  std::string glsl_version;

  bool wants_hlsl_offsets = false;
  std::string refusal;  // the error from a setter, with which every compile then fails
  Resolve resolve = nullptr;
  Release release = nullptr;
  void* user = nullptr;
};

// The object behind shaderc_compilation_result_t.
struct CompilationResult {
  Outcome outcome;
  Status status;
};

namespace {

struct Kind {
  std::optional<Stage> stage;
  bool is_forced;
};

Kind kind_of(int kind) {
  // Indexed by shaderc_shader_kind. A `?` marks a default stage, which a pragma may override.
  constexpr std::string_view kKinds[] = {
      "vert",  "frag",   "comp",   "geom",   "tesc",  "tese",   "",      "?vert", "?frag", "?comp",
      "?geom", "?tesc",  "?tese",  "",       "rgen",  "rahit",  "rchit", "rmiss", "rint",  "rcall",
      "?rgen", "?rahit", "?rchit", "?rmiss", "?rint", "?rcall", "task",  "mesh",  "?task", "?mesh"};
  const std::string_view name = static_cast<size_t>(kind) < std::size(kKinds) ? kKinds[kind] : "";
  return {stage_named(name.substr(name.starts_with('?') ? 1 : 0)),
          !name.empty() && !name.starts_with('?')};
}

// A setter has no way to fail, so its error is kept for the compile to report.
template <class Change>
void change(Settings* settings, Change apply) try {
  if (settings != nullptr) apply(*settings);
} catch (const UsageError& error) {
  settings->refusal = error.message;
} catch (const std::bad_alloc&) {
  settings->refusal = "out of memory";
}

void set_binding_base(Settings* settings, std::optional<Stage> stage, int kind, u32 base) {
  using target::BindingClass;
  // Indexed by shaderc_uniform_kind.
  constexpr BindingClass kClasses[] = {BindingClass::Image,         BindingClass::Sampler,
                                       BindingClass::Texture,       BindingClass::UniformBuffer,
                                       BindingClass::StorageBuffer, BindingClass::UnorderedAccess};
  change(settings, [&](Settings& own) {
    if (static_cast<size_t>(kind) >= std::size(kClasses))
      throw UsageError{formatted("{} is not a shaderc_uniform_kind", kind)};
    options::add_glslang_base(own.request, {kClasses[kind], base, stage});
  });
}

void move_register(Settings* settings, std::optional<Stage> stage, const char* name,
                   const char* set, const char* binding) {
  const auto text = [](const char* word) { return word != nullptr ? word : ""; };
  change(settings, [&](Settings& own) {
    options::move_register(own.request, "set_hlsl_register_set_and_binding", stage, text(name),
                           text(set), text(binding));
  });
}

// Sets the API and its SPIR-V version from shaderc_target_env and shaderc_env_version.
void apply_environment(Settings::Environment environment, target::Target& target) {
  constexpr int kVulkan = 0, kOpenGl = 1;
  constexpr u32 kMinorShift = 12, kMinorMask = 0x3FF;
  if (environment.api != kVulkan && environment.api != kOpenGl)
    throw UsageError{"of shaderc's target environments, only Vulkan and OpenGL are supported"};
  target.api = environment.api == kVulkan ? target::Api::Vulkan : target::Api::OpenGl;
  if (environment.api == kOpenGl) return;
  const u32 minor = environment.version >> kMinorShift & kMinorMask;
  if (minor >= std::size(target::kVulkanVersions))
    throw UsageError{formatted("Vulkan 1.{} is not supported", minor)};
  target.spirv_minor = target::kVulkanVersions[minor].spirv_minor;
}

// `version` is a shaderc_spirv_version, which is the version word of a module.
void apply_spirv_version(u32 version, target::Target& target) {
  const u32 major = version >> 16, minor = version >> 8 & 0xFF;
  if (major != 1 || target::earliest_vulkan_with(minor).spirv_minor < minor)
    throw UsageError{formatted("SPIR-V {}.{} is not supported", major, minor)};
  if (target.api == target::Api::Unnamed) target.api = target::Api::Vulkan;
  target.spirv_minor = minor;
}

pp::Included call_includer(const Settings& settings, const pp::IncludeRequest& wanted) {
  if (settings.resolve == nullptr) return {"", "no include callback was set"};
  const auto release = [&](IncludeResult* result) {
    if (settings.release != nullptr) settings.release(settings.user, result);
  };
  const std::unique_ptr<IncludeResult, decltype(release)> found(
      settings.resolve(settings.user, wanted.name.c_str(), wanted.is_angled ? 1 : 0,
                       wanted.includer.c_str(), wanted.depth),
      release);
  if (!found) return {};
  return {found->name_size == 0 ? "" : std::string(found->name, found->name_size),
          found->text_size == 0 ? "" : std::string(found->text, found->text_size)};
}

// Throws UsageError.
driver::Request request_for(const Settings& settings, Kind kind, const char* entry,
                            driver::Product product) {
  if (!settings.refusal.empty()) throw UsageError{settings.refusal};
  driver::Request request = settings.request;
  if (settings.environment) apply_environment(*settings.environment, request.target);
  if (settings.spirv_version) apply_spirv_version(*settings.spirv_version, request.target);
  request.output.product = product;
  glsl::Options& glsl = request.input.glsl;
  if (!settings.glsl_version.empty())
    glsl.forced_version =
        options::parse_glsl_version("set_forced_version_profile", settings.glsl_version);
  if (entry != nullptr && *entry != '\0') request.input.hlsl.entry = glsl.entry_point = entry;
  glsl.stage = request.input.hlsl.stage = kind.stage;
  glsl.stage_is_forced = kind.is_forced;
  glsl.assign_bindings |= glsl.rules == glsl::Rules::Both;
  request.target.vulkan_glsl.instance_id_counts_base_instance = glsl.rules == glsl::Rules::Both;
  request.input.preprocessor.resolve = std::bind_front(call_includer, std::cref(settings));
  options::check_language(request.input.language, request,
                          settings.wants_hlsl_offsets ? "set_hlsl_offsets" : "");
  return request;
}

CompilationResult* compile(std::string_view source, int kind, const char* path, const char* entry,
                           const Settings* given, driver::Product product) try {
  if (path == nullptr)
    return new CompilationResult{
        failure("shaderc", "the name of the input file is NULL", DiagnosticId::Usage),
        kCompilationError};
  const Settings usual, &settings = given != nullptr ? *given : usual;
  Outcome outcome = outcome_of(path, [&] {
    return compile_source(path, source, request_for(settings, kind_of(kind), entry, product),
                          false);
  });
  const bool lacks_stage =
      kind == kInferFromSource && source.find("shader_stage") == std::string_view::npos;
  const Status status = outcome.succeeded   ? kSuccess
                        : outcome.is_misuse ? kConfigurationError
                        : lacks_stage       ? kInvalidStage
                                            : kCompilationError;
  return new CompilationResult{std::move(outcome), status};
} catch (const std::bad_alloc&) {
  return nullptr;
}

size_t count_of(const CompilationResult* answer, Severity severity) {
  if (answer == nullptr) return severity == Severity::Error ? 1 : 0;
  return std::ranges::count(answer->outcome.diagnostics, severity,
                            [](const Diagnostic& each) { return each.message.severity; });
}

}  // namespace

#pragma GCC visibility push(default)

extern "C" void* shaderc_compiler_initialize() { return new (std::nothrow) char; }
extern "C" void shaderc_compiler_release(void* compiler) { delete static_cast<char*>(compiler); }

extern "C" void* shaderc_compile_options_clone(Settings* settings) try {
  return settings != nullptr ? new Settings(*settings) : new Settings;
} catch (const std::bad_alloc&) {
  return nullptr;
}
extern "C" void* shaderc_compile_options_initialize() { return new (std::nothrow) Settings; }
extern "C" void shaderc_compile_options_release(Settings* settings) { delete settings; }

extern "C" void shaderc_compile_options_add_macro_definition(Settings* settings, const char* name,
                                                             size_t name_size, const char* value,
                                                             size_t value_size) {
  change(settings, [&](Settings& own) {
    // A later definition of a macro replaces the earlier one.
    std::string definition(name, name_size);
    std::erase_if(own.request.input.preprocessor.macros, [&](std::string_view earlier) {
      return earlier.substr(0, earlier.find('=')) == definition;
    });
    if (value != nullptr && value_size != 0) (definition += '=').append(value, value_size);
    options::define_macro(own.request, "add_macro_definition", definition);
  });
}

extern "C" void shaderc_compile_options_set_source_language(Settings* settings, int language) {
  change(settings, [&](Settings& own) {
    own.request.input.language = language == 1 ? driver::Language::Hlsl : driver::Language::Glsl;
  });
}

extern "C" void shaderc_compile_options_set_optimization_level(Settings* settings, int level) {
  constexpr int kForSize = 1, kForSpeed = 2;
  change(settings, [&](Settings& own) {
    own.request.optimization.enabled = level == kForSize || level == kForSpeed;
    own.request.optimization.passes.for_size = level == kForSize;
  });
}

extern "C" void shaderc_compile_options_set_forced_version_profile(Settings* settings, int version,
                                                                   int profile) {
  change(settings, [&](Settings& own) {
    own.glsl_version = formatted("{}{}", version, kProfiles[profile & 3]);
  });
}

extern "C" void shaderc_compile_options_set_include_callbacks(Settings* settings, Resolve resolve,
                                                              Release release, void* user) {
  change(settings, [&](Settings& own) {
    own.resolve = resolve;
    own.release = release;
    own.user = user;
  });
}

extern "C" void shaderc_compile_options_set_target_env(Settings* settings, int target,
                                                       u32 version) {
  change(settings, [&](Settings& own) { own.environment = {target, version}; });
}

extern "C" void shaderc_compile_options_set_target_spirv(Settings* settings, u32 version) {
  change(settings, [&](Settings& own) { own.spirv_version = version; });
}

extern "C" void shaderc_compile_options_set_limit(Settings* settings, int /*limit*/,
                                                  int /*value*/) {
  change(settings,
         [](Settings& own) { own.refusal = "shaderc_compile_options_set_limit is not supported"; });
}

extern "C" void shaderc_compile_options_set_max_id_bound(Settings* settings, u32 bound) {
  change(settings, [&](Settings& own) { own.request.target.id_bound = bound; });
}

extern "C" void shaderc_compile_options_set_generate_debug_info(Settings* settings) {
  change(settings, [](Settings& own) { own.request.debug.line_info = true; });
}
extern "C" void shaderc_compile_options_set_suppress_warnings(Settings* settings) {
  change(settings, [](Settings& own) { own.request.reporting.warnings = WarningPolicy::Ignore; });
}
extern "C" void shaderc_compile_options_set_warnings_as_errors(Settings* settings) {
  change(settings, [](Settings& own) { options::make_warnings_errors(own.request); });
}

// Defines the setter of a boolean option. `statement` changes the settings `own` according to
// `is_on`.
#define SWITCH(name, statement)                                                        \
  extern "C" void shaderc_compile_options_set_##name(Settings* settings, bool is_on) { \
    change(settings, [&](Settings& own) { statement; });                               \
  }
SWITCH(auto_bind_uniforms, own.request.input.glsl.assign_bindings = is_on)
SWITCH(auto_combined_image_sampler, own.request.target.vulkan_glsl.combine_samplers = is_on)
SWITCH(auto_map_locations, own.request.input.glsl.assign_locations = is_on)
SWITCH(hlsl_offsets, own.wants_hlsl_offsets = is_on)
SWITCH(hlsl_io_mapping, options::set_bases_by_register_class(own.request, is_on))
SWITCH(hlsl_functionality1, own.request.target.vulkan.reflects = is_on)
SWITCH(hlsl_16bit_types, own.request.input.hlsl.native_16bit = is_on)
SWITCH(preserve_bindings, options::set_keeps_unused_bindings(own.request, is_on))
SWITCH(vulkan_rules_relaxed,
       own.request.input.glsl.rules = is_on ? glsl::Rules::Both : glsl::Rules::Vulkan)
SWITCH(invert_y, options::set_inverts_y(own.request, is_on))
SWITCH(nan_clamp, own.request.optimization.nan_clamp = is_on)

extern "C" void shaderc_compile_options_set_binding_base(Settings* settings, int kind, u32 base) {
  set_binding_base(settings, {}, kind, base);
}
extern "C" void shaderc_compile_options_set_binding_base_for_stage(Settings* settings, int stage,
                                                                   int kind, u32 base) {
  set_binding_base(settings, kind_of(stage).stage, kind, base);
}

extern "C" void shaderc_compile_options_set_hlsl_register_set_and_binding_for_stage(
    Settings* settings, int stage, const char* name, const char* set, const char* binding) {
  move_register(settings, kind_of(stage).stage, name, set, binding);
}
extern "C" void shaderc_compile_options_set_hlsl_register_set_and_binding(Settings* settings,
                                                                          const char* name,
                                                                          const char* set,
                                                                          const char* binding) {
  move_register(settings, {}, name, set, binding);
}

#define COMPILE(name, product)                                                             \
  extern "C" void* shaderc_compile_into_##name(void* /*compiler*/, const char* source,     \
                                               size_t size, int kind, const char* path,    \
                                               const char* entry, Settings* settings) {    \
    return compile({source, size}, kind, path, entry, settings, driver::Product::product); \
  }
COMPILE(spv, Binary)
COMPILE(spv_assembly, Assembly)
COMPILE(preprocessed_text, PreprocessedText)

extern "C" void* shaderc_assemble_into_spv(void* /*compiler*/, const char* text, size_t size,
                                           Settings* settings) try {
  std::vector<u32> words;
  if (const std::optional<validator::Fault> fault = validator::assemble({text, size}, words))
    return new CompilationResult{failure("assembly", fault->message, DiagnosticId::InvalidModule),
                                 kInvalidAssembly};
  target::Target target;
  if (settings != nullptr && settings->environment)
    apply_environment(*settings->environment, target);
  words[1] = 1U << 16 | target.spirv_minor.value_or(0) << 8;
  Outcome outcome;
  outcome.succeeded = true;
  outcome.words = std::move(words);
  return new CompilationResult{std::move(outcome), kSuccess};
} catch (const UsageError& error) {
  return new (std::nothrow) CompilationResult{
      failure("assembly", error.message, DiagnosticId::Usage), kConfigurationError};
} catch (const std::bad_alloc&) {
  return nullptr;
}

extern "C" void shaderc_result_release(const CompilationResult* result) { delete result; }
extern "C" size_t shaderc_result_get_length(const CompilationResult* result) {
  return result != nullptr ? result->outcome.output().size() : 0;
}
extern "C" const char* shaderc_result_get_bytes(const CompilationResult* result) {
  return result != nullptr ? result->outcome.output().data() : nullptr;
}
extern "C" size_t shaderc_result_get_num_warnings(const CompilationResult* result) {
  return count_of(result, Severity::Warning);
}
extern "C" size_t shaderc_result_get_num_errors(const CompilationResult* result) {
  return count_of(result, Severity::Error);
}
extern "C" int shaderc_result_get_compilation_status(const CompilationResult* result) {
  return result != nullptr ? result->status : kNullResult;
}
extern "C" const char* shaderc_result_get_error_message(const CompilationResult* result) {
  return result != nullptr ? result->outcome.messages.c_str() : "out of memory";
}

extern "C" void shaderc_get_spv_version(unsigned* version, unsigned* revision) {
  *version = 0x10600;
  *revision = 1;
}

extern "C" bool shaderc_parse_version_profile(const char* text, int* version, int* profile) {
  const std::string_view whole = text, name = whole.substr(std::min<size_t>(3, whole.size()));
  const std::optional<u16> number = whole_number<u16>(whole.substr(0, 3));
  const auto* found = std::ranges::find(kProfiles, name);
  if (!number || found == std::end(kProfiles) ||
      (!glsl::find_version(*number, "") && !glsl::find_version(*number, "es")))
    return false;
  *version = *number;
  *profile = static_cast<int>(found - kProfiles);
  return true;
}

#pragma GCC visibility pop

}  // namespace shale::api
