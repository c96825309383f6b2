#include "driver/source_output.h"

#include "bridge/spirv_cross/module_index.h"
#include "driver/glsl_output.h"

namespace shale::driver {
namespace {

std::string write_checked_hlsl(const std::string& path, const Options& given,
                               const cross::Module& module, bool is_from_opengl) {
  constexpr u32 kFirstModelThatIsRead = 40;
  const u32 model = given.emission.version;
  const bool is_hlsl = given.language == Language::Hlsl;
  // OpenGL's gl_VertexID counts from the first vertex, but its gl_InstanceID from zero.
  std::string text =
      cross::write_hlsl(module, {model, is_hlsl && !given.hlsl.inverts_w,
                                 !is_hlsl || given.hlsl.subtracts_base_vertex,
                                 is_hlsl ? given.hlsl.subtracts_base_instance : !is_from_opengl});
  if (model != 0 && model < kFirstModelThatIsRead) return text;
  Options options;
  options.language = Language::Hlsl;
  options.spirv_minor = 6;
  options.hlsl.stage = stage_of(module);
  options.hlsl.entry = "main";
  options.hlsl.layout = hlsl::LayoutChoice::Direct3d;
  options.hlsl.native_16bit = options.hlsl.keeps_bindings = options.hlsl.keeps_interface = true;
  const Result read = compile(path + " (output)", {text, {}, 0}, options);
  refuse_on_error(read);
  cross::check_nothing_is_lost(module, read.words, cross::Target::Hlsl, false);
  return text;
}

std::string text_for(const std::string& path, const Options& options, Result& result) {
  const cross::Module module{result.words, options.glsl.entry_point};
  if (options.product == Product::Reflection) return cross::reflect(module, *result.unit->module);
  switch (options.emission.kind) {
    case SourceKind::Msl: return cross::write_msl(module, options.emission.version);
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
                         Options options) {
  options.language = Language::Glsl;
  options.glsl.stage = form.stage;
  options.glsl.rules =
      form.target == glsl::Target::Vulkan ? glsl::Rules::Vulkan : glsl::Rules::OpenGl;
  options.glsl.default_version = form.version;
  options.glsl.assign_bindings = true;
  options.glsl.assign_locations = form.target != glsl::Target::Vulkan;
  return compile(path + " (output)", {text, {}, 0}, options);
}

void cross_compile(const std::string& path, const Options& options, Result& result) {
  const Emission emission = options.emission;
  try {
    std::string text = text_for(path, options, result);
    result.text = std::move(text);
  } catch (const cross::Refusal& refusal) {
    const std::string task = options.product == Product::Reflection ? "reflected"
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
