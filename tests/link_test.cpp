#include "support/expectations.h"

namespace shale::test {
namespace {

class Link : public ::testing::Test {
 protected:
  Link() {
    write("a.vert", R"(layout(location = 0) in vec4 p;
      layout(location = 0) out vec2 uv; layout(location = 1) out vec3 normal;
      layout(location = 2) out Extra { float fog; vec2 wave; } extra;
      void main() { gl_Position = p; normal = normalize(p.xyz); uv = p.xy + normal.x; normal = sin(normal);
                    extra.fog = exp(p.z); extra.wave = cos(p.xy); })");
  }

  void write(const std::string& name, const std::string& text) const {
    folder.write(name, "#version 450\n" + text);
  }
  bench::Finished link_with(const std::string& fragment) const {
    write("a.frag", "layout(location = 0) out vec4 o;" + fragment);
    return folder.shale(
        {"compile", "--link", "--validate", "--keep-names", "-S", "a.frag", "a.vert"});
  }

  Folder folder;
};

TEST_F(Link, RemovesWhatNobodyReads) {
  const bench::Finished run =
      link_with(R"(layout(location = 0) in vec2 uv; layout(location = 1) in vec3 normal;
    layout(location = 2) in Extra { float fog; vec2 wave; } extra;
    void main() { vec3 unused = normal * 2.0; o = vec4(uv, extra.fog, 1); })");
  ASSERT_EQ(run.error, "");
  const std::string vertex = folder.read("a.vert.spvasm");
  for (const char* gone : {" Sin ", " Cos ", "\"normal\""})
    EXPECT_THAT(vertex, Not(HasSubstr(gone)));
  for (const char* kept : {" Normalize ", " Exp ", "\"uv\"", "BuiltIn Position"})
    EXPECT_THAT(vertex, HasSubstr(kept));
  EXPECT_THAT(folder.read("a.frag.spvasm"), Not(HasSubstr("\"normal\"")));
}

TEST_F(Link, KeepsThePicture) {
  write("b.vert", R"(layout(location = 0) out vec2 unread; layout(location = 1) out float shade;
    void main() { unread = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 4.0 - 1.0; gl_Position = vec4(unread, 0, 1); shade = unread.x; })");
  write("b.frag",
        "layout(location = 1) in float shade; layout(location = 0) out vec4 o; void main() { o = "
        "vec4(shade, 0, 1, 1); }");
  ASSERT_EQ(folder.shale({"compile", "--link", "b.vert", "b.frag"}).error, "");
  ASSERT_EQ(folder
                .shale({"run", "b.vert", "b.frag", "--size", "8x8", "--vertices", "3", "-o",
                        "source.png"})
                .error,
            "");
  ASSERT_EQ(folder
                .shale({"run", "b.vert.spv", "b.frag.spv", "--size", "8x8", "--vertices", "3", "-o",
                        "linked.png"})
                .error,
            "");
  EXPECT_EQ(folder.read("linked.png"), folder.read("source.png"));
}

TEST_F(Link, ReachesThroughSeveralStages) {
  write(
      "a.tesc",
      R"(layout(vertices = 3) out; layout(location = 0) in vec2 uv[]; layout(location = 1) in vec3 normal[];
    layout(location = 0) out vec2 t_uv[]; layout(location = 1) out vec3 t_normal[]; layout(location = 2) patch out float level;
    void main() { t_uv[gl_InvocationID] = uv[gl_InvocationID]; t_normal[gl_InvocationID] = normal[gl_InvocationID]; level = 1.0;
                  barrier(); gl_TessLevelInner[0] = t_uv[1].x; })");
  write(
      "a.tese",
      R"(layout(triangles) in; layout(location = 1) in vec3 t_normal[]; layout(location = 2) patch in float level;
    layout(location = 0) out vec3 e_normal; void main() { e_normal = t_normal[0]; gl_Position = vec4(level); })");
  write("a.frag", "layout(location = 0) out vec4 o; void main() { o = vec4(1); }");
  ASSERT_EQ(folder
                .shale({"compile", "--link", "--validate", "--keep-names", "-S", "a.tese", "a.vert",
                        "a.frag", "a.tesc"})
                .error,
            "");
  EXPECT_THAT(folder.read("a.vert.spvasm"),
              ::testing::AllOf(HasSubstr("\"uv\""), Not(HasSubstr(" Sin "))));
  EXPECT_THAT(
      folder.read("a.tesc.spvasm"),
      ::testing::AllOf(HasSubstr("\"t_uv\""), HasSubstr("\"level\""), Not(HasSubstr("normal"))));
}

TEST_F(Link, NamesAMismatchAndWritesNothing) {
  const std::pair<const char*, const char*> cases[] = {
      {"layout(location = 7) in vec2 uv;",
       "'a.frag' reads 'uv' at location 7, but this stage has no output there"},
      {"layout(location = 7) in vec2 uv;", "this stage writes 'uv' at location 0"},
      {"layout(location = 0) flat in ivec2 uv;",
       "as 32-bit signed integers, but this stage writes 32-bit floats there"},
      {"layout(location = 0) in vec3 uv;", "has no component 2 there"}};
  for (const auto& [declaration, message] : cases) {
    const bench::Finished run =
        link_with(std::string(declaration) + "void main() { o = vec4(uv.xyxy); }");
    EXPECT_EQ(run.exit_code, 1);
    EXPECT_THAT(run.error, HasSubstr(message));
    EXPECT_FALSE(folder.has("a.frag.spvasm") || folder.has("a.vert.spvasm"));
  }
  EXPECT_THAT(
      link_with("layout(location = 1) in vec2 uv; void main() { o = uv.xyxy; }").error,
      HasSubstr("warning: 'a.frag' reads 'uv' at location 1, where this stage writes 'normal'"));
}

TEST_F(Link, TakesOnlyOnePipeline) {
  write("b.vert", "void main() {}");
  write("a.comp", "void main() {}");
  EXPECT_THAT(folder.shale({"compile", "--link", "a.vert", "b.vert"}).error,
              HasSubstr("cannot come right after"));
  EXPECT_THAT(folder.shale({"compile", "--link", "a.vert", "a.comp"}).error,
              HasSubstr("which 'a.comp' is not"));
  EXPECT_EQ(folder.shale({"compile", "--link", "a.vert"}).exit_code, 2);
}

}  // namespace
}  // namespace shale::test
