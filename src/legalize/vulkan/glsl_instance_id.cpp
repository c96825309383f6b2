#include <algorithm>
#include <string_view>
#include <utility>

#include "ir/copier.h"
#include "legalize/vulkan/glsl_rewrites.h"

namespace shale::legalize::vulkan {
namespace {

ir::Declaration* find_built_in_input(ir::Module& module, spv::BuiltIn built_in) {
  for (ir::Declaration& declaration : module.declarations) {
    const ir::Decoration* decoration = declaration.find(spv::Decoration::BuiltIn);
    if (decoration != nullptr && module.number_of(decoration->operands[0]) == raw(built_in))
      return &declaration;
  }
  return nullptr;
}

}  // namespace

void replace_instance_id(ir::Module& module, bool subtracts_base) {
  if (module.entry_points[0].model != spv::ExecutionModel::Vertex) return;
  ir::Declaration* id = find_built_in_input(module, spv::BuiltIn::InstanceId);
  if (id == nullptr) return;
  // A module may have only one variable for each built-in.
  ir::Declaration* index = find_built_in_input(module, spv::BuiltIn::InstanceIndex);
  if (index == nullptr) {
    index = id;
    *std::ranges::find(id->decorations, spv::Decoration::BuiltIn, &ir::Decoration::kind) =
        module.decoration(spv::Decoration::BuiltIn, raw(spv::BuiltIn::InstanceIndex));
    if (!subtracts_base) return;
    id->name = "gl_InstanceIndex";
  }
  ir::Declaration* base = find_built_in_input(module, spv::BuiltIn::BaseInstance);
  if (subtracts_base && base == nullptr) {
    base = &module.add_variable(module[id->value].type, "gl_BaseInstance");
    base->decorations.push_back(
        module.decoration(spv::Decoration::BuiltIn, raw(spv::BuiltIn::BaseInstance)));
  }

  const auto reads_id = [&](const ir::Inst& inst) {
    return inst.op == Op::Load && inst[0] == id->value;
  };
  for (ir::Function& function : module.functions) {
    if (std::ranges::none_of(function.insts, reads_id)) continue;
    ir::Function result = function.blank();
    ir::Builder builder(module, result, ir::Builder::Mode::AsWritten);
    ir::Copier copier(builder, function);
    for (u32 at = 0; at < function.size();) {
      const ir::Inst& inst = function.insts[at];
      if (!reads_id(inst)) {
        at = copier.copy(at);
        continue;
      }
      builder.set_loc(inst.loc);
      ir::Value value = builder.load(index->value, inst.flags);
      if (subtracts_base)
        value = builder.emit(Op::ISub, inst.type, {value, builder.load(base->value)}, inst.flags);
      copier.bind(at++, value);
    }
    function = std::move(result);
  }
}

}  // namespace shale::legalize::vulkan
