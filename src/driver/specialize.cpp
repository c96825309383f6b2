#include "driver/specialize.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>

#include "base/whole_number.h"

namespace shale::driver {
namespace {

template <class Number>
bool read_whole(std::string_view text, Number& number, int base = 10) {
  const std::optional<Number> read = whole_number<Number>(text, base);
  number = read.value_or(0);
  return read.has_value();
}

std::optional<u64> bits_of(std::string_view text, Scalar scalar) {
  if (scalar == Scalar::Bool) {
    const bool is_true = text == "true" || text == "1";
    return is_true || text == "false" || text == "0" ? std::optional<u64>(is_true) : std::nullopt;
  }
  if (double real = 0; is_float(scalar)) {
    const bool is_number = !text.empty() && parse_double(text, real) == text.size();
    const bool overflows = std::isinf(real) && text.find_first_of("iI") == std::string_view::npos;
    return is_number && !overflows ? std::optional(encode_float(real, scalar)) : std::nullopt;
  }
  const bool is_hexadecimal = text.starts_with("0x");
  if (i64 number = 0; is_signed(scalar) && !is_hexadecimal) {
    const bool fits =
        read_whole(text, number) && sign_extend(static_cast<u64>(number), scalar) == number;
    return fits ? std::optional(static_cast<u64>(number)) : std::nullopt;
  }
  u64 bits = 0;
  const bool fits =
      read_whole(text.substr(is_hexadecimal ? 2 : 0), bits, is_hexadecimal ? 16 : 10) &&
      truncate_bits(bits, scalar) == bits;
  return fits ? std::optional(bits) : std::nullopt;
}

}  // namespace

Specializer::Specializer(const SpecializeOptions& wanted, ir::Module& module,
                         Diagnostics& diagnostics)
    : wanted_(wanted), module_(module), diagnostics_(diagnostics) {}

ir::SpecializeHook Specializer::hook() {
  if (wanted_.frozen.empty() && wanted_.defaults.empty() && !wanted_.freezes_all) return {};
  return std::bind_front(&Specializer::specialize, this);
}

ir::Value Specializer::parse(const Specialization& given, Scalar scalar) const {
  const std::optional<u64> bits = bits_of(given.value, scalar);
  if (!bits) {
    diagnostics_.fatal(
        {Loc::None, DiagnosticId::Usage},
        "'{}' is not a value for specialization constant '{}', which takes {}", given.value,
        given.constant,
        scalar == Scalar::Bool ? "true or false"
        : is_float(scalar)
            ? "a number"
            : formatted("{} integer of {} bits", is_signed(scalar) ? "a signed" : "an unsigned",
                        bit_width(scalar)));
  }
  return module_.scalar(scalar, *bits);
}

bool Specializer::specialize(u32 id, std::string_view name, ir::Value& value) {
  const std::string number = std::to_string(id);
  listing_ +=
      (listing_.empty() ? "" : ", ") + (name.empty() ? number : formatted("'{}' ({})", name, id));
  bool freezes = wanted_.freezes_all;
  for (const auto* list : {&wanted_.defaults, &wanted_.frozen}) {
    for (const Specialization& given : *list) {
      if (given.constant != number && given.constant != name) continue;
      value = parse(given, module_.types[module_[value].type].scalar);
      found_.insert(given.constant);
      freezes = freezes || list == &wanted_.frozen;
    }
  }
  (freezes ? frozen_ids_ : open_ids_).insert(id);
  return freezes;
}

void Specializer::finish() const {
  for (const Specialization& given : wanted_.frozen) {
    if (!found_.contains(given.constant))
      diagnostics_.fatal({Loc::None, DiagnosticId::Usage},
                         "there is no specialization constant '{}'; the shader has {}",
                         given.constant, listing_.empty() ? "none" : listing_);
  }
  for (const ir::EntryPoint& entry : module_.entry_points) {
    if (!frozen_ids_.empty() && entry.workgroup_size &&
        std::ranges::count(module_[entry.workgroup_size].operands(), module_.uint32(0)) != 0)
      diagnostics_.fatal({Loc::None, DiagnosticId::Usage},
                         "with these values, the work group has a size of 0");
  }
  for (const u32 id : frozen_ids_) {
    if (open_ids_.contains(id))
      diagnostics_.fatal(
          {Loc::None, DiagnosticId::Usage},
          "more than one constant has the id {0}; freeze them all with {1} {0}=VALUE", id,
          diagnostics_.flag_for(Setting::Specialize));
  }
}

}  // namespace shale::driver
