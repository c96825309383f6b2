#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <vector>

#include "cost/graph.h"

// Builds the cost model's graph.
namespace shale::cost {

// The scalar components of a value. A list with a single entry is a splat.
using Lanes = SmallVector<Ref, 4>;

// Appends nodes, with the constant folding and the CSE that any driver does.
class GraphBuilder {
 public:
  explicit GraphBuilder(Graph& graph);

  // Sets the IR instruction, the width and the precision for the nodes that follow.
  void start(u32 origin, u32 bits, bool is_precise) {
    origin_ = origin;
    bits_ = bits;
    is_precise_ = is_precise;
  }
  u32 bits() const { return bits_; }
  void set_bits(u32 bits) { bits_ = bits; }

  Ref constant(double value);
  Ref undefined() const { return {0, 0, 0}; }
  std::optional<double> value_of(Ref ref) const;
  const Node& operator[](Ref ref) const { return graph_.nodes[ref.node]; }

  // Applies `op` to each component, and puts the new nodes in one group.
  Lanes map(Mop op, std::initializer_list<const Lanes*> operands, u64 detail = 0);
  Lanes map(Mop op, const Lanes& a, u64 detail = 0) { return map(op, {&a}, detail); }
  Lanes map(Mop op, const Lanes& a, const Lanes& b, u64 detail = 0) {
    return map(op, {&a, &b}, detail);
  }
  // Converts 32-bit components to 16 bits.
  Lanes narrow(const Lanes& lanes);

  u32 new_group() { return ++groups_; }
  // Gives the same group for equal keys within one block.
  u32 group_for(u64 key);
  Ref node(Mop op, List<Ref> operands, u64 detail, u32 group, u32 result_bits);
  // Gives the node for a shader input. It is loaded once, outside loops, in a block that dominates
  // all its reads.
  Ref input(Mop op, u64 detail, u32 group);
  void weigh(Ref ref, u32 weight) { graph_.nodes[ref.node].weight = static_cast<u8>(weight); }

  u32 block() const { return size32(graph_.blocks) - 1; }
  u32 add_block(u32 dominator, u32 loop);
  // A node can be reused only while the region that made it is open.
  void open_region();
  void close_region();

 private:
  std::optional<Ref> fold(Mop op, std::span<Ref> operands, u64 detail);
  u32 outside_loops(u32 block) const;

  Graph& graph_;
  u32 origin_ = 0, bits_ = 32, groups_ = 0;
  bool is_precise_ = false;
  FlatMap<u32> known_, constants_, inputs_, keyed_groups_;  // values are an index plus one
  std::vector<u32> regions_{0}, region_of_block_;
  std::vector<bool> is_open_{true};
};

}  // namespace shale::cost
