// Checks which qualifiers may stand where, and applies the default precisions.
#include <algorithm>
#include <bit>
#include <string>
#include <string_view>

#include "front/glsl/check/declarations.h"

namespace shale::glsl {
namespace {

// The type whose default precision applies to `id`, or None if it has no precision.
TypeId precision_class(TypeTable& types, TypeId id) {
  id = types.without_arrays(id);
  const Type type = types[id];
  if (type.is_numbers())
    return type.scalar == Scalar::F32     ? ir::kFloat
           : bit_width(type.scalar) == 32 ? ir::kInt
                                          : TypeId::None;
  if (!type.is(TypeKind::Image))
    return type.is(TypeKind::SampledImage) || type.is(TypeKind::Sampler) ? id : TypeId::None;
  ir::ImageShape shape = type.image();
  shape.format = spv::ImageFormat::Unknown;
  return types.module.types.image(types[type.element].scalar, shape);
}

Precision built_in_default(const TypeTable& types, TypeId id) {
  if (!types.env.version.es || is_counter(types[id])) return Precision::High;
  const bool is_fragment = types.env.in(stages::kFrag);
  if (id == ir::kFloat) return is_fragment ? Precision::None : Precision::High;
  if (id == ir::kInt) return is_fragment ? Precision::Medium : Precision::High;
  const std::string name = types.name_of(id);
  return name == "sampler2D" || name == "samplerCube" || name == "texture2D" ||
                 name == "textureCube" || name.find("samplerExternal") != std::string::npos ||
                 name == "sampler"
             ? Precision::Low
             : Precision::None;
}

}  // namespace

void allow_layout(const Environment& env, const LayoutSet& layout, KeySet allowed,
                  std::string_view place) {
  if (const KeySet others = layout.present & ~allowed) {
    env.error(layout.loc, "layout qualifier '{}' cannot be used on {}",
              layout.spelling(static_cast<Key>(std::countr_zero(others))), place);
  }
}

void allow_flags(const Environment& env, const Qualifiers& qualifiers, u16 allowed,
                 std::string_view place) {
  static constexpr const char* kSpellings[] = {"const",
                                               "flat",
                                               "smooth",
                                               "noperspective",
                                               "centroid",
                                               "sample",
                                               "patch",
                                               "invariant",
                                               "perprimitiveEXT",
                                               "pervertexEXT",
                                               "precise",
                                               "nonuniformEXT",
                                               "spirv_by_reference",
                                               "spirv_literal",
                                               "__explicitInterpAMD"};
  if (const u32 others = qualifiers.flags & ~u32{allowed})
    env.error(qualifiers.loc, "'{}' cannot be used on {}", kSpellings[std::countr_zero(others)],
              place);
}

void allow_decorations(const Environment& env, const LayoutSet& layout,
                       List<spv::Decoration> allowed, std::string_view place) {
  if (std::ranges::none_of(allowed, [&](spv::Decoration each) { return layout.has(each); }))
    allow_layout(env, layout, ~keys(Key::Decoration), place);
}

void resolve_precision(TypeTable& types, SymbolTable& symbols, Qualifiers& qualifiers, TypeId type,
                       Loc loc) {
  const bool is_given = qualifiers.precision != Precision::None;
  const bool has_no_defaults = !types.env.version.es && !symbols.has_default_precisions();
  const TypeId key = precision_class(types, type);
  if (key == TypeId::None) {
    const Type element = types[types.without_arrays(type)];
    const bool tolerated = type == TypeId::None ||
                           (element.scalar != Scalar::None && element.scalar != Scalar::Bool) ||
                           element.has(ir::holds::kOpaque);
    if (is_given && !tolerated)
      types.env.error(loc, "'{}' cannot have a precision", types.name_of(type));
    qualifiers.precision = Precision::None;
    return;
  }
  // Desktop OpenGL accepts precision qualifiers, but gives them no meaning.
  const bool means_nothing =
      !types.env.version.es && types.env.is_opengl() && !types.env.has(NV_desktop_lowp_mediump);
  if (types.env.options.is_relaxed && !means_nothing && !is_integer(types[key].scalar) &&
      qualifiers.storage != Storage::Buffer && types.env.options.is_relaxed(loc))
    return void(qualifiers.precision = Precision::Medium);
  if (is_given && !means_nothing) return;
  qualifiers.precision = Precision::High;
  if (has_no_defaults || means_nothing) return;
  const Precision stated = symbols.default_precision(key);
  qualifiers.precision = stated != Precision::None ? stated : built_in_default(types, key);
  if (qualifiers.precision != Precision::None) return;
  types.env.error(
      loc, "'{0}' has no default precision here; give one, or declare 'precision highp {0};'",
      types.name_of(key));
  symbols.assume_high_precision(key);
}

void set_default_precision(TypeTable& types, SymbolTable& symbols, TypeId type, Precision precision,
                           Loc loc) {
  if (type == TypeId::None) return;
  if (precision_class(types, type) != type)
    return types.env.error(loc, "a default precision is for 'float', 'int' or an opaque type");
  if (is_counter(types[type]) && precision != Precision::High)
    types.env.error(loc, "an atomic counter must be highp");
  symbols.set_default_precision(type, precision);
}

void check_user_name(const Environment& env, Name name, Loc loc) {
  if (env.text(name).starts_with("gl_") && !env.has(EXT_spirv_intrinsics))
    env.error(loc, "names that begin with 'gl_' are reserved");
}

}  // namespace shale::glsl
