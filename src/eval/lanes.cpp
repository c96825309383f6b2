// The operations that work component by component.
#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <optional>
#include <span>

#include "base/wide.h"
#include "eval/elementary.h"
#include "eval/evaluate.h"
#include "eval/nan.h"

namespace shale::eval {
namespace {

u64 reverse_bits(u64 bits, u32 width) {
  u64 reversed = 0;
  for (u32 i = 0; i < width; ++i) reversed = reversed << 1 | (bits >> i & 1);
  return reversed;
}

u64 highest_bit(u64 bits) { return static_cast<u64>(63 - std::countl_zero(bits)); }

Status signed_division(Op op, i64 a, i64 b, Scalar scalar, u64& out) {
  const bool overflows = b == -1 && a != 0 && truncate_bits(static_cast<u64>(a) << 1, scalar) == 0;
  if (b == 0 || overflows) {
    out = op == Op::SDiv && b == 0 ? truncate_bits(~u64{0}, scalar) >> 1 : static_cast<u64>(a);
    return Status::UndefinedBehaviour;
  }
  const i64 remainder = a % b;
  if (op == Op::SDiv) {
    out = static_cast<u64>(a / b);
    return Status::Defined;
  }
  const bool takes_divisor_sign = op == Op::SMod && remainder != 0 && (remainder < 0) != (b < 0);
  out = static_cast<u64>(takes_divisor_sign ? remainder + b : remainder);
  // Vulkan leaves the remainder of a negative operand undefined, and GPUs do differ.
  return a < 0 || b < 0 ? Status::UndefinedValue : Status::Defined;
}

Status bit_field(Op op, std::span<const Lane> in, u64& out) {
  const u64 offset = in[in.size() - 2].bits, count = in.back().bits;
  const u32 width = bit_width(in[0].scalar);
  if (offset > width || count > width - offset) return Status::UndefinedValue;
  if (count == 0) {
    out = op == Op::BitFieldInsert ? in[0].bits : 0;
    return Status::Defined;
  }
  const u64 mask = ~u64{0} >> (64 - count);
  if (op == Op::BitFieldInsert) {
    out = (in[0].bits & ~(mask << offset)) | (in[1].bits & mask) << offset;
  } else {
    out = in[0].bits >> offset & mask;
    if (op == Op::BitFieldSExtract && (out >> (count - 1)) != 0) out |= ~mask;
  }
  return Status::Defined;
}

// Rounds once: going through a double would round a 64-bit integer twice.
template <class Integer>
u64 integer_to_float(Integer value, Scalar format) {
  return encode_float(
      format == Scalar::F32 ? static_cast<float>(value) : static_cast<double>(value), format);
}

Status integer_lane(Op op, std::span<const Lane> in, Scalar result, u64& out) {
  const Scalar scalar = in[0].scalar;
  const Lane second = in.size() > 1 ? in[1] : in[0];
  const u64 a = in[0].bits, b = second.bits, c = in.back().bits;
  const i64 sa = sign_extend(a, scalar), sb = sign_extend(b, second.scalar);
  const i64 sc = sign_extend(c, in.back().scalar);
  const auto give = [&](auto value, bool defined = true) {
    out = static_cast<u64>(value);
    return defined ? Status::Defined : Status::UndefinedValue;
  };
  const u32 width = bit_width(scalar);
  switch (op) {
    case Op::IAdd: return give(a + b);
    case Op::ISub: return give(a - b);
    case Op::MatrixTimesScalar:  // a cooperative matrix
    case Op::IMul: return give(a * b);
    case Op::SNegate: return give(0 - a);
    case Op::UDiv:
    case Op::UMod:
      out = b == 0 ? ~u64{0} : op == Op::UDiv ? a / b : a % b;
      return b == 0 ? Status::UndefinedBehaviour : Status::Defined;
    case Op::SDiv:
    case Op::SRem:
    case Op::SMod: return signed_division(op, sa, sb, scalar, out);
    case Op::ShiftLeftLogical: return give(a << b % width, b < width);
    case Op::ShiftRightLogical: return give(a >> b % width, b < width);
    case Op::ShiftRightArithmetic: return give(sa >> b % width, b < width);
    case Op::BitwiseAnd:
    case Op::LogicalAnd: return give(a & b);
    case Op::BitwiseOr:
    case Op::LogicalOr: return give(a | b);
    case Op::BitwiseXor: return give(a ^ b);
    case Op::Not:
    case Op::LogicalNot: return give(~a);
    case Op::IEqual:
    case Op::LogicalEqual: return give(a == b);
    case Op::INotEqual:
    case Op::LogicalNotEqual: return give(a != b);
    case Op::ULessThan: return give(a < b);
    case Op::ULessThanEqual: return give(a <= b);
    case Op::UGreaterThan: return give(a > b);
    case Op::UGreaterThanEqual: return give(a >= b);
    case Op::SLessThan: return give(sa < sb);
    case Op::SLessThanEqual: return give(sa <= sb);
    case Op::SGreaterThan: return give(sa > sb);
    case Op::SGreaterThanEqual: return give(sa >= sb);
    case Op::Select: return give(a != 0 ? b : c);
    case Op::UConvert: return give(a);
    case Op::SConvert: return give(sa);
    case Op::ConvertSToF: return give(integer_to_float(sa, result));
    case Op::ConvertUToF: return give(integer_to_float(a, result));
    case Op::BitCount: return give(std::popcount(a));
    case Op::BitReverse: return give(reverse_bits(a, width));
    case Op::BitFieldInsert:
    case Op::BitFieldSExtract:
    case Op::BitFieldUExtract: return bit_field(op, in, out);
    case Op::BitcastExtractEXT: return give(a >> b % width, b + bit_width(result) <= width);
    case Op::GlslSAbs: return give(sa < 0 ? 0 - a : a);
    case Op::GlslSSign: return give(std::clamp<i64>(sa, -1, 1));
    case Op::GlslUMin: return give(std::min(a, b));
    case Op::GlslUMax: return give(std::max(a, b));
    case Op::GlslSMin: return give(std::min(sa, sb));
    case Op::GlslSMax: return give(std::max(sa, sb));
    case Op::GlslUClamp: return give(std::min(std::max(a, b), c), b <= c);
    case Op::GlslSClamp: return give(std::min(std::max(sa, sb), sc), sb <= sc);
    case Op::GlslFindILsb: return give(a == 0 ? -1 : std::countr_zero(a));
    case Op::GlslFindUMsb: return give(highest_bit(a));
    case Op::GlslFindSMsb: return give(highest_bit(static_cast<u64>(sa < 0 ? ~sa : sa)));
    default: return Status::NotEvaluated;
  }
}

std::optional<bool> float_predicate(Op op, double x, double y) {
  switch (op) {
    case Op::FOrdEqual: return x == y;
    case Op::FUnordNotEqual: return x != y;
    case Op::FOrdNotEqual: return std::islessgreater(x, y);
    case Op::FUnordEqual: return !std::islessgreater(x, y);
    case Op::FOrdLessThan: return x < y;
    case Op::FOrdLessThanEqual: return x <= y;
    case Op::FOrdGreaterThan: return x > y;
    case Op::FOrdGreaterThanEqual: return x >= y;
    case Op::FUnordLessThan: return !(x >= y);
    case Op::FUnordLessThanEqual: return !(x > y);
    case Op::FUnordGreaterThan: return !(x <= y);
    case Op::FUnordGreaterThanEqual: return !(x < y);
    case Op::IsNan: return std::isnan(x);
    case Op::IsInf: return std::isinf(x);
    default: return std::nullopt;
  }
}

Status float_to_integer(double x, bool sign, Scalar result, u64& out) {
  const double whole = std::trunc(x);
  const double limit = std::ldexp(1.0, static_cast<int>(bit_width(result)) - (sign ? 1 : 0));
  if (whole >= 0 && whole < 0x1p64) out = static_cast<u64>(whole);
  if (whole < 0 && whole >= -0x1p63) out = static_cast<u64>(static_cast<i64>(whole));
  return whole < limit && whole >= (sign ? -limit : 0) ? Status::Defined : Status::UndefinedValue;
}

// These prefer a number to a NaN, and put -0 below +0. C's fmin and fmax may return either zero.
double least_number(double x, double y) {
  return std::isnan(x) || y < x || (y == x && std::signbit(y)) ? y : x;
}
double greatest_number(double x, double y) { return -least_number(-x, -y); }

// Works in doubles and rounds each step to the operands' format. For + - * / and sqrt, that is the
// same as computing in that format.
Status float_lane(Op op, std::span<const Lane> in, Scalar result, u64& out) {
  const Scalar format = in[0].scalar;
  const double x = decode_float(in[0].bits, format);
  const double y = in.size() > 1 ? decode_float(in[1].bits, format) : x;
  const double z = in.size() > 2 ? decode_float(in[2].bits, format) : y;
  const auto rounded = [&](double value) {
    return decode_float(encode_float(value, format), format);
  };
  const auto give = [&](double value, bool defined = true) {
    out = std::isnan(value) ? nan_result(in, result) : encode_float(value, result);
    return defined ? Status::Defined : Status::UndefinedValue;
  };
  const auto elementary = [&](bool defined = true) {
    return give(elementary_function(op, x, y, result), defined);
  };
  const bool ordered = !std::isnan(x) && !std::isnan(y) && !std::isnan(z);
  const u64 magnitude_mask = truncate_bits(~u64{0}, format) >> 1;
  switch (op) {
    case Op::FAdd: return give(x + y);
    case Op::FSub: return give(x - y);
    case Op::FMul:
    case Op::VectorTimesScalar:
    case Op::MatrixTimesScalar: return give(x * y);
    case Op::FDiv: return give(x / y);
    case Op::FMod: return give(x - rounded(y * std::floor(rounded(x / y))), y != 0);
    case Op::FRem: return give(x - rounded(y * std::trunc(rounded(x / y))), y != 0);
    case Op::FNegate: out = in[0].bits ^ (magnitude_mask + 1); return Status::Defined;
    case Op::GlslFAbs: out = in[0].bits & magnitude_mask; return Status::Defined;
    case Op::FConvert: return give(x);
    case Op::QuantizeToF16: {
      const double half = decode_float(encode_float(x, Scalar::F16), Scalar::F16);
      return give(std::fabs(half) < 0x1p-14 ? std::copysign(0.0, x) : half);
    }
    case Op::ConvertFToS: return float_to_integer(x, true, result, out);
    case Op::ConvertFToU: return float_to_integer(x, false, result, out);
    // A GPU may round a value that ends in .5 either way.
    case Op::GlslRound: return give(std::nearbyint(x), std::fabs(x - std::trunc(x)) != 0.5);
    case Op::GlslRoundEven: return give(std::nearbyint(x));
    case Op::GlslTrunc: return give(std::trunc(x));
    case Op::GlslFloor: return give(std::floor(x));
    case Op::GlslCeil: return give(std::ceil(x));
    case Op::GlslFract: return give(x - std::floor(x));
    case Op::GlslFSign: return give(x == 0 ? x : in[0].bits > magnitude_mask ? -1 : 1, ordered);
    case Op::GlslRadians: return give(x * (std::numbers::pi / 180));
    case Op::GlslDegrees: return give(x * (180 / std::numbers::pi));
    case Op::GlslSin:
    case Op::GlslCos:
    case Op::GlslTan:
    case Op::GlslAtan:
    case Op::GlslSinh:
    case Op::GlslCosh:
    case Op::GlslTanh:
    case Op::GlslAsinh:
    case Op::GlslExp:
    case Op::GlslExp2: return elementary();
    case Op::GlslAsin:
    case Op::GlslAcos: return elementary(std::fabs(x) <= 1);
    case Op::GlslAtan2: return elementary(x != 0 || y != 0);
    case Op::GlslAcosh: return elementary(x >= 1);
    case Op::GlslAtanh: return elementary(std::fabs(x) < 1);
    case Op::GlslPow: return elementary(x > 0 || (x == 0 && y > 0));
    case Op::GlslLog:
    case Op::GlslLog2: return elementary(x > 0);
    case Op::GlslSqrt: return give(std::sqrt(x), x >= 0);
    case Op::GlslInverseSqrt: return give(1 / std::sqrt(x), x > 0);
    case Op::GlslFMin: return give(y < x ? y : x, ordered);
    case Op::GlslFMax: return give(x < y ? y : x, ordered);
    case Op::GlslNMin: return give(least_number(x, y));
    case Op::GlslNMax: return give(greatest_number(x, y));
    case Op::GlslFClamp: return give(std::min(std::max(x, y), z), ordered && y <= z);
    case Op::GlslNClamp: return give(least_number(greatest_number(x, y), z), !(y > z));
    case Op::GlslFMix: return give(rounded(x * rounded(1 - z)) + rounded(y * z));
    case Op::GlslStep: return give(y < x ? 0 : 1, ordered);
    case Op::GlslSmoothStep: {
      const double t = std::clamp((z - x) / (y - x), 0.0, 1.0);
      return give(t * t * (3 - 2 * t), ordered && x < y);
    }
    case Op::FmaKHR:
    case Op::GlslFma:
      if (format != Scalar::F32) return give(std::fma(x, y, z));
      return give(std::fma(static_cast<float>(x), static_cast<float>(y), static_cast<float>(z)));
    case Op::GlslLdexp: {
      const i64 exponent = sign_extend(in[1].bits, in[1].scalar);
      const double value = std::ldexp(x, static_cast<int>(std::clamp<i64>(exponent, -4096, 4096)));
      return give(value, std::isfinite(rounded(value)));
    }
    default: break;
  }
  const std::optional<bool> truth = float_predicate(op, x, y);
  if (!truth) return Status::NotEvaluated;
  out = *truth ? 1 : 0;
  return Status::Defined;
}

// Returns the bits of a product above the low `width`, which is at most 64.
u64 upper_half(U128 product, u32 width) {
  return width == 64 ? product.high : product.low >> width;
}

}  // namespace

Status evaluate_pair(Op op, u64 a, u64 b, std::span<Lane, 2> results) {
  const Scalar scalar = results[0].scalar;
  const auto give = [&](u64 first, u64 second, bool defined = true) {
    results[0].bits = truncate_bits(first, scalar);
    results[1].bits = truncate_bits(second, results[1].scalar);
    return defined ? Status::Defined : Status::UndefinedValue;
  };
  switch (op) {
    case Op::IAddCarry: return give(a + b, u64{truncate_bits(a + b, scalar) < a});
    case Op::ISubBorrow: return give(a - b, u64{a < b});
    case Op::UMulExtended: return give(a * b, upper_half(multiply_wide(a, b), bit_width(scalar)));
    case Op::SMulExtended:
      return give(a * b,
                  upper_half(multiply_wide_signed(sign_extend(a, scalar), sign_extend(b, scalar)),
                             bit_width(scalar)));
    default: break;
  }
  const double x = decode_float(a, scalar);
  const auto encode = [&](double value) {
    return std::isnan(value) ? nan_result({{{scalar, a}}}, scalar) : encode_float(value, scalar);
  };
  if (op == Op::GlslModf || op == Op::GlslModfStruct) {
    double whole = 0;
    const double fraction = std::modf(x, &whole);
    return give(encode(fraction), encode(whole));
  }
  // Frexp. C does not say which exponent an infinity or a NaN has.
  if (!std::isfinite(x)) return give(encode(x), 0, false);
  int exponent = 0;
  const double significand = std::frexp(x, &exponent);
  return give(encode(significand), static_cast<u64>(exponent));
}

u64 narrow_float(double value, Scalar format, spv::FPRoundingMode mode, bool saturates) {
  const u64 nearest = encode_float(value, format);
  const double got = decode_float(nearest, format);
  if (std::isnan(value)) return nan_result({{{Scalar::F64, std::bit_cast<u64>(value)}}}, format);
  if (!saturates && got == value) return nearest;
  // Adding 1 to the bits gives the next float away from zero, and after the largest comes infinity.
  const bool rounded_away = !(std::fabs(got) <= std::fabs(value));
  if (saturates) return std::isfinite(got) ? nearest : nearest - 1;
  if (mode == spv::FPRoundingMode::RTE) return nearest;
  const bool must_round_away =
      mode == (value > 0 ? spv::FPRoundingMode::RTP : spv::FPRoundingMode::RTN);
  return must_round_away == rounded_away ? nearest : must_round_away ? nearest + 1 : nearest - 1;
}

Status evaluate_lane(Op op, std::span<const Lane> operands, Lane& result) {
  u64 bits = 0;
  const Status status = is_float(operands[0].scalar)
                            ? float_lane(op, operands, result.scalar, bits)
                            : integer_lane(op, operands, result.scalar, bits);
  result.bits = truncate_bits(bits, result.scalar);
  return status;
}

}  // namespace shale::eval
