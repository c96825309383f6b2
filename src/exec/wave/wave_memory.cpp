// Addresses, loads, stores and atomics.
#include <cmath>

#include "base/text.h"
#include "exec/wave/wave.h"
#include "job/numbers.h"

namespace shale::exec {
namespace {

u32 high_word(u64 address) { return static_cast<u32>(address >> 32); }
u32 low_word(u64 address) { return static_cast<u32>(address); }

std::string quoted_or(std::string_view name, const char* otherwise) {
  return name.empty() ? otherwise : formatted("'{}'", name);
}

u64 extent_of(std::span<const Field> fields) {
  u64 extent = 0;
  for (const Field& field : fields)
    extent = std::max<u64>(extent, field.offset + stored_size(field.scalar));
  return extent;
}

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

void Wave::broadcast_result(const Operation& operation) {
  for (const u32 index : operation.result.cells) broadcast(index, lowest_lane(active_));
}

// A bad index is only remembered here: it is a fault once the pointer is used.
void Wave::run_address(const Operation& operation) {
  const Place base = operation.operands[0][0], result = operation.result[0];
  const bool may_go_back = operation.inst->op == Op::PtrAccessChain;
  const bool is_same_for_all =
      is_uniform(base) &&
      std::ranges::all_of(
          std::span(program_.indices).subspan(operation.first_index, operation.index_count),
          [&](const Index& index) { return is_uniform(index.value); });
  if (!is_same_for_all) {
    steps_ += lane_count(active_);
    if (add_indices_at_once(operation)) return;
  }
  for (const u32 lane : Lanes(is_same_for_all ? bit_of(lowest_lane(active_)) : active_)) {
    Datum pointer = get(base, lane);
    i64 offset = i64{low_word(pointer.bits)} + operation.offset;
    u32 high = high_word(pointer.bits);
    for (u32 i = operation.first_index;
         i < operation.first_index + operation.index_count && high < address::kBadIndex; ++i) {
      const Index& index = program_.indices[i];
      const Datum given = get(index.value, lane);
      if (pointer.origin == 0) pointer.origin = given.origin;
      const i64 value = std::clamp<i64>(sign_extend(given.bits, index.value.scalar), INT32_MIN,
                                        INT32_MAX),
                step = value * index.stride;
      const bool fits = index.selects_descriptor
                            ? (high & address::kMostElements) + step < address::kMostElements
                            : offset + step >= 0 && offset + step <= UINT32_MAX;
      if (!fits || (value < 0 && !may_go_back) || (index.bound != 0 && value >= index.bound)) {
        high = address::kBadIndex | i;
        offset = static_cast<u32>(value);
      } else {
        index.selects_descriptor ? high += static_cast<u32>(step) : offset += step;
      }
    }
    if (high_word(pointer.bits) < address::kBadIndex)
      pointer.bits = pair_key(high, static_cast<u32>(std::min<i64>(offset, UINT32_MAX)));
    set(result, lane, pointer);
  }
  if (is_same_for_all) broadcast_result(operation);
}

// Reports a pointer that cannot be used, and gives the origin of what is read through it.
Origin Wave::check_pointer(Datum pointer, u32 lane) {
  if (pointer.origin != 0) {
    observe(pointer.origin, lane, "is used as an index or an address");
    return pointer.origin;
  }
  const u32 number = high_word(pointer.bits) - address::kBadIndex;
  if (number >= program_.indices.size()) return 0;
  const Index& index = program_.indices[number];
  report(Fault::OutOfBounds, lane, [&] {
    return formatted("index {} is out of bounds of {}{}", static_cast<i32>(pointer.bits),
                     quoted_or(index.array, "an array"),
                     index.bound == 0 ? "" : formatted(", which has {} elements", index.bound));
  });
  return born(Cause::OutOfBounds);
}

Memory* Wave::memory_at(u32 high) const {
  if (high == address::kShared) return group_ != nullptr ? &group_->memory : nullptr;
  const u32 descriptor = high >> address::kElementBits, element = high & address::kMostElements;
  if (descriptor == 0)
    return element - 1 < run_.memories.size() ? &run_.memories[element - 1] : nullptr;
  const std::vector<Run::Bound>& bound = run_.bound[stage_];
  return descriptor <= bound.size() && element < bound[descriptor - 1].memories.size()
             ? bound[descriptor - 1].memories[element]
             : nullptr;
}

Wave::Location Wave::locate(const Operation& operation, Datum pointer, u64 size, u32 lane) {
  if (pointer.origin != 0 || high_word(pointer.bits) >= address::kBadIndex) {
    if (const Origin origin = check_pointer(pointer, lane)) return {nullptr, 0, origin};
  }
  Memory* memory = memory_at(high_word(pointer.bits));
  const u32 offset = low_word(pointer.bits);
  if (memory != nullptr && offset + size <= memory->bytes->size()) return {memory, offset};
  const auto text = [&] {
    const std::string what = quoted_or(operation.text, "a buffer");
    if (memory != nullptr)
      return formatted(
          "an access to {} is out of bounds: it takes bytes {} to {}, but there are {}", what,
          offset, offset + size - 1, memory->bytes->size());
    if (program_.constants->module().types[operation.operands[0].type].storage() ==
        spv::StorageClass::PhysicalStorageBuffer)
      return formatted("an access to {} is out of bounds: the address {:#x} is in no buffer", what,
                       pointer.bits);
    return formatted("an access to {} is out of bounds: nothing is bound to element {}", what,
                     high_word(pointer.bits) & address::kMostElements);
  };
  const u32 high = high_word(pointer.bits);
  const bool lacks_element = memory == nullptr && high >> address::kElementBits != 0;
  report(Fault::OutOfBounds, lane, text, {}, memory != nullptr ? offset + size : 0,
         lacks_element ? (high & address::kMostElements) + 1 : 0);
  return {nullptr, 0, born(Cause::OutOfBounds)};
}

Datum Wave::read(const Location& location, Field field, u32 lane, bool is_atomic) {
  if (location.memory == nullptr) return {0, location.origin};
  Memory& memory = *location.memory;
  const u32 offset = location.offset + field.offset;
  Datum datum{load_bits(memory.bytes->data() + offset, field.scalar)};
  if (memory.origins.empty()) return datum;
  for (u32 at = offset >> memory.shift;
       at <= (offset + stored_size(field.scalar) - 1) >> memory.shift; ++at) {
    if (!memory.history.empty()) check_race(memory, at, lane, false, is_atomic, false);
    if (datum.origin == 0) datum.origin = memory.origins[at];
  }
  return datum;
}

void Wave::write(const Operation& operation, const Location& location, Field field, u32 lane,
                 Datum datum, bool is_atomic) {
  if (has_lane(helpers_, lane)) return;
  if (location.memory == nullptr) {
    const bool is_nan =
        is_float(field.scalar) && std::isnan(decode_float(datum.bits, field.scalar));
    findings_.lost_stores += is_nan ? 1 : hash_mix(1, datum.bits);
    return;
  }
  Memory& memory = *location.memory;
  const u32 offset = location.offset + field.offset, size = stored_size(field.scalar);
  u8* bytes = memory.bytes->data() + offset;
  for (u32 at = offset >> memory.shift;
       !memory.history.empty() && at <= (offset + size - 1) >> memory.shift; ++at)
    check_race(memory, at, lane, true, is_atomic,
               load_bits(bytes, field.scalar) != datum.bits || memory.origins[at] != datum.origin);
  store_bits(bytes, field.scalar, datum.bits);
  if (datum.origin != 0 || !memory.origins.empty())
    mark(operation, memory, offset, size, lane, datum.origin);
}

// Shared memory may hold undefined values. Anything else is outside of the shader.
void Wave::mark(const Operation& operation, Memory& memory, u64 offset, u32 size, u32 lane,
                Origin origin) {
  if (memory.resource != nullptr && !run_.settings.compares)
    return observe(origin, lane, "is stored to",
                   operation.text.empty() ? memory.resource->name : operation.text);
  if (memory.origins.empty()) memory.origins.resize(memory.bytes->size());
  for (u64 at = offset >> memory.shift; at <= (offset + size - 1) >> memory.shift; ++at)
    memory.origins[at] = origin;
}

void Wave::access_cells(const Operation& operation, bool writes) {
  const std::vector<u32>& value = writes ? operation.operands[1].cells : operation.result.cells;
  const Place address = operation.operands[0][0];
  const auto is_usable = [&](Datum pointer) {
    return pointer.origin == 0 && high_word(pointer.bits) == address::kCells &&
           pointer.bits + value.size() <= program_.cell_count;
  };
  if (const Datum first = get(address, lowest_lane(active_));
      is_usable(first) && is_uniform(address)) {
    for (u32 i = 0; i < value.size(); ++i)
      writes ? move(low_word(first.bits) + i, value[i]) : move(value[i], low_word(first.bits) + i);
    return;
  }
  steps_ += lane_count(active_);
  for (const u32 lane : Lanes(active_)) {
    const Datum pointer = get(address, lane);
    if (!is_usable(pointer)) {
      const Origin origin = check_pointer(pointer, lane);
      fill(operation.result, lane, origin != 0 ? origin : born(Cause::OutOfBounds));
      continue;
    }
    for (u32 i = 0; i < value.size(); ++i) {
      const u32 from = writes ? value[i] : low_word(pointer.bits) + i;
      const Datum datum = get({from, from, Scalar::U32}, lane);
      set_word(writes ? low_word(pointer.bits) + i : value[i], lane, low_word(datum.bits),
               datum.origin);
    }
  }
}

void Wave::load_handle(const Operation& operation) {
  const bool is_sampler =
      program_.constants->module().types[operation.result.type].is(ir::TypeKind::Sampler);
  for (const u32 lane : Lanes(active_)) {
    const Datum pointer = get(operation.operands[0][0], lane);
    const Origin origin =
        is_sampler ? check_pointer(pointer, lane) : locate(operation, pointer, 0, lane).origin;
    for (const u32 index : operation.result.cells)
      set_word(index, lane, high_word(pointer.bits), origin);
  }
}

void Wave::run_memory(const Operation& operation) {
  const ir::Module& module = program_.constants->module();
  const Op op = operation.inst->op;
  const Place address = operation.operands[0][0];
  const ir::Type pointer = module.types[operation.operands[0].type];
  if (op == Op::ArrayLength) {
    const ir::Layout::Field array =
        module.layouts[pointer.layout()].fields.at(operation.operands[1].literal);
    for (const u32 lane : Lanes(active_)) {
      const Location start = locate(operation, get(address, lane), 0, lane);
      const u64 size = start.memory != nullptr ? start.memory->bytes->size() : 0;
      set(operation.result[0], lane,
          {(size - std::min<u64>(size, array.offset)) /
               std::max(module.layouts[array.layout].stride, 1U),
           start.origin});
    }
    return;
  }
  const bool writes = op != Op::Load;
  if (pointer.storage() == spv::StorageClass::UniformConstant && operation.fields.empty())
    return load_handle(operation);
  if (operation.fields.empty()) return access_cells(operation, writes);
  const std::vector<u32>& value = writes ? operation.operands[1].cells : operation.result.cells;
  const u64 extent = extent_of(operation.fields);
  // Two readers tell of a race what all would.
  const Mask first = bit_of(lowest_lane(active_)), rest = active_ & ~first;
  const bool reads_once = !writes && helpers_ == 0 && is_uniform(address);
  const Mask lanes = !reads_once ? active_ : rest == 0 ? first : first | bit_of(lowest_lane(rest));
  steps_ += lane_count(lanes) * value.size();
  Memory* const common = reads_once ? nullptr : memory_of_all(address, extent);
  if (common != nullptr && !writes && common->origins.empty()) return gather(operation, *common);
  for (const u32 lane : Lanes(lanes, run_.settings.reverses)) {
    const Location location = common != nullptr
                                  ? Location{common, cell(address.low)[lane]}
                                  : locate(operation, get(address, lane), extent, lane);
    const u32* next = value.data();
    for (const Field& field : operation.fields) {
      const Place place{next[0], next[words_of(field.scalar) - 1], field.scalar};
      next += words_of(field.scalar);
      writes ? write(operation, location, field, lane, get(place, lane))
             : set(place, lane, read(location, field, lane));
    }
  }
  if (reads_once) broadcast_result(operation);
}

void Wave::run_atomic(const Operation& operation) {
  const Op op = operation.inst->op, combine = combining_op(op);
  const std::vector<Operand>& in = operation.operands;
  if (operation.fields.size() != 1)
    throw Refusal{"an atomic operation on a vector or on a local variable cannot be run",
                  program_.sites[site_].loc, stage_};
  const Field field = operation.fields[0];
  const bool compares = op == Op::AtomicCompareExchange,
             counts = op == Op::AtomicIIncrement || op == Op::AtomicIDecrement;
  ++atomics_;
  const std::scoped_lock lock(run_.atomics);
  for (const u32 lane : active_lanes()) {
    const Location location =
        locate(operation, get(in[0][0], lane), stored_size(field.scalar), lane);
    const Datum old = op == Op::AtomicStore ? Datum{} : read(location, field, lane, true);
    if (op != Op::AtomicStore)
      set(operation.result[0], lane,
          has_lane(helpers_, lane) ? Datum{0, born(Cause::InactiveLane)} : old);
    if (op == Op::AtomicLoad) continue;
    Datum given = counts ? Datum{1} : get(in[compares ? 4 : 3][0], lane);
    if (compares) {
      const Datum expected = get(in[5][0], lane);
      if ((old.origin | expected.origin) != 0)
        observe(old.origin != 0 ? old.origin : expected.origin, lane, "decides an exchange");
      if (expected.bits != old.bits) continue;
    } else if (combine != Op::Nop) {
      eval::Lane result{field.scalar};
      eval::evaluate_lane(combine, {{{field.scalar, old.bits}, {field.scalar, given.bits}}},
                          result);
      given = {result.bits, old.origin != 0 ? old.origin : given.origin};
    }
    write(operation, location, field, lane, given, true);
  }
}

}  // namespace shale::exec
