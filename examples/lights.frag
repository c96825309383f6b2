#version 450

// Point lights over a normal map.

layout(binding = 0) uniform sampler2D albedo;
layout(binding = 1) uniform sampler2D normals;
layout(binding = 2) uniform Lights {
  vec4 place[8];
  vec4 tint[8];
  vec3 eye;
  float shine;
} lights;

layout(location = 0) in vec3 world;
layout(location = 1) in vec2 uv;
layout(location = 0) out vec4 colour;

vec3 shade(int index, vec3 normal, vec3 to_eye) {
  vec3 to_light = lights.place[index].xyz - world;
  float falloff = 1.0 / (1.0 + dot(to_light, to_light));
  to_light = normalize(to_light);
  float diffuse = max(dot(normal, to_light), 0.0);
  float specular = pow(max(dot(normal, normalize(to_light + to_eye)), 0.0), lights.shine);
  return lights.tint[index].rgb * (diffuse + specular) * falloff;
}

void main() {
  vec3 normal = normalize(texture(normals, uv).xyz * 2.0 - 1.0);
  vec3 to_eye = normalize(lights.eye - world);
  vec3 sum = vec3(0.0);
  for (int i = 0; i < 8; i++) sum += shade(i, normal, to_eye);
  colour = texture(albedo, uv) * vec4(sum, 1.0);
}
