#include "front/hlsl/interface/layout.h"

#include <algorithm>

#include "front/hlsl/check/context.h"

namespace shale::hlsl {
namespace {

using ir::Layout;
using ir::LayoutId;

constexpr u32 kRegister = 16;

void check_overlaps(Context& context, const Record& record, const Layout& layout) {
  std::vector<std::pair<u32, const Field*>> order;
  for (const Field& field : record.fields) {
    if (field.first_bit == 0) order.emplace_back(layout.fields[field.member].offset, &field);
  }
  std::ranges::sort(order);
  for (size_t i = 1; i < order.size(); ++i) {
    const auto& [start, before] = order[i - 1];
    if (start + context.module.layouts[layout.fields[before->member].layout].size <= order[i].first)
      continue;
    context.fail(order[i].second->loc, "'{}' at offset {} overlaps '{}'",
                 context.text(order[i].second->name), order[i].first, context.text(before->name));
  }
}

class Packer {
 public:
  Packer(Context& context, Packing packing)
      : context_(context), layouts_(context.module.layouts), packing_(packing) {}

  LayoutId of(const Type* type, Loc loc) {
    const u64 key = pair_key(type->id, raw(packing_));
    if (const LayoutId* known = context_.layouts.find(key)) return *known;
    const LayoutId id = layouts_.add(compute(type, loc));
    if (layouts_[id].size > UINT32_MAX)
      context_.fail(loc, "'{}' is larger than 4 GiB", name_of(type));
    return context_.layouts[key] = id;
  }

  Layout repeat(LayoutId element, u32 count) const {
    const Layout& inner = layouts_[element];
    Layout layout;
    layout.element = element;
    layout.holds_spread = inner.holds_spread;
    layout.alignment = std::max(inner.alignment, pads_to_registers() ? kRegister : 1);
    layout.stride = static_cast<u32>(round_up(inner.size, layout.alignment));
    // SPIR-V has no stride of 0, which empty structs would give.
    if (layout.stride == 0) layout.stride = std::max(layout.alignment, 4U);
    if (inner.size == 0 && packing_ == Packing::Tight) return layout;
    const bool pads_last = packing_ != Packing::Registers && packing_ != Packing::Scalar;
    layout.size = u64{layout.stride} * (count - 1) + (pads_last ? layout.stride : inner.size);
    return layout;
  }

  Layout structure(const Record& record) {
    Layout layout;
    u64 end = 0;
    for (const Field& field : record.fields) {
      if (field.member < layout.fields.size()) continue;
      const LayoutId id = of(field.type, field.loc);
      const Layout& inner = layouts_[id];
      const Attribute* explicit_offset = field.attribute("vk::offset");
      const u64 offset = explicit_offset != nullptr ? context_.number_in(*explicit_offset)
                         : field.offset             ? *field.offset
                                                    : place_after(end, field.type, inner);
      if (explicit_offset != nullptr || field.offset) check_alignment(field, offset, inner);
      layouts_.add_field(layout, offset, id);
      layout.holds_spread = layout.holds_spread || inner.holds_spread;
      end = offset + inner.size;
    }
    free_used_padding(record, layout);
    if (pads_to_registers()) layout.alignment = std::max(layout.alignment, kRegister);
    if (packing_ != Packing::Registers) layout.size = round_up(layout.size, layout.alignment);
    return layout;
  }

  u64 place_after(u64 end, const Type* type, const Layout& layout) const {
    const bool is_relaxed = packing_ == Packing::Relaxed140 || packing_ == Packing::Relaxed430 ||
                            packing_ == Packing::Registers;
    if (!is_relaxed || !type->is_numeric() || type->has_rows() || type->size() == 1 ||
        layout.is_spread)
      return round_up(end, layout.alignment);
    const u64 offset = round_up(end, layout.stride <= 4 ? layout.stride : layout.alignment);
    const bool straddles = layout.size <= kRegister
                               ? offset / kRegister != (offset + layout.size - 1) / kRegister
                               : offset % kRegister != 0;
    return straddles ? round_up(offset, kRegister) : offset;
  }

  // A row_major matrix owns all of its last register in SPIR-V. Where another member lies there,
  // the matrix must be declared as an array; see stored_matrices.h.
  void free_used_padding(const Record& record, Layout& layout) {
    if (packing_ != Packing::Registers) return;
    for (const Field& field : record.fields) {
      Layout::Field& member = layout.fields[field.member];
      const u64 end = member.offset + layouts_[member.layout].size;
      const u64 padded_end = end + padding_after(field.type, member.layout);
      if (padded_end == end || std::ranges::none_of(layout.fields, [&](const Layout::Field& other) {
            return other.offset >= end && other.offset < padded_end;
          }))
        continue;
      member.layout = without_padding(field.type, member.layout);
      layout.holds_spread = true;
    }
  }

 private:
  // By the rule that Vulkan has for such a buffer, which may be looser than the packing.
  void check_alignment(const Field& field, u64 offset, const Layout& layout) const {
    const bool is_scalar = packing_ >= Packing::Registers;
    const u64 next =
        is_scalar
            ? round_up(
                  offset,
                  layouts_[Packer(context_, Packing::Scalar).of(field.type, field.loc)].alignment)
            : Packer(context_, Packing::Relaxed430).place_after(offset, field.type, layout);
    if (next != offset)
      context_.fail(field.loc, "'{}' cannot be at offset {}; the next place for '{}' is {}",
                    context_.text(field.name), offset, name_of(field.type), next);
  }

  // The bytes that SPIR-V counts as the type's, after those that HLSL counts.
  u64 padding_after(const Type* type, LayoutId id) const {
    const Layout& layout = layouts_[id];
    if (type->is(Kind::Array)) return padding_after(type->element, layout.element);
    if (type->is(Kind::Struct) && !layout.fields.empty())
      return padding_after(type->record->fields.back().type, layout.fields.back().layout);
    return type->has_rows() && is_float(type->base) && !layout.row_major && !layout.is_spread
               ? u64{layout.stride} * type->rows - layout.size
               : 0;
  }

  LayoutId without_padding(const Type* type, LayoutId id) {
    Layout layout = layouts_[id];
    if (type->is(Kind::Array)) {
      layout.element = without_padding(type->element, layout.element);
    } else if (type->is(Kind::Struct)) {
      LayoutId& last = layout.fields.back().layout;
      last = without_padding(type->record->fields.back().type, last);
    } else {
      layout.is_spread = true;
    }
    layout.holds_spread = true;
    return layouts_.add(std::move(layout));
  }

  bool pads_to_registers() const {
    return packing_ == Packing::Relaxed140 || packing_ == Packing::Std140 ||
           packing_ == Packing::Registers;
  }

  Layout numbers(const Type* type, Loc loc) {
    Types& types = context_.types;
    Layout layout;
    if (type->size() == 1) {
      layout.size = layout.alignment =
          type->base == Base::Bool ? 4 : bit_width(scalar_of(type->base)) / 8;
      return layout;
    }
    const bool by_row = !type->is(Kind::Matrix) || is_row_major(context_, type);
    if (type->has_rows()) {
      const LayoutId row = of(types.vector(type->base, type->columns), loc);
      if (by_row) return repeat(row, type->rows);
      // HLSL's columns are SPIR-V's rows.
      layout = repeat(of(types.vector(type->base, type->rows), loc), type->columns);
      layout.element = row;
      layout.row_major = true;
      layout.holds_spread = !is_float(type->base);  // see stored_matrices.h
      return layout;
    }
    layout.element = of(types.scalar(type->base), loc);
    if (packing_ == Packing::Registers && type->is(Kind::Matrix) &&
        (by_row ? type->rows : type->columns) > 1) {
      layout = repeat(layout.element, type->size());
      layout.is_spread = layout.holds_spread = true;
      return layout;
    }
    layout.stride = layouts_[layout.element].alignment;
    layout.size = u64{layout.stride} * type->size();
    layout.alignment = layout.stride * (packing_ >= Packing::Registers ? 1
                                        : type->size() == 2            ? 2
                                                                       : 4);
    return layout;
  }

  Layout compute(const Type* type, Loc loc) {
    if (type->is_arithmetic()) return numbers(type, loc);
    if (type->is(Kind::Struct) && type->record->is_complete) {
      Layout layout = structure(*type->record);
      if (std::ranges::any_of(type->record->fields,
                              [](const Field& field) { return field.attributes != nullptr; }))
        check_overlaps(context_, *type->record, layout);
      return layout;
    }
    if (type->is(Kind::Array) && !type->is_unsized())
      return repeat(of(type->element, loc), type->length());
    Layout layout;
    if (type->is(ObjectKind::BufferPointer)) {
      layout.size = layout.alignment = 8;
    } else if (type->is(ObjectKind::Spirv) && type->object->has(trait::kSized)) {
      layout.size = type->arguments[1]->length();
      layout.alignment = std::max(type->arguments[2]->length(), 1U);
    } else {
      context_.fail(loc, "'{}' has no size, so a buffer cannot hold it", name_of(type));
    }
    return layout;
  }

  Context& context_;
  ir::Layouts& layouts_;
  Packing packing_;
};

}  // namespace

Packing packing_for_constants(LayoutChoice choice) {
  constexpr Packing kByChoice[] = {Packing::Relaxed140, Packing::Registers, Packing::Std140,
                                   Packing::Scalar};
  return kByChoice[raw(choice)];
}

Packing packing_for_storage(LayoutChoice choice) {
  constexpr Packing kByChoice[] = {Packing::Relaxed430, Packing::Tight, Packing::Std430,
                                   Packing::Scalar};
  return kByChoice[raw(choice)];
}

bool is_row_major(const Context& context, const Type* matrix) {
  return matrix->order == Order::Default ? context.options.row_major
                                         : matrix->order == Order::RowMajor;
}

ir::LayoutId layout_of(Context& context, const Type* type, Packing packing, Loc loc) {
  return Packer(context, packing).of(type, loc);
}

ir::Layout block_layout_of(Context& context, const Record& record, Packing packing) {
  Packer packer(context, packing);
  Layout layout = packer.structure(record);
  layout.is_block = true;
  // Globals with no `register(c…)` come after all that have one.
  if (record.name == "type.$Globals" && std::ranges::any_of(record.fields, [](const Field& field) {
        return field.offset.has_value();
      })) {
    u64 end = 0;
    for (const bool is_placed : {true, false}) {
      for (const Field& field : record.fields) {
        if (field.offset.has_value() != is_placed) continue;
        Layout::Field& member = layout.fields[field.member];
        const Layout& inner = context.module.layouts[member.layout];
        if (!is_placed)
          member.offset = static_cast<u32>(packer.place_after(end, field.type, inner));
        layout.size = end = std::max(end, member.offset + inner.size);
      }
    }
    packer.free_used_padding(record, layout);
  }
  check_overlaps(context, record, layout);
  return layout;
}

ir::LayoutId elements_layout_of(Context& context, const Type* element, Packing packing, Loc loc) {
  Packer packer(context, packing);
  return context.module.layouts.add(packer.repeat(packer.of(element, loc), 1));
}

}  // namespace shale::hlsl
