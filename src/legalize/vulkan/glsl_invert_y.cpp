#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "ir/copier.h"
#include "ir/properties.h"
#include "legalize/vulkan/glsl_rewrites.h"

namespace shale::legalize::vulkan {
namespace {

// gl_Position, as a member of the output block gl_PerVertex.
struct PositionOutput {
  ir::Value block;
  ir::Value member;
};

bool is_position_member(const ir::Module& module, const ir::Member& member) {
  return std::ranges::any_of(member.decorations, [&](const ir::Decoration& decoration) {
    return decoration.kind == spv::Decoration::BuiltIn &&
           module.number_of(decoration.operands[0]) == raw(spv::BuiltIn::Position);
  });
}

// Whether some instruction stores to the block, or passes a pointer into the block elsewhere.
bool is_block_written(const ir::Module& module, ir::Value block) {
  for (const ir::Function& function : module.functions) {
    for (const ir::Inst& inst : function.insts) {
      if (inst.op == Op::Load || inst.op == Op::AccessChain) continue;
      for (const ir::Value operand : inst.operands()) {
        if (root_of(function, operand) == block) return true;
      }
    }
  }
  return false;
}

std::optional<PositionOutput> find_written_position(ir::Module& module) {
  for (const ir::Declaration& declaration : module.declarations) {
    const ir::Type pointer = module.types[module[declaration.value].type];
    if (!pointer.is(ir::TypeKind::Pointer) || pointer.storage() != spv::StorageClass::Output ||
        !module.types[pointer.element].is(ir::TypeKind::Struct))
      continue;
    const std::vector<ir::Member>& members = module.types.struct_of(pointer.element).members;
    for (u32 i = 0; i < members.size(); ++i) {
      if (is_position_member(module, members[i]) && is_block_written(module, declaration.value))
        return PositionOutput{declaration.value, module.int32(i)};
    }
  }
  return std::nullopt;
}

void negate_y_before(ir::Module& module, ir::Function& function, PositionOutput position,
                     List<Op> ops) {
  const auto emits_vertex = [&](const ir::Inst& inst) {
    return std::ranges::count(ops, inst.op) != 0;
  };
  if (std::ranges::none_of(function.insts, emits_vertex)) return;
  ir::Function result = function.blank();
  ir::Builder builder(module, result, ir::Builder::Mode::AsWritten);
  ir::Copier copier(builder, function);
  for (u32 at = 0; at < function.size();) {
    const ir::Inst& inst = function.insts[at];
    if (!emits_vertex(inst)) {
      at = copier.copy(at);
      continue;
    }
    builder.set_loc(inst.loc);
    const ir::Value place = builder.access_chain(position.block, {position.member});
    const ir::Value given = builder.load(place);
    const ir::Value y = builder.emit(Op::FNegate, ir::kFloat, {builder.extract(given, 1)});
    builder.store(place, builder.emit(Op::CompositeInsert, builder.type_of(given),
                                      {y, given, ir::Value::literal(1)}));
    at = copier.copy(at);
    // Outputs are undefined after EmitVertex, but real shaders change a part of the position and
    // emit it again. So the original position is restored.
    if (inst.op != Op::Return) builder.store(place, given);
  }
  function = std::move(result);
}

}  // namespace

void invert_glsl_position(ir::Module& module) {
  const std::optional<PositionOutput> position = find_written_position(module);
  if (!position) return;
  const ir::EntryPoint& entry = module.entry_points[0];
  if (entry.model != spv::ExecutionModel::Geometry)
    return negate_y_before(module, module.functions[entry.function], *position, {Op::Return});
  for (ir::Function& function : module.functions)
    negate_y_before(module, function, *position, {Op::EmitVertex, Op::EmitStreamVertex});
}

}  // namespace shale::legalize::vulkan
