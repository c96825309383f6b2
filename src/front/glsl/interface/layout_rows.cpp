// The table of all layout qualifiers.
#include <algorithm>
#include <span>
#include <string_view>

#include "base/name_table.h"
#include "base/text.h"
#include "front/glsl/check/qualifiers.h"
#include "ir/layout.h"

namespace shale::glsl {
namespace {

using namespace stages;
using spv::ExecutionMode;
using spv::ImageFormat;

constexpr Availability kDesktop = since(0, kNever);
constexpr Availability kEnhanced = since(440, kNever, ARB_enhanced_layouts);
constexpr Availability kWorkgroups = since(430, 310, ARB_compute_shader).in(kWorkgroup);
constexpr Availability kInterlock = with(ARB_fragment_shader_interlock).in(kFrag);
constexpr Availability kDepth =
    since(420, kNever, ARB_conservative_depth, EXT_conservative_depth).in(kFrag);
constexpr Availability kSpecializes = always().only(variant::kSpirv),
                       kOpenGl = always().only(variant::kOpenGl);
// The `blend_support` qualifiers are only checked: in Vulkan a shader need not declare its blend
// modes.
constexpr Availability kBlending = since(kNever, 320, KHR_blend_equation_advanced).in(kFrag);
constexpr Availability kDerivativeGroups = with(KHR_compute_shader_derivatives).in(kWorkgroup);
constexpr Availability kNvDerivativeGroups = with(NV_compute_shader_derivatives).in(kComp);
constexpr Availability kQuadControl = with(EXT_shader_quad_control).in(kFrag),
                       kTileImages = with(EXT_shader_tile_image).in(kFrag),
                       kTileShading = with(QCOM_tile_shading).in(kFrag | kComp),
                       kLateTests = with(AMD_shader_early_and_late_fragment_tests).in(kFrag),
                       kRateInterlock = with(NV_shading_rate_image).in(kFrag),
                       kBanks = with(NV_push_constant_bank);
constexpr Availability kHandles = with(ARB_bindless_texture).only(variant::kOpenGl);
constexpr Availability kMoreFormats = since(0, kNever, NV_image_formats),
                       kPixelLocalFormats =
                           since(0, kNever, NV_image_formats, EXT_shader_pixel_local_storage);

constexpr LayoutRow given(std::string_view name, Key key, Availability availability = {}) {
  return {name, key, LayoutRow::kGiven, availability};
}
constexpr LayoutRow flag(std::string_view name, Key key, Availability availability = {}) {
  return {name, key, 1, availability};
}
constexpr LayoutRow mode(std::string_view name, Key key, ExecutionMode value,
                         Availability availability) {
  return {name, key, raw(value), availability};
}
constexpr LayoutRow combinable(std::string_view name, ExecutionMode value,
                               Availability availability) {
  return {name, Key::Modes, 1U << (std::ranges::find(kCombinableModes, value) - kCombinableModes),
          availability};
}
constexpr LayoutRow decoration(std::string_view name, spv::Decoration value,
                               Availability availability) {
  return {name, Key::Decoration, raw(value), availability};
}
constexpr LayoutRow format(std::string_view name, ImageFormat value,
                           Availability availability = {}) {
  return {name, Key::Format, raw(value), availability};
}

constexpr LayoutRow kLayoutRows[] = {
    given("location", Key::Location,
          since(330, 300, ARB_separate_shader_objects, ARB_explicit_attrib_location,
                ARB_explicit_uniform_location, EXT_separate_shader_objects)),
    given("component", Key::Component, kEnhanced),
    given("index", Key::Index,
          since(330, kNever, ARB_separate_shader_objects, ARB_explicit_attrib_location,
                EXT_blend_func_extended)
              .in(kFrag)),
    given("binding", Key::Binding,
          since(420, 310, ARB_shading_language_420pack, ARB_shader_atomic_counters,
                ANGLE_shader_pixel_local_storage)),
    given("set", Key::Set),
    given("offset", Key::Offset),
    given("align", Key::Align),
    given("input_attachment_index", Key::InputAttachment, kVulkanOnly),
    given("constant_id", Key::ConstantId, kSpecializes),
    flag("push_constant", Key::PushConstant, kVulkanOnly),
    flag("shaderrecordext", Key::ShaderRecord, with(EXT_ray_tracing).in(kRay)),
    {"std140", Key::Packing, raw(ir::LayoutRule::Std140), always()},
    {"std430", Key::Packing, raw(ir::LayoutRule::Std430),
     since(430, 310, ARB_shader_storage_buffer_object, EXT_scalar_block_layout)},
    {"scalar", Key::Packing, raw(ir::LayoutRule::Scalar), with(EXT_scalar_block_layout)},
    {"shared", Key::Packing, kUnspecifiedPacking, kOpenGl},
    {"packed", Key::Packing, kUnspecifiedPacking + 1, kOpenGl},
    {"column_major", Key::RowMajor, 0, always()},
    flag("row_major", Key::RowMajor),
    flag("buffer_reference", Key::BufferReference, with(EXT_buffer_reference)),
    given("buffer_reference_align", Key::ReferenceAlign, with(EXT_buffer_reference)),
    flag("descriptor_heap", Key::DescriptorHeap, with(EXT_descriptor_heap)),
    given("descriptor_stride", Key::DescriptorStride, with(EXT_descriptor_heap)),
    flag("buffer_type", Key::BufferType, kStructuredHeaps),
    given("descriptor_size", Key::DescriptorSize, kStructuredHeaps),
    given("heap_offset", Key::HeapOffset, kStructuredHeaps),
    given("xfb_buffer", Key::XfbBuffer, kEnhanced.in(kBeforeRaster)),
    given("xfb_offset", Key::XfbOffset, kEnhanced.in(kBeforeRaster)),
    given("xfb_stride", Key::XfbStride, kEnhanced.in(kBeforeRaster)),
    given("stream", Key::Stream, kDesktop.in(kGeom)),
    given("local_size_x", Key::LocalSizeX, kWorkgroups),
    given("local_size_y", Key::LocalSizeY, kWorkgroups),
    given("local_size_z", Key::LocalSizeZ, kWorkgroups),
    given("local_size_x_id", Key::LocalSizeXId, kWorkgroups.only(variant::kSpirv)),
    given("local_size_y_id", Key::LocalSizeYId, kWorkgroups.only(variant::kSpirv)),
    given("local_size_z_id", Key::LocalSizeZId, kWorkgroups.only(variant::kSpirv)),
    given("vertices", Key::Vertices, always().in(kTesc)),
    given("max_vertices", Key::MaxVertices, always().in(kGeom | kMesh)),
    given("max_primitives", Key::MaxPrimitives, always().in(kMesh)),
    given("invocations", Key::Invocations, since(400, 310, ARB_gpu_shader5).in(kGeom)),
    // `points`, `lines` and `triangles` map to the execution modes for inputs. On an output,
    // stage_layout.cpp chooses the matching output mode.
    mode("points", Key::Primitive, ExecutionMode::InputPoints, always().in(kGeom | kMesh)),
    mode("lines", Key::Primitive, ExecutionMode::InputLines, always().in(kGeom | kMesh)),
    mode("triangles", Key::Primitive, ExecutionMode::Triangles, always().in(kGeom | kMesh | kTese)),
    mode("lines_adjacency", Key::Primitive, ExecutionMode::InputLinesAdjacency, always().in(kGeom)),
    mode("triangles_adjacency", Key::Primitive, ExecutionMode::InputTrianglesAdjacency,
         always().in(kGeom)),
    mode("line_strip", Key::Primitive, ExecutionMode::OutputLineStrip, always().in(kGeom)),
    mode("triangle_strip", Key::Primitive, ExecutionMode::OutputTriangleStrip, always().in(kGeom)),
    mode("quads", Key::Primitive, ExecutionMode::Quads, always().in(kTese)),
    mode("isolines", Key::Primitive, ExecutionMode::Isolines, always().in(kTese)),
    mode("equal_spacing", Key::Spacing, ExecutionMode::SpacingEqual, always().in(kTese)),
    mode("fractional_even_spacing", Key::Spacing, ExecutionMode::SpacingFractionalEven,
         always().in(kTese)),
    mode("fractional_odd_spacing", Key::Spacing, ExecutionMode::SpacingFractionalOdd,
         always().in(kTese)),
    mode("cw", Key::Winding, ExecutionMode::VertexOrderCw, always().in(kTese)),
    mode("ccw", Key::Winding, ExecutionMode::VertexOrderCcw, always().in(kTese)),
    mode("point_mode", Key::PointMode, ExecutionMode::PointMode, always().in(kTese)),
    mode("early_fragment_tests", Key::EarlyFragmentTests, ExecutionMode::EarlyFragmentTests,
         since(420, 310, ARB_shader_image_load_store).in(kFrag)),
    mode("post_depth_coverage", Key::PostDepthCoverage, ExecutionMode::PostDepthCoverage,
         with(ARB_post_depth_coverage, EXT_post_depth_coverage).in(kFrag)),
    mode("pixel_interlock_ordered", Key::Interlock, ExecutionMode::PixelInterlockOrderedEXT,
         kInterlock),
    mode("pixel_interlock_unordered", Key::Interlock, ExecutionMode::PixelInterlockUnorderedEXT,
         kInterlock),
    mode("sample_interlock_ordered", Key::Interlock, ExecutionMode::SampleInterlockOrderedEXT,
         kInterlock),
    mode("sample_interlock_unordered", Key::Interlock, ExecutionMode::SampleInterlockUnorderedEXT,
         kInterlock),
    mode("derivative_group_quadskhr", Key::DerivativeGroup, ExecutionMode::DerivativeGroupQuadsKHR,
         kDerivativeGroups),
    mode("derivative_group_linearkhr", Key::DerivativeGroup,
         ExecutionMode::DerivativeGroupLinearKHR, kDerivativeGroups),
    mode("derivative_group_quadsnv", Key::DerivativeGroup, ExecutionMode::DerivativeGroupQuadsKHR,
         kNvDerivativeGroups),
    mode("derivative_group_linearnv", Key::DerivativeGroup, ExecutionMode::DerivativeGroupLinearKHR,
         kNvDerivativeGroups),
    mode("shading_rate_interlock_ordered", Key::Interlock,
         ExecutionMode::ShadingRateInterlockOrderedEXT, kRateInterlock),
    mode("shading_rate_interlock_unordered", Key::Interlock,
         ExecutionMode::ShadingRateInterlockUnorderedEXT, kRateInterlock),
    combinable("quad_derivatives", ExecutionMode::QuadDerivativesKHR, kQuadControl),
    combinable("full_quads", ExecutionMode::RequireFullQuadsKHR, kQuadControl),
    combinable("early_and_late_fragment_tests_amd", ExecutionMode::EarlyAndLateFragmentTestsAMD,
               kLateTests),
    combinable("non_coherent_color_attachment_readext",
               ExecutionMode::NonCoherentColorAttachmentReadEXT, kTileImages),
    combinable("non_coherent_depth_attachment_readext",
               ExecutionMode::NonCoherentDepthAttachmentReadEXT, kTileImages),
    combinable("non_coherent_stencil_attachment_readext",
               ExecutionMode::NonCoherentStencilAttachmentReadEXT, kTileImages),
    combinable("non_coherent_attachment_readqcom", ExecutionMode::NonCoherentTileAttachmentReadQCOM,
               kTileShading.in(kFrag)),
    mode("stencil_ref_unchanged_front_amd", Key::FrontStencilMode,
         ExecutionMode::StencilRefUnchangedFrontAMD, kLateTests),
    mode("stencil_ref_greater_front_amd", Key::FrontStencilMode,
         ExecutionMode::StencilRefGreaterFrontAMD, kLateTests),
    mode("stencil_ref_less_front_amd", Key::FrontStencilMode, ExecutionMode::StencilRefLessFrontAMD,
         kLateTests),
    mode("stencil_ref_unchanged_back_amd", Key::BackStencilMode,
         ExecutionMode::StencilRefUnchangedBackAMD, kLateTests),
    mode("stencil_ref_greater_back_amd", Key::BackStencilMode,
         ExecutionMode::StencilRefGreaterBackAMD, kLateTests),
    mode("stencil_ref_less_back_amd", Key::BackStencilMode, ExecutionMode::StencilRefLessBackAMD,
         kLateTests),
    given("shading_rate_xqcom", Key::TileRateX, kTileShading.in(kComp)),
    given("shading_rate_yqcom", Key::TileRateY, kTileShading.in(kComp)),
    given("shading_rate_zqcom", Key::TileRateZ, kTileShading.in(kComp)),
    flag("tile_attachmentqcom", Key::TileAttachment, kTileShading),
    given("num_views", Key::NumViews, with(OVR_multiview).in(kVert)),
    flag("bindless_sampler", Key::Bindless, kHandles),
    flag("bindless_image", Key::Bindless, kHandles),
    {"bound_sampler", Key::Bindless, 0, kHandles},
    {"bound_image", Key::Bindless, 0, kHandles},
    flag("yuv", Key::Yuv, with(EXT_YUV_target).in(kFrag)),
    given("bank", Key::Bank, kBanks),
    given("member_offset", Key::MemberOffset, kBanks),
    given("secondary_view_offset", Key::SecondaryViewOffset,
          with(NV_stereo_view_rendering).in(kBeforeRaster)),
    decoration("viewport_relative", spv::Decoration::ViewportRelativeNV,
               with(NV_viewport_array2).in(kBeforeRaster)),
    decoration("override_coverage", spv::Decoration::OverrideCoverageNV,
               with(NV_sample_mask_override_coverage).in(kFrag)),
    decoration("passthrough", spv::Decoration::PassthroughNV,
               with(NV_geometry_shader_passthrough).in(kGeom)),
    decoration("hitobjectshaderrecordnv", spv::Decoration::HitObjectShaderRecordBufferNV,
               with(NV_shader_invocation_reorder).in(kRay)),
    decoration("hitobjectshaderrecordext", spv::Decoration::HitObjectShaderRecordBufferEXT,
               with(EXT_shader_invocation_reorder).in(kRay)),
    flag("primitive_culling", Key::PrimitiveCulling, with(EXT_ray_flags_primitive_culling)),
    mode("depth_any", Key::DepthMode, ExecutionMode::DepthReplacing, kDepth),
    mode("depth_greater", Key::DepthMode, ExecutionMode::DepthGreater, kDepth),
    mode("depth_less", Key::DepthMode, ExecutionMode::DepthLess, kDepth),
    mode("depth_unchanged", Key::DepthMode, ExecutionMode::DepthUnchanged, kDepth),
    flag("origin_upper_left", Key::OriginUpperLeft, kDesktop.in(kFrag)),
    flag("pixel_center_integer", Key::PixelCenterInteger,
         kDesktop.in(kFrag).only(variant::kOpenGl)),
    flag("noncoherent", Key::Noncoherent,
         with(EXT_shader_framebuffer_fetch_non_coherent, ANGLE_shader_pixel_local_storage)
             .in(kFrag)),
    flag("blend_support_multiply", Key::BlendSupport, kBlending),
    flag("blend_support_screen", Key::BlendSupport, kBlending),
    flag("blend_support_overlay", Key::BlendSupport, kBlending),
    flag("blend_support_darken", Key::BlendSupport, kBlending),
    flag("blend_support_lighten", Key::BlendSupport, kBlending),
    flag("blend_support_colordodge", Key::BlendSupport, kBlending),
    flag("blend_support_colorburn", Key::BlendSupport, kBlending),
    flag("blend_support_hardlight", Key::BlendSupport, kBlending),
    flag("blend_support_softlight", Key::BlendSupport, kBlending),
    flag("blend_support_difference", Key::BlendSupport, kBlending),
    flag("blend_support_exclusion", Key::BlendSupport, kBlending),
    flag("blend_support_hsl_hue", Key::BlendSupport, kBlending),
    flag("blend_support_hsl_saturation", Key::BlendSupport, kBlending),
    flag("blend_support_hsl_color", Key::BlendSupport, kBlending),
    flag("blend_support_hsl_luminosity", Key::BlendSupport, kBlending),
    flag("blend_support_all_equations", Key::BlendSupport, kBlending),
    format("rgba32f", ImageFormat::Rgba32f),
    format("rgba16f", ImageFormat::Rgba16f),
    format("r32f", ImageFormat::R32f),
    format("rgba8", ImageFormat::Rgba8),
    format("rgba8_snorm", ImageFormat::Rgba8Snorm),
    format("rg32f", ImageFormat::Rg32f, kMoreFormats),
    format("rg16f", ImageFormat::Rg16f, kPixelLocalFormats),
    format("r11f_g11f_b10f", ImageFormat::R11fG11fB10f, kPixelLocalFormats),
    format("r16f", ImageFormat::R16f, kMoreFormats),
    format("rgba16", ImageFormat::Rgba16, kMoreFormats),
    format("rgb10_a2", ImageFormat::Rgb10A2, kPixelLocalFormats),
    format("rg16", ImageFormat::Rg16, kPixelLocalFormats),
    format("rg8", ImageFormat::Rg8, kMoreFormats),
    format("r16", ImageFormat::R16, kMoreFormats),
    format("r8", ImageFormat::R8, kMoreFormats),
    format("rgba16_snorm", ImageFormat::Rgba16Snorm, kMoreFormats),
    format("rg16_snorm", ImageFormat::Rg16Snorm, kMoreFormats),
    format("rg8_snorm", ImageFormat::Rg8Snorm, kMoreFormats),
    format("r16_snorm", ImageFormat::R16Snorm, kMoreFormats),
    format("r8_snorm", ImageFormat::R8Snorm, kMoreFormats),
    format("rgb10_a2ui", ImageFormat::Rgb10a2ui, kPixelLocalFormats),
    format("rgba32i", ImageFormat::Rgba32i),
    format("rgba16i", ImageFormat::Rgba16i),
    format("rgba8i", ImageFormat::Rgba8i),
    format("r32i", ImageFormat::R32i),
    format("rg32i", ImageFormat::Rg32i, kMoreFormats),
    format("rg16i", ImageFormat::Rg16i, kPixelLocalFormats),
    format("rg8i", ImageFormat::Rg8i, kMoreFormats),
    format("r16i", ImageFormat::R16i, kMoreFormats),
    format("r8i", ImageFormat::R8i, kMoreFormats),
    format("rgba32ui", ImageFormat::Rgba32ui),
    format("rgba16ui", ImageFormat::Rgba16ui),
    format("rgba8ui", ImageFormat::Rgba8ui),
    format("r32ui", ImageFormat::R32ui),
    format("rg32ui", ImageFormat::Rg32ui, kMoreFormats),
    format("rg16ui", ImageFormat::Rg16ui, kPixelLocalFormats),
    format("rg8ui", ImageFormat::Rg8ui, kMoreFormats),
    format("r16ui", ImageFormat::R16ui, kMoreFormats),
    format("r8ui", ImageFormat::R8ui, kMoreFormats),
    format("r64i", ImageFormat::R64i, with(EXT_shader_image_int64)),
    format("r64ui", ImageFormat::R64ui, with(EXT_shader_image_int64)),
};
constexpr NameTable kLayoutTable(kLayoutRows);

}  // namespace

const LayoutRow* find_layout_row(std::string_view name) {
  const LayoutRow* row = kLayoutTable.find(name);
  return row != nullptr ? row : kLayoutTable.find(lower_case(name));
}

std::span<const LayoutRow> layout_rows() { return kLayoutRows; }

std::string_view LayoutSet::spelling(Key key) const {
  return std::ranges::find_if(
             kLayoutRows,
             [&](const LayoutRow& row) {
               const u32 value = key == Key::Modes ? (*this)[key] & row.value : (*this)[key];
               return row.key == key && (row.value == LayoutRow::kGiven || row.value == value);
             })
      ->name;
}

}  // namespace shale::glsl
