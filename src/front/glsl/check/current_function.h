// Where the checker is: in which function, and inside which control flow.
#pragma once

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
    if (!callee.defined || &callee == function_) has_forward_call_ = true;
  }
  // Whether any call so far came before the end of its callee's body. Without such a call, a shader
  // can have neither recursion nor a call of an undefined function.
  bool has_forward_call() const { return has_forward_call_; }

 private:
  front::CallGraph& calls_;
  const Function* function_ = nullptr;
  Enclosing enclosing_;
  bool has_return_ = false;
  bool has_forward_call_ = false;
};

}  // namespace shale::glsl
