// GLSL's rules for declarations and between stages, and the warnings where a target cannot keep a
// shader's meaning.
#include "support/running.h"

namespace shale::test {
namespace {

using GlslRules = Running;

TEST_F(GlslRules, InvertingYNegatesThePositionHoweverItIsWritten) {
  folder.write("a.frag",
               "#version 450\nlayout(location = 0) in float shade; out vec4 o; void main() { o = "
               "vec4(shade); }");
  const auto picture = [&](const std::string& body, const std::string& flags) {
    folder.write("a.vert", R"(#version 450
      layout(location = 0) out float shade;
      void main() { vec2 p = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 4.0 - 1.0; shade = p.y; )" +
                               body + "}");
    output_of("glslc a.vert -o a.spv " + flags);
    return output_of("run a.spv a.frag --vertices 3 --size 1x2");
  };
  const std::string flipped = picture("gl_Position = vec4(p.x, -p.y, 0, 1);", "");
  EXPECT_NE(picture("gl_Position = vec4(p, 0, 1);", ""), flipped);
  for (const char* body :
       {"gl_Position = vec4(p, 0, 1);", "gl_Position.xy = p; gl_Position.zw = vec2(0, 1);",
        "gl_Position = vec4(p, 0, 1); if (p.y < 0.0) return; gl_Position = gl_Position * 1.0;"})
    EXPECT_EQ(picture(body, "-finvert-y"), flipped) << body;
  folder.write("a.geom", R"(#version 450
    layout(points) in; layout(points, max_vertices = 1) out;
    void put() { gl_Position = vec4(1, 2, 3, 4); EmitVertex(); } void main() { put(); })");
  EXPECT_THAT(output_of("glslc -O -finvert-y -S -o - a.geom"), HasSubstr(" -2\n"));
}

TEST_F(GlslRules, OpenGlsInstanceIdLeavesOutTheFirstInstance) {
  folder.write("job.yaml",
               "Shaders: [{Stage: Vertex, Entry: main}]\nDispatchParameters: {VertexCount: 1}\n"
               "Bindings: {Instance: 7, FirstInstance: 5}");
  const auto drawn = [&](const std::string& command, const char* version, const char* value) {
    folder.write("a.vert",
                 formatted("#version {}\nout ivec2 o; int id() {{ return gl_InstanceID; }}\n"
                           "void main() {{ o = ivec2(id(), {}); }}",
                           version, value));
    EXPECT_EQ(shale(command + " a.vert -o a.spv").exit_code, 0);
    EXPECT_EQ(validate(words_of(folder.read("a.spv"))), "");
    return output_of("run a.spv --job job.yaml");
  };
  for (const char* command : {"compile -O0", "compile", "compile --rules=opengl"}) {
    EXPECT_THAT(drawn(command, "330", "gl_InstanceID"), HasSubstr(": 2 2\n")) << command;
    EXPECT_THAT(drawn(command, "460", "gl_BaseInstance"), HasSubstr(": 2 5\n")) << command;
  }
  EXPECT_THAT(drawn("compile", "450", "gl_InstanceIndex"), HasSubstr(": 2 7\n"));
  EXPECT_THAT(drawn("glslang -V -R --aml", "450", "gl_InstanceIndex"), HasSubstr(": 7 7\n"));
  folder.write("b.vert", "#version 330\nout int o; void main() { o = gl_InstanceID; }");
  EXPECT_THAT(output_of("compile --emit=hlsl b.vert"),
              ::testing::AllOf(HasSubstr("SV_InstanceID"), Not(HasSubstr("BaseInstance"))));
}

TEST_F(GlslRules, CombiningSamplersReachesEveryUseOfATexture) {
  const std::string source = R"(#version 450
    #extension GL_EXT_nonuniform_qualifier : require
    #extension GL_EXT_samplerless_texture_functions : require
    uniform sampler filters[2]; uniform samplerShadow compare;
    uniform texture2D one, many[];
    layout(location = 0) flat in int i; layout(location = 0) out vec4 o;
    vec4 fetch(texture2D t, sampler s) { return texture(sampler2D(t, s), vec2(0)); }
    void main() {
      o = fetch(one, filters[i]) + texelFetch(one, ivec2(0), 0);
      o += texture(nonuniformEXT(sampler2D(many[i], filters[0])), vec2(1));
      o += texture(sampler2D(many[nonuniformEXT(i + 1)], filters[0]), vec2(2));
      o.x += texture(sampler2DShadow(one, compare), vec3(0));
      o.xy += textureSize(sampler2DShadow(one, compare), 0);
    })";
  for (const char* level : {"-O0", "-O"}) {
    const std::string code = assembly("a.frag", source, {level, "-fauto-combined-image-sampler"});
    EXPECT_EQ(count(code, " Binding "), 2) << code;
    EXPECT_THAT(code, Not(HasSubstr("OpTypeSampler\n")));
    EXPECT_THAT(code, Not(HasSubstr("OpSampledImage")));
    EXPECT_GE(count(code, " NonUniform\n"), 2) << code;
  }
}

TEST_F(GlslRules, AFlattenedArrayOfImagesKeepsItsMemoryQualifiers) {
  EXPECT_THAT(assembly("a.comp", R"(#version 450
    layout(r32ui) coherent uniform uimage2D images[2][2];
    void main() { imageStore(images[1][0], ivec2(0), imageLoad(images[0][1], ivec2(0))); })"),
              HasSubstr(" Coherent\n"));
}

TEST_F(GlslRules, ALostInitializerGetsAWarning) {
  folder.write(
      "a.frag",
      "#version 330\nuniform float gain = 2.5; out vec4 o; void main() { o = vec4(gain); }");
  expect_messages("compile a.frag", 0, {"warning", "initial value of 'gain'"});
  output_of("compile --target-env=opengl a.frag");
  output_of("compile --emit=glsl a.frag");
}

TEST_F(GlslRules, AWebGlShaderIsNotSilentlyReadAsDesktop) {
  const std::string head = "#ifdef GL_ES\nprecision mediump float;\n#endif\nuniform float time;\n";
  folder.write("a.frag",
               head + "float speed = time * 2.0; void main() { gl_FragColor = vec4(speed); }");
  const bench::Finished run = shale("compile --emit=essl a.frag");
  EXPECT_THAT(run.error, HasSubstr("WebGL 1"));
  EXPECT_THAT(run.out, HasSubstr("precision mediump float;\n#endif\nuniform float time;"));
  folder.write("b.frag", head + "void main() { gl_FragColor = vec4(time * 2.0f); }");
  expect_messages("compile --emit=essl b.frag", 0, {"warning", "read as desktop GLSL 110"});
}

TEST_F(GlslRules, EachBrokenRuleIsNamed) {
  struct Row {
    const char *stage, *version, *code, *message;
  };
  for (const Row& row : std::initializer_list<Row>{
           {"frag", "440",
            "layout(location = 1) flat in float a; layout(location = 1, component = 1) in float b;",
            "differ in their interpolation"},
           {"frag", "440",
            "layout(location = 1) flat in float a; layout(location = 1, component = 2) flat in "
            "double b;",
            "components of another type"},
           {"vert", "330", "flat out Block { float a; };",
            "a block cannot have an interpolation qualifier"},
           {"vert", "430", "out Block { layout(location = 1) float a; };",
            "a location on a member"},
           {"geom", "410", "in gl_PerVertex { vec4 gl_Position; } mine[];",
            "the instance name 'gl_in'"},

           {"frag", "130", "out vec4 gl_FragColor;", "cannot be declared again"},
           {"frag", "420", "layout(binding = 0) uniform atomic_uint counters[];", "needs a size"},
           {"vert", "310 es", "layout(std430) uniform;", "std430"},
           {"vert", "310 es", "int n = gl_MaxViewports;", "gl_MaxViewports"},
           {"vert", "300 es",
            "uniform highp sampler2DArrayShadow s; float f() { return textureOffset(s, vec4(0), "
            "ivec2(0)); }",
            "GL_EXT_texture_shadow_lod"},
           {"comp", "450\n#extension GL_EXT_shared_memory_block : require",
            "shared B { int a; }; shared int b;", "all of its shared variables in blocks"},
           {"comp", "460\n#extension GL_EXT_ray_query : require",
            "rayQueryEXT a; void f() { rayQueryEXT b = a; }", "cannot have an initializer"},
       }) {
    SCOPED_TRACE(row.code);
    const Compiled compiled =
        compile(formatted("a.{}", row.stage),
                formatted("#version {}\n{}\nvoid main() {{}}", row.version, row.code),
                {"--strict", "--rules=opengl"});
    EXPECT_FALSE(compiled.succeeded);
    EXPECT_THAT(compiled.messages, HasSubstr(row.message));
  }
}

TEST_F(GlslRules, WarningOfAllExtensionsChangesNothing) {
  const std::string code =
      "uniform sampler2D s; void main() { vec2 vector = vec2(0); gl_Position = textureGather(s, "
      "vector); }";
  EXPECT_EQ(assembly("a.vert", "#version 450\n#extension all : warn\n" + code),
            assembly("a.vert", "#version 450\n" + code));
}

TEST_F(GlslRules, ArraysGetTheirSizesLate) {
  expect_values(R"(void main() {
      uint a[]; a[2] = src[0]; a[0] = 1u; put(a[0] + a[2]);
      uint b[]; b[1] = 4u; uint b[3]; b[src[0] - 5u] = 6u; put(b[1] + b[2]); put(b.length());
    })",
                {7}, {8, 10, 3});
  valid_module("a.geom", R"(#version 450
    in vec4 c[]; layout(triangles) in; in vec4 c[3]; layout(points, max_vertices = 1) out; void main() { gl_Position = c[2]; })",
               {});
}

TEST_F(GlslRules, AWideVectorLeavesTheRestOfItsSecondLocationFree) {
  valid_module("a.vert",
               "#version 450\nlayout(location = 0) out dvec3 a; layout(location = 1, component = "
               "2) out double b; void main() {}",
               {});
}

TEST_F(GlslRules, BlocksAgreeBetweenStages) {
  folder.write("a.vert",
               "#version 430\nbuffer A { float x; }; void main() { gl_Position = vec4(x); }");
  const auto link_with = [&](const std::string& declaration) {
    folder.write("a.frag", "#version 430\n" + declaration + " void main() {}");
    return shale("glslang -l a.vert a.frag");
  };
  EXPECT_EQ(link_with("buffer A { float x; };").exit_code, 0);
  for (const auto& [declaration, message] :
       {std::pair{"buffer A { float x; } a;", "instance name in all stages"},
        {"buffer B { float x; };", "'x' is declared in 'B' here"}}) {
    const bench::Finished run = link_with(declaration);
    EXPECT_THAT(run.out + run.error, HasSubstr(message));
  }
}

}  // namespace
}  // namespace shale::test
