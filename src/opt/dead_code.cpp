// Marks what has an effect and all that it depends on, then closes up the function in place.
// A construct is live when something in it is; its exits are then live too.
#include "analysis/structure.h"
#include "opt/passes.h"

namespace shale::opt {
namespace {

using namespace ir;
using analysis::Structure;

class DeadCode {
 public:
  explicit DeadCode(Function& function)
      : function_(function),
        structure_(function),
        live_(function.size()),
        next_store_(function.size(), Structure::kNone) {}

  bool run() {
    for (u32 at = 0; at < function_.size(); ++at) {
      if (is_root(at)) mark(at);
    }
    while (!pending_.empty()) {
      const u32 at = pending_.back();
      pending_.pop_back();
      mark_needs(at);
    }
    const u32 before = function_.size();
    sweep();
    return function_.size() != before;
  }

 private:
  bool is_root(u32 at) {
    const Inst& inst = function_.insts[at];
    switch (inst.op) {
      case Op::Nop:
      case Op::Param: return false;
      case Op::Store: return !attach_to_variable(at);
      case Op::End: return structure_.last_edge(at) == Structure::kNone;  // it never finishes
      case Op::Unreachable: return structure_.parent(at) == Structure::kNone;
      default:
        if (is_marker(inst.op) || is_jump(inst.op)) return false;
        return traits(inst.op).effect == Effect::Writes || inst.has(flag::kVolatile);
    }
  }

  // A store to a local variable matters only if the variable does.
  bool attach_to_variable(u32 store) {
    Value root = function_.insts[store][0];
    if (root.is_local() && function_[root].op == Op::AccessChain) root = function_[root][0];
    if (!root.is_local() || function_[root].op != Op::Variable) return false;
    next_store_[store] = std::exchange(next_store_[root.index()], store);
    return true;
  }

  void mark(u32 at) {
    if (at == Structure::kNone || live_[at] != 0) return;
    live_[at] = 1;
    pending_.push_back(at);
  }
  void mark(Value value) {
    if (value.is_local()) mark(value.index());
  }

  void mark_needs(u32 at) {
    const Inst& inst = function_.insts[at];
    mark(structure_.parent(at));
    if (inst.op == Op::Param) {
      const u32 join = structure_.join_of(at);
      for (u32 edge = structure_.last_edge(join); edge != Structure::kNone;
           edge = structure_.previous_edge(edge)) {
        mark(edge_values(function_.insts[edge])[at - join - 1]);
      }
    } else if (is_marker(inst.op)) {
      mark(inst.link());
      if (inst.op == Op::If || inst.op == Op::Switch) mark(inst[0]);
      for (u32 edge = structure_.last_edge(at); edge != Structure::kNone;
           edge = structure_.previous_edge(edge))
        mark(edge);
    } else if (inst.op == Op::Variable) {
      for (u32 store = next_store_[at]; store != Structure::kNone; store = next_store_[store])
        mark(store);
    } else if (!is_jump(inst.op)) {
      for (const Value operand : inst.operands()) mark(operand);
    }
  }

  void drop_dead_values(Inst& edge, u32 join) const {
    u32 kept = edge_prefix(edge), param = join;
    for (const Value value : edge_values(edge)) {
      if (live_[++param] != 0) edge.first_operand[kept++] = value;
    }
    edge.count = kept;
  }

  void sweep() {
    std::vector<u32>& moved_to = next_store_;
    u32 size = 0;
    for (u32 at = 0; at < function_.size(); ++at) {
      const u32 parent = structure_.parent(at);
      if (function_.insts[at].op == Op::Unreachable && parent != Structure::kNone)
        live_[at] = live_[parent];
      moved_to[at] = size;
      size += live_[at];
    }
    for (u32 at = 0; at < function_.size(); ++at) {
      if (live_[at] == 0) continue;
      Inst inst = function_.insts[at];
      if (inst.op != Op::Param && structure_.join_of(at) != Structure::kNone)
        drop_dead_values(inst, structure_.join_of(at));
      if (is_marker(inst.op)) inst.set_link(moved_to[inst.link()]);
      for (Value& operand : inst.operands()) {
        if (operand.is_local()) operand = Value::local(moved_to[operand.index()]);
      }
      function_.insts[moved_to[at]] = inst;
    }
    function_.insts.resize(size);
  }

  Function& function_;
  Structure structure_;
  std::vector<u8> live_;
  std::vector<u32> next_store_;  // a list from each variable through its stores
  std::vector<u32> pending_;
};

}  // namespace

bool remove_dead_code(Module& /*module*/, Function& function) { return DeadCode(function).run(); }

}  // namespace shale::opt
