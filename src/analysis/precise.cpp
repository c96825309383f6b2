#include "analysis/precise.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "analysis/structure.h"
#include "ir/properties.h"

namespace shale::analysis {
namespace {

using namespace ir;

// A dependency graph. Every global, instruction and function result is a node, with edges to the
// nodes that it is computed from.
class Contributions {
 public:
  Contributions(Module& module, bool against_fast_math)
      : module_(module), against_fast_math_(against_fast_math) {
    u32 count = module.global_count();
    for (const Function& function : module.functions) {
      first_nodes_.push_back(count);
      count += function.size() + 2;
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

  // Whether a driver may fuse the operation, or a fast-math rule may rewrite it.
  static bool can_contract(Op op) {
    return op == Op::FNegate || op == Op::FAdd || op == Op::FSub || op == Op::FMul ||
           op == Op::FDiv || op == Op::GlslFma || op == Op::GlslFMix || op == Op::GlslPow ||
           op == Op::GlslExp2 || op == Op::GlslLog2 || (op >= Op::FRem && op <= Op::Dot);
  }

  // In an output block, only the members with the decoration are invariant.
  bool is_invariant(const Function& function, Value pointer) const {
    const Value root = root_of(function, pointer);
    if (!module_.is(root, GlobalKind::Variable)) return false;
    if (module_.declaration_of(root).has(spv::Decoration::Invariant)) return true;
    const auto is_invariant_member = [](const Member& member) {
      return std::ranges::count(member.decorations, spv::Decoration::Invariant,
                                &Decoration::kind) != 0;
    };
    const Types& types = module_.types;
    TypeId type = types[module_[root].type].element;
    Values path = path_of(function, pointer);
    for (; types[type].is_array(); type = types[type].element)
      path = path.subspan(path.empty() ? 0 : 1);
    if (!types[type].is(TypeKind::Struct)) return false;
    const std::vector<Member>& members = types.struct_of(type).members;
    return path.empty() ? std::ranges::any_of(members, is_invariant_member)
                        : is_invariant_member(members[module_[path[0]].bits]);
  }

  void add_edge(u32 node, u32 source) {
    edges_.push_back({source, std::exchange(first_edge_[node], size32(edges_))});
  }
  u32 result_node(u32 function) const {
    return first_nodes_[function] + module_.functions[function].size();
  }
  // This node stands for whether the function is called, and for which of its returns is taken.
  u32 control_node(u32 function) const { return result_node(function) + 1; }

  // An invariant output also depends on the conditions that lead to its value, and on the indices
  // of stores. The node of a construct's opener stands for the path that is taken through the
  // construct.
  void add_control(u32 index, const Structure& structure, u32 at) {
    const Function& function = module_.functions[index];
    const Inst& inst = function.insts[at];
    const auto node = [&](Value value) {
      return value.index() + (value.is_local() ? first_nodes_[index] : 0);
    };
    const u32 parent = structure.parent(at);
    const u32 control =
        parent == Structure::kNone ? control_node(index) : node(Value::local(parent));
    if (opens_construct(inst.op) || inst.op == Op::Param) {
      add_edge(node(Value::local(at)), control);
    } else if (is_jump(inst.op)) {
      add_edge(node(inst[0]), control);
    } else if (is_return(inst.op)) {
      add_edge(control_node(index), control);
      add_edge(result_node(index), control);
    } else if (inst.op == Op::Call) {
      add_edge(control_node(inst[0].index()), control);
    } else if (inst.op == Op::Store) {
      const u32 self = node(Value::local(at));
      add_edge(self, control);
      for (const Value part : path_of(function, inst[0])) add_edge(self, node(part));
      add_edge(node(root_of(function, inst[0])), self);
      if (is_invariant(function, inst[0])) pending_.push_back(self);
    }
  }

  void add_function(u32 index) {
    Function& function = module_.functions[index];
    const Structure structure(function);
    const auto node = [&](Value value) {
      return value.index() + (value.is_local() ? first_nodes_[index] : 0);
    };
    const auto root = [&](Value pointer) { return root_of(function, pointer); };
    for (u32 at = 0; at < function.size(); ++at) {
      Inst& inst = function.insts[at];
      const u32 self = node(Value::local(at));
      if (against_fast_math_) add_control(index, structure, at);
      if (inst.op == Op::Store) {
        add_edge(node(root(inst[0])), node(inst[1]));
        if (inst.has(flag::kPrecise) || (against_fast_math_ && is_invariant(function, inst[0])))
          pending_.push_back(node(inst[1]));
        inst.flags &= ~flag::kPrecise;
      } else if (inst.op == Op::GlslModf || inst.op == Op::GlslFrexp) {
        add_edge(self, node(inst[0]));
        add_edge(node(root(inst[1])), self);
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
        if (against_fast_math_ && inst.has(flag::kPrecise)) pending_.push_back(self);
        for (const Value operand : inst.operands()) {
          if (!operand.is_literal()) add_edge(self, node(operand));
        }
      }
    }
  }

  Module& module_;
  bool against_fast_math_;
  std::vector<u32> first_nodes_;  // by function
  std::vector<u32> first_edge_;
  std::vector<Edge> edges_;
  std::vector<u32> pending_;
  std::vector<bool> reached_;
};

}  // namespace

void spread_precise(Module& module, bool to_all) { Contributions(module, false).mark(to_all); }

void protect_from_fast_math(Module& module) { Contributions(module, true).mark(false); }

}  // namespace shale::analysis
