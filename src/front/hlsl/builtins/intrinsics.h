#pragma once

#include "front/hlsl/check/expressions.h"

// HLSL's own functions, and the methods of its objects.
namespace shale::hlsl {

struct Call {
  TypedExpr as(size_t at, const Type* type) const { return convert(context, arguments[at], type); }
  TypedExpr as(size_t at, Base base, u32 size = 1) const {
    return as(at, context.types.scalar_or_vector(base, size));
  }
  void expect(size_t least, size_t most) const;
  // For valid HLSL that Vulkan lacks. As in DXC, it is an error only if an entry point reaches it.
  TypedExpr refused_if_reached(const Type* type, const std::string& message) const;
  // `result` as the call's, after `value` is written to the argument.
  TypedExpr with_output(size_t at, const TypedExpr& value, const TypedExpr& result) const;

  Context& context;
  std::string_view name;
  Loc loc;
  TypedExprs arguments;
  TypeList template_arguments;
  const Intrinsic* row = nullptr;
  TypedExpr object;
};

struct Intrinsic {
  std::string_view name;
  u8 least, most;  // arguments
  TypedExpr (*check)(const Call& call);
  // For `check`, which may serve many.
  Op op = Op::Nop;
  u32 detail = 0;
};

const Intrinsic* find_intrinsic(std::string_view name, bool in_vk);
TypedExpr call_intrinsic(const Call& call);
TypedExpr call_method(Call& call);

// What the numbers of an operation are made into.
enum class Domain : u8 { Any, Number, Integer, Float, FloatOrDouble };
// The arguments as one type.
TypedExprVector unify(const Call& call, TypedExprs arguments, Domain domain);
// The instruction for floats, signed or unsigned integers, given the first of the three.
Op for_base(Op real, Base base);

// Each file's table.
const Intrinsic* find_math(std::string_view name);
const Intrinsic* find_bits(std::string_view name);
const Intrinsic* find_wave(std::string_view name);
const Intrinsic* find_atomic(std::string_view name);
const Intrinsic* find_stage(std::string_view name);
const Intrinsic* find_ray(std::string_view name);
const Intrinsic* find_vk(std::string_view name);
const Intrinsic* find_texture_method(const ObjectInfo& object, std::string_view name);
const Intrinsic* find_buffer_method(const ObjectInfo& object, std::string_view name);
const Intrinsic* find_ray_query_method(std::string_view name);
const Intrinsic* find_other_method(const ObjectInfo& object, std::string_view name);

// `level` is a mip level or a sample, or null.
TypedExpr texel_of(Context& context, const TypedExpr& image, const TypedExpr& position,
                   const TypedExpr* level, Loc loc);
TypedExpr structured_element(Context& context, const TypedExpr& buffer, const TypedExpr& index,
                             Loc loc);
// An atomic operation on what `pointer` leads to, with the arguments from `first` on.
TypedExpr atomic_operation(const Call& call, const TypedExpr& pointer, const Type* type,
                           size_t first);
u32 size_of(Context& context, const Type* type, Loc loc);
// `Get` of a vk::BufferPointer.
TypedExpr pointer_target(const Call& call);
TypedExpr discard(Context& context, const TypedExpr& test, Loc loc);

}  // namespace shale::hlsl
