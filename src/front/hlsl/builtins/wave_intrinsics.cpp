#include <algorithm>

#include "base/name_table.h"
#include "front/hlsl/builtins/intrinsics.h"

namespace shale::hlsl {
namespace {

using ir::TypeId;
using spv::GroupOperation;

constexpr TypeId kMask = ir::numeric_type(Scalar::U32, 4);

Value subgroup(Emitter& e) { return e.uint(raw(spv::Scope::Subgroup)); }
Value lane(Emitter& e) {
  return e.load(e.context.built_in(spv::BuiltIn::SubgroupLocalInvocationId, ir::kUint));
}
Value ballot_of(Emitter& e, Value test) {
  return e.op(Op::GroupNonUniformBallot, kMask, {subgroup(e), test});
}

// A quad is a square of 2 by 2 threads, unless the group is one row. Direct3D promises this from
// Shader Model 6.6, but `dxc -spirv` gives it in every model, and shaders rely on that.
void arrange_quads(Emitter& e) {
  constexpr auto kSquares = spv::ExecutionMode::DerivativeGroupQuadsKHR;
  for (ir::EntryPoint& entry : e.module.entry_points) {
    if (!entry.workgroup_size) continue;
    const Values size = e.module[e.module.unspecialized(entry.workgroup_size)].operands();
    // In rows of two, four consecutive threads are a square without the extension.
    if (e.context.options.model < 66 && e.module[size[0]].bits == 2) continue;
    if ((e.module[size[0]].bits | e.module[size[1]].bits) % 2 == 0 &&
        std::ranges::count(entry.modes, kSquares, &ir::ExecutionMode::kind) == 0)
      entry.modes.push_back({kSquares, {}});
  }
}

template <class Each>
TypedExpr across_lanes(const Call& call, const Type* type, TypedExprs operands, Each each) {
  ++call.context.wave_uses;
  return call.context.expand(type, call.loc, operands, Does::Vary, [=](Emitter& e, Values in) {
    return e.by_rows(type, in, [&](TypeId row, Values rows) { return each(e, row, rows); });
  });
}

TypedExpr own_number(const Call& call) {
  const spv::BuiltIn kind{call.row->detail};
  return call.context.expand(
      call.context.types.uint, call.loc, {}, Does::Vary,
      [=](Emitter& e, Values) { return e.load(e.context.built_in(kind, ir::kUint)); });
}

TypedExpr vote(const Call& call) {
  const Op op = call.row->op;
  TypedExprVector in;
  if (!call.arguments.empty()) in.push_back(call.as(0, Base::Bool));
  Types& types = call.context.types;
  return across_lanes(call,
                      op == Op::GroupNonUniformBallot ? types.vector(Base::Uint, 4) : types.boolean,
                      in, [=](Emitter& e, TypeId type, Values rows) {
                        return rows.empty() ? e.op(op, type, {subgroup(e)})
                                            : e.op(op, type, {subgroup(e), rows[0]});
                      });
}

TypedExpr all_equal(const Call& call) {
  const TypedExpr value = unify(call, call.arguments, Domain::Any)[0];
  return across_lanes(call, call.context.types.with_base(value.type, Base::Bool), {value},
                      [](Emitter& e, TypeId type, Values in) {
                        ValueVector parts;
                        for (u32 i = 0; i < e.shape_of(in[0]).count; ++i)
                          parts.push_back(e.op(Op::GroupNonUniformAllEqual, ir::kBool,
                                               {subgroup(e), e.component(in[0], i)}));
                        return e.compose(type, parts);
                      });
}

TypedExpr count_lanes(const Call& call) {
  const Value how = Value::literal(call.row->detail);
  TypedExprVector in{call.as(0, Base::Bool)};
  if (call.arguments.size() == 2) in.push_back(call.as(1, Base::Uint, 4));
  return across_lanes(call, call.context.types.uint, in, [=](Emitter& e, TypeId type, Values rows) {
    const Value lanes = rows.size() == 1 ? ballot_of(e, rows[0])
                                         : e.op(Op::BitwiseAnd, {ballot_of(e, rows[0]), rows[1]});
    return e.op(Op::GroupNonUniformBallotBitCount, type, {subgroup(e), how, lanes});
  });
}

TypedExpr reduce(const Call& call) {
  const bool is_bitwise = call.row->op >= Op::GroupNonUniformBitwiseAnd;
  TypedExprVector in =
      unify(call, call.arguments.first(1), is_bitwise ? Domain::Integer : Domain::Number);
  if (call.arguments.size() == 2) in.push_back(call.as(1, Base::Uint, 4));
  const Op op = for_base(call.row->op, in[0].type->base);
  const Value how = Value::literal(call.row->detail);
  return across_lanes(call, in[0].type, in, [=](Emitter& e, TypeId type, Values rows) {
    ValueVector operands{subgroup(e), how};
    operands.append(rows);
    if (rows.size() == 2) {
      e.context.require(spv::Capability::GroupNonUniformPartitionedNV);
      // Only lanes that are active may be in a partition.
      operands.back() = e.op(Op::BitwiseAnd, {rows[1], ballot_of(e, e.module.boolean(true))});
    }
    return e.op(op, type, operands);
  });
}

TypedExpr match(const Call& call) {
  const TypedExpr value = unify(call, call.arguments, Domain::Any)[0];
  return across_lanes(call, call.context.types.vector(Base::Uint, 4), {value},
                      [type = value.type](Emitter& e, TypeId, Values in) {
                        Value mask = e.op(Op::GroupNonUniformPartitionNV, kMask,
                                          {type->has_rows() ? e.part(in[0], 0) : in[0]});
                        for (u32 i = 1; type->has_rows() && i < type->rows; ++i)
                          mask = e.op(Op::BitwiseAnd, {mask, e.op(Op::GroupNonUniformPartitionNV,
                                                                  kMask, {e.part(in[0], i)})});
                        return mask;
                      });
}

TypedExpr read_lane(const Call& call) {
  TypedExprVector in = unify(call, call.arguments.first(1), Domain::Any);
  const Op op = call.row->op;
  if (call.arguments.size() == 2) in.push_back(call.as(1, Base::Uint));
  if (op == Op::GroupNonUniformQuadSwap) in.push_back(call.context.uint(call.row->detail));
  return across_lanes(call, in[0].type, in, [=](Emitter& e, TypeId type, Values rows) {
    if (op == Op::GroupNonUniformQuadBroadcast || op == Op::GroupNonUniformQuadSwap)
      arrange_quads(e);
    // A broadcast needs the same lane throughout the quad.
    if (op == Op::GroupNonUniformQuadBroadcast && !e.module.is_constant(rows[1])) {
      const Value first = e.op(Op::BitwiseAnd, {lane(e), e.uint(~3U)});
      return e.op(Op::GroupNonUniformShuffle, type,
                  {subgroup(e), rows[0], e.op(Op::IAdd, {first, rows[1]})});
    }
    ValueVector operands{subgroup(e)};
    operands.append(rows);
    return e.op(op, type, operands);
  });
}

// From swaps, which need no extension.
TypedExpr quad_vote(const Call& call) {
  const Op op = call.row->op;
  return across_lanes(call, call.context.types.boolean, {call.as(0, Base::Bool)},
                      [=](Emitter& e, TypeId type, Values in) {
                        arrange_quads(e);
                        Value result = in[0];
                        for (const u32 direction : {0U, 1U})
                          result =
                              e.op(op, {result, e.op(Op::GroupNonUniformQuadSwap, type,
                                                     {subgroup(e), result, e.uint(direction)})});
                        return result;
                      });
}

constexpr u32 kAll = raw(GroupOperation::Reduce), kBefore = raw(GroupOperation::ExclusiveScan),
              kBeforeInPart = raw(GroupOperation::PartitionedExclusiveScanNV);

constexpr Intrinsic kWaveRows[] = {
    {"WaveGetLaneCount", 0, 0, own_number, Op::Nop, raw(spv::BuiltIn::SubgroupSize)},
    {"WaveGetLaneIndex", 0, 0, own_number, Op::Nop, raw(spv::BuiltIn::SubgroupLocalInvocationId)},
    {"GetGroupWaveCount", 0, 0, own_number, Op::Nop, raw(spv::BuiltIn::NumSubgroups)},
    {"GetGroupWaveIndex", 0, 0, own_number, Op::Nop, raw(spv::BuiltIn::SubgroupId)},
    {"WaveIsFirstLane", 0, 0, vote, Op::GroupNonUniformElect},
    {"WaveActiveAnyTrue", 1, 1, vote, Op::GroupNonUniformAny},
    {"WaveActiveAllTrue", 1, 1, vote, Op::GroupNonUniformAll},
    {"WaveActiveBallot", 1, 1, vote, Op::GroupNonUniformBallot},
    {"WaveActiveAllEqual", 1, 1, all_equal},
    {"WaveActiveCountBits", 1, 1, count_lanes, Op::Nop, kAll},
    {"WavePrefixCountBits", 1, 1, count_lanes, Op::Nop, kBefore},
    {"WaveMultiPrefixCountBits", 2, 2, count_lanes, Op::Nop, kBefore},
    {"WaveActiveSum", 1, 1, reduce, Op::GroupNonUniformFAdd, kAll},
    {"WaveActiveProduct", 1, 1, reduce, Op::GroupNonUniformFMul, kAll},
    {"WaveActiveMin", 1, 1, reduce, Op::GroupNonUniformFMin, kAll},
    {"WaveActiveMax", 1, 1, reduce, Op::GroupNonUniformFMax, kAll},
    {"WaveActiveBitAnd", 1, 1, reduce, Op::GroupNonUniformBitwiseAnd, kAll},
    {"WaveActiveBitOr", 1, 1, reduce, Op::GroupNonUniformBitwiseOr, kAll},
    {"WaveActiveBitXor", 1, 1, reduce, Op::GroupNonUniformBitwiseXor, kAll},
    {"WavePrefixSum", 1, 1, reduce, Op::GroupNonUniformFAdd, kBefore},
    {"WavePrefixProduct", 1, 1, reduce, Op::GroupNonUniformFMul, kBefore},
    {"WaveMultiPrefixSum", 2, 2, reduce, Op::GroupNonUniformFAdd, kBeforeInPart},
    {"WaveMultiPrefixProduct", 2, 2, reduce, Op::GroupNonUniformFMul, kBeforeInPart},
    {"WaveMultiPrefixBitAnd", 2, 2, reduce, Op::GroupNonUniformBitwiseAnd, kBeforeInPart},
    {"WaveMultiPrefixBitOr", 2, 2, reduce, Op::GroupNonUniformBitwiseOr, kBeforeInPart},
    {"WaveMultiPrefixBitXor", 2, 2, reduce, Op::GroupNonUniformBitwiseXor, kBeforeInPart},
    {"WaveMatch", 1, 1, match},
    {"WaveReadLaneFirst", 1, 1, read_lane, Op::GroupNonUniformBroadcastFirst},
    {"WaveReadLaneAt", 2, 2, read_lane, Op::GroupNonUniformShuffle},
    {"QuadReadLaneAt", 2, 2, read_lane, Op::GroupNonUniformQuadBroadcast},
    {"QuadReadAcrossX", 1, 1, read_lane, Op::GroupNonUniformQuadSwap, 0},
    {"QuadReadAcrossY", 1, 1, read_lane, Op::GroupNonUniformQuadSwap, 1},
    {"QuadReadAcrossDiagonal", 1, 1, read_lane, Op::GroupNonUniformQuadSwap, 2},
    {"QuadAny", 1, 1, quad_vote, Op::LogicalOr},
    {"QuadAll", 1, 1, quad_vote, Op::LogicalAnd},
};
constexpr NameTable kWaveTable(kWaveRows);

}  // namespace

const Intrinsic* find_wave(std::string_view name) { return kWaveTable.find(name); }

}  // namespace shale::hlsl
