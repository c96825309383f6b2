#include "compare/built_ins.h"

#include <algorithm>
#include <vector>

#include "job/numbers.h"

namespace shale::compare {
namespace {

using namespace exec;
using spv::BuiltIn;

constexpr u32 kMostIndex = 1 << 30;

void place_groups(Trial& trial, ValueSource& values) {
  constexpr u32 kMostGroups = 65535;  // the limit in y and z that every device supports
  Job& job = trial.job;
  Random& random = values.random;
  const Triple size = trial.plan->interface(0).group_size;
  Triple total = job.groups;
  for (size_t axis = 0; axis < 3; ++axis) {
    if (axis != 0 && size[axis] == 1 && !random.one_in(axis == 1 ? 3 : 6)) continue;
    const u32 most = axis == 0 ? kMostIndex / size[0] : kMostGroups - job.groups[axis];
    // A constant in the shader may count either invocations or work groups.
    const u32 unit = random.one_in(4) ? 1 : size[axis];
    const u32 wanted = values.coordinate(trial.sizes.picture[axis], most * unit) / unit;
    const u32 start = wanted - std::min(wanted, random.below(job.groups[axis]));
    if (trial.plan->reads(BuiltIn::NumWorkgroups) && random.one_in(2)) {
      total[axis] = std::max(wanted, job.groups[axis]);
      job.first[axis] = random.one_in(2) ? 0 : total[axis] - job.groups[axis];
    } else {
      job.first[axis] = start;
      total[axis] += start + (random.one_in(3) ? 0 : random.below(std::min(most - start, 256U)));
    }
  }
  job.total_groups = total;
}

void place_pixels(Trial& trial, ValueSource& values) {
  Job& job = trial.job;
  const u32 window[] = {job.width, job.height};
  for (size_t axis = 0; axis < 2; ++axis) {
    const u32 side = trial.sizes.picture[axis],
              end = trial.sizes.is_picture_given ? side : kMostSide;
    const u32 wanted = values.coordinate(side, end);
    // A quad starts at an even pixel, which may move the window back by one.
    const u32 start = wanted - std::min(wanted, values.random.below(window[axis] - 1));
    job.first[axis] = std::min(start, end - window[axis]) & ~1U;
  }
}

// Built-ins that must agree with each other are all derived from this.
struct DrawState {
  u32 first_vertex = 0, base_vertex = 0, sample = 0;
};

double value_of(BuiltIn kind, const DrawState& state, const Plan& plan, ValueSource& values,
                bool is_far_from_origin) {
  constexpr u32 kMostViews = 6, kMostViewports = 16, kMostLayers = 2048;
  Random& random = values.random;
  const auto index = [&](u32 usual, u32 end) {
    return is_far_from_origin ? values.coordinate(usual, end) : random.below(2);
  };
  switch (kind) {
    case BuiltIn::VertexIndex:
    case BuiltIn::VertexId: return state.first_vertex;
    case BuiltIn::BaseVertex: return state.base_vertex;
    case BuiltIn::SampleId: return state.sample;
    case BuiltIn::SampleMask:
      return plan.reads(BuiltIn::SampleId) || !is_far_from_origin ? 1U << state.sample
                                                                  : 1 + random.below(255);
    case BuiltIn::SamplePosition: return is_far_from_origin ? random.below(16) / 16.0 : 0.5;
    case BuiltIn::ViewIndex: return index(kMostViews, kMostViews);
    case BuiltIn::DeviceIndex:
    case BuiltIn::FullyCoveredEXT: return random.below(2);
    case BuiltIn::ViewportIndex: return index(kMostViewports, kMostViewports);
    case BuiltIn::Layer: return index(kMostViewports, kMostLayers);
    case BuiltIn::ShadingRateKHR: return random.pick({0, 1, 4, 5, 6, 9, 10});
    case BuiltIn::FragSizeEXT:
    case BuiltIn::FragInvocationCountEXT: return random.pick({1, 1, 2, 4});
    case BuiltIn::PointCoord: return random.fraction();
    case BuiltIn::ClipDistance:
    case BuiltIn::CullDistance: {
      const double fraction = random.fraction();
      return fraction * (is_far_from_origin ? index(100, kMostIndex) : 1);
    }
    default: return index(1000, kMostIndex);
  }
}

void place_draw(Trial& trial, ValueSource& values, bool is_far_from_origin) {
  Job& job = trial.job;
  Random& random = values.random;
  DrawState state{0, 0, random.below(is_far_from_origin ? 8 : 2)};
  if (is_far_from_origin) {
    const auto part_of = [&](u32 whole) {
      return random.pick({0U, whole, random.below(whole + 1)});
    };
    const u32 vertex = values.coordinate(100'000, kMostIndex),
              instance = values.coordinate(1000, kMostIndex);
    state.first_vertex = vertex - std::min(vertex, random.below(job.vertex_count));
    state.base_vertex = part_of(state.first_vertex);
    job.instance = instance;
    job.first_instance = part_of(instance);
  } else if (trial.plan->interface(0).model == spv::ExecutionModel::Vertex) {
    job.instance = random.below(4);
    job.first_instance = random.below(job.instance + 1);
  }
  for (const Attribute& attribute : job.attributes) {
    if (!is_given_by_attribute(attribute.slot)) continue;
    const BuiltIn kind = *built_in_at(attribute.slot);
    const bool counts_up = kind == BuiltIn::VertexIndex || kind == BuiltIn::VertexId;
    const bool is_interpolated =
        is_float(attribute.format.scalar) && kind != BuiltIn::SamplePosition;
    const u32 channels = attribute.format.channels;
    std::vector<double> numbers;
    numbers.reserve(size_t{job.vertex_count} * channels);
    for (u32 i = 0; i < job.vertex_count * channels; ++i)
      numbers.push_back(i < channels || is_interpolated
                            ? value_of(kind, state, *trial.plan, values, is_far_from_origin)
                            : numbers[i - channels] + (counts_up ? 1 : 0));
    job.resources[attribute.resource].bytes = pack(numbers, attribute.format.scalar);
  }
}

}  // namespace

bool is_given_by_attribute(Slot slot) {
  using enum spv::BuiltIn;
  constexpr BuiltIn kGiven[] = {VertexIndex,
                                VertexId,
                                BaseVertex,
                                DrawIndex,
                                ViewIndex,
                                DeviceIndex,
                                SampleId,
                                SampleMask,
                                SamplePosition,
                                PointCoord,
                                Layer,
                                ViewportIndex,
                                PrimitiveId,
                                ClipDistance,
                                CullDistance,
                                ShadingRateKHR,
                                FragSizeEXT,
                                FullyCoveredEXT,
                                FragInvocationCountEXT};
  return std::ranges::count(kGiven, built_in_at(slot)) != 0;
}

void choose_position(Trial& trial, ValueSource& values, bool is_far_from_origin) {
  const Plan& plan = *trial.plan;
  trial.job.first = {};
  trial.job.total_groups.reset();
  if (is_far_from_origin &&
      (plan.reads(BuiltIn::GlobalInvocationId) || plan.reads(BuiltIn::WorkgroupId) ||
       plan.reads(BuiltIn::NumWorkgroups)))
    place_groups(trial, values);
  if (is_far_from_origin && plan.reads(BuiltIn::FragCoord)) place_pixels(trial, values);
  if (trial.job.vertex_count != 0) place_draw(trial, values, is_far_from_origin);
}

}  // namespace shale::compare
