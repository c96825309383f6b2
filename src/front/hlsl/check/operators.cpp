#include "front/hlsl/check/expressions.h"

namespace shale::hlsl {
namespace {

using pp::TokenKind;

struct Codes {
  Op real, sign, no_sign;
};

Codes codes_of(TokenKind op) {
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

// Vulkan leaves OpSRem undefined for negative numbers, and HLSL does not.
Value signed_remainder(Emitter& e, Values in) {
  return e.op(Op::ISub, {in[0], e.op(Op::IMul, {e.op(Op::SDiv, in), in[1]})});
}

TypedExpr each(Context& context, Op op, const Type* type, Loc loc, TypedExprs operands) {
  if (!type->has_rows() && op != Op::SRem) return context.operation(op, type, loc, operands);
  return context.expand(type, loc, operands, Does::Nothing, [=](Emitter& e, Values in) {
    return e.by_rows(type, in, [&](ir::TypeId row, Values rows) {
      return op == Op::SRem ? signed_remainder(e, rows) : e.op(op, row, rows);
    });
  });
}

const Type* shape_for(Context& context, const TypedExpr& a, const TypedExpr& b, Base base,
                      std::string_view op, Loc loc) {
  const Type* type = common_shape(context, a.type, b.type, base);
  if (type == nullptr)
    context.fail(loc, "'{}' cannot combine '{}' and '{}'", op, name_of(a.type), name_of(b.type));
  return type;
}

// Only a constant is worked out with a literal's 64 bits.
Base usable(Context& context, Base base, const TypedExpr& a, const TypedExpr& b) {
  if (!is_literal(base) || (Context::is_constant(a) && Context::is_constant(b))) return base;
  return common_base(concrete(context, a).type->base, concrete(context, b).type->base);
}

TypedExpr logical(Context& context, TokenKind op, const TypedExpr& left, const TypedExpr& right,
                  Loc loc) {
  const bool is_and = op == TokenKind::AndAnd;
  if (context.options.version < 2021)
    return logical_each(context, is_and ? Op::LogicalAnd : Op::LogicalOr, left, right, loc);
  for (const TypedExpr& side : {left, right}) {
    if (side.type->size() != 1) {
      context.fail(loc,
                   "since HLSL 2021, '{}' takes only scalars; for '{}' use {}(), or pass -HV 2018",
                   punctuator(op), name_of(side.type), is_and ? "and" : "or");
    }
  }
  const TypedExpr first = condition(context, left), second = condition(context, right);
  if (Context::is_constant(first)) {
    const TypedExpr& result =
        (context.module[first.node->value].bits != 0) == is_and ? second : first;
    return {result.node, result.type, loc};
  }
  return context.make(is_and ? ExprKind::And : ExprKind::Or, context.types.boolean, loc,
                      {first, second});
}

TypedExpr shift(Context& context, TokenKind op, const TypedExpr& left, const TypedExpr& right,
                Loc loc) {
  Base base = left.type->base == Base::Bool ? Base::Int : left.type->base;
  if (is_literal(base) && !is_literal(right.type->base))
    base = right.type->base == Base::Uint ? Base::Uint : Base::Int;
  base = usable(context, base, left, right);
  const Type* type = shape_for(context, left, right, base, punctuator(op), loc);
  const Codes codes = codes_of(op);
  const Op code = is_signed(scalar_of(base)) ? codes.sign : codes.no_sign;
  // Only the low bits of the count are looked at.
  return context.expand(type, loc, {convert(context, left, type), convert(context, right, type)},
                        Does::Nothing, [=](Emitter& e, Values in) {
                          return e.by_rows(type, in, [&](ir::TypeId row, Values rows) {
                            const Value mask = e.number(row, bit_width(scalar_of(base)) - 1);
                            return e.op(code, {rows[0], e.op(Op::BitwiseAnd, {rows[1], mask})});
                          });
                        });
}

Op logical_code(TokenKind op) {
  return op == TokenKind::Ampersand                            ? Op::LogicalAnd
         : op == TokenKind::Bar                                ? Op::LogicalOr
         : op == TokenKind::Equal                              ? Op::LogicalEqual
         : op == TokenKind::NotEqual || op == TokenKind::Caret ? Op::LogicalNotEqual
                                                               : Op::Nop;
}

// The type that both arms of a choice get.
const Type* type_of_arms(Context& context, const TypedExpr& yes, const TypedExpr& no, Loc loc) {
  if (yes.type == no.type) return yes.type;
  if (yes.type->is_arithmetic() && no.type->is_arithmetic()) {
    const TypedExpr a = arithmetic(context, yes, "?:"), b = arithmetic(context, no, "?:");
    return shape_for(context, a, b, common_base(a.type->base, b.type->base), "?:", loc);
  }
  const auto is_open = [](const Type* type) {
    return type->is(ObjectKind::HeapEntry) || type->is(ObjectKind::Constants);
  };
  if (is_open(yes.type) != is_open(no.type)) return is_open(yes.type) ? no.type : yes.type;
  context.fail(loc, "the two results of '?:' are '{}' and '{}'", name_of(yes.type),
               name_of(no.type));
}

// The value of an assignment is what its place then holds, and a bit-field holds only some bits.
TypedExpr as_stored(Context& context, const TypedExpr& place, const TypedExpr& assignment) {
  Expr* view = place.node;
  if (!view->is(ExprKind::View) || view->type != (*view)[0].type) return assignment;
  return context.expand(
      place.type, assignment.loc, {assignment}, Does::Nothing, [view](Emitter& e, Values in) {
        const Value word =
            view->expansion->write(e.builder, *view, {e.module.zero(view->type)}, in[0]);
        return view->expansion->read(e.builder, *view, {word});
      });
}

// The Assign or Update that gives `node` its value, if one pointer leads to its place; or null.
Expr* last_assignment(const Context& context, Expr& node) {
  if (node.is(ExprKind::Sequence)) return last_assignment(context, node[1]);
  if ((!node.is(ExprKind::Assign) && !node.is(ExprKind::Update)) ||
      node.has(tree::expr_flag::kGivesOldValue))
    return nullptr;
  const bool is_scattered =
      node[0].is(ExprKind::Swizzle) && context.module.types[node.type].count > 1;
  return is_scattered || root_of({&node[0]}).has(tree::expr_flag::kIsPlace) ? nullptr : &node;
}

}  // namespace

bool gives_place(const Context& context, const TypedExpr& term) {
  return term.access == Access::Value && last_assignment(context, *term.node) != nullptr;
}

TypedExpr as_place(Context& context, const TypedExpr& term) {
  Expr* assignment = term.access == Access::Value ? last_assignment(context, *term.node) : nullptr;
  if (assignment == nullptr || (*assignment)[0].type != term.type->ir) return term;
  Expr*& target = assignment->operands()[0];
  const TypedExpr pointer = context.share(context.address_of({target, term.type, term.loc}));
  const auto through = [&](const TypedExpr& address) {
    const TypedExpr place = dereference(context, address, term.type, Access::Writable);
    place.node->memory = target->memory;
    place.node->flags |= target->flags & tree::expr_flag::kPrecise;
    return place;
  };
  const TypedExpr result = through(context.then(term, pointer));
  target = through(pointer).node;
  return result;
}

TypedExpr logical_each(Context& context, Op op, const TypedExpr& left, const TypedExpr& right,
                       Loc loc) {
  const std::string_view name = op == Op::LogicalAnd ? "and" : "or";
  const TypedExpr a = arithmetic(context, left, name), b = arithmetic(context, right, name);
  const Type* type = shape_for(context, a, b, Base::Bool, name, loc);
  return each(context, op, type, loc, {convert(context, a, type), convert(context, b, type)});
}

TypedExpr unary(Context& context, TokenKind op, const TypedExpr& operand, Loc loc) {
  TypedExpr value = arithmetic(context, operand, punctuator(op));
  Base base = value.type->base;
  if (op == TokenKind::Tilde && is_float(base))
    context.fail(loc, "'~' takes integers, not '{}'", name_of(value.type));
  base = op == TokenKind::Bang ? Base::Bool
         : base == Base::Bool  ? Base::Int
                               : usable(context, base, value, value);
  value = cast(context, value, context.types.with_base(value.type, base), loc);
  if (op == TokenKind::Plus) return {value.node, value.type, loc};
  const Op code = op == TokenKind::Bang    ? Op::LogicalNot
                  : op == TokenKind::Tilde ? Op::Not
                  : is_float(base)         ? Op::FNegate
                                           : Op::SNegate;
  return each(context, code, value.type, loc, {value});
}

TypedExpr binary(Context& context, TokenKind op, const TypedExpr& left, const TypedExpr& right,
                 Loc loc) {
  if (op == TokenKind::AndAnd || op == TokenKind::OrOr)
    return logical(context, op, left, right, loc);
  const std::string_view name = punctuator(op);
  const TypedExpr a = arithmetic(context, left, name), b = arithmetic(context, right, name);
  const Codes codes = codes_of(op);
  // Whatever it is made of, an enum takes the other operand's type, as a bool does.
  const bool has_one_enum = left.type->is(Kind::Enum) != right.type->is(Kind::Enum);
  const Base other = left.type->is(Kind::Enum) ? b.type->base : a.type->base;
  Base base = !has_one_enum         ? common_base(a.type->base, b.type->base)
              : other == Base::Bool ? Base::Int
                                    : common_base(Base::Bool, other);
  if (codes.sign == Op::Nop) context.fail(loc, "HLSL has no operator '{}'", name);
  if (codes.real == Op::Nop && is_float(base))
    context.fail(loc, "'{}' takes integers, not '{}'", name,
                 name_of(is_float(a.type->base) ? a.type : b.type));
  if (op == TokenKind::Percent && base == Base::Double)
    context.fail(loc, "'%' does not take doubles");
  if (op == TokenKind::ShiftLeft || op == TokenKind::ShiftRight)
    return shift(context, op, a, b, loc);
  if (base == Base::Bool && logical_code(op) == Op::Nop) base = Base::Int;
  base = usable(context, base, a, b);
  const Type* type = shape_for(context, a, b, base, name, loc);
  if (op == TokenKind::Star && is_float(base) && type->size() > 1 &&
      (a.type->size() == 1 || b.type->size() == 1) &&
      !(a.type->size() == 1 && a.node->has(tree::expr_flag::kHasEffects)) &&
      !b.node->has(tree::expr_flag::kHasEffects)) {
    const bool scalar_first = a.type->size() == 1;
    return context.operation(type->has_rows() ? Op::MatrixTimesScalar : Op::VectorTimesScalar, type,
                             loc,
                             {convert(context, scalar_first ? b : a, type),
                              convert(context, scalar_first ? a : b, context.types.scalar(base))});
  }
  const Op code = base == Base::Bool           ? logical_code(op)
                  : is_float(base)             ? codes.real
                  : is_signed(scalar_of(base)) ? codes.sign
                                               : codes.no_sign;
  const bool compares = op >= TokenKind::Less && op <= TokenKind::NotEqual;
  const TypedExpr result =
      each(context, code, compares ? context.types.with_base(type, Base::Bool) : type, loc,
           {convert(context, a, type), convert(context, b, type)});
  // In DXC, flags that are combined can still be passed as their enum.
  if (left.type->is(Kind::Enum) && left.type == right.type && op >= TokenKind::Ampersand &&
      op <= TokenKind::Caret)
    return cast(context, result, left.type, loc);
  if (!is_literal(base) || Context::is_constant(result)) return result;
  return binary(context, op, concrete(context, a), concrete(context, b), loc);
}

TypedExpr update(Context& context, const TypedExpr& place, const TypedExpr& operand,
                 const std::function<TypedExpr(const TypedExpr&, const TypedExpr&)>& change) {
  const TypedExpr shared =
      is_literal(operand.type->base) && operand.type->is_numeric() && !Context::is_constant(operand)
          ? context.share(concrete(context, operand))
          : context.share(operand);
  const TypedExpr current = context.make(ExprKind::Current, place.type, place.loc, {});
  current.node->flags |= tree::expr_flag::kVaries;
  TypedExpr result = context.make(ExprKind::Update, place.type, place.loc,
                                  {place, shared, change(current, shared)});
  result.node->flags |= static_cast<u8>(Does::Write);
  // The operand comes before the indices of the place.
  const bool is_ordered =
      ((shared.node->flags | place.node->flags) & tree::expr_flag::kHasEffects) != 0;
  return is_ordered ? context.then(shared, result) : result;
}

TypedExpr increment(Context& context, TokenKind op, const TypedExpr& operand, bool gives_old,
                    Loc loc) {
  const TypedExpr place = as_place(context, operand);
  require_writable(context, place, punctuator(op));
  if (!place.type->is_numeric() || place.type->base == Base::Bool)
    context.fail(loc, "'{}' takes numbers, not '{}'", punctuator(op), name_of(place.type));
  TypedExpr result = update(
      context, place, context.integer(1, context.types.scalar(Base::LiteralInt), loc),
      [&](const TypedExpr& old, const TypedExpr& one) {
        return binary(context, op == TokenKind::PlusPlus ? TokenKind::Plus : TokenKind::Minus, old,
                      one, loc);
      });
  if (!gives_old) return as_stored(context, place, result);
  result.node->flags |= tree::expr_flag::kGivesOldValue;
  return result;
}

TypedExpr assign(Context& context, TokenKind op, const TypedExpr& target, const TypedExpr& value,
                 Loc loc) {
  const TypedExpr place = as_place(context, target);
  require_writable(context, place, punctuator(op));
  if (op != TokenKind::Assign) {
    const auto plain =
        static_cast<TokenKind>(raw(op) - raw(TokenKind::PlusAssign) + raw(TokenKind::Plus));
    const TypedExpr updated =
        update(context, place, value, [&](const TypedExpr& old, const TypedExpr& operand) {
          const TypedExpr result = binary(context, plain, old, operand, loc);
          return place.type->is(Kind::Enum) ? cast(context, result, place.type, loc)
                                            : convert(context, result, place.type);
        });
    return as_stored(context, place, updated);
  }
  // The value comes before the indices of the place.
  const bool is_ordered =
      ((place.node->flags | value.node->flags) & tree::expr_flag::kHasEffects) != 0 &&
      !place.node->is(ExprKind::Variable);
  TypedExpr converted = convert(context, value, place.type);
  if (is_ordered) converted = context.share(converted);
  const TypedExpr result = context.make(ExprKind::Assign, place.type, loc, {place, converted});
  result.node->flags |= static_cast<u8>(Does::Write);
  return as_stored(context, place, is_ordered ? context.then(converted, result) : result);
}

TypedExpr select(Context& context, const TypedExpr& test, const TypedExpr& yes, const TypedExpr& no,
                 Loc loc) {
  const TypedExpr mask = arithmetic(context, test, "select");
  const Type* type = type_of_arms(context, yes, no, loc);
  if (mask.type->size() == 1 && !(type->is_numeric() && !is_literal(type->base))) {
    // Literals stay literals, and SPIR-V selects only numbers.
    const TypedExpr choice = context.share(condition(context, mask));
    const auto arm = [&](const TypedExpr& given) {
      const TypedExpr converted = convert(context, given, type);
      return converted.node->has(tree::expr_flag::kHasEffects) && !type->is_numeric()
                 ? context.share(converted)
                 : converted;
    };
    const TypedExpr a = arm(yes), b = arm(no);
    if (Context::is_constant(choice) && !a.node->has(tree::expr_flag::kHasEffects) &&
        !b.node->has(tree::expr_flag::kHasEffects))
      return {(context.module[choice.node->value].bits != 0 ? a : b).node, type, loc};
    TypedExpr result = context.make(ExprKind::Conditional, type, loc, {choice, a, b});
    for (const TypedExpr& first : {b, a}) {
      if (first.node->is(ExprKind::Shared))
        result = context.then(choice, context.then(first, result));
    }
    return result;
  }
  const TypedExpr a = arithmetic(context, yes, "select"), b = arithmetic(context, no, "select");
  const Base base = is_literal(type->base) ? common_base(concrete(context, a).type->base,
                                                         concrete(context, b).type->base)
                                           : type->base;
  type =
      shape_for(context, {a.node, context.types.with_base(type, base)}, mask, base, "select", loc);
  const Type* test_type =
      mask.type->size() == 1 ? context.types.boolean : context.types.with_base(type, Base::Bool);
  return context.expand(
      type, loc,
      {convert(context, mask, test_type), convert(context, a, type), convert(context, b, type)},
      Does::Nothing, [=](Emitter& e, Values in) {
        if (test_type->size() == 1 && e.module.is_constant(in[0]))
          return in[e.module[in[0]].bits != 0 ? 1 : 2];
        return e.by_rows(type, in,
                         [&](ir::TypeId row, Values rows) { return e.op(Op::Select, row, rows); });
      });
}

TypedExpr conditional(Context& context, const TypedExpr& test, const TypedExpr& yes,
                      const TypedExpr& no, Loc loc) {
  if (context.options.version < 2021) return select(context, test, yes, no, loc);
  if (test.type->size() != 1) {
    context.fail(test.loc,
                 "since HLSL 2021, the condition of '?:' must be a scalar; for '{}' use select(), "
                 "or pass -HV 2018",
                 name_of(test.type));
  }
  const Type* type = type_of_arms(context, yes, no, loc);
  // Since HLSL 202x, two integers meet here by the rules of C++.
  if (context.options.version > 2021 && yes.type != no.type && yes.type->is(Kind::Scalar) &&
      no.type->is(Kind::Scalar) && !is_float(type->base) && !is_minimal(type->base))
    type = context.types.scalar(
        std::max({underlying(yes.type->base), underlying(no.type->base), Base::Int}));
  const TypedExpr choice = condition(context, test), a = convert(context, yes, type),
                  b = convert(context, no, type);
  if (Context::is_constant(choice))
    return {(context.module[choice.node->value].bits != 0 ? a : b).node, type, loc};
  return context.make(ExprKind::Conditional, type, loc, {choice, a, b});
}

}  // namespace shale::hlsl
