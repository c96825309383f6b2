// Checks pointers, loads, stores, atomics and barriers.
#include "bridge/spirv_tools/precheck/state.h"

namespace shale::precheck {
namespace {

using spv::Scope;

const Type& pointer_at(State& state, u32 id) {
  const Type& pointer = state.any_operand(id);
  need(pointer.is(Op::TypePointer));
  return pointer;
}

bool is_shared(const Type& pointer) {
  return pointer.storage() == StorageClass::Workgroup ||
         pointer.storage() == StorageClass::StorageBuffer;
}

void check_access_chain(State& state, const Instruction& inst) {
  const Type &base = pointer_at(state, inst[0]), &result = state.type(inst.type);
  const Type* type = &state.type(base.element);
  for (const u32 id : inst.operands.subspan(1)) {
    const Type& index = state.value(id);
    need(index.is_integer(1, 32));
    const bool is_fixed = type->is(Op::TypeStruct) || state.at(id).is == State::Is::Constant;
    const u32 number = is_fixed ? state.literal(id) : 0;
    need(number <= INT32_MAX);
    type = &state.part(*type, number);
  }
  need(inst.operands.size() > 1 && result.is(Op::TypePointer) &&
       result.storage() == base.storage() && result.element == type->id);
  state.at(inst.result).is_in_buffer_block = state.at(inst[0]).is_in_buffer_block;
}

void check_access(State& state, const Instruction& inst) {
  using enum spv::StorageClass;
  const bool writes = inst.op == Op::Store;
  const Type& pointer = pointer_at(state, inst[0]);
  const Type& moved = writes ? state.any_operand(inst[1]) : state.type(inst.type);
  need(pointer.element == moved.id && pointer.storage() != Image &&
       !moved.has(holds::kRuntimeArray | holds::kBuiltIns));
  need(moved.size != 0 ||
       !moved.has(moved.is_array() ? holds::kStoredOnly | holds::kOpaque : holds::kStoredOnly));
  need(!writes || state.at(inst[0]).is_in_buffer_block ||
       is_one_of(pointer.storage(), {Function, Private, Output, Workgroup, StorageBuffer}) ||
       state.is_in(ray_data(state, pointer.storage()).writers));
  check_memory_operands(state, pointer, inst.operands.subspan(writes ? 2 : 1), writes);
}

void check_array_length(State& state, const Instruction& inst) {
  need_operands(inst, 2);
  const Type& pointer = pointer_at(state, inst[0]);
  const Type& block = state.type(pointer.element);
  need((pointer.storage() == StorageClass::StorageBuffer || state.at(inst[0]).is_in_buffer_block) &&
       block.is(Op::TypeStruct) && state.part(block, inst[1]).is(Op::TypeRuntimeArray) &&
       state.type(inst.type).is_unsigned(1));
}

void check_atomic(State& state, const Instruction& inst) {
  need_operands(inst, 4);
  const Type& pointer = pointer_at(state, inst[0]);
  need((is_shared(pointer) || pointer.storage() == StorageClass::Image ||
        state.at(inst[0]).is_in_buffer_block) &&
       pointer.element == inst.type && state.value(inst[3]).id == inst.type &&
       state.type(inst.type).is_integer(1, 32));
  check_memory_scope(state, inst[1]);
  need(state.literal(inst[2]) == 0);
}

void check_barrier(State& state, const Instruction& inst) {
  using enum spv::MemorySemantics;
  const bool waits = inst.op == Op::ControlBarrier;
  need_operands(inst, waits ? 3 : 2);
  if (state.is_in(stages::kControl))
    return need(waits && state.literal(inst[0]) == raw(Scope::Workgroup) &&
                state.literal(inst[1]) == raw(Scope::Invocation) && state.literal(inst[2]) == 0);
  need(state.is_in(stages::kCompute));
  if (waits)
    need(state.literal(inst[0]) == raw(Scope::Workgroup) ||
         (state.literal(inst[0]) == raw(Scope::Subgroup) && state.minor >= 3));
  check_memory_scope(state, inst[waits ? 1 : 0]);
  constexpr u32 kMemories = raw(UniformMemory) | raw(WorkgroupMemory) | raw(ImageMemory);
  const u32 semantics = state.literal(inst.operands.back()),
            optional = state.vulkan_memory_model ? raw(MakeAvailable) | raw(MakeVisible) : 0;
  need((semantics & kMemories) != 0 && (semantics & ~kMemories & ~optional) == raw(AcquireRelease));
}

}  // namespace

void check_memory_scope(State& state, u32 id) {
  const Scope scope{state.literal(id)};
  need(scope == (state.vulkan_memory_model ? Scope::QueueFamily : Scope::Device) ||
       (state.is_in(stages::kCompute) &&
        (scope == Scope::Workgroup ||
         (scope == Scope::Subgroup && state.has(Capability::GroupNonUniform)))));
}

void check_memory_operands(State& state, const Type& pointer, std::span<const u32> in,
                           bool writes) {
  using enum spv::MemoryAccess;
  if (in.empty() || (in.size() == 1 && in[0] == 0)) return;
  need(in.size() == 2 && state.vulkan_memory_model && is_shared(pointer) &&
       in[0] == (raw(NonPrivatePointer) | raw(writes ? MakePointerAvailable : MakePointerVisible)));
  check_memory_scope(state, in[1]);
}

bool check_memory(State& state, const Instruction& inst) {
  switch (inst.op) {
    case Op::AccessChain: check_access_chain(state, inst); return true;
    case Op::ArrayLength: check_array_length(state, inst); return true;
    case Op::Load:
    case Op::Store: check_access(state, inst); return true;
    case Op::ControlBarrier:
    case Op::MemoryBarrier: check_barrier(state, inst); return true;
    default:
      if (inst.op != Op::AtomicExchange && (inst.op < Op::AtomicIAdd || inst.op > Op::AtomicXor))
        return false;
      check_atomic(state, inst);
      return true;
  }
}

}  // namespace shale::precheck
