// The passes that lower register pressure.
#include "analysis/pressure.h"

#include "support/expectations.h"

namespace shale::test {
namespace {

u32 peak_of(const std::string& fragment_body) {
  driver::Request options;
  options.optimization.enabled = true;
  options.output.product = driver::Product::Ir;
  options.input.glsl.stage = Stage::Fragment;
  const driver::Result result = driver::compile("a.frag",
                                                {R"(#version 450
    layout(binding = 0) uniform sampler2D images[2];
    layout(location = 0) flat in ivec2 at; layout(location = 0) out vec4 o;
    vec4 filtered(sampler2D image) {
      vec4 taps[24], sum = vec4(0);
      for (int i = 0; i < 24; i++) taps[i] = texelFetch(image, at + ivec2(i % 6, i / 6), 0) * 2.0;
      for (int i = 0; i < 24; i++) sum += taps[i];
      return sum;
    }
    void main() {)" + fragment_body + "}",
                                                 {},
                                                 0},
                                                options);
  const ir::Module& module = *result.unit->module;
  return analysis::peak_pressure(module, module.functions[module.entry_points[0].function]);
}

TEST(Pressure, TwiceTheWorkNeedsLittleMore) {
  const u32 once = peak_of("o = filtered(images[0]);");
  EXPECT_LE(once, 12);
  EXPECT_LE(peak_of("o = filtered(images[0]) + filtered(images[1]);"), once + 4);
}

TEST(Pressure, SunkWorkKeepsItsValues) {
  expect_values(R"(void main() {
      uvec4 a[16], sum = uvec4(0);
      for (int i = 0; i < 16; i++) a[i] = uvec4(src[i], src[i] + 1u, i, src[0]) * 3u;
      if (src[0] == 1u) { put(a[15].x); src[14] = 100u; } else put(a[15].y);
      for (int i = 0; i < 16; i++) sum += a[i];
      put(sum.x); put(sum.y); put(sum.z); put(sum.w);
    })",
                {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16}, {48, 408, 456, 360, 48});
}

TEST(Pressure, CoordinatesStayOutsideTheBranchThatSamples) {
  const std::string code = assembly("a.frag", R"(#version 450
    layout(binding = 0) uniform sampler2D image;
    layout(location = 0) in vec2 uv; layout(location = 0) out vec4 o;
    void main() {
      vec2 shifted = sin(uv);
      vec4 taps[24], sum = vec4(0);
      for (int i = 0; i < 24; i++) taps[i] = texelFetch(image, ivec2(i), 0);
      if (uv.x > 0.5) sum = texture(image, shifted);
      for (int i = 0; i < 24; i++) sum += taps[i];
      o = sum;
    })");
  EXPECT_LT(code.find(" Sin "), code.find("OpBranchConditional"));
  EXPECT_GT(code.find("OpImageFetch"), code.find("OpBranchConditional"));
}

}  // namespace
}  // namespace shale::test
