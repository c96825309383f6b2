// How -W flags and diagnostic pragmas hide warnings or turn them into errors.
#include "support/expectations.h"

namespace shale::test {
namespace {

// Compiles the source, and lists each message as its severity's first letter and its line, such as
// "w3 e5".
std::string messages_for(const std::string& source, Flags flags) {
  flags.insert(flags.end(), {"-T", "ps_6_0"});
  const Compiled compiled =
      compile_as_dxc("a.hlsl", source + "\nfloat main() : SV_Target { return 0; }", flags);
  if (compiled.diagnostics.empty()) return compiled.messages;
  std::string summary;
  for (const Diagnostic& each : compiled.diagnostics)
    summary += formatted("{}{}{}", summary.empty() ? "" : " ",
                         *severity_name(each.message.severity), each.message.line);
  return summary;
}

// One line that gets the warning -Wconversion.
std::string truncation(int number) {
  return formatted("float2 cut{}(float4 v) {{ return v; }}\n", number);
}

TEST(WarningRules, FlagsChooseTheSeverity) {
  const std::pair<Flags, const char*> kRows[] = {{{}, "w1"},
                                                 {{"-WX"}, "e1"},
                                                 {{"-Werror"}, "e1"},
                                                 {{"-Werror", "-Wno-error"}, "w1"},
                                                 {{"-WX", "-Wno-error"}, "e1"},
                                                 {{"-Werror=conversion"}, "e1"},
                                                 {{"-Werror=conversion", "-no-warnings"}, "e1"},
                                                 {{"-Werror=effects-syntax"}, "w1"},
                                                 {{"-WX", "-Wno-error=conversion"}, "w1"},
                                                 {{"-Wno-conversion"}, ""},
                                                 {{"-Wno-conversion", "-Wconversion"}, "w1"},
                                                 {{"-Wno-everything"}, ""},
                                                 {{"-Wno-everything", "-Werror=conversion"}, "e1"},
                                                 {{"-no-warnings", "-WX"}, ""}};
  for (const auto& [flags, expected] : kRows)
    EXPECT_EQ(messages_for(truncation(1), flags), expected) << ::testing::PrintToString(flags);
}

TEST(WarningRules, AMissingReturnIsAnErrorUntilAFlagSaysOtherwise) {
  const std::string source = "float f(bool b) { if (b) return 1; }";
  EXPECT_EQ(messages_for(source, {}), "e1");
  EXPECT_EQ(messages_for(source, {"-Wno-error=return-type"}), "w1");
  EXPECT_EQ(messages_for(source, {"-Wno-return-type"}), "");
}

TEST(WarningRules, APragmaAppliesFromItsLineUntilThePop) {
  const auto around = [](const std::string& space, const std::string& verb) {
    const std::string pragma = "#pragma " + space + " diagnostic ";
    return truncation(1) + pragma + "push\n" + pragma + verb + " \"-Wconversion\"\n" +
           truncation(2) + pragma + "pop\n" + truncation(3);
  };
  EXPECT_EQ(messages_for(around("dxc", "ignored"), {}), "w1 w6");
  EXPECT_EQ(messages_for(around("dxc", "ignored"), {"-WX"}), "e1 e6");
  EXPECT_EQ(messages_for(around("dxc", "error"), {}), "w1 e4 w6");
  EXPECT_EQ(messages_for(around("dxc", "warning"), {"-WX"}), "e1 w4 e6");
  EXPECT_EQ(messages_for(around("dxc", "warning"), {"-Wno-conversion"}), "w4");
  EXPECT_EQ(messages_for(around("clang", "ignored"), {}), "w1 w6");
  EXPECT_EQ(messages_for(around("clang", "error"), {}), "w1 w4 w6");
  EXPECT_EQ(messages_for("#pragma warning(disable : 3571 3206)\n" + truncation(1) +
                             "#pragma warning(default : 3206)\n" + truncation(2),
                         {}),
            "w4");
}

TEST(WarningRules, PragmasGovernThePreprocessorAndTemplates) {
  const std::string twice = "#define A 1\n#define A 2\n";
  EXPECT_EQ(messages_for(twice, {"-Werror=macro-redefined"}), "e2");
  EXPECT_EQ(
      messages_for(twice + "#pragma dxc diagnostic ignored \"-Wmacro-redefined\"\n#define A 3", {}),
      "w2");
  EXPECT_EQ(messages_for(R"(#pragma dxc diagnostic push
    #pragma dxc diagnostic ignored "-Wconversion"
    template <class T> float2 cut(T v) { return v; }
    #pragma dxc diagnostic pop
    float2 use(float4 v) { return cut(v); })",
                         {}),
            "");
}

TEST(WarningRules, APragmaInAHeaderAppliesOnlyAfterTheInclude) {
  const Folder folder;
  folder.write("quiet.h", truncation(2) + "#pragma dxc diagnostic ignored \"-Wconversion\"\n");
  EXPECT_EQ(messages_for("\n" + truncation(1) + "#include \"quiet.h\"\n" + truncation(3),
                         {"-I", folder.path("")}),
            "w2 w1");
}

TEST(WarningRules, APragmaThatHasNoEffectGetsAWarning) {
  for (const char* rest :
       {"pop", "ignored conversion", "hide \"-Wconversion\"", "error \"-Wshadow\""})
    EXPECT_EQ(messages_for(formatted("#pragma dxc diagnostic {}", rest), {}), "w1") << rest;
  EXPECT_EQ(messages_for("#pragma dxc diagnostic ignored \"-Wshadow\"", {}), "");
}

}  // namespace
}  // namespace shale::test
