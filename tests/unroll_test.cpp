// Which loops are unrolled, and that they keep their values.
#include "support/expectations.h"
#include "support/hlsl.h"

namespace shale::test {
namespace {

size_t loops(const std::string& text, const Flags& flags = {}) {
  return count(optimized(text, flags), "OpLoopMerge");
}

TEST(Unrolling, HasNoCliff) {
  for (const u32 trips : {25U, 26U, 200U}) {
    const std::string shift = formatted(R"(uint cells[{}];
      void main() {{
        for (int i = 0; i < cells.length(); i++) cells[i] = src[0] * uint(i + 1);
        int steps = {};
        for (int i = 0; i < steps; i++) cells[i] = cells[i + 1];)",
                                        trips + 7, trips);
    const std::string live = shift + "put(cells[0]); put(cells[steps - 1]); put(cells[steps]); }";
    expect_values(live, {3}, {6, 3 * trips + 3, 3 * trips + 3});
    EXPECT_EQ(loops(live) + count(optimized(live), "OpTypeArray"), 0) << trips;
    for (const char* budget : {"--unroll-budget=0", "-O"}) {
      const std::string dead = optimized(shift + "put(1); }", {budget});
      EXPECT_EQ(count(dead, "OpStore"), 1);
      EXPECT_EQ(count(dead, "OpLoopMerge"), 0);
    }
  }
}

TEST(Unrolling, TheIndicesOfANestShareOneBase) {
  const std::string nest = R"(void main() {
    uint row = src[0], column = src[1];
    [[unroll]] for (uint i = 0u; i < 3u; i++)
      [[unroll]] for (uint j = 0u; j < 2u; j++) put((row + i) * 100u + column + j);
  })";
  expect_values(nest, {7, 5}, {705, 706, 805, 806, 905, 906});
  EXPECT_EQ(count(optimized(nest), "OpIMul"), 1);
}

TEST(Unrolling, CountsByEvaluating) {
  const std::pair<const char*, Words> cases[] = {
      {"[[unroll]] for (float x = 0.0; x < 1.0; x += 0.25) put(int(x * 8.0));", {0, 2, 4, 6}},
      {"[[unroll]] for (int i = 0; i < 5 && src[i] != 0u; i++) put(i);", {0, 1}},
      {"[[unroll]] for (int i = 0; i < 6; i++) { if (i == 1) continue; if (src[i] == 9u) break; "
       "put(i); }",
       {0, 2}},
      {"int n = 6; [[unroll]] while (n != 1) { if (n % 2 == 0) { n /= 2; put(n); } else n = 3 * n "
       "+ 1; }",
       {3, 5, 8, 4, 2, 1}},
      {"const int next[4] = int[](2, 3, 1, 0); int i = 0; [[unroll]] do { put(i); i = next[i]; } "
       "while (i != 0);",
       {0, 2, 1, 3}},
      {"int ends[2]; for (int i = 0; i < 2; i++) ends[i] = i + 2; [[unroll]] for (int i = 0; i < "
       "ends[1]; i++) put(i);",
       {0, 1, 2}},
      {"uint sum = 0u; for (uint i = 0u; i < 100u; i++) sum += i * i; put(sum);", {328350}},
      {"do { if (src[0] == 0u) break; put(7); } while (false);", {7}},
      {"uint a[3]; for (int i = 0; i < 3; i++) { a[i] = 0u; for (int j = 0; j <= i; j++) a[j] += "
       "src[i]; } put(a[0]); put(a[1]);",
       {9, 5}}};
  for (const auto& [body, values] : cases) {
    SCOPED_TRACE(body);
    const std::string text = formatted("void main() {{ {} }}", body);
    expect_values(text, {4, 5, 0, 9, 1, 1}, values);
    EXPECT_EQ(loops(text), 0);
  }
}

TEST(Unrolling, WithoutAHintOnlyIfProfitableAndWithinTheBudget) {
  const std::string fill = "void main() { uint a[40]; for (int i = 0; i < 40; i++) a[i] = src[i];";
  EXPECT_EQ(loops(fill + "put(a[3]); }"), 0);
  EXPECT_EQ(loops(fill + "put(a[3]); }", {"--unroll-budget", "100"}), 1);
  EXPECT_EQ(loops(fill + "put(a[src[0]]); }"), 1);
  EXPECT_EQ(loops("void main() { for (int i = 0; i < 4; i++) dst[i] = src[i]; }"), 1);
}

TEST(Unrolling, TheBudgetHoldsForAWholeNest) {
  const auto nest = [](u32 size, const char* inner_bound) {
    return formatted(R"(void main() {{
      uint sum = 1u, w[{0}], bounds[{0}];
      for (int i = 0; i < {0}; i++) {{ w[i] = src[0] + uint(i); bounds[i] = {0}u; }}
      for (int i = 0; i < {0}; i++)
        for (uint j = 0u; j < {1}; j++) sum = sum * w[i] + (w[j] ^ sum >> 3);
      put(sum);
    }})",
                     size, inner_bound);
  };
  u32 sum = 1;
  for (u32 i = 0; i < 24; ++i) {
    for (u32 j = 0; j < 24; ++j) sum = sum * (5 + i) + ((5 + j) ^ sum >> 3);
  }
  for (const char* bound : {"24u", "bounds[i]"}) {
    const Flags flags{"--target-env=vulkan1.1", "--unroll-budget=1000"};
    const std::string text = compute_shader(nest(24, bound));
    EXPECT_LT(count(assembly("a.comp", text, flags), "\n"), 1500) << bound;
    EXPECT_EQ(run_on_executor(valid_module("a.comp", text, flags), {{5}, 1, {}}), Words{sum});
  }
  EXPECT_EQ(loops(nest(4, "4u"), {"--unroll-budget=1000"}), 0);
}

TEST(Unrolling, SkipsLoopsWithRunTimeBoundsEvenOverAnArray) {
  const std::string text = R"(void main() {
    uint found[64], n = 0u;
    while (n < 64u && src[n] != 0u) { found[n] = src[n]; n++; }
    for (uint i = 0u; i < n; i++) put(found[i]);
  })";
  EXPECT_EQ(loops(text), 2);
  EXPECT_EQ(count(compile("a.comp", compute_shader(text), {"--remarks"}).messages,
                  "a.comp:4:5: remark: this loop was not unrolled, because its bound depends on "
                  "buffer member 'src'"),
            1);
}

TEST(Unrolling, FollowsPragmas) {
  const std::string plain = "for (int i = 0; i < 4; i++) dst[i] = src[i];\n";
  const std::string array = "uint a[4]; for (int i = 0; i < 4; i++) a[i] = src[i]; put(a[1]);\n";
  EXPECT_EQ(loops("void main() {\n#pragma unroll\n" + plain + plain + "}"), 1);
  EXPECT_EQ(loops("void main() { if (src[0] > 0u)\n#pragma unroll\n" + plain + "}"), 0);
  EXPECT_EQ(loops("#pragma optionNV(unroll all)\nvoid main() {" + plain + plain + "}"), 0);
  EXPECT_EQ(loops("#pragma optionNV (unroll none)\nvoid main() {" + array + "}"), 1);
  EXPECT_EQ(loops("void main() { uint a[4];\n#pragma nounroll\n" + array.substr(10) + "}"), 1);
}

TEST(Unrolling, ACountPeelsThatManyAndKeepsTheRest) {
  const std::string body = "[unroll(2)] for (uint i = 0; i < src[0]; i++) put(i * 3);";
  expect_hlsl("", body, {4}, {0, 3, 6, 9});
  expect_hlsl("", body, {1}, {0});
  const std::string text =
      "void main() {\n#pragma unroll 2\nfor (uint i = 0u; i < src[0]; i++) dst[i] = 5u; }";
  expect_values(text, {3}, {5, 5, 5});
  EXPECT_EQ(count(optimized(text), "OpStore"), 3);
}

}  // namespace
}  // namespace shale::test
