// The expected bindings are those of glslang 16.6.
#include "support/flag_table.h"

namespace shale::test {
namespace {

class GlslangFlags : public FlagTable {
 protected:
  GlslangFlags() {
    folder.write("all.frag", kGlslOfEachClass);
    folder.write("all.frag.hlsl", kHlslOfEachClass);
    folder.write("a.vert", R"(#version 450
      layout(location = 0) in vec4 at;
      vec4 raised() { return max(at, 0.5); }
      void main() { gl_Position = raised(); })");
  }

  const std::string glsl = "glslang -V a.vert -o -",
                    hlsl = "glslang -V -D all.frag.hlsl -o - -e main";
};

TEST_F(GlslangFlags, ShiftBindings) {
  expect_bindings("glslang -V all.frag -o -",
                  {{"--ssb 10", {2, 3, 4, 5, 6, 7, 11}},
                   {"--shift-texture-bindings 10", {1, 3, 4, 5, 6, 7, 12}},
                   {"--shift-combined-sampler-binding 10", {1, 2, 4, 5, 6, 7, 13}},
                   {"--sib frag 10", {1, 2, 3, 5, 6, 7, 14}},
                   {"--shift-UBO-binding 10", {1, 2, 3, 4, 6, 7, 15}},
                   {"--sbb 10 1", {1, 2, 3, 4, 5, 6, 17}},
                   {"--sbb 10 0 20 1", {1, 2, 3, 4, 5, 16, 27}},
                   {"--sbb 10 1 --sbb 30", {1, 2, 3, 4, 5, 17, 36}},
                   {"--sab 10 --suavb 10 --sbb vert 10", {1, 2, 3, 4, 5, 6, 7}}});
  expect_bindings(hlsl, {{"--sbb 10", {1, 2, 5, 6, 7, 13, 14}},
                         {"--hlsl-iomap --suavb 10", {1, 2, 3, 6, 7, 14, 15}},
                         {"--rsb frag t2 1 20 b6 1 30", {1, 3, 4, 5, 7, 20, 30}}});
  EXPECT_EQ(numbers_of("DescriptorSet", "glslang -V all.frag -o - --rsb 3 --rsb vert 4"),
            (std::vector<u32>{1, 3, 3, 3, 3, 3, 3}));
  EXPECT_EQ(numbers_of("DescriptorSet", hlsl + " --resource-set-binding frag 2"),
            std::vector<u32>(7, 2));
}

TEST_F(GlslangFlags, ChangeTheModule) {
  expect_effects(glsl, {{"--invert-y", "OpFNegate"},
                        {"--iy", "OpFNegate"},
                        {"--nan-clamp", "NMax"},
                        {"-g0 -g", "OpLine"},
                        {"--glsl-version 460 -w", "OpSource GLSL 460"},
                        {"--D max=min", "FMin"},
                        {"-e start --sep main", "\"start\""}});
  expect_effects(hlsl, {{"-fhlsl_functionality1", "\"SV_Target\""},
                        {"--hlsl-dx-position-w", "OpFDiv"},
                        {"--nsf", "2 Unknown"},
                        {"-e start --source-entrypoint main", "Fragment %[a-z0-9]+ \"start\""}});
  EXPECT_THAT(assembly_of(glsl + " -Os"), Not(HasSubstr("OpFunctionCall")));
  EXPECT_THAT(assembly_of(glsl + " -g -g0"), Not(HasSubstr("OpName")));
}

TEST_F(GlslangFlags, APreambleDefinesMacros) {
  const bench::Finished run = folder.shale(
      {"glslang", "-E", "a.vert", "-P#extension GL_GOOGLE_include_directive : require",
       "--preamble-text", "#define max(a, b) (a == b)", "-P#define at here", "-P#undef at"});
  EXPECT_THAT(run.out, ::testing::ContainsRegex("return \\(at == +0.5\\)")) << run.error;
  expect_messages(glsl + " -Pint", 1, {"-P is supported for", "'int'"});
}

TEST_F(GlslangFlags, SomeCannotChangeTheModule) {
  expect_no_effect(glsl,
                   "-C -t -r -s -w --quiet --enhanced-msgs --error-column --absolute-path "
                   "--relax-set-binding-limits --discard-is-terminate -Od -Os");
  expect_no_effect(hlsl, "--hlsl-offsets");
}

TEST_F(GlslangFlags, RefusesByName) {
  expect_refusals(glsl, 1,
                  {"-gV",
                   "-gVS",
                   "--hlsl-offsets",
                   "--hlsl-dx9-compatible",
                   "--keep-uncalled",
                   "--flatten-uniform-arrays",
                   "--no-link",
                   "--lto",
                   "--validate-io",
                   "--bindings-per-resource-type",
                   "--uniform-base 3",
                   "--sdub Block 0 0",
                   "--sacb Block 0",
                   "--sbs Block buffer",
                   "-q",
                   "-i",
                   "-c",
                   "limits.conf",
                   "--source-entrypoint raised",
                   "--discard-is-terminate --target-env vulkan1.3"});
  expect_messages(glsl + " -D=1", 1, {"needs the name of a macro"});
  expect_messages(glsl + " --stb 1 2 3", 1, {"pairs of a number and a set"});
}

}  // namespace
}  // namespace shale::test
