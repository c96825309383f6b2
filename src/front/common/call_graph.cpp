#include "front/common/call_graph.h"

#include <cstdint>

#include "base/small_vector.h"

namespace shale::front {
namespace {

u64 function_key(const tree::Function* function) {
  return reinterpret_cast<std::uintptr_t>(function);
}

}  // namespace

void CallGraph::add_call(const tree::Function* caller, const tree::Function& callee, Loc loc) {
  u32& last = last_calls_[function_key(caller)];
  edges_.push_back({{&callee, loc}, last == 0 ? kNoEdge : last - 1});
  last = size32(edges_);
}

u32 CallGraph::last_call_of(const tree::Function* caller) const {
  const u32* last = last_calls_.find(function_key(caller));
  return last == nullptr ? kNoEdge : *last - 1;
}

void CallSearch::search_from(const tree::Function* root, const Handler& on_first_call,
                             const Handler& on_recursion) {
  // A function on the current path, with the next of its calls to follow.
  struct Step {
    const tree::Function* caller;
    u32 next_edge;
  };
  SmallVector<Step, 16> path;
  // A function without calls is finished at once, which saves looking up its state again.
  const auto enter = [&](const tree::Function* function) {
    const u32 last_call = graph_.last_call_of(function);
    if (last_call == CallGraph::kNoEdge) return State::Finished;
    path.push_back({function, last_call});
    return State::OnPath;
  };
  if (State& state = states_[function_key(root)]; state == State::Unvisited) state = enter(root);
  while (!path.empty()) {
    auto& [caller, next_edge] = path.back();
    if (next_edge == CallGraph::kNoEdge) {
      states_[function_key(caller)] = State::Finished;
      path.pop_back();
      continue;
    }
    // A copy, because a handler may add edges.
    const auto [site, previous] = graph_.edges_[next_edge];
    next_edge = previous;
    State& state = states_[function_key(site.callee)];
    if (state == State::OnPath) {
      on_recursion(site);
    } else if (state == State::Unvisited) {
      on_first_call(site);
      state = enter(site.callee);
    }
  }
}

bool CallSearch::has_reached(const tree::Function& function) const {
  return states_.find(function_key(&function)) != nullptr;
}

}  // namespace shale::front
