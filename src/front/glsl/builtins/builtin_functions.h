#pragma once

#include "front/common/signatures.h"
#include "front/glsl/check/call_support.h"
#include "front/glsl/check/current_function.h"
#include "front/glsl/check/symbol_table.h"

namespace shale::glsl {

// What a row of functions.def needs besides its operation.
enum class Form : u8 {
  Plain,
  Math,        // the result has its arguments' precision
  Derivative,  // the same, and outside a fragment shader it needs derivative groups
  Split,       // the operation gives a pair; the second half goes to the first `out` argument
  Saturate,    // the conversion goes to the `out` argument
  On32Bits,    // Vulkan has the operation only for 32-bit integers
  Atomic,
  Barrier,
  ScopedBarrier,
  Interpolate,
  Interlock,
  EmitTasks,  // the task payload is one more operand
  OfThree,    // the least or the greatest of three arguments
  Median,     // the middle one; the operation gives the lesser of two
  AmdGcn,     // it needs this extension, and is perhaps an instruction of its set
  AmdBallot,  // likewise
  Subgroup,
  Ballot64,
  Noise,      // always zero, as it is from GLSL 440 on
  Transform,  // the vertex, by the matrix of the fixed functions
};

// builtin_functions.cpp
const builtins::FunctionRow* find_built_in_function(std::string_view name);
std::span<const builtins::Overload> overloads_of(const builtins::FunctionRow& row);
const Availability& availability_of(const builtins::Overload& overload);
void suggest_built_in_functions(SpellingSuggestion& suggestion);
// The type of a parameter or of the result where the call has a long vector, if it has one.
TypeId type_in_call(TypeTable& types, const builtins::Overload& overload, u32 index,
                    TypeId long_vector);
// The arguments have been converted, and those for `out` parameters checked.
Expr* call_built_in(ExprBuilder& builder, SymbolTable& symbols, ShaderInterface& shader,
                    const CurrentFunction& current, std::string_view name,
                    const builtins::Overload& overload, TypeId long_vector, Exprs arguments,
                    Loc loc);

// atomics.cpp. `rest` is the data, then perhaps the scope and semantics.
Expr* atomic(ExprBuilder& builder, Op op, TypeId type, Expr* pointer, Exprs rest, Loc loc);
Expr* scoped_barrier(ExprBuilder& builder, Op op, Exprs arguments, Loc loc);

// The functions whose parameters follow from an argument's type. Each gives null for other names.
Expr* call_texture_function(ExprBuilder& builder, ShaderInterface& shader, std::string_view name,
                            Exprs arguments, Loc loc);
Expr* call_image_function(ExprBuilder& builder, std::string_view name, Exprs arguments, Loc loc);
Expr* call_counter_function(ExprBuilder& builder, std::string_view name, Exprs arguments, Loc loc);
Expr* call_special_function(ExprBuilder& builder, CurrentFunction& current, std::string_view name,
                            Exprs arguments, Loc loc);
void suggest_texture_functions(SpellingSuggestion& suggestion);

}  // namespace shale::glsl
