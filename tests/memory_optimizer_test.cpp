// Which loads, stores and local arrays the optimizer removes, and which it must keep.
#include "support/expectations.h"

namespace shale::test {
namespace {

using Counts = std::pair<size_t, size_t>;

Counts loads_and_stores(const std::string& globals, const std::string& body) {
  const std::string code = optimized(globals + "\nvoid main() { " + body + " }");
  return {count(code, "OpLoad"), count(code, "OpStore")};
}

TEST(MemoryOptimizer, ForwardsAndDropsWhereNothingComesBetween) {
  EXPECT_EQ(loads_and_stores("", "dst[0] = src[0] + src[0]; dst[1] = dst[0]; dst[0] = 2u;"),
            Counts(1, 2));
  EXPECT_EQ(
      loads_and_stores("", "uint i = src[0]; dst[i] = 1u; dst[i + 1u] = 2u; dst[9] = dst[i];"),
      Counts(1, 3));
  EXPECT_EQ(loads_and_stores("", "if (src[0] > 0u) dst[0] = 1u; dst[0] = 2u;"), Counts(0, 1));
  EXPECT_EQ(loads_and_stores("layout(binding = 2) buffer V { uvec4 v; };",
                             "v = uvec4(src[0]); dst[0] = v.y;"),
            Counts(1, 2));
}

TEST(MemoryOptimizer, BuffersMayAliasUnlessRestricted) {
  const std::string body = "uint a = x; dst[0] = 1u; dst[1] = a + x;";
  EXPECT_EQ(loads_and_stores("layout(binding = 2) readonly buffer X { uint x; };", body),
            Counts(2, 2));
  EXPECT_EQ(loads_and_stores("layout(binding = 2) restrict buffer X { uint x; };", body),
            Counts(1, 2));
  EXPECT_EQ(loads_and_stores("layout(binding = 2) buffer X { uint x; } b[2];",
                             "b[0].x = 1u; b[1].x = 2u; dst[0] = b[0].x;"),
            Counts(1, 3));
  expect_values(
      "layout(binding = 1) buffer Same { uint same[]; };"
      "void main() { dst[0] = 1u; dst[1] = same[0]; dst[0] = 2u; same[0] = 3u; dst[2] = dst[0]; }",
      {}, {3, 1, 3});
}

TEST(MemoryOptimizer, RespectsBarriersAndQualifiers) {
  const std::string twice = "x = 1u; x = 2u; dst[0] = x + x;";
  EXPECT_EQ(loads_and_stores("shared uint x;", twice), Counts(0, 2));
  EXPECT_EQ(loads_and_stores("layout(binding = 2) coherent buffer X { uint x; };", twice),
            Counts(2, 3));
  EXPECT_EQ(loads_and_stores("layout(binding = 2) buffer X { volatile uint x; };", twice),
            Counts(2, 3));
  EXPECT_EQ(loads_and_stores("shared uint x;", "x = 1u; barrier(); dst[0] = x; x = 2u;"),
            Counts(1, 3));
  EXPECT_EQ(loads_and_stores("", "dst[0] = 1u; atomicAdd(dst[0], 1u); dst[1] = dst[0];"),
            Counts(1, 2));
}

TEST(MemoryOptimizer, FollowsEveryPath) {
  expect_values(R"(void main() {
      dst[0] = 1u;
      for (uint i = 0u; i < src[0]; i++) dst[0] += dst[0];
      dst[1] = 5u;
      if (src[1] == 0u) dst[1] = 6u; else dst[2] = dst[1];
      dst[3] = dst[1];
      dst[4] = 7u;
      if (src[1] == 1u) return;
      dst[4] = 8u;
    })",
                {3, 1}, {8, 5, 5, 5, 7});
}

TEST(MemoryOptimizer, LeavesOnlyThePartWithAVaryingIndex) {
  const std::string text = R"(struct S { uint count; uint items[3]; vec2 more[50]; };
    void main() {
      S s; s.count = src[0]; s.items = uint[](src[1], 6u, 7u); s.more[4].y = 2.0;
      s.items[s.count] += 10u;
      S copy = s;
      put(copy.items[1]); put(s.count); put(uint(copy.more[4].y));
    })";
  expect_values(text, {1, 5}, {16, 1, 2});
  EXPECT_EQ(count(optimized(text), " Function\n"), 1);
  EXPECT_THAT(optimized(text), Not(HasSubstr("OpTypeFloat")));
}

TEST(MemoryOptimizer, ReadsThroughCopiesAndConstants) {
  const std::string text = R"(struct Light { uvec4 colours[2]; };
    layout(binding = 2) uniform U { Light lights[2]; };
    uint pick(Light light, uint i) { return light.colours[i].x; }
    void main() {
      uint primes[3]; primes[0] = 2u; primes[1] = 3u; primes[2] = 5u;
      put(primes[src[1]]);
      put(pick(lights[src[1]], src[0]));
    })";
  expect_values(text, {0, 1, 0, 0, 0, 0, 0, 0, 42}, {3, 42});
  EXPECT_THAT(optimized(text), Not(HasSubstr(" Function\n")));
}

TEST(MemoryOptimizer, ACopyKeepsWhatItWasGiven) {
  expect_values(R"(struct Light { uvec4 colours[2]; };
    layout(binding = 2) uniform U { Light lights[2]; };
    void main() {
      Light kept;
      for (uint i = 0u; i < src[1] + 1u; i++) { if (i == 0u) kept = lights[i]; put(kept.colours[src[0]].y); }
      uint twice[2]; twice[0] = 1u; twice[1] = 2u; put(twice[src[1]]); twice[1] = 3u; put(twice[src[1]]);
    })",
                {0, 1, 0, 0, 0, 0, 0, 0, 0, 9}, {1, 1, 2, 3});
}

}  // namespace
}  // namespace shale::test
