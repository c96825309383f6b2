// HLSL's b0, t0 and u0 are three resources, though all get binding 0. `run`, `diff` and job files
// must keep them apart.
#include "support/running.h"

namespace shale::test {
namespace {

class RegisterClasses : public Running {
 protected:
  void write_scaling(const std::string& name, const std::string& source) const {
    folder.write(name, formatted(R"(
cbuffer Scale : register(b0) {{ float factor; }};
StructuredBuffer<float> given : register(t0);
RWStructuredBuffer<float> made : register(u0);
[numthreads(2, 1, 1)] void main(uint i : SV_DispatchThreadID) {{ made[i] = {}[i] * factor; }})",
                                 source));
  }
};

TEST_F(RegisterClasses, AreDistinctInSourceAndInModules) {
  write_scaling("a.hlsl", "given");
  output_of("compile a.hlsl -o a.spv");
  for (const std::string shader : {"a.hlsl", "a.spv"}) {
    EXPECT_THAT(
        output_of("run " + shader + " --buffer 0.b0=float:3 --buffer 0.t0=1,2 --buffer 0.u0=7,7"),
        HasSubstr("float): 3 6\n"));
  }
  EXPECT_EQ(
      output_of("run a.hlsl --set factor=2 --buffer given=1,2 --buffer made=0,0 --format json"),
      "{\"buffers\":{\"0.0\":[2.0,4.0]}}\n");
  expect_messages("run a.hlsl --set factor=2 --buffer made=1,2", 2,
                  {"nothing is given for 'given'"});
  expect_messages("run a.hlsl --buffer 0.0=1,2", 2, {"'0.0' is both", "0.b0", "0.t0"});
}

TEST_F(RegisterClasses, AreDistinctInAComparisonAndItsJob) {
  write_scaling("a.hlsl", "given");
  write_scaling("b.hlsl", "made");
  output_of("compile a.hlsl --verify -o a.spv");
  output_of("compile b.hlsl -o b.spv");
  for (const std::string pair : {"a.hlsl b.hlsl", "a.spv b.spv", "a.hlsl b.spv --set factor=2",
                                 "a.hlsl b.hlsl --buffer made=float[64] --groups 1"}) {
    EXPECT_EQ(shale("diff " + pair + " -o job.yaml").exit_code, 1) << pair;
    output_of("run a.hlsl --job job.yaml");
    output_of("run a.spv --job job.yaml");
    expect_messages("run b.spv --job job.yaml", 1, {"is not met"});
  }
  output_of("diff a.hlsl a.spv --runs 20");
}

TEST_F(RegisterClasses, TwoStorageBuffersAreDistinctWithoutTheirNames) {
  for (const auto& [name, source] : {std::pair("a", "given"), std::pair("b", "made")}) {
    folder.write("s.hlsl",
                 formatted("StructuredBuffer<uint> given : register(t0); RWStructuredBuffer<uint> "
                           "made : register(u0);\n"
                           "[numthreads(1, 1, 1)] void main() {{ made[0] = {}[1] + given[0]; }}",
                           source));
    output_of(formatted("compile s.hlsl -o {}.spv", name));
  }
  EXPECT_THAT(output_of("run a.spv --buffer 0.t0=1,2 --buffer 0.u0=7,7"), HasSubstr(": 3 7\n"));
  EXPECT_EQ(shale("diff a.spv b.spv -o job.yaml").exit_code, 1);
  output_of("run a.spv --job job.yaml");
  expect_messages("run b.spv --job job.yaml", 1, {"is not met"});
}

TEST_F(RegisterClasses, AreDistinctBetweenStages) {
  folder.write("v.vert.hlsl", R"(cbuffer V : register(b0) { float w; };
float4 main(uint i : SV_VertexID) : SV_Position { return float4(i == 2 ? 3 : -1, i == 1 ? 3 : -1, 0, w); })");
  folder.write("p.frag.hlsl", R"(StructuredBuffer<float> shades : register(t0);
float main() : SV_Target { return shades[0]; })");
  EXPECT_THAT(output_of("run v.vert.hlsl p.frag.hlsl --size 1x1 --set w=1 --buffer shades=0.25"),
              HasSubstr(": 0.25\n"));
  expect_messages("run v.vert.hlsl p.frag.hlsl --size 1x1 --set w=1", 2, {"'shades'"});
}

TEST_F(RegisterClasses, ATextureAndItsSamplerShareABinding) {
  folder.write("a.frag.hlsl", R"(Texture2D<float> t : register(t0); SamplerState s : register(s0);
float main() : SV_Target { return t.Sample(s, float2(1.25, 0.5)); })");
  EXPECT_THAT(
      output_of("run a.frag.hlsl --size 1x1 --texture 0.0=float[2x1]:5,9 --sampler 0.0=repeat"),
      HasSubstr(": 5\n"));
}

TEST_F(RegisterClasses, ViewsOfOneBindingInGlslStillAlias) {
  const char* views = "layout(binding = 0) readonly buffer Pairs { uvec2 pairs[]; };";
  write_compute("a.comp", formatted("{} void main() {{ dst[2] = pairs[0].y + dst[0]; }}", views));
  write_compute("b.comp", "void main() { dst[2] = dst[1] + dst[0]; }");
  EXPECT_THAT(output_of("run a.comp --buffer 0.0=1,2,0"), HasSubstr(": 1 2 3\n"));
  EXPECT_THAT(output_of("run a.comp --buffer Pairs=1,2,0"), HasSubstr(": 1 2 3\n"));
  output_of("diff a.comp b.comp --runs 20");
}

TEST_F(RegisterClasses, ViewsOfOneVulkanBindingInHlslStillAlias) {
  folder.write("a.hlsl", R"([[vk::binding(3)]] StructuredBuffer<uint> given;
[[vk::binding(3)]] RWStructuredBuffer<uint> made;
[numthreads(1, 1, 1)] void main() { made[0] = given[1]; })");
  EXPECT_THAT(output_of("run a.hlsl --buffer 0.3=1,2"), HasSubstr(": 2 2\n"));
}

}  // namespace
}  // namespace shale::test
