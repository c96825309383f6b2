// The GLSL extensions that bring operators, numeric types or built-in functions.
#include "support/extensions.h"

namespace shale::test {
namespace {

TEST(LongVectors, ConstantExpressionsFold) {
  expect_values(R"(#extension GL_EXT_long_vector : require
    #define V vector<int, 5>
    const V kA = V(1, ivec3(2, 3, 4), 5), kB = max(-kA * 2, -7) << 1;
    const vector<float, 5> kHalves = kA * 0.5;
    const vector<int, 6> kSix = {1, 2, 3, 4, 5, 6};
    void main() {
      int sized[kA[4] + kSix.length()];
      put(sized.length()); put(kB[0]); put(kB[4]); put(kHalves[2]); put(ivec2(kSix).y);
      put(kA == kB); put(any(lessThan(kB, V(-13)))); put(floatBitsToUint(kHalves)[1]);
      vector<uint, 2> pair = uvec2(src[0], 1);
      put(pair.x);
    })",
                {9}, {11, minus(4), minus(14), bits(1.5F), 2, 0, 1, bits(1), 9});
}

TEST(LongVectors, BlocksLayThemOutAsVectorsOfFour) {
  for (const std::string& text : assemblies("a.comp", with_extensions({"EXT_long_vector"}, R"(
    layout(binding = 0, std430) buffer B { float first; vector<float, 5> v[2]; vector<float, 1> last; };
    void main() { v[1] = mix(v[0], normalize(v[1]), first); last[0] = dot(v[0], v[1]); ++v[0][int(first)]; })"))) {
    EXPECT_THAT(text, HasSubstr(" 1 Offset 16"));
    EXPECT_THAT(text, HasSubstr("ArrayStride 32"));
    EXPECT_THAT(text, HasSubstr(" 2 Offset 80"));
    EXPECT_THAT(text, HasSubstr("Normalize"));
  }
}

TEST(LongVectors, TheLengthMayBeSpecialized) {
  for (const std::string& text : assemblies("a.comp", with_extensions({"EXT_long_vector"}, R"(
    layout(constant_id = 0) const uint kLength = 2;
    layout(binding = 0) buffer B { float x; };
    void main() {
      vector<float, kLength> v = vector<float, kLength>(x) + 1.0;
      v[5] = 3.0;
      v += vector<float, kLength>(x, 17.0);
      x = v == v * x ? length(v) : v.length();
    })"))) {
    EXPECT_THAT(text, HasSubstr("OpCompositeConstructReplicateEXT"));
    EXPECT_THAT(text, HasSubstr(" Length "));
    EXPECT_EQ(operands_of(text, "OpCompositeInsert"), "% 17 % 1");
  }
}

TEST(LongVectors, MisuseIsRefused) {
  const std::pair<const char*, const char*> cases[] = {
      {"void main() { vector<float, 0> v; }", "must be between 1 and"},
      {"void main() { vector<float, 5> v; v[5] = 1; }", "out of range"},
      {"void main() { vector<float, 5> v; v + vec4(0); }", "cannot be applied"},
      {"void main() { vector<float, 5> v; vector<float, 6> w; max(v, w); }", "no overload"},
      {"void main() { vector<float, 5>(vec4(0)); }", "needs 5 components"},
      {"layout(constant_id = 0) const int n = 5; layout(binding = 0) buffer B { vector<int, n> v; "
       "}; void main() {}",
       "has no layout"}};
  for (const auto& [text, message] : cases)
    expect_refusal("a.comp", with_extensions({"EXT_long_vector"}, text), message);
}

TEST(MicroscalingFloats, ConstantsPackAndWiden) {
  expect_values(R"(#extension GL_EXT_float_e3m2 : require
    #extension GL_EXT_float_ue8m0 : require
    #extension GL_EXT_float_mxint8 : require
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    void main() {
      const u8vec3 packed = packFloat4xfe3m2EXT(fe3m2vec4(1, -28, 0.0625, 2));
      put(uint(packed.x)); put(uint(packed.y)); put(uint(packed.z));
      put(float(unpackFloat4xfe3m2EXT(packed).y)); put(float(5.0fue8m0)); put(float(floatmxint8_t(0.26)));
    })",
                {}, {0xCC, 0x1F, 0x40, bits(-28), bits(4), bits(17.0F / 64)});
  expect_refusal(
      "a.comp", with_extensions({"EXT_float_e2m3"}, "void main() { float x = 1; floate2m3_t(x); }"),
      "only a constant converts");
}

TEST(VendorFunctions, TheMiddleOfThreeAndCasts) {
  expect_values(R"(#extension GL_AMD_shader_trinary_minmax : require
    #extension GL_NV_explicit_typecast : require
    void main() {
      uint i = 0;
      put(mid3(src[i++], src[i++], src[i++])); put(i);
      put(mid3(src[1], src[2], src[0])); put(mid3(src[2], src[0], src[1]));
      put(min3(-(int)src[0], 0, 4)); put(max3((float)src[2] / 2, 1.0, 2.0)); put(((uvec2)src[1]).y);
    })",
                {9, 2, 5}, {5, 3, 5, 5, minus(9), bits(2.5F), 2});
}

TEST(VendorFunctions, GroupOperationsNeedOnlyTheirOwnCapability) {
  for (const std::string& text : assemblies(
           "a.comp", with_extensions({"AMD_shader_ballot", "NV_shader_subgroup_partitioned",
                                      "INTEL_shader_integer_functions2", "EXT_split_barrier"},
                                     R"(
    layout(binding = 0) buffer B { uint u; int i; };
    void main() {
      controlBarrierArrive();
      u = subgroupPartitionedExclusiveMaxNV(u, subgroupPartitionNV(i)) + absoluteDifference(i, 7);
      controlBarrierWait();
      i = minInvocationsInclusiveScanNonUniformAMD(writeInvocationAMD(i, 8, 9));
    })"))) {
    EXPECT_THAT(operands_of(text, "OpGroupNonUniformUMax"),
                HasSubstr("3 PartitionedExclusiveScan"));
    EXPECT_EQ(operands_of(text, "OpGroupSMinNonUniformAMD"), "% 3 InclusiveScan %");
    EXPECT_EQ(operands_of(text, "OpExtInst "), "% % 3 % 8 9");
    EXPECT_EQ(operands_of(text, "OpAbsISubINTEL"), "% % 7");
    EXPECT_EQ(operands_of(text, "OpControlBarrierArrive"), "2 2 260");
    EXPECT_EQ(operands_of(text, "OpControlBarrierWait"), "2 2 258");
    EXPECT_THAT(text, Not(HasSubstr("GroupNonUniformArithmetic")));
  }
}

TEST(HitObjects, EachQueryFollowsItsRecord) {
  for (const std::string& text :
       assemblies("a.rgen", with_extensions({"EXT_ray_tracing", "EXT_shader_invocation_reorder",
                                             "NV_ray_tracing_motion_blur"},
                                            R"(
    layout(binding = 0) uniform accelerationStructureEXT world;
    layout(binding = 1) buffer B { uint kinds[2]; };
    layout(location = 3) rayPayloadEXT vec3 light;
    layout(location = 3) hitObjectAttributeEXT vec2 place;
    uint kind(hitObjectEXT hit) { return hitObjectGetHitKindEXT(hit); }
    void main() {
      hitObjectEXT hit;
      hitObjectTraceRayMotionEXT(hit, world, 1, 2, 3, 4, 5, vec3(0), 6, vec3(1), 7, 8, 3);
      kinds[0] = kind(hit);
      hitObjectGetAttributesEXT(hit, 3);
      hitObjectReorderExecuteEXT(hit, 11, 12, 3);
      hitObjectRecordEmptyEXT(hit);
      kinds[1] = kind(hit);
    })"))) {
    EXPECT_EQ(operands_of(text, "OpHitObjectTraceRayMotionEXT"), "% % 1 2 3 4 5 % 6 % 7 8 %");
    EXPECT_EQ(operands_of(text, "OpHitObjectReorderExecuteShaderEXT"), "% % 11 12");
    EXPECT_EQ(count(text, "OpHitObjectGetHitKindEXT"), 2U);
    EXPECT_THAT(text, HasSubstr("OpHitObjectGetAttributesEXT"));
    EXPECT_THAT(text, HasSubstr("RayTracingMotionBlurNV"));
  }
}

TEST(Abort, EndsTheInvocationWithItsMessage) {
  for (const std::string& text : assemblies("a.comp", with_extensions({"EXT_abort"}, R"(
    layout(binding = 0) buffer B { uint u; vec2 v; };
    void fail() { abortEXT("bad %u", u, v, true); }
    void main() { if (u > 3) { fail(); u = 1234; } })"))) {
    // The two words spell "bad " and "%u".
    EXPECT_EQ(operands_of(text, "OpConstantDataKHR"), "% 543449442 29989");
    EXPECT_THAT(text, HasSubstr(" 3 Offset 20"));
    EXPECT_THAT(text, HasSubstr("OpAbortKHR"));
  }
}

TEST(WideIndices, ReachPastFourGibibytes) {
  for (const std::string& text : assemblies(
           "a.comp", with_extensions({"EXT_shader_64bit_indexing", "ARB_gpu_shader_int64"}, R"(
    #pragma shader_64bit_indexing
    #pragma promote_uint32_indices
    layout(binding = 0) buffer B { uint at; int64_t data[]; };
    void main() { data[5000000000ul] = data[at] + data.length64(); })"))) {
    EXPECT_THAT(text, HasSubstr(" 5000000000\n"));
    EXPECT_EQ(count(text, "Shader64BitIndexingEXT"), 2U);
    EXPECT_EQ(count(text, "Convert"), 1U);
  }
}

TEST(ExtensionRules, WhatGlslangRefusesIsRefused) {
  const std::pair<const char*, const char*> cases[] = {
      {"bool b = bool(bfloat16_t(1));", "does not convert to or from 'bool'"},
      {"int a[1][3] = {{}};", "only a whole initializer can be empty"},
      {R"(debugPrintfEXT("\xZ");)", "starts no escape sequence"},
      {"[[dependency_length(0)]] for (;;) {}", "too small"},
      {"controlBarrierWait(2, 2, gl_StorageSemanticsShared, gl_SemanticsRelease);",
       "cannot release"}};
  for (const auto& [statement, message] : cases) {
    const Compiled compiled =
        compile("a.comp",
                with_extensions({"EXT_bfloat16", "EXT_null_initializer", "EXT_debug_printf",
                                 "EXT_control_flow_attributes", "EXT_split_barrier",
                                 "KHR_memory_scope_semantics"},
                                std::string("void main() {") + statement + '}'),
                {"--rules=vulkan", "--target-env=vulkan1.3"});
    EXPECT_FALSE(compiled.succeeded) << statement;
    EXPECT_THAT(compiled.messages, HasSubstr(message));
  }
}

TEST(GlslMarks, NonuniformPassesThroughResultsAndOperators) {
  for (const char* index :
       {"pick(k)", "j++", "--j", "j > 0 ? 1 : twice(k)", "int(j > 0 && twice(k) > 3)"}) {
    SCOPED_TRACE(index);
    for (const std::string& text :
         assemblies("a.frag", with_extensions({"EXT_nonuniform_qualifier"}, std::string(R"(
      layout(binding = 0) uniform sampler2D textures[];
      layout(location = 0) flat in int k;
      layout(location = 0) out vec4 colour;
      nonuniformEXT int pick(int a);
      int twice(int a) { return a * 2; }
      void main() { nonuniformEXT int j = k; colour = textureLod(textures[)") + index +
                                                                                R"(], vec2(0), 0); }
      int pick(int a) { return a + 1; })")))
      EXPECT_THAT(text, HasSubstr("SampledImageArrayNonUniformIndexing"));
  }
}

TEST(GlslMarks, AReferenceKeepsItsQualifiers) {
  for (const char* reading :
       {"uint peek(volatile Flag f) { return f.ready; }",
        "uint peek(coherent Flag f) { return f[1].ready; }",
        "uint peek(Flag f) { volatile Flag own[1] = {f}; return own[0].ready; }",
        "volatile Flag kept; uint peek(Flag f) { kept = f; return kept.ready; }"}) {
    SCOPED_TRACE(reading);
    const std::vector<std::string> texts = assemblies(
        "a.comp",
        with_extensions({"EXT_buffer_reference2"},
                        std::string(R"(
      layout(buffer_reference) buffer Flag { uint ready; };
      layout(push_constant) uniform P { Flag flag; };
      layout(binding = 0) buffer O { uint result; };)") +
                            reading + "void main() { result = peek(flag) - peek(flag); }"));
    for (size_t i = 1; i < texts.size(); ++i) EXPECT_EQ(count(texts[i], "Volatile|Aligned"), 2U);
  }
}

}  // namespace
}  // namespace shale::test
