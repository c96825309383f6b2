#pragma once

#include <vector>

#include "front/lower/lower.h"
#include "ir/builder.h"
#include "ir/marks.h"

namespace shale::lower {

// What the lowering of all functions shares.
struct ProgramState {
  ProgramState(ir::Module& target, const Options& chosen) : module(target), options(chosen) {}
  u32 index_of(tree::Function& function);

  ir::Module& module;
  Options options;
  std::vector<tree::Function*> functions;  // in the module's order
  FlatMap<ir::Value> constant_tables;
  std::vector<ir::QualifiedValue> qualified_images;
  bool has_precise = false;
};

class FunctionLowerer {
 public:
  FunctionLowerer(ProgramState& program, ir::Function& out, ir::Builder::Mode mode)
      : program_(program),
        module_(program.module),
        types_(module_.types),
        builder_(module_, out, mode) {}

  void lower_function(tree::Function& function, tree::Stmt* prologue);
  ir::Value value_of(tree::Expr& expr);

 private:
  // Something in memory: a root and a path, and perhaps some components of the vector there.
  struct Place {
    ir::Value root;
    ir::ValueVector path;
    SmallVector<u32, 4> swizzle;
    u32 proxy = 0;  // plus one, if the root only stands in for a place that has no address
  };
  struct Proxy {
    tree::Expr* expr = nullptr;
    ir::ValueVector operands;
    Place viewed;
  };
  // Where `break` and `continue` go.
  struct Target {
    ir::Label label{};
    bool is_loop = false;
  };

  // Statements; in statements.cpp.
  void lower_list(tree::Stmt* first);
  void lower_statement(tree::Stmt& stmt);
  void declare(tree::Variable& variable, ir::Value initial);
  void lower_if(tree::Stmt& stmt);
  void lower_loop(tree::Stmt& stmt);
  void break_unless(tree::Expr* condition, ir::Label loop);
  void lower_switch(tree::Stmt& stmt);
  void lower_return(ir::Value value);
  ir::ValueVector name_of(const tree::Variable& variable);

  // Expressions; in expressions.cpp.
  u16 flags_of(const tree::Expr& expr) const;
  ir::Value with_mark(const tree::Expr& expr, ir::Value value);
  ir::Value lower_chain(tree::Expr& last);
  ir::Value lower_link(tree::Expr& expr, ir::Value first);
  ir::Value lower_operation(tree::Expr& expr, ir::Value first);
  ir::Value lower_logical(tree::Expr& expr, ir::Value first);
  ir::Value lower_conditional(tree::Expr& expr);
  ir::Value lower_construct(tree::Expr& expr);
  ir::Value lower_assign(tree::Expr& expr);
  ir::Value lower_update(tree::Expr& expr);
  ir::Value lower_call(tree::Expr& expr);
  ir::ValueVector operands_of(tree::Expr& expr);

  // Places and memory; in places.cpp.
  ir::Value lower_access(tree::Expr& expr);
  ir::Value swizzled(ir::Value vector, std::span<const u32> components, u16 flags);
  void find_place(tree::Expr& expr, Place& place);
  void find_proxy(tree::Expr& expr, Place& place);
  ir::Value read_proxy(const Proxy& proxy);
  void write_proxy(const Proxy& proxy, ir::Value value);
  void add_index(Place& place, ir::Value index);
  ir::Value put_in_memory(ir::Value value);
  ir::Value address_of(tree::Expr& expr);
  ir::Value load(const Place& place, const tree::Expr& expr);
  void store(const Place& place, const tree::Expr& expr, ir::Value value);
  ir::Value load_from(ir::Value pointer, u16 memory, u16 flags);
  void store_to(ir::Value pointer, ir::Value value, u16 memory, u16 flags);
  bool copies_by_parts(ir::Type pointer) const;
  // These add the operands for the qualifiers of an access, and give the flags.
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
  ir::Value current_;  // see tree::ExprKind::Current
};

}  // namespace shale::lower
