#pragma once

#include "front/hlsl/check/symbols.h"

// Where DXC puts the parts of a value in a buffer.
namespace shale::hlsl {

class Context;

enum class Packing : u8 {
  Relaxed140,  // a vector is aligned as its scalars are, unless it would cross 16 bytes
  Relaxed430,
  Std140,
  Std430,
  Registers,  // Direct3D's constant buffers
  Tight,      // Direct3D's other buffers, and `sizeof`
  Scalar,
};

Packing packing_for_constants(LayoutChoice choice);
Packing packing_for_storage(LayoutChoice choice);

// These report what a buffer cannot hold at `loc`.
ir::LayoutId layout_of(Context& context, const Type* type, Packing packing, Loc loc);
// For a struct that is a whole buffer, and may have offsets of its own.
ir::Layout block_layout_of(Context& context, const Record& record, Packing packing);
// For an array with no size.
ir::LayoutId elements_layout_of(Context& context, const Type* element, Packing packing, Loc loc);

bool is_row_major(const Context& context, const Type* matrix);

}  // namespace shale::hlsl
