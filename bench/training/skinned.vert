#version 450

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 coordinates;
layout(location = 3) in vec4 weights;
layout(location = 4) in ivec4 joints;

layout(set = 0, binding = 0) uniform Scene {
  mat4 projection;
  mat4 view;
  vec4 light;
} scene;
layout(std430, set = 1, binding = 0) readonly buffer Skeleton { mat4 bones[]; };

layout(location = 0) out vec3 out_normal;
layout(location = 1) out vec2 out_coordinates;
layout(location = 2) out vec3 to_light;
out gl_PerVertex { vec4 gl_Position; };

void main() {
  mat4 skin = weights.x * bones[joints.x] + weights.y * bones[joints.y] +
              weights.z * bones[joints.z] + weights.w * bones[joints.w + gl_InstanceIndex];
  vec4 seen = scene.view * skin * vec4(position.xyz, 1.0);
  gl_Position = scene.projection * seen;
  out_normal = normalize(transpose(inverse(mat3(scene.view * skin))) * normal);
  out_coordinates = coordinates;
  to_light = mat3(scene.view) * scene.light.xyz - seen.xyz;
}
