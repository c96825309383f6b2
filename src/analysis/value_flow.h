#pragma once

#include <span>
#include <utility>
#include <vector>

#include "ir/module.h"

// Forward data flow over a whole module: finds all that depends on a given instruction.
namespace shale::analysis {

// Whether an operation gives all lanes of a wave the value of one lane. A non-uniform mark does not
// propagate through it, because a broadcast is how a shader makes an index uniform.
constexpr bool broadcasts(Op op) {
  return op == Op::GroupNonUniformBroadcastFirst || op == Op::GroupNonUniformBroadcast ||
         op == Op::SubgroupFirstInvocationKHR || op == Op::SubgroupReadInvocationKHR;
}

// A graph of which values depend on which, through operations, joins, variables and calls. It is
// coarse: a variable is one node for all its parts and stores, and a function is one set of nodes
// for all its calls.
class ValueFlow {
 public:
  enum class Kind : u8 {
    Data,  // from a value to those that are computed from it
    // Also from a condition to the values that it chooses between. The flow stops at the index of a
    // Handle, because the shader has either marked that index or promised that it is uniform.
    Divergence,
  };

  ValueFlow(const ir::Module& module, std::span<const u32> functions, Kind kind);

  // Marks an instruction and everything that depends on it.
  void spread_from(u32 function, u32 at);
  bool has_reached(u32 function, ir::Value value) const {
    return value.is_local() && reached_[first_nodes_[function] + value.index()];
  }

 private:
  class FunctionEdges;
  struct Edge {
    u32 target;
    u32 next;
  };
  static constexpr u32 kNone = ~u32{0};

  void add_edge(u32 source, u32 target) {
    edges_.push_back({target, std::exchange(first_edges_[source], size32(edges_))});
  }

  std::vector<u32> first_nodes_;  // by function; the globals come before all of them
  std::vector<u32> first_edges_;  // by node
  std::vector<Edge> edges_;
  std::vector<bool> reached_;
};

// Whether an instruction can give different results to the invocations of one draw or work group,
// though its operands are equal in all of them. If in doubt, the answer is yes.
bool is_source_of_divergence(const ir::Module& module, const ir::Function& function,
                             const ir::Inst& inst);

}  // namespace shale::analysis
