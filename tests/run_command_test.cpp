// The flags of `shale run`, and job files.
#include "support/running.h"

namespace shale::test {
namespace {

class RunCommand : public Running {
 protected:
  RunCommand() {
    folder.write("scale.comp", R"(#version 460
layout(local_size_x = 2) in;
layout(constant_id = 7) const int BIAS = 0;
layout(set = 0, binding = 0) readonly buffer In { float src[]; };
layout(set = 0, binding = 1) buffer Out { float values[]; } result;
layout(set = 1, binding = 4) uniform Unused { int never; };
layout(push_constant) uniform Push { vec2 scale; } push;
void main() {
  uint i = gl_GlobalInvocationID.x;
  result.values[i] = src[i] * push.scale[i % 2u] + float(BIAS);
})");
  }

  static constexpr const char* kJob = R"(---
Shaders:
  - Stage: Compute
    Entry: main
    SpecializationConstants: [{ConstantID: 7, Type: Int32, Value: -1}]
Buffers:
  - {Name: In, Format: Float32, Data: [1, 0x1p1, 3, 4.5]}
  - {Name: Out, Format: Float32, Stride: 4, FillSize: 16}
  - {Name: Wanted, Format: Float32, Data: [1, 19, 5, 44.000004]}
PushConstants:
  - {Stage: Compute, Values: [{Format: Float32, Offset: 0, Data: [2, 10]}]}
DispatchParameters: {DispatchGroupCount: [2, 1, 1]}
DescriptorSets:
  - Resources:
      - {Name: In, Kind: StructuredBuffer, DirectXBinding: {Register: 0, Space: 0}, VulkanBinding: {Binding: 0}}
      - {Name: Out, Kind: RWStructuredBuffer, VulkanBinding: {Binding: 1}}
Results:
  - {Result: Scaled, Rule: BufferFloatULP, ULPT: 1, Actual: Out, Expected: Wanted}
...
)";

  void write_job(const std::string& from, const std::string& to) const {
    std::string text = kJob;
    folder.write("job.yaml", text.replace(text.find(from), from.size(), to));
  }
};

TEST_F(RunCommand, ReadsAJobWithAnyLineEndsAndEmptyEntries) {
  for (const std::string end : {"\r", "\r\n"}) {
    std::string text = "\xEF\xBB\xBF";
    for (const char c : std::string(kJob)) text += c == '\n' ? end : std::string(1, c);
    folder.write("job.yaml", text);
    EXPECT_EQ(output_of("run scale.comp --job job.yaml"), "Scaled: passed\n");
  }
  write_job("3, 4.5", "3,, 4.5");
  EXPECT_EQ(output_of("run scale.comp --job job.yaml"), "Scaled: passed\n");
}

TEST_F(RunCommand, RefusesWhatTheExecutorDoesNotKnow) {
  const std::string head = "#version 460\n#extension GL_EXT_spirv_intrinsics : require\n";
  folder.write("a.comp", head +
                             "spirv_execution_mode(capabilities = [4465], extensions = "
                             "[\"SPV_KHR_float_controls\"], 4460, 32);\nvoid main() {}");
  expect_messages("run a.comp", 2, {"DenormFlushToZero cannot be run"});
  folder.write("b.comp", R"(#version 460
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
layout(binding = 0) buffer B { int length; };
void main() { coopmat<float, gl_ScopeWorkgroup, 8, 8, gl_MatrixUseA> m; length = m.length(); })");
  expect_messages("run b.comp --buffer B=0", 2, {"a whole work group cannot be run"});
}

TEST_F(RunCommand, TakesResourcesByAnyNameOrPlaceAndPrintsWhatIsWritten) {
  const std::string expected = "result (0.1, float): 7 -15\n";
  EXPECT_EQ(output_of("run scale.comp --buffer 0.0=float:1,2 --buffer 0.1=float[2] --set "
                      "scale=2,-10 --set BIAS=5"),
            expected);
  EXPECT_EQ(
      output_of("run scale.comp --buffer In=1,2 --buffer result=float[2] --set push.scale.x=2 "
                "--set Push.scale.y=-1e1 --set 7=5 --set never=1 --buffer 1.4=int:1"),
      expected);
  folder.write("data.bin", bytes_of(floats({1, 2})));
  EXPECT_EQ(output_of("run scale.comp --buffer src=@data.bin --buffer Out=@data.bin --buffer "
                      "push=float:2,-10 --set BIAS=5"),
            expected);
  EXPECT_EQ(output_of("run scale.comp --buffer src=@data.bin --buffer Out=@data.bin --buffer "
                      "push=float:2,-10 --set BIAS=5 --device"),
            expected);
}

TEST_F(RunCommand, JsonHasTheTypeThatTheFlagGave) {
  const std::string command =
      "run scale.comp --format json --buffer src=0.1,-inf --set scale=1,1 --buffer Out=";
  EXPECT_EQ(output_of(command + "float[2]"), "{\"buffers\":{\"0.1\":[0.1,\"-inf\"]}}\n");
  EXPECT_EQ(output_of(command + "int[2]"), "{\"buffers\":{\"0.1\":[1036831949,-8388608]}}\n");
  EXPECT_EQ(output_of(command + "uint16[4]"), "{\"buffers\":{\"0.1\":[52429,15820,0,65408]}}\n");
}

TEST_F(RunCommand, NamesWhatIsMissingOrWrong) {
  expect_messages("run scale.comp --buffer src=1,2", 2,
                  {"nothing is given for 'result', 'push'", "0.0   In: storage buffer\n",
                   "0.1   result: storage buffer (missing)", "push constants (missing)"});
  expect_messages("run scale.comp --buffer reslt=1,2", 2,
                  {"no resource 'reslt'; did you mean 'result'?"});
  expect_messages("run scale.comp --set scal=1,2", 2, {"did you mean 'scale'?"});
  expect_messages("run scale.comp --set scale=1", 2, {"takes 2 values, not 1"});
  expect_messages("run scale.comp --buffer src=uint8:256", 2,
                  {"'256' is not a value of the type uint8_t"});
  expect_messages("run scale.comp --buffer src=flaot[2]", 2,
                  {"'flaot' is not", "which takes: bool"});
  expect_messages("run scale.comp --buffer src=float[1]:1,2", 2, {"more data than fits"});
  expect_messages("run scale.comp --buffer src=@none.bin", 2, {"cannot read 'none.bin'"});
  expect_messages("run scale.comp --buffer src=1 --buffer 0.0=2", 2, {"given twice"});
  expect_messages("run scale.comp --wave-size 12", 2, {"4, 8, 16, 32, 64 or 128"});
  expect_messages("run scale.comp --groups 1,x", 2, {"--groups takes"});
  expect_messages("run scale.comp --bufer a=1", 2, {"did you mean '--buffer'?"});
  expect_messages("run scale.comp --job none.yaml", 2, {"cannot read 'none.yaml'"});
  expect_messages(
      "run scale.comp --buffer src=1,2 --buffer Out=1,2 --set scale=1,1 --device=nonesuch", 2,
      {"'nonesuch' in its name", "llvmpipe"});
}

TEST_F(RunCommand, BufferReferencesAndArraysOfBuffers) {
  folder.write("a.comp", R"(#version 460
    #extension GL_EXT_buffer_reference : require
    layout(buffer_reference) buffer Numbers { int n[]; };
    layout(push_constant) uniform Push { Numbers from, to; };
    layout(binding = 0) buffer Many { int m; } many[2];
    void main() { to.n[1] = from.n[0] + many[1].m; many[0].m = 4; })");
  const std::string command =
      "run a.comp --buffer a=int:30 --buffer b=int[2] --set from=&a --buffer many[0]=0 --buffer "
      "many[1]=7 ";
  const std::string expected =
      "many (0.0[0], int): 4\nmany (0.0[1], int): 7\na (int): 30\nb (int): 0 37\n";
  EXPECT_EQ(output_of(command + "--set to=&b"), expected);
  EXPECT_EQ(output_of(command + "--set to=&b --device"), expected);
  expect_messages("run a.comp --buffer a=int:30 --set from=&a --buffer many=0", 1,
                  {"the address 0x4 is in no buffer"});
}

TEST_F(RunCommand, TracesOneInvocation) {
  folder.write("a.comp",
               "#version 460\nlayout(local_size_x = 2) in; buffer B { int b[]; };\nvoid main() {\n "
               " ivec2 v;\n  v.x = int(gl_GlobalInvocationID.x);\n  if (v.x == 0)\n    return;\n  "
               "ivec2 w = v;\n  b[v.x] = 5;\n}");
  EXPECT_THAT(output_of("run a.comp --groups 2 --buffer b=int[4] --trace 3"),
              HasSubstr("a.comp:5: v.x = int(gl_GlobalInvocationID.x);\n    v.x = 3\na.comp:6: if "
                        "(v.x == 0)\na.comp:8: ivec2 w = v;\n    w = (3, undefined)\na.comp:9: "
                        "b[v.x] = 5;\n    b[3] = 5\n"));
  EXPECT_THAT(output_of("run a.comp --buffer b=int[4] --trace 0"),
              HasSubstr("a.comp:7: return;\nB ("));
  expect_messages("run a.comp --buffer b=int[4] --trace 2", 2, {"does not run"});
}

TEST_F(RunCommand, DebugPrintfPrintsInOrder) {
  folder.write("a.comp", R"(#version 460
    #extension GL_EXT_debug_printf : require
    void main() { debugPrintfEXT("%u: %d %1.2v2f %04x 100%% %s%n", gl_WorkGroupID.x, -3, vec2(0.5, 2), 255u); })");
  EXPECT_EQ(output_of("run a.comp --groups 2 --threads 2"),
            "0: -3 0.50, 2.00 00ff 100% %s%n\n1: -3 0.50, 2.00 00ff 100% %s%n\n");
}

TEST_F(RunCommand, AJobChecksItsResults) {
  folder.write("job.yaml", kJob);
  EXPECT_EQ(output_of("run scale.comp --job job.yaml"), "Scaled: passed\n");
  EXPECT_EQ(output_of("run scale.comp --job job.yaml --device"), "Scaled: passed\n");
  expect_messages("run scale.comp --job job.yaml --set BIAS=0", 1,
                  {"'Scaled' is not met: 'Out' has 2 at index 0, where 1 is expected (4 of 4"});
  write_job("ULPT: 1", "ULPT: 0");
  expect_messages("run scale.comp --job job.yaml", 1,
                  {"44 at index 3, where 44.000004 is expected (1 of 4"});
  write_job("BufferFloatULP, ULPT: 1", "BufferFloatEpsilon, Epsilon: 0.001");
  EXPECT_THAT(
      output_of("run scale.comp --job job.yaml --format json"),
      HasSubstr(R"("0.1":[1.0,19.0,5.0,44.0]},"results":[{"name":"Scaled","passed":true}])"));
}

TEST_F(RunCommand, AJobMayHaveAByteOrderMarkAndOtherLineEnds) {
  std::string text = "\xEF\xBB\xBF";
  for (const char c : std::string_view(kJob))
    text += c == '\n' ? std::string("\r\n") : std::string(1, c);
  for (const std::string& saved : {text, text.substr(0, text.size() - 2)}) {
    folder.write("job.yaml", saved);
    EXPECT_EQ(output_of("run scale.comp --job job.yaml"), "Scaled: passed\n");
  }
}

TEST_F(RunCommand, AnErrorInAJobHasALocation) {
  const auto expect_fault = [&](const char* from, const char* to,
                                std::initializer_list<const char*> parts) {
    write_job(from, to);
    expect_messages("run scale.comp --job job.yaml", 2, parts);
  };
  expect_fault("FillSize", "FilSize", {"job.yaml:8:", "did you mean 'FillSize'?"});
  expect_fault("Expected: Wanted", "Expected: Wnted", {"job.yaml:18:", "no buffer named 'Wnted'"});
  expect_fault("4.5", "4.5.1", {"job.yaml:7:", "'4.5.1' is not a value of the type float"});
  expect_fault("Stage: Compute", "Stage: Mesh", {"the Stage 'Mesh' cannot be run"});
  expect_fault("---", "Version: 2\nNewKey: 1", {"of version 2"});
  expect_fault("[2, 1, 1]}", "[2, 1, 1}", {"job.yaml:12:", "not YAML"});
}

TEST_F(RunCommand, AJobHasAFirstInstanceApartFromTheOneThatIsDrawn) {
  const auto shader = [](const char* index) {
    return formatted(
        "#version 460\nlayout(location = 0) out ivec2 o;\n"
        "void main() {{ o = ivec2({}, gl_BaseInstance); }}",
        index);
  };
  const auto write_draw = [&](const char* keys) {
    folder.write("job.yaml", formatted("Shaders: [{{Stage: Vertex, Entry: main}}]\n"
                                       "DispatchParameters: {{VertexCount: 1}}\nBindings: {{{}}}",
                                       keys));
  };
  folder.write("vulkan.vert", shader("gl_InstanceIndex"));
  folder.write("opengl.vert", shader("gl_InstanceID"));
  const std::string vulkan = "run vulkan.vert --job job.yaml",
                    opengl = "run opengl.vert --job job.yaml --target-env=opengl";
  write_draw("Instance: 7");
  EXPECT_THAT(output_of(vulkan), HasSubstr(": 7 7\n"));
  EXPECT_THAT(output_of(opengl), HasSubstr(": 0 7\n"));
  write_draw("Instance: 7, FirstInstance: 5");
  EXPECT_THAT(output_of(vulkan), HasSubstr(": 7 5\n"));
  EXPECT_THAT(output_of(opengl), HasSubstr(": 2 5\n"));
  write_draw("Instance: 7, FirstInstance: 8");
  expect_messages(vulkan, 2, {"FirstInstance must be from 0 to 7"});
}

TEST_F(RunCommand, ReadsFloatsInDecimalAndHexadecimal) {
  write_compute("a.comp", "layout(local_size_x = 1) in; void main() { dst[0] = dst[0]; }");
  const auto run = [](const char* values) {
    return formatted("run a.comp --buffer dst={}", values);
  };
  EXPECT_THAT(output_of(run("float:0x1.8p1,-0x.8,0X10P+1,0x1p-149,1e50,-inf,nan,.5")),
              HasSubstr(": 3 -0.5 32 1e-45 inf -inf nan 0.5\n"));
  // The first is a tie between two doubles, and the last digit of the second breaks that tie.
  EXPECT_THAT(output_of(run("double:0x1.00000000000008,0x1.00000000000008000001")),
              HasSubstr(": 1 1.0000000000000002\n"));
  for (const char* values :
       {"float:0x", "float:0x1p", "float:0x1.2.3", "float:0x1p+-1", "double:1e999", "float:1.5x"})
    expect_messages(run(values), 2, {"is not a value of the type"});
}

TEST_F(RunCommand, AJobDrawsWithYUp) {
  folder.write(
      "a.vert",
      "#version 460\nlayout(location = 0) in vec2 p; layout(location = 1) in float c; "
      "layout(location = 0) out float v; void main() { gl_Position = vec4(p, 0, 1); v = c; }");
  folder.write("a.frag",
               "#version 460\nlayout(location = 0) in float v; layout(location = 0) out float o; "
               "void main() { o = v; }");
  folder.write("job.yaml", R"(
Shaders: [{Stage: Vertex, Entry: main}, {Stage: Pixel, Entry: main}]
Buffers:
  - {Name: Vertices, Format: Float32, Data: [-1, 0, 7, 3, 0, 7, -1, 4, 7]}
  - {Name: Picture, Format: Float32, FillSize: 16, FillValue: 1, OutputProps: {Width: 2, Height: 2, Depth: 1}}
  - {Name: Wanted, Format: Float32, Data: [7, 7, 1, 1]}
Bindings:
  VertexBuffer: Vertices
  VertexAttributes: [{Format: Float32, Channels: 2, Offset: 0, Name: P}, {Format: Float32, Channels: 1, Offset: 8, Name: C}]
  RenderTarget: Picture
DescriptorSets: []
Results: [{Result: Top, Rule: BufferExact, Actual: Picture, Expected: Wanted}])");
  EXPECT_EQ(output_of("run a.vert a.frag --job job.yaml"), "Top: passed\n");
  EXPECT_EQ(output_of("run a.vert a.frag --job job.yaml --device"), "Top: passed\n");
}

}  // namespace
}  // namespace shale::test
