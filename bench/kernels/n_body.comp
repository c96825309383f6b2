#version 450
#include "common.glsl"

shared vec4 bodies[256];

vec4 body(uint index) { return vec4(at(index * 4), at(index * 4 + 1), at(index * 4 + 2), at(index * 4 + 3)); }

vec3 pull(vec3 here, vec4 other) {
  vec3 away = other.xyz - here;
  float squared = dot(away, away);
  if (squared == 0.0) return vec3(0);
  float inverse = inversesqrt(squared + 0.01);
  return away * (other.w * inverse * inverse * inverse);
}

void main() {
  vec3 here = body(gl_GlobalInvocationID.x).xyz, force = vec3(0);
  for (uint start = 0; start < 32768; start += 256) {
    bodies[gl_LocalInvocationIndex] = body(start + gl_LocalInvocationIndex);
    barrier();
    for (uint i = 0; i < 256; i++) force += pull(here, bodies[i]);
    barrier();
  }
  for (uint i = 0; i < 3; i++) result[gl_GlobalInvocationID.x * 3 + i] = force[i];
}
