#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>

#include "base/name_table.h"
#include "front/hlsl/builtins/intrinsics.h"
#include "front/hlsl/builtins/nodes.h"

// The tables of intrinsics, and the helpers that their check functions share.
namespace shale::hlsl {

struct IntrinsicTable {
  // The overloads of one name are adjacent, and a row without a name follows the last row.
  std::span<const Intrinsic> rows;
  // Returns the first overload, or null.
  const Intrinsic* (*find)(std::string_view name);
};

// Indexes an array of rows that ends with `{}`.
template <const auto& kRows>
constexpr IntrinsicTable table_of() {
  static_assert(kRows[std::size(kRows) - 1].name.empty());
  return {std::span(kRows).first(std::size(kRows) - 1), [](std::string_view name) {
            static constexpr NameTable kIndex(kRows);
            return kIndex.find(name);
          }};
}

extern const IntrinsicTable kMathFunctions, kBitFunctions, kWaveFunctions, kAtomicFunctions,
    kStageFunctions, kRayFunctions, kVkFunctions;
extern const IntrinsicTable kTextureMethods, kByteBufferMethods, kStructuredBufferMethods,
    kRayQueryMethods, kStreamMethods, kBufferPointerMethods;
// `texture[position]` of a writable texture, which the Interlocked functions also take.
extern const IntrinsicOp kWritableTexel;

// The check for an intrinsic that its signature describes completely. It converts the arguments,
// and makes a node of the row with the signature's result type.
TypedExpr check_regular(const Call& call);
// Like check_regular, but the result is the single instruction `op` of the row.
TypedExpr check_instruction(const Call& call);

// Converts the input arguments to the types that the signature gives them. The arguments of a
// family, such as `realNxM`, are first unified to one type. Output arguments are left out.
TypedExprVector convert_arguments(const Call& call);
// The signature's result type. `operands`, from convert_arguments, resolve a generic result.
const Type* result_type(const Call& call, TypedExprs operands = {});
// The type for a pattern that is not generic, such as `float3`, `intC` or `Element`.
const Type* type_for(const Call& call, TypePattern pattern);
// Converts the arguments to one shape, and to one scalar type of the family.
TypedExprVector unify(const Call& call, TypedExprs arguments, TypeWord family);
// If every argument is a literal, makes a constant result a literal too, so that `h * sqrt(2)` is
// still a half.
TypedExpr as_literal_if_possible(const Call& call, const TypedExpr& result);

// Makes a node that points to the call's row.
inline TypedExpr node_for(const Call& call, const Type* type, TypedExprs operands,
                          NodeData data = {}) {
  return intrinsic_node(call.exprs, *call.row, type, call.loc, operands, data);
}
// Assigns `value` to the argument at `at`, and then evaluates `rest`.
TypedExpr with_output(const Call& call, size_t at, const TypedExpr& value, const TypedExpr& rest);
// For valid HLSL that Vulkan cannot express. As in DXC, it is an error only if an entry point
// reaches the call.
TypedExpr refused_if_reached(const Call& call, const Type* type, const std::string& message);
// An Interlocked function or method on the memory at `pointer`. Its value arguments start at 1.
TypedExpr atomic_operation(const Call& call, const TypedExpr& pointer, const Type* type);

}  // namespace shale::hlsl
