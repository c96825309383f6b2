// Declares constants and global variables, and writes names and decorations.
#include <algorithm>

#include "ir/memory_decorations.h"
#include "write/spirv/declarations.h"

namespace shale::spirv {

using namespace ir;
using spv::Capability;
using spv::StorageClass;

namespace {

StorageClass storage_of(const Module& module, TypeId pointer) {
  if (!module.types[pointer].is(TypeKind::Raw)) return module.types[pointer].storage();
  return StorageClass{module.number_of(module.types.parameters(pointer)[0])};
}

}  // namespace

Declarations::Declarations(Module& module, Requirements& requirements, const WriteOptions& options)
    : module_(module),
      requirements_(requirements),
      options_(options),
      has_storage_buffer_class_(options.spirv_minor >= 3 || module.vulkan_memory_model ||
                                module.storage_buffer_class) {
  // Before SPIR-V 1.3, a storage buffer is a Uniform variable whose block is a BufferBlock, unless
  // the shader uses a feature that requires the StorageBuffer storage class.
  for (const Declaration& variable : module.declarations) {
    const Type pointer = module.types[module[variable.value].type];
    if (!pointer.is(TypeKind::Pointer) || pointer.storage() != StorageClass::StorageBuffer)
      continue;
    Type block = module.types[pointer.element];
    if (variable.in_heap || block.has(holds::kInt8 | holds::kPointer))
      has_storage_buffer_class_ = true;
    LayoutId layout = pointer.layout();
    for (; block.is_array(); block = module.types[block.element])
      layout = module.layouts.part(layout, 0);
    buffer_blocks_.push_back(layout);
  }
  if (has_storage_buffer_class_) buffer_blocks_.clear();
}

// Declares the operands of `root` before `root`. It does not recurse, because a chain of
// specialization constants can be very long.
u32 Declarations::declare_global(Value root) {
  globals_.resize(module_.global_count());
  for (ValueVector stack{root}; !stack.empty();) {
    const Value value = stack.back();
    const u32 waiting = stack.size();
    if (globals_[value.index()] == 0) {
      const std::span<const Value> operands = module_[value].operands();
      for (auto operand = operands.rbegin(); operand != operands.rend(); ++operand) {
        if (operand->is_global() && globals_[operand->index()] == 0) stack.push_back(*operand);
      }
      if (stack.size() != waiting) continue;
      const u32 id = write_global(value);
      globals_[value.index()] = id;
    }
    stack.pop_back();
  }
  return globals_[root.index()];
}

void Declarations::bind_function(u32 function, u32 id) {
  const Value operand = module_.function_operand(function);
  globals_.resize(module_.global_count());
  globals_[operand.index()] = id;
}

void Declarations::export_global_ids() const {
  if (options_.ids == nullptr) return;
  options_.ids->globals = globals_;
  options_.ids->globals.resize(module_.global_count());
}

u32 Declarations::write_global(Value value) {
  const Global global = module_[value];
  if (global.kind == GlobalKind::Variable) return write_variable(module_.declaration_of(value));
  if (global.kind == GlobalKind::TypeName)
    return type(global.type, LayoutId{static_cast<u32>(global.bits)});
  if (global.kind == GlobalKind::String) {
    const u32 id = new_id();
    strings.add_with_string(Op::String, {id}, module_.text_of(value));
    return id;
  }
  requirements_.add_arithmetic(module_.types[global.type].holds);
  if (global.kind == GlobalKind::Scalar) return write_scalar(global);
  if (global.kind == GlobalKind::SpecScalar) {
    const Declaration& declaration = module_.declaration_of(value);
    const u32 id = write_scalar(global);
    name(id, declaration.name);
    for (const Decoration& decoration : declaration.decorations) decorate({id}, decoration);
    return id;
  }
  Op op = global.kind == GlobalKind::Composite  ? Op::ConstantComposite
          : global.kind == GlobalKind::Null     ? Op::ConstantNull
          : global.kind == GlobalKind::Undef    ? Op::Undef
          : global.op == Op::CompositeConstruct ? Op::SpecConstantComposite
          : grammar_of(global.op).name().find("Constant") != std::string_view::npos
              ? global.op
              : Op::SpecConstantOp;
  // If a vector's length is a specialization constant, its one operand fills every component.
  const Type whole = module_.types[global.type];
  if (whole.is_long_vector() && whole.count == 0 &&
      (op == Op::ConstantComposite || op == Op::SpecConstantComposite)) {
    op = op == Op::ConstantComposite ? Op::ConstantCompositeReplicateEXT
                                     : Op::SpecConstantCompositeReplicateEXT;
    requirements_.add(op);
  }
  Words words{type(global.type), new_id()};
  if (op == Op::SpecConstantOp) words.push_back(traits(global.op).number);
  for (const Value operand : global.operands()) words.push_back(word(operand));
  body.add(op, words);
  return words[1];
}

u32 Declarations::write_scalar(const Global& global) {
  const bool specialized = global.kind == GlobalKind::SpecScalar;
  const Scalar scalar = module_.types[global.type].scalar;
  u64 bits = specialized ? module_[global.unspecialized].bits : global.bits;
  Words words{type(global.type), new_id()};
  if (scalar == Scalar::Bool) {
    const Op if_true = specialized ? Op::SpecConstantTrue : Op::ConstantTrue;
    const Op if_false = specialized ? Op::SpecConstantFalse : Op::ConstantFalse;
    body.add(bits != 0 ? if_true : if_false, words);
    return words[1];
  }
  if (is_signed(scalar)) bits = static_cast<u64>(sign_extend(bits, scalar));
  words.push_back(static_cast<u32>(bits));
  if (bit_width(scalar) == 64) words.push_back(static_cast<u32>(bits >> 32));
  body.add(specialized ? Op::SpecConstant : Op::Constant, words);
  return words[1];
}

u32 Declarations::write_variable(const Declaration& variable) {
  const TypeId pointer_id = module_[variable.value].type;
  const Type pointer = module_.types[pointer_id], pointee = module_.types[pointer.element];
  const TypeId element = module_.types.without_arrays(pointer.element);
  // A view of the sampler heap either has a sampler type or has a BuiltIn decoration.
  if (variable.in_heap)
    return heap_variable(module_.types[element].is(TypeKind::Sampler) ||
                         variable.has(spv::Decoration::BuiltIn));

  const bool untyped = pointer.is(TypeKind::Raw);
  const StorageClass storage = storage_of(module_, pointer_id);
  Words words{type(pointer_id), 0, raw(written_storage(storage))};
  if (variable.data_type) words.push_back(word(variable.data_type));
  if (variable.initializer && storage == StorageClass::Workgroup && !untyped) {
    // The only initializer that Workgroup memory may have is OpConstantNull.
    words.push_back(new_id());
    body.add(Op::ConstantNull, {type(pointer.element), words.back()});
  } else if (variable.initializer) {
    words.push_back(word(variable.initializer));
  }
  if (const Decoration* counter = variable.find(spv::Decoration::CounterBuffer);
      counter != nullptr && !module_.declaration_of(counter->operands[0]).has(counter->kind))
    word(counter->operands[0]);  // a counter must be declared before its buffer
  const u32 id = words[1] = new_id();
  body.add(untyped ? Op::UntypedVariableKHR : Op::Variable, words);
  globals_[variable.value.index()] = id;  // now, since a decoration may refer back to it
  name(id, variable.name);
  for (const Decoration& decoration : variable.decorations) decorate({id}, decoration);
  if (storage == StorageClass::Input) {
    if ((variable.memory & memory::kVolatile) != 0 && !module_.vulkan_memory_model)
      decorate(id, spv::Decoration::Volatile);
  } else if (storage != StorageClass::Private) {
    decorate_memory({id}, variable.memory);
  }
  decorate_reference_holder(id, pointer.element, spv::Decoration::AliasedPointer);
  requirements_.add_storage(storage, pointee.holds, pointer.layout() != LayoutId::None);
  if (pointee.is(TypeKind::RuntimeArray)) requirements_.add(Capability::RuntimeDescriptorArray);
  if (options_.spirv_minor >= 4 || storage == StorageClass::Input ||
      storage == StorageClass::Output)
    interface_.push_back({id, variable.value});
  return id;
}

u32 Declarations::heap_variable(bool samplers) {
  u32& id = heaps_[samplers ? 1 : 0];
  if (id != 0) return id;
  if (options_.spirv_minor < 4)
    throw WriteError{"descriptor heaps need SPIR-V 1.4", DiagnosticId::Target, 4};
  requirements_.add(Capability::DescriptorHeapEXT);
  body.add(Op::UntypedVariableKHR, {untyped_pointer_type(StorageClass::UniformConstant),
                                    id = new_id(), raw(StorageClass::UniformConstant)});
  name(id, samplers ? "sampler_heap" : "resource_heap");
  decorate(id, spv::Decoration::BuiltIn,
           {raw(samplers ? spv::BuiltIn::SamplerHeapEXT : spv::BuiltIn::ResourceHeapEXT)});
  interface_.push_back({id, {}});
  return id;
}

u32 Declarations::instruction_set(std::string_view set) {
  for (const auto& [known, id] : instruction_sets_) {
    if (known == set) return id;
  }
  if (set.starts_with("NonSemantic.") && options_.spirv_minor < 6)
    requirements_.add_extension("SPV_KHR_non_semantic_info");
  const u32 id = instruction_sets_.emplace_back(set, new_id()).second;
  imports.add_with_string(Op::ExtInstImport, {id}, set);
  return id;
}

void Declarations::name(u32 id, std::string_view text) {
  if (options_.names) names.add_with_string(Op::Name, {id}, text);
}

void Declarations::decorate(u32 id, spv::Decoration kind, List<u32> literals) {
  requirements_.add(kind);
  annotations.add(Op::Decorate, {id, raw(kind)}, literals);
}

void Declarations::decorate(List<u32> target, const Decoration& decoration) {
  const bool on_member = target.size() == 2;
  Op op = on_member ? Op::MemberDecorate : Op::Decorate;
  Words words{raw(decoration.kind)};
  for (const Value operand : decoration.operands) {
    if (module_.is(operand, GlobalKind::String)) {
      op = on_member ? Op::MemberDecorateString : Op::DecorateString;
      append_string(words, module_.text_of(operand));
    } else {
      if (operand.is_global()) op = on_member ? Op::MemberDecorateIdEXT : Op::DecorateId;
      words.push_back(word(operand));
    }
  }
  annotations.add(op, target, words);
  requirements_.add(op);
  requirements_.add(decoration.kind);
  if (decoration.kind != spv::Decoration::BuiltIn || words.size() != 2) return;
  // Every gl_PerVertex has these members. They need their capabilities only if they are accessed.
  const spv::BuiltIn built_in{words[1]};
  const bool on_use = built_in == spv::BuiltIn::PointSize ||
                      built_in == spv::BuiltIn::ClipDistance ||
                      built_in == spv::BuiltIn::CullDistance;
  if (!on_member || !on_use) requirements_.add_built_in(built_in);
}

void Declarations::decorate_memory(List<u32> target, u16 qualifiers) {
  if (qualifiers == 0) return;
  const u16 decorated = memory::decorated_qualifiers(module_, qualifiers);
  for (const memory::Spelling& spelling : memory::kSpellings) {
    if ((decorated & spelling.qualifier) != 0) decorate(target, {spelling.decoration, {}});
  }
}

void Declarations::decorate_reference_holder(u32 id, TypeId held, spv::Decoration kind) {
  const Type type = module_.types[module_.types.without_arrays(held)];
  if (type.is(TypeKind::Pointer) && type.storage() == StorageClass::PhysicalStorageBuffer)
    decorate(id, kind);
}

}  // namespace shale::spirv
