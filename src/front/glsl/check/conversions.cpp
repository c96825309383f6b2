// Implicit conversions: which exist, how overload resolution ranks them, and their nodes.
#include <string>
#include <string_view>

#include "front/glsl/check/expressions.h"

namespace shale::glsl {
namespace {

constexpr Rank kPromotion = 1, kConversion = 2, kConversionToDouble = 3;

// Whether `from` converts implicitly to `to` when every extension for arithmetic types is enabled.
bool widens(Scalar from, Scalar to) {
  if (is_integer(from) && is_integer(to)) return from < to;
  if (from == Scalar::Bool || from == Scalar::UE8M0 || !is_float(to)) return false;
  if (is_integer(from)) return !is_storage_float(to) && bit_width(from) <= bit_width(to);
  return bit_width(from) < bit_width(to) && (!is_storage_float(to) || to == Scalar::BF16);
}

// Whether this shader's version and extensions convert `from` to `to` implicitly.
bool converts(const TypeTable& types, Scalar from, Scalar to, bool is_lenient = false) {
  const Language& language = types.env;
  if (!widens(from, to) || (ir::holds::scalar(to) & types.module.storage_only) != 0) return false;
  if (to == Scalar::F64) return language.has(kDoubleTypes);
  if (is_integer(to) && bit_width(to) == 64 && !language.has(kInt64Types)) return false;
  if (language.has(kExplicitTypes) || is_storage_float(from)) return true;
  if (bit_width(from) < 32) return false;
  if (language.version.es) return language.has(EXT_shader_implicit_conversions);
  if (to == Scalar::U32)
    return is_lenient || language.version.number >= 400 || language.has(ARB_gpu_shader5);
  if (language.version.number < 120) return is_lenient;
  return to != Scalar::I64 || from == Scalar::I32;
}

}  // namespace

Rank conversion_rank(const TypeTable& types, TypeId from_id, TypeId to_id, bool is_lenient) {
  if (from_id == to_id) return kExact;
  const Type from = types[from_id], to = types[to_id];
  if (from.kind != to.kind || from.count != to.count) return kNoMatch;
  if (from.is_numbers() || (from.is(TypeKind::LongVector) && from.length() == to.length())) {
    if (types.rows(from_id) != types.rows(to_id) ||
        !converts(types, from.scalar, to.scalar, is_lenient))
      return kNoMatch;
    const bool promotes = is_float(from.scalar) ? bit_width(to.scalar) == 2 * bit_width(from.scalar)
                                                : to.scalar == Scalar::I32;
    return promotes ? kPromotion : to.scalar == Scalar::F64 ? kConversionToDouble : kConversion;
  }
  // An image's format is not part of its type in GLSL.
  if (from.is(TypeKind::Array) && from.has(ir::holds::kDescriptor))
    return conversion_rank(types, from.element, to.element);
  if (!from.is(TypeKind::Image) || from.element != to.element) return kNoMatch;
  const ir::ImageShape a = from.image(), b = to.image();
  return a.arrayed == b.arrayed && a.multisampled == b.multisampled && a.storage == b.storage &&
                 a.external == b.external && a.was_rectangle == b.was_rectangle && a.yuv == b.yuv &&
                 a.pixel_local == b.pixel_local
             ? kExact
             : kNoMatch;
}

bool may_convert(ExprBuilder& builder, const Expr* expr, TypeId to) {
  if (conversion_rank(builder.types, expr->type, to) != kNoMatch) return true;
  if (!builder.env.tolerates_desktop_drivers() ||
      conversion_rank(builder.types, expr->type, to, true) == kNoMatch)
    return false;
  if (builder.should_warn_of_conversion(expr->type, to))
    builder.env.diagnostics.portability(
        expr->loc,
        formatted("'{}' does not convert to '{}' implicitly in #version {}",
                  builder.types.name_of(expr->type), builder.types.name_of(to),
                  builder.env.version.text()),
        formatted("write {}'{}(...)'",
                  !expr->is(ExprKind::Constant) || expr->type != ir::kInt ? ""
                  : to == ir::kUint ? "a number with 'u' after it, or "
                                    : "a number with a point, or ",
                  builder.types.name_of(to)));
  return true;
}

Expr* convert(ExprBuilder& builder, Expr* expr, TypeId to) {
  if (expr->type == to || failed(expr) || builder.types.of(expr).has(ir::holds::kDescriptor))
    return expr;
  return builder.make_folded(ExprKind::Convert, to, expr->loc, {expr});
}

Expr* convert_implicitly(ExprBuilder& builder, Expr* expr, TypeId to, std::string_view what) {
  if (failed(expr) || to == TypeId::None || !builder.require_readable(*expr))
    return builder.poison();
  if (expr->type == to) return expr;
  if (may_convert(builder, expr, to)) return convert(builder, expr, to);
  const std::string given = builder.types.name_of(expr->type), wanted = builder.types.name_of(to);
  builder.env.error({expr->loc, DiagnosticId::TypeMismatch},
                    "{} has type '{}', and '{}' does not convert to that implicitly", what, wanted,
                    given);
  if (given == wanted) {
    builder.env.diagnostics.note(Loc::None,
                                 "they are declared apart, or have different parameters or "
                                 "specialization constants as sizes");
  } else if (builder.types[to].is_numbers() && builder.types.of(expr).is_numbers()) {
    builder.env.diagnostics.note(Loc::None, "to convert it, write '{}(...)'", wanted);
  }
  return builder.poison();
}

bool unify_scalars(ExprBuilder& builder, Expr*& a, Expr*& b) {
  const Type first = builder.types.of(a), second = builder.types.of(b);
  const auto converts_implicitly = [](Type type) {
    return type.is_numbers() || type.is(TypeKind::LongVector);
  };
  if (!converts_implicitly(first) || !converts_implicitly(second)) return false;
  if (first.scalar == second.scalar) return true;
  const bool first_widens = widens(first.scalar, second.scalar);
  Expr*& narrow = first_widens ? a : b;
  const Scalar wide = (first_widens ? second : first).scalar;
  if (!converts(builder.types, builder.types.of(narrow).scalar, wide,
                builder.env.tolerates_desktop_drivers()))
    return false;
  const TypeId to = builder.types.with_component(narrow->type, wide);
  may_convert(builder, narrow, to);
  narrow = convert(builder, narrow, to);
  return true;
}

Expr* splat(ExprBuilder& builder, Expr* scalar, TypeId shape) {
  const Type type = builder.types.of(scalar);
  if (!type.is(TypeKind::Scalar) || builder.types[shape].is(TypeKind::Scalar)) return scalar;
  return builder.make_folded(ExprKind::Splat, builder.types.with_component(shape, type.scalar),
                             scalar->loc, {scalar});
}

Expr* check_condition(const ExprBuilder& builder, Expr* expr) {
  if (failed(expr)) return expr;
  if (expr->type != ir::kBool)
    return builder.fail({expr->loc, DiagnosticId::TypeMismatch},
                        "a condition must be a 'bool', and this is '{}'",
                        builder.types.name_of(expr->type));
  return builder.require_readable(*expr) ? expr : builder.poison();
}

}  // namespace shale::glsl
