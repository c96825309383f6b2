// Where the checker is: in which function, and inside which control flow.
#pragma once

#include <span>
#include <vector>

#include "front/common/call_graph.h"
#include "front/common/nesting.h"
#include "front/glsl/check/symbols.h"

namespace shale::glsl {

class CurrentFunction {
 public:
  // What encloses the statement that is being checked.
  struct Enclosing {
    bool branch = false;  // an if, a loop, a switch or a side of `?:`
    bool loop = false;
    bool loop_or_switch = false;
  };
  // Restores the outer state at the end of its scope.
  using Inside = front::ScopedValue<Enclosing>;

  // The calls that the shader makes are recorded in `calls`.
  explicit CurrentFunction(front::CallGraph& calls) : calls_(calls) {}

  void begin(const Function& function) {
    function_ = &function;
    has_return_ = false;
  }
  void end() { function_ = nullptr; }
  // Call this only inside a function, and not in the initializer of a global variable.
  const Function& function() const { return *function_; }

  Inside enter_branch() { return {enclosing_, {true, enclosing_.loop, enclosing_.loop_or_switch}}; }
  Inside enter_loop() { return {enclosing_, {true, true, true}}; }
  Inside enter_switch() { return {enclosing_, {true, enclosing_.loop, true}}; }
  bool can_break() const { return enclosing_.loop_or_switch; }
  bool can_continue() const { return enclosing_.loop; }

  void note_return() { has_return_ = true; }
  // Whether the function has a return statement before this point.
  bool has_return() const { return has_return_; }
  // Whether this point is in main, outside any branch and before any return.
  bool runs_exactly_once() const {
    return function_ != nullptr && function_->name == "main" && !enclosing_.branch && !has_return_;
  }

  void note_call(const Function& callee, Loc loc) {
    calls_.add_call(function_, callee, loc);
    if (!callee.defined || &callee == function_) forward_callees_.push_back(&callee);
  }
  // The functions that were called before the end of their bodies. Every cycle of calls has one of
  // them, and so has every call of an undefined function.
  std::span<const Function* const> forward_callees() const { return forward_callees_; }

 private:
  front::CallGraph& calls_;
  const Function* function_ = nullptr;
  Enclosing enclosing_;
  bool has_return_ = false;
  std::vector<const Function*> forward_callees_;
};

}  // namespace shale::glsl
