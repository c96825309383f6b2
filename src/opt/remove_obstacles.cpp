// Runs the ordinary passes on the slice of the obstacles (analysis/slice.h). The variables and
// loops outside the slice are pinned meanwhile, and the passes leave pinned ones alone. If the
// narrow slice is not enough, the wide one is tried, and then the whole module.
#include "opt/remove_obstacles.h"

#include <algorithm>
#include <utility>

#include "analysis/slice.h"
#include "ir/rearrange.h"
#include "opt/nonuniform.h"
#include "opt/passes.h"

namespace shale::opt {
namespace {

using namespace ir;
using analysis::Obstacle;
using analysis::Slice;
using analysis::SliceWidth;

constexpr SliceWidth kSliceWidths[] = {SliceWidth::Narrow, SliceWidth::Wide,
                                       SliceWidth::Everything};

class ObstacleRemover {
 public:
  ObstacleRemover(Module& module, Diagnostics& diagnostics, ObstacleFinder find,
                  std::vector<Obstacle> obstacles)
      : module_(module),
        context_{module, options_, diagnostics, nullptr, has_descriptor_arrays(module)},
        find_(find),
        obstacles_(std::move(obstacles)) {}

  // Returns false if a required obstacle remains, which legalization will report as an error.
  bool remove_required() {
    return std::ranges::any_of(kSliceWidths, [&](SliceWidth width) { return remove(width); });
  }

  // A single remaining optional obstacle still needs the device feature, so the code is restored
  // unless all of them can be removed.
  void remove_optional() {
    includes_optional_ = true;
    if (is_done()) return;
    FunctionList original = module_.functions;
    for (const SliceWidth width : kSliceWidths) {
      if (remove(width)) return;
    }
    module_.functions = std::move(original);
  }

 private:
  using Transform = bool (ObstacleRemover::*)(const Slice& slice);

  bool counts(const Obstacle& obstacle) const {
    return includes_optional_ || !obstacle.is_optional;
  }
  bool is_done() const {
    return std::ranges::none_of(obstacles_, [&](const Obstacle& each) { return counts(each); });
  }

  // Each round applies the first transform that changes something. The least destructive transforms
  // come first, and they often shrink the slice that the later ones work on.
  bool remove(SliceWidth width) {
    static constexpr Transform kTransforms[] = {
        &ObstacleRemover::promote, &ObstacleRemover::inline_functions, &ObstacleRemover::unroll,
        &ObstacleRemover::forward};
    constexpr int kMostRounds = 24;
    for (int round = 0; round < kMostRounds && !is_done(); ++round) {
      std::vector<Obstacle> wanted = obstacles_;
      std::erase_if(wanted, [&](const Obstacle& each) { return !counts(each); });
      const Slice slice = analysis::slice_of(module_, wanted, width);
      if (std::ranges::none_of(kTransforms, [&](Transform each) { return (this->*each)(slice); }))
        break;
      obstacles_ = find_(module_);
    }
    return is_done();
  }

  // Runs `passes` on a copy of each function in the slice, with everything outside the slice
  // pinned. The copy is kept only if `passes` returns true, so that the slice's indices stay valid
  // if nothing changed.
  template <class Passes>
  bool transform_functions(const Slice& slice, Passes passes) {
    bool changed = false;
    for (u32 index = 0; index < module_.functions.size(); ++index) {
      if (slice.insts[index].empty()) continue;
      Function function = copy_of(module_.functions[index]);
      for (u32 at = 0; at < function.size(); ++at) {
        Inst& inst = function.insts[at];
        if ((inst.op == Op::Variable || inst.op == Op::Loop) && !slice.has(index, at))
          inst.flags |= flag::kPinned;
      }
      if (!passes(function)) continue;
      for (Inst& inst : function.insts) inst.flags &= static_cast<u16>(~flag::kPinned);
      module_.functions[index] = std::move(function);
      changed = true;
    }
    return changed;
  }

  bool promote(const Slice& slice) {
    return transform_functions(slice, [&](Function& function) {
      const u32 size = function.size();
      bool changed = promote_variables(context_, function) || split_variables(context_, function);
      changed = propagate_constants(context_, function) || changed;
      simplify_function(context_, function);
      remove_dead_code(context_, function);
      return changed || function.size() < size;
    });
  }

  bool inline_functions(const Slice& slice) {
    return inline_as_written(module_, slice.inlined, slice.globals);
  }

  bool unroll(const Slice& slice) {
    return transform_functions(
        slice, [&](Function& function) { return unroll_loops(context_, function); });
  }

  // A variable of an inline SPIR-V type cannot be promoted, but its loads can be forwarded.
  bool forward(const Slice& slice) {
    return transform_functions(slice, [&](Function& function) {
      const bool has_candidate = std::ranges::any_of(function.insts, [&](const Inst& inst) {
        return inst.op == Op::Variable && !inst.has(flag::kPinned);
      });
      return has_candidate && forward_memory(context_, function);
    });
  }

  Module& module_;
  const Options options_;
  const Context context_;
  ObstacleFinder find_;
  std::vector<Obstacle> obstacles_;
  bool includes_optional_ = false;
};

}  // namespace

void remove_obstacles(Module& module, Diagnostics& diagnostics, ObstacleFinder find) {
  std::vector<Obstacle> obstacles = find(module);
  if (obstacles.empty()) return;
  note_module_facts(module);
  keep_distance_capabilities(module);
  ObstacleRemover remover(module, diagnostics, find, std::move(obstacles));
  if (remover.remove_required()) remover.remove_optional();
}

}  // namespace shale::opt
