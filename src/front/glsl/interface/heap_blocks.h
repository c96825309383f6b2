#pragma once

#include "front/glsl/check/declarations.h"
#include "front/glsl/front_end.h"

// GL_EXT_structured_descriptor_heap: blocks of data and descriptors that lie in a descriptor heap.
// A buffer type is a pointer to its block, in the Uniform or StorageBuffer class.
namespace shale::glsl {

inline bool is_buffer_type(Type type) {
  return type.is(TypeKind::Pointer) && type.storage() != spv::StorageClass::PhysicalStorageBuffer;
}

// heap_blocks.cpp
void check_heap_block(TypeTable& types, Block& block);
// Declares the block's variable, which from here on is checked as a uniform.
void start_heap_block(ExprBuilder& builder, ShaderInterface& shader, Variable& variable);
// For what is not in a heap block. Reports a type that is or holds a buffer type.
void refuse_buffer_type(const TypeTable& types, TypeId type, Loc loc);
void check_no_buffer_types_in_signatures(const TypeTable& types, const SymbolTable& symbols);

// heap_access.cpp. After lowering, turns each path into a heap block into an offset in bytes.
void lower_heap_accesses(const CheckedShader& shader, Diagnostics& diagnostics, ir::Module& module);

}  // namespace shale::glsl
