#include "ops/ops.h"

#include <algorithm>
#include <utility>

namespace shale {

struct KindRange {
  u16 first;
  u16 count;
  bool is_bit_mask;
};

#include "ops/grammar_tables.inc"

std::string_view GrammarEntry::name() const { return kText + name_offset; }

std::string_view GrammarEntry::extension() const { return kText + extension_offset; }

std::span<const u16> GrammarEntry::capabilities() const {
  return {kLists + capability_range.first, capability_range.count};
}

GrammarEntry::Operand GrammarEntry::operand(u32 index) const {
  const u16 code = kLists[operand_range.first + index];
  return {static_cast<spv::OperandKind>(code & 0xFF), code > 0xFF};
}

const GrammarEntry& grammar_of(Op op) { return kEntries[raw(op)]; }

std::optional<Op> find_op(OpOrigin origin, u32 number) {
  if (origin == OpOrigin::Core && number < std::size(kByOpcode))
    return kByOpcode[number] != kOpCount ? std::optional(Op{kByOpcode[number]}) : std::nullopt;
  const OpTraits* end = kOpTraits + kOpCount;
  const OpTraits* found = std::partition_point(kOpTraits, end, [&](const OpTraits& row) {
    return std::pair<OpOrigin, u32>(row.origin, row.number) < std::pair(origin, number);
  });
  if (found == end || found->origin != origin || found->number != number) return std::nullopt;
  return static_cast<Op>(found - kOpTraits);
}

std::span<const GrammarEntry> enumerants(spv::OperandKind kind) {
  return {kEntries + kKinds[raw(kind)].first, kKinds[raw(kind)].count};
}

bool is_bit_mask(spv::OperandKind kind) { return kKinds[raw(kind)].is_bit_mask; }

const GrammarEntry* find_enumerant(spv::OperandKind kind, u32 value) {
  const std::span<const GrammarEntry> rows = enumerants(kind);
  const auto found = std::partition_point(
      rows.begin(), rows.end(), [&](const GrammarEntry& row) { return row.value < value; });
  return found != rows.end() && found->value == value ? &*found : nullptr;
}

}  // namespace shale
