#include "driver/back_end.h"

#include <algorithm>

#include "driver/source_shaper.h"
#include "legalize/vulkan/legalize.h"
#include "opt/nonuniform.h"
#include "opt/passes.h"
#include "opt/pipeline.h"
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

std::string_view allowed_extension(const target::VulkanSettings& options, std::string_view name) {
  if (options.allows_extension(name)) return name;
  constexpr std::string_view kOlderName = "SPV_NV_compute_shader_derivatives";
  if (name == "SPV_KHR_compute_shader_derivatives" && options.allows_extension(kOlderName))
    return kOlderName;
  throw spirv::WriteError{
      formatted("the shader needs {}, which -fspv-extension does not list", name)};
}

}  // namespace

void run_back_end(const std::shared_ptr<Unit>& unit, const Request& options,
                  Diagnostics& diagnostics, spv::SourceLanguage language, u32 language_version,
                  Result& result) {
  ir::Module& module = *unit->module;
  if (options.optimization.nan_clamp) prefer_numbers_to_nan(module);
  strip(module, options.output.stripping);
  if (options.linking.stage_after) link_outputs(module, *options.linking.stage_after, diagnostics);
  opt::PassObserver observer;
  if (options.debug.observe_ir)
    observer = [&](std::string_view pass) { options.debug.observe_ir(pass, module); };
  if (observer) observer("lower");
  bool optimize = options.optimization.enabled;
  opt::Options tuning = options.optimization.passes;
  tuning.must_flatten = options.input.language == Language::Hlsl;
  const opt::Context context{module, tuning, diagnostics,
                             tuning.as_driver ? &unit->sources : nullptr};
  std::function<bool()> legalize;
  if (options.input.language == Language::Hlsl) {
    legalize = [&] {
      opt::mark_divergent_handles(module);
      return legalize::vulkan::legalize_code(module, optimize, diagnostics);
    };
    if (!optimize) opt::inline_required_calls(module);
    optimize = optimize || legalize::vulkan::needs_optimizer(module);
    if (!optimize) legalize();
  }
  if (options.output.product == Product::Ir) {
    optimize ? opt::run_pipeline(context, true, observer, legalize)
             : opt::inline_required_calls(module);
    result.unit = unit;
    return;
  }
  if (options.output.product == Product::Source || options.output.product == Product::Reflection)
    result.unit = unit;
  std::optional<SourceShaper> shaper;
  if (options.output.product == Product::Source) shaper.emplace(context, options, result);
  opt::run_pipeline(context, optimize, observer, legalize);
  if (options.linking.has_stage_before) result.inputs = link_inputs(module);
  if (shaper) shaper->finish();
  if (shaper && observer) observer("shape");
  result.words = spirv::write_module(
      module,
      {keeps_names(options),
       options.debug.line_info && !options.output.stripping.names ? &unit->sources : nullptr,
       language, language_version, [&](std::string_view name) {
         return std::ranges::count(module.extensions, name) != 0
                    ? name
                    : allowed_extension(options.target.vulkan, name);
       }});
  if (const u32 bound = result.words[3]; bound > options.target.id_bound.value_or(bound))
    diagnostics.fatal(Loc::None, "the module needs {} ids, which is more than -fspv-max-id allows",
                      bound);
  result.needs_validation = module.has_inline_spirv && !options.validation.is_skipped &&
                            options.output.product != Product::Source;
  if (options.output.product == Product::Assembly) result.text = spirv::disassemble(result.words);
}

void report_write_error(Diagnostics& diagnostics, const spirv::WriteError& error) {
  if (error.needed_minor == 0) diagnostics.fatal(error.loc, "{}", error.message);
  diagnostics.fatal(error.loc, "{}; raise {} to {} or later", error.message,
                    diagnostics.flag_for(Setting::TargetEnvironment),
                    target::earliest_vulkan_with(error.needed_minor).name);
}

void report_too_large(Diagnostics& diagnostics, Loc loc) {
  diagnostics.fatal(loc, "a function grows past {} instructions here",
                    limits::kFunctionInstructions);
}

}  // namespace shale::driver
