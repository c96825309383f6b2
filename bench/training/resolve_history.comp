#version 450
#extension GL_EXT_samplerless_texture_functions : require
#include "library.glsl"
#include "library.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(set = 0, binding = 0) uniform sampler linear_sampler;
layout(set = 1, binding = 0) uniform texture2D colours;
layout(set = 1, binding = 1) uniform texture2D depths;
layout(set = 1, binding = 2) uniform texture2D history;
layout(set = 1, binding = 3, rgba16f) uniform image2D resolved;
layout(set = 1, binding = 4, r32ui) coherent uniform uimage2D nearest_depths;
layout(set = 1, binding = 5, std140) uniform Frame {
  mat4 reprojection;
  ivec2 size;
  vec2 jitter;
  float exposure;
  int mode;
} frame;

struct Box {
  PORTABLE_FLOAT3 centre, spread, least, most;
  PORTABLE_FLOAT weight;
};

ivec2 screen_size() { return frame.size; }
PORTABLE_FLOAT3 load_colour(ivec2 position) {
  return texelFetch(colours, clamp(position, ivec2(0), screen_size() - 1), 0).rgb * frame.exposure;
}

void add_to_box(bool is_first, PORTABLE_PARAMETER_IN_OUT Box box, PORTABLE_FLOAT3 colour, float weight) {
  if (is_first) {
    box = Box(colour * weight, colour * colour * weight, colour, colour, weight);
    return;
  }
  box.least = min(box.least, colour);
  box.most = max(box.most, colour);
  accumulate(box.centre, colour, weight);
  box.spread += colour * colour * weight;
  box.weight += weight;
}

void find_nearest(ivec2 position, out float nearest, out ivec2 place) {
  const ivec2 kOffsets[5] = {ivec2(0, 0), ivec2(1, 0), ivec2(0, 1), ivec2(-1, 0), ivec2(0, -1)};
  float found[5];
  for (int i = 0; i < 5; ++i) found[i] = texelFetch(depths, position + kOffsets[i], 0).r;
  nearest = found[0];
  place = position;
  for (int i = 1; i < 5; ++i) {
    if (is_on_screen(position + kOffsets[i], screen_size()) && found[i] < nearest) {
      nearest = found[i];
      place = position + kOffsets[i];
    }
  }
}

void main() {
  const ivec2 position = ivec2(gl_WorkGroupID.xy * 8u + tile_position(gl_LocalInvocationIndex));
  float depth;
  ivec2 place;
  find_nearest(position, depth, place);
  imageAtomicMin(nearest_depths, place, floatBitsToUint(depth));
  Box box;
  PORTABLE_FLOAT3 samples[9];
  [[unroll]] for (int row = 0; row < 3; row++) {
    [[unroll]] for (int column = 0; column < 3; column++) {
      const vec2 offset = vec2(column - 1, row - 1) - frame.jitter;
      samples[row * 3 + column] = to_differences(load_colour(position + ivec2(column, row) - 1));
      add_to_box(row == 0 && column == 0, box, samples[row * 3 + column], window_weight(dot(offset, offset)));
    }
  }
  box.centre /= abs(box.weight) > 1e-3 ? box.weight : PORTABLE_FLOAT(1.0);
  box.spread = sqrt(abs(box.spread * rough_inverse(box.weight) - box.centre * box.centre));
  const vec4 before = frame.reprojection * vec4(vec2(place) / vec2(screen_size()), depth, 1);
  vec4 old = textureLod(sampler2D(history, linear_sampler), before.xy / before.w, 0.0);
  switch (frame.mode) {
    case 0: old.xyz = clamp(old.xyz, box.least, box.most); break;
    case 1: old.xyz = median_of_three(old.xyz, box.centre - box.spread, box.centre + box.spread);
    default: old.w *= saturated(length(box.spread));
  }
  const f16vec3 colour = from_differences(f16vec3(blended(old.xyz, samples[4], 1.0 - old.w)));
  imageStore(resolved, position, vec4(to_display(vec3(colour)), brightness_of(vec3(colour))));
}
