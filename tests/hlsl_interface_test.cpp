// The bindings, offsets, locations and built-ins that HLSL's declarations get in SPIR-V.
#include "support/hlsl.h"

namespace shale::test {
namespace {

using ::testing::ContainsRegex;

void expect_all(const std::string& text, std::initializer_list<const char*> patterns) {
  for (const char* pattern : patterns) EXPECT_THAT(text, ContainsRegex(pattern));
}

TEST(HlslBindings, ComeFromAttributesThenRegistersThenOrder) {
  expect_all(
      hlsl_assembly(
          R"(Texture2D loose; Texture2D by_register : register(t0); [[vk::binding(1)]] SamplerState by_attribute : register(s9);
    RWStructuredBuffer<uint> counted : register(u3, space2); float global;
    float4 main() : SV_Target { return loose.Sample(by_attribute, global) + by_register.Load(counted[counted.IncrementCounter()]); })",
          "-fvk-u-shift 10 2"),
      {"%loose Binding 2", "%by_register Binding 0", "%by_attribute Binding 1",
       "%counted Binding 13", "%counted DescriptorSet 2", "%counter_var_counted Binding 0",
       "Globals Binding 3"});
}

TEST(HlslBindings, EachLayoutRulePlacesTheMembers) {
  const std::string source =
      "cbuffer C { float a; float3 b; float c[2]; float d; }; float main() : SV_Target { return a "
      "+ b.x + c[1] + d; }";
  expect_all(hlsl_assembly(source, ""), {"1 Offset 4\n", "2 Offset 16", "3 Offset 48"});
  expect_all(hlsl_assembly(source, "-fvk-use-gl-layout"),
             {"1 Offset 16", "2 Offset 32", "3 Offset 64"});
  expect_all(hlsl_assembly(source, "-fvk-use-dx-layout"),
             {"1 Offset 4\n", "2 Offset 16", "3 Offset 36"});
  expect_all(hlsl_assembly(source, "-fvk-use-scalar-layout"),
             {"1 Offset 4\n", "2 Offset 16", "3 Offset 24"});
}

TEST(HlslStages, SemanticsGiveLocationsAndBuiltIns) {
  expect_all(
      hlsl_assembly(
          R"(struct In { float4 at : SV_Position; float3x2 m : M; uint id : ID; noperspective float2 clip : SV_ClipDistance1; float first : SV_ClipDistance0; };
    float4 main(In i, out float depth : SV_DepthLessEqual) : SV_Target3 { depth = i.first + i.clip.y; return i.at + i.m[2].x + i.id; })",
          ""),
      {"BuiltIn FragCoord", "in_var_M Location 0", "in_var_ID Location 3", "in_var_ID Flat",
       "SV_Target3 Location 3", "DepthLess", "BuiltIn ClipDistance"});
}

TEST(HlslStages, ASystemValueMayHaveAnotherTypeThanItsBuiltIn) {
  expect_hlsl(
      R"([numthreads(1, 3, 1)] void main(int2 id : SV_DispatchThreadID, bool later : SV_GroupIndex) {
      dst[id.y] = (id.x - id.y) * 10 + later;
    })",
      "", {0}, {0, static_cast<u32>(-9), static_cast<u32>(-19)});
}

TEST(HlslStages, PointSizeMovesNoInputOfAPixelShader) {
  constexpr const char* kText =
      R"(struct In {{ {} float a : A; [[vk::builtin("PointSize")]] float size : PSIZE; {} float b : B; }};
    float4 main(In i) : SV_Target {{ return i.a + i.b; }})";
  expect_all(hlsl_assembly(formatted(kText, "", ""), ""),
             {"in_var_A Location 0", "in_var_B Location 1"});
  expect_all(hlsl_assembly(formatted(kText, "[[vk::location(1)]]", "[[vk::location(0)]]"), ""),
             {"in_var_A Location 1", "in_var_B Location 0"});
}

TEST(HlslStages, AHullShaderSortsItsOutputsAndRunsThePatchFunctionOnce) {
  expect_all(
      hlsl_assembly(
          R"(struct Point { float z : Z; float a : A; }; struct Patch { float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor; float m : M; };
    Patch constants(OutputPatch<Point, 3> points) { return (Patch)points[1].a; }
    [domain("tri")] [partitioning("integer")] [outputtopology("triangle_cw")] [outputcontrolpoints(3)] [patchconstantfunc("constants")]
    Point main(InputPatch<Point, 3> points, uint i : SV_OutputControlPointID) { return points[i]; })",
          ""),
      {"EntryPoint TessellationControl", "out_var_A Location 0", "out_var_M Location 1",
       "out_var_M Patch", "out_var_Z Location 2", "in_var_Z Location 0", "OpControlBarrier"});
}

TEST(HlslStages, AMeshShaderWritesOnlyWhatItNames) {
  const std::string start =
      R"(struct Vertex { float4 at : SV_Position; float2 uv : UV; }; struct Primitive { bool culled : SV_CullPrimitive; };
    [numthreads(1, 1, 1)] [outputtopology("triangle")]
    void main(out vertices Vertex v[3], out indices uint3 t[1], out primitives Primitive p[1]) { SetMeshOutputCounts(3, 1); )";
  const std::string text = assembly(
      "a.hlsl",
      start + "v[1].at.yw = 2; v[2].uv.x = 1; t[0] = uint3(0, 1, 2); p[0].culled = false; }",
      {"-fvk-invert-y"});
  expect_all(text, {"EntryPoint MeshEXT", "PerPrimitive", "OpConstant %[a-z0-9]+ -2"});
  EXPECT_EQ(count(text, "OpStore"), 5);
  EXPECT_THAT(hlsl_error(start + "v[0].at = v[1].at; }", "-T ms_6_6 -fspv-target-env=vulkan1.3"),
              HasSubstr("cannot read its outputs"));
  for (const auto& [rest, message] : {std::pair("t[0].x = v[1].uv.x; }", "cannot read its outputs"),
                                      {"SetMeshOutputCounts(4, 1); }", "asks for 4 vertices"},
                                      {"SetMeshOutputCounts(3, 2); }", "asks for 2 primitives"}})
    EXPECT_THAT(hlsl_error(start + rest, "-T ms_6_6 -fspv-target-env=vulkan1.3"),
                HasSubstr(message));
}

TEST(HlslStages, ABitFieldOfAMeshOutputGetsItsTruncatedValue) {
  const auto shader = [](const char* type, const char* body) {
    return formatted(R"(struct Bits {{ {0} low : 3; {0} high : 5; }};
      struct Vertex {{ float4 at : SV_Position; Bits bits : BITS; }};
      void take(bool b) {{ if (b) SetMeshOutputCounts(3, 1); }}
      [numthreads(1, 1, 1)] [outputtopology("triangle")]
      void main(out vertices Vertex v[3], out indices uint3 t[1]) {{ SetMeshOutputCounts(3, 1); {1} }})",
                     type, body);
  };
  for (const char* type : {"uint", "uint16_t", "uint64_t", "int", "int16_t", "int64_t"}) {
    const std::string text =
        assembly("a.hlsl", shader(type, "v[0].bits.low = 14; v[1].bits.high = 45;"),
                 {"-T", "ms_6_6", "-enable-16bit-types", "-O"});
    expect_all(text, {type[0] == 'u' ? "OpConstant %[a-z0-9]+ 6\n" : "OpConstant %[a-z0-9]+ -2\n",
                      "OpConstant %[a-z0-9]+ 13\n"});
    EXPECT_EQ(count(text, "OpStore"), 2) << type;
  }
  const std::string flags = "-T ms_6_6 -enable-16bit-types -fspv-target-env=vulkan1.3";
  for (const char* type : {"uint", "uint16_t", "bool"}) {
    for (const char* read : {"v[0].bits.low = v[1].bits.low;", "v[0].bits.high |= 1;",
                             "if (v[0].bits.low) t[0] = 0;", "take(v[0].bits.low);"})
      EXPECT_THAT(hlsl_error(shader(type, read), flags), HasSubstr("cannot read its outputs"))
          << type << read;
  }
}

TEST(HlslStages, AVertexAndAPixelShaderCannotShareABuiltIn) {
  const std::string pixel =
                        R"([shader("pixel")] float4 ps() : SV_Target { return WaveGetLaneIndex(); }
    [shader("vertex")] float4 vs() : SV_Position { return )",
                    flags = "-T lib_6_6 -fspv-target-env=vulkan1.2";
  EXPECT_THAT(hlsl_error(pixel + "WaveGetLaneIndex(); }", flags),
              HasSubstr("cannot both use the built-in SubgroupLocalInvocationId"));
  EXPECT_THAT(hlsl_assembly(pixel + "WaveGetLaneCount(); }", flags), HasSubstr("Flat"));
}

TEST(HlslStages, ALibraryHoldsEachMarkedFunction) {
  expect_all(
      hlsl_assembly(
          R"(RaytracingAccelerationStructure scene; struct Payload { float t; }; static RaytracingAccelerationStructure held = scene;
    [shader("raygeneration")] void cast() { Payload p = {0}; TraceRay(held, 0, 255, 0, 0, 0, (RayDesc)0, p); }
    [shader("anyhit")] void hit(inout Payload p, BuiltInTriangleIntersectionAttributes a) { p.t = a.barycentrics.x; IgnoreHit(); })",
          "-T lib_6_3"),
      {"EntryPoint RayGeneration.*\"cast\"", "EntryPoint AnyHit.*\"hit\"",
       "OpAccessChain %[0-9]+ %p "});
}

TEST(HlslStages, AnAttributeIsReadAtAVertexThroughCalls) {
  expect_all(
      hlsl_assembly(R"(float second(nointerpolation float a) { return GetAttributeAtVertex(a, 1); }
    float main(nointerpolation float a : A) : SV_Target { return second(a) + a; })",
                    ""),
      {"in_var_A PerVertexKHR"});
}

TEST(HlslStages, WhatAStageCannotDoIsRefusedUnlessItIsNeverReached) {
  const auto shader = [](const char* test) {
    return formatted(
        "Texture2D t; SamplerState s; float4 f(bool b) {{ if (b) return t.Sample(s, 0); return 0; "
        "}} float4 main(bool b : B) : SV_Position {{ return f({}); }}",
        test);
  };
  EXPECT_THAT(hlsl_assembly(shader("false"), ""), Not(HasSubstr("ImplicitLod")));
  EXPECT_THAT(hlsl_error(shader("b"), "-T vs_6_0"),
              HasSubstr("is not possible in a vertex shader"));
  EXPECT_THAT(hlsl_error("float4 main(uint i : SV_VertexID) : SV_Target { return i; }"),
              HasSubstr("'SV_VertexID' cannot be an input of a fragment shader"));
  EXPECT_THAT(hlsl_error("float4 main(float a : A, float b : a0) : SV_Target { return a; }"),
              HasSubstr("is used twice"));
}

TEST(HlslStages, DerivativesInAGroupFollowItsShape) {
  const auto shader = [](const char* size) {
    return formatted(
        "RWBuffer<float> b; [numthreads({})] void main(uint i : SV_GroupIndex) {{ b[i] = "
        "ddx(b[i]); }}",
        size);
  };
  if (validator_year() < 2025) GTEST_SKIP() << "it needs a current spirv-val";
  EXPECT_THAT(hlsl_assembly(shader("8, 1, 1"), ""), HasSubstr("DerivativeGroupLinear"));
  EXPECT_THAT(hlsl_assembly(shader("2, 2, 1"), ""), HasSubstr("DerivativeGroupQuads"));
  EXPECT_THAT(hlsl_error(shader("3, 2, 1"), "-T cs_6_6"), HasSubstr("an even X and Y"));
}

}  // namespace
}  // namespace shale::test
