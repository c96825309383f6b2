// What GLSL output must preserve besides values: precision, qualifiers, modes and WebGL's limits.
#include <regex>

#include "support/running.h"

namespace shale::test {
namespace {

class EmitGlsl : public Running {
 protected:
  std::string written(const std::string& name, const std::string& source,
                      const std::string& flags = "") const {
    folder.write(name, source);
    return output_of("compile --emit=glsl -o- " + flags + " " + name);
  }

  // The operations of a fragment shader that are not marked RelaxedPrecision.
  std::string highp_operations(const std::string& source) const {
    folder.write("marked.frag", source);
    const std::string listing = output_of("compile -O0 -S -o- marked.frag");
    const std::regex definition("(%\\w+) = (Op\\w+)");
    std::string names;
    for (std::sregex_iterator each(listing.begin(), listing.end(), definition), end; each != end;
         ++each) {
      if (listing.find(each->str(1) + " RelaxedPrecision") == std::string::npos)
        names += each->str(2) + ' ';
    }
    return names;
  }
};

TEST_F(EmitGlsl, HighpArithmeticOnMediumpValuesStaysHighp) {
  const std::pair<const char*, const char*> cases[] = {
      {"OpDot ", "highp vec2 p = uv; o = vec4(dot(p, vec2(12.9, 78.2)));"},
      {"OpShiftLeftLogical ", "highp int k = key; o = vec4(k << 20);"},
      {"OpBitwiseXor ", "highp int k = key; o = vec4(k ^ 0x5bd1e995);"},
      {"OpFMul ", "highp float s = uv.x > 0.5 ? 3.0 : 5.0; o = vec4(s * uv.y);"},
      {"OpFMul ", "highp float s = float(uv.x > 0.5); o = vec4(s * uv.y);"}};
  for (const auto& [operation, body] : cases) {
    const std::string text = written("a.frag", formatted(R"(#version 300 es
      precision mediump float;
      in vec2 uv; flat in mediump int key; out highp vec4 o;
      void main() {{ {} }})",
                                                         body));
    EXPECT_THAT(highp_operations(text), HasSubstr(operation)) << text;
  }
}

TEST_F(EmitGlsl, MediumpArithmeticOnLowpValuesGoesThroughAMediumpVariable) {
  EXPECT_THAT(written("a.frag", R"(#version 100
    precision mediump float;
    varying lowp vec4 tint;
    void main() { vec4 wide = tint; gl_FragColor = fract(wide * 100.0); })"),
              HasSubstr("mediump vec4 wide = tint;"));
}

TEST_F(EmitGlsl, KeepsInvariantAndPrecise) {
  const char* invariant = R"(#version 300 es
    invariant gl_Position; invariant gl_PointSize;
    in vec4 p;
    void main() { gl_Position = p * p; gl_PointSize = p.x; })";
  for (const char* flags : {"", "--emit-version=100", "--emit-version=450"}) {
    const std::string text = written("a.vert", invariant, flags);
    EXPECT_THAT(text, HasSubstr("invariant gl_Position;"));
    EXPECT_THAT(text, HasSubstr("invariant gl_PointSize;"));
  }
  const char* precise = R"(#version 450
    layout(location = 0) in vec4 p;
    void main() { precise float d = dot(p, p) * p.x + p.y; gl_Position = vec4(d); })";
  for (const char* flags : {"", "--emit-version=330", "--emit-version=310es"})
    EXPECT_THAT(written("a.vert", precise, flags),
                ::testing::ContainsRegex("precise float .* \\* "));
  expect_messages("compile --emit=essl --emit-version=300 a.vert", 1, {"'precise'"});
}

TEST_F(EmitGlsl, KeepsMemoryQualifiersAndLoadsSharedMemoryOnce) {
  const std::string text = written("a.comp", R"(#version 450
    layout(local_size_x = 1) in;
    layout(set = 0, binding = 0) buffer A { coherent uint flag; volatile uint tick; uint plain; };
    layout(set = 0, binding = 1, r32ui) uniform volatile uimage2D image;
    void main() { uint seen = flag; plain = seen * seen + tick + imageLoad(image, ivec2(0)).x; })");
  for (const char* part : {"coherent uint flag;", "volatile uint tick;", "    uint plain;"})
    EXPECT_THAT(text, HasSubstr(part));
  EXPECT_THAT(text, ::testing::ContainsRegex("volatile [a-z ]*uimage2D"));
  EXPECT_EQ(text.find(".flag"), text.rfind(".flag")) << text;
}

TEST_F(EmitGlsl, KeepsExecutionModes) {
  const std::string text = written("a.frag", R"(#version 450
    #extension GL_EXT_maximal_reconvergence : require
    #extension GL_EXT_shader_quad_control : require
    layout(quad_derivatives) in;
    layout(depth_unchanged) out float gl_FragDepth;
    void main() [[maximally_reconverges]] { gl_FragDepth = gl_FragCoord.z; })",
                                   "--target-env=vulkan1.3");
  for (const char* part : {"quad_derivatives", "depth_unchanged", "[[maximally_reconverges]]"})
    EXPECT_THAT(text, HasSubstr(part));
  EXPECT_THAT(written("b.frag", R"(#version 330
    layout(origin_upper_left) in vec4 gl_FragCoord;
    out vec4 o;
    void main() { o = gl_FragCoord; })",
                      "--emit-version=450"),
              HasSubstr("origin_upper_left"));
}

TEST_F(EmitGlsl, GlslForVulkanNeverLosesItsLocations) {
  EXPECT_THAT(written("a.frag", "#version 330\nin vec4 tint; out vec4 o; void main() { o = tint; }",
                      "--target-env=vulkan1.0"),
              HasSubstr("layout(location = 0) in vec4 tint;"));
  expect_messages("compile --emit=glsl --emit-version=330 --target-env=vulkan1.0 a.frag", 1,
                  {"location"});
}

TEST_F(EmitGlsl, ADomainShaderGetsNoSpacingThatItDidNotAskFor) {
  folder.write("a.hlsl", R"(
    struct Levels { float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor; };
    [domain("tri")] float4 main(Levels levels, float3 at : SV_DomainLocation) : SV_Position {
      return at.xyzz;
    })");
  expect_messages("compile -T ds_6_0 --emit=glsl a.hlsl", 1, {"execution mode SpacingEqual"});
}

TEST_F(EmitGlsl, ComputesTheSameValues) {
  // Each leaves 12 and 4 in the buffer.
  const char* bodies[] = {
      R"(layout(local_size_x = 1) in;
         shared uint zeroed[4] = {};
         void main() { dst[0] = zeroed[dst[1] & 3u] + 12u; })",
      R"(layout(local_size_x = 4, local_size_x_id = 7) in;
         void main() { if (gl_LocalInvocationIndex == 3u) dst[0] = gl_WorkGroupSize.x * 3u; })",
      R"(layout(local_size_x = 1) in;
         layout(constant_id = 1) const int N = 3;
         uint total(uint parts[N]) { uint sum = 0; for (int i = 0; i < N; ++i) sum += parts[i]; return sum; }
         void main() { uint all[N]; for (int i = 0; i < N; ++i) all[i] = dst[1]; dst[0] = total(all); })",
      R"(layout(local_size_x = 1) in;
         void main() { dst[0] = uint(uint8_t(dst[1] * 48u) >> dst[1]) + uint((uint64_t(dst[1]) << 40) >> 50); })"};
  for (const char* body : bodies) {
    const std::string text = written("a.comp", formatted(R"(#version 450
      #extension GL_EXT_null_initializer : require
      #extension GL_EXT_shader_explicit_arithmetic_types : require
      layout(binding = 0) buffer Dst {{ uint dst[]; }};
      {})",
                                                         body));
    folder.write("b.comp", text);
    EXPECT_THAT(output_of("run b.comp --buffer 0.0=uint:0,4"), HasSubstr("12 4")) << text;
  }
}

TEST_F(EmitGlsl, WritesImageLoadsAndStructsBehindReferences) {
  EXPECT_THAT(written("a.comp", R"(#version 430
    layout(local_size_x = 1) in;
    layout(binding = 0, r32f) uniform image2D heights;
    void main() { imageStore(heights, ivec2(0), imageLoad(heights, ivec2(2))); })"),
              HasSubstr("imageLoad(heights, ivec2(2))"));
  EXPECT_THAT(written("b.comp", R"(#version 450
    #extension GL_EXT_buffer_reference : require
    layout(local_size_x = 1) in;
    struct Pair { float low, high; };
    layout(buffer_reference) buffer Table { Pair pairs[]; };
    layout(binding = 0) buffer Head { Table table; Pair first; };
    void main() { first = table.pairs[3]; })"),
              HasSubstr("buffer Table"));
}

TEST_F(EmitGlsl, AStructThatRefersToItselfIsRefusedWithoutACrash) {
  folder.write("a.comp", R"(#version 450
    #extension GL_EXT_buffer_reference : require
    layout(local_size_x = 1) in;
    layout(buffer_reference) buffer Node;
    struct Link { Node next; int weight; };
    layout(buffer_reference) buffer Node { Link link; };
    layout(binding = 0) buffer Head { Link first; };
    void main() { Link copy = first.next.link; first = copy; })");
  expect_messages("compile --emit=glsl a.comp", 1, {"cannot be written as GLSL"});
}

TEST_F(EmitGlsl, LeavesTheNumbersInAPrintfFormatAlone) {
  EXPECT_THAT(written("a.comp", R"(#version 450
    #extension GL_EXT_debug_printf : require
    layout(local_size_x = 1) in;
    void main() { debugPrintfEXT("%1.50f\n", 0.5); })",
                      "--target-env=vulkan1.1"),
              HasSubstr(R"("%1.50f\n")"));
}

TEST_F(EmitGlsl, VariablesStartAtZeroAsInWebGl) {
  for (const char* level : {"-O0", "-O"}) {
    folder.write("b.frag", written("a.frag", R"(#version 100
      precision mediump float;
      uniform float gate;
      float total;
      void maybe(out float x) { if (gate > 0.5) x = 1.0; }
      void main() {
        float local, given, list[2];
        if (gate > 0.5) { local = 1.0; total = 1.0; list[1] = 1.0; }
        maybe(given);
        gl_FragColor = vec4(local, total, list[1], given) + 2.0;
      })",
                                   level));
    EXPECT_THAT(output_of("run b.frag --size 1x1 --set gate=0"), HasSubstr("2 2 2 2")) << level;
  }
}

TEST_F(EmitGlsl, WebGl1IndicesStayExpressionsOfLoopCounters) {
  const std::string text = written("a.frag", R"(#version 100
    precision highp float;
    uniform vec4 knots[402];
    void main() {
      vec4 sum = vec4(0.0);
      for (int i = 0; i < 200; ++i) sum = sum * knots[2 * i + 1].x + knots[2 * i + 1].y * float(2 * i);
      gl_FragColor = sum;
    })",
                                   "--verify --unroll-budget=0");
  EXPECT_THAT(text, HasSubstr("for ("));
  EXPECT_THAT(text, Not(::testing::ContainsRegex("knots\\[[^]]*_")));
}

TEST_F(EmitGlsl, CodeThatWouldBreakWebGl1IsLeftUnoptimized) {
  folder.write("a.frag", R"(#version 100
    precision mediump float;
    uniform vec4 a[200], b[200];
    void main() {
      vec4 sum = vec4(0.0);
      for (int i = 0; i < 99; ++i) sum += a[(ivec2(i, 1) * ivec2(2, i)).x] * b[(ivec2(i, 1) * ivec2(2, i)).y];
      gl_FragColor = sum;
    })");
  expect_messages("compile --emit=glsl --unroll-budget=0 a.frag -o b.frag", 0,
                  {"left unoptimized"});
  EXPECT_THAT(folder.read("b.frag"), HasSubstr("a[(ivec2(i, 1) * ivec2(2, i)).x]"));
}

TEST_F(EmitGlsl, TheTestForHighpSurvives) {
  const auto without_highp = [&](const std::string& choice) {
    const std::string text = written("a.frag", formatted(R"(#version 100
      #ifdef GL_FRAGMENT_PRECISION_HIGH
      precision highp float;
      const float scale = 4096.0;
      #else
      precision mediump float;
      const float scale = {};
      #endif
      varying vec2 uv;
      void main() {{ gl_FragColor = vec4(fract(uv * scale), 0.0, 1.0); }})",
                                                         choice));
    folder.write("b.frag", text);
    EXPECT_THAT(output_of("compile -E b.frag"),
                ::testing::AllOf(HasSubstr("highp float"), HasSubstr("4096.0")));
    folder.write("b.frag", std::regex_replace(text, std::regex("GL_FRAGMENT_"), "NO_"));
    return output_of("compile -E b.frag");
  };
  EXPECT_THAT(without_highp("4096.0"), Not(HasSubstr("highp")));
  EXPECT_THAT(without_highp("16.0"), ::testing::AllOf(Not(HasSubstr("highp")), HasSubstr("16.0")));
}

TEST_F(EmitGlsl, GoesDownToVersionsWithoutOutputsOrClipDistances) {
  EXPECT_THAT(written("a.frag", "#version 300 es\nout lowp vec4 o; void main() { o = vec4(1); }",
                      "--emit-version=100"),
              HasSubstr("gl_FragColor = "));
  EXPECT_THAT(written("a.vert", "#version 330\nin float d; void main() { gl_ClipDistance[0] = d; }",
                      "--emit-version=300es"),
              HasSubstr("GL_EXT_clip_cull_distance"));
}

TEST_F(EmitGlsl, VaryingsMatchByNameWhereTheyHaveNoLocations) {
  const auto varying_of = [](const std::string& text, const std::string& storage) {
    std::smatch found;
    EXPECT_TRUE(std::regex_search(text, found, std::regex('\n' + storage + " vec2 (\\w+);")))
        << text;
    return found.str(1);
  };
  const std::string vertex = written("v.hlsl", R"(
    float4 main(float4 p : TEXCOORD0, out float2 uv : TexCoord) : SV_Position { uv = p.xy; return p; })",
                                     "-T vs_6_0 --emit-version=300es"),
                    fragment = written(
                        "p.hlsl",
                        "float4 main(float2 st : TEXCOORD0) : SV_Target { return st.xyxy; }",
                        "-T ps_6_0 --emit-version=300es");
  EXPECT_EQ(varying_of(vertex, "out"), varying_of(fragment, "in"));

  folder.write("a.vert", R"(#version 450
    layout(location = 0) in vec4 uv; layout(location = 0) out vec2 passed;
    void main() { passed = uv.xy; gl_Position = uv; })");
  folder.write("a.frag", R"(#version 450
    layout(location = 0) in vec2 uv; layout(location = 0) out vec4 o;
    void main() { o = uv.xyxy; })");
  output_of("compile --link --emit=essl --emit-version=300 a.vert a.frag");
  EXPECT_EQ(varying_of(folder.read("a.vert.opt.glsl"), "out"),
            varying_of(folder.read("a.frag.opt.glsl"), "in"));
}

}  // namespace
}  // namespace shale::test
