#include "front/glsl/builtins/long_vectors.h"

#include "eval/evaluate.h"
#include "front/glsl/check/expressions.h"
#include "ir/fold.h"

namespace shale::glsl {
namespace {

void append_components(Context& context, Expr* whole, u32 wanted, ExprVector& scalars) {
  const Type type = context.type_of(whole);
  if (type.is(TypeKind::Scalar)) return scalars.push_back(whole);
  whole = context.shared(whole);
  // Every vector has a first component, whatever its length is specialized to.
  for (u32 i = 0; i < std::max(type.count, 1U) && scalars.size() < wanted; ++i) {
    append_components(context,
                      context.operation(Op::CompositeExtract, type.element, whole->loc,
                                        {whole, context.literal(i)}),
                      wanted, scalars);
  }
}

// The first `wanted` components of the arguments; empty after an error.
ExprVector components_for(Context& context, TypeId type, u32 wanted, Exprs arguments, Loc loc) {
  ExprVector scalars;
  for (Expr* argument : arguments) {
    const Type given = context.type_of(argument);
    const char* fault = !given.is_numbers() && !given.is_long_vector() ? "is not made of numbers"
                        : scalars.size() == wanted                     ? "is one too many"
                        : given.count == 0 && scalars.size() + 1 < wanted
                            ? "has a length that is a specialization constant"
                            : nullptr;
    if (fault != nullptr) {
      context.fail(argument->loc, "this argument of '{}' {}", context.name_of(type), fault);
      return {};
    }
    append_components(context, argument, wanted, scalars);
  }
  if (scalars.size() == wanted) return scalars;
  context.fail(loc, "'{}' needs {} components, and is given {}", context.name_of(type), wanted,
               scalars.size());
  return {};
}

// It gets all the components that are given, whatever its length is specialized to.
Expr* construct_specialized(Context& context, TypeId id, Exprs arguments, Loc loc) {
  u32 given = 0;
  for (const Expr* argument : arguments) {
    // One whose own length is not known asks for more than it can give, and so is refused.
    given +=
        context.type_of(argument).count != 0 ? context.types.component_count(argument->type) : 2;
  }
  Expr* result = context.error_expr;
  u32 index = 0;
  for (Expr* scalar : components_for(context, id, given, arguments, loc)) {
    scalar = convert(context, scalar, context.types[id].element);
    if (index == 0) {
      result = splat(context, scalar, id);
    } else {
      // The earlier components are evaluated first.
      result = context.shared(result);
      result = sequence(
          context, result,
          context.operation(Op::CompositeInsert, id, loc, {scalar, result, context.literal(index)}),
          loc);
    }
    ++index;
  }
  return result;
}

}  // namespace

Expr* construct_long_vector(Context& context, TypeId id, Exprs arguments, Loc loc) {
  const Type type = context.types[id], first = context.type_of(arguments[0]);
  if (!context.require_arithmetic(id, loc)) return context.error_expr;
  if (arguments.size() == 1 && first.is(TypeKind::Scalar))
    return splat(context, convert(context, arguments[0], type.element), id);
  if (arguments.size() == 1 && first.is_long_vector() && first.length() == type.length()) {
    Expr* converted = context.make_folded(
        ExprKind::Convert, context.types.with_component(arguments[0]->type, type.scalar), loc,
        arguments);
    return first.kind == type.kind ? converted
                                   : context.operation(Op::Bitcast, id, loc, {converted});
  }
  if (type.count == 0) return construct_specialized(context, id, arguments, loc);
  ExprVector scalars = components_for(context, id, type.count, arguments, loc);
  for (Expr*& scalar : scalars) scalar = convert(context, scalar, type.element);
  return scalars.empty() ? context.error_expr
                         : context.operation(Op::CompositeConstruct, id, loc, scalars);
}

Expr* construct_from_long_vectors(Context& context, TypeId type, Exprs arguments, Loc loc) {
  const ExprVector scalars =
      components_for(context, type, context.types.component_count(type), arguments, loc);
  return scalars.empty() ? context.error_expr : construct(context, type, scalars, loc);
}

bool computes_on_long_vectors(const Context& context, Expr& expr) {
  const bool computes = expr.is(ExprKind::Convert) ||
                        (expr.is(ExprKind::Operation) && expr.op != Op::CompositeConstruct &&
                         expr.op != Op::CompositeExtract);
  const auto is_long = [&](const Expr* part) { return context.type_of(part).is_long_vector(); };
  return computes && (is_long(&expr) || std::ranges::any_of(expr.operands(), is_long));
}

ir::Value fold_by_component(Context& context, Expr& expr) {
  const Type type = context.types[expr.type];
  const bool reduces = expr.op == Op::All || expr.op == Op::Any;
  const u32 count = reduces ? context.type_of(&expr[0]).count : type.count;
  if (count == 0 || !(reduces || type.is_long_vector()) ||
      (eval::combines_components(expr.op) && expr.op != Op::Bitcast && !reduces))
    return {};
  for (const Expr* operand : expr.operands()) {
    const Type given = context.type_of(operand);
    const bool serves_all = given.is(TypeKind::Scalar) && expr.op != Op::Bitcast;
    if (!context.is_constant(operand) || (!serves_all && given.count != count)) return {};
  }
  ir::ValueVector parts;
  for (u32 i = 0; i < count; ++i) {
    ExprVector lane;
    for (Expr* operand : expr.operands()) {
      const bool is_scalar = context.type_of(operand).is(TypeKind::Scalar);
      lane.push_back(
          is_scalar
              ? operand
              : context.constant(ir::constant_part(context.module, operand->value, i), expr.loc));
    }
    const Expr* part =
        reduces ? lane[0]
        : expr.is(ExprKind::Convert)
            ? convert(context, lane[0], type.element)
            : context.operation(expr.op == Op::VectorTimesScalar ? Op::FMul : expr.op, type.element,
                                expr.loc, lane);
    if (!context.is_constant(part)) return {};
    parts.push_back(part->value);
  }
  if (!reduces) return context.module.composite(expr.type, parts);
  const auto set = std::ranges::count(parts, context.module.boolean(true));
  return context.module.boolean(expr.op == Op::All ? set == count : set != 0);
}

}  // namespace shale::glsl
