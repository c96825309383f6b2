// Uniformity analysis, instruction fusion and dead code elimination on the graph.
#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "cost/graph.h"

namespace shale::cost {
namespace {

// Gives the level that a node has even if all its operands are constants.
Level least_level(const Node& node) {
  switch (node.op) {
    case Mop::Uniform:
    case Mop::Descriptor:
    case Mop::Query: return Level::Draw;
    case Mop::Param:
    case Mop::LoadUniform:
    case Mop::Branch: return Level::Wave;
    case Mop::BuiltIn:
    case Mop::Vote:
    case Mop::Reduce: return (node.detail & 1) != 0 ? Level::Wave : Level::Lane;
    case Mop::Move: return Level::Lane;
    default: return info(node.op).nature <= Nature::Single ? Level::Constant : Level::Lane;
  }
}

void find_levels(Graph& graph) {
  for (Node& node : graph.nodes) node.level = least_level(node);
  for (bool changed = true; changed;) {
    changed = false;
    const auto raise = [&](Node& node, Ref by) {
      if (graph.nodes[by.node].level <= node.level) return;
      node.level = graph.nodes[by.node].level;
      changed = !graph.loops.empty();
    };
    size_t position = 0;  // among the parameters of its block
    for (Node& node : graph.nodes) {
      if (node.op != Mop::Vote && node.op != Mop::Reduce) {
        for (const Ref operand : graph.operands(node)) raise(node, operand);
      }
      if (node.op != Mop::Param) continue;
      const Block& block = graph.blocks[node.block];
      position = &node == &graph.nodes[block.parameters[0]] ? 0 : position + 1;
      for (size_t i = 0; i < block.deciders.size() && node.level != Level::Lane; ++i)
        raise(node, block.deciders[i]);
      for (const u32 edge : block.edges_in) raise(node, graph.edges[edge].arguments[position]);
    }
  }
}

// Marks the live nodes, and returns how often each node is used.
std::vector<u32> mark_live(Graph& graph) {
  std::vector<u32> uses(graph.nodes.size()), pending;
  for (u32 i = 0; i < graph.nodes.size(); ++i) {
    graph.nodes[i].is_live = info(graph.nodes[i].op).nature == Nature::Effect;
    if (graph.nodes[i].is_live) pending.push_back(i);
  }
  const auto use = [&](Ref ref) {
    ++uses[ref.node];
    if (!std::exchange(graph.nodes[ref.node].is_live, true)) pending.push_back(ref.node);
  };
  while (!pending.empty()) {
    const u32 at = pending.back();
    pending.pop_back();
    const Node& node = graph.nodes[at];
    for (const Ref operand : graph.operands(node)) use(operand);
    if (node.op != Mop::Param) continue;
    const Block& block = graph.blocks[node.block];
    const auto position = std::ranges::lower_bound(block.parameters, at) - block.parameters.begin();
    for (const u32 edge : block.edges_in) use(graph.edges[edge].arguments[position]);
  }
  return uses;
}

class Fuser {
 public:
  Fuser(Graph& graph, const Architecture& architecture, bool hoists_uniforms)
      : graph_(graph),
        architecture_(architecture),
        least_(hoists_uniforms ? Level::Wave : Level::Draw),
        uses_(mark_live(graph)),
        sums_(uses_.size()) {}

  void run() {
    for (const Node& node : graph_.nodes) {
      if (!node.is_live || node.op != Mop::FAdd) continue;
      for (const Ref operand : graph_.operands(node)) ++sums_[operand.node];
    }
    for (Node& node : graph_.nodes) {
      if (node.is_live && node.level >= least_ && node.operand_count != 0) fuse(node);
    }
  }

 private:
  // Gives the node of an operand if it could fuse with its user: it is in the same loop, and is not
  // computed ahead of time.
  const Node* inner(const Node& outer, u32 position) const {
    const Ref ref = graph_.operands(outer)[position];
    const Node& node = graph_.nodes[ref.node];
    return node.level >= least_ && ref.is_absolute == 0 &&
                   graph_.blocks[node.block].loop == graph_.blocks[outer.block].loop
               ? &node
               : nullptr;
  }
  u32 uses(const Node* node) const { return uses_[node - graph_.nodes.data()]; }

  // Fuses `part` into `node`, which becomes an `op` and takes the operands of `part` in its place.
  void absorb(Node& node, const Node& part, Mop op) {
    const auto index = static_cast<u32>(&part - graph_.nodes.data());
    SmallVector<Ref> operands(std::as_const(graph_).operands(part));
    bool is_replaced = false;
    for (const Ref ref : graph_.operands(node)) {
      if (ref.node != index || std::exchange(is_replaced, true)) operands.push_back(ref);
    }
    node.op = op;
    node.first_operand = size32(graph_.refs);
    node.operand_count = operands.size();
    graph_.refs.insert(graph_.refs.end(), operands.begin(), operands.end());
  }

  void fuse(Node& node) {
    const Mop op = node.op;
    const u32 candidates = op == Mop::FAdd || op == Mop::IAdd || op == Mop::BoolLogic ||
                                   op == Mop::FMinMax || op == Mop::Logic
                               ? node.operand_count
                               : 1;
    for (u32 position = 0; position < candidates; ++position) {
      const Node* part = inner(node, position);
      if (part != nullptr && part->operand_count != 0) {
        if (const std::optional<Mop> fused = fusion(node, *part))
          return absorb(node, *part, *fused);
      }
    }
  }

  std::optional<Mop> fusion(const Node& node, const Node& part) const {
    const bool is_only_use = uses(&part) == 1, is_pair = part.operand_count == 2;
    const bool compares = (part.op == Mop::FCompare || part.op == Mop::ICompare) && is_pair;
    const bool has_three_operands = architecture_.has_scalar_unit && is_only_use && is_pair &&
                                    node.operand_count == 2 && part.level == Level::Lane;
    switch (node.op) {
      case Mop::FAdd:
        if (part.op == Mop::FMul && !architecture_.has_vectors && !node.is_precise &&
            !part.is_precise && part.bits == node.bits &&
            uses(&part) == sums_[&part - graph_.nodes.data()])
          return Mop::Fma;
        break;
      case Mop::Saturate:
        if (is_only_use && (part.op == Mop::FAdd || part.op == Mop::FMul || part.op == Mop::Fma ||
                            part.op == Mop::Dot || part.op == Mop::FMinMax))
          return part.op;
        break;
      case Mop::Select:
        if (compares && architecture_.fuses_compares) return Mop::Select;
        break;
      case Mop::BoolLogic:
        if (compares && architecture_.fuses_compares && is_only_use) return part.op;
        break;
      case Mop::IAdd:
      case Mop::Logic:
        if (has_three_operands && (part.op == Mop::Shift || part.op == node.op)) return node.op;
        break;
      case Mop::FMinMax:
        if (has_three_operands && part.op == node.op) return node.op;
        break;
      default: break;
    }
    return std::nullopt;
  }

  Graph& graph_;
  const Architecture& architecture_;
  Level least_;
  std::vector<u32> uses_, sums_;  // by node: its use count, and its uses in float additions
};

}  // namespace

void simplify(Graph& graph, const Architecture& architecture, bool hoists_uniforms) {
  find_levels(graph);
  Fuser(graph, architecture, hoists_uniforms).run();
  mark_live(graph);
}

}  // namespace shale::cost
