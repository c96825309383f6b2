// Differences that running cannot show must not pass as equal.
#include "support/running.h"
#include "support/sweep.h"

namespace shale::test {
namespace {

class DiffUnseen : public Running {
 protected:
  void expect_doubt(const std::string& ending, const std::string& source, const char* first,
                    const char* second, const char* doubt) {
    folder.write("a." + ending, sweep::fill(source, "@", first));
    folder.write("b." + ending, sweep::fill(source, "@", second));
    output_of(formatted("diff a.{0} a.{0} --runs 3", ending));
    expect_messages(formatted("diff a.{0} b.{0} --runs 3", ending), 2, {doubt});
  }
};

TEST_F(DiffUnseen, QualifiersThatOnlyOpenGlHas) {
  expect_doubt("frag", "uniform @ vec4 c; void main() { gl_FragColor = c; }", "lowp", "mediump",
               "'lowp vec4'");
  expect_doubt("frag",
               "#extension GL_OES_EGL_image_external : require\nprecision mediump float;"
               "uniform @ t; varying vec2 uv; void main() { gl_FragColor = texture2D(t, uv); }",
               "sampler2D", "samplerExternalOES", "'samplerExternalOES'");
  expect_doubt("frag",
               "#version 320 es\nlayout(blend_support_@) out; out mediump vec4 o; void main() { o "
               "= vec4(1); }",
               "multiply", "screen", "'blend_support_multiply'");
  expect_doubt("vert",
               "#version 300 es\n#extension GL_OVR_multiview : require\nlayout(num_views = @) in;"
               "void main() { gl_Position = vec4(1); }",
               "2", "4", "'num_views = 2'");
}

TEST_F(DiffUnseen, WhatTheApplicationBinds) {
  expect_doubt("frag",
               "#version 450\nlayout(location = 0) out @vec4 o; void main() { o = @vec4(1); }", "i",
               "u", "is signed");
  expect_doubt("frag",
               "#version 450\nlayout(binding = 0) @ B { vec4 c; }; layout(location = 0) out vec4 o;"
               "void main() { o = c; }",
               "uniform", "readonly buffer", "kind of resource");
  expect_doubt("hlsl", "float4 main(float4 p : @) : SV_Position { return p; }", "POSITION",
               "NORMAL", "semantic");
  expect_doubt("hlsl",
               "Texture2D t; SamplerState s[2]; float4 main(float2 uv : UV) : SV_Target {"
               "return t.Sample(s[@], uv); }",
               "0", "1", "this sampler of an array");
}

}  // namespace
}  // namespace shale::test
