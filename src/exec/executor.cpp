// Binds a job to a pipeline, spreads the work over threads, and merges their results.
#include <algorithm>
#include <atomic>
#include <functional>
#include <future>
#include <iterator>
#include <utility>

#include "exec/pipelines/pipelines.h"
#include "job/numbers.h"

namespace shale::exec {
namespace {

// Merges the `list` member of all threads' results, sorted by unit. Items from units after
// `last_unit` are dropped.
template <class T>
std::vector<T> in_order(std::vector<ThreadResults>& all,
                        ThreadResults::ByUnit<T> ThreadResults::*list, u64 last_unit) {
  ThreadResults::ByUnit<T> merged;
  for (ThreadResults& results : all) std::ranges::move(results.*list, std::back_inserter(merged));
  std::ranges::stable_sort(merged, {}, &std::pair<u64, T>::first);
  std::vector<T> items;
  for (auto& [unit, item] : merged) {
    if (unit <= last_unit) items.push_back(std::move(item));
  }
  return items;
}

void merge_results(std::vector<ThreadResults>& all, u64 last_unit, Outcome& outcome) {
  FlatMap<bool> seen;
  for (auto& [key, report] : in_order(all, &ThreadResults::reports, last_unit)) {
    if (!std::exchange(seen[key], true)) outcome.reports.push_back(std::move(report));
  }
  for (const std::string& text : in_order(all, &ThreadResults::printed, last_unit))
    outcome.printed += text;
  std::ranges::move(in_order(all, &ThreadResults::trace, last_unit),
                    std::back_inserter(outcome.trace));
  outcome.reached.assign(all[0].reached.size(), false);
  for (const ThreadResults& results : all) {
    outcome.steps += results.steps;
    outcome.lost_stores += results.lost_stores;
    outcome.has_undefined_math = outcome.has_undefined_math || results.has_undefined_math;
    outcome.longest_wave = std::max(outcome.longest_wave, results.longest_wave);
    outcome.trace_is_cut = outcome.trace_is_cut || results.trace_is_cut;
    for (size_t i = 0; i < results.reached.size(); ++i)
      outcome.reached[i] = outcome.reached[i] || results.reached[i] != 0;
  }
}

}  // namespace

bool Outcome::has_fault() const { return !std::ranges::all_of(reports, &Report::is_warning); }

Run::Run(Job& given_job, const Settings& given_settings, std::span<const Program> given_programs)
    : job(given_job), settings(given_settings), programs(given_programs) {
  if (job.resources.size() >= address::kMostElements)
    throw Refusal::limit("a job with this many resources cannot be run");
  for (Resource& resource : job.resources) memories.push_back({&resource.bytes, &resource});
  for (const Reference& reference : job.references)
    store_bits(&job.resources[reference.resource].bytes[reference.offset], Scalar::U64,
               pair_key(address::of_resource(reference.target), 0));
  for (const Program& program : programs) {
    check_bindings(job, *program.interface);
    descriptors.emplace_back();
    for (const Descriptor& descriptor : program.interface->descriptors) {
      const Binding& binding = *find_binding(job, descriptor);
      BoundDescriptor& added = descriptors.back().emplace_back();
      for (const u32 resource : binding.resources) added.memories.push_back(&memories[resource]);
      if (binding.sampler) added.sampler = &job.samplers[*binding.sampler];
    }
  }
}

bool run_units(Run& run, u32 stage, u64 count,
               const std::function<Worker(ThreadResults&)>& make_worker) {
  // Two cases need a single thread: a comparison updates `Memory::origins`, which is not
  // thread-safe, and some shaders' results depend on the order of their atomics.
  const bool is_serial = run.settings.compares || run.programs[stage].depends_on_order;
  std::vector<ThreadResults> all(
      is_serial ? 1 : std::clamp<u64>(count, 1, std::max(run.settings.threads, 1U)));
  std::atomic<u64> next = 0, last = count;
  const auto work = [&](ThreadResults& results) {
    results.reached.resize(run.programs[stage].sites.size());
    const Worker worker = make_worker(results);
    try {
      while ((results.unit = next++) < last)
        worker(run.settings.reverses ? count - 1 - results.unit : results.unit);
    } catch (const RunStopped&) {
      // Lower `last` to this unit, unless another thread has stopped at an earlier one.
      for (u64 seen = last; results.unit < seen && !last.compare_exchange_weak(seen, results.unit);)
        continue;
    }
  };
  std::vector<std::future<void>> others;
  for (size_t i = 1; i < all.size(); ++i)
    others.push_back(std::async(std::launch::async, work, std::ref(all[i])));
  work(all[0]);
  for (std::future<void>& other : others) other.get();
  merge_results(all, last, run.outcome);
  return last == count;
}

Pipeline::Pipeline(std::span<const Stage> stages, const Specializations& specializations,
                   u32 wave_size, Extras extras) {
  for (const Stage& stage : stages) {
    try {
      const Specialized& constants =
          constants_.emplace_back(*stage.module, specializations, wave_size);
      programs_.push_back(decode(constants, *stage.entry,
                                 interfaces_.emplace_back(interface_of(constants, *stage.entry)),
                                 extras));
    } catch (Refusal& refusal) {
      refusal.stage = size32(programs_);
      throw;
    }
  }
  if (interfaces_.size() > 1) find_shared_bindings(interfaces_);
}

Outcome Pipeline::run(Job& job, const Settings& settings) const {
  Run run(job, settings, programs_);
  interfaces_[0].model == spv::ExecutionModel::GLCompute ? run_dispatch(run) : run_draw(run);
  for (Memory& memory : run.memories) run.outcome.undefined.push_back(std::move(memory.origins));
  return std::move(run.outcome);
}

}  // namespace shale::exec
