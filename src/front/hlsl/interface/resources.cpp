#include "front/hlsl/interface/resources.h"

#include <algorithm>

#include "front/hlsl/builtins/inline_spirv.h"
#include "front/hlsl/check/expressions.h"

namespace shale::hlsl {
namespace {

using ir::LayoutId;
using ir::TypeId;
using spv::StorageClass;

// How many resources an array has, of all its dimensions; 0 if it has no size.
u32 flat_length(const Type* type) { return static_cast<u32>(leaf_count(type)); }

bool has_counter(const Type* type) {
  return type->is(ObjectKind::Structured) && type->object->has(trait::kWritable);
}

// Direct3D packs a tbuffer like a cbuffer.
Packing packing_for_block(LayoutChoice choice, bool in_storage) {
  return in_storage && choice != LayoutChoice::Direct3d ? packing_for_storage(choice)
                                                        : packing_for_constants(choice);
}

char register_letter(const Type* type) {
  if (type->is(ObjectKind::Sampler)) return 's';
  if (type->is(ObjectKind::Constants) && !type->object->has(trait::kInStorage)) return 'b';
  return type->object->has(trait::kWritable) ? 'u' : 't';
}

std::string user_type(const Type* type) {
  std::string text = lower_case(type->object->name);
  if (type->element == nullptr) return text;
  text += ":<" + name_of(type->element);
  if (type->number != 0) text += formatted(",{}", type->number);
  return text + '>';
}

Value handles(Emitter& e, const Type* type, Values variables, Value& index) {
  if (!type->is(Kind::Array) || type->is_unsized()) {
    const Value one = e.builder.emit(Op::Handle, ir::kUint, {variables[0], variables[1], index});
    index = e.op(Op::IAdd, {index, e.uint(1)});
    return one;
  }
  ValueVector parts;
  for (u32 i = 0; i < type->length(); ++i)
    parts.push_back(handles(e, type->element, variables, index));
  return e.builder.emit(Op::CompositeConstruct, type->ir, parts);
}

}  // namespace

Resource& Resources::add(const Declared& declared, const Type* type, std::string_view name) {
  Resource& resource = all_.emplace_back();
  resource.declared = declared;
  resource.name = name;
  if (type == nullptr) return resource;
  resource.type = type->without_arrays();
  resource.letter = register_letter(resource.type);
  resource.is_array = type->is(Kind::Array);
  resource.length = flat_length(type);
  return resource;
}

TypeId Resources::block_pointer(std::string_view name, ir::Member member, LayoutId layout) {
  ir::Module& module = context_.module;
  const TypeId block = module.types.add_struct(name);
  module.types.struct_of(block).is_block = true;
  module.types.struct_of(block).members.push_back(std::move(member));
  module.types.complete_struct(block);
  ir::Layout whole;
  module.layouts.add_field(whole, 0, layout);
  whole.holds_spread = module.layouts[layout].holds_spread;
  return module.types.pointer(StorageClass::StorageBuffer, block,
                              module.layouts.add(std::move(whole)));
}

TypeId Resources::image_type(const Type* type, const Declared& declared) {
  const ObjectInfo& object = *type->object;
  ir::Types& types = context_.module.types;
  const TypeId image =
      types.image(scalar_of(sampled_base(type->element)),
                  {object.dim, false, object.has(trait::kArrayed), object.has(trait::kMultisampled),
                   object.has(trait::kWritable) || object.dim == spv::Dim::SubpassData,
                   image_format(context_, type, declared)});
  const bool is_combined =
      object.has(trait::kCombined) || declared.attribute("vk::combinedimagesampler") != nullptr;
  return is_combined ? types.sampled_image(image) : image;
}

TypeId Resources::pointer_type(const Type* type, const Declared& declared) {
  ir::Module& module = context_.module;
  const auto to_descriptor = [&](TypeId id) {
    return module.types.pointer(StorageClass::UniformConstant, id);
  };
  if (type->is(ObjectKind::Image)) return to_descriptor(image_type(type, declared));
  if (type->is(ObjectKind::Sampler)) return to_descriptor(TypeId::Sampler);
  if (type->is(ObjectKind::AccelerationStructure))
    return to_descriptor(TypeId::AccelerationStructure);
  if (const TypeId* known = pointer_types_.find(type->id)) return *known;
  const LayoutChoice choice = context_.options.layout;
  TypeId pointer = TypeId::None;
  if (type->is(ObjectKind::Constants)) {
    const bool in_storage = type->object->has(trait::kInStorage);
    const Packing packing = packing_for_block(choice, in_storage);
    if (!type->element->record->is_complete)
      context_.fail(declared.loc, "'{}' is not defined yet", name_of(type->element));
    pointer = module.types.pointer(
        in_storage ? StorageClass::StorageBuffer : StorageClass::Uniform, type->element->ir,
        module.layouts.add(block_layout_of(context_, *type->element->record, packing)));
  } else {
    const Type* element = type->is(ObjectKind::Bytes) ? context_.types.uint : type->element;
    const std::string name = formatted("type.{}{}", type->object->name,
                                       type->element != nullptr ? '.' + name_of(element) : "");
    pointer = block_pointer(
        context_.keep(name),
        {"",
         module.types.runtime_array(element->ir),
         type->object->has(trait::kWritable) ? u16{0} : ir::memory::kReadOnly,
         {}},
        elements_layout_of(context_, element, packing_for_storage(choice), declared.loc));
  }
  return pointer_types_[type->id] = pointer;
}

void Resources::make_variable(Resource& resource, TypeId pointer) {
  ir::Module& module = context_.module;
  if (resource.is_array) {
    const ir::Type one = module.types[pointer];
    ir::Layout elements;
    elements.element = one.layout();
    elements.holds_spread = module.layouts[one.layout()].holds_spread;
    pointer = module.types.pointer(
        one.storage(),
        resource.length == 0 ? module.types.runtime_array(one.element)
                             : module.array_type(one.element, resource.length),
        one.layout() == LayoutId::None ? LayoutId::None : module.layouts.add(std::move(elements)));
  }
  ir::Declaration& variable = module.add_variable(pointer, resource.name);
  resource.variable = variable.value;
  variable.keep = context_.options.keeps_bindings;
  const Declared& declared = resource.declared;
  if (declared.has(modifier::kCoherent) ||
      (resource.type != nullptr && resource.type->object->has(trait::kOrdered)))
    variable.memory |= ir::memory::kCoherent;
  if (resource.role == Resource::Role::Counter) return;
  if (resource.letter == 't' &&
      (resource.type == nullptr || resource.type->is(ObjectKind::Constants)))
    variable.memory |= ir::memory::kReadOnly;
  if (const Attribute* index = declared.attribute("vk::input_attachment_index"))
    variable.decorations.push_back(
        module.decoration(spv::Decoration::InputAttachmentIndex, context_.number_in(*index)));
  if (resource.type != nullptr && resource.type->is(ObjectKind::Image) &&
      is_minimal(resource.type->element->base))
    variable.decorations.push_back({spv::Decoration::RelaxedPrecision, {}});
  add_raw_decorations(context_, declared, variable.decorations);
  if (!context_.options.reflects) return;
  const std::string type = resource.type != nullptr ? user_type(resource.type)
                           : resource.letter == 't' ? "tbuffer"
                                                    : "cbuffer";
  variable.decorations.push_back(
      {spv::Decoration::UserTypeGOOGLE, module.keep({module.string(type)})});
}

TypeId Resources::counter_pointer() {
  if (counter_pointer_ != TypeId::None) return counter_pointer_;
  return counter_pointer_ =
             block_pointer("type.ACSBuffer.counter", {"counter", ir::kInt, 0, {}},
                           layout_of(context_, context_.types.integer, Packing::Tight, Loc::None));
}

Value Resources::counter_of(Resource& resource) {
  const bool in_heap = resource.role == Resource::Role::ResourceHeap;
  if (resource.counter == nullptr) {
    Resource& counter =
        add(resource.declared, nullptr, context_.keep(formatted("counter.var.{}", resource.name)));
    counter.role = Resource::Role::Counter;
    counter.letter = 'u';
    counter.is_reached = true;
    counter.is_array = resource.is_array;
    counter.length = resource.length;
    make_variable(counter, counter_pointer());
    if (in_heap) counter.role = Resource::Role::CounterHeap;
    resource.counter = &counter;
    if (context_.options.reflects) {
      context_.module.declaration_of(resource.variable)
          .decorations.push_back(
              {spv::Decoration::CounterBuffer, context_.module.keep({counter.variable})});
    }
  }
  return resource.counter->variable;
}

TypeId Resources::wide_words_pointer() {
  Types& types = context_.types;
  return pointer_type(
      object_type(
          context_,
          *context_.find_in(context_.built_ins, context_.names.intern("RWStructuredBuffer"))
               ->object,
          {types.scalar(Base::Uint64)}, Loc::None),
      {});
}

Value Resources::companion_of(Resource& resource) {
  if (has_counter(resource.type)) return counter_of(resource);
  if (!has_wide_atomics_ || !resource.type->is(ObjectKind::Bytes) || resource.letter != 'u')
    return resource.variable;
  if (resource.wide_words) return resource.wide_words;
  Resource again = resource;
  make_variable(again, wide_words_pointer());
  for (const Value variable : {resource.variable, again.variable})
    context_.module.declaration_of(variable).decorations.push_back({spv::Decoration::Aliased, {}});
  return resource.wide_words = again.variable;
}

TypedExpr Resources::handle(Resource& resource, const Type* type, const TypedExpr& index, Loc loc) {
  const TypedExpr term = context_.expand(
      type, loc, {index}, Does::Vary, [this, type, &resource](Emitter& e, Values in) {
        // As in DXC, a buffer that is passed around has a counter, whether it is used or not.
        const Value companion = companion_of(resource);
        resource.is_reached = resource.is_passed = true;
        Value first = in[0];
        return handles(e, type, {resource.variable, companion}, first);
      });
  term.node->op = Op::Handle;
  term.node->value = Value::literal(size32(handled_));
  handled_.push_back(&resource);
  return {term.node, type, loc, Access::ReadOnly};
}

Resource* Resources::resource_of(const TypedExpr& term) {
  return term.node->op == Op::Handle ? handled_[term.node->value.index()] : nullptr;
}

TypedExpr Resources::declare_parts(const Declared& declared, const Type* type,
                                   const std::string& name, Resource*& first) {
  const bool flattens =
      type->is(Kind::Array) && !type->is_unsized() &&
      (context_.options.flattens_resource_arrays || !type->without_arrays()->is_resource());
  if (flattens || type->is(Kind::Struct)) {
    has_parts_ = true;
    TypedExprVector parts;
    for (u32 i = 0; flattens && i < type->length(); ++i)
      parts.push_back(declare_parts(declared, type->element, formatted("{}[{}]", name, i), first));
    for (u32 i = 0; !flattens && i < type->record->fields.size(); ++i) {
      const Field& field = type->record->fields[i];
      Declared part = declared;
      part.modifiers |= field.modifiers & modifier::kCoherent;
      parts.push_back(declare_parts(part, field.type,
                                    formatted("{}.{}", name, context_.text(field.name)), first));
    }
    const TypedExpr whole =
        parts.empty() ? context_.constant(context_.module.zero(type->ir), type, declared.loc)
                      : context_.operation(Op::CompositeConstruct, type, declared.loc, parts);
    return {whole.node, type, declared.loc, Access::ReadOnly};
  }
  if (!type->without_arrays()->is_resource()) {
    context_.fail(declared.loc,
                  "a global struct cannot hold both resources and other values, such as '{}'; make "
                  "it static, or split it",
                  name);
  }
  Resource& resource = add(declared, type, context_.keep(name));
  make_variable(resource, pointer_type(resource.type, declared));
  resource.slots = std::max(resource.length, 1U);
  if (first != nullptr) {
    resource.first_part = first;
    resource.part_offset = first->slots;
    first->slots += resource.slots;
  } else {
    first = &resource;
  }
  if (resource.type->object->has(trait::kAppends | trait::kConsumes)) counter_of(resource);
  return handle(resource, type, context_.uint(0), declared.loc);
}

TypedExpr Resources::declare(const Declared& declared) {
  if (leaf_count(declared.type) > limits::kSplitLeaves &&
      (context_.options.flattens_resource_arrays ||
       !declared.type->without_arrays()->is_resource()))
    context_.fail(declared.loc, "this is more than {} separate resources", limits::kSplitLeaves);
  Resource* first = nullptr;
  return declare_parts(declared, declared.type->plain, std::string(context_.text(declared.name)),
                       first);
}

TypedExpr Resources::block_variable(Value variable, const Type* type, Loc loc) {
  auto* global = context_.arena.make<tree::Variable>();
  global->type = type->ir;
  global->is_global = true;
  global->value = variable;
  return context_.variable(global, type, loc, Access::ReadOnly);
}

TypedExpr Resources::variable_of_members(Record& record) {
  TypedExpr& known = buffers_[record.type->id];
  return known.node != nullptr ? known : known = block_variable({}, record.type, Loc::None);
}

TypedExpr Resources::declare_block(const Declared& declared, StorageClass storage) {
  const Type* type =
      declared.type->is(ObjectKind::Constants) ? declared.type->element : declared.type;
  if (!type->is(Kind::Struct))
    context_.fail(declared.loc, "push constants and shader records must be structs, not '{}'",
                  name_of(type));
  ir::Module& module = context_.module;
  const LayoutId layout = module.layouts.add(
      block_layout_of(context_, *type->record, packing_for_storage(context_.options.layout)));
  ir::Declaration& variable = module.add_variable(module.types.pointer(storage, type->ir, layout),
                                                  context_.text(declared.name));
  return block_variable(variable.value, type, declared.loc);
}

TypedExpr Resources::declare_constants(const Declared& declared, Record& record, bool in_storage) {
  const Packing packing = packing_for_block(context_.options.layout, in_storage);
  ir::Module& module = context_.module;
  Resource& resource = add(declared, nullptr, context_.text(declared.name));
  resource.letter = in_storage ? 't' : 'b';
  make_variable(resource, module.types.pointer(
                              in_storage ? StorageClass::StorageBuffer : StorageClass::Uniform,
                              record.type->ir,
                              module.layouts.add(block_layout_of(context_, record, packing))));
  return block_variable(resource.variable, record.type, declared.loc);
}

TypedExpr Resources::add_global_constant(const Declared& declared) {
  ir::Module& module = context_.module;
  if (globals_ == nullptr) {
    globals_ = &context_.add_record("type.$Globals", Kind::Struct);
    globals_layout_ = module.layouts.add();
    Declared block;
    block.loc = declared.loc;
    Resource& resource = add(block, nullptr, "$Globals");
    resource.role = Resource::Role::Globals;
    make_variable(resource,
                  module.types.pointer(StorageClass::Uniform, globals_->type->ir, globals_layout_));
    globals_variable_ = block_variable(resource.variable, globals_->type, declared.loc);
  }
  layout_of(context_, declared.type, packing_for_constants(context_.options.layout), declared.loc);
  Field field{declared, size32(globals_->fields)};
  if (declared.place && declared.place->letter == 'c') field.offset = declared.place->number * 16;
  globals_->fields.push_back(field);
  return field_of(context_, globals_variable_, field, declared.loc);
}

TypedExpr Resources::from_heap(const TypedExpr& entry, const Type* type) {
  const bool for_samplers = type->is(ObjectKind::Sampler);
  Resource*& resource = heaps_[type->id];
  if (resource == nullptr) {
    Declared declared;
    declared.loc = entry.loc;
    resource = &add(declared, context_.types.array(type, 0),
                    for_samplers ? "SamplerDescriptorHeap" : "ResourceDescriptorHeap");
    resource->role = for_samplers ? Resource::Role::SamplerHeap : Resource::Role::ResourceHeap;
    make_variable(*resource, pointer_type(type, declared));
    context_.module.declaration_of(resource->variable).keep = false;
  }
  return handle(*resource, type, {entry.node, context_.types.uint, entry.loc}, entry.loc);
}

TypedExpr Resources::pointer_to(const TypedExpr& term, bool companion) {
  const bool is_wide = companion && term.type->is(ObjectKind::Bytes);
  has_wide_atomics_ = has_wide_atomics_ || is_wide;
  uses_ordered_views = uses_ordered_views || term.type->object->has(trait::kOrdered);
  const Type* any = context_.types.internal(TypeId::None);
  if (Resource* resource = resource_of(term)) {
    return context_.expand(
        any, term.loc, {{&(*term.node)[0], context_.types.uint}}, Does::Vary,
        [=, this](Emitter& e, Values in) {
          resource->is_reached = true;
          const Value variable = companion ? companion_of(*resource) : resource->variable;
          return resource->is_array ? e.builder.access_chain(variable, in) : variable;
        });
  }
  Declared usual;
  usual.loc = term.loc;
  const TypeId type = is_wide     ? wide_words_pointer()
                      : companion ? counter_pointer()
                                  : pointer_type(term.type, usual);
  return context_.expand(any, term.loc, {term}, Does::Vary, [=](Emitter& e, Values in) {
    return e.builder.emit(Op::HandleTarget, type, {in[0], Value::literal(companion ? 1 : 0)});
  });
}

bool Resources::are_combined(const TypedExpr& image, const TypedExpr& sampler) {
  const auto place_of = [&](const TypedExpr& term) -> std::optional<Binding> {
    const Resource* resource = resource_of(term);
    if (resource == nullptr || resource->is_array ||
        resource->declared.attribute("vk::combinedimagesampler") == nullptr)
      return std::nullopt;
    if (const Attribute* given = resource->declared.attribute("vk::binding"))
      return Binding{given->arguments.size() > 1 ? context_.number_in(*given, 1) : 0,
                     context_.number_in(*given)};
    const std::optional<Register>& place = resource->declared.place;
    return place ? std::optional(Binding{place->space.value_or(0), place->number}) : std::nullopt;
  };
  const std::optional<Binding> place = place_of(image);
  return place && place == place_of(sampler);
}

TypedExpr Resources::contents_of(const TypedExpr& buffer) {
  return dereference(context_, pointer_to(buffer), buffer.type->element, Access::ReadOnly);
}

TypedExpr Resources::element_of(const TypedExpr& array, const TypedExpr& index, Loc loc) {
  Resource* resource = resource_of(array);
  if (resource == nullptr && !array.type->is_unsized()) return {};
  const Type *uint = context_.types.uint, *element = array.type->element;
  TypedExpr offset = cast(context_, index, uint, loc);
  if (element->is(Kind::Array))
    offset =
        binary(context_, pp::TokenKind::Star, offset, context_.uint(flat_length(element)), loc);
  if (resource == nullptr) {
    if (element->is(Kind::Array))
      context_.fail(loc, "a parameter of this type cannot be indexed; use the global array");
    return context_.operation(Op::IAdd, element, loc, {array, offset});
  }
  const TypedExpr first{&(*array.node)[0], uint, loc};
  const bool is_zero = Context::is_constant(first) && context_.module[first.node->value].bits == 0;
  return handle(*resource, element,
                is_zero ? offset : binary(context_, pp::TokenKind::Plus, first, offset, loc), loc);
}

TypedExpr Resources::as_unsized(const TypedExpr& array, const Type* type) {
  Resource* resource = resource_of(array);
  if (resource == nullptr)
    context_.fail(array.loc, "only a global array can be passed as '{}'", name_of(type));
  return handle(*resource, type, {&(*array.node)[0], context_.types.uint}, array.loc);
}

TypeId Resources::buffer_pointer_to(const Type* pointee, u32 alignment, Loc loc) {
  for (const Pointee& known : pointees_) {
    if (known.type == pointee && known.alignment == alignment) return known.pointer;
  }
  ir::Module& module = context_.module;
  const TypeId block = module.types.add_struct("type.BufferPointer");
  module.types.struct_of(block).is_block = true;
  const TypeId pointer =
      module.types.pointer(StorageClass::PhysicalStorageBuffer, block, module.layouts.add());
  pointees_.push_back({pointee, alignment, pointer, loc});
  return pointer;
}

TypedExpr Resources::with_initializer(const TypedExpr& uniform, const TypedExpr& initial) {
  if (initial.node != nullptr && Context::is_constant(initial) &&
      uniform.node->is(ExprKind::Member))
    initializers_.emplace_back(uniform.node, initial.node->value);
  return uniform;
}

// Vulkan has Coherent only on the variable. So a resource that is passed around gets it if any
// holder of its type is `globallycoherent`.
void Resources::qualify_memory() {
  ir::Module& module = context_.module;
  for (const Resource& resource : all_) {
    if (resource.letter != 'u' || resource.type == nullptr) continue;
    u16 memory = 0;
    if (resource.is_passed && std::ranges::count(coherent_types_, resource.type->plain) != 0)
      memory |= ir::memory::kCoherent;
    // In Direct3D a barrier orders the accesses to any writable resource.
    if (module.vulkan_memory_model) memory |= ir::memory::kNonPrivate;
    for (const Value variable : {resource.variable, resource.wide_words}) {
      if (variable) module.declaration_of(variable).memory |= memory;
    }
  }
}

void Resources::finish_declarations() {
  ir::Module& module = context_.module;
  for (const Pointee& pointee : pointees_) {
    const ir::Type pointer = module.types[pointee.pointer];
    // DXC decorates no matrix outside of a struct, so drivers read it in SPIR-V's own order.
    const Type* stored = context_.types.with_order(pointee.type, Order::RowMajor);
    const LayoutId layout =
        layout_of(context_, stored, packing_for_storage(context_.options.layout), pointee.loc);
    ir::Struct& block = module.types.struct_of(pointer.element);
    block.members.push_back({"", pointee.type->ir, 0, {}});
    block.reference_alignment =
        pointee.alignment != 0 ? pointee.alignment : module.layouts[layout].alignment;
    module.types.complete_struct(pointer.element);
    module.layouts.add_field(module.layouts[pointer.layout()], 0, layout);
    module.layouts[pointer.layout()].holds_spread = module.layouts[layout].holds_spread;
  }
  if (globals_ != nullptr) {
    context_.complete(*globals_);
    ir::Layout layout =
        block_layout_of(context_, *globals_, packing_for_constants(context_.options.layout));
    module.layouts[globals_layout_] = std::move(layout);
  }
  for (const auto& [member, value] : initializers_)
    module.types.struct_of((*member)[0].type).members[member->index].initializer = value;
}

}  // namespace shale::hlsl
