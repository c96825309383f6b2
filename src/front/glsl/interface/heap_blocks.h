#pragma once

#include "front/glsl/check/declarations.h"

// GL_EXT_structured_descriptor_heap: blocks of data and descriptors that lie in a descriptor heap.
// A buffer type is a pointer to its block, in the Uniform or StorageBuffer class.
namespace shale::glsl {

inline bool is_buffer_type(Type type) {
  return type.is(TypeKind::Pointer) && type.storage() != spv::StorageClass::PhysicalStorageBuffer;
}

// heap_blocks.cpp
void check_heap_block(Context& context, Block& block);
// Declares the block's variable, which from here on is checked as a uniform.
void start_heap_block(Context& context, Variable& variable);
// For what is not in a heap block. Reports a type that is or holds a buffer type.
void refuse_buffer_type(Context& context, TypeId type, Loc loc);

// heap_access.cpp. After lowering, turns each path into a heap block into an offset in bytes.
void reach_into_heaps(Context& context);

}  // namespace shale::glsl
