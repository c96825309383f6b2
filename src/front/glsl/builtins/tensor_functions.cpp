// The tensor layouts and views of GL_NV_cooperative_matrix2, and the tensors of GL_ARM_tensors.
#include <optional>

#include "front/glsl/builtins/special_functions.h"
#include "front/glsl/check/call_support.h"
#include "front/glsl/check/expressions.h"
#include "front/glsl/check/parameterized_types.h"

namespace shale::glsl {
namespace {

// Makes the addressing mask and its operands from the optional arguments that start at `next`: a
// view and the decode functions. Gives an empty list if another kind of argument is left over.
ExprVector tensor_addressing_operands(const SpecialCall& call, u32 next, u32 rank) {
  using spv::TensorAddressingOperands;
  ExprBuilder& builder = call.builder;
  const bool loads = call.op == Op::CooperativeMatrixLoadTensorNV;
  ExprVector operands{nullptr};
  u32 mask = 0;
  if (call.is(next, Op::TypeTensorViewNV)) {
    mask |= raw(TensorAddressingOperands::TensorView);
    operands.push_back(call.arguments[next++]);
  }
  if (loads && call.is_function(next)) {
    mask |= raw(TensorAddressingOperands::DecodeFunc);
    operands.push_back(decode_function(call, next++, rank, false));
  }
  if (loads && call.is_function(next)) {
    builder.env.require(with(NV_cooperative_matrix_decode_vector), call.arguments[next]->loc,
                        "a second decode function");
    mask |= raw(TensorAddressingOperands::DecodeVectorFunc);
    operands.push_back(decode_function(call, next++, rank, true));
  }
  operands[0] = builder.literal(mask);
  return next == call.count() ? operands : ExprVector();
}

}  // namespace

Expr* tensor_addressing_create(const SpecialCall& call) {
  const Parameterized kind =
      call.op == Op::CreateTensorLayoutNV ? Parameterized::TensorLayout : Parameterized::TensorView;
  const TypeId type =
      parameterized_type(call.builder, kind, TypeId::Void, call.arguments, call.loc);
  return type == TypeId::None ? call.builder.poison() : call.apply(type, {});
}

Expr* tensor_addressing_change(const SpecialCall& call) {
  const bool of_view = call.name.starts_with("setTensorView"),
             slices = call.op == Op::TensorLayoutSliceNV;
  if (!call.is(0, of_view ? Op::TypeTensorViewNV : Op::TypeTensorLayoutNV))
    return call.refuse(of_view ? "a tensorViewNV first" : "a tensorLayoutNV first");
  const u32 numbers = call.op == Op::TensorLayoutSetClampValueNV ? 1
                      : call.op == Op::TensorViewSetClipNV
                          ? 4
                          : tensor_rank(call.builder.types, call.type_id(0)) * (slices ? 2 : 1);
  if (call.count() != 1 + numbers)
    return call.refuse(formatted("{} more argument{} here", numbers, numbers == 1 ? "" : "s"));
  ExprVector operands{call.arguments[0]};
  for (u32 i = 1; i <= numbers; ++i) operands.push_back(call.value(i, ir::kUint));
  return call.apply(call.type_id(0), operands);
}

// coopMatLoadTensorNV(inout matrix, array, element, layout, [view], [decode, [decode a vector]]),
// and coopMatStoreTensorNV without the functions.
Expr* tensor_matrix_transfer(const SpecialCall& call) {
  constexpr u32 kLayout = 3;
  ExprBuilder& builder = call.builder;
  const bool loads = call.op == Op::CooperativeMatrixLoadTensorNV;
  const ExprVector addressing =
      call.is(0, TypeKind::CooperativeMatrix) && call.is(kLayout, Op::TypeTensorLayoutNV)
          ? tensor_addressing_operands(call, kLayout + 1,
                                       tensor_rank(builder.types, call.type_id(kLayout)))
          : ExprVector();
  if (addressing.empty()) {
    return call.refuse(
        formatted("a cooperative matrix, an array, an element, a tensorLayoutNV, and perhaps a "
                  "tensorViewNV{}",
                  loads ? " and decode functions" : ""));
  }
  Expr* matrix = call.arguments[0];
  Expr* pointer =
      call.element_address(1, loads ? SpecialCall::Access::Reads : SpecialCall::Access::Writes,
                           !call.is_function(call.count() - 1));
  if (failed(pointer) || (loads && !require_writable(builder.types, matrix)))
    return builder.poison();
  ExprVector operands{pointer, matrix, call.arguments[kLayout]};
  operands.append(addressing);
  if (!loads) return call.apply(TypeId::Void, operands);
  // Clipped elements keep their old values, so the load reads the matrix too. An Update evaluates
  // the matrix's place only once.
  operands[0] = builder.shared(pointer);
  operands[0]->memory = pointer->memory;
  operands[1] = builder.make(ExprKind::Current, matrix->type, call.loc, {});
  return as_void(builder, builder.make(ExprKind::Update, matrix->type, call.loc,
                                       {matrix, operands[0], call.apply(matrix->type, operands)}));
}

// tensorReadARM(tensor, coordinates, out data, [operands, [value out of bounds]]), and
// tensorWriteARM with the data as an input.
Expr* tensor_transfer(const SpecialCall& call) {
  constexpr u32 kData = 2, kMask = 3;
  constexpr u32 kNontemporal = raw(spv::TensorOperands::NontemporalARM),
                kOutOfBounds = raw(spv::TensorOperands::OutOfBoundsValueARM);
  ExprBuilder& builder = call.builder;
  if (call.count() <= kData || !call.is(0, Op::TypeTensorARM))
    return call.refuse("a tensor, coordinates, data, and perhaps operands");
  const bool reads = call.op == Op::TensorReadARM;
  Expr* tensor = call.arguments[0];
  if ((tensor->memory & (reads ? ir::memory::kWriteOnly : ir::memory::kReadOnly)) != 0)
    return builder.fail(tensor->loc, "this tensor is {}", reads ? "writeonly" : "readonly");
  const TypeId element = builder.module[builder.module.types.parameters(tensor->type)[0]].type;
  const bool is_several = call.is(kData, TypeKind::Array);
  if ((is_several || reads) &&
      (is_several ? call.type(kData).element : call.type_id(kData)) != element) {
    return builder.fail(call.arguments[kData]->loc, "this must be a '{}' or an array of them",
                        builder.types.name_of(element));
  }
  ExprVector operands{
      tensor, call.value(1, builder.module.array_type(ir::kUint,
                                                      tensor_rank(builder.types, tensor->type)))};
  if (!reads) operands.push_back(is_several ? call.arguments[kData] : call.value(kData, element));
  const std::optional<i64> mask =
      call.count() > kMask ? builder.integer_value(call.arguments[kMask], "the mask of operands")
                           : 0;
  if (!mask) return builder.poison();
  if ((*mask & ~i64{kNontemporal | (reads ? kOutOfBounds : 0)}) != 0)
    return builder.fail(call.arguments[kMask]->loc, "'{}' does not take these operands", call.name);
  const bool has_value = (*mask & kOutOfBounds) != 0;
  if (has_value ? call.count() != kMask + 2 : call.count() > kMask + 1)
    return call.refuse("a value after the mask if, and only if, that asks for one out of bounds");
  if (*mask != 0) operands.push_back(builder.literal(static_cast<u32>(*mask)));
  if (has_value) operands.push_back(call.constant(kMask + 1, element));
  if (!reads) return call.apply(TypeId::Void, operands);
  Expr* data = call.apply(call.type_id(kData), operands);
  if (!failed(data) && (tensor->memory & (ir::memory::kAnyCoherent | ir::memory::kVolatile)) != 0)
    data->ir_flags = ir::flag::kVolatile;
  return call.store(kData, data);
}

Expr* tensor_size(const SpecialCall& call) {
  ExprBuilder& builder = call.builder;
  if (call.count() != 2 || !call.is(0, Op::TypeTensorARM))
    return call.refuse("a tensor and a dimension");
  Expr* dimension = call.constant(1, ir::kUint);
  const u32 rank = tensor_rank(builder.types, call.type_id(0));
  if (builder.is_constant(dimension) && builder.module[dimension->value].bits >= rank)
    return builder.fail(dimension->loc, "this tensor has only {} dimensions", rank);
  return call.apply(ir::kUint, {call.arguments[0], dimension});
}

}  // namespace shale::glsl
