// The functions and conversions of cooperative matrices that take neither tensors nor callbacks.
#include <algorithm>
#include <span>

#include "front/glsl/builtins/special_functions.h"
#include "front/glsl/check/expressions.h"
#include "front/glsl/check/parameterized_types.h"

namespace shale::glsl {
namespace {

bool matrices_differ(const SpecialCall& call, u32 first, MatrixParameter of_first, u32 second,
                     MatrixParameter of_second) {
  return known_to_differ(call.builder.types,
                         matrix_parameter(call.builder.types, call.type_id(first), of_first),
                         matrix_parameter(call.builder.types, call.type_id(second), of_second));
}

// The component type of an array argument, if Qualcomm's conversions accept it; otherwise None.
Scalar convertible_component(const SpecialCall& call, u32 index) {
  const Type element = call.builder.types[call.type(index).element];
  const bool fits = call.is(index, TypeKind::Array) && element.is(TypeKind::Scalar) &&
                    (bit_width(element.scalar) == 32 || element.scalar == Scalar::F16);
  return fits ? element.scalar : Scalar::None;
}

// The value of a constant, or 0 for a specialization constant.
u32 fixed_number(const TypeTable& types, ir::Value value) {
  return types.module.is_constant(value) ? static_cast<u32>(types.module[value].bits) : 0;
}

}  // namespace

Expr* convert_cooperative_matrix(ExprBuilder& builder, TypeId to, Expr* matrix, u8 flags, Loc loc) {
  const std::span<const ir::Value> wanted = builder.module.types.parameters(to),
                                   given = builder.module.types.parameters(matrix->type);
  const bool changes_use = wanted.back() != given.back();
  if (!std::ranges::equal(wanted.first(raw(MatrixParameter::Use)),
                          given.first(raw(MatrixParameter::Use))) ||
      (changes_use && (!may_have_use(builder.types, matrix->type, MatrixUse::Accumulator) ||
                       !builder.env.has(NV_cooperative_matrix2)))) {
    return builder.fail(
        loc, "a cooperative matrix converts only to one of the same scope, size and use{}",
        builder.env.has(NV_cooperative_matrix2) ? ", or from an accumulator to another use" : "");
  }
  if (changes_use && builder.types[to].scalar == builder.types.of(matrix).scalar)
    return builder.operation(Op::CooperativeMatrixConvertNV, to, loc, {matrix});
  // A numeric conversion can change the matrix's use (A, B or accumulator) in the same instruction.
  // A change of sign alone is a bitcast, which needs a second instruction for that.
  const Scalar from = builder.types.of(matrix).scalar;
  const bool in_one_step = !changes_use || !is_integer(from) ||
                           builder.types[to].scalar != with_sign(from, !is_signed(from));
  Expr* converted = builder.make(
      ExprKind::Convert,
      in_one_step ? to : builder.types.with_component(matrix->type, builder.types[to].scalar), loc,
      {matrix});
  if (failed(converted)) return converted;
  converted->ir_flags = flags;
  if (changes_use)
    builder.module.capabilities.push_back(raw(spv::Capability::CooperativeMatrixConversionsNV));
  return in_one_step ? converted
                     : builder.operation(Op::CooperativeMatrixConvertNV, to, loc, {converted});
}

// coopMatLoad(out matrix, array, element, stride, layout), and coopMatStore with the same
// arguments.
Expr* matrix_transfer(const SpecialCall& call) {
  constexpr u32 kFirstArmLayout = 4202;
  ExprBuilder& builder = call.builder;
  if (call.count() != 5 || !call.is(0, TypeKind::CooperativeMatrix))
    return call.refuse("a cooperative matrix, an array, an element, a stride and a layout");
  const Type item = builder.types[call.type(1).element];
  if (!item.is_scalar_or_vector() || item.scalar == Scalar::Bool)
    return builder.fail(call.arguments[1]->loc,
                        "this must be an array of numbers in a buffer or in shared memory");
  const bool loads = call.op == Op::CooperativeMatrixLoadKHR;
  Expr* pointer = call.element_address(
      1, loads ? SpecialCall::Access::Reads : SpecialCall::Access::Writes, true);
  Expr* stride = call.value(3, ir::kUint);
  Expr* layout = call.constant(4, ir::kInt);
  if (failed(pointer) || failed(layout)) return builder.poison();
  if (const ir::Value known = builder.module.unspecialized(layout->value);
      known && builder.module[known].bits >= kFirstArmLayout)
    builder.module.capabilities.push_back(raw(spv::Capability::CooperativeMatrixLayoutsARM));
  return loads ? call.apply_into(0, {pointer, layout, stride})
               : call.apply(TypeId::Void, {pointer, call.arguments[0], layout, stride});
}

Expr* matrix_multiply_add(const SpecialCall& call) {
  using enum MatrixParameter;
  ExprBuilder& builder = call.builder;
  const Exprs matrices = call.arguments;
  if (!call.is(0, TypeKind::CooperativeMatrix) || !call.is(1, TypeKind::CooperativeMatrix) ||
      !call.is(2, TypeKind::CooperativeMatrix) || matrices.size() > 4) {
    return builder.fail(call.loc,
                        "coopMatMulAdd takes three cooperative matrices, and perhaps flags");
  }
  u32 flags = matrices.size() == 4
                  ? static_cast<u32>(builder.integer_value(matrices[3], "the flags").value_or(0))
                  : 0;
  for (u32 i = 0; i < 3; ++i) {
    if (!may_have_use(builder.types, call.type_id(i), static_cast<MatrixUse>(i)) ||
        matrices_differ(call, i, Scope, 0, Scope)) {
      return builder.fail(
          matrices[i]->loc,
          "coopMatMulAdd takes an A, a B and an accumulator matrix, all of one scope");
    }
    // The low four bits say whether A, B, the accumulator and the result are signed. The result has
    // the accumulator's type, so those two bits are set together.
    if (is_signed(call.type(i).scalar)) flags |= i == 2 ? 12 : 1U << i;
  }
  if (matrices_differ(call, 0, Columns, 1, Rows) || matrices_differ(call, 0, Rows, 2, Rows) ||
      matrices_differ(call, 1, Columns, 2, Columns)) {
    return builder.fail(call.loc,
                        "the sizes of these matrices do not fit: they must be MxK, KxN and MxN");
  }
  ExprVector operands(matrices.first(3));
  if (flags != 0) operands.push_back(builder.literal(flags));
  return call.apply(call.type_id(2), operands);
}

Expr* matrix_saturate(const SpecialCall& call) {
  if (call.count() != 2 || !call.is(0, TypeKind::CooperativeMatrix) ||
      !call.is(1, TypeKind::CooperativeMatrix))
    return nullptr;
  const Scalar to = call.type(0).scalar, from = call.type(1).scalar;
  if ((to != Scalar::E4M3 && to != Scalar::E5M2) || !is_float(from) || bit_width(from) <= 8)
    return call.refuse("a matrix of 8-bit floats, and one of wider floats");
  return call.store(0, convert_cooperative_matrix(call.builder, call.type_id(0), call.arguments[1],
                                                  ir::flag::kSaturate, call.loc));
}

Expr* matrix_transpose(const SpecialCall& call) {
  using enum MatrixParameter;
  if (call.count() != 2 || !call.is(0, TypeKind::CooperativeMatrix) ||
      !call.is(1, TypeKind::CooperativeMatrix) || call.type(0).scalar != call.type(1).scalar ||
      !may_have_use(call.builder.types, call.type_id(0), MatrixUse::B) ||
      !may_have_use(call.builder.types, call.type_id(1), MatrixUse::Accumulator) ||
      matrices_differ(call, 0, Scope, 1, Scope) || matrices_differ(call, 0, Rows, 1, Columns) ||
      matrices_differ(call, 0, Columns, 1, Rows))
    return call.refuse("an NxM B matrix and an MxN accumulator, of one scope and component type");
  return call.apply_into(0, {call.arguments[1]});
}

// Each invocation's array is one row of the matrix, or one column of a B matrix.
Expr* matrix_from_or_to_array(const SpecialCall& call) {
  ExprBuilder& builder = call.builder;
  const u32 matrix = call.op == Op::CompositeExtractCoopMatQCOM ? 0 : 1, array = 1 - matrix;
  const Scalar component = call.type(matrix).scalar;
  const TypeId element = call.type(array).element;
  if (call.count() != 2 || !call.is(matrix, TypeKind::CooperativeMatrix) ||
      !call.is(array, TypeKind::Array) ||
      (element != ir::kUint && element != call.type(matrix).element))
    return call.refuse("a cooperative matrix, and an array of its components or of uints");
  const auto parameter = [&](MatrixParameter which) {
    return matrix_parameter(builder.types, call.type_id(matrix), which);
  };
  if (known_to_differ(builder.types, parameter(MatrixParameter::Scope),
                      builder.module.uint32(raw(spv::Scope::Subgroup))))
    return builder.fail(call.arguments[matrix]->loc,
                        "this matrix must have the scope of a subgroup");
  const bool by_columns =
      fixed_number(builder.types, parameter(MatrixParameter::Use)) == raw(MatrixUse::B);
  const u64 line_bits =
      u64{bit_width(component)} *
      fixed_number(builder.types,
                   parameter(by_columns ? MatrixParameter::Rows : MatrixParameter::Columns));
  const u64 array_bits = u64{bit_width(builder.types[element].scalar)} *
                         fixed_number(builder.types, call.type(array).length());
  if (line_bits != 0 && array_bits != 0 && line_bits != array_bits) {
    return builder.fail(call.arguments[array]->loc,
                        "this array must be as large as a {} of the matrix",
                        by_columns ? "column" : "row");
  }
  return call.apply_into(1, {call.arguments[0]});
}

Expr* array_bitcast(const SpecialCall& call) {
  const auto bits = [&](u32 index) {
    return u64{bit_width(convertible_component(call, index))} *
           fixed_number(call.builder.types, call.type(index).length());
  };
  if (call.count() != 2 || convertible_component(call, 0) == Scalar::None ||
      convertible_component(call, 1) == Scalar::None ||
      (bits(0) != 0 && bits(1) != 0 && bits(0) != bits(1)))
    return call.refuse("two arrays of int, uint, float or float16_t that are equally large");
  return call.apply_into(1, {call.arguments[0]});
}

Expr* array_slice(const SpecialCall& call) {
  ExprBuilder& builder = call.builder;
  const Scalar component = convertible_component(call, 0);
  if (call.count() != 3 || component == Scalar::None || convertible_component(call, 2) != component)
    return call.refuse("an array of int, uint, float or float16_t, an index, and a like array");
  Expr* start = call.value(1, call.type_id(1) == ir::kUint ? ir::kUint : ir::kInt);
  const u64 whole = fixed_number(builder.types, call.type(0).length()),
            part = fixed_number(builder.types, call.type(2).length());
  if (whole != 0 &&
      part + (builder.is_constant(start) ? builder.module[start->value].bits : 0) > whole)
    return builder.fail(call.loc, "this slice does not lie within the array");
  return call.apply_into(2, {call.arguments[0], start});
}

}  // namespace shale::glsl
