// An unoptimized compile of HLSL optimizes only what Vulkan's rules demand. Every other function
// and local variable must survive.
#include "support/hlsl.h"

namespace shale::test {
namespace {

// Each shader passes its result through `unrelated`, whose constant loop and branch any optimizer
// would remove.
std::string assembly_keeping_the_rest(const std::string& source, const std::string& profile) {
  const std::string text = hlsl_assembly(R"(Texture2D a, b, many[]; SamplerState s;
    float4 unrelated(float4 colour) {
      float unread = 2;
      [unroll] for (int turn = 0; turn < 2; ++turn) colour *= 3;
      return colour;
    }
  )" + source,
                                         "-T " + profile + "_6_6 -fspv-target-env=vulkan1.2");
  for (const char* kept : {"%unrelated = OpFunction", "OpStore %unread", "OpStore %turn",
                           "OpLoopMerge", "OpStore %result"})
    EXPECT_THAT(text, HasSubstr(kept));
  return text;
}

TEST(Unoptimized, AnOffsetInlinesAndUnrollsOnlyWhatItDependsOn) {
  const std::string text = assembly_keeping_the_rest(R"(
    float2 warp(float2 uv) { return uv * uv; }
    float4 tap(float2 uv, int2 offset) { float4 texel = a.Sample(s, uv, offset); return texel; }
    float4 main(float2 uv : UV) : SV_Target {
      float4 result = 0;
      [unroll] for (int i = 0; i < 3; ++i) { int2 step = int2(i, 1); result += tap(warp(uv), step); }
      [unroll] for (int other = 0; other < 2; ++other) result += other;
      return unrelated(result);
    })",
                                                     "ps");
  EXPECT_EQ(count(text, "ConstOffset"), 3);
  for (const char* kept : {"%warp = OpFunction", "OpStore %texel", "OpStore %other"})
    EXPECT_THAT(text, HasSubstr(kept));
  for (const char* gone : {"%tap = OpFunction", "%step"}) EXPECT_THAT(text, Not(HasSubstr(gone)));
}

TEST(Unoptimized, AReassignedResourceIsTheOnlyVariablePromoted) {
  const std::string text = assembly_keeping_the_rest(R"(
    float4 main(float2 uv : UV, uint index : INDEX) : SV_Target {
      Texture2D chosen = a;
      float4 result = chosen.Sample(s, uv);
      uint slot = index + 1;
      chosen = many[NonUniformResourceIndex(slot)];
      return unrelated(result + chosen.Sample(s, uv));
    })",
                                                     "ps");
  EXPECT_THAT(text, HasSubstr("OpStore %slot"));
  EXPECT_THAT(text, HasSubstr(" NonUniform\n"));
}

TEST(Unoptimized, CodeForAnotherStageGoesWithItsConditionAlone) {
  const std::string text = assembly_keeping_the_rest(R"(
    static bool is_pixel = false;
    float alpha_of(float2 uv) { return a.SampleLevel(s, uv, 0).a; }
    void cut(float2 uv, bool cuts) { float alpha = alpha_of(uv); if (alpha < 0.5) if (cuts) discard; }
    float4 main(float2 uv : UV) : SV_Position {
      cut(uv, is_pixel);
      float4 result = uv.xyxy;
      return unrelated(result);
    })",
                                                     "vs");
  EXPECT_THAT(text, HasSubstr("%alpha_of = OpFunction"));
  EXPECT_THAT(text, HasSubstr("OpStore %alpha"));
}

TEST(Unoptimized, AnUnusedDerivativeGoesWithTheVariablesThatHoldIt) {
  const std::string text = assembly_keeping_the_rest(R"(
    float4 main(float2 uv : UV) : SV_Position {
      float2 slope = ddx(uv), twice = slope * 2;
      float4 result = uv.xyxy;
      return unrelated(result);
    })",
                                                     "vs");
  EXPECT_THAT(text, Not(HasSubstr("OpDPdx")));
}

TEST(Unoptimized, OnlyALiveDerivativeInAComputeShaderNeedsItsCapability) {
  const auto with_argument = [](const std::string& is_smooth) {
    return assembly_keeping_the_rest(R"(RWTexture2D<float4> target;
      float4 fetch(float2 uv, bool is_smooth) {
        if (is_smooth) return a.Sample(s, uv);
        return a.SampleLevel(s, uv, 0);
      }
      [numthreads(8, 8, 1)] void main(uint2 at : SV_DispatchThreadID) {
        float4 result = fetch(at, )" + is_smooth +
                                         "); target[at] = unrelated(result); }",
                                     "cs");
  };
  EXPECT_THAT(with_argument("false"), Not(HasSubstr("DerivativeGroup")));
  const std::string live = with_argument("true");
  EXPECT_THAT(live, HasSubstr("DerivativeGroup"));
  EXPECT_THAT(live, HasSubstr("%fetch = OpFunction"));
}

TEST(Unoptimized, AnEvaluatedAttributeIsTracedThroughItsCallsAlone) {
  const std::string text = assembly_keeping_the_rest(R"(
    float4 centred(float4 value) { return EvaluateAttributeCentroid(value); }
    float4 main(float4 colour : COLOUR) : SV_Target {
      float4 result = centred(colour);
      return unrelated(result);
    })",
                                                     "ps");
  EXPECT_THAT(text, HasSubstr("InterpolateAtCentroid %in_var_COLOUR"));
}

TEST(Unoptimized, PartlyOptimizedCodeKeepsItsValues) {
  expect_hlsl(R"(static RWStructuredBuffer<uint> current;
    uint next(inout uint at) { return current[at++]; }
    bool reads_source(int turn) { return turn != 1; })",
              R"(uint at = 0, sum = 0;
    [unroll] for (int turn = 0; turn < 3; ++turn) {
      if (reads_source(turn)) current = src; else { current = dst; at = 0; }
      sum = sum * 10 + next(at);
      put(sum + 1);
    })",
              {4, 7}, {5, 46, 458});
}

TEST(Unoptimized, AMethodStaysUnlessItsObjectIsAPartOrIsNoLocal) {
  const std::string counter = R"(struct Counter {
      uint value;
      void add(uint more) { value += more; }
      void add_twice(uint more) { add(more); add(more); }
      void triple() { value *= 3; }
      void grow() { triple(); }
    };
    groupshared Counter common;
  )";
  const std::string body = R"(Counter own = {1}, pair[2] = {2, 3};
    own.add_twice(src[0]);
    pair[src[1]].grow();
    own.grow();
    common = own;
    common.triple();)";
  expect_hlsl(counter, body + "put(own.value); put(pair[1].value); put(common.value);", {4, 1},
              {27, 9, 81});
  const std::string text = hlsl_assembly(
      counter + "StructuredBuffer<uint> src; [numthreads(1, 1, 1)] void main() {" + body + '}',
      "-T cs_6_6");
  for (const char* kept : {"%add = OpFunction", "%add_twice = OpFunction"})
    EXPECT_THAT(text, HasSubstr(kept));
  for (const char* gone : {"%grow", "%triple"}) EXPECT_THAT(text, Not(HasSubstr(gone)));
}

TEST(Unoptimized, WhatNoOptimizerCouldMendIsStillAnError) {
  EXPECT_THAT(hlsl_error(R"(Texture2D a; SamplerState s; int2 offset;
    float4 tap(float2 uv, int2 by) { return a.Sample(s, uv, by); }
    float4 main(float2 uv : UV) : SV_Target { return tap(uv, offset); })",
                         "-T ps_6_6 -Od"),
              HasSubstr("test.hlsl:2:"));
}

}  // namespace
}  // namespace shale::test
