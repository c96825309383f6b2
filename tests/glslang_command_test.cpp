#include "support/running.h"

namespace shale::test {
namespace {

class GlslangCommand : public Running {
 protected:
  GlslangCommand() {
    folder.write("include/gain.h", "const float gain = GAIN;\n");
    folder.write("a.frag", R"(#version 450
      #extension GL_GOOGLE_include_directive : require
      #include "gain.h"
      layout(location = 0) out vec4 colour;
      void main() { colour = vec4(gain); })");
    folder.write(
        "loose.frag",
        "#version 450\nuniform vec4 tint; out vec4 colour; void main() { colour = tint; }");
  }
};

TEST_F(GlslangCommand, CompilesAsBuildScriptsAsk) {
  EXPECT_EQ(output_of("glslang -V -Iinclude -DGAIN=3 a.frag"), "a.frag\n");
  EXPECT_THAT(output_of("run frag.spv --size 1x1"), HasSubstr("3 3 3 3"));
  EXPECT_EQ(output_of("glslang --quiet --target-env vulkan1.2 -Os -g -e start --source-entrypoint "
                      "main -Iinclude -DGAIN=2 a.frag -o b.spv --depfile b.d"),
            "");
  EXPECT_EQ(words_of(folder.read("b.spv")).at(1), 0x10500);
  EXPECT_THAT(output_of("run b.spv --entry start --size 1x1"), HasSubstr("2 2 2 2"));
  EXPECT_EQ(folder.read("b.d"), "b.spv: a.frag include/gain.h\n");
  EXPECT_THAT(output_of("glslang -E -Iinclude -DGAIN=7 a.frag"), HasSubstr("gain = 7"));
}

TEST_F(GlslangCommand, WritesWordsForC) {
  output_of("glslang -V -Iinclude -DGAIN=1 a.frag -x -o a.txt");
  output_of("glslang -V -Iinclude -DGAIN=1 a.frag --vn blur -o a.h");
  EXPECT_THAT(folder.read("a.txt"), HasSubstr("0x07230203,0x00010000,"));
  EXPECT_THAT(folder.read("a.h"), HasSubstr("const uint32_t blur[] = {"));
  expect_messages("glslang -V a.frag --vn a;b", 1, {"the name of a C variable"});
}

TEST_F(GlslangCommand, EachApiHasItsRules) {
  output_of("glslang loose.frag");
  EXPECT_FALSE(folder.has("frag.spv"));
  expect_messages("glslang -V --aml loose.frag", 2, {"error", "block"});
  expect_messages("glslang -G loose.frag", 2, {"error", "location"});
  output_of("glslang -G --aml --amb loose.frag -o gl.spv");
  EXPECT_EQ(validate(words_of(folder.read("gl.spv")), "opengl4.5"), "");
  output_of("glslang -V -R --aml --amb loose.frag");
  EXPECT_THAT(output_of("run frag.spv --size 1x1 --set tint=1,2,3,4"), HasSubstr("1 2 3 4"));
}

TEST_F(GlslangCommand, LinkingChecksStagesAgainstEachOther) {
  folder.write("v.glsl", "#version 330\nvoid helper() {}");
  output_of("glslang -S vert v.glsl");
  expect_messages("glslang -l -S vert v.glsl", 2, {"main"});
  folder.write("b.vert",
               "#version 330\nuniform vec3 tint; void main() { gl_Position = tint.xyzz; }");
  expect_messages("glslang -l b.vert loose.frag", 2, {"error", "tint"});
}

TEST_F(GlslangCommand, WrongUsageIsNamed) {
  expect_messages("glslang --stdin", 1, {"-S"});
  expect_messages("glslang a.frag -o a.spv", 1, {"need -V or -G"});
  expect_messages("glslang -V --keep-uncalled a.frag", 1, {"--keep-uncalled", "not supported"});
}

}  // namespace
}  // namespace shale::test
