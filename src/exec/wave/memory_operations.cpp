#include "exec/wave/memory_operations.h"

#include <algorithm>
#include <vector>

#include "exec/wave/arithmetic.h"

namespace shale::exec {
namespace {

u64 extent_of(std::span<const Field> fields) {
  u64 extent = 0;
  for (const Field& field : fields)
    extent = std::max<u64>(extent, field.offset + stored_size(field.scalar));
  return extent;
}

// Returns the arithmetic of a read-modify-write, or Nop for an atomic that has none.
Op combining_op(Op atomic) {
  switch (atomic) {
    case Op::AtomicIIncrement:
    case Op::AtomicIAdd: return Op::IAdd;
    case Op::AtomicIDecrement:
    case Op::AtomicISub: return Op::ISub;
    case Op::AtomicSMin: return Op::GlslSMin;
    case Op::AtomicUMin: return Op::GlslUMin;
    case Op::AtomicSMax: return Op::GlslSMax;
    case Op::AtomicUMax: return Op::GlslUMax;
    case Op::AtomicAnd: return Op::BitwiseAnd;
    case Op::AtomicOr: return Op::BitwiseOr;
    case Op::AtomicXor: return Op::BitwiseXor;
    case Op::AtomicFAddEXT: return Op::FAdd;
    case Op::AtomicFMinEXT: return Op::GlslNMin;
    case Op::AtomicFMaxEXT: return Op::GlslNMax;
    default: return Op::Nop;
  }
}

}  // namespace

u64 MemoryOperations::compute_address(const Operation& operation) {
  const LaneMask active = flow_.active();
  const auto is_uniform = [&](ScalarCells cells) { return registers_.is_uniform(cells, flow_); };
  if (is_uniform(operation.operands[0][0]) &&
      std::ranges::all_of(indices_of(operation), is_uniform, &DynamicIndex::value)) {
    registers_.set(operation.result[0], active.lowest(),
                   address_in_lane(operation, active.lowest()));
    registers_.broadcast(operation.result, active.lowest());
    return 0;
  }
  if (!try_addresses_at_once(operation)) {
    for (const u32 lane : Lanes(active))
      registers_.set(operation.result[0], lane, address_in_lane(operation, lane));
  }
  return active.count();
}

// An index that is out of bounds is only recorded in the pointer. The fault is reported when the
// pointer is used.
TrackedValue MemoryOperations::address_in_lane(const Operation& operation, u32 lane) const {
  auto [base, origin] = registers_.get(operation.operands[0][0], lane);
  u32 high = high_word(base);
  if (high >= address::kBadIndex) return {base, origin};
  const bool may_be_negative = operation.inst->op == Op::PtrAccessChain;
  i64 offset = i64{low_word(base)} + operation.offset;
  for (u32 i = operation.first_index; i < operation.first_index + operation.index_count; ++i) {
    const DynamicIndex& index = program_.indices[i];
    const TrackedValue given = registers_.get(index.value, lane);
    origin = first_origin(origin, given.origin);
    const i64 value =
        std::clamp<i64>(sign_extend(given.bits, index.value.scalar), INT32_MIN, INT32_MAX);
    const i64 step = value * index.stride;
    const bool fits = index.selects_descriptor
                          ? (high & address::kMostElements) + step < address::kMostElements
                          : offset + step >= 0 && offset + step <= UINT32_MAX;
    if (!fits || (value < 0 && !may_be_negative) || (index.bound != 0 && value >= index.bound))
      return {pair_key(address::kBadIndex | i, static_cast<u32>(value)), origin};
    if (index.selects_descriptor) {
      high += static_cast<u32>(step);
    } else {
      offset += step;
    }
  }
  return {pair_key(high, static_cast<u32>(std::min<i64>(offset, UINT32_MAX))), origin};
}

u64 MemoryOperations::load_or_store(const Operation& operation) {
  const Op op = operation.inst->op;
  if (op == Op::ArrayLength) {
    read_array_length(operation);
    return 0;
  }
  if (!operation.fields.empty()) return access_memory(operation, op != Op::Load);
  const ir::Type pointer = program_.constants->module().types[operation.operands[0].type];
  if (pointer.storage() != spv::StorageClass::UniformConstant)
    return access_cells(operation, op != Op::Load);
  load_handle(operation);
  return 0;
}

void MemoryOperations::read_array_length(const Operation& operation) {
  const ir::Module& module = program_.constants->module();
  const Operand& block = operation.operands[0];
  const ir::Layout::Field array =
      module.layouts[module.types[block.type].layout()].fields.at(operation.operands[1].literal);
  const u32 stride = std::max(module.layouts[array.layout].stride, 1U);
  for (const u32 lane : Lanes(flow_.active())) {
    const AddressSpace::Location start =
        space_.locate(operation, registers_.get(block[0], lane), 0, lane);
    const u64 size = start.memory != nullptr ? start.memory->bytes->size() : 0;
    registers_.set(operation.result[0], lane,
                   {(size - std::min<u64>(size, array.offset)) / stride, start.origin});
  }
}

// The handle of an image or a sampler is the high word of the pointer to it.
void MemoryOperations::load_handle(const Operation& operation) {
  const bool is_sampler =
      program_.constants->module().types[operation.result.type].is(ir::TypeKind::Sampler);
  for (const u32 lane : Lanes(flow_.active())) {
    const TrackedValue pointer = registers_.get(operation.operands[0][0], lane);
    const Origin origin = is_sampler ? space_.check_pointer(pointer, lane)
                                     : space_.locate(operation, pointer, 0, lane).origin;
    for (const u32 cell : operation.result.cells)
      registers_.set_word(cell, lane, high_word(pointer.bits), origin);
  }
}

// Accesses an invocation's own variable through a pointer that is known only at run time.
u64 MemoryOperations::access_cells(const Operation& operation, bool writes) {
  const std::vector<u32>& value = writes ? operation.operands[1].cells : operation.result.cells;
  const ScalarCells address = operation.operands[0][0];
  const LaneMask active = flow_.active();
  const auto is_usable = [&](TrackedValue pointer) {
    return pointer.origin == 0 && high_word(pointer.bits) == address::kCells &&
           pointer.bits + value.size() <= registers_.cell_count();
  };
  if (const TrackedValue first = registers_.get(address, active.lowest());
      is_usable(first) && registers_.is_uniform(address, flow_)) {
    for (u32 i = 0; i < value.size(); ++i) {
      const u32 variable = low_word(first.bits) + i;
      registers_.move(writes ? variable : value[i], writes ? value[i] : variable, flow_);
    }
    return 0;
  }
  for (const u32 lane : Lanes(active)) {
    const TrackedValue pointer = registers_.get(address, lane);
    if (!is_usable(pointer)) {
      registers_.clear(operation.result, lane,
                       first_origin(space_.check_pointer(pointer, lane),
                                    reporter_.undefined_here(Cause::OutOfBounds)));
      continue;
    }
    for (u32 i = 0; i < value.size(); ++i) {
      const u32 variable = low_word(pointer.bits) + i, from = writes ? value[i] : variable;
      const TrackedValue word = registers_.get({from, from, Scalar::U32}, lane);
      registers_.set_word(writes ? variable : value[i], lane, low_word(word.bits), word.origin);
    }
  }
  return active.count();
}

u64 MemoryOperations::access_memory(const Operation& operation, bool writes) {
  const std::vector<u32>& value = writes ? operation.operands[1].cells : operation.result.cells;
  const ScalarCells address = operation.operands[0][0];
  const u64 extent = extent_of(operation.fields);
  LaneMask lanes = flow_.active();
  const bool is_uniform_load =
      !writes && flow_.helpers().none() && registers_.is_uniform(address, flow_);
  if (is_uniform_load) {
    // One lane would be enough to do the load. A second lane reads too, so that the race detector
    // still sees a conflict if the first lane later writes there.
    const LaneMask first = LaneMask::of(lanes.lowest()), others = lanes & ~first;
    lanes = others.none() ? first : first | LaneMask::of(others.lowest());
  }
  const u64 steps = lanes.count() * value.size();
  Memory* const common = is_uniform_load ? nullptr : common_memory(address, extent);
  if (common != nullptr && !writes && common->origins.empty()) {
    gather(operation, *common);
    return steps;
  }
  for (const u32 lane : flow_.in_turn(lanes)) {
    const AddressSpace::Location location =
        common != nullptr ? AddressSpace::Location{common, registers_.words(address.low)[lane]}
                          : space_.locate(operation, registers_.get(address, lane), extent, lane);
    const u32* next = value.data();
    for (const Field& field : operation.fields) {
      const ScalarCells cells{next[0], next[words_of(field.scalar) - 1], field.scalar};
      next += words_of(field.scalar);
      if (writes) {
        space_.write(operation, location, field, lane, registers_.get(cells, lane));
      } else {
        registers_.set(cells, lane, space_.read(location, field, lane));
      }
    }
  }
  if (is_uniform_load) registers_.broadcast(operation.result, lanes.lowest());
  return steps;
}

void MemoryOperations::run_atomic(const Operation& operation) {
  if (operation.fields.size() != 1)
    reporter_.refuse("an atomic operation on a vector or on a local variable cannot be run");
  const Op op = operation.inst->op, combine = combining_op(op);
  const std::vector<Operand>& in = operation.operands;
  const Field field = operation.fields[0];
  const bool compares = op == Op::AtomicCompareExchange,
             steps_by_one = op == Op::AtomicIIncrement || op == Op::AtomicIDecrement;
  const std::unique_lock lock = space_.lock_atomics();
  for (const u32 lane : flow_.active_lanes()) {
    const AddressSpace::Location location =
        space_.locate(operation, registers_.get(in[0][0], lane), stored_size(field.scalar), lane);
    TrackedValue old;
    if (op != Op::AtomicStore) {
      old = space_.read(location, field, lane, true);
      registers_.set(operation.result[0], lane,
                     flow_.helpers().has(lane)
                         ? TrackedValue{0, reporter_.undefined_here(Cause::InactiveLane)}
                         : old);
    }
    if (op == Op::AtomicLoad) continue;
    TrackedValue stored =
        steps_by_one ? TrackedValue{1} : registers_.get(in[compares ? 4 : 3][0], lane);
    if (compares) {
      const TrackedValue expected = registers_.get(in[5][0], lane);
      reporter_.check_defined(first_origin(old.origin, expected.origin), lane,
                              "decides an exchange");
      if (expected.bits != old.bits) continue;
    } else if (combine != Op::Nop) {
      stored = combine_values(combine, field.scalar, old, stored, field.scalar);
    }
    space_.write(operation, location, field, lane, stored, true);
  }
}

}  // namespace shale::exec
