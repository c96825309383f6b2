#include "ir/layout.h"

#include <algorithm>
#include <utility>

#include "ir/layout_rules.h"

namespace shale::ir {
namespace {

constexpr u32 kRegisterBytes = 16;

// All the ways in which the rules differ.
struct LayoutTraits {
  bool aligns_aggregates_to_registers;  // arrays, matrices and structs start on 16 bytes
  bool aligns_vectors_as_scalars;       // also inside arrays and for the alignment of their struct
  // A vector member needs only its component's alignment, unless it would cross 16 bytes.
  bool relaxes_vector_members;
  bool pads_last_element;
  bool pads_structs;
};

constexpr LayoutTraits traits_of(LayoutRule rule) {
  switch (rule) {
    case LayoutRule::Std140: return {true, false, false, true, true};
    case LayoutRule::Std430: return {false, false, false, true, true};
    case LayoutRule::Scalar: return {false, true, false, false, false};
    case LayoutRule::Relaxed140: return {true, false, true, true, true};
    case LayoutRule::Relaxed430: return {false, false, true, true, true};
    case LayoutRule::PaddedScalar: return {false, true, false, false, true};
    case LayoutRule::Direct3dConstants: return {true, true, true, false, false};
    case LayoutRule::Direct3dPacked: break;
  }
  return {false, true, false, true, true};
}

u32 aggregate_alignment(u32 natural, LayoutRule rule) {
  return std::max(natural, traits_of(rule).aligns_aggregates_to_registers ? kRegisterBytes : 1);
}

// Sizes saturate so that nested arrays cannot overflow. Callers refuse a buffer that is this large.
u64 saturated_size(u64 size) { return std::min<u64>(size, u64{1} << 32); }

}  // namespace

Layout scalar_layout(Scalar scalar) {
  Layout layout;
  layout.size = layout.alignment = scalar == Scalar::Bool ? 4 : std::max(bit_width(scalar) / 8, 1U);
  return layout;
}

Layout vector_layout(const Layouts& layouts, LayoutId component, u32 count, LayoutRule rule) {
  Layout layout;
  layout.element = component;
  layout.stride = layouts[component].alignment;
  layout.size = u64{layout.stride} * count;
  layout.alignment = layout.stride;
  if (!traits_of(rule).aligns_vectors_as_scalars && count > 1)
    layout.alignment *= count > 2 ? 4 : 2;
  return layout;
}

Layout array_layout(const Layouts& layouts, LayoutId element, u32 count, LayoutRule rule) {
  const Layout& inner = layouts[element];
  Layout layout;
  layout.element = element;
  layout.holds_spread = inner.holds_spread;
  layout.alignment = aggregate_alignment(inner.alignment, rule);
  // SPIR-V has no stride of 0, which an empty struct would give.
  const u64 stride =
      inner.size == 0 ? std::max(layout.alignment, 4U) : round_up(inner.size, layout.alignment);
  layout.stride = static_cast<u32>(stride);
  if (inner.size == 0 && rule == LayoutRule::Direct3dPacked) return layout;
  const u64 last = traits_of(rule).pads_last_element ? stride : inner.size;
  layout.size = saturated_size(stride * (std::max(count, 1U) - 1) + last);
  return layout;
}

bool straddles(u64 offset, u64 size) {
  return size <= kRegisterBytes ? offset / kRegisterBytes != (offset + size - 1) / kRegisterBytes
                                : offset % kRegisterBytes != 0;
}

u64 next_offset(u64 end, const Layout& member, bool is_vector, LayoutRule rule) {
  if (!is_vector || member.is_spread || !traits_of(rule).relaxes_vector_members)
    return round_up(end, member.alignment);
  // DXC does not relax a vector of 64-bit components.
  const u64 offset = round_up(end, member.stride <= 4 ? member.stride : member.alignment);
  return straddles(offset, member.size) ? round_up(offset, kRegisterBytes) : offset;
}

void finish_struct(Layout& layout, LayoutRule rule) {
  layout.alignment = aggregate_alignment(layout.alignment, rule);
  if (traits_of(rule).pads_structs) layout.size = round_up(layout.size, layout.alignment);
}

std::optional<Overlap> find_overlap(const Layouts& layouts, const Layout& parent,
                                    bool last_has_no_end) {
  const u32 count = size32(parent.fields);
  std::vector<std::pair<u32, u32>> by_offset;
  by_offset.reserve(count);
  for (u32 i = 0; i < count; ++i) by_offset.emplace_back(parent.fields[i].offset, i);
  std::ranges::sort(by_offset);
  for (u32 i = 1; i < count; ++i) {
    const auto [start, first] = by_offset[i - 1];
    if ((last_has_no_end && first + 1 == count) ||
        start + layouts[parent.fields[first].layout].size > by_offset[i].first)
      return Overlap{first, by_offset[i].second};
  }
  return std::nullopt;
}

LayoutId Layouts::add(Layout layout) {
  layouts_.push_back(std::move(layout));
  return LayoutId{size32(layouts_) - 1};
}

LayoutId Layouts::by_rule(const Types& types, TypeId type, LayoutRule rule, bool row_major) {
  row_major = row_major && types[type].has(holds::kMatrix);
  const u64 key = pair_key(raw(type), raw(rule) * 2 + u32{row_major});
  if (const LayoutId* known = computed_.find(key)) return *known;
  const LayoutId id = add(compute(types, type, rule, row_major));
  return computed_[key] = id;
}

void Layouts::add_field(Layout& parent, u64 offset, LayoutId member) const {
  const Layout& inner = (*this)[member];
  parent.fields.push_back({static_cast<u32>(offset), member});
  parent.size = saturated_size(std::max(parent.size, offset + inner.size));
  parent.alignment = std::max(parent.alignment, inner.alignment);
  parent.holds_spread = parent.holds_spread || inner.holds_spread;
}

Layout Layouts::compute(const Types& types, TypeId id, LayoutRule rule, bool row_major) {
  const Type type = types[id];
  Layout layout;
  switch (type.kind) {
    case TypeKind::Vector:
    case TypeKind::LongVector:
    case TypeKind::CooperativeVector:
      return vector_layout(*this, by_rule(types, type.element, rule, false), type.count, rule);
    case TypeKind::Matrix: {
      const TypeId line = row_major ? numeric_type(type.scalar, type.count) : type.element;
      layout = array_layout(*this, by_rule(types, line, rule, false),
                            row_major ? types.rows(id) : type.count, rule);
      layout.element = by_rule(types, type.element, rule, false);
      layout.row_major = row_major;
      return layout;
    }
    case TypeKind::Array:
    case TypeKind::RuntimeArray:
      return array_layout(*this, by_rule(types, type.element, rule, row_major), type.count, rule);
    case TypeKind::Struct:
      for (const Member& member : types.struct_of(id).members) {
        const LayoutId inner = by_rule(types, member.type, rule, row_major);
        const bool is_vector = types[member.type].is(TypeKind::Vector);
        add_field(layout, next_offset(layout.size, (*this)[inner], is_vector, rule), inner);
      }
      finish_struct(layout, rule);
      return layout;
    case TypeKind::Pointer: return scalar_layout(Scalar::U64);
    default: return scalar_layout(type.scalar);
  }
}

}  // namespace shale::ir
