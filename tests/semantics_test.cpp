// Wrong programs are refused, each for its own reason.
#include "support/expectations.h"

namespace shale::test {
namespace {

struct Wrong {
  const char* text;
  const char* message;
};

void expect_refused(const std::string& path, const std::string& before, const std::string& after,
                    std::initializer_list<Wrong> programs) {
  ASSERT_EQ(compile(path, before + after, {}).messages, "");
  for (const auto& [text, message] : programs) {
    const Compiled compiled =
        compile(path, formatted("{}{}\n{}", before, text, after), {"--rules=vulkan", "--strict"});
    EXPECT_FALSE(compiled.succeeded) << text;
    EXPECT_THAT(compiled.messages, HasSubstr(message)) << text;
  }
}

TEST(Refuses, WrongStatements) {
  expect_refused("test.frag", R"(#version 460
    layout(location = 0) in vec2 uv;
    layout(binding = 0) uniform sampler2D tex;
    layout(binding = 1) uniform U { float scale; };
    layout(binding = 2) readonly buffer R { uint read_only[]; };
    layout(binding = 3) writeonly buffer W { uint write_only; };
    layout(binding = 4, rgba8) uniform image2D image;
    layout(constant_id = 0) const int N = 1;
    struct S { int a; };
    void set(out int x) { x = 1; }
    void tie(int a, float b) {} void tie(float a, int b) {}
    void main() { int i = 0; float f = 0.0; vec3 v; float a[3];
  )",
                 "}",
                 {
                     {"i = f;", "'float' does not convert"},
                     {"i += f;", "cannot be stored in 'int'"},
                     {"v + uv;", "'+' cannot be applied to 'vec3' and 'vec2'"},
                     {"f % 2.0;", "'%' cannot be applied"},
                     {"v < v;", "'<' cannot be applied"},
                     {"mat3(1.0) * uv;", "'*' cannot be applied"},
                     {"i << v;", "'<<' cannot be applied"},
                     {"!i;", "'!' cannot be applied to 'int'"},
                     {"if (i) {}", "must be a 'bool'"},
                     {"true ? v : uv;", "the two sides"},
                     {"a[3];", "index 3 is out of range"},
                     {"v[-1];", "index -1 is out of range"},
                     {"const int k = 2; mat2(1.0)[k];", "index 2 is out of range"},
                     {"a[f];", "must be an integer"},
                     {"f[0];", "cannot be indexed"},
                     {"uv.z;", "no component 'z'"},
                     {"v.xg;", "is no swizzle"},
                     {"v.xx = uv;", "names a component twice"},
                     {"uv.x = 1.0;", "it is an input"},
                     {"scale++;", "it is a uniform"},
                     {"read_only[0] = 1u;", "it is readonly"},
                     {"i = int(write_only);", "writeonly"},
                     {"const int k = i; k = 2;", "it is const"},
                     {"set(i + 1);", "not a variable"},
                     {"int(i) = 1;", "not a variable"},
                     {"tie(1, 1);", "ambiguous"},
                     {"vec3(1.0, 2.0);", "needs 3 components"},
                     {"vec2(1, 2, 3);", "one too many"},
                     {"S(1, 2);", "has 1 parts, and is given 2"},
                     {"S(1.5);", "does not convert"},
                     {"float b[2] = a;", "does not convert"},
                     {"float b[i];", "must be a constant integer"},
                     {"float b[0];", "must be between 1"},
                     {"float b[2][];", "only the outermost size"},
                     {"int i;", "already declared"},
                     {"for (int k; ; ) { int k; }", "already declared"},
                     {"int gl_x;", "reserved"},
                     {"int half;", "reserved word"},
                     {"sampler2D local;", "must be a uniform or a parameter"},
                     {"tex == tex;", "cannot be applied"},
                     {"texture(tex, v);", "candidate: texture(sampler2D, vec2)"},
                     {"textureOffset(tex, uv, ivec2(i));", "not a constant expression"},
                     {"textureOffset(tex, uv, ivec2(8));", "between -8 and 7"},
                     {"imageAtomicExchange(image, ivec2(0), f);", "needs an image of format"},
                     {"atomicAdd(i, 1);", "buffer member or a shared variable"},
                     {"interpolateAtCentroid(f);", "must be an input"},
                     {"EmitVertex();", "cannot be used in fragment shaders"},
                     {"gl_Position;", "cannot be used in fragment shaders"},
                     {"subgroupAdd(f);", "needs #extension GL_KHR_shader_subgroup_arithmetic"},
                     {"float16_t h;", "needs #extension"},
                     {"break;", "must be in a loop"},
                     {"switch (i) { default: continue; }", "must be in a loop"},
                     {"switch (f) { default: break; }", "a switch is on"},
                     {"switch (i) { case 1: case 1: break; }", "already has this label"},
                     {"switch (i) { case N: break; }", "not a specialization constant"},
                     {"switch (i) { i++; case 1: break; }", "expected 'case' or 'default'"},
                     {"return 1;", "cannot return a value"},
                     {"i = 4294967296;", "does not fit in 32 bits"},
                     {"i = 09;", "not a valid number"},
                     {"1.xx;", "not a valid number"},
                     {"1.0.xy;", "no component 'y'"},
                 });
}

TEST(Refuses, WrongDeclarations) {
  expect_refused(
      "test.frag", "#version 460\n", "void main() {}",
      {
          {"uniform float loose;", "must be in a block"},
          {"layout(location = 0) in int i;", "must be 'flat'"},
          {"layout(location = 0) flat in bool b;", "cannot hold a bool"},
          {"layout(location = 0) out mat2 m;", "a fragment output must be"},
          {"layout(location = 0) in mat2 a; layout(location = 1) in float b;",
           "location 1 is already used"},
          {"layout(location = 0, component = 3) in vec2 a;", "past the four components"},
          {"layout(binding = 0) in vec2 a;", "'binding' cannot be used on an input"},
          {"layout(std430) uniform U { float a; };", "GL_EXT_scalar_block_layout"},
          {"uniform U { layout(offset = 2) float a; };", "multiple of 4"},
          {"uniform U { vec4 a; layout(offset = 8) float b; };", "overlap at offset 8"},
          {"uniform U { layout(offset = 8) vec3 a; };", "16-byte boundary"},
          {"uniform U { sampler2D s; };", "cannot hold a 'sampler2D'"},
          {"layout(push_constant) uniform A { int a; }; layout(push_constant) uniform B { int b; "
           "};",
           "only one"},
          {"layout(rgba8i) uniform image2D i;", "does not fit"},
          {"uniform image2D i;", "no format"},
          {"layout(constant_id = 0) const vec2 v = vec2(1);", "only a scalar"},
          {"layout(constant_id = 0) const int a = 1; layout(constant_id = 0) const int b = 1;",
           "already used"},
          {"const int a;", "needs an initializer"},
          {"shared int a;", "cannot be used in fragment shaders"},
          {"struct S { int a; float a; };", "already a member"},
          {"void f() {} void f() {}", "already defined"},
          {"int f(); float f();", "another return type"},
          {"int f() {}", "never returns"},
          {"void g(); void f() { g(); } void g() { f(); }", "recursive"},
          {"void f() { f(); }", "recursive"},
          {"int f(); int a = f();", "never defined"},
          {"#extension GL_NV_mesh_shader : require", "extension not supported: GL_NV_mesh_shader"},
          {"#extension GL_EXT_shader_16bit_storage : require\nbuffer B { float16_t h; }; void f() "
           "{ h = h + h; }",
           "can only be kept in blocks"},
      });
}

TEST(Refuses, WhatEsLacks) {
  expect_refused("test.frag", "#version 310 es\n", "void main() {}",
                 {
                     {"float f;", "no default precision"},
                     {"highp float f = 1;", "does not convert"},
                     {"uniform sampler3D s;", "no default precision"},
                     {"int a; int b = a;", "not a constant expression"},
                     {"highp float sin(int x) { return 0.0; }", "cannot be redefined"},
                     {"highp vec2 v = {1.0, 2.0};", "cannot be used in GLSL ES"},
                     {"#if UNKNOWN\n#endif", "'UNKNOWN' is not defined"},
                 });
}

TEST(Refuses, WhatAStageForbids) {
  expect_refused(
      "test.tesc",
      "#version 460\nlayout(vertices = 3) out;\nlayout(location = 0) out float o[];\nvoid main() {",
      "}",
      {{"o[0] = 1.0;", "at gl_InvocationID only"},
       {"if (true) barrier();", "outside any branch"},
       {"o[3];", "out of range"}});
  expect_refused("test.geom",
                 "#version 460\nlayout(lines) in; layout(points, max_vertices = 1) out;\n",
                 "void main() {}",
                 {{"in float a[3];", "must have 2 elements"},
                  {"in float a;", "must be an array"},
                  {"layout(points) in;", "disagrees"}});
  expect_refused("test.mesh",
                 "#version 460\n#extension GL_EXT_mesh_shader : require\nlayout(points, "
                 "max_vertices = 1, max_primitives = 1) out;\nvoid main() {",
                 "}", {{"gl_MeshVerticesEXT[0].gl_Position.y *= -1.0;", "cannot be read"}});
}

TEST(Refuses, IncompleteShaders) {
  EXPECT_THAT(compile("a.vert", "void main() {}", {"--rules=vulkan"}).messages,
              HasSubstr("no #version"));
  EXPECT_THAT(compile("a.vert", "#version 130\nvoid main() {}", {"--rules=vulkan"}).messages,
              HasSubstr("needs #version 140"));
  EXPECT_THAT(compile("a.vert", "#version 450\n", {}).messages, HasSubstr("no 'void main()'"));
  EXPECT_THAT(compile("a.glsl", "#version 450\nvoid main() {}", {}).messages,
              HasSubstr("cannot tell the stage"));
  EXPECT_THAT(compile("a.tesc", "#version 450\nvoid main() {}", {}).messages,
              HasSubstr("layout(vertices = N) out"));
}

TEST(Semantics, ADiscardedValueMustBeReadable) {
  expect_refused("test.comp",
                 "#version 450\nbuffer B { uint all[]; }; writeonly buffer W { uint w; }; buffer N "
                 "{ uint n[]; } named;\nvoid main() { named; for (; all[0] > 0u; named) all[0]--; ",
                 "}",
                 {{"all;", "no size"},
                  {"named.n;", "no size"},
                  {"for (;; all) {}", "no size"},
                  {"for (;; w) {}", "writeonly"}});
}

}  // namespace
}  // namespace shale::test
