// Addresses and loads for all lanes at once, where none of them is at fault. The lane-by-lane code
// in wave_memory.cpp takes whatever these decline, and says what is wrong.
#include "exec/wave/wave.h"
#include "job/numbers.h"

namespace shale::exec {

bool Wave::add_indices_at_once(const Operation& operation) {
  // The base, the constant part and each index add less than this, so their sum fits a word.
  constexpr u32 kMostPart = 1 << 28, kMostIndices = 14;
  const Place base = operation.operands[0][0], result = operation.result[0];
  if (operation.index_count > kMostIndices || operation.offset >= kMostPart || !is_defined(base))
    return false;
  const u32 size = size_, *spread = spread_of_active(), *low = cell(base.low),
            *high = cell(base.high);
  std::array<u32, kMostWaveSize> sums;
  u32 unusual = 0;
  for (u32 lane = 0, constant = operation.offset; lane < size; ++lane) {
    sums[lane] = low[lane] + constant;
    unusual |= (low[lane] / kMostPart | (high[lane] & address::kBadIndex)) & spread[lane];
  }
  for (const Index& index :
       std::span(program_.indices).subspan(operation.first_index, operation.index_count)) {
    if (index.selects_descriptor || bit_width(index.value.scalar) != 32 || !is_defined(index.value))
      return false;
    const u32 *values = cell(index.value.low), stride = index.stride,
              limit = std::min(kMostPart / std::max(stride, 1U),
                               index.bound != 0 ? index.bound : kMostPart);
    for (u32 lane = 0; lane < size; ++lane) {
      sums[lane] += values[lane] * stride;
      unusual |= u32{values[lane] >= limit} & spread[lane];
    }
  }
  if (unusual != 0) return false;
  std::copy_n(sums.data(), size, cell(result.low));
  std::copy_n(high, size, cell(result.high));
  return true;
}

Memory* Wave::memory_of_all(Place pointer, u64 extent) {
  if (!is_defined(pointer)) return nullptr;
  const u32 *spread = spread_of_active(), *low = cell(pointer.low), *high = cell(pointer.high);
  const u32 first_high = high[lowest_lane(active_)];
  Memory* memory = first_high < address::kBadIndex ? memory_at(first_high) : nullptr;
  if (memory == nullptr || extent > memory->bytes->size()) return nullptr;
  const auto last = static_cast<u32>(std::min<u64>(memory->bytes->size() - extent, UINT32_MAX));
  u32 unusual = 0;
  for (u32 lane = 0, size = size_; lane < size; ++lane)
    unusual |= ((high[lane] ^ first_high) | u32{low[lane] > last}) & spread[lane];
  return unusual == 0 ? memory : nullptr;
}

void Wave::gather(const Operation& operation, const Memory& memory) {
  const u32 size = size_, *spread = spread_of_active(), *low = cell(operation.operands[0][0].low);
  const u32* next = operation.result.cells.data();
  for (const Field& field : operation.fields) {
    const u8* start = memory.bytes->data() + field.offset;
    // A lane that is not active reads the start, which is there if any lane's part is.
    const auto load_word = [&]<class T>(T word, u32 skipped) {
      u32* __restrict target = cell(*next++);
      for (u32 lane = 0; lane < size; ++lane) {
        std::memcpy(&word, start + skipped + (low[lane] & spread[lane]), sizeof word);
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
      default:
        for (u32 lane = 0; lane < size; ++lane)
          cell(*next)[lane] =
              static_cast<u32>(load_bits(start + (low[lane] & spread[lane]), field.scalar));
        ++next;
    }
  }
}

}  // namespace shale::exec
