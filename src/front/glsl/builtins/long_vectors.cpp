#include "front/glsl/builtins/long_vectors.h"

#include <algorithm>

#include "eval/evaluate.h"
#include "front/glsl/check/expressions.h"
#include "ir/fold.h"

namespace shale::glsl {
namespace {

void append_components(ExprBuilder& builder, Expr* whole, u32 wanted, ExprVector& scalars) {
  const Type type = builder.types.of(whole);
  if (type.is(TypeKind::Scalar)) return scalars.push_back(whole);
  whole = builder.shared(whole);
  // Every vector has a first component, whatever its length is specialized to.
  for (u32 i = 0; i < std::max(type.count, 1U) && scalars.size() < wanted; ++i) {
    append_components(builder,
                      builder.operation(Op::CompositeExtract, type.element, whole->loc,
                                        {whole, builder.literal(i)}),
                      wanted, scalars);
  }
}

// Splits the arguments into `wanted` scalars. Gives an empty list after an error.
ExprVector components_for(ExprBuilder& builder, TypeId type, u32 wanted, Exprs arguments, Loc loc) {
  ExprVector scalars;
  for (Expr* argument : arguments) {
    const Type given = builder.types.of(argument);
    const char* fault = !given.is_numbers() && !given.is_long_vector() ? "is not made of numbers"
                        : scalars.size() == wanted                     ? "is one too many"
                        : given.count == 0 && scalars.size() + 1 < wanted
                            ? "has a length that is a specialization constant"
                            : nullptr;
    if (fault != nullptr) {
      builder.env.error(argument->loc, "this argument of '{}' {}", builder.types.name_of(type),
                        fault);
      return {};
    }
    append_components(builder, argument, wanted, scalars);
  }
  if (scalars.size() == wanted) return scalars;
  builder.env.error(loc, "'{}' needs {} components, and is given {}", builder.types.name_of(type),
                    wanted, scalars.size());
  return {};
}

// Constructs a vector whose length is a specialization constant. CompositeConstruct needs a known
// length, so this splats the first component and inserts the others.
Expr* construct_specialized(ExprBuilder& builder, TypeId id, Exprs arguments, Loc loc) {
  u32 given = 0;
  for (const Expr* argument : arguments) {
    // An argument of unknown length counts as 2, which makes components_for refuse it.
    given +=
        builder.types.of(argument).count != 0 ? builder.types.component_count(argument->type) : 2;
  }
  Expr* result = builder.poison();
  u32 index = 0;
  for (Expr* scalar : components_for(builder, id, given, arguments, loc)) {
    scalar = convert(builder, scalar, builder.types[id].element);
    if (index == 0) {
      result = splat(builder, scalar, id);
    } else {
      // The earlier components are evaluated first.
      result = builder.shared(result);
      result = sequence(
          builder, result,
          builder.operation(Op::CompositeInsert, id, loc, {scalar, result, builder.literal(index)}),
          loc);
    }
    ++index;
  }
  return result;
}

}  // namespace

Expr* construct_long_vector(ExprBuilder& builder, TypeId id, Exprs arguments, Loc loc) {
  const Type type = builder.types[id], first = builder.types.of(arguments[0]);
  if (!builder.types.require_arithmetic(id, loc)) return builder.poison();
  if (arguments.size() == 1 && first.is(TypeKind::Scalar))
    return splat(builder, convert(builder, arguments[0], type.element), id);
  if (arguments.size() == 1 && first.is_long_vector() && first.length() == type.length()) {
    Expr* converted = builder.make_folded(
        ExprKind::Convert, builder.types.with_component(arguments[0]->type, type.scalar), loc,
        arguments);
    return first.kind == type.kind ? converted
                                   : builder.operation(Op::Bitcast, id, loc, {converted});
  }
  if (type.count == 0) return construct_specialized(builder, id, arguments, loc);
  ExprVector scalars = components_for(builder, id, type.count, arguments, loc);
  for (Expr*& scalar : scalars) scalar = convert(builder, scalar, type.element);
  return scalars.empty() ? builder.poison()
                         : builder.operation(Op::CompositeConstruct, id, loc, scalars);
}

Expr* construct_from_long_vectors(ExprBuilder& builder, TypeId type, Exprs arguments, Loc loc) {
  const ExprVector scalars =
      components_for(builder, type, builder.types.component_count(type), arguments, loc);
  return scalars.empty() ? builder.poison() : construct(builder, type, scalars, loc);
}

bool computes_on_long_vectors(const TypeTable& types, Expr& expr) {
  const bool computes = expr.is(ExprKind::Convert) ||
                        (expr.is(ExprKind::Operation) && expr.op != Op::CompositeConstruct &&
                         expr.op != Op::CompositeExtract);
  const auto is_long = [&](const Expr* part) { return types.of(part).is_long_vector(); };
  return computes && (is_long(&expr) || std::ranges::any_of(expr.operands(), is_long));
}

ir::Value fold_by_component(ExprBuilder& builder, Expr& expr) {
  const Type type = builder.types[expr.type];
  const bool reduces = expr.op == Op::All || expr.op == Op::Any;
  const u32 count = reduces ? builder.types.of(&expr[0]).count : type.count;
  if (count == 0 || !(reduces || type.is_long_vector()) ||
      (eval::combines_components(expr.op) && expr.op != Op::Bitcast && !reduces))
    return {};
  for (const Expr* operand : expr.operands()) {
    const Type given = builder.types.of(operand);
    const bool is_broadcast = given.is(TypeKind::Scalar) && expr.op != Op::Bitcast;
    if (!builder.is_constant(operand) || (!is_broadcast && given.count != count)) return {};
  }
  ir::ValueVector parts;
  for (u32 i = 0; i < count; ++i) {
    ExprVector lane;
    for (Expr* operand : expr.operands()) {
      const bool is_scalar = builder.types.of(operand).is(TypeKind::Scalar);
      lane.push_back(
          is_scalar
              ? operand
              : builder.constant(ir::constant_part(builder.module, operand->value, i), expr.loc));
    }
    const Expr* part =
        reduces ? lane[0]
        : expr.is(ExprKind::Convert)
            ? convert(builder, lane[0], type.element)
            : builder.operation(expr.op == Op::VectorTimesScalar ? Op::FMul : expr.op, type.element,
                                expr.loc, lane);
    if (!builder.is_constant(part)) return {};
    parts.push_back(part->value);
  }
  if (!reduces) return builder.module.composite(expr.type, parts);
  const auto set = std::ranges::count(parts, builder.module.boolean(true));
  return builder.module.boolean(expr.op == Op::All ? set == count : set != 0);
}

}  // namespace shale::glsl
