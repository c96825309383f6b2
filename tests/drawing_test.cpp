// Textures, derivatives and the rasterizer, against known values and against the device.
#include <nlohmann/json.hpp>

#include "job/pictures.h"
#include "support/running.h"

namespace shale::test {
namespace {

class Drawing : public Running {
 protected:
  std::vector<double> pixels(const std::string& arguments) const {
    return nlohmann::json::parse(output_of("run --format json " + arguments))["outputs"]["0"];
  }

  void write_fragment(const std::string& declarations, const std::string& body) const {
    folder.write("a.frag", formatted("#version 460\n#extension GL_EXT_demote_to_helper_invocation "
                                     ": require\n{}\nlayout(location = 0) in vec2 uv; "
                                     "layout(location = 0) out vec4 o;\nvoid main() {{ {} }}",
                                     declarations, body));
  }

  void expect_as_on_device(const std::string& arguments, double tolerance) const {
    const std::vector<double> ours = pixels(arguments);
    EXPECT_THAT(pixels(arguments + " --device"),
                ::testing::Pointwise(::testing::DoubleNear(tolerance), ours))
        << folder.read("a.frag") << '\n'
        << arguments;
    EXPECT_NE(*std::ranges::min_element(ours), *std::ranges::max_element(ours));
  }

  // Returns a list of pseudo-random numbers from 0 to 1.
  static std::string noise(u32 count) {
    std::string text;
    for (u32 i = 0; i < count; ++i)
      text += formatted("{}{}", i == 0 ? "" : ",", static_cast<double>(hash_mix(i, 7) % 64) / 64);
    return text;
  }
};

TEST_F(Drawing, FiltersAndWrapsGiveKnownValues) {
  write_fragment("uniform sampler2D t;",
                 "o = vec4(texture(t, vec2(0.5, 0.25)).r, texture(t, vec2(1.25, 0.25)).r, "
                 "textureLod(t, vec2(0.25), 0.5).r, textureGather(t, vec2(0.5)).x);");
  const std::string command = "a.frag --size 1x1 --texture t=float[2x2]:1,2,4,9 --sampler t=";
  EXPECT_THAT(pixels(command + "linear"), ::testing::ElementsAre(1.5, 2, 1, 4));
  EXPECT_THAT(pixels(command + "nearest,repeat"), ::testing::ElementsAre(2, 1, 1, 4));
  EXPECT_THAT(pixels(command + "border,mips"),
              ::testing::ElementsAre(1.5, 0, 0.5 + 0.5 * 4 * 0.75 * 0.75, 4));
}

TEST_F(Drawing, SamplingMatchesTheDevice) {
  const auto check = [&](const char* type, const std::string& size, u32 texels, const char* body,
                         const char* sampler, double tolerance = 0.01) {
    write_fragment(formatted("uniform {} t;", type),
                   formatted("vec2 p = uv * 2.6 - 0.77; o = vec4({});", body));
    expect_as_on_device(formatted("a.frag --size 7x6 --texture t=float4[{}]:{} --sampler t={}",
                                  size, noise(texels * 4), sampler),
                        tolerance);
  };
  for (const char* sampler :
       {"repeat", "mirror", "clamp", "border", "mirror-once", "nearest,mirror"})
    check("sampler2D", "4x2", 8, "texture(t, p)", sampler);
  check("sampler1D", "4", 4, "textureOffset(t, p.x, 1)", "repeat");
  check("sampler1DArray", "4x1x3", 12, "texture(t, p * vec2(1, 2))", "clamp");
  check("sampler2DArray", "2x2x3", 12, "texture(t, vec3(p, p.y * 2.0))", "repeat");
  check("sampler3D", "2x2x4", 16, "texture(t, vec3(p, p.x - p.y))", "repeat");
  check("sampler2D", "4x4", 16, "textureProj(t, vec3(p, 1.0 + uv.x))", "repeat");
  check("sampler2D", "4x4", 16, "textureGatherOffset(t, p, ivec2(1, -1), 2)", "repeat");
  check("sampler2D", "4x4", 16,
        "textureGatherOffsets(t, p, ivec2[](ivec2(0), ivec2(1, 0), ivec2(-1, 2), ivec2(2, 1)))",
        "repeat");
  check("sampler2D", "8x4", 32,
        "texelFetch(t, ivec2(uv * 2.0), 1).xy, textureSize(t, 2).x, textureQueryLevels(t)", "mips");
  check("sampler2D", "8x8", 64, "textureLod(t, p, uv.x * 4.0 - 0.5)", "mips,repeat");
  // A driver may approximate the level.
  check("sampler2D", "16x16", 256, "texture(t, uv * vec2(1.75, 0.0))", "mips,repeat", 0.04);
  check("sampler2D", "8x8", 64, "textureGrad(t, p, vec2(0.25, 0), vec2(0, 0.5))", "mips,repeat",
        0.04);
  for (const char* direction : {"p, 1", "p, -1", "1, p", "-1, p", "p.x, 1, p.y", "p.x, -1, p.y"})
    check("samplerCube", "4x4x6", 96, formatted("textureLod(t, vec3({}), 0.0)", direction).c_str(),
          "linear", 0.02);
  check("samplerCubeArray", "2x2x12", 48, "textureLod(t, vec4(p, 0.4, uv.x), 0.0)", "nearest");
}

TEST_F(Drawing, DepthComparisonAndSeparateSamplersMatchTheDevice) {
  write_fragment("uniform texture2D t; uniform samplerShadow s;",
                 "o = textureGather(sampler2DShadow(t, s), uv * 0.9, 0.4); o.x = "
                 "texture(sampler2DShadow(t, s), vec3(uv, 0.5));");
  for (const char* comparison : {"less", "greater-equal"})
    expect_as_on_device(formatted("a.frag --size 5x5 --texture t=float[4x4]:{} --sampler s={}",
                                  noise(16), comparison),
                        0.01);
}

TEST_F(Drawing, StorageImagesAndTexelBuffersConvertAndCount) {
  write_compute("a.comp", R"(layout(local_size_x = 2) in;
    layout(binding = 1, rgba8) uniform image2D colour; layout(binding = 2, r32ui) uniform uimage2D counts; layout(binding = 3, rg32i) uniform iimageBuffer pairs;
    void main() {
      imageStore(colour, ivec2(id, 0), imageLoad(colour, ivec2(id, 0)).bgra + vec4(0, 0.5, 0, 2));
      imageAtomicAdd(counts, ivec2(1, 0), id + 1u); imageStore(pairs, int(id), imageLoad(pairs, int(id)).yxzw * imageSize(pairs));
    })");
  const std::string command =
      "run a.comp --texture colour=rgba8[2x1]:10,1,30,0,255,201,0,9 --texture counts=uint[2x1] "
      "--buffer pairs=int:1,-2,3,4";
  EXPECT_THAT(output_of(command),
              HasSubstr("counts (0.2, uint): 0 3\npairs (0.3, int2): -4 2 8 6\n"));
  EXPECT_THAT(output_of(command),
              ::testing::ContainsRegex("colour .0.1, unorm8x4.: 30 12[89] 10 255 0 255 255 255"));
  EXPECT_THAT(output_of(command + " --device"),
              HasSubstr("counts (0.2, uint): 0 3\npairs (0.3, int2): -4 2 8 6\n"));
  expect_messages(
      "run a.comp --texture colour=rgba8[2x1] --texture counts=uint[2x1] --buffer pairs=int:1,2", 1,
      {"texel 1 is out of bounds of 'pairs', which has 1"});
  expect_messages(
      "run a.comp --texture colour=rgba8[1x1] --texture counts=uint[2x1] --buffer pairs=int[4]", 0,
      {"warning", "the write is discarded"});
}

TEST_F(Drawing, ATexelOutsideOfTheImageIsUndefined) {
  write_fragment("uniform sampler2D t;", "o = texelFetch(t, ivec2(gl_FragCoord.xy), 0);");
  expect_messages("run a.frag --size 3x1 --texture t=float[2x1]", 1,
                  {"an undefined value leaves the shader in 'o' (lane 4, pixel (2, 0))",
                   "out of bounds of the image"});
}

TEST_F(Drawing, HelperLanesServeDerivativesAndWriteNothing) {
  write_fragment(
      "layout(binding = 0) buffer B { uint count; };",
      "atomicAdd(count, 1u); vec2 p = gl_FragCoord.xy; o = vec4(dFdxFine(p.x * p.y), "
      "dFdyCoarse(p.x * p.y), fwidth(p.x - 3.0 * p.y), dFdx(float(gl_HelperInvocation)));");
  EXPECT_EQ(output_of("run a.frag --size 1x2 --buffer count=uint[1]"),
            "B (0.0, uint): 2\no (location 0, float4): 0.5 0.5 4 1 1.5 0.5 4 1\n");
}

TEST_F(Drawing, DemotedLanesStillHelpButKilledOnesDoNot) {
  write_fragment("", "if (gl_FragCoord.x < 1.0) LEAVE; o = vec4(dFdx(gl_FragCoord.x));");
  EXPECT_THAT(pixels("a.frag --size 2x1 -DLEAVE=demote"),
              ::testing::ElementsAre(0, 0, 0, 0, 1, 1, 1, 1));
  expect_messages("run a.frag --size 2x1 -DLEAVE=discard", 1,
                  {"a derivative needs the neighbouring invocations"});
}

TEST_F(Drawing, TrianglesMatchTheDevice) {
  folder.write("a.vert", R"(#version 460
    layout(location = 0) in vec4 position;
    layout(location = 0) out vec2 uv; layout(location = 1) noperspective out float line; layout(location = 2) flat out int first;
    void main() { gl_Position = position; uv = position.xy; line = float(gl_VertexIndex); first = gl_VertexIndex; })");
  write_fragment(
      "layout(location = 1) noperspective in float line; layout(location = 2) flat in int first;",
      "o = vec4(uv.x + gl_FragCoord.w, LINE, first + 1, float(gl_FrontFacing) + gl_FragCoord.z);");
  // Two triangles whose shared edge runs through pixel centres, and a third with perspective on
  // top.
  expect_as_on_device(
      "a.vert a.frag -DLINE=line --size 8x8 --buffer "
      "position=-1,-1,0,1,1,-1,0,1,1,1,0,1,-1,-1,0,1,-1,1,0,1,1,1,0,1,-0.9,-0.3,0.2,1,1.7,-1.1,1,2,"
      "0.3,2.9,3,4",
      0.01);
  // One triangle that passes behind the eye, and one that crosses the far plane.
  expect_as_on_device(
      "a.vert a.frag -DLINE=uv.y --size 8x8 --buffer "
      "position=-0.8,-0.7,0.5,1,0.9,-0.6,0.5,1,0.1,0.4,-1,-0.5,-1,-1,0,1,-0.1,-1,2.1,1,-1,0.1,0,1",
      0.02);
}

TEST_F(Drawing, AVertexShaderAloneGivesItsOutputs) {
  folder.write(
      "a.vert",
      "#version 460\nlayout(location = 0) in vec2 p; uniform U { mat2 m; }; layout(location = 0) "
      "out int n;\nvoid main() { gl_Position = vec4(m * p, 0, 1); n = gl_VertexIndex; }");
  EXPECT_EQ(output_of("run a.vert --buffer p=1,0,0,1 --set m=1,2,3,4"),
            "n (location 0, int): 0 1\ngl_Position (Position, float4): 1 2 0 1 3 4 0 1\n");
  expect_messages("run a.vert --set m=1,2,3,4", 2, {"nothing is given for the input 'p'"});
}

TEST_F(Drawing, AnInputThatTheVertexShaderLeavesIsUndefined) {
  folder.write("a.vert",
               "#version 460\nvoid main() { gl_Position = vec4(gl_VertexIndex == 1 ? 3 : -1, "
               "gl_VertexIndex == 2 ? 3 : -1, 0, 1); }");
  write_fragment("", "o = uv.xyxy;");
  expect_messages("run a.vert a.frag --size 2x2", 1, {"the vertex shader leaves 'uv' undefined"});
}

TEST_F(Drawing, PicturesGoOutAndComeInUnchanged) {
  write_fragment("", "o = vec4(uv, 0.2, 0.6);");
  EXPECT_EQ(output_of("run a.frag --size 40x34 -o first.png"), "");
  const jobs::Resource picture = jobs::decode_png(folder.read("first.png"));
  ASSERT_EQ(picture.size, (jobs::Triple{40, 34, 1}));
  EXPECT_THAT(std::vector(picture.bytes.end() - 4, picture.bytes.end()),
              ::testing::ElementsAre(252, 251, 51, 153));
  write_fragment("uniform sampler2D photo;", "o = texture(photo, uv);");
  output_of("run a.frag --size 40x34 --texture photo=first.png -o second.png --threads 3");
  EXPECT_EQ(folder.read("second.png"), folder.read("first.png"));
  folder.write("cut.png", folder.read("first.png").substr(0, 60));
  expect_messages("run a.frag --size 1x1 --texture photo=cut.png", 2, {"'cut.png'", "cut short"});
  expect_messages("run a.frag --size 1x1 --texture photo=a.frag", 2, {"not a PNG"});
}

}  // namespace
}  // namespace shale::test
