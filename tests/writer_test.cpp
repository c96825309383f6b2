// What the writer puts around the code: capabilities, decorations, bindings and debug information.
#include <regex>
#include <set>

#include "support/expectations.h"

namespace shale::test {
namespace {

std::string capabilities(const std::string& path, const std::string& text,
                         const Flags& flags = {}) {
  const std::string code = assembly(path, "#version 460\n" + text, flags);
  const std::regex line("OpCapability (\\w+)");
  std::string names;
  for (std::sregex_iterator match(code.begin(), code.end(), line), end; match != end; ++match)
    names += (names.empty() ? "" : " ") + match->str(1);
  return names;
}

// "name=value" for each named thing that has the decoration.
std::set<std::string> decorated(const std::string& code, const std::string& decoration) {
  const std::regex line("OpDecorate (%\\d+) " + decoration + " (\\d+)");
  std::set<std::string> found;
  for (std::sregex_iterator match(code.begin(), code.end(), line), end; match != end; ++match) {
    const size_t name = code.find('"', code.find("OpName " + match->str(1) + ' ')) + 1;
    found.insert(code.substr(name, code.find('"', name) - name) + '=' + match->str(2));
  }
  return found;
}

TEST(Capabilities, AreThoseOfTheCodeThatIsWritten) {
  const std::string dead_double =
      "out float o; void main() { double d = gl_FragCoord.x; o = 1.0; }";
  EXPECT_EQ(capabilities("a.frag", dead_double), "Shader");
  EXPECT_EQ(capabilities("a.frag", dead_double, {"-O0"}), "Shader Float64");
  EXPECT_EQ(capabilities("a.vert", "void main() { gl_Position = vec4(0); }"), "Shader");
  EXPECT_EQ(capabilities("a.vert", "void main() { gl_ClipDistance[1] = 0.0; }"),
            "Shader ClipDistance");
  EXPECT_EQ(capabilities("a.frag",
                         "uniform samplerCubeArray s; out int o; void main() { o = textureSize(s, "
                         "gl_SampleID).x; }"),
            "Shader SampleRateShading SampledCubeArray ImageQuery");
  EXPECT_EQ(capabilities(
                "a.comp",
                "writeonly uniform image2D i; void main() { imageStore(i, ivec2(0), vec4(0)); }"),
            "Shader StorageImageWriteWithoutFormat");
  EXPECT_EQ(capabilities("a.comp",
                         "#extension GL_KHR_shader_subgroup_clustered : require\nbuffer B { int b; "
                         "}; void main() { b = subgroupClusteredAdd(b, 2u); }"),
            "Shader GroupNonUniformClustered");
}

TEST(Capabilities, NarrowStorageNeedsNoNarrowArithmetic) {
  const std::string block =
      "#extension GL_EXT_shader_explicit_arithmetic_types : require\nbuffer B { float16_t h; float "
      "f; };\n";
  EXPECT_EQ(capabilities("a.comp", block + "void main() { h = float16_t(f); }"),
            "Shader StorageBuffer16BitAccess");
  EXPECT_EQ(capabilities("a.comp", block + "void main() { h += h; }"),
            "Shader Float16 StorageBuffer16BitAccess");
  EXPECT_EQ(capabilities("a.comp",
                         "#extension GL_EXT_shader_16bit_storage : require\nbuffer B { float16_t "
                         "h; }; void main() { h = float16_t(1.0); }"),
            "Shader StorageBuffer16BitAccess");
}

TEST(Writer, EveryStageIsValid) {
  const std::string rays = "#extension GL_EXT_ray_tracing : require\n",
                    meshes = "#extension GL_EXT_mesh_shader : require\n";
  const std::pair<const char*, std::string> shaders[] = {
      {"vert",
       "in vec4 p; out B { flat int i; } b; void main() { gl_Position = p; b.i = gl_VertexIndex; "
       "}"},
      {"tesc",
       "layout(vertices = 3) out; patch out float p; void main() { "
       "gl_out[gl_InvocationID].gl_Position = gl_in[0].gl_Position; barrier(); p = "
       "gl_TessLevelOuter[0] = 1.0; }"},
      {"tese",
       "layout(quads) in; in vec4 v[]; void main() { gl_Position = v[1] * gl_TessCoord.x; }"},
      {"geom",
       "layout(lines) in; layout(points, max_vertices = 2) out; void main() { gl_Position = "
       "gl_in[gl_in.length() - 1].gl_Position; EmitVertex(); }"},
      {"frag",
       "out vec4 o; float f() { discard; return 1.0; } void main() { for (int i = 0; i < 4; i += "
       "int(f())) gl_FragDepth = dFdx(gl_FragCoord.z); }"},
      {"comp",
       "layout(local_size_x_id = 1) in; shared float s[gl_WorkGroupSize.x]; void main() { s[0] = "
       "1.0; }"},
      {"rgen", rays + "uniform accelerationStructureEXT a; layout(location = 2) rayPayloadEXT vec3 "
                      "p; void main() { traceRayEXT(a, 0, 1, 0, 0, 0, p, 0.0, p, 1.0, 2); }"},
      {"rint", rays + "hitAttributeEXT vec2 h; void main() { h = vec2(gl_RayTmaxEXT); "
                      "reportIntersectionEXT(1.0, 0u); }"},
      {"rahit",
       rays + "void main() { if (gl_HitTEXT > 1.0) ignoreIntersectionEXT; terminateRayEXT; }"},
      {"rchit", rays + "rayPayloadInEXT vec4 p; void main() { p = gl_ObjectToWorld3x4EXT[0]; }"},
      {"rmiss", rays + "layout(location = 0) callableDataEXT float c; void main() { "
                       "executeCallableEXT(0, 0); }"},
      {"rcall", rays + "callableDataInEXT float c; void main() { c = gl_LaunchIDEXT.x; }"},
      {"task",
       meshes + "taskPayloadSharedEXT uint p; void main() { p = 1u; EmitMeshTasksEXT(1, 1, 1); }"},
      {"mesh", meshes + "layout(points, max_vertices = 1, max_primitives = 1) out; void main() { "
                        "SetMeshOutputsEXT(1, 1); gl_MeshVerticesEXT[0].gl_Position = vec4(0); "
                        "gl_PrimitivePointIndicesEXT[0] = 0u; }"},
  };
  for (const auto& [extension, text] : shaders) {
    for (const char* target : {"--target-env=vulkan1.2", "--target-env=vulkan1.4"}) {
      for (const char* level : {"-O0", "-O"})
        EXPECT_FALSE(
            valid_module(formatted("a.{}", extension), "#version 460\n" + text, {target, level})
                .empty())
            << extension;
    }
  }
}

TEST(Writer, RecentExtensionsAreValid) {
  if (validator_year() < 2026) GTEST_SKIP() << "needs a current spirv-val";
  const std::string common = "#extension GL_EXT_shader_explicit_arithmetic_types : require\n";
  EXPECT_THAT(capabilities("a.comp", common + R"(#extension GL_KHR_cooperative_matrix : require
    layout(local_size_x = 32) in; buffer B { float16_t h[]; };
    void main() {
      coopmat<float16_t, gl_ScopeSubgroup, 16, 16, gl_MatrixUseA> a;
      coopmat<float16_t, gl_ScopeSubgroup, 16, 16, gl_MatrixUseB> b = coopmat<float16_t, gl_ScopeSubgroup, 16, 16, gl_MatrixUseB>(1.0);
      coopmat<float16_t, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator> c;
      coopMatLoad(a, h, 0, 16, gl_CooperativeMatrixLayoutRowMajor);
      for (int i = 0; i < c.length(); i++) c[i] = 0.0hf;
      coopMatStore(coopMatMulAdd(a, b, c), h, 0, 16, gl_CooperativeMatrixLayoutRowMajor);
    })",
                           {"--target-env=vulkan1.2"}),
              HasSubstr("VulkanMemoryModel CooperativeMatrixKHR"));
  EXPECT_THAT(capabilities("a.comp", common + R"(#extension GL_EXT_bfloat16 : require
    #extension GL_EXT_descriptor_heap : require
    layout(descriptor_heap) buffer B { uint16_t u; float f; } b[];
    void main() { b[1].f = float(uintBitsToBFloat16EXT(b[0].u)); })"),
              HasSubstr("BFloat16TypeKHR DescriptorHeapEXT"));
}

TEST(Writer, NonUniformReachesTheAccessThroughJoins) {
  for (const char* statement :
       {"if (i > 0) { k = nonuniformEXT(i); discards(); }",
        "for (; n < i; n += k) { sum += texture(t[k], vec2(n)); k = nonuniformEXT(n); } k = 0;"}) {
    const std::string code = assembly("a.frag", formatted(R"(#version 450
      #extension GL_EXT_nonuniform_qualifier : require
      uniform sampler2D t[]; flat in int i; out vec4 o;
      void discards() {{ if (i == 7) discard; }}
      void main() {{ int k = 0, n = 1; vec4 sum = vec4(0); {} o = sum + textureLod(t[k], vec2(0), 0); }})",
                                                          statement));
    EXPECT_THAT(code, HasSubstr("SampledImageArrayNonUniformIndexing")) << statement;
  }
}

TEST(Writer, NonUniformReachesTheAccessThroughCallsAndArithmetic) {
  for (const char* level : {"-O0", "-O"}) {
    const std::string code = assembly("a.frag", R"(#version 460
      #extension GL_EXT_nonuniform_qualifier : require
      uniform texture2D t[]; uniform sampler s; flat in int i; out vec4 o;
      vec4 look(texture2D image) { return texture(sampler2D(image, s), i > 0 ? dFdx(gl_FragCoord.xy) : vec2(0)); }
      void main() { o = look(t[nonuniformEXT(i) + 1]); })",
                                      {level});
    std::smatch sampled;
    ASSERT_TRUE(std::regex_search(code, sampled, std::regex("(%\\d+) = OpSampledImage")));
    EXPECT_THAT(code, HasSubstr("OpDecorate " + sampled.str(1) + " NonUniform"));
    EXPECT_THAT(code, HasSubstr("SampledImageArrayNonUniformIndexing"));
  }
}

TEST(Writer, PrecisionFollowsTheOperands) {
  const std::string code = assembly("a.frag",
                                    "#version 310 es\nprecision mediump float; in float m; in "
                                    "highp float h; out float o; void main() { o = m * m + h; }");
  std::smatch product, sum;
  ASSERT_TRUE(std::regex_search(code, product, std::regex("(%\\d+) = OpFMul")) &&
              std::regex_search(code, sum, std::regex("(%\\d+) = OpFAdd")));
  EXPECT_THAT(code, HasSubstr("OpDecorate " + product.str(1) + " RelaxedPrecision"));
  EXPECT_THAT(code, Not(HasSubstr("OpDecorate " + sum.str(1) + " RelaxedPrecision")));
}

constexpr const char* kUnassigned = R"(#version 450
  uniform sampler2D unused; uniform sampler2D a; layout(binding = 1) uniform sampler2D given; uniform U { vec2 p; } u;
  in mat2 m; layout(location = 2) in float placed; in vec2 v; out vec4 o;
  void main() { o = texture(a, u.p * m) + texture(given, v) * placed; })";

TEST(Interface, AssignedLocationsAndBindingsAvoidTheExplicitOnes) {
  using Set = std::set<std::string>;
  const std::string code = assembly("a.frag", kUnassigned, {"-g"});
  EXPECT_EQ(decorated(code, "Binding"), (Set{"a=0", "given=1", "u=2"}));
  EXPECT_EQ(decorated(code, "Location"), (Set{"m=0", "placed=2", "v=3", "o=0"}));
  EXPECT_EQ(decorated(assembly("a.frag", kUnassigned, {"-g", "-fpreserve-bindings"}), "Binding"),
            (Set{"a=0", "given=1", "u=2", "unused=3"}));
  EXPECT_EQ(decorated(assembly("a.frag", kUnassigned,
                               {"-g", "-ftexture-binding-base", "10", "-fubo-binding-base", "vert",
                                "20"}),
                      "Binding"),
            (Set{"a=10", "given=11", "u=0"}));
}

TEST(Interface, APatchBlockIsMarkedOnItsMembers) {
  const std::string code =
      assembly("a.tesc",
               "#version 320 es\nlayout(vertices = 1) out; struct S { float f; }; patch out B { S "
               "s[2]; } b; void main() { b.s[1].f = 1.0; }");
  EXPECT_THAT(code, ::testing::ContainsRegex("OpMemberDecorate %[0-9]+ 0 Patch"));
  EXPECT_EQ(count(code, "Patch"), 1);
}

TEST(Interface, SamplersCanBeCombinedAway) {
  const std::string code =
      assembly("a.frag",
               "#version 450\nuniform texture2D t; layout(binding = 5) uniform sampler s; out vec4 "
               "o; void main() { o = texture(sampler2D(t, s), vec2(0)); }",
               {"-O0", "-fauto-combined-image-sampler"});
  EXPECT_EQ(decorated(code, "Binding"), std::set<std::string>{"t=0"});
  EXPECT_THAT(code, Not(HasSubstr("OpTypeSampler\n")));
}

TEST(DebugInformation, AddsNamesSourceAndLinesButNoCode) {
  const std::string with = assembly("a.frag", kUnassigned, {"-g"}),
                    without = assembly("a.frag", kUnassigned);
  for (const char* part : {"OpName", "OpString \"a.frag\"", "void main() {", "OpLine"}) {
    EXPECT_THAT(with, HasSubstr(part));
    EXPECT_THAT(without, Not(HasSubstr(part)));
  }
  const auto operations = [](const std::string& code) {
    return std::regex_replace(code.substr(code.find("OpFunction ")),
                              std::regex(" *OpLine.*\n|%\\d+| "), "");
  };
  EXPECT_EQ(operations(with), operations(without));
}

TEST(Assembly, AssemblesToTheSameWords) {
  const std::string source =
      compute_shader(R"(#extension GL_EXT_shader_explicit_arithmetic_types : require
    layout(constant_id = 0) const int N = -2; // "quoted\" text
    void main() { switch (int(src[0]) + N * 2) { case -5: put(1.0 / 0.0 + 0.1 * src[1] + float(0.1hf * float16_t(src[2]))); default: put(uint(double(src[0]) * 0.1lf + -5l * src[1])); } })");
  Words direct = valid_module("a.comp", source, {"-g"}),
        again = assemble(assembly("a.comp", source, {"-g"}), "vulkan1.0");
  ASSERT_EQ(again.size(), direct.size());
  again[2] = direct[2];  // the generator's number
  EXPECT_EQ(again, direct);
}

}  // namespace
}  // namespace shale::test
