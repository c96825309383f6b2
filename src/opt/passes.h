#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "opt/context.h"

// The optimizer's passes. driver/pipelines.cpp has the order in which they run.
namespace shale::opt {

// Passes over the whole module.

// Records the facts that passes consult: which floats have a rounding or denormal mode, and whether
// any memory is coherent. It must run before the first pass that optimizes.
void note_module_facts(ir::Module& module);

// An input such as gl_SampleID makes a fragment shader run once per sample by being used at all.
// This marks such inputs to be written even if the optimizer removes their uses.
void keep_per_sample_inputs(ir::Module& module);

// Declares the ClipDistance and CullDistance capabilities if the shader refers to those members of
// gl_PerVertex, because a reference counts even if the optimizer removes it.
void keep_distance_capabilities(ir::Module& module);

// Inlines only the functions that SPIR-V cannot call, and simplifies nothing.
void inline_required_calls(ir::Module& module);

// Inlines as much as the hints, the size setting and the budget allow. A Private variable becomes a
// local of the entry point, unless a function that is still called uses it.
void inline_calls(const Context& context);

// Like inline_calls, but ignores DontInline hints and the size setting.
void inline_all_calls(const Context& context);

// Inlines the `chosen` functions as far as the budget allows, and simplifies nothing. Only the
// Private variables in `localized`, which is indexed by global, may become locals. Returns whether
// it did either.
bool inline_as_written(ir::Module& module, std::vector<bool> chosen,
                       const std::vector<bool>& localized);

// Passes over one function. Each returns whether it changed the function.

// Turns local variables into SSA values (mem2reg). A struct or an array is first split into its
// leaves, which requires that every index into it is a constant.
bool promote_variables(const Context& context, ir::Function& function);

// Splits a local variable so that only the parts with a varying index have to stay in memory.
bool split_variables(const Context& context, ir::Function& function);

// Replaces a local array that holds only constants by a constant table, and one that is a copy of a
// uniform by that uniform.
bool replace_copies(const Context& context, ir::Function& function);

// Replaces the loop Params that never change by their first values. It ignores branches that are
// never taken, as sparse conditional constant propagation does.
bool propagate_constants(const Context& context, ir::Function& function);

// Unrolls the loops that have a known trip count, and either have an unroll hint or gain by it.
bool unroll_loops(const Context& context, ir::Function& function);

// A second round of unroll_loops, for the loops whose trip counts the first round made known. These
// may be copies from one nest, so they all share one budget.
bool unroll_loops_again(const Context& context, ir::Function& function);

// Limits under which an innermost loop is unrolled just because it is small.
struct SmallLoops {
  u32 trips = 0;         // the most iterations; 0 for no such unrolling
  u32 scalars = 0;       // the most scalar operations in all iterations together
  std::string_view why;  // completes the remark "this loop was unrolled, because"
};

// Does what unroll_loops does, and also unrolls small innermost loops.
bool unroll_small_loops(const Context& context, ir::Function& function, const SmallLoops& small);

// Removes a remainder, mask, quotient or comparison whose operand is too small for it to matter.
bool apply_ranges(const Context& context, ir::Function& function);

// Removes blocks with early exits, by moving the code after an exit into the branch's other arm.
bool untangle_blocks(const Context& context, ir::Function& function);

// Replaces a load by a value that was loaded or stored earlier, and removes dead stores. It always
// copies the function, so it also simplifies whatever earlier passes have exposed.
bool forward_memory(const Context& context, ir::Function& function);

// Removes instructions, vector components, Params, variables and constructs that affect nothing.
bool remove_dead_code(const Context& context, ir::Function& function);

// Merges equal instructions in different branches into one that comes before those branches.
bool share_values(const Context& context, ir::Function& function);

// Hoists loop-invariant code, but only if that does not raise register pressure.
bool hoist_invariants(const Context& context, ir::Function& function);

// Loads a single component of a read-only vector where no other component is used.
bool narrow_loads(const Context& context, ir::Function& function);

// With at most this many scalars live, any GPU runs at full occupancy, and early loads hide their
// latency. The next two passes act only on functions with a higher pressure.
constexpr u32 kHarmlessPressure = 32;

// Rematerializes `base + constant` at distant uses, so that only the base stays live.
bool recompute_offsets(const Context& context, ir::Function& function);

// Sinks instructions to their first uses, if that lowers peak register pressure by a quarter.
bool schedule(const Context& context, ir::Function& function);

// Rewrites the exits that SPIR-V has no branch for, using new local variables as flags.
bool legalize_exits(const Context& context, ir::Function& function);

// The same for source output, where a block is written as a loop that runs once, so a `break` or
// `continue` cannot cross it.
bool legalize_exits_for_source(const Context& context, ir::Function& function);

// Copies the function through the builder, which folds and simplifies what it can.
void simplify_function(const Context& context, ir::Function& function);

// Reports why each remaining loop, local array and call was not optimized away.
void explain_missed(const Context& context, const ir::Function& function);

// Quick tests that let a pass return early.

inline bool contains(const ir::Function& function, Op op) {
  return std::ranges::find(function.insts, op, &ir::Inst::op) != function.insts.end();
}

// Whether the function has a variable to promote or split. Arrays whose length is a specialization
// constant do not count; they are often the only variables left.
inline bool has_splittable_variable(const ir::Module& module, const ir::Function& function) {
  return std::ranges::any_of(function.insts, [&](const ir::Inst& inst) {
    if (inst.op != Op::Variable) return false;
    const ir::Type type = module.types[module.types[inst.type].element];
    return !type.is_array() || !type.has(ir::holds::kSpecializedLength);
  });
}

}  // namespace shale::opt
