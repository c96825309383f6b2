#include "driver/source_output.h"

#include "bridge/spirv_cross/module_index.h"
#include "driver/about_file.h"
#include "driver/entry_choice.h"
#include "driver/glsl_output.h"

namespace shale::driver {
namespace {

// Writes HLSL, and compiles it again to check it. Shader Model 3 is not checked, since shale cannot
// parse its syntax.
std::string write_checked_hlsl(const std::string& path, const Request& request,
                               const cross::Module& module) {
  constexpr u32 kFirstModelThatIsRead = 40;
  const u32 model = request.output.emission.version;
  const bool is_hlsl = request.input.language == Language::Hlsl;
  const target::VulkanSettings& vulkan = request.target.vulkan;
  cross::HlslOptions options;
  options.model = model;
  options.position_has_raw_w = is_hlsl && !vulkan.inverts_w;
  // GLSL's vertex and instance indices include the draw's base, and HLSL's do not. gl_InstanceID is
  // the exception, but it reaches this point as a separate built-in.
  options.adds_base_vertex = !is_hlsl || vulkan.subtracts_base_vertex;
  options.adds_base_instance = !is_hlsl || vulkan.subtracts_base_instance;
  options.flag_for_16_bit_types = request.reporting.flag_for(Setting::Native16BitTypes);
  std::string text = cross::write_hlsl(module, options);
  if (model != 0 && model < kFirstModelThatIsRead) return text;
  Request read_back;
  read_back.input.language = Language::Hlsl;
  read_back.target.spirv_minor = 6;
  read_back.input.hlsl.stage = stage_of(module);
  read_back.input.hlsl.entry = "main";
  read_back.target.vulkan.layout = target::LayoutChoice::Direct3d;
  read_back.input.hlsl.native_16bit = read_back.target.vulkan.keeps_bindings =
      read_back.target.vulkan.keeps_interface = true;
  const Result read = compile(path + " (output)", {text, {}, 0}, read_back);
  refuse_on_error(read);
  cross::check_nothing_is_lost(module, read.words, cross::Target::Hlsl, false);
  return text;
}

std::string text_for(const std::string& path, const Request& request, Result& result) {
  const cross::Module module{result.words, request.input.glsl.entry_point};
  if (!chosen_entry_point(*result.unit->module, request))
    throw cross::Refusal{ask_for_entry_point(*result.unit->module, request),
                         DiagnosticId::EntryPoint};
  switch (request.output.emission.kind) {
    case SourceKind::Msl: return cross::write_msl(module, request.output.emission.version);
    case SourceKind::Hlsl: return write_checked_hlsl(path, request, module);
    default: return write_checked_glsl(path, request, result);
  }
}

}  // namespace

std::optional<Stage> stage_of(const cross::Module& module) {
  const StageInfo* stage = std::ranges::find(
      kStages, cross::ModuleIndex(module.words, module.entry).model(), &StageInfo::model);
  return stage != std::end(kStages) ? stage_named(stage->name) : std::nullopt;
}

Result read_written_glsl(const std::string& path, const std::string& text, const GlslForm& form,
                         Request request) {
  request.input.language = Language::Glsl;
  request.input.glsl.stage = form.stage;
  request.input.glsl.rules =
      form.target == glsl::Target::Vulkan ? glsl::Rules::Vulkan : glsl::Rules::OpenGl;
  request.input.glsl.default_version = form.version;
  request.input.glsl.assign_bindings = true;
  request.input.glsl.assign_locations = form.target != glsl::Target::Vulkan;
  return compile(path + " (output)", {text, {}, 0}, request);
}

void cross_compile(const std::string& path, const Request& request, Result& result) {
  const Emission emission = request.output.emission;
  try {
    std::string text = text_for(path, request, result);
    result.text = std::move(text);
  } catch (const cross::Refusal& refusal) {
    const std::string language = emission.is_glsl() ? "GLSL " + result.glsl_form->version.text()
                                 : emission.kind == SourceKind::Msl ? "MSL"
                                                                    : "HLSL";
    result.succeeded = false;
    result.diagnostics.push_back(
        about_file(path, Severity::Error, refusal.id,
                   formatted("the shader cannot be written as {}: {}", language, refusal.message)));
  }
  result.words.clear();
  result.unit = nullptr;
}

}  // namespace shale::driver
