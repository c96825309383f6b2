#include "front/glsl/interface/block_layout.h"

#include <cstdint>
#include <optional>
#include <span>

#include "ir/layout_rules.h"

namespace shale::glsl {

using ir::LayoutRule;

const LayoutSet* with_block_defaults(const Environment& env, const ShaderInterface& shader,
                                     const Qualifiers& block) {
  LayoutSet& layout = *env.arena.make<LayoutSet>() = *block.layout;
  const bool is_uniform = block.storage == Storage::Uniform && !layout.has(Key::PushConstant);
  const LayoutSet& defaults = is_uniform                         ? shader.stage().uniform
                              : block.storage == Storage::Shared ? shader.stage().shared
                              : block.storage == Storage::Buffer && !layout.has(Key::ShaderRecord)
                                  ? shader.stage().buffer
                                  : kNoLayout;
  layout.set(Key::Packing,
             layout.get(Key::Packing,
                        defaults.get(Key::Packing, env.is_opengl()
                                                       ? kUnspecifiedPacking
                                                       : raw(is_uniform ? LayoutRule::Std140
                                                                        : LayoutRule::Std430))));
  layout.set(Key::RowMajor,
             layout.get(Key::RowMajor,
                        (block.storage == Storage::Uniform ? shader.stage().uniform : defaults)
                            .get(Key::RowMajor, 0)));
  return &layout;
}

ir::Layout lay_out_block(TypeTable& types, const Qualifiers& block, TypeId type, Loc loc) {
  ir::Layouts& layouts = types.module.layouts;
  const LayoutSet& common = *block.layout;
  const bool is_opengl = types.env.is_opengl(),
             is_unspecified = common[Key::Packing] >= kUnspecifiedPacking;
  const LayoutRule rule = !is_unspecified ? static_cast<LayoutRule>(common[Key::Packing])
                          : block.storage == Storage::Uniform ? LayoutRule::Std140
                                                              : LayoutRule::Std430;
  ir::Layout result;
  u64 next = 0;
  const std::span<const Field> fields = types.fields_of(type);
  for (const Field& field : fields) {
    const LayoutSet& own = *field.qualifiers.layout;
    if (types[field.type].has(ir::holds::kSpecializedVector))
      types.env.error(field.loc,
                      "a vector whose length is a specialization constant has no layout");
    const ir::LayoutId layout = layouts.by_rule(types.module.types, field.type, rule,
                                                own.get(Key::RowMajor, common[Key::RowMajor]) != 0);
    const u32 natural = layouts[layout].alignment,
              asked = own.get(Key::Align, common.get(Key::Align, 1));
    // Vulkan's relaxed layout lets a vector start at any multiple of its component's size.
    const bool is_vector = types[field.type].is(TypeKind::Vector);
    const u32 least = is_vector && !is_opengl ? layouts[layout].stride : natural;
    if (own.get(Key::Offset, 0) % least != 0)
      types.env.error({field.loc, DiagnosticId::Interface},
                      "this member's offset must be a multiple of {}", least);
    if (is_opengl && own.get(Key::Offset, UINT32_MAX) < next)
      types.env.error({field.loc, DiagnosticId::Interface},
                      "this member's offset lies before the end of the last one");
    if (is_unspecified && ((own.present | common.present) & keys(Key::Offset, Key::Align)) != 0)
      types.env.error(field.loc, "'offset' and 'align' need a block that is std140 or std430");
    const u64 offset =
        round_up(own.has(Key::Offset) ? own[Key::Offset]
                                      : ir::next_offset(next, layouts[layout], is_vector, rule),
                 asked);
    const u64 size = layouts[layout].size;
    if (is_vector && rule != LayoutRule::Scalar && ir::straddles(offset, size))
      types.env.error({field.loc, DiagnosticId::Interface},
                      "at offset {} this vector would cross a 16-byte boundary", offset);
    next = offset + size;
    layouts.add_field(result, offset, layout);
  }
  if (result.size > UINT32_MAX) {
    types.env.error({loc, DiagnosticId::Limit},
                    "this block is larger than the 4 GiB that offsets can reach");
  } else if (const std::optional<ir::Overlap> overlap = ir::find_overlap(
                 layouts, result, !fields.empty() && fields.back().is_runtime_array)) {
    types.env.error({loc, DiagnosticId::Interface},
                    "two members of this block overlap at offset {}",
                    result.fields[overlap->second].offset);
  }
  return result;
}

}  // namespace shale::glsl
