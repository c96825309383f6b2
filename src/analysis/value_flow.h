#pragma once

#include <vector>

#include "ir/module.h"

namespace shale::analysis {

// Whether an operation gives every lane of a wave one lane's value, so that it ends a NonUniform
// mark: that is how a shader makes an index uniform by hand.
constexpr bool broadcasts(Op op) {
  return op == Op::GroupNonUniformBroadcastFirst || op == Op::GroupNonUniformBroadcast ||
         op == Op::SubgroupFirstInvocationKHR || op == Op::SubgroupReadInvocationKHR;
}

// Which values depend on which, through operations, joins, variables and calls. A variable is one
// node for all its parts and stores, and a function one set of nodes for all its calls.
class ValueFlow {
 public:
  enum class Kind : u8 {
    Data,  // from a value to those that are computed from it
    // Also from a condition to the values that it chooses between. It stops at the index of a
    // Handle, which the shader has promised to be uniform or has marked.
    Divergence,
  };

  ValueFlow(const ir::Module& module, std::span<const u32> functions, Kind kind);

  // Marks an instruction and all that depends on it.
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

// Whether an instruction can give the invocations of one draw or work group different results from
// equal operands. What is not known to be uniform does.
bool is_source_of_divergence(const ir::Module& module, const ir::Function& function,
                             const ir::Inst& inst);

}  // namespace shale::analysis
