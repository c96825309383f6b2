#include "support/expectations.h"
#include "support/precheck_trial.h"

namespace shale::test {
namespace {

constexpr const char* kVertexAndFragment[] = {R"(#version 450
  layout(binding = 0) uniform Scene { mat4 world; layout(row_major) mat3 turns[2]; vec3 eye; } scene;
  layout(push_constant) uniform Pushed { float scale; uint flags; } pushed;
  layout(location = 0) in vec3 place;
  layout(location = 1) in mat2 skew;
  layout(location = 0) out vec3 seen[2];
  layout(location = 2) flat out int number;
  layout(binding = 1) buffer Tally { uint drawn; vec4 scales[4]; };
  struct Ray { vec3 from, to; };
  void bend(inout Ray ray, float by) { ray.to = reflect(ray.to, normalize(cross(ray.from, ray.to))) * by; }
  void main() {
    Ray ray = Ray(scene.eye, place * inverse(scene.turns[gl_InstanceIndex]));
    if ((pushed.flags & 4u) != 0u && gl_VertexIndex > 2) bend(ray, pushed.scale);
    seen = vec3[](ray.to, vec3(skew * place.yx, length(ray.from)));
    number = bitfieldExtract(gl_VertexIndex, 1, 3) % 5;
    scales[atomicAdd(drawn, 1u)].x = scene.eye.x;
    gl_Position = transpose(scene.world) * scene.world * vec4(place, 1);
  })",
                                              R"(#version 450
  layout(binding = 0) uniform sampler2DArray layers;
  layout(binding = 1) uniform textureCube skies[2];
  layout(binding = 2) uniform sampler smooth_sampler;
  layout(binding = 3, r32ui) uniform uimage2D counts;
  layout(binding = 4, rgba16f) writeonly uniform image3D volume;
  layout(location = 0) in mediump vec3 seen;
  layout(location = 1) flat in ivec2 cell;
  layout(location = 0) out vec4 colour;
  void main() {
    if (!gl_FrontFacing || any(isnan(seen))) discard;
    colour = texture(layers, seen, 1.0) + textureLodOffset(layers, seen, 2.0, ivec2(1)) + textureGather(layers, seen, 2);
    switch (cell.x) {
      case 1: case 3: colour += textureGrad(samplerCube(skies[1], smooth_sampler), seen, dFdx(seen), seen); break;
      case 2: return;
      default: colour *= texelFetch(layers, textureSize(layers, 0), 1);
    }
    imageStore(volume, ivec3(cell, imageAtomicAdd(counts, cell, 1u)), gl_FragCoord + imageLoad(counts, cell));
  })"};

constexpr const char* kComputed = R"(#version 450
  #extension GL_EXT_shader_16bit_storage : require
  #extension GL_KHR_shader_subgroup_arithmetic : require
  #extension GL_KHR_shader_subgroup_ballot : require
  layout(local_size_x_id = 0) in;
  layout(constant_id = 1) const uint kRows = 4;
  struct Row { vec2 sum; uint count; };
  layout(binding = 0) readonly buffer Halves { float16_t halves[]; };
  layout(binding = 1) buffer Rows { uint total; Row rows[]; };
  shared float partial[kRows * 2];
  float weigh(uint at) {
    do { if (at % 3 == 0) return float(halves[at]); } while (--at > 1);
    return 0.5;
  }
  void main() {
    Row row = rows[gl_GlobalInvocationID.x];
    for (uint i = 0; i < kRows; ++i) {
      if (i == row.count) continue;
      if (row.sum.x > 9.0) break;
      row.sum[i & 1] += subgroupAdd(weigh(i << 2));
    }
    partial[gl_LocalInvocationIndex] = row.sum.y;
    barrier();
    row.count = subgroupBallotBitCount(subgroupBallot(partial[1] > 0.0)) + atomicMax(total, floatBitsToUint(row.sum.x));
    rows[gl_WorkGroupID.x] = row;
  })";

struct Shader {
  const char *path, *source;
  const char* target = "--target-env=vulkan1.2";
};

void expect_only_valid_changes_to_pass(std::initializer_list<Shader> shaders) {
  PrecheckTrial trial;
  for (const auto& [path, source, target] : shaders) {
    const Compiled compiled = compile(path, source, {"-O0", target});
    ASSERT_EQ(compiled.messages, "");
    EXPECT_TRUE(trial.add(compiled.words, 1500)) << path << ' ' << target;
  }
  EXPECT_THAT(trial.wrongly_passed, ::testing::IsEmpty());
  EXPECT_GT(trial.passed, 200);
  EXPECT_GT(trial.doubted, trial.passed);
}

TEST(Precheck, PassesUsualShadersAndNoChangeOfThemThatIsInvalid) {
  expect_only_valid_changes_to_pass({{"a.vert", kVertexAndFragment[0], "--target-env=vulkan1.0"},
                                     {"a.frag", kVertexAndFragment[1], "--target-env=vulkan1.0"},
                                     {"a.frag", kVertexAndFragment[1]},
                                     {"a.comp", kComputed, "--target-env=vulkan1.1"},
                                     {"a.comp", kComputed}});
}

TEST(Precheck, PassesTheStagesAroundTessellationAndNoChangeOfThemThatIsInvalid) {
  expect_only_valid_changes_to_pass({{"a.tesc", R"(#version 450
    layout(vertices = 3) out;
    layout(location = 0) in vec2 given[];
    layout(location = 0) out vec2 kept[];
    layout(location = 1) patch out float bulge;
    void main() {
      gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
      kept[gl_InvocationID] = given[gl_PrimitiveID];
      barrier();
      gl_TessLevelInner[0] = gl_TessLevelOuter[2] = bulge = kept[0].x;
    })"},
                                     {"a.tese", R"(#version 450
    layout(triangles, fractional_odd_spacing, cw) in;
    struct Corner { vec2 at; float heights[2]; };
    layout(location = 0) in Corner corners[];
    layout(location = 3) patch in float bulge;
    layout(location = 0) out Surface { vec3 normal; mat2 turn; } surface;
    void main() {
      surface.normal = gl_TessCoord * corners[1].heights[1] + bulge * gl_TessLevelOuter[1];
      gl_Position = gl_in[2].gl_Position;
      gl_ClipDistance[0] = corners[0].at.y;
    })"},
                                     {"a.geom", R"(#version 450
    layout(triangles, invocations = 2) in;
    layout(line_strip, max_vertices = 4) out;
    layout(location = 0) in vec3 normal[];
    layout(location = 0) flat out int face;
    void main() {
      gl_Position = gl_in[1].gl_Position + normal[1].xyzz;
      gl_Layer = gl_ViewportIndex = gl_InvocationID;
      face = gl_PrimitiveID = gl_PrimitiveIDIn;
      EmitVertex();
      EndPrimitive();
    })"},
                                     {"a.frag", R"(#version 450
    #extension GL_EXT_multiview : require
    layout(input_attachment_index = 1, binding = 0) uniform subpassInput albedo;
    layout(binding = 1) uniform sampler2DShadow shadows;
    layout(binding = 2) buffer Lights { uint first; vec3 lights[]; };
    layout(location = 0) in Surface { vec3 normal; mat2 turn; } surface;
    layout(location = 0) out vec4 colour;
    void main() {
      colour = subpassLoad(albedo) * texture(shadows, surface.normal) * lights.length();
      gl_FragDepth = textureLod(shadows, lights[gl_ViewIndex + gl_PrimitiveID], 1.0);
    })"}});
}

TEST(Precheck, PassesRayTracingAndNoChangeOfItThatIsInvalid) {
  expect_only_valid_changes_to_pass({{"a.rchit", R"(#version 460
    #extension GL_EXT_ray_tracing : require
    struct Found { vec3 colour; bool is_lit; };
    layout(binding = 0) uniform accelerationStructureEXT scene;
    layout(shaderRecordEXT) buffer Record { vec3 tint; } record;
    layout(location = 0) rayPayloadInEXT Found found;
    layout(location = 1) rayPayloadEXT bool is_hidden;
    layout(location = 2) callableDataEXT vec3 painted;
    hitAttributeEXT vec2 weights;
    void main() {
      traceRayEXT(scene, 4, 0xFF, 1, 0, gl_InstanceID, gl_WorldRayOriginEXT, gl_HitTEXT, record.tint, 9.0, 1);
      executeCallableEXT(gl_LaunchIDEXT.x, 2);
      found = Found(gl_ObjectToWorldEXT * weights.xyxy + painted, !is_hidden);
    })"},
                                     {"a.rint", R"(#version 460
    #extension GL_EXT_ray_tracing : require
    hitAttributeEXT vec3 normal;
    void main() {
      normal = gl_ObjectRayDirectionEXT;
      reportIntersectionEXT(gl_RayTminEXT, gl_PrimitiveID);
    })"},
                                     {"a.rahit", R"(#version 460
    #extension GL_EXT_ray_tracing : require
    layout(location = 0) rayPayloadInEXT float cover;
    void main() {
      if (gl_GeometryIndexEXT > 1) ignoreIntersectionEXT;
      if (++cover > gl_InstanceCustomIndexEXT) terminateRayEXT;
    })"},
                                     {"a.rcall", R"(#version 460
    #extension GL_EXT_ray_tracing : require
    layout(location = 2) callableDataInEXT vec3 painted;
    void main() { painted = vec3(gl_LaunchSizeEXT); })"}});
}

TEST(Precheck, DoesNotPassAVersionThatTheTargetLacks) {
  const Words module = compile("a.comp", kComputed, {"-O0", "--target-env=vulkan1.2"}).words;
  EXPECT_TRUE(precheck::is_plainly_valid(spirv::Binary(module), 5));
  EXPECT_FALSE(precheck::is_plainly_valid(spirv::Binary(module), 4));
}

TEST(Precheck, DoesNotPassAWorkGroupWhoseSizeWrapsToZero) {
  Words module =
      compile("a.comp",
              "#version 450\nlayout(local_size_x = 7, local_size_y = 7) in; void main() {}",
              {"-O0"})
          .words;
  EXPECT_TRUE(precheck::is_plainly_valid(spirv::Binary(module), 5));
  const std::array sizes{7U, 7U};
  const auto found = std::search(module.begin(), module.end(), sizes.begin(), sizes.end());
  ASSERT_NE(found, module.end());
  std::fill_n(found, sizes.size(), 1U << 16);
  EXPECT_FALSE(precheck::is_plainly_valid(spirv::Binary(module), 5));
}

TEST(Precheck, DoesNotPassAStoreToAUniformBlock) {
  Words module = compile("a.vert", kVertexAndFragment[0], {"-O0", "--target-env=vulkan1.0"}).words;
  for (const spirv::Binary binary(module); const spirv::Instruction& inst : binary.instructions()) {
    if (inst.op == Op::Decorate && spv::Decoration{inst[1]} == spv::Decoration::BufferBlock)
      module[static_cast<size_t>(&inst.operands[1] - module.data())] = raw(spv::Decoration::Block);
  }
  EXPECT_FALSE(precheck::is_plainly_valid(spirv::Binary(module), 5));
}

TEST(Precheck, LetsSpirvOptRefuseWithTheCause) {
  Words module = compile("a.vert", kVertexAndFragment[0], {"-O0"}).words;
  for (const spirv::Binary binary(module); const spirv::Instruction& inst : binary.instructions()) {
    if (inst.op == Op::Decorate && spv::Decoration{inst[1]} == spv::Decoration::Location)
      module[static_cast<size_t>(&inst.operands[2] - module.data())] = 1;
  }
  const Folder folder;
  folder.write("in.spv", bytes_of(module));
  const bench::Finished run = folder.shale({"spirv-opt", "-O", "in.spv", "-o", "out.spv"});
  EXPECT_EQ(run.exit_code, 1);
  EXPECT_THAT(run.error, HasSubstr("conflicting"));
}

}  // namespace
}  // namespace shale::test
