// A loop becomes a block that `break` exits, with a block inside for each iteration that `continue`
// exits. Unrolling is peeling until the builder finds the next iteration unreachable. Should it
// not, the loop itself follows, so a wrong trip count could cost size but never change a result.
#include <algorithm>

#include "base/limits.h"
#include "opt/passes.h"
#include "opt/trip_count.h"

namespace shale::opt {
namespace {

using namespace ir;

bool asks_to_unroll(const Inst& inst) {
  return inst.op == Op::Loop && (inst[0].index() & raw(spv::LoopControl::Unroll)) != 0;
}

class Unroller {
 public:
  Unroller(Module& module, const Function& source)
      : source_(source),
        result_(source.blank()),
        builder_(module, result_, Builder::Mode::Optimize),
        copier_(builder_, source),
        counter_(module, copier_) {}

  bool run() {
    copy_range(0, source_.size());
    return changed_;
  }
  Function take_result() { return std::move(result_); }

 private:
  // A loop that is being peeled.
  struct Peeling {
    u32 loop;
    Label iteration;
  };

  void copy_range(u32 at, u32 end) {
    while (at < end) {
      const Inst& inst = source_.insts[at];
      ++work_;
      if (asks_to_unroll(inst)) {
        if (const std::optional<u32> trips = affordable_trips(at)) {
          at = unroll(at, *trips);
          continue;
        }
      } else if (const Peeling* peeling = continued_by(inst)) {
        builder_.exit(peeling->iteration, copier_[Values(edge_values(inst))]);
        at = copier_.after(at);
        continue;
      }
      at = copier_.copy(at);
    }
  }

  const Peeling* continued_by(const Inst& inst) const {
    if (inst.op != Op::Continue) return nullptr;
    const auto found = std::find_if(peeling_.rbegin(), peeling_.rend(),
                                    [&](const Peeling& p) { return p.loop == inst[0].index(); });
    return found == peeling_.rend() ? nullptr : &*found;
  }

  std::optional<u32> affordable_trips(u32 loop) {
    const u32 left = limits::kUnrollBudget - std::min(work_, limits::kUnrollBudget);
    if (builder_.depth() > limits::kControlFlowDepth / 2) return std::nullopt;
    return counter_.count(loop, left / (source_.end_of(loop) - loop));
  }

  // Runs one iteration from `values`, and leaves in them what the next one starts from.
  void peel(u32 loop, ValueVector& values) {
    const u32 continuing = source_.insts[loop].link(),
              repeat = source_.insts[continuing].link() - 1;
    peeling_.push_back({loop, builder_.begin_block()});
    copy_region(loop, values, continuing);
    peeling_.pop_back();
    const Values continued = builder_.end();
    if (!builder_.reachable()) return;
    copy_region(continuing, continued, repeat);
    values = copier_[Values(edge_values(source_.insts[repeat]))];
  }

  void copy_region(u32 marker, Values params, u32 end) {
    copier_.enter_region(marker);
    copy_range(copier_.bind_params(marker, params), end);
    copier_.leave_region();
  }

  void copy_remaining_loop(u32 loop, Values values) {
    const Inst& inst = source_.insts[loop];
    ValueVector operands(inst.operands().first(edge_prefix(inst)));
    operands.append(values);
    ValueVector next(builder_.begin_loop(operands));
    peel(loop, next);
    if (builder_.reachable()) builder_.continue_loop(builder_.innermost(), next);
    const Values continued = builder_.begin_continuing();
    if (builder_.reachable()) builder_.repeat(continued);
    builder_.end();
  }

  u32 unroll(u32 loop, u32 trips) {
    changed_ = true;
    ValueVector values = copier_[Values(edge_values(source_.insts[loop]))];
    builder_.set_loc(source_.insts[loop].loc);
    copier_.bind_label(loop, builder_.begin_block());
    for (u32 i = 0; i < trips && builder_.reachable(); ++i) peel(loop, values);
    if (builder_.reachable()) copy_remaining_loop(loop, values);
    return copier_.after(copier_.bind_params(source_.end_of(loop), builder_.end()) - 1);
  }

  const Function& source_;
  Function result_;
  Builder builder_;
  Copier copier_;
  TripCounter counter_;
  std::vector<Peeling> peeling_;
  u32 work_ = 0;
  bool changed_ = false;
};

}  // namespace

bool unroll_loops(Module& module, Function& function) {
  if (std::none_of(function.insts.begin(), function.insts.end(), asks_to_unroll)) return false;
  Unroller unroller(module, function);
  if (!unroller.run()) return false;
  function = unroller.take_result();
  return true;
}

}  // namespace shale::opt
