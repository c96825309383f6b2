// Large input compiles, and absurd input gets an error. Nothing here is timed.
#include "support/expectations.h"

namespace shale::test {
namespace {

std::string repeated(const std::string& text, u32 count) {
  std::string all;
  for (u32 i = 0; i < count; ++i) all += text;
  return all;
}

// Repeats `pattern` with {0} counting from 1 to `count`, and {1} one less than {0}.
std::string numbered(const char* pattern, u32 count) {
  std::string all;
  for (u32 i = 1; i <= count; ++i) {
    const u32 before = i - 1;
    all += format_erased(pattern, fmt::make_format_args(i, before));
  }
  return all;
}

// Compiles in a separate process, so that a crash fails only one test.
std::string outcome(const std::string& text) {
  const Folder folder;
  folder.write("a.comp", compute_shader(text));
  const bench::Finished run = folder.shale({"compile", "a.comp"});
  return formatted("{}: {}", run.exit_code, run.error.substr(0, 2000));
}

TEST(Limits, LongExpressionsAndDeepCallsGiveTheirValues) {
  expect_values("void main() { uint x = src[0]; put(" + repeated("(", 1000) + "x" +
                    repeated(")", 1000) + repeated(" + x", 2000) + "); }",
                {3}, {6003});
  expect_values("#define M0(x) x\n" + numbered("#define M{0}(x) M{1}(x + 1u)\n", 1000) +
                    "void main() { put(M1000(0u)); }",
                {}, {1000});
}

TEST(Limits, AreAboveWhatPeopleWrite) {
  EXPECT_EQ(
      outcome("void main() { uint x = src[0]; put(x" + repeated(" ^ x * 3u + 1u", 20000) + "); }"),
      "0: ");
  EXPECT_EQ(outcome("void main() { " + repeated("if (src[0] > 1u) { src[0]--; ", 1000) +
                    repeated("}", 1000) + " }"),
            "0: ");
  EXPECT_EQ(
      outcome(
          "uint f0(uint x) { return x; }\n" +
          numbered("uint f{0}(uint x) {{ if (x > {0}u) return x; return f{1}(x * 3u); }}\n", 5000) +
          "void main() { put(f5000(src[0])); }"),
      "0: ");
  EXPECT_EQ(
      outcome("layout(constant_id = 0) const int c0 = 1;\n" +
              numbered("const int c{0} = c{1} * 3;\n", 50000) + "void main() { put(c50000); }"),
      "0: ");
}

TEST(Limits, CallsThatDoubleAreLeftAsCalls) {
  EXPECT_EQ(outcome("void f0() { src[0]++; }\n" +
                    numbered("void f{0}() {{ f{1}(); f{1}(); }}\n", 40) + "void main() { f40(); }"),
            "0: ");
}

TEST(Limits, GiveAnErrorAndNoCrash) {
  constexpr u32 kAbsurd = 100000;
  const std::pair<std::string, const char*> inputs[] = {
      {"int a = " + repeated("(", kAbsurd), "nested more than"},
      {"int a = " + repeated("-+", kAbsurd), "nested more than"},
      {"void main() " + repeated("{", kAbsurd), "nested more than"},
      {"void main() { vec2 v; v" + repeated(".yx", kAbsurd) + "; }", "nested more than"},
      {"int a" + repeated("[1]", kAbsurd) + ";", "nested more than"},
      {"int a = " + repeated("{", kAbsurd), "nested more than"},
      {"struct S0 { int a; };\n" + numbered("struct S{0} {{ S{1} a; }};\n", 1000),
       "nested more than"},
      {"void main() { " + numbered("if (src[0] > {0}u) ", 1100) + "src[0]--; }", "1023 levels"},
      {"#if " + repeated("(", kAbsurd) + "\n#endif\n", "nested too deeply"},
      {"#define F(x) x\n" + repeated("F(", 2000) + repeated(")", 2000), "nested more than"},
      {"#define M0 x\n" + numbered("#define M{0} M{1} M{1}\n", 40) + "M40", "tokens"},
      {"#define D(x) x x\n" + repeated("D(", 40) + "a" + repeated(")", 40), "tokens"},
      {"int " + repeated("a", kAbsurd), "longer than"},
      {"#if 0\n\"" + repeated("\\\"", kAbsurd * 10) + "\n#endif\nint a = \"open;",
       "string is never closed"},
      {"void main() { float a[2000000000], b[2000000000]; put(a == b); }", "too large to compare"},
      {"uniform sampler2D s; void f0(sampler2D s) {}\n" +
           numbered("void f{0}(sampler2D s) {{ f{1}(s); f{1}(s); }}\n", 40) +
           "void main() { f40(s); }",
       "grows past"},
      {"buffer B { vec4 a[2000000000]; }; void main() {}", "4 GiB"},
  };
  for (const auto& [text, message] : inputs) {
    EXPECT_THAT(outcome(text), ::testing::AllOf(::testing::StartsWith("1: "), HasSubstr(message)))
        << text.substr(0, 60);
  }
}

TEST(Limits, LargeArraysThatAreCopiedOftenStayInMemory) {
  EXPECT_EQ(outcome("void main() { uint a[30000], b[30000]; b[src[0]] = 1u; " +
                    repeated("a = b; a[1]++; b = a; ", 100) + "put(b[src[1]]); }"),
            "0: ");
}

TEST(Limits, StructsThatDoubleStayCheap) {
  EXPECT_EQ(outcome("struct S0 { int a; };\n" + numbered("struct S{0} {{ S{1} a, b; }};\n", 60) +
                    "void main() { S60 s, t; s = t; put(s" + repeated(".a", 61) + "); }"),
            "0: ");
}

TEST(Limits, AFileThatIncludesItself) {
  const Folder folder;
  folder.write("a.comp", "#include \"a.comp\"\n");
  EXPECT_THAT(folder.shale({"check", "a.comp"}).error, HasSubstr("does 'a.comp' include itself?"));
}

}  // namespace
}  // namespace shale::test
