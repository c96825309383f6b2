#include "legalize/source/varyings.h"

#include <algorithm>
#include <set>
#include <span>

#include "ir/interface.h"

namespace shale::legalize::source {
namespace {

using spv::ExecutionModel;
using spv::StorageClass;

bool is_stored_in(const ir::Module& module, const ir::Declaration& variable, StorageClass storage) {
  const ir::Type pointer = module.types[module[variable.value].type];
  return pointer.is(ir::TypeKind::Pointer) && pointer.storage() == storage;
}

// Names each varying after its semantic, as in varying_texcoord0, so that both stages agree.
void name_after_semantics(ir::Module& module, std::span<const ir::StageVariable> varyings) {
  for (const ir::StageVariable& varying : varyings) {
    if (!module.is(varying.variable, ir::GlobalKind::Variable)) continue;
    ir::Declaration& variable = module.declaration_of(varying.variable);
    if (variable.has(spv::Decoration::BuiltIn)) continue;
    variable.name = module.text_of(module.string(
        formatted("varying_{}{}", lower_case(varying.semantic.name), varying.semantic.index)));
  }
}

// Gives each output the name of the next stage's input at the same location.
void name_outputs_after(ir::Module& module, const std::map<u32, std::string_view>& next_inputs) {
  for (ir::Declaration& variable : module.declarations) {
    const ir::Decoration* location = variable.find(spv::Decoration::Location);
    if (location == nullptr || !is_stored_in(module, variable, StorageClass::Output)) continue;
    const ir::TypeId type =
        module.types.without_arrays(module.types[module[variable.value].type].element);
    const auto input = next_inputs.find(module.number_of(location->operands[0]));
    if (input != next_inputs.end() && !input->second.empty() && module.types[type].is_numbers())
      variable.name = module.text_of(module.string(input->second));
  }
}

}  // namespace

void match_varyings_by_name(const opt::Context& context, const Settings& settings) {
  ir::Module& module = context.module;
  const ExecutionModel model = module.entry_points[settings.entry_point].model;
  if (settings.is_from_hlsl) {
    const ir::EntryInterface& entry = module.interface->entry_points[settings.entry_point];
    if (model != ExecutionModel::Vertex) name_after_semantics(module, entry.inputs);
    if (model != ExecutionModel::Fragment) name_after_semantics(module, entry.outputs);
  }
  if (settings.next_stage_inputs) name_outputs_after(module, *settings.next_stage_inputs);
  std::set<std::string_view> outputs;
  for (const ir::Declaration& variable : module.declarations) {
    if (variable.has(spv::Decoration::Location) && !variable.name.empty() &&
        is_stored_in(module, variable, StorageClass::Output))
      outputs.insert(variable.name);
  }
  // An input that clashes with an output can be renamed if the previous stage is linked and will
  // use the new name too, or if the input is a vertex attribute with an explicit location.
  const target::SourceTarget target = settings.target;
  const bool has_attribute_locations =
      model == ExecutionModel::Vertex && !target.is_glsl_before(330, 300);
  for (ir::Declaration& variable : module.declarations) {
    const bool is_input = is_stored_in(module, variable, StorageClass::Input);
    if (!outputs.contains(variable.name) ||
        !(is_input || is_stored_in(module, variable, StorageClass::UniformConstant)))
      continue;
    const bool has_location = has_attribute_locations && !variable.location_assigned;
    if (!is_input || !(settings.has_stage_before || has_location))
      context.diagnostics.fatal({variable.loc, DiagnosticId::Target},
                                "GLSL {}{} matches stages by name, so an output must be called "
                                "'{}', as an input or a uniform is; rename one, or write a later "
                                "version",
                                target.glsl_version,
                                target.is_es && target.glsl_version != 100 ? " es" : "",
                                variable.name);
    variable.name = module.text_of(module.string(formatted("{}_in", variable.name)));
  }
}

void keep_unused_varyings(ir::Module& module, const Settings& settings) {
  ir::EntryPoint& entry = module.entry_points[settings.entry_point];
  const ExecutionModel model = entry.model;
  const bool keeps_inputs = !settings.has_stage_before && model == ExecutionModel::Fragment;
  const bool keeps_outputs = !settings.next_stage_inputs && model == ExecutionModel::Vertex;
  const auto keep_if_varying = [&](ir::Declaration& variable) {
    if (!variable.has(spv::Decoration::Location) ||
        !((keeps_inputs && is_stored_in(module, variable, StorageClass::Input)) ||
          (keeps_outputs && is_stored_in(module, variable, StorageClass::Output))))
      return false;
    return variable.keep = true;
  };
  if (module.entry_points.size() == 1) {
    for (ir::Declaration& variable : module.declarations) keep_if_varying(variable);
    return;
  }
  // An entry point of a SPIR-V input lists its unused varyings already.
  if (!settings.is_from_hlsl) return;
  const ir::EntryInterface& own = module.interface->entry_points[settings.entry_point];
  for (const ir::StageVariable& varying : keeps_inputs ? own.inputs : own.outputs) {
    if (module.is(varying.variable, ir::GlobalKind::Variable) &&
        keep_if_varying(module.declaration_of(varying.variable)) &&
        std::ranges::count(entry.interface, varying.variable) == 0)
      entry.interface.push_back(varying.variable);
  }
}

}  // namespace shale::legalize::source
