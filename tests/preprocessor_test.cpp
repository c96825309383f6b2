#include <filesystem>
#include <sstream>

#include "support/expectations.h"

namespace shale::test {
namespace {

// The preprocessed text without its directives, and with each run of white space as one space.
std::string expanded(const std::string& source, Flags flags = {},
                     const std::string& path = "test.vert") {
  flags.emplace_back("-E");
  const Compiled compiled = compile(path, source, flags);
  if (!compiled.succeeded) return compiled.messages;
  std::istringstream lines(compiled.text);
  std::string text;
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line.starts_with('#') ? "" : line);
    for (std::string word; words >> word;) text += (text.empty() ? "" : " ") + word;
  }
  return text;
}

std::string expanded_hlsl(const std::string& source, const Flags& flags = {}) {
  return expanded(source, flags, "test.hlsl");
}

TEST(Macros, AreRescannedButNeverRecursive) {
  EXPECT_EQ(expanded("#define A A B\n#define B A c\nA"), "A A c");
  EXPECT_EQ(expanded("#define F(x) x G\n#define G(y) F(y)\nF(1)(2)"), "1 2 G");
  EXPECT_EQ(expanded("#define ID(x) x\n#define SELF ID(SELF)\nID(SELF) ID(ID)(1)"), "SELF ID(1)");
}

TEST(Macros, NeedParenthesesToBeCalled) {
  EXPECT_EQ(expanded("#define F(x) [x]\nF + F\n(\n(a, b)) F()"), "F + [ (a, b)] []");
  EXPECT_EQ(expanded("#define F (x)\nF"), "(x)");
}

TEST(Macros, PasteBeforeExpanding) {
  EXPECT_EQ(expanded("#define CAT(a, b) a##b\n#define X 1\n#define XY 2\nCAT(X, Y) CAT(, X) "
                     "CAT(X,) CAT(1, 5u) CAT(<, <=)"),
            "2 1 1 15u <<=");
  EXPECT_EQ(expanded("#define CAT3(a, b, c) [a##b##c]\nCAT3(x,,z) CAT3(,,) CAT3(a b, c, d e)"),
            "[xz] [] [a bcd e]");
  EXPECT_THAT(expanded("#define CAT(a, b) a##b\nCAT(x, +)"), HasSubstr("pasting gives 'x+'"));
}

TEST(Macros, StringizeAndVariadic) {
  EXPECT_EQ(expanded("#define S(x) #x\nS( a  +\"q\" )"), R"("a +\"q\"")");
  EXPECT_EQ(expanded("#define V(first, ...) first(__VA_ARGS__)\nV(f, 1, (2, 3)) V(g)"),
            "f(1, (2, 3)) g()");
}

TEST(Macros, NeighboursStayApartInText) {
  EXPECT_EQ(expanded("#define MINUS -\n#define EMPTY\n-MINUS 1/EMPTY/2"), "- - 1/ /2");
}

TEST(Macros, Predefined) {
  EXPECT_EQ(
      expanded("#version 310 es\n__VERSION__ GL_ES VULKAN GL_EXT_ray_query GL_NV_no_such __LINE__"),
      "310 1 100 1 GL_NV_no_such 2");
  EXPECT_EQ(expanded("#version 450\n#line 70 3\n__LINE__ __FILE__"), "70 3");
}

TEST(Macros, FromTheCommandLine) {
  EXPECT_EQ(expanded("[A] [B] [C] F(2)", {"-DA", "-DB=x=y", "-DC=1", "-UC", "-DF(x)=x+x"}),
            "[] [x=y] [C] 2+2");
  EXPECT_EQ(expanded("A B", {"-DA=1\n#define B 2"}), "1 #define B 2 B");
}

TEST(Macros, Faults) {
  EXPECT_THAT(expanded("#define A 1\n#define A 2\n", {"--strict"}),
              HasSubstr("redefined differently"));
  EXPECT_EQ(expanded("#define A 1 +  2\n#define A 1 /* */ + 2\nA"), "1 + 2");
  EXPECT_THAT(expanded("#define F(a, b) a\nF(1)"), HasSubstr("takes 2 arguments, but is given 1"));
  EXPECT_THAT(expanded("#define F(a) a\nF(1"), HasSubstr("never closed"));
  EXPECT_THAT(expanded("#define GL_X 1\n"), HasSubstr("reserved"));
}

TEST(Macros, TheCommaBeforeEmptyVariadicArgumentsIsDropped) {
  EXPECT_EQ(
      expanded("#define ONE 1\n#define F(f, ...) f(0, ##__VA_ARGS__)\nF(a) F(b, ONE, 2) F(c,)"),
      "a(0) b(0,1, 2) c(0,)");
  EXPECT_EQ(expanded_hlsl("#define F(f, rest...) f(0, ## rest)\nF(a) F(b, 1)"), "a(0) b(0, 1)");
}

TEST(Macros, LineInAMultiLineCallIsItsLastLine) {
  EXPECT_EQ(
      expanded("#version 450\n#define F(a) a __LINE__\n#define L __LINE__\nF(__LINE__\n\n) L\nL"),
      "4 6 6 7");
}

TEST(Macros, RenamingAParameterRedefines) {
  EXPECT_THAT(expanded("#define F(a) a\n#define F(b) b\n", {"--strict"}),
              HasSubstr("redefined differently"));
}

TEST(HlslPreprocessor, TrueIsOne) {
  const std::string source = "#if A\nyes\n#else\nno\n#endif";
  EXPECT_EQ(expanded_hlsl(source, {"-DA=true"}), "yes");
  EXPECT_EQ(expanded_hlsl(source, {"-DA=false"}), "no");
  EXPECT_EQ(expanded_hlsl(source, {"-DA=true+true==0b10&&'a'==97&&0xFFFFFFFFFFFFFFFF>0"}), "yes");
  EXPECT_EQ(expanded("#version 450\n" + source, {"-DA=true"}), "no");
}

TEST(HlslPreprocessor, TheLaterDefinitionOfAMacroHolds) {
  const std::string source = "#define Q 1\n#define Q 2\nQ";
  EXPECT_EQ(expanded_hlsl(source), "2");
  EXPECT_THAT(expanded_hlsl(source, {"-Werror"}), HasSubstr("redefined differently"));
  EXPECT_EQ(
      expanded_hlsl("_Pragma(\"dxc diagnostic ignored \\\"-Wmacro-redefined\\\"\")\n" + source,
                    {"-Werror"}),
      "2");
}

TEST(HlslPreprocessor, HasClangsBuiltInMacros) {
  EXPECT_EQ(expanded_hlsl("#define TWICE(x) x x\n__COUNTER__ TWICE(__COUNTER__) __COUNTER__"),
            "0 1 1 2");
  EXPECT_EQ(expanded_hlsl("__FILE__ __INCLUDE_LEVEL__\n# 7 \"b.h\" 2\n__FILE__ __LINE__"),
            R"("test.hlsl" 0 "b.h" 7)");
  EXPECT_EQ(expanded_hlsl("#if defined(__has_feature)\n__has_feature(hlsl_vk_buffer_pointer) "
                          "__has_feature(cxx_rtti) __has_builtin(__nothing)\n#endif"),
            "1 0 0");
  EXPECT_EQ(expanded("#version 450\n__COUNTER__"), "__COUNTER__");
  EXPECT_THAT(expanded_hlsl("#if __has_include\n#endif"), HasSubstr("expected '('"));
  EXPECT_THAT(expanded_hlsl("_Pragma(once)"), HasSubstr("takes one string"));
}

TEST(HlslPreprocessor, APragmaOperatorActsWhereItEndsUp) {
  const Compiled compiled = compile("test.hlsl",
                                    "#define DO(x) _Pragma(#x)\n#define SWAP(a, b) b a\nfirst "
                                    "SWAP(DO(pack_matrix(row_major)), second) third",
                                    {"-E"});
  EXPECT_THAT(compiled.text,
              testing::ContainsRegex("second\n.*#pragma pack_matrix\\(row_major\\)\n.*third"));
}

TEST(HlslPreprocessor, BlanksMayFollowTheBackslashOfASplice) {
  EXPECT_EQ(expanded_hlsl("#define SUM 1 + \\ \t\r\n 2\nSUM __LINE__"), "1 + 2 3");
}

TEST(HlslPreprocessor, FindsIncludesBesideEveryOpenFile) {
  const Folder folder;
  folder.write("top.h", "top __INCLUDE_LEVEL__");
  folder.write("deep/inner.h", "#if __has_include(\"top.h\")\n#include \"top.h\"\n#endif\n");
  const std::string source =
      "#include \"deep/inner.h\"\n#define NAME \"none.h\"\n"
      "__has_include(NAME) __has_include(<top.h>) __has_include(<vk/spirv.h>)";
  EXPECT_EQ(expanded(source, {}, folder.path("a.hlsl")), "top 2 0 0 1");
  EXPECT_THAT(compile(folder.path("a.hlsl"), source, {"-E"}).text, Not(HasSubstr("#extension")));
}

TEST(Conditionals, DoubledHashesEndASkippedBranchOnlyInGlsl) {
  const std::string source = "#if 0\na\n##else\nb\n#endif\nc";
  EXPECT_EQ(expanded("#version 450\n" + source), "b c");
  EXPECT_EQ(expanded_hlsl(source), "c");
}

TEST(Conditionals, ChooseOneBranch) {
  EXPECT_EQ(
      expanded(
          "#if 0\n#if 1\na\n#else\nb\n#endif\n#elif 2 > 1\nc\n#elif 1 / 0\nd\n#else\ne\n#endif"),
      "c");
  EXPECT_EQ(
      expanded("#define HAS defined(X)\n#define X\n#if HAS && defined X && !UNKNOWN\nyes\n#endif"),
      "yes");
}

TEST(Conditionals, EvaluateAsC) {
  for (const char* truth : {"1 + 2 * 3 == 7", "-1 < 0", "-1 > 0u", "(0x10 >> 2 | 010) == 12",
                            "0 ? 1 / 0 : 1", "1 || 1 % 0", "-7 / 2 == -3", "~0 == -1"}) {
    EXPECT_EQ(expanded(formatted("#if {}\nyes\n#endif", truth)), "yes") << truth;
  }
  EXPECT_THAT(expanded("#if 1 / 0\n#endif"), HasSubstr("division by zero"));
  EXPECT_THAT(expanded("#if 1\n"), HasSubstr("no #endif"));
}

TEST(Conditionals, SkippedTextIsOnlySearchedForDirectives) {
  EXPECT_EQ(expanded("#if 0\n5\" /*\n#endif\n*/\n#endif\nend"), "end");
  EXPECT_EQ(expanded("#if 0\n' @ \"/*\" \n#bad\n/*\n#endif\n*/ a \\\n#endif\n// \\\n#endif\n /* */ "
                     "# endif\nend"),
            "end");
}

TEST(Lexer, SplicesLinesAnywhere) {
  EXPECT_EQ(expanded("#def\\\nine NA\\\nME 1\\\n2 +\\\n=\nNAME // \\\nhidden\nshown"),
            "12 += shown");
}

TEST(Includes, SearchBesideTheIncluderThenTheFolders) {
  const Folder folder;
  folder.write("main.vert", "#define NAME \"sub/a.h\"\n#include NAME\n#include <b.h>\n");
  folder.write("sub/a.h", "#include \"b.h\"\n");
  folder.write("sub/b.h", "beside");
  folder.write("b.h", "wrong");
  folder.write("far/b.h", "far");
  const std::string text = folder.shale({"glslc", "-E", "-Ifar", "main.vert"}).out;
  EXPECT_THAT(text, ::testing::ContainsRegex("\nbeside\n.*\nfar\n"));
  EXPECT_THAT(text, Not(HasSubstr("wrong")));
}

TEST(Includes, PragmaOnceKnowsAFileByAnyPath) {
  const Folder folder;
  folder.write("dir/once.h", "#pragma once\nonly_once\n");
  std::filesystem::create_symlink("dir/once.h", folder.path("link.h"));
  folder.write("main.vert",
               "#include \"dir/once.h\"\n#include \"dir/../dir\\once.h\"\n#include \"link.h\"\n");
  EXPECT_EQ(count(folder.shale({"glslc", "-E", "main.vert"}).out, "only_once"), 1);
}

TEST(Includes, AFileIsSkippedOnlyIfItsGuardCoversIt) {
  const Folder folder;
  folder.write("guarded.h", "#ifndef G\n#define G\nguarded_text\n#endif\n");
  folder.write("tail.h", "#ifndef T\n#define T\n#endif\ntail_text\n");
  folder.write("else.h", "#ifndef E\n#define E\n#else\nelse_text\n#endif\n");
  std::string main;
  for (const char* name : {"guarded", "guarded", "tail", "tail", "else", "else"})
    main += formatted("#include \"{}.h\"\n", name);
  folder.write("main.vert", main + "#undef G\n#include \"guarded.h\"\n");
  const std::string text = folder.shale({"glslc", "-E", "main.vert"}).out;
  EXPECT_EQ(count(text, "guarded_text"), 2);
  EXPECT_EQ(count(text, "tail_text"), 2);
  EXPECT_EQ(count(text, "else_text"), 1);
}

TEST(PreprocessedText, CompilesToTheSameModule) {
  const Folder folder;
  folder.write("lib.h", "#define TWICE(x) ((x) * 2.0)\nfloat f(float x) { return TWICE(\nx); }");
  folder.write("a.frag",
               "// comment\n#version 450\n#include \"lib.h\"\nlayout(location = 0) out float "
               "o;\nvoid main() { o = f(__LINE__); }\n");
  ASSERT_EQ(folder.shale({"glslc", "-E", "a.frag", "-o", "b.frag"}).exit_code, 0);
  const bench::Finished direct = folder.shale({"glslc", "a.frag", "-o-"});
  ASSERT_EQ(direct.exit_code, 0);
  EXPECT_EQ(folder.shale({"glslc", "b.frag", "-o-"}).out, direct.out);
}

}  // namespace
}  // namespace shale::test
