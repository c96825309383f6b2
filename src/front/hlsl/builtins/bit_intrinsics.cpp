// The intrinsics that count, reinterpret and pack bits.
#include "front/hlsl/builtins/emit/bits.h"
#include "front/hlsl/builtins/tables.h"

namespace shale::hlsl {
namespace {

TypedExpr with_scalar_type(const Call& call, const TypedExpr& given, Base base) {
  return convert(call.exprs, given, call.exprs.types.with_base(given.type, base));
}

// A literal takes the width of the result, and a 16-bit argument is widened for a 32-bit result.
// Any other difference in width is an error.
TypedExpr check_reinterpret(const Call& call) {
  ExprFactory& exprs = call.exprs;
  TypedExpr given = arithmetic(exprs, call.arguments[0], call.name);
  const Type* result = result_type(call, {given});
  const u32 width = bit_width(scalar_of(result->base));
  const Base from = underlying(given.type->base);
  if (from == Base::Bool)
    exprs.fail({given.loc, DiagnosticId::TypeMismatch},
               "a bool has no bits for '{}' to keep; cast it first", call.name);
  if (is_literal(from))
    given = with_scalar_type(call, given,
                             is_float(from) ? (width == 16 ? Base::Float16 : Base::Float)
                             : width == 16  ? Base::Int16
                                            : Base::Int);
  const u32 given_width = bit_width(scalar_of(given.type->base));
  if (given_width > width)
    exprs.fail({call.loc, DiagnosticId::TypeMismatch}, "'{}' takes numbers of {} bits, not '{}'",
               call.name, width, name_of(given.type));
  if (given_width < width)
    given = with_scalar_type(call, given,
                             is_float(from)        ? Base::Float
                             : from == Base::Int16 ? Base::Int
                                                   : Base::Uint);
  return node_for(call, result, {given});
}

constexpr IntrinsicOp kLowWords{"uintNxM low_words(doubleNxM x)", Effects::None, emit::low_words},
    kHighWords{"uintNxM high_words(doubleNxM x)", Effects::None, emit::high_words};

TypedExpr check_split_double(const Call& call) {
  ExprFactory& exprs = call.exprs;
  const TypedExpr whole = exprs.share(convert_arguments(call)[0]);
  const Type* words = exprs.types.with_base(whole.type, Base::Uint);
  const TypedExpr low = intrinsic_node(exprs, kLowWords, words, call.loc, {whole});
  const TypedExpr high = intrinsic_node(exprs, kHighWords, words, call.loc, {whole});
  return exprs.then(whole,
                    with_output(call, 1, low, with_output(call, 2, high, exprs.nothing(call.loc))));
}

// Unlike the other intrinsics on integers, these also take a float, which is converted to int.
TypedExpr check_bit_scan(const Call& call) {
  TypedExpr given = unify(call, call.arguments, TypeWord::Number)[0];
  if (is_float(given.type->base)) given = with_scalar_type(call, given, Base::Int);
  return node_for(call, result_type(call, {given}), {given});
}

TypedExpr check_add_uint64(const Call& call) {
  const u32 size = unify(call, call.arguments, TypeWord::Integer)[0].type->size();
  if (size != 2 && size != 4)
    call.exprs.fail({call.loc, DiagnosticId::TypeMismatch}, "'AddUint64' takes uint2 or uint4");
  const TypedExpr a = call.as(0, Base::Uint, size);
  return node_for(call, a.type, {a, call.as(1, Base::Uint, size)});
}

constexpr Intrinsic pure(std::string_view signature, IntrinsicOp::Lower lower,
                         Intrinsic::Check check = check_regular) {
  return {signature, Effects::None, check, lower};
}

constexpr Intrinsic reinterpreting(std::string_view signature) {
  return pure(signature, emit::reinterpret, check_reinterpret);
}

constexpr Intrinsic packing(std::string_view signature, u32 clamped_to = 0) {
  return {signature, Effects::None, check_regular, emit::pack_bytes, Op::Nop, clamped_to};
}

constexpr Intrinsic kBitRows[] = {
    reinterpreting("floatNxM asfloat(wordNxM x)"),
    reinterpreting("intNxM asint(wordNxM x)"),
    reinterpreting("uintNxM asuint(wordNxM x)"),
    pure("void asuint(doubleNxM x, out uintNxM low, out uintNxM high)", nullptr,
         check_split_double),
    reinterpreting("float16_tNxM asfloat16(halfwordNxM x)"),
    reinterpreting("int16_tNxM asint16(halfwordNxM x)"),
    reinterpreting("uint16_tNxM asuint16(halfwordNxM x)"),
    pure("doubleNxM asdouble(uintNxM low, uintNxM high)", emit::asdouble),
    pure("floatNxM f16tof32(uintNxM bits)", emit::f16tof32),
    pure("uintNxM f32tof16(floatNxM x)", emit::f32tof16),

    pure("uintNxM countbits(integerNxM x)", emit::countbits, check_bit_scan),
    pure("integerNxM reversebits(integerNxM x)", emit::reversebits, check_bit_scan),
    pure("uintNxM firstbitlow(integerNxM x)", emit::firstbitlow, check_bit_scan),
    pure("uintNxM firstbithigh(integerNxM x)", emit::firstbithigh, check_bit_scan),

    pure("uint dot4add_u8packed(uint a, uint b, uint sum)", emit::dot4add),
    pure("int dot4add_i8packed(uint a, uint b, int sum)", emit::dot4add),
    pure("int16_t4 unpack_s8s16(uint bytes)", emit::unpack_bytes),
    pure("uint16_t4 unpack_u8u16(uint bytes)", emit::unpack_bytes),
    pure("int4 unpack_s8s32(uint bytes)", emit::unpack_bytes),
    pure("uint4 unpack_u8u32(uint bytes)", emit::unpack_bytes),
    packing("uint pack_s8(int4 values)"),
    packing("uint pack_u8(int4 values)"),
    packing("uint pack_clamp_s8(int4 values)", 127),
    packing("uint pack_clamp_u8(int4 values)", 255),
    pure("uint4 msad4(uint reference, uint2 source, uint4 sums)", emit::msad4),
    pure("int4 D3DCOLORtoUBYTE4(float4 color)", emit::colour_to_bytes),
    pure("uint2 AddUint64(uint2 a, uint2 b)", emit::add_uint64, check_add_uint64),
    pure("uint4 AddUint64(uint4 a, uint4 b)", emit::add_uint64, check_add_uint64),
    {},
};

}  // namespace

constexpr IntrinsicTable kBitFunctions = table_of<kBitRows>();

}  // namespace shale::hlsl
