#version 450
#include "common.glsl"

shared float keys[512];

void order(uint a, uint b, bool rising) {
  if ((keys[a] > keys[b]) != rising) return;
  float kept = keys[a];
  keys[a] = keys[b];
  keys[b] = kept;
}

void main() {
  uint lane = gl_LocalInvocationIndex, first = gl_GlobalInvocationID.x * 2;
  vec2 pair = vec2(at(first), at(first + 1));
  for (int round = 0; round < 200; round++) {
    keys[lane * 2] = fract(pair.x * 97.0);
    keys[lane * 2 + 1] = fract(pair.y * 89.0 + 0.1);
    for (uint size = 2; size <= 512; size *= 2) {
      for (uint step = size / 2; step != 0; step /= 2) {
        barrier();
        uint a = lane * 2 - (lane & (step - 1));
        order(a, a + step, (a & size) == 0);
      }
    }
    barrier();
    pair = vec2(keys[lane * 2], keys[lane * 2 + 1]);
  }
  result[first] = pair.x;
  result[first + 1] = pair.y;
}
