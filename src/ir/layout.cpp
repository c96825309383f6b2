#include "ir/layout.h"

#include <algorithm>

namespace shale::ir {
namespace {

constexpr u32 kStd140Alignment = 16;

// Sizes saturate here; the front end refuses a block that reaches it.
u64 capped(u64 size) { return std::min<u64>(size, u64{1} << 32); }

}  // namespace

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
  parent.fields.push_back({static_cast<u32>(offset), member});
  parent.size = capped(std::max(parent.size, offset + (*this)[member].size));
  parent.alignment = std::max(parent.alignment, (*this)[member].alignment);
}

void Layouts::finish_struct(Layout& layout, LayoutRule rule) {
  if (rule == LayoutRule::Std140) layout.alignment = std::max(layout.alignment, kStd140Alignment);
  if (rule != LayoutRule::Scalar) layout.size = round_up(layout.size, layout.alignment);
}

Layout Layouts::repeat(LayoutId element, u32 count, LayoutRule rule) const {
  const Layout& inner = (*this)[element];
  Layout layout;
  layout.element = element;
  layout.alignment = std::max(inner.alignment, rule == LayoutRule::Std140 ? kStd140Alignment : 1);
  const u64 stride = round_up(inner.size, layout.alignment);
  layout.stride = static_cast<u32>(stride);
  // Under the scalar rule the last element has no padding.
  const u64 last = rule == LayoutRule::Scalar ? inner.size : stride;
  layout.size = capped(stride * (std::max(count, 1U) - 1) + last);
  return layout;
}

Layout Layouts::compute(const Types& types, TypeId id, LayoutRule rule, bool row_major) {
  const Type type = types[id];
  Layout layout;
  switch (type.kind) {
    case TypeKind::Vector:
    case TypeKind::LongVector:
    case TypeKind::CooperativeVector:
      layout.element = by_rule(types, type.element, rule, false);
      layout.stride = (*this)[layout.element].alignment;
      layout.size = u64{layout.stride} * type.count;
      layout.alignment = layout.stride * (rule == LayoutRule::Scalar ? 1
                                          : type.count > 2           ? 4
                                                                     : std::max(type.count, 1U));
      break;
    case TypeKind::Matrix: {
      const TypeId line = row_major ? numeric_type(type.scalar, type.count) : type.element;
      layout =
          repeat(by_rule(types, line, rule, false), row_major ? types.rows(id) : type.count, rule);
      layout.element = by_rule(types, type.element, rule, false);
      layout.row_major = row_major;
      break;
    }
    case TypeKind::Array:
    case TypeKind::RuntimeArray:
      return repeat(by_rule(types, type.element, rule, row_major), type.count, rule);
    case TypeKind::Struct:
      for (const Member& member : types.struct_of(id).members) {
        const LayoutId inner = by_rule(types, member.type, rule, row_major);
        add_field(layout, round_up(layout.size, (*this)[inner].alignment), inner);
      }
      finish_struct(layout, rule);
      break;
    case TypeKind::Pointer: layout.size = layout.alignment = 8; break;
    default:
      layout.size = layout.alignment =
          type.scalar == Scalar::Bool ? 4 : std::max(bit_width(type.scalar) / 8, 1U);
      break;
  }
  return layout;
}

}  // namespace shale::ir
