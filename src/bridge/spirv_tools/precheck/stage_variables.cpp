// Checks stage inputs and outputs: built-ins, and variables with locations.
#include "bridge/spirv_tools/precheck/state.h"

namespace shale::precheck {
namespace {

using namespace stages;
using spv::BuiltIn;
using spv::Decoration;

enum class Shape : u8 { Integers, Floats, Bool, Distances, Levels, Transform };

struct BuiltInRow {
  BuiltIn kind;
  Shape shape;
  u32 size;
  Stages readers, writers = 0;
};

constexpr Stages kOnVertices = kTessellation | kGeometry, kBeforeFragment = kVertex | kOnVertices;

constexpr BuiltInRow kBuiltIns[] = {
    {BuiltIn::Position, Shape::Floats, 4, kOnVertices, kBeforeFragment},
    {BuiltIn::PointSize, Shape::Floats, 1, kOnVertices, kBeforeFragment},
    {BuiltIn::ClipDistance, Shape::Distances, 1, kOnVertices, kBeforeFragment},
    {BuiltIn::CullDistance, Shape::Distances, 1, kOnVertices, kBeforeFragment},
    {BuiltIn::VertexIndex, Shape::Integers, 1, kVertex},
    {BuiltIn::InstanceIndex, Shape::Integers, 1, kVertex},
    {BuiltIn::FragCoord, Shape::Floats, 4, kFragment},
    {BuiltIn::PointCoord, Shape::Floats, 2, kFragment},
    {BuiltIn::FrontFacing, Shape::Bool, 1, kFragment},
    {BuiltIn::FragDepth, Shape::Floats, 1, 0, kFragment},
    {BuiltIn::NumWorkgroups, Shape::Integers, 3, kCompute},
    {BuiltIn::WorkgroupId, Shape::Integers, 3, kCompute},
    {BuiltIn::LocalInvocationId, Shape::Integers, 3, kCompute},
    {BuiltIn::GlobalInvocationId, Shape::Integers, 3, kCompute},
    {BuiltIn::LocalInvocationIndex, Shape::Integers, 1, kCompute},
    {BuiltIn::SubgroupSize, Shape::Integers, 1, kCompute},
    {BuiltIn::NumSubgroups, Shape::Integers, 1, kCompute},
    {BuiltIn::SubgroupId, Shape::Integers, 1, kCompute},
    {BuiltIn::SubgroupLocalInvocationId, Shape::Integers, 1, kCompute},
    {BuiltIn::ViewIndex, Shape::Integers, 1, kBeforeFragment | kFragment},
    {BuiltIn::InvocationId, Shape::Integers, 1, kControl | kGeometry},
    {BuiltIn::PrimitiveId, Shape::Integers, 1, kOnVertices | kFragment | kOnHit, kGeometry},
    {BuiltIn::Layer, Shape::Integers, 1, kFragment, kGeometry},
    {BuiltIn::ViewportIndex, Shape::Integers, 1, kFragment, kGeometry},
    {BuiltIn::TessCoord, Shape::Floats, 3, kEvaluation},
    {BuiltIn::TessLevelOuter, Shape::Levels, 4, kEvaluation, kControl},
    {BuiltIn::TessLevelInner, Shape::Levels, 2, kEvaluation, kControl},
    {BuiltIn::LaunchIdKHR, Shape::Integers, 3, kRays},
    {BuiltIn::LaunchSizeKHR, Shape::Integers, 3, kRays},
    {BuiltIn::WorldRayOriginKHR, Shape::Floats, 3, kOnRay},
    {BuiltIn::WorldRayDirectionKHR, Shape::Floats, 3, kOnRay},
    {BuiltIn::RayTminKHR, Shape::Floats, 1, kOnRay},
    {BuiltIn::RayTmaxKHR, Shape::Floats, 1, kOnRay},
    {BuiltIn::ObjectRayOriginKHR, Shape::Floats, 3, kOnHit},
    {BuiltIn::ObjectRayDirectionKHR, Shape::Floats, 3, kOnHit},
    {BuiltIn::ObjectToWorldKHR, Shape::Transform, 4, kOnHit},
    {BuiltIn::WorldToObjectKHR, Shape::Transform, 4, kOnHit},
    {BuiltIn::InstanceId, Shape::Integers, 1, kOnHit},
    {BuiltIn::InstanceCustomIndexKHR, Shape::Integers, 1, kOnHit},
    {BuiltIn::RayGeometryIndexKHR, Shape::Integers, 1, kOnHit}};

constexpr u32 kLocations = 64;

bool has_shape(State& state, const Type& type, const BuiltInRow& row) {
  const auto is_float_array = [&] {
    return type.is(Op::TypeArray) && type.count != 0 && state.type(type.element).is_float(1, 32);
  };
  switch (row.shape) {
    case Shape::Integers: return type.is_integer(row.size, 32);
    case Shape::Floats: return type.is_float(row.size, 32);
    case Shape::Bool: return type.is(Op::TypeBool);
    case Shape::Distances: return is_float_array();
    case Shape::Levels: return is_float_array() && type.count == row.size;
    case Shape::Transform:
      return type.is(Op::TypeMatrix) && type.count == row.size &&
             state.type(type.element).is_float(3, 32);
  }
  doubt();
}

u32 locations_of(State& state, const Type& type, bool takes_integers) {
  u64 count = 0;
  if (type.is(Op::TypeStruct)) {
    for (u32 i = 0; i < type.count && count < kLocations; ++i)
      count += locations_of(state, state.part(type, i), takes_integers);
  } else if (type.is(Op::TypeArray)) {
    need(!type.has(holds::kBlock));
    count = u64{type.count} * locations_of(state, state.part(type, 0), takes_integers);
  } else {
    need(type.width == 32 && (takes_integers || type.number == Number::Float));
    count = type.size == 0 ? type.count : 1;
  }
  need(count != 0 && count < kLocations);
  return static_cast<u32>(count);
}

}  // namespace

// Whether the stage's inputs, or with `is_output` its outputs, have an element for each vertex of a
// primitive or a patch.
bool StageVariables::is_arrayed(bool is_output) const {
  return state_.is_in(is_output ? kControl : kOnVertices);
}

Marks StageVariables::check_built_in(u32 number, const Type& type, bool is_output, bool is_member) {
  const BuiltInRow* row = std::ranges::find(kBuiltIns, BuiltIn{number}, &BuiltInRow::kind);
  SmallVector<u32>& taken = sides_[is_output ? 1 : 0].built_ins;
  need(row != std::end(kBuiltIns) && state_.is_in(is_output ? row->writers : row->readers) &&
       has_shape(state_, type, *row) && std::ranges::count(taken, number) == 0);
  taken.push_back(number);
  const bool is_of_vertex = row->writers == kBeforeFragment;
  need(is_member ? is_of_vertex : !is_of_vertex || !is_arrayed(is_output));
  need(row->kind != BuiltIn::FragDepth || state_.replaces_depth);
  // Clip and cull distances need no capability when they are members of a block.
  if (row->shape != Shape::Distances || !is_member) state_.need_enabled(row->kind);
  if (row->shape == Shape::Levels) return marks_of(Decoration::Patch);
  return row->shape == Shape::Integers && state_.is_in(kFragment) ? marks_of(Decoration::Flat) : 0;
}

void StageVariables::check_built_in_block(const Type& block, bool is_output) {
  need(block.is(Op::TypeStruct) && !std::exchange(sides_[is_output ? 1 : 0].has_block, true));
  state_.at(block.id).is_listed = true;
  for (u32 i = 0; i < block.count; ++i) {
    const std::span<const MemberMark> marks = state_.marks_of_member(block.id, i);
    check_built_in(std::ranges::find(marks, Decoration::BuiltIn, &MemberMark::kind)->number,
                   state_.part(block, i), is_output, true);
  }
}

Marks StageVariables::check(const Type& pointee, bool is_output, const State::Id& id) {
  const auto is_marked = [&](Decoration kind) { return (id.marks & marks_of(kind)) != 0; };
  if (is_marked(Decoration::BuiltIn)) {
    const Marks required = check_built_in(id.number, pointee, is_output, false);
    need((id.marks & required) == required);
    return required | marks_of(Decoration::BuiltIn);
  }
  const bool is_of_patch = is_marked(Decoration::Patch);
  need(state_.is_in(!is_of_patch ? kBeforeFragment | kFragment
                    : is_output  ? kControl
                                 : kEvaluation));
  const bool is_per_vertex = !is_of_patch && is_arrayed(is_output);
  need(!is_per_vertex || (pointee.is(Op::TypeArray) && pointee.count != 0));
  const Type& type = is_per_vertex ? state_.type(pointee.element) : pointee;
  if (type.has(holds::kBuiltIns)) {
    check_built_in_block(type, is_output);
    return 0;
  }
  const bool is_between_stages = !state_.is_in(is_output ? kFragment : kVertex);
  const Type& element = type.is(Op::TypeArray) ? state_.type(type.element) : type;
  need(is_between_stages ? state_.at(type.id).marks != marks_of(Decoration::BufferBlock)
                         : element.size != 0 || (element.is(Op::TypeMatrix) && !is_output));
  const u32 count = locations_of(
      state_, type, is_output || !state_.is_in(kFragment) || is_marked(Decoration::Flat));
  need(is_marked(Decoration::Location) && id.number < kLocations - count);
  const u64 wanted = ((u64{1} << count) - 1) << id.number;
  u64& taken = sides_[is_output ? 1 : 0].locations;
  need((taken & wanted) == 0);
  taken |= wanted;
  return marks_of(Decoration::Location, Decoration::Patch) |
         (is_between_stages
              ? marks_of(Decoration::Flat, Decoration::NoPerspective, Decoration::Centroid)
              : 0);
}

}  // namespace shale::precheck
