// Source as output: each language from each kind of input.
#include "support/running.h"

namespace shale::test {
namespace {

using Emit = Running;

constexpr const char* kForVulkan = R"(#version 450
  layout(binding = 0) uniform Look { vec4 tint; float idle; float gain; };
  layout(set = 1, binding = 2) uniform sampler2D image;
  layout(binding = 3) uniform sampler2D dead;
  layout(location = 0) in vec2 uv;
  layout(location = 0) out vec4 colour;
  void main() {
    vec4 unused = texture(dead, uv);
    colour = texture(image, uv) * tint * gain;
  })";

TEST_F(Emit, KeepsTheVersionTheInterfaceAndNames) {
  folder.write("a.frag", R"(#version 100
    precision mediump float;
    uniform lowp vec4 tint;
    uniform highp float never_used;
    varying highp vec2 uv;
    float twice(float x) { return x + x; }
    void main() {
      highp float falloff = twice(uv.x) * 0.1;
      gl_FragColor = tint * falloff + falloff;
    })");
  const std::string text = output_of("compile --emit=glsl --verify -o- a.frag");
  EXPECT_THAT(text, ::testing::StartsWith("#version 100\n"));
  for (const char* part : {"uniform lowp vec4 tint;", "uniform highp float never_used;",
                           "varying highp vec2 uv;", "falloff = ", "0.1;", "gl_FragColor = "})
    EXPECT_THAT(text, HasSubstr(part));
  EXPECT_THAT(text, Not(HasSubstr("twice")));
}

TEST_F(Emit, ASampleDoesNotMoveIntoAnArmThatOnlySomeLanesRun) {
  folder.write("a.frag", R"(#version 120
    uniform sampler2D image;
    varying vec2 uv;
    void main() {
      float texel = texture2D(image, uv).r;
      bool is_lit = texture2D(image, uv * 2.0).g > 0.5;
      gl_FragColor = vec4(uv.x > 0.5 ? texel : 0.0, uv.y > 0.5 && is_lit, 0, 1);
    })");
  EXPECT_THAT(output_of("compile --emit=glsl --verify -o- a.frag"),
              Not(::testing::ContainsRegex("(\\?|&&)[^;]*texture2D")));
}

TEST_F(Emit, AnIndexThatUnrollingPutsOutOfRangeIsStillLegal) {
  folder.write("a.frag", R"(#version 120
    uniform float weights[2];
    uniform int first;
    void main() {
      float sum = 0.0;
      for (int i = -1; i < 3; ++i) if (i >= first && i < first + 2) sum += weights[i];
      gl_FragColor = vec4(sum);
    })");
  output_of("compile --validate -w a.frag");
  output_of("compile --emit=glsl -w a.frag -o b.frag");
  EXPECT_THAT(output_of("run b.frag --size 1x1 --set first=0 --set weights=1,2"),
              HasSubstr("3 3 3 3"));
}

TEST_F(Emit, WritesOtherLanguages) {
  folder.write("a.frag", kForVulkan);
  const auto written = [&](const std::string& flags) {
    return output_of("compile a.frag -o- " + flags);
  };
  EXPECT_THAT(written("--emit=glsl --verify"), HasSubstr("set = 1, binding = 2"));
  EXPECT_THAT(written("--emit=essl --emit-version=300"), HasSubstr("#version 300 es"));
  EXPECT_THAT(written("--emit=glsl --emit-version=120"), HasSubstr("texture2D(image, uv)"));
  EXPECT_THAT(written("--emit=msl"), HasSubstr("image.sample(imageSmplr, in.uv)"));
  folder.write("b.hlsl", written("--emit=hlsl"));
  const std::string inputs =
      " --size 1x1 --buffer 0.0=float:1,2,3,4,0,2,0,0 --texture image=float4[1x1]:1,1,0.5,0.25";
  EXPECT_THAT(output_of("run -O a.frag" + inputs), HasSubstr("2 4 3 2"));
  EXPECT_THAT(output_of("run -T ps_6_0 -fvk-s-shift 8 1 b.hlsl" + inputs), HasSubstr("2 4 3 2"));
}

TEST_F(Emit, TakesHlslAndSpirv) {
  folder.write("a.hlsl", R"(
    Texture2D image; SamplerState filter; float gain;
    float4 main(float2 uv : UV) : SV_Target { return image.Sample(filter, uv) * gain; })");
  output_of("compile -T ps_6_0 a.hlsl -o a.spv --keep-names");
  for (const std::string input : {"-T ps_6_0 a.hlsl", "a.spv"}) {
    folder.write("b.frag", output_of("compile --emit=essl --emit-version=300 -o- " + input));
    EXPECT_THAT(output_of("run b.frag --size 1x1 --set gain=2 --texture image=float4[1x1]:1,2,3,4"),
                HasSubstr("2 4 6 8"));
  }
}

TEST_F(Emit, WhatAVersionLacksIsAnErrorThatLeavesNoFile) {
  folder.write("a.frag",
               "#version 330\nuniform int a; out vec4 c; void main() { c = vec4(a << 1); }");
  expect_messages("compile --emit=essl --emit-version=100 a.frag -o b.frag", 1,
                  {"cannot be written as GLSL 100"});
  EXPECT_FALSE(folder.has("b.frag"));
  expect_messages("compile --emit=essl --emit-version=330 a.frag", 2, {"100, 300, 310 and 320"});
  expect_messages("compile --emit-version=330 a.frag", 2, {"needs --emit"});
}

TEST_F(Emit, ShapesTheChosenEntryPoint) {
  folder.write("a.hlsl", R"(static const float weights[4] = {1, 2, 3, 5};
    [shader("vertex")] float4 first(float4 at : AT) : SV_Position { return at; }
    [shader("pixel")] float4 second(float2 unused : U, float4 at : SV_Position) : SV_Target {
      float sum = 0;
      [loop] for (int i = 0; i < 4; ++i) sum = sum * 10 + weights[i];
      return sum;
    })");
  output_of("compile -T lib_6_3 a.hlsl -o a.spv");
  for (const std::string input : {"-T lib_6_3 a.hlsl", "a.spv"}) {
    folder.write(
        "b.frag",
        output_of("compile --emit=essl --emit-version=100 -fentry-point=second -o- " + input));
    EXPECT_THAT(output_of("run b.frag --size 1x1"), HasSubstr("1235 1235 1235 1235"));
  }
  EXPECT_THAT(output_of("compile --emit=hlsl -T lib_6_3 a.hlsl -fentry-point=second -o-"),
              HasSubstr("in_var_U : TEXCOORD0"));
}

}  // namespace
}  // namespace shale::test
