// Work groups: their built-ins, their shared memory and their barriers.
#include "base/text.h"
#include "exec/wave/wave.h"
#include "job/numbers.h"

namespace shale::exec {
namespace {

Triple position_in(u64 index, Triple size) {
  return {static_cast<u32>(index % size[0]), static_cast<u32>(index / size[0] % size[1]),
          static_cast<u32>(index / size[0] / size[1])};
}

class GroupRunner {
 public:
  GroupRunner(Run& run, Findings& findings)
      : run_(run),
        program_(run.programs[0]),
        size_(program_.interface->group_size),
        invocations_(size_[0] * size_[1] * size_[2]),
        wave_size_(program_.constants->wave_size()) {
    group_.bytes.resize(program_.shared_size);
    group_.memory.bytes = &group_.bytes;
    group_.memory.shift = program_.shared_has_layout ? 0 : 2;
    group_.memory.origins.resize(program_.shared_size >> group_.memory.shift);
    group_.memory.history.resize(group_.memory.origins.size());
    for (u32 first = 0; first < invocations_; first += wave_size_)
      waves_.emplace_back(run, 0, findings, &group_, first / wave_size_);
  }

  void run(u64 index) {
    id_ = position_in(index, run_.job.groups);
    for (size_t axis = 0; axis < 3; ++axis) id_[axis] += run_.job.first[axis];
    clear_shared_memory();
    for (u32 number = 0; number < waves_.size(); ++number) start_wave(number);
    std::vector<Wave::Pause> pauses(waves_.size(), Wave::Pause::Yielded);
    while (true) {
      while (std::ranges::count(pauses, Wave::Pause::Yielded) != 0) {
        for (size_t turn = 0; turn < waves_.size(); ++turn) {
          const size_t i = run_.settings.reverses ? waves_.size() - 1 - turn : turn;
          if (pauses[i] == Wave::Pause::Yielded) pauses[i] = waves_[i].resume();
        }
      }
      const auto first =
          static_cast<size_t>(std::ranges::find(pauses, Wave::Pause::AtBarrier) - pauses.begin());
      if (first == waves_.size()) return;
      for (size_t i = 0; i < waves_.size(); ++i) {
        const bool has_finished = pauses[i] == Wave::Pause::Finished;
        if (has_finished || !waves_[i].waits_with(waves_[first]))
          waves_[first].report_barrier(waves_[i], has_finished);
        pauses[i] = Wave::Pause::Yielded;
      }
      group_.last_barrier = ++group_.clock;
    }
  }

 private:
  void clear_shared_memory() {
    Memory& memory = group_.memory;
    std::ranges::fill(group_.bytes, 0);
    for (const Program::SharedVariable& variable : program_.shared)
      std::fill_n(memory.origins.begin() + (variable.offset >> memory.shift),
                  variable.size >> memory.shift,
                  variable.is_zeroed ? 0 : origin_at(variable.site, Cause::Unset));
    group_.last_barrier = ++group_.clock;
  }

  Triple local_id(u32 invocation) const {
    if (!program_.has_quad_groups || size_[0] % 2 != 0 || size_[1] % 2 != 0)
      return position_in(invocation, size_);
    const Triple quad = position_in(invocation / 4, {size_[0] / 2, size_[1] / 2, size_[2]});
    return {quad[0] * 2 + invocation % 2, quad[1] * 2 + invocation / 2 % 2, quad[2]};
  }

  u32 built_in(const Varying& input, u32 number, u32 lane, u32 component) const {
    const Triple local = local_id(number * wave_size_ + lane);
    const spv::BuiltIn kind = built_in_at(input.slot).value_or(spv::BuiltIn::Position);
    switch (kind) {
      case spv::BuiltIn::NumWorkgroups:
        return run_.job.total_groups.value_or(run_.job.groups).at(component);
      case spv::BuiltIn::WorkgroupSize: return size_.at(component);
      case spv::BuiltIn::WorkgroupId: return id_.at(component);
      case spv::BuiltIn::LocalInvocationId: return local.at(component);
      case spv::BuiltIn::GlobalInvocationId: return waves_[number].places[lane].at(component);
      case spv::BuiltIn::LocalInvocationIndex:
        return (local[2] * size_[1] + local[1]) * size_[0] + local[0];
      case spv::BuiltIn::NumSubgroups: return size32(waves_);
      case spv::BuiltIn::SubgroupId: return number;
      default:
        if (const std::optional<u32> common = waves_[number].common_built_in(kind, lane, component))
          return *common;
        throw Refusal{
            formatted("the input {} cannot be run in a compute shader", slot_text(input.slot))};
    }
  }

  void start_wave(u32 number) {
    Wave& wave = waves_[number];
    const u32 lanes = std::min(wave_size_, invocations_ - number * wave_size_);
    const std::vector<Varying>& inputs = program_.interface->inputs;
    for (u32 lane = 0; lane < lanes; ++lane) {
      const Triple local = local_id(number * wave_size_ + lane);
      for (size_t axis = 0; axis < 3; ++axis)
        wave.places[lane][axis] = id_[axis] * size_[axis] + local[axis];
      for (size_t i = 0; i < inputs.size(); ++i) {
        for (u32 word = 0; word < inputs[i].words(); ++word)
          wave.set_word(program_.input_cells[i] + word, lane,
                        built_in(inputs[i], number, lane, word));
      }
    }
    wave.start(first_lanes(lanes));
  }

  Run& run_;
  const Program& program_;
  Triple size_;
  u32 invocations_;
  u32 wave_size_;
  Triple id_{};
  Group group_;
  std::deque<Wave> waves_;
};

}  // namespace

void run_dispatch(Run& run) {
  const auto [x, y, z] = run.job.groups;
  run_units(run, 0, u64{x} * y * z, [&](Findings& findings) -> Worker {
    return
        [runner = std::make_shared<GroupRunner>(run, findings)](u64 group) { runner->run(group); };
  });
}

}  // namespace shale::exec
