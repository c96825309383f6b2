#pragma once

#include <memory>
#include <vector>

#include "base/attributes.h"
#include "exec/decode/program.h"
#include "exec/wave/control_flow.h"
#include "exec/wave/undefined.h"

// The values of a wave.
namespace shale::exec {

// The register file. A cell is one 32-bit word for each lane, with a mask of the lanes in which it
// is undefined.
class Registers {
 public:
  Registers(const Program& program, u32 wave_size);

  u32 cell_count() const { return size32(undefined_); }
  // The bits of a cell, for loops over all lanes. Writing them does not change which lanes are
  // marked undefined.
  u32* words(u32 cell) { return words_.data() + start_of(cell); }
  const u32* words(u32 cell) const { return words_.data() + start_of(cell); }

  SHALE_ALWAYS_INLINE TrackedValue get(ScalarCells cells, u32 lane) const {
    const u32 low = words(cells.low)[lane];
    const u64 bits = cells.high == cells.low && words_of(cells.scalar) == 1
                         ? low
                         : pair_key(words(cells.high)[lane], low);
    return {bits, undefined_lanes(cells).has(lane) ? origin_of(cells, lane) : 0};
  }
  SHALE_ALWAYS_INLINE void set(ScalarCells cells, u32 lane, TrackedValue value) {
    set_word(cells.low, lane, static_cast<u32>(value.bits), value.origin);
    if (words_of(cells.scalar) == 2)
      set_word(cells.high, lane, static_cast<u32>(value.bits >> 32), value.origin);
  }
  void set_word(u32 cell, u32 lane, u32 bits, Origin origin = 0) {
    words(cell)[lane] = bits;
    if (origin != 0 || undefined_[cell].any()) set_origin(cell, lane, origin);
  }
  // Sets all of a value to zero in one lane. With an origin, it is undefined too.
  void clear(const Operand& value, u32 lane, Origin origin);

  // Copies a cell, in the active lanes only.
  void move(u32 to, u32 from, const ControlFlow& flow);
  // Gives every lane the value that `lane` has.
  void broadcast(const Operand& value, u32 lane);
  // Whether all active lanes hold the same defined value, so that one lane can do the work of all.
  bool is_uniform(ScalarCells cells, const ControlFlow& flow) const;

  LaneMask undefined_lanes(u32 cell) const { return undefined_[cell]; }
  LaneMask undefined_lanes(ScalarCells cells) const {
    return undefined_[cells.low] | undefined_[cells.high];
  }
  bool is_defined(ScalarCells cells, LaneMask lanes) const {
    return (undefined_lanes(cells) & lanes).none();
  }
  // Returns the origin of the first undefined part of a value, or 0 if it has none.
  Origin origin_of(const Operand& value, u32 lane) const;
  // These two act on all lanes.
  void mark_defined(u32 cell) { undefined_[cell] = {}; }
  void undefine(u32 first_cell, u32 count, Origin origin);

 private:
  size_t start_of(u32 cell) const { return cell * wave_size_; }
  Origin origin_of(ScalarCells cells, u32 lane) const;
  void set_origin(u32 cell, u32 lane, Origin origin);

  size_t wave_size_;
  LaneMask all_lanes_;
  std::vector<u32> words_;
  std::vector<LaneMask> undefined_;  // indexed by cell
  // Laid out like `words_`. Only the entries of undefined lanes are initialized.
  std::unique_ptr<Origin[]> origins_;
};

}  // namespace shale::exec
