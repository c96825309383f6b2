// The passes that only source output needs. They make the written text readable, make it legal in
// old versions of GLSL, and work around faults of SPIRV-Cross. shaper.cpp runs most of them.
#pragma once

#include <functional>
#include <string_view>

#include "opt/context.h"

namespace shale::legalize::source {

// Names optimized values after the source variables that they were first assigned to. It finds an
// instruction again by its source location and its operation, which passes preserve.
class ValueNames {
 public:
  // Collects names from the stores to whole variables in unoptimized code. It skips a name for
  // which `is_usable` returns false.
  ValueNames(const ir::Module& module, const std::function<bool(std::string_view)>& is_usable);
  // Collects names for reports. A value that is stored to an element, an argument or an output is
  // named after the whole variable.
  explicit ValueNames(const ir::Module& module);
  // Fills `function.value_names`. Pass `sources` if the inliner recorded calls in the locations.
  void apply(ir::Function& function, const SourceManager* sources = nullptr) const;

 private:
  FlatMap<std::string_view> names_;
};

// Initializes every local and private variable to zero, as WebGL does. Run it on unoptimized code.
void zero_variables(ir::Module& module);

// Rewrites each switch whose cases fall through as a sequence of ifs. Returns whether it changed
// the function.
bool unchain_cases(const opt::Context& context, ir::Function& function);

// Converts the amount of each shift to the width of the shifted value. SPIRV-Cross assumes that
// the two widths are equal.
void match_shift_widths(ir::Module& module, ir::Function& function);

// Turns local ray queries into global ones. SPIRV-Cross would declare a local one at its first use,
// where later uses may be out of scope.
void make_ray_queries_global(ir::Module& module, ir::Function& function);

// Adds a load of each unused input that makes the shader run once per sample. In source text, such
// an input has that effect only if it is used.
void use_per_sample_inputs(ir::Module& module);

// Moves everything that a counted loop carries, except its counter, into variables. The loop can
// then be written as a `for`.
void make_loops_plain(ir::Module& module, ir::Function& function);

// Replaces each constant index that is out of range with 0. Unrolling can leave one in code that
// never runs, and a source compiler would refuse it.
void replace_out_of_range_indices(ir::Module& module, ir::Function& function);

// Loads, stores and initializes arrays one element at a time. `entry` is the entry point that will
// be written.
void spell_out_arrays(const opt::Context& context, const ir::EntryPoint& entry);

// Marks as relaxed the joins, variables and moves that only ever hold relaxed values, so that they
// are declared mediump.
void relax_joins(const ir::Module& module, ir::Function& function);

}  // namespace shale::legalize::source
