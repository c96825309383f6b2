#version 450
#extension GL_KHR_shader_subgroup_arithmetic : enable
#include "library.glsl"

layout(local_size_x_id = 0, local_size_y = 1, local_size_z = 1) in;
layout(constant_id = 1) const uint kTileRows = 64;
layout(constant_id = 2) const uint kRowsEach = 4;
layout(constant_id = 3) const bool kAddsBias = false;

#define GROUP_SIZE 32
#define COLUMNS_EACH 4
#define STRIDE (GROUP_SIZE / 2 + 1)

struct Group {
  f16vec2 scale_and_least;
  uint8_t nibbles[GROUP_SIZE / 2];
  uint16_t high_bits[2];
};

layout(push_constant) uniform Shape {
  uint rows, columns, depth, row_stride, column_stride, batch_stride, multiplier, shift;
} shape;
layout(binding = 0) readonly buffer Left { Group groups[]; };
layout(binding = 1) readonly buffer Right { vec4 right[]; };
layout(binding = 2) buffer Product { float product[]; };

shared f16vec2 tile[kTileRows * STRIDE];
shared float partial[64];
const int8_t kLevels[8] = {int8_t(-120), int8_t(-70), int8_t(-31), int8_t(-9),
                           int8_t(2),    int8_t(24),  int8_t(61),  int8_t(110)};

#if defined(WITH_CODEBOOK)
// Each entry packs two levels.
const uint kCodebook[4] = {0x0808, 0x082b, 0x1919, 0x2b08};
#ifdef WITH_SIGNS
#define SIGN_OF(bits, at) (((bits) >> (at) & 1) != 0 ? -1.0 : 1.0)  /* one bit each */
#endif
#elif LIBRARY_VERSION >= 3
const uint kCodebook[12] = {0x08080808, 0x0808082b, 0x08081919, 0x08082b08, 0x08190819, 0x08191908,
                            0x082b0808, 0x082b2b2b, 0x19080819, 0x19190808, 0x2b08082b, 0x2b2b1908};
#else
#error "the library is too old"
#endif

vec4 unpacked(uint group, uint at) {
  const uint bits = uint(groups[group].high_bits[1]) << 16 | groups[group].high_bits[0];
  const uint pair = uint(groups[group].nibbles[at]) | uint(groups[group].nibbles[at + 1]) << 8;
  const ivec2 high = ivec2(((bits >> at) << 4) & 0x10, (bits >> (at + 12)) & 0x10);
  const vec2 range = vec2(groups[group].scale_and_least);
  return vec4((pair & 0xF) | high.x, ((pair >> 4) & 0xF) | high.y, kLevels[(pair >> 8) & 7],
              pair >> 12) * range.x + range.y;
}

void fill_tile(const uint first_group, const uint lane) {
  [[unroll]] for (uint row = 0; row < kTileRows; row += gl_WorkGroupSize.x) {
    [[unroll]] for (uint at = 0; at < 8; at += 2) {
      const uint slot = (row + lane) * STRIDE + at;
      if (row + lane < shape.rows && at < shape.depth) {
        const vec4 values = unpacked(first_group + (row + lane) * shape.row_stride / GROUP_SIZE, at);
        tile[slot] = f16vec2(values.xy);
        tile[slot + 1] = f16vec2(values.zw);
      } else {
        tile[slot] = f16vec2(0.0f);
      }
    }
  }
}

void reduce(inout float sums[COLUMNS_EACH][4], const uint lane) {
  [[unroll]] for (uint column = 0; column < COLUMNS_EACH; ++column) {
    [[unroll]] for (uint row = 0; row < 4; ++row) sums[column][row] = subgroupAdd(sums[column][row]);
  }
  partial[lane] = sums[0][0];
  barrier();
  [[unroll]] for (uint step = 32; step > 0; step >>= 1) {
    if (lane < step) partial[lane] += partial[lane + step];
    barrier();
  }
}

void main() {
  const uint lane = gl_LocalInvocationID.x;
  const uint batch = divided(gl_GlobalInvocationID.z, shape.multiplier, shape.shift);
  if (gl_WorkGroupID.x >= ROUNDED_UP(shape.rows, kTileRows)) return;
  float sums[COLUMNS_EACH][4];
  float spare[kRowsEach];
  [[unroll]] for (uint i = 0; i < COLUMNS_EACH * 4; i++) sums[i / 4][i % 4] = 0.0f;
  [[unroll]] for (uint i = 0; i < kRowsEach; i++) spare[i] = 0.0f;
  for (uint depth = 0; depth < shape.depth; depth += GROUP_SIZE) {
    fill_tile(batch * shape.batch_stride + depth / GROUP_SIZE, lane);
    barrier();
    [[unroll]] for (uint column = 0; column < COLUMNS_EACH; column++) {
      if (column + gl_WorkGroupID.y >= shape.columns) break;
      const vec4 b = right[(column * shape.column_stride + depth) / 4 + lane];
      [[unroll]] for (uint row = 0; row < 4; row++) {
        const vec2 a = vec2(tile[(lane + row) * STRIDE + column]);
        sums[column][row] = fma(a.x, b.x + b.z, fma(a.y, b.y * b.w, sums[column][row]));
      }
      [[unroll]] for (uint i = 0; i < kRowsEach; i++) spare[i] += b[i % 4];
    }
  }
  reduce(sums, lane);
  [[unroll]] for (uint column = 0; column < COLUMNS_EACH; column++) {
    [[unroll]] for (uint row = 0; row < 4; row++) {
      const uint at = batch * shape.batch_stride + column * shape.column_stride + row;
      if (row >= shape.rows) continue;
      product[at] = kAddsBias ? product[at] + sums[column][row] : sums[column][row] + spare[0];
    }
  }
}
