#include "exec/wave/registers.h"

#include <algorithm>

namespace shale::exec {

Registers::Registers(const Program& program, u32 wave_size)
    : wave_size_(wave_size),
      all_lanes_(LaneMask::first(wave_size)),
      words_(start_of(program.cell_count)),
      undefined_(program.cell_count),
      origins_(new Origin[words_.size()]) {
  for (const auto& [cell, value] : program.constant_cells)
    std::fill_n(words(cell), wave_size_, value);
}

Origin Registers::origin_of(ScalarCells cells, u32 lane) const {
  return origins_[start_of(undefined_[cells.low].has(lane) ? cells.low : cells.high) + lane];
}

Origin Registers::origin_of(const Operand& value, u32 lane) const {
  for (const u32 cell : value.cells) {
    if (undefined_[cell].has(lane)) return origins_[start_of(cell) + lane];
  }
  return 0;
}

void Registers::set_origin(u32 cell, u32 lane, Origin origin) {
  const LaneMask own = LaneMask::of(lane);
  undefined_[cell] = origin != 0 ? undefined_[cell] | own : undefined_[cell] & ~own;
  origins_[start_of(cell) + lane] = origin;
}

void Registers::clear(const Operand& value, u32 lane, Origin origin) {
  for (const u32 cell : value.cells) set_word(cell, lane, 0, origin);
}

void Registers::move(u32 to, u32 from, const ControlFlow& flow) {
  u32* __restrict target = words(to);
  const u32* source = words(from);
  const LaneMask active = flow.active();
  if (active == flow.launched()) {
    std::copy_n(source, wave_size_, target);
  } else {
    const u32* is_active = flow.active_words();
    for (size_t lane = 0, size = wave_size_; lane < size; ++lane)
      target[lane] ^= (target[lane] ^ source[lane]) & is_active[lane];
  }
  const LaneMask undefined = undefined_[from] & active;
  undefined_[to] = (undefined_[to] & ~active) | undefined;
  if (undefined.none()) return;
  for (const u32 lane : Lanes(undefined))
    origins_[start_of(to) + lane] = origins_[start_of(from) + lane];
}

void Registers::broadcast(const Operand& value, u32 lane) {
  for (const u32 cell : value.cells) {
    std::fill_n(words(cell), wave_size_, u32{words(cell)[lane]});
    if (!undefined_[cell].has(lane)) continue;
    Origin* origins = &origins_[start_of(cell)];
    std::fill_n(origins, wave_size_, Origin{origins[lane]});
    undefined_[cell] = all_lanes_;
  }
}

bool Registers::is_uniform(ScalarCells cells, const ControlFlow& flow) const {
  const LaneMask active = flow.active();
  const u32 *low = words(cells.low), *high = words(cells.high);
  const u32 first_low = low[active.lowest()], first_high = high[active.lowest()];
  if (low[active.highest()] != first_low) return false;
  const u32* is_active = flow.active_words();
  u32 differences = 0;
  for (size_t lane = 0; lane < wave_size_; ++lane)
    differences |= ((low[lane] ^ first_low) | (high[lane] ^ first_high)) & is_active[lane];
  return differences == 0 && is_defined(cells, active);
}

// The bits become zero, so that a faulty shader's result does not depend on what ran before it.
void Registers::undefine(u32 first_cell, u32 count, Origin origin) {
  std::fill_n(words(first_cell), count * wave_size_, 0);
  std::fill_n(origins_.get() + start_of(first_cell), count * wave_size_, origin);
  std::fill_n(undefined_.begin() + first_cell, count, all_lanes_);
}

}  // namespace shale::exec
