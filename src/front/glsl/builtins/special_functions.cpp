#include "front/glsl/builtins/special_functions.h"

#include <utility>

#include "base/name_table.h"
#include "front/glsl/builtins/builtin_functions.h"
#include "front/glsl/check/expressions.h"

namespace shale::glsl {
namespace {

Expr* debug_printf(const SpecialCall& call) {
  ExprBuilder& builder = call.builder;
  if (!call.is(0, TypeKind::String)) return call.refuse("a string, and values to print");
  ExprVector operands{builder.constant(builder.module.string("NonSemantic.DebugPrintf"), call.loc),
                      builder.literal(1), call.arguments[0]};
  for (Expr* argument : call.arguments.subspan(1)) {
    if (!builder.types.of(argument).is_scalar_or_vector())
      return builder.fail(argument->loc, "only scalars and vectors can be printed");
    operands.push_back(argument);
  }
  return call.apply(TypeId::Void, operands);
}

// Encodes the text as a constant array of bytes, terminated and padded with zeros to a whole word.
Expr* text_as_data(ExprBuilder& builder, std::string_view text, Loc loc) {
  ir::Module& module = builder.module;
  ir::ValueVector words;
  for (size_t start = 0; start <= text.size(); start += sizeof(u32)) {
    u32 word = 0, shift = 0;
    for (const char c : text.substr(start, sizeof(u32)))
      word |= u32{static_cast<u8>(c)} << std::exchange(shift, shift + 8);
    words.push_back(module.literal(word));
  }
  module.capabilities.push_back(raw(spv::Capability::ConstantDataKHR));
  const TypeId bytes = module.array_type(ir::numeric_type(Scalar::I8), words.size() * 4);
  return builder.constant(module.spec_operation(Op::ConstantDataKHR, bytes, words, {}), loc);
}

// abortEXT. Its message is a struct of the format string and the values, in the scalar layout.
Expr* abort_with_message(const SpecialCall& call) {
  constexpr size_t kMostBytes = 0xFFF0 * sizeof(u32);
  ExprBuilder& builder = call.builder;
  ir::Module& module = builder.module;
  if (call.count() != 0 &&
      (!call.is(0, TypeKind::String) || !call.arguments[0]->is(ExprKind::Constant)))
    return call.refuse("a string, and values to report");
  const std::string_view format = call.count() != 0 ? module.text_of(call.arguments[0]->value) : "";
  if (format.size() > kMostBytes)
    return builder.fail({call.loc, DiagnosticId::Limit}, "a message can have at most {} bytes",
                        kMostBytes);
  ExprVector parts{text_as_data(builder, format, call.loc)};
  for (u32 i = 1; i < call.count(); ++i) {
    const Type type = call.type(i);
    if (!type.is_scalar_or_vector())
      return builder.fail(call.arguments[i]->loc, "only scalars and vectors can be reported");
    parts.push_back(
        type.scalar != Scalar::Bool
            ? call.arguments[i]
            : convert(builder, call.arguments[i], ir::numeric_type(Scalar::U32, type.count)));
  }
  const TypeId message = builder.module.types.add_struct("abortMessage");
  for (const Expr* part : parts)
    builder.types.struct_of(message).members.push_back({"", part->type, 0, {}});
  builder.module.types.complete_struct(message);
  const ir::LayoutId layout =
      module.layouts.by_rule(builder.module.types, message, ir::LayoutRule::Scalar, false);
  ir::Layout text = module.layouts[module.layouts.part(layout, 0)];
  text.is_text = true;
  module.layouts[layout].fields[0].layout = module.layouts.add(text);
  // The compiler made the array of bytes, so the shader needs no extension for 8-bit types.
  const u32 storage_only = std::exchange(module.storage_only, 0);
  Expr* result = call.apply(TypeId::Void,
                            {builder.constant(module.type_name(message, layout), call.loc),
                             builder.operation(Op::CompositeConstruct, message, call.loc, parts)});
  module.storage_only = storage_only;
  return result;
}

// Gets an array-valued property of a ray query or a hit object, and stores it in an `out` argument.
template <TypeId kState, u32 kComponents, u32 kElements>
Expr* ray_property_array(const SpecialCall& call) {
  ExprBuilder& builder = call.builder;
  constexpr u32 kOut = kState == TypeId::RayQuery ? 2 : 1;
  const TypeId array =
      builder.module.array_type(ir::numeric_type(Scalar::F32, kComponents), kElements);
  if (call.count() != kOut + 1 || call.type_id(0) != kState || call.type_id(kOut) != array) {
    return call.refuse(formatted("a {}, {}and a {}", builder.types.name_of(kState),
                                 kOut == 2 ? "a bool " : "", builder.types.name_of(array)));
  }
  ExprVector operands{address_of(builder, call.arguments[0])};
  if (kOut == 2) operands.push_back(convert(builder, call.constant(1, ir::kBool), ir::kUint));
  return call.apply_into(kOut, operands);
}

// Packs a long vector of 4- or 6-bit floats into integers with the same bits, or unpacks them.
template <Scalar kFormat, u32 kCount>
Expr* pack_or_unpack(const SpecialCall& call) {
  ExprBuilder& builder = call.builder;
  constexpr TypeId kPacked = bit_width(kFormat) == 4
                                 ? ir::numeric_type(Scalar::U32, kCount / 8)
                                 : ir::numeric_type(kCount == 8 ? Scalar::U16 : Scalar::U32, 3);
  const TypeId floats = builder.module.types.long_vector(TypeKind::LongVector, kFormat,
                                                         builder.module.uint32(kCount), kCount);
  const bool packs = call.name.starts_with("pack");
  if (!builder.env.require(with(EXT_long_vector), call.loc, call.name)) return builder.poison();
  if (call.count() != 1) return call.refuse("one argument");
  return call.apply(packs ? kPacked : floats, {call.value(0, packs ? floats : kPacked)});
}

struct SpecialRow {
  std::string_view name;
  Expr* (*check)(const SpecialCall&);
  Op op;
  Extension extension;
};

constexpr Extension kMatrices = KHR_cooperative_matrix, kMatrices2 = NV_cooperative_matrix2,
                    kVectors = NV_cooperative_vector,
                    kConversions = QCOM_cooperative_matrix_conversion;

constexpr SpecialRow kSpecialRows[] = {
    {"coopMatLoad", matrix_transfer, Op::CooperativeMatrixLoadKHR, kMatrices},
    {"coopMatStore", matrix_transfer, Op::CooperativeMatrixStoreKHR, kMatrices},
    {"coopMatMulAdd", matrix_multiply_add, Op::CooperativeMatrixMulAddKHR, kMatrices},
    {"saturatedConvertEXT", matrix_saturate, Op::FConvert, kMatrices},
    {"coopMatTransposeNV", matrix_transpose, Op::CooperativeMatrixTransposeNV, kMatrices2},
    {"coopMatReduceNV", matrix_reduce, Op::CooperativeMatrixReduceNV, kMatrices2},
    {"coopMatPerElementNV", matrix_per_element, Op::CooperativeMatrixPerElementOpNV, kMatrices2},
    {"coopMatLoadTensorNV", tensor_matrix_transfer, Op::CooperativeMatrixLoadTensorNV, kMatrices2},
    {"coopMatStoreTensorNV", tensor_matrix_transfer, Op::CooperativeMatrixStoreTensorNV,
     kMatrices2},
    {"createTensorLayoutNV", tensor_addressing_create, Op::CreateTensorLayoutNV, kMatrices2},
    {"createTensorViewNV", tensor_addressing_create, Op::CreateTensorViewNV, kMatrices2},
    {"setTensorLayoutBlockSizeNV", tensor_addressing_change, Op::TensorLayoutSetBlockSizeNV,
     kMatrices2},
    {"setTensorLayoutDimensionNV", tensor_addressing_change, Op::TensorLayoutSetDimensionNV,
     kMatrices2},
    {"setTensorLayoutStrideNV", tensor_addressing_change, Op::TensorLayoutSetStrideNV, kMatrices2},
    {"setTensorLayoutClampValueNV", tensor_addressing_change, Op::TensorLayoutSetClampValueNV,
     kMatrices2},
    {"sliceTensorLayoutNV", tensor_addressing_change, Op::TensorLayoutSliceNV, kMatrices2},
    {"setTensorViewDimensionsNV", tensor_addressing_change, Op::TensorViewSetDimensionNV,
     kMatrices2},
    {"setTensorViewStrideNV", tensor_addressing_change, Op::TensorViewSetStrideNV, kMatrices2},
    {"setTensorViewClipNV", tensor_addressing_change, Op::TensorViewSetClipNV, kMatrices2},
    {"vectorToCoopmatQCOM", matrix_from_or_to_array, Op::CompositeConstructCoopMatQCOM,
     kConversions},
    {"coopmatToVectorQCOM", matrix_from_or_to_array, Op::CompositeExtractCoopMatQCOM, kConversions},
    {"bitcastQCOM", array_bitcast, Op::BitCastArrayQCOM, kConversions},
    {"extractSubArrayQCOM", array_slice, Op::ExtractSubArrayQCOM, kConversions},
    {"coopVecLoadNV", vector_transfer, Op::CooperativeVectorLoadNV, kVectors},
    {"coopVecStoreNV", vector_transfer, Op::CooperativeVectorStoreNV, kVectors},
    {"coopVecReduceSumAccumulateNV", vector_transfer, Op::CooperativeVectorReduceSumAccumulateNV,
     kVectors},
    {"coopVecMatMulNV", vector_multiply, Op::CooperativeVectorMatrixMulNV, kVectors},
    {"coopVecMatMulAddNV", vector_multiply, Op::CooperativeVectorMatrixMulAddNV, kVectors},
    {"coopVecOuterProductAccumulateNV", vector_outer_product,
     Op::CooperativeVectorOuterProductAccumulateNV, kVectors},
    {"tensorReadARM", tensor_transfer, Op::TensorReadARM, ARM_tensors},
    {"tensorWriteARM", tensor_transfer, Op::TensorWriteARM, ARM_tensors},
    {"tensorSizeARM", tensor_size, Op::TensorQuerySizeARM, ARM_tensors},
    {"debugPrintfEXT", debug_printf, Op::RawExtended, EXT_debug_printf},
    {"abortEXT", abort_with_message, Op::AbortKHR, EXT_abort},
    {"rayQueryGetIntersectionTriangleVertexPositionsEXT",
     ray_property_array<TypeId::RayQuery, 3, 3>,
     Op::RayQueryGetIntersectionTriangleVertexPositionsKHR, EXT_ray_tracing_position_fetch},
    {"hitObjectGetIntersectionTriangleVertexPositionsEXT",
     ray_property_array<TypeId::HitObjectEXT, 3, 3>,
     Op::HitObjectGetIntersectionTriangleVertexPositionsEXT, EXT_shader_invocation_reorder},
    {"rayQueryGetIntersectionLSSPositionsNV", ray_property_array<TypeId::RayQuery, 3, 2>,
     Op::RayQueryGetIntersectionLSSPositionsNV, NV_linear_swept_spheres},
    {"rayQueryGetIntersectionLSSRadiiNV", ray_property_array<TypeId::RayQuery, 1, 2>,
     Op::RayQueryGetIntersectionLSSRadiiNV, NV_linear_swept_spheres},
    {"hitObjectGetLSSPositionsNV", ray_property_array<TypeId::HitObjectNV, 3, 2>,
     Op::HitObjectGetLSSPositionsNV, NV_linear_swept_spheres},
    {"hitObjectGetLSSRadiiNV", ray_property_array<TypeId::HitObjectNV, 1, 2>,
     Op::HitObjectGetLSSRadiiNV, NV_linear_swept_spheres},
    {"packFloat8xfe2m1EXT", pack_or_unpack<Scalar::E2M1, 8>, Op::Bitcast, EXT_float_e2m1},
    {"unpackFloat8xfe2m1EXT", pack_or_unpack<Scalar::E2M1, 8>, Op::Bitcast, EXT_float_e2m1},
    {"packFloat16xfe2m1EXT", pack_or_unpack<Scalar::E2M1, 16>, Op::Bitcast, EXT_float_e2m1},
    {"unpackFloat16xfe2m1EXT", pack_or_unpack<Scalar::E2M1, 16>, Op::Bitcast, EXT_float_e2m1},
    {"packFloat8xfe3m2EXT", pack_or_unpack<Scalar::E3M2, 8>, Op::Bitcast, EXT_float_e3m2},
    {"unpackFloat8xfe3m2EXT", pack_or_unpack<Scalar::E3M2, 8>, Op::Bitcast, EXT_float_e3m2},
    {"packFloat16xfe3m2EXT", pack_or_unpack<Scalar::E3M2, 16>, Op::Bitcast, EXT_float_e3m2},
    {"unpackFloat16xfe3m2EXT", pack_or_unpack<Scalar::E3M2, 16>, Op::Bitcast, EXT_float_e3m2},
    {"packFloat8xfe2m3EXT", pack_or_unpack<Scalar::E2M3, 8>, Op::Bitcast, EXT_float_e2m3},
    {"unpackFloat8xfe2m3EXT", pack_or_unpack<Scalar::E2M3, 8>, Op::Bitcast, EXT_float_e2m3},
    {"packFloat16xfe2m3EXT", pack_or_unpack<Scalar::E2M3, 16>, Op::Bitcast, EXT_float_e2m3},
    {"unpackFloat16xfe2m3EXT", pack_or_unpack<Scalar::E2M3, 16>, Op::Bitcast, EXT_float_e2m3},
};
constexpr NameTable kSpecialTable(kSpecialRows);

}  // namespace

Expr* SpecialCall::value(u32 index, TypeId wanted) const {
  if (type_id(index) == wanted) return arguments[index];
  return convert_implicitly(builder, arguments[index], wanted,
                            formatted("parameter {} of '{}'", index + 1, name));
}

Expr* SpecialCall::constant(u32 index, TypeId wanted) const {
  Expr* result = value(index, wanted);
  if (failed(result) || result->is(ExprKind::Constant)) return result;
  return builder.fail(result->loc, "this argument of '{}' must be a constant expression", name);
}

Expr* SpecialCall::offset(u32 index) const {
  const bool is_wide = is_integer(type(index).scalar) && bit_width(type(index).scalar) == 64;
  if (is_wide)
    builder.env.require(with(EXT_shader_64bit_indexing), arguments[index]->loc,
                        "an offset of 64 bits");
  return value(index, ir::numeric_type(is_wide ? Scalar::U64 : Scalar::U32));
}

Expr* SpecialCall::array_in_memory(u32 index, Access access, bool may_be_shared) const {
  Expr* array = arguments[index];
  const Expr* root = root_of(array);
  const Storage storage = root == nullptr                ? Storage::None
                          : root->is(ExprKind::Variable) ? variable_of(*root).qualifiers.storage
                                                         : Storage::Buffer;
  if (!type(index).is_array() ||
      (storage != Storage::Buffer && (storage != Storage::Shared || !may_be_shared))) {
    return builder.fail(array->loc, "this must be an array in a buffer{}",
                        may_be_shared ? " or in shared memory" : "");
  }
  if (access == Access::Reads && (array->memory & ir::memory::kWriteOnly) != 0)
    return builder.fail(array->loc, "this is writeonly, so it cannot be read");
  if (access == Access::Writes && (array->memory & ir::memory::kReadOnly) != 0)
    return builder.fail(array->loc, "cannot write to this: it is readonly");
  return array;
}

Expr* SpecialCall::element_address(u32 index, Access access, bool may_be_shared) const {
  Expr* element =
      subscript(builder, array_in_memory(index, access, may_be_shared), offset(index + 1), loc);
  return failed(element) ? element : address_of(builder, element);
}

Expr* SpecialCall::store(u32 index, Expr* result) const {
  return as_void(builder, assign(builder, pp::TokenKind::Assign, arguments[index], result, loc));
}

Expr* SpecialCall::refuse(std::string_view expected) const {
  builder.env.error({loc, DiagnosticId::NoMatchingCall}, "no overload matches the call '{}'",
                    describe_call(builder.types, name, arguments));
  builder.env.diagnostics.note(Loc::None, "'{}' takes {}", name, expected);
  return builder.poison();
}

Expr* call_special_function(ExprBuilder& builder, CurrentFunction& current, std::string_view name,
                            Exprs arguments, Loc loc) {
  const SpecialRow* row = kSpecialTable.find(name);
  if (row == nullptr || (row->check == matrix_saturate && !builder.env.has(row->extension)))
    return nullptr;
  if (!builder.env.require(with(row->extension), loc, name)) return builder.poison();
  return row->check({builder, current, name, arguments, loc, row->op});
}

}  // namespace shale::glsl
