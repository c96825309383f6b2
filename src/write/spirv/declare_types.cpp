// Declares types. An IR type becomes one SPIR-V type for each layout that it is used with.
#include <algorithm>

#include "write/spirv/declarations.h"

namespace shale::spirv {

using namespace ir;
using spv::Capability;
using spv::StorageClass;

u32 Declarations::unique_type(Op op, List<u32> operands) {
  u64 hash = raw(op);
  for (const u32 operand : operands) hash = hash_mix(hash, u64{operand} << 16);
  const u32 first_word = (size32(operands) + 2) << 16 | traits(op).number;
  const u32 at = unique_index_.find_or_add(hash_mix(hash, 0), size32(unique_types_), [&](u32 i) {
    const u32* words = &body.words[unique_types_[i].offset];
    return words[0] == first_word && std::equal(operands.begin(), operands.end(), words + 2);
  });
  if (at == unique_types_.size()) {
    unique_types_.push_back({size32(body.words), new_id()});
    body.add(op, {unique_types_.back().id}, operands);
    requirements_.add(op);
  }
  return unique_types_[at].id;
}

u32 Declarations::type(TypeId id, LayoutId layout) {
  const Type type = module_.types[id];
  if (layout != LayoutId::None && !type.is_aggregate() && !module_.layouts[layout].is_spread) {
    if (type.scalar == Scalar::Bool) id = module_.types.with_scalar(id, Scalar::U32);
    layout = LayoutId::None;
  }
  if (plain_types_.size() <= raw(id)) plain_types_.resize(module_.types.size());
  const auto slot = [&]() -> u32& {
    return layout == LayoutId::None ? plain_types_[raw(id)]
                                    : laid_out_types_[pair_key(raw(id), raw(layout))];
  };
  if (slot() != 0) return slot();
  ++type_depth_;
  const u32 declared = declare_type(id, layout);
  slot() = declared;
  if (options_.ids != nullptr) options_.ids->types.push_back({raw(id), raw(layout), declared});
  if (type_depth_ == 1) complete_forward_pointers();
  --type_depth_;
  return declared;
}

u32 Declarations::declare_type(TypeId id, LayoutId layout) {
  const Type t = module_.types[id];
  switch (t.kind) {
    case TypeKind::Scalar: return declare_scalar(t.scalar);
    case TypeKind::Vector:
      return layout == LayoutId::None
                 ? unique_type(Op::TypeVector, {type(t.element), t.count})
                 : declare_array(module_.types[module_.array_type(t.element, t.count)], layout);
    case TypeKind::Matrix: return unique_type(Op::TypeMatrix, {type(t.element), t.count});
    case TypeKind::Array:
    case TypeKind::RuntimeArray: return declare_array(t, layout);
    case TypeKind::Struct: return declare_struct(id, layout);
    case TypeKind::Pointer: return declare_pointer(id);
    case TypeKind::Image: {
      const ImageShape shape = t.image();
      requirements_.add_image(shape, module_.types[t.element].scalar);
      return unique_type(Op::TypeImage,
                         {type(t.element), raw(shape.dim), u32{shape.depth}, u32{shape.arrayed},
                          u32{shape.multisampled}, shape.storage ? 2U : 1U, raw(shape.format)});
    }
    case TypeKind::Sampler: return unique_type(Op::TypeSampler, {});
    case TypeKind::SampledImage:
      return is_bare_buffer(id) ? type(t.element)
                                : unique_type(Op::TypeSampledImage, {type(t.element)});
    case TypeKind::AccelerationStructure:
      if (!requirements_.has(Capability::RayTracingKHR)) requirements_.add(Capability::RayQueryKHR);
      return unique_type(Op::TypeAccelerationStructureKHR, {});
    case TypeKind::RayQuery:
      return unique_type(id == TypeId::HitObjectNV    ? Op::TypeHitObjectNV
                         : id == TypeId::HitObjectEXT ? Op::TypeHitObjectEXT
                                                      : Op::TypeRayQueryKHR,
                         {});
    case TypeKind::LongVector:
    case TypeKind::CooperativeVector:
      requirements_.add(t.is(TypeKind::LongVector) ? Capability::LongVectorEXT
                                                   : Capability::CooperativeVectorNV);
      requirements_.add_arithmetic(t.holds);
      if (t.is(TypeKind::LongVector) && t.count > 1)
        return unique_type(Op::TypeVector, {type(t.element), t.count});
      return unique_type(Op::TypeVectorIdEXT, {type(t.element), word(t.length())});
    case TypeKind::CooperativeMatrix: return declare_cooperative_matrix(id);
    case TypeKind::Raw: {
      Words operands;
      for (const Value operand : module_.types.parameters(id)) operands.push_back(word(operand));
      if (module_.types.is_extension_type(id, Op::TypeTensorARM)) {
        requirements_.add_arithmetic(
            module_.types[module_[module_.types.parameters(id)[0]].type].holds);
      }
      const std::span<const Decoration> decorations = module_.types.raw_decorations(id);
      const std::optional<Op> op = find_op(OpOrigin::Core, t.count);
      if (op && decorations.empty()) return unique_type(*op, operands);
      // The operands of a decoration must be declared before the decorated type.
      for (const Decoration& decoration : decorations) {
        for (const Value operand : decoration.operands) word(operand);
      }
      const u32 result = new_id();
      body.add_opcode(t.count, {result}, operands);
      for (const Decoration& decoration : decorations) decorate({result}, decoration);
      return result;
    }
    default: return unique_type(Op::TypeVoid, {});
  }
}

bool Declarations::is_bare_buffer(TypeId sampled_image) const {
  return options_.spirv_minor >= 6 &&
         module_.types[module_.types[sampled_image].element].image().dim == spv::Dim::Buffer;
}

u32 Declarations::declare_scalar(Scalar scalar) {
  using spv::FPEncoding;
  requirements_.add_scalar(scalar);
  if (scalar == Scalar::Bool) return unique_type(Op::TypeBool, {});
  if (is_integer(scalar))
    return unique_type(Op::TypeInt, {bit_width(scalar), u32{is_signed(scalar)}});
  if (!is_storage_float(scalar)) return unique_type(Op::TypeFloat, {bit_width(scalar)});
  constexpr FPEncoding kEncodings[] = {FPEncoding::BFloat16KHR,           FPEncoding::Float8E4M3EXT,
                                       FPEncoding::Float8E5M2EXT,         FPEncoding::Float4E2M1EXT,
                                       FPEncoding::Float6E3M2EXT,         FPEncoding::Float6E2M3EXT,
                                       FPEncoding::Float8UnsignedE8M0EXT, FPEncoding::MXInt8EXT};
  const FPEncoding encoding = kEncodings[raw(scalar) - raw(Scalar::BF16)];
  requirements_.add(encoding);
  return unique_type(Op::TypeFloat, {bit_width(scalar), raw(encoding)});
}

u32 Declarations::declare_array(Type array, LayoutId layout) {
  Words operands{type(array.element, module_.layouts.part(layout, 0))};
  if (array.is(TypeKind::Array)) operands.push_back(word(array.length()));
  const u32 id = new_id();
  body.add(array.is(TypeKind::Array) ? Op::TypeArray : Op::TypeRuntimeArray, {id}, operands);
  // An array of blocks has no stride, because its elements are separate buffers.
  if (const u32 stride = module_.layouts[layout].stride)
    decorate(id, spv::Decoration::ArrayStride, {stride});
  if (module_.layouts[layout].is_text) decorate(id, spv::Decoration::UTFEncodedKHR);
  return id;
}

u32 Declarations::declare_struct(TypeId type_id, LayoutId layout) {
  const Struct& declared = module_.types.struct_of(type_id);
  Words members;
  for (const Member& member : declared.members)
    members.push_back(type(member.type, module_.layouts.part(layout, members.size())));
  for (const Member& member : declared.members) {
    for (const Decoration& decoration : member.decorations) {
      for (const Value operand : decoration.operands) {
        if (module_.is_constant_or_specialized(operand)) word(operand);
      }
    }
  }
  const u32 id = new_id();
  body.add(Op::TypeStruct, {id}, members);
  name(id, declared.name);
  if (declared.is_block || module_.layouts[layout].is_block) {
    const bool is_buffer =
        std::find(buffer_blocks_.begin(), buffer_blocks_.end(), layout) != buffer_blocks_.end();
    decorate(id, is_buffer ? spv::Decoration::BufferBlock : spv::Decoration::Block);
  }
  for (u32 i = 0; i < members.size(); ++i) {
    const Member& member = declared.members[i];
    if (options_.names) names.add_with_string(Op::MemberName, {id, i}, member.name);
    for (const Decoration& decoration : member.decorations) decorate({id, i}, decoration);
    decorate_memory({id, i}, member.memory);
    if (layout != LayoutId::None)
      decorate_member_layout(id, i, member.type, module_.layouts[layout].fields[i]);
  }
  return id;
}

void Declarations::decorate_member_layout(u32 id, u32 index, TypeId type, Layout::Field field) {
  annotations.add(Op::MemberDecorate, {id, index, raw(spv::Decoration::Offset), field.offset});
  for (; module_.types[type].is_array(); type = module_.types[type].element)
    field.layout = module_.layouts.part(field.layout, 0);
  if (!module_.types[type].is(TypeKind::Matrix)) return;
  const Layout& matrix = module_.layouts[field.layout];
  annotations.add(
      Op::MemberDecorate,
      {id, index, raw(matrix.row_major ? spv::Decoration::RowMajor : spv::Decoration::ColMajor)});
  annotations.add(Op::MemberDecorate,
                  {id, index, raw(spv::Decoration::MatrixStride), matrix.stride});
}

StorageClass Declarations::written_storage(StorageClass storage) {
  return storage == StorageClass::StorageBuffer && !has_storage_buffer_class_
             ? StorageClass::Uniform
             : storage;
}

u32 Declarations::pointer_type(StorageClass storage, u32 pointee) {
  requirements_.add(written_storage(storage));
  return unique_type(Op::TypePointer, {raw(written_storage(storage)), pointee});
}

// The block behind a buffer reference may contain that reference. So the pointer type is only
// forward-declared here, and complete_forward_pointers declares the block later.
u32 Declarations::declare_pointer(TypeId type_id) {
  const Type pointer = module_.types[type_id];
  const bool is_reference = pointer.storage() == StorageClass::PhysicalStorageBuffer &&
                            module_.types[pointer.element].is(TypeKind::Struct) &&
                            (module_.types.struct_of(pointer.element).is_block ||
                             module_.types[pointer.element].has(holds::kPointer));
  if (!is_reference)
    return pointer_type(pointer.storage(), type(pointer.element, pointer.layout()));
  const u32 id = new_id();
  requirements_.add(pointer.storage());
  body.add(Op::TypeForwardPointer, {id, raw(pointer.storage())});
  forward_pointers_.push_back({type_id, id});
  return id;
}

u32 Declarations::strided_pointer_type(TypeId pointer_id, u32 stride) {
  u32 id = type(pointer_id);
  if (const u32* known = pointer_strides_.find(id)) {
    if (*known == stride) return id;
    const Type pointer = module_.types[pointer_id];
    if (pointer.storage() != StorageClass::PhysicalStorageBuffer)
      throw WriteError{"variable pointers to one type with different strides are not supported",
                       DiagnosticId::Unsupported};
    const u32 pointee = type(pointer.element, pointer.layout());
    body.add(Op::TypePointer, {id = new_id(), raw(pointer.storage()), pointee});
  }
  pointer_strides_[id] = stride;
  if (stride != 0) decorate(id, spv::Decoration::ArrayStride, {stride});
  return id;
}

void Declarations::complete_forward_pointers() {
  while (!forward_pointers_.empty()) {
    const ForwardPointer forward = forward_pointers_.back();
    forward_pointers_.pop_back();
    const Type pointer = module_.types[forward.type];
    body.add(Op::TypePointer,
             {forward.id, raw(pointer.storage()), type(pointer.element, pointer.layout())});
    requirements_.add_storage(pointer.storage(), module_.types[pointer.element].holds, true);
  }
}

u32 Declarations::declare_cooperative_matrix(TypeId id) {
  const Type matrix = module_.types[id];
  if (matrix.scalar == Scalar::BF16) requirements_.add(Capability::BFloat16CooperativeMatrixKHR);
  if (matrix.scalar == Scalar::E4M3 || matrix.scalar == Scalar::E5M2)
    requirements_.add(Capability::Float8CooperativeMatrixEXT);
  requirements_.add_arithmetic(matrix.holds);
  // A matrix with workgroup scope must be declared after the constants of the workgroup size.
  const Value scope = module_.unspecialized(module_.types.parameters(id)[0]);
  if (scope && module_[scope].bits == raw(spv::Scope::Workgroup)) {
    for (const EntryPoint& entry : module_.entry_points) {
      if (!entry.workgroup_size) continue;
      for (const Value size : module_[entry.workgroup_size].operands()) word(size);
    }
  }
  Words operands{type(matrix.element)};
  for (const Value parameter : module_.types.parameters(id)) operands.push_back(word(parameter));
  return unique_type(Op::TypeCooperativeMatrixKHR, operands);
}

u32 Declarations::heap_array_type(const Declaration& variable) {
  if (const u32* known = heap_arrays_.find(variable.value.index())) return *known;
  const Type pointer = module_.types[module_[variable.value].type];
  const u32 descriptor = pointer.storage() == StorageClass::UniformConstant
                             ? type(module_.types[pointer.element].element)
                             : unique_type(Op::TypeBufferEXT, {raw(pointer.storage())});
  requirements_.add_storage(pointer.storage(), module_.types[pointer.element].holds, true);
  // A stride of 1 means that the index counts bytes.
  if (variable.heap_stride == 1) {
    const TypeId bytes = module_.types.runtime_array(numeric_type(Scalar::U8));
    const LayoutId packed =
        module_.layouts.by_rule(module_.types, bytes, LayoutRule::Scalar, false);
    requirements_.add(Capability::Int8);
    return heap_arrays_[variable.value.index()] = type(bytes, packed);
  }
  const u32 stride =
      variable.heap_stride != 0 ? word(module_.uint32(variable.heap_stride)) : new_id();
  if (variable.heap_stride == 0) body.add(Op::ConstantSizeOfEXT, {type(kUint), stride, descriptor});
  const u32 id = new_id();
  body.add(Op::TypeRuntimeArray, {id, descriptor});
  annotations.add(Op::DecorateId, {id, raw(spv::Decoration::ArrayStrideIdEXT), stride});
  return heap_arrays_[variable.value.index()] = id;
}

}  // namespace shale::spirv
