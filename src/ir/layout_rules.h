// The steps from which every buffer layout is made, for each LayoutRule. `Layouts::by_rule` applies
// them to IR types and `SourceLayouts` to the source's types; a front end that places the members
// of a block itself calls them directly.
#pragma once

#include <optional>

#include "ir/layout.h"

namespace shale::ir {

// A scalar. In a buffer a bool takes 32 bits.
Layout scalar_layout(Scalar scalar);
Layout vector_layout(const Layouts& layouts, LayoutId component, u32 count, LayoutRule rule);
// An array, or the rows or columns of a matrix. A `count` of 0, for no size, is laid out as 1.
Layout array_layout(const Layouts& layouts, LayoutId element, u32 count, LayoutRule rule);

// The first offset at or after `end` at which the rule allows this member of a struct.
u64 next_offset(u64 end, const Layout& member, bool is_vector, LayoutRule rule);
// Gives a struct its final alignment and size, once all its members are added.
void finish_struct(Layout& layout, LayoutRule rule);

// Whether a vector at `offset` crosses a 16-byte boundary that it could have avoided. Only the
// scalar rules allow that.
bool straddles(u64 offset, u64 size);

// Two members of a struct, by index, of which `second` starts inside `first`.
struct Overlap {
  u32 first, second;
};
// Finds the overlap at the lowest offset. With `last_has_no_end`, the last member is an array with
// no size, which covers everything after its start.
std::optional<Overlap> find_overlap(const Layouts& layouts, const Layout& parent,
                                    bool last_has_no_end = false);

}  // namespace shale::ir
