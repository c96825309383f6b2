#include "driver/back_end.h"

#include <algorithm>
#include <optional>
#include <string_view>

#include "driver/pipelines.h"
#include "driver/reflection.h"
#include "driver/source_settings.h"
#include "legalize/source/shaper.h"
#include "spirv/disassembler.h"

namespace shale::driver {
namespace {

void prefer_numbers_to_nan(ir::Module& module) {
  for (ir::Function& function : module.functions) {
    for (ir::Inst& inst : function.insts) {
      if (inst.op == Op::GlslFMin) inst.op = Op::GlslNMin;
      if (inst.op == Op::GlslFMax) inst.op = Op::GlslNMax;
      if (inst.op == Op::GlslFClamp) inst.op = Op::GlslNClamp;
    }
  }
}

std::string_view allowed_extension(const target::VulkanSettings& vulkan, std::string_view name,
                                   const Diagnostics& diagnostics) {
  if (vulkan.allows_extension(name)) return name;
  constexpr std::string_view kOlderName = "SPV_NV_compute_shader_derivatives";
  if (name == "SPV_KHR_compute_shader_derivatives" && vulkan.allows_extension(kOlderName))
    return kOlderName;
  throw spirv::WriteError{formatted("the shader needs {}, which {} does not list", name,
                                    diagnostics.flag_for(Setting::Extensions))};
}

spirv::WriteOptions write_options(const Unit& unit, const Request& request,
                                  const Diagnostics& diagnostics) {
  const ir::Module& module = *unit.module;
  spirv::WriteOptions writing;
  writing.spirv_minor = module.spirv_minor;
  writing.names = keeps_names(request);
  if (request.debug.line_info && !request.output.stripping.names)
    writing.debug_sources = &unit.sources;
  writing.name_extension = [&](std::string_view name) {
    return std::ranges::count(module.extensions, name) != 0
               ? name
               : allowed_extension(request.target.vulkan, name, diagnostics);
  };
  writing.for_source = request.output.product == Product::Source;
  return writing;
}

}  // namespace

void run_back_end(const std::shared_ptr<Unit>& unit, const Request& request,
                  Diagnostics& diagnostics, spv::SourceLanguage language, u32 language_version,
                  Result& result) {
  ir::Module& module = *unit->module;
  if (request.optimization.nan_clamp) prefer_numbers_to_nan(module);
  strip(module, request.output.stripping);
  if (request.linking.stage_after) link_outputs(module, *request.linking.stage_after, diagnostics);
  const auto& observer = request.debug.observe_ir;
  if (observer) observer("lower", module);
  opt::Options tuning = request.optimization.passes;
  tuning.must_flatten = request.input.language == Language::Hlsl;
  const opt::Context context{module, tuning, diagnostics,
                             request.debug.traces_calls ? &unit->sources : nullptr};
  if (request.output.product == Product::Ir) {
    run_pipeline(context, request);
    result.unit = unit;
    return;
  }
  std::optional<legalize::source::Shaper> shaper;
  if (request.output.product == Product::Source) {
    result.unit = unit;
    shaper.emplace(context, source_settings(request, module, result));
  }
  run_pipeline(context, request);
  if (request.linking.has_stage_before) result.inputs = link_inputs(module);
  if (shaper) shaper->finish();
  if (shaper && observer) observer("shape", module);
  spirv::WriteOptions writing = write_options(*unit, request, diagnostics);
  writing.language = language;
  writing.language_version = language_version;
  spirv::WrittenIds ids;
  if (wants_reflection(request)) writing.ids = &ids;
  result.words = spirv::write_module(module, writing);
  if (const u32 bound = result.words[3]; bound > request.target.id_bound.value_or(bound))
    diagnostics.fatal({Loc::None, DiagnosticId::Limit},
                      "the module needs {} ids, which is more than {} allows", bound,
                      diagnostics.flag_for(Setting::IdBound));
  result.needs_validation = module.has_inline_spirv && !request.validation.is_skipped &&
                            request.output.product != Product::Source;
  if (request.output.product == Product::Assembly) result.text = spirv::disassemble(result.words);
  if (wants_reflection(request)) add_reflection(module, writing, request, diagnostics, result);
}

void report_write_error(Diagnostics& diagnostics, const spirv::WriteError& error) {
  if (error.needed_minor == 0) diagnostics.fatal({error.loc, error.id}, "{}", error.message);
  diagnostics.fatal({error.loc, error.id}, "{}; raise {} to {} or later", error.message,
                    diagnostics.flag_for(Setting::TargetEnvironment),
                    target::earliest_vulkan_with(error.needed_minor).name);
}

void report_too_large(Diagnostics& diagnostics, Loc loc) {
  diagnostics.fatal({loc, DiagnosticId::Limit}, "a function grows past {} instructions here",
                    limits::kFunctionInstructions);
}

}  // namespace shale::driver
