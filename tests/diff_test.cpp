// `shale diff` and `--verify`.
#include "driver/running.h"
#include "support/running.h"

namespace shale::test {
namespace {

class Diff : public Running {
 protected:
  void write_pair(const std::string& first, const std::string& second,
                  const std::string& declarations = "") const {
    for (const auto& [name, body] : {std::pair("a.comp", first), std::pair("b.comp", second)}) {
      write_compute(
          name,
          formatted(
              "layout(local_size_x = 4) in; layout(binding = 1) buffer F {{ float f[]; }}; "
              "layout(binding = 2) uniform U {{ uint n; float x; }}; {}\nvoid main() {{ {} }}",
              declarations, body));
    }
  }

  void expect_same(const std::string& flags = "") const {
    EXPECT_THAT(output_of("diff a.comp b.comp " + flags), HasSubstr("no difference found"));
  }

  // The saved job must pass with the first shader and fail with the second.
  void expect_different(const std::string& what, const std::string& flags = "",
                        const std::string& extension = "comp") const {
    const bench::Finished run = shale(formatted("diff a.{0} b.{0} {1}", extension, flags));
    EXPECT_EQ(run.exit_code, 1) << run.out << run.error;
    EXPECT_THAT(run.out + run.error, HasSubstr(what));
    output_of(formatted("run a.{0} --job b.{0}.diff.yaml", extension));
    EXPECT_EQ(shale(formatted("run b.{0} --job b.{0}.diff.yaml", extension)).exit_code, 1);
  }
};

TEST_F(Diff, SaysHowManyRunsCountedAndWhatTheyReached) {
  write_pair("uint s = 0u; for (uint i = 0u; i < n % 9u; i++) s += 2u; dst[id] = s;",
             "dst[id] = n % 9u * 2u; if (n < 1u && n > 1u) dst[id] = n * n + 7u;");
  EXPECT_THAT(output_of("diff a.comp b.comp --runs 40"),
              ::testing::ContainsRegex("40 of 40 runs counted, and they reached 100% of the first "
                                       "shader and [67].% of the second"));
  EXPECT_EQ(output_of("diff a.comp b.comp --seed 5"), output_of("diff a.comp b.comp --seed 5"));
  EXPECT_THAT(output_of("diff a.comp b.comp --format json"), HasSubstr("\"verdict\": \"same\""));
}

TEST_F(Diff, FindsWhatOnlyConstantsAndEdgeValuesShow) {
  write_pair("dst[id] = 1u;", "dst[id] = n == 48213u ? 2u : 1u;");
  expect_different("'dst[0]' in 'Dst' is 1 from the first and 2 from the second");
  write_pair("f[id] = x;", "f[id] = x + 0.0;");
  expect_different("is -0 from the first and 0 from the second");
  write_pair("dst[id] = uint(x < 1.0);", "dst[id] = uint(!(x >= 1.0));");
  expect_different("'dst[0]'");
  write_pair("dst[id] = n * 2u / 2u;", "dst[id] = n;");
  expect_different("'dst[0]'");
  write_pair("dst[id] = 1u;", "dst[id] = MODE == 3 ? 2u : 1u;",
             "layout(constant_id = 0) const int MODE = 0;");
  expect_different("'dst[0]'");
  expect_same("--set MODE=1");
}

TEST_F(Diff, AllowsTheUlpsThatItIsGiven) {
  write_pair("f[id] = x / 3.0;", "f[id] = x * (1.0 / 3.0);");
  expect_different("'f[0]' in 'F'");
  expect_same("--ulp 1");
  expect_same("--set x=3");
}

TEST_F(Diff, CountsNoRunInWhichTheFirstIsUndefined) {
  write_pair("uint a[2] = uint[](5u, 6u); dst[id] = a[n];", "dst[id] = n == 0u ? 5u : 6u;");
  expect_same();
  write_pair("dst[id] = n == 0u ? 5u : 6u;", "uint a[2] = uint[](5u, 6u); dst[id] = a[n];");
  expect_different("out of bounds of 'a'");
  write_pair("uint u; dst[id] = u;", "uint u; dst[id] = u;");
  expect_messages("diff a.comp b.comp", 2,
                  {"cannot compare: none of", "an undefined value is stored",
                   "'u' has not been given a value"});
  write_pair("while (true) dst[id]++;", "");
  expect_messages("diff a.comp b.comp --runs 3 --max-steps 1000", 2, {"has not finished"});
  write_pair("dst[id] = 0u;", "uint u; dst[id] = u;");
  expect_different("undefined from the second");
}

TEST_F(Diff, ARaceInTheFirstIsNoDifference) {
  write_pair("dst[0] = id;", "dst[0] = 3u - id;");
  expect_messages("diff a.comp b.comp --runs 20", 2, {"depend on the order"});
}

TEST_F(Diff, ComparesPixelsVerticesAndDiscards) {
  const char* head =
      "#version 460\nuniform sampler2D unused, t; layout(location = 0) in vec2 uv; layout(location "
      "= 0) out vec4 o;\n";
  folder.write(
      "a.frag",
      formatted("{}void main() {{ o = texture(unused, uv) * 0.0; o = texture(t, uv); }}", head));
  folder.write("b.frag", formatted("{}void main() {{ o = texture(t, uv); }}", head));
  EXPECT_THAT(output_of("diff a.frag b.frag"), HasSubstr("no difference"));
  folder.write("b.frag", formatted("{}void main() {{ o = textureLod(t, uv, 0.0); }}", head));
  expect_different("'o' at pixel (", "", "frag");
  folder.write("b.frag",
               formatted("{}void main() {{ o = texture(t, uv); if (o.a < 0.1) discard; }}", head));
  expect_different("'o' at pixel (", "", "frag");
  folder.write("a.vert",
               "#version 460\nlayout(location = 0) in vec4 p; uniform U { mat4 m; }; void main() { "
               "gl_Position = m * p; }");
  folder.write("b.vert",
               "#version 460\nlayout(location = 0) in vec4 p; uniform U { mat4 m; }; void main() { "
               "gl_Position = p * m; }");
  expect_different("'gl_Position' of vertex 0", "", "vert");
}

TEST_F(Diff, FollowsBufferReferencesAndComparesLanguages) {
  const char* head =
      "#version 460\n#extension GL_EXT_buffer_reference : require\nlayout(buffer_reference) buffer "
      "Node;\nlayout(buffer_reference) buffer Node { Node next; int value; }; "
      "layout(push_constant) uniform P { Node first; };\n";
  folder.write("a.comp",
               formatted("{}void main() {{ first.value = first.next.value + 1; }}", head));
  folder.write("b.comp",
               formatted("{}void main() {{ first.value = first.next.value + 2; }}", head));
  expect_different("'value' in 'referenced'", "--groups 1");
  output_of("compile a.comp -S -o a.spvasm");
  EXPECT_THAT(output_of("diff a.comp a.spvasm"), HasSubstr("no difference"));
}

TEST_F(Diff, SaysWhyItCannotCompare) {
  write_pair("", "");
  write_compute("c.comp",
                "layout(local_size_x = 4) in; layout(binding = 1) uniform sampler2D t; void main() "
                "{ dst[0] = uint(textureSize(t, 0).x); }");
  write_compute("d.comp", "void main() {}");
  write_compute("e.comp",
                "layout(local_size_x = 4) in; layout(binding = 1) buffer F { float f[]; }; void "
                "main() { f[0] = 1.0; }");
  folder.write("f.frag", "#version 460\nvoid main() { oops; }");
  expect_messages("diff e.comp c.comp", 2,
                  {"0.1 is both the storage buffer 'F' and the 2D texture 't'"});
  expect_messages("diff a.comp d.comp", 2, {"work groups differ"});
  expect_messages("diff a.comp f.frag", 2, {"'oops' is not declared"});
  expect_messages("diff a.comp", 2, {"two shaders"});
}

TEST_F(Diff, VerifyIsSilentOnARightCompileAndWarnsOfOneThatItCannotCheck) {
  write_pair("for (uint i = 0u; i < n % 4u; i++) { if (f[i] > x) return; dst[id] += i; }",
             "uint u; dst[id] = u;");
  EXPECT_EQ(output_of("compile a.comp --verify --validate"), "");
  EXPECT_TRUE(folder.has("a.comp.spv"));
  expect_messages("compile b.comp --verify", 0, {"warning: the shader is not verified"});
  expect_messages("compile b.comp --verify -Werror -o b.spv", 1, {"not verified"});
  EXPECT_FALSE(folder.has("b.spv"));
}

TEST(Verify, NamesTheFirstPassThatChangedAResult) {
  const FileContents source{
      compute_shader("void main() { uint x = src[0]; put(x + src[1]); }"), {}, 0};
  for (const std::string broken : {"inline", "promote", "dead-code"}) {
    driver::Request options;
    options.optimization.enabled = true;
    options.input.glsl.stage = Stage::Compute;
    options.debug.observe_ir = [&](std::string_view pass, const ir::Module& module) {
      for (const ir::Inst& inst : module.functions[0].insts) {
        if (pass == broken && inst.op == Op::IAdd && inst[1].is_local())
          const_cast<ir::Inst&>(inst).op = Op::ISub;
      }
    };
    const driver::Verification verification =
        driver::verify("a.comp", source, options, driver::compile("a.comp", source, options));
    ASSERT_EQ(verification.diagnostics.size(), 1U);
    EXPECT_THAT(render(verification.diagnostics[0], false),
                HasSubstr(formatted("error: the pass '{}' changed a result", broken)));
    EXPECT_TRUE(verification.job);
  }
}

}  // namespace
}  // namespace shale::test
