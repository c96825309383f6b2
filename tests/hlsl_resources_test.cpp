// How HLSL passes memory to functions, and how its matrices are laid out in buffers.
#include <regex>

#include "spirv/disassembler.h"
#include "support/hlsl.h"

namespace shale::test {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

TEST(HlslReferences, ThreadsShareGroupsharedMemoryThroughNestedCalls) {
  expect_hlsl(R"(struct Row { uint cells[4]; void fill(uint i); };
    groupshared Row rows[2];
    void set_cell(out uint cells[4], uint i) { cells[i] = src[0] + i; }
    void set_row(inout Row row, uint i) { set_cell(row.cells, i); }
    void Row::fill(uint i) { set_cell(cells, i); }
    [numthreads(4, 1, 1)] void main(uint i : SV_GroupIndex) {
      set_row(rows[0], i);
      rows[1].fill(3 - i);
      GroupMemoryBarrierWithGroupSync();
      dst[i] = rows[0].cells[3 - i] * 100 + rows[1].cells[i];
    })",
              "", {10}, {1310, 1211, 1112, 1013});
}

TEST(HlslReferences, ABufferElementIsSeenDuringTheCall) {
  expect_hlsl("uint bump(inout uint x) { x += 5; return src[0]; }",
              "put(bump(src[0])); put(src[0]);", {1}, {6, 6});
}

TEST(HlslReferences, AFunctionStillCopiesItsOtherArguments) {
  expect_hlsl(R"(groupshared uint2 pair; static uint2 kept;
    uint swap(inout uint2 v) { v = v.yx; return kept.x; })",
              R"(pair = uint2(src[0], src[1]); kept = uint2(3, 4);
    swap(pair); put(pair.x);
    swap(pair.yx); put(pair.x);
    put(swap(kept)); put(kept.x);)",
              {1, 2}, {2, 1, 3, 4});
}

TEST(HlslReferences, AtomicsReachMemoryThroughParameters) {
  expect_hlsl(R"(void add(inout uint x) { InterlockedAdd(x, 2); }
    void twice(inout uint x) { add(x); add(x); })",
              "twice(src[0]); put(src[0]);", {1}, {5});
  EXPECT_THAT(hlsl_error(R"(void add(inout uint x) { InterlockedAdd(x, 2); }
    uint main(uint a : A) : SV_Target { add(a); return a; })"),
              HasSubstr("neither groupshared nor in a resource"));
}

TEST(HlslReferences, APayloadIsWrittenBeforeTheShaderEnds) {
  EXPECT_THAT(hlsl_assembly(R"(struct Hit { uint code; }; struct Where { float2 uv; };
    void give_up(out uint code) { code = 77; IgnoreHit(); }
    void pass_on(inout Hit hit) { give_up(hit.code); }
    [shader("anyhit")] void main(inout Hit hit, Where where) { pass_on(hit); })",
                            "-T lib_6_5 -fspv-target-env=vulkan1.2"),
              ContainsRegex("OpAccessChain %[0-9]+ %hit [^\n]*\n *OpStore"));
}

constexpr const char* kMeshFlags = "-T ms_6_5 -fspv-target-env=vulkan1.3";

std::string mesh_shader(const std::string& helpers, const std::string& body) {
  return "struct V { float4 at : SV_Position; float2 uv : UV; };\n" + helpers +
         R"([numthreads(3, 1, 1)] [outputtopology("triangle")]
    void main(uint i : SV_GroupIndex, out vertices V all[3], out indices uint3 faces[1]) {
      SetMeshOutputCounts(3, 1);)" +
         body + "}";
}

TEST(HlslMeshOutputs, AHelperStoresOnlyWhatItAssigns) {
  const std::string text = hlsl_assembly(mesh_shader(R"(void place(out V v) { v.at = 1; }
    void one_of(out V all[3], uint i) { place(all[i]); all[i].uv.y = 2; }
    void face(out indices uint3 faces[1]) { faces[0] = uint3(0, 1, 2); })",
                                                     "one_of(all, i); face(faces);"),
                                         kMeshFlags);
  EXPECT_EQ(count(text, "OpStore"), 3U) << text;
  EXPECT_THAT(text, Not(HasSubstr("Workgroup")));
}

TEST(HlslMeshOutputs, CannotBeRead) {
  EXPECT_THAT(
      hlsl_error(mesh_shader("void grow(inout V v) { v.uv *= 2; }", "grow(all[i]);"), kMeshFlags),
      HasSubstr("cannot read its outputs"));
}

TEST(HlslMeshOutputs, APixelShaderReadsTheCullFlagAsFalse) {
  const std::string text = hlsl_assembly(
      "uint main(bool culled : SV_CullPrimitive, uint n : N) : SV_Target { return n + culled; }",
      "-T ps_6_5");
  EXPECT_THAT(text, Not(HasSubstr("CullPrimitive")));
  EXPECT_THAT(text, HasSubstr("%in_var_N Location 0"));
}

TEST(HlslAttributes, AreEvaluatedThroughCallsAndCopies) {
  const std::string text = hlsl_assembly(
      R"(float2 centre(float2 v) { return EvaluateAttributeCentroid(v); }
    float2 main(float4 a : A, float b : B, float2 c : C) : SV_Target {
      float2 mixed = float2(b, a.z);
      return centre(mixed) + c;
    })",
      "-T ps_6_0");
  EXPECT_THAT(text, HasSubstr("InterpolateAtCentroid %in_var_A"));
  EXPECT_THAT(text, HasSubstr("InterpolateAtCentroid %in_var_B"));
  EXPECT_THAT(text, Not(HasSubstr("InterpolateAtCentroid %in_var_C")));
  EXPECT_THAT(
      hlsl_error(
          "float main(float a : A) : SV_Target { a *= 2; return EvaluateAttributeCentroid(a); }"),
      HasSubstr("unchanged from one input"));
}

TEST(HlslRayQueries, ACopyIsTheSameQueryAndEachCallMakesANewOne) {
  const std::string source =
      R"(RaytracingAccelerationStructure scene; RWStructuredBuffer<uint> hits;
    typedef RayQuery<RAY_FLAG_NONE> Query;
    struct Tracer { uint mask; Query query; };
    Query start(uint mask) {
      if (mask == 0) mask = 1;
      Tracer made;
      made.query.TraceRayInline(scene, 0, mask, (RayDesc)0);
      return made.query;
    }
    [numthreads(1, 1, 1)] void main() {
      Query first = start(1), second = start(2), copy;
      copy = first;
      BODY
    })";
  const auto with = [&](const std::string& body) { return "#define BODY " + body + '\n' + source; };
  const std::string flags = "-T cs_6_5 -fspv-target-env=vulkan1.2";
  // The ids of the queries that are initialized, in order, and then of the one that proceeds.
  const auto queries = [&](const std::string& body) {
    const std::string text = spirv::disassemble(valid_module(
        "test.hlsl", with(body), {"-T", "cs_6_5", "-fspv-target-env=vulkan1.2", "-Od"}));
    const std::regex use("(?:InitializeKHR|ProceedKHR %[0-9]+) (%[0-9]+)");
    return std::vector<std::string>(std::sregex_token_iterator(text.begin(), text.end(), use, 1),
                                    {});
  };
  const std::vector<std::string> used = queries("hits[0] = copy.Proceed();");
  ASSERT_EQ(used.size(), 3U);
  EXPECT_NE(used[0], used[1]);
  EXPECT_EQ(used[2], used[0]);
  EXPECT_THAT(hlsl_error(with("if (hits[1]) copy = second; hits[0] = copy.Proceed();"), flags),
              HasSubstr("which declaration this RayQuery comes from"));
}

TEST(HlslMatrices, OfIntegersAreColumnMajor) {
  expect_hlsl(R"(struct Item { uint first; int2x3 m; row_major uint2x2 r; };
    [[vk::binding(0)]] StructuredBuffer<Item> items;
    [[vk::binding(1)]] RWStructuredBuffer<uint2x2> results;)",
              R"(Item whole = items[0];
    uint one = items[0].first;
    results[0] = uint2x2(whole.m._12, whole.m._21, items[0].m[one][2], items[0].r[0][one]);
    results[1][0] = items[0].m[one].xy;
    results[1][one] = uint2(7, 8);)",
              {1, 11, 21, 12, 22, 13, 23, 5, 6, 7, 8}, {12, 23, 21, 6, 21, 7, 22, 8},
              {"-fvk-use-scalar-layout"});
}

TEST(HlslMatrices, OfIntegersAndBoolsHaveARegisterForEachColumn) {
  const std::string text = hlsl_assembly(
      R"(cbuffer C { int2x3 m; bool3x2 b[2]; float after; };
    struct S { int4x2 m; }; uint64_t address;
    float main() : SV_Target {
      return m[1][2] + b[1][2][1] + after + vk::RawBufferLoad<S>(address).m[3][1];
    })",
      "-T ps_6_6 -fspv-target-env=vulkan1.2");
  EXPECT_THAT(text, HasSubstr("1 Offset 48"));
  EXPECT_THAT(text, HasSubstr("2 Offset 112"));
}

TEST(HlslMatrices, Direct3dPacksAValueAfterTheLastRow) {
  const std::string text = hlsl_assembly(
      R"(struct Inner { row_major float2x2 m[2]; };
    cbuffer C { row_major float3x3 a; float b; Inner c; float2 d; };
    float3 main(uint i : I) : SV_Target { return mul(a, a[i]) + b + c.m[i][1].x + d.y; })",
      "-T ps_6_0 -fvk-use-dx-layout");
  EXPECT_THAT(text, HasSubstr("1 Offset 44"));
  EXPECT_THAT(text, HasSubstr("3 Offset 104"));
}

TEST(HlslLayouts, AnOffsetThatVulkanForbidsIsRefused) {
  const auto shader = [](const std::string& members) {
    return "struct S {" + members +
           "}; StructuredBuffer<S> b; float main() : SV_Target { return b[0].a; }";
  };
  EXPECT_THAT(hlsl_error(shader("float a; [[vk::offset(8)]] float4 v;")),
              HasSubstr("'v' cannot be at offset 8"));
  EXPECT_THAT(hlsl_error(shader("[[vk::offset(2)]] float a;"), "-T ps_6_0 -fvk-use-dx-layout"),
              HasSubstr("'a' cannot be at offset 2"));
  EXPECT_THAT(hlsl_error(shader("float2 v; [[vk::offset(4)]] float a;")),
              HasSubstr("overlaps 'v'"));
}

TEST(HlslLayouts, GetDimensionsGivesTheStrideOfTheChosenLayout) {
  const std::string globals = R"(struct Item { float3 a; float2 b; };
    [[vk::binding(0)]] StructuredBuffer<Item> items;
    [[vk::binding(0)]] StructuredBuffer<float> numbers;
    float stride_of(StructuredBuffer<float> buffer) { uint n; float s; buffer.GetDimensions(n, s); return s; })";
  const std::string body =
      "uint n, stride; items.GetDimensions(n, stride); put(stride); put(uint(stride_of(numbers)));";
  expect_hlsl(globals, body, Words(8), {32, 4});
  expect_hlsl(globals, body, Words(8), {20, 4}, {"-fvk-use-scalar-layout"});
}

TEST(HlslIntrinsics, TheSquareOfANegativeNumberIsDefined) {
  expect_hlsl("", "put(uint(pow(-float(src[0]), 2)));", {3}, {9});
}

TEST(HlslIntrinsics, WhatVulkanLacksIsAnErrorOnlyWhereItIsReached) {
  const std::string source = R"(Texture2D t; SamplerComparisonState s; ByteAddressBuffer b;
    float4 green() { return t.GatherCmpGreen(s, 0, 0); }
    float4 samples() { return GetRenderTargetSamplePosition(GetRenderTargetSampleCount()).xyxy; }
    float4 mapped() { uint status; return b.Load4(0, status); }
    float4 main() : SV_Target { DebugBreak(); return RESULT; })";
  EXPECT_THAT(hlsl_assembly(source, "-T ps_6_8 -DRESULT=0"), HasSubstr("NonSemantic.DebugBreak"));
  EXPECT_THAT(hlsl_error(source, "-T ps_6_8 -DRESULT=green()"), HasSubstr("only the red channel"));
  EXPECT_THAT(hlsl_error(source, "-T ps_6_8 -DRESULT=samples()"), HasSubstr("Vulkan has nothing"));
  EXPECT_THAT(hlsl_error(source, "-T ps_6_8 -DRESULT=mapped()"), HasSubstr("no status"));
}

TEST(HlslIntrinsics, AQuadOfACompute2dGroupIsASquare) {
  const std::string source = R"(RWStructuredBuffer<uint> b;
    [numthreads(8, ROWS, 1)] void main(uint i : SV_GroupIndex) { b[i] = QuadReadAcrossY(i); })";
  const std::string target = "-fspv-target-env=vulkan1.2 ";
  EXPECT_THAT(hlsl_assembly(source, target + "-T cs_6_6 -DROWS=2"),
              HasSubstr("DerivativeGroupQuads"));
  EXPECT_THAT(hlsl_assembly(source, target + "-T cs_6_6 -DROWS=1"), Not(HasSubstr("Derivative")));
}

TEST(HlslLayouts, ABitFieldOfAPlainEnumHasNoSign) {
  expect_hlsl(
      "enum Side { North, East, South, West }; struct Step { Side side : 2; int turn : 2; };",
      "Step s = (Step)0; s.side = (Side)src[0]; s.turn = src[0]; put(int(s.side)); put(s.turn);",
      {3}, {3, ~0U});
}

TEST(HlslLayouts, AnArrayOfEmptyStructsHasAStride) {
  EXPECT_THAT(hlsl_assembly(R"(struct Empty {}; cbuffer C { Empty none[1]; float4 after; };
    StructuredBuffer<Empty> unused; float4 main() : SV_Target { return after; })",
                            "-T ps_6_0"),
              HasSubstr("1 Offset 16"));
}

TEST(HlslMemoryModel, BarriersAndCoherentAccessesSayWhatTheyPublish) {
  const std::string text = hlsl_assembly(
      R"(globallycoherent RWByteAddressBuffer flags; RWTexture1D<uint> counts; groupshared uint seen;
    [numthreads(2, 1, 1)] void main() {
      seen = flags.Load(0);
      AllMemoryBarrierWithGroupSync();
      InterlockedAdd(counts[0], seen);
    })",
      "-T cs_6_0 -fspv-target-env=vulkan1.2 -fspv-use-vulkan-memory-model");
  EXPECT_THAT(text, HasSubstr("OpMemoryModel Logical Vulkan"));
  EXPECT_THAT(text, HasSubstr("MakePointerVisible"));
  EXPECT_THAT(text, Not(HasSubstr("DeviceScope")));
}

TEST(HlslCoherence, ReachesTheVariableFromEveryKindOfHolder) {
  const auto assembly = [](const std::string& globals, const std::string& body) {
    return hlsl_assembly("RWStructuredBuffer<uint> plain;\n" + globals +
                             "[numthreads(1, 1, 1)] void main() { plain[0] = 1;" + body + "}",
                         "-T cs_6_6");
  };
  for (const auto& [globals, body] : std::initializer_list<std::pair<const char*, const char*>>{
           {"",
            "globallycoherent RWByteAddressBuffer b = ResourceDescriptorHeap[1]; b.Store(0, 1);"},
           {"static globallycoherent RWBuffer<uint> b = ResourceDescriptorHeap[1];", "b[0] = 1;"},
           {"void f(globallycoherent RWTexture1D<uint> t) { t[0] = 1; }",
            "f(ResourceDescriptorHeap[1]);"},
           {"globallycoherent RWBuffer<uint> f() { return ResourceDescriptorHeap[1]; }",
            "f()[0] = 1;"},
           {"struct S { globallycoherent RWBuffer<uint> b; };",
            "S s; s.b = ResourceDescriptorHeap[1]; s.b[0] = 1;"},
           {"struct S { globallycoherent RWBuffer<uint> b; RWBuffer<uint> c; }; S s;",
            "s.b[0] = s.c[0];"},
           {"RWStructuredBuffer<uint> b; void f(globallycoherent RWStructuredBuffer<uint> p) { "
            "p[0] = 1; }",
            "f(b);"}}) {
    const std::string text = assembly(globals, body);
    EXPECT_EQ(count(text, " Coherent"), 1U) << globals << body;
    EXPECT_THAT(text, Not(HasSubstr("%plain Coherent")));
  }
}

}  // namespace
}  // namespace shale::test
