// Checks subgroup operations and cooperative matrices.
#include "bridge/spirv_tools/precheck/state.h"

namespace shale::precheck {
namespace {

using enum Op;

const Instruction& matrix_of(const Type& type) {
  need(type.is(TypeCooperativeMatrixKHR));
  return *type.source;
}

void check_matrix_access(State& state, const Instruction& inst) {
  const bool writes = inst.op == CooperativeMatrixStoreKHR;
  const size_t layout_at = writes ? 2 : 1;
  matrix_of(writes ? state.value(inst[1]) : state.type(inst.type));
  const Type& pointer = state.any_operand(inst[0]);
  need(pointer.is(TypePointer) &&
       is_one_of(pointer.storage(), {StorageClass::Workgroup, StorageClass::StorageBuffer}));
  const Type& pointee = state.type(pointer.element);
  need(pointee.size != 0 && pointee.number != Number::Bool && state.literal(inst[layout_at]) <= 1 &&
       state.value(inst[layout_at + 1]).is_integer(1, 32));
  check_memory_operands(state, pointer, inst.operands.subspan(layout_at + 2), writes);
}

void check_matrix_product(State& state, const Instruction& inst) {
  constexpr size_t kRows = 2, kColumns = 3, kUse = 4;
  need_operands(inst, 3);
  const Instruction &a = matrix_of(state.value(inst[0])), &b = matrix_of(state.value(inst[1])),
                    &sum = matrix_of(state.value(inst[2]));
  need(sum.result == inst.type && state.literal(a[kUse]) == 0 && state.literal(b[kUse]) == 1 &&
       state.literal(sum[kUse]) == 2);
  need(a[kRows] == sum[kRows] && b[kColumns] == sum[kColumns] && a[kColumns] == b[kRows]);
}

bool check_subgroup(State& state, const Instruction& inst) {
  const Type& result = state.type(inst.type);
  const size_t count = inst.operands.size();
  const auto keeps_type = [&](size_t at) {
    return result.size != 0 && &state.value(inst[at]) == &result;
  };
  const auto scans = [&] {
    return count == 3 && inst[1] <= raw(spv::GroupOperation::ExclusiveScan);
  };
  const auto reduces = [&] {
    return scans() && keeps_type(2) && state.has(Capability::GroupNonUniformArithmetic);
  };
  switch (inst.op) {
    case GroupNonUniformElect: return count == 1 && result.is(TypeBool);
    case GroupNonUniformAll:
    case GroupNonUniformAny: return count == 2 && result.is(TypeBool) && keeps_type(1);
    case GroupNonUniformBroadcastFirst: return count == 2 && keeps_type(1);
    case GroupNonUniformBallot:
      return count == 2 && result.is_unsigned(4) && state.value(inst[1]).is(TypeBool);
    case GroupNonUniformBallotBitCount:
      return scans() && result.is_unsigned(1) && state.value(inst[2]).is_unsigned(4);
    case GroupNonUniformShuffle:
    case GroupNonUniformShuffleXor:
      return count == 3 && keeps_type(1) && state.value(inst[2]).is_unsigned(1);
    case GroupNonUniformQuadSwap:
      return count == 3 && keeps_type(1) && state.value(inst[2]).is_unsigned(1) &&
             state.literal(inst[2]) <= 2;
    case GroupNonUniformIAdd: return reduces() && result.is_integer();
    case GroupNonUniformFAdd:
    case GroupNonUniformFMin:
    case GroupNonUniformFMax: return reduces() && result.is(Number::Float);
    default: return false;
  }
}

}  // namespace

bool check_group(State& state, const Instruction& inst) {
  switch (inst.op) {
    case CooperativeMatrixLoadKHR:
    case CooperativeMatrixStoreKHR: check_matrix_access(state, inst); return true;
    case CooperativeMatrixMulAddKHR: check_matrix_product(state, inst); return true;
    case CooperativeMatrixLengthKHR:
      matrix_of(state.type(inst[0]));
      return inst.operands.size() == 1 && state.type(inst.type).is_unsigned(1);
    default:
      return check_subgroup(state, inst) && state.literal(inst[0]) == raw(spv::Scope::Subgroup);
  }
}

}  // namespace shale::precheck
