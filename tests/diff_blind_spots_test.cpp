// Differences between two shaders that `diff` could miss, and equal shaders that it could doubt.
#include "support/running.h"

namespace shale::test {
namespace {

class DiffBlindSpots : public Running {
 protected:
  // Writes a.EXTENSION and b.EXTENSION: `text`, with `first` or `second` in place of each @.
  void write_pair(const std::string& extension, const std::string& text, const std::string& first,
                  const std::string& second) {
    for (const bool is_first : {true, false}) {
      std::string shader = text.starts_with("#version") ? "" : "#version 460\n";
      for (const char c : text) shader += c != '@' ? std::string(1, c) : is_first ? first : second;
      folder.write((is_first ? "a." : "b.") + extension, shader);
    }
    diff_ = formatted("diff a.{} b.{} -o job.yaml --runs 60", extension, extension);
  }

  void write_fragment(const std::string& text, const std::string& first,
                      const std::string& second) {
    write_pair("frag",
               "layout(location = 0) in vec2 uv; layout(location = 1) flat in uint id;\n"
               "layout(location = 0) out vec4 o;\n" +
                   text,
               first, second);
  }

  void expect_different() const {
    const bench::Finished run = shale(diff_);
    EXPECT_EQ(run.exit_code, 1) << run.out << run.error;
    EXPECT_THAT(run.out, HasSubstr("the shaders differ"));
  }

  std::string diff_;
};

TEST_F(DiffBlindSpots, DiffBindsTheFarElementsOfAnArrayOfResources) {
  const std::string text =
      "layout(binding = 0) uniform sampler2D t[64]; void main() { o = texture(t[@], uv); }";
  write_fragment(text, "id & 63u", "id & 31u");
  expect_different();
  output_of("run a.frag --job job.yaml");
  expect_messages("run b.frag --job job.yaml", 1, {"is not met"});
  write_fragment(text, "40", "41");
  expect_different();
  write_fragment(text, "40", "20 + 20");
  EXPECT_THAT(output_of(diff_), HasSubstr("no difference found"));
}

TEST_F(DiffBlindSpots, DiffVariesTheWaveSizeOfAShaderThatAssumesOne) {
  write_pair("comp",
             "#extension GL_KHR_shader_subgroup_arithmetic : require\n"
             "layout(local_size_x = 64) in; layout(binding = 0) buffer B { uint d[]; };\n"
             "void main() { d[gl_GlobalInvocationID.x] = @; }",
             "subgroupAdd(1u)", "32u");
  expect_different();
  EXPECT_THAT(output_of(diff_ + " --wave-size 32"), HasSubstr("no difference found"));
}

TEST_F(DiffBlindSpots, DiffDoubtsWhatOnlyTheApplicationWouldNotice) {
  write_fragment("layout(constant_id = @) const int K = 3; void main() { o = vec4(K); }", "3", "4");
  expect_messages(diff_, 2, {"'K' has the id 3"});
  write_fragment(
      "layout(binding = 0, input_attachment_index = @) uniform subpassInput t;\n"
      "void main() { o = subpassLoad(t); }",
      "0", "1");
  expect_messages(diff_, 2, {"'t' is the input attachment 0"});
  write_fragment("void main() { o = interpolateAtSample(uv, @).xyxy; }", "0", "1");
  expect_messages(diff_, 2, {"interpolated at this sample"});
  write_pair("vert",
             "layout(location = 0, xfb_buffer = 0, xfb_offset = @, xfb_stride = 32) out vec4 c;\n"
             "void main() { gl_Position = c = vec4(1); }",
             "0", "16");
  expect_messages(diff_, 2, {"captured at offset 0"});
  write_pair("vert", "#version 300 es\nout vec4 @; void main() { gl_Position = @ = vec4(1); }", "c",
             "d");
  expect_messages(diff_, 2, {"'c', which states no location"});
}

TEST_F(DiffBlindSpots, DiffFindsNoFaultWithViewsOfOneImage) {
  write_pair("comp",
             "layout(binding = 0, rgba32f) uniform image2D a;\n"
             "layout(binding = 0, rgba16f) uniform image2D b;\n"
             "layout(binding = 1) buffer B { vec4 d; };\n"
             "void main() { d = imageLoad(a, ivec2(0)) + imageLoad(b, ivec2(1)); }",
             "", "");
  output_of("compile a.comp -o a.spv");
  EXPECT_THAT(output_of("diff a.spv a.spv --runs 20"), HasSubstr("no difference found"));
}

// A write must supply every channel of the image. So if one shader writes one channel, the image
// has only one, and the other channels of a wider write make no difference.
TEST_F(DiffBlindSpots, ANarrowWriteBoundsTheChannelsOfAnImageWithNoFormat) {
  folder.write("narrow.spvasm", R"(OpCapability Shader
OpCapability StorageImageWriteWithoutFormat
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
OpDecorate %t DescriptorSet 0
OpDecorate %t Binding 0
%void = OpTypeVoid
%function = OpTypeFunction %void
%float = OpTypeFloat 32
%int = OpTypeInt 32 1
%int2 = OpTypeVector %int 2
%image = OpTypeImage %float 2D 0 0 0 2 Unknown
%pointer = OpTypePointer UniformConstant %image
%t = OpVariable %pointer UniformConstant
%origin = OpConstantNull %int2
%two = OpConstant %float 2
%main = OpFunction %void None %function
%start = OpLabel
%loaded = OpLoad %image %t
OpImageWrite %loaded %origin %two
OpReturn
OpFunctionEnd
)");
  write_pair("comp",
             "layout(binding = 0) writeonly uniform image2D t;\n"
             "void main() { imageStore(t, ivec2(0), vec4(@)); }",
             "2", "3");
  EXPECT_THAT(output_of("diff narrow.spvasm a.comp --runs 20"), HasSubstr("no difference found"));
  EXPECT_EQ(shale("diff narrow.spvasm b.comp --runs 20").exit_code, 1);
}

TEST_F(DiffBlindSpots, AFixedInputExcusesOnlyTheCodeThatItMakesUnreachable) {
  const std::string text = "void main() { o = vec4(0); if (CONDITION) o = vec4(@); }";
  write_fragment(text, "1", "2");
  expect_messages(diff_ + " -DCONDITION=id*2654435761u==305419896u --set uv=1,1", 2,
                  {"no run that counted reached this code"});
  EXPECT_THAT(output_of(diff_ + " -DCONDITION=uv.x<0.5 --set uv=1,1"),
              HasSubstr("with these inputs no run reached"));
}

TEST_F(DiffBlindSpots, DiffNamesUnreachedCodeOfDifferentCompilers) {
  write_fragment("void main() { o = vec4(@);\nif (id * 2654435761u == 305419896u) o = uv.xyxy; }",
                 "uv.x", "uv.x, uv.x, uv.x, uv.x * 1.0");
  folder.write("b.hlsl",
               "float4 main(float2 uv : A, nointerpolation uint id : B) : SV_Target {\n"
               "[branch] if (id * 2654435761u == 305419896u) return uv.yxyx; return uv.x; }");
  const bench::Finished run = shale("diff a.frag b.hlsl --runs 20");
  EXPECT_THAT(run.out, HasSubstr("code that no run reached was not compared, as at b.hlsl:2"));
}

}  // namespace
}  // namespace shale::test
