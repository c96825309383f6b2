// The compute pipeline: a grid of work groups, and the built-in inputs that place an invocation in
// it.
#include <algorithm>
#include <memory>
#include <optional>
#include <vector>

#include "base/text.h"
#include "exec/pipelines/pipelines.h"
#include "exec/pipelines/work_group.h"
#include "job/numbers.h"

namespace shale::exec {
namespace {

// Returns the coordinates of the `index`th element of a grid in which x counts fastest.
Triple position_in(u64 index, Triple size) {
  return {static_cast<u32>(index % size[0]), static_cast<u32>(index / size[0] % size[1]),
          static_cast<u32>(index / size[0] / size[1])};
}

// Runs the work groups that one thread takes, reusing the same waves for each.
class ComputeWorker {
 public:
  ComputeWorker(Run& run, ThreadResults& results)
      : job_(run.job),
        program_(run.programs[0]),
        size_(program_.interface->group_size),
        invocations_(size_[0] * size_[1] * size_[2]),
        wave_size_(program_.constants->wave_size()),
        group_(run, 0, results, (invocations_ + wave_size_ - 1) / wave_size_) {}

  void run(u64 group_index) {
    group_id_ = position_in(group_index, job_.groups);
    for (size_t axis = 0; axis < 3; ++axis) group_id_[axis] += job_.first[axis];
    for (u32 index = 0; index < group_.wave_count(); ++index) start_wave(index);
    group_.run();
  }

 private:
  // With derivatives over quads, each four consecutive lanes cover 2x2 invocations.
  Triple local_id(u32 invocation) const {
    if (!program_.has_quad_groups || size_[0] % 2 != 0 || size_[1] % 2 != 0)
      return position_in(invocation, size_);
    const Triple quad = position_in(invocation / 4, {size_[0] / 2, size_[1] / 2, size_[2]});
    return {quad[0] * 2 + invocation % 2, quad[1] * 2 + invocation / 2 % 2, quad[2]};
  }

  u32 global_id(Triple local, size_t axis) const {
    return group_id_.at(axis) * size_[axis] + local[axis];
  }

  u32 built_in(const Varying& input, Triple local, u32 wave_index, u32 lane, u32 component) const {
    const spv::BuiltIn kind = built_in_at(input.slot).value_or(spv::BuiltIn::Position);
    switch (kind) {
      case spv::BuiltIn::NumWorkgroups:
        return job_.total_groups.value_or(job_.groups).at(component);
      case spv::BuiltIn::WorkgroupSize: return size_.at(component);
      case spv::BuiltIn::WorkgroupId: return group_id_.at(component);
      case spv::BuiltIn::LocalInvocationId: return local.at(component);
      case spv::BuiltIn::GlobalInvocationId: return global_id(local, component);
      case spv::BuiltIn::LocalInvocationIndex:
        return (local[2] * size_[1] + local[1]) * size_[0] + local[0];
      case spv::BuiltIn::NumSubgroups: return group_.wave_count();
      case spv::BuiltIn::SubgroupId: return wave_index;
      default:
        if (const std::optional<u32> common = common_built_in(kind, wave_size_, lane, component))
          return *common;
        throw Refusal{
            formatted("the input {} cannot be run in a compute shader", slot_text(input.slot))};
    }
  }

  void start_wave(u32 index) {
    Wave& wave = group_.wave(index);
    const u32 lanes = std::min(wave_size_, invocations_ - index * wave_size_);
    const std::vector<Varying>& inputs = program_.interface->inputs;
    for (u32 lane = 0; lane < lanes; ++lane) {
      const Triple local = local_id(index * wave_size_ + lane);
      wave.position(lane) = {global_id(local, 0), global_id(local, 1), global_id(local, 2)};
      for (size_t i = 0; i < inputs.size(); ++i) {
        for (u32 word = 0; word < inputs[i].words(); ++word)
          wave.registers().set_word(program_.input_cells[i] + word, lane,
                                    built_in(inputs[i], local, index, lane, word));
      }
    }
    wave.start(LaneMask::first(lanes));
  }

  const Job& job_;
  const Program& program_;
  Triple size_;
  u32 invocations_;
  u32 wave_size_;
  Triple group_id_{};
  WorkGroup group_;
};

}  // namespace

void run_dispatch(Run& run) {
  const auto [x, y, z] = run.job.groups;
  run_units(run, 0, u64{x} * y * z, [&](ThreadResults& results) -> Worker {
    return
        [worker = std::make_shared<ComputeWorker>(run, results)](u64 group) { worker->run(group); };
  });
}

}  // namespace shale::exec
