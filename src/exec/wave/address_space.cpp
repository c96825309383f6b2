#include "exec/wave/address_space.h"

#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "eval/nan.h"
#include "job/numbers.h"

namespace shale::exec {
namespace {

std::string quoted_or(std::string_view name, const char* otherwise) {
  return name.empty() ? otherwise : formatted("'{}'", name);
}

// If `high` refers to no descriptor, the result is out of range of the descriptor list.
u32 descriptor_index(u32 high) { return (high >> address::kElementBits) - 1; }

}  // namespace

AddressSpace::AddressSpace(Run& run, u32 stage, ThreadResults& results, GroupMembership group,
                           const ControlFlow& flow, FaultReporter& reporter)
    : run_(run),
      program_(run.programs[stage]),
      descriptors_(run.descriptors[stage]),
      results_(results),
      group_(group),
      flow_(flow),
      reporter_(reporter) {}

Memory* AddressSpace::memory_at(u32 high) const {
  if (high == address::kShared)
    return group_.shared_memory != nullptr ? &group_.shared_memory->memory() : nullptr;
  // A buffer reference holds the number of a resource, and no descriptor.
  if (high <= address::kMostElements)
    return high - 1 < run_.memories.size() ? &run_.memories[high - 1] : nullptr;
  const u32 index = descriptor_index(high), element = high & address::kMostElements;
  return index < descriptors_.size() && element < descriptors_[index].memories.size()
             ? descriptors_[index].memories[element]
             : nullptr;
}

AddressSpace::Image AddressSpace::image_at(u32 handle) const {
  const u32 index = descriptor_index(handle);
  const std::vector<Descriptor>& declared = program_.interface->descriptors;
  if (index >= declared.size() || !declared[index].is_image()) return {};
  return {memory_at(handle), &declared[index]};
}

const Sampler* AddressSpace::sampler_at(u32 handle) const {
  const u32 index = descriptor_index(handle);
  return index < descriptors_.size() ? descriptors_[index].sampler : nullptr;
}

Origin AddressSpace::check_pointer(TrackedValue pointer, u32 lane) {
  if (pointer.origin != 0) {
    reporter_.check_defined(pointer.origin, lane, "is used as an index or an address");
    return pointer.origin;
  }
  const u32 number = high_word(pointer.bits) - address::kBadIndex;
  if (number >= program_.indices.size()) return 0;
  const DynamicIndex& index = program_.indices[number];
  reporter_.report(Fault::OutOfBounds, lane, [&] {
    return formatted("index {} is out of bounds of {}{}", static_cast<i32>(pointer.bits),
                     quoted_or(index.array, "an array"),
                     index.bound == 0 ? "" : formatted(", which has {} elements", index.bound));
  });
  return reporter_.undefined_here(Cause::OutOfBounds);
}

AddressSpace::Location AddressSpace::locate(const Operation& operation, TrackedValue pointer,
                                            u64 size, u32 lane) {
  if (pointer.origin != 0 || high_word(pointer.bits) >= address::kBadIndex) {
    if (const Origin origin = check_pointer(pointer, lane)) return {nullptr, 0, origin};
  }
  Memory* memory = memory_at(high_word(pointer.bits));
  const u32 offset = low_word(pointer.bits);
  if (memory != nullptr && offset + size <= memory->bytes->size()) return {memory, offset};
  report_out_of_bounds(operation, pointer.bits, size, lane);
  return {nullptr, 0, reporter_.undefined_here(Cause::OutOfBounds)};
}

void AddressSpace::report_out_of_bounds(const Operation& operation, u64 pointer, u64 size,
                                        u32 lane) {
  const u32 high = high_word(pointer), offset = low_word(pointer),
            element = high & address::kMostElements;
  const Memory* memory = memory_at(high);
  const auto message = [&] {
    const ir::Type type = program_.constants->module().types[operation.operands[0].type];
    const std::string why = memory != nullptr
                                ? formatted("it takes bytes {} to {}, but there are {}", offset,
                                            offset + size - 1, memory->bytes->size())
                            : type.storage() == spv::StorageClass::PhysicalStorageBuffer
                                ? formatted("the address {:#x} is in no buffer", pointer)
                                : formatted("nothing is bound to element {}", element);
    return formatted("an access to {} is out of bounds: {}", quoted_or(operation.text, "a buffer"),
                     why);
  };
  const bool lacks_element = memory == nullptr && high > address::kMostElements;
  reporter_.report(Fault::OutOfBounds, lane, message,
                   {{}, memory != nullptr ? offset + size : 0, lacks_element ? element + 1 : 0});
}

TrackedValue AddressSpace::read(const Location& location, Field field, u32 lane, bool is_atomic) {
  if (location.memory == nullptr) return {0, location.origin};
  const Memory& memory = *location.memory;
  const u32 offset = location.offset + field.offset;
  TrackedValue value{load_bits(memory.bytes->data() + offset, field.scalar)};
  if (memory.origins.empty()) return value;
  const u32 last = (offset + stored_size(field.scalar) - 1) >> memory.shift;
  for (u32 entry = offset >> memory.shift; entry <= last; ++entry) {
    if (memory.is_shared())
      group_.shared_memory->record_read(entry, {group_.wave_index, lane, is_atomic}, reporter_);
    value.origin = first_origin(value.origin, memory.origins[entry]);
  }
  return value;
}

void AddressSpace::write(const Operation& operation, const Location& location, Field field,
                         u32 lane, TrackedValue value, bool is_atomic) {
  if (flow_.helpers().has(lane)) return;
  if (location.memory == nullptr) {
    results_.lost_stores += eval::is_nan({field.scalar, value.bits}) ? 1 : hash_mix(1, value.bits);
    return;
  }
  Memory& memory = *location.memory;
  const u32 offset = location.offset + field.offset, size = stored_size(field.scalar);
  u8* bytes = memory.bytes->data() + offset;
  if (memory.is_shared()) {
    const bool has_other_bits = load_bits(bytes, field.scalar) != value.bits;
    for (u32 entry = offset >> memory.shift; entry <= (offset + size - 1) >> memory.shift; ++entry)
      group_.shared_memory->record_write(entry, {group_.wave_index, lane, is_atomic},
                                         has_other_bits || memory.origins[entry] != value.origin,
                                         reporter_);
  }
  store_bits(bytes, field.scalar, value.bits);
  if (value.origin != 0 || !memory.origins.empty())
    track_store(operation, memory, offset, size, lane, value.origin);
}

// An undefined value in a buffer or an image has left the shader, which is a fault. In shared
// memory, and when shaders are compared, it is only marked.
void AddressSpace::track_store(const Operation& operation, Memory& memory, u64 offset, u32 size,
                               u32 lane, Origin origin) {
  if (origin == 0 && memory.origins.empty()) return;
  if (!memory.is_shared() && !run_.settings.compares)
    return reporter_.check_defined(origin, lane, "is stored to",
                                   operation.text.empty() ? memory.resource->name : operation.text);
  if (memory.origins.empty()) memory.origins.resize(memory.bytes->size());
  for (u64 entry = offset >> memory.shift; entry <= (offset + size - 1) >> memory.shift; ++entry)
    memory.origins[entry] = origin;
}

void AddressSpace::pass_wave_barrier() const {
  if (group_.shared_memory != nullptr) group_.shared_memory->pass_wave_barrier(group_.wave_index);
}

}  // namespace shale::exec
