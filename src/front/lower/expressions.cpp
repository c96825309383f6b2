// Lowers expressions other than accesses to memory.
#include <algorithm>

#include "front/lower/function_lowerer.h"
#include "front/lower/numbers.h"

namespace shale::lower {
namespace {

using namespace ir;
using tree::Expr;
using tree::ExprKind;

// Whether `expr` may be evaluated speculatively: it has no effects, cannot fault and is nearly
// free.
bool is_trivial(const Expr& expr, u32 depth = 2) {
  if (expr.is(ExprKind::Constant)) return true;
  if (expr.is(ExprKind::Variable)) return !expr.variable->is_global;
  if (depth == 0) return false;
  const bool compares = expr.is(ExprKind::Operation) && expr.op >= Op::LogicalEqual &&
                        expr.op <= Op::FUnordGreaterThanEqual;
  return (compares || expr.is(ExprKind::Swizzle) || expr.is(ExprKind::Member)) &&
         std::ranges::all_of(expr.operands(),
                             [&](const Expr* operand) { return is_trivial(*operand, depth - 1); });
}

// The variable at the root of a place, such as `s` for `s.a[i].x`, or null.
const tree::Variable* variable_under(const Expr& place) {
  const Expr* at = &place;
  while (at->is(ExprKind::Member) || at->is(ExprKind::Index) || at->is(ExprKind::Swizzle) ||
         at->is(ExprKind::AddressOf) || (at->has(tree::expr_flag::kIsPlace) && at->count != 0))
    at = &(*at)[0];
  return at->is(ExprKind::Variable) ? at->variable : nullptr;
}

// Whether an Out or InOut argument can be passed by address instead of being copied in and out. The
// two are equivalent for a local variable that no other argument aliases or changes.
bool can_pass_directly(const ProgramState& program, const Expr& call, u32 index) {
  const Expr& argument = call[index];
  if (!argument.is(ExprKind::Variable) || argument.type != call.function->parameters[index]->type)
    return false;
  if (argument.variable->is_global ||
      program.passing_of(*argument.variable) == tree::Passing::Reference ||
      argument.variable->precise)
    return false;
  for (u32 i = 0; i < call.count; ++i) {
    const bool aliases = program.passing_of(*call.function->parameters[i]) != tree::Passing::In &&
                         variable_under(call[i]) == argument.variable;
    if (i != index && (aliases || call[i].has(tree::expr_flag::kHasEffects))) return false;
  }
  return true;
}

}  // namespace

u16 FunctionLowerer::flags_of(const Expr& expr) const {
  if (!is_relaxed(expr.precision)) return expr.ir_flags;
  return expr.ir_flags | (bit_width(types_[expr.type].scalar) == 32 ? flag::kRelaxed : 0);
}

Value FunctionLowerer::mark_if_non_uniform(const Expr& expr, Value value) {
  return (expr.ir_flags & flag::kNonUniform) == 0 || expr.type == TypeId::Void
             ? value
             : builder_.emit(Op::CopyObject, expr.type, {value}, flag::kNonUniform);
}

Value FunctionLowerer::value_of(const Expr& expr) {
  switch (expr.kind) {
    case ExprKind::Error:
    case ExprKind::Constant:
      return expr.value.is_global() && builder_.mode() != Builder::Mode::ConstantExpression
                 ? mark_if_non_uniform(expr, module_.rounded(expr.value))
                 : expr.value;
    case ExprKind::Variable:
    case ExprKind::Member:
    case ExprKind::Index:
    case ExprKind::Swizzle:
    case ExprKind::Dereference: {
      Value value = expr.is(ExprKind::Variable) ? held_value(*expr.variable) : Value();
      if (!value) value = lower_access(expr);
      return expr.ir_flags == 0 ? value
                                : builder_.emit(Op::CopyObject, expr.type, {value}, expr.ir_flags);
    }
    case ExprKind::AddressOf: return address_of(expr[0]);
    case ExprKind::Operation:
    case ExprKind::And:
    case ExprKind::Or:
    case ExprKind::Sequence: return lower_chain(expr);
    case ExprKind::Convert: return convert(builder_, value_of(expr[0]), expr.type, flags_of(expr));
    case ExprKind::Splat: return builder_.splat(expr.type, value_of(expr[0]));
    case ExprKind::Construct: return lower_construct(expr);
    case ExprKind::Reshape: return reshape(builder_, expr.type, value_of(expr[0]), flags_of(expr));
    case ExprKind::Equal: {
      const Value first = value_of(expr[0]);
      return compare(builder_, first, value_of(expr[1]), expr.op == Op::All);
    }
    case ExprKind::Assign: return lower_assign(expr);
    case ExprKind::Update: return mark_if_non_uniform(expr, lower_update(expr));
    case ExprKind::Current: return current_;
    case ExprKind::Shared: {
      if (const Value known = program_.shared_value(expr)) return known;
      const Value value = value_of(expr[0]);
      return program_.shared_value(expr) = value;
    }
    case ExprKind::Conditional: return lower_conditional(expr);
    case ExprKind::Call: return mark_if_non_uniform(expr, lower_call(expr));
    case ExprKind::FunctionOperand:
      return module_.function_operand(program_.index_of(*expr.function));
    case ExprKind::Intrinsic:
    case ExprKind::View: return read_intrinsic(expr, operands_of(expr));
    case ExprKind::DeviceScope:
      return module_.uint32(
          raw(module_.vulkan_memory_model ? spv::Scope::QueueFamily : spv::Scope::Device));
  }
  return {};
}

// Lowers a + b + c + ... from left to right without recursion.
Value FunctionLowerer::lower_chain(const Expr& last) {
  SmallVector<const Expr*, 4> links{&last};
  while (links.back()->count != 0 && chains_left((*links.back())[0].kind))
    links.push_back(&(*links.back())[0]);
  Value value = links.back()->count != 0 ? value_of((*links.back())[0]) : Value();
  for (; !links.empty(); links.pop_back()) value = lower_link(*links.back(), value);
  return value;
}

// Lowers one node of such a chain. `first` is the value of its first operand.
Value FunctionLowerer::lower_link(const Expr& expr, Value first) {
  if (expr.is(ExprKind::Operation)) return lower_operation(expr, first);
  return expr.is(ExprKind::Sequence) ? value_of(expr[1]) : lower_logical(expr, first);
}

Value FunctionLowerer::lower_operation(const Expr& expr, Value first) {
  ValueVector operands;
  for (u32 i = 0; i < expr.count; ++i) operands.push_back(i == 0 ? first : value_of(expr[i]));
  builder_.set_loc(expr.loc);
  u16 flags = flags_of(expr);
  switch (expr.op) {
    case Op::ImageRead:
    case Op::ImageSparseRead:
    case Op::ImageWrite:
      flags |= qualify_texel_access(operands, expr[0].memory, expr.op == Op::ImageWrite);
      break;
    case Op::Image:
      return builder_.emit(expr.op, types_[builder_.type_of(first)].element, operands);
    case Op::CooperativeMatrixLoadKHR:
    case Op::CooperativeVectorLoadNV:
      flags |= qualify_access(operands, expr[0].memory, false);
      break;
    case Op::CooperativeMatrixStoreKHR:
    case Op::CooperativeVectorStoreNV:
      flags |= qualify_access(operands, expr[0].memory, true);
      break;
    case Op::CooperativeMatrixLoadTensorNV:
    case Op::CooperativeMatrixStoreTensorNV: {
      // The memory operands cannot be left out, because the addressing operands follow them.
      const ValueVector addressing(Values(operands).subspan(3));
      operands = ValueVector(Values(operands).first(3));
      flags |=
          qualify_access(operands, expr[0].memory, expr.op == Op::CooperativeMatrixStoreTensorNV);
      if (operands.size() == 3) operands.push_back(Value::literal(0));
      operands.append(addressing);
      break;
    }
    default: break;
  }
  if (!is_kill(expr.op)) return operate(builder_, expr.op, expr.type, operands, flags);
  // A terminator inside an expression is wrapped in `if (true)`, so that the rest of the expression
  // still has a block to be emitted into.
  const Label always = builder_.begin_if(module_.boolean(true));
  builder_.terminate(expr.op, operands);
  builder_.begin_else();
  builder_.exit(always);
  builder_.end();
  return {};
}

Value FunctionLowerer::lower_logical(const Expr& expr, Value first) {
  const bool is_and = expr.is(ExprKind::And);
  if (is_trivial(expr[1]))
    return builder_.emit(is_and ? Op::LogicalAnd : Op::LogicalOr, kBool,
                         {first, value_of(expr[1])});
  const Label label = builder_.begin_if(first);
  builder_.exit(label, {is_and ? value_of(expr[1]) : module_.boolean(true)});
  builder_.begin_else();
  builder_.exit(label, {is_and ? module_.boolean(false) : value_of(expr[1])});
  return builder_.end()[0];
}

Value FunctionLowerer::lower_conditional(const Expr& expr) {
  const Value condition = value_of(expr[0]);
  const Type type = types_[expr.type];
  if (module_.is_constant(condition)) return value_of(expr[module_[condition].bits != 0 ? 1 : 2]);
  if (type.is_scalar_or_vector() && is_trivial(expr[1]) && is_trivial(expr[2])) {
    const Value mask = condition.is_global()
                           ? builder_.splat(numeric_type(Scalar::Bool, type.count), condition)
                           : condition;
    return builder_.emit(Op::Select, expr.type, {mask, value_of(expr[1]), value_of(expr[2])},
                         flags_of(expr));
  }
  const Label label = builder_.begin_if(condition);
  for (const u32 arm : {1U, 2U}) {
    if (arm == 2) builder_.begin_else();
    const Value value = value_of(expr[arm]);
    type.is(TypeKind::Void) ? builder_.exit(label) : builder_.exit(label, {value});
  }
  const Values results = builder_.end();
  return results.empty() ? Value() : results[0];
}

ValueVector FunctionLowerer::operands_of(const Expr& expr) {
  ValueVector values;
  for (const Expr* operand : expr.operands()) values.push_back(value_of(*operand));
  builder_.set_loc(expr.loc);
  return values;
}

Value FunctionLowerer::lower_construct(const Expr& expr) {
  return construct(builder_, expr.type, operands_of(expr), flags_of(expr));
}

Value FunctionLowerer::lower_assign(const Expr& expr) {
  Place place;
  find_place(expr[0], place);
  const Value value = value_of(expr[1]);
  builder_.set_loc(expr.loc);
  store(place, expr[0], value);
  return value;
}

Value FunctionLowerer::lower_update(const Expr& expr) {
  Place place;
  find_place(expr[0], place);
  value_of(expr[1]);
  const Value old = current_ = load(place, expr[0]);
  const Value updated = value_of(expr[2]);
  store(place, expr[0], updated);
  return expr.has(tree::expr_flag::kGivesOldValue) ? old : updated;
}

Value FunctionLowerer::lower_call(const Expr& expr) {
  struct CopyOut {
    u32 index;
    Place place;
  };
  std::vector<CopyOut> copies;
  const ByReference* by_reference = program_.options.by_reference;
  ValueVector operands{Value::literal(program_.index_of(*expr.function))};
  for (u32 i = 0; i < expr.count; ++i) {
    const tree::Variable& parameter = *expr.function->parameters[i];
    const tree::Passing passing = program_.passing_of(parameter);
    if (passing == tree::Passing::In || expr[i].is(ExprKind::AddressOf)) {
      operands.push_back(value_of(expr[i]));
    } else if (passing == tree::Passing::Reference ||
               (by_reference != nullptr && by_reference->has_argument(expr, i)) ||
               can_pass_directly(program_, expr, i)) {
      operands.push_back(address_of(expr[i]));
    } else {
      Place& place = copies.emplace_back(CopyOut{i, {}}).place;
      find_place(expr[i], place);
      operands.push_back(builder_.variable(parameter.type));
      if (passing == tree::Passing::InOut)
        builder_.store(operands.back(), convert(builder_, load(place, expr[i]), parameter.type));
    }
  }
  builder_.set_loc(expr.loc);
  const Value result =
      builder_.emit(Op::Call, expr.type, operands, flags_of(expr) & flag::kRelaxed);
  for (const auto& [index, place] : copies)
    store(place, expr[index],
          convert(builder_, builder_.load(operands[index + 1]), expr[index].type));
  return result;
}

}  // namespace shale::lower
