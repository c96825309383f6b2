#include "driver/source_shaper.h"

#include <set>

#include "analysis/call_graph.h"
#include "driver/glsl_rules.h"
#include "driver/source_slots.h"
#include "front/glsl/parse/words.h"

namespace shale::driver {
namespace {

// OpenGL goes by names where the shader gives no numbers, and an application may give its own.
void drop_assigned_places(ir::Module& module, glsl::Version version) {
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

bool is_stored_in(const ir::Module& module, const ir::Declaration& variable,
                  spv::StorageClass storage) {
  const ir::Type pointer = module.types[module[variable.value].type];
  return pointer.is(ir::TypeKind::Pointer) && pointer.storage() == storage;
}

// An HLSL varying is called in.var.SEMANTIC in one stage, and out.var.SEMANTIC in the one before.
void name_varyings_by_semantic(ir::Module& module) {
  const spv::ExecutionModel model = module.entry_points[0].model;
  for (ir::Declaration& variable : module.declarations) {
    const bool is_varying =
        (model != spv::ExecutionModel::Vertex && variable.name.starts_with("in.var.")) ||
        (model != spv::ExecutionModel::Fragment && variable.name.starts_with("out.var."));
    if (!is_varying || variable.has(spv::Decoration::BuiltIn)) continue;
    std::string name = "varying_" + lower_case(variable.name.substr(variable.name.rfind('.') + 1));
    if (name.back() < '0' || name.back() > '9') name += '0';
    variable.name = module.text_of(module.string(name));
  }
}

void name_outputs_as_read(ir::Module& module, const StageInputs& next) {
  for (ir::Declaration& variable : module.declarations) {
    const ir::Decoration* location = variable.find(spv::Decoration::Location);
    if (location == nullptr || !is_stored_in(module, variable, spv::StorageClass::Output)) continue;
    const ir::TypeId type =
        module.types.without_arrays(module.types[module[variable.value].type].element);
    const auto input = next.read.find(module.number_of(location->operands[0]) * 4);
    if (input != next.read.end() && !input->second.name.empty() && module.types[type].is_numbers())
      variable.name = module.text_of(module.string(input->second.name));
  }
}

// Before GLSL 410 and ES 310, stages match by name and not by location.
void match_varyings_by_name(const opt::Context& context, const Request& options,
                            glsl::Version version) {
  ir::Module& module = context.module;
  if (options.input.language == Language::Hlsl) name_varyings_by_semantic(module);
  if (options.linking.stage_after) name_outputs_as_read(module, *options.linking.stage_after);
  std::set<std::string_view> outputs;
  for (const ir::Declaration& variable : module.declarations) {
    if (variable.has(spv::Decoration::Location) && !variable.name.empty() &&
        is_stored_in(module, variable, spv::StorageClass::Output))
      outputs.insert(variable.name);
  }
  // An input may take another name if the stage before follows it, or if it has a location.
  const bool has_attribute_locations =
      module.entry_points[0].model == spv::ExecutionModel::Vertex && version.is_at_least(330, 300);
  for (ir::Declaration& variable : module.declarations) {
    const bool is_input = is_stored_in(module, variable, spv::StorageClass::Input);
    if (!outputs.contains(variable.name) ||
        !(is_input || is_stored_in(module, variable, spv::StorageClass::UniformConstant)))
      continue;
    const bool has_location = has_attribute_locations && !variable.location_assigned;
    if (!is_input || !(options.linking.has_stage_before || has_location))
      context.diagnostics.fatal(variable.loc,
                                "GLSL {} matches stages by name, so an output must be called '{}', "
                                "as an input or a uniform is; rename one, or write a later version",
                                version.text(), variable.name);
    variable.name = module.text_of(module.string(formatted("{}_in", variable.name)));
  }
}

// Direct3D matches varyings by their order too, so one that a stage ignores must hold its place.
void keep_unused_varyings(ir::Module& module, const Request& options) {
  const bool keeps_inputs = !options.linking.has_stage_before &&
                            module.entry_points[0].model == spv::ExecutionModel::Fragment;
  const bool keeps_outputs =
      !options.linking.stage_after && module.entry_points[0].model == spv::ExecutionModel::Vertex;
  for (ir::Declaration& variable : module.declarations) {
    if (module.entry_points.size() == 1 && variable.has(spv::Decoration::Location) &&
        ((keeps_inputs && is_stored_in(module, variable, spv::StorageClass::Input)) ||
         (keeps_outputs && is_stored_in(module, variable, spv::StorageClass::Output))))
      variable.keep = true;
  }
}

}  // namespace

SourceShaper::SourceShaper(const opt::Context& context, const Request& options, Result& result)
    : context_(context), options_(options), result_(result) {
  ir::Module& module = context.module;
  module.for_source = true;
  if (options.output.emission.kind == SourceKind::Hlsl) keep_unused_varyings(module, options);
  if (!options.output.emission.is_glsl()) return;
  if (!result.glsl_form) result.glsl_form = glsl_form_for(options);
  const GlslForm& form = *result.glsl_form;
  if (form.is_from_opengl && form.version.es && form.version.number <= 300)
    opt::zero_variables(module);
  if (form.target == glsl::Target::OtherGlsl && !form.version.is_at_least(410, 310))
    match_varyings_by_name(context, options, form.version);
  names_.emplace(module,
                 [&](std::string_view name) { return glsl::is_free_name(name, module.types); });
}

void SourceShaper::finish() const {
  ir::Module& module = context_.module;
  const std::optional<GlslForm>& form = result_.glsl_form;
  if (form && form->is_from_opengl) drop_assigned_places(module, form->version);
  assign_source_slots(context_, options_, form);
  if (form && !form->version.is_at_least(120, 300)) opt::spell_out_arrays(context_);
  opt::use_per_sample_inputs(module);
  for (const u32 index : analysis::callees_first(module)) {
    ir::Function& function = module.functions[index];
    opt::match_shift_widths(module, function);
    opt::make_ray_queries_global(module, function);
    opt::make_loops_plain(module, function);
    if (form && form->version.es) opt::relax_joins(module, function);
    if (names_) names_->apply(function);
  }
}

}  // namespace shale::driver
