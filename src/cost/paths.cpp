// Finds the shortest and the longest path through the blocks.
#include <algorithm>
#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "cost/cycles.h"

namespace shale::cost {
namespace {

// Finds the shortest or the longest path from the start to the end of each block, in one pass over
// the blocks. A loop's iterations are added on the edges that leave it.
class Walk {
 public:
  Walk(const Graph& graph, std::span<const Load> blocks, std::span<const std::optional<u32>> starts,
       const std::function<double(const Load&)>& weigh, bool is_longest)
      : iterations(graph.loops.size()),
        graph_(graph),
        starts_(starts),
        is_longest_(is_longest),
        ends_(blocks.size()),
        tests_(graph.loops.size(), kNone) {
    std::vector<Load> at_header(graph.loops.size());
    for (u32 index = 0; index < graph.edges.size(); ++index) note_exit(index);
    ends_[0] = blocks[0];
    for (u32 index = 1; index < blocks.size(); ++index) {
      std::optional<Load>& best = ends_[index];
      for (const u32 edge : graph.blocks[index].edges_in) {
        const std::optional<Load> own = arriving_by(edge);
        if (own && (!best || (weigh(*own) > weigh(*best)) == is_longest)) best = own;
      }
      if (!best) continue;
      const u32 loop = graph.blocks[index].loop;
      if (loop != kNone && graph.loops[loop].header == index) at_header[loop] = *best;
      *best += blocks[index];
      if (loop != kNone && graph.loops[loop].last == index)
        (iterations[loop] = *best) += at_header[loop] * -1;
    }
  }

  Load result() const { return ends_.back().value_or(Load()); }

  std::vector<Load> iterations;

 private:
  template <class Visit>
  void for_each_loop_left(const Edge& edge, Visit visit) const {
    for (u32 loop = graph_.blocks[edge.from].loop;
         loop != kNone && edge.to > graph_.loops[loop].last; loop = graph_.loops[loop].parent)
      visit(loop);
  }

  // A counted loop's first exit is assumed to be the test of its counter.
  void note_exit(u32 index) {
    for_each_loop_left(graph_.edges[index],
                       [&](u32 loop) { tests_[loop] = std::min(tests_[loop], index); });
  }

  std::optional<Load> arriving_by(u32 index) const {
    const Edge& edge = graph_.edges[index];
    std::optional<Load> load = edge.from < edge.to ? ends_[edge.from] : std::nullopt;
    if (!load) return load;
    for_each_loop_left(edge, [&](u32 loop) {
      if (!starts_[loop] || (!is_longest_ && tests_[loop] != index)) return;
      // The last pass through the header only reaches the counter's test, so any other exit is
      // taken an iteration earlier.
      const u32 unfinished = tests_[loop] == index ? 1 : 2;
      *load += iterations[loop] * (*starts_[loop] - std::min(*starts_[loop], unfinished));
    });
    return load;
  }

  const Graph& graph_;
  std::span<const std::optional<u32>> starts_;
  bool is_longest_;
  std::vector<std::optional<Load>> ends_;
  std::vector<u32> tests_;  // by loop: the edge of its first exit
};

}  // namespace

Paths find_paths(const Graph& graph, std::span<const Load> blocks,
                 std::span<const std::optional<u32>> starts,
                 const std::function<double(const Load&)>& weigh) {
  Walk longest(graph, blocks, starts, weigh, true);
  Paths paths{{},
              Walk(graph, blocks, starts, weigh, false).result(),
              longest.result(),
              std::move(longest.iterations)};
  for (const Load& block : blocks) paths.total += block;
  if (!std::ranges::all_of(starts,
                           [](const std::optional<u32>& start) { return start.has_value(); }))
    paths.longest.reset();
  return paths;
}

}  // namespace shale::cost
