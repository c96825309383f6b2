#include "exec/wave/derivatives.h"

#include <string_view>

#include "eval/nan.h"
#include "exec/wave/arithmetic.h"

namespace shale::exec {

void run_derivative(const Operation& operation, LaneMask active, Registers& registers,
                    const FaultReporter& reporter) {
  const std::string_view name = grammar_of(operation.inst->op).name();
  const bool is_coarse = name.ends_with("Coarse"), is_width = name.starts_with("Fwidth");
  const u32 named_axis = name.starts_with("DPdy") ? 1 : 0;
  const Scalar scalar = operation.result.scalar;
  for (const u32 lane : Lanes(active)) {
    for (u32 i = 0; i < operation.result.size(); ++i) {
      const ScalarCells value = operation.operands[0][i];
      const auto along = [&](u32 axis) -> TrackedValue {
        const u32 from = is_coarse ? lane & ~3U : lane & ~(1U << axis), to = from | 1U << axis;
        if (!active.has(from) || !active.has(to))
          return {0, reporter.undefined_here(Cause::MissingNeighbour)};
        return combine_values(Op::FSub, scalar, registers.get(value, to),
                              registers.get(value, from), scalar);
      };
      const auto magnitude = [&](u32 axis) {
        return combine_values(Op::GlslFAbs, scalar, along(axis), {}, scalar);
      };
      registers.set(operation.result[i], lane,
                    is_width ? combine_values(Op::FAdd, scalar, magnitude(0), magnitude(1), scalar)
                             : along(named_axis));
    }
  }
}

// The executor has one sample, at the pixel's centre, so only an offset changes the value. The
// offset is applied by extrapolating with the input's derivatives within the quad.
void run_interpolation(const Operation& operation, LaneMask active, Registers& registers,
                       AddressSpace& space) {
  const Operand& result = operation.result;
  const Scalar scalar = result.scalar;
  const bool has_offset = operation.inst->op == Op::GlslInterpolateAtOffset;
  const auto real = [&](ScalarCells cells, u32 lane) {
    return decode_float(registers.get(cells, lane).bits, cells.scalar);
  };
  for (const u32 lane : Lanes(active)) {
    const TrackedValue pointer = registers.get(operation.operands[0][0], lane);
    if (const Origin origin = space.check_pointer(pointer, lane)) {
      registers.clear(result, lane, origin);
      continue;
    }
    for (u32 i = 0; i < result.size(); ++i) {
      const u32 cell = low_word(pointer.bits) + i * words_of(scalar);
      const ScalarCells input{cell, cell + words_of(scalar) - 1, scalar};
      TrackedValue value = registers.get(input, lane);
      for (u32 axis = 0; has_offset && value.origin == 0 && axis < 2; ++axis) {
        const Operand& offset = operation.operands[1];
        const double slope = real(input, lane | 1U << axis) - real(input, lane & ~(1U << axis));
        value = {eval::encode_canonical(
                     decode_float(value.bits, scalar) + slope * real(offset[axis], lane), scalar),
                 registers.origin_of(offset, lane)};
      }
      registers.set(result[i], lane, value);
    }
  }
}

}  // namespace shale::exec
