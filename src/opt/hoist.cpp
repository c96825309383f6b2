// Two passes that move instructions out of a construct to just before it: loop-invariant code
// motion, and the merging of equal instructions in different branches. Both move only what is safe
// to run speculatively.
#include <algorithm>
#include <numeric>
#include <vector>

#include "analysis/pressure.h"
#include "analysis/structure.h"
#include "ir/properties.h"
#include "ir/rearrange.h"
#include "ir/value_numbers.h"
#include "opt/passes.h"

namespace shale::opt {
namespace {

using namespace ir;
using analysis::Structure;

// Records the moves. An instruction's place is its own index, or the index of the opener that it
// was moved in front of.
class Places {
 public:
  explicit Places(const Function& function) : places_(function.size()) {
    std::iota(places_.begin(), places_.end(), 0);
  }

  u32 operator[](u32 at) const { return places_[at]; }
  bool is_before(Value value, u32 opener) const {
    return !value.is_local() || places_[value.index()] <= opener;
  }
  void move(u32 at, u32 opener) {
    if (places_[at] == at && opener < at) moved_.push_back(at);
    places_[at] = std::min(places_[at], opener);
    has_moved_ = true;
  }

  bool apply(Function& function) {
    if (!has_moved_) return false;
    std::vector<u32> order;
    order.reserve(function.size());
    std::ranges::sort(moved_, {}, [&](u32 at) { return pair_key(places_[at], at); });
    auto next = moved_.begin();
    for (u32 at = 0; at < function.size(); ++at) {
      for (; next != moved_.end() && places_[*next] == at; ++next) order.push_back(*next);
      if (places_[at] == at) order.push_back(at);
    }
    rearrange(function, order);
    return true;
  }

 private:
  std::vector<u32> places_, moved_;
  bool has_moved_ = false;
};

// Gives the opener in front of which `first` must stand to be visible at `later`. Gives `first` if
// it is visible already.
u32 common_place(const Function& function, const Structure& structure, u32 first, u32 later) {
  for (u32 opener = structure.parent(first); opener != Structure::kNone;
       opener = structure.parent(opener)) {
    u32 region_end = opener;
    while (region_end <= first) region_end = function.insts[region_end].link();
    if (later < region_end) break;
    first = opener;
  }
  return first;
}

}  // namespace

bool hoist_invariants(const Context& context, Function& function) {
  if (!contains(function, Op::Loop)) return false;
  const Module& module = context.module;
  std::vector<u32> uses;
  Places places(function);
  SmallVector<u32, 16> open;
  for (u32 at = 0, size = function.size(); at < size; ++at) {
    const Inst& inst = function.insts[at];
    if (has_role(inst.op, role::kMarker | role::kParam)) {
      if (opens_construct(inst.op)) open.push_back(at);
      if (inst.op == Op::End) open.pop_back();
      continue;
    }
    for (u32 level = open.size(); level != 0 && function.insts[open[level - 1]].op == Op::Loop;
         --level) {
      const u32 loop = open[level - 1];
      if (!std::ranges::all_of(inst.operands(),
                               [&](Value operand) { return places.is_before(operand, loop); }) ||
          !speculation_cost(module, function, inst))
        break;
      if (uses.empty()) uses = analysis::count_uses(function);
      // Hoisting must not raise register pressure: the operands that die must outweigh the result.
      u32 freed = 0;
      for (const Value& operand : inst.operands()) {
        if (operand.is_local() &&
            uses[operand.index()] == std::ranges::count(inst.operands(), operand) &&
            &*std::ranges::find(inst.operands(), operand) == &operand)
          freed += analysis::scalars_in(module.types, function[operand].type);
      }
      if (freed == 0 || freed < analysis::scalars_in(module.types, inst.type)) break;
      places.move(at, loop);
      context.done(inst.loc, "hoist",
                   [] { return "this was moved out of its loop, where it does not change"; });
    }
  }
  return places.apply(function);
}

bool share_values(const Context& context, Function& function) {
  if (!contains(function, Op::End)) return false;
  const Structure structure(function);
  Places places(function);
  ValueNumbers numbers(function.size());
  std::vector<Value> replacements(function.size());
  for (u32 at = 0; at < function.size(); ++at) {
    const Inst& inst = function.insts[at];
    for (Value& operand : inst.operands()) {
      if (operand.is_local() && replacements[operand.index()])
        operand = replacements[operand.index()];
    }
    if (!speculation_cost(context.module, function, inst)) continue;
    const u32 hash = ValueNumbers::hash(inst.op, inst.type, inst.operands());
    if (const Value equal =
            numbers.find(function, hash, inst.op, inst.type, inst.flags, inst.operands())) {
      const u32 place = common_place(function, structure, places[equal.index()], at);
      if (std::ranges::all_of(inst.operands(),
                              [&](Value operand) { return places.is_before(operand, place); })) {
        places.move(equal.index(), place);
        replacements[at] = equal;
        continue;
      }
    }
    numbers.add(hash, Value::local(at));
  }
  return places.apply(function);
}

}  // namespace shale::opt
