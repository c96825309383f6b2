// Where the parts of a value lie in a buffer. A pointer's type names the layout of its target, so
// one struct type can have several layouts. ir/layout_rules.h has the rules themselves.
#pragma once

#include <deque>
#include <vector>

#include "ir/types.h"

namespace shale::ir {

// The layout of one type in memory that the host can see. There a bool is stored as a uint.
struct Layout {
  struct Field {
    u32 offset;
    LayoutId layout;
  };

  u64 size = 0;  // saturates at 4 GiB, which is too large for any buffer
  u32 alignment = 1;
  u32 stride = 0;  // between elements, columns or rows
  bool row_major = false;
  bool is_block = false;  // this use of the struct is a whole buffer; other uses may not be
  // SPIR-V must declare this as an array: a vector with gaps between its components, or a matrix
  // whose trailing padding holds another member.
  bool is_spread = false;
  bool holds_spread = false;  // this or a part is declared with a substitute type, as above
  bool is_text = false;       // an array of bytes in UTF-8
  LayoutId element = LayoutId::None;
  std::vector<Field> fields;
};

enum class LayoutRule : u8 {
  Std140,
  Std430,
  Scalar,
  // DXC's variants of those three. Under the relaxed rules a vector needs only its component's
  // alignment, unless it would then cross a 16-byte boundary. PaddedScalar pads a struct to its
  // alignment.
  Relaxed140,
  Relaxed430,
  PaddedScalar,
  Direct3dConstants,  // constant buffers, which are made of 16-byte registers
  Direct3dPacked,     // Direct3D's other buffers, and `sizeof`
};

// The layouts of one module.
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

  // Lays out a type that states no offsets of its own. Equal requests give the same id.
  LayoutId by_rule(const Types& types, TypeId type, LayoutRule rule, bool row_major);
  // Adds a member at `offset`, which need not follow the last member.
  void add_field(Layout& parent, u64 offset, LayoutId member) const;

 private:
  Layout compute(const Types& types, TypeId type, LayoutRule rule, bool row_major);

  std::deque<Layout> layouts_;
  FlatMap<LayoutId> computed_;
};

}  // namespace shale::ir
