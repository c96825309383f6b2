// The SPIR-V version follows from what a module uses. Inline SPIR-V, which shale cannot check, goes
// to the validator.
#include "support/expectations.h"

namespace shale::test {
namespace {

TEST(Versions, FollowFromTheModule) {
  struct Feature {
    const char *path, *extension, *text;
    u32 minor;  // the SPIR-V 1.x of the first Vulkan that has the feature
    const char* too_early;
  };
  constexpr Feature kFeatures[] = {
      {"a.comp", "KHR_memory_scope_semantics",
       "shared uint s; void main() { atomicStore(s, 1u, gl_ScopeQueueFamily, 0, 0); }", 3,
       "vulkan1.0"},
      {"a.comp", "KHR_memory_scope_semantics",
       "shared uint s; void main() { atomicAdd(s, 1u, gl_ScopeSubgroup, 0, 0); }", 3, "vulkan1.0"},
      {"a.comp", "KHR_shader_subgroup_basic", "void main() { subgroupBarrier(); }", 3, "vulkan1.0"},
      {"a.frag", "KHR_shader_subgroup_basic", "void main() { subgroupMemoryBarrier(); }", 3,
       "vulkan1.0"},
      {"a.comp", "EXT_shared_memory_block", "shared A { uint a; }; void main() { a = 1u; }", 5,
       "vulkan1.1"},
      {"a.frag", "EXT_mesh_shader",
       "layout(location = 0) perprimitiveEXT in vec4 v; layout(location = 0) out vec4 c;"
       "void main() { c = v; }",
       5, "vulkan1.1"},
  };
  for (const Feature& feature : kFeatures) {
    const std::string source =
        formatted("#version 460\n#extension GL_{} : require\n{}", feature.extension, feature.text);
    SCOPED_TRACE(source);
    const Words module = valid_module(feature.path, source, {});
    ASSERT_FALSE(module.empty());
    EXPECT_EQ(module[1] >> 8 & 0xFF, feature.minor);
    const Compiled early =
        compile(feature.path, source, {std::string("--target-env=") + feature.too_early});
    EXPECT_FALSE(early.succeeded);
    EXPECT_THAT(early.messages, HasSubstr("needs SPIR-V 1."));
  }
}

TEST(InlineSpirv, IsValidated) {
  const auto glsl = [](const char* second) {
    return compile("a.comp",
                   formatted("#version 460\n#extension GL_EXT_spirv_intrinsics : require\n"
                             "spirv_instruction(id = 129) float add(float a, {0} b);\n"
                             "layout(binding = 0) buffer B {{ float x; }};\n"
                             "void main() {{ x = add(x, {0}(2)); }}",
                             second),
                   {});
  };
  const auto hlsl = [](const char* second) {
    return compile_as_dxc("a.hlsl",
                          formatted("[[vk::ext_instruction(129)]] float add(float a, {0} b);\n"
                                    "float main(float x : X) : SV_Target {{ return add(x, 2); }}",
                                    second),
                          {"-T", "ps_6_0"});
  };
  EXPECT_TRUE(glsl("float").succeeded);
  EXPECT_TRUE(hlsl("float").succeeded);
  for (const Compiled& wrong : {glsl("int"), hlsl("int")}) {
    EXPECT_FALSE(wrong.succeeded);
    EXPECT_TRUE(wrong.words.empty());
    EXPECT_THAT(wrong.messages, HasSubstr("the shader has inline SPIR-V"));
  }
}

}  // namespace
}  // namespace shale::test
