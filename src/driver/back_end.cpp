#include "driver/back_end.h"

#include <algorithm>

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

}  // namespace

void run_back_end(const std::shared_ptr<Unit>& unit, const Request& options,
                  Diagnostics& diagnostics, spv::SourceLanguage language, u32 language_version,
                  Result& result) {
  ir::Module& module = *unit->module;
  if (options.optimization.nan_clamp) prefer_numbers_to_nan(module);
  strip(module, options.output.stripping);
  if (options.linking.stage_after) link_outputs(module, *options.linking.stage_after, diagnostics);
  const auto& observer = options.debug.observe_ir;
  if (observer) observer("lower", module);
  opt::Options tuning = options.optimization.passes;
  tuning.must_flatten = options.input.language == Language::Hlsl;
  const opt::Context context{module, tuning, diagnostics,
                             options.debug.traces_calls ? &unit->sources : nullptr};
  if (options.output.product == Product::Ir) {
    run_pipeline(context, options);
    result.unit = unit;
    return;
  }
  std::optional<legalize::source::Shaper> shaper;
  if (options.output.product == Product::Source) {
    result.unit = unit;
    shaper.emplace(context, source_settings(options, module, result));
  }
  run_pipeline(context, options);
  if (options.linking.has_stage_before) result.inputs = link_inputs(module);
  if (shaper) shaper->finish();
  if (shaper && observer) observer("shape", module);
  spirv::WriteOptions writing;
  writing.spirv_minor = module.spirv_minor;
  writing.names = keeps_names(options);
  if (options.debug.line_info && !options.output.stripping.names)
    writing.debug_sources = &unit->sources;
  writing.language = language;
  writing.language_version = language_version;
  writing.name_extension = [&](std::string_view name) {
    return std::ranges::count(module.extensions, name) != 0
               ? name
               : allowed_extension(options.target.vulkan, name, diagnostics);
  };
  writing.for_source = shaper.has_value();
  spirv::WrittenIds ids;
  if (wants_reflection(options)) writing.ids = &ids;
  result.words = spirv::write_module(module, writing);
  if (const u32 bound = result.words[3]; bound > options.target.id_bound.value_or(bound))
    diagnostics.fatal({Loc::None, DiagnosticId::Limit},
                      "the module needs {} ids, which is more than {} allows", bound,
                      diagnostics.flag_for(Setting::IdBound));
  result.needs_validation = module.has_inline_spirv && !options.validation.is_skipped &&
                            options.output.product != Product::Source;
  if (options.output.product == Product::Assembly) result.text = spirv::disassemble(result.words);
  if (wants_reflection(options)) add_reflection(module, writing, options, diagnostics, result);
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
