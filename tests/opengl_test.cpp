// OpenGL's GLSL as input: the rules of each version, its values, and SPIR-V for both APIs.
#include "support/running.h"

namespace shale::test {
namespace {

using OpenGl = Running;

TEST_F(OpenGl, OldShadersRunWithNoFlags) {
  folder.write("bare.frag", R"(
    uniform vec2 pair;
    uniform mat2 turn;
    uniform bool flips;
    uniform sampler2D image;
    varying vec2 uv;
    void main() {
      gl_FragColor = vec4(turn * pair, flips ? -1.0 : 1.0, texture2D(image, uv).g);
    })");
  EXPECT_THAT(output_of("run bare.frag --size 1x1 --set pair=1,2 --set turn=1,2,3,4 --set flips=1 "
                        "--texture image=float4[1x1]:0,0.5,0,0"),
              HasSubstr("7 10 -1 0.5"));
}

TEST_F(OpenGl, AUniformHasItsInitializerUntilItIsSet) {
  folder.write("a.frag", R"(#version 120
    uniform float gain = 3.0;
    uniform vec2 pair[2] = vec2[](vec2(1, 2), vec2(4, 5));
    void main() { gl_FragColor = vec4(pair[0], pair[1]) * gain; })");
  for (const std::string level : {"-O0", "-O"}) {
    EXPECT_THAT(output_of("run a.frag --size 1x1 " + level), HasSubstr("3 6 12 15"));
    EXPECT_THAT(output_of("run a.frag --size 1x1 --set gain=2 " + level), HasSubstr("2 4 8 10"));
  }
}

TEST_F(OpenGl, AtomicCountersCount) {
  folder.write("a.comp", R"(#version 430
    layout(binding = 1, offset = 4) uniform atomic_uint counter;
    layout(std430, binding = 0) buffer Dst { uint dst[]; };
    void main() {
      dst[0] = atomicCounterIncrement(counter);
      dst[1] = atomicCounterIncrement(counter);
      dst[2] = atomicCounterDecrement(counter);
      dst[3] = atomicCounter(counter);
    })");
  EXPECT_THAT(output_of("run a.comp --buffer dst=uint[4] --buffer 0.1=uint:0,7"),
              HasSubstr("7 8 8 8"));
}

TEST_F(OpenGl, EachVersionHasItsOwnRules) {
  struct Row {
    const char *refuses, *accepts, *code;
  };
  for (const Row& row : std::initializer_list<Row>{
           {"110", "120", "float f = 1; void main() {}"},
           {"110", "120", "void main() { float a[2] = float[](1.0, 2.0); }"},
           {"120", "130", "void main() { int a = 1; a = a << 1; }"},
           {"100", "300 es", "void main() { int a = 5; a = a % 2; }"},
           {"100", "300 es", "void main() { switch (1) { default: break; } }"},
           {"300 es", "100", "attribute vec4 a; void main() {}"},
           {"300 es", "330", "void main() { float f = 1; }"},
           {"300 es", "310 es", "void main() { float a[2][2]; }"},
           {"330", "400", "void main() { double d; }"},
           {"150", "150 compatibility", "void main() { gl_Position = gl_Vertex; }"},
           {"330", "120", "void main() { int flat; }"},
           {"300 es", "120", "uniform float u = 1.0; void main() {}"}}) {
    SCOPED_TRACE(row.code);
    folder.write("no.vert", formatted("#version {}\n{}\n", row.refuses, row.code));
    folder.write("yes.vert", formatted("#version {}\n{}\n", row.accepts, row.code));
    expect_messages("check --strict no.vert", 1, {"no.vert:2:", "error"});
    output_of("check --strict yes.vert");
  }
}

TEST_F(OpenGl, WhatDriversForgiveIsAWarningWithTheFix) {
  const std::pair<const char*, const char*> rows[] = {
      {"#version 130\nuint a[2] = uint[](1, 2); void main() {}", "uint"},
      {"#version 110\nvoid main() { float f = 1.0f; }", "leave the 'f' out"},
      {"#version 130\nfloat f() {} void main() {}", "make it void"},
      {"#version 120\n#define A 1\n#define A 2\nvoid main() {}", "#undef"},
      {"#version 330\nvoid main() { vec2 v = {1.0, 2.0}; }", "use a constructor"},
      {"#version 420\nvoid main() { gl_FragColor = vec4(1); }", "out vec4"}};
  for (const auto& [source, fix] : rows) {
    SCOPED_TRACE(source);
    folder.write("a.frag", source);
    expect_messages("compile a.frag", 0, {"warning", fix});
    expect_messages("compile --strict a.frag", 1, {"error"});
    expect_messages("glslang a.frag", 2, {"error"});
  }
}

TEST_F(OpenGl, GlslcStillRefusesIt) {
  folder.write("old.frag", "#version 120\nvoid main() { gl_FragColor = vec4(1); }");
  folder.write("loose.frag", "#version 450\nuniform float f; void main() {}");
  expect_messages("glslc old.frag", 1, {"error", "140"});
  expect_messages("glslc loose.frag", 1, {"error", "block"});
}

TEST(OpenGlModules, AreValidForBothApis) {
  const std::pair<const char*, const char*> shaders[] = {
      {"a.vert",
       "#version 110\nvoid main() { gl_Position = ftransform(); gl_TexCoord[0] = "
       "gl_MultiTexCoord0; }"},
      {"a.vert",
       "#version 300 es\nuniform ivec2 u; void main() { gl_Position = vec4(u, gl_VertexID, "
       "gl_InstanceID); }"},
      {"a.frag", R"(#version 100
        #extension GL_OES_EGL_image_external : require
        #extension GL_OES_standard_derivatives : require
        #extension GL_EXT_frag_depth : require
        uniform samplerExternalOES video;
        varying mediump vec2 uv;
        void main() { gl_FragColor = texture2D(video, uv); gl_FragDepthEXT = dFdx(uv.x); })"},
      {"a.frag", R"(#version 330
        struct Layer { sampler2D image; bool shows; };
        uniform Layer layers[2];
        uniform Block { mat3 m; };
        out vec4 colour;
        void main() { colour = layers[1].shows ? texture(layers[0].image, m[0].xy) : vec4(0); })"},
      {"a.comp",
       "#version 430\nlayout(binding = 0) uniform atomic_uint c; void main() { "
       "atomicCounterIncrement(c); }"}};
  for (const auto& [path, source] : shaders) {
    SCOPED_TRACE(source);
    for (const char* level : {"-O0", "-O"}) {
      EXPECT_THAT(assembly(path, source, {level}), Not(HasSubstr("OriginLowerLeft")));
      const Compiled own = compile(path, source, {level, "--target-env=opengl"});
      ASSERT_TRUE(own.succeeded) << own.messages;
      EXPECT_EQ(own.ir_faults + validate(own.words, "opengl4.5"), "");
    }
  }
}

TEST_F(OpenGl, FramebufferFetchBecomesAnInputAttachment) {
  folder.write("a.frag", R"(#version 300 es
    #extension GL_EXT_shader_framebuffer_fetch : require
    inout mediump vec4 colour;
    void main() { colour *= 0.5; })");
  EXPECT_THAT(output_of("compile --validate -S -o- a.frag"), HasSubstr("InputAttachmentIndex 0"));
  EXPECT_THAT(output_of("compile --emit=glsl -o- a.frag"), HasSubstr("inout mediump vec4 colour;"));
}

TEST_F(OpenGl, StagesAreLinkedByName) {
  folder.write("a.vert", R"(#version 120
    varying float first, second;
    uniform float a, b;
    void main() {
      first = a; second = b;
      gl_Position = gl_Vertex;
    })");
  folder.write("a.frag", R"(#version 120
    varying float second, first;
    uniform float c, b;
    void main() { gl_FragColor = vec4(first, second, b, c); })");
  EXPECT_THAT(output_of("run a.vert a.frag --size 1x1 --vertices 3 --set a=1 --set b=2 --set c=4 "
                        "--buffer gl_Vertex=float4:-1,-1,0,1,3,-1,0,1,-1,3,0,1"),
              HasSubstr("1 2 2 4"));
  folder.write("b.frag",
               "#version 120\nvarying vec2 first; void main() { gl_FragColor = first.xyxy; }");
  expect_messages("compile --link a.vert b.frag", 1, {"error", "first"});
}

}  // namespace
}  // namespace shale::test
