// HLSL's core language, tested by running small shaders and comparing their values.
#include "support/hlsl.h"

namespace shale::test {
namespace {

TEST(Hlsl, LiteralsTakeTheTypeOfTheOtherOperand) {
  expect_hlsl("", R"(uint u = src[0]; int i = -int(src[0]);
    put(u / 2); put(i / 2); put(i >> 1); put(u << 33); put(i % 4); put(1 / 2 * 2.0 + u);
    put(uint((1 << 40) >> 38)); put(-7.5 % float(u - 5)); put(true + (u > 1));)",
              {7}, {3, minus(3), minus(4), 14, minus(3), bits(7), 4, bits(-1.5), 2});
}

TEST(Hlsl, FloatsMayBeHexadecimal) {
  expect_hlsl("", "put(src[0] * 0x1.0p-24f); put(0x1.8P+1f); put(float(0xAp0)); put(0x1E + 1);",
              {3}, {bits(0x3p-24F), bits(3), bits(10), 31});
}

TEST(Hlsl, FlagsOfAnEnumCombineToTheEnum) {
  expect_hlsl(
      "enum Flags { A = 1, B = 4 }; uint f(Flags x) { return x + 1; } static const uint kRow[A | "
      "B] = {1, 2, 3, 4, 5};",
      "Flags v = (Flags)src[0]; put(f(A | B)); put(f((v ^ A) & v)); put(kRow[(A | B) - 1]);", {7},
      {6, 7, 5});
}

TEST(Hlsl, OverloadsPreferTheNearestType) {
  expect_hlsl(R"(uint f(int) { return 1; } uint f(float) { return 2; } uint f(float3) { return 3; }
    uint g(min16int) { return 4; } uint g(float) { return 5; }
    uint h(uint a, uint b = 10, uint c = 100) { return a + b + c; })",
              "put(f(src[0])); put(f(1.0h)); put(f(int3(1, 2, 3))); put(g(int(0))); put(h(1)); "
              "put(h(1, 2));",
              {0}, {1, 2, 3, 4, 111, 103});
}

TEST(Hlsl, TemplatesAreDeducedSpecializedAndNested) {
  expect_hlsl(
      R"(template <typename T, int N> T total(vector<T, N> v) { T sum = 0; for (int i = 0; i < N; ++i) sum += v[i]; return sum; }
    template <uint N> struct Factorial { static const uint value = N * Factorial<N - 1>::value; };
    template <> struct Factorial<0> { static const uint value = 1; };
    template <class T> struct Box { T item; template <class U> U as() { return (U)item; } uint kind() { return 1; } };
    template <class T> struct Box<vector<T, 2> > { uint kind() { return 2; } };)",
      R"(put(total(uint3(src[0], 2, 3))); put(total(float2(0.5, 1))); put(Factorial<5>::value);
    Box<float> box = {2.75}; put(box.as<int>()); put(box.kind()); Box<int2> pair; put(pair.kind());)",
      {1}, {6, bits(1.5), 120, 2, 1, 2});
}

TEST(Hlsl, MethodsOperatorsAndBasesWorkOnTheObjectItself) {
  expect_hlsl(
      R"(namespace shapes { struct Counter { uint n; void add(uint k) { n += k; } static uint unit() { return 1; } }; }
    struct Pair : shapes::Counter { uint other;
      Pair operator+(Pair b) { Pair r = this; r.add(b.n); r.other += b.other; return r; }
      uint operator[](uint i) { return i == 0 ? n : other; } };
    enum class Colour : uint { Red = 4, Green };)",
      R"(Pair pairs[2] = {1, 2, 30, 40}; pairs[src[0]].add(Pair::unit()); Pair sum = pairs[0] + pairs[1];
    put(sum[0]); put(sum[1]); put((uint)Colour::Green); put(sizeof(Pair));)",
      {1}, {32, 42, 5, 8});
}

TEST(Hlsl, BitFieldsShareAWordAndKeepTheirSigns) {
  expect_hlsl("struct Bits { uint low : 4; uint high : 28; int middle : 5; };",
              "Bits b = (Bits)0; b.low = src[0]; b.middle = -3; b.high += 2; b.low++; put(b.low); "
              "put(b.middle); put(b.high); put(sizeof(Bits));",
              {0x1E}, {15, minus(3), 2, 8});
}

TEST(Hlsl, ABitFieldWithNoNameTakesItsBits) {
  expect_hlsl("struct Bits { uint : 3; uint low : 4, : 1, high : 8; uint : 16; uint next : 2; };",
              "Bits b = (Bits)0; b.low = src[0]; b.high = 255; put(b.low); put(sizeof(Bits));"
              "Bits c = {1, 2, 0, 3, 0, 1}; put(c.low); put(c.high); put(c.next);",
              {0x1E}, {14, 8, 2, 3, 1});
  EXPECT_THAT(hlsl_error("uint : 3;"), HasSubstr("expected a name"));
}

// The layout and the values are those of DXC.
TEST(Hlsl, AnAnonymousStructLendsItsFieldsToTheOuterOne) {
  expect_hlsl(
      R"(struct S { uint b; struct { uint a; struct { float c; }; }; uint d; uint sum() { return a + b; } };
    struct Derived : S { uint e; };
    template <class T> struct Box { struct { T item; }; T twice() { return item * 2; } };)",
      R"(S s = {src[0], 2, 3, 4}; s.a += 5; put(s.sum()); put(s.c); put(s.d); put(sizeof(S));
    Derived more = {s, 9}; put(more.a); Box<uint> box = {21}; put(box.twice());)",
      {1}, {8, bits(3), 4, 16, 7, 42});
  EXPECT_THAT(hlsl_error("struct S { int a; struct { int a; }; };"),
              HasSubstr("'a' is already declared"));
}

TEST(Hlsl, ACharacterIsAUint) {
  expect_hlsl("#define SECOND(a, b) b\n#define a 7\n",
              R"(put('a'); put(src[0] + '0'); put(SECOND(',', ')')); put('"'); put('\''); put('\\');
              put('\n'); put('\0'); put('\x41'); put('\101'); put(' '); put('.'); put('0' - '1' > 0);)",
              {3}, {97, 51, 41, 34, 39, 92, 10, 0, 65, 65, 32, 46, 1});
  EXPECT_THAT(hlsl_error(R"(static uint c = '\nx';)"), HasSubstr("more than one character"));
  EXPECT_THAT(hlsl_error("static uint c = 'ab';"), HasSubstr("exactly one character"));
}

TEST(Hlsl, APrototypeMayNameAStructThatComesLater) {
  expect_hlsl(
      "uint first(struct Later x); struct Later { RWStructuredBuffer<uint> to; uint a; };"
      "uint twice(Later x) { return first(x) * 2; } uint first(Later x) { return x.a; }",
      "Later x; x.to = dst; x.a = src[0]; put(twice(x));", {21}, {42});
  EXPECT_THAT(hlsl_error("struct Never; void f(Never x) {}"), HasSubstr("not defined yet"));
}

TEST(Hlsl, AnInitializerMayAssignToItsOwnVariable) {
  expect_hlsl("static uint x = 1;", "{ uint x = x = src[0]; put(x); } put(x);", {5}, {5, 1});
}

TEST(Hlsl, ASubobjectIsRefusedByName) {
  EXPECT_THAT(hlsl_error(R"(TriangleHitGroup hits = {"", "hit"};)", "-T lib_6_6"),
              HasSubstr("'TriangleHitGroup' is not supported"));
}

TEST(Hlsl, ShortCircuitsOnlySince2021) {
  const std::string globals = "static uint calls; bool touch() { ++calls; return true; }";
  const std::string body =
      "bool no = src[0] != 0; bool a = no && touch(); uint b = no ? touch() : 0; put(calls);";
  expect_hlsl(globals, body, {0}, {0});
  expect_hlsl(globals, body, {0}, {2}, {"-HV", "2018"});
}

TEST(Hlsl, MatricesAreIndexedByRowWhateverTheirOrder) {
  expect_hlsl(
      "[[vk::binding(2)]] cbuffer C { column_major float2x2 by_column; row_major float2x2 by_row; "
      "};",
      R"(put(by_column[0]); put(by_row[0]); put(mul(by_row, float2(1, 10))); put(mul(float2(1, 10), by_row));
    float2x3 m = {1, 2, 3, 4, 5, 6}; m._m01_m12 = m._23_12; put(m[0]); put(transpose(m)[2]);)",
      floats({1, 2, 0, 0, 3, 4, 0, 0, 1, 2, 0, 0, 3, 4}),
      floats({1, 3, 1, 2, 21, 43, 31, 42, 1, 6, 3, 3, 2}));
}

TEST(Hlsl, OutputsAreCopiedBackWithConversions) {
  expect_hlsl(
      "void half_of(float x, out float result, inout int2 twice) { result = x / 2; twice *= 2; }",
      "int rounded; float4 v = float4(1, 2.5, 3, 4); half_of(src[0], rounded, v.wy); put(rounded); "
      "put(v);",
      {7}, {3, bits(1), bits(4), bits(3), bits(8)});
}

TEST(Hlsl, StaticsAreInitializedOnceAndInOrder) {
  expect_hlsl(
      "static uint first = src[0] + 1; static uint second = first * 2; uint next() { static uint n "
      "= second; return n++; }",
      "put(next()); second = 0; put(next());", {4}, {10, 11});
}

TEST(Hlsl, ASwitchTakes64Bits) {
  expect_hlsl(
      "uint kind(uint64_t x) { switch (x) { case 1: return 10; case 0x100000001ull: return 20; "
      "default: return 30; } }",
      "for (uint64_t high = 0; high < 3; ++high) put(kind(high << 32 | src[0]));", {1},
      {10, 20, 30});
}

TEST(Hlsl, LanesThatFallIntoACaseJoinThoseThatJumpToIt) {
  const std::string source = R"([numthreads(8, 1, 1)] void main(uint lane : SV_GroupIndex) {
    uint lanes = 0;
    switch (src[lane]) { case 0: lanes = 100; case 1: lanes += WaveActiveCountBits(true); break; default: lanes = 7; }
    dst[lane] = lanes; })";
  expect_hlsl(source, "", {0, 1, 1, 2, 0, 2, 2, 2}, {104, 4, 4, 7, 104, 7, 7, 7});
}

TEST(Hlsl, SmoothstepIsDefinedForAnyEdges) {
  expect_hlsl(
      "", "float x = asfloat(src[0]); put(smoothstep(1.0, 0.0, x)); put(smoothstep(x, x, x + 1));",
      floats({0.25}), floats({0.84375, 1}));
}

TEST(Hlsl, PastingCanExpandFirstAsInFxc) {
  const std::string globals =
      "#define ONE 1\n#define JOIN(a, b) a##b\nstatic const uint v1 = 1, vONE = 2;";
  expect_hlsl(globals, "put(JOIN(v, ONE));", {}, {2});
  expect_hlsl(globals, "put(JOIN(v, ONE));", {}, {1}, {"-flegacy-macro-expansion"});
}

TEST(HlslResources, AreFollowedThroughStructsStaticsAndLoops) {
  expect_hlsl(
      R"(struct Port { RWStructuredBuffer<uint> data; uint at; uint take() { return data[at++]; } };
    static Port shared_port;
    RWStructuredBuffer<uint> choose(bool input) { if (input) return src; return dst; }
    void skip(inout RWStructuredBuffer<uint> buffer) { put(buffer[2]); })",
      R"(shared_port.data = choose(true); put(shared_port.take()); put(shared_port.take());
    RWStructuredBuffer<uint> both[2] = {src, dst};
    [unroll] for (int i = 0; i < 2; ++i) put(both[i][0] + i);
    skip(src);)",
      {5, 6, 7}, {5, 6, 5, 6, 7});
}

TEST(HlslResources, AResourceWithTwoPossibleDeclarationsIsRefusedAtItsUse) {
  const std::string text = hlsl_error(
      "Texture2D a, b;\nfloat4 main(uint i : I) : SV_Target {\n Texture2D t = a;\n if (i) t = b;\n "
      "return t.Load(0);\n}");
  EXPECT_THAT(text, ::testing::ContainsRegex("test.hlsl:5:.*this may be '.' or '.'"));
  EXPECT_EQ(count(text, "comes from here"), 2);
}

TEST(HlslResources, ANonUniformIndexSurvivesVariablesAndCalls) {
  const std::string text = hlsl_assembly(R"(Texture2D all[]; SamplerState s;
    float4 read(Texture2D t) { return t.Sample(s, 0); }
    float4 main(uint i : I) : SV_Target { Texture2D t = all[0]; if (i > 1) t = all[NonUniformResourceIndex(i)]; return read(t); })",
                                         "");
  EXPECT_THAT(text, HasSubstr("SampledImageArrayNonUniformIndexing"));
}

TEST(HlslResources, AVariableDecoratedNonUniformMarksWhatItIndexes) {
  const auto shader = [](const char* decoration, const char* body) {
    return formatted(R"(#define MARK {}
      Texture2D all[]; SamplerState s; uint first; struct Pick {{ uint at; }};
      float4 read(MARK uint i) {{ return all[i].Sample(s, 0); }}
      MARK static uint kept;
      float4 main() : SV_Target {{ {} }})",
                     decoration, body);
  };
  for (const char* body : {"MARK uint i = first; return all[i].Sample(s, 0);",
                           "MARK uint i; i = first; return all[i + 1].Sample(s, 0);",
                           "MARK uint i = first; return all[i++].Sample(s, 0);",
                           "MARK Pick p = {first}; return all[p.at].Sample(s, 0);",
                           "kept = first; return all[kept].Sample(s, 0);", "return read(first);"}) {
    for (const char* level : {"-Od", "-O3"}) {
      const auto text = [&](const char* decoration) {
        return assembly("test.hlsl", shader(decoration, body), {level, "--target-env=vulkan1.2"});
      };
      EXPECT_THAT(text("[[vk::ext_decorate(5300)]]"),
                  HasSubstr("SampledImageArrayNonUniformIndexing"))
          << body << level;
      EXPECT_THAT(text(""), Not(HasSubstr("NonUniform"))) << body << level;
    }
  }
}

TEST(HlslResources, ByteAddressBuffersLoadTypesAndDoWideAtomics) {
  const std::string source = R"([[vk::binding(0)]] RWByteAddressBuffer bytes;
    struct Item { float a; uint2 b; };
    void add(RWByteAddressBuffer to) { uint64_t old; to.InterlockedAdd64(16, 1ull, old); put(uint(old)); })";
  expect_hlsl(source,
              "Item item = bytes.Load<Item>(4); put(item.a); put(item.b.y); add(bytes); "
              "put(bytes.Load(16)); put(bytes.Load(20));",
              {0, bits(2.5), 3, 4, 0xFFFFFFFF, 8}, {bits(2.5), 4, 0xFFFFFFFF, 0, 9});
}

TEST(HlslResources, AnOffsetMustBecomeAConstant) {
  const auto shader = [](const char* hint) {
    return formatted(
        "Texture2D t; SamplerState s; float4 main() : SV_Target {{ float4 sum = 0;\n{} for (int i "
        "= 0; i < 2; ++i) sum += t.Sample(s, 0, int2(i, 0)); return sum; }}",
        hint);
  };
  EXPECT_EQ(count(hlsl_assembly(shader("[unroll]"), ""), "ConstOffset"), 2);
  EXPECT_THAT(hlsl_error(shader("[loop]")),
              ::testing::ContainsRegex("test.hlsl:2:.*needs this offset to be a constant"));
}

TEST(Hlsl, AFunctionHasWhatAnyOfItsDeclarationsSays) {
  const auto shader = [](const char* prototypes, const char* prefix) {
    return hlsl_assembly(formatted("{} {} float f(float a) {{ return a * a; }}"
                                   "float main(float a : A) : SV_Target {{ return f(a); }}",
                                   prototypes, prefix),
                         "-T ps_6_0");
  };
  EXPECT_THAT(shader("float f(float a);", ""), Not(HasSubstr("NoContraction")));
  EXPECT_THAT(shader("float f(float a);", "precise"), HasSubstr("NoContraction"));
  EXPECT_THAT(shader("precise float f(float a);", ""), HasSubstr("NoContraction"));
  EXPECT_THAT(shader("float f(float a); precise float f(float a);", ""),
              HasSubstr("NoContraction"));
  EXPECT_THAT(shader("float f(float a); [noinline] float f(float a);", ""),
              HasSubstr("DontInline"));
  EXPECT_THAT(
      hlsl_assembly(R"([numthreads(2, 3, 4)] void main(); [shader("compute")] void main() {})",
                    "-T cs_6_0"),
      HasSubstr("LocalSize 2 3 4"));
  expect_hlsl(
      "uint f(uint a, uint b); uint f(uint a, uint b = 2); uint f(uint a, uint b) { return a * b; "
      "}",
      "put(f(src[0]));", {21}, {42});
}

}  // namespace
}  // namespace shale::test
