#include "job/numbers.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/text.h"

namespace shale::exec {
namespace {

double largest_of(Scalar integer) {
  return static_cast<double>(truncate_bits(~u64{0}, integer) >> (is_signed(integer) ? 1 : 0));
}

template <class Number, class... How>
std::optional<Number> parse_whole(std::string_view text, How... how) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, how...);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

std::optional<u64> parse_real(std::string_view digits, bool negative, Scalar format) {
  std::optional<double> value = digits.starts_with("0x")
                                    ? parse_whole<double>(digits.substr(2), std::chars_format::hex)
                                    : parse_whole<double>(digits);
  if (!value) return std::nullopt;
  // Rounding through a double could round twice.
  if (format == Scalar::F32)
    value = parse_whole<float>(digits).value_or(static_cast<float>(*value));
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
  constexpr std::string_view kNames[] = {"bool",       "int8_t",      "uint8_t",     "int16_t",
                                         "uint16_t",   "int",         "uint",        "int64_t",
                                         "uint64_t",   "float16_t",   "float",       "double",
                                         "bfloat16_t", "floate4m3_t", "floate5m2_t", "floate2m1_t"};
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
  const std::optional<u64> magnitude = parse_whole<u64>(text.substr(hex ? 2 : 0), hex ? 16 : 10);
  // Hexadecimal gives the bits, also of a signed number.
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

std::string enumerant_text(spv::OperandKind kind, u32 value) {
  const GrammarEntry* entry = find_enumerant(kind, value);
  return entry != nullptr ? std::string(entry->name()) : std::to_string(value);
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
  const std::optional<u8> within = base == text ? 0 : parse_whole<u8>(text.substr(base.size() + 1));
  if (!within) return std::nullopt;
  if (const std::optional<u32> location = parse_whole<u32>(base);
      location && *location < kFirstBuiltIn && *within < 4)
    return slot_at(*location, *within);
  for (const GrammarEntry& entry : enumerants(spv::OperandKind::BuiltIn)) {
    if (entry.name() == base) return Slot{raw(slot_of(spv::BuiltIn{entry.value})) + *within};
  }
  return std::nullopt;
}

}  // namespace shale::exec
