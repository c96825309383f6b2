// -pack-optimized, which lets small stage variables share a location.
#include "support/running.h"

namespace shale::test {
namespace {

class SignaturePacking : public Running {
 protected:
  SignaturePacking() {
    folder.write("a.hlsl", R"(
      struct Between {
        float4 position : SV_Position;
        float2 a : A; uint b : B; float3 c : C; float d : D; nointerpolation float e : E; uint2 f : F;
      };
      Between vertex(uint id : SV_VertexID) {
        Between o = {id == 1 ? 3 : -1, id == 2 ? 3 : -1, 0, 1, 0, 0, 3, 0, 0, 0, 0, 8, 9, 10};
        o.a = 2; o.c = 4; o.d = 16;
        return o;
      }
      float4 pixel(Between i) : SV_Target { return float4(i.a.y + i.d, i.b + i.f.y, i.c.z, i.e); })");
  }
};

TEST_F(SignaturePacking, SharesLocationsAmongVariablesOfOneKind) {
  const std::string text = output_of("dxc -spirv -T ps_6_0 -E pixel -pack-optimized a.hlsl");
  output_of("dxc -spirv -T ps_6_0 -E pixel -pack_optimized --validate a.hlsl -Fo p.spv");
  EXPECT_EQ(count(text, " Component "), 2) << text;
  EXPECT_EQ(count(text, "Location 3"), 1) << text;
  EXPECT_EQ(count(text, "Location 4"), 0) << text;
}

TEST_F(SignaturePacking, KeepsTheValuesBetweenStages) {
  output_of("dxc -spirv -T vs_6_0 -E vertex -pack-optimized --validate a.hlsl -Fo v.spv");
  output_of("dxc -spirv -T ps_6_0 -E pixel -pack-optimized a.hlsl -Fo p.spv");
  EXPECT_THAT(output_of("run v.spv p.spv --vertices 3 --size 1x1"), HasSubstr("18 13 4 8"));
}

}  // namespace
}  // namespace shale::test
