// Variables, and the interface that they make.
#include "screen/state.h"

namespace shale::screen {
namespace {

using spv::BuiltIn;
using spv::Decoration;

enum class Shape : u8 { Integers, Floats, FloatArray, Bool };

struct BuiltInRow {
  BuiltIn kind;
  ExecutionModel model;
  Shape shape;
  u32 size = 1;
  bool is_output = false;
};

constexpr auto kVertex = ExecutionModel::Vertex, kFragment = ExecutionModel::Fragment,
               kCompute = ExecutionModel::GLCompute;

constexpr BuiltInRow kBuiltIns[] = {
    {BuiltIn::Position, kVertex, Shape::Floats, 4, true},
    {BuiltIn::PointSize, kVertex, Shape::Floats, 1, true},
    {BuiltIn::ClipDistance, kVertex, Shape::FloatArray, 1, true},
    {BuiltIn::CullDistance, kVertex, Shape::FloatArray, 1, true},
    {BuiltIn::VertexIndex, kVertex, Shape::Integers},
    {BuiltIn::InstanceIndex, kVertex, Shape::Integers},
    {BuiltIn::FragCoord, kFragment, Shape::Floats, 4},
    {BuiltIn::PointCoord, kFragment, Shape::Floats, 2},
    {BuiltIn::FrontFacing, kFragment, Shape::Bool},
    {BuiltIn::NumWorkgroups, kCompute, Shape::Integers, 3},
    {BuiltIn::WorkgroupId, kCompute, Shape::Integers, 3},
    {BuiltIn::LocalInvocationId, kCompute, Shape::Integers, 3},
    {BuiltIn::GlobalInvocationId, kCompute, Shape::Integers, 3},
    {BuiltIn::LocalInvocationIndex, kCompute, Shape::Integers},
    {BuiltIn::SubgroupSize, kCompute, Shape::Integers},
    {BuiltIn::NumSubgroups, kCompute, Shape::Integers},
    {BuiltIn::SubgroupId, kCompute, Shape::Integers},
    {BuiltIn::SubgroupLocalInvocationId, kCompute, Shape::Integers}};

constexpr Marks kOfMemory = marks_of(Decoration::NonWritable, Decoration::NonReadable,
                                     Decoration::Coherent, Decoration::Restrict);
constexpr Marks kOfBindings = marks_of(Decoration::DescriptorSet, Decoration::Binding);

}  // namespace

void Variables::check_built_in(u32 number, const Type& type, StorageClass storage, bool is_member) {
  const BuiltInRow* row = std::ranges::find(kBuiltIns, BuiltIn{number}, &BuiltInRow::kind);
  need(row != std::end(kBuiltIns) && row->model == state_.model &&
       row->is_output == (storage == StorageClass::Output) &&
       std::ranges::count(built_ins_, number) == 0);
  built_ins_.push_back(number);
  switch (row->shape) {
    case Shape::Integers: need(type.is_integer(row->size, 32)); break;
    case Shape::Floats: need(type.is_float(row->size, 32)); break;
    case Shape::Bool: need(type.is(Op::TypeBool)); break;
    // As members these need no capability.
    case Shape::FloatArray:
      return need(is_member && type.is(Op::TypeArray) && type.count != 0 &&
                  state_.type(type.element).is_float(1, 32));
  }
  state_.need_enabled(row->kind);
}

void Variables::check_workgroup_size(const Instruction& constant) {
  const u32 number = state_.at(constant.result).number;
  need(BuiltIn{number} == BuiltIn::WorkgroupSize && state_.model == kCompute &&
       state_.type(constant.type).is_integer(3, 32) && std::ranges::count(built_ins_, number) == 0);
  built_ins_.push_back(number);
  for (const u32 side : constant.operands)
    need(state_.at(side).is == State::Is::Specialized || is_usual_group_side(state_.literal(side)));
}

// Each gives the decorations that the variable may have.
Marks Variables::check_stage_variable(const Type& pointee, StorageClass storage,
                                      const State::Id& id) {
  constexpr u32 kLocations = 64;
  if (pointee.has(holds::kBuiltIns)) {
    for (u32 i = 0; i < pointee.count; ++i) {
      const std::span<const MemberMark> marks = state_.marks_of_member(pointee.id, i);
      check_built_in(std::ranges::find(marks, Decoration::BuiltIn, &MemberMark::kind)->number,
                     state_.part(pointee, i), storage, true);
    }
    return 0;
  }
  if ((id.marks & marks_of(Decoration::BuiltIn)) != 0) {
    check_built_in(id.number, pointee, storage, false);
    return marks_of(Decoration::BuiltIn);
  }
  const bool is_output = storage == StorageClass::Output,
             is_interpolated = is_output == (state_.model == kVertex);
  const Type& element = pointee.is(Op::TypeArray) ? state_.type(pointee.element) : pointee;
  need(state_.model != kCompute && (id.marks & marks_of(Decoration::Location)) != 0 &&
       element.width == 32 && (element.size != 0 || state_.model == kVertex || !is_output));
  const u32 count =
      (pointee.is(Op::TypeArray) ? pointee.count : 1) * (element.size == 0 ? element.count : 1);
  need(count != 0 && count < kLocations && id.number < kLocations - count);
  const u64 taken = ((u64{1} << count) - 1) << id.number;
  need((locations_[is_output ? 1 : 0] & taken) == 0);
  locations_[is_output ? 1 : 0] |= taken;
  need(state_.model == kVertex || is_output || element.number == Number::Float ||
       (id.marks & marks_of(Decoration::Flat)) != 0);
  return marks_of(Decoration::Location) |
         (is_interpolated
              ? marks_of(Decoration::Flat, Decoration::NoPerspective, Decoration::Centroid)
              : 0);
}

Marks Variables::check_resource(const Type& pointee, StorageClass storage, State::Id& id) {
  const bool is_pushed = storage == StorageClass::PushConstant;
  const Type& resource =
      pointee.is(Op::TypeArray) && !is_pushed ? state_.type(pointee.element) : pointee;
  need(is_pushed ? !std::exchange(has_push_constants_, true)
                 : (id.marks & kOfBindings) == kOfBindings);
  if (storage == StorageClass::UniformConstant)
    return kOfBindings | (resource.is(Op::TypeImage) && (*resource.source)[5] == 2 ? kOfMemory : 0);
  id.is_in_old_buffer = state_.at(resource.id).marks == marks_of(Decoration::BufferBlock);
  need(resource.is(Op::TypeStruct) && resource.has(holds::kBlock) && resource.alignment != 0 &&
       (!id.is_in_old_buffer || storage == StorageClass::Uniform));
  need(storage == StorageClass::StorageBuffer || !resource.has(holds::kNarrow));
  if (storage == StorageClass::StorageBuffer || id.is_in_old_buffer) return kOfBindings | kOfMemory;
  need(!resource.has(holds::kRuntimeArray));
  return is_pushed ? 0 : kOfBindings;
}

void Variables::check(const Instruction& inst, bool is_in_function) {
  using enum spv::StorageClass;
  const Type& pointer = state_.type(inst.type);
  const StorageClass storage{inst[0]};
  need(pointer.is(Op::TypePointer) && pointer.storage() == storage &&
       is_in_function == (storage == Function));
  const Type& pointee = state_.type(pointer.element);
  State::Id& id = state_.ids[inst.result];
  const bool is_own = storage == Function || storage == Private;
  if (inst.operands.size() != 1)
    need(inst.operands.size() == 2 && is_own && state_.is_constant(inst[1]) &&
         &state_.value(inst[1]) == &pointee);
  Marks allowed = marks_of(Decoration::RelaxedPrecision);
  if (storage == Input || storage == Output) {
    allowed |= check_stage_variable(pointee, storage, id);
  } else if (is_own) {
    if (state_.minor >= 4) allowed |= marks_of(Decoration::NonWritable);
  } else if (storage == Workgroup) {
    need(state_.model == kCompute);
  } else {
    need(storage != Image);
    allowed |= check_resource(pointee, storage, id);
  }
  // Before SPIR-V 1.4 only inputs and outputs are listed, and the others may be used as they are.
  const bool is_listable =
      storage == Input || storage == Output || (state_.minor >= 4 && !is_in_function);
  if (!is_listable) need(!std::exchange(id.is_listed, true));
  state_.define(inst, is_in_function ? State::Is::Local : State::Is::Variable, allowed);
}

}  // namespace shale::screen
