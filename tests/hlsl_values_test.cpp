// Corners of HLSL where the value is easy to get wrong. The expected values are those that DXC
// computes when it compiles to DXIL.
#include "support/hlsl.h"

namespace shale::test {
namespace {

TEST(HlslValues, OnlyTwoLsGiveALiteral64BitsBefore202x) {
  const std::string body =
      R"(put(sizeof(1L)); put(sizeof(1UL)); put(sizeof(1LL)); put(sizeof(1ull));
    put(uint(0xFF00L >> 40)); put(-1L < 0); put(-0x1L < 0); put(uint(1UL << src[0]));)";
  expect_hlsl("", body, {33}, {4, 4, 8, 8, 255, 1, 0, 2});
  expect_hlsl("", body, {33}, {8, 8, 8, 8, 0, 1, 1, 0}, {"-HV", "202x"});
}

TEST(HlslValues, ALiteralThatIsShiftedByAVariableHas32Bits) {
  expect_hlsl("", "int i = src[0]; put(0x80000000 >> i); put(0x80000000 >> src[0]);", {4},
              {0xF8000000, 0x08000000});
}

TEST(HlslValues, AnUnsignedOperandMakesAWiderOneUnsigned) {
  expect_hlsl("",
              "int64_t wide = -int(src[0]); put(wide < src[0]); put(uint((wide / src[0]) >> 62));",
              {2}, {0, 1});
}

TEST(HlslValues, AnAssignmentHasTheValueThatTheBitFieldHolds) {
  expect_hlsl("struct S { uint low : 3; int sign : 4; int : 0; int next : 2; };",
              R"(S s = (S)0; s.low = src[0]; s.sign = 7;
    put(++s.low); put(s.low--); put(s.sign += 2); put(s.low = 13); put(s.sign = s.low = 14);
    put(--s.next); put(sizeof(S));)",
              {7}, {0, 0, minus(7), 5, 6, minus(1), 12});
}

TEST(HlslValues, ACastTakesBitFieldsByTheirWords) {
  expect_hlsl(
      "struct S { uint low : 4; uint high : 4; }; struct Pair { S s; float f; }; struct Word { "
      "uint w; };",
      R"(S s = (S)src[0]; put(s.low); put(s.high); S listed = {1, 2}; put((uint)listed);
    put(((Word)listed).w); Pair p = (Pair)uint2(0x76, 9); put(p.s.high); put(p.f);
    uint fields[2] = {listed}; put(fields[1]); put(((uint2)listed).y);)",
      {0x35}, {5, 3, 0x21, 0x21, 7, bits(9), 2, 0x21});
}

TEST(HlslValues, AnEnumTakesTheTypeOfTheOtherOperand) {
  expect_hlsl("enum E : uint { Five = 5 };", "int i = -int(src[0]); put(Five > i); put(i / Five);",
              {7}, {1, minus(1)});
}

TEST(HlslValues, AnIntrinsicWinsOverAllButMethodsAndQualifiedNames) {
  expect_hlsl(
      R"(float max(float a, float b) { return 9; } namespace own { float abs(float a) { return 8; } }
    struct S { float pad; float min(float a, float b) { return 7; } float f() { return min(1, 2); } };
    float max(S s) { return 6; })",
      "S s = {0}; put(max(1.0f, 2.0f)); put(own::abs(1)); put(s.f()); put(max(s));", {0},
      {bits(2), bits(8), bits(7), bits(6)});
}

TEST(HlslValues, ArraysOfTheSameScalarsConvertAndMayBeWrittenThroughACast) {
  expect_hlsl("struct Row { float2 v; }; void fill(out Row r) { r.v = float2(7, 8); }",
              R"(float2 plain[2] = {1, 2, 3, src[0]}; Row rows[2] = plain; put(rows[1].v);
    float flat[4] = {5, 6, 0, 0}; (float[4])rows = flat; put(rows[0].v);
    float pair[2]; fill((Row)pair); put(pair[1]);)",
              {4}, {bits(3), bits(4), bits(5), bits(6), bits(8)});
}

TEST(HlslValues, AnAssignmentStandsForItsVariable) {
  expect_hlsl("void twice(inout uint n) { n *= 2; }",
              R"(uint a = src[0], i = 0, row[2] = {10, 20}; uint2 v;
    ++(++a); put(a); (a += 1) *= 3; put(a); twice(--a); put(a);
    ++(row[i++] += 5); put(row[0]); put(row[1]); put(i); (v = uint2(1, 2)).y = 7; put(v.x + v.y);)",
              {1}, {3, 12, 22, 16, 20, 1, 8});
  EXPECT_THAT(hlsl_error("float4 main(float a : A) : SV_Target { a++ = 1; return a; }"),
              HasSubstr("a value and not a variable"));
}

TEST(HlslValues, AMethodMayChangeAConstObject) {
  expect_hlsl(
      R"(struct Tally { uint n; uint add(uint k) { return n += k; } uint again() { return add(1); }
      void take(inout Tally other) { n += other.n; other.n = 0; } };
    static const Tally kStart = {100};
    uint drained(const Tally from) { Tally to = {1}; to.take(from); return to.n * 10 + from.n; })",
      R"(const Tally local = {1}; local.add(src[0]); local.again(); put(local.n);
    put(kStart.add(1)); put(kStart.add(2)); put(((Tally)0).again()); put(((Tally)0).again());
    put(drained(local));)",
      {5}, {7, 101, 102, 1, 1, 80});
}

TEST(HlslValues, ALabelMayBeInsideOfABlock) {
  expect_hlsl(R"(uint f(uint x) { uint r = 0;
      switch (x) { case 0: { uint k = 1; r += k; { case 1: r += 10; } case 2: r += 100; break; }
                   default: { uint k = 7; r = k; } }
      switch (x) case 2: r += 1000;
      return r; })",
              "for (uint i = 0; i < src[0]; ++i) put(f(i));", {4}, {111, 110, 1100, 7});
}

TEST(HlslValues, OverloadsAreRankedAsByDxc) {
  expect_hlsl(
      R"(uint f(int8_t4_packed) { return 1; } uint f(uint) { return 2; }
    uint g(inout uint n) { return 3; } uint g(float) { return 4; })",
      "int8_t4_packed p = src[0]; uint u = p; put(f(p)); put(f(u)); put(g(u)); put(g(u + 1));", {0},
      {1, 2, 3, 4});
}

TEST(HlslValues, MinimumPrecisionsStayApartFromHalfForOverloads) {
  EXPECT_THAT(hlsl_assembly(R"(float f(half) { return 11; } float f(min16float) { return 22; }
    float main(float x : X) : SV_Target { min16float m = x; return f(m * 2.0); })",
                            "-T ps_6_2 -enable-16bit-types"),
              testing::AllOf(testing::ContainsRegex("OpConstant [^ ]+ 22"),
                             Not(testing::ContainsRegex("OpConstant [^ ]+ 11"))));
}

TEST(HlslValues, TheFirstOfSeveralRegistersCounts) {
  const std::string text = hlsl_assembly(R"(Texture2D a : register(t5) : register(t1);
    Texture2D b : register(t2) : register(ps, t7);
    float4 main() : SV_Target { return a.Load(0) + b.Load(0); })",
                                         "-T ps_6_0");
  EXPECT_THAT(text, HasSubstr("%a Binding 5"));
  EXPECT_THAT(text, HasSubstr("%b Binding 7"));
}

TEST(HlslValues, ACbufferInANamespaceIsSeenFromOutside) {
  EXPECT_THAT(hlsl_assembly(R"(namespace scene { cbuffer Frame { float time; } }
    float4 main() : SV_Target { return time + scene::time; })",
                            "-T ps_6_0"),
              HasSubstr("%Frame = OpVariable"));
}

}  // namespace
}  // namespace shale::test
