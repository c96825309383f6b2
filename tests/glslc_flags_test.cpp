// The expected bindings are those of glslc 2026.3.
#include "support/flag_table.h"

namespace shale::test {
namespace {

class GlslcFlags : public FlagTable {
 protected:
  GlslcFlags() {
    folder.write("all.frag", kGlslOfEachClass);
    folder.write("all.frag.hlsl", kHlslOfEachClass);
    folder.write("a.vert", R"(#version 450
      layout(location = 0) in vec4 at;
      void main() { gl_Position = max(at, 0.5); })");
  }
};

TEST_F(GlslcFlags, BasesShiftGlslByClass) {
  expect_bindings("glslc all.frag -o-",
                  {{"-fsampler-binding-base 10", {2, 3, 4, 5, 6, 7, 11}},
                   {"-ftexture-binding-base 10", {1, 3, 4, 5, 6, 7, 12}},
                   {"-fimage-binding-base 0x10", {1, 2, 3, 5, 6, 7, 20}},
                   {"-fubo-binding-base frag 10", {1, 2, 3, 4, 6, 7, 15}},
                   {"-fcbuffer-binding-base vert 10", {1, 2, 3, 4, 5, 6, 7}},
                   {"-fssbo-binding-base 10", {1, 2, 3, 4, 5, 16, 17}},
                   {"-fuav-binding-base 10", {1, 2, 3, 4, 5, 6, 7}},
                   {"-fuav-binding-base 10 -fhlsl-iomap", {1, 2, 3, 5, 7, 14, 16}},
                   {"-fhlsl-iomap -ftexture-binding-base 10", {1, 3, 4, 5, 6, 12, 17}}});
}

TEST_F(GlslcFlags, BasesShiftHlslByClassOrByRegister) {
  expect_bindings(
      "glslc -fshader-stage=frag all.frag.hlsl -o-",
      {{"-fsampler-binding-base 10", {2, 3, 4, 5, 6, 7, 11}},
       {"-ftexture-binding-base 10", {1, 3, 4, 5, 6, 12, 17}},
       {"-fimage-binding-base 10", {1, 2, 3, 4, 6, 7, 15}},
       {"-fubo-binding-base 10", {1, 2, 3, 4, 5, 7, 16}},
       {"-fssbo-binding-base 10", {1, 2, 5, 6, 7, 13, 14}},
       {"-fuav-binding-base 10", {1, 2, 3, 4, 5, 6, 7}},
       {"-fhlsl-iomap -ftexture-binding-base 10", {1, 4, 5, 6, 12, 13, 17}},
       {"-fhlsl-iomap -fuav-binding-base 10", {1, 2, 3, 6, 7, 14, 15}},
       {"-fhlsl-iomap -fssbo-binding-base 10 -fimage-binding-base 20", {1, 2, 3, 4, 5, 6, 7}},
       {"-fresource-set-binding t2 1 20 u4 0 30 -O0", {1, 3, 5, 6, 7, 20, 30}},
       {"-fresource-set-binding vert t2 1 20 -O0", {1, 2, 3, 4, 5, 6, 7}},
       {"-fresource-set-binding frag s1 0 20 -fsampler-binding-base 10", {2, 3, 4, 5, 6, 7, 30}}});
}

TEST_F(GlslcFlags, FreeBindingsGoToTheHlslResourcesThatAreUsed) {
  folder.write("free.hlsl", R"(Texture2D unused;
    cbuffer Unused { float nothing; };
    AppendStructuredBuffer<float> list;
    cbuffer Used { float gain; };
    Texture2D last;
    float4 main() : SV_Target { list.Append(gain); return last.Load(0); })");
  const std::string command = "glslc -O -fshader-stage=frag -fauto-bind-uniforms free.hlsl -o-";
  expect_bindings(command, {{"", {0, 1, 2, 3}},
                            {"-ftexture-binding-base 1 -fubo-binding-base 9", {0, 1, 2, 9}}});
}

TEST_F(GlslcFlags, ShalesOwnCommandsShiftRegistersAndCombinedSamplers) {
  folder.write("all.hlsl", kHlslOfEachClass);
  expect_bindings("compile all.hlsl -o-", {{"-fubo-binding-base frag 10", {1, 2, 3, 4, 5, 7, 16}}});
  expect_bindings("compile -fpreserve-bindings -o-",
                  {{"all.frag -ftexture-binding-base 10", {1, 4, 5, 6, 7, 12, 13}},
                   {"all.frag.hlsl -ftexture-binding-base 10", {1, 4, 5, 6, 7, 12, 13}},
                   {"all.frag.hlsl -fuav-binding-base 10", {1, 2, 3, 6, 7, 14, 15}}});
}

TEST_F(GlslcFlags, ChangeTheModule) {
  expect_effects("glslc -o- a.vert", {{"-finvert-y", "OpFNegate"},
                                      {"-fnan-clamp", "NMax"},
                                      {"-g", "OpLine"},
                                      {"-std=310es -w", "OpSource ESSL 310"},
                                      {"-Dmax=min", "FMin"}});
  expect_effects(
      "glslc -o- -fshader-stage=frag all.frag.hlsl",
      {{"-fhlsl-functionality1", "\"SV_Target\""}, {"-fhlsl_functionality1", "\"SV_Target\""}});
  expect_no_effect("glslc -o- -fshader-stage=frag all.frag.hlsl",
                   "-fhlsl-offsets -finvert-y -fmax-id-bound=5000000");
  expect_messages("glslc -O a.vert -fmax-id-bound=3", 1, {"ids"});
}

TEST_F(GlslcFlags, TheEntryPointIsForTheFilesThatFollowAndForThoseWithNone) {
  folder.write("b.vert", folder.read("a.vert"));
  folder.write("c.vert", folder.read("a.vert"));
  output_of("glslc -S a.vert -fentry-point=second b.vert -fentry-point=third c.vert");
  EXPECT_THAT(folder.read("a.vert.spvasm"), HasSubstr("\"third\""));
  EXPECT_THAT(folder.read("b.vert.spvasm"), HasSubstr("\"second\""));
  EXPECT_THAT(folder.read("c.vert.spvasm"), HasSubstr("\"third\""));
}

TEST_F(GlslcFlags, AMacroWithNoValueIsOneOnlyInDxcsHlsl) {
  folder.write("m.hlsl", "[FOG]");
  folder.write("m.frag", "#version 450\n[FOG]");
  for (const char* command : {"glslc -E -DFOG m.hlsl", "glslang -E -DFOG m.hlsl",
                              "compile -E -DFOG m.frag", "compile -E -DFOG= m.hlsl"})
    EXPECT_THAT(output_of(command), ::testing::ContainsRegex("\\[ ?\\]")) << command;
  for (const char* command : {"compile -E -DFOG m.hlsl", "dxc -P -Fi - -D FOG m.hlsl"})
    EXPECT_THAT(output_of(command), HasSubstr("[1]")) << command;
}

TEST_F(GlslcFlags, RefusesByName) {
  expect_refusals("glslc a.vert", 2,
                  {"-flimit=MaxLights", "-flimit-file limits", "--show-limits", "-fhlsl-offsets"});
  expect_messages("glslc a.vert -Werorr", 2, {"did you mean '-Werror'"});
  expect_messages("glslc a.vert -fresource-set-binding x1 0 0", 2, {"a register such as t0"});
}

TEST_F(GlslcFlags, FilesAsPeopleNameThemTellTheirStage) {
  const std::pair<const char*, const char*> kNames[] = {
      {"x.vs", "Vertex"},     {"x.VSH", "Vertex"},         {"x.vert.opt.glsl", "Vertex"},
      {"x.fs", "Fragment"},   {"x.fsh", "Fragment"},       {"x.fs.glsl", "Fragment"},
      {"x.csh", "GLCompute"}, {"x.comp.glsl", "GLCompute"}};
  for (const auto& [name, model] : kNames) {
    folder.write(name, "#version 450\nvoid main() {}");
    EXPECT_THAT(assembly_of(formatted("compile -o- {}", name)),
                HasSubstr(formatted("OpEntryPoint {}", model)));
  }
  folder.write("x.vs.hlsl", "float4 main(float4 at : AT) : AT { return at; }");
  EXPECT_THAT(assembly_of("compile x.vs.hlsl -o-"), HasSubstr("OpEntryPoint Vertex"));
  folder.write("half.ds.hlsl", "[numthreads(1, 1, 1)] void main() {}");
  EXPECT_THAT(assembly_of("compile half.ds.hlsl -o-"), HasSubstr("OpEntryPoint GLCompute"));
  output_of("compile x.vs x.fs");
  EXPECT_TRUE(folder.has("x.vs.spv") && folder.has("x.fs.spv"));
  EXPECT_THAT(assembly_of("compile x.vs -fshader-stage=comp -o-"), HasSubstr("GLCompute"));
}

TEST_F(GlslcFlags, GlslcsEntryPointMayFollowTheFile) {
  folder.write("two.hlsl",
               "float4 A() : SV_Target { return 1; } float4 B() : SV_Target { return 2; }");
  EXPECT_THAT(output_of("glslc -fshader-stage=frag two.hlsl -fentry-point=B -S -o-"),
              HasSubstr("\"B\""));
}

TEST_F(GlslcFlags, AFlagThatCanActOnNoInputIsRefused) {
  folder.write("a.vert", "#version 450\nvoid main() { gl_Position = vec4(1); }");
  folder.write("h.hlsl", "float4 main() : SV_Position { return 1; }");
  expect_messages("compile -fvk-invert-y a.vert", 2, {"-fvk-invert-y acts only on HLSL"});
  expect_messages("glslc -fspv-entrypoint-name=e a.vert", 2, {"-fspv-entrypoint-name acts only"});
  output_of("compile -fvk-invert-y a.vert h.hlsl");
  output_of("compile -fspv-target-env=vulkan1.1 -HV 2018 a.vert");
  expect_messages("compile -finvert-y a.vert.spv -o b.spv", 2, {"-finvert-y acts only on source"});
  expect_messages("compile -fubo-binding-base 2 a.vert.spv -o b.spv", 2, {"-fubo-binding-base"});
  expect_messages("compile --emit=glsl -S a.vert", 2, {"-S does not go with --emit"});
}

}  // namespace
}  // namespace shale::test
