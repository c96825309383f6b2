#include "ir/memory_model.h"

#include <algorithm>

#include "ir/marks.h"
#include "ir/properties.h"

namespace shale::ir {
namespace {

using spv::ImageOperands;
using spv::MemoryAccess;
using spv::StorageClass;

Value scope_of(Module& module, u16 qualifiers) {
  using spv::Scope;
  const auto has = [&](u16 mask) { return (qualifiers & mask) != 0; };
  return module.uint32(
      raw(has(memory::kDeviceCoherent) ? Scope::Device
          : has(memory::kCoherent | memory::kVolatile | memory::kQueueFamilyCoherent)
              ? Scope::QueueFamily
          : has(memory::kWorkgroupCoherent) ? Scope::Workgroup
          : has(memory::kSubgroupCoherent)  ? Scope::Subgroup
                                            : Scope::ShaderCallKHR));
}

// The mask bits for one access, either from MemoryAccess or their equivalents from ImageOperands.
struct MaskBits {
  u32 nontemporal, synchronizes, non_private, is_volatile;
};

void add_to_mask(Module& module, ValueVector& operands, u32 mask_at, u16 qualifiers,
                 const MaskBits& bits) {
  u32 mask = (qualifiers & memory::kNontemporal) != 0 ? bits.nontemporal : 0;
  if (module.vulkan_memory_model) {
    if ((qualifiers & (memory::kAnyCoherent | memory::kVolatile)) != 0)
      mask |= bits.synchronizes | bits.non_private;
    if ((qualifiers & memory::kNonPrivate) != 0) mask |= bits.non_private;
    if ((qualifiers & memory::kVolatile) != 0) mask |= bits.is_volatile;
  }
  if (mask == 0) return;
  if (operands.size() == mask_at) operands.push_back(Value::literal(0));
  const u32 before = operands[mask_at].index();
  operands[mask_at] = Value::literal(before | mask);
  if ((mask & ~before & bits.synchronizes) != 0) operands.push_back(scope_of(module, qualifiers));
}

}  // namespace

void add_memory_operands(Module& module, ValueVector& operands, u32 mask_at, StorageClass storage,
                         u16 qualifiers, bool writes) {
  MaskBits bits{raw(MemoryAccess::Nontemporal),
                raw(writes ? MemoryAccess::MakePointerAvailable : MemoryAccess::MakePointerVisible),
                raw(MemoryAccess::NonPrivatePointer), raw(MemoryAccess::Volatile)};
  // Other memory, such as a built-in input, can be volatile but not coherent.
  if (storage != StorageClass::StorageBuffer && storage != StorageClass::PhysicalStorageBuffer &&
      storage != StorageClass::Workgroup && storage != StorageClass::Uniform)
    bits.synchronizes = bits.non_private = 0;
  add_to_mask(module, operands, mask_at, qualifiers, bits);
}

void add_texel_operands(Module& module, ValueVector& operands, u32 mask_at, u16 qualifiers,
                        bool writes) {
  add_to_mask(module, operands, mask_at, qualifiers,
              {module.spirv_minor >= 6 ? raw(ImageOperands::Nontemporal) : 0,
               raw(writes ? ImageOperands::MakeTexelAvailable : ImageOperands::MakeTexelVisible),
               raw(ImageOperands::NonPrivateTexel), raw(ImageOperands::VolatileTexel)});
}

void add_operands_of_resources(Module& module, Function& function) {
  for (Inst& inst : function.insts) {
    const bool writes = inst.op == Op::Store || inst.op == Op::ImageWrite;
    const bool takes_pointer = inst.op == Op::Load || inst.op == Op::Store;
    if (!writes && !takes_pointer && inst.op != Op::ImageRead && inst.op != Op::ImageSparseRead)
      continue;
    u16 qualifiers = memory_qualifiers(module, function, inst[0]) & ~memory::kNontemporal;
    ValueVector operands(inst.operands());
    if (takes_pointer) {
      const StorageClass storage = module.types[module.type_of(function, inst[0])].storage();
      if (holds_descriptors(storage)) continue;
      if (storage == StorageClass::Workgroup) qualifiers |= memory::kWorkgroupCoherent;
      add_memory_operands(module, operands, writes ? 2 : 1, storage, qualifiers, writes);
    } else {
      add_texel_operands(module, operands, writes ? 3 : 2, qualifiers, writes);
    }
    if (std::ranges::equal(operands, inst.operands())) continue;
    inst.first_operand = function.operand_arena.copy<Value>(operands).data();
    inst.count = operands.size();
  }
}

}  // namespace shale::ir
