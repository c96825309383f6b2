// The tensor layouts and views of GL_NV_cooperative_matrix2, and the tensors of GL_ARM_tensors.
#include "front/glsl/builtins/special_functions.h"
#include "front/glsl/check/call_support.h"
#include "front/glsl/check/expressions.h"
#include "front/glsl/check/parameterized_types.h"

namespace shale::glsl {
namespace {

// The mask and operands that follow a tensor layout; none if there are arguments of another kind.
ExprVector tensor_addressing_operands(const SpecialCall& call, u32 next, u32 rank) {
  using spv::TensorAddressingOperands;
  Context& context = call.context;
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
    context.require(with(NV_cooperative_matrix_decode_vector), call.arguments[next]->loc,
                    "a second decode function");
    mask |= raw(TensorAddressingOperands::DecodeVectorFunc);
    operands.push_back(decode_function(call, next++, rank, true));
  }
  operands[0] = context.literal(mask);
  return next == call.count() ? operands : ExprVector();
}

}  // namespace

Expr* tensor_addressing_create(const SpecialCall& call) {
  const Parameterized kind =
      call.op == Op::CreateTensorLayoutNV ? Parameterized::TensorLayout : Parameterized::TensorView;
  const TypeId type =
      parameterized_type(call.context, kind, TypeId::Void, call.arguments, call.loc);
  return type == TypeId::None ? call.context.error_expr : call.apply(type, {});
}

Expr* tensor_addressing_change(const SpecialCall& call) {
  const bool of_view = call.name.starts_with("setTensorView"),
             slices = call.op == Op::TensorLayoutSliceNV;
  if (!call.is(0, of_view ? Op::TypeTensorViewNV : Op::TypeTensorLayoutNV))
    return call.refuse(of_view ? "a tensorViewNV first" : "a tensorLayoutNV first");
  const u32 numbers = call.op == Op::TensorLayoutSetClampValueNV ? 1
                      : call.op == Op::TensorViewSetClipNV
                          ? 4
                          : tensor_rank(call.context, call.type_id(0)) * (slices ? 2 : 1);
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
  Context& context = call.context;
  const bool loads = call.op == Op::CooperativeMatrixLoadTensorNV;
  const ExprVector addressing =
      call.is(0, TypeKind::CooperativeMatrix) && call.is(kLayout, Op::TypeTensorLayoutNV)
          ? tensor_addressing_operands(call, kLayout + 1,
                                       tensor_rank(context, call.type_id(kLayout)))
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
  if (failed(pointer) || (loads && !require_writable(context, matrix))) return context.error_expr;
  ExprVector operands{pointer, matrix, call.arguments[kLayout]};
  operands.append(addressing);
  if (!loads) return call.apply(TypeId::Void, operands);
  // Clipped elements keep their values, so this updates the matrix, whose place is found once.
  operands[0] = context.shared(pointer);
  operands[0]->memory = pointer->memory;
  operands[1] = context.make(ExprKind::Current, matrix->type, call.loc, {});
  return as_void(context, context.make(ExprKind::Update, matrix->type, call.loc,
                                       {matrix, operands[0], call.apply(matrix->type, operands)}));
}

// tensorReadARM(tensor, coordinates, out data, [operands, [value out of bounds]]), and
// tensorWriteARM likewise.
Expr* tensor_transfer(const SpecialCall& call) {
  constexpr u32 kData = 2, kMask = 3;
  constexpr u32 kNontemporal = raw(spv::TensorOperands::NontemporalARM),
                kOutOfBounds = raw(spv::TensorOperands::OutOfBoundsValueARM);
  Context& context = call.context;
  if (call.count() <= kData || !call.is(0, Op::TypeTensorARM))
    return call.refuse("a tensor, coordinates, data, and perhaps operands");
  const bool reads = call.op == Op::TensorReadARM;
  Expr* tensor = call.arguments[0];
  if ((tensor->memory & (reads ? ir::memory::kWriteOnly : ir::memory::kReadOnly)) != 0)
    return context.fail(tensor->loc, "this tensor is {}", reads ? "writeonly" : "readonly");
  const TypeId element = context.module[context.types.parameters(tensor->type)[0]].type;
  const bool is_several = call.is(kData, TypeKind::Array);
  if ((is_several || reads) &&
      (is_several ? call.type(kData).element : call.type_id(kData)) != element) {
    return context.fail(call.arguments[kData]->loc, "this must be a '{}' or an array of them",
                        context.name_of(element));
  }
  ExprVector operands{tensor, call.value(1, context.module.array_type(
                                                ir::kUint, tensor_rank(context, tensor->type)))};
  if (!reads) operands.push_back(is_several ? call.arguments[kData] : call.value(kData, element));
  const std::optional<i64> mask =
      call.count() > kMask ? context.integer_value(call.arguments[kMask], "the mask of operands")
                           : 0;
  if (!mask) return context.error_expr;
  if ((*mask & ~i64{kNontemporal | (reads ? kOutOfBounds : 0)}) != 0)
    return context.fail(call.arguments[kMask]->loc, "'{}' does not take these operands", call.name);
  const bool has_value = (*mask & kOutOfBounds) != 0;
  if (has_value ? call.count() != kMask + 2 : call.count() > kMask + 1)
    return call.refuse("a value after the mask if, and only if, that asks for one out of bounds");
  if (*mask != 0) operands.push_back(context.literal(static_cast<u32>(*mask)));
  if (has_value) operands.push_back(call.constant(kMask + 1, element));
  if (!reads) return call.apply(TypeId::Void, operands);
  Expr* data = call.apply(call.type_id(kData), operands);
  if (!failed(data) && (tensor->memory & (ir::memory::kAnyCoherent | ir::memory::kVolatile)) != 0)
    data->ir_flags = ir::flag::kVolatile;
  return call.store(kData, data);
}

Expr* tensor_size(const SpecialCall& call) {
  Context& context = call.context;
  if (call.count() != 2 || !call.is(0, Op::TypeTensorARM))
    return call.refuse("a tensor and a dimension");
  Expr* dimension = call.constant(1, ir::kUint);
  const u32 rank = tensor_rank(context, call.type_id(0));
  if (context.is_constant(dimension) && context.module[dimension->value].bits >= rank)
    return context.fail(dimension->loc, "this tensor has only {} dimensions", rank);
  return call.apply(ir::kUint, {call.arguments[0], dimension});
}

}  // namespace shale::glsl
