// Marks such as volatile, invariant and non-uniform that reach the optimizer indirectly: through
// inline SPIR-V, through pointers that are used as values, or through control flow.
#include "support/sweep.h"

namespace shale::test::sweep {
namespace {

TEST(InlineMarks, KeepAWait) {
  for (const char* decoration : {"21", "23"}) {  // Volatile, Coherent
    for (const char* block : {"buffer Flag { spirv_decorate($D) int ready; };",
                              "spirv_decorate($D) buffer Flag { int ready; };"}) {
      const std::string glsl =
          "#version 460\n#extension GL_EXT_spirv_intrinsics : require\nlayout(binding = 0) " +
          fill(block, "$D", decoration) + "void main() { while (ready == 0) {} }";
      EXPECT_EQ(Listing(build("a.comp", glsl, "-O")).count(Op::LoopMerge), 1U) << glsl;
    }
    for (const char* buffer :
         {"struct S { [[vk::ext_decorate($D)]] uint ready; }; RWStructuredBuffer<S> b;",
          "struct S { uint ready; }; [[vk::ext_decorate($D)]] RWStructuredBuffer<S> b;"}) {
      const std::string hlsl = fill(buffer, "$D", decoration) +
                               "[numthreads(1, 1, 1)] void main() { while (b[0].ready == 0) {} }";
      EXPECT_EQ(Listing(build("a.hlsl", hlsl, "-spirv -T cs_6_0")).count(Op::LoopMerge), 1U)
          << hlsl;
    }
  }
}

TEST(ReadMarks, AVolatileLocalReferenceKeepsItsWait) {
  const std::vector<Words> from_glslc = compile_with_glslc({R"(#version 460
#extension GL_EXT_buffer_reference2 : require
layout(buffer_reference) buffer Flag { uint ready; };
layout(push_constant) uniform Addresses { Flag flags; };
void main() { volatile Flag each = flags; while (each[1].ready == 0u) {} })"});
  ASSERT_FALSE(from_glslc[0].empty());
  EXPECT_EQ(Listing(optimize(from_glslc[0])).count(Op::LoopMerge), 1U);
}

TEST(InlineMarks, ARoundingModeStopsFolding) {
  const Listing glsl(build("a.comp", R"(#version 460
#extension GL_EXT_spirv_intrinsics : require
spirv_execution_mode(capabilities = [4468], 4463, 32);  // RoundingModeRTZ
layout(binding = 0) buffer B { float third; };
void main() { float x = 0.0; x += 1.0; third = x / 3.0; })",
                           "-O --target-env=vulkan1.2"));
  EXPECT_EQ(glsl.count(Op::FDiv), 1U);
  const Listing hlsl(build("a.hlsl", R"(RWStructuredBuffer<float> third;
[numthreads(1, 1, 1)] void main() {
  vk::ext_execution_mode(4463, 32);
  float x = 0;
  x += 1;
  third[0] = x / 3;
})",
                           "-spirv -T cs_6_0 -fspv-target-env=vulkan1.2"));
  EXPECT_EQ(hlsl.count(Op::FDiv), 1U);
}

TEST(InvariantMarks, ProtectConditionsAndIndicesFromFastMath) {
  const auto divisions = [](const char* body) {
    const std::string glsl = fill(R"(#version 460
layout(location = 0) in float x;
layout(location = 0) invariant out float fixed_value;
layout(location = 1) out float free_value;
void set() { fixed_value = 1.0; }
float pick() { if (x / 3.0 > 1.0) return 1.0; return 2.0; }
void main() { fixed_value = 0.0; free_value = 0.0; $BODY })",
                                  "$BODY", body);
    return Listing(build("a.vert", glsl, "-O -ffast-math")).count(Op::FDiv);
  };
  for (const char* body :
       {"if (x / 3.0 > 1.0) fixed_value = 1.0;", "if (x / 3.0 > 1.0) set();",
        "if (x / 3.0 > 1.0) return; fixed_value = 1.0;", "fixed_value = pick();",
        "float t = 0.0; if (x / 3.0 > 1.0) t = 1.0; fixed_value = t;",
        "float t = x; for (;;) { if (t / 3.0 > 9.0) break; t += 1.0; } fixed_value = t;",
        "float a[2] = {0.0, 0.0}; a[int(x / 3.0)] = 1.0; fixed_value = a[1];"})
    EXPECT_EQ(divisions(body), 1U) << body;
  EXPECT_EQ(divisions("if (x / 3.0 > 1.0) free_value = 1.0;"), 0U);
}

TEST(StaticUse, ADeadWriteOfADistanceKeepsItsCapability) {
  const auto listing = [](const std::string& output) {
    return build("a.vert", "#version 460\nvoid main() { if (false) " + output + "[0] = 1.0; }",
                 "-O");
  };
  const Listing clips(listing("gl_ClipDistance")), culls(listing("gl_CullDistance"));
  EXPECT_TRUE(clips.declares(spv::Capability::ClipDistance));
  EXPECT_FALSE(clips.declares(spv::Capability::CullDistance));
  EXPECT_TRUE(culls.declares(spv::Capability::CullDistance));
  EXPECT_FALSE(culls.declares(spv::Capability::ClipDistance));
}

Words module_with_buffers(const char* decoration, const char* body) {
  const std::string text = R"(OpCapability Shader
OpCapability VariablePointers
OpCapability ShaderNonUniform
OpCapability StorageBufferArrayNonUniformIndexing
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %lane %all
OpExecutionMode %main LocalSize 4 1 1
OpDecorate %lane BuiltIn LocalInvocationIndex
OpDecorate %all DescriptorSet 0
OpDecorate %all Binding 0
OpDecorate %B Block
OpMemberDecorate %B 0 Offset 0
OpDecorate $DECORATION
%void = OpTypeVoid
%signature = OpTypeFunction %void
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%zero = OpConstant %uint 0
%one = OpConstant %uint 1
%four = OpConstant %uint 4
%B = OpTypeStruct %uint
%Bs = OpTypeArray %B %four
%to_input = OpTypePointer Input %uint
%to_Bs = OpTypePointer StorageBuffer %Bs
%to_uint = OpTypePointer StorageBuffer %uint
%takes_two = OpTypeFunction %void %to_uint %uint
%lane = OpVariable %to_input Input
%all = OpVariable %to_Bs StorageBuffer
%put = OpFunction %void None %takes_two
%place = OpFunctionParameter %to_uint
%number = OpFunctionParameter %uint
%put_start = OpLabel
OpStore %place %number
OpReturn
OpFunctionEnd
%main = OpFunction %void None %signature
%start = OpLabel
%index = OpLoad %uint %lane
%first = OpAccessChain %to_uint %all %zero %zero
%second = OpAccessChain %to_uint %all %one %zero
$BODY
OpReturn
OpFunctionEnd)";
  return assemble(fill(fill(text, "$DECORATION", decoration), "$BODY", body), "vulkan1.2");
}

// Whether the given operand of the module's only store has the decoration.
bool stores_with(const Words& words, u32 operand, spv::Decoration kind) {
  const Listing module(words);
  EXPECT_EQ(module.count(Op::Store), 1U);
  return std::ranges::any_of(module.all(), [&](const spirv::Instruction& inst) {
    return inst.op == Op::Store && module.has(kind, inst[operand]);
  });
}

TEST(NonUniformMarks, AreReadFromAChosenPointerAndAParameter) {
  const Words chosen = module_with_buffers("%chosen NonUniform", R"(
%is_first = OpIEqual %bool %index %zero
%chosen = OpSelect %to_uint %is_first %first %second
OpStore %chosen %one)");
  const Words passed = module_with_buffers("%place NonUniform", R"(
%own = OpAccessChain %to_uint %all %index %zero
%call = OpFunctionCall %void %put %own %one)");
  for (const char* level : {"-O0", "-O"}) {
    EXPECT_TRUE(stores_with(optimize(chosen, level), 0, spv::Decoration::NonUniform)) << level;
    EXPECT_TRUE(stores_with(optimize(passed, level), 0, spv::Decoration::NonUniform)) << level;
  }
}

TEST(RelaxedMarks, ARelaxedLoadDoesNotStandInForAFullOne) {
  const Words input = module_with_buffers("%relaxed RelaxedPrecision", R"(
%relaxed = OpLoad %uint %first
%full = OpLoad %uint %first
OpStore %second %full)");
  EXPECT_FALSE(stores_with(optimize(input), 1, spv::Decoration::RelaxedPrecision));
}

TEST(SpecializationConstants, WidenWithoutASignBeforeSpirv14) {
  const std::string glsl = R"(#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(constant_id = 0) const uint16_t kCount = 40000us;
const uint kWide = uint(kCount);
shared uint tile[kWide / 10000u];
layout(binding = 0) buffer B { uint result; };
void main() { tile[result] = 1u; result = tile[0] + kWide; })";
  const Words frozen =
      optimize(build("a.comp", glsl, "-O --target-env=vulkan1.1"), "-O --specialize 0=40001");
  const Listing module(frozen);
  EXPECT_TRUE(std::ranges::any_of(module.all(), [](const spirv::Instruction& inst) {
    return inst.op == Op::Constant && inst[0] == 40001;
  }));
}

}  // namespace
}  // namespace shale::test::sweep
