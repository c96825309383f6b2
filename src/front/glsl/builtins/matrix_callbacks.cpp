// The functions of GL_NV_cooperative_matrix2 that take one of the shader's functions as a callback.
#include <algorithm>
#include <string>
#include <string_view>

#include "front/glsl/builtins/special_functions.h"
#include "front/glsl/check/expressions.h"
#include "front/glsl/check/parameterized_types.h"

namespace shale::glsl {
namespace {

// Chooses the overload of the function named by argument `index` for which `fits` is true, and
// gives it as an operand. `expected` is the signature that the error message asks for.
Expr* callback(const SpecialCall& call, u32 index, std::string_view expected, auto fits) {
  ExprBuilder& builder = call.builder;
  Expr* operand = call.arguments[index];
  auto* function = call.is_function(index) ? static_cast<Function*>(operand->function) : nullptr;
  while (function != nullptr && (function->instruction != nullptr || !fits(*function)))
    function = function->next_overload;
  if (function == nullptr)
    return builder.fail(operand->loc, "this must name a function '{}'", expected);
  for (u32 i = 0; i < function->parameters.size(); ++i) {
    const Variable& parameter = function->parameter(i);
    if (parameter.passing == tree::Passing::In && parameter.qualifiers.has(qualifier::kConst))
      continue;
    builder.env.error(operand->loc, "each parameter of '{}' must be 'const in'", function->name);
    builder.env.diagnostics.note(parameter.loc, "this one is not");
    return builder.poison();
  }
  operand->function = function;
  call.current.note_call(*function, operand->loc);
  return operand;
}

Expr* callback_of_type(const SpecialCall& call, u32 index, TypeId result, List<TypeId> parameters) {
  std::string listed;
  for (const TypeId type : parameters)
    listed += (listed.empty() ? "" : ", ") + call.builder.types.name_of(type);
  return callback(call, index, formatted("{} f({})", call.builder.types.name_of(result), listed),
                  [&](const Function& function) {
                    return function.result == result &&
                           std::ranges::equal(function.parameters, parameters, {},
                                              &tree::Variable::type);
                  });
}

}  // namespace

Expr* matrix_reduce(const SpecialCall& call) {
  using enum MatrixParameter;
  constexpr i64 kByRow = 1, kByColumn = 2, kByTwoByTwo = 4;
  ExprBuilder& builder = call.builder;
  const auto is_accumulator = [&](u32 index) {
    return call.is(index, TypeKind::CooperativeMatrix) &&
           may_have_use(builder.types, call.type_id(index), MatrixUse::Accumulator);
  };
  if (call.count() != 4 || !is_accumulator(0) || !is_accumulator(1) ||
      call.type(0).scalar != call.type(1).scalar)
    return call.refuse("two accumulators of one component type, a mask and a function");
  const i64 mask =
      builder.integer_value(call.arguments[2], "the mask").value_or(kByRow | kByColumn);
  if (mask < kByRow || mask > kByTwoByTwo)
    return builder.fail(call.arguments[2]->loc, "this is no gl_CooperativeMatrixReduce value");
  const auto fits = [&](MatrixParameter which, u64 factor) {
    const ir::Value result = matrix_parameter(builder.types, call.type_id(0), which),
                    source = matrix_parameter(builder.types, call.type_id(1), which);
    return !builder.module.is_constant(result) || !builder.module.is_constant(source) ||
           builder.module[result].bits * factor == builder.module[source].bits;
  };
  if (!fits(Scope, 1) || (mask == kByRow && !fits(Rows, 1)) ||
      (mask == kByColumn && !fits(Columns, 1)) ||
      (mask == kByTwoByTwo && !(fits(Rows, 2) && fits(Columns, 2))))
    return builder.fail(call.loc, "the scope or size of the result does not fit this reduction");
  const TypeId component = call.type(0).element;
  return call.apply_into(0, {call.arguments[1], builder.literal(static_cast<u32>(mask)),
                             callback_of_type(call, 3, component, {component, component})});
}

Expr* matrix_per_element(const SpecialCall& call) {
  constexpr u32 kFixed = 3;  // the number of required arguments, and of the callback's parameters
  if (call.count() < kFixed || !call.is(0, TypeKind::CooperativeMatrix) ||
      call.type_id(0) != call.type_id(1))
    return call.refuse("two cooperative matrices of one type, a function, and its other arguments");
  const TypeId component = call.type(0).element;
  SmallVector<TypeId> parameters{ir::kUint, ir::kUint, component};
  ExprVector operands{call.arguments[1], call.arguments[2]};
  const auto* only =
      call.is_function(2) ? static_cast<const Function*>(call.arguments[2]->function) : nullptr;
  const bool converts =
      only != nullptr && only->next_overload == nullptr && only->parameters.size() == call.count();
  for (u32 i = kFixed; i < call.count(); ++i) {
    // For each extra matrix, the callback gets the element at the same row and column.
    const bool is_matrix = call.is(i, TypeKind::CooperativeMatrix);
    parameters.push_back(is_matrix  ? component
                         : converts ? only->parameters[i]->type
                                    : call.type_id(i));
    operands.push_back(call.value(i, is_matrix ? call.type_id(0) : parameters.back()));
  }
  operands[1] = callback_of_type(call, 2, component, parameters);
  return call.apply_into(0, operands);
}

Expr* decode_function(const SpecialCall& call, u32 index, u32 rank, bool gives_vector) {
  ExprBuilder& builder = call.builder;
  const Type matrix = call.type(0);
  const TypeId coordinates = builder.module.array_type(ir::kUint, rank);
  const std::string component = builder.types.name_of(matrix.element);
  const std::string expected =
      formatted("{0} f(a buffer reference, uint[{1}], uint[{1}])",
                gives_vector ? formatted("vector<{}, 2, 4 or 8>", component) : component, rank);
  return callback(call, index, expected, [&](const Function& function) {
    const Type result = builder.types[function.result];
    const bool is_vector = (result.is(TypeKind::Vector) || result.is(TypeKind::LongVector)) &&
                           (result.count == 2 || result.count == 4 || result.count == 8);
    return result.scalar == matrix.scalar &&
           (gives_vector ? is_vector : result.is(TypeKind::Scalar)) &&
           function.parameters.size() == 3 &&
           builder.types[function.parameters[0]->type].is(TypeKind::Pointer) &&
           function.parameters[1]->type == coordinates &&
           function.parameters[2]->type == coordinates;
  });
}

}  // namespace shale::glsl
