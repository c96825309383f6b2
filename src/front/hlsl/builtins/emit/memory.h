#pragma once

#include "front/hlsl/builtins/emitter.h"

// The IR for buffers, atomic operations and barriers. A list in parentheses gives a node's
// operands, and "the data" is its NodeData. A buffer or an image is passed as a pointer.
namespace shale::hlsl::emit {

// The data of a Load or a Store on a byte address buffer.
struct PackedValue {
  const Type* type = nullptr;                // with the order of its matrices
  ir::LayoutId layout = ir::LayoutId::None;  // of an array or a struct
};
// (buffer, byte address), and then the value for a store.
Lowerer load_bytes, store_bytes;
// (buffer, byte address): a pointer to the word at that address. The data is a u32, the log2 of the
// word's size in bytes.
Lowerer pointer_to_word;
// (buffer, index)
Lowerer pointer_to_element;
// (buffer): the number of its elements.
Lowerer buffer_length;
// (counter): each gives the index of the element that is appended or consumed.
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
