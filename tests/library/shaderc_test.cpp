// Written against shaderc's own header, and linked with shale's library.
#include <gmock/gmock.h>

#include <shaderc/shaderc.hpp>
#include <shale/shale.hpp>

namespace {

using ::testing::HasSubstr;

constexpr const char* kShader = R"(#version 450
uniform texture2D image;
uniform sampler filtering;
out vec4 colour;
void main() { colour = texture(sampler2D(image, filtering), vec2(0)) * GAIN; })";

class Shaderc : public ::testing::Test {
 protected:
  Shaderc() {
    options.SetAutoBindUniforms(true);
    options.SetAutoMapLocations(true);
    options.AddMacroDefinition("GAIN", "1.0");
    options.AddMacroDefinition("GAIN", "5.0");
  }
  std::string assembly(const std::string& source, shaderc_shader_kind kind,
                       const char* entry = "main") const {
    const auto result = compiler.CompileGlslToSpvAssembly(source, kind, "a", entry, options);
    return result.GetErrorMessage() + std::string(result.begin(), result.end());
  }

  shaderc::Compiler compiler;
  shaderc::CompileOptions options;
};

TEST_F(Shaderc, GivesTheWordsOfTheSameFlags) {
  options.SetOptimizationLevel(shaderc_optimization_level_performance);
  options.SetTargetEnvironment(shaderc_target_env_vulkan, shaderc_env_version_vulkan_1_2);
  options.SetBindingBaseForStage(shaderc_fragment_shader, shaderc_uniform_kind_texture, 9);
  const auto result = compiler.CompileGlslToSpv(kShader, shaderc_fragment_shader, "a",
                                                shaderc::CompileOptions(options));
  EXPECT_EQ(result.GetCompilationStatus(), shaderc_compilation_status_success);
  EXPECT_EQ(std::vector(result.begin(), result.end()),
            shale::compile("a.frag", kShader,
                           {"-DGAIN=5.0", "--target-env=vulkan1.2", "-ftexture-binding-base=9"})
                .words());
  EXPECT_THAT(assembly(kShader, shaderc_fragment_shader), HasSubstr("Binding 9"));
}

TEST_F(Shaderc, KindsForceOrSuggestAStage) {
  options.SetTargetSpirv(shaderc_spirv_version_1_5);
  const std::string plain = "#version 460\nvoid main() {}\n",
                    marked = plain + "#pragma shader_stage(compute)\n";
  EXPECT_THAT(assembly(marked, shaderc_vertex_shader), HasSubstr("OpEntryPoint Vertex"));
  EXPECT_THAT(assembly(marked, shaderc_glsl_default_vertex_shader),
              HasSubstr("OpEntryPoint GLCompute"));
  EXPECT_THAT(assembly(plain, shaderc_glsl_default_fragment_shader),
              HasSubstr("OpEntryPoint Fragment"));
  EXPECT_THAT(assembly(plain, shaderc_miss_shader), HasSubstr("OpEntryPoint Miss"));
  EXPECT_THAT(assembly(plain, shaderc_glsl_default_callable_shader),
              HasSubstr("OpEntryPoint Callable"));
  EXPECT_EQ(compiler.CompileGlslToSpv(plain, shaderc_glsl_infer_from_source, "a.frag")
                .GetCompilationStatus(),
            shaderc_compilation_status_invalid_stage);
}

TEST_F(Shaderc, IncludesAreAskedForAndReleased) {
  struct Includer : shaderc::CompileOptions::IncluderInterface {
    explicit Includer(std::string& to) : log(to) {}
    shaderc_include_result* GetInclude(const char* name, shaderc_include_type type,
                                       const char* includer, size_t depth) override {
      log += std::string(name) + (type == shaderc_include_type_standard ? " angled" : "") +
             " from " + includer + " at " + std::to_string(depth);
      return depth == 1 ? &found : &missing;
    }
    void ReleaseInclude(shaderc_include_result* /*result*/) override { log += ';'; }

    std::string& log;
    shaderc_include_result found{"x/b.h", 5, "#include <c.h>", 14, nullptr},
        missing{"", 0, "no luck", 7, nullptr};
  };
  std::string log;
  options.SetIncluder(std::make_unique<Includer>(log));
  EXPECT_THAT(assembly("#version 450\n#include \"b.h\"\n", shaderc_vertex_shader),
              HasSubstr("'c.h': no luck"));
  EXPECT_EQ(log, "b.h from a at 1;c.h angled from x/b.h at 2;");
}

TEST_F(Shaderc, FaultsAreCountedAndNamed) {
  const auto result = compiler.CompileGlslToSpv(
      "#version 450\n#extension GL_XX_y : warn\nvoid main() { b; }", shaderc_vertex_shader, "a");
  EXPECT_EQ(
      std::tuple(result.GetCompilationStatus(), result.GetNumWarnings(), result.GetNumErrors()),
      std::tuple(shaderc_compilation_status_compilation_error, 1, 1));
  EXPECT_THAT(result.GetErrorMessage(), HasSubstr("a:3:15: error"));
  options.SetLimit(shaderc_limit_max_lights, 1);
  EXPECT_THAT(assembly(kShader, shaderc_fragment_shader), HasSubstr("set_limit is not supported"));
}

TEST_F(Shaderc, TakesHlslWithItsRegistersMoved) {
  options.SetSourceLanguage(shaderc_source_language_hlsl);
  options.SetHlslRegisterSetAndBinding("t4", "2", "7");
  const std::string text = assembly(
      "Texture2D t : register(t4), other : register(t5);"
      "float4 start() : SV_Target { return t[uint2(0, 0)] + other[uint2(0, 0)]; }",
      shaderc_fragment_shader, "start");
  EXPECT_THAT(text, ::testing::AllOf(HasSubstr("\"start\""), HasSubstr("DescriptorSet 2"),
                                     HasSubstr("Binding 7"), HasSubstr("Binding 5")));
}

TEST_F(Shaderc, InvertsYInGlsl) {
  const std::string source = "#version 450\nin vec4 at; void main() { gl_Position = at; }";
  EXPECT_THAT(assembly(source, shaderc_vertex_shader), ::testing::Not(HasSubstr("OpFNegate")));
  options.SetInvertY(true);
  EXPECT_THAT(assembly(source, shaderc_vertex_shader), HasSubstr("OpFNegate"));
}

TEST_F(Shaderc, PreprocessesAndAssembles) {
  const auto text = compiler.PreprocessGlsl(kShader, shaderc_fragment_shader, "a", options);
  EXPECT_THAT(std::string(text.begin(), text.end()), HasSubstr("* 5.0"));
  options.SetTargetEnvironment(shaderc_target_env_vulkan, shaderc_env_version_vulkan_1_1);
  const auto words = compiler.AssembleToSpv("OpCapability Shader", options);
  EXPECT_THAT(std::vector(words.begin(), words.end()),
              ::testing::ElementsAre(0x07230203, 0x10300, ::testing::_, 1, 0, 0x20011, 1));
  EXPECT_EQ(compiler.AssembleToSpv("OpNonsense").GetCompilationStatus(),
            shaderc_compilation_status_invalid_assembly);
  int version = 0;
  shaderc_profile profile{};
  EXPECT_TRUE(shaderc_parse_version_profile("310es", &version, &profile));
  EXPECT_EQ(std::pair(version, profile), std::pair(310, shaderc_profile_es));
  EXPECT_FALSE(shaderc_parse_version_profile("311", &version, &profile));
}

}  // namespace
