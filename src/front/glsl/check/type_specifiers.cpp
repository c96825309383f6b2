// Checks the parts of a type as it is written: its name, its array sizes and its image format.
#include <algorithm>
#include <cstdint>
#include <string_view>

#include "base/limits.h"
#include "front/glsl/check/declarations.h"

namespace shale::glsl {

TypeId type_for_target(TypeTable& types, TypeId id) {
  const bool is_combined = types[id].is(TypeKind::SampledImage);
  const Type image = types[is_combined ? types[id].element : id];
  if (!image.is(TypeKind::Image) || image.image().dim != spv::Dim::Rect ||
      types.env.options.target != Target::Vulkan || !types.env.is(variant::kOpenGl))
    return id;
  ir::ImageShape shape = image.image();
  shape.dim = spv::Dim::Dim2D;
  shape.was_rectangle = true;
  id = types.module.types.image(types[image.element].scalar, shape);
  return is_combined ? types.module.types.sampled_image(id) : id;
}

void report_unknown_type(const Environment& env, const SymbolTable& symbols, Name name, Loc loc) {
  const std::string_view text = env.text(name);
  if (const Availability* feature = symbols.cache(name).word.availability)
    return void(env.require(*feature, loc, text));
  SpellingSuggestion suggestion(text);
  for (const char* common : {"float", "int", "uint", "bool", "void", "vec2", "vec3", "vec4", "mat3",
                             "mat4", "sampler2D", "uniform"})
    suggestion.offer(common);
  symbols.for_each_visible([&](Name other, const Symbol& symbol) {
    if (symbol.kind == Symbol::Kind::Type) suggestion.offer(env.text(other));
  });
  env.error({loc, DiagnosticId::Undeclared}, "'{}' is not a type{}", text, suggestion.hint());
  env.fix_spelling(loc, suggestion);
}

ir::Value array_size(ExprBuilder& builder, const Expr* expr) {
  const bool is_specialized = expr->is(ExprKind::Constant) && !builder.is_constant(expr) &&
                              (expr->type == ir::kInt || expr->type == ir::kUint);
  if (is_specialized) return expr->value;
  const i64 length = builder.integer_value(expr, "the size of an array").value_or(1);
  if (length <= 0 || length > INT32_MAX)
    builder.env.error(expr->loc, "the size of an array must be between 1 and {}, and this is {}",
                      INT32_MAX, length);
  return builder.module.uint32(static_cast<u32>(std::clamp<i64>(length, 1, INT32_MAX)));
}

TypeId with_sizes(TypeTable& types, TypeId element, const ArraySizes& sizes, Loc loc) {
  if (sizes.empty() || element == TypeId::None) return element;
  if (element == TypeId::Void) {
    types.env.error(loc, "there are no arrays of 'void'");
    return TypeId::None;
  }
  if (sizes.size() + types[element].depth > limits::kTypeDepth)
    types.env.diagnostics.fatal({loc, DiagnosticId::Limit}, "this type is nested more than {} deep",
                                limits::kTypeDepth);
  if (sizes.size() > 1 || types[element].is_array())
    types.env.require(since(430, 310, ARB_arrays_of_arrays), loc, "an array of arrays");
  for (u32 i = sizes.size(); i-- != 0;)
    element = sizes[i] ? types.module.array_type(element, sizes[i])
                       : types.module.types.runtime_array(element);
  return element;
}

TypeId with_format(TypeTable& types, TypeId id, const LayoutSet& layout) {
  const Type type = types[id];
  if (type.is(TypeKind::RuntimeArray))
    return types.module.types.runtime_array(with_format(types, type.element, layout));
  if (type.is(TypeKind::Array))
    return types.module.array_type(with_format(types, type.element, layout), type.length());
  if (!type.is(TypeKind::Image)) return id;
  ir::ImageShape shape = type.image();
  shape.format = spv::ImageFormat{layout[Key::Format]};
  return types.module.types.image(types[type.element].scalar, shape);
}

}  // namespace shale::glsl
