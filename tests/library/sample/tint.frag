#version 450
#include "tint.glsl"
layout(location = 0) out vec4 colour;
void main() { colour = vec4(TINT, ALPHA); }
