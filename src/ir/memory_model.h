#pragma once

#include "ir/module.h"

// Under the Vulkan memory model, qualifiers are operands of each access instead of decorations.
namespace shale::ir {

// Completes the operands of an access through a pointer into `storage`, whose mask, if it has one,
// is at `mask_at` and is its last operand.
void add_memory_operands(Module& module, ValueVector& operands, u32 mask_at,
                         spv::StorageClass storage, u16 qualifiers, bool writes);
// The same for a read or a write of an image.
void add_texel_operands(Module& module, ValueVector& operands, u32 mask_at, u16 qualifiers,
                        bool writes);

// Gives each access that has no such operands yet those that its resource asks for.
void add_operands_of_resources(Module& module, Function& function);

}  // namespace shale::ir
