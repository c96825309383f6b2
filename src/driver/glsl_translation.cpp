#include "driver/glsl_translation.h"

#include <optional>
#include <vector>

#include "front/glsl/linkage.h"
#include "front/glsl/parse/source_only_qualifiers.h"
#include "legalize/vulkan/glsl_bindings.h"
#include "legalize/vulkan/glsl_rewrites.h"
#include "opt/passes.h"

namespace shale::driver {
namespace {

legalize::vulkan::GlslBindingRules binding_rules_for(const glsl::CheckedShader& shader,
                                                     const glsl::Options& options, Stage stage) {
  legalize::vulkan::GlslBindingRules rules;
  rules.stage = stage;
  rules.is_written_for_opengl = shader.is_written_for_opengl;
  rules.resolves_clashes = options.target == glsl::Target::Vulkan;
  rules.binds_each_element = options.target == glsl::Target::OpenGl;
  rules.has_descriptor_sets = shader.has_descriptor_sets;
  rules.keeps_unused = options.keep_unused_bindings;
  rules.is_optimized = options.for_optimizer;
  if (!options.linkage || !shader.is_written_for_opengl) return rules;
  for (const glsl::CheckedResource& resource : shader.resources)
    rules.earlier_bindings.push_back(resource.link.earlier_binding);
  for (const glsl::LinkedVariable& earlier : options.linkage->resources)
    rules.taken_by_earlier_stages.push_back(earlier.place);
  return rules;
}

std::shared_ptr<const glsl::Linkage> linkage_with_bindings(const glsl::CheckedShader& shader,
                                                           const std::vector<u32>& bindings) {
  if (!shader.linkage) return nullptr;
  auto linkage = std::make_shared<glsl::Linkage>(*shader.linkage);
  for (size_t i = 0; i < bindings.size(); ++i) {
    if (const std::optional<u32> entry = shader.resources[i].link.new_entry)
      linkage->resources[*entry].place = bindings[i];
  }
  return linkage;
}

// HLSL's SV_InstanceID starts at 0 in every draw, just like OpenGL's gl_InstanceID.
bool target_has_instance_id(const Request& request, const glsl::Options& options) {
  return options.target != glsl::Target::Vulkan ||
         (request.output.product == Product::Source &&
          request.output.emission.kind == SourceKind::Hlsl);
}

}  // namespace

GlslTranslation translate_glsl(const pp::Output& tokens, const glsl::Dialect& dialect,
                               const glsl::Options& options, const Request& request,
                               Interner& names, Diagnostics& diagnostics, ir::Module& module) {
  const std::unique_ptr<const glsl::CheckedShader> shader =
      glsl::check(tokens, dialect, options, names, diagnostics, module);
  if (shader == nullptr || shader->main == nullptr) return {};
  glsl::lower(*shader, diagnostics, module);
  if (request.output.product == Product::Ir)
    module.source_only_qualifiers = glsl::count_source_only_qualifiers(tokens, names);

  const target::VulkanGlslSettings& settings = request.target.vulkan_glsl;
  if (settings.inverts_y) legalize::vulkan::invert_glsl_position(module);
  if (!target_has_instance_id(request, options))
    legalize::vulkan::replace_instance_id(module, !settings.instance_id_counts_base_instance);
  if (!shader->split_uniforms.empty() || settings.combine_samplers)
    opt::inline_required_calls(module);
  if (!shader->split_uniforms.empty())
    glsl::rewrite_split_uniform_accesses(module, shader->split_uniforms);
  if (settings.combine_samplers) legalize::vulkan::combine_glsl_samplers(module);
  const std::vector<u32> bindings = legalize::vulkan::assign_glsl_bindings(
      module, settings, binding_rules_for(*shader, options, *dialect.stage()), diagnostics);
  return {linkage_with_bindings(*shader, bindings), shader->source};
}

}  // namespace shale::driver
