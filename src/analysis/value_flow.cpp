#include "analysis/value_flow.h"

#include <algorithm>

#include "analysis/structure.h"
#include "ir/marks.h"
#include "ir/properties.h"

namespace shale::analysis {
namespace {

using namespace ir;
using spv::StorageClass;

// Each function has these extra nodes after the nodes of its instructions.
enum FunctionNode : u32 {
  kResultNode,
  kEarlyReturnNode,  // some lanes may return before others
  kCallerNode,       // some lanes may call it while others do not
  kFunctionNodes
};

bool is_uniform_input(const Module& module, Value root) {
  const Decoration* built_in = module.is(root, GlobalKind::Variable)
                                   ? module.declaration_of(root).find(spv::Decoration::BuiltIn)
                                   : nullptr;
  if (built_in == nullptr) return false;
  using enum spv::BuiltIn;
  const spv::BuiltIn kind{module.number_of(built_in->operands[0])};
  return kind == WorkgroupId || kind == NumWorkgroups || kind == DrawIndex || kind == BaseVertex ||
         kind == BaseInstance || kind == LaunchSizeKHR;
}

}  // namespace

// Adds the edges of one function. The node of a construct's opener means that lanes may take
// different paths through the construct.
class ValueFlow::FunctionEdges {
 public:
  FunctionEdges(ValueFlow& flow, const Module& module, u32 index, Kind kind)
      : flow_(flow),
        module_(module),
        function_(module.functions[index]),
        structure_(function_),
        index_(index),
        follows_control_(kind == Kind::Divergence) {}

  void add_all() {
    for (u32 at = 0; at < function_.size(); ++at) {
      const Inst& inst = function_.insts[at];
      if (follows_control_) add_control(at);
      if (inst.op == Op::Param) continue;
      if (u32 param = structure_.join_of(at); param != Structure::kNone) {
        for (const Value value : edge_values(inst)) add(value, node(++param));
      } else if (inst.op == Op::Store) {
        add_store(at);
      } else if (inst.op == Op::Call) {
        add_call(at);
      } else if (inst.op == Op::ReturnValue) {
        add(inst[0], node_of(index_, kResultNode));
      } else if (!is_marker(inst.op) && !broadcasts(inst.op)) {
        add_operation(at);
      }
    }
  }

 private:
  struct OpenConstruct {
    u32 opener;
    u32 outermost_exit;  // 1 + the outermost opener that a jump inside targets; 0 for a return
  };

  u32 node(u32 at) const { return flow_.first_nodes_[index_] + at; }
  u32 node(Value value) const { return value.is_local() ? node(value.index()) : value.index(); }
  u32 node_of(u32 function, FunctionNode which) const {
    return flow_.first_nodes_[function] + module_.functions[function].size() + which;
  }
  void add(Value source, u32 target) {
    if (source.is_local() || module_.is(source, GlobalKind::Variable))
      flow_.add_edge(node(source), target);
  }

  // The flow is followed through local, private and shared variables. What is read from a buffer or
  // a stage variable counts as new data, whoever wrote it.
  bool is_followed_pointer(Value value) const {
    if (value.is_literal()) return false;
    const Type type = module_.types[module_.type_of(function_, value)];
    return type.is(TypeKind::Pointer) &&
           (type.storage() == StorageClass::Function || type.storage() == StorageClass::Private ||
            type.storage() == StorageClass::Workgroup);
  }
  bool is_handle(Value value) const {
    return value.is_local() && function_[value].op == Op::Handle;
  }

  void add_operation(u32 at) {
    const Inst& inst = function_.insts[at];
    // An addition to a handle indexes an array of resources too.
    if (follows_control_ && (inst.op == Op::Handle || (inst.op == Op::IAdd && is_handle(inst[0]))))
      return;
    const bool writes = traits(inst.op).effect == Effect::Writes;
    for (const Value operand : inst.operands()) {
      add(operand, node(at));
      if (writes && is_followed_pointer(operand))
        flow_.add_edge(node(at), node(root_of(function_, operand)));
    }
  }

  void add_store(u32 at) {
    const Inst& store = function_.insts[at];
    if (!is_followed_pointer(store[0])) return;
    const Value root = root_of(function_, store[0]);
    add(store[1], node(root));
    if (!follows_control_) return;
    add(store[0], node(root));
    const bool is_own = root.is_local() && function_[root].op == Op::Variable;
    add_conditions(at, node(root), is_own ? root.index() + 1 : 0);
  }

  void add_call(u32 at) {
    const Inst& call = function_.insts[at];
    const u32 callee = call[0].index();
    flow_.add_edge(node_of(callee, kResultNode), node(at));
    for (u32 i = 1; i < call.count; ++i) {
      const u32 parameter = flow_.first_nodes_[callee] + i - 1;
      add(call[i], parameter);
      if (is_followed_pointer(call[i]))
        flow_.add_edge(parameter, node(root_of(function_, call[i])));
    }
    if (follows_control_) add_conditions(at, node_of(callee, kCallerNode), 0);
  }

  // Makes `target` depend on the conditions under which `at` runs, counting the constructs that
  // open at or after `first`. If `first` is 0, the conditions in the callers count too.
  void add_conditions(u32 at, u32 target, u32 first) {
    // The constructs that were already open at the previous call for `target` have their edges.
    const u32 last = std::exchange(last_conditioned_[target], at + 1);
    for (u32 level = open_.size(); level != 0 && open_[level - 1].opener >= std::max(first, last);
         --level)
      flow_.add_edge(node(open_[level - 1].opener), target);
    if (first != 0 || last != 0) return;
    flow_.add_edge(node_of(index_, kEarlyReturnNode), target);
    flow_.add_edge(node_of(index_, kCallerNode), target);
  }

  void add_control(u32 at) {
    const Inst& inst = function_.insts[at];
    if (opens_construct(inst.op)) {
      open_.push_back({at, at + 1});
      if (inst.op == Op::If || inst.op == Op::Switch) add(inst[0], node(at));
    } else if ((is_jump(inst.op) || is_return(inst.op)) && !open_.empty()) {
      u32& outermost_exit = open_.back().outermost_exit;
      outermost_exit = std::min(outermost_exit, is_jump(inst.op) ? inst[0].index() + 1 : 0);
    } else if (inst.op == Op::End) {
      close_construct();
    } else if (inst.op == Op::Param && is_chosen_by_control(at)) {
      flow_.add_edge(node(structure_.parent(at)), node(at));
    }
  }

  // If a divergent construct has a jump to an outer one, the construct around it diverges too.
  void close_construct() {
    const OpenConstruct closed = open_.back();
    open_.pop_back();
    if (closed.outermost_exit > closed.opener) return;
    if (open_.empty()) {
      flow_.add_edge(node(closed.opener), node_of(index_, kEarlyReturnNode));
      flow_.add_edge(node(closed.opener), node_of(index_, kResultNode));
      return;
    }
    flow_.add_edge(node(closed.opener), node(open_.back().opener));
    open_.back().outermost_exit = std::min(open_.back().outermost_exit, closed.outermost_exit);
  }

  // Whether a Param's value depends on the path that a lane took. A loop header's does not, because
  // the lanes that are still in a loop are all in the same iteration. A loop's result does even
  // with one exit, because lanes can leave in different iterations.
  bool is_chosen_by_control(u32 param) const {
    const u32 join = structure_.join_of(param), last = structure_.last_edge(join);
    const Op op = function_.insts[join].op;
    if (op == Op::Loop || last == Structure::kNone) return false;
    return structure_.previous_edge(last) != Structure::kNone ||
           (op == Op::End && function_.insts[structure_.parent(param)].op != Op::If);
  }

  ValueFlow& flow_;
  const Module& module_;
  const Function& function_;
  const Structure structure_;
  u32 index_;
  bool follows_control_;
  SmallVector<OpenConstruct> open_;
  FlatMap<u32> last_conditioned_;  // by node: one past the last instruction for add_conditions
};

ValueFlow::ValueFlow(const Module& module, std::span<const u32> functions, Kind kind)
    : first_nodes_(module.functions.size()) {
  u32 count = module.global_count();
  for (const u32 index : functions)
    first_nodes_[index] =
        std::exchange(count, count + module.functions[index].size() + kFunctionNodes);
  first_edges_.assign(count, kNone);
  reached_.resize(count);
  edges_.reserve(size_t{count} * 2);
  for (const u32 index : functions) FunctionEdges(*this, module, index, kind).add_all();
}

void ValueFlow::spread_from(u32 function, u32 at) {
  for (SmallVector<u32, 64> pending{first_nodes_[function] + at}; !pending.empty();) {
    const u32 node = pending.back();
    pending.pop_back();
    if (reached_[node]) continue;
    reached_[node] = true;
    for (u32 edge = first_edges_[node]; edge != kNone; edge = edges_[edge].next)
      pending.push_back(edges_[edge].target);
  }
}

bool is_source_of_divergence(const Module& module, const Function& function, const Inst& inst) {
  if (inst.has(flag::kNonUniform)) return true;
  if (inst.op != Op::Load) {
    return traits(inst.op).effect != Effect::Pure &&
           !has_role(inst.op, role::kMarker | role::kTerminator | role::kParam | role::kNop) &&
           inst.op != Op::Store && inst.op != Op::Variable && inst.op != Op::Call &&
           inst.op != Op::FunctionParameter;
  }
  switch (module.types[module.type_of(function, inst[0])].storage()) {
    case StorageClass::Function:
    case StorageClass::Private:
    case StorageClass::Uniform:
    case StorageClass::UniformConstant:
    case StorageClass::PushConstant: return false;
    case StorageClass::StorageBuffer:
      return (memory_qualifiers(module, function, inst[0]) & memory::kReadOnly) == 0;
    case StorageClass::Input: return !is_uniform_input(module, root_of(function, inst[0]));
    default: return true;
  }
}

}  // namespace shale::analysis
