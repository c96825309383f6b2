#include "driver/source_output.h"

#include "bridge/spirv_cross/module_index.h"
#include "driver/glsl_output.h"

namespace shale::driver {
namespace {

std::string write_checked_hlsl(const std::string& path, const Request& given,
                               const cross::Module& module, bool is_from_opengl) {
  constexpr u32 kFirstModelThatIsRead = 40;
  const u32 model = given.output.emission.version;
  const bool is_hlsl = given.input.language == Language::Hlsl;
  // OpenGL's gl_VertexID counts from the first vertex, but its gl_InstanceID from zero.
  std::string text = cross::write_hlsl(
      module, {model, is_hlsl && !given.target.vulkan.inverts_w,
               !is_hlsl || given.target.vulkan.subtracts_base_vertex,
               is_hlsl ? given.target.vulkan.subtracts_base_instance : !is_from_opengl});
  if (model != 0 && model < kFirstModelThatIsRead) return text;
  Request options;
  options.input.language = Language::Hlsl;
  options.target.spirv_minor = 6;
  options.input.hlsl.stage = stage_of(module);
  options.input.hlsl.entry = "main";
  options.target.vulkan.layout = target::LayoutChoice::Direct3d;
  options.input.hlsl.native_16bit = options.target.vulkan.keeps_bindings =
      options.target.vulkan.keeps_interface = true;
  const Result read = compile(path + " (output)", {text, {}, 0}, options);
  refuse_on_error(read);
  cross::check_nothing_is_lost(module, read.words, cross::Target::Hlsl, false);
  return text;
}

std::string text_for(const std::string& path, const Request& options, Result& result) {
  const cross::Module module{result.words, options.input.glsl.entry_point};
  if (options.output.product == Product::Reflection)
    return cross::reflect(module, *result.unit->module);
  switch (options.output.emission.kind) {
    case SourceKind::Msl: return cross::write_msl(module, options.output.emission.version);
    case SourceKind::Hlsl:
      return write_checked_hlsl(path, options, module, result.unit && result.unit->api != "Vulkan");
    default: return write_checked_glsl(path, options, result);
  }
}

}  // namespace

std::optional<Stage> stage_of(const cross::Module& module) {
  const StageInfo* stage = std::ranges::find(
      kStages, cross::ModuleIndex(module.words, module.entry).model(), &StageInfo::model);
  return stage != std::end(kStages) ? stage_named(stage->name) : std::nullopt;
}

Result read_written_glsl(const std::string& path, const std::string& text, const GlslForm& form,
                         Request options) {
  options.input.language = Language::Glsl;
  options.input.glsl.stage = form.stage;
  options.input.glsl.rules =
      form.target == glsl::Target::Vulkan ? glsl::Rules::Vulkan : glsl::Rules::OpenGl;
  options.input.glsl.default_version = form.version;
  options.input.glsl.assign_bindings = true;
  options.input.glsl.assign_locations = form.target != glsl::Target::Vulkan;
  return compile(path + " (output)", {text, {}, 0}, options);
}

void cross_compile(const std::string& path, const Request& options, Result& result) {
  const Emission emission = options.output.emission;
  try {
    std::string text = text_for(path, options, result);
    result.text = std::move(text);
  } catch (const cross::Refusal& refusal) {
    const std::string task = options.output.product == Product::Reflection ? "reflected"
                             : emission.is_glsl()
                                 ? "written as GLSL " + result.glsl_form->version.text()
                             : emission.kind == SourceKind::Msl ? "written as MSL"
                                                                : "written as HLSL";
    result.succeeded = false;
    result.diagnostics.push_back({{Severity::Error,
                                   formatted("the shader cannot be {}: {}", task, refusal.message),
                                   path,
                                   0,
                                   0,
                                   {}},
                                  {},
                                  {}});
  }
  result.words.clear();
  result.unit = nullptr;
}

}  // namespace shale::driver
