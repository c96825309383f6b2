#include "front/glsl/check/directives.h"

#include <algorithm>
#include <charconv>
#include <optional>
#include <string>
#include <string_view>

#include "base/limits.h"

namespace shale::glsl {
namespace {

// Whether `#extension all : warn` skips this extension. It skips those that would change the
// meaning of a shader that does not use them.
bool must_be_named(Extension extension) {
  constexpr Availability kIntrusive =
      with(ARB_bindless_texture, EXT_long_vector, EXT_opacity_micromap_ray_query_mode,
           EXT_shader_tile_image, EXT_structured_descriptor_heap, EXT_uniform_buffer_unsized_array,
           KHR_compute_shader_derivatives);
  const std::string_view name = extension_name(extension);
  return kIntrusive.extensions.has(extension) || name.starts_with("GL_NV") ||
         name.starts_with("GL_AMD") || name.starts_with("GL_QCOM");
}

}  // namespace

void apply_extension(Environment& env, TypeTable& types, std::span<const pp::Token> line,
                     bool is_before_code) {
  const std::string_view behaviour =
      line.size() == 4 && line[2].is(pp::TokenKind::Colon) ? spelling(line[3], env.names) : "";
  const bool enables = behaviour == "require" || behaviour == "enable";
  if (!enables && behaviour != "warn" && behaviour != "disable")
    return env.error({line[0].loc, DiagnosticId::Preprocessor, {line[0].loc, line.back().loc}},
                     "expected '#extension NAME : require', or enable, warn or disable");
  if (env.is_opengl() && env.version.es && !is_before_code) {
    constexpr std::string_view kFault = "in ES, #extension must come before the code";
    // WebGL 1 accepts the line anywhere.
    if (env.options.tolerates_nonportable && env.version.number == 100) {
      env.diagnostics.portability(line[0].loc, kFault, "move it up");
    } else {
      env.error({line[0].loc, DiagnosticId::Preprocessor}, "{}", kFault);
    }
  }
  const std::string_view name = spelling(line[1], env.names);
  const std::optional<Extension> extension = find_extension(name);
  // A known extension can be missing only because it is for desktop and the shader is ES, or the
  // other way round.
  const DiagnosticSite missing(
      line[1].loc, extension ? DiagnosticId::NeedsExtension : DiagnosticId::Unsupported);
  if (extension && (!env.is_opengl() || is_for(*extension, name, env.version))) {
    env.set_extension(*extension, behaviour != "disable");
  } else if (name == "all") {
    if (enables)
      env.error({line[3].loc, DiagnosticId::Preprocessor},
                "'all' can only be given 'warn' or 'disable'");
    for (u8 i = 0; i < kExtensionCount && !enables; ++i)
      env.set_extension(Extension{i}, behaviour == "warn" && !must_be_named(Extension{i}));
  } else if (behaviour == "require") {
    env.diagnostics.fatal(missing, "extension not supported: {}", name);
  } else {
    env.diagnostics.warning(missing, "extension not supported: {}", name);
    // If the shader does use the extension, every error after the first would be noise.
    if (enables) env.diagnostics.stop_after_errors(1);
  }
  types.update_storage_only_types();
}

void apply_pragma(Environment& env, ir::Module& module, StageLayout& stage, LoopPragmas& loops,
                  std::span<const pp::Token> line) {
  std::string text;  // without spaces
  for (const pp::Token& token : line.subspan(1)) text += spelling(token, env.names);
  if (text == "use_vulkan_memory_model") module.vulkan_memory_model = true;
  if (text == "use_storage_buffer") module.storage_buffer_class = true;
  if (text == "promote_uint32_indices") env.promote_indices();
  if (text == "shader_64bit_indexing" &&
      std::ranges::count(stage.modes, spv::ExecutionMode::Shader64BitIndexingEXT,
                         &ir::ExecutionMode::kind) == 0)
    stage.modes.push_back({spv::ExecutionMode::Shader64BitIndexingEXT, {}});
  if (text == "STDGLinvariant(all)") {
    stage.all_invariant = true;
    if (env.is_opengl() && env.in(stages::kFrag) && env.version.is_at_least(kNever, 300))
      env.error(line[0].loc, "in ES a fragment shader cannot make its outputs invariant");
  }
  if (text == "optionNV(unrollall)") loops.default_control = raw(spv::LoopControl::Unroll);
  if (text == "optionNV(unrollnone)") loops.default_control = raw(spv::LoopControl::DontUnroll);
  if (text == "nounroll") loops.next_unroll_count = 1;
  if (line.size() > 1 && spelling(line[1], env.names) == "unroll") {
    u32 count = 0;
    std::from_chars(text.data() + std::min(text.find_first_of("0123456789"), text.size()),
                    text.data() + text.size(), count);
    loops.next_unroll_count = std::min(count, limits::kUnrollBudget);
  }
}

}  // namespace shale::glsl
