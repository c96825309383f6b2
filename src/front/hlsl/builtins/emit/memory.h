#pragma once

#include "front/hlsl/builtins/emitter.h"

// The IR for buffers, atomic operations and barriers. Where an operand is a buffer or an image, it
// is a pointer to it.
namespace shale::hlsl::emit {

// The data of a Load or a Store on a byte address buffer.
struct PackedValue {
  const Type* type = nullptr;                // with the order of its matrices
  ir::LayoutId layout = ir::LayoutId::None;  // of an array or a struct
};
// (buffer, byte address), and then the value for a store.
Lowerer load_bytes, store_bytes;
// (buffer, byte address): a pointer to the element there. The data is a u32, log2 of its size.
Lowerer pointer_to_word;
// (buffer, index)
Lowerer pointer_to_element;
// (buffer): the number of its elements.
Lowerer buffer_length;
// (counter): each gives the index of the element that is added or taken.
Lowerer increment_counter, decrement_counter;

// (pointer, value) or (pointer, value to compare with, new value). Gives the old value.
Lowerer atomic;
// (image, position), and the sample if the image is multisampled.
Lowerer pointer_to_texel;

// The data of a barrier.
struct Barrier {
  u32 memory = 0;  // the storage classes, as spv::MemorySemantics
  bool is_device_wide = false;
  bool waits_for_group = false;
};
Lowerer barrier;

}  // namespace shale::hlsl::emit
