#pragma once

#include <algorithm>
#include <span>

#include "base/integers.h"
#include "base/small_vector.h"
#include "ops/ops.h"

// Operands, decorations and memory qualifiers.
namespace shale::ir {

// An operand. Its top two bits tell its kind, so no pass needs the grammar to tell ids from
// literals.
class Value {
 public:
  static constexpr u32 kIndexMask = (u32{1} << 30) - 1;

  constexpr Value() = default;
  // The result of an instruction of the current function.
  static constexpr Value local(u32 index) { return Value(index); }
  // A constant, variable or string of the module.
  static constexpr Value global(u32 index) { return Value(u32{1} << 30 | index); }
  // A literal number below 2^30. Module::literal takes any number.
  static constexpr Value literal(u32 number) { return Value(u32{2} << 30 | number); }
  // A larger literal, whose number is kept in a constant of the module.
  static constexpr Value wide_literal(u32 global_index) {
    return Value(u32{3} << 30 | global_index);
  }

  constexpr explicit operator bool() const { return bits_ != kNone; }
  constexpr bool is_local() const { return bits_ >> 30 == 0; }
  constexpr bool is_global() const { return bits_ >> 30 == 1; }
  constexpr bool is_literal() const { return bits_ >> 31 != 0; }
  constexpr bool is_wide_literal() const { return bits_ >> 30 == 3; }
  constexpr u32 index() const { return bits_ & kIndexMask; }
  constexpr u32 bits() const { return bits_; }
  // Gives this value's row in a table with one row for each of `size` instructions, and a last row
  // that all other values share. It is branchless, because whether an operand is local is hard to
  // predict.
  constexpr u32 row(u32 size) const { return std::min(bits_, size); }
  // Looks a local value up in such a table, and returns any other value unchanged. The last row
  // must be `local(0)`.
  constexpr Value remap(const Value* table, u32 size) const {
    return Value(table[row(size)].bits_ | (bits_ & (0 - u32{bits_ >= size})));
  }
  constexpr bool operator==(const Value&) const = default;

 private:
  static constexpr u32 kNone = ~u32{0};
  constexpr explicit Value(u32 bits) : bits_(bits) {}
  u32 bits_ = kNone;
};

using Values = List<Value>;
using ValueVector = SmallVector<Value>;

struct Decoration {
  spv::Decoration kind;
  std::span<const Value> operands;
};

// Memory qualifiers. They become decorations or operands, as the memory model demands.
namespace memory {
constexpr u16 kCoherent = 1 << 0;
constexpr u16 kDeviceCoherent = 1 << 1;
constexpr u16 kQueueFamilyCoherent = 1 << 2;
constexpr u16 kWorkgroupCoherent = 1 << 3;
constexpr u16 kSubgroupCoherent = 1 << 4;
constexpr u16 kShaderCallCoherent = 1 << 5;
constexpr u16 kNonPrivate = 1 << 6;
constexpr u16 kVolatile = 1 << 7;
constexpr u16 kRestrict = 1 << 8;
constexpr u16 kReadOnly = 1 << 9;
constexpr u16 kWriteOnly = 1 << 10;
constexpr u16 kNontemporal = 1 << 11;
constexpr u16 kAnyCoherent = kNonPrivate - 1;
}  // namespace memory

}  // namespace shale::ir
