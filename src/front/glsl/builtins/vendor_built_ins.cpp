// The built-in variables of the vendors' extensions.
#include <span>
#include <string_view>

#include "front/glsl/builtins/builtin_variables.h"

namespace shale::glsl {
namespace vendor {
namespace {

using namespace stages;
using enum spv::BuiltIn;
using ir::kBool;
using ir::kFloat;
using ir::kInt;
using ir::kUint;

constexpr TypeId floats(u32 count) { return ir::numeric_type(Scalar::F32, count); }
constexpr TypeId uints(u32 count) { return ir::numeric_type(Scalar::U32, count); }

constexpr BuiltInVariable input(std::string_view name, spv::BuiltIn built_in, TypeId type,
                                Availability availability, u8 length = 0) {
  return {name, built_in, type, Storage::In, availability, length};
}
constexpr BuiltInVariable per_vertex(std::string_view name, spv::BuiltIn built_in, TypeId type,
                                     Extension extension, u8 length = BuiltInVariable::kUnsized) {
  return {name,
          built_in,
          type,
          Storage::Out,
          with(extension).in(kBeforeRaster),
          length,
          0,
          BuiltInVariable::Home::Vertex};
}

constexpr u16 kHitShaders = kRahit | kRchit;
constexpr Availability kAmdBarycentrics = with(AMD_shader_explicit_vertex_parameter).in(kFrag),
                       kNvBarycentrics = with(NV_fragment_shader_barycentric).in(kFrag),
                       kRateImages = with(NV_shading_rate_image).in(kFrag),
                       kCores = with(ARM_shader_core_builtins),
                       kMultiprocessors = with(NV_shader_sm_builtins),
                       kTiles = with(QCOM_tile_shading).in(kFrag | kComp),
                       kMicromaps = with(NV_displacement_micromap).in(kHitShaders),
                       kSpheres = with(NV_linear_swept_spheres).in(kHitShaders);

constexpr BuiltInVariable kRows[] = {
    input("gl_ViewID_OVR", ViewIndex, kUint, with(OVR_multiview).in(kBeforeRaster | kFrag)),

    input("gl_BaryCoordNoPerspAMD", BaryCoordNoPerspAMD, floats(2), kAmdBarycentrics),
    input("gl_BaryCoordNoPerspCentroidAMD", BaryCoordNoPerspCentroidAMD, floats(2),
          kAmdBarycentrics),
    input("gl_BaryCoordNoPerspSampleAMD", BaryCoordNoPerspSampleAMD, floats(2), kAmdBarycentrics),
    input("gl_BaryCoordSmoothAMD", BaryCoordSmoothAMD, floats(2), kAmdBarycentrics),
    input("gl_BaryCoordSmoothCentroidAMD", BaryCoordSmoothCentroidAMD, floats(2), kAmdBarycentrics),
    input("gl_BaryCoordSmoothSampleAMD", BaryCoordSmoothSampleAMD, floats(2), kAmdBarycentrics),
    input("gl_BaryCoordPullModelAMD", BaryCoordPullModelAMD, floats(3), kAmdBarycentrics),

    input("gl_CoreIDARM", CoreIDARM, kUint, kCores),
    input("gl_CoreCountARM", CoreCountARM, kUint, kCores),
    input("gl_CoreMaxIDARM", CoreMaxIDARM, kUint, kCores),
    input("gl_WarpIDARM", WarpIDARM, kUint, kCores),
    input("gl_WarpMaxIDARM", WarpMaxIDARM, kUint, kCores),

    input("gl_TileOffsetQCOM", TileOffsetQCOM, uints(2), kTiles),
    input("gl_TileDimensionQCOM", TileDimensionQCOM, uints(3), kTiles),
    input("gl_TileApronSizeQCOM", TileApronSizeQCOM, uints(2), kTiles),

    input("gl_WarpsPerSMNV", WarpsPerSMNV, kUint, kMultiprocessors),
    input("gl_SMCountNV", SMCountNV, kUint, kMultiprocessors),
    input("gl_WarpIDNV", WarpIDNV, kUint, kMultiprocessors),
    input("gl_SMIDNV", SMIDNV, kUint, kMultiprocessors),
    input("gl_BaryCoordNV", BaryCoordKHR, floats(3), kNvBarycentrics),
    input("gl_BaryCoordNoPerspNV", BaryCoordNoPerspKHR, floats(3), kNvBarycentrics),
    input("gl_FragmentSizeNV", FragSizeEXT, ir::numeric_type(Scalar::I32, 2), kRateImages),
    input("gl_InvocationsPerPixelNV", FragInvocationCountEXT, kInt, kRateImages),
    input("gl_FragFullyCoveredNV", FullyCoveredEXT, kBool,
          with(NV_conservative_raster_underestimation).in(kFrag)),
    per_vertex("gl_ViewportMask", ViewportMaskNV, kInt, NV_viewport_array2),
    per_vertex("gl_SecondaryPositionNV", SecondaryPositionNV, floats(4), NV_stereo_view_rendering,
               0),
    per_vertex("gl_SecondaryViewportMaskNV", SecondaryViewportMaskNV, kInt,
               NV_stereo_view_rendering),
    per_vertex("gl_PositionPerViewNV", PositionPerViewNV, floats(4),
               NVX_multiview_per_view_attributes),
    per_vertex("gl_ViewportMaskPerViewNV", ViewportMaskPerViewNV, kInt,
               NVX_multiview_per_view_attributes),

    input("gl_CurrentRayTimeNV", CurrentRayTimeNV, kFloat,
          with(NV_ray_tracing_motion_blur).in(kHit | kRmiss)),
    input("gl_ClusterIDNV", ClusterIDNV, kInt,
          with(NV_cluster_acceleration_structure).in(kHitShaders)),
    input("gl_HitMicroTriangleVertexPositionsNV", HitMicroTriangleVertexPositionsNV, floats(3),
          kMicromaps, 3),
    input("gl_HitMicroTriangleVertexBarycentricsNV", HitMicroTriangleVertexBarycentricsNV,
          floats(2), kMicromaps, 3),
    input("gl_HitKindFrontFacingMicroTriangleNV", HitKindFrontFacingMicroTriangleNV, kUint,
          kMicromaps.in(kRay)),
    input("gl_HitKindBackFacingMicroTriangleNV", HitKindBackFacingMicroTriangleNV, kUint,
          kMicromaps.in(kRay)),
    input("gl_HitIsSphereNV", HitIsSphereNV, kBool, kSpheres),
    input("gl_HitIsLSSNV", HitIsLSSNV, kBool, kSpheres),
    input("gl_HitSpherePositionNV", HitSpherePositionNV, floats(3), kSpheres),
    input("gl_HitSphereRadiusNV", HitSphereRadiusNV, kFloat, kSpheres),
    input("gl_HitLSSPositionsNV", HitLSSPositionsNV, floats(3), kSpheres, 2),
    input("gl_HitLSSRadiiNV", HitLSSRadiiNV, kFloat, kSpheres, 2),
};

}  // namespace
}  // namespace vendor

std::span<const BuiltInVariable> vendor_variables() { return vendor::kRows; }

// The vendor's and Khronos's SPIR-V extensions use the same enumerants, but a device may offer only
// one of them.
void request_vendor_extensions(TypeTable& types, const ShaderInterface& shader) {
  const Language& language = types.env;
  const auto request = [&](Extension original, Extension adopted, bool is_used,
                           std::string_view name) {
    if (is_used && language.has(original) && !language.has(adopted))
      types.module.extensions.push_back(name);
  };
  bool has_barycentrics = false, has_rates = false;
  for (const Variable* global : shader.globals()) {
    const spv::BuiltIn built_in =
        global->built_in != nullptr ? global->built_in->built_in : kNoBuiltIn;
    has_barycentrics = has_barycentrics || global->qualifiers.has(qualifier::kPerVertex) ||
                       built_in == spv::BuiltIn::BaryCoordKHR ||
                       built_in == spv::BuiltIn::BaryCoordNoPerspKHR;
    has_rates = has_rates || built_in == spv::BuiltIn::FragSizeEXT ||
                built_in == spv::BuiltIn::FragInvocationCountEXT;
  }
  request(NV_fragment_shader_barycentric, EXT_fragment_shader_barycentric, has_barycentrics,
          "SPV_NV_fragment_shader_barycentric");
  request(NV_shading_rate_image, EXT_fragment_invocation_density, has_rates, "SPV_NV_shading_rate");
  request(NV_compute_shader_derivatives, KHR_compute_shader_derivatives,
          shader.stage().in.has(Key::DerivativeGroup), "SPV_NV_compute_shader_derivatives");
}

}  // namespace shale::glsl
