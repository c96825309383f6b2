// Upper bounds of integers: what they remove, and that they are never too low.
#include "support/dispatch.h"
#include "support/expectations.h"

namespace shale::test {
namespace {

std::string with_size(const std::string& size, const std::string& body) {
  return formatted("layout({}) in;\nvoid main() {{ {} }}", size, body);
}

TEST(Ranges, RemoveWhatASmallOperandMakesNeedless) {
  const std::string code = optimized(with_size("local_size_x = 16, local_size_y = 4", R"(
    uint lane = gl_LocalInvocationIndex;
    put(lane % 64u); put(lane & 63u); put(lane / 64u); put(lane >> 6); put(lane < 64u);
    put((gl_LocalInvocationID.y * 2u + 1u) % 8u); put(min(src[0], 9u) >= 10u);)"));
  for (const char* gone : {"OpUMod", "OpBitwiseAnd", "OpUDiv", "OpShift", "Than", "UMin"})
    EXPECT_THAT(code, Not(HasSubstr(gone)));
}

TEST(Ranges, TrustOnlyASizeThatIsFinal) {
  const std::string body = "put(gl_LocalInvocationIndex % 8u); put(gl_LocalInvocationID.x % 8u);";
  for (const auto& [size, left] : {std::pair("local_size_x = 8", 0U),
                                   {"local_size_x = 9", 2U},
                                   {"local_size_x = 4, local_size_z = 3", 1U},
                                   {"local_size_x = 8, local_size_x_id = 0", 2U},
                                   {"local_size_x = 8, local_size_y_id = 0", 1U},
                                   {"local_size_x = 1", 2U}})
    EXPECT_EQ(count(optimized(with_size(size, body)), "OpUMod"), left) << size;
}

TEST(Ranges, AShiftOrADivisorThatVariesGivesNoBound) {
  const std::string code = optimized(
      "void main() { uint a = src[0] & 3u; put((a >> src[1]) & 7u); put((a / src[1]) & 7u); "
      "put((a % src[1]) & 7u); }");
  EXPECT_EQ(count(code, "OpBitwiseAnd"), 4);
}

// Combines each bounded value with each operation, using constants on both sides of every bound.
TEST(Ranges, NeverChangeAValue) {
  const Words input{0, 1, 3, 4, 7, 8, 15, 16, 17, 31, 255, 1U << 28, ~0U >> 1, 1U << 31, ~1U, ~0U};
  for (const char* source :
       {"lane", "gl_LocalInvocationID.x", "gl_LocalInvocationID.y", "(x & 15u)", "(x % 17u)",
        "(x >> 28)", "(x / 0x10000000u)", "min(x, 16u)"}) {
    for (const char* step : {"", "+ 1u", "+ 0xFFFFFFF8u", "* 2u", "* 0x10000001u", "<< 1", "<< 29",
                             ">> 1", "/ 2u", "% 9u", "& 0x19u", "+ (x & 1u)"}) {
      std::string body = "uint lane = gl_LocalInvocationIndex, x = src[lane];\n";
      size_t words = 0;
      for (const char* use : {"%", "/", "&", ">>", "<", ">="}) {
        for (const u32 constant : {2U, 3U, 4U, 7U, 8U, 15U, 16U, 17U, 23U, 30U, 31U}) {
          body += formatted("dst[{}u + lane] = uint(({} {}) {} {}u);\n", words, source, step, use,
                            constant);
          words += input.size();
        }
      }
      const std::string shader =
          compute_shader(with_size("local_size_x = 4, local_size_y = 4", body));
      const auto values_at = [&](bool optimize) {
        return run_on_executor(compile_plainly(shader, driver::Product::Binary, optimize).words,
                               {input, words});
      };
      EXPECT_TRUE(values_at(true) == values_at(false)) << source << step;
    }
  }
}

}  // namespace
}  // namespace shale::test
