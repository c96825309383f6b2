// Checks the entry point's stage and execution modes.
#include "bridge/spirv_tools/precheck/state.h"

namespace shale::precheck {
namespace {

using namespace stages;
using spv::ExecutionMode;

// The property that an execution mode sets. At most one mode may set each property.
enum class Setting : u8 {
  GroupSize,
  Origin,
  EarlyTests,
  Depth,
  Spacing,
  Winding,
  Points,
  ShapeIn,
  ShapeOut,
  Vertices,
  Invocations
};

struct ModeRow {
  ExecutionMode mode;
  Stages stages;
  Setting setting;
  size_t numbers = 0;
};

constexpr ModeRow kModes[] = {
    {ExecutionMode::LocalSize, kCompute, Setting::GroupSize, 3},
    {ExecutionMode::OriginUpperLeft, kFragment, Setting::Origin},
    {ExecutionMode::EarlyFragmentTests, kFragment, Setting::EarlyTests},
    {ExecutionMode::DepthReplacing, kFragment, Setting::Depth},
    {ExecutionMode::SpacingEqual, kTessellation, Setting::Spacing},
    {ExecutionMode::SpacingFractionalEven, kTessellation, Setting::Spacing},
    {ExecutionMode::SpacingFractionalOdd, kTessellation, Setting::Spacing},
    {ExecutionMode::VertexOrderCw, kTessellation, Setting::Winding},
    {ExecutionMode::VertexOrderCcw, kTessellation, Setting::Winding},
    {ExecutionMode::PointMode, kTessellation, Setting::Points},
    {ExecutionMode::Quads, kTessellation, Setting::ShapeIn},
    {ExecutionMode::Isolines, kTessellation, Setting::ShapeIn},
    {ExecutionMode::Triangles, kTessellation | kGeometry, Setting::ShapeIn},
    {ExecutionMode::InputPoints, kGeometry, Setting::ShapeIn},
    {ExecutionMode::InputLines, kGeometry, Setting::ShapeIn},
    {ExecutionMode::OutputPoints, kGeometry, Setting::ShapeOut},
    {ExecutionMode::OutputLineStrip, kGeometry, Setting::ShapeOut},
    {ExecutionMode::OutputTriangleStrip, kGeometry, Setting::ShapeOut},
    {ExecutionMode::OutputVertices, kTessellation | kGeometry, Setting::Vertices, 1},
    {ExecutionMode::Invocations, kGeometry, Setting::Invocations, 1}};

Stages stage_of(ExecutionModel model) {
  if (model <= ExecutionModel::GLCompute) return kVertex << raw(model);
  need(model >= ExecutionModel::RayGenerationKHR && model <= ExecutionModel::CallableKHR);
  return kRayGeneration << (raw(model) - raw(ExecutionModel::RayGenerationKHR));
}

}  // namespace

void check_entry_point(State& state, const Instruction& entry, std::span<const Instruction> modes) {
  const ExecutionModel model{entry[0]};
  state.stage = stage_of(model);
  state.need_enabled(model);
  need(state.has(Capability::RayTracingKHR) ? state.is_in(kRays) && state.minor >= 4
                                            : !state.is_in(kRays));
  for (const u32 id : entry.operands.subspan(2 + spirv::words_in(entry.string(2)))) {
    need(state.binary.definition(id, entry).op == Op::Variable &&
         !std::exchange(state.at(id).is_listed, true));
  }
  u32 settled = 0;
  const auto is_settled = [&](Setting setting) { return (settled >> raw(setting) & 1) != 0; };
  for (const Instruction& inst : modes) {
    const ModeRow* row = std::ranges::find(kModes, ExecutionMode{inst[1]}, &ModeRow::mode);
    need(row != std::end(kModes) && state.is_in(row->stages) && !is_settled(row->setting));
    need_operands(inst, 2 + row->numbers);
    need(inst[0] == entry[1] && std::ranges::all_of(inst.operands.subspan(2), is_usual_count));
    settled |= 1U << raw(row->setting);
  }
  need(
      is_settled(Setting::GroupSize) == state.is_in(kCompute) &&
      is_settled(Setting::Origin) == state.is_in(kFragment) &&
      (!state.is_in(kGeometry) || (is_settled(Setting::ShapeIn) && is_settled(Setting::ShapeOut))));
  state.replaces_depth = is_settled(Setting::Depth);
}

}  // namespace shale::precheck
