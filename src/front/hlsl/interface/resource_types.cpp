// The IR types of resources. The layouts of buffers are left for the target to fill in.
#include <algorithm>
#include <utility>

#include "front/hlsl/check/built_in_names.h"
#include "front/hlsl/interface/resources.h"
#include "ir/buffer_placement.h"

namespace shale::hlsl {

ir::TypeId Resources::image_type(const Type* type, const Declared& declared) {
  const ObjectInfo& object = *type->object;
  const ir::TypeId image = module_.types.image(
      scalar_of(sampled_base(type->element)),
      {object.dim, false, object.has(trait::kArrayed), object.has(trait::kMultisampled),
       object.has(trait::kWritable) || object.dim == spv::Dim::SubpassData,
       image_format(exprs_, type, declared)});
  const bool is_combined =
      object.has(trait::kCombined) || declared.attribute("vk::combinedimagesampler") != nullptr;
  return is_combined ? module_.types.sampled_image(image) : image;
}

// Gives the pointer type of a buffer whose contents are the struct `type`.
ir::TypeId Resources::pointer_to_members(const Type* type, spv::StorageClass storage, Usage usage,
                                         Loc loc) {
  const ir::SourceTypeId contents = source_type_of(type, loc);
  const ir::LayoutId layout = ir::add_unplaced_buffer(module_);
  interface_.buffers.push_back({type->ir, layout, contents, usage, Form::Members, loc});
  return module_.types.pointer(storage, type->ir, layout);
}

// Gives the pointer type of a storage buffer with one member: a `type`, or an array of them.
ir::TypeId Resources::pointer_to_block(std::string_view name, ir::Member member, const Type* type,
                                       Form form, Loc loc) {
  const ir::SourceTypeId contents = source_type_of(type, loc);
  const ir::TypeId block = module_.types.add_struct(name);
  module_.types.struct_of(block).is_block = true;
  module_.types.struct_of(block).members.push_back(std::move(member));
  module_.types.complete_struct(block);
  const ir::LayoutId layout = ir::add_unplaced_buffer(module_);
  interface_.buffers.push_back({block, layout, contents, Usage::Storage, form, loc});
  return module_.types.pointer(spv::StorageClass::StorageBuffer, block, layout);
}

ir::TypeId Resources::pointer_type(const Type* type, const Declared& declared) {
  const auto to_descriptor = [&](ir::TypeId id) {
    return module_.types.pointer(spv::StorageClass::UniformConstant, id);
  };
  if (type->is(ObjectKind::Image)) return to_descriptor(image_type(type, declared));
  if (type->is(ObjectKind::Sampler)) return to_descriptor(ir::TypeId::Sampler);
  if (type->is(ObjectKind::AccelerationStructure))
    return to_descriptor(ir::TypeId::AccelerationStructure);
  if (const ir::TypeId* known = table_.buffer_pointers.find(type->id)) return *known;
  ir::TypeId pointer = ir::TypeId::None;
  if (type->is(ObjectKind::Constants)) {
    if (!type->element->record->is_complete)
      exprs_.fail(declared.loc, "'{}' is not defined yet", name_of(type->element));
    const bool in_storage = type->object->has(trait::kInStorage);
    pointer = pointer_to_members(
        type->element, in_storage ? spv::StorageClass::StorageBuffer : spv::StorageClass::Uniform,
        in_storage ? Usage::TextureBuffer : Usage::Constants, declared.loc);
  } else {
    const Type* element = type->is(ObjectKind::Bytes) ? exprs_.types.uint : type->element;
    const std::string name = formatted("type.{}{}", type->object->name,
                                       type->element != nullptr ? '.' + name_of(element) : "");
    const u16 memory = type->object->has(trait::kWritable) ? u16{0} : ir::memory::kReadOnly;
    pointer = pointer_to_block(exprs_.keep(name),
                               {"", module_.types.runtime_array(element->ir), memory, {}}, element,
                               Form::Elements, declared.loc);
  }
  return table_.buffer_pointers[type->id] = pointer;
}

ir::TypeId Resources::counter_pointer() {
  if (table_.counter_pointer == ir::TypeId::None)
    table_.counter_pointer =
        pointer_to_block("type.ACSBuffer.counter", {"counter", ir::kInt, 0, {}},
                         exprs_.types.integer, Form::Single, Loc::None);
  return table_.counter_pointer;
}

ir::TypeId Resources::wide_alias_pointer() {
  return pointer_type(object_type(exprs_, object_named("RWStructuredBuffer"),
                                  {exprs_.types.scalar(Base::Uint64)}, Loc::None),
                      {});
}

// The block gets its member in `complete_pointee`, because a struct may hold a pointer to itself.
ir::TypeId Resources::buffer_pointer_to(const Type* pointee, u32 alignment, Loc loc) {
  for (const Pointee& known : pointees_) {
    if (known.type == pointee && known.alignment == alignment) return known.pointer;
  }
  const ir::TypeId block = module_.types.add_struct("type.BufferPointer");
  module_.types.struct_of(block).is_block = true;
  const ir::TypeId pointer = module_.types.pointer(spv::StorageClass::PhysicalStorageBuffer, block,
                                                   ir::add_unplaced_buffer(module_));
  pointees_.push_back({pointee, alignment, pointer, loc});
  return pointer;
}

void Resources::complete_pointee(const Pointee& pointee) {
  // DXC does not decorate a matrix outside of a struct, so drivers read it in SPIR-V's default
  // order.
  const ir::SourceTypeId contents =
      source_type_of(exprs_.types.with_order(pointee.type, Order::RowMajor), pointee.loc);
  const ir::Type pointer = module_.types[pointee.pointer];
  ir::Struct& block = module_.types.struct_of(pointer.element);
  block.members.push_back({"", pointee.type->ir, 0, {}});
  block.reference_alignment = pointee.alignment;
  module_.types.complete_struct(pointer.element);
  interface_.buffers.push_back({pointer.element, pointer.layout(), contents, Usage::Storage,
                                Form::Single, pointee.loc, true});
}

ir::LayoutId Resources::packed_layout_of(const Type* type, Loc loc) {
  try {
    return packed_layouts_.of(source_type_of(type, loc), ir::LayoutRule::Direct3dPacked, loc);
  } catch (const ir::LayoutError& error) {
    exprs_.fail({error.loc, error.id}, "{}", error.message);
  }
}

TypedExpr Resources::stride_of(const Type* element, Loc loc) {
  const ir::SourceTypeId described = source_type_of(element, loc);
  auto known = std::ranges::find(interface_.strides, described, &ir::StridePlaceholder::element);
  if (known == interface_.strides.end())
    known = interface_.strides.insert(
        known, {module_.add_spec_constant(module_.uint32(0), "stride").value, described, loc});
  const TypedExpr stride = exprs_.constant(known->value, exprs_.types.uint, loc);
  stride.node->flags |= tree::expr_flag::kVaries;
  return stride;
}

}  // namespace shale::hlsl
