#include "front/glsl/interface/block_layout.h"

#include <algorithm>

namespace shale::glsl {

using ir::LayoutRule;

const LayoutSet* with_block_defaults(Context& context, const Qualifiers& block) {
  LayoutSet& layout = *context.arena.make<LayoutSet>() = *block.layout;
  const bool is_uniform = block.storage == Storage::Uniform && !layout.has(Key::PushConstant);
  const LayoutSet& defaults = is_uniform                         ? context.stage.uniform
                              : block.storage == Storage::Shared ? context.stage.shared
                              : block.storage == Storage::Buffer && !layout.has(Key::ShaderRecord)
                                  ? context.stage.buffer
                                  : kNoLayout;
  layout.set(Key::Packing,
             layout.get(Key::Packing,
                        defaults.get(Key::Packing, context.language.is_opengl()
                                                       ? kUnspecifiedPacking
                                                       : raw(is_uniform ? LayoutRule::Std140
                                                                        : LayoutRule::Std430))));
  layout.set(Key::RowMajor,
             layout.get(Key::RowMajor,
                        (block.storage == Storage::Uniform ? context.stage.uniform : defaults)
                            .get(Key::RowMajor, 0)));
  return &layout;
}

ir::Layout lay_out_block(Context& context, const Qualifiers& block, TypeId type, Loc loc) {
  ir::Layouts& layouts = context.module.layouts;
  const LayoutSet& common = *block.layout;
  const bool is_opengl = context.language.is_opengl(),
             is_unspecified = common[Key::Packing] >= kUnspecifiedPacking;
  const LayoutRule rule = !is_unspecified ? static_cast<LayoutRule>(common[Key::Packing])
                          : block.storage == Storage::Uniform ? LayoutRule::Std140
                                                              : LayoutRule::Std430;
  ir::Layout result;
  std::vector<std::pair<u64, u64>> extents;
  u64 next = 0;
  for (const Field& field : context.fields_of(type)) {
    const LayoutSet& own = *field.qualifiers.layout;
    if (context.types[field.type].has(ir::holds::kSpecializedVector))
      context.fail(field.loc, "a vector whose length is a specialization constant has no layout");
    const ir::LayoutId layout = layouts.by_rule(context.types, field.type, rule,
                                                own.get(Key::RowMajor, common[Key::RowMajor]) != 0);
    const u32 natural = layouts[layout].alignment,
              asked = own.get(Key::Align, common.get(Key::Align, 1));
    // Vulkan lets a vector sit at any multiple of its component's size.
    const bool is_vector = context.types[field.type].is(TypeKind::Vector);
    const u32 least = is_vector && !is_opengl ? layouts[layout].stride : natural;
    if (own.get(Key::Offset, 0) % least != 0)
      context.fail(field.loc, "this member's offset must be a multiple of {}", least);
    if (is_opengl && own.get(Key::Offset, UINT32_MAX) < next)
      context.fail(field.loc, "this member's offset lies before the end of the last one");
    if (is_unspecified && ((own.present | common.present) & keys(Key::Offset, Key::Align)) != 0)
      context.fail(field.loc, "'offset' and 'align' need a block that is std140 or std430");
    const u64 offset =
        round_up(own.has(Key::Offset) ? own[Key::Offset] : round_up(next, natural), asked);
    const u64 size = layouts[layout].size;
    const bool straddles = size <= 16 ? offset / 16 != (offset + size - 1) / 16 : offset % 16 != 0;
    if (is_vector && rule != LayoutRule::Scalar && straddles)
      context.fail(field.loc, "at offset {} this vector would cross a 16-byte boundary", offset);
    next = offset + size;
    layouts.add_field(result, offset, layout);
    extents.emplace_back(offset, field.is_runtime_array ? UINT64_MAX : next);
  }
  std::ranges::sort(extents);
  const auto overlap = std::ranges::adjacent_find(
      extents, [](const auto& a, const auto& b) { return b.first < a.second; });
  if (overlap != extents.end())
    context.fail(loc, "two members of this block overlap at offset {}", overlap[1].first);
  if (result.size > UINT32_MAX)
    context.fail(loc, "this block is larger than the 4 GiB that offsets can reach");
  return result;
}

}  // namespace shale::glsl
