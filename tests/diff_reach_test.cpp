// Which inputs and code `shale diff` covers, and what it reports about the parts that it cannot
// cover.
#include "support/running.h"

namespace shale::test {
namespace {

class DiffReach : public Running {
 protected:
  // The shaders are `text`, with `first` or `second` in place of each @.
  void write(const std::string& extension, const std::string& text, const std::string& first,
             const std::string& second) {
    files_ = {"a." + extension, "b." + extension};
    for (size_t side = 0; side < 2; ++side) {
      std::string shader =
          extension.ends_with("hlsl") || text.starts_with("#version") ? "" : "#version 460\n";
      for (const char c : text) shader += c != '@' ? std::string(1, c) : side == 0 ? first : second;
      folder.write(files_[side], shader);
    }
  }

  void write_fragment(const std::string& body, const std::string& first = "1.0",
                      const std::string& second = "2.0") {
    write(
        "frag",
        "#extension GL_EXT_multiview : enable\nlayout(binding = 0) uniform U { vec2 size; float x; "
        "uint n; }; layout(binding = 1) uniform sampler2D t; layout(location = 0) out float o;\n"
        "void main() { o = 0.0; " +
            body + " }",
        first, second);
  }

  std::string command(const std::string& flags) const {
    return formatted("diff {} {} -o job.yaml {}", files_[0], files_[1], flags);
  }

  // The job must pass with the first shader and fail with the second.
  void expect_different(const std::string& flags = "") const {
    const bench::Finished run = shale(command(flags));
    ASSERT_EQ(run.exit_code, 1) << folder.read(files_[0]) << run.out << run.error;
    output_of(formatted("run {} --job job.yaml", files_[0]));
    expect_messages(formatted("run {} --job job.yaml", files_[1]), 1, {"is not met"});
  }

  void expect_same(const std::string& flags = "") const {
    EXPECT_THAT(output_of(command("--runs 60 " + flags)), HasSubstr("no difference found"));
  }

  void expect_doubt(std::initializer_list<const char*> parts, const std::string& flags = "") const {
    expect_messages(command("--runs 60 " + flags), 2, parts);
  }

  std::array<std::string, 2> files_;
};

TEST_F(DiffReach, LooksAtTheWholePicture) {
  write_fragment("o = mix(0.0, @, step(0.5, gl_FragCoord.y / size.y));");
  expect_different("--set size=1920,1080");
  write_fragment("float v = gl_FragCoord.y / size.y; o = @ * float(v > 0.75 && v < 0.752);");
  expect_different("--set size=640,9000");
  write_fragment("o = @ * float(ivec2(gl_FragCoord.xy) == ivec2(1234, 567));");
  expect_different();
  write_fragment("o = @;", "x", "x * gl_FragCoord.w");
  expect_different();
}

TEST_F(DiffReach, RunsEveryPixelOfAPictureWhoseSizeItKnows) {
  write_fragment(
      "uvec2 p = uvec2(gl_FragCoord.xy); o = @ * step(float((p.x * 1000u + p.y) * 7u ^ 1211707u), "
      "0.0);");
  expect_different("--size 256x128");
}

TEST_F(DiffReach, KeepsToTheSizeAndTheCoordinatesThatItIsGiven) {
  write_fragment("o = gl_FragCoord.x > 100.0 ? @ : 0.0;", "1.0",
                 "gl_FragCoord.x < 200.0 ? 1.0 : 2.0");
  expect_different("--size 202x1");
  expect_same("--size 200x50");
  EXPECT_THAT(output_of(command("--size 200x50 --runs 60")), HasSubstr("no run reached b.frag:4,"));
  expect_different("--set gl_FragCoord=300.5,0.5,0,1");
  expect_same("--set gl_FragCoord=150.5,0.5,0,1");
  EXPECT_THAT(output_of("run b.frag --size 1x1 --set gl_FragCoord=300.5,0.5,0,1"),
              HasSubstr(": 2\n"));
  write("comp", "layout(binding = 0) buffer B { uint b; }; void main() { b = gl_WorkGroupID.x; }",
        "", "");
  expect_doubt({"--size is for a fragment shader"}, "--size 4x4");
  expect_doubt({"'gl_WorkGroupID' cannot be set"}, "--set gl_WorkGroupID=1,0,0");
}

TEST_F(DiffReach, VariesTheOtherBuiltInInputs) {
  for (const std::string condition :
       {"gl_SampleID == 3", "gl_ViewIndex == 1", "gl_Layer == 5", "gl_PrimitiveID == 70000",
        "!gl_FrontFacing", "gl_SampleMaskIn[0] > 1", "textureSize(t, 0).x > 1024",
        "textureSize(t, 0).y == 777"}) {
    write_fragment("o = @ * float(" + condition + ");");
    expect_different();
  }
  for (const std::string condition :
       {"gl_VertexIndex == 65536", "gl_InstanceIndex > 500", "gl_BaseVertex > 9",
        "gl_InstanceIndex - gl_BaseInstance == 1", "gl_BaseInstance > 500", "gl_DrawID == 2"}) {
    write("vert", "void main() { gl_Position = vec4(@ * float(" + condition + ")); }", "1.0",
          "2.0");
    expect_different();
  }
}

TEST_F(DiffReach, DistinguishesInstanceIdsWithAndWithoutTheBase) {
  write("vert", "void main() { gl_Position = vec4(@); }", "gl_InstanceID",
        "gl_InstanceID + gl_BaseInstance");
  EXPECT_EQ(shale(command("--target-env=opengl --runs 6")).exit_code, 1);
}

TEST_F(DiffReach, TakesOpenGlModulesWithNoDescriptorSets) {
  write("comp",
        "layout(local_size_x = 1) in; layout(binding = 0, std430) buffer B { uint b; };\n"
        "void main() { b += @; }",
        "1u", "2u");
  output_of("compile --target-env=opengl -O --verify a.comp -o a.spv");
  EXPECT_THAT(output_of("diff a.comp a.spv --runs 6"), HasSubstr("no difference found"));
  EXPECT_EQ(shale("diff b.comp a.spv --runs 6").exit_code, 1);
  expect_messages("diff a.comp a.spv --target-env=vulkan1.3", 2, {"DescriptorSet"});
}

TEST_F(DiffReach, LooksAtTheWholeDispatch) {
  const std::string head =
      "#extension GL_KHR_shader_subgroup_basic : require\nlayout(local_size_x = 4, local_size_y = "
      "2) in; "
      "layout(binding = 0) buffer B { uint b[]; }; layout(binding = 1, r32ui) uniform uimage2D "
      "image;\n";
  for (const std::string condition :
       {"gl_GlobalInvocationID.y > 540u", "gl_WorkGroupID.x == 300u", "gl_NumWorkGroups.x > 64u",
        "b.length() > 9000", "gl_SubgroupSize == 64u"}) {
    write("comp", formatted("{}void main() {{ atomicAdd(b[0], @ * uint({})); }}", head, condition),
          "1u", "2u");
    expect_different();
  }
  write("comp",
        head + "void main() { uint i = gl_GlobalInvocationID.x; b[i] = @ * uint(i > 5000u); }",
        "1u", "2u");
  expect_different();
  write("comp",
        head +
            "void main() { ivec2 p = ivec2(gl_GlobalInvocationID); imageStore(image, p, uvec4(@ * "
            "int(p.y > 540))); }",
        "1", "2");
  ASSERT_EQ(shale(command("")).exit_code, 1);
  EXPECT_THAT(shale("run a.comp --job job.yaml").out, HasSubstr("passed"));
  expect_messages("run b.comp --job job.yaml", 1, {"is not met"});
}

TEST_F(DiffReach, SeesDiscardsAndOutputsThatOnlyOneHas) {
  write("frag", "layout(location = 0) in float alpha; void main() { if (alpha < @) discard; }",
        "0.5", "0.25");
  expect_different();
  write_fragment("@", "", "gl_FragDepth = x;");
  EXPECT_EQ(shale(command("")).exit_code, 1);
  write("vert", "layout(location = 0) in vec4 p; void main() { gl_Position = p; @ }", "",
        "gl_ClipDistance[0] = p.x;");
  expect_doubt({"only the second shader writes the output ClipDistance"});
  write(
      "frag",
      "layout(location = 0) @ in float v; layout(location = 0) out float o; void main() { o = v; }",
      "", "noperspective");
  expect_different();
}

TEST_F(DiffReach, SaysThatPrecisionDiffers) {
  const std::string head =
      "#version 310 es\nprecision highp float; layout(location = 0) in float v; layout(location = "
      "0) out mediump float o;\n";
  write(
      "frag",
      head + "void main() { mediump float a = v * 2.0; @ float b = v * v; o = a * a + fract(b); }",
      "highp", "mediump");
  expect_doubt({"reduced precision only in the second shader", "32 bits"});
  std::swap(files_[0], files_[1]);
  expect_doubt({"reduced precision only in the first shader"});
  EXPECT_THAT(shale(command("--runs 9 --format json")).out, HasSubstr("\"verdict\": \"unknown\""));
  output_of("compile b.frag --verify -o b.spv");
  files_ = {"b.frag", "b.spv"};
  expect_same();

  write("frag.hlsl", "float main(float v : V) : SV_Target { @ w = (@)v; return w * w; }", "float",
        "min16float");
  expect_doubt({"reduced precision"});
  output_of("compile b.frag.hlsl -o b.spv");
  files_[1] = "b.spv";
  expect_doubt({"reduced precision"});
  output_of("compile a.frag.hlsl -o a.spv");
  files_ = {"b.frag.hlsl", "a.spv"};
  expect_same();
}

TEST_F(DiffReach, SaysThatModesAndQualifiersDiffer) {
  const std::string tail = " layout(location = 0) out float o; void main() { o = v; }";
  write("frag", "@ layout(location = 0) in float v;" + tail, "",
        "layout(early_fragment_tests) in;");
  expect_doubt({"EarlyFragmentTests is set only in the second shader"});
  write("frag", "layout(location = 0) @ in float v;" + tail, "centroid", "");
  expect_doubt({"'v' is interpolated at the centroid only in the first shader"});
  write("vert", "layout(location = 0) @ out float v; void main() { v = 1.0; }", "", "flat");
  expect_doubt({"'v' is flat only in the second shader"});
  write("vert", "@ void main() { gl_Position = vec4(1); }", "invariant gl_Position;", "");
  expect_doubt({"is invariant only in the first shader"});
  write("comp", "layout(binding = 0) @ buffer B { uint b; }; void main() { b = 1u; }", "coherent",
        "");
  expect_doubt({"'B' is coherent only in the first shader"});
}

TEST_F(DiffReach, SaysThatOnlyDroppedRunsReachedADifference) {
  write_fragment("if (x < 0.0) { if (pow(x, 2.0) > 0.25) o = @; }");
  expect_doubt({"did not count", "--allow-undefined-math", "Pow is undefined"});
  EXPECT_EQ(shale(command("--allow-undefined-math")).exit_code, 1);
  output_of("compile b.frag -o b.spv");
  files_[1] = "b.spv";
  expect_doubt({"did not count", "--allow-undefined-math"});
  write_fragment("o = @ * step(x, -0.01) * step(0.25, pow(x, 2.0));");
  expect_doubt({"did not count", "--allow-undefined-math"});
  write_fragment("float a[2] = float[](x, x); if (n > 1u) o = a[n] * @;");
  expect_doubt({"did not count", "--set", "out of bounds of 'a'"});
  write_fragment("for (uint i = 0u; i < n; i++) o += x; o = n > 2000u ? @ : o;");
  expect_doubt({"--max-steps"}, "--max-steps 500");
}

TEST_F(DiffReach, PassesShadersThatAreUndefinedAlikeOrOnlyInTheFirst) {
  write_fragment("if (x < 0.0) { if (pow(x, 2.0) > 0.25) o = 1.0; } else o = @;", "x * 2.0",
                 "x + x");
  expect_same();
  EXPECT_THAT(output_of(command("--runs 60")),
              HasSubstr("in most of the others, an undefined value"));
  output_of("compile a.frag --verify -o a.spv");
  files_[1] = "a.spv";
  expect_same();
  write_fragment("@ o = sqrt(x);", "", "if (x < 0.0) return;");
  expect_same();
}

TEST_F(DiffReach, SaysThatCodeWhichNoRunReachedDiffers) {
  const std::string rare = "n * 2654435761u == 123456789u";
  write_fragment("if (" + rare + ") o = @;");
  expect_doubt({"b.frag:4:", "no run that counted reached this code", "--set"});
  write_fragment("float k = @; o = " + rare + " ? k : 0.0;");
  expect_doubt({"no run that counted reached this code"});
  write_fragment("@", "", "if (" + rare + ") discard;");
  expect_doubt({"no run that counted reached this code"});
  write_fragment("o = @; if (" + rare + ") o = 3.0;", "x * 2.0", "x + x");
  expect_same();
  write_fragment("float @ = x; if (" + rare + ") o = @;", "one", "another");
  expect_same();
  write_fragment("if (false) o = @; if (n > 7u && n < 3u) o = @;");
  expect_same();
}

TEST_F(DiffReach, SaysThatOnlyTheSecondHasAnEntryPoint) {
  const std::string entry = R"(OpEntryPoint GLCompute %f "main"
@
OpExecutionMode %f LocalSize 1 1 1
%void = OpTypeVoid
%type = OpTypeFunction %void
%f = OpFunction %void None %type
%start = OpLabel
OpReturn
OpFunctionEnd
)";
  files_ = {"a.spvasm", "b.spvasm"};
  for (const std::string& name : files_) {
    std::string text = "OpCapability Shader\nOpMemoryModel Logical GLSL450\n" + entry;
    text.replace(text.find('@'), 1, name == files_[0] ? "" : "OpEntryPoint GLCompute %f \"other\"");
    folder.write(name, text);
  }
  expect_doubt({"only the second shader has the entry point 'other'", "--entry"});
  expect_same("--entry main");
}

TEST_F(DiffReach, WritesNoJobAndNoPictureOverAnIncludedFile) {
  folder.write("common.h", "#define SHADE 1.0\n");
  write("frag", "#include \"common.h\"\nlayout(location = 0) out float o; void main() { o = @; }",
        "SHADE", "2.0");
  expect_messages("diff a.frag b.frag -o common.h", 2, {"common.h"});
  expect_messages("run a.frag --size 1x1 -o common.h", 2, {"common.h"});
  EXPECT_EQ(folder.read("common.h"), "#define SHADE 1.0\n");
}

}  // namespace
}  // namespace shale::test
