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

// Leaves a counted loop its counter as its only Param, so that it can be written as a `for`.
void make_loops_plain(ir::Module& module, ir::Function& function);

// Loads, stores and initializes arrays by their elements.
void spell_out_arrays(const Context& context);

// Marks as relaxed the joins and variables that only ever hold relaxed values.
void relax_joins(const ir::Module& module, ir::Function& function);

}  // namespace shale::opt
