#pragma once

#include <deque>
#include <vector>

#include "ir/types.h"

namespace shale::ir {

// Where the parts of one type lie in memory that the host can see. There a bool is a uint.
struct Layout {
  struct Field {
    u32 offset;
    LayoutId layout;
  };

  u64 size = 0;
  u32 alignment = 1;
  u32 stride = 0;  // between elements, columns or rows
  bool row_major = false;
  bool is_block = false;      // though its struct is not one everywhere
  bool is_spread = false;     // a vector with gaps, which SPIR-V must declare as an array
  bool holds_spread = false;  // at any depth
  bool is_text = false;       // an array of bytes in UTF-8
  LayoutId element = LayoutId::None;
  std::vector<Field> fields;
};

enum class LayoutRule : u8 { Std140, Std430, Scalar };

class Layouts {
 public:
  Layouts() { layouts_.emplace_back(); }

  const Layout& operator[](LayoutId id) const { return layouts_[raw(id)]; }
  Layout& operator[](LayoutId id) { return layouts_[raw(id)]; }
  LayoutId add(Layout layout = {});

  // The layout of member, element, column or component `index`.
  LayoutId part(LayoutId id, u32 index) const {
    if (id == LayoutId::None) return id;
    const Layout& layout = layouts_[raw(id)];
    return layout.fields.empty() ? layout.element : layout.fields[index].layout;
  }

  LayoutId by_rule(const Types& types, TypeId type, LayoutRule rule, bool row_major);
  // Adds a member at `offset`, which need not follow the last one.
  void add_field(Layout& parent, u64 offset, LayoutId member) const;
  // Pads a struct whose members have all been added.
  static void finish_struct(Layout& layout, LayoutRule rule);

 private:
  Layout compute(const Types& types, TypeId type, LayoutRule rule, bool row_major);
  Layout repeat(LayoutId element, u32 count, LayoutRule rule) const;

  std::deque<Layout> layouts_;
  FlatMap<LayoutId> computed_;
};

}  // namespace shale::ir
