#include <nlohmann/json.hpp>

#include "support/expectations.h"

namespace shale::test {
namespace {

std::string messages(const std::string& source, const Flags& flags = {}) {
  return compile("a.frag", "#version 450\n" + source, flags).messages;
}

TEST(Diagnostics, ShowTheLineWithACaretAndASuggestion) {
  EXPECT_EQ(messages("void main() {\n\tfloat colour; /* é */ color = 1.0;\n}"),
            "a.frag:3:25: error: 'color' is not declared; did you mean 'colour'?\n"
            "    3 | \tfloat colour; /* é */ color = 1.0;\n"
            "      | \t                      ^\n");
}

TEST(Diagnostics, SuggestFunctionsMembersTypesAndQualifiers) {
  EXPECT_THAT(messages("void main() { normalise(1.0); }"), HasSubstr("did you mean 'normalize'?"));
  EXPECT_THAT(messages("struct S { int count; } s; void main() { s.cuont; }"),
              HasSubstr("did you mean 'count'?"));
  EXPECT_THAT(messages("void main() { flaot x; }"), HasSubstr("did you mean 'float'?"));
  EXPECT_THAT(messages("void main() { gl_FragCord; }"), HasSubstr("did you mean 'gl_FragCoord'?"));
  EXPECT_THAT(messages("layout(locaton = 0) out float o;"), HasSubstr("did you mean 'location'?"));
}

TEST(Diagnostics, ListCandidatesNearestFirst) {
  const std::string text =
      messages("void f(int a) {}\nvoid f(vec2 a, int b) {}\nvoid main() { f(vec2(0), vec2(0)); }");
  EXPECT_THAT(text, ::testing::ContainsRegex(
                        "4:15: error: no overload matches the call 'f.vec2, vec2.'.*3:6: note: "
                        "candidate: f.vec2, int..*2:6: note: candidate: f.int."));
}

TEST(Diagnostics, ReportEachFaultOnce) {
  const std::string text = messages(R"(void main() {
    int a = 1
    int b = 2.5;
    b = unknown + 1; b = unknown * 2;
    int c = (1 +;
    c++;
  }
  void later() { return 1; })");
  EXPECT_EQ(count(text, "error:"), 5) << text;
  for (const char* place : {"3:14: error: expected ';'", "4:13:", "5:9:", "6:17:", "9:18:"})
    EXPECT_THAT(text, HasSubstr(place));
}

TEST(Diagnostics, AFailedIfOrDoIsSkippedWhole) {
  const std::string text = messages(R"(void main() {
    if (1 +) { } else { }
    do +; while (true);
    for (int i = ; i < 1; ++i) { }
  })");
  EXPECT_EQ(count(text, "error:"), 3) << text;
}

TEST(Diagnostics, TellAFaultInTheShaderFromALimitOfShale) {
  const std::pair<std::string, DiagnosticId> rows[] = {
      {"int a = ;", DiagnosticId::Syntax},
      {"int a = b;", DiagnosticId::Undeclared},
      {"int a = 1.0;", DiagnosticId::TypeMismatch},
      {"float a = sin();", DiagnosticId::NoMatchingCall},
      {"float16_t a;", DiagnosticId::NeedsExtension},
      {"", DiagnosticId::EntryPoint},
      {"#extension GL_NV_mesh_shader : require", DiagnosticId::Unsupported},
      {"subroutine void f();", DiagnosticId::Unsupported},
      {"layout(pixel_center_integer) in vec4 gl_FragCoord; void main() {}", DiagnosticId::Target},
      {"layout(location = 5000) in float a; void main() {}", DiagnosticId::Limit}};
  for (const auto& [source, id] : rows) {
    const Compiled compiled = compile("a.frag", "#version 450\n" + source, {});
    ASSERT_FALSE(compiled.diagnostics.empty()) << source;
    EXPECT_EQ(name_of(compiled.diagnostics[0].id), name_of(id)) << compiled.messages;
  }
}

TEST(Diagnostics, OfferAFixForAMissingSemicolonAndAMisspeltName) {
  const auto fixed = [](std::string line) {
    const Compiled compiled = compile("a.frag", "#version 450\n" + line, {});
    const Fix fix = compiled.diagnostics.at(0).fix.value_or(Fix{{1, 1, 1, 1}, ""});
    return line.replace(fix.range.column - 1, fix.range.end_column - fix.range.column,
                        fix.replacement);
  };
  EXPECT_EQ(fixed("int a = 10 int b;"), "int a = 10; int b;");
  EXPECT_EQ(fixed("int colour, b = color;"), "int colour, b = colour;");
  EXPECT_EQ(fixed("float a = normalise(1.0);"), "float a = normalize(1.0);");
  EXPECT_EQ(fixed("float a = sin(1.0;"), "float a = sin(1.0);");
  EXPECT_EQ(fixed("float a[2;"), "float a[2];");
  // In these, more than one edit is possible, so none is offered.
  for (const char* line :
       {"float a = min(1.0 2.0);", "float a = (1.0 + 2.0 * 3.0;", "float a = min(sin(1.0, 2.0);",
        "void f(int a[2], int i) { a[i = 1; }", "int normal_x, normal_y, b = normal_;",
        "struct Light { int x; }; int b = light.x;"})
    EXPECT_EQ(fixed(line), line);
}

TEST(Diagnostics, ACallThatMatchesNothingIsMarkedWhole) {
  const Compiled compiled = compile("a.frag", "#version 450\nfloat a = sin(1.0,\n 2.0);", {});
  const TextRange range = compiled.diagnostics.at(0).range;
  EXPECT_EQ(std::tuple(range.line, range.column, range.end_line, range.end_column),
            std::tuple(2U, 11U, 3U, 6U));
}

TEST(Diagnostics, FollowMacrosAndIncludes) {
  const Folder folder;
  folder.write("a.frag", "#version 450\n#include \"b.h\"\n");
  folder.write("b.h",
               "#define INNER nothing\n#define OUTER(x) (x + INNER)\nfloat f = OUTER(1.0);\n");
  EXPECT_EQ(folder.shale({"check", "a.frag"}).error,
            "In file included from a.frag:2:\n"
            "b.h:3:11: error: 'nothing' is not declared\n"
            "    3 | float f = OUTER(1.0);\n"
            "      |           ^\n"
            "b.h:2:23: note: expanded from macro 'OUTER'\n"
            "    2 | #define OUTER(x) (x + INNER)\n"
            "      |                       ^\n"
            "b.h:1:15: note: expanded from macro 'INNER'\n"
            "    1 | #define INNER nothing\n"
            "      |               ^\n");
}

TEST(Diagnostics, ObeyLineDirectives) {
  EXPECT_THAT(messages("#line 40 \"made.glsl\"\n\nint a = b;"), HasSubstr("made.glsl:41:9: error"));
}

TEST(Diagnostics, WarningsCanBeHiddenOrFatal) {
  const std::string source = "#version 450\n#extension GL_NV_unknown : enable\nvoid main() {}";
  const Compiled usual = compile("a.frag", source, {});
  EXPECT_TRUE(usual.succeeded);
  EXPECT_THAT(usual.messages, HasSubstr("warning: extension not supported: GL_NV_unknown"));
  EXPECT_EQ(compile("a.frag", source, {"-w"}).messages, "");
  EXPECT_FALSE(compile("a.frag", source, {"-Werror"}).succeeded);
}

TEST(Diagnostics, SourceTextCannotDriveTheTerminal) {
  const Folder folder;
  folder.write("a.frag", "#version 450\nint a = b; // \x1B[2J\n");
  EXPECT_THAT(folder.shale({"check", "a.frag"}).error, Not(HasSubstr("\x1B")));
  const std::string coloured = folder.shale({"check", "--color=always", "a.frag"}).error;
  EXPECT_THAT(coloured, HasSubstr("\x1B[1;31merror"));
  EXPECT_THAT(coloured, Not(HasSubstr("\x1B[2J")));
}

// Each `@` stands for the value of a layout qualifier that later code depends on.
constexpr std::pair<const char*, const char*> kLaidOut[] = {{"a.comp", R"(#version 460
      #extension GL_EXT_buffer_reference2 : require
      layout(local_size_x = @, local_size_y = @) in;
      layout(constant_id = @) const int kStep = 1;
      layout(buffer_reference, buffer_reference_align = @) buffer Item { uint a; };
      layout(set = @, binding = @, align = @) buffer B { layout(align = @) Item item; };
      shared uint seen[gl_WorkGroupSize.y];
      void main() { seen[0] = (item + kStep).a; item.a = seen[gl_LocalInvocationID.y]; })"},
                                                            {"a.geom", R"(#version 460
      layout(points, invocations = @) in;
      layout(points, max_vertices = @) out;
      layout(location = @, component = @, stream = @, xfb_buffer = @, xfb_offset = 0) out float o;
      void main() { o = 1.0; EmitVertex(); })"},
                                                            {"a.tesc", R"(#version 460
      layout(vertices = @) out;
      void main() { gl_out[gl_InvocationID].gl_Position = vec4(gl_out.length()); })"},
                                                            {"a.frag", R"(#version 460
      layout(input_attachment_index = @, binding = 0) uniform subpassInput given;
      layout(location = @, index = @) out vec4 o[2];
      void main() { o[1] = subpassLoad(given); })"}};

TEST(Diagnostics, AnyLayoutValueIsRefusedOrGivesAValidModule) {
  for (const auto& [path, pattern] : kLaidOut) {
    const std::string_view text = pattern;
    for (size_t at = text.find('@'); at != std::string::npos; at = text.find('@', at + 1)) {
      for (const std::string_view value : {"1", "0", "3", "-1", "1 << 30", "0x7FFFFFFF"}) {
        std::string source = std::string(text).replace(at, 1, value);
        std::ranges::replace(source, '@', '1');
        const Compiled compiled = compile(path, source, {"--target-env=vulkan1.3"});
        if (compiled.succeeded) {
          EXPECT_EQ(validate(compiled.words), "") << source;
        } else {
          EXPECT_NE(value, "1") << compiled.messages;
          EXPECT_THAT(compiled.messages, HasSubstr(": error: "));
        }
      }
    }
  }
}

TEST(Diagnostics, AnAlignmentOfZeroIsReportedOnce) {
  const std::string text = messages(R"(#extension GL_EXT_buffer_reference2 : require
    layout(buffer_reference, buffer_reference_align = 0) buffer Item { uint a; };
    layout(push_constant) uniform P { Item item; };
    void main() { (item + 1).a = 1; })");
  EXPECT_THAT(text, HasSubstr("3:30: error: 'buffer_reference_align' must be a power of two"));
  EXPECT_EQ(text.find("error"), text.rfind("error"));
}

TEST(Diagnostics, AsJson) {
  const Folder folder;
  folder.write("a.frag", "#version 450\n#include \"b.h\"\n");
  folder.write("b.h", "int a;\nint a;\n");
  folder.write("c.frag", "#version 450\n#error \"\xFF\n");
  const bench::Finished run =
      folder.shale({"check", "--diagnostics=json", "a.frag", "c.frag", "missing.frag"});
  EXPECT_EQ(run.exit_code, 2);
  const nlohmann::json document = nlohmann::json::parse(run.error);
  EXPECT_EQ(document["version"], 1);
  ASSERT_EQ(document["diagnostics"].size(), 3);
  EXPECT_EQ(document["diagnostics"][0], nlohmann::json::parse(R"({
    "severity": "error", "message": "'a' is already declared in this scope", "file": "b.h", "line": 2, "column": 5,
    "id": "redefinition", "range": {"line": 2, "column": 5, "end_line": 2, "end_column": 6}, "fix": null,
    "included_from": [{"file": "a.frag", "line": 2, "column": 1}],
    "notes": [{"severity": "note", "message": "the earlier declaration is here", "file": "b.h", "line": 1, "column": 5}]})"));
  EXPECT_EQ(document["diagnostics"][1]["message"], "#error \"\uFFFD");
  EXPECT_EQ(document["diagnostics"][2]["line"], nullptr);
}

}  // namespace
}  // namespace shale::test
