#pragma once

#include "front/hlsl/builtins/emitter.h"

// The IR for the intrinsics of bit_intrinsics.cpp.
namespace shale::hlsl::emit {

// asfloat, asint, asuint and their 16-bit forms.
Lowerer reinterpret;
// Split doubles into 32-bit words, and build doubles from words.
Lowerer low_words, high_words, asdouble;
Lowerer f16tof32, f32tof16;
Lowerer countbits, reversebits, firstbitlow, firstbithigh;
Lowerer dot4add, unpack_bytes;
// The row's `detail` is the greatest value that a byte is clamped to, or 0 for no clamping.
Lowerer pack_bytes;
Lowerer msad4, colour_to_bytes, add_uint64;

}  // namespace shale::hlsl::emit
