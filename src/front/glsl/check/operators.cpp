// Checks unary, binary, conditional and assignment operators.
#include <cstdint>
#include <utility>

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

// The operation for an operator on this scalar type, or Nop if the operator does not take it.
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

// Marks the result of `?:`, `&&` or `||` as non-uniform if its condition is. The flag would not
// propagate by itself, because the result depends on the condition only through a branch.
Expr* propagate_nonuniform_condition(ExprBuilder& builder, Expr* choice) {
  if (!builder.env.has(EXT_nonuniform_qualifier) || choice->count == 0 ||
      choice->type == TypeId::Void)
    return choice;
  FlatMap<bool> seen;
  for (ExprVector pending{&(*choice)[0]}; !pending.empty();) {
    Expr& expr = *pending.back();
    pending.pop_back();
    if ((expr.ir_flags & ir::flag::kNonUniform) != 0) return nonuniform(builder, choice);
    // The condition of a nested `?:`, `&&` or `||` was searched when that node was made.
    const bool chooses =
        expr.is(ExprKind::And) || expr.is(ExprKind::Or) || expr.is(ExprKind::Conditional);
    if (expr.is(ExprKind::Shared) && std::exchange(seen[reinterpret_cast<uintptr_t>(&expr)], true))
      continue;
    pending.append(expr.operands().subspan(chooses ? 1 : 0));
  }
  return choice;
}

// Checks one binary operator. Each method gives null if the operator does not take such operands.
class BinaryChecker {
 public:
  BinaryChecker(ExprBuilder& builder, TokenKind op, Expr* left, Expr* right, Loc loc)
      : builder_(builder), op_(op), a_(left), b_(right), loc_(loc) {}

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
        return unify_scalars(builder_, a_, b_) && both(TypeKind::Scalar) ? comparison() : nullptr;
      case ShiftLeft:
      case ShiftRight: return shift();
      default:
        if (unify_scalars(builder_, a_, b_)) return arithmetic();
        return left().is(TypeKind::Pointer) || right().is(TypeKind::Pointer)
                   ? reference_arithmetic()
                   : cooperative();
    }
  }

 private:
  Type left() const { return types_.of(a_); }
  Type right() const { return types_.of(b_); }
  bool both(TypeKind kind) const { return left().is(kind) && right().is(kind); }
  Expr* apply(Op op, TypeId type) {
    return op == Op::Nop ? nullptr : builder_.operation(op, type, loc_, {a_, b_});
  }

  Expr* logical() {
    if (a_->type != ir::kBool || b_->type != ir::kBool) return nullptr;
    if (op_ == XorXor) return apply(Op::LogicalNotEqual, ir::kBool);
    return propagate_nonuniform_condition(
        builder_, builder_.make_folded(op_ == AndAnd ? ExprKind::And : ExprKind::Or, ir::kBool,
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
    unify_scalars(builder_, a_, b_);
    if (a_->type == b_->type && left().is(TypeKind::LongVector)) return long_equality();
    if (a_->type != b_->type || left().has(kIncomparable) || left().holds == 0) return nullptr;
    require_array_values(types_, a_->type, loc_, "comparing arrays");
    if (left().leaves > limits::kFunctionInstructions)
      return builder_.fail({loc_, DiagnosticId::Limit}, "this is too large to compare at once");
    if (both(TypeKind::Scalar) && a_->type != ir::kBool) return comparison();
    Expr* result = builder_.make(ExprKind::Equal, ir::kBool, loc_, {a_, b_});
    if (failed(result)) return result;
    result->op = op_ == Equal ? Op::All : Op::Any;
    return without_precision(builder_.fold(result));
  }

  Expr* long_equality() {
    const Op op = left().scalar != Scalar::Bool ? operation_for(op_, left().scalar)
                  : op_ == Equal                ? Op::LogicalEqual
                                                : Op::LogicalNotEqual;
    Expr* each = apply(op, types_.with_component(a_->type, Scalar::Bool));
    if (each == nullptr) return nullptr;
    return builder_.operation(op_ == Equal ? Op::All : Op::Any, ir::kBool, loc_,
                              {without_precision(each)});
  }

  Expr* shift() {
    if ((!left().is_scalar_or_vector() && !left().is_long_vector()) || !is_integer(right().scalar))
      return nullptr;
    if (!right().is(TypeKind::Scalar) && types_.with_component(b_->type, left().scalar) != a_->type)
      return nullptr;
    b_ = splat(builder_, b_, a_->type);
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
      a_ = splat(builder_, a_, b_->type);
      b_ = splat(builder_, b_, a_->type);
    }
    return a_->type == b_->type ? apply(operation_for(op_, left().scalar), a_->type) : nullptr;
  }

  // Multiplies a vector or a matrix by a scalar. SPIR-V wants the scalar last. If it comes first
  // and side effects forbid a swap, this gives null, and the caller splats the scalar instead.
  Expr* scale() {
    if (left().is(TypeKind::Scalar)) {
      if (((a_->flags | b_->flags) & expr_flag::kHasEffects) != 0) return nullptr;
      std::swap(a_, b_);
    }
    return apply(left().is(TypeKind::Matrix) ? Op::MatrixTimesScalar : Op::VectorTimesScalar,
                 a_->type);
  }

  Expr* matrix_product() {
    if (left().count != types_.rows(b_->type)) return nullptr;
    if (left().is(TypeKind::Vector))
      return apply(Op::VectorTimesMatrix, ir::numeric_type(left().scalar, right().count));
    if (right().is(TypeKind::Vector)) return apply(Op::MatrixTimesVector, left().element);
    return apply(Op::MatrixTimesMatrix,
                 ir::matrix_type(left().scalar, right().count, types_.rows(a_->type)));
  }

  Expr* cooperative_vector() {
    if (a_->type == b_->type) return arithmetic();
    const bool vector_first = left().is(TypeKind::CooperativeVector);
    const TypeId component = (vector_first ? left() : right()).element;
    Expr*& scalar = vector_first ? b_ : a_;
    if (op_ != Star || conversion_rank(types_, scalar->type, component) == kNoMatch) return nullptr;
    scalar = convert(builder_, scalar, component);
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
        conversion_rank(types_, scalar->type, matrix.element) == kNoMatch) {
      return nullptr;
    }
    scalar = builder_.shared(convert(builder_, scalar, matrix.element));
    if (matrix_first) return apply(Op::MatrixTimesScalar, a_->type);
    return sequence(builder_, a_,
                    builder_.operation(Op::MatrixTimesScalar, b_->type, loc_, {b_, a_}), loc_);
  }

  // `reference + n` moves by n times the size of the block, like a pointer in C.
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
    if (!env_.require(with(EXT_buffer_reference2), loc_, "arithmetic on a buffer reference"))
      return builder_.poison();
    const Type pointer = types_[reference];
    const Type block = types_[pointer.element];
    if (block.count == 0 || block.has(holds::kRuntimeArray))
      return builder_.fail(loc_, "'{}' has no fixed size to step by", types_.name_of(reference));
    const u64 size = round_up(module_.layouts[pointer.layout()].size,
                              types_.struct_of(pointer.element).reference_alignment);
    Expr* step = builder_.constant(module_.scalar(Scalar::I64, size), loc_);
    for (Expr** operand : {&a_, &b_}) {
      *operand = (*operand)->type == reference
                     ? reference_to_address(builder_, *operand, kAddress)
                     : builder_.operation(Op::IMul, kAddress, loc_,
                                          {convert(builder_, *operand, kAddress), step});
    }
    Expr* sum = apply(operation_for(op_, Scalar::I64), kAddress);
    if (is_difference) return builder_.operation(Op::SDiv, kAddress, loc_, {sum, step});
    Expr* moved = builder_.operation(Op::ConvertUToPtr, reference, loc_, {sum});
    if (!failed(moved)) moved->memory = memory;
    return moved;
  }

  ExprBuilder& builder_;
  const Environment& env_ = builder_.env;
  TypeTable& types_ = builder_.types;
  ir::Module& module_ = builder_.module;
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

// Makes a compound assignment. `op` is its binary operator, such as `+` for `+=`.
Expr* update(ExprBuilder& builder, TokenKind op, Expr* place, Expr* operand, Loc loc) {
  Expr* current = builder.make(ExprKind::Current, place->type, loc, {});
  current->flags = expr_flag::kVaries;
  current->precision = place->precision;
  operand = builder.shared(operand);
  Expr* updated = binary(builder, op, current, operand, loc);
  if (failed(updated)) return updated;
  if (updated->type != place->type) {
    return builder.fail({loc, DiagnosticId::TypeMismatch},
                        "this gives '{}', which cannot be stored in '{}'",
                        builder.types.name_of(updated->type), builder.types.name_of(place->type));
  }
  return with_effects(builder.make(ExprKind::Update, place->type, loc, {place, operand, updated}),
                      place);
}

}  // namespace

Expr* unary(ExprBuilder& builder, TokenKind op, Expr* operand, Loc loc) {
  if (failed(operand) || !builder.types.require_arithmetic(operand->type, loc))
    return builder.poison();
  const Type type = builder.types.of(operand);
  const bool is_number = operation_for(Plus, type.scalar) != Op::Nop;
  Op chosen = Op::Nop;
  if (op == Plus && is_number) chosen = Op::CopyObject;
  if (op == Minus && is_number) chosen = is_float(type.scalar) ? Op::FNegate : Op::SNegate;
  if (op == Tilde && (type.is_scalar_or_vector() || type.is_long_vector()) &&
      is_integer(type.scalar))
    chosen = Op::Not;
  if (op == Bang && operand->type == ir::kBool) chosen = Op::LogicalNot;
  if (chosen == Op::Nop)
    return builder.fail({loc, DiagnosticId::TypeMismatch}, "'{}' cannot be applied to '{}'",
                        pp::punctuator(op), builder.types.name_of(operand->type));
  if (op == Tilde) builder.env.require(kFullIntegers, loc, "~");
  if (op == Plus && operand->is(ExprKind::Constant)) return operand;
  return builder.operation(chosen, operand->type, loc, {operand});
}

Expr* binary(ExprBuilder& builder, TokenKind op, Expr* left, Expr* right, Loc loc) {
  if (failed(left) || failed(right) || !builder.types.require_arithmetic(left->type, loc) ||
      !builder.types.require_arithmetic(right->type, loc))
    return builder.poison();
  const u32 errors = builder.env.diagnostics.error_count();
  if (op == Percent || op == ShiftLeft || op == ShiftRight || op == Ampersand || op == Bar ||
      op == Caret)
    builder.env.require(kFullIntegers, loc, pp::punctuator(op));
  Expr* result = BinaryChecker(builder, op, left, right, loc).check();
  if (builder.env.diagnostics.error_count() != errors) return builder.poison();
  if (result != nullptr) return result;
  return builder.fail({loc, DiagnosticId::TypeMismatch}, "'{}' cannot be applied to '{}' and '{}'",
                      pp::punctuator(op), builder.types.name_of(left->type),
                      builder.types.name_of(right->type));
}

Expr* conditional(ExprBuilder& builder, Expr* condition, Expr* yes, Expr* no, Loc loc) {
  if (failed(check_condition(builder, condition)) || failed(yes) || failed(no))
    return builder.poison();
  unify_scalars(builder, yes, no);
  if (failed(yes) || failed(no) || !builder.types.require_arithmetic(yes->type, loc))
    return builder.poison();
  if (yes->type != no->type)
    return builder.fail({loc, DiagnosticId::TypeMismatch},
                        "the two sides of '?:' are '{}' and '{}'", builder.types.name_of(yes->type),
                        builder.types.name_of(no->type));
  if (builder.types.of(yes).has(holds::kOpaque) || yes->type == TypeId::String)
    return builder.fail(loc, "'?:' cannot choose a '{}'", builder.types.name_of(yes->type));
  require_array_values(builder.types, yes->type, loc, "choosing between arrays");
  Expr* result = builder.make_folded(ExprKind::Conditional, yes->type, loc, {condition, yes, no});
  if (builder.types.of(result).is(TypeKind::Pointer))
    result->memory = referenced_memory(yes) | referenced_memory(no);
  return propagate_nonuniform_condition(builder, result);
}

Expr* assign(ExprBuilder& builder, TokenKind op, Expr* place, Expr* value, Loc loc) {
  if (failed(place) || failed(value) || !require_writable(builder.types, place))
    return builder.poison();
  if (op != Assign)
    return update(builder, static_cast<TokenKind>(raw(op) - raw(PlusAssign) + raw(Plus)), place,
                  value, loc);
  require_array_values(builder.types, place->type, loc, "assigning an array");
  value = convert_implicitly(builder, value, place->type, "the left side");
  return failed(value)
             ? value
             : with_effects(builder.make(ExprKind::Assign, place->type, loc, {place, value}),
                            place);
}

Expr* increment(ExprBuilder& builder, TokenKind op, Expr* place, bool is_postfix, Loc loc) {
  if (failed(place) || !require_writable(builder.types, place)) return builder.poison();
  const Type type = builder.types.of(place);
  const bool is_number =
      (type.is_numbers() || type.is(TypeKind::LongVector)) && type.scalar != Scalar::Bool;
  if (!type.is(TypeKind::Pointer) && !is_number) {
    return builder.fail({loc, DiagnosticId::TypeMismatch}, "'{}' cannot be applied to '{}'",
                        pp::punctuator(op), builder.types.name_of(place->type));
  }
  const ir::Value one =
      builder.module.number(is_number ? ir::numeric_type(type.scalar) : ir::kInt, 1);
  Expr* result =
      update(builder, op == PlusPlus ? Plus : Minus, place, builder.constant(one, loc), loc);
  if (is_postfix && !failed(result)) result->flags |= expr_flag::kGivesOldValue;
  if (!failed(result)) result->ir_flags = place->ir_flags & ir::flag::kNonUniform;
  return result;
}

Expr* sequence(ExprBuilder& builder, Expr* first, Expr* second, Loc loc) {
  if (failed(first) || failed(second)) return builder.poison();
  // In GLSL 110 and ES 100, `(a, b)` of two constants is a constant expression.
  if (!builder.env.has(kArrayValues) && builder.is_constant(first) && builder.is_constant(second))
    return second;
  Expr* result = builder.make(ExprKind::Sequence, second->type, loc, {first, second});
  if (failed(result)) return result;
  result->flags |= expr_flag::kVaries;
  result->precision = second->precision;
  return result;
}

}  // namespace shale::glsl
