// Which function calls which, and the search that finds reachable functions and recursion.
#pragma once

#include <functional>
#include <vector>

#include "base/hash.h"
#include "front/common/tree.h"

namespace shale::front {

struct CallSite {
  const tree::Function* callee;
  Loc loc;
};

// A side table of the calls that the checker has seen. A null caller stands for the initializers of
// global variables.
class CallGraph {
 public:
  void add_call(const tree::Function* caller, const tree::Function& callee, Loc loc);

 private:
  friend class CallSearch;
  static constexpr u32 kNoEdge = ~u32{0};

  struct Edge {
    CallSite site;
    u32 previous;  // index of the same caller's previous call, or kNoEdge
  };

  u32 last_call_of(const tree::Function* caller) const;

  std::vector<Edge> edges_;
  FlatMap<u32> last_calls_;  // by caller: an index into `edges_`, plus one
};

// A depth-first search of a call graph. It remembers what it has visited, so that searches from
// several roots enter each function once. It uses no recursion, since call chains can be very long.
class CallSearch {
 public:
  using Handler = std::function<void(const CallSite&)>;

  explicit CallSearch(const CallGraph& graph) : graph_(graph) {}

  // Follows the calls of `root`, last call first, unless `root` has been reached already.
  // `on_first_call` runs before a function is entered, and may add that function's calls to the
  // graph. `on_recursion` runs for each call that closes a cycle.
  void search_from(const tree::Function* root, const Handler& on_first_call,
                   const Handler& on_recursion);
  bool has_reached(const tree::Function& function) const;

 private:
  enum class State : u8 { Unvisited, OnPath, Finished };

  const CallGraph& graph_;
  FlatMap<State> states_;  // by function
};

}  // namespace shale::front
