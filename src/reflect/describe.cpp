#include "reflect/describe.h"

#include <algorithm>
#include <set>
#include <utility>

#include "analysis/call_graph.h"
#include "base/text.h"
#include "reflect/hlsl_facts.h"
#include "reflect/type_table.h"

namespace shale::reflect {
namespace {

using spv::StorageClass;

Stage stage_of(spv::ExecutionModel model) {
  if (model == spv::ExecutionModel::TaskNV) return Stage::Task;
  if (model == spv::ExecutionModel::MeshNV) return Stage::Mesh;
  const StageInfo* found = std::ranges::find(kStages, model, &StageInfo::model);
  if (found == std::end(kStages)) throw CannotDescribe{"its stage is not one of Vulkan's"};
  return static_cast<Stage>(found - kStages);
}

VariableKind kind_of_descriptor(const Type& type) {
  if (type.is(TypeKind::Sampler)) return VariableKind::Sampler;
  if (type.is(TypeKind::AccelerationStructure)) return VariableKind::AccelerationStructure;
  if (!type.is(TypeKind::Image) && !type.is(TypeKind::CombinedImageSampler))
    return VariableKind::LooseUniform;
  if (type.image.dim == spv::Dim::SubpassData) return VariableKind::InputAttachment;
  if (type.image.dim == spv::Dim::Buffer)
    return type.image.storage ? VariableKind::StorageTexelBuffer : VariableKind::UniformTexelBuffer;
  if (type.is(TypeKind::CombinedImageSampler)) return VariableKind::CombinedImageSampler;
  return type.image.storage ? VariableKind::StorageImage : VariableKind::SampledImage;
}

// Gives nullopt for a variable that the application does not see, such as a private one.
std::optional<VariableKind> kind_of_variable(StorageClass storage, const Type& type) {
  switch (storage) {
    case StorageClass::Input: return VariableKind::Input;
    case StorageClass::Output: return VariableKind::Output;
    case StorageClass::Uniform: return VariableKind::UniformBuffer;
    case StorageClass::StorageBuffer: return VariableKind::StorageBuffer;
    case StorageClass::PushConstant: return VariableKind::PushConstants;
    case StorageClass::ShaderRecordBufferKHR: return VariableKind::ShaderRecord;
    case StorageClass::AtomicCounter: return VariableKind::AtomicCounter;
    case StorageClass::TileAttachmentQCOM:
    case StorageClass::UniformConstant: return kind_of_descriptor(type.without_arrays());
    default: return std::nullopt;
  }
}

[[noreturn]] void refuse_type(const Type& type) {
  throw CannotDescribe{
      formatted("its interface uses {}, which reflection cannot describe", type.name)};
}

// Finds which variables, and which members of blocks, the code of one entry point touches.
class Uses {
 public:
  Uses(const ir::Module& module, const ir::EntryPoint& entry) : module_(module) {
    for (const u32 function : analysis::callees_first(module, {&entry, 1})) {
      for (const ir::Inst& inst : module.functions[function].insts) {
        for (const ir::Value operand : inst.operands()) {
          if (module.is(operand, ir::GlobalKind::Variable)) add(inst, operand);
        }
      }
    }
  }

  // Null if the variable is unused. Otherwise, whether each member of its struct is used.
  const std::vector<bool>* of(ir::Value variable) const { return members_.find(variable.index()); }

 private:
  void add(const ir::Inst& inst, ir::Value variable) {
    std::vector<bool>& members = members_[variable.index()];
    ir::Type type = module_.types[module_.types[module_[variable].type].element];
    u32 member_at = 1;
    for (; type.is_array(); ++member_at) type = module_.types[type.element];
    if (!type.is(ir::TypeKind::Struct)) return;
    members.resize(type.count);
    if (inst.op == Op::AccessChain && inst.count > member_at) {
      members[module_[inst[member_at]].bits] = true;
    } else if (inst.op != Op::ArrayLength) {
      members.assign(type.count, true);
    }
  }

  const ir::Module& module_;
  FlatMap<std::vector<bool>> members_;  // by variable
};

class Describer {
 public:
  Describer(const ir::Module& module, const spirv::WrittenIds& ids, u32 spirv_minor)
      : module_(module), ids_(ids), spirv_minor_(spirv_minor), types_(module, ids, result_) {}

  Reflection describe() {
    for (const ir::Declaration& declaration : module_.declarations) {
      if (id_of(declaration.value) == 0) continue;
      module_.is(declaration.value, ir::GlobalKind::Variable) ? add_variable(declaration)
                                                              : add_constant(declaration);
    }
    if (is_hlsl()) {
      add_dropped_owners();
      mark_combined_comparison_samplers();
      add_hlsl_resources(*module_.interface, types_, variables_);
    }
    result_.entry_points.reserve(module_.entry_points.size());
    for (u32 i = 0; i < module_.entry_points.size(); ++i) add_entry_point(i);
    return std::move(result_);
  }

 private:
  bool is_hlsl() const {
    return module_.interface && module_.interface->language == ir::Interface::Language::Hlsl;
  }
  u32 id_of(ir::Value global) const { return ids_.globals[global.index()]; }
  std::optional<u32> number(const ir::Declaration& declaration, spv::Decoration kind) const {
    return decorated_number(module_, declaration.decorations, kind);
  }

  // The module may have a buffer's counter or its 64-bit view without the buffer, which the
  // application still needs to know.
  void add_dropped_owners() {
    const auto is_written = [&](ir::Value variable) { return variable && id_of(variable) != 0; };
    for (const ir::Resource& resource : module_.interface->resources) {
      if ((is_written(resource.counter) || is_written(resource.wide_alias)) &&
          !is_written(resource.variable))
        add_variable(module_.declaration_of(resource.variable));
    }
  }

  // A texture and a sampler with vk::combinedImageSampler are paired by their binding.
  void mark_combined_comparison_samplers() {
    std::set<std::pair<std::optional<u32>, std::optional<u32>>> bindings;
    for (const ir::Resource& resource : module_.interface->resources) {
      if (resource.kind != ir::ResourceKind::ComparisonSampler ||
          !resource.vk.is_combined_image_sampler || !resource.variable)
        continue;
      const ir::Declaration& sampler = module_.declaration_of(resource.variable);
      bindings.emplace(number(sampler, spv::Decoration::DescriptorSet),
                       number(sampler, spv::Decoration::Binding));
    }
    for (auto& [value, variable] : variables_.all())
      variable.has_comparison_sampler = variable.kind == VariableKind::CombinedImageSampler &&
                                        bindings.contains({variable.set, variable.binding});
  }

  void add_constant(const ir::Declaration& declaration) {
    const std::optional<u32> constant_id = number(declaration, spv::Decoration::SpecId);
    if (!constant_id) return;
    const ir::Global& constant = module_[declaration.value];
    result_.constants.push_back(
        {std::string(declaration.name), *constant_id, id_of(declaration.value),
         &types_.of(constant.type, ir::LayoutId::None), module_[constant.unspecialized].bits});
  }

  // An untyped variable has no type to describe, so one that the application binds is an error.
  void check_untyped_variable(const ir::Declaration& declaration) {
    const ir::TypeId pointer = module_[declaration.value].type;
    const StorageClass storage{module_.number_of(module_.types.parameters(pointer)[0])};
    if (declaration.has(spv::Decoration::Binding) || storage == StorageClass::PushConstant)
      refuse_type(types_.of(pointer, ir::LayoutId::None));
  }

  void add_variable(const ir::Declaration& declaration) {
    using enum spv::Decoration;
    const ir::Type pointer = module_.types[module_[declaration.value].type];
    if (!pointer.is(ir::TypeKind::Pointer)) return check_untyped_variable(declaration);
    if (declaration.in_heap) return;  // it has no binding
    const Type& type = types_.of(pointer.element, pointer.layout());
    const std::optional<VariableKind> kind = kind_of_variable(pointer.storage(), type);
    if (!kind) return;
    if (type.undescribed != nullptr) refuse_type(*type.undescribed);
    Variable& variable = variables_.add(declaration.value);
    variable.kind = *kind;
    variable.name = declaration.name;
    variable.type = &type;
    variable.spirv_id = id_of(declaration.value);
    variable.set = number(declaration, DescriptorSet);
    variable.binding = number(declaration, Binding);
    variable.input_attachment_index = number(declaration, InputAttachmentIndex);
    variable.location = number(declaration, Location);
    variable.component = number(declaration, Component);
    variable.index = number(declaration, Index);
    variable.offset = number(declaration, Offset);
    if (const std::optional<u32> built_in = number(declaration, BuiltIn))
      variable.built_in = spv::BuiltIn{*built_in};
    variable.qualifiers = qualifiers_of(declaration, variable);
    if (*kind == VariableKind::LooseUniform)
      variable.initializer = types_.scalars_of(declaration.initializer);
    const ir::Decoration* counter = declaration.find(CounterBuffer);
    if (counter != nullptr && !counter->operands.empty() && counter->operands[0].is_global())
      variable.counter_id = id_of(counter->operands[0]);
  }

  u16 qualifiers_of(const ir::Declaration& declaration, const Variable& variable) const {
    const u16 own = types_.written_qualifiers(declaration.memory, declaration.decorations);
    if (variable.kind == VariableKind::Input) return own & ir::memory::kVolatile;
    const std::vector<Member>& members = variable.type->without_arrays().members;
    if (variable.kind != VariableKind::StorageBuffer || members.empty()) return own;
    u16 shared = members[0].qualifiers;
    for (const Member& member : members) shared &= member.qualifiers;
    return own | shared;
  }

  void add_entry_point(u32 index) {
    const ir::EntryPoint& entry = module_.entry_points[index];
    EntryPoint& result = result_.entry_points.emplace_back();
    result.name = entry.name;
    result.model = entry.model;
    result.stage = stage_of(entry.model);
    if ((stages::of(result.stage) & stages::kWorkgroup) != 0) {
      const ir::Values sizes = entry.workgroup_size
                                   ? ir::Values(module_[entry.workgroup_size].operands())
                                   : ir::Values();
      std::array<Count, 3>& counts = result.workgroup_size.emplace();
      for (size_t axis = 0; axis < sizes.size(); ++axis)
        counts.at(axis) = types_.count_of(sizes[axis]);
    }
    const Uses uses(module_, entry);
    FlatMap<bool> is_listed;
    for (const ir::Value variable : entry.interface) is_listed[variable.index()] = true;
    VariableList own;
    for (const auto& [value, shared] : variables_.all()) {
      if (shared.spirv_id == 0) continue;  // it is only the owner of another variable
      const std::vector<bool>* used_members = uses.of(value);
      // Before SPIR-V 1.4 an entry point lists only its inputs and outputs, so it may be bound to
      // any resource of the module.
      const bool is_resource = shared.kind < VariableKind::Input;
      if (module_.entry_points.size() != 1 && used_members == nullptr &&
          is_listed.find(value.index()) == nullptr && !(is_resource && spirv_minor_ < 4))
        continue;
      Variable& variable = own.add(value) = shared;
      variable.is_used = used_members != nullptr;
      if (variable.is_used) variable.used_members = *used_members;
      variable.used_members.resize(variable.type->without_arrays().members.size());
    }
    if (is_hlsl()) {
      result.hlsl_function = module_.interface->entry_points[index].function_name;
      add_hlsl_semantics(*module_.interface, module_.interface->entry_points[index], own);
    }
    result.variables.reserve(own.all().size());
    for (auto& [value, variable] : own.all()) result.variables.push_back(std::move(variable));
  }

  const ir::Module& module_;
  const spirv::WrittenIds& ids_;
  u32 spirv_minor_;
  Reflection result_;
  TypeTable types_;
  VariableList variables_;  // of all entry points; the use flags are not set
};

}  // namespace

Reflection describe(const ir::Module& module, const spirv::WrittenIds& ids, u32 spirv_minor,
                    spv::SourceLanguage language) {
  Reflection reflection = Describer(module, ids, spirv_minor).describe();
  reflection.language = language;
  return reflection;
}

}  // namespace shale::reflect
