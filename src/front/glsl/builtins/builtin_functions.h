// Finds GLSL's built-in functions, and builds the tree for a call of one.
#pragma once

#include <span>
#include <string_view>

#include "front/common/signatures.h"
#include "front/glsl/check/call_support.h"
#include "front/glsl/check/current_function.h"
#include "front/glsl/check/symbol_table.h"

namespace shale::glsl {

// The extra checks or steps that a signature in functions.def needs besides its operation.
enum class Form : u8 {
  Plain,
  Math,        // the result has the precision of the arguments
  Derivative,  // like Math; outside a fragment shader it needs derivative groups
  Split,       // the operation gives a pair, whose second half goes to the first `out` argument
  Saturate,    // a saturating conversion, whose result goes to the `out` argument
  On32Bits,    // Vulkan has the operation only for 32-bit integers, so others are adapted
  Atomic,
  Barrier,
  ScopedBarrier,
  Interpolate,
  Interlock,
  EmitTasks,  // the task payload is appended to the operands
  OfThree,    // min3 and max3, which apply the operation twice
  Median,     // mid3; the operation is the minimum of two
  AmdGcn,     // needs SPV_AMD_gcn_shader, whose instruction set a RawExtended uses
  AmdBallot,  // like AmdGcn, with SPV_AMD_shader_ballot
  Subgroup,
  Ballot64,   // ballotARB: the low 64 bits of the uvec4 that the operation gives
  Noise,      // always zero, as GLSL specifies from version 440 on
  Transform,  // ftransform(): gl_ModelViewProjectionMatrix * gl_Vertex
};

// The functions of functions.def. `find_built_in_function` gives null for any other name.
const builtins::FunctionRow* find_built_in_function(std::string_view name);
std::span<const builtins::Overload> overloads_of(const builtins::FunctionRow& row);
const Availability& availability_of(const builtins::Overload& overload);
void suggest_built_in_functions(SpellingSuggestion& suggestion);
// The type of parameter `index`, or of the result for Overload::kResult. If the call has a
// `long_vector` argument, the generic vectors of the signature take its length.
TypeId type_in_call(TypeTable& types, const builtins::Overload& overload, u32 index,
                    TypeId long_vector);
// Builds the call. The caller has converted the arguments, and has checked that the arguments for
// `out` parameters are writable.
Expr* call_built_in(ExprBuilder& builder, SymbolTable& symbols, ShaderInterface& shader,
                    const CurrentFunction& current, std::string_view name,
                    const builtins::Overload& overload, TypeId long_vector, Exprs arguments,
                    Loc loc);

// An atomic operation on `pointer`; in atomics.cpp. `rest` is the data, optionally followed by the
// scope and the semantics.
Expr* atomic(ExprBuilder& builder, Op op, TypeId type, Expr* pointer, Exprs rest, Loc loc);
Expr* scoped_barrier(ExprBuilder& builder, Op op, Exprs arguments, Loc loc);

// The built-in functions whose parameters depend on the type of an argument. Each of these gives
// null if it has no function called `name`.
Expr* call_texture_function(ExprBuilder& builder, ShaderInterface& shader, std::string_view name,
                            Exprs arguments, Loc loc);
Expr* call_image_function(ExprBuilder& builder, std::string_view name, Exprs arguments, Loc loc);
Expr* call_counter_function(ExprBuilder& builder, std::string_view name, Exprs arguments, Loc loc);
Expr* call_special_function(ExprBuilder& builder, CurrentFunction& current, std::string_view name,
                            Exprs arguments, Loc loc);
void suggest_texture_functions(SpellingSuggestion& suggestion);

}  // namespace shale::glsl
