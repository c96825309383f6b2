// Each of these must give what lanes.cpp gives; a test compares them.
#include "eval/kernels.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace shale::eval {
namespace {

constexpr auto kAlways = [](auto...) { return true; };

template <class T, class Compute, class IsOrdinary>
bool run_lanes(u32* __restrict result, const u32* a, const u32* b, const u32* c, u32 lanes) {
  u32 unusual = 0;
  for (u32 i = 0; i < lanes; ++i) {
    const auto x = std::bit_cast<T>(a[i]), y = std::bit_cast<T>(b[i]), z = std::bit_cast<T>(c[i]);
    const auto value = Compute()(x, y, z);
    if constexpr (std::is_floating_point_v<decltype(value)>) {
      result[i] = std::bit_cast<u32>(static_cast<float>(value));
    } else {
      result[i] = static_cast<u32>(value);
    }
    unusual |= static_cast<u32>(!IsOrdinary()(x, y, z));
  }
  return unusual == 0;
}

template <class T, class Compute, class IsOrdinary = decltype(kAlways)>
Kernel on(Compute /*compute*/, IsOrdinary /*is_ordinary*/ = {}) {
  return run_lanes<T, Compute, IsOrdinary>;
}

Kernel integer_kernel(Op op) {
  const auto shift_fits = [](auto, auto b, auto) { return static_cast<u32>(b) < 32; };
  const auto is_divisor = [](u32, u32 b, u32) { return b != 0; };
  const auto are_positive = [](u32 a, u32 b, u32) { return b != 0 && (a | b) >> 31 == 0; };
  const auto quotient = [](u32 a, u32 b, u32) { return a / std::max(b, 1U); };
  const auto remainder = [](u32 a, u32 b, u32) { return a % std::max(b, 1U); };
  switch (op) {
    case Op::IAdd: return on<u32>([](u32 a, u32 b, u32) { return a + b; });
    case Op::ISub: return on<u32>([](u32 a, u32 b, u32) { return a - b; });
    case Op::IMul: return on<u32>([](u32 a, u32 b, u32) { return a * b; });
    case Op::SNegate: return on<u32>([](u32 a, u32, u32) { return 0 - a; });
    case Op::UDiv: return on<u32>(quotient, is_divisor);
    case Op::UMod: return on<u32>(remainder, is_divisor);
    case Op::SDiv: return on<u32>(quotient, are_positive);
    case Op::SRem:
    case Op::SMod: return on<u32>(remainder, are_positive);
    case Op::ShiftLeftLogical:
      return on<u32>([](u32 a, u32 b, u32) { return a << (b & 31); }, shift_fits);
    case Op::ShiftRightLogical:
      return on<u32>([](u32 a, u32 b, u32) { return a >> (b & 31); }, shift_fits);
    case Op::ShiftRightArithmetic:
      return on<i32>([](i32 a, i32 b, i32) { return a >> (b & 31); }, shift_fits);
    case Op::BitwiseAnd:
    case Op::LogicalAnd: return on<u32>([](u32 a, u32 b, u32) { return a & b; });
    case Op::BitwiseOr:
    case Op::LogicalOr: return on<u32>([](u32 a, u32 b, u32) { return a | b; });
    case Op::BitwiseXor: return on<u32>([](u32 a, u32 b, u32) { return a ^ b; });
    case Op::Not: return on<u32>([](u32 a, u32, u32) { return ~a; });
    case Op::LogicalNot: return on<u32>([](u32 a, u32, u32) { return a == 0; });
    case Op::IEqual:
    case Op::LogicalEqual: return on<u32>([](u32 a, u32 b, u32) { return a == b; });
    case Op::INotEqual:
    case Op::LogicalNotEqual: return on<u32>([](u32 a, u32 b, u32) { return a != b; });
    case Op::ULessThan: return on<u32>([](u32 a, u32 b, u32) { return a < b; });
    case Op::ULessThanEqual: return on<u32>([](u32 a, u32 b, u32) { return a <= b; });
    case Op::UGreaterThan: return on<u32>([](u32 a, u32 b, u32) { return a > b; });
    case Op::UGreaterThanEqual: return on<u32>([](u32 a, u32 b, u32) { return a >= b; });
    case Op::SLessThan: return on<i32>([](i32 a, i32 b, i32) { return a < b; });
    case Op::SLessThanEqual: return on<i32>([](i32 a, i32 b, i32) { return a <= b; });
    case Op::SGreaterThan: return on<i32>([](i32 a, i32 b, i32) { return a > b; });
    case Op::SGreaterThanEqual: return on<i32>([](i32 a, i32 b, i32) { return a >= b; });
    case Op::GlslUMin: return on<u32>([](u32 a, u32 b, u32) { return std::min(a, b); });
    case Op::GlslUMax: return on<u32>([](u32 a, u32 b, u32) { return std::max(a, b); });
    case Op::GlslSMin: return on<i32>([](i32 a, i32 b, i32) { return std::min(a, b); });
    case Op::GlslSMax: return on<i32>([](i32 a, i32 b, i32) { return std::max(a, b); });
    case Op::ConvertSToF: return on<i32>([](i32 a, i32, i32) { return static_cast<float>(a); });
    case Op::ConvertUToF: return on<u32>([](u32 a, u32, u32) { return static_cast<float>(a); });
    default: return nullptr;
  }
}

Kernel float_kernel(Op op) {
  const auto ordered = [](float x, float y, float) { return !std::isunordered(x, y); };
  const auto positive = [](float x, float, float) { return x > 0; };
  const auto whole = [](float x, float, float) {
    return static_cast<i32>(std::fabs(x) < 0x1p31F ? x : 0);
  };
  switch (op) {
    case Op::FAdd: return on<float>([](float x, float y, float) { return x + y; });
    case Op::FSub: return on<float>([](float x, float y, float) { return x - y; });
    case Op::FMul:
    case Op::VectorTimesScalar:
    case Op::MatrixTimesScalar: return on<float>([](float x, float y, float) { return x * y; });
    case Op::FDiv: return on<float>([](float x, float y, float) { return x / y; });
    case Op::FNegate: return on<u32>([](u32 a, u32, u32) { return a ^ 1U << 31; });
    case Op::GlslFAbs: return on<u32>([](u32 a, u32, u32) { return a << 1 >> 1; });
    case Op::FOrdEqual: return on<float>([](float x, float y, float) { return x == y; });
    case Op::FUnordNotEqual: return on<float>([](float x, float y, float) { return x != y; });
    case Op::FOrdLessThan: return on<float>([](float x, float y, float) { return x < y; });
    case Op::FOrdLessThanEqual: return on<float>([](float x, float y, float) { return x <= y; });
    case Op::FOrdGreaterThan: return on<float>([](float x, float y, float) { return x > y; });
    case Op::FOrdGreaterThanEqual: return on<float>([](float x, float y, float) { return x >= y; });
    case Op::ConvertFToS:
      return on<float>(whole, [](float x, float, float) { return std::fabs(x) < 0x1p31F; });
    case Op::ConvertFToU:
      return on<float>(whole, [](float x, float, float) { return x >= 0 && x < 0x1p31F; });
    case Op::GlslFMin:
      return on<float>([](float x, float y, float) { return y < x ? y : x; }, ordered);
    case Op::GlslFMax:
      return on<float>([](float x, float y, float) { return x < y ? y : x; }, ordered);
    case Op::GlslStep:
      return on<float>([](float x, float y, float) { return y < x ? 0.0F : 1.0F; }, ordered);
    case Op::GlslFClamp:
      return on<float>([](float x, float y, float z) { return std::min(std::max(x, y), z); },
                       [](float x, float y, float z) { return !std::isnan(x) && y <= z; });
    case Op::GlslFMix:
      return on<float>([](float x, float y, float z) { return x * (1 - z) + y * z; });
    case Op::GlslFma: return on<float>([](float x, float y, float z) { return std::fma(x, y, z); });
    case Op::GlslFloor: return on<float>([](float x, float, float) { return std::floor(x); });
    case Op::GlslFract: return on<float>([](float x, float, float) { return x - std::floor(x); });
    case Op::GlslSqrt:
      return on<float>([](float x, float, float) { return std::sqrt(x); },
                       [](float x, float, float) { return x >= 0; });
    case Op::GlslInverseSqrt:
      return on<float>([](double x, float, float) { return 1 / std::sqrt(x); }, positive);
    case Op::GlslSin: return on<float>([](double x, float, float) { return std::sin(x); });
    case Op::GlslCos: return on<float>([](double x, float, float) { return std::cos(x); });
    case Op::GlslPow:
      return on<float>([](double x, double y, float) { return std::pow(x, y); }, positive);
    case Op::GlslExp: return on<float>([](double x, float, float) { return std::exp(x); });
    case Op::GlslExp2: return on<float>([](double x, float, float) { return std::exp2(x); });
    case Op::GlslLog:
      return on<float>([](double x, float, float) { return std::log(x); }, positive);
    case Op::GlslLog2:
      return on<float>([](double x, float, float) { return std::log2(x); }, positive);
    default: return nullptr;
  }
}

// Halves go through floats, which have the precision to round + - * / as once.
float from_half(u32 bits) {
  const u32 magnitude = (bits & 0x7FFF) << 13;
  const float value = std::bit_cast<float>(magnitude) * 0x1p112F;
  return std::bit_cast<float>(std::bit_cast<u32>(value) |
                              (magnitude >= 0x7C00U << 13 ? 0x7F800000 : 0) |
                              (bits & 0x8000) << 16);
}

u32 to_half(float value) {
  const u32 bits = std::bit_cast<u32>(value), magnitude = bits << 1 >> 1;
  const u32 normal = (magnitude - (112U << 23) + 0xFFF + (magnitude >> 13 & 1)) >> 13;
  const u32 tiny = std::bit_cast<u32>(std::fabs(value) + 0.5F) - std::bit_cast<u32>(0.5F);
  return (bits >> 31 << 15) | (magnitude > 0x7F800000   ? 0x7E00
                               : magnitude < 113U << 23 ? tiny
                                                        : std::min(normal, 0x7C00U));
}

Kernel half_kernel(Op op) {
  switch (op) {
    case Op::FAdd:
      return on<u32>([](u32 a, u32 b, u32) { return to_half(from_half(a) + from_half(b)); });
    case Op::FSub:
      return on<u32>([](u32 a, u32 b, u32) { return to_half(from_half(a) - from_half(b)); });
    case Op::FMul:
    case Op::VectorTimesScalar:
      return on<u32>([](u32 a, u32 b, u32) { return to_half(from_half(a) * from_half(b)); });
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
    return on<u32>([](u32 a, u32, u32) { return a; });
  if (op == Op::FConvert && operand == Scalar::F16 && result == Scalar::F32)
    return on<u32>([](u32 a, u32, u32) { return from_half(a); });
  if (op == Op::FConvert && operand == Scalar::F32 && result == Scalar::F16)
    return on<float>([](float x, float, float) { return to_half(x); });
  if (operand == Scalar::F16) return half_kernel(op);
  if (!is_word(operand) || !is_word(result)) return nullptr;
  return is_float(operand) ? float_kernel(op) : integer_kernel(op);
}

}  // namespace shale::eval
