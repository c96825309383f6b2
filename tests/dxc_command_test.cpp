#include <filesystem>

#include "support/running.h"

namespace shale::test {
namespace {

class Dxc : public Running {
 protected:
  Dxc() {
    folder.write("inc/one value.hlsli", "static const float one = 1;\n");
    folder.write("a.hlsl",
                 "#include \"one value.hlsli\"\n#ifndef N\n#define N 2\n#endif\nfloat4 pixel() : "
                 "SV_Target { return one * N; }\n");
  }

  const std::string usual = "dxc -spirv -T ps_6_0 -E pixel -I inc a.hlsl ";
};

TEST_F(Dxc, TakesFlagsInEveryForm) {
  output_of(usual + "-D N=3 -Fo plain.spv");
  EXPECT_EQ(validate(words_of(folder.read("plain.spv"))), "");
  output_of("dxc /spirv /Tps_6_0 /E pixel /Iinc /DN=3 /nologo " + folder.path("a.hlsl") +
            " /Foslash.spv");
  EXPECT_EQ(folder.read("slash.spv"), folder.read("plain.spv"));
  folder.write("flags.rsp",
               "\xEF\xBB\xBF-spirv -T ps_6_0\r\n-E pixel -I \"inc\"\r\n-D \"N=(1 + 2)\" -Fo \"with "
               "space.spv\"\r\n");
  output_of("dxc @flags.rsp a.hlsl");
  EXPECT_EQ(folder.read("with space.spv"), folder.read("plain.spv"));
  std::filesystem::create_symlink(shale_path(), folder.path("dxc"));
  EXPECT_THAT(
      bench::run_process({folder.path("dxc"), "-spirv", "-Tps_6_0", "-Epixel", "-Iinc", "a.hlsl"},
                         folder.path(""))
          .out,
      HasSubstr("OpEntryPoint Fragment"));
}

TEST_F(Dxc, WritesHeadersListingsRulesAndPreprocessedText) {
  output_of(usual + "-Fo a.spv -Fh a.h -Vn bytes -Fc a.txt -MD -MF a.dep");
  EXPECT_THAT(folder.read("a.h"),
              ::testing::StartsWith("const unsigned char bytes[] = {\n  0x03, 0x02, 0x23, 0x07,"));
  EXPECT_EQ(count(folder.read("a.h"), "0x"), folder.read("a.spv").size());
  EXPECT_THAT(folder.read("a.txt"), HasSubstr("out.var.SV_Target"));
  EXPECT_EQ(folder.read("a.dep"), "a.spv: a.hlsl inc/one\\ value.hlsli\n");
  EXPECT_EQ(output_of(usual + "-M"), "a.hlsl: a.hlsl inc/one\\ value.hlsli\n");
  output_of("dxc -P -Fi a.pp -I inc a.hlsl");
  EXPECT_THAT(folder.read("a.pp"), HasSubstr("return one * 2;"));
}

TEST_F(Dxc, RefusesWhatItCannotDo) {
  expect_messages("dxc -T ps_6_0 a.hlsl", 2, {"DXIL is not supported"});
  expect_messages("dxc -spirv -T fx_5_0 a.hlsl", 2, {"effects", "not supported"});
  expect_messages(usual + "-Gec", 2, {"-Gec is not supported"});
  expect_messages(usual + "-fvk-misspelled", 2, {"unknown flag '-fvk-misspelled'"});
  expect_messages(usual + "-Fh a.h -Vn x;y", 2, {"the name of a C variable"});
  expect_messages(usual + "-Fo a.hlsl", 2, {"would destroy a source file"});
  expect_messages("dxc -spirv -T ps_6_0 -I inc a.hlsl", 1, {"no function 'main'", "'pixel'"});
  folder.write("loop.rsp", "@loop.rsp");
  expect_messages("dxc @loop.rsp", 2, {"names itself"});
  folder.write("wave.hlsl", "float main(float x : X) : SV_Target { return WaveActiveSum(x); }");
  expect_messages("dxc -spirv -T ps_6_0 wave.hlsl", 1, {"wave.hlsl:1:", "raise -fspv-target-env"});
  folder.write("view.hlsl", "float main(uint x : SV_ViewID) : SV_Target { return x; }");
  expect_messages("dxc -spirv -T ps_6_1 -fspv-extension=SPV_KHR_ray_query view.hlsl", 1,
                  {"needs SPV_KHR_multiview"});
}

TEST_F(Dxc, WarningsCanBeSilencedOrMadeErrors) {
  folder.write("cut.hlsl", "float2 main(float4 v : V) : SV_Target { return v; }");
  const std::string command = "dxc -spirv -T ps_6_0 cut.hlsl -Fo cut.spv";
  expect_messages(command, 0, {"warning", "cut short"});
  expect_messages(command + " -WX", 1, {"error", "cut short"});
  EXPECT_EQ(output_of(command + " -WX -Wno-conversion"), "");
}

TEST_F(Dxc, TheOtherCommandsFindTheStageAndTheEntry) {
  folder.write("one.hlsl",
               "RWStructuredBuffer<uint> Out; [numthreads(2, 1, 1)] void twice(uint i : "
               "SV_GroupIndex) { Out[i] = i * 2; }\n");
  folder.write("two.hlsl",
               folder.read("one.hlsl") +
                   "[numthreads(2, 1, 1)] void sum(uint i : SV_GroupIndex) { Out[i] = i + i; }");
  EXPECT_THAT(output_of("run one.hlsl --buffer Out=uint[2]"), HasSubstr("0 2"));
  expect_messages("check two.hlsl", 1,
                  {"name the entry point with -fentry-point", "'twice', 'sum'"});
  EXPECT_THAT(output_of("run two.hlsl -E sum --buffer Out=uint[2]"), HasSubstr("0 2"));
  output_of("compile two.hlsl -T cs_6_0 -E sum -o sum.spv --validate --verify");
  EXPECT_EQ(shale("diff one.hlsl sum.spv").exit_code, 0);
  EXPECT_THAT(output_of("compile -E one.hlsl"), HasSubstr("void twice"));
  EXPECT_THAT(output_of("glslc -x hlsl -fshader-stage=comp -fentry-point=sum -fuav-binding-base 5 "
                        "two.hlsl -S -o -"),
              HasSubstr("\"sum\""));
}

TEST_F(Dxc, ADeviceDrawsWithMoreStagesAndADepthBuffer) {
  folder.write("draw.hlsl", R"(struct Vertex { float4 at : SV_Position; };
    float4 vertex() : SV_Position { return 0; }
    [maxvertexcount(3)] void cover(point Vertex v[1], uint id : SV_PrimitiveID, inout TriangleStream<Vertex> stream) {
      for (uint i = 0; i < 3; ++i) { Vertex corner = {i == 1 ? 3 : -1, i == 2 ? 3 : -1, 0.25 + id * 0.5, 1}; stream.Append(corner); }
    }
    float pixel(Vertex v) : SV_Target { return v.at.z * 2; })");
  folder.write(
      "job.yaml",
      R"(Shaders: [{Stage: Vertex, Entry: vertex}, {Stage: Geometry, Entry: cover}, {Stage: Pixel, Entry: pixel}]
Buffers:
  - {Name: Colour, Format: Float32, Data: [0], OutputProps: {Width: 1, Height: 1}}
  - {Name: Depth, Format: Float32, Data: [1], OutputProps: {Width: 1, Height: 1}}
  - {Name: Nearest, Format: Float32, Data: [0.5]}
Bindings: {RenderTarget: Colour, DepthBuffer: Depth, Topology: PointList}
DispatchParameters: {VertexCount: 2}
Results: [{Result: Nearest, Rule: BufferExact, Actual: Colour, Expected: Nearest}])");
  EXPECT_THAT(output_of("run draw.hlsl --job job.yaml --device"), HasSubstr("Nearest"));
  expect_messages("run draw.hlsl --job job.yaml", 2,
                  {"geometry shaders cannot be run without a device"});
}

TEST_F(Dxc, TheExecutorCullsByDistance) {
  folder.write("cull.hlsl", R"(float cull;
    float4 vertex(uint i : SV_VertexID, out float distance : SV_CullDistance) : SV_Position { distance = cull - i; return float4(i == 1 ? 3 : -1, i == 2 ? 3 : -1, 0, 1); }
    float pixel() : SV_Target { return 7; })");
  output_of("compile cull.hlsl -E vertex -o v.spv -g");
  output_of("compile cull.hlsl -E pixel -o p.spv");
  EXPECT_THAT(output_of("run v.spv p.spv --size 1x1 --set cull=0.5"), HasSubstr("7"));
  EXPECT_THAT(output_of("run v.spv p.spv --size 1x1 --set cull=-0.5"), Not(HasSubstr("7")));
}

}  // namespace
}  // namespace shale::test
