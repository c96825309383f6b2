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

TypedExpr each(ExprFactory& exprs, Op op, const Type* type, Loc loc, TypedExprs operands) {
  if (!type->has_rows() && op != Op::SRem) return exprs.operation(op, type, loc, operands);
  return context_of(exprs).expand(type, loc, operands, Does::Nothing, [=](Emitter& e, Values in) {
    return e.by_rows(type, in, [&](ir::TypeId row, Values rows) {
      return op == Op::SRem ? signed_remainder(e, rows) : e.op(op, row, rows);
    });
  });
}

const Type* shape_for(ExprFactory& exprs, const TypedExpr& a, const TypedExpr& b, Base base,
                      std::string_view op, Loc loc) {
  const Type* type = common_shape(exprs, a.type, b.type, base);
  if (type == nullptr)
    exprs.fail(loc, "'{}' cannot combine '{}' and '{}'", op, name_of(a.type), name_of(b.type));
  return type;
}

// Only a constant is worked out with a literal's 64 bits.
Base usable(ExprFactory& exprs, Base base, const TypedExpr& a, const TypedExpr& b) {
  if (!is_literal(base) || (is_constant(a) && is_constant(b))) return base;
  return common_base(concrete(exprs, a).type->base, concrete(exprs, b).type->base);
}

TypedExpr logical(ExprFactory& exprs, TokenKind op, const TypedExpr& left, const TypedExpr& right,
                  Loc loc) {
  const bool is_and = op == TokenKind::AndAnd;
  if (exprs.options.version < 2021)
    return logical_each(exprs, is_and ? Op::LogicalAnd : Op::LogicalOr, left, right, loc);
  for (const TypedExpr& side : {left, right}) {
    if (side.type->size() != 1) {
      exprs.fail(loc,
                 "since HLSL 2021, '{}' takes only scalars; for '{}' use {}(), or pass -HV 2018",
                 punctuator(op), name_of(side.type), is_and ? "and" : "or");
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
  base = usable(exprs, base, left, right);
  const Type* type = shape_for(exprs, left, right, base, punctuator(op), loc);
  const Codes codes = codes_of(op);
  const Op code = is_signed(scalar_of(base)) ? codes.sign : codes.no_sign;
  // Only the low bits of the count are looked at.
  return context_of(exprs).expand(
      type, loc, {convert(exprs, left, type), convert(exprs, right, type)}, Does::Nothing,
      [=](Emitter& e, Values in) {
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
const Type* type_of_arms(ExprFactory& exprs, const TypedExpr& yes, const TypedExpr& no, Loc loc) {
  if (yes.type == no.type) return yes.type;
  if (yes.type->is_arithmetic() && no.type->is_arithmetic()) {
    const TypedExpr a = arithmetic(exprs, yes, "?:"), b = arithmetic(exprs, no, "?:");
    return shape_for(exprs, a, b, common_base(a.type->base, b.type->base), "?:", loc);
  }
  const auto is_open = [](const Type* type) {
    return type->is(ObjectKind::HeapEntry) || type->is(ObjectKind::Constants);
  };
  if (is_open(yes.type) != is_open(no.type)) return is_open(yes.type) ? no.type : yes.type;
  exprs.fail(loc, "the two results of '?:' are '{}' and '{}'", name_of(yes.type), name_of(no.type));
}

// The value of an assignment is what its place then holds, and a bit-field holds only some bits.
TypedExpr as_stored(ExprFactory& exprs, const TypedExpr& place, const TypedExpr& assignment) {
  Expr* view = place.node;
  if (!view->is(ExprKind::View) || view->type != (*view)[0].type) return assignment;
  return context_of(exprs).expand(
      place.type, assignment.loc, {assignment}, Does::Nothing, [view](Emitter& e, Values in) {
        const Value word =
            view->expansion->write(e.builder, *view, {e.module.zero(view->type)}, in[0]);
        return view->expansion->read(e.builder, *view, {word});
      });
}

// The Assign or Update that gives `node` its value, if one pointer leads to its place; or null.
Expr* last_assignment(const ExprFactory& exprs, Expr& node) {
  if (node.is(ExprKind::Sequence)) return last_assignment(exprs, node[1]);
  if ((!node.is(ExprKind::Assign) && !node.is(ExprKind::Update)) ||
      node.has(tree::expr_flag::kGivesOldValue))
    return nullptr;
  const bool is_scattered =
      node[0].is(ExprKind::Swizzle) && exprs.module.types[node.type].count > 1;
  return is_scattered || root_of({&node[0]}).has(tree::expr_flag::kIsPlace) ? nullptr : &node;
}

}  // namespace

bool gives_place(const ExprFactory& exprs, const TypedExpr& term) {
  return term.access == Access::Value && last_assignment(exprs, *term.node) != nullptr;
}

TypedExpr as_place(ExprFactory& exprs, const TypedExpr& term) {
  Expr* assignment = term.access == Access::Value ? last_assignment(exprs, *term.node) : nullptr;
  if (assignment == nullptr || (*assignment)[0].type != term.type->ir) return term;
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

TypedExpr logical_each(ExprFactory& exprs, Op op, const TypedExpr& left, const TypedExpr& right,
                       Loc loc) {
  const std::string_view name = op == Op::LogicalAnd ? "and" : "or";
  const TypedExpr a = arithmetic(exprs, left, name), b = arithmetic(exprs, right, name);
  const Type* type = shape_for(exprs, a, b, Base::Bool, name, loc);
  return each(exprs, op, type, loc, {convert(exprs, a, type), convert(exprs, b, type)});
}

TypedExpr unary(ExprFactory& exprs, TokenKind op, const TypedExpr& operand, Loc loc) {
  TypedExpr value = arithmetic(exprs, operand, punctuator(op));
  Base base = value.type->base;
  if (op == TokenKind::Tilde && is_float(base))
    exprs.fail(loc, "'~' takes integers, not '{}'", name_of(value.type));
  base = op == TokenKind::Bang ? Base::Bool
         : base == Base::Bool  ? Base::Int
                               : usable(exprs, base, value, value);
  value = cast(exprs, value, exprs.types.with_base(value.type, base), loc);
  if (op == TokenKind::Plus) return {value.node, value.type, loc};
  const Op code = op == TokenKind::Bang    ? Op::LogicalNot
                  : op == TokenKind::Tilde ? Op::Not
                  : is_float(base)         ? Op::FNegate
                                           : Op::SNegate;
  return each(exprs, code, value.type, loc, {value});
}

TypedExpr binary(ExprFactory& exprs, TokenKind op, const TypedExpr& left, const TypedExpr& right,
                 Loc loc) {
  if (op == TokenKind::AndAnd || op == TokenKind::OrOr) return logical(exprs, op, left, right, loc);
  const std::string_view name = punctuator(op);
  const TypedExpr a = arithmetic(exprs, left, name), b = arithmetic(exprs, right, name);
  const Codes codes = codes_of(op);
  // Whatever it is made of, an enum takes the other operand's type, as a bool does.
  const bool has_one_enum = left.type->is(Kind::Enum) != right.type->is(Kind::Enum);
  const Base other = left.type->is(Kind::Enum) ? b.type->base : a.type->base;
  Base base = !has_one_enum         ? common_base(a.type->base, b.type->base)
              : other == Base::Bool ? Base::Int
                                    : common_base(Base::Bool, other);
  if (codes.sign == Op::Nop) exprs.fail(loc, "HLSL has no operator '{}'", name);
  if (codes.real == Op::Nop && is_float(base))
    exprs.fail(loc, "'{}' takes integers, not '{}'", name,
               name_of(is_float(a.type->base) ? a.type : b.type));
  if (op == TokenKind::Percent && base == Base::Double)
    exprs.fail(loc, "'%' does not take doubles");
  if (op == TokenKind::ShiftLeft || op == TokenKind::ShiftRight) return shift(exprs, op, a, b, loc);
  if (base == Base::Bool && logical_code(op) == Op::Nop) base = Base::Int;
  base = usable(exprs, base, a, b);
  const Type* type = shape_for(exprs, a, b, base, name, loc);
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
      each(exprs, code, compares ? exprs.types.with_base(type, Base::Bool) : type, loc,
           {convert(exprs, a, type), convert(exprs, b, type)});
  // In DXC, flags that are combined can still be passed as their enum.
  if (left.type->is(Kind::Enum) && left.type == right.type && op >= TokenKind::Ampersand &&
      op <= TokenKind::Caret)
    return cast(exprs, result, left.type, loc);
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
  result.node->flags |= static_cast<u8>(Does::Write);
  // The operand comes before the indices of the place.
  const bool is_ordered =
      ((shared.node->flags | place.node->flags) & tree::expr_flag::kHasEffects) != 0;
  return is_ordered ? exprs.then(shared, result) : result;
}

TypedExpr increment(ExprFactory& exprs, TokenKind op, const TypedExpr& operand, bool gives_old,
                    Loc loc) {
  const TypedExpr place = as_place(exprs, operand);
  require_writable(exprs, place, punctuator(op));
  if (!place.type->is_numeric() || place.type->base == Base::Bool)
    exprs.fail(loc, "'{}' takes numbers, not '{}'", punctuator(op), name_of(place.type));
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
  // The value comes before the indices of the place.
  const bool is_ordered =
      ((place.node->flags | value.node->flags) & tree::expr_flag::kHasEffects) != 0 &&
      !place.node->is(ExprKind::Variable);
  TypedExpr converted = convert(exprs, value, place.type);
  if (is_ordered) converted = exprs.share(converted);
  const TypedExpr result = exprs.make(ExprKind::Assign, place.type, loc, {place, converted});
  result.node->flags |= static_cast<u8>(Does::Write);
  return as_stored(exprs, place, is_ordered ? exprs.then(converted, result) : result);
}

TypedExpr select(ExprFactory& exprs, const TypedExpr& test, const TypedExpr& yes,
                 const TypedExpr& no, Loc loc) {
  const TypedExpr mask = arithmetic(exprs, test, "select");
  const Type* type = type_of_arms(exprs, yes, no, loc);
  if (mask.type->size() == 1 && !(type->is_numeric() && !is_literal(type->base))) {
    // Literals stay literals, and SPIR-V selects only numbers.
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
  return context_of(exprs).expand(
      type, loc,
      {convert(exprs, mask, test_type), convert(exprs, a, type), convert(exprs, b, type)},
      Does::Nothing, [=](Emitter& e, Values in) {
        if (test_type->size() == 1 && e.module.is_constant(in[0]))
          return in[e.module[in[0]].bits != 0 ? 1 : 2];
        return e.by_rows(type, in,
                         [&](ir::TypeId row, Values rows) { return e.op(Op::Select, row, rows); });
      });
}

TypedExpr conditional(ExprFactory& exprs, const TypedExpr& test, const TypedExpr& yes,
                      const TypedExpr& no, Loc loc) {
  if (exprs.options.version < 2021) return select(exprs, test, yes, no, loc);
  if (test.type->size() != 1) {
    exprs.fail(test.loc,
               "since HLSL 2021, the condition of '?:' must be a scalar; for '{}' use select(), "
               "or pass -HV 2018",
               name_of(test.type));
  }
  const Type* type = type_of_arms(exprs, yes, no, loc);
  // Since HLSL 202x, two integers meet here by the rules of C++.
  if (exprs.options.version > 2021 && yes.type != no.type && yes.type->is(Kind::Scalar) &&
      no.type->is(Kind::Scalar) && !is_float(type->base) && !is_minimal(type->base))
    type = exprs.types.scalar(
        std::max({underlying(yes.type->base), underlying(no.type->base), Base::Int}));
  const TypedExpr choice = condition(exprs, test), a = convert(exprs, yes, type),
                  b = convert(exprs, no, type);
  if (is_constant(choice))
    return {(exprs.module[choice.node->value].bits != 0 ? a : b).node, type, loc};
  return exprs.make(ExprKind::Conditional, type, loc, {choice, a, b});
}

}  // namespace shale::hlsl
