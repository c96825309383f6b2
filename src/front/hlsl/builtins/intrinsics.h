#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "front/hlsl/builtins/intrinsic_op.h"
#include "front/hlsl/builtins/prototype.h"
#include "front/hlsl/check/expressions.h"

// HLSL's intrinsic functions and the methods of its objects, as the parser and an editor see them.
// The tables and the checks are in the *_intrinsics.cpp and *_methods.cpp files, and the code that
// writes their IR is in emit/.
namespace shale::hlsl {

class CurrentFunction;
class SymbolTable;
struct ShaderInterface;

// A call that has been parsed and is about to be checked.
struct Call {
  // An argument, implicitly converted.
  TypedExpr as(size_t at, const Type* type) const { return convert(exprs, arguments[at], type); }
  TypedExpr as(size_t at, Base base, u32 size = 1) const {
    return as(at, exprs.types.scalar_or_vector(base, size));
  }

  ExprFactory& exprs;
  SymbolTable& symbols;
  CurrentFunction& function;
  ShaderInterface& interface;
  std::string_view name;
  Loc loc;
  TypedExprs arguments;
  TypeList template_arguments;
  const Intrinsic* row = nullptr;  // null for a function that the shader declares
  TypedExpr object;                // its node is null unless this is a call of a method
};

// One overload of an intrinsic or a method. Its signature is in the notation of prototype.h.
struct Intrinsic : IntrinsicOp {
  // Turns a call with the right number of arguments into tree nodes.
  using Check = TypedExpr (*)(const Call& call);
  using Filter = bool (*)(const ObjectInfo& object);

  // `lower_with` is null if `check_with` makes only plain operations, and no node that points to
  // this row. `instruction` and `number` become `op` and `detail`.
  constexpr Intrinsic(std::string_view text = "void ()", Effects does = Effects::None,
                      Check check_with = nullptr, Lower lower_with = nullptr,
                      Op instruction = Op::Nop, u32 number = 0)
      : IntrinsicOp(text, does, lower_with), prototype(text), check(check_with) {
    op = instruction;
    detail = number;
  }
  // Gives a copy of this method that only the objects accepted by `filter` have.
  constexpr Intrinsic only_if(Filter filter) const {
    Intrinsic row = *this;
    row.is_offered_by = filter;
    return row;
  }

  Prototype prototype;
  Check check;
  Filter is_offered_by = nullptr;  // null if every object has it
};

// Finds the first overload of a function, in the namespace vk if `in_vk`. Returns null if there is
// none.
const Intrinsic* find_intrinsic(std::string_view name, bool in_vk);
// Every overload of every function, in the namespace vk if `in_vk`.
std::vector<const Intrinsic*> all_intrinsics(bool in_vk);
// Every overload of every method of an object.
std::vector<const Intrinsic*> methods_of(const ObjectInfo& object);

// Checks a call whose `row` is what find_intrinsic returned. After an error, notes list the
// intrinsic's signatures.
TypedExpr call_intrinsic(const Call& call);
// Finds the method of `call.object` and checks the call.
TypedExpr call_method(const Call& call);

// `image[position]`. `level` is the mip level of `.mips[]`, the sample of `.sample[]`, or null.
TypedExpr texel_of(ExprFactory& exprs, const TypedExpr& image, const TypedExpr& position,
                   const TypedExpr* level, Loc loc);
// `buffer[index]`, of a structured buffer.
TypedExpr structured_element(ExprFactory& exprs, const TypedExpr& buffer, const TypedExpr& index,
                             Loc loc);
// `sizeof(type)`.
u32 size_of(ExprFactory& exprs, const Type* type, Loc loc);
// The `discard` statement.
TypedExpr discard(ExprFactory& exprs, Loc loc);

}  // namespace shale::hlsl
