// The functions of GL_NV_cooperative_vector.
#include "front/glsl/builtins/special_functions.h"
#include "front/glsl/check/expressions.h"

namespace shale::glsl {
namespace {

// Appends the address of the array that is argument `index`, and the byte offset that is the next
// argument.
void add_array_and_offset(const SpecialCall& call, u32 index, SpecialCall::Access access,
                          ExprVector& operands) {
  ExprBuilder& builder = call.builder;
  const bool may_be_shared =
      call.op == Op::CooperativeVectorLoadNV || call.op == Op::CooperativeVectorStoreNV;
  Expr* array = call.array_in_memory(index, access, may_be_shared);
  if (!failed(array) && !builder.types[call.type(index).element].is_scalar_or_vector())
    array = builder.fail(array->loc, "this must be an array of scalars or vectors");
  operands.push_back(failed(array) ? array : address_of(builder, array));
  operands.push_back(call.offset(index + 1));
}

}  // namespace

// A load, a store or an accumulation, each with the arguments (vector, array, offset).
Expr* vector_transfer(const SpecialCall& call) {
  if (call.count() != 3 || !call.is(0, TypeKind::CooperativeVector))
    return call.refuse("a cooperative vector, an array and an offset");
  const bool loads = call.op == Op::CooperativeVectorLoadNV;
  ExprVector operands;
  add_array_and_offset(call, 1, loads ? SpecialCall::Access::Reads : SpecialCall::Access::Writes,
                       operands);
  if (loads) return call.apply_into(0, operands);
  operands.push_back(call.arguments[0]);
  return call.apply(TypeId::Void, operands);
}

Expr* vector_multiply(const SpecialCall& call) {
  using spv::CooperativeMatrixOperands;
  ExprBuilder& builder = call.builder;
  const u32 arrays = call.op == Op::CooperativeVectorMatrixMulAddNV ? 2 : 1;
  if (call.count() != 8 + 3 * arrays || !call.is(0, TypeKind::CooperativeVector) ||
      !call.is(1, TypeKind::CooperativeVector)) {
    return call.refuse(
        formatted("result, input, interpretation, matrix, offset, interpretation, {}M, K, layout, "
                  "transpose and stride",
                  arrays == 2 ? "bias, offset, interpretation, " : ""));
  }
  ExprVector operands{call.arguments[1], call.constant(2, ir::kInt)};
  u32 next = 3;
  for (u32 i = 0; i < arrays; ++i, next += 3) {
    add_array_and_offset(call, next, SpecialCall::Access::Reads, operands);
    operands.push_back(call.constant(next + 2, ir::kInt));
  }
  const Expr* rows = call.arguments[next];
  for (const TypeId type : {ir::kUint, ir::kUint, ir::kInt, ir::kBool})
    operands.push_back(call.constant(next++, type));
  if (call.type(0).count != 0 && builder.is_constant(rows) &&
      builder.module[rows->value].bits != call.type(0).count)
    return builder.fail(rows->loc, "M must be the length of the result");
  operands.push_back(call.value(next, ir::kUint));
  const u32 signs =
      (is_signed(call.type(1).scalar) ? raw(CooperativeMatrixOperands::MatrixBSignedComponentsKHR)
                                      : 0) |
      (is_signed(call.type(0).scalar)
           ? raw(CooperativeMatrixOperands::MatrixResultSignedComponentsKHR)
           : 0);
  if (signs != 0) operands.push_back(builder.literal(signs));
  return call.apply_into(0, operands);
}

Expr* vector_outer_product(const SpecialCall& call) {
  if (call.count() != 7 || !call.is(0, TypeKind::CooperativeVector) ||
      !call.is(1, TypeKind::CooperativeVector) || call.type(0).scalar != call.type(1).scalar) {
    return call.refuse(
        "two cooperative vectors of one component type, an array, an offset, a stride, a layout "
        "and an interpretation");
  }
  ExprVector operands;
  add_array_and_offset(call, 2, SpecialCall::Access::Writes, operands);
  operands.append({{call.arguments[0], call.arguments[1], call.constant(5, ir::kInt),
                    call.constant(6, ir::kInt), call.value(4, ir::kUint)}});
  return call.apply(TypeId::Void, operands);
}

}  // namespace shale::glsl
