// The vk::ext_ attributes, and the headers under <vk/> that are built on them.
#include "support/hlsl.h"

namespace shale::test {
namespace {

constexpr const char* kCooperativeFlags = "-T cs_6_6 -fspv-target-env=vulkan1.3";

TEST(HlslHeaders, SelectorsChooseTheInstructionForTheType) {
  expect_hlsl("#include <vk/opcode_selector.h>\nusing namespace vk::util;",
              R"(const int n = -int(src[0]);
    put(ArithmeticSelector<int>::Div(n, 2)); put(ArithmeticSelector<uint>::Div(uint(n), 2u));
    put(ArithmeticSelector<float>::Negate(ArithmeticSelector<float>::Mul(float2(n, 1), float2(2, 3))));
    put(ConversionSelector<int, float>::Convert<float>(n));
    put(ConversionSelector<float, int>::Convert<int>(n * 0.5f));
    put(ConversionSelector<int, uint>::Convert<uint>(n));)",
              {7}, {minus(3), 0x7FFFFFFC, bits(14), bits(-3), bits(-7), minus(3), minus(7)});
}

TEST(HlslHeaders, CooperativeMatricesBecomeTheirInstructions) {
  if (validator_year() < 2025) GTEST_SKIP() << "this validator has no cooperative matrices";
  const std::string text = hlsl_assembly(R"(#include <vk/khr/cooperative_matrix.h>
    RWStructuredBuffer<int> data; groupshared int tile[256];
    using A = vk::khr::CooperativeMatrixA<int, vk::ScopeSubgroup, 16, 8>;
    using B = vk::khr::CooperativeMatrixB<int, vk::ScopeSubgroup, 8, 16>;
    using C = vk::khr::CooperativeMatrixAccumulator<int, vk::ScopeSubgroup, 16, 16>;
    [numthreads(32, 1, 1)] void main() {
      A a = A::Load<vk::CooperativeMatrixLayoutRowMajorKHR>(data, 0, 8);
      B b = B::Load<vk::CooperativeMatrixLayoutColumnMajorKHR>(vk::GetGroupSharedAddress(tile[0]), 8);
      C c = vk::khr::cooperativeMatrixSaturatingMultiplyAdd(a * 2, b.negate(), C::Splat(1));
      c.Set(c.Get(0) + 1, C::GetLength() - 1);
      (c.cast<float>() / c.cast<float>()).Store<vk::CooperativeMatrixLayoutRowMajorKHR>(data, 0, 16);
    })",
                                         kCooperativeFlags);
  for (const char* part :
       {"OpMemoryModel Logical Vulkan", "OpMatrixTimesScalar", "OpSNegate",
        "OpCooperativeMatrixLengthKHR", "OpConvertSToF", "OpFDiv", "MakePointerVisible",
        "MatrixASignedComponents", "SaturatingAccumulation"})
    EXPECT_THAT(text, HasSubstr(part));
}

TEST(HlslHeaders, WhatIsNotReachedAsksForNothing) {
  EXPECT_THAT(hlsl_assembly(R"(#include <vk/khr/cooperative_matrix.h>
    void unused() { vk::khr::CooperativeMatrixA<float, vk::ScopeSubgroup, 16, 16> a; }
    [numthreads(1, 1, 1)] void main() {})",
                            kCooperativeFlags),
              testing::AllOf(HasSubstr("Logical GLSL450"), Not(HasSubstr("Cooperative"))));
}

TEST(HlslInlineSpirv, TypesAndConstantsMayBeSpelledOut) {
  expect_hlsl(R"([[vk::ext_type_def(5, /* OpTypeInt */ 21)]]
    void define_word([[vk::ext_literal]] int bits, [[vk::ext_literal]] int is_signed);
    [[vk::ext_instruction(/* OpConstant */ 43)]] vk::ext_type<5> word([[vk::ext_literal]] int value);
    [[vk::ext_instruction(/* OpIAdd */ 128)]] uint add(vk::ext_type<5> a, uint b);
    static const vk::ext_type<5> kForty = word(40);)",
              "define_word(32, 1); put(add(kForty, src[0]));", {2}, {42});
  EXPECT_THAT(hlsl_error("[[vk::ext_type_def(1, 20)]] void define(); static vk::ext_type<1> x;"),
              HasSubstr("a call of 'define', and there is none"));
}

TEST(HlslInlineSpirv, ALocalMayHaveAStorageClass) {
  EXPECT_THAT(hlsl_assembly(R"(RWStructuredBuffer<uint> results; [numthreads(1, 1, 1)] void main() {
    [[vk::ext_storage_class(/* Workgroup */ 4)]] uint slot = results[0]; results[1] = slot; })",
                            "-T cs_6_0"),
              testing::ContainsRegex("%slot = OpVariable %.* Workgroup"));
}

}  // namespace
}  // namespace shale::test
