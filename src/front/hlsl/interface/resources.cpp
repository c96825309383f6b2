#include "front/hlsl/interface/resources.h"

#include <algorithm>
#include <optional>

#include "base/limits.h"
#include "front/hlsl/builtins/inline_spirv.h"
#include "front/hlsl/check/expressions.h"
#include "front/hlsl/check/records.h"
#include "ir/buffer_placement.h"

namespace shale::hlsl {
namespace {

ir::ResourceKind resource_kind_of(const ObjectInfo& object) {
  using enum ir::ResourceKind;
  switch (object.kind) {
    case ObjectKind::Image:
      return object.dim == spv::Dim::Buffer        ? TypedBuffer
             : object.dim == spv::Dim::SubpassData ? SubpassInput
                                                   : Texture;
    case ObjectKind::Sampler: return object.has(trait::kCompares) ? ComparisonSampler : Sampler;
    case ObjectKind::Structured:
      return object.has(trait::kAppends)    ? AppendBuffer
             : object.has(trait::kConsumes) ? ConsumeBuffer
                                            : StructuredBuffer;
    case ObjectKind::Bytes: return ByteAddressBuffer;
    case ObjectKind::Constants:
      return object.has(trait::kInStorage) ? TextureBuffer : ConstantBuffer;
    default: return AccelerationStructure;
  }
}

char register_class_of(const ObjectInfo& object) {
  if (object.kind == ObjectKind::Sampler) return 's';
  if (object.kind == ObjectKind::Constants && !object.has(trait::kInStorage)) return 'b';
  return object.has(trait::kWritable) ? 'u' : 't';
}

ir::VulkanAttributes vulkan_attributes_of(ExprFactory& exprs, const Declared& declared) {
  ir::VulkanAttributes vk;
  if (const Attribute* given = declared.attribute("vk::binding")) {
    vk.binding = exprs.number_in(*given);
    if (given->arguments.size() > 1) vk.set = exprs.number_in(*given, 1);
  }
  if (const Attribute* given = declared.attribute("vk::counter_binding"))
    vk.counter_binding = exprs.number_in(*given);
  if (const Attribute* given = declared.attribute("vk::input_attachment_index"))
    vk.input_attachment_index = exprs.number_in(*given);
  vk.is_combined_image_sampler = declared.attribute("vk::combinedimagesampler") != nullptr;
  return vk;
}

}  // namespace

// Records what the declaration says. The caller adds what follows from the type.
ir::Resource& Resources::add_record_of(const Declared& declared, std::string_view name,
                                       DeclaredResource resource) {
  ir::VulkanAttributes vk;
  if (declared.attributes != nullptr) {
    vk = vulkan_attributes_of(exprs_, declared);
    std::vector<ir::Decoration> decorations;
    add_raw_decorations(exprs_, declared, decorations);
    resource.decorations = exprs_.arena.copy<ir::Decoration>(decorations);
  }
  resource.is_coherent = declared.has(modifier::kCoherent);
  table_.all.push_back(resource);
  ir::Resource& record = interface_.resources.emplace_back();
  record.name = name;
  record.loc = declared.loc;
  record.stated_register = declared.place;
  record.vk = vk;
  return record;
}

ResourceId Resources::add(const Declared& declared, std::string_view name, const Type* type) {
  const Type* one = type->without_arrays();
  const ir::TypeId pointer = pointer_type(one, declared);
  const ir::SourceTypeId element =
      one->element != nullptr ? source_type_of(one->element, declared.loc) : ir::SourceTypeId::None;
  ir::Resource& record = add_record_of(
      declared, name,
      {one, pointer, type->is(Kind::Array), false, static_cast<u32>(leaf_count(type))});
  const ObjectInfo& object = *one->object;
  record.kind = resource_kind_of(object);
  record.type_name = object.name;
  record.element = element;
  record.normalization = declared.has(modifier::kUnorm)   ? ir::Normalization::Unorm
                         : declared.has(modifier::kSnorm) ? ir::Normalization::Snorm
                                                          : ir::Normalization::None;
  record.sample_count = one->length();
  record.is_rasterizer_ordered = object.has(trait::kOrdered);
  record.register_class = register_class_of(object);
  for (; type->is(Kind::Array); type = type->element) record.dimensions.push_back(type->length());
  return ResourceId{size32(table_.all) - 1};
}

// Adds a block that the code accesses through `variable`, and not through a handle.
ResourceId Resources::add_block(const Declared& declared, std::string_view name,
                                ir::ResourceKind kind, ir::TypeId pointer,
                                const TypedExpr& variable) {
  ir::Resource& record = add_record_of(declared, name, {nullptr, pointer});
  record.kind = kind;
  if (kind == ir::ResourceKind::CBuffer || kind == ir::ResourceKind::TBuffer) {
    record.type_name = kind == ir::ResourceKind::CBuffer ? "cbuffer" : "tbuffer";
    record.register_class = kind == ir::ResourceKind::CBuffer ? 'b' : 't';
  }
  if (variable.type->record->is_complete)
    record.element = source_type_of(variable.type, declared.loc);
  return table_.blocks[lower::key_of(variable.node->variable)] = ResourceId{size32(table_.all) - 1};
}

// Splits a struct of resources, or an array that is to be flattened, into separate resources.
// `part` says whether the next resource is a whole declaration, or its first or a later part.
TypedExpr Resources::declare_parts(const Declared& declared, const Type* type,
                                   const std::string& name, ir::Resource::Part& part) {
  using Part = ir::Resource::Part;
  const bool flattens =
      type->is(Kind::Array) && !type->is_unsized() &&
      (exprs_.options.flattens_resource_arrays || !type->without_arrays()->is_resource());
  if (flattens || type->is(Kind::Struct)) {
    if (part == Part::Whole) part = Part::First;
    TypedExprVector parts;
    for (u32 i = 0; flattens && i < type->length(); ++i)
      parts.push_back(declare_parts(declared, type->element, formatted("{}[{}]", name, i), part));
    for (u32 i = 0; !flattens && i < type->record->fields.size(); ++i) {
      const Field& field = type->record->fields[i];
      Declared member = declared;
      member.modifiers |= field.modifiers & (modifier::kCoherent | modifier::kNormalized);
      parts.push_back(declare_parts(member, field.type,
                                    formatted("{}.{}", name, exprs_.text(field.name)), part));
    }
    const TypedExpr whole =
        parts.empty() ? exprs_.constant(module_.zero(type->ir), type, declared.loc)
                      : exprs_.operation(Op::CompositeConstruct, type, declared.loc, parts);
    return {whole.node, type, declared.loc, Access::ReadOnly};
  }
  if (!type->without_arrays()->is_resource()) {
    exprs_.fail({declared.loc, DiagnosticId::Target},
                "a global struct cannot hold both resources and other values, such as '{}'; make "
                "it static, or split it",
                name);
  }
  const ResourceId id =
      add(declared, part == Part::Whole ? exprs_.text(declared.name) : exprs_.keep(name), type);
  interface_.resources.back().part = std::exchange(part, Part::Later);
  return handle(id, type, exprs_.uint(0), declared.loc);
}

TypedExpr Resources::declare(const Declared& declared) {
  if (leaf_count(declared.type) > limits::kSplitLeaves &&
      (exprs_.options.flattens_resource_arrays || !declared.type->without_arrays()->is_resource()))
    exprs_.fail({declared.loc, DiagnosticId::Limit}, "this is more than {} separate resources",
                limits::kSplitLeaves);
  ir::Resource::Part part = ir::Resource::Part::Whole;
  return declare_parts(declared, declared.type->plain, std::string(exprs_.text(declared.name)),
                       part);
}

// The variable has no `value`. Each lowering supplies its own, through ResourceTable::blocks.
TypedExpr Resources::block_variable(const Type* type, Loc loc) {
  auto* global = exprs_.arena.make<tree::Variable>();
  global->type = type->ir;
  global->is_global = true;
  return exprs_.variable(global, type, loc, Access::ReadOnly);
}

TypedExpr Resources::variable_of_members(const Record& record) {
  TypedExpr& known = member_blocks_[record.type->id];
  return known.node != nullptr ? known : known = block_variable(record.type, Loc::None);
}

TypedExpr Resources::declare_block(const Declared& declared, spv::StorageClass storage) {
  const Type* type =
      declared.type->is(ObjectKind::Constants) ? declared.type->element : declared.type;
  if (!type->is(Kind::Struct))
    exprs_.fail({declared.loc, DiagnosticId::TypeMismatch},
                "push constants and shader records must be structs, not '{}'", name_of(type));
  // A shader record may be written as a cbuffer, whose members already refer to its variable.
  const TypedExpr* of_members = member_blocks_.find(type->id);
  const TypedExpr variable =
      of_members != nullptr ? *of_members : block_variable(type, declared.loc);
  add_block(declared, exprs_.text(declared.name),
            storage == spv::StorageClass::PushConstant ? ir::ResourceKind::PushConstants
                                                       : ir::ResourceKind::ShaderRecord,
            pointer_to_members(type, storage, Usage::Storage, declared.loc), variable);
  return variable;
}

TypedExpr Resources::declare_constants(const Declared& declared, Record& record, bool in_storage) {
  const ir::TypeId pointer = pointer_to_members(
      record.type, in_storage ? spv::StorageClass::StorageBuffer : spv::StorageClass::Uniform,
      in_storage ? Usage::TextureBuffer : Usage::Constants, declared.loc);
  const TypedExpr variable = variable_of_members(record);
  const std::string_view name = exprs_.text(declared.name);
  add_block(declared, name, in_storage ? ir::ResourceKind::TBuffer : ir::ResourceKind::CBuffer,
            pointer, variable);
  interface_.types[raw(interface_.resources.back().element)].name = name;
  return variable;
}

TypedExpr Resources::add_global_constant(const Declared& declared) {
  if (globals_ == nullptr) {
    globals_ = &exprs_.types.add_record("type.$Globals", Kind::Struct);
    Declared block;
    block.loc = declared.loc;
    globals_id_ = add_block(block, "$Globals", ir::ResourceKind::CBuffer,
                            module_.types.pointer(spv::StorageClass::Uniform, globals_->type->ir,
                                                  ir::add_unplaced_buffer(module_)),
                            variable_of_members(*globals_));
    interface_.resources.back().origin = ir::Resource::Origin::Globals;
  }
  source_type_of(declared.type, declared.loc);  // reports here a type that a buffer cannot hold
  Field field{declared, size32(globals_->fields)};
  if (declared.place && declared.place->letter == 'c') field.offset = declared.place->number * 16;
  globals_->fields.push_back(field);
  return field_of(exprs_, variable_of_members(*globals_), field, declared.loc);
}

// A heap is declared as one unsized array for each resource type that is read from it.
TypedExpr Resources::from_heap(const TypedExpr& entry, const Type* type) {
  if (heaps_.find(type->id) == nullptr) {
    const bool for_samplers = type->is(ObjectKind::Sampler);
    Declared declared;
    declared.loc = entry.loc;
    const ResourceId id =
        add(declared, for_samplers ? "SamplerDescriptorHeap" : "ResourceDescriptorHeap",
            exprs_.types.array(type, 0));
    heaps_[type->id] = id;
    interface_.resources.back().origin =
        for_samplers ? ir::Resource::Origin::SamplerHeap : ir::Resource::Origin::ResourceHeap;
  }
  return handle(heaps_[type->id], type, {entry.node, exprs_.types.uint, entry.loc}, entry.loc);
}

TypedExpr Resources::with_initializer(const TypedExpr& uniform, const TypedExpr& initial) {
  if (initial.node != nullptr && is_constant(initial) && uniform.node->is(ExprKind::Member))
    initializers_.emplace_back(uniform.node, initial.node->value);
  return uniform;
}

void Resources::finish_declarations() {
  for (const Pointee& pointee : pointees_) complete_pointee(pointee);
  if (globals_ != nullptr) {
    complete_struct(exprs_, *globals_);
    ir::Resource& record = interface_.resources[raw(globals_id_)];
    record.element = source_type_of(globals_->type, record.loc);
    interface_.types[raw(record.element)].name = record.name;
    const ir::Type pointer = module_.types[table_.all[raw(globals_id_)].pointer];
    interface_.buffers.push_back({pointer.element, pointer.layout(), record.element,
                                  Usage::Constants, Form::Globals, record.loc});
  }
  for (const auto& [member, value] : initializers_)
    module_.types.struct_of((*member)[0].type).members[member->index].initializer = value;
}

}  // namespace shale::hlsl
