#include "driver/back_end.h"

#include <algorithm>

#include "analysis/call_graph.h"
#include "driver/readings.h"
#include "front/glsl/words.h"
#include "front/hlsl/front_end.h"
#include "opt/for_source.h"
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

std::string_view allowed_extension(const hlsl::Options& options, std::string_view name) {
  if (options.allows_extension(name)) return name;
  constexpr std::string_view kOlderName = "SPV_NV_compute_shader_derivatives";
  if (name == "SPV_KHR_compute_shader_derivatives" && options.allows_extension(kOlderName))
    return kOlderName;
  throw spirv::WriteError{
      formatted("the shader needs {}, which -fspv-extension does not list", name)};
}

// OpenGL goes by names where the shader gives no numbers, and an application may give its own.
void forget_assigned_places(ir::Module& module, glsl::Version version) {
  const bool numbers_colours = module.entry_points[0].model == spv::ExecutionModel::Fragment &&
                               (version.es || version.number < 130);
  for (ir::Declaration& variable : module.declarations) {
    const ir::Type pointer = module.types[module[variable.value].type];
    const bool is_colour = pointer.is(ir::TypeKind::Pointer) &&
                           pointer.storage() == spv::StorageClass::Output && numbers_colours;
    std::erase_if(variable.decorations, [&](const ir::Decoration& each) {
      return each.kind == spv::Decoration::Binding ? variable.binding_assigned
                                                   : each.kind == spv::Decoration::Location &&
                                                         variable.location_assigned && !is_colour;
    });
  }
}

void shape_for_source(const opt::Context& context, const std::optional<GlslForm>& form,
                      const std::optional<opt::ValueNames>& names) {
  ir::Module& module = context.module;
  if (form && form->is_from_opengl) forget_assigned_places(module, form->version);
  if (form && !form->version.is_at_least(120, 300)) opt::spell_out_arrays(context);
  for (const u32 index : analysis::callees_first(module)) {
    ir::Function& function = module.functions[index];
    opt::make_loops_plain(module, function);
    if (form && form->version.es) opt::relax_joins(module, function);
    if (names) names->apply(function);
  }
}

}  // namespace

void run_back_end(const std::shared_ptr<Unit>& unit, const Options& options,
                  Diagnostics& diagnostics, spv::SourceLanguage language, u32 language_version,
                  Result& result) {
  ir::Module& module = *unit->module;
  if (options.nan_clamp) prefer_numbers_to_nan(module);
  strip(module, options.stripping);
  if (options.stage_after) link_outputs(module, *options.stage_after, diagnostics);
  opt::PassObserver observer;
  if (options.observe_ir)
    observer = [&](std::string_view pass) { options.observe_ir(pass, module); };
  if (observer) observer("lower");
  bool optimize = options.optimize;
  opt::Options tuning = options.optimizer;
  tuning.must_flatten = options.language == Language::Hlsl;
  const opt::Context context{module, tuning, diagnostics,
                             tuning.as_driver ? &unit->sources : nullptr};
  std::function<bool()> legalize;
  if (options.language == Language::Hlsl) {
    legalize = [&] { return hlsl::legalize(module, optimize, diagnostics); };
    if (!optimize) opt::inline_required_calls(module);
    optimize = optimize || hlsl::needs_optimizer(module);
    if (!optimize) legalize();
  }
  if (options.product == Product::Ir) {
    optimize ? opt::run_pipeline(context, true, observer, legalize)
             : opt::inline_required_calls(module);
    result.unit = unit;
    return;
  }
  if (options.product == Product::Source && options.emission.is_glsl() && !result.glsl_form)
    result.glsl_form = glsl_form_for(options);
  module.for_source = options.product == Product::Source;
  std::optional<opt::ValueNames> names;
  if (result.glsl_form)
    names.emplace(module,
                  [&](std::string_view name) { return glsl::is_free_name(name, module.types); });
  opt::run_pipeline(context, optimize, observer, legalize);
  if (options.has_stage_before) result.inputs = link_inputs(module);
  if (module.for_source) shape_for_source(context, result.glsl_form, names);
  if (module.for_source && observer) observer("shape");
  result.words = spirv::write_module(
      module, {keeps_names(options),
               options.debug_info && !options.stripping.names ? &unit->sources : nullptr, language,
               language_version, [&](std::string_view name) {
                 return std::ranges::count(module.extensions, name) != 0
                            ? name
                            : allowed_extension(options.hlsl, name);
               }});
  if (const u32 bound = result.words[3]; bound > options.id_bound.value_or(bound))
    diagnostics.fatal(Loc::None, "the module needs {} ids, which is more than -fspv-max-id allows",
                      bound);
  if (options.product == Product::Assembly) result.text = spirv::disassemble(result.words);
}

void report_too_large(Diagnostics& diagnostics, Loc loc) {
  diagnostics.fatal(loc, "a function grows past {} instructions here",
                    limits::kFunctionInstructions);
}

}  // namespace shale::driver
