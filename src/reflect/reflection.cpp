#include "reflect/reflection.h"

#include <algorithm>

namespace shale::reflect {
namespace {

class ConstantEncoder {
 public:
  explicit ConstantEncoder(const Scalars& scalars) : next_(scalars.begin()) {}

  void encode(const Type& type, u64 offset) {
    if (type.is(TypeKind::Struct)) {
      for (const Member& member : type.members)
        encode(*member.type, offset + member.offset.value_or(0));
    } else if (type.is(TypeKind::Array)) {
      for (u64 i = 0; i < type.length.value; ++i) encode(*type.element, offset + i * type.stride);
    } else {
      encode_numbers(type, offset);
    }
  }

  std::vector<u8> bytes;
  bool is_packed = false;

 private:
  void encode_numbers(const Type& type, u64 offset) {
    const u64 width = stored_size(type.scalar);
    for (u64 column = 0; column < type.columns; ++column) {
      for (u64 row = 0; row < type.rows; ++row) {
        const u64 at = is_packed           ? bytes.size()
                       : type.is_row_major ? offset + row * type.stride + column * width
                                           : offset + column * type.stride + row * width;
        bytes.resize(std::max<size_t>(bytes.size(), at + width));
        const u64 bits = *next_++;
        for (u64 i = 0; i < width; ++i) bytes[at + i] = static_cast<u8>(bits >> 8 * i);
      }
    }
  }

  Scalars::const_iterator next_;
};

}  // namespace

u64 declared_size(const Type& type) {
  switch (type.kind) {
    case TypeKind::Array: return u64{type.stride} * type.length.value;
    case TypeKind::Matrix: return u64{type.stride} * (type.is_row_major ? type.rows : type.columns);
    case TypeKind::Struct: {
      const auto last = std::ranges::max_element(type.members, {}, &Member::offset);
      return last == type.members.end() ? 0 : last->offset.value_or(0) + declared_size(*last->type);
    }
    default: return type.size;
  }
}

u32 descriptor_count(const Type& type) {
  if (!type.is(TypeKind::Array)) return 1;
  return static_cast<u32>(
      std::min<u64>(u64{type.length.value} * descriptor_count(*type.element), UINT32_MAX));
}

std::vector<u8> bytes_of(const Type& type, const Scalars& scalars) {
  if (scalars.empty()) return {};
  ConstantEncoder encoder(scalars);
  encoder.is_packed = !type.has_layout;
  encoder.encode(type, 0);
  return std::move(encoder.bytes);
}

}  // namespace shale::reflect
