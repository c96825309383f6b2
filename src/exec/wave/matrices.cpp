#include "exec/wave/matrices.h"

#include <algorithm>
#include <vector>

#include "eval/nan.h"
#include "eval/wide_integers.h"

namespace shale::exec {
namespace {

// The elements of one matrix, wherever in the wave they are.
class SpreadMatrix {
 public:
  SpreadMatrix(const Operand& operand, const Specialized& constants, Registers& registers)
      : rows(constants.number(constants.module().types.parameters(operand.type)[1])),
        columns(constants.number(constants.module().types.parameters(operand.type)[2])),
        scalar(operand.scalar),
        operand_(operand),
        wave_size_(constants.wave_size()),
        registers_(registers) {}

  u32 size() const { return rows * columns; }
  TrackedValue get(u32 element) const {
    return registers_.get(operand_[element / wave_size_], element % wave_size_);
  }
  void set(u32 element, TrackedValue value) const {
    registers_.set(operand_[element / wave_size_], element % wave_size_, value);
  }

  const u32 rows, columns;
  const Scalar scalar;

 private:
  const Operand& operand_;
  u32 wave_size_;
  Registers& registers_;
};

Scalar unsigned_of_size(u32 bytes) {
  return bytes == 1   ? Scalar::U8
         : bytes == 2 ? Scalar::U16
         : bytes == 4 ? Scalar::U32
                      : Scalar::U64;
}

// The wave as a whole makes these accesses, so they never race with the wave's other accesses.
// Reports name lane 0.
void load_or_store_matrix(const Operation& operation, const Specialized& constants,
                          Registers& registers, AddressSpace& space, FaultReporter& reporter) {
  const bool writes = operation.inst->op == Op::CooperativeMatrixStoreKHR;
  const std::vector<Operand>& in = operation.operands;
  const SpreadMatrix matrix(writes ? in[1] : operation.result, constants, registers);
  const size_t layout_operand = writes ? 2 : 1;
  const u64 layout = registers.get(in[layout_operand][0], 0).bits;
  if (layout > 1) reporter.refuse("a cooperative matrix in a blocked layout cannot be run");
  const bool by_column = layout == 1;
  const TrackedValue base = registers.get(in[0][0], 0);
  const TrackedValue stride =
      in.size() > layout_operand + 1 ? registers.get(in[layout_operand + 1][0], 0) : TrackedValue{};
  reporter.check_defined(stride.origin, 0, "is used as an index or an address");

  // The memory's scalars may be of another size than the matrix's, so an element moves in pieces.
  // In shared memory with no layout, each scalar takes at least a word.
  const u32 unit = stored_size(operation.fields.at(0).scalar), size = stored_size(matrix.scalar),
            piece = std::min(unit, size);
  const bool has_layout = constants.module().types[in[0].type].layout() != ir::LayoutId::None;
  const u64 spacing = has_layout ? unit : std::max(unit, 4U);
  const u64 stride_in_bytes = u64{static_cast<u32>(stride.bits)} * unit * operation.fields.size();
  const Field field{0, unsigned_of_size(piece)};
  const auto locate = [&](u64 byte) {
    const u64 offset =
        std::min<u64>(low_word(base.bits) + byte / unit * spacing + byte % unit, UINT32_MAX);
    const u32 high = high_word(base.bits);
    const u64 pointer = high >= address::kBadIndex ? base.bits : pair_key(high, low_word(offset));
    return space.locate(operation, {pointer, base.origin}, piece, 0);
  };

  space.pass_wave_barrier();
  for (u32 element = 0; element < matrix.size(); ++element) {
    const u32 row = element / matrix.columns, column = element % matrix.columns;
    const u64 start =
        (by_column ? column : row) * stride_in_bytes + u64{by_column ? row : column} * size;
    TrackedValue value = writes ? matrix.get(element) : TrackedValue{};
    for (u32 byte = 0; byte < size; byte += piece) {
      if (writes) {
        space.write(operation, locate(start + byte), field, 0,
                    {truncate_bits(value.bits >> byte * 8, field.scalar), value.origin});
      } else {
        const TrackedValue part = space.read(locate(start + byte), field, 0);
        value = {value.bits | part.bits << byte * 8, first_origin(value.origin, part.origin)};
      }
    }
    if (!writes) matrix.set(element, value);
  }
  space.pass_wave_barrier();
}

// An element in a form that can be multiplied: floats as doubles, and integers in 128 bits.
struct MatrixElement {
  double real;
  U128 integer;
  Origin origin;
};

std::vector<MatrixElement> elements_of(const SpreadMatrix& matrix, bool is_signed) {
  std::vector<MatrixElement> elements(matrix.size());
  for (u32 i = 0; i < matrix.size(); ++i) {
    const auto [bits, origin] = matrix.get(i);
    const double real = is_float(matrix.scalar) ? decode_float(bits, matrix.scalar)
                        : is_signed ? static_cast<double>(sign_extend(bits, matrix.scalar))
                                    : static_cast<double>(bits);
    elements[i] = {real, eval::widened(bits, matrix.scalar, is_signed), origin};
  }
  return elements;
}

// Computes A * B + C. Sums of floats are kept in doubles, and rounded to the result's type once.
u64 multiply_add(const Operation& operation, const Specialized& constants, Registers& registers,
                 const FaultReporter& reporter) {
  using enum spv::CooperativeMatrixOperands;
  const std::vector<Operand>& in = operation.operands;
  const auto has = [&](spv::CooperativeMatrixOperands flag) {
    return in.size() > 3 && (in[3].literal & raw(flag)) != 0;
  };
  const SpreadMatrix left(in[0], constants, registers), right(in[1], constants, registers),
      addend(in[2], constants, registers), result(operation.result, constants, registers);
  const bool gives_floats = is_float(result.scalar);
  if (!gives_floats && (is_float(left.scalar) || is_float(right.scalar) || is_float(addend.scalar)))
    reporter.refuse("a product of float matrices that gives integers cannot be run");
  const std::vector<MatrixElement> a = elements_of(left, has(MatrixASignedComponentsKHR)),
                                   b = elements_of(right, has(MatrixBSignedComponentsKHR)),
                                   c = elements_of(addend, has(MatrixCSignedComponentsKHR));
  const u32 terms = left.columns, columns = right.columns;
  for (u32 i = 0; i < result.size(); ++i) {
    MatrixElement sum = c[i];
    for (u32 k = 0; k < terms; ++k) {
      const MatrixElement &x = a[i / columns * terms + k], &y = b[k * columns + i % columns];
      if (gives_floats) {
        sum.real += x.real * y.real;
      } else {
        sum.integer = sum.integer + eval::wrapping_product(x.integer, y.integer);
      }
      sum.origin = first_origin(sum.origin, first_origin(x.origin, y.origin));
    }
    const u64 bits =
        gives_floats ? eval::encode_canonical(sum.real, result.scalar)
        : has(SaturatingAccumulationKHR)
            ? eval::saturated(sum.integer, result.scalar, has(MatrixResultSignedComponentsKHR))
            : truncate_bits(sum.integer.low, result.scalar);
    result.set(i, {bits, sum.origin});
  }
  return u64{result.size()} * terms / 4;
}

}  // namespace

u64 run_matrix_operation(const Operation& operation, const Specialized& constants, LaneMask active,
                         Registers& registers, AddressSpace& space, FaultReporter& reporter) {
  if (active != LaneMask::first(constants.wave_size()))
    reporter.stop(
        Fault::DivergentBarrier, active.lowest(),
        "this operation on a cooperative matrix needs every lane of the wave to be active");
  for (const u32 lane : Lanes(active)) registers.clear(operation.result, lane, 0);
  if (operation.inst->op == Op::CooperativeMatrixMulAddKHR)
    return multiply_add(operation, constants, registers, reporter);
  load_or_store_matrix(operation, constants, registers, space, reporter);
  return 0;
}

}  // namespace shale::exec
