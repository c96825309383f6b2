#pragma once

#include <span>

#include "opt/context.h"

// A non-uniform mark starts on any value, and Vulkan needs it on the access of a descriptor. These
// put a marked copy directly before each access that needs one, where no pass can part the two.
namespace shale::opt {

// Without one, no mark has anything to say.
bool has_descriptor_arrays(const ir::Module& module);

// Marks the accesses whose index is computed from a value that the shader has marked.
void place_nonuniform_marks(ir::Module& module, std::span<const u32> functions);

// Folds away the marks on constants, which Context::keeps_marked_constants kept until now.
bool fold_marked_constants(const Context& context, ir::Function& function);

// Marks the uses of a handle that lanes may have chosen differently, by a branch, a select or an
// index into a local array. Resolving it makes an index that the shader never wrote.
void mark_divergent_handles(ir::Module& module);

}  // namespace shale::opt
