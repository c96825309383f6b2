#include "front/common/call_graph.h"

#include <cstdint>
#include <utility>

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
  if (states_.find(function_key(root)) != nullptr) return;
  states_[function_key(root)] = State::OnPath;
  // Each function on the current path, with the next of its calls to follow.
  std::vector<std::pair<const tree::Function*, u32>> path{{root, graph_.last_call_of(root)}};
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
      state = State::OnPath;
      on_first_call(site);
      path.emplace_back(site.callee, graph_.last_call_of(site.callee));
    }
  }
}

bool CallSearch::has_reached(const tree::Function& function) const {
  return states_.find(function_key(&function)) != nullptr;
}

}  // namespace shale::front
