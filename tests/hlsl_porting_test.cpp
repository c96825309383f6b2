// Behaviour of `dxc -spirv` that real shaders rely on, although the language does not promise it.
#include "support/hlsl.h"

namespace shale::test {
namespace {

// SPIR-V's columns are HLSL's rows, so ColMajor puts the elements of an HLSL row side by side.
TEST(HlslPorting, AMatrixAtAnAddressIsStoredByRows) {
  for (const char* read :
       {"vk::RawBufferLoad<float4x4>(address)", "vk::RawBufferLoad<Pair>(address)[1]",
        "vk::BufferPointer<float4x4>(address).Get()"}) {
    const std::string source = formatted(
        "uint64_t address; typedef float4x4 Pair[2]; float4 main() : SV_Target {{ return {}[1]; }}",
        read);
    EXPECT_THAT(hlsl_assembly(source, "-T ps_6_6 -fspv-target-env=vulkan1.2 -Zpc"),
                ::testing::AllOf(HasSubstr("ColMajor"), Not(HasSubstr("RowMajor"))))
        << read;
  }
}

TEST(HlslPorting, AMatrixInAStructAtAnAddressKeepsItsOrder) {
  EXPECT_THAT(hlsl_assembly(R"(uint64_t address; struct Node { float4x4 world; };
    float4 main() : SV_Target { return vk::RawBufferLoad<Node>(address).world[1]; })",
                            "-T ps_6_6 -fspv-target-env=vulkan1.2"),
              ::testing::AllOf(HasSubstr("RowMajor"), Not(HasSubstr("ColMajor"))));
}

TEST(HlslPorting, AQuadIsASquareInEveryShaderModel) {
  const std::string source = R"([[vk::binding(0)]] RWStructuredBuffer<uint> src;
    [[vk::binding(1)]] RWStructuredBuffer<uint> dst;
    [numthreads(WIDTH, 8 / WIDTH, 1)] void main(uint i : SV_GroupIndex) {
      dst[i] = QuadReadAcrossY(src[0] + i);
    })";
  const auto vertical_neighbours = [&](const char* width) {
    const Words module =
        valid_module("test.hlsl", source, {"-T", "cs_6_0", "-fspv-target-env=vulkan1.2", width});
    return run_on_executor(module, {{10}, 8});
  };
  EXPECT_EQ(vertical_neighbours("-DWIDTH=4"), (Words{14, 15, 16, 17, 10, 11, 12, 13}));
  EXPECT_EQ(vertical_neighbours("-DWIDTH=2"), (Words{12, 13, 10, 11, 16, 17, 14, 15}));
  EXPECT_THAT(hlsl_assembly(source, "-T cs_6_0 -fspv-target-env=vulkan1.2 -DWIDTH=2"),
              Not(HasSubstr("Derivative")));
}

TEST(HlslPorting, CodeThatCannotRunMayIndexPastAnArray) {
  expect_hlsl(R"(static const int kCount = 2;
    template <int N> uint last(uint a[2]) { if (N <= 2) return a[1]; else return a[N]; }
    uint first(uint a[2]) { return a[0]; return a[2]; })",
              R"(uint a[kCount] = {src[0], src[1]};
    if (kCount > 2) a[2] = 9; else put(a[0]);
    while (kCount > 2) put(a[2]);
    put(kCount > 2 ? a[2] : 7);
    put(kCount > 2 && a[-1] > 0);
    put(last<2>(a) + first(a));)",
              {3, 4}, {3, 7, 0, 7});
}

TEST(HlslPorting, CodeThatCanRunMayNotIndexPastAnArray) {
  for (const char* statement : {"x = a[2];", "a[2] = x;", "if (x > 0) x = a[2];",
                                "if (true) x = a[2];", "if (false) x = 1; else x = a[2];",
                                "do x = a[2]; while (false);", "x = x > 0 ? a[2] : 0;"}) {
    EXPECT_THAT(hlsl_error(formatted(
                    "float main(float x : X) : SV_Target {{ float a[2] = {{1, 2}}; {} return x; }}",
                    statement)),
                HasSubstr("the index 2 is outside of 'float[2]'"))
        << statement;
  }
}

TEST(HlslPorting, BitScansConvertFloatsToIntegers) {
  expect_hlsl("", R"(float x = src[0] + 0.75;
    put(countbits(x)); put(firstbithigh(x)); put(firstbitlow(float2(1, x)).y);
    put(reversebits(x)); put(countbits(-x));)",
              {6}, {2, 2, 1, 0x60000000, 30});
}

TEST(HlslPorting, ACompoundAssignmentReadsItsOperandBeforeItsIndex) {
  expect_hlsl("", "uint a[2] = {0, 0}, i = src[0]; a[i++] += i; put(a[1]); put(i);", {1}, {1, 2});
}

}  // namespace
}  // namespace shale::test
