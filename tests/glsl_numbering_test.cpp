// The locations, bindings and SPIR-V version that shale chooses for GLSL. The expected locations
// and bindings are those that glslang 16.6 gives.
#include "support/flag_table.h"

namespace shale::test {
namespace {

using Numbering = FlagTable;

constexpr const char* kLooseUniforms = R"(#version 450
uniform sampler2D layers[3];
uniform float gain;
layout(binding = 5) uniform sampler2D bound;
uniform vec4 tint;
layout(rgba8) uniform image2D last;
layout(location = 0) out vec4 colour;
void main() {
  colour = texture(layers[1], tint.xy) * gain + texture(bound, tint.zw) + imageLoad(last, ivec2(0));
})";

// The operand of a decoration on the variable of that name, or -1.
int number_of(const std::string& assembly, const std::string& name, std::string_view decoration) {
  const size_t end = assembly.find(formatted(" \"{}\"\n", name));
  if (end == std::string::npos) return -1;
  const size_t start = assembly.rfind('%', end);
  const std::string label =
      formatted("OpDecorate {} {} ", assembly.substr(start, end - start), decoration);
  const size_t at = assembly.find(label);
  return at == std::string::npos ? -1 : std::stoi(assembly.substr(at + label.size()));
}

TEST_F(Numbering, SamplersAndImagesTakeUniformLocations) {
  folder.write("a.frag", kLooseUniforms);
  const std::string text = assembly_of("glslang -G --aml --amb a.frag -o -");
  EXPECT_EQ(number_of(text, "bound", "Location"), 0);
  EXPECT_EQ(number_of(text, "layers", "Location"), 1);
  EXPECT_EQ(number_of(text, "gain", "Location"), 4);
  EXPECT_EQ(number_of(text, "tint", "Location"), 5);
  EXPECT_EQ(number_of(text, "last", "Location"), 6);
  EXPECT_EQ(numbers_of("Location", "glslang -V -R --aml --amb a.frag -o -"), std::vector<u32>{0});
}

TEST_F(Numbering, ASamplerKeepsItsGivenLocation) {
  folder.write("a.frag", R"(#version 450
    layout(location = 7, binding = 0) uniform sampler2D given;
    layout(binding = 1) uniform sampler2D other;
    layout(location = 2) out vec4 colour;
    void main() { colour = texture(given, vec2(0)) + texture(other, vec2(0)); })");
  EXPECT_EQ(numbers_of("Location", "glslang -G a.frag -o -"), (std::vector<u32>{2, 7}));
  EXPECT_EQ(numbers_of("Location", "glslang -G --aml -Os a.frag -o -"), (std::vector<u32>{2, 7}));
}

TEST_F(Numbering, TheDefaultBlockCanBeBoundWhereItsFirstUniformStands) {
  driver::Request options;
  options.input.glsl.stage = Stage::Fragment;
  options.input.glsl.rules = glsl::Rules::Both;
  options.input.glsl.assign_bindings = options.input.glsl.assign_locations = true;
  const auto assembly = [&] {
    return spirv::disassemble(driver::compile("a.frag", {kLooseUniforms, {}, 0}, options).words);
  };
  EXPECT_EQ(number_of(assembly(), "last", "Binding"), 1);
  options.target.vulkan_glsl.binds_default_block_in_order = true;
  EXPECT_EQ(number_of(assembly(), "layers", "Binding"), 0);
  EXPECT_EQ(number_of(assembly(), "last", "Binding"), 2);
}

TEST_F(Numbering, ABroadcastFromAComputedLaneRaisesAnOpenVersion) {
  const std::string source = R"(#version 450
    #extension GL_KHR_shader_subgroup_ballot : require
    layout(binding = 0) buffer Data { uint value, lane; };
    void main() { value = subgroupBroadcast(value, lane); })";
  driver::Request options;
  options.input.glsl.stage = Stage::Compute;
  options.target.spirv_minor = 3;
  EXPECT_FALSE(driver::compile("a.comp", {source, {}, 0}, options).succeeded);
  options.target.spirv_minor.reset();
  options.input.glsl.may_raise_spirv_version = true;
  const driver::Result result = driver::compile("a.comp", {source, {}, 0}, options);
  ASSERT_TRUE(result.succeeded);
  EXPECT_EQ(result.words[1], 0x10500U);
  EXPECT_EQ(validate(result.words, "vulkan1.2"), "");
}

}  // namespace
}  // namespace shale::test
