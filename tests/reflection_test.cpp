// The JSON of `shale reflect`. library/reflection_test.cpp tests the data that it is printed from.
#include <nlohmann/json.hpp>

#include "support/running.h"

namespace shale::test {
namespace {

using JsonReflection = Running;

constexpr const char* kTintedImage = R"(#version 450
  layout(binding = 0) uniform Look { vec4 tint; float idle; float gain; };
  layout(set = 1, binding = 2) uniform sampler2D image;
  layout(binding = 3) uniform sampler2D dead;
  layout(location = 0) in vec2 uv;
  layout(location = 0) out vec4 colour;
  void main() {
    vec4 unused = texture(dead, uv);
    colour = texture(image, uv) * tint * gain;
  })";

TEST_F(JsonReflection, TellsWhatIsUsed) {
  folder.write("a.frag", kTintedImage);
  output_of("compile -O0 a.frag -o a.spv");
  for (const std::string input : {"a.frag", "a.spv"}) {
    const auto json = nlohmann::json::parse(output_of("reflect " + input));
    EXPECT_EQ(json["entryPoints"][0]["mode"], "frag");
    EXPECT_EQ(json["ubos"][0]["block_size"], 24);
    EXPECT_EQ(json["ubos"][0]["used_members"], nlohmann::json({"tint", "gain"}));
    std::map<std::string, std::tuple<int, int, bool>> textures;
    for (const auto& each : json["textures"])
      textures[each["name"]] = {each["set"], each["binding"], each["used"]};
    EXPECT_EQ(textures, (decltype(textures){{"image", {1, 2, true}}, {"dead", {0, 3, false}}}));
  }
}

TEST_F(JsonReflection, KeepsNamesAsText) {
  folder.write("a.frag", kTintedImage);
  std::string text = output_of("compile -O0 -S -o- a.frag");
  folder.write("a.spvasm", text.replace(text.find("\"image\""), 7, R"("a\"b\\c")"));
  const auto json = nlohmann::json::parse(output_of("reflect a.spvasm"));
  EXPECT_THAT(json["textures"].dump(), HasSubstr(R"("name":"a\"b\\c")"));
}

TEST_F(JsonReflection, GivesInitializers) {
  folder.write("a.frag", R"(#version 330
    struct Fog { bool on; vec2 range; };
    uniform float gain = 0.1; uniform int plain; uniform Fog fog = Fog(true, vec2(1, -2));
    out vec4 o;
    void main() { o = vec4(gain, plain, fog.range); })");
  const auto json = nlohmann::json::parse(output_of("reflect -w a.frag"));
  const auto& members = json["types"][json["ubos"][0]["type"].get<std::string>()]["members"];
  EXPECT_EQ(members[0]["initializer"], 0.1);
  EXPECT_FALSE(members[1].contains("initializer"));
  EXPECT_EQ(members[2]["initializer"], nlohmann::json::parse(R"({"on": true, "range": [1, -2]})"));
  const auto loose = nlohmann::json::parse(output_of("reflect --target-env=opengl a.frag"));
  EXPECT_THAT(loose["uniforms"].dump(), HasSubstr(R"("initializer":0.1)"));
}

TEST_F(JsonReflection, KnowsNewerTypesAndStages) {
  folder.write("a.comp", R"(#version 450
    #extension GL_EXT_bfloat16 : require
    #extension GL_KHR_cooperative_matrix : require
    #extension GL_KHR_memory_scope_semantics : require
    layout(local_size_x = 32) in;
    layout(binding = 0) buffer B { bf16vec2 idle; bfloat16_t tile[]; };
    void main() {
      coopmat<bfloat16_t, gl_ScopeSubgroup, 16, 16, gl_MatrixUseA> m;
      coopMatLoad(m, tile, 0, 16, gl_CooperativeMatrixLayoutRowMajor);
      coopMatStore(m, tile, 256, 16, gl_CooperativeMatrixLayoutRowMajor);
    })");
  const auto json = nlohmann::json::parse(output_of("reflect a.comp"));
  const auto& members = json["types"][json["ssbos"][0]["type"].get<std::string>()]["members"];
  EXPECT_EQ(members[0]["type"], "bf16vec2");
  EXPECT_EQ(members[1]["type"], "bfloat16_t");
  EXPECT_EQ(json["ssbos"][0]["used_members"], nlohmann::json({"tile"}));

  folder.write("a.task", R"(#version 450
    #extension GL_EXT_mesh_shader : require
    layout(local_size_x = 8, local_size_y_id = 5) in;
    void main() { EmitMeshTasksEXT(1, 1, 1); })");
  const auto entry =
      nlohmann::json::parse(output_of("reflect --target-env=vulkan1.3 a.task"))["entryPoints"][0];
  EXPECT_EQ(entry["mode"], "task");
  EXPECT_EQ(entry["workgroup_size"], nlohmann::json({8, 5, 1}));
  EXPECT_EQ(entry["workgroup_size_is_spec_constant_id"], nlohmann::json({false, true, false}));
}

TEST_F(JsonReflection, RefersToTypesAndConstantsByTheirIds) {
  folder.write("a.comp", R"(#version 450
    #extension GL_EXT_buffer_reference : require
    #extension GL_EXT_shader_image_int64 : require
    layout(local_size_x = 1) in;
    layout(constant_id = 3) const int N = 2;
    layout(buffer_reference) buffer Node { float weight; };
    layout(binding = 0) restrict buffer B { Node one, many[2]; layout(row_major) mat2x3 grid[N][5]; };
    layout(binding = 1, r64ui) uniform u64image2D wide;
    layout(binding = 2, rgb10_a2ui) uniform uimageCube packed;
    void main() { grid[0][0][0][0] = one.weight + many[1].weight; })");
  const auto json = nlohmann::json::parse(output_of("reflect a.comp"));
  const auto type_of = [&](const auto& user) {
    return json["types"][user["type"].template get<std::string>()];
  };
  const auto members = type_of(json["ssbos"][0])["members"];
  EXPECT_EQ(type_of(members[0])["name"], "Node");
  EXPECT_EQ(members[0]["physical_pointer"], true);
  EXPECT_EQ(type_of(members[1])["type"], members[0]["type"]);
  EXPECT_EQ(members[2],
            nlohmann::json({{"name", "grid"},
                            {"type", "mat2x3"},
                            {"array", {5, json["specialization_constants"][0]["variable_id"]}},
                            {"array_size_is_literal", {true, false}},
                            {"offset", 24},
                            {"array_stride", 120},
                            {"matrix_stride", 8},
                            {"row_major", true}}));
  EXPECT_EQ(json["ssbos"][0]["block_size"], 24 + 2 * 120);
  EXPECT_EQ(json["ssbos"][0]["restrict"], true);
  EXPECT_EQ(json["images"][0]["type"], "u64image2D");
  EXPECT_EQ(json["images"][1]["format"], "rgb10_a2ui");
}

TEST_F(JsonReflection, SpeaksHlsl) {
  folder.write("a.hlsl", R"(
    cbuffer Frame : register(b1, space2) { float4x3 view; };
    AppendStructuredBuffer<uint> seen : register(u3);
    SamplerComparisonState shadow;
    float4 main(float4 p : POSITION1, uint id : SV_VertexID) : SV_Position {
      seen.Append(id);
      return mul(p, view).xyzz;
    })");
  const auto json = nlohmann::json::parse(output_of("reflect -T vs_6_0 a.hlsl"));
  const auto expect = [](const nlohmann::json& given, const char* text) {
    EXPECT_EQ(given, nlohmann::json::parse(text));
  };
  expect(
      json["ubos"][0]["hlsl"],
      R"({"name": "Frame", "type": "cbuffer", "register_class": "b", "register": 1, "space": 2})");
  expect(json["types"][json["ubos"][0]["type"].get<std::string>()]["members"][0]["hlsl"],
         R"({"type": "float4x3", "matrix_order": "column_major"})");
  expect(json["inputs"][0]["semantics"],
         R"([{"name": "POSITION", "index": 1, "variable": "p", "type": "float4"}])");
  EXPECT_EQ(json["built_in_inputs"][0]["built_in"], "VertexIndex");
  EXPECT_EQ(json["built_in_inputs"][0]["semantics"][0]["system_value"], true);
  EXPECT_EQ(json["separate_samplers"][0]["comparison"], true);
  std::map<std::string, nlohmann::json> buffers;
  for (const auto& each : json["ssbos"]) buffers[each["name"]] = each;
  EXPECT_EQ(buffers.at(buffers.at("seen")["counter"])["owner"], "seen");
}

TEST_F(JsonReflection, SaysWhatItCannotDescribe) {
  folder.write("a.comp", R"(#version 460
    #extension GL_ARM_tensors : require
    layout(local_size_x = 1) in;
    layout(binding = 0) uniform tensorARM<int, 2> weights;
    void main() {})");
  expect_messages("reflect a.comp", 1, {"OpTypeTensorARM, which reflection cannot describe"});
  folder.write("a.hlsl", R"([shader("compute")] [numthreads(1, 1, 1)] void one() {}
                            [shader("compute")] [numthreads(1, 1, 1)] void two() {})");
  expect_messages("reflect -T lib_6_3 a.hlsl", 1, {"'one', 'two'; choose one with -fentry-point"});
}

TEST_F(JsonReflection, RefusesFlagsThatAskForOtherOutput) {
  folder.write("a.frag", kTintedImage);
  for (const char* flag : {"-S", "-mfmt=c"})
    expect_messages(formatted("reflect a.frag {}", flag), 2, {"is not for 'shale reflect'"});
  expect_messages("reflect a.frag -E", 2, {"-E needs a value"});
  EXPECT_THAT(shale("reflect a.frag -Zi").error, Not(HasSubstr("did you mean")));
}

}  // namespace
}  // namespace shale::test
