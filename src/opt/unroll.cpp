// Loop unrolling. A loop becomes a block that `break` exits, with an inner block for each iteration
// that `continue` exits. Iterations are peeled until the builder finds the next one unreachable. If
// it is still reachable after the expected trip count, the loop itself follows, so a wrong count
// can cost size but never change a result.
#include <algorithm>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "analysis/pressure.h"
#include "base/limits.h"
#include "opt/passes.h"
#include "opt/trip_count.h"
#include "opt/unroll_choice.h"
#include "os/deep_stack.h"

namespace shale::opt {
namespace {

using namespace ir;

using analysis::Structure;

// Trip counts include the final exit test, so a loop whose body runs once has a count of 2.
constexpr u32 kShortTrips = 2;

class Unroller {
 public:
  // `too_large` lists the loops whose nests exceeded the budget in an earlier attempt.
  Unroller(const Context& context, const Function& source, const Structure& structure,
           std::span<const u32> too_large, bool shares_budget, const SmallLoops& small)
      : context_(context),
        source_(source),
        structure_(structure),
        reasons_(choose_unrolled(context, source, structure_, too_large, small.trips != 0)),
        result_(source.blank()),
        builder_(context.module, result_, context.optimizing(), source.size() * 2),
        copier_(builder_, source),
        counter_(context.module, source, structure_, &copier_),
        shares_budget_(shares_budget),
        small_(small) {}

  // Whether some loop is certain to be unrolled, without copying anything.
  bool has_work() {
    TripCounter counter(context_.module, source_, structure_);
    for (u32 at = 0; at < source_.size(); ++at) {
      if (reasons_[at] != UnrollReason::None && affordable_trips(counter, at)) return true;
    }
    return false;
  }

  Function run() {
    copy_range(0, source_.size());
    return std::move(result_);
  }

  // The outermost loops of the nests that ran out of budget. If there are any, the caller retries.
  std::span<const u32> too_large() const { return too_large_; }

  void remark_all() const {
    for (const u32 loop : unrolled_) remark(loop);
  }

 private:
  // A loop that is being peeled.
  struct Peeling {
    u32 loop;
    Label iteration;
  };
  // The outermost loop that is being unrolled without a hint, with the work and size at its start.
  struct Nest {
    u32 loop, work, size;
    bool is_too_large = false;
  };

  void copy_range(u32 at, u32 end) {
    while (at < end) {
      const Inst& inst = source_.insts[at];
      ++work_;
      if (reasons_[at] != UnrollReason::None) {
        if (const std::optional<u32> trips = affordable_trips(counter_, at)) {
          at = unroll(at, *trips);
          continue;
        }
        if (nest_ && !nest_->is_too_large && is_for_gain(at) &&
            counter_.count(at, most_trips(at, 0)))
          nest_->is_too_large = true;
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
    for (u32 level = peeling_.size(); level-- != 0;) {
      if (peeling_[level].loop == inst[0].index()) return &peeling_[level];
    }
    return nullptr;
  }

  u32 most_trips_if_small(u32 loop) const {
    u32 scalars = 1;
    for (u32 at = loop, end = source_.end_of(loop); at < end; ++at) {
      const Inst& inst = source_.insts[at];
      if (!is_marker(inst.op) && inst.op != Op::Param && inst.op != Op::CompositeExtract &&
          inst.op != Op::CompositeConstruct && inst.op != Op::VectorShuffle)
        scalars += analysis::scalars_in(context_.module.types, inst.type);
    }
    return std::min(small_.trips, small_.scalars / scalars);
  }

  // Whether the loop is unrolled because that folds code or frees an array, and not by a hint or
  // its size.
  bool is_for_gain(u32 loop) const {
    return reasons_[loop] == UnrollReason::Indexes || reasons_[loop] == UnrollReason::Folds;
  }

  // Code that folds away adds no instructions but still takes time, so work counts against the
  // budget too.
  u32 budget_spent() const {
    constexpr u32 kWorkPerInstruction = 4;
    if (!nest_) return spent_before_;
    return spent_before_ + std::max(result_.size() - std::min(nest_->size, result_.size()),
                                    (work_ - nest_->work) / kWorkPerInstruction);
  }

  u32 most_trips(u32 loop, u32 spent) const {
    const u32 size = source_.end_of(loop) - loop;
    const u32 left = limits::kUnrollBudget - std::min(work_, limits::kUnrollBudget);
    if (reasons_[loop] == UnrollReason::Asked) return left / size;
    if (reasons_[loop] == UnrollReason::Small)
      return std::min(left / size, std::max(most_trips_if_small(loop) + 1, kShortTrips));
    const u32 budget = context_.options.unroll_budget;
    const u32 affordable = std::min(left, budget - std::min(spent, budget)) / size;
    if (reasons_[loop] == UnrollReason::Folds) return affordable;
    // For size, the extra copies must not outweigh the counter, the test and the markers that go
    // away.
    constexpr u32 kOverhead = 14;
    const u32 worthwhile = reasons_[loop] == UnrollReason::Short ? 0
                           : context_.options.for_size
                               ? 1 + size / std::max(size - std::min(size, kOverhead), 1U)
                               : affordable;
    return std::min(affordable, std::max(worthwhile, kShortTrips));
  }

  std::optional<u32> affordable_trips(TripCounter& counter, u32 loop) const {
    if (builder_.depth() > limits::kControlFlowDepth / 2) return std::nullopt;
    const u32 most = most_trips(loop, budget_spent()), asked = asked_trips(source_.insts[loop]);
    const std::optional<u32> trips = counter.count(loop, most);
    const bool peels =
        !trips && reasons_[loop] == UnrollReason::Asked && asked != 0 && asked <= most;
    return peels ? asked : trips;
  }

  void remark(u32 loop) const {
    const std::string_view why[] = {"",
                                    "its body runs at most once",
                                    "the indices of a local array become constants",
                                    "all that it computes is constant",
                                    "it is marked so",
                                    small_.why};
    context_.done(source_.insts[loop].loc, "unroll", [&] {
      return formatted("this loop was unrolled, because {}", why[raw(reasons_[loop])]);
    });
  }

  // Copies one iteration that starts with `values`, and replaces them by the next iteration's.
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
    if (asked_trips(inst) != 0) operands = {Value::literal(0)};
    operands.append(values);
    ValueVector next(builder_.begin_loop(operands));
    peel(loop, next);
    if (builder_.reachable()) builder_.continue_loop(builder_.innermost(), next);
    const Values continued = builder_.begin_continuing();
    if (builder_.reachable()) builder_.repeat(continued);
    builder_.end();
  }

  void finish_nest() {
    if (nest_->is_too_large) {
      too_large_.push_back(nest_->loop);
    } else if (shares_budget_) {
      spent_before_ = budget_spent();
    }
    nest_.reset();
  }

  u32 unroll(u32 loop, u32 trips) {
    allow_depth(size32(peeling_));
    if (context_.options.remarks) unrolled_.push_back(loop);
    const bool starts_nest = !nest_ && is_for_gain(loop) && trips > kShortTrips;
    if (starts_nest) nest_ = Nest{loop, work_, result_.size()};
    ValueVector values = copier_[Values(edge_values(source_.insts[loop]))];
    builder_.set_loc(source_.insts[loop].loc);
    copier_.bind_label(loop, builder_.begin_block());
    for (u32 i = 0; i < trips && builder_.reachable(); ++i) peel(loop, values);
    if (builder_.reachable()) copy_remaining_loop(loop, values);
    if (starts_nest) finish_nest();
    return copier_.after(copier_.bind_params(source_.end_of(loop), builder_.end()) - 1);
  }

  const Context& context_;
  const Function& source_;
  const Structure& structure_;
  std::vector<UnrollReason> reasons_;
  Function result_;
  Builder builder_;
  Copier copier_;
  TripCounter counter_;
  SmallVector<Peeling> peeling_;
  u32 work_ = 0;
  bool shares_budget_;
  const SmallLoops& small_;
  u32 spent_before_ = 0;  // by earlier nests, if they share the budget
  std::optional<Nest> nest_;
  std::vector<u32> too_large_, unrolled_;
};

bool may_have_counted_loop(Module& module, const Function& function, const Structure& structure) {
  TripCounter counter(module, function, structure);
  for (u32 at = 0, size = function.size(); at < size; ++at) {
    const Inst& inst = function.insts[at];
    if (inst.op == Op::Loop && (asked_trips(inst) != 0 || counter.may_count(at))) return true;
  }
  return false;
}

// Unrolling half a nest gains nothing. So if a nest runs out of budget, the function is unrolled
// again with that nest's outermost loop left rolled. Each attempt thus starts one level deeper.
bool unroll_within_budget(const Context& context, Function& function, bool shares_budget,
                          const SmallLoops& small = {}) {
  constexpr int kMostAttempts = 6;
  if (!contains(function, Op::Loop)) return false;
  const Structure structure(function);
  if (!may_have_counted_loop(context.module, function, structure)) return false;
  std::vector<u32> too_large;
  for (int attempt = 1;; ++attempt) {
    Unroller unroller(context, function, structure, too_large, shares_budget, small);
    if (!unroller.has_work()) return false;
    Function result = unroller.run();
    if (unroller.too_large().empty() || attempt == kMostAttempts) {
      unroller.remark_all();
      function = std::move(result);
      return true;
    }
    too_large.insert(too_large.end(), unroller.too_large().begin(), unroller.too_large().end());
  }
}

}  // namespace

bool unroll_loops(const Context& context, Function& function) {
  return unroll_within_budget(context, function, false);
}

bool unroll_small_loops(const Context& context, Function& function, const SmallLoops& small) {
  return unroll_within_budget(context, function, false, small);
}

bool unroll_loops_again(const Context& context, Function& function) {
  return unroll_within_budget(context, function, true);
}

}  // namespace shale::opt
