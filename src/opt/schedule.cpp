// Sinks instructions towards their uses to lower register pressure. The new order is built from the
// end. An instruction keeps its place, unless it can move to just before its first use without
// making more values live in between.
#include <algorithm>
#include <utility>
#include <vector>

#include "analysis/pressure.h"
#include "ir/marks.h"
#include "ir/properties.h"
#include "ir/rearrange.h"
#include "opt/passes.h"

namespace shale::opt {
namespace {

using namespace ir;

class Sinker {
 public:
  Sinker(const Module& module, const Function& function)
      : module_(module),
        function_(function),
        size_(function.size()),
        facts_(size_ + 1),
        pressure_(module, function) {
    u32 stretch = 0;
    for (u32 at = size_; at-- != 0;) {
      const Inst& inst = function.insts[at];
      const Effect effect = traits(inst.op).effect;
      Facts& facts = facts_[at];
      const bool is_free = is_pure(module, function, inst);
      const bool is_plain_read =
          !is_free && effect == Effect::Reads && !is_volatile(module, function, inst);
      facts.freedom = is_free ? Freedom::Anywhere
                      : (inst.op == Op::Load && is_plain_read) || takes_derivatives(inst.op)
                          ? Freedom::InStretch
                          : Freedom::None;
      if (facts.freedom == Freedom::None && !is_plain_read) ++stretch;
      facts.stretch = stretch;
      facts.uses_left = facts.uses;
      // A value that other lanes read must not sink into a branch. Shaders compute texture
      // coordinates before a branch so that the lanes which skip it still have them for
      // derivatives. The same holds for a cooperative matrix, which all lanes work on together.
      const bool is_shared = facts.is_read_by_others || effect == Effect::Convergent ||
                             (is_free && module.types[inst.type].is(TypeKind::CooperativeMatrix));
      if (is_shared) facts.freedom = std::min(facts.freedom, Freedom::InStretch);
      for (const Value operand : inst.operands()) {
        Facts& used = facts_[operand.row(size_)];
        ++used.uses;
        used.last_use = std::max(used.last_use, at);
        used.is_read_by_others |= is_shared;
      }
    }
    order_.reserve(size_);
  }

  u32 peak() const { return pressure_.peak(); }

  // Gives the new order, or an empty one if more than `most` scalars would be live.
  std::vector<u32> run(u32 most) {
    regions_.push_back({function_.size(), 0});
    for (here_ = function_.size(); here_-- != 0;) {
      const Inst& inst = function_.insts[here_];
      if (facts_[here_].is_placed) continue;
      if (peak() > most) return {};
      place(here_);
      if (inst.op == Op::End) {
        const bool is_loop = function_.insts[inst.link()].op == Op::Loop;
        regions_.push_back({here_, is_loop ? inst.link() : regions_.back().loop, size32(waiting_)});
      } else if (divides_construct(inst.op)) {
        regions_.back().end = here_;
      } else if (opens_construct(inst.op)) {
        for (; waiting_.size() > regions_.back().first_waiting; waiting_.pop_back())
          ready_.push_back(waiting_.back());
        regions_.pop_back();
      }
      // Nothing may stand before a Param or the marker that starts a region.
      const bool has_room =
          inst.op != Op::Param && (!is_marker(inst.op) || opens_construct(inst.op));
      while (!ready_.empty()) {
        const u32 at = ready_.back();
        ready_.pop_back();
        if (facts_[at].is_placed) continue;
        if (!has_room || !can_stand_here(at)) {
          waiting_.push_back(at);
        } else if (sinks_for_free(at)) {
          place(at);
        }
      }
    }
    if (peak() > most) return {};
    std::ranges::reverse(order_);
    return std::move(order_);
  }

 private:
  // How far an instruction may sink. InStretch keeps it within its Facts::stretch.
  enum class Freedom : u8 { None, InStretch, Anywhere };
  struct Facts {
    u32 stretch = 0;  // numbers the runs of code between stores, markers and wave operations
    u32 uses = 0, uses_left = 0, last_use = 0;
    u32 uses_here = 0;  // by the instruction that `sinks_for_free` is looking at
    Freedom freedom = Freedom::None;
    bool is_placed = false;
    bool is_read_by_others = false;  // other lanes read its value
  };
  struct Region {
    u32 end;
    u32 loop;  // the opener of the innermost loop around it
    u32 first_waiting = 0;
  };

  void place(u32 at) {
    facts_[at].is_placed = true;
    order_.push_back(at);
    pressure_.pass(at);
    for (const Value operand : function_.insts[at].operands()) {
      Facts& used = facts_[operand.row(size_)];
      used.last_use = std::max(used.last_use, here_);
      if (--used.uses_left == 0 && used.freedom != Freedom::None) ready_.push_back(operand.index());
    }
  }

  bool can_stand_here(u32 at) const {
    if (facts_[at].freedom == Freedom::None) return false;
    if (facts_[at].freedom == Freedom::InStretch && facts_[at].stretch != facts_[here_].stretch)
      return false;
    return facts_[at].last_use < regions_.back().end && at >= regions_.back().loop;
  }

  // Whether sinking `at` to here keeps pressure the same or lower. Instructions that only `at` uses
  // count as part of it, because they would sink with it.
  bool sinks_for_free(u32 at) {
    constexpr u32 kMostFollowers = 24;
    SmallVector<u32, kMostFollowers> tree{at};
    u32 inputs = 0;
    for (u32 i = 0; i < tree.size(); ++i) {
      const Values operands = function_.insts[tree[i]].operands();
      for (const Value operand : operands) ++facts_[operand.row(size_)].uses_here;
      for (const Value operand : operands) {
        Facts& used = facts_[operand.row(size_)];
        const u32 uses = std::exchange(used.uses_here, 0);
        if (uses == 0 || !operand.is_local() || used.uses_left != used.uses) continue;
        const bool follows =
            used.uses == uses && can_stand_here(operand.index()) && tree.size() < kMostFollowers;
        if (follows) {
          tree.push_back(operand.index());
        } else {
          inputs += analysis::scalars_in(module_.types, function_[operand].type);
        }
      }
    }
    return inputs <= analysis::scalars_in(module_.types, function_.insts[at].type);
  }

  const Module& module_;
  const Function& function_;
  u32 size_;
  std::vector<Facts> facts_;
  analysis::Pressure pressure_;
  SmallVector<Region> regions_;
  std::vector<u32> order_;
  SmallVector<u32, 32> ready_;
  SmallVector<u32, 32> waiting_;  // ready, but unable to enter the current construct
  u32 here_ = 0;
};

}  // namespace

bool schedule(const Context& context, Function& function) {
  if (function.size() < kHarmlessPressure) return false;
  const u32 before = analysis::peak_pressure(context.module, function);
  if (before <= kHarmlessPressure) return false;
  Sinker sinker(context.module, function);
  const std::vector<u32> order = sinker.run(before - before / 4);
  if (order.empty()) return false;
  context.done(Loc::None, "pressure", [&] {
    return formatted(
        "work in '{}' was moved to its uses, which takes the most scalars live at once from {} to "
        "{}",
        function.name, before, sinker.peak());
  });
  rearrange(function, order);
  return true;
}

}  // namespace shale::opt
