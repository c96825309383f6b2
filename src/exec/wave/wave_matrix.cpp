// Cooperative matrices. The whole wave owns one, so its accesses are ordered with the wave's
// others.
#include "exec/wave/wave.h"

namespace shale::exec {
namespace {

struct Extent {
  u32 rows, columns;
};

Extent extent_of(const Specialized& constants, ir::TypeId type) {
  const std::span<const ir::Value> parameters = constants.module().types.parameters(type);
  return {constants.number(parameters[1]), constants.number(parameters[2])};
}

}  // namespace

void Wave::move_matrix(const Operation& operation) {
  const bool writes = operation.inst->op == Op::CooperativeMatrixStoreKHR;
  const std::vector<Operand>& in = operation.operands;
  const Operand& matrix = writes ? in[1] : operation.result;
  const auto [rows, columns] = extent_of(*program_.constants, matrix.type);
  const size_t first = writes ? 2 : 1;
  const u64 layout = get(in[first][0], 0).bits;
  if (layout > 1)
    throw Refusal{"a cooperative matrix in a blocked layout cannot be run",
                  program_.sites[site_].loc, stage_};
  const bool by_column = layout == 1;
  const Datum stride = in.size() > first + 1 ? get(in[first + 1][0], 0) : Datum{},
              base = get(in[0][0], 0);
  if (stride.origin != 0) observe(stride.origin, 0, "is used as an index or an address");

  // The memory may be of another type, and in shared memory each of its scalars has a word.
  const ir::Type pointer = program_.constants->module().types[in[0].type];
  const std::vector<Field>& fields = operation.fields;
  const u32 unit = stored_size(fields.at(0).scalar), size = stored_size(matrix.scalar);
  const u64 spacing = pointer.layout() == ir::LayoutId::None ? std::max(unit, 4U) : unit;
  order_own_accesses();
  for (u32 element = 0; element < rows * columns; ++element) {
    const u32 row = element / columns, column = element % columns, lane = element % size_;
    const u64 start =
        u64{by_column ? column : row} * static_cast<u32>(stride.bits) * unit * fields.size() +
        u64{by_column ? row : column} * size;
    const Place place = matrix[element / size_];
    Datum datum = writes ? get(place, lane) : Datum{};
    const u32 piece = std::min(unit, size);
    for (u32 byte = 0; byte < size; byte += piece) {
      const u64 offset = std::min<u64>(
          static_cast<u32>(base.bits) + (start + byte) / unit * spacing + (start + byte) % unit,
          UINT32_MAX);
      const Field field{0, piece == 1   ? Scalar::U8
                           : piece == 2 ? Scalar::U16
                           : piece == 4 ? Scalar::U32
                                        : Scalar::U64};
      const bool is_bad = base.bits >> 32 >= address::kBadIndex;
      const Location location = locate(
          operation, {is_bad ? base.bits : base.bits >> 32 << 32 | offset, base.origin}, piece, 0);
      if (writes) {
        write(operation, location, field, 0,
              {truncate_bits(datum.bits >> byte * 8, field.scalar), datum.origin});
      } else {
        const Datum part = read(location, field, 0);
        datum = {datum.bits | part.bits << byte * 8,
                 datum.origin != 0 ? datum.origin : part.origin};
      }
    }
    if (!writes) set(place, lane, datum);
  }
  order_own_accesses();
}

void Wave::run_matrix(const Operation& operation) {
  if (active_ != all_) {
    report(Fault::DivergentBarrier, lowest_lane(active_), [] {
      return "this operation on a cooperative matrix needs every lane of the wave to be active";
    });
    throw RunStopped{};
  }
  for (const u32 lane : Lanes(all_)) fill(operation.result, lane, 0);
  if (operation.inst->op != Op::CooperativeMatrixMulAddKHR) return move_matrix(operation);

  using enum spv::CooperativeMatrixOperands;
  const std::vector<Operand>& in = operation.operands;
  const auto has = [&](spv::CooperativeMatrixOperands flag) {
    return in.size() > 3 && (in[3].literal & raw(flag)) != 0;
  };
  const auto [rows, terms] = extent_of(*program_.constants, in[0].type);
  const u32 columns = extent_of(*program_.constants, in[1].type).columns;
  // A long double holds any sum of products of the narrow integers exactly.
  struct Element {
    long double value;
    Origin origin;
  };
  const auto elements = [&](const Operand& matrix, u32 count, bool has_sign) {
    std::vector<Element> list;
    for (u32 i = 0; i < count; ++i) {
      const auto [bits, origin] = get(matrix[i / size_], i % size_);
      list.push_back({is_float(matrix.scalar) ? decode_float(bits, matrix.scalar)
                      : has_sign ? static_cast<long double>(sign_extend(bits, matrix.scalar))
                                 : static_cast<long double>(bits),
                      origin});
    }
    return list;
  };
  const std::vector<Element> a = elements(in[0], rows * terms, has(MatrixASignedComponentsKHR)),
                             b = elements(in[1], terms * columns, has(MatrixBSignedComponentsKHR));
  std::vector<Element> sums = elements(in[2], rows * columns, has(MatrixCSignedComponentsKHR));
  const Scalar scalar = operation.result.scalar;
  const auto most = static_cast<long double>(truncate_bits(~u64{0}, scalar) >>
                                             (has(MatrixResultSignedComponentsKHR) ? 1 : 0));
  steps_ += u64{rows} * columns * terms / 4;
  for (u32 i = 0; i < rows * columns; ++i) {
    Element& sum = sums[i];
    for (u32 k = 0; k < terms; ++k) {
      const Element &x = a[i / columns * terms + k], &y = b[k * columns + i % columns];
      sum = {sum.value + x.value * y.value, sum.origin != 0 ? sum.origin
                                            : x.origin != 0 ? x.origin
                                                            : y.origin};
    }
    if (has(SaturatingAccumulationKHR))
      sum.value = std::clamp(sum.value, has(MatrixResultSignedComponentsKHR) ? -most - 1 : 0, most);
    const u64 bits =
        is_float(scalar)
            ? encode_float(static_cast<double>(sum.value), scalar)
            : truncate_bits(static_cast<u64>(static_cast<__int128>(sum.value)), scalar);
    set(operation.result[i / size_], i % size_, {bits, sum.origin});
  }
}

}  // namespace shale::exec
