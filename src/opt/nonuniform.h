#pragma once

#include <span>

#include "opt/context.h"

// A shader may put a non-uniform mark on any value, but Vulkan needs it on the access of a
// descriptor. These passes put a marked copy of the index directly before each access that needs
// one, where no later pass can separate the two.
namespace shale::opt {

// Whether the module has an array of descriptors. If it has none, marks mean nothing.
bool has_descriptor_arrays(const ir::Module& module);

// Marks the accesses whose index is computed from a value that the shader has marked.
void place_nonuniform_marks(ir::Module& module, std::span<const u32> functions);

// Folds away the marks on constants, which Context::keeps_marked_constants kept until now.
bool fold_marked_constants(const Context& context, ir::Function& function);

// Marks the uses of a handle that lanes may have chosen differently, by a branch, a select or an
// index into a local array. Resolving such a handle makes an index that the shader never wrote, and
// so had no chance to mark.
void mark_divergent_handles(ir::Module& module);

}  // namespace shale::opt
