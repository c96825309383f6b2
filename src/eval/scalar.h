#pragma once

#include <bit>

#include "base/integers.h"

// The scalar types, and how their values are held as bits.
namespace shale {

// Signed and unsigned integers alternate, from narrow to wide.
enum class Scalar : u8 {
  Bool,
  I8,
  U8,
  I16,
  U16,
  I32,
  U32,
  I64,
  U64,
  F16,
  F32,
  F64,
  BF16,
  E4M3,
  E5M2,
  E2M1,
  E3M2,
  E2M3,
  UE8M0,
  MXInt8,
  None
};
constexpr u32 kScalarCount = raw(Scalar::None);

constexpr bool is_integer(Scalar s) { return s >= Scalar::I8 && s <= Scalar::U64; }
constexpr bool is_signed(Scalar s) { return is_integer(s) && raw(s) % 2 == 1; }
constexpr bool is_unsigned(Scalar s) { return is_integer(s) && raw(s) % 2 == 0; }
constexpr bool is_float(Scalar s) { return s >= Scalar::F16 && s < Scalar::None; }
// Whether the format can only be stored and converted, and has no arithmetic of its own.
constexpr bool is_storage_float(Scalar s) { return s >= Scalar::BF16 && s < Scalar::None; }
// Whether it is one of OCP's microscaling formats. A shader can convert from these at run time, but
// can convert only constants to them.
constexpr bool is_microscaling(Scalar s) { return s >= Scalar::E2M1 && s < Scalar::None; }

inline constexpr u8 kBitWidths[] = {1,  8,  8, 16, 16, 32, 32, 64, 64, 16, 32,
                                    64, 16, 8, 8,  4,  6,  6,  8,  8,  0};
constexpr u32 bit_width(Scalar s) { return kBitWidths[raw(s)]; }

constexpr Scalar with_sign(Scalar integer, bool sign) {
  return static_cast<Scalar>(((raw(integer) - 1) & ~1U) + (sign ? 1 : 2));
}

// A scalar is held in the low bits of a u64; the rest are zero.
constexpr u64 truncate_bits(u64 bits, Scalar s) {
  return bit_width(s) == 64 ? bits : bits & ((u64{1} << bit_width(s)) - 1);
}

constexpr i64 sign_extend(u64 bits, Scalar s) {
  const u32 spare = (64 - bit_width(s)) % 64;
  return static_cast<i64>(bits << spare) >> spare;
}

double decode_narrow_float(u64 bits, Scalar format);
u64 encode_narrow_float(double value, Scalar format);

// Returns the value of a float's bits. That is exact, because every format fits in a double.
inline double decode_float(u64 bits, Scalar format) {
  if (format == Scalar::F32) return std::bit_cast<float>(static_cast<u32>(bits));
  return format == Scalar::F64 ? std::bit_cast<double>(bits) : decode_narrow_float(bits, format);
}

// Returns the bits of `value` in `format`, rounded to nearest with ties to even.
inline u64 encode_float(double value, Scalar format) {
  if (format == Scalar::F32) return std::bit_cast<u32>(static_cast<float>(value));
  return format == Scalar::F64 ? std::bit_cast<u64>(value) : encode_narrow_float(value, format);
}

}  // namespace shale
