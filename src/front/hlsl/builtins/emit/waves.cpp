#include "front/hlsl/builtins/emit/waves.h"

#include <algorithm>

#include "front/hlsl/interface/lowering.h"

namespace shale::hlsl::emit {
namespace {

using ir::TypeId;

constexpr TypeId kLaneMask = ir::numeric_type(Scalar::U32, 4);

Value subgroup(Emitter& e) { return e.uint(raw(spv::Scope::Subgroup)); }

Value ballot_of(Emitter& e, Value test) {
  return e.op(Op::GroupNonUniformBallot, kLaneMask, {subgroup(e), test});
}

Value across_subgroup(Emitter& e, Op op, TypeId type, Values in) {
  ValueVector operands{subgroup(e)};
  operands.append(in);
  return e.op(op, type, operands);
}

// Requests that each quad be a 2x2 square of threads, in entry points whose workgroup has an even
// width and height. Direct3D promises this from shader model 6.6, but `dxc -spirv` does it in every
// model, and shaders rely on that.
void arrange_quads(Emitter& e) {
  constexpr auto kSquares = spv::ExecutionMode::DerivativeGroupQuadsKHR;
  for (ir::EntryPoint& entry : e.module.entry_points) {
    if (!entry.workgroup_size) continue;
    const Values size = e.module[e.module.unspecialized(entry.workgroup_size)].operands();
    // In a workgroup of width 2, four consecutive threads form a square without the extension.
    if (e.options.model < 66 && e.module[size[0]].bits == 2) continue;
    if ((e.module[size[0]].bits | e.module[size[1]].bits) % 2 == 0 &&
        std::ranges::count(entry.modes, kSquares, &ir::ExecutionMode::kind) == 0)
      entry.modes.push_back({kSquares, {}});
  }
}

}  // namespace

Value wave_instruction(Emitter& e, TypeId type, Values in) {
  return across_subgroup(e, e.row().op, type, in);
}

// SPIR-V gives one bool for a whole vector, and HLSL one for each component.
Value wave_all_equal(Emitter& e, TypeId type, Values in) {
  ValueVector parts;
  for (u32 i = 0; i < e.shape_of(in[0]).count; ++i)
    parts.push_back(
        e.op(Op::GroupNonUniformAllEqual, ir::kBool, {subgroup(e), e.component(in[0], i)}));
  return e.compose(type, parts);
}

Value wave_match(Emitter& e, TypeId, Values in) {
  const Type* type = e.operand_type(0);
  const auto lanes_with = [&](Value value) {
    return e.op(Op::GroupNonUniformPartitionNV, kLaneMask, {value});
  };
  if (!type->has_rows()) return lanes_with(in[0]);
  Value mask = lanes_with(e.part(in[0], 0));
  for (u32 i = 1; i < type->rows; ++i)
    mask = e.op(Op::BitwiseAnd, {mask, lanes_with(e.part(in[0], i))});
  return mask;
}

Value wave_count_bits(Emitter& e, TypeId type, Values in) {
  const Value lanes =
      in.size() == 1 ? ballot_of(e, in[0]) : e.op(Op::BitwiseAnd, {ballot_of(e, in[0]), in[1]});
  return across_subgroup(e, Op::GroupNonUniformBallotBitCount, type,
                         {Value::literal(e.row().detail), lanes});
}

Value wave_reduce(Emitter& e, TypeId type, Values in) {
  ValueVector operands{subgroup(e), Value::literal(e.row().detail), in[0]};
  if (in.size() == 2) {
    e.module.capabilities.push_back(raw(spv::Capability::GroupNonUniformPartitionedNV));
    // SPIR-V allows only active lanes in a partition.
    operands.push_back(e.op(Op::BitwiseAnd, {in[1], ballot_of(e, e.module.boolean(true))}));
  }
  return e.op(instruction_for(e.row().op, scalar_of(e.type()->base)), type, operands);
}

Value quad_read_lane(Emitter& e, TypeId type, Values in) {
  arrange_quads(e);
  if (e.module.is_constant(in[1]))
    return across_subgroup(e, Op::GroupNonUniformQuadBroadcast, type, in);
  // A broadcast needs the same index throughout the quad, so a non-constant index uses a shuffle.
  const Value lane =
      e.load(e.lowering().built_in(spv::BuiltIn::SubgroupLocalInvocationId, ir::kUint));
  const Value first = e.op(Op::BitwiseAnd, {lane, e.uint(~3U)});
  return e.op(Op::GroupNonUniformShuffle, type,
              {subgroup(e), in[0], e.op(Op::IAdd, {first, in[1]})});
}

Value quad_swap(Emitter& e, TypeId type, Values in) {
  arrange_quads(e);
  return across_subgroup(e, Op::GroupNonUniformQuadSwap, type, {in[0], e.uint(e.row().detail)});
}

// Made from two swaps, because SPIR-V's own quad votes need an extension.
Value quad_vote(Emitter& e, TypeId type, Values in) {
  arrange_quads(e);
  Value result = in[0];
  for (const u32 direction : {0U, 1U})
    result = e.op(e.row().op, {result, e.op(Op::GroupNonUniformQuadSwap, type,
                                            {subgroup(e), result, e.uint(direction)})});
  return result;
}

}  // namespace shale::hlsl::emit
