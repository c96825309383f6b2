// What each target of source output refuses, and the slots and names that resources get there.
#include "bridge/spirv_cross/assertions.h"
#include "bridge/spirv_cross/cross.h"
#include "support/running.h"

extern "C" void __assert_fail(  // NOLINT(clang-diagnostic-reserved-identifier): what assert calls
    const char*, const char*, unsigned, const char*) noexcept;

namespace shale::test {
namespace {

using EmitTargets = Running;

TEST_F(EmitTargets, AFailedAssertionIsARefusal) {
  try {
    cross::contain_assertions([] { __assert_fail("stride != 0", "file", 1, "function"); });
    FAIL();
  } catch (const cross::Refusal& refusal) {
    EXPECT_THAT(refusal.message, HasSubstr("stride != 0"));
  }
}

TEST_F(EmitTargets, RefusesByNameWhatWouldChange) {
  struct Row {
    const char *targets, *file, *source, *cause;
  };
  const Row rows[] = {
      {"glsl msl hlsl", "a.comp", R"(#extension GL_EXT_bfloat16 : require
        layout(binding = 0) buffer B { bfloat16_t narrow; float wide; };
        void main() { wide = float(narrow); })",
       "BFloat16"},
      {"glsl msl hlsl", "a.comp", R"(#extension GL_KHR_memory_scope_semantics : require
        layout(binding = 0) buffer B { uint flag; };
        void main() { atomicStore(flag, 1u, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer, gl_SemanticsRelease); })",
       "acquire, release"},
      {"msl hlsl", "a.comp", R"(#extension GL_EXT_null_initializer : require
        shared uint zeroed[2] = {}; layout(binding = 0) buffer B { uint n; };
        void main() { n = zeroed[n]; })",
       "initializer for shared memory"},
      {"msl hlsl", "a.frag", R"(#extension GL_EXT_maximal_reconvergence : require
        void main() [[maximally_reconverges]] {})",
       "MaximallyReconverges"},
      {"msl", "a.frag", R"(#extension GL_EXT_nonuniform_qualifier : require
        layout(binding = 0) uniform sampler2D all[]; layout(location = 0) flat in int i;
        layout(location = 0) out vec4 o;
        void main() { o = texelFetch(all[i], ivec2(0), 0); })",
       "RuntimeDescriptorArray"},
      {"msl", "a.vert", R"(#extension GL_EXT_multiview : require
        void main() { gl_Position = vec4(gl_ViewIndex); })",
       "MultiView"},
      {"msl", "a.vert", "invariant layout(location = 0) out float v; void main() { v = 1; }",
       "'invariant'"},
      {"msl", "a.geom", "layout(points) in; layout(points, max_vertices = 1) out; void main() {}",
       "Geometry"},
      {"msl", "a.comp", R"(#extension GL_EXT_ray_query : require
        layout(binding = 0) uniform accelerationStructureEXT scene;
        void main() { rayQueryEXT q; rayQueryInitializeEXT(q, scene, 0, 1, vec3(0), 0, vec3(1), 9); })",
       "cull mask"},
      {"hlsl", "a.vert", "void main() { gl_PointSize = 4; }", "point size"},
      {"hlsl", "a.comp",
       "layout(binding = 0) buffer B { volatile uint n; }; void main() { n += 1; }", "volatile"},
      {"hlsl", "a.frag", R"(layout(binding = 0) uniform sampler2DShadow depth;
        layout(location = 0) out float o;
        void main() { o = textureLod(depth, vec3(0.5), 2.0); })",
       "level of detail"}};
  for (const Row& row : rows) {
    const bool computes = std::string_view(row.file).ends_with("comp");
    folder.write(row.file, formatted("#version 460\n{}\n{}", row.source,
                                     computes ? "layout(local_size_x = 1) in;" : ""));
    for (const char* target : {"glsl", "msl", "hlsl"}) {
      if (std::string_view(row.targets).find(target) == std::string_view::npos) continue;
      SCOPED_TRACE(row.source);
      expect_messages(formatted("compile --emit={} {}", target, row.file), 1, {row.cause});
    }
  }
}

TEST_F(EmitTargets, RegistersOfDifferentClassesGetDifferentSlots) {
  folder.write("a.hlsl", R"(
    StructuredBuffer<uint> given : register(t0);
    RWStructuredBuffer<uint> made : register(u0);
    [numthreads(1, 1, 1)] void main() { made[0] = given[0] + 1; })");
  const std::string msl = output_of("compile --emit=msl a.hlsl");
  EXPECT_THAT(msl, HasSubstr("given [[buffer(0)]]"));
  EXPECT_THAT(msl, HasSubstr("made [[buffer(1)]]"));
  expect_messages("compile --emit=glsl a.hlsl -o b.comp", 0, {"'made' gets slot 1"});
  EXPECT_THAT(output_of("run b.comp --buffer 0.0=uint:41 --buffer 0.1=uint:0"), HasSubstr("42"));
  expect_messages("compile --emit=glsl --target-env=vulkan1.1 a.hlsl", 1, {"-fvk-u-shift"});
}

TEST_F(EmitTargets, ArraysAndSetsDoNotOverlapButViewsOfOneBufferDo) {
  folder.write("a.frag", R"(#version 450
    layout(binding = 0) uniform sampler2D layers[2];
    layout(binding = 1) uniform sampler2D mask;
    layout(set = 1, binding = 0) uniform sampler2D sky;
    layout(binding = 4) readonly buffer Words { uint words[]; };
    layout(binding = 4) readonly buffer Floats { float floats[]; };
    layout(location = 0) out vec4 o;
    void main() {
      o = texture(layers[1], vec2(words[0])) + texture(mask, vec2(floats[1])) + texture(sky, vec2(0));
    })");
  const std::string msl = output_of("compile --emit=msl a.frag");
  for (const char* part : {"layers [[texture(0)]]", "mask [[texture(2)]]", "sky [[texture(3)]]",
                           "skySmplr [[sampler(3)]]", "[[buffer(4)]]"})
    EXPECT_THAT(msl, HasSubstr(part));
  EXPECT_EQ(msl.find("[[buffer("), msl.rfind("[[buffer("));
  const std::string glsl = output_of("compile -w --emit=glsl --emit-version=430 a.frag");
  EXPECT_THAT(glsl, HasSubstr("binding = 2) uniform sampler2D mask"));
  EXPECT_THAT(glsl, HasSubstr("binding = 3) uniform sampler2D sky"));
  EXPECT_THAT(output_of("compile -w --emit=hlsl a.frag"), HasSubstr("mask : register(t2, space0)"));
}

TEST_F(EmitTargets, MetalSlotsAreStableAcrossPermutations) {
  folder.write("a.hlsl", R"(
    cbuffer Look : register(b0) { float4 tint; };
    StructuredBuffer<float4> lights : register(t0);
    Texture2D noise : register(t1); Texture2D base : register(t2);
    float4 main() : SV_Target {
      return (FULL ? tint * noise[uint2(0, 0)] : 1) * lights[0] * base[uint2(0, 0)];
    })");
  for (const char* full : {"0", "1"}) {
    const std::string msl = output_of(formatted("compile --emit=msl -DFULL={} a.hlsl", full));
    EXPECT_THAT(msl, HasSubstr("lights [[buffer(1)]]"));
    EXPECT_THAT(msl, HasSubstr("base [[texture(2)]]"));
  }
}

TEST_F(EmitTargets, ADeadUseOfSampleIdKeepsPerSampleShading) {
  folder.write("a.frag", R"(#version 450
    layout(location = 0) out vec4 o;
    void main() { int ignored = gl_SampleID; o = vec4(1); })");
  EXPECT_THAT(output_of("compile --emit=glsl a.frag"), HasSubstr("gl_SampleID"));
  EXPECT_THAT(output_of("compile --emit=msl a.frag"), HasSubstr("[[sample_id]]"));
  EXPECT_THAT(output_of("compile --emit=hlsl a.frag"), HasSubstr("SV_SampleIndex"));
}

TEST_F(EmitTargets, NamesThatTheTargetReservesAreChanged) {
  folder.write("a.frag", R"(#version 450
    layout(binding = 0) uniform Look { float delete, float2; } look;
    layout(location = 0) out vec4 rsqrt;
    void main() {
      float look_float2 = inversesqrt(look.delete);
      rsqrt = vec4(look_float2, look.float2, 0, 1);
    })");
  EXPECT_THAT(output_of("compile -O0 --emit=msl a.frag"),
              Not(::testing::ContainsRegex("float (delete|float2);")));
  folder.write("b.hlsl", output_of("compile -O0 --emit=hlsl a.frag"));
  EXPECT_THAT(output_of("run -T ps_6_0 b.hlsl --size 1x1 --buffer 0.0=float:0.25,7"),
              HasSubstr("2 7 0 1"));
}

TEST_F(EmitTargets, HlslKeepsDirect3dsOffsetsInputsAndPositionW) {
  folder.write("a.hlsl", R"(
    struct Item { float3 at; float3 speed; };
    StructuredBuffer<Item> items : register(t0);
    float4 main(float2 ignored : A, float2 used : B, float4 p : SV_Position) : SV_Target {
      return float4(items[1].speed.x, used, p.w);
    })");
  const std::string text = output_of("compile -T ps_6_0 --emit=hlsl a.hlsl");
  EXPECT_THAT(text, HasSubstr("items.Load(36)"));
  EXPECT_THAT(text, HasSubstr("in_var_A : TEXCOORD0"));
  EXPECT_THAT(text, Not(HasSubstr("1.0 / gl_FragCoord.w")));
}

TEST_F(EmitTargets, HlslKeepsNarrowAndWideNumbersAndCoherence) {
  folder.write("a.comp", R"(#version 450
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    layout(local_size_x = 1) in;
    layout(binding = 0) buffer B { coherent uint n; uint m; };
    void main() { n = uint(uint16_t(m) + 65535us); m = uint(double(m) * double(0.1) * 1e9lf); })");
  const std::string text = output_of("compile --emit=hlsl a.comp");
  EXPECT_THAT(text, HasSubstr("globallycoherent"));
  folder.write("b.hlsl", text);
  EXPECT_THAT(output_of("run -T cs_6_2 -enable-16bit-types b.hlsl --buffer 0.0=uint:0,10"),
              HasSubstr(": 9 1000000014"));
  expect_messages("check -T cs_6_2 b.hlsl", 1, {"-enable-16bit-types"});
}

TEST_F(EmitTargets, OpenGlsInstanceStillCountsFromZero) {
  folder.write("a.vert", "#version 330\nvoid main() { gl_Position = vec4(gl_InstanceID); }");
  // Direct3D's instance counts from zero too. Vulkan's and Metal's count from the draw's base
  // instance.
  EXPECT_THAT(output_of("compile --emit=hlsl a.vert"),
              ::testing::AllOf(HasSubstr("SV_InstanceID"), Not(HasSubstr("BaseInstance"))));
  EXPECT_THAT(output_of("compile --emit=msl a.vert"), HasSubstr(" - int(gl_BaseInstance)"));
  output_of("compile --target-env=opengl a.vert -o gl.spv");
  expect_messages("compile --emit=msl --target-env=opengl gl.spv", 1,
                  {"gl_InstanceID in a module for OpenGL"});
  EXPECT_THAT(output_of("compile --emit=glsl --target-env=vulkan1.1 a.vert"),
              HasSubstr("gl_InstanceIndex - gl_BaseInstance"));
  EXPECT_THAT(output_of("compile --emit=essl a.vert"),
              ::testing::AllOf(HasSubstr("gl_InstanceID"), Not(HasSubstr("BaseInstance"))));
  folder.write("b.vert", "#version 450\nvoid main() { gl_Position = vec4(gl_InstanceIndex); }");
  EXPECT_THAT(output_of("compile --emit=hlsl b.vert"), HasSubstr("+ SPIRV_Cross_BaseInstance"));
}

TEST_F(EmitTargets, SourceOutputRefusesAnAbortByName) {
  folder.write("a.comp",
               "#version 450\n#extension GL_EXT_abort : require\n"
               "layout(binding = 0) buffer B { uint d; };\n"
               "void main() { if (d > 1) abortEXT(\"%u\", d); }");
  for (const char* target : {"glsl", "hlsl", "msl"})
    expect_messages(formatted("compile --emit={} a.comp", target), 1, {"it uses abortEXT"});
}

TEST_F(EmitTargets, IndicesInHlslOutputStartWhereTheSourcesDo) {
  const auto expect_bases = [&](const std::string& name, bool vertex, bool instance) {
    const std::string text = output_of("compile --emit=hlsl " + name);
    EXPECT_EQ(text.find("+ SPIRV_Cross_BaseVertex") != std::string::npos, vertex) << text;
    EXPECT_EQ(text.find("+ SPIRV_Cross_BaseInstance") != std::string::npos, instance) << text;
    EXPECT_EQ(text.find("cbuffer") != std::string::npos, vertex || instance) << text;
  };
  folder.write(
      "vk.vert",
      "#version 450\nvoid main() { gl_Position = vec4(gl_VertexIndex, gl_InstanceIndex, 0, 1); }");
  expect_bases("vk.vert", true, true);
  folder.write(
      "gl.vert",
      "#version 300 es\nvoid main() { gl_Position = vec4(gl_VertexID, gl_InstanceID, 0, 1); }");
  expect_bases("gl.vert", true, false);
  folder.write("d3d.hlsl",
               "float4 main(uint v : SV_VertexID, uint i : SV_InstanceID) : SV_Position {\n"
               "return float4(v, i, 0, 1); }");
  expect_bases("d3d.hlsl", false, false);
  expect_bases("d3d.hlsl -fvk-support-nonzero-base-instance", false, true);
}

}  // namespace
}  // namespace shale::test
