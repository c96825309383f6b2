#include "exec/pipelines/work_group.h"

#include <algorithm>
#include <string>
#include <utility>
#include <variant>

namespace shale::exec {

WorkGroup::WorkGroup(Run& run, u32 stage, ThreadResults& results, u32 wave_count)
    : program_(run.programs[stage]),
      reverses_(run.settings.reverses),
      shared_memory_(program_, wave_count) {
  for (u32 index = 0; index < wave_count; ++index)
    waves_.emplace_back(run, stage, results, GroupMembership{&shared_memory_, index});
}

void WorkGroup::run() {
  shared_memory_.reset();
  do {
    requests_.assign(waves_.size(), YieldRequest{});
    run_until_all_wait();
  } while (open_barrier());
}

void WorkGroup::run_until_all_wait() {
  const auto can_run = [](const WaveRequest& request) {
    return std::holds_alternative<YieldRequest>(request);
  };
  while (std::ranges::any_of(requests_, can_run)) {
    for (size_t turn = 0; turn < waves_.size(); ++turn) {
      const size_t i = reverses_ ? waves_.size() - 1 - turn : turn;
      if (!can_run(requests_[i])) continue;
      requests_[i] = waves_[i].resume();
      const auto* barrier = std::get_if<BarrierRequest>(&requests_[i]);
      if (barrier != nullptr && barrier->absent.any())
        report_divergence(i, barrier->arrived.lowest(),
                          {Loc::None, waves_[i].reporter().describe_lane(barrier->absent.lowest()) +
                                          " does not"});
    }
  }
}

bool WorkGroup::open_barrier() {
  const auto barrier_of = [&](size_t wave) {
    return std::get_if<BarrierRequest>(&requests_[wave]);
  };
  size_t first = 0;
  while (first < waves_.size() && barrier_of(first) == nullptr) ++first;
  if (first == waves_.size()) return false;
  for (size_t i = 0; i < waves_.size(); ++i) {
    const BarrierRequest* own = barrier_of(i);
    if (own != nullptr && own->meets(*barrier_of(first))) continue;
    std::string note = waves_[i].reporter().describe_lane(0);
    note += own != nullptr ? " waits here instead" : " has finished";
    report_divergence(
        first, 0, {own != nullptr ? program_.sites[own->site].loc : Loc::None, std::move(note)});
  }
  shared_memory_.pass_group_barrier();
  return true;
}

void WorkGroup::report_divergence(size_t wave, u32 lane, Report::Note note) {
  waves_[wave].reporter().stop(
      Fault::DivergentBarrier, lane,
      "this barrier is under divergence: not every invocation of the work group reaches it",
      std::move(note));
}

}  // namespace shale::exec
