// What the HLSL front end says about faulty shaders, and how it recovers.
#include <string>
#include <utility>
#include <vector>

#include "support/hlsl.h"

namespace shale::test {
namespace {

using ::testing::ElementsAre;

std::vector<Diagnostic> hlsl_diagnostics_of(const std::string& globals, const std::string& body) {
  const std::string source = globals + "\nfloat main() : SV_Target {\n" + body + "\nreturn 0; }";
  return compile_as_dxc("test.hlsl", source, {"-T", "ps_6_6"}).diagnostics;
}

std::vector<std::string> hlsl_messages_of(const std::string& body) {
  std::vector<std::string> texts;
  for (const Diagnostic& each : hlsl_diagnostics_of("struct Light { float power; };", body))
    texts.push_back(each.message.text);
  return texts;
}

TEST(HlslDiagnostics, AnErrorNamesItsCauseAndCheckingGoesOn) {
  const std::string text = hlsl_error(
      "float4 main(float2 colour : C) : SV_Target {\n float3 a = colour;\n return "
      "color.xyxy;\n}\nvoid f() { f(1); }");
  EXPECT_THAT(text, HasSubstr("2:13: error: cannot convert 'float2' to 'float3'"));
  EXPECT_THAT(text, HasSubstr("3:9: error: 'color' is not declared; did you mean 'colour'?"));
  EXPECT_EQ(count(text, "error:"), 3);
}

TEST(HlslDiagnostics, RecursionAndEndlessNestingAreRefused) {
  EXPECT_THAT(hlsl_error("template <int N> struct S { static const int v = S<N + 1>::v; }; float "
                         "main() : SV_Target { return S<0>::v; }"),
              HasSubstr("nested more than 3200 deep"));
  EXPECT_THAT(hlsl_error("float f(float x); float g(float x) { return f(x); } float f(float x) { "
                         "return g(x); } float main() : SV_Target { return f(1); }"),
              HasSubstr("cannot recurse"));
  EXPECT_THAT(hlsl_error("float main() : SV_Target { return " + std::string(100'000, '(') + "1; }"),
              HasSubstr("nested more than 3200 deep"));
}

TEST(HlslDiagnostics, EachFaultyOperandIsReportedAndNothingElse) {
  for (const char* body :
       {"int c = zzzzz + wwwww; c = c * 2;", "const int n = zzzzz; float a[n]; a[0] = wwwww;",
        "auto a = zzzzz; a.x = wwwww;", "float a[] = {zzzzz, wwwww}; a[5] = 1;",
        "max(zzzzz, float2(1, wwwww).x);", "zzzzz.a[wwwww].b(1)++;", "zzzzz ? -wwwww : (int)zzzzz;",
        "if (zzzzz) return wwwww;", "for (int i = zzzzz; i < 2; ++i) i += wwwww;",
        "switch (zzzzz) { case 1: wwwww(); }", "float f = (zzzzz)1; wwwww<int> v; v.x = f;"}) {
    EXPECT_THAT(hlsl_messages_of(body),
                ElementsAre("'zzzzz' is not declared", "'wwwww' is not declared"))
        << body;
  }
  EXPECT_THAT(hlsl_messages_of("Light l; float f = l.colour + 1.5 % l + ~1.5;"),
              ElementsAre(HasSubstr("no member 'colour'"), HasSubstr("no operator '%'"),
                          HasSubstr("'~' takes integers")));
}

TEST(HlslDiagnostics, AMissingSemicolonAndAMisspelledNameHaveFixes) {
  const std::vector<Diagnostic> found = hlsl_diagnostics_of(
      "struct Light { float power; };", "Light torch = {1}\ntorch.powr = toch.power;");
  ASSERT_EQ(found.size(), 3);
  const auto fix_of = [&](size_t at) {
    const Fix fix = found[at].fix.value_or(Fix());
    return formatted("{}:{}-{} {}", fix.range.line, fix.range.column, fix.range.end_column,
                     fix.replacement);
  };
  EXPECT_EQ(fix_of(0), "3:18-18 ;");
  EXPECT_EQ(fix_of(1), "4:7-11 power");
  EXPECT_EQ(fix_of(2), "4:14-18 torch");
}

TEST(HlslDiagnostics, ATypeIsNoFixForAValue) {
  const std::vector<Diagnostic> found =
      hlsl_diagnostics_of("struct Light { float power; }; float f() { return light.power; }", "");
  ASSERT_EQ(found.size(), 1);
  EXPECT_FALSE(found[0].fix);
}

TEST(HlslDiagnostics, ARepeatedUndeclaredNameCausesNoOtherError) {
  EXPECT_EQ(hlsl_diagnostics_of("float f() { return colr; } float g() { return colr; }", "").size(),
            1);
}

TEST(HlslDiagnostics, AnErrorHasTheIdOfItsKind) {
  const std::pair<const char*, DiagnosticId> kRows[] = {
      {"int 3;", DiagnosticId::Syntax},
      {"static int a = b;", DiagnosticId::Undeclared},
      {"static int a, a;", DiagnosticId::Redefinition},
      {"static float3 a = float2(1, 2);", DiagnosticId::TypeMismatch},
      {"void f(int); void g() { f(); }", DiagnosticId::NoMatchingCall},
      {"static float16_t a;", DiagnosticId::NeedsExtension},
      {"#include <vk/khr/cooperative_matrix.h>", DiagnosticId::Target},
      {"FeedbackTexture2D<SAMPLER_FEEDBACK_MIN_MIP> t;", DiagnosticId::Unsupported},
      {"static float a[100000] = (float[100000])1;", DiagnosticId::Limit}};
  for (const auto& [globals, id] : kRows) {
    const std::vector<Diagnostic> found = hlsl_diagnostics_of(globals, "");
    ASSERT_EQ(found.size(), 1) << globals;
    EXPECT_EQ(name_of(found[0].id), name_of(id)) << globals;
  }
}

TEST(HlslDiagnostics, ACallThatMatchesNoOverloadIsMarkedAsAWhole) {
  const std::vector<Diagnostic> found = hlsl_diagnostics_of("void f(int);", "f(1,\n 2);");
  ASSERT_EQ(found.size(), 1);
  const TextRange range = found[0].range;
  EXPECT_THAT((std::vector{range.line, range.column, range.end_line, range.end_column}),
              ElementsAre(3, 1, 4, 4));
}

TEST(HlslDiagnostics, ABufferCannotHaveAPackOffsetOfItsOwn) {
  EXPECT_THAT(hlsl_error("cbuffer A { cbuffer B : packoffset(c0.y) { float x; } }"),
              HasSubstr("only for the members"));
}

}  // namespace
}  // namespace shale::test
