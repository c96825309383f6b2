// Marks what has an effect and all that it depends on, then closes up the function in place.
// A construct is live when something in it is; its exits are then live too. Of a vector, it marks
// each component.
#include "analysis/structure.h"
#include "opt/passes.h"

namespace shale::opt {
namespace {

using namespace ir;
using analysis::Structure;

constexpr u8 kWhole = 0xF;

// Each component of its result needs only the same one of its vector operands, and an undefined
// one does no harm.
bool works_by_component(Op op) {
  switch (op) {
    case Op::FAdd:
    case Op::FSub:
    case Op::FMul:
    case Op::FDiv:
    case Op::FNegate:
    case Op::VectorTimesScalar:
    case Op::IAdd:
    case Op::ISub:
    case Op::IMul:
    case Op::BitwiseAnd:
    case Op::BitwiseOr:
    case Op::BitwiseXor:
    case Op::Select:
    case Op::FConvert:
    case Op::ConvertSToF:
    case Op::ConvertUToF:
    case Op::GlslFAbs:
    case Op::GlslFloor:
    case Op::GlslFract:
    case Op::GlslSqrt:
    case Op::GlslPow:
    case Op::GlslFMin:
    case Op::GlslFMax:
    case Op::GlslNMin:
    case Op::GlslNMax:
    case Op::GlslFClamp:
    case Op::GlslFMix:
    case Op::GlslFma: return true;
    default: return false;
  }
}

class DeadCode {
 public:
  DeadCode(const Context& context, Function& function)
      : context_(context),
        module_(context.module),
        function_(function),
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

  void mark(u32 at, u32 components = kWhole) {
    if (at == Structure::kNone || (components & ~live_[at]) == 0) return;
    live_[at] |= static_cast<u8>(components);
    pending_.push_back(at);
  }
  void mark(Value value, u32 components = kWhole) {
    if (value.is_local()) mark(value.index(), components);
  }

  // 0 for what is neither vector nor scalar.
  u32 width_of(Value value) const {
    const Type type = module_.types[module_.type_of(function_, value)];
    return type.is_scalar_or_vector() ? type.count : 0;
  }

  // Tells whether the instruction is one whose needs are known by component.
  bool mark_components(u32 at) {
    const Inst& inst = function_.insts[at];
    if (inst.op == Op::CompositeExtract && width_of(inst[0]) != 0) {
      mark(inst[0], 1U << inst[1].index());
      return true;
    }
    const u32 width = width_of(Value::local(at));
    if (width < 2) return false;
    u32 wanted = live_[at] & ((1U << width) - 1);
    if (inst.op == Op::CompositeInsert) {
      const u32 replaced = 1U << inst[2].index();
      if ((wanted & replaced) != 0) mark(inst[0]);
      mark(inst[1], wanted & ~replaced);
      return true;
    }
    if (inst.op == Op::VectorShuffle) {
      u32 chosen = 0;
      for (u32 i = 0; i < width; ++i) chosen |= (wanted >> i & 1) << inst[2 + i].index();
      wanted = chosen;
    } else if (works_by_component(inst.op)) {
      for (const Value operand : inst.operands())
        mark(operand, width_of(operand) == 1 ? kWhole : wanted);
      return true;
    } else if (inst.op != Op::CompositeConstruct) {
      return false;
    }
    for (const Value source : inst.operands()) {
      if (source.is_literal()) break;
      mark(source, wanted & ((1U << width_of(source)) - 1));
      wanted >>= width_of(source);
    }
    return true;
  }

  void mark_needs(u32 at) {
    const Inst& inst = function_.insts[at];
    mark(structure_.parent(at));
    if (inst.op == Op::Param) {
      const u32 join = structure_.join_of(at);
      for (u32 edge = structure_.last_edge(join); edge != Structure::kNone;
           edge = structure_.previous_edge(edge)) {
        mark(edge_values(function_.insts[edge])[at - join - 1], live_[at]);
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
    } else if (!is_jump(inst.op) && !mark_components(at)) {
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
      size += live_[at] != 0 ? 1 : 0;
      Inst& inst = function_.insts[at];
      if (live_[at] == 0) {
        if (inst.op == Op::Loop && (parent == Structure::kNone || live_[parent] != 0))
          context_.done(inst.loc, "dead-code",
                        [] { return "this loop was removed, because nothing reads its result"; });
        continue;
      }
      if (inst.op != Op::Param && structure_.join_of(at) != Structure::kNone)
        drop_dead_values(inst, structure_.join_of(at));
      for (Value& operand : inst.operands()) {
        if (operand.is_local() && live_[operand.index()] == 0)
          operand = module_.undef(function_[operand].type);
      }
    }
    for (u32 at = 0; at < function_.size(); ++at) {
      if (live_[at] == 0) continue;
      Inst inst = function_.insts[at];
      if (is_marker(inst.op)) inst.set_link(moved_to[inst.link()]);
      for (Value& operand : inst.operands()) {
        if (operand.is_local()) operand = Value::local(moved_to[operand.index()]);
      }
      function_.insts[moved_to[at]] = inst;
    }
    function_.insts.resize(size);
  }

  const Context& context_;
  Module& module_;
  Function& function_;
  Structure structure_;
  std::vector<u8> live_;         // a bit for each component
  std::vector<u32> next_store_;  // a list from each variable through its stores
  std::vector<u32> pending_;
};

}  // namespace

bool remove_dead_code(const Context& context, Function& function) {
  return DeadCode(context, function).run();
}

}  // namespace shale::opt
