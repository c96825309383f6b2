// GL_ARB_bindless_texture, for shaders that are only checked.
#include "front/glsl/check/extension_rules.h"

namespace shale::glsl {

TypeId take_handle_qualifiers(TypeTable& types, Qualifiers& qualifiers, TypeId type) {
  LayoutSet& layout = *types.env.arena.make<LayoutSet>() = *qualifiers.layout;
  if (layout.has(Key::Format)) type = with_format(types, type, layout);
  layout.present &= ~keys(Key::Format, Key::Bindless);
  qualifiers.layout = &layout;
  qualifiers.memory = 0;
  return type;
}

Expr* convert_handle(ExprBuilder& builder, TypeId type, Exprs arguments, Loc loc) {
  if (arguments.size() != 1) return nullptr;
  const auto is_handle = [&](TypeId id) {
    return builder.types[id].is(TypeKind::SampledImage) || builder.types[id].is(TypeKind::Image);
  };
  const auto is_number = [](TypeId id) {
    return id == ir::numeric_type(Scalar::U32, 2) || id == ir::numeric_type(Scalar::I32, 2) ||
           id == ir::numeric_type(Scalar::U64);
  };
  const TypeId from = arguments[0]->type;
  if (!(is_handle(type) && is_number(from)) && !(is_number(type) && is_handle(from)))
    return nullptr;
  Expr* result = builder.make(ExprKind::Convert, type, loc, arguments);
  result->flags |= tree::expr_flag::kVaries;
  return result;
}

}  // namespace shale::glsl
