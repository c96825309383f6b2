// The operations that mix the components of their operands, such as dot products and packing. The
// others are passed to `evaluate_lane`, one component at a time.
#include "eval/evaluate.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "eval/nan.h"
#include "eval/wide_integers.h"

namespace shale::eval {
namespace {

using Reals = std::array<double, Numbers::kCapacity>;

Reals decode(const Numbers& numbers) {
  Reals reals{};
  for (u32 i = 0; i < numbers.size(); ++i) reals[i] = decode_float(numbers.bits[i], numbers.scalar);
  return reals;
}

// Arithmetic that rounds every step, as a GPU without fused operations does.
struct Rounding {
  double operator()(double value) const {
    return decode_float(encode_float(value, format), format);
  }

  double dot(const Reals& a, const Reals& b, size_t count) const {
    double sum = (*this)(a[0] * b[0]);
    for (size_t i = 1; i < count; ++i) sum = (*this)(sum + (*this)(a[i] * b[i]));
    return sum;
  }

  Scalar format;
};

double determinant(const Reals& matrix, u32 size);

double cofactor(const Reals& matrix, u32 size, u32 column, u32 row) {
  Reals minor{};
  u32 count = 0;
  for (u32 i = 0; i < size * size; ++i) {
    if (i / size != column && i % size != row) minor[count++] = matrix[i];
  }
  return ((column + row) % 2 == 0 ? 1 : -1) * determinant(minor, size - 1);
}

double determinant(const Reals& matrix, u32 size) {
  if (size == 1) return matrix[0];
  double sum = 0;
  for (u32 row = 0; row < size; ++row) sum += matrix[row] * cofactor(matrix, size, 0, row);
  return sum;
}

// Dot and matrix products. Each product and each sum is rounded, in the same order as in the
// executor.
Status sums_of_products(Op op, std::span<const Numbers> in, Numbers& result) {
  const auto apply = [&](Op step, Lane a, Lane b = {}) {
    Lane value{result.scalar};
    const Lane operands[] = {a, b};
    evaluate_lane(step, {operands, step == Op::FConvert ? 1U : 2U}, value);
    return value;
  };
  const auto component = [&](size_t operand, u32 index) {
    const Lane value{in[operand].scalar, in[operand].bits[index]};
    return value.scalar == result.scalar ? value : apply(Op::FConvert, value);
  };
  const u32 rows = op == Op::MatrixTimesVector || op == Op::MatrixTimesMatrix ? in[0].rows : 1;
  const u32 terms = in[0].size() / rows;
  for (u32 i = 0; i < result.size(); ++i) {
    Lane sum;
    for (u32 k = 0; k < terms; ++k) {
      const Lane product =
          apply(Op::FMul, component(0, k * rows + i % rows), component(1, i / rows * terms + k));
      sum = k == 0 ? product : apply(Op::FAdd, sum, product);
    }
    result.bits[i] = (in.size() > 2 ? apply(Op::FAdd, sum, component(2, 0)) : sum).bits;
  }
  return Status::Defined;
}

Status transpose(Op /*op*/, std::span<const Numbers> in, Numbers& result) {
  const Numbers matrix = in[0];
  for (u32 i = 0; i < result.size(); ++i)
    result.bits[i] = matrix.bits[i % result.rows * matrix.rows + i / result.rows];
  return Status::Defined;
}

u64 nan_from_any_component(std::span<const Numbers> operands, Scalar format) {
  std::vector<Lane> components;
  for (const Numbers& operand : operands) {
    for (u32 i = 0; i < operand.size(); ++i)
      components.push_back({operand.scalar, operand.bits[i]});
  }
  return nan_result(components, format);
}

Status linear_algebra(Op op, std::span<const Numbers> in, Numbers& result) {
  const Rounding round{result.scalar};
  Reals a = decode(in[0]);
  const Reals b = decode(in[in.size() > 1 ? 1 : 0]), c = decode(in.back());
  const u32 n = in[0].rows;
  const auto each = [&](auto component, bool defined = true) {
    for (u32 i = 0; i < result.size(); ++i) {
      const double value = component(i);
      result.bits[i] = std::isnan(value) ? nan_from_any_component(in, result.scalar)
                                         : encode_float(value, result.scalar);
    }
    return defined ? Status::Defined : Status::UndefinedValue;
  };
  switch (op) {
    case Op::OuterProduct: return each([&](u32 i) { return a[i % n] * b[i / n]; });
    case Op::GlslDeterminant: return each([&](u32) { return determinant(a, n); });
    case Op::GlslMatrixInverse: {
      const double scale = determinant(a, n);
      return each([&](u32 i) { return cofactor(a, n, i % n, i / n) / scale; }, scale != 0);
    }
    case Op::GlslDistance:
      for (u32 i = 0; i < n; ++i) a[i] = round(a[i] - b[i]);
      [[fallthrough]];
    case Op::GlslLength: return each([&](u32) { return std::sqrt(round.dot(a, a, n)); });
    case Op::GlslNormalize: {
      const double length = std::sqrt(round.dot(a, a, n));
      return each([&](u32 i) { return a[i] / length; }, length != 0);
    }
    case Op::GlslCross:
      return each([&](u32 i) {
        return round(a[(i + 1) % 3] * b[(i + 2) % 3]) - round(b[(i + 1) % 3] * a[(i + 2) % 3]);
      });
    case Op::GlslFaceForward:
      return each([&](u32 i) { return round.dot(c, b, n) < 0 ? a[i] : -a[i]; });
    case Op::GlslReflect:
      return each([&](u32 i) { return a[i] - round(2 * round.dot(b, a, n) * b[i]); });
    default: {  // Refract
      const double eta = c[0], cosine = round.dot(b, a, n);
      const double k = 1 - eta * eta * (1 - cosine * cosine);
      return each(
          [&](u32 i) { return k < 0 ? 0 : eta * a[i] - (eta * cosine + std::sqrt(k)) * b[i]; });
    }
  }
}

// Reinterprets the bits of `in` as the components of `result`. Lower components take lower bits.
Status regroup_bits(const Numbers& in, Numbers& result) {
  const u32 from = bit_width(in.scalar), to = bit_width(result.scalar), step = std::gcd(from, to);
  if (from == 0 || to == 0 || from * in.size() != to * result.size()) return Status::NotEvaluated;
  std::fill_n(result.bits.begin(), result.size(), 0);
  for (u32 bit = 0; bit < from * in.size(); bit += step) {
    result.bits[bit / to] |=
        truncate_bits(in.bits[bit / from] >> bit % from << bit % to, result.scalar);
  }
  return Status::Defined;
}

// Returns the integer that stands for 1.0 in a normalized component of the type `field`.
double field_scale(Scalar field) {
  return static_cast<double>(truncate_bits(~u64{0}, field) >> (is_signed(field) ? 1 : 0));
}

// `field` is the type of one packed component: F16, or an integer that holds a normalized number.
template <Scalar field>
Status pack(Op /*op*/, std::span<const Numbers> operands, Numbers& result) {
  const Numbers& in = operands[0];
  Numbers fields{field, in.rows, 1, {}};
  Status status = Status::Defined;
  for (u32 i = 0; i < in.rows; ++i) {
    const double value = decode_float(in.bits[i], in.scalar);
    if (field == Scalar::F16) {
      fields.bits[i] = std::isnan(value) ? nan_result({{{in.scalar, in.bits[i]}}}, field)
                                         : encode_float(value, field);
    } else if (std::isnan(value)) {
      status = Status::UndefinedValue;
    } else {
      const double scaled = Rounding{in.scalar}(
          std::clamp(value, is_signed(field) ? -1.0 : 0.0, 1.0) * field_scale(field));
      fields.bits[i] = truncate_bits(static_cast<u64>(std::llrint(scaled)), field);
    }
  }
  return std::max(status, regroup_bits(fields, result));
}

template <Scalar field>
Status unpack(Op /*op*/, std::span<const Numbers> operands, Numbers& result) {
  const Numbers& in = operands[0];
  Numbers fields{field, result.rows, 1, {}};
  const Status status = regroup_bits(in, fields);
  for (u32 i = 0; i < result.rows; ++i) {
    const u64 bits = fields.bits[i];
    const double whole = is_signed(field) ? static_cast<double>(sign_extend(bits, field))
                                          : static_cast<double>(bits);
    const double value = field == Scalar::F16 ? decode_float(bits, field)
                                              : std::max(whole / field_scale(field), -1.0);
    result.bits[i] = std::isnan(value) ? nan_result({{{field, bits}}}, result.scalar)
                                       : encode_float(value, result.scalar);
  }
  return status;
}

// The integer dot products. A scalar operand is a packed vector of four bytes.
Status integer_dot(Op op, std::span<const Numbers> in, Numbers& result) {
  const bool first_signed = op != Op::UDot && op != Op::UDotAccSat,
             second_signed = op == Op::SDot || op == Op::SDotAccSat;
  const auto component = [](const Numbers& vector, u32 index, bool sign) {
    const Scalar scalar = vector.rows == 1 ? Scalar::U8 : vector.scalar;
    const u64 bits = vector.rows == 1 ? vector.bits[0] >> index * 8 & 0xFF : vector.bits[index];
    return widened(bits, scalar, sign);
  };
  U128 sum;
  for (u32 i = 0; i < (in[0].rows == 1 ? 4 : in[0].rows); ++i)
    sum = sum +
          wrapping_product(component(in[0], i, first_signed), component(in[1], i, second_signed));
  result.bits[0] = in.size() > 2
                       ? saturated(sum + widened(in[2].bits[0], result.scalar, first_signed),
                                   result.scalar, first_signed)
                       : truncate_bits(sum.low, result.scalar);
  return Status::Defined;
}

// Evaluates each component on its own. A scalar operand is used for every component.
Status by_component(Op op, std::span<const Numbers> in, Numbers& result) {
  std::array<Lane, 4> lanes;
  if (in.size() > lanes.size()) return Status::NotEvaluated;
  Status status = Status::Defined;
  for (u32 i = 0; i < result.size() && status != Status::NotEvaluated; ++i) {
    for (size_t k = 0; k < in.size(); ++k)
      lanes[k] = {in[k].scalar, in[k].bits[i < in[k].size() ? i : 0]};
    Lane lane{result.scalar};
    status = std::max(status, evaluate_lane(op, {lanes.data(), in.size()}, lane));
    result.bits[i] = lane.bits;
  }
  return status;
}

Status any_or_all(Op op, std::span<const Numbers> in, Numbers& result) {
  const auto set = std::count(in[0].bits.begin(), in[0].bits.begin() + in[0].size(), 1);
  result.bits[0] = (op == Op::Any ? set != 0 : set == in[0].size()) ? 1 : 0;
  return Status::Defined;
}

using Evaluator = Status (*)(Op op, std::span<const Numbers> in, Numbers& result);

Evaluator evaluator_of(Op op) {
  switch (op) {
    case Op::Dot:
    case Op::VectorTimesMatrix:
    case Op::MatrixTimesVector:
    case Op::MatrixTimesMatrix:
    case Op::FDot2MixAcc32VALVE:
    case Op::FDot2MixAcc16VALVE:
    case Op::FDot4MixAcc32VALVE: return sums_of_products;
    case Op::Transpose: return transpose;
    case Op::OuterProduct:
    case Op::GlslDeterminant:
    case Op::GlslMatrixInverse:
    case Op::GlslDistance:
    case Op::GlslLength:
    case Op::GlslNormalize:
    case Op::GlslCross:
    case Op::GlslFaceForward:
    case Op::GlslReflect:
    case Op::GlslRefract: return linear_algebra;
    case Op::Any:
    case Op::All: return any_or_all;
    case Op::SDot:
    case Op::UDot:
    case Op::SUDot:
    case Op::SDotAccSat:
    case Op::UDotAccSat:
    case Op::SUDotAccSat: return integer_dot;
    case Op::Bitcast:
    case Op::GlslPackDouble2x32:
    case Op::GlslUnpackDouble2x32:
      return [](Op, std::span<const Numbers> in, Numbers& result) {
        return regroup_bits(in[0], result);
      };
    case Op::GlslPackHalf2x16: return pack<Scalar::F16>;
    case Op::GlslPackSnorm2x16: return pack<Scalar::I16>;
    case Op::GlslPackUnorm2x16: return pack<Scalar::U16>;
    case Op::GlslPackSnorm4x8: return pack<Scalar::I8>;
    case Op::GlslPackUnorm4x8: return pack<Scalar::U8>;
    case Op::GlslUnpackHalf2x16: return unpack<Scalar::F16>;
    case Op::GlslUnpackSnorm2x16: return unpack<Scalar::I16>;
    case Op::GlslUnpackUnorm2x16: return unpack<Scalar::U16>;
    case Op::GlslUnpackSnorm4x8: return unpack<Scalar::I8>;
    case Op::GlslUnpackUnorm4x8: return unpack<Scalar::U8>;
    default: return by_component;
  }
}

}  // namespace

bool combines_components(Op op) { return evaluator_of(op) != by_component; }

Status evaluate(Op op, std::span<const Numbers> operands, Numbers& result) {
  return operands.empty() ? Status::NotEvaluated : evaluator_of(op)(op, operands, result);
}

}  // namespace shale::eval
