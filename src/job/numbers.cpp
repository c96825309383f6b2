#include "job/numbers.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/text.h"
#include "base/whole_number.h"

namespace shale::jobs {
namespace {

double largest_of(Scalar integer) {
  return static_cast<double>(truncate_bits(~u64{0}, integer) >> (is_signed(integer) ? 1 : 0));
}

// Parses what follows the "0x" of a hexadecimal float, such as "1.8p-3", in lower case.
std::optional<double> parse_hex_real(std::string_view text) {
  const size_t p = std::min(text.find('p'), text.size());
  std::string_view power = p == text.size() ? "0" : text.substr(p + 1);
  if (power.starts_with('+') && !power.starts_with("+-")) power.remove_prefix(1);
  std::optional<i64> exponent = whole_number<i32>(power);
  if (!exponent) return std::nullopt;
  u64 significand = 0;
  bool has_point = false, has_digit = false;
  for (const char c : text.substr(0, p)) {
    if (c == '.' && !std::exchange(has_point, true)) continue;
    const std::optional<u64> digit = whole_number<u64>({&c, 1}, 16);
    if (!digit) return std::nullopt;
    has_digit = true;
    // Digits that no longer fit only decide a tie, for which one bit is enough.
    const bool fits = significand >> 60 == 0;
    significand = fits ? significand << 4 | *digit : significand | u64{*digit != 0};
    *exponent += (fits ? 0 : 4) - (has_point ? 4 : 0);
  }
  if (!has_digit) return std::nullopt;
  return std::ldexp(static_cast<double>(significand),
                    static_cast<int>(std::clamp<i64>(*exponent, -4096, 4096)));
}

std::optional<u64> parse_real(std::string_view digits, bool negative, Scalar format) {
  const bool is_hex = digits.starts_with("0x");
  std::optional<double> value = is_hex ? parse_hex_real(digits.substr(2)) : 0;
  if (!is_hex && (digits.empty() || parse_double(digits, *value) != digits.size()))
    return std::nullopt;
  if (!value || (std::isinf(*value) && !digits.starts_with("inf"))) return std::nullopt;
  // Going through a double could round a float twice.
  if (float single = 0; format == Scalar::F32 && !is_hex && parse_float(digits, single) != 0)
    value = single;
  return encode_float(negative ? -*value : *value, format);
}

}  // namespace

double read_real(const u8* texel, Format format, u32 channel) {
  if (channel >= format.channels) return channel == 3 ? 1 : 0;
  const u64 bits = load_bits(texel + size_t{channel} * stored_size(format.scalar), format.scalar);
  if (is_float(format.scalar)) return decode_float(bits, format.scalar);
  const double whole = is_signed(format.scalar)
                           ? static_cast<double>(sign_extend(bits, format.scalar))
                           : static_cast<double>(bits);
  return format.normalized ? std::max(whole / largest_of(format.scalar), -1.0) : whole;
}

u64 read_channel(const u8* texel, Format format, u32 channel, Scalar wanted) {
  if (is_float(wanted) && (wanted != format.scalar || channel >= format.channels))
    return encode_float(read_real(texel, format, channel), wanted);
  if (channel >= format.channels) return channel == 3 ? 1 : 0;
  const u64 bits = load_bits(texel + size_t{channel} * stored_size(format.scalar), format.scalar);
  return truncate_bits(
      is_signed(format.scalar) ? static_cast<u64>(sign_extend(bits, format.scalar)) : bits, wanted);
}

void write_channel(u8* texel, Format format, u32 channel, Scalar given, u64 bits) {
  if (format.normalized) {
    const double value = decode_float(bits, given);
    const double limited =
        std::isnan(value) ? 0 : std::clamp(value, is_signed(format.scalar) ? -1.0 : 0.0, 1.0);
    bits = static_cast<u64>(std::llrint(limited * largest_of(format.scalar)));
  } else if (is_float(given) && given != format.scalar) {
    bits = encode_float(decode_float(bits, given), format.scalar);
  } else if (is_signed(given)) {
    bits = static_cast<u64>(sign_extend(bits, given));
  }
  store_bits(texel + size_t{channel} * stored_size(format.scalar), format.scalar, bits);
}

std::vector<u8> pack(std::span<const double> values, Scalar scalar) {
  std::vector<u8> bytes(values.size() * stored_size(scalar));
  for (size_t i = 0; i < values.size(); ++i)
    store_bits(&bytes[i * stored_size(scalar)], scalar,
               is_float(scalar) ? encode_float(values[i], scalar)
                                : static_cast<u64>(static_cast<i64>(values[i])));
  return bytes;
}

std::string_view scalar_name(Scalar scalar) {
  constexpr std::string_view kNames[] = {
      "bool",        "int8_t",      "uint8_t",     "int16_t",      "uint16_t",
      "int",         "uint",        "int64_t",     "uint64_t",     "float16_t",
      "float",       "double",      "bfloat16_t",  "floate4m3_t",  "floate5m2_t",
      "floate2m1_t", "floate3m2_t", "floate2m3_t", "floatue8m0_t", "floatmxint8_t"};
  static_assert(std::size(kNames) == kScalarCount);
  return kNames[raw(scalar)];
}

std::string number_text(u64 bits, Scalar scalar) {
  if (scalar == Scalar::Bool) return bits != 0 ? "true" : "false";
  if (is_integer(scalar))
    return is_signed(scalar) ? std::to_string(sign_extend(bits, scalar)) : std::to_string(bits);
  const double value = decode_float(bits, scalar);
  if (std::isnan(value)) return "nan";
  return scalar == Scalar::F64 ? formatted("{}", value)
                               : formatted("{}", static_cast<float>(value));
}

std::optional<u64> parse_number(std::string_view given, Scalar scalar) {
  const std::string lowered = lower_case(given);
  if (scalar == Scalar::Bool && (lowered == "true" || lowered == "false"))
    return u64{lowered == "true"};
  std::string_view text = lowered;
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  if (text.starts_with('-')) return std::nullopt;
  if (is_float(scalar)) return parse_real(text, negative, scalar);
  const bool hex = text.starts_with("0x");
  const std::optional<u64> magnitude = whole_number<u64>(text.substr(hex ? 2 : 0), hex ? 16 : 10);
  // A hexadecimal number gives the bits, so it may set the sign bit of a signed type.
  const u64 all = truncate_bits(~u64{0}, scalar);
  const u64 most = !is_signed(scalar) ? (negative ? 0 : all)
                   : negative         ? all / 2 + 1
                   : hex              ? all
                                      : all / 2;
  if (!magnitude || *magnitude > most) return std::nullopt;
  return truncate_bits(negative ? 0 - *magnitude : *magnitude, scalar);
}

u64 ulps_between(u64 a, u64 b, Scalar format) {
  const bool a_is_nan = std::isnan(decode_float(a, format)),
             b_is_nan = std::isnan(decode_float(b, format));
  if (a_is_nan || b_is_nan) return a_is_nan == b_is_nan ? 0 : ~u64{0};
  const u64 magnitude = truncate_bits(~u64{0}, format) >> 1, x = a & magnitude, y = b & magnitude;
  return (a > magnitude) == (b > magnitude) ? std::max(x, y) - std::min(x, y) : x + y;
}

std::string slot_text(Slot slot) {
  const std::optional<spv::BuiltIn> built_in = built_in_at(slot);
  const GrammarEntry* entry =
      built_in ? find_enumerant(spv::OperandKind::BuiltIn, raw(*built_in)) : nullptr;
  const u32 within = entry != nullptr ? raw(slot) - raw(slot_of(*built_in)) : raw(slot) % 4;
  const std::string base =
      entry != nullptr ? std::string(entry->name()) : std::to_string(raw(slot) / 4);
  return within == 0 ? base : formatted("{}.{}", base, within);
}

std::optional<Slot> parse_slot(std::string_view text) {
  const std::string_view base = text.substr(0, text.find('.'));
  const std::optional<u8> within =
      base == text ? 0 : whole_number<u8>(text.substr(base.size() + 1));
  if (!within) return std::nullopt;
  if (const std::optional<u32> location = whole_number<u32>(base);
      location && *location < kFirstBuiltIn && *within < 4)
    return slot_at(*location, *within);
  for (const GrammarEntry& entry : enumerants(spv::OperandKind::BuiltIn)) {
    if (entry.name() == base) return Slot{raw(slot_of(spv::BuiltIn{entry.value})) + *within};
  }
  return std::nullopt;
}

}  // namespace shale::jobs
