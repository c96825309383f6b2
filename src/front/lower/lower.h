#pragma once

#include <memory>

#include "base/hash.h"
#include "front/common/tree.h"
#include "ir/module.h"

namespace shale::ir {
class Builder;
}

// Lowering turns the typed tree into IR. It never changes the tree, so several threads may lower
// from one tree at once, each into its own copy of the module that the tree's types and constants
// belong to.
namespace shale::lower {

// The key of a node in a side table.
inline u64 key_of(const void* node) { return reinterpret_cast<uintptr_t>(node); }

// The arguments that one lowering passes by address, although the tree says that they are copied.
// The set can depend on the entry point, so the tree cannot record it.
class ByReference {
 public:
  // Passes one Out or InOut argument of `call` by address, which forces the callee to be inlined.
  void add_argument(const tree::Expr& call, u32 position) {
    marked_[key_of(static_cast<const void*>(&call.operands()[position]))] = true;
    marked_[key_of(call.function)] = true;
  }
  // Treats `parameter` as Passing::Reference, in every call.
  void add_parameter(const tree::Variable& parameter) { marked_[key_of(&parameter)] = true; }

  bool has_argument(const tree::Expr& call, u32 position) const {
    return has(static_cast<const void*>(&call.operands()[position]));
  }
  bool has_argument_of(const tree::Function& callee) const { return has(&callee); }
  tree::Passing passing_of(const tree::Variable& parameter) const {
    return has(&parameter) ? tree::Passing::Reference : parameter.passing;
  }

 private:
  bool has(const void* node) const {
    return !marked_.empty() && marked_.find(key_of(node)) != nullptr;
  }

  FlatMap<bool> marked_;
};

struct Options {
  bool for_optimizer = false;  // make no variable for a local that is never assigned again
  bool names = false;          // keep the names of locals and parameters
  bool all_precise = false;    // treat every computation as `precise`
  bool has_precise = false;    // the host's intrinsics may emit stores that are marked precise
  const ByReference* by_reference = nullptr;
  bool keeps_methods = false;  // do not require a method to be inlined where it can stay a call
};

// Where a global variable lives.
struct Storage {
  ir::Value variable;
  ir::Value member;  // if the global is a member of the block `variable`, its index there
};

// The front end's callbacks for one lowering.
class Host {
 public:
  // Called when lowered code first refers to `global`.
  virtual Storage storage_of(const tree::Variable& global) { return {global.value, global.member}; }
  // Emits an Intrinsic or a View node, given the values of its operands.
  virtual ir::Value read(ir::Builder& builder, const tree::Expr& expr, ir::Values operands) = 0;
  // Assigns `value` to such a node. For a View, returns the new value of the viewed place.
  virtual ir::Value write(ir::Builder& builder, const tree::Expr& expr, ir::Values operands,
                          ir::Value value) = 0;

 protected:
  ~Host() = default;
};

// Maps the tree's functions and variables to what one lowering made of them.
class Result {
 public:
  // The index in the module of a function that was lowered.
  u32 index_of(const tree::Function& function) const { return *indices_.find(key_of(&function)); }
  // Whether any lowered code refers to `global`.
  bool uses(const tree::Variable& global) const {
    return storage_.find(key_of(&global)) != nullptr;
  }

 private:
  friend class ProgramState;

  FlatMap<u32> indices_;
  FlatMap<Storage> storage_;
};

// Adds `entries` to the module's functions, in order, and then every function that they reach.
// `prologue` runs before the body of the first entry, and may be null. `host` may be null if the
// tree has no Intrinsic or View node.
Result lower_program(ir::Module& module, List<const tree::Function*> entries,
                     const tree::Stmt* prologue, const Options& options, Host* host);

// Evaluates constant expressions by lowering them with a builder that makes constants instead of
// instructions. The result can be more exact than the same expression at run time: GLSL's floats
// stay doubles from step to step, and are rounded once, where the constant is used. So (16777216.0
// + 1.0) - 16777216.0 is 1 here, and 0 on a GPU.
class ConstantEvaluator {
 public:
  explicit ConstantEvaluator(ir::Module& module, Host* host = nullptr);
  ~ConstantEvaluator();

  // Returns a constant, a specialization constant, or no value if `expr` does not fold. Every
  // operand of `expr` must be a Constant node.
  ir::Value evaluate(const tree::Expr& expr);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace shale::lower
