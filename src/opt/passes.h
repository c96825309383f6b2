#pragma once

#include <algorithm>

#include "opt/context.h"

namespace shale::opt {

// Only what SPIR-V cannot call; nothing is simplified.
void inline_required_calls(ir::Module& module);
// Within the budget. Private variables that no remaining call touches become locals.
void inline_calls(const Context& context);

// The others work on one function, and tell whether they changed it.

// Splits local variables that are indexed only by constants, and turns their parts into SSA values.
bool promote_variables(const Context& context, ir::Function& function);

// Gives the parts of a variable that are indexed at run time variables of their own.
bool split_variables(const Context& context, ir::Function& function);

// Replaces local arrays that only hold constants, or a copy of a uniform, by those.
bool replace_copies(const Context& context, ir::Function& function);

// Finds the Params of loops that never change, also by way of branches that are never taken.
bool propagate_constants(const Context& context, ir::Function& function);

// Unrolls the loops that ask for it or gain by it, and whose trip count can be worked out.
bool unroll_loops(const Context& context, ir::Function& function);
// The same for what that has uncovered. These loops may be copies from one nest, so all of them
// share one budget.
bool unroll_uncovered_loops(const Context& context, ir::Function& function);

// Removes the remainders, masks, quotients and comparisons that a small operand makes needless.
bool apply_ranges(const Context& context, ir::Function& function);

// Turns the early exits of a block into arms of its branches.
bool untangle_blocks(const Context& context, ir::Function& function);

// Reuses what was loaded or stored, and drops stores that are overwritten. It always copies the
// function, so what the passes before it have uncovered is simplified too.
bool forward_memory(const Context& context, ir::Function& function);

// Removes instructions, components, Params, variables and whole constructs that affect nothing.
bool remove_dead_code(const Context& context, ir::Function& function);

// Moves equal instructions of different branches to before those.
bool share_values(const Context& context, ir::Function& function);

// Moves out of loops what does not change there and frees as many values as it makes.
bool hoist_invariants(const Context& context, ir::Function& function);

// Loads just the component of a uniform vector that is used.
bool narrow_loads(const Context& context, ir::Function& function);

// With no more scalars live, any GPU runs at full occupancy, and early loads hide their latency.
constexpr u32 kHarmlessPressure = 32;

// Where more are live, adds constants to a value again rather than keep several sums for long.
bool recompute_offsets(const Context& context, ir::Function& function);

// Sinks instructions to their uses, where many values are live and that lowers the peak.
bool schedule(const Context& context, ir::Function& function);

// Leaves no case that falls through, for source as output.
bool unchain_cases(const Context& context, ir::Function& function);

// Rewrites the exits that SPIR-V has no branch for, using new local variables.
bool legalize_exits(const Context& context, ir::Function& function);

// For Options::as_driver: an entry point writes its outputs once, as it returns.
bool hold_outputs_in_variables(const Context& context, ir::Function& function);

// For Options::as_driver: compares a varying index with each constant, so that the array can go.
bool select_elements(const Context& context, ir::Function& function);

// Tells why the loops, variables and calls that are left are left.
void explain_leftovers(const Context& context, const ir::Function& function);

inline bool contains(const ir::Function& function, Op op) {
  return std::ranges::find(function.insts, op, &ir::Inst::op) != function.insts.end();
}

// Arrays whose length is specialized are not, and they are often all that is left.
inline bool has_variable_to_take_apart(const ir::Module& module, const ir::Function& function) {
  return std::ranges::any_of(function.insts, [&](const ir::Inst& inst) {
    if (inst.op != Op::Variable) return false;
    const ir::Type type = module.types[module.types[inst.type].element];
    return !type.is_array() || !type.has(ir::holds::kSpecializedLength);
  });
}

}  // namespace shale::opt
