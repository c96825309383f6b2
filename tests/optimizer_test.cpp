// What the optimizer removes and what it must leave. Other tests check the values that its output
// computes.
#include "support/expectations.h"

namespace shale::test {
namespace {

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

TEST(Optimizer, FastMathSparesWhatIsPrecise) {
  const std::string code = optimized(
      "void main() { float x = uintBitsToFloat(src[0]), y = uintBitsToFloat(src[1]); put(x * 0.0); "
      "put(x / 4.0); "
      "put(x + 1.0 + 2.0); precise float z = y - y; put(z); }",
      {"-ffast-math"});
  EXPECT_EQ(count(code, "OpFDiv"), 0);
  EXPECT_EQ(count(code, "OpFMul"), 1);
  EXPECT_EQ(count(code, "OpFAdd"), 1);
  EXPECT_EQ(count(code, "OpFSub"), 1);
}

TEST(Optimizer, FindsConstantsThroughLoopsAndBranches) {
  const std::string text = R"(void main() {
    uint k = 3u, sum = 0u;
    for (uint i = 0u; i < src[0]; i++) { if (k != 3u) { k = src[i]; put(9); } sum += k; }
    bool big = sum > 5u;
    if (big) { put(sum); if (!big) put(8); if (big) put(k * 2u); }
  })";
  expect_values(text, {4}, {12, 6});
  EXPECT_EQ(count(optimized(text), "OpIMul"), 0);
  EXPECT_EQ(count(optimized(text), "OpPhi"), 2);
}

TEST(Optimizer, SelectsOnlyWhereThatIsCheapAndSafe) {
  const auto branches = [](const std::string& statement) {
    return count(
        optimized("void main() { uint x = src[0], y = src[1]; " + statement + " put(x); }"),
        "OpBranchConditional");
  };
  EXPECT_EQ(branches("if (y > 2u) x = x * y + 1u; else x ^= 5u;"), 0);
  EXPECT_EQ(branches("if (y != 0u) x /= y;"), 1);
  EXPECT_EQ(branches("if (y < 9u) x = src[y];"), 1);
  EXPECT_EQ(branches("[[dont_flatten]] if (y > 2u) x++;"), 1);
  const std::string costly =
      "if (y > 2u) x = uint(findMSB(floatBitsToUint(sin(cos(exp(tan(sqrt(float(x)))))))));";
  EXPECT_EQ(branches(costly), 1);
  EXPECT_EQ(branches("[[flatten]] " + costly), 0);
}

TEST(Optimizer, EarlyReturnsNeedNoSwitch) {
  const std::string text = R"(
    uint grade(uint x) { if (x == 0u) return src[3]; put(x); if (x > 5u) return 7u; put(1); return x; }
    bool holds(uint x) { for (uint i = 0u; i < src[0]; i++) { if (src[i] == x) return true; } return false; }
    void main() { put(grade(src[1])); put(grade(src[2])); put(holds(9u)); put(holds(8u)); })";
  expect_values(text, {3, 0, 9, 4}, {4, 9, 7, 1, 0});
  EXPECT_THAT(optimized(text), Not(HasSubstr("OpSwitch")));
}

TEST(Optimizer, DropsComponentsThatNothingReads) {
  const std::string text = R"(void main() {
    vec3 v = vec3(src[0], sin(float(src[1])), 1.0);
    for (uint i = 0u; i < src[2]; i++) v = v * vec3(2.0, cos(float(i)), 3.0) + v.zyx;
    put(v.x);
  })";
  expect_values(text, {1, 5, 2}, floats({10}));
  EXPECT_EQ(count(optimized(text), " Sin ") + count(optimized(text), " Cos "), 0);
}

TEST(Optimizer, AssemblesAVectorInOneStep) {
  const std::string code = assembly("a.frag", R"(#version 450
    layout(location = 0) in vec4 a; layout(location = 0) out vec4 o;
    void main() { vec4 t; t.xy = a.wz; t.z = a.x; t.w = 1.0; o.rgb = t.yxz; o.rgb = o.bgr; o.a = t.w; })");
  EXPECT_EQ(count(code, "OpVectorShuffle") + count(code, "OpComposite"), 1);
  EXPECT_EQ(count(code, "OpLoad"), 1);
  EXPECT_EQ(count(code, "OpStore"), 1);
}

TEST(Optimizer, HoistsOnlyWithoutRaisingRegisterPressure) {
  const auto is_hoisted = [](const std::string& after) {
    const std::string code = optimized(
        "void main() { uint a = src[0], b = src[1]; for (uint i = 0u; i < src[2]; i++) dst[i] = a "
        "* b; " +
        after + "}");
    return code.find("OpIMul") < code.find("OpLoopMerge");
  };
  EXPECT_TRUE(is_hoisted(""));
  EXPECT_FALSE(is_hoisted("put(a); put(b);"));
}

TEST(Optimizer, ForSizeKeepsHintsAndOneCopy) {
  const std::string text = R"(
    uint mixed(uint h) { h ^= h >> 16; h *= 0x7FEB352Du; h ^= h >> 15; h *= 0x846CA68Bu; h ^= h >> 16; h += h << 3; h ^= h >> 11; h += h << 15; return h; }
    void main() { [[unroll]] for (int i = 0; i < 9; i++) dst[i] = mixed(mixed(src[i])) ^ mixed(mixed(dst[i])); })";
  const std::string small = optimized(text, {"-Os"});
  EXPECT_EQ(count(small, "OpFunctionCall"), 4);
  EXPECT_EQ(count(small, " Unroll\n"), 1);
  EXPECT_EQ(count(optimized(text), "OpFunctionCall") + count(optimized(text), "OpLoopMerge"), 0);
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
