#pragma once

#include "front/hlsl/builtins/emitter.h"

// The IR for textures and typed buffers. The first operand of each node is a pointer to the image.
// A list in parentheses gives a node's operands, and "the data" is its NodeData.
namespace shale::hlsl::emit {

// The data of a node that accesses an image: the position of each optional operand, or 0 if absent.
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

// These give all four channels as SPIR-V reads them, or the single result of a comparison sample.
// The `detail` of a gather's row is its channel.
Lowerer sample, gather, load_texel;
// The row's `detail` is 0 for the clamped level, and 1 for the unclamped one.
Lowerer level_of_detail;
// `texture[position]`, which has the texture's own element type.
Lowerer read_texel;
Value write_texel(Emitter& e, Values in, Value value);
// (channels): converts four channels to the element type.
Lowerer texel_from_channels;
// (pair): one member of the pair. The data is that member's index, a u32.
Lowerer part_of_pair;

// The data of GetDimensions, whose operands are (image, mip level).
struct SizeQuery {
  // The number of size components, such as width and height. If the result has one more component,
  // that is the number of mip levels or of samples.
  u32 sizes = 0;
  bool has_levels = false;
};
Lowerer image_dimensions;
// (image, sample): the sample's index in the table of standard positions, where the positions for n
// samples start at index n. Gives 0 if there is no such sample.
Lowerer sample_position_index;

}  // namespace shale::hlsl::emit
