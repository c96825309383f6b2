#include "front/lower/precise.h"

#include <vector>

#include "analysis/structure.h"

namespace shale::lower {
namespace {

using namespace ir;

// Every global, instruction and function result is a node, with edges to what it is made from.
class Contributions {
 public:
  explicit Contributions(Module& module) : module_(module) {
    u32 count = module.global_count();
    for (const Function& function : module.functions) {
      first_nodes_.push_back(count);
      count += function.size() + 1;
    }
    first_edge_.assign(count, kNone);
    reached_.resize(count);
    for (u32 i = 0; i < module.functions.size(); ++i) add_function(i);
  }

  void mark(bool marks_all) {
    while (!pending_.empty()) {
      const u32 node = pending_.back();
      pending_.pop_back();
      if (reached_[node]) continue;
      reached_[node] = true;
      for (u32 edge = first_edge_[node]; edge != kNone; edge = edges_[edge].next)
        pending_.push_back(edges_[edge].source);
    }
    for (u32 i = 0; i < module_.functions.size(); ++i) {
      u32 node = first_nodes_[i];
      for (Inst& inst : module_.functions[i].insts) {
        if ((reached_[node++] || marks_all) && can_contract(inst.op)) inst.flags |= flag::kPrecise;
      }
    }
  }

 private:
  static constexpr u32 kNone = ~u32{0};
  struct Edge {
    u32 source;
    u32 next;
  };

  static bool can_contract(Op op) {
    return op == Op::FNegate || op == Op::FAdd || op == Op::FSub || op == Op::FMul ||
           op == Op::FDiv || op == Op::GlslFma || (op >= Op::FRem && op <= Op::Dot);
  }

  void add_edge(u32 node, u32 source) {
    edges_.push_back({source, std::exchange(first_edge_[node], size32(edges_))});
  }
  u32 result_node(u32 function) const {
    return first_nodes_[function] + module_.functions[function].size();
  }

  void add_function(u32 index) {
    Function& function = module_.functions[index];
    const analysis::Structure structure(function);
    const auto node = [&](Value value) {
      return value.index() + (value.is_local() ? first_nodes_[index] : 0);
    };
    const auto root = [&](Value pointer) {
      return pointer.is_local() && function[pointer].op == Op::AccessChain ? function[pointer][0]
                                                                           : pointer;
    };
    for (u32 at = 0; at < function.size(); ++at) {
      Inst& inst = function.insts[at];
      const u32 self = node(Value::local(at));
      if (inst.op == Op::Store) {
        add_edge(node(root(inst[0])), node(inst[1]));
        if (std::exchange(inst.flags, 0) == flag::kPrecise) pending_.push_back(node(inst[1]));
      } else if (inst.op == Op::ReturnValue) {
        add_edge(result_node(index), node(inst[0]));
      } else if (inst.op == Op::Exit) {
        for (u32 i = 1; i < inst.count; ++i)
          add_edge(node(Value::local(structure.join_of(at) + i)), node(inst[i]));
      } else if (inst.op == Op::Call) {
        const u32 callee = inst[0].index();
        add_edge(self, result_node(callee));
        for (u32 i = 1; i < inst.count; ++i) {
          add_edge(first_nodes_[callee] + i - 1, node(inst[i]));
          if (module_.types[module_.type_of(function, inst[i])].is(TypeKind::Pointer))
            add_edge(node(root(inst[i])), first_nodes_[callee] + i - 1);
        }
      } else {
        for (const Value operand : inst.operands()) {
          if (!operand.is_literal()) add_edge(self, node(operand));
        }
      }
    }
  }

  Module& module_;
  std::vector<u32> first_nodes_;  // by function
  std::vector<u32> first_edge_;
  std::vector<Edge> edges_;
  std::vector<u32> pending_;
  std::vector<bool> reached_;
};

}  // namespace

void spread_precise(Module& module, bool to_all) { Contributions(module).mark(to_all); }

}  // namespace shale::lower
