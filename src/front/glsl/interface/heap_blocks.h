// GL_EXT_structured_descriptor_heap: blocks of data and descriptors that lie in a descriptor heap.
#pragma once

#include "front/glsl/check/declarations.h"
#include "front/glsl/front_end.h"

namespace shale::glsl {

// A `layout(buffer_type)` block stands for a buffer's descriptor. Its type is a pointer to the
// block in the Uniform or StorageBuffer class.
inline bool is_buffer_type(Type type) {
  return type.is(TypeKind::Pointer) && type.storage() != spv::StorageClass::PhysicalStorageBuffer;
}

void check_heap_block(TypeTable& types, Block& block);
// Declares the variable of a heap block. From then on the checker treats it as a uniform.
void start_heap_block(ExprBuilder& builder, ShaderInterface& shader, Variable& variable);
// Reports a type that is or holds a buffer type, which only members of heap blocks may have.
void refuse_buffer_type(const TypeTable& types, TypeId type, Loc loc);
void check_no_buffer_types_in_signatures(const TypeTable& types, const SymbolTable& symbols);

// After lowering, turns each access to a heap block into a byte offset. In heap_access.cpp.
void lower_heap_accesses(const CheckedShader& shader, Diagnostics& diagnostics, ir::Module& module);

}  // namespace shale::glsl
