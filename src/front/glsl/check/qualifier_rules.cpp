// Which qualifiers may stand where, and the default precisions.
#include <algorithm>
#include <bit>

#include "front/glsl/check/declarations.h"

namespace shale::glsl {
namespace {

// The type whose default precision applies to `id`, or None if it has no precision.
TypeId precision_class(Context& context, TypeId id) {
  id = context.types.without_arrays(id);
  const Type type = context.types[id];
  if (type.is_numbers())
    return type.scalar == Scalar::F32     ? ir::kFloat
           : bit_width(type.scalar) == 32 ? ir::kInt
                                          : TypeId::None;
  if (!type.is(TypeKind::Image))
    return type.is(TypeKind::SampledImage) || type.is(TypeKind::Sampler) ? id : TypeId::None;
  ir::ImageShape shape = type.image();
  shape.format = spv::ImageFormat::Unknown;
  return context.types.image(context.types[type.element].scalar, shape);
}

Precision built_in_default(const Context& context, TypeId id) {
  if (!context.language.version.es || is_counter(context.types[id])) return Precision::High;
  const bool is_fragment = context.language.in(stages::kFrag);
  if (id == ir::kFloat) return is_fragment ? Precision::None : Precision::High;
  if (id == ir::kInt) return is_fragment ? Precision::Medium : Precision::High;
  const std::string name = context.name_of(id);
  return name == "sampler2D" || name == "samplerCube" || name == "texture2D" ||
                 name == "textureCube" || name.find("samplerExternal") != std::string::npos ||
                 name == "sampler"
             ? Precision::Low
             : Precision::None;
}

}  // namespace

void allow_layout(Context& context, const LayoutSet& layout, KeySet allowed,
                  std::string_view place) {
  if (const KeySet others = layout.present & ~allowed) {
    context.fail(layout.loc, "layout qualifier '{}' cannot be used on {}",
                 layout.spelling(static_cast<Key>(std::countr_zero(others))), place);
  }
}

void allow_flags(Context& context, const Qualifiers& qualifiers, u16 allowed,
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
    context.fail(qualifiers.loc, "'{}' cannot be used on {}", kSpellings[std::countr_zero(others)],
                 place);
}

void allow_decorations(Context& context, const LayoutSet& layout, List<spv::Decoration> allowed,
                       std::string_view place) {
  if (std::ranges::none_of(allowed, [&](spv::Decoration each) { return layout.has(each); }))
    allow_layout(context, layout, ~keys(Key::Decoration), place);
}

void report_breach(Context& context, Loc loc, std::string_view fault, std::string_view fix) {
  context.options.forgives&& context.options.rules != Rules::Vulkan
      ? context.diagnostics.portability(loc, fault, fix)
      : context.diagnostics.error(loc, "{}", fault);
}

bool require_own_source(Context& context, Loc loc, std::string_view what) {
  const Target target = context.options.target;
  if (target == Target::SameGlsl || target == Target::Nothing || context.options.only_checks)
    return true;
  context.fail(loc,
               "SPIR-V has nothing like '{}', so this shader can only be checked, or written as "
               "GLSL of its own version",
               what);
  return false;
}

void resolve_precision(Context& context, Qualifiers& qualifiers, TypeId type, Loc loc) {
  const bool is_given = qualifiers.precision != Precision::None;
  const bool has_no_defaults = !context.language.version.es && context.default_precisions.empty();
  const TypeId key = precision_class(context, type);
  if (key == TypeId::None) {
    const Type element = context.types[context.types.without_arrays(type)];
    const bool tolerated = type == TypeId::None ||
                           (element.scalar != Scalar::None && element.scalar != Scalar::Bool) ||
                           element.has(ir::holds::kOpaque);
    if (is_given && !tolerated)
      context.fail(loc, "'{}' cannot have a precision", context.name_of(type));
    qualifiers.precision = Precision::None;
    return;
  }
  // Desktop OpenGL takes precision qualifiers, and gives them no meaning.
  const bool means_nothing = !context.language.version.es && context.language.is_opengl() &&
                             !context.language.has(NV_desktop_lowp_mediump);
  if (context.options.is_relaxed && !means_nothing && !is_integer(context.types[key].scalar) &&
      qualifiers.storage != Storage::Buffer && context.options.is_relaxed(loc))
    return void(qualifiers.precision = Precision::Medium);
  if (is_given && !means_nothing) return;
  qualifiers.precision = Precision::High;
  if (has_no_defaults || means_nothing) return;
  const auto found =
      std::find_if(context.default_precisions.rbegin(), context.default_precisions.rend(),
                   [&](const DefaultPrecision& d) { return d.type == key; });
  qualifiers.precision = found != context.default_precisions.rend()
                             ? found->precision
                             : built_in_default(context, key);
  if (qualifiers.precision != Precision::None) return;
  context.fail(loc,
               "'{0}' has no default precision here; give one, or declare 'precision highp {0};'",
               context.name_of(key));
  context.default_precisions.insert(context.default_precisions.begin(), {key, Precision::High, 0});
}

void set_default_precision(Context& context, TypeId type, Precision precision, Loc loc) {
  if (type == TypeId::None) return;
  if (precision_class(context, type) != type)
    return void(context.fail(loc, "a default precision is for 'float', 'int' or an opaque type"));
  if (is_counter(context.types[type]) && precision != Precision::High)
    context.fail(loc, "an atomic counter must be highp");
  context.default_precisions.push_back({type, precision, context.scopes.depth()});
}

void check_user_name(Context& context, Name name, Loc loc) {
  if (context.text(name).starts_with("gl_") && !context.language.has(EXT_spirv_intrinsics))
    context.fail(loc, "names that begin with 'gl_' are reserved");
}

}  // namespace shale::glsl
