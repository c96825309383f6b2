#include <filesystem>

#include "support/expectations.h"

namespace shale::test {
namespace {

constexpr const char* kShader =
    "#version 450\n// a comment\n#include \"in c/half.h\"\nlayout(location = 0) out float o;\nvoid "
    "main() { o = HALF; }\n";

class CommandLine : public ::testing::Test {
 protected:
  CommandLine() {
    folder.write("a.frag", kShader);
    folder.write("in c/half.h", "#define HALF \\\n 0.5\n");
  }

  std::string output_of(const Flags& arguments) const {
    const bench::Finished run = folder.shale(arguments);
    EXPECT_EQ(run.error, "");
    EXPECT_EQ(run.exit_code, 0);
    return run.out;
  }

  void expect_failure(const Flags& arguments, int code, const std::string& message) const {
    const bench::Finished run = folder.shale(arguments);
    EXPECT_EQ(run.exit_code, code) << message;
    EXPECT_THAT(run.error, HasSubstr(message));
    EXPECT_EQ(run.out, "");
  }

  Folder folder;
};

TEST_F(CommandLine, NamesOutputsAsGlslcDoes) {
  folder.write("b.glsl", std::string(kShader) + "#pragma shader_stage(fragment)\n");
  EXPECT_EQ(output_of({"check", "a.frag", "b.glsl"}), "");
  EXPECT_FALSE(folder.has("a.frag.spv"));
  EXPECT_EQ(output_of({"glslc", "a.frag"}) + output_of({"glslc", "-c", "a.frag", "b.glsl"}) +
                output_of({"compile", "-S", "a.frag"}),
            "");
  for (const char* name : {"a.spv", "a.frag.spv", "b.spv"})
    EXPECT_EQ(validate(words_of(folder.read(name)), "vulkan1.0"), "") << name;
  EXPECT_THAT(folder.read("a.frag.spvasm"), HasSubstr("OpEntryPoint Fragment"));
}

TEST_F(CommandLine, CompileAndGlslcHaveTheirOwnDefaults) {
  folder.write("b.frag",
               "#version 450\nuniform sampler2D s; out vec4 o;\nvec4 f() { return texture(s, "
               "vec2(0)); } void main() { o = f(); }");
  EXPECT_THAT(output_of({"compile", "-S", "-o-", "b.frag"}), Not(HasSubstr("OpFunctionCall")));
  expect_failure({"glslc", "b.frag"}, 1, "-fauto-bind-uniforms");
  expect_failure({"glslc", "-fauto-bind-uniforms", "b.frag"}, 1, "-fauto-map-locations");
  EXPECT_THAT(
      output_of({"glslc", "-fauto-bind-uniforms", "-fauto-map-locations", "-S", "-o-", "b.frag"}),
      HasSubstr("OpFunctionCall"));
}

TEST_F(CommandLine, OnlyCompileRaisesTheTargetByItself) {
  folder.write("b.rmiss", "#version 460\n#extension GL_EXT_ray_tracing : require\nvoid main() {}");
  EXPECT_EQ(words_of(output_of({"compile", "b.rmiss", "-o-"})).at(1), 0x10500);
  EXPECT_EQ(words_of(output_of({"compile", "a.frag", "-o-"})).at(1), 0x10000);
  EXPECT_EQ(words_of(output_of({"glslc", "--target-spv=spv1.4", "--target-env=vulkan1.1", "b.rmiss",
                                "-o-"}))
                .at(1),
            0x10400);
  expect_failure({"glslc", "b.rmiss"}, 1, "raise --target-env to vulkan1.2");
}

TEST_F(CommandLine, ALinkNamedGlslcIsThatCommand) {
  std::filesystem::create_symlink(shale_path(), folder.path("glslc"));
  EXPECT_EQ(bench::run_process({folder.path("glslc"), folder.path("a.frag"), "-o-"}).out,
            output_of({"glslc", "a.frag", "-o-"}));
}

TEST_F(CommandLine, WritesWordsAsText) {
  EXPECT_THAT(output_of({"glslc", "-mfmt=c", "a.frag", "-o-"}),
              ::testing::MatchesRegex("\\{0x07230203,0x00010000,.*0x00010038\\}\n"));
  EXPECT_THAT(output_of({"glslc", "-mfmt=num", "a.frag", "-o-"}),
              ::testing::MatchesRegex("0x07230203,.*0x00010038\n"));
}

TEST_F(CommandLine, WritesDependenciesThatMakeReadsAsText) {
  EXPECT_EQ(output_of({"glslc", "-M", "a.frag"}), "a.frag.spv: a.frag in\\ c/half.h\n");
  EXPECT_EQ(output_of({"glslc", "-MD", "a.frag", "-o", "$(x) #1.spv"}), "");
  EXPECT_EQ(folder.read("$(x) #1.spv.d"), "$$(x)\\ \\#1.spv: a.frag in\\ c/half.h\n");
  EXPECT_EQ(output_of({"glslc", "-c", "-MD", "-MF", "rule", "-MT", "target", "a.frag"}), "");
  EXPECT_EQ(folder.read("rule"), "target: a.frag in\\ c/half.h\n");
}

TEST_F(CommandLine, SourceFlags) {
  folder.write("b.txt", "void main() {}");
  EXPECT_THAT(output_of({"compile", "b.txt", "-std=450", "-fshader-stage=comp", "-S", "-o-"}),
              HasSubstr("GLCompute"));
  EXPECT_THAT(output_of({"glslc", "-x", "glsl", "-std=310es", "-fshader-stage=vertex",
                         "-fentry-point=start", "b.txt", "-S", "-o-"}),
              ::testing::ContainsRegex("OpEntryPoint Vertex %1 \"start\".*OpSource ESSL 310"));
}

TEST_F(CommandLine, LineEndsAndByteOrderMarksDoNotChangeTheOutput) {
  const std::string clean = output_of({"compile", "a.frag", "-o-"}), text = kShader;
  const auto replaced = [&](const std::string& from, const std::string& to) {
    std::string changed = text;
    for (size_t at = changed.find(from); at != std::string::npos;
         at = changed.find(from, at + to.size()))
      changed.replace(at, from.size(), to);
    return changed;
  };
  folder.write("in c/half.h", "\xEF\xBB\xBF#define HALF \\\r\n 0.5");
  for (const std::string& variant : {"\xEF\xBB\xBF" + text, replaced("\n", "\r\n"),
                                     replaced("\n", "\r"), text.substr(0, text.size() - 1),
                                     replaced("a comment", std::string("\xFF\xFE\0\x1A\xE9", 5)),
                                     replaced("c/half", "c\\half")}) {
    folder.write("My Shader.FRAG", variant);
    EXPECT_EQ(output_of({"compile", "My Shader.FRAG", "-o-"}), clean) << variant;
  }
}

TEST_F(CommandLine, BadInputNamesItsCause) {
  folder.write("wide.frag", std::string("\xFF\xFE#\0v\0", 6));
  folder.write("unmarked.frag", std::string("#\0v\0", 4));
  folder.write("empty.frag", "");
  folder.write("lost.frag", "#version 450\n#include \"lost.h\"\n");
  folder.write("quote.frag", "#version 450\nvoid main() {\xC2\xA0}\n");
  expect_failure({"compile", "wide.frag"}, 1, "UTF-16");
  expect_failure({"compile", "unmarked.frag"}, 1, "UTF-16");
  expect_failure({"compile", "empty.frag"}, 1, "empty");
  expect_failure({"compile", "lost.frag"}, 1, "cannot find included file 'lost.h'");
  expect_failure({"compile", "quote.frag"}, 1, "byte 0xc2");
  expect_failure({"compile", "in c"}, 2, "folder");
  expect_failure({"compile", "none.frag"}, 2, "No such file");
  expect_failure({"compile", "a.frag", "-o", "none/a.spv"}, 2, "cannot write 'none/a.spv'");
}

TEST_F(CommandLine, WrongUsage) {
  expect_failure({}, 2, "no command");
  expect_failure({"compil"}, 2, "did you mean 'compile'?");
  expect_failure({"compile"}, 2, "no input");
  expect_failure({"compile", "--target-evn=vulkan1.1", "a.frag"}, 2,
                 "did you mean '--target-env'?");
  expect_failure({"compile", "--target-env=vulkan9", "a.frag"}, 2, "vulkan1.4");
  expect_failure({"compile", "a.frag", "-o"}, 2, "-o needs a value");
  expect_failure({"compile", "a.frag", "b.frag", "-o", "x"}, 2, "several inputs");
  expect_failure({"compile", "a.frag", "other/a.frag"}, 2, "both be written to 'a.frag.spv'");
  expect_failure({"glslc", "a.frag", "b.frag"}, 2, "pass -c");
  expect_failure({"glslc", "-x", "msl", "a.frag"}, 2, "which takes: glsl, hlsl");
}

TEST_F(CommandLine, AFailureLosesNothing) {
  folder.write("old.spv", "old");
  expect_failure({"compile", "a.frag", "-Dmain=1", "-o", "old.spv"}, 1, "error");
  EXPECT_EQ(folder.read("old.spv"), "old");
  expect_failure({"compile", "a.frag", "-o", "./a.frag"}, 2, "would destroy a source file");
  EXPECT_EQ(folder.read("a.frag"), kShader);

  folder.write("bad.frag", "#version 450\nbad");
  expect_failure({"compile", "bad.frag", "a.frag"}, 1, "bad.frag:2");
  EXPECT_TRUE(folder.has("a.frag.spv"));
}

TEST_F(CommandLine, PrintsTheIrAfterAPass) {
  const bench::Finished run =
      folder.shale({"compile", "--verify-ir", "--print-ir-after=inline", "a.frag"});
  EXPECT_EQ(run.exit_code, 0);
  EXPECT_THAT(run.error, ::testing::ContainsRegex("^; after inline\n.*Store @1, 0.5:f32"));
}

TEST_F(CommandLine, CompilesTheExample) {
  EXPECT_EQ(validate(words_of(output_of({"compile", SOURCE_DIR "/examples/blur.frag", "-o-"})),
                     "vulkan1.0"),
            "");
}

}  // namespace
}  // namespace shale::test
