#pragma once

#include <memory>

#include "front/common/tree.h"
#include "ir/module.h"

namespace shale::lower {

struct Options {
  bool for_optimizer = false;  // skip the variables that it would only remove again
  bool names = false;
  bool all_precise = false;
  bool has_precise = false;  // in stores that expansions make
};

// Adds the entries and every function that they reach to the module, and sets their `index`.
// `prologue` runs before the first one's body.
void lower_program(ir::Module& module, List<tree::Function*> entries, tree::Stmt* prologue,
                   const Options& options);

// Evaluates constant expressions by lowering them with a builder that only makes constants, so
// that they mean exactly what they would at run time.
class ConstantEvaluator {
 public:
  explicit ConstantEvaluator(ir::Module& module);
  ~ConstantEvaluator();

  // A constant or a specialization constant, or none. Every operand must be a Constant node.
  ir::Value evaluate(tree::Expr& expr);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace shale::lower
