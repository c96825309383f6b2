#pragma once

#include "ir/module.h"

// Under the Vulkan memory model, qualifiers are operands of each access instead of decorations.
namespace shale::ir {

// Adds the memory operands that `qualifiers` call for to an access through a pointer into
// `storage`. The access's MemoryAccess mask, if it has one, is at index `mask_at`.
void add_memory_operands(Module& module, ValueVector& operands, u32 mask_at,
                         spv::StorageClass storage, u16 qualifiers, bool writes);
// Does the same for an image read or write, and its ImageOperands mask.
void add_texel_operands(Module& module, ValueVector& operands, u32 mask_at, u16 qualifiers,
                        bool writes);

// Adds to each access in the function the operands that its resource's qualifiers call for.
void add_operands_of_resources(Module& module, Function& function);

}  // namespace shale::ir
