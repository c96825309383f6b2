#pragma once

#include <memory>

#include "front/tree/tree.h"
#include "ir/module.h"

namespace shale::lower {

struct Options {
  bool for_optimizer = false;  // skip the variables that it would only remove again
  bool names = false;
};

// Adds `entry` and every function that it reaches to the module, and gives the entry's index.
// `prologue` runs before the entry's body.
u32 lower_program(ir::Module& module, tree::Function& entry, tree::Stmt* prologue,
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
