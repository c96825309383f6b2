// What the optimizer removes and what it must leave. The other tests check its values.
#include "support/expectations.h"

namespace shale::test {
namespace {

std::string optimized(const std::string& text) {
  return assembly("test.comp", compute_shader(text), {"--target-env=vulkan1.1", "-w"});
}

TEST(Optimizer, InlinesFoldsAndPromotes) {
  const std::string code = optimized(R"(struct S { uint a[2]; vec2 b; };
    uint pick(S s, int i) { if (i > 5) return 0u; return s.a[i] + uint(s.b.y); }
    void main() { S s; s.a[1] = 40u; s.b = vec2(1, 2); int i = 1; put(pick(s, i)); })");
  EXPECT_THAT(code, ::testing::ContainsRegex("OpConstant %[0-9]+ 42\n"));
  for (const char* gone : {"OpFunctionCall", "OpLoad", "OpBranch", " Function\n", "Private"})
    EXPECT_THAT(code, Not(HasSubstr(gone)));
}

TEST(Optimizer, MergesEqualValuesAndUniformLoads) {
  const std::string code = optimized(
      "layout(binding = 2) uniform U { float u; }; void main() { put(sin(u)); if (u > 0.0) "
      "put(sin(u)); }");
  EXPECT_EQ(count(code, " Sin "), 1);
  EXPECT_EQ(count(code, "OpLoad"), 1);
}

TEST(Optimizer, UnrollsMarkedLoopsUntilTheirArraysGo) {
  const std::string code = optimized(R"(void main() {
    uint a[4];
    [[unroll]] for (int i = 0; i < 4; i++) a[i] = src[i];
    [[unroll]] for (int i = 0; i < 4; i++) [[unroll]] for (int j = i; j > 0; j--) put(a[j]);
  })");
  EXPECT_THAT(code, Not(HasSubstr("OpLoopMerge")));
  EXPECT_THAT(code, Not(HasSubstr(" Function\n")));
  EXPECT_EQ(count(code, "OpStore"), 6);
}

TEST(Optimizer, LeavesOtherLoopsWithTheirHints) {
  const std::string code = optimized(R"(layout(constant_id = 0) const int N = 2;
    void main() {
      [[unroll]] for (int i = 0; i < N; i++) put(i);
      [[unroll]] for (int i = 0; i < 100000000; i++) dst[i] = 1u;
      [[dont_unroll]] for (int i = 0; i < 2; i++) put(i);
    })");
  EXPECT_EQ(count(code, " Unroll\n"), 2);
  EXPECT_EQ(count(code, " DontUnroll\n"), 1);
}

TEST(Optimizer, RemovesLoopsAndArraysThatAffectNothing) {
  const std::string code = optimized(
      "void main() { uint a[8], sum = 0u; for (uint i = 0u; i < src[0]; i++) { a[i] = i; sum += "
      "a[src[i]]; } put(1); }");
  EXPECT_THAT(code, Not(HasSubstr("OpLoopMerge")));
  EXPECT_EQ(count(code, "OpStore"), 1);
}

TEST(Optimizer, KeepsALoopThatWaitsOnCoherentMemory) {
  EXPECT_THAT(optimized("layout(binding = 2) coherent buffer F { uint ready; }; void main() { "
                        "while (ready == 0u) {} put(1); }"),
              HasSubstr("OpLoopMerge"));
}

TEST(Optimizer, LeavesFloatArithmeticAsWritten) {
  const std::string code = optimized(
      "void main() { float x = uintBitsToFloat(src[0]); put(x * 0.0); put(x + 0.0); put(x - x); "
      "put(x / 3.0); put(x + 1.0 + 2.0); }");
  EXPECT_EQ(count(code, "OpFMul") + count(code, "OpFSub") + count(code, "OpFDiv"), 3);
  EXPECT_EQ(count(code, "OpFAdd"), 3);
}

TEST(Optimizer, DoesNotChooseAnUndefinedValue) {
  const std::string code = optimized(
      "void main() { int zero = 0, far = 40; float negative = -2.0; put(7 / zero); put(1 << far); "
      "put(uint(negative)); }");
  for (const char* kept : {"OpSDiv", "OpShiftLeftLogical", "OpConvertFToU"})
    EXPECT_THAT(code, HasSubstr(kept));
}

TEST(Optimizer, KeepsConvergentOperationsApart) {
  EXPECT_EQ(count(optimized("#extension GL_KHR_shader_subgroup_vote : require\nvoid main() { bool "
                            "b = src[0] > 0u; put(subgroupAll(b)); if (b) put(subgroupAll(b)); }"),
                  "OpGroupNonUniformAll"),
            2);
}

TEST(Precise, ReachesWhatContributesAndNothingElse) {
  for (const char* level : {"-O0", "-O"}) {
    const std::string code = assembly("test.comp", compute_shader(R"(
      void product(float a, out float b) { b = a * 3.0; }
      float sum(float a) { return a + 1.0; }
      void main() { float x = uintBitsToFloat(src[0]), y; product(x, y); precise float z = sum(y); put(z); put(x * 5.0 - 2.0); })"),
                                      {level});
    EXPECT_EQ(count(code, "NoContraction"), 2) << level;
  }
}

}  // namespace
}  // namespace shale::test
