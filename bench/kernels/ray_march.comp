#version 450
#include "common.glsl"

struct Hit { float distance; int steps; };

float scene(vec3 point) {
  vec3 cell = fract(point) - 0.5;
  float ball = length(cell) - 0.2;
  if (ball < 0.0) return ball;
  return min(ball, max(abs(cell.x), abs(cell.y)) - 0.05);
}

bool march(vec3 origin, vec3 direction, out Hit hit) {
  hit.distance = 0.0;
  for (hit.steps = 0; hit.steps < 64; hit.steps++) {
    float gap = scene(origin + direction * hit.distance);
    if (gap < 0.001) return true;
    hit.distance += gap;
  }
  return false;
}

void main() {
  uint id = gl_GlobalInvocationID.x;
  vec2 pixel = vec2(id % 512, id / 512) / 256.0 - 1.0;
  float light = 0.0;
  for (int ray = 0; ray < 400; ray++) {
    Hit hit;
    if (march(vec3(0.0, 0.0, ray * 0.01), normalize(vec3(pixel, 1.5)), hit))
      light += 1.0 / (1.0 + hit.distance + hit.steps);
  }
  result[id] = light;
}
