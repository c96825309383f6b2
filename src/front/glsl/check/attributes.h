// Attributes such as `[[unroll]]` on statements and functions, and the pragmas that do the same.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "front/common/pp/token.h"
#include "front/glsl/check/expr_builder.h"
#include "front/glsl/check/shader_interface.h"

namespace shale::glsl {

// The attributes of one statement or function, as SPIR-V's control masks.
struct Attributes {
  u32 selection = 0;
  u32 function = 0;
  u32 loop = 0;
  std::array<u32, 9> loop_operands{};  // indexed by the position of the control's bit in `loop`
  std::optional<u32> wait_queues;
};

// What pragmas say about the loops that have no attribute.
struct LoopPragmas {
  u32 default_control = 0;               // from `#pragma optionNV(unroll ...)`
  std::optional<u32> next_unroll_count;  // from `#pragma unroll`; 0 means all iterations
};

// Adds one attribute to `attributes`, or to the stage if it is an execution mode.
void apply_attribute(const ExprBuilder& builder, ShaderInterface& shader, Attributes& attributes,
                     const pp::Token& name, Exprs arguments);
// Reports attributes that contradict each other, such as `unroll` with `dont_unroll`.
void check_attributes_agree(const Environment& env, const Attributes& attributes, Loc loc);

// These give Stmt::literals for an If or a Switch, and for a loop. `loop_controls` consumes a
// pending `#pragma unroll`.
std::span<const ir::Value> selection_controls(const Environment& env, const Attributes& attributes);
std::span<const ir::Value> loop_controls(TypeTable& types, const Attributes& attributes,
                                         LoopPragmas& pragmas);

}  // namespace shale::glsl
