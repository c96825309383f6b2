// Lays out the source's types by any LayoutRule, with the offsets and matrix orders that they
// state.
#pragma once

#include <string>

#include "base/hash.h"
#include "ir/interface.h"
#include "ir/layout.h"
#include "source/diagnostic_ids.h"

namespace shale::ir {

// Thrown for members that overlap or are misaligned, and for a type of 4 GiB or more.
struct LayoutError {
  Loc loc;
  DiagnosticId id;
  std::string message;
};

class SourceLayouts {
 public:
  // The results are added to `layouts`.
  SourceLayouts(const Interface& interface, Layouts& layouts)
      : interface_(interface), layouts_(layouts) {}

  // Equal requests give the same id. `loc` is where the type is used, for an error.
  LayoutId of(SourceTypeId type, LayoutRule rule, Loc loc);
  // The layout of an array of `element` that has no size.
  Layout of_elements(SourceTypeId element, LayoutRule rule, Loc loc);
  // The layout of a whole buffer.
  Layout of_buffer(const BufferContents& buffer, LayoutRule rule);

 private:
  Layout compute(const SourceType& type, LayoutRule rule, Loc loc);
  LayoutId of_vector(Scalar scalar, u32 count, LayoutRule rule);
  Layout of_matrix(const SourceType& type, LayoutRule rule);
  Layout place_members(const SourceType& type, LayoutRule rule);
  void place_loose_globals_last(const SourceType& type, Layout& layout, LayoutRule rule);
  u64 offset_after(u64 end, SourceTypeId type, LayoutId layout, LayoutRule rule) const;
  void check_stated_offset(const SourceMember& member, u32 offset, LayoutId layout,
                           LayoutRule rule);
  void check_overlaps(const SourceType& type, const Layout& layout) const;

  void free_used_padding(const SourceType& type, Layout& layout, LayoutRule rule);
  u64 trailing_padding(SourceTypeId id, LayoutId layout) const;
  LayoutId without_trailing_padding(SourceTypeId id, LayoutId padded);

  const Interface& interface_;
  Layouts& layouts_;
  FlatMap<LayoutId> by_type_;  // by source type and rule
  FlatMap<LayoutId> vectors_;  // by scalar, count and rule
};

}  // namespace shale::ir
