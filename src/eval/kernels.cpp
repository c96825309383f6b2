// Each kernel must give the same bits as `evaluate_lane`; tests/kernels_test.cpp compares them.
#include "eval/kernels.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <span>
#include <type_traits>

#include "base/attributes.h"
#include "eval/elementary.h"
#include "eval/nan.h"

namespace shale::eval {
namespace {

constexpr auto kAlwaysOrdinary = [](auto) { return true; };

// The number of operands that a lambda takes.
template <class Function, class T>
constexpr u32 kArity = std::is_invocable_v<Function, T>      ? 1
                       : std::is_invocable_v<Function, T, T> ? 2
                                                             : 3;

template <class Function, class T>
auto call_with_operands(T x, T y, T z) {
  if constexpr (kArity<Function, T> == 1) {
    return Function()(x);
  } else if constexpr (kArity<Function, T> == 2) {
    return Function()(x, y);
  } else {
    return Function()(x, y, z);
  }
}

// Replaces the NaNs that the processor chose by those that eval/nan.h prescribes.
SHALE_COLD void choose_nans(u32* result, Scalar result_format, std::span<const u32* const> operands,
                            Scalar operand_format, u32 lanes) {
  for (u32 lane = 0; lane < lanes; ++lane) {
    if (!is_nan({result_format, result[lane]})) continue;
    std::array<Lane, 3> values;
    for (size_t i = 0; i < operands.size(); ++i) values[i] = {operand_format, operands[i][lane]};
    result[lane] = static_cast<u32>(nan_result(values, result_format));
  }
}

// A half, in the low bits of a word.
enum class Half : u32 {};

template <class T>
constexpr Scalar kFormatOf = std::is_same_v<T, Half>    ? Scalar::F16
                             : std::is_same_v<T, float> ? Scalar::F32
                                                        : Scalar::U32;

// The loop has no branch and no early exit, so that the compiler can vectorize it.
template <class T, class Compute, class IsOrdinary>
bool run_lanes(u32* __restrict result, const u32* a, const u32* b, const u32* c, u32 lanes) {
  using Result = decltype(call_with_operands<Compute, T>({}, {}, {}));
  u32 unusual = 0, nans = 0;
  for (u32 i = 0; i < lanes; ++i) {
    const auto x = std::bit_cast<T>(a[i]), y = std::bit_cast<T>(b[i]), z = std::bit_cast<T>(c[i]);
    const Result value = call_with_operands<Compute>(x, y, z);
    if constexpr (std::is_floating_point_v<Result>) {
      const auto rounded = static_cast<float>(value);
      result[i] = std::bit_cast<u32>(rounded);
      nans |= -static_cast<u32>(std::isnan(rounded));
    } else {
      result[i] = static_cast<u32>(value);
      if constexpr (std::is_same_v<Result, Half>)
        nans |= static_cast<u32>((result[i] & 0x7FFF) > 0x7C00);
    }
    unusual |= static_cast<u32>(!call_with_operands<IsOrdinary>(x, y, z));
  }
  if (nans != 0) {
    const u32* operands[] = {a, b, c};
    choose_nans(result, std::is_same_v<Result, Half> ? Scalar::F16 : Scalar::F32,
                {operands, kArity<Compute, T>}, kFormatOf<T>, lanes);
  }
  return unusual == 0;
}

// Makes a kernel from a lambda for one lane, whose operands are of the type T. `is_ordinary` says
// whether the lambda's result is correct and defined for the given operands.
template <class T, class Compute, class IsOrdinary = decltype(kAlwaysOrdinary)>
Kernel on(Compute /*compute*/, IsOrdinary /*is_ordinary*/ = {}) {
  return run_lanes<T, Compute, IsOrdinary>;
}

template <Op op>
constexpr auto kElementary = [](float x) { return elementary_float<op>(x); };

Kernel integer_kernel(Op op) {
  const auto shift_fits = [](auto, auto b) { return static_cast<u32>(b) < 32; };
  const auto is_divisor = [](u32, u32 b) { return b != 0; };
  const auto are_positive = [](u32 a, u32 b) { return b != 0 && (a | b) >> 31 == 0; };
  const auto quotient = [](u32 a, u32 b) { return a / std::max(b, 1U); };
  const auto remainder = [](u32 a, u32 b) { return a % std::max(b, 1U); };
  switch (op) {
    case Op::IAdd: return on<u32>([](u32 a, u32 b) { return a + b; });
    case Op::ISub: return on<u32>([](u32 a, u32 b) { return a - b; });
    case Op::IMul: return on<u32>([](u32 a, u32 b) { return a * b; });
    case Op::SNegate: return on<u32>([](u32 a) { return 0 - a; });
    case Op::UDiv: return on<u32>(quotient, is_divisor);
    case Op::UMod: return on<u32>(remainder, is_divisor);
    case Op::SDiv: return on<u32>(quotient, are_positive);
    case Op::SRem:
    case Op::SMod: return on<u32>(remainder, are_positive);
    case Op::ShiftLeftLogical:
      return on<u32>([](u32 a, u32 b) { return a << (b & 31); }, shift_fits);
    case Op::ShiftRightLogical:
      return on<u32>([](u32 a, u32 b) { return a >> (b & 31); }, shift_fits);
    case Op::ShiftRightArithmetic:
      return on<i32>([](i32 a, i32 b) { return a >> (b & 31); }, shift_fits);
    case Op::BitwiseAnd:
    case Op::LogicalAnd: return on<u32>([](u32 a, u32 b) { return a & b; });
    case Op::BitwiseOr:
    case Op::LogicalOr: return on<u32>([](u32 a, u32 b) { return a | b; });
    case Op::BitwiseXor: return on<u32>([](u32 a, u32 b) { return a ^ b; });
    case Op::Not: return on<u32>([](u32 a) { return ~a; });
    case Op::LogicalNot: return on<u32>([](u32 a) { return a == 0; });
    case Op::IEqual:
    case Op::LogicalEqual: return on<u32>([](u32 a, u32 b) { return a == b; });
    case Op::INotEqual:
    case Op::LogicalNotEqual: return on<u32>([](u32 a, u32 b) { return a != b; });
    case Op::ULessThan: return on<u32>([](u32 a, u32 b) { return a < b; });
    case Op::ULessThanEqual: return on<u32>([](u32 a, u32 b) { return a <= b; });
    case Op::UGreaterThan: return on<u32>([](u32 a, u32 b) { return a > b; });
    case Op::UGreaterThanEqual: return on<u32>([](u32 a, u32 b) { return a >= b; });
    case Op::SLessThan: return on<i32>([](i32 a, i32 b) { return a < b; });
    case Op::SLessThanEqual: return on<i32>([](i32 a, i32 b) { return a <= b; });
    case Op::SGreaterThan: return on<i32>([](i32 a, i32 b) { return a > b; });
    case Op::SGreaterThanEqual: return on<i32>([](i32 a, i32 b) { return a >= b; });
    case Op::GlslUMin: return on<u32>([](u32 a, u32 b) { return std::min(a, b); });
    case Op::GlslUMax: return on<u32>([](u32 a, u32 b) { return std::max(a, b); });
    case Op::GlslSMin: return on<i32>([](i32 a, i32 b) { return std::min(a, b); });
    case Op::GlslSMax: return on<i32>([](i32 a, i32 b) { return std::max(a, b); });
    case Op::ConvertSToF: return on<i32>([](i32 a) { return static_cast<float>(a); });
    case Op::ConvertUToF: return on<u32>([](u32 a) { return static_cast<float>(a); });
    default: return nullptr;
  }
}

Kernel float_kernel(Op op) {
  const auto ordered = [](float x, float y) { return !std::isunordered(x, y); };
  const auto positive = [](float x) { return x > 0; };
  const auto whole = [](float x) { return static_cast<i32>(std::fabs(x) < 0x1p31F ? x : 0); };
  switch (op) {
    case Op::FAdd: return on<float>([](float x, float y) { return x + y; });
    case Op::FSub: return on<float>([](float x, float y) { return x - y; });
    case Op::FMul:
    case Op::VectorTimesScalar:
    case Op::MatrixTimesScalar: return on<float>([](float x, float y) { return x * y; });
    case Op::FDiv: return on<float>([](float x, float y) { return x / y; });
    case Op::FNegate: return on<u32>([](u32 a) { return a ^ 1U << 31; });
    case Op::GlslFAbs: return on<u32>([](u32 a) { return a << 1 >> 1; });
    case Op::FOrdEqual: return on<float>([](float x, float y) { return x == y; });
    case Op::FUnordNotEqual: return on<float>([](float x, float y) { return x != y; });
    case Op::FOrdLessThan: return on<float>([](float x, float y) { return x < y; });
    case Op::FOrdLessThanEqual: return on<float>([](float x, float y) { return x <= y; });
    case Op::FOrdGreaterThan: return on<float>([](float x, float y) { return x > y; });
    case Op::FOrdGreaterThanEqual: return on<float>([](float x, float y) { return x >= y; });
    case Op::ConvertFToS: return on<float>(whole, [](float x) { return std::fabs(x) < 0x1p31F; });
    case Op::ConvertFToU: return on<float>(whole, [](float x) { return x >= 0 && x < 0x1p31F; });
    case Op::GlslFMin: return on<float>([](float x, float y) { return y < x ? y : x; }, ordered);
    case Op::GlslFMax: return on<float>([](float x, float y) { return x < y ? y : x; }, ordered);
    case Op::GlslStep:
      return on<float>([](float x, float y) { return y < x ? 0.0F : 1.0F; }, ordered);
    case Op::GlslFClamp:
      return on<float>([](float x, float y, float z) { return std::min(std::max(x, y), z); },
                       [](float x, float y, float z) { return !std::isnan(x) && y <= z; });
    case Op::GlslFMix:
      return on<float>([](float x, float y, float z) { return x * (1 - z) + y * z; });
    case Op::GlslFma: return on<float>([](float x, float y, float z) { return std::fma(x, y, z); });
    case Op::GlslFloor: return on<float>([](float x) { return std::floor(x); });
    case Op::GlslFract: return on<float>([](float x) { return x - std::floor(x); });
    case Op::GlslSqrt:
      return on<float>([](float x) { return std::sqrt(x); }, [](float x) { return x >= 0; });
    case Op::GlslInverseSqrt: return on<float>([](double x) { return 1 / std::sqrt(x); }, positive);
    case Op::GlslSin: return on<float>(kElementary<Op::GlslSin>);
    case Op::GlslCos: return on<float>(kElementary<Op::GlslCos>);
    case Op::GlslExp: return on<float>(kElementary<Op::GlslExp>);
    case Op::GlslExp2: return on<float>(kElementary<Op::GlslExp2>);
    case Op::GlslLog: return on<float>(kElementary<Op::GlslLog>, positive);
    case Op::GlslLog2: return on<float>(kElementary<Op::GlslLog2>, positive);
    case Op::GlslPow:
      return on<float>([](float x, float y) { return elementary_float<Op::GlslPow>(x, y); },
                       positive);
    default: return nullptr;
  }
}

// Arithmetic on halves is done in floats. A float has more than twice the precision, so rounding
// twice gives the same result as rounding once.
float from_half(Half half) {
  const u32 bits = raw(half), magnitude = (bits & 0x7FFF) << 13;
  const float value = std::bit_cast<float>(magnitude) * 0x1p112F;
  return std::bit_cast<float>(std::bit_cast<u32>(value) |
                              (magnitude >= 0x7C00U << 13 ? 0x7F800000 : 0) |
                              (bits & 0x8000) << 16);
}

Half to_half(float value) {
  const u32 bits = std::bit_cast<u32>(value), magnitude = bits << 1 >> 1;
  const u32 normal = (magnitude - (112U << 23) + 0xFFF + (magnitude >> 13 & 1)) >> 13;
  const u32 tiny = std::bit_cast<u32>(std::fabs(value) + 0.5F) - std::bit_cast<u32>(0.5F);
  return Half{(bits >> 31 << 15) | (magnitude > 0x7F800000   ? 0x7E00
                                    : magnitude < 113U << 23 ? tiny
                                                             : std::min(normal, 0x7C00U))};
}

Kernel half_kernel(Op op) {
  switch (op) {
    case Op::FAdd:
      return on<Half>([](Half a, Half b) { return to_half(from_half(a) + from_half(b)); });
    case Op::FSub:
      return on<Half>([](Half a, Half b) { return to_half(from_half(a) - from_half(b)); });
    case Op::FMul:
    case Op::VectorTimesScalar:
      return on<Half>([](Half a, Half b) { return to_half(from_half(a) * from_half(b)); });
    default: return nullptr;
  }
}

}  // namespace

Kernel find_kernel(Op op, Scalar operand, Scalar result) {
  const auto is_word = [](Scalar scalar) {
    return scalar == Scalar::Bool || bit_width(scalar) == 32;
  };
  if (op == Op::Select && bit_width(result) <= 32)
    return on<u32>([](u32 a, u32 b, u32 c) { return a != 0 ? b : c; });
  if (op == Op::UConvert && bit_width(operand) < 32 && is_word(result))
    return on<u32>([](u32 a) { return a; });
  if (op == Op::FConvert && operand == Scalar::F16 && result == Scalar::F32)
    return on<Half>([](Half a) { return from_half(a); });
  if (op == Op::FConvert && operand == Scalar::F32 && result == Scalar::F16)
    return on<float>([](float x) { return to_half(x); });
  if (operand == Scalar::F16) return half_kernel(op);
  if (!is_word(operand) || !is_word(result)) return nullptr;
  return is_float(operand) ? float_kernel(op) : integer_kernel(op);
}

}  // namespace shale::eval
