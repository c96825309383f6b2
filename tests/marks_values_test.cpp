// The marks on values and on the interface: precise, invariant, relaxed precision and static use.
#include "support/sweep.h"

namespace shale::test::sweep {
namespace {

using spirv::Instruction;

std::string decorations_on(const Listing& module, Op op, spv::Decoration kind) {
  std::string marks;
  for (const Instruction& inst : module.all()) {
    if (inst.op == op) marks += module.has(kind, inst.result) ? "marked " : "plain ";
  }
  return marks;
}

struct PreciseWay {
  const char* globals;
  const char* body;  // stores `SUM` in `result`, by way of something that is precise
};

// Under fast math the division would become a multiplication, and the two functions would cancel.
constexpr const char* kPreciseSum = "\n#define SUM (x / 3.0 + exp2(log2(x)))\n";

constexpr PreciseWay kPreciseWays[] = {
    {"", "precise float p = SUM; result = p;"},
    {"", "float t = SUM; precise float p = t; result = p;"},
    {"", "precise float p = 0.0; if (x > 1.0) p = SUM; result = p;"},
    {"", "float a[2]; a[0] = 0.0; a[1] = SUM; precise float p = a[int(x)]; result = p;"},
    {"struct S { precise float f; };", "S s; s.f = SUM; result = s.f;"},
    {"struct S { precise float f; };", "S s = {SUM}; result = s.f;"},
    {"struct S { precise float f; }; struct T { S s[1]; }; T f(float x) { T t; t.s[0].f = x; "
     "return t; }",
     "T t; t = f(SUM); result = t.s[0].f;"},
    {"float f(float x) { return SUM; }", "precise float p = f(x); result = p;"},
    {"precise float f(float x) { return SUM; }", "result = f(x);"},
    {"void f(float x, out float y) { y = SUM; }", "precise float p; f(x, p); result = p;"},
    {"void f(float x, precise out float y) { y = SUM; }", "f(x, result);"},
    {"", "float whole; modf(SUM, whole); precise float p = whole; result = p;"},
};

TEST(PreciseMarks, ReachAllThatContributes) {
  for (const PreciseWay& way : kPreciseWays) {
    const std::string glsl = formatted(
        "#version 460{}layout(location = 0) in float x; layout(location = 0) out float result;"
        "{} void main() {{ {} }}",
        kPreciseSum, way.globals, way.body);
    const std::string hlsl =
        formatted("{}{} float main(float x : X) : SV_Target {{ float result; {} return result; }}",
                  kPreciseSum, way.globals, way.body);
    SCOPED_TRACE(glsl);
    const Words from_glsl = build("a.frag", glsl, "-O0");
    const Words from_hlsl = build("a.hlsl", hlsl, "-spirv -T ps_6_0 -Od");
    for (const Words& words :
         {from_glsl, from_hlsl, build("a.frag", glsl, "-O -ffast-math"),
          build("a.hlsl", hlsl, "-spirv -T ps_6_0 -ffast-math"),
          optimize(from_glsl, "-O -ffast-math"), optimize(from_hlsl, "-O -ffast-math")}) {
      const Listing module(words);
      EXPECT_EQ(decorations_on(module, Op::FDiv, spv::Decoration::NoContraction), "marked ");
      EXPECT_EQ(decorations_on(module, Op::FAdd, spv::Decoration::NoContraction), "marked ");
      EXPECT_GE(module.count(Op::ExtInst), 2U);
    }
  }
}

TEST(InvariantMarks, StayAndKeepFastMathAway) {
  struct Output {
    const char *declaration, *place;
    bool is_invariant;
  };
  for (const Output& output :
       {Output{"invariant gl_Position;", "gl_Position", true},
        Output{"layout(location = 0) invariant out vec4 v;", "v", true},
        Output{"layout(location = 0) out B { vec4 a; invariant vec4 b; } o;", "o.b", true},
        Output{"layout(location = 0) out B { vec4 a; invariant vec4 b; } o;", "o.a", false}}) {
    const std::string source = formatted(
        "#version 460\nlayout(location = 0) in vec4 x; {}"
        "vec4 third(vec4 v) {{ return v / 3.0; }} void main() {{ {} = third(x); }}",
        output.declaration, output.place);
    SCOPED_TRACE(source);
    for (const Words& words : {build("a.vert", source, "-O -ffast-math"),
                               optimize(build("a.vert", source, "-O0"), "-O -ffast-math")}) {
      const Listing module(words);
      EXPECT_TRUE(module.has(spv::Decoration::Invariant));
      EXPECT_EQ(module.count(Op::FDiv), output.is_invariant ? 1U : 0U);
    }
  }
}

TEST(RelaxedMarks, NeverSpreadToAnEqualOperationOfFullPrecision) {
  const std::string glsl = R"(#version 320 es
layout(location = 0) in highp float x;
layout(location = 0) out highp vec2 result;
mediump float low(mediump float v) { return v * v; }
highp float high(highp float v) { return v * v; }
void main() { result = vec2(low(x), high(x)); })";
  const std::string hlsl = R"(min16float low(min16float v) { return v * v; }
float high(float v) { return v * v; }
float2 main(float x : X) : SV_Target { return float2(low((min16float)x), high(x)); })";
  for (const Words& words : {build("a.frag", glsl, "-O"), optimize(build("a.frag", glsl, "-O0")),
                             build("a.hlsl", hlsl, "-spirv -T ps_6_0"),
                             optimize(build("a.hlsl", hlsl, "-spirv -T ps_6_0 -Od"))})
    EXPECT_EQ(decorations_on(Listing(words), Op::FMul, spv::Decoration::RelaxedPrecision),
              "marked plain ");
}

bool shades_each_sample(const Words& words) {
  const Listing module(words);
  return module.declares(spv::Capability::SampleRateShading) &&
         (module.has(spv::Decoration::Sample) || module.built_in(spv::BuiltIn::SampleId) != 0 ||
          module.built_in(spv::BuiltIn::SamplePosition) != 0);
}

TEST(StaticUse, KeepsPerSampleShading) {
  for (const char* text :
       {"void main() { int unused = gl_SampleID; c = gl_FragCoord; }",
        "void main() { c = gl_FragCoord; if (false) c.xy = gl_SamplePosition; }",
        "void main() { c = gl_FragCoord; return; c.x = float(gl_SampleID); }",
        "layout(location = 0) sample in vec4 v; void main() { vec4 unused = v; c = vec4(1); }",
        "layout(location = 0) in B { sample vec4 v; }; void main() { c = false ? v : vec4(1); }"}) {
    const std::string source = std::string("#version 460\nlayout(location = 0) out vec4 c;") + text;
    const Words as_written = build("a.frag", source, "-O0 -w");
    EXPECT_TRUE(shades_each_sample(as_written)) << text;
    EXPECT_TRUE(shades_each_sample(build("a.frag", source, "-O -w"))) << text;
    EXPECT_TRUE(shades_each_sample(optimize(as_written, "-O --strip-unused"))) << text;
  }
  for (const char* text : {"float4 main(uint s : SV_SampleIndex) : SV_Target { return 1; }",
                           "float4 main(sample float4 v : V) : SV_Target { return 1; }",
                           "struct In { float4 a : A; sample float4 v : V; };"
                           "float4 main(In i) : SV_Target { return i.a; }"}) {
    for (const char* flags : {"-spirv -T ps_6_0", "-spirv -T ps_6_0 -Od"})
      EXPECT_TRUE(shades_each_sample(build("a.hlsl", text, flags))) << text << flags;
  }
  EXPECT_FALSE(shades_each_sample(build(
      "a.frag", "#version 460\nlayout(location = 0) out vec4 c; void main() { c = gl_FragCoord; }",
      "-O")));
}

TEST(StaticUse, KeepsBuiltInOutputs) {
  const std::string fragment =
      "#version 460\nvoid main() { if (false) { gl_FragDepth = 0.5; gl_SampleMask[0] = 1; } }";
  for (const Words& words : {build("a.frag", fragment, "-O"),
                             optimize(build("a.frag", fragment, "-O0"), "-O --strip-unused")}) {
    const Listing module(words);
    EXPECT_NE(module.built_in(spv::BuiltIn::FragDepth), 0U);
    EXPECT_NE(module.built_in(spv::BuiltIn::SampleMask), 0U);
    EXPECT_TRUE(std::ranges::any_of(module.all(), [](const Instruction& inst) {
      return inst.op == Op::ExecutionMode && inst[1] == raw(spv::ExecutionMode::DepthReplacing);
    }));
  }
  const std::string vertex = "#version 460\nvoid main() { if (false) gl_ClipDistance[2] = 1.0; }";
  EXPECT_THAT(assembly("a.vert", vertex, {"-O"}), HasSubstr("BuiltIn ClipDistance"));
}

}  // namespace
}  // namespace shale::test::sweep
