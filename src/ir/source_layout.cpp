#include "ir/source_layout.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/text.h"
#include "ir/layout_rules.h"

namespace shale::ir {
namespace {

using SourceKind = SourceType::Kind;

// vk::offset overrides packoffset.
std::optional<u32> stated_offset(const SourceMember& member) {
  return member.vk_offset ? member.vk_offset : member.offset;
}

}  // namespace

LayoutId SourceLayouts::of(SourceTypeId id, LayoutRule rule, Loc loc) {
  const SourceType& type = interface_[id];
  if (type.is_numbers() && !type.is(SourceKind::Matrix))
    return of_vector(type.scalar, type.columns, rule);
  const u64 key = pair_key(raw(id), raw(rule));
  if (const LayoutId* known = by_type_.find(key)) return *known;
  const LayoutId made = layouts_.add(compute(type, rule, loc));
  if (layouts_[made].size > UINT32_MAX)
    throw LayoutError{loc, DiagnosticId::Limit,
                      formatted("'{}' is larger than 4 GiB", interface_.spelling_of(id))};
  return by_type_[key] = made;
}

Layout SourceLayouts::of_elements(SourceTypeId element, LayoutRule rule, Loc loc) {
  return array_layout(layouts_, of(element, rule, loc), 0, rule);
}

Layout SourceLayouts::of_buffer(const BufferContents& buffer, LayoutRule rule) {
  using Form = BufferContents::Form;
  Layout layout;
  if (buffer.form == Form::Elements || buffer.form == Form::Single) {
    layouts_.add_field(layout, 0,
                       buffer.form == Form::Single
                           ? of(buffer.type, rule, buffer.loc)
                           : layouts_.add(of_elements(buffer.type, rule, buffer.loc)));
    return layout;
  }
  const SourceType& type = interface_[buffer.type];
  layout = place_members(type, rule);
  layout.is_block = true;
  if (buffer.form == Form::Globals) place_loose_globals_last(type, layout, rule);
  check_overlaps(type, layout);
  return layout;
}

Layout SourceLayouts::compute(const SourceType& type, LayoutRule rule, Loc loc) {
  if (type.is(SourceKind::Matrix)) return of_matrix(type, rule);
  if (type.is(SourceKind::Array))
    return array_layout(layouts_, of(type.element, rule, loc), type.length, rule);
  Layout layout;
  if (type.is(SourceKind::Struct)) {
    layout = place_members(type, rule);
    check_overlaps(type, layout);
  } else {
    layout.size = type.size;
    layout.alignment = type.alignment;
  }
  return layout;
}

// A `count` of 1 gives the scalar.
LayoutId SourceLayouts::of_vector(Scalar scalar, u32 count, LayoutRule rule) {
  const u64 key = pair_key(raw(numeric_type(scalar, count)), raw(rule));
  if (const LayoutId* known = vectors_.find(key)) return *known;
  const LayoutId made =
      layouts_.add(count == 1 ? scalar_layout(scalar)
                              : vector_layout(layouts_, of_vector(scalar, 1, rule), count, rule));
  return vectors_[key] = made;
}

// The IR holds a matrix as the source's rows, which SPIR-V calls columns. So what the source calls
// column_major is `row_major` in a Layout.
Layout SourceLayouts::of_matrix(const SourceType& type, LayoutRule rule) {
  if (!type.has_rows()) {
    // Direct3D starts a register for each row or column, even if that is a single number.
    const u32 lines = type.row_major ? type.rows : type.columns;
    if (rule != LayoutRule::Direct3dConstants || lines == 1)
      return layouts_[of_vector(type.scalar, type.component_count(), rule)];
    Layout layout = array_layout(layouts_, of_vector(type.scalar, 1, rule), lines, rule);
    layout.is_spread = layout.holds_spread = true;
    return layout;
  }
  const LayoutId row = of_vector(type.scalar, type.columns, rule);
  if (type.row_major) return array_layout(layouts_, row, type.rows, rule);
  Layout layout =
      array_layout(layouts_, of_vector(type.scalar, type.rows, rule), type.columns, rule);
  layout.element = row;
  layout.row_major = true;
  // A matrix of integers is an array in the IR, and an array cannot be declared as transposed.
  layout.holds_spread = !is_float(type.scalar);
  return layout;
}

u64 SourceLayouts::offset_after(u64 end, SourceTypeId id, LayoutId layout, LayoutRule rule) const {
  const SourceType& type = interface_[id];
  const bool is_vector = type.is_numbers() && !type.has_rows() && type.component_count() > 1;
  return next_offset(end, layouts_[layout], is_vector, rule);
}

Layout SourceLayouts::place_members(const SourceType& type, LayoutRule rule) {
  Layout layout;
  layout.fields.reserve(type.members.size());
  u64 end = 0;
  for (const SourceMember& member : type.members) {
    const LayoutId inner = of(member.type, rule, member.loc);
    const std::optional<u32> stated = stated_offset(member);
    if (stated) check_stated_offset(member, *stated, inner, rule);
    const u64 offset = stated ? *stated : offset_after(end, member.type, inner, rule);
    layouts_.add_field(layout, offset, inner);
    end = offset + layouts_[inner].size;
  }
  free_used_padding(type, layout, rule);
  finish_struct(layout, rule);
  return layout;
}

// Globals with no `register(c...)` go after all those that have one.
void SourceLayouts::place_loose_globals_last(const SourceType& type, Layout& layout,
                                             LayoutRule rule) {
  if (std::ranges::none_of(type.members,
                           [](const SourceMember& member) { return member.offset.has_value(); }))
    return;
  u64 end = 0;
  for (const bool has_register : {true, false}) {
    for (size_t i = 0; i < type.members.size(); ++i) {
      if (type.members[i].offset.has_value() != has_register) continue;
      Layout::Field& field = layout.fields[i];
      if (!has_register)
        field.offset =
            static_cast<u32>(offset_after(end, type.members[i].type, field.layout, rule));
      layout.size = end = std::max(end, field.offset + layouts_[field.layout].size);
    }
  }
  free_used_padding(type, layout, rule);
}

// A stated offset need only be one that a driver accepts for such a buffer, which may be looser
// than `rule`.
void SourceLayouts::check_stated_offset(const SourceMember& member, u32 offset, LayoutId layout,
                                        LayoutRule rule) {
  const bool needs_scalar_layout = rule == LayoutRule::Scalar || rule >= LayoutRule::PaddedScalar;
  const u64 next =
      needs_scalar_layout
          ? round_up(u64{offset},
                     layouts_[of(member.type, LayoutRule::PaddedScalar, member.loc)].alignment)
          : offset_after(offset, member.type, layout, LayoutRule::Relaxed430);
  if (next != offset)
    throw LayoutError{member.loc, DiagnosticId::Interface,
                      formatted("'{}' cannot be at offset {}; the next place for '{}' is {}",
                                member.name, offset, interface_.spelling_of(member.type), next)};
}

void SourceLayouts::check_overlaps(const SourceType& type, const Layout& layout) const {
  if (std::ranges::none_of(type.members, [](const SourceMember& member) {
        return stated_offset(member).has_value();
      }))
    return;
  if (const std::optional<Overlap> overlap = find_overlap(layouts_, layout)) {
    const SourceMember& second = type.members[overlap->second];
    throw LayoutError{
        second.loc, DiagnosticId::Interface,
        formatted("'{}' at offset {} overlaps '{}'", second.name,
                  layout.fields[overlap->second].offset, type.members[overlap->first].name)};
  }
}

// In `cbuffer { row_major float2x3 m; float x; }` Direct3D puts `x` at offset 28, in the last
// register of `m`. SPIR-V counts that whole register as part of the matrix, so such a matrix is
// marked `is_spread`, to be declared as an array of rows.
void SourceLayouts::free_used_padding(const SourceType& type, Layout& layout, LayoutRule rule) {
  if (rule != LayoutRule::Direct3dConstants) return;
  for (size_t i = 0; i < type.members.size(); ++i) {
    Layout::Field& field = layout.fields[i];
    const u64 end = field.offset + layouts_[field.layout].size;
    const u64 padded_end = end + trailing_padding(type.members[i].type, field.layout);
    if (padded_end == end || std::ranges::none_of(layout.fields, [&](const Layout::Field& other) {
          return other.offset >= end && other.offset < padded_end;
        }))
      continue;
    field.layout = without_trailing_padding(type.members[i].type, field.layout);
    layout.holds_spread = true;
  }
}

// Counts the padding at the end of a type that SPIR-V includes in its size and Direct3D does not.
u64 SourceLayouts::trailing_padding(SourceTypeId id, LayoutId layout_id) const {
  const SourceType& type = interface_[id];
  const Layout& layout = layouts_[layout_id];
  if (type.is(SourceKind::Array)) return trailing_padding(type.element, layout.element);
  if (!type.members.empty())
    return trailing_padding(type.members.back().type, layout.fields.back().layout);
  return type.has_rows() && is_float(type.scalar) && !layout.row_major && !layout.is_spread
             ? u64{layout.stride} * type.rows - layout.size
             : 0;
}

LayoutId SourceLayouts::without_trailing_padding(SourceTypeId id, LayoutId padded) {
  const SourceType& type = interface_[id];
  Layout layout = layouts_[padded];
  if (type.is(SourceKind::Array)) {
    layout.element = without_trailing_padding(type.element, layout.element);
  } else if (type.is(SourceKind::Struct)) {
    LayoutId& last = layout.fields.back().layout;
    last = without_trailing_padding(type.members.back().type, last);
  } else {
    layout.is_spread = true;
  }
  layout.holds_spread = true;
  return layouts_.add(std::move(layout));
}

}  // namespace shale::ir
