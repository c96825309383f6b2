// Addresses and loads for all lanes at once, in loops that the compiler can vectorize. They apply
// only if no lane's access faults; memory_operations.cpp handles the rest, lane by lane.
#include <algorithm>
#include <array>
#include <cstring>

#include "exec/wave/memory_operations.h"
#include "job/numbers.h"

namespace shale::exec {

bool MemoryOperations::try_addresses_at_once(const Operation& operation) {
  // The base, the constant offset and each index add less than kMostTerm, so the sum fits a word.
  constexpr u32 kMostTerm = 1 << 28, kMostIndices = 14;
  const ScalarCells base = operation.operands[0][0], result = operation.result[0];
  if (operation.index_count > kMostIndices || operation.offset >= kMostTerm ||
      !registers_.is_defined(base, flow_.active()))
    return false;
  const u32 size = flow_.wave_size();
  const u32 *is_active = flow_.active_words(), *low = registers_.words(base.low),
            *high = registers_.words(base.high);
  std::array<u32, kMostWaveSize> sums;
  u32 unusual = 0;
  for (u32 lane = 0, constant = operation.offset; lane < size; ++lane) {
    sums[lane] = low[lane] + constant;
    unusual |= (low[lane] / kMostTerm | (high[lane] & address::kBadIndex)) & is_active[lane];
  }
  for (const DynamicIndex& index : indices_of(operation)) {
    if (index.selects_descriptor || bit_width(index.value.scalar) != 32 ||
        !registers_.is_defined(index.value, flow_.active()))
      return false;
    const u32* values = registers_.words(index.value.low);
    const u32 stride = index.stride, limit = std::min(kMostTerm / std::max(stride, 1U),
                                                      index.bound != 0 ? index.bound : kMostTerm);
    for (u32 lane = 0; lane < size; ++lane) {
      sums[lane] += values[lane] * stride;
      unusual |= u32{values[lane] >= limit} & is_active[lane];
    }
  }
  if (unusual != 0) return false;
  std::copy_n(sums.data(), size, registers_.words(result.low));
  std::copy_n(high, size, registers_.words(result.high));
  return true;
}

Memory* MemoryOperations::common_memory(ScalarCells pointer, u64 extent) const {
  if (!registers_.is_defined(pointer, flow_.active())) return nullptr;
  const u32 *is_active = flow_.active_words(), *low = registers_.words(pointer.low),
            *high = registers_.words(pointer.high);
  const u32 first_high = high[flow_.active().lowest()];
  Memory* memory = first_high < address::kBadIndex ? space_.memory_at(first_high) : nullptr;
  if (memory == nullptr || extent > memory->bytes->size()) return nullptr;
  const auto last = static_cast<u32>(std::min<u64>(memory->bytes->size() - extent, UINT32_MAX));
  u32 unusual = 0;
  for (u32 lane = 0, size = flow_.wave_size(); lane < size; ++lane)
    unusual |= ((high[lane] ^ first_high) | u32{low[lane] > last}) & is_active[lane];
  return unusual == 0 ? memory : nullptr;
}

void MemoryOperations::gather(const Operation& operation, const Memory& memory) {
  const u32 size = flow_.wave_size();
  const u32 *is_active = flow_.active_words(),
            *offsets = registers_.words(operation.operands[0][0].low);
  const u32* next = operation.result.cells.data();
  for (const Field& field : operation.fields) {
    const u8* start = memory.bytes->data() + field.offset;
    // An inactive lane reads at offset 0, which is in bounds if any lane's offset is.
    const auto load_word = [&]<class T>(T word, u32 skipped) {
      u32* __restrict target = registers_.words(*next++);
      for (u32 lane = 0; lane < size; ++lane) {
        std::memcpy(&word, start + skipped + (offsets[lane] & is_active[lane]), sizeof word);
        target[lane] = word;
      }
    };
    switch (bit_width(field.scalar)) {
      case 8: load_word(u8{}, 0); break;
      case 16: load_word(u16{}, 0); break;
      case 32: load_word(u32{}, 0); break;
      case 64:
        load_word(u32{}, 0);
        load_word(u32{}, 4);
        break;
      default: {
        u32* target = registers_.words(*next++);
        for (u32 lane = 0; lane < size; ++lane)
          target[lane] =
              static_cast<u32>(load_bits(start + (offsets[lane] & is_active[lane]), field.scalar));
      }
    }
  }
}

}  // namespace shale::exec
