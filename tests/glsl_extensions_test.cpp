// The GLSL extensions that bring variables, qualifiers, stage modes and texture functions.
#include <sstream>

#include "support/dispatch.h"
#include "support/running.h"

namespace shale::test {
namespace {

using GlslExtensions = Running;

struct ExtensionCase {
  const char* stage;
  const char* extensions;  // separated by spaces, without "GL_"
  const char* code;
  std::vector<const char*> expected;  // parts of the assembly, or of the message
};

std::string source_of(const ExtensionCase& test, std::string_view version = "460") {
  std::string text = formatted("#version {}\n", version);
  std::istringstream names(test.extensions);
  for (std::string name; names >> name;) text += formatted("#extension GL_{} : require\n", name);
  return text + test.code;
}

void expect_assembly(std::initializer_list<ExtensionCase> cases) {
  for (const ExtensionCase& test : cases) {
    SCOPED_TRACE(test.code);
    for (const char* level : {"-O0", "-O"}) {
      const std::string text = assembly(formatted("a.{}", test.stage), source_of(test),
                                        {level, "--target-env=vulkan1.3"});
      for (const char* part : test.expected) EXPECT_THAT(text, HasSubstr(part));
    }
  }
}

void expect_refusals(std::string_view version, std::initializer_list<ExtensionCase> cases) {
  for (const ExtensionCase& test : cases) {
    const Compiled compiled =
        compile(formatted("a.{}", test.stage), source_of(test, version),
                {version == "460" ? "--target-env=vulkan1.3" : "--emit=essl"});
    EXPECT_FALSE(compiled.succeeded) << test.code;
    EXPECT_THAT(compiled.messages, HasSubstr(test.expected.at(0))) << test.code;
  }
}

TEST_F(GlslExtensions, VendorsVariablesAndLayoutsReachTheModule) {
  if (validator_year() < 2026) GTEST_SKIP() << "needs a current spirv-val";
  expect_assembly({
      {"vert",
       "OVR_multiview2",
       "layout(num_views = 2) in; void main() { gl_Position = vec4(gl_ViewID_OVR); }",
       {"BuiltIn ViewIndex", "Capability MultiView"}},
      {"vert",
       "NV_shader_sm_builtins ARM_shader_core_builtins",
       "void main() { gl_Position = vec4(gl_SMIDNV, gl_WarpIDARM, 0, 0); }",
       {"BuiltIn SMIDNV", "BuiltIn WarpIDARM", "SPV_ARM_core_builtins"}},
      {"vert",
       "NV_viewport_array2 NV_stereo_view_rendering",
       R"(layout(viewport_relative, secondary_view_offset = 3) out int gl_Layer;
       void main() { gl_ViewportMask[0] = 5; gl_SecondaryPositionNV = vec4(1); gl_Layer = 1; })",
       {"ViewportRelativeNV", "SecondaryViewportRelativeNV 3", "BuiltIn ViewportMaskNV",
        "BuiltIn SecondaryPositionNV"}},
      {"geom",
       "NV_geometry_shader_passthrough",
       R"(layout(lines) in; layout(passthrough) in gl_PerVertex { vec4 gl_Position; } gl_in[];
       layout(passthrough, location = 2) in vec2 uv; void main() { gl_Layer = 1; })",
       {"PassthroughNV", "Location 2", "OutputLineStrip", "OutputVertices 2"}},
      {"frag",
       "AMD_shader_early_and_late_fragment_tests ARB_shader_stencil_export",
       R"(layout(early_and_late_fragment_tests_amd) in;
       layout(stencil_ref_less_front_amd, stencil_ref_greater_back_amd) out int gl_FragStencilRefARB; void main() { gl_FragStencilRefARB = 1; })",
       {"EarlyAndLateFragmentTestsAMD", "StencilRefLessFrontAMD", "StencilRefGreaterBackAMD"}},
      {"frag",
       "NV_sample_mask_override_coverage NV_conservative_raster_underestimation",
       "layout(override_coverage) out int gl_SampleMask[]; void main() { gl_SampleMask[0] = "
       "int(gl_FragFullyCoveredNV); }",
       {"OverrideCoverageNV", "BuiltIn FullyCoveredEXT"}},
      {"comp",
       "QCOM_tile_shading",
       R"(layout(shading_rate_xQCOM = 4, shading_rate_yQCOM = 2) in;
       layout(binding = 3, tile_attachmentQCOM, rgba8) uniform image2D tile; void main() { imageStore(tile, ivec2(gl_TileOffsetQCOM), vec4(1)); })",
       {"TileShadingRateQCOM 4 2 1", "TileAttachmentQCOM", "Binding 3"}},
      {"vert",
       "NV_push_constant_bank",
       R"(layout(push_constant, bank = 2, member_offset = 16) uniform A { vec4 a; }; void main() { gl_Position = a; })",
       {"BankNV 2", "MemberOffsetNV 16"}},
      {"vert",
       "EXT_uniform_buffer_unsized_array",
       "uniform A { vec4 a[]; }; void main() { gl_Position = a[gl_VertexIndex]; }",
       {"OpTypeRuntimeArray", "ArrayStride 16"}},
      {"rchit",
       "EXT_ray_tracing NV_ray_tracing_motion_blur NV_linear_swept_spheres",
       "rayPayloadInEXT float p; void main() { p = gl_CurrentRayTimeNV + gl_HitLSSRadiiNV[1]; }",
       {"BuiltIn CurrentRayTimeNV", "BuiltIn HitLSSRadiiNV"}},
      {"comp",
       "EXT_ray_query EXT_opacity_micromap_ray_query_mode",
       "layout(constant_id = 7) gl_EnableOpacityMicromapEXT; void main() {}",
       {"OpacityMicromapIdKHR", "SpecId 7"}},
  });
}

TEST_F(GlslExtensions, AVendorsNameAsksForTheVendorsExtension) {
  const ExtensionCase test{
      "frag",
      "NV_fragment_shader_barycentric",
      "pervertexNV in float v[]; out float o; void main() { o = v[2] * gl_BaryCoordNV.x; }",
      {}};
  const std::string text = assembly("a.frag", source_of(test));
  EXPECT_THAT(text, HasSubstr("SPV_NV_fragment_shader_barycentric"));
  EXPECT_THAT(text, Not(HasSubstr("SPV_KHR_fragment_shader_barycentric")));
}

TEST_F(GlslExtensions, TextureFunctionsHaveTheirOperands) {
  if (validator_year() < 2026) GTEST_SKIP() << "needs a current spirv-val";
  expect_assembly({
      {"frag",
       "EXT_shader_tile_image",
       R"(layout(non_coherent_depth_attachment_readEXT) in; layout(location = 2) tileImageEXT attachmentEXT tiles[2]; out vec4 o;
       vec4 get(attachmentEXT tile) { return colorAttachmentReadEXT(tile, 1); }
       void main() { o = get(tiles[1]) * depthAttachmentReadEXT() + float(stencilAttachmentReadEXT(2)); })",
       {"Location 2", "OpColorAttachmentReadEXT", "OpStencilAttachmentReadEXT",
        "NonCoherentDepthAttachmentReadEXT"}},
      {"frag",
       "AMD_texture_gather_bias_lod",
       "uniform sampler2D s; in vec2 p; out vec4 o; void main() { o = textureGather(s, p, 1, 0.5) "
       "+ textureGatherLodOffsetAMD(s, p, 2.0, ivec2(1)); }",
       {" Bias ", " Lod|ConstOffset ", "ImageGatherBiasLodAMD"}},
      {"frag",
       "AMD_shader_fragment_mask",
       "uniform sampler2DMS s; out vec4 o; void main() { o = fragmentFetchAMD(s, ivec2(1), "
       "fragmentMaskFetchAMD(s, ivec2(1)) & 15u); }",
       {"OpFragmentMaskFetchAMD", "OpFragmentFetchAMD"}},
      {"frag",
       "AMD_shader_explicit_vertex_parameter",
       "__explicitInterpAMD in ivec2 v; out float o; void main() { o = interpolateAtVertexAMD(v.y, "
       "2) * gl_BaryCoordSmoothAMD.x; }",
       {"ExplicitInterpAMD", "OpExtInstImport \"SPV_AMD_shader_explicit_vertex_parameter\""}},
      {"comp",
       "AMD_shader_image_load_store_lod",
       "layout(r32f) uniform image2D i; void main() { imageStoreLodAMD(i, ivec2(0), 2, "
       "imageLoadLodAMD(i, ivec2(0), 1)); }",
       {" Lod ", "ImageReadWriteLodAMD"}},
      {"frag",
       "NV_shader_texture_footprint",
       R"(uniform sampler2D s; in vec2 p; out uvec2 o;
       void main() { gl_TextureFootprint2DNV f; if (textureFootprintClampNV(s, p, 1.0, 2, true, f, 0.5)) o = f.mask; })",
       {"OpImageSampleFootprintNV", " Bias|MinLod "}},
      {"frag",
       "QCOM_image_processing QCOM_image_processing2",
       R"(uniform texture2D images[4]; uniform sampler s; uniform sampler2D other; flat in int i; out vec4 o;
       vec4 match(texture2D image) { return textureBlockMatchWindowSADQCOM(sampler2D(image, s), uvec2(0), other, uvec2(1), uvec2(4)); }
       void main() { o = match(images[i]); })",
       {"BlockMatchTextureQCOM", "BlockMatchSamplerQCOM"}},
      {"frag",
       "QCOM_image_processing3",
       "uniform sampler2D s; in vec2 p; out vec4 o; void main() { o = textureGatherH2QCOM(s, p, "
       "1); }",
       {"OpImageGatherQCOM", "ImageGatherExtendedModesQCOM"}},
  });
}

TEST_F(GlslExtensions, AHeapBlockIsReadAtItsOffsets) {
  if (validator_year() < 2026) GTEST_SKIP() << "needs a current spirv-val";
  // Every descriptor's size is stated, so each offset is a constant. The block starts at 1000, and
  // the three accesses add 12, 64 + 2 * 64, and 256 + 4 * 4 + 2 * 4.
  expect_assembly({
      {"comp",
       "EXT_descriptor_heap EXT_structured_descriptor_heap",
       R"(layout(buffer_type) buffer Data { float value; };
       layout(heap_offset = 1000) resourceheap Heap { vec3 pad; float scale; layout(descriptor_size = 64) Data data[3]; layout(row_major) mat4x2 m; } heap;
       void main() { heap.data[2].value = heap.scale * heap.m[2][1]; })",
       {" 1012\n", " 1192\n", " 1280\n", "OpBufferPointerEXT"}},
      {"frag",
       "EXT_descriptor_heap EXT_structured_descriptor_heap EXT_nonuniform_qualifier",
       R"(layout(push_constant) uniform P { uint start; };
       struct Material { bool lit; texture2D image; }; layout(heap_offset = start) resourceheap R { Material materials[]; };
       samplerheap S { float bias; sampler smooth_one; }; flat in int i; out vec4 o;
       void main() { if (materials[i].lit) o = texture(sampler2D(materials[nonuniformEXT(i)].image, smooth_one), vec2(0), bias); })",
       {"OpConstantSizeOfEXT", "BuiltIn SamplerHeapEXT", "BuiltIn ResourceHeapEXT", "NonUniform"}},
  });
}

TEST_F(GlslExtensions, TheirRulesHold) {
  constexpr const char* kHeaps = "EXT_descriptor_heap EXT_structured_descriptor_heap";
  expect_refusals(
      "460",
      {
          {"frag",
           "EXT_shader_tile_image",
           "layout(location = 0) tileImageEXT attachmentEXT a[2]; layout(location = 1) "
           "tileImageEXT attachmentEXT b; void main() {}",
           {"shares a location"}},
          {"frag",
           "EXT_shader_tile_image",
           "layout(location = 0) tileImageEXT iattachmentEXT a; layout(location = 0) out vec4 o; "
           "void main() {}",
           {"same kind of number"}},
          {"frag",
           "AMD_shader_explicit_vertex_parameter",
           "in float v; out float o; void main() { o = interpolateAtVertexAMD(v, 0); }",
           {"__explicitInterpAMD input"}},
          {"comp",
           kHeaps,
           "resourceheap H { sampler s; }; void main() {}",
           {"this heap cannot hold"}},
          {"comp", kHeaps, "resourceheap H { uint n; }; void main() { n = 1u; }", {"cannot write"}},
          {"comp",
           kHeaps,
           "buffer B { uint n; }; layout(heap_offset = n) resourceheap H { uint m; }; void main() "
           "{}",
           {"constant or read-only"}},
          {"comp",
           kHeaps,
           "layout(buffer_type) buffer T { uint n; }; void main() { T t; }",
           {"only be in a resourceheap"}},
      });
  expect_refusals(
      "300 es",
      {
          {"frag",
           "EXT_shader_pixel_local_storage",
           "__pixel_localEXT P { layout(rgba8) highp vec3 c; }; void main() {}",
           {"cannot hold a 'vec3'"}},
          {"frag",
           "EXT_shader_pixel_local_storage",
           "__pixel_local_inEXT P { highp uint n; }; void main() { n = 1u; }",
           {"readonly"}},
          {"frag",
           "EXT_shader_pixel_local_storage",
           "__pixel_localEXT P { highp uint n; }; out highp uint o; void main() { o = n++; }",
           {"cannot write both"}},
          {"frag",
           "EXT_YUV_target",
           "layout(yuv) out highp vec4 o; void main() { gl_FragDepth = 0.5; }",
           {"gl_FragDepth"}},
      });
}

TEST_F(GlslExtensions, MobileShadersKeepTheirWordsInSource) {
  for (
      const ExtensionCase& test : std::initializer_list<ExtensionCase>{
          {"vert",
           "OVR_multiview2",
           "layout(num_views = 2) in; uniform vec4 eyes[2]; void main() { gl_Position = "
           "eyes[gl_ViewID_OVR]; }",
           {"num_views = 2", "eyes[gl_ViewID_OVR]"}},
          {"vert",
           "ANGLE_multi_draw ANGLE_base_vertex_base_instance_shader_builtin",
           "void main() { gl_Position = vec4(gl_DrawID, gl_BaseVertex, gl_BaseInstance, 1); }",
           {"(gl_DrawID)", "(gl_BaseInstance)"}},
          {"frag",
           "ARM_shader_framebuffer_fetch_depth_stencil",
           "mediump float gl_LastFragDepthARM; out highp float o; void main() { o = "
           "gl_LastFragDepthARM + float(gl_LastFragStencilARM); }",
           {"gl_LastFragDepthARM +", "(gl_LastFragStencilARM)"}},
          {"frag",
           "EXT_YUV_target",
           "precision mediump float; uniform __samplerExternal2DY2YEXT s; layout(yuv) out vec4 o; "
           "void main() { o = texture(s, vec2(0.5)); }",
           {"layout(yuv)", "texture(s,"}},
          // A store rounds to the format, so the load after it must not reuse the stored value.
          {"frag",
           "EXT_shader_pixel_local_storage",
           R"(precision mediump float; __pixel_localEXT P { layout(rgba8) vec4 a; layout(rg16f) vec2 b; } pixel;
       void main() { pixel.a = vec4(0.3); pixel.b += pixel.a.xy; })",
           {"pixel.a = vec4(0.3)", "= pixel.a"}},
      }) {
    const Compiled compiled =
        compile(formatted("a.{}", test.stage), source_of(test, "300 es"), {"--emit=essl"});
    EXPECT_EQ(compiled.messages, "");
    for (const char* part : test.expected) EXPECT_THAT(compiled.text, HasSubstr(part));
  }
}

TEST_F(GlslExtensions, WhatSpirvLacksIsCheckedButNotCompiled) {
  folder.write("a.frag", R"(#version 300 es
    #extension GL_ANGLE_shader_pixel_local_storage : require
    layout(binding = 0, rgba8) uniform lowp pixelLocalANGLE plane;
    void main() { pixelLocalStoreANGLE(plane, pixelLocalLoadANGLE(plane).bgra); })");
  output_of("check a.frag");
  EXPECT_THAT(output_of("compile --emit=essl a.frag"),
              HasSubstr("pixelLocalStoreANGLE(plane, value)"));
  expect_messages("compile a.frag", 1, {"pixelLocalANGLE"});
  folder.write("b.frag", R"(#version 300 es
    #ifdef GL_ARM_shader_framebuffer_fetch_depth_stencil
    #extension GL_ARM_shader_framebuffer_fetch_depth_stencil : require
    #define DEPTH gl_LastFragDepthARM
    #else
    #define DEPTH 1.0
    #endif
    out highp float o; void main() { o = DEPTH; })");
  EXPECT_THAT(output_of("compile --emit=essl b.frag"), HasSubstr("o = gl_LastFragDepthARM"));
  output_of("compile b.frag");
}

TEST_F(GlslExtensions, BindlessHandlesCanBeChecked) {
  folder.write("a.frag", R"(#version 450
    #extension GL_ARB_bindless_texture : require
    uniform Material { sampler2D albedo; }; flat in uvec2 handle; out vec4 o;
    sampler2D choose(sampler2D other) { return other; }
    void main() { sampler2D s = albedo; s = choose(sampler2D(handle)); o = texture(s, vec2(0)); })");
  EXPECT_EQ(shale("glslang a.frag").exit_code, 0);
  expect_messages("compile a.frag", 1, {"GL_ARB_bindless_texture"});
}

TEST_F(GlslExtensions, AnAtomicOnAnImageBehindAReferenceIsRefused) {
  folder.write("a.comp", R"(#version 460
    #extension GL_EXT_buffer_reference : require
    #extension GL_ARB_bindless_texture : require
    layout(buffer_reference) buffer Images { layout(r32ui) uimage2D image; };
    layout(binding = 0) uniform Root { Images images; };
    void main() { imageAtomicAdd(images.image, ivec2(0), 1u); })");
  expect_messages("check a.comp", 1, {"a block cannot hold a 'uimage2D'"});
}

TEST_F(GlslExtensions, APixelLocalPlaneIsNotAnImage) {
  folder.write("a.frag", R"(#version 310 es
    #extension GL_ANGLE_shader_pixel_local_storage : require
    layout(binding = 0, rgba8) uniform lowp pixelLocalANGLE plane;
    lowp vec4 load(lowp image2D image) { return imageLoad(image, ivec2(0)); }
    void main() { pixelLocalStoreANGLE(plane, load(plane)); })");
  expect_messages("check a.frag", 1, {"load", "pixelLocalANGLE"});
}

// The checker interns the names of these structs and their members, beyond those in the source.
TEST_F(GlslExtensions, TheSymbolTableHasRoomForEveryBuiltInStruct) {
  folder.write("a.vert", R"(#version 450 compatibility
    #extension GL_NV_shader_texture_footprint : require
    void main() {
      gl_TextureFootprint2DNV a; gl_TextureFootprint3DNV b;
      gl_DepthRange; gl_Point; gl_FrontMaterial; gl_LightSource; gl_LightModel; gl_Fog;
      gl_FrontLightModelProduct; gl_FrontLightProduct; gl_Position = ftransform(); misspelt;
    })");
  const bench::Finished run = shale("check --target-env=opengl a.vert");
  EXPECT_THAT(run.error, HasSubstr("misspelt"));
  EXPECT_EQ(count(run.error, "error:"), 1) << run.error;
}

// The expected bytes are those of the standards' colour bars for red.
TEST_F(GlslExtensions, YuvConversionsFollowTheStandards) {
  const std::string source = R"(#version 310 es
    #extension GL_EXT_YUV_target : require
    layout(binding = 0, std430) buffer Src { uint src[]; };
    layout(binding = 1, std430) buffer Dst { uint dst[]; };
    void put(int at, vec3 colour) { for (int i = 0; i < 3; ++i) dst[at + i] = uint(min(colour[i], 1.0) * 255.0 + 0.5); }
    void main() {
      vec3 red = vec3(src[0], 0, 0);
      put(0, rgb_2_yuv(red, itu_601));
      put(3, rgb_2_yuv(red, itu_601_full_range));
      yuvCscStandardEXT chosen = src[0] == 1u ? itu_709 : itu_601;
      put(6, rgb_2_yuv(red, chosen));
      put(9, yuv_2_rgb(rgb_2_yuv(vec3(0.2, 0.4, 0.8), chosen), chosen));
    })";
  for (const char* level : {"-O0", "-O"})
    EXPECT_EQ(run_on_executor(valid_module("a.comp", source, {level}), {{1}, 12}),
              (Words{81, 90, 240, 76, 85, 255, 63, 102, 240, 51, 102, 204}));
}

}  // namespace
}  // namespace shale::test
