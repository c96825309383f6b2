// Checks and converts the arguments of an intrinsic by its signature.
#include <algorithm>

#include "front/hlsl/builtins/tables.h"
#include "front/hlsl/check/built_in_names.h"
#include "front/hlsl/interface/resources.h"

namespace shale::hlsl {
namespace {

bool is_output(const ParameterPattern& parameter) {
  return parameter.mode >= ParameterPattern::Mode::Out;
}

// Whether the type of an argument for this pattern depends on the call.
bool is_generic(TypePattern pattern) { return pattern.is_family() || pattern.has_any_shape(); }

// The common type of two arguments, or null. Unlike operators, intrinsics accept any two matrices,
// and never a matrix with a vector.
const Type* combined_type(ExprFactory& exprs, const Type* a, const Type* b) {
  const Base base = common_base(a->base, b->base);
  if (a->is(Kind::Scalar) || b->is(Kind::Scalar) || (a->is(Kind::Vector) && b->is(Kind::Vector)))
    return common_shape(exprs, a, b, base);
  if (a->kind != b->kind) return nullptr;
  const Type* common = common_shape(exprs, a, b, base);
  return common != nullptr ? common
                           : exprs.types.matrix(base, std::min(a->rows, b->rows),
                                                std::min(a->columns, b->columns));
}

// Unifies the arguments whose pattern is `first`, which is the first generic one of the signature.
TypedExprVector unify_generic_arguments(const Call& call, TypePattern first) {
  const std::span<const ParameterPattern> parameters = call.row->prototype.parameters();
  TypedExprVector given;
  for (size_t i = 0; i < call.arguments.size(); ++i) {
    const TypePattern type = parameters[i].type;
    if (is_output(parameters[i]) || type.word != first.word || type.first != first.first) continue;
    if (first.is_family()) {
      given.push_back(call.arguments[i]);
    } else {
      const TypedExpr number = arithmetic(call.exprs, call.arguments[i], call.name);
      given.push_back(
          convert(call.exprs, number, call.exprs.types.with_base(number.type, first.base)));
    }
  }
  if (!first.is_family() && given.size() == 1) return given;
  TypedExprVector unified = unify(call, given, first.is_family() ? first.word : TypeWord::Any);
  if (first.second == 0 && unified[0].type->is(Kind::Matrix))
    call.exprs.fail({call.loc, DiagnosticId::TypeMismatch}, "'{}' takes {}, not '{}'", call.name,
                    first.first == 0 ? "scalars" : "vectors", name_of(unified[0].type));
  return unified;
}

TypedExpr convert_plain_argument(const Call& call, size_t at, TypePattern pattern) {
  if (pattern.word == TypeWord::Generic) return concrete(call.exprs, call.arguments[at]);
  const TypedExpr converted = call.as(at, type_for(call, pattern));
  return pattern.word == TypeWord::AccelerationStructure
             ? call.exprs.resources.pointer_to(converted)
             : converted;
}

// Converts the argument for a family with a fixed size, such as `real3`. A vector is not truncated
// to a scalar.
TypedExpr convert_to_size(const Call& call, size_t at, Base base, char size) {
  const TypedExpr& given = call.arguments[at];
  if (size == 0 && given.type->size() != 1)
    call.exprs.fail({given.loc, DiagnosticId::TypeMismatch},
                    "argument {} of '{}' must be a scalar, not '{}'", at + 1, call.name,
                    name_of(given.type));
  return call.as(at, base, size_named(size, nullptr));
}

Base exact_base(const Call& call, Base base) {
  const bool has_16_bits = call.exprs.options.native_16bit;
  if (base == Base::Half) return has_16_bits ? Base::Float16 : base;
  if (info(base).bits == 16 && !has_16_bits)
    call.exprs.fail({call.loc, DiagnosticId::NeedsExtension}, "'{}' needs {}", call.name,
                    call.exprs.diagnostics.flag_for(Setting::Native16BitTypes));
  return base;
}

const Type* with_sizes(const Call& call, Base base, TypePattern pattern) {
  const ObjectInfo* object = call.object.node != nullptr ? call.object.type->object : nullptr;
  const u32 first = size_named(pattern.first, object);
  return pattern.second == 0
             ? call.exprs.types.scalar_or_vector(base, first)
             : call.exprs.types.matrix(base, first, size_named(pattern.second, object));
}

}  // namespace

TypedExprVector unify(const Call& call, TypedExprs arguments, TypeWord family) {
  ExprFactory& exprs = call.exprs;
  TypedExprVector terms;
  const Type* type = nullptr;
  for (const TypedExpr& argument : arguments) {
    terms.push_back(arithmetic(exprs, argument, call.name));
    const Type *before = type, *next = terms.back().type;
    type = before == nullptr ? next : combined_type(exprs, before, next);
    if (type == nullptr)
      exprs.fail({argument.loc, DiagnosticId::TypeMismatch}, "'{}' cannot combine '{}' and '{}'",
                 call.name, name_of(before), name_of(next));
  }
  Base base = underlying(type->base);
  if (is_literal(base)) {
    base = Base::Int;
    for (const TypedExpr& term : terms) base = common_base(base, concrete(exprs, term).type->base);
  }
  const bool wants_float = family == TypeWord::Real || family == TypeWord::Floating;
  if (wants_float && (!is_float(base) || (base == Base::Double && family == TypeWord::Real)))
    base = Base::Float;
  if (family == TypeWord::Integer && is_float(base))
    exprs.fail({call.loc, DiagnosticId::TypeMismatch}, "'{}' takes integers, not '{}'", call.name,
               name_of(type));
  if (family != TypeWord::Any && base == Base::Bool) base = Base::Int;
  for (TypedExpr& term : terms) term = convert(exprs, term, exprs.types.with_base(type, base));
  return terms;
}

const Type* type_for(const Call& call, TypePattern pattern) {
  switch (pattern.word) {
    case TypeWord::Exact: return with_sizes(call, exact_base(call, pattern.base), pattern);
    case TypeWord::Element: return call.object.type->element;
    case TypeWord::Component: return with_sizes(call, call.object.type->element->base, pattern);
    case TypeWord::RayDesc: return type_named(call.symbols, "RayDesc");
    case TypeWord::AccelerationStructure:
      return type_named(call.symbols, "RaytracingAccelerationStructure");
    default: return call.exprs.types.void_type;
  }
}

TypedExprVector convert_arguments(const Call& call) {
  const std::span<const ParameterPattern> parameters = call.row->prototype.parameters();
  TypedExprVector operands, unified;
  size_t next_unified = 0;
  for (size_t i = 0; i < call.arguments.size(); ++i) {
    const TypePattern type = parameters[i].type;
    if (is_output(parameters[i])) continue;
    if (!is_generic(type)) {
      operands.push_back(convert_plain_argument(call, i, type));
      continue;
    }
    if (unified.empty()) unified = unify_generic_arguments(call, type);
    operands.push_back(type.first == 'N'
                           ? unified[next_unified++]
                           : convert_to_size(call, i, unified[0].type->base, type.first));
  }
  return operands;
}

// Every generic signature that gets here has a generic first parameter.
const Type* result_type(const Call& call, TypedExprs operands) {
  const TypePattern result = call.row->prototype.result;
  if (!is_generic(result)) return type_for(call, result);
  const Base base = result.is_family() ? operands[0].type->base : exact_base(call, result.base);
  return result.first == 'N' ? call.exprs.types.with_base(operands[0].type, base)
                             : with_sizes(call, base, result);
}

TypedExpr as_literal_if_possible(const Call& call, const TypedExpr& result) {
  const auto is_a_literal = [](const TypedExpr& term) { return is_literal(term.type->base); };
  if (!is_constant(result) || !result.type->is(Kind::Scalar) ||
      !std::ranges::all_of(call.arguments, is_a_literal))
    return result;
  const Base base = is_float(result.type->base) ? Base::LiteralFloat : Base::LiteralInt;
  return cast(call.exprs, result, call.exprs.types.scalar(base), call.loc);
}

TypedExpr check_regular(const Call& call) {
  const TypedExprVector operands = convert_arguments(call);
  const TypedExpr result = node_for(call, result_type(call, operands), operands);
  const TypePattern pattern = call.row->prototype.result;
  return pattern.is_family() && pattern.has_any_shape() ? as_literal_if_possible(call, result)
                                                        : result;
}

TypedExpr check_instruction(const Call& call) {
  const TypedExprVector operands = convert_arguments(call);
  return call.exprs.operation(call.row->op, result_type(call, operands), call.loc, operands);
}

TypedExpr with_output(const Call& call, size_t at, const TypedExpr& value, const TypedExpr& rest) {
  require_writable(call.exprs, call.arguments[at], call.name);
  return call.exprs.then(assign(call.exprs, call.arguments[at], value), rest);
}

TypedExpr refused_if_reached(const Call& call, const Type* type, const std::string& message) {
  return error_if_reached(call.exprs, type->plain, call.loc, DiagnosticId::Target, message,
                          Effects::Writes);
}

}  // namespace shale::hlsl
