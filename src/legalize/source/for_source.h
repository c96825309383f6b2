#pragma once

#include "opt/context.h"

// Shapes finished code so that the source that is written from it is plain, and legal in old GLSL.
namespace shale::opt {

// The variable that each value was first assigned to. An instruction is known again by its place
// and operation, which every pass keeps.
class ValueNames {
 public:
  // Reads the stores of unoptimized code.
  ValueNames(const ir::Module& module, const std::function<bool(std::string_view)>& is_usable);
  // For reports, where a part of an array, an argument or an output is named after the whole.
  explicit ValueNames(const ir::Module& module);
  // `sources` are needed if calls were traced.
  void apply(ir::Function& function, const SourceManager* sources = nullptr) const;

 private:
  FlatMap<std::string_view> names_;
};

// Starts every local and global variable at zero, as WebGL does. For unoptimized code.
void zero_variables(ir::Module& module);

// Gives the amount of each shift the width of what is shifted, which SPIRV-Cross takes for granted.
void match_shift_widths(ir::Module& module, ir::Function& function);

// SPIRV-Cross would declare a local ray query at its first use, whatever the scope of the others.
void make_ray_queries_global(ir::Module& module, ir::Function& function);

// Loads each unused input that makes the shader run once a sample, since in source only a use does.
void use_per_sample_inputs(ir::Module& module);

// Leaves a counted loop its counter as its only Param, so that it can be written as a `for`.
void make_loops_plain(ir::Module& module, ir::Function& function);

// Loads, stores and initializes arrays by their elements.
void spell_out_arrays(const Context& context);

// Marks as relaxed the joins and variables that only ever hold relaxed values.
void relax_joins(const ir::Module& module, ir::Function& function);

}  // namespace shale::opt
