// Checks variables, and the resources that they declare.
#include "bridge/spirv_tools/precheck/state.h"

namespace shale::precheck {
namespace {

using spv::BuiltIn;
using spv::Decoration;

constexpr Marks kOfMemory = marks_of(Decoration::NonWritable, Decoration::NonReadable,
                                     Decoration::Coherent, Decoration::Restrict);
constexpr Marks kOfBindings = marks_of(Decoration::DescriptorSet, Decoration::Binding);

}  // namespace

void Variables::need_first_in(StorageClass storage) {
  need(std::ranges::count(filled_, storage) == 0);
  filled_.push_back(storage);
}

void Variables::check_workgroup_size(const Instruction& constant) {
  need(BuiltIn{state_.at(constant.result).number} == BuiltIn::WorkgroupSize &&
       state_.is_in(stages::kCompute) && state_.type(constant.type).is_integer(3, 32) &&
       !std::exchange(has_workgroup_size_, true));
  for (const u32 side : constant.operands)
    need(state_.at(side).is == State::Is::Specialized || is_usual_count(state_.literal(side)));
}

// Returns the decorations that the variable may have.
Marks Variables::check_resource(const Type& pointee, StorageClass storage, State::Id& id) {
  const bool is_bound =
      storage != StorageClass::PushConstant && storage != StorageClass::ShaderRecordBufferKHR;
  const Type& resource =
      pointee.is(Op::TypeArray) && is_bound ? state_.type(pointee.element) : pointee;
  need(!is_bound || (id.marks & kOfBindings) == kOfBindings);
  if (!is_bound) need_first_in(storage);
  if (storage == StorageClass::UniformConstant) {
    if (!resource.is(Op::TypeImage) || (*resource.source)[5] != 2) return kOfBindings;
    const bool is_attachment = spv::Dim{(*resource.source)[1]} == spv::Dim::SubpassData;
    return kOfBindings | (is_attachment ? marks_of(Decoration::InputAttachmentIndex) : kOfMemory);
  }
  id.is_in_buffer_block = state_.at(resource.id).marks == marks_of(Decoration::BufferBlock);
  need(resource.is(Op::TypeStruct) && resource.has(holds::kBlock) && resource.alignment != 0 &&
       (!id.is_in_buffer_block || storage == StorageClass::Uniform));
  need(storage == StorageClass::StorageBuffer || !resource.has(holds::kNarrow));
  if (storage == StorageClass::StorageBuffer || id.is_in_buffer_block)
    return kOfBindings | kOfMemory;
  need(!resource.has(holds::kRuntimeArray));
  return is_bound ? kOfBindings : 0;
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
    allowed |= stage_variables_.check(pointee, storage == Output, id);
  } else if (is_own) {
    if (state_.minor >= 4) allowed |= marks_of(Decoration::NonWritable);
  } else if (storage == Workgroup) {
    need(state_.is_in(stages::kCompute));
  } else if (is_one_of(storage, {UniformConstant, spv::StorageClass::Uniform, StorageBuffer,
                                 PushConstant, ShaderRecordBufferKHR})) {
    allowed |= check_resource(pointee, storage, id);
  } else {
    if (ray_data(state_, storage).holds_one_variable) need_first_in(storage);
    allowed |= marks_of(Decoration::Location);
  }
  // Before SPIR-V 1.4 only inputs and outputs are listed in the entry point's interface.
  const bool is_listable =
      storage == Input || storage == Output || (state_.minor >= 4 && !is_in_function);
  if (!is_listable) need(!std::exchange(id.is_listed, true));
  state_.define(inst, is_in_function ? State::Is::Local : State::Is::Variable, allowed);
}

}  // namespace shale::precheck
