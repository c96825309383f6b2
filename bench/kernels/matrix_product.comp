#version 450
#include "common.glsl"

// 2048 by 2048, in tiles of 64 by 64; each invocation holds 4 by 4. The inner dimension is long, so
// that writing the result to memory that the host can see does not decide the time.
const uint N = 2048, INNER = 32768, DEPTH = 16;
shared float left[DEPTH][64], right[DEPTH][64];

void main() {
  uint lane = gl_LocalInvocationIndex, x = lane % 16, y = lane / 16;
  uvec2 tile = uvec2(gl_WorkGroupID.x % 32, gl_WorkGroupID.x / 32) * 64;
  float sums[4][4];
  for (int i = 0; i < 16; i++) sums[i / 4][i % 4] = 0.0;
  for (uint start = 0; start < INNER; start += DEPTH) {
    for (uint i = lane; i < DEPTH * 64; i += 256) {
      left[i % DEPTH][i / DEPTH] = at((tile.y + i / DEPTH) * N + start + i % DEPTH);
      right[i / 64][i % 64] = at((start + i / 64) * N + tile.x + i % 64 + 7);
    }
    barrier();
    for (uint k = 0; k < DEPTH; k++) {
      float a[4], b[4];
      for (uint i = 0; i < 4; i++) {
        a[i] = left[k][y * 4 + i];
        b[i] = right[k][x * 4 + i];
      }
      for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) sums[i][j] = fma(a[i], b[j], sums[i][j]);
    }
    barrier();
  }
  for (uint i = 0; i < 4; i++)
    for (uint j = 0; j < 4; j++) result[(tile.y + y * 4 + i) * N + tile.x + x * 4 + j] = sums[i][j];
}
