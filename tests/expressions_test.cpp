// What GLSL's expressions compute, on a Vulkan device and on the executor.
#include "support/expectations.h"

namespace shale::test {
namespace {

TEST(Expressions, IntegerOperatorsFollowSign) {
  expect_values(R"(void main() {
    int a = -int(src[0]), b = int(src[1]);
    put(a / b); put(a >> 1); put(uint(a) >> 28); put(a < b); put(uint(a) < uint(b));
    put(-a % b); put(~b); put(b << 30 >> 30); put(abs(a)); put(min(a, b)); put(min(uint(a), uint(b)));
  })",
                {7, 2}, {minus(3), minus(4), 15, 1, 0, 1, minus(3), minus(2), 7, minus(7), 2});
}

TEST(Expressions, ConstantsFoldToWhatTheDriverComputes) {
  const std::string body = R"(void main() {
    put(A / B); put(A >> B); put(findMSB(A)); put(findLSB(B)); put(bitCount(A)); put(bitfieldReverse(B));
    put(bitfieldExtract(A, 1, 3)); put(bitfieldExtract(uint(A), 1, 3)); put(bitfieldInsert(0, A, 4, 4));
    put(float(A) * 0.5); put(int(float(A) * 0.5)); put(floor(float(A) * 0.5)); put(mod(float(A), 4.0));
    put(roundEven(float(A) * 0.5)); put(packHalf2x16(vec2(A, B))); put(packSnorm4x8(vec4(0.25, B, 0, A)));
    put(dot(vec2(A, B), vec2(B, 3))); put(cross(vec3(A, B, 1), vec3(1, B, B)).y);
    put((mat2(A, B, 1, 2) * vec2(B, 1)).x); put((vec2(B, 1) * mat2(A, B, 1, 2)).y); put(determinant(mat2(A, B, 1, 2)));
  })";
  const Words expected{minus(3),  minus(2), 2,          1,           30,       0x40000000,
                       minus(4),  4,        0x90,       bits(-3.5F), minus(3), bits(-4),
                       bits(1),   bits(-4), 0x4000C700, 0x81007F20,  bits(-8), bits(15),
                       bits(-13), bits(4),  bits(-16)};
  expect_values("const int A = -7, B = 2;\n" + body, {}, expected);
  expect_values("int A = -7, B = 2;\n" + body, {}, expected);
  expect_values("#define A (-int(src[0]))\n#define B int(src[1])\n" + body, {7, 2}, expected);
}

TEST(Expressions, OptimizerKeepsSignedZeroAndNan) {
  expect_values(R"(void main() {
    float zero = uintBitsToFloat(src[0]), constant_nan = uintBitsToFloat(0x7FC00000u);
    put(-0.0); put(-zero); put(constant_nan != constant_nan); put(constant_nan == constant_nan); put(!(constant_nan >= 1.0));
  })",
                {0}, {0x80000000, 0x80000000, 1, 0, 1});
}

TEST(Expressions, Literals) {
  expect_values(
      "void main() { put(010); put(0x1Fu); put(4294967295); put(1e1); put(.5f); put(2.); "
      "put(16777217.0); put(1.00000005960464478); }",
      {}, {8, 31, minus(1), bits(10), bits(0.5F), bits(2), bits(16777216), 0x3F800001});
}

TEST(Expressions, ALiteralTakesASwizzle) {
  expect_values(
      R"(const vec2 kHalf = 0.5.xx;
    void main() {
      put(kHalf.y); put(dot(1.0.xxx, 2..rrr)); put((3u.xx + src[0]).y); put(.25f.x.ss.t);
      put(0x1E.xx[1]); put(1e+1.xxxx.w); put(-2.0.xx.y);
    })",
      {4}, {bits(0.5F), bits(6), 7, bits(0.25F), 30, bits(10), bits(-2)});
}

TEST(Expressions, SwizzlesReadAndWrite) {
  expect_values(R"(void main() {
    uvec4 v = uvec4(src[0], 2, 3, 4);
    v.zx = v.xy; v.wzy.xz += 10u; v.yxw[src[0]] = 9u;
    put(v.x); put(v.y); put(v.z); put(v.w); put(v.wzyx.zw.y); put(src[0].xxx.z);
  })",
                {1}, {9, 12, 1, 14, 9, 1});
}

TEST(Expressions, Constructors) {
  expect_values(R"(void main() {
    float a = float(src[0]);
    mat3 m = mat3(mat2(a)); put(m[1][1]); put(m[2][2]); put(m[2][0]);
    mat2x3 n = mat2x3(vec2(a, 1), vec4(2, 3, 4, 5)); put(n[0].z); put(n[1].x);
    put(ivec4(n).w); put(mat2(n)[1][1]); put(bvec2(vec3(0, a, 0)).y); put(float(vec3(a, 1, 2)));
  })",
                {6}, {bits(6), bits(1), 0, bits(2), bits(3), 3, bits(4), 1, bits(6)});
}

TEST(Expressions, MatrixArithmetic) {
  expect_values(R"(void main() {
    mat2 a = mat2(src[0], 2, 3, 4);
    put((a * a)[1][0]); put(matrixCompMult(a, a)[1][0]); put((10.0 - a)[0][1]); put((a / 2.0)[1][1]);
    a++; put((-a)[0][0]); put(transpose(a)[0][1]); put(outerProduct(vec2(1, 2), vec3(3, 4, 5))[2][1]);
    vec2 v = vec2(1, 0); v *= a; put(v.y);
  })",
                {1}, floats({15, 9, 8, 2, -2, 4, 10, 4}));
}

TEST(Expressions, AggregatesCompareAndCopy) {
  expect_values(R"(struct S { uint a[2]; vec2 b; };
  void main() {
    S s = {{src[0], 2u}, {1, 2}}, t = s;
    put(s == t); t.a[src[0]] = 5u; put(s != t); put(s.a[1]); put(t.a.length());
    uint grid[][] = {{1u, 2u, 3u}, {4u, 5u, 6u}};
    put(grid[src[0]][2]); put(grid[0].length()); put((src[0] == 1u ? t : s).a[src[0]]);
  })",
                {1}, {1, 1, 2, 2, 6, 3, 5});
}

TEST(Expressions, ShortCircuitSkipsEffects) {
  expect_values(R"(bool say(uint x) { put(x); return x > 1u; }
  void main() { say(1u) && say(2u); say(3u) || say(4u); say(0u) ^^ say(5u); say(src[0]) ? say(6u) : say(7u); })",
                {1}, {1, 3, 0, 5, 1, 7});
}

TEST(Expressions, ArgumentsAreEvaluatedFromLeftToRight) {
  expect_values(R"(float say(uint x) { put(x); return float(x); }
  void main() {
    mix(say(1u), say(2u), say(3u) > 0.0);
    say(4u) * vec2(say(5u));
    atomicCompSwap(src[0], uint(say(6u)), uint(say(7u)));
  })",
                {}, {1, 2, 3, 4, 5, 6, 7});
}

TEST(Expressions, CompoundAssignmentEvaluatesItsLvalueOnce) {
  expect_values(
      "void main() { uint a[3] = uint[](1u, 2u, 3u), i = src[0]; a[i++] += 10u; put(a[i]--); "
      "put(--a[1]); put(a[0]); put(i); }",
      {0}, {2, 0, 11, 1});
}

TEST(Expressions, ParametersAreCopiedInAndOut) {
  expect_values(R"(uint g = 1u;
  void both(inout uint a, inout uint b) { a += 10u; put(b); b += 100u; }
  void sees_old_global(inout uint a) { a = 5u; put(g); }
  void widen(out int a) { a = 3; }
  void own_copy(uint a) { a = 9u; }
  void main() {
    uint x = src[0];
    both(x, x); sees_old_global(g); put(g);
    float f; widen(f); put(f);
    uint y = 2u; own_copy(y); put(y);
    uvec3 v = uvec3(1, 2, 3); both(v.z, v[src[0] - 7u]); put(v.x + v.z);
  })",
                {7}, {7, 1, 5, bits(3), 2, 1, 114});
}

TEST(Expressions, OverloadsPreferTheClosestType) {
  expect_values(R"(void f(float x) { put(1); } void f(double x) { put(2); }
  void g(uint a, float b) { put(3); } void g(float a, float b) { put(4); }
  void main() { f(1); f(1.0); f(1.0lf); g(1u, 2); put(min(src[0], 9)); put(clamp(7.5, 0, 2)); })",
                {4}, {1, 1, 2, 3, 4, bits(2)});
}

TEST(Expressions, BuiltInsWithOutputs) {
  expect_values(R"(void main() {
    float whole; put(modf(float(src[0]) + 0.25, whole)); put(whole);
    int exponent; put(frexp(float(src[0]), exponent)); put(exponent);
    uint carry, high, low; put(uaddCarry(0xFFFFFFFFu, src[0], carry)); put(carry);
    umulExtended(0x80000001u, src[0], high, low); put(high); put(low);
  })",
                {6}, {bits(0.25F), bits(6), bits(0.75F), 3, 5, 1, 3, 6});
}

TEST(Expressions, NarrowAndWideTypes) {
  expect_values(R"(#extension GL_EXT_shader_explicit_arithmetic_types : require
  void main() {
    uint8_t u = uint8_t(src[0]); int8_t s = int8_t(u);
    put(int(u)); put(int(s)); put(uint(u + u)); put(uint(int16_t(s) >> 4s)); put(int(bitCount(s))); put(uint(bitfieldReverse(u)));
    uint64_t big = uint64_t(src[0]) << 36;
    put(int(findMSB(big))); put(int(findLSB(big))); put(int(findLSB(big - big))); put(int(findMSB(-int64_t(big)))); put(int(bitCount(big + 1ul)));
    put(float(float16_t(src[0]) * 0.5hf)); put(pack32(u8vec4(u, 1, 2, 3))); put(unpack32(big).y);
    uint table[256]; table[200] = 7u; table[src[0] - 200u] = 8u; put(table[u]);
  })",
                {200},
                {200, minus(56), 144, minus(4), 3, 19, 43, 39, minus(1), 43, 4, bits(100),
                 0x030201C8, 3200, 7});
}

TEST(Expressions, NarrowIntegersPromoteToIntInCalls) {
  expect_values(R"(#extension GL_EXT_shader_explicit_arithmetic_types : require
  void main() { uint16_t u = uint16_t(src[0]); put(bitfieldExtract(u, 0, 2)); put(uint(bitfieldExtract(u, 0s, 2s))); })",
                {7}, {minus(1), 3});
}

TEST(Expressions, SpecializationConstantsStaySpecializable) {
  expect_values(R"(layout(constant_id = 0) const int N = 2;
  layout(constant_id = 1) const bool FLAG = false;
  layout(constant_id = 2) const float F = 1.0;
  const uint M = uint(N) * 2u + 1u;
  const float HALF = F * 0.5;
  void main() {
    uint a[M];
    [[unroll]] for (int i = 0; i < M; i++) a[i] = i;
    put(a.length()); put(a[M - 1u]); put(FLAG ? N : 0); put(HALF); put(ivec2(N, 9).yx.y);
  })",
                {}, {7, 6, 3, bits(4), 3}, {{0, 3}, {1, 1}, {2, bits(8)}});
}

TEST(Expressions, Textures) {
  expect_values(R"(layout(binding = 3) uniform sampler2D t;
  float at(sampler2D s, vec2 p) { return texture(s, p).x; }
  void main() {
    vec2 p = vec2(0.375, 0.625);
    put(at(t, p)); put(textureLodOffset(t, p, 0.0, ivec2(1, -1)).x); put(texelFetch(t, ivec2(3, src[0]), 0).x);
    put(textureProj(t, vec4(p * 2.0, 9.0, 2.0)).x); put(textureProjLod(t, vec3(p * 4.0, 4.0), 0.0).x);
    put(textureGather(t, vec2(0.5)).w); put(textureGatherOffset(t, vec2(0.5), ivec2(1, 0)).y); put(float(textureSize(t, 0).y));
    put(textureGrad(t, p, vec2(0), vec2(0)).x);
  })",
                {2}, floats({21, 12, 23, 21, 21, 11, 23, 4, 21}));
}

}  // namespace
}  // namespace shale::test
