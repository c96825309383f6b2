// What the checker records about resources. The facts that targets and reflection need are in the
// module's ir::Interface. This table holds the rest, from which each lowering makes the variables.
#pragma once

#include <span>
#include <vector>

#include "front/hlsl/interface/source_types.h"

namespace shale::hlsl {

// An index into both ResourceTable::all and ir::Interface::resources.
enum class ResourceId : u32 {};

struct DeclaredResource {
  const Type* type = nullptr;  // of one element; null for a block whose members are globals
  ir::TypeId pointer = ir::TypeId::None;  // to one element
  bool is_array = false;
  bool is_coherent = false;
  u32 length = 1;                                    // the product of all dimensions; 0 if unsized
  std::span<const ir::Decoration> decorations = {};  // from inline SPIR-V
};

struct ResourceTable {
  std::vector<DeclaredResource> all;
  FlatMap<ResourceId> blocks;  // by the lower::key_of the variable that stands for the block
  // The resource types that some parameter, result, field or variable declares `globallycoherent`.
  std::vector<const Type*> coherent_types;
  bool has_wide_atomics = false;  // 64-bit atomics on some byte address buffer
  bool uses_ordered_views = false;

  SourceTypes source_types;
  FlatMap<ir::TypeId> buffer_pointers;  // by the Type::id of the resource
  ir::TypeId counter_pointer = ir::TypeId::None;
};

}  // namespace shale::hlsl
