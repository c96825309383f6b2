#include "front/glsl/check/expressions.h"

namespace shale::glsl {
namespace {

constexpr Rank kPromotion = 1, kConversion = 2, kConversionToDouble = 3;

// By GL_EXT_shader_explicit_arithmetic_types, and the extensions for the narrow floats.
bool widens(Scalar from, Scalar to) {
  if (is_integer(from) && is_integer(to)) return from < to;
  if (from == Scalar::Bool || from == Scalar::UE8M0 || !is_float(to)) return false;
  if (is_integer(from)) return !is_storage_float(to) && bit_width(from) <= bit_width(to);
  return bit_width(from) < bit_width(to) && (!is_storage_float(to) || to == Scalar::BF16);
}

bool converts(const Context& context, Scalar from, Scalar to, bool is_lenient = false) {
  const Language& language = context.language;
  if (!widens(from, to) || (ir::holds::scalar(to) & context.module.storage_only) != 0) return false;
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

Rank conversion_rank(const Context& context, TypeId from_id, TypeId to_id, bool is_lenient) {
  if (from_id == to_id) return kExact;
  const ir::Types& types = context.types;
  const Type from = types[from_id], to = types[to_id];
  if (from.kind != to.kind || from.count != to.count) return kNoMatch;
  if (from.is_numbers() || (from.is(TypeKind::LongVector) && from.length() == to.length())) {
    if (types.rows(from_id) != types.rows(to_id) ||
        !converts(context, from.scalar, to.scalar, is_lenient))
      return kNoMatch;
    const bool promotes = is_float(from.scalar) ? bit_width(to.scalar) == 2 * bit_width(from.scalar)
                                                : to.scalar == Scalar::I32;
    return promotes ? kPromotion : to.scalar == Scalar::F64 ? kConversionToDouble : kConversion;
  }
  // An image's format is not part of its type in GLSL.
  if (from.is(TypeKind::Array) && from.has(ir::holds::kDescriptor))
    return conversion_rank(context, from.element, to.element);
  if (!from.is(TypeKind::Image) || from.element != to.element) return kNoMatch;
  const ir::ImageShape a = from.image(), b = to.image();
  return a.arrayed == b.arrayed && a.multisampled == b.multisampled && a.storage == b.storage &&
                 a.external == b.external && a.was_rectangle == b.was_rectangle
             ? kExact
             : kNoMatch;
}

bool may_convert(Context& context, const Expr* expr, TypeId to) {
  if (conversion_rank(context, expr->type, to) != kNoMatch) return true;
  if (!context.forgives() || conversion_rank(context, expr->type, to, true) == kNoMatch)
    return false;
  // A list of values would otherwise give a warning for each.
  if (std::exchange(context.last_forgiven, {expr->type, to}) != std::pair(expr->type, to))
    context.diagnostics.portability(
        expr->loc,
        formatted("'{}' does not convert to '{}' implicitly in #version {}",
                  context.name_of(expr->type), context.name_of(to),
                  context.language.version.text()),
        formatted("write {}'{}(...)'",
                  !expr->is(ExprKind::Constant) || expr->type != ir::kInt ? ""
                  : to == ir::kUint ? "a number with 'u' after it, or "
                                    : "a number with a point, or ",
                  context.name_of(to)));
  return true;
}

Expr* convert(Context& context, Expr* expr, TypeId to) {
  if (expr->type == to || failed(expr) || context.type_of(expr).has(ir::holds::kDescriptor))
    return expr;
  return context.make_folded(ExprKind::Convert, to, expr->loc, {expr});
}

Expr* convert_implicitly(Context& context, Expr* expr, TypeId to, std::string_view what) {
  if (failed(expr) || to == TypeId::None || !context.require_readable(*expr))
    return context.error_expr;
  if (expr->type == to) return expr;
  if (may_convert(context, expr, to)) return convert(context, expr, to);
  const std::string given = context.name_of(expr->type), wanted = context.name_of(to);
  context.fail(expr->loc, "{} has type '{}', and '{}' does not convert to that implicitly", what,
               wanted, given);
  if (given == wanted) {
    context.diagnostics.note(Loc::None,
                             "they are declared apart, or have different parameters or "
                             "specialization constants as sizes");
  } else if (context.types[to].is_numbers() && context.type_of(expr).is_numbers()) {
    context.diagnostics.note(Loc::None, "to convert it, write '{}(...)'", wanted);
  }
  return context.error_expr;
}

bool unify_scalars(Context& context, Expr*& a, Expr*& b) {
  const Type first = context.type_of(a), second = context.type_of(b);
  const auto converts_implicitly = [](Type type) {
    return type.is_numbers() || type.is(TypeKind::LongVector);
  };
  if (!converts_implicitly(first) || !converts_implicitly(second)) return false;
  if (first.scalar == second.scalar) return true;
  const bool first_widens = widens(first.scalar, second.scalar);
  Expr*& narrow = first_widens ? a : b;
  const Scalar wide = (first_widens ? second : first).scalar;
  if (!converts(context, context.type_of(narrow).scalar, wide, context.forgives())) return false;
  const TypeId to = context.types.with_component(narrow->type, wide);
  may_convert(context, narrow, to);
  narrow = convert(context, narrow, to);
  return true;
}

Expr* splat(Context& context, Expr* scalar, TypeId shape) {
  const Type type = context.type_of(scalar);
  if (!type.is(TypeKind::Scalar) || context.types[shape].is(TypeKind::Scalar)) return scalar;
  return context.make_folded(ExprKind::Splat, context.types.with_component(shape, type.scalar),
                             scalar->loc, {scalar});
}

Expr* check_condition(Context& context, Expr* expr) {
  if (failed(expr)) return expr;
  if (expr->type != ir::kBool)
    return context.fail(expr->loc, "a condition must be a 'bool', and this is '{}'",
                        context.name_of(expr->type));
  return context.require_readable(*expr) ? expr : context.error_expr;
}

}  // namespace shale::glsl
