#pragma once

#include "front/hlsl/builtins/emitter.h"

// The IR for textures and typed buffers. The first operand of each node is a pointer to the image.
namespace shale::hlsl::emit {

// The data of a node that accesses an image: where its optional operands are, or 0 for none.
struct ImageAccess {
  u8 sampler = 0;  // 0 if the image is combined with its sampler
  u8 position = 0;
  u8 compare = 0;
  u8 bias = 0;
  u8 level = 0;
  u8 gradients = 0;  // the first of two
  u8 offset = 0;     // the only one, or the first of four
  u8 sample = 0;
  u8 clamp = 0;
  bool has_four_offsets = false;
  bool position_ends_with_level = false;
  bool is_sparse = false;  // the node gives a pair of the residency code and the texel
};

// These give all four channels as SPIR-V reads them, or the one result of a comparing sample. The
// `detail` of a gather's row is its channel.
Lowerer sample, gather, load_texel;
// The row's `detail` is 0 for the clamped level, and 1 for the unclamped one.
Lowerer level_of_detail;
// `texture[position]`, which has the texture's own element type.
Lowerer read_texel;
Value write_texel(Emitter& e, Values in, Value value);
// (channels): converts four channels to the element type.
Lowerer texel_from_channels;
// (pair): the member whose index is the data, a u32.
Lowerer part_of_pair;

// The data of GetDimensions, whose operands are (image, mip level).
struct SizeQuery {
  u32 sizes = 0;  // the width and so on; a result with one more ends with the levels or the samples
  bool has_levels = false;
};
Lowerer image_dimensions;
// (image, sample): the sample's index in the table of standard positions, where those of n samples
// start at n. It is 0 if there is no such sample.
Lowerer sample_position_index;

}  // namespace shale::hlsl::emit
