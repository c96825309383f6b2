#include "ir/marks.h"

#include <algorithm>

#include "ir/properties.h"

namespace shale::ir {
namespace {

using spv::StorageClass;

constexpr u16 kCoherentOrVolatile = memory::kAnyCoherent | memory::kVolatile;

// Gives the qualifiers of a variable or a member. Inline SPIR-V states them as plain decorations.
template <class Declared>
u16 own_qualifiers(const Declared& declared) {
  u16 qualifiers = declared.memory;
  for (const Decoration& decoration : declared.decorations) {
    if (decoration.kind == spv::Decoration::Coherent) qualifiers |= memory::kCoherent;
    if (decoration.kind == spv::Decoration::Volatile) qualifiers |= memory::kVolatile;
  }
  return qualifiers;
}

// Nested structs can have exponentially many members, so the search has a budget. When that runs
// out, the answer is the safe one: coherent.
u16 qualifiers_within(const Types& types, TypeId id, u32& members_left) {
  id = types.without_arrays(id);
  if (!types[id].is(TypeKind::Struct)) return 0;
  u16 qualifiers = 0;
  for (const Member& member : types.struct_of(id).members) {
    if (members_left == 0) return memory::kCoherent;
    --members_left;
    qualifiers = static_cast<u16>(qualifiers | (own_qualifiers(member) & kCoherentOrVolatile) |
                                  qualifiers_within(types, member.type, members_left));
  }
  return qualifiers;
}

// Gives the qualifiers of the members that `pointer` passes through, and of those inside its
// target.
u16 qualifiers_of_members(const Module& module, const Function& function, Value pointer) {
  constexpr u32 kMostMembers = 4096;
  const Types& types = module.types;
  TypeId type = types[module.type_of(function, root_of(function, pointer))].element;
  u16 qualifiers = 0;
  for (const Value index : path_of(function, pointer)) {
    const bool is_member = types[type].is(TypeKind::Struct);
    const u32 number = is_member ? static_cast<u32>(module[index].bits) : 0;
    if (is_member) qualifiers |= own_qualifiers(types.struct_of(type).members[number]);
    type = types.part(type, number);
  }
  u32 members_left = kMostMembers;
  return qualifiers | qualifiers_within(types, type, members_left);
}

// The MemoryAccess or ImageOperands mask of an instruction, or 0.
u32 operand_mask(const Module& module, const Inst& access, spv::OperandKind kind) {
  if (traits(access.op).first_enum != kind) return 0;
  const auto mask = std::ranges::find_if(access.operands(), &Value::is_literal);
  return mask != access.operands().end() ? module.number_of(*mask) : 0;
}

bool has_volatile_operands(const Module& module, const Inst& access, bool is_shared) {
  using spv::ImageOperands;
  using spv::MemoryAccess;
  const u32 for_pointers =
      raw(MemoryAccess::Volatile) | (is_shared ? 0 : raw(MemoryAccess::MakePointerVisible));
  constexpr u32 kForImages =
      raw(ImageOperands::VolatileTexel) | raw(ImageOperands::MakeTexelVisible);
  return (operand_mask(module, access, spv::OperandKind::MemoryAccess) & for_pointers) != 0 ||
         (operand_mask(module, access, spv::OperandKind::ImageOperands) & kForImages) != 0;
}

}  // namespace

Value resource_of(const Module& module, const Function& function, Value value) {
  while (value.is_local()) {
    const Inst& inst = function[value];
    switch (inst.op) {
      case Op::HandleTarget:
        return inst[0].is_local() && function[inst[0]].op == Op::Handle
                   ? function[inst[0]][inst[1].index()]
                   : value;
      case Op::Load:
        if (!holds_descriptors(module.types[module.type_of(function, inst[0])].storage()))
          return value;
        break;
      case Op::CopyObject:
        // Stop at a copy of a pointer, because the access chain behind it may pass through a
        // coherent member.
        if (module.types[inst.type].is(TypeKind::Pointer)) return value;
        break;
      case Op::AccessChain:
      case Op::Image:
      case Op::SampledImage: break;
      default: return value;
    }
    value = inst[0];
  }
  return value;
}

u16 memory_qualifiers(const Module& module, const Function& function, Value value) {
  const Type type = module.types[module.type_of(function, value)];
  const bool is_pointer = type.is(TypeKind::Pointer);
  if (!is_pointer && !type.has(holds::kDescriptor)) return 0;
  if (is_pointer &&
      (type.storage() == StorageClass::Function || type.storage() == StorageClass::Private))
    return 0;
  const u16 of_members = is_pointer ? qualifiers_of_members(module, function, value) : 0;
  if (is_pointer && type.storage() == StorageClass::PhysicalStorageBuffer) return of_members;
  const Value resource = resource_of(module, function, value);
  if (module.is(resource, GlobalKind::Variable))
    return of_members | own_qualifiers(module.declaration_of(resource));
  const bool can_be_coherent = !is_pointer || type.storage() == StorageClass::StorageBuffer;
  return of_members | (can_be_coherent && module.has_coherent_memory ? memory::kCoherent : 0);
}

void qualify_resources(Module& module, std::vector<QualifiedValue> pending) {
  struct Call {
    u32 caller;
    const Inst* inst;
  };
  std::vector<std::vector<Call>> calls(module.functions.size());
  for (u32 caller = 0; caller < module.functions.size(); ++caller) {
    for (const Inst& inst : module.functions[caller].insts) {
      if (inst.op == Op::Call) calls[inst[0].index()].push_back({caller, &inst});
    }
  }
  FlatMap<u16> passed_on;  // by function and parameter
  while (!pending.empty()) {
    const auto [index, value, qualifiers] = pending.back();
    pending.pop_back();
    const Function& function = module.functions[index];
    const Value resource = resource_of(module, function, value);
    if (module.is(resource, GlobalKind::Variable))
      module.declaration_of(resource).memory |= qualifiers;
    if (!resource.is_local() || function[resource].op != Op::FunctionParameter) continue;
    u16& known = passed_on[pair_key(index, resource.index())];
    if ((qualifiers & ~known) == 0) continue;
    known |= qualifiers;
    for (const Call& call : calls[index])
      pending.push_back({call.caller, (*call.inst)[resource.index() + 1], qualifiers});
  }
}

bool declares_coherent_memory(const Module& module) {
  const auto is_qualified = [](const auto& each) {
    return (own_qualifiers(each) & kCoherentOrVolatile) != 0;
  };
  for (u32 id = raw(TypeId::FirstInterned); id < module.types.size(); ++id) {
    if (module.types[TypeId{id}].is(TypeKind::Struct) &&
        std::ranges::any_of(module.types.struct_of(TypeId{id}).members, is_qualified))
      return true;
  }
  return std::ranges::any_of(module.declarations, is_qualified);
}

bool is_volatile(const Module& module, const Function& function, const Inst& access) {
  if (access.has(flag::kVolatile)) return true;
  if (access.count == 0 || access[0].is_literal()) return false;
  const Type target = module.types[module.type_of(function, access[0])];
  const bool is_pointer = target.is(TypeKind::Pointer);
  // An image's qualifiers apply to its texels, not to loads of its descriptor.
  if (is_pointer && holds_descriptors(target.storage())) return false;
  // Shared memory is always coherent, and is ordered by its barriers.
  const bool is_shared = is_pointer && target.storage() == StorageClass::Workgroup;
  if (access.count > 1 && has_volatile_operands(module, access, is_shared)) return true;
  return module.has_coherent_memory && (memory_qualifiers(module, function, access[0]) &
                                        (is_shared ? memory::kVolatile : kCoherentOrVolatile)) != 0;
}

bool is_ordered(const Module& module, const Function& function, const Inst& access) {
  constexpr u32 kHarmless = raw(spv::MemoryAccess::Aligned) | raw(spv::MemoryAccess::Nontemporal);
  const u32 mask_at = access.op == Op::Load ? 1 : 2;
  if (access.count > mask_at) {
    if ((module.number_of(access[mask_at]) & ~kHarmless) != 0) return true;
  } else if (!module.has_coherent_memory) {
    return access.has(flag::kVolatile);
  }
  return is_volatile(module, function, access);
}

bool runs_per_sample(const Module& module, const Declaration& input) {
  const Type pointer = module.types[module[input.value].type];
  if (!pointer.is(TypeKind::Pointer) || pointer.storage() != StorageClass::Input) return false;
  const Decoration* built_in = input.find(spv::Decoration::BuiltIn);
  const spv::BuiltIn kind{built_in != nullptr ? module.number_of(built_in->operands[0]) : 0};
  const TypeId held = module.types.without_arrays(pointer.element);
  const auto has_sample = [](const Member& member) {
    return std::ranges::count(member.decorations, spv::Decoration::Sample, &Decoration::kind) != 0;
  };
  return input.has(spv::Decoration::Sample) || kind == spv::BuiltIn::SampleId ||
         kind == spv::BuiltIn::SamplePosition ||
         (module.types[held].is(TypeKind::Struct) &&
          std::ranges::any_of(module.types.struct_of(held).members, has_sample));
}

}  // namespace shale::ir
