#include "base/limits.h"
#include "front/glsl/check/expressions.h"

namespace shale::glsl {
namespace {

using enum pp::TokenKind;
using pp::TokenKind;
namespace holds = ir::holds;
namespace expr_flag = tree::expr_flag;

Op by_scalar(Scalar scalar, Op if_float, Op if_signed, Op if_unsigned) {
  return is_float(scalar) ? if_float : is_signed(scalar) ? if_signed : if_unsigned;
}

// Nop where the operator does not take this scalar.
Op operation_for(TokenKind op, Scalar scalar) {
  if (scalar == Scalar::Bool || scalar == Scalar::None || is_storage_float(scalar)) return Op::Nop;
  switch (op) {
    case Plus: return by_scalar(scalar, Op::FAdd, Op::IAdd, Op::IAdd);
    case Minus: return by_scalar(scalar, Op::FSub, Op::ISub, Op::ISub);
    case Star: return by_scalar(scalar, Op::FMul, Op::IMul, Op::IMul);
    case Slash: return by_scalar(scalar, Op::FDiv, Op::SDiv, Op::UDiv);
    case Percent: return by_scalar(scalar, Op::Nop, Op::SMod, Op::UMod);
    case Ampersand: return is_float(scalar) ? Op::Nop : Op::BitwiseAnd;
    case Bar: return is_float(scalar) ? Op::Nop : Op::BitwiseOr;
    case Caret: return is_float(scalar) ? Op::Nop : Op::BitwiseXor;
    case ShiftLeft: return is_float(scalar) ? Op::Nop : Op::ShiftLeftLogical;
    case ShiftRight:
      return by_scalar(scalar, Op::Nop, Op::ShiftRightArithmetic, Op::ShiftRightLogical);
    case Less: return by_scalar(scalar, Op::FOrdLessThan, Op::SLessThan, Op::ULessThan);
    case Greater: return by_scalar(scalar, Op::FOrdGreaterThan, Op::SGreaterThan, Op::UGreaterThan);
    case LessEqual:
      return by_scalar(scalar, Op::FOrdLessThanEqual, Op::SLessThanEqual, Op::ULessThanEqual);
    case GreaterEqual:
      return by_scalar(scalar, Op::FOrdGreaterThanEqual, Op::SGreaterThanEqual,
                       Op::UGreaterThanEqual);
    case Equal: return by_scalar(scalar, Op::FOrdEqual, Op::IEqual, Op::IEqual);
    case NotEqual: return by_scalar(scalar, Op::FUnordNotEqual, Op::INotEqual, Op::INotEqual);
    default: return Op::Nop;
  }
}

Expr* without_precision(Expr* expr) {
  expr->precision = Precision::None;
  return expr;
}

// A mark on a condition does not reach the result by itself, since a branch lies between them.
Expr* marked_like_condition(Context& context, Expr* choice) {
  if (!context.language.has(EXT_nonuniform_qualifier) || choice->count == 0 ||
      choice->type == TypeId::Void)
    return choice;
  FlatMap<bool> seen;
  for (ExprVector pending{&(*choice)[0]}; !pending.empty();) {
    Expr& expr = *pending.back();
    pending.pop_back();
    if ((expr.ir_flags & ir::flag::kNonUniform) != 0) return nonuniform(context, choice);
    // The conditions of inner choices have been searched already.
    const bool chooses =
        expr.is(ExprKind::And) || expr.is(ExprKind::Or) || expr.is(ExprKind::Conditional);
    if (expr.is(ExprKind::Shared) && std::exchange(seen[reinterpret_cast<uintptr_t>(&expr)], true))
      continue;
    pending.append(expr.operands().subspan(chooses ? 1 : 0));
  }
  return choice;
}

// Each of these gives null if the operator does not take such operands.
class BinaryChecker {
 public:
  BinaryChecker(Context& context, TokenKind op, Expr* left, Expr* right, Loc loc)
      : context_(context), op_(op), a_(left), b_(right), loc_(loc) {}

  Expr* check() {
    switch (op_) {
      case AndAnd:
      case OrOr:
      case XorXor: return logical();
      case Equal:
      case NotEqual: return equality();
      case Less:
      case Greater:
      case LessEqual:
      case GreaterEqual:
        return unify_scalars(context_, a_, b_) && both(TypeKind::Scalar) ? comparison() : nullptr;
      case ShiftLeft:
      case ShiftRight: return shift();
      default:
        if (unify_scalars(context_, a_, b_)) return arithmetic();
        return left().is(TypeKind::Pointer) || right().is(TypeKind::Pointer)
                   ? reference_arithmetic()
                   : cooperative();
    }
  }

 private:
  Type left() const { return context_.type_of(a_); }
  Type right() const { return context_.type_of(b_); }
  bool both(TypeKind kind) const { return left().is(kind) && right().is(kind); }
  Expr* apply(Op op, TypeId type) {
    return op == Op::Nop ? nullptr : context_.operation(op, type, loc_, {a_, b_});
  }

  Expr* logical() {
    if (a_->type != ir::kBool || b_->type != ir::kBool) return nullptr;
    if (op_ == XorXor) return apply(Op::LogicalNotEqual, ir::kBool);
    return marked_like_condition(
        context_, context_.make_folded(op_ == AndAnd ? ExprKind::And : ExprKind::Or, ir::kBool,
                                       loc_, {a_, b_}));
  }

  Expr* comparison() {
    Expr* result = apply(operation_for(op_, left().scalar), ir::kBool);
    return result != nullptr ? without_precision(result) : nullptr;
  }

  Expr* equality() {
    constexpr u32 kStorageFloats = holds::scalar(Scalar::None) - holds::scalar(Scalar::BF16);
    constexpr u32 kIncomparable = holds::kOpaque | holds::kCooperativeMatrix | holds::kRaw |
                                  holds::kSpecializedLength | holds::kSpecializedVector |
                                  kStorageFloats;
    unify_scalars(context_, a_, b_);
    if (a_->type == b_->type && left().is(TypeKind::LongVector)) return long_equality();
    if (a_->type != b_->type || left().has(kIncomparable) || left().holds == 0) return nullptr;
    require_array_values(context_, a_->type, loc_, "comparing arrays");
    if (left().leaves > limits::kFunctionInstructions)
      return context_.fail(loc_, "this is too large to compare at once");
    if (both(TypeKind::Scalar) && a_->type != ir::kBool) return comparison();
    Expr* result = context_.make(ExprKind::Equal, ir::kBool, loc_, {a_, b_});
    if (failed(result)) return result;
    result->op = op_ == Equal ? Op::All : Op::Any;
    return without_precision(context_.fold(result));
  }

  Expr* long_equality() {
    const Op op = left().scalar != Scalar::Bool ? operation_for(op_, left().scalar)
                  : op_ == Equal                ? Op::LogicalEqual
                                                : Op::LogicalNotEqual;
    Expr* each = apply(op, context_.types.with_component(a_->type, Scalar::Bool));
    if (each == nullptr) return nullptr;
    return context_.operation(op_ == Equal ? Op::All : Op::Any, ir::kBool, loc_,
                              {without_precision(each)});
  }

  Expr* shift() {
    if ((!left().is_scalar_or_vector() && !left().is_long_vector()) || !is_integer(right().scalar))
      return nullptr;
    if (!right().is(TypeKind::Scalar) &&
        context_.types.with_component(b_->type, left().scalar) != a_->type)
      return nullptr;
    b_ = splat(context_, b_, a_->type);
    Expr* result = apply(operation_for(op_, left().scalar), a_->type);
    if (result != nullptr) result->precision = a_->precision;
    return result;
  }

  Expr* arithmetic() {
    if (op_ == Star && is_float(left().scalar) && !is_storage_float(left().scalar)) {
      if (left().is(TypeKind::Scalar) != right().is(TypeKind::Scalar)) {
        if (Expr* scaled = scale()) return scaled;
      } else if (left().is(TypeKind::Matrix) || right().is(TypeKind::Matrix)) {
        return left().is_numbers() && right().is_numbers() ? matrix_product() : nullptr;
      }
    }
    if (a_->type != b_->type) {
      a_ = splat(context_, a_, b_->type);
      b_ = splat(context_, b_, a_->type);
    }
    return a_->type == b_->type ? apply(operation_for(op_, left().scalar), a_->type) : nullptr;
  }

  // SPIR-V wants the scalar last, so this is only for operands whose order does not matter.
  Expr* scale() {
    if (left().is(TypeKind::Scalar)) {
      if (((a_->flags | b_->flags) & expr_flag::kHasEffects) != 0) return nullptr;
      std::swap(a_, b_);
    }
    return apply(left().is(TypeKind::Matrix) ? Op::MatrixTimesScalar : Op::VectorTimesScalar,
                 a_->type);
  }

  Expr* matrix_product() {
    if (left().count != context_.types.rows(b_->type)) return nullptr;
    if (left().is(TypeKind::Vector))
      return apply(Op::VectorTimesMatrix, ir::numeric_type(left().scalar, right().count));
    if (right().is(TypeKind::Vector)) return apply(Op::MatrixTimesVector, left().element);
    return apply(Op::MatrixTimesMatrix,
                 ir::matrix_type(left().scalar, right().count, context_.types.rows(a_->type)));
  }

  Expr* cooperative_vector() {
    if (a_->type == b_->type) return arithmetic();
    const bool vector_first = left().is(TypeKind::CooperativeVector);
    const TypeId component = (vector_first ? left() : right()).element;
    Expr*& scalar = vector_first ? b_ : a_;
    if (op_ != Star || conversion_rank(context_, scalar->type, component) == kNoMatch)
      return nullptr;
    scalar = convert(context_, scalar, component);
    return arithmetic();
  }

  Expr* cooperative() {
    if (left().is(TypeKind::CooperativeVector) || right().is(TypeKind::CooperativeVector))
      return cooperative_vector();
    if (both(TypeKind::CooperativeMatrix))
      return a_->type == b_->type && op_ <= Slash
                 ? apply(operation_for(op_, left().scalar), a_->type)
                 : nullptr;
    const bool matrix_first = left().is(TypeKind::CooperativeMatrix);
    const Type matrix = matrix_first ? left() : right();
    Expr*& scalar = matrix_first ? b_ : a_;
    if (op_ != Star || !matrix.is(TypeKind::CooperativeMatrix) ||
        operation_for(Star, matrix.scalar) == Op::Nop ||
        conversion_rank(context_, scalar->type, matrix.element) == kNoMatch) {
      return nullptr;
    }
    scalar = context_.shared(convert(context_, scalar, matrix.element));
    if (matrix_first) return apply(Op::MatrixTimesScalar, a_->type);
    return sequence(context_, a_,
                    context_.operation(Op::MatrixTimesScalar, b_->type, loc_, {b_, a_}), loc_);
  }

  // A reference moves in steps of its block's size.
  Expr* reference_arithmetic() {
    constexpr TypeId kAddress = ir::numeric_type(Scalar::I64);
    const TypeId reference = left().is(TypeKind::Pointer) ? a_->type : b_->type;
    const u16 memory = referenced_memory(left().is(TypeKind::Pointer) ? a_ : b_);
    const auto is_offset = [](Type type) {
      return type.is(TypeKind::Scalar) && is_integer(type.scalar);
    };
    const bool is_difference = op_ == Minus && a_->type == b_->type;
    if (!is_difference && !((op_ == Plus || op_ == Minus) && is_offset(right())) &&
        !(op_ == Plus && is_offset(left())))
      return nullptr;
    if (!context_.require(with(EXT_buffer_reference2), loc_, "arithmetic on a buffer reference"))
      return context_.error_expr;
    const Type pointer = context_.types[reference];
    const Type block = context_.types[pointer.element];
    if (block.count == 0 || block.has(holds::kRuntimeArray))
      return context_.fail(loc_, "'{}' has no fixed size to step by", context_.name_of(reference));
    const u64 size = round_up(context_.module.layouts[pointer.layout()].size,
                              context_.types.struct_of(pointer.element).reference_alignment);
    Expr* step = context_.constant(context_.module.scalar(Scalar::I64, size), loc_);
    for (Expr** operand : {&a_, &b_}) {
      *operand = (*operand)->type == reference
                     ? address_in(context_, *operand, kAddress)
                     : context_.operation(Op::IMul, kAddress, loc_,
                                          {convert(context_, *operand, kAddress), step});
    }
    Expr* sum = apply(operation_for(op_, Scalar::I64), kAddress);
    if (is_difference) return context_.operation(Op::SDiv, kAddress, loc_, {sum, step});
    Expr* moved = context_.operation(Op::ConvertUToPtr, reference, loc_, {sum});
    if (!failed(moved)) moved->memory = memory;
    return moved;
  }

  Context& context_;
  TokenKind op_;
  Expr* a_;
  Expr* b_;
  Loc loc_;
};

Expr* with_effects(Expr* expr, const Expr* place) {
  if (failed(expr)) return expr;
  expr->flags |= expr_flag::kHasEffects;
  expr->precision = place->precision;
  return expr;
}

Expr* update(Context& context, TokenKind op, Expr* place, Expr* operand, Loc loc) {
  Expr* current = context.make(ExprKind::Current, place->type, loc, {});
  current->flags = expr_flag::kVaries;
  current->precision = place->precision;
  operand = context.shared(operand);
  Expr* updated = binary(context, op, current, operand, loc);
  if (failed(updated)) return updated;
  if (updated->type != place->type) {
    return context.fail(loc, "this gives '{}', which cannot be stored in '{}'",
                        context.name_of(updated->type), context.name_of(place->type));
  }
  return with_effects(context.make(ExprKind::Update, place->type, loc, {place, operand, updated}),
                      place);
}

}  // namespace

Expr* unary(Context& context, TokenKind op, Expr* operand, Loc loc) {
  if (failed(operand) || !context.require_arithmetic(operand->type, loc)) return context.error_expr;
  const Type type = context.type_of(operand);
  const bool is_number = operation_for(Plus, type.scalar) != Op::Nop;
  Op chosen = Op::Nop;
  if (op == Plus && is_number) chosen = Op::CopyObject;
  if (op == Minus && is_number) chosen = is_float(type.scalar) ? Op::FNegate : Op::SNegate;
  if (op == Tilde && (type.is_scalar_or_vector() || type.is_long_vector()) &&
      is_integer(type.scalar))
    chosen = Op::Not;
  if (op == Bang && operand->type == ir::kBool) chosen = Op::LogicalNot;
  if (chosen == Op::Nop)
    return context.fail(loc, "'{}' cannot be applied to '{}'", pp::punctuator(op),
                        context.name_of(operand->type));
  if (op == Tilde) context.require(kFullIntegers, loc, "~");
  if (op == Plus && operand->is(ExprKind::Constant)) return operand;
  return context.operation(chosen, operand->type, loc, {operand});
}

Expr* binary(Context& context, TokenKind op, Expr* left, Expr* right, Loc loc) {
  if (failed(left) || failed(right) || !context.require_arithmetic(left->type, loc) ||
      !context.require_arithmetic(right->type, loc))
    return context.error_expr;
  const u32 errors = context.diagnostics.error_count();
  if (op == Percent || op == ShiftLeft || op == ShiftRight || op == Ampersand || op == Bar ||
      op == Caret)
    context.require(kFullIntegers, loc, pp::punctuator(op));
  Expr* result = BinaryChecker(context, op, left, right, loc).check();
  if (context.diagnostics.error_count() != errors) return context.error_expr;
  if (result != nullptr) return result;
  return context.fail(loc, "'{}' cannot be applied to '{}' and '{}'", pp::punctuator(op),
                      context.name_of(left->type), context.name_of(right->type));
}

Expr* conditional(Context& context, Expr* condition, Expr* yes, Expr* no, Loc loc) {
  if (failed(check_condition(context, condition)) || failed(yes) || failed(no))
    return context.error_expr;
  unify_scalars(context, yes, no);
  if (failed(yes) || failed(no) || !context.require_arithmetic(yes->type, loc))
    return context.error_expr;
  if (yes->type != no->type)
    return context.fail(loc, "the two sides of '?:' are '{}' and '{}'", context.name_of(yes->type),
                        context.name_of(no->type));
  if (context.type_of(yes).has(holds::kOpaque) || yes->type == TypeId::String)
    return context.fail(loc, "'?:' cannot choose a '{}'", context.name_of(yes->type));
  require_array_values(context, yes->type, loc, "choosing between arrays");
  Expr* result = context.make_folded(ExprKind::Conditional, yes->type, loc, {condition, yes, no});
  if (context.type_of(result).is(TypeKind::Pointer))
    result->memory = referenced_memory(yes) | referenced_memory(no);
  return marked_like_condition(context, result);
}

Expr* assign(Context& context, TokenKind op, Expr* place, Expr* value, Loc loc) {
  if (failed(place) || failed(value) || !require_writable(context, place))
    return context.error_expr;
  if (op != Assign)
    return update(context, static_cast<TokenKind>(raw(op) - raw(PlusAssign) + raw(Plus)), place,
                  value, loc);
  require_array_values(context, place->type, loc, "assigning an array");
  value = convert_implicitly(context, value, place->type, "the left side");
  return failed(value)
             ? value
             : with_effects(context.make(ExprKind::Assign, place->type, loc, {place, value}),
                            place);
}

Expr* increment(Context& context, TokenKind op, Expr* place, bool is_postfix, Loc loc) {
  if (failed(place) || !require_writable(context, place)) return context.error_expr;
  const Type type = context.type_of(place);
  const bool is_number =
      (type.is_numbers() || type.is(TypeKind::LongVector)) && type.scalar != Scalar::Bool;
  if (!type.is(TypeKind::Pointer) && !is_number) {
    return context.fail(loc, "'{}' cannot be applied to '{}'", pp::punctuator(op),
                        context.name_of(place->type));
  }
  const ir::Value one =
      context.module.number(is_number ? ir::numeric_type(type.scalar) : ir::kInt, 1);
  Expr* result =
      update(context, op == PlusPlus ? Plus : Minus, place, context.constant(one, loc), loc);
  if (is_postfix && !failed(result)) result->flags |= expr_flag::kGivesOldValue;
  if (!failed(result)) result->ir_flags = place->ir_flags & ir::flag::kNonUniform;
  return result;
}

Expr* sequence(Context& context, Expr* first, Expr* second, Loc loc) {
  if (failed(first) || failed(second)) return context.error_expr;
  // The first versions count it among the constant expressions.
  if (!context.language.has(kArrayValues) && context.is_constant(first) &&
      context.is_constant(second))
    return second;
  Expr* result = context.make(ExprKind::Sequence, second->type, loc, {first, second});
  if (failed(result)) return result;
  result->flags |= expr_flag::kVaries;
  result->precision = second->precision;
  return result;
}

}  // namespace shale::glsl
