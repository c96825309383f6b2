// The GLSL that shale writes must draw the same picture as its input, in Mesa's OpenGL and OpenGL
// ES.
#include <set>

#include "support/expectations.h"
#include "support/opengl.h"

namespace shale::test {
namespace {

std::string emitted(Stage stage, const std::string& source, Flags flags) {
  flags.insert(flags.end(), {"--emit=glsl", "-w"});
  const Compiled compiled = compile(formatted("a.{}", info(stage).extension), source, flags);
  EXPECT_TRUE(compiled.succeeded) << compiled.messages;
  EXPECT_EQ(compiled.ir_faults, "");
  return compiled.text;
}

// Allows a difference of 1, since the driver may fuse and reorder the two shaders' arithmetic
// differently.
void expect_near(const std::vector<u8>& picture, const std::vector<u8>& wanted) {
  ASSERT_EQ(picture.size(), wanted.size());
  for (size_t i = 0; i < wanted.size(); ++i) ASSERT_NEAR(picture[i], wanted[i], 1) << "byte " << i;
}

void expect_same_picture(const Sources& sources, bool is_es, const GlDraw& draw) {
  const std::vector<u8> wanted = GlProgram(sources, is_es).draw(draw);
  ASSERT_GT(std::set<u8>(wanted.begin(), wanted.end()).size(), 32) << "the picture is too plain";
  for (const auto& [name, numbers] : draw.uniforms) {
    GlDraw without = draw;
    without.uniforms[name].assign(numbers.size(), 0);
    ASSERT_NE(GlProgram(sources, is_es).draw(without), wanted) << name << " does not show";
  }
  for (const char* level : {"-O0", "-O", "-Os"}) {
    Sources all;
    for (const auto& [stage, source] : sources) {
      Sources one = sources;
      all[stage] = one[stage] = emitted(stage, source, {level});
      SCOPED_TRACE(one[stage]);
      expect_near(GlProgram(one, is_es).draw(draw), wanted);
    }
    expect_near(GlProgram(all, is_es).draw(draw), wanted);
  }
}

TEST(OpenGlDriver, TheOldestVersionsDrawTheSame) {
  const std::string vertex = R"(
    attribute vec4 position;
    attribute vec3 tint;
    uniform mat3 warp;
    varying vec2 uv;
    varying vec3 shade;
    void main() {
      gl_Position = position;
      uv = (warp * vec3(position.xy, 1.0)).xy;
      shade = tint;
    })",
                    fragment = R"(
    #ifdef GL_ES
    precision highp float;
    #endif
    struct Light { vec3 colour; float reach; };
    uniform Light lights[2];
    uniform sampler2D texture, mask;
    uniform float weights[3];
    uniform bool inverts;
    uniform int taps;
    varying vec2 uv;
    varying vec3 shade;
    vec3 lit(Light light, vec2 at) {
      if (length(at) > light.reach) return vec3(0.0);
      return light.colour * (light.reach - length(at));
    }
    void main() {
      vec4 sum = vec4(0.0);
      for (int i = 0; i < 3; ++i) sum += weights[i] * texture2D(texture, uv + 0.1 * float(i));
      for (int i = 0; i < 100; ++i) {
        if (i >= taps) break;
        sum.a += 0.1 * texture2D(mask, uv * float(i), -8.0).g;
      }
      for (int i = 0; i < 2; ++i) sum.rgb += lit(lights[i], uv);
      if (gl_FragCoord.x < 2.0) discard;
      gl_FragColor = inverts ? 1.0 - sum * vec4(shade, 1.0) : sum;
    })";
  GlDraw draw;
  draw.attributes = {{"tint", {0.9, 0.8, 0.7}}};
  draw.uniforms = {{"warp", {0.5, 0.1, 0, -0.1, 0.5, 0, 0.3, 0.2, 1}},
                   {"lights[0].colour", {0.5, 0.2, 0}},
                   {"lights[0].reach", {0.5}},
                   {"lights[1].colour", {0, 0.2, 0.4}},
                   {"lights[1].reach", {0.9}},
                   {"weights", {0.1, 0.3, 0.2}},
                   {"inverts", {1}},
                   {"taps", {3}}};
  for (const std::string version : {"", "#version 100\n", "#version 110\n", "#version 120\n"}) {
    for (const bool is_es : {false, true}) {
      if (!version.empty() && is_es != (version == "#version 100\n")) continue;
      SCOPED_TRACE(version + (is_es ? "on OpenGL ES" : "on OpenGL"));
      expect_same_picture(
          {{Stage::Vertex, version + vertex}, {Stage::Fragment, version + fragment}}, is_es, draw);
    }
  }
}

TEST(OpenGlDriver, BlocksIntegersAndDerivativesDrawTheSame) {
  const std::string vertex = R"(
    precision highp int;
    in vec4 position;
    uniform uint seed;
    out vec2 uv;
    flat out uint key;
    void main() {
      gl_Position = position;
      uv = position.xy * 0.5 + 0.5;
      key = seed * 2654435761u;
    })",
                    fragment = R"(
    precision highp float;
    precision highp int;
    layout(std140) uniform Material { vec4 base; vec4 bands[2]; };
    layout(std140) uniform View { layout(row_major) mat2 turn; } view;
    uniform samplerCube sky;
    uniform sampler2D layers[2];
    uniform ivec2 offset;
    in vec2 uv;
    flat in uint key;
    out vec4 colour;
    void main() {
      vec2 at = view.turn * uv;
      vec4 near = texture(layers[0], at), far = texture(sky, vec3(at, 0.5));
      ivec2 cell = (ivec2(gl_FragCoord.xy) + offset) & 7;
      float history[4] = float[](0.0, 0.1, 0.2, 0.3);
      history[cell.x & 3] = fwidth(at.x * at.y);
      switch ((key >> cell.y) & 3u) {
        case 0u: near = texelFetch(layers[1], cell, 0);
        case 1u: near *= bands[cell.x & 1]; break;
        default: far.r += history[cell.y & 3];
      }
      colour = base + (cell.x < 4 ? near : far) * 0.7;
    })";
  GlDraw draw;
  draw.uniforms = {{"seed", {7}},
                   {"offset", {1, 2}},
                   {"Material", {0.1, 0, 0.2, 0.1, 1, 0.5, 0.2, 1, 0.3, 0.9, 1, 0.5}},
                   {"View", {0.9, 0.3, 0, 0, -0.2, 0.8, 0, 0}}};
  for (const std::string version : {"300 es", "320 es", "150", "330", "450"}) {
    SCOPED_TRACE(version);
    const std::string head = "#version " + version + '\n';
    expect_same_picture({{Stage::Vertex, head + vertex}, {Stage::Fragment, head + fragment}},
                        version.ends_with("es"), draw);
  }
}

TEST(OpenGlDriver, FixedFunctionStateAndInitializersDrawTheSame) {
  GlDraw draw;
  draw.uniforms = {{"given", {0.5}}};
  expect_same_picture({{Stage::Vertex, R"(#version 120
    void main() {
      gl_Position = ftransform();
      gl_TexCoord[1] = gl_TextureMatrix[0] * gl_Vertex;
      gl_FrontColor = gl_Color * gl_LightSource[0].diffuse;
    })"},
                       {Stage::Fragment, R"(#version 120
    uniform sampler2D image;
    uniform vec2 scale = vec2(0.4, 0.7);
    uniform float given = 9.0;
    void main() {
      gl_FragData[0] = texture2D(image, gl_TexCoord[1].st * scale) * gl_Color * given;
    })"}},
                      false, draw);
}

TEST(OpenGlDriver, AnotherVersionDrawsTheSame) {
  const Sources sources = {{Stage::Vertex, R"(#version 120
    attribute vec4 position;
    varying vec2 uv;
    void main() { uv = position.xy; gl_Position = position; })"},
                           {Stage::Fragment, R"(#version 120
    uniform sampler2D image;
    uniform float gain;
    varying vec2 uv;
    void main() { gl_FragColor = texture2D(image, uv * 0.25) * gain; })"}};
  GlDraw draw;
  draw.uniforms = {{"gain", {0.75}}};
  const std::vector<u8> wanted = GlProgram(sources, false).draw(draw);
  for (const std::string version : {"100", "300es", "310es", "110", "330", "450"}) {
    Sources written;
    for (const auto& [stage, source] : sources)
      written[stage] = emitted(stage, source, {"--emit-version=" + version});
    SCOPED_TRACE(written[Stage::Vertex] + written[Stage::Fragment]);
    expect_near(GlProgram(written, version == "100" || version.ends_with("es")).draw(draw), wanted);
  }
}

}  // namespace
}  // namespace shale::test
