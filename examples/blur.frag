#version 450
#extension GL_EXT_control_flow_attributes : require

// One direction of a separable Gaussian blur.

layout(binding = 0) uniform sampler2D image;
layout(push_constant) uniform Blur {
  vec2 step;  // one texel, along the direction to blur in
} blur;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;

const float weights[] = float[](20.0 / 64.0, 15.0 / 64.0, 6.0 / 64.0, 1.0 / 64.0);

vec4 tap(int offset) {
  return texture(image, uv + blur.step * offset) * weights[abs(offset)];
}

void main() {
  vec4 sum = vec4(0.0);
  [[unroll]] for (int offset = -3; offset <= 3; offset++) sum += tap(offset);
  colour = sum;
}
