#version 450
#include "common.glsl"

// A 5 by 5 filter over a tile that wraps round, many times.
shared float tile[16][16];

void main() {
  uint x = gl_LocalInvocationIndex % 16, y = gl_LocalInvocationIndex / 16;
  float weights[25];
  for (int i = 0; i < 25; i++) weights[i] = at(i) * 0.08;
  float value = at(gl_GlobalInvocationID.x);
  for (int pass = 0; pass < 8000; pass++) {
    tile[y][x] = value;
    barrier();
    float sum = 0.0;
    for (int dy = -2; dy <= 2; dy++)
      for (int dx = -2; dx <= 2; dx++)
        sum = fma(weights[(dy + 2) * 5 + dx + 2], tile[(y + dy) % 16][(x + dx) % 16], sum);
    value = fract(sum + 0.25);
    barrier();
  }
  result[gl_GlobalInvocationID.x] = value;
}
