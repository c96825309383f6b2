#version 450
#include "common.glsl"

// The median of nine, by a sorting network in a local array.
void main() {
  float window[9];
  for (uint i = 0; i < 9; i++) window[i] = at(gl_GlobalInvocationID.x + i);
  float total = 0.0;
  for (int round = 0; round < 4000; round++) {
    for (int pass = 0; pass < 9; pass++) {
      for (int i = pass % 2; i + 1 < 9; i += 2) {
        float least = min(window[i], window[i + 1]);
        window[i + 1] = max(window[i], window[i + 1]);
        window[i] = least;
      }
    }
    total += window[4];
    for (int i = 0; i < 9; i++) window[i] = fract(window[i] * 7.0 + 0.125);
  }
  result[gl_GlobalInvocationID.x] = total;
}
