#pragma once

#include <vector>

#include "front/lower/lower.h"
#include "ir/builder.h"
#include "ir/marks.h"

// The private classes of lowering.
namespace shale::lower {

// The side tables of one lowering, which all of its functions share.
class ProgramState {
 public:
  // What a local variable or a parameter became.
  struct Local {
    ir::Value value;
    bool is_value = false;  // `value` is the variable's contents rather than its address
  };

  ProgramState(ir::Module& target, const Options& chosen, Host* front_end)
      : module(target), options(chosen), host(front_end) {}

  // The function's index in the module. The first call queues the function to be lowered.
  u32 index_of(const tree::Function& function);
  Storage storage_of(const tree::Variable& global);
  tree::Passing passing_of(const tree::Variable& parameter) const {
    return options.by_reference != nullptr ? options.by_reference->passing_of(parameter)
                                           : parameter.passing;
  }
  // Each returned reference is valid only until the next call of the same accessor.
  Local& local(const tree::Variable& variable) { return locals_[key_of(&variable)]; }
  ir::Value& shared_value(const tree::Expr& shared) { return shared_[key_of(&shared)]; }

  ir::Module& module;
  Options options;
  Host* host;
  std::vector<const tree::Function*> functions;  // in the module's order
  FlatMap<ir::Value> constant_tables;  // for each dynamically indexed constant, its variable
  std::vector<ir::QualifiedValue> qualified_images;  // accessed as coherent or volatile
  bool has_precise = false;                          // some store is marked precise
  Result result;

 private:
  FlatMap<Local> locals_;
  FlatMap<ir::Value> shared_;
};

// Lowers one function.
class FunctionLowerer {
 public:
  FunctionLowerer(ProgramState& program, ir::Function& out, ir::Builder::Mode mode)
      : program_(program),
        module_(program.module),
        types_(module_.types),
        builder_(module_, out, mode) {}

  void lower_function(const tree::Function& function, const tree::Stmt* prologue);
  ir::Value value_of(const tree::Expr& expr);

 private:
  // An lvalue: a pointer, the indices of an access chain from it, and perhaps a swizzle of the
  // vector that the chain leads to.
  struct Place {
    ir::Value root;
    ir::ValueVector path;
    SmallVector<u32, 4> swizzle;
    u32 proxy = 0;  // 1 + an index into `proxies_`, or 0 if `root` is the real storage
  };
  // A place that has no address, such as a texel or a bit-field. A temporary variable stands in for
  // the place. It is filled before each load, and written back after each store.
  struct Proxy {
    const tree::Expr* expr = nullptr;
    ir::ValueVector operands;  // for an Intrinsic
    Place viewed;              // for a View
  };
  // Where `continue` goes: to the next iteration of a loop, or to the end of a block in the loop.
  struct Target {
    ir::Label label{};
    bool is_loop = false;
  };

  // Statements; in statements.cpp.
  void lower_list(const tree::Stmt* first);
  void lower_statement(const tree::Stmt& stmt);
  void declare(const tree::Variable& variable, ir::Value initial);
  void lower_if(const tree::Stmt& stmt);
  void lower_loop(const tree::Stmt& stmt);
  void break_unless(const tree::Expr* condition, ir::Label loop);
  void lower_switch(const tree::Stmt& stmt);
  void lower_return(ir::Value value);
  ir::ValueVector name_of(const tree::Variable& variable);

  // Expressions; in expressions.cpp.
  u16 flags_of(const tree::Expr& expr) const;
  ir::Value mark_if_non_uniform(const tree::Expr& expr, ir::Value value);
  ir::Value lower_chain(const tree::Expr& last);
  ir::Value lower_link(const tree::Expr& expr, ir::Value first);
  ir::Value lower_operation(const tree::Expr& expr, ir::Value first);
  ir::Value lower_logical(const tree::Expr& expr, ir::Value first);
  ir::Value lower_conditional(const tree::Expr& expr);
  ir::Value lower_construct(const tree::Expr& expr);
  ir::Value lower_assign(const tree::Expr& expr);
  ir::Value lower_update(const tree::Expr& expr);
  ir::Value lower_call(const tree::Expr& expr);
  ir::ValueVector operands_of(const tree::Expr& expr);

  // Places and memory; in places.cpp.
  ir::Value held_value(const tree::Variable& variable);
  bool is_in_memory(const tree::Expr& expr);
  ir::Value read_intrinsic(const tree::Expr& expr, ir::Values operands);
  ir::Value write_intrinsic(const tree::Expr& expr, ir::Values operands, ir::Value value);
  ir::Value lower_access(const tree::Expr& expr);
  ir::Value swizzled(ir::Value vector, std::span<const u32> components, u16 flags);
  void find_place(const tree::Expr& expr, Place& place);
  void find_proxy(const tree::Expr& expr, Place& place);
  ir::Value read_proxy(const Proxy& proxy);
  void write_proxy(const Proxy& proxy, ir::Value value);
  void add_index(Place& place, ir::Value index);
  ir::Value put_in_memory(ir::Value value);
  ir::Value address_of(const tree::Expr& expr);
  ir::Value load(const Place& place, const tree::Expr& expr);
  void store(const Place& place, const tree::Expr& expr, ir::Value value);
  ir::Value load_from(ir::Value pointer, u16 memory, u16 flags);
  void store_to(ir::Value pointer, ir::Value value, u16 memory, u16 flags);
  bool copies_by_parts(ir::Type pointer) const;
  // These append the memory or image operands that the ir::memory qualifiers of an access need, and
  // return the flags for its instruction.
  u16 qualify_access(ir::ValueVector& operands, u16 memory, bool writes);
  u16 qualify_texel_access(ir::ValueVector& operands, u16 memory, bool writes);

  ProgramState& program_;
  ir::Module& module_;
  ir::Types& types_;
  ir::Builder builder_;
  const tree::Function* function_ = nullptr;
  ir::Label break_target_{};
  Target continue_target_;
  std::vector<Proxy> proxies_;
  ir::Value current_;  // the value of a Current node
};

}  // namespace shale::lower
