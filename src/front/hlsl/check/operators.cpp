// Unary, binary and conditional operators, and assignments.
#include <algorithm>

#include "front/hlsl/builtins/nodes.h"
#include "front/hlsl/builtins/operator_ops.h"
#include "front/hlsl/check/expressions.h"

namespace shale::hlsl {
namespace {

using pp::TokenKind;

// The instructions for floats, signed integers and unsigned integers. Nop where there is none.
struct OperatorCodes {
  Op real, sign, no_sign;
};

OperatorCodes codes_of(TokenKind op) {
  switch (op) {
    case TokenKind::Plus: return {Op::FAdd, Op::IAdd, Op::IAdd};
    case TokenKind::Minus: return {Op::FSub, Op::ISub, Op::ISub};
    case TokenKind::Star: return {Op::FMul, Op::IMul, Op::IMul};
    case TokenKind::Slash: return {Op::FDiv, Op::SDiv, Op::UDiv};
    case TokenKind::Percent: return {Op::FRem, Op::SRem, Op::UMod};
    case TokenKind::Ampersand: return {Op::Nop, Op::BitwiseAnd, Op::BitwiseAnd};
    case TokenKind::Bar: return {Op::Nop, Op::BitwiseOr, Op::BitwiseOr};
    case TokenKind::Caret: return {Op::Nop, Op::BitwiseXor, Op::BitwiseXor};
    case TokenKind::ShiftLeft: return {Op::Nop, Op::ShiftLeftLogical, Op::ShiftLeftLogical};
    case TokenKind::ShiftRight: return {Op::Nop, Op::ShiftRightArithmetic, Op::ShiftRightLogical};
    case TokenKind::Less: return {Op::FOrdLessThan, Op::SLessThan, Op::ULessThan};
    case TokenKind::Greater: return {Op::FOrdGreaterThan, Op::SGreaterThan, Op::UGreaterThan};
    case TokenKind::LessEqual:
      return {Op::FOrdLessThanEqual, Op::SLessThanEqual, Op::ULessThanEqual};
    case TokenKind::GreaterEqual:
      return {Op::FOrdGreaterThanEqual, Op::SGreaterThanEqual, Op::UGreaterThanEqual};
    case TokenKind::Equal: return {Op::FOrdEqual, Op::IEqual, Op::IEqual};
    case TokenKind::NotEqual: return {Op::FUnordNotEqual, Op::INotEqual, Op::INotEqual};
    default: return {Op::Nop, Op::Nop, Op::Nop};
  }
}

// Applies `op` to each component. A matrix, and a signed remainder, take several instructions.
TypedExpr componentwise(ExprFactory& exprs, Op op, const Type* type, Loc loc, TypedExprs operands) {
  return type->has_rows() || op == Op::SRem
             ? intrinsic_node(exprs, kByRows, type, loc, operands, op)
             : exprs.operation(op, type, loc, operands);
}

// The common shape of two operands. It fails if they have none.
const Type* shape_for(ExprFactory& exprs, const TypedExpr& a, const TypedExpr& b, Base base,
                      std::string_view op, Loc loc) {
  const Type* type = common_shape(exprs, a.type, b.type, base);
  if (type == nullptr)
    exprs.fail({loc, DiagnosticId::TypeMismatch}, "'{}' cannot combine '{}' and '{}'", op,
               name_of(a.type), name_of(b.type));
  return type;
}

// A literal type has 64 bits, which only constant folding may use. An operation that is evaluated
// at run time, as in `(c ? 1 : 2) + 3`, gets the operands' concrete type.
Base run_time_base(ExprFactory& exprs, Base base, const TypedExpr& a, const TypedExpr& b) {
  if (!is_literal(base) || (is_constant(a) && is_constant(b))) return base;
  return common_base(concrete(exprs, a).type->base, concrete(exprs, b).type->base);
}

TypedExpr logical(ExprFactory& exprs, TokenKind op, const TypedExpr& left, const TypedExpr& right,
                  Loc loc) {
  const bool is_and = op == TokenKind::AndAnd;
  if (exprs.options.version < 2021)
    return logical_componentwise(exprs, is_and ? Op::LogicalAnd : Op::LogicalOr, left, right, loc);
  for (const TypedExpr& side : {left, right}) {
    if (side.type->size() != 1) {
      exprs.fail({loc, DiagnosticId::TypeMismatch},
                 "since HLSL 2021, '{}' takes only scalars; for '{}' use {}(), or pass {} 2018",
                 punctuator(op), name_of(side.type), is_and ? "and" : "or",
                 exprs.diagnostics.flag_for(Setting::HlslVersion));
    }
  }
  const TypedExpr first = condition(exprs, left), second = condition(exprs, right);
  if (is_constant(first)) {
    const TypedExpr& result =
        (exprs.module[first.node->value].bits != 0) == is_and ? second : first;
    return {result.node, result.type, loc};
  }
  return exprs.make(is_and ? ExprKind::And : ExprKind::Or, exprs.types.boolean, loc,
                    {first, second});
}

TypedExpr shift(ExprFactory& exprs, TokenKind op, const TypedExpr& left, const TypedExpr& right,
                Loc loc) {
  Base base = left.type->base == Base::Bool ? Base::Int : left.type->base;
  if (is_literal(base) && !is_literal(right.type->base))
    base = right.type->base == Base::Uint ? Base::Uint : Base::Int;
  base = run_time_base(exprs, base, left, right);
  const Type* type = shape_for(exprs, left, right, base, punctuator(op), loc);
  const OperatorCodes codes = codes_of(op);
  const Op code = is_signed(scalar_of(base)) ? codes.sign : codes.no_sign;
  return intrinsic_node(exprs, kShift, type, loc,
                        {convert(exprs, left, type), convert(exprs, right, type)}, code);
}

// The instruction for an operator on two bools, or Nop if they must become integers first.
Op logical_code(TokenKind op) {
  return op == TokenKind::Ampersand                            ? Op::LogicalAnd
         : op == TokenKind::Bar                                ? Op::LogicalOr
         : op == TokenKind::Equal                              ? Op::LogicalEqual
         : op == TokenKind::NotEqual || op == TokenKind::Caret ? Op::LogicalNotEqual
                                                               : Op::Nop;
}

// The type that both results of `?:` or `select` are converted to.
const Type* type_of_arms(ExprFactory& exprs, const TypedExpr& yes, const TypedExpr& no, Loc loc) {
  if (yes.type == no.type) return yes.type;
  if (yes.type->is_arithmetic() && no.type->is_arithmetic()) {
    const TypedExpr a = arithmetic(exprs, yes, "?:"), b = arithmetic(exprs, no, "?:");
    return shape_for(exprs, a, b, common_base(a.type->base, b.type->base), "?:", loc);
  }
  const auto converts_to_other_arm = [](const Type* type) {
    return type->is(ObjectKind::HeapEntry) || type->is(ObjectKind::Constants);
  };
  if (converts_to_other_arm(yes.type) != converts_to_other_arm(no.type))
    return converts_to_other_arm(yes.type) ? no.type : yes.type;
  exprs.fail({loc, DiagnosticId::TypeMismatch}, "the two results of '?:' are '{}' and '{}'",
             name_of(yes.type), name_of(no.type));
}

// The value of an assignment is what its target holds afterwards, so an assignment to a bit-field
// gives the truncated value.
TypedExpr as_stored(ExprFactory& exprs, const TypedExpr& place, const TypedExpr& assignment) {
  const Expr* view = place.node;
  if (!view->is(ExprKind::View) || view->type != (*view)[0].type) return assignment;
  return intrinsic_node(exprs, kValueAsStored, place.type, assignment.loc, {assignment}, view);
}

// Gives the Assign or Update that produces the value of `node`, if its target has an address.
// Otherwise gives null.
Expr* last_assignment(const ExprFactory& exprs, Expr& node) {
  if (node.is(ExprKind::Sequence)) return last_assignment(exprs, node[1]);
  if ((!node.is(ExprKind::Assign) && !node.is(ExprKind::Update)) ||
      node.has(tree::expr_flag::kGivesOldValue))
    return nullptr;
  const bool is_scattered =
      node[0].is(ExprKind::Swizzle) && exprs.module.types[node.type].count > 1;
  return is_scattered || root_of(node[0]).has(tree::expr_flag::kIsPlace) ? nullptr : &node;
}

}  // namespace

bool gives_place(const ExprFactory& exprs, const TypedExpr& term) {
  return term.access == Access::Value && last_assignment(exprs, *term.node) != nullptr;
}

TypedExpr as_place(ExprFactory& exprs, const TypedExpr& term) {
  Expr* assignment = term.access == Access::Value ? last_assignment(exprs, *term.node) : nullptr;
  if (assignment == nullptr || (*assignment)[0].type != term.type->ir) return term;
  // `a[f()] = x` becomes `*(*(p = &a[f()]) = x, p)`, so that `f` is called once.
  Expr*& target = assignment->operands()[0];
  const TypedExpr pointer = exprs.share(exprs.address_of({target, term.type, term.loc}));
  const auto through = [&](const TypedExpr& address) {
    const TypedExpr place = dereference(exprs, address, term.type, Access::Writable);
    place.node->memory = target->memory;
    place.node->flags |= target->flags & tree::expr_flag::kPrecise;
    return place;
  };
  const TypedExpr result = through(exprs.then(term, pointer));
  target = through(pointer).node;
  return result;
}

TypedExpr logical_componentwise(ExprFactory& exprs, Op op, const TypedExpr& left,
                                const TypedExpr& right, Loc loc) {
  const std::string_view name = op == Op::LogicalAnd ? "and" : "or";
  const TypedExpr a = arithmetic(exprs, left, name), b = arithmetic(exprs, right, name);
  const Type* type = shape_for(exprs, a, b, Base::Bool, name, loc);
  return componentwise(exprs, op, type, loc, {convert(exprs, a, type), convert(exprs, b, type)});
}

TypedExpr unary(ExprFactory& exprs, TokenKind op, const TypedExpr& operand, Loc loc) {
  TypedExpr value = arithmetic(exprs, operand, punctuator(op));
  Base base = value.type->base;
  if (op == TokenKind::Tilde && is_float(base))
    exprs.fail({loc, DiagnosticId::TypeMismatch}, "'~' takes integers, not '{}'",
               name_of(value.type));
  base = op == TokenKind::Bang ? Base::Bool
         : base == Base::Bool  ? Base::Int
                               : run_time_base(exprs, base, value, value);
  value = cast(exprs, value, exprs.types.with_base(value.type, base), loc);
  if (op == TokenKind::Plus) return {value.node, value.type, loc};
  const Op code = op == TokenKind::Bang    ? Op::LogicalNot
                  : op == TokenKind::Tilde ? Op::Not
                  : is_float(base)         ? Op::FNegate
                                           : Op::SNegate;
  return componentwise(exprs, code, value.type, loc, {value});
}

TypedExpr binary(ExprFactory& exprs, TokenKind op, const TypedExpr& left, const TypedExpr& right,
                 Loc loc) {
  if (op == TokenKind::AndAnd || op == TokenKind::OrOr) return logical(exprs, op, left, right, loc);
  const std::string_view name = punctuator(op);
  const TypedExpr a = arithmetic(exprs, left, name), b = arithmetic(exprs, right, name);
  const OperatorCodes codes = codes_of(op);
  // In DXC an enum converts to the type of the other operand, as a bool does, regardless of its
  // underlying type.
  const bool has_one_enum = left.type->is(Kind::Enum) != right.type->is(Kind::Enum);
  const Base other = left.type->is(Kind::Enum) ? b.type->base : a.type->base;
  Base base = !has_one_enum         ? common_base(a.type->base, b.type->base)
              : other == Base::Bool ? Base::Int
                                    : common_base(Base::Bool, other);
  if (codes.sign == Op::Nop) exprs.fail(loc, "HLSL has no operator '{}'", name);
  if (codes.real == Op::Nop && is_float(base))
    exprs.fail({loc, DiagnosticId::TypeMismatch}, "'{}' takes integers, not '{}'", name,
               name_of(is_float(a.type->base) ? a.type : b.type));
  if (op == TokenKind::Percent && base == Base::Double)
    exprs.fail({loc, DiagnosticId::TypeMismatch}, "'%' does not take doubles");
  if (op == TokenKind::ShiftLeft || op == TokenKind::ShiftRight) return shift(exprs, op, a, b, loc);
  if (base == Base::Bool && logical_code(op) == Op::Nop) base = Base::Int;
  base = run_time_base(exprs, base, a, b);
  const Type* type = shape_for(exprs, a, b, base, name, loc);
  // One instruction can scale a vector or a matrix. Its scalar operand comes last, so it is used
  // only if that cannot reorder side effects.
  if (op == TokenKind::Star && is_float(base) && type->size() > 1 &&
      (a.type->size() == 1 || b.type->size() == 1) &&
      !(a.type->size() == 1 && a.node->has(tree::expr_flag::kHasEffects)) &&
      !b.node->has(tree::expr_flag::kHasEffects)) {
    const bool scalar_first = a.type->size() == 1;
    return exprs.operation(type->has_rows() ? Op::MatrixTimesScalar : Op::VectorTimesScalar, type,
                           loc,
                           {convert(exprs, scalar_first ? b : a, type),
                            convert(exprs, scalar_first ? a : b, exprs.types.scalar(base))});
  }
  const Op code = base == Base::Bool           ? logical_code(op)
                  : is_float(base)             ? codes.real
                  : is_signed(scalar_of(base)) ? codes.sign
                                               : codes.no_sign;
  const bool compares = op >= TokenKind::Less && op <= TokenKind::NotEqual;
  const TypedExpr result =
      componentwise(exprs, code, compares ? exprs.types.with_base(type, Base::Bool) : type, loc,
                    {convert(exprs, a, type), convert(exprs, b, type)});
  // In DXC, `A | B` of two enumerators still has the type of their enum.
  if (left.type->is(Kind::Enum) && left.type == right.type && op >= TokenKind::Ampersand &&
      op <= TokenKind::Caret)
    return cast(exprs, result, left.type, loc);
  // Literals that did not fold, as in `1 / 0`, are computed at run time with a concrete type.
  if (!is_literal(base) || is_constant(result)) return result;
  return binary(exprs, op, concrete(exprs, a), concrete(exprs, b), loc);
}

TypedExpr update(ExprFactory& exprs, const TypedExpr& place, const TypedExpr& operand,
                 const std::function<TypedExpr(const TypedExpr&, const TypedExpr&)>& change) {
  const TypedExpr shared =
      is_literal(operand.type->base) && operand.type->is_numeric() && !is_constant(operand)
          ? exprs.share(concrete(exprs, operand))
          : exprs.share(operand);
  const TypedExpr current = exprs.make(ExprKind::Current, place.type, place.loc, {});
  current.node->flags |= tree::expr_flag::kVaries;
  TypedExpr result =
      exprs.make(ExprKind::Update, place.type, place.loc, {place, shared, change(current, shared)});
  result.node->flags |= static_cast<u8>(Effects::Writes);
  result.node->ir_flags = place.node->ir_flags & ir::flag::kNonUniform;
  // The operand is evaluated before the indices of the target.
  const bool is_ordered =
      ((shared.node->flags | place.node->flags) & tree::expr_flag::kHasEffects) != 0;
  return is_ordered ? exprs.then(shared, result) : result;
}

TypedExpr increment(ExprFactory& exprs, TokenKind op, const TypedExpr& operand, bool gives_old,
                    Loc loc) {
  const TypedExpr place = as_place(exprs, operand);
  require_writable(exprs, place, punctuator(op));
  if (!place.type->is_numeric() || place.type->base == Base::Bool)
    exprs.fail({loc, DiagnosticId::TypeMismatch}, "'{}' takes numbers, not '{}'", punctuator(op),
               name_of(place.type));
  TypedExpr result =
      update(exprs, place, exprs.integer(1, exprs.types.scalar(Base::LiteralInt), loc),
             [&](const TypedExpr& old, const TypedExpr& one) {
               return binary(exprs, op == TokenKind::PlusPlus ? TokenKind::Plus : TokenKind::Minus,
                             old, one, loc);
             });
  if (!gives_old) return as_stored(exprs, place, result);
  result.node->flags |= tree::expr_flag::kGivesOldValue;
  return result;
}

TypedExpr assign(ExprFactory& exprs, TokenKind op, const TypedExpr& target, const TypedExpr& value,
                 Loc loc) {
  const TypedExpr place = as_place(exprs, target);
  require_writable(exprs, place, punctuator(op));
  if (op != TokenKind::Assign) {
    const auto plain =
        static_cast<TokenKind>(raw(op) - raw(TokenKind::PlusAssign) + raw(TokenKind::Plus));
    const TypedExpr updated =
        update(exprs, place, value, [&](const TypedExpr& old, const TypedExpr& operand) {
          const TypedExpr result = binary(exprs, plain, old, operand, loc);
          return place.type->is(Kind::Enum) ? cast(exprs, result, place.type, loc)
                                            : convert(exprs, result, place.type);
        });
    return as_stored(exprs, place, updated);
  }
  // The value is evaluated before the indices of the target.
  const bool is_ordered =
      ((place.node->flags | value.node->flags) & tree::expr_flag::kHasEffects) != 0 &&
      !place.node->is(ExprKind::Variable);
  TypedExpr converted = convert(exprs, value, place.type);
  if (is_ordered) converted = exprs.share(converted);
  const TypedExpr result = exprs.make(ExprKind::Assign, place.type, loc, {place, converted});
  result.node->flags |= static_cast<u8>(Effects::Writes);
  return as_stored(exprs, place, is_ordered ? exprs.then(converted, result) : result);
}

TypedExpr select(ExprFactory& exprs, const TypedExpr& test, const TypedExpr& yes,
                 const TypedExpr& no, Loc loc) {
  const TypedExpr mask = arithmetic(exprs, test, "select");
  const Type* type = type_of_arms(exprs, yes, no, loc);
  if (mask.type->size() == 1 && !(type->is_numeric() && !is_literal(type->base))) {
    // This is a Conditional and not an OpSelect: literal results must stay literals until they are
    // converted, and OpSelect cannot take structs or resources. Side effects run first.
    const TypedExpr choice = exprs.share(condition(exprs, mask));
    const auto arm = [&](const TypedExpr& given) {
      const TypedExpr converted = convert(exprs, given, type);
      return converted.node->has(tree::expr_flag::kHasEffects) && !type->is_numeric()
                 ? exprs.share(converted)
                 : converted;
    };
    const TypedExpr a = arm(yes), b = arm(no);
    if (is_constant(choice) && !a.node->has(tree::expr_flag::kHasEffects) &&
        !b.node->has(tree::expr_flag::kHasEffects))
      return {(exprs.module[choice.node->value].bits != 0 ? a : b).node, type, loc};
    TypedExpr result = exprs.make(ExprKind::Conditional, type, loc, {choice, a, b});
    for (const TypedExpr& first : {b, a}) {
      if (first.node->is(ExprKind::Shared)) result = exprs.then(choice, exprs.then(first, result));
    }
    return result;
  }
  const TypedExpr a = arithmetic(exprs, yes, "select"), b = arithmetic(exprs, no, "select");
  const Base base = is_literal(type->base)
                        ? common_base(concrete(exprs, a).type->base, concrete(exprs, b).type->base)
                        : type->base;
  type = shape_for(exprs, {a.node, exprs.types.with_base(type, base)}, mask, base, "select", loc);
  const Type* test_type =
      mask.type->size() == 1 ? exprs.types.boolean : exprs.types.with_base(type, Base::Bool);
  return intrinsic_node(
      exprs, kSelect, type, loc,
      {convert(exprs, mask, test_type), convert(exprs, a, type), convert(exprs, b, type)});
}

TypedExpr conditional(ExprFactory& exprs, const TypedExpr& test, const TypedExpr& yes,
                      const TypedExpr& no, Loc loc) {
  if (exprs.options.version < 2021) return select(exprs, test, yes, no, loc);
  if (test.type->size() != 1) {
    exprs.fail({test.loc, DiagnosticId::TypeMismatch},
               "since HLSL 2021, the condition of '?:' must be a scalar; for '{}' use select(), "
               "or pass {} 2018",
               name_of(test.type), exprs.diagnostics.flag_for(Setting::HlslVersion));
  }
  const Type* type = type_of_arms(exprs, yes, no, loc);
  // Since HLSL 202x, two integer results get C++'s usual arithmetic conversions.
  if (exprs.options.version > 2021 && yes.type != no.type && yes.type->is(Kind::Scalar) &&
      no.type->is(Kind::Scalar) && !is_float(type->base) && !is_min_precision(type->base))
    type = exprs.types.scalar(
        std::max({underlying(yes.type->base), underlying(no.type->base), Base::Int}));
  const TypedExpr choice = condition(exprs, test), a = convert(exprs, yes, type),
                  b = convert(exprs, no, type);
  if (is_constant(choice))
    return {(exprs.module[choice.node->value].bits != 0 ? a : b).node, type, loc};
  return exprs.make(ExprKind::Conditional, type, loc, {choice, a, b});
}

}  // namespace shale::hlsl
