// The built-in constants: implementation limits, and the enumerants of extensions.
#include <string_view>
#include <utility>

#include "base/name_table.h"
#include "front/glsl/builtins/builtin_variables.h"
#include "front/glsl/interface/stage_layout.h"

namespace shale::glsl {
namespace {

struct Row {
  std::string_view name;
  i32 value;
  const Availability* availability = nullptr;
  Scalar scalar = Scalar::I32;
};

constexpr Availability kScopes = with(KHR_memory_scope_semantics, KHR_cooperative_matrix),
                       kCooperative = with(KHR_cooperative_matrix);
constexpr Availability kRates = with(EXT_fragment_shading_rate),
                       kRays = with(EXT_ray_tracing, EXT_ray_query);
constexpr Availability kMatrices2 = with(NV_cooperative_matrix2),
                       kVectors = with(NV_cooperative_vector, EXT_long_vector),
                       kTensors = with(ARM_tensors), kMicromaps = with(EXT_opacity_micromap),
                       kSpheres = with(NV_linear_swept_spheres),
                       kClusters = with(NV_cluster_acceleration_structure),
                       kMicromapMode = with(EXT_opacity_micromap_ray_query_mode),
                       kPixelLocal = with(EXT_shader_pixel_local_storage);

// The versions that have a limit, for the limits whose names start with each prefix. This is
// enforced only under OpenGL's rules.
constexpr std::pair<std::string_view, Availability> kLimitVersions[] = {
    {"gl_MaxVaryingFloats", since(0, kNever).only(variant::kLegacy)},
    {"gl_MaxViewports", since(150, kNever)},
    {"gl_MaxGeometryVaryingComponents", since(150, kNever)},
    {"gl_MaxTransformFeedback", since(440, kNever, ARB_enhanced_layouts)},
    {"gl_MaxCompute", since(420, 310, ARB_compute_shader)},
    {"gl_MaxTess", since(150, 310)},
};

// The limits have glslc's default values, so that an array which is sized by one has the same size
// under both compilers.
constexpr Row kRows[] = {
    {"gl_MaxVertexAttribs", 16},
    {"gl_MaxVertexUniformComponents", 4096},
    {"gl_MaxVaryingFloats", 60},
    {"gl_MaxVertexTextureImageUnits", 16},
    {"gl_MaxCombinedTextureImageUnits", 80},
    {"gl_MaxTextureImageUnits", 16},
    {"gl_MaxFragmentUniformComponents", 1024},
    {"gl_MaxLights", 8, &kFixedFunction},
    {"gl_MaxClipPlanes", 8, &kFixedFunction},
    {"gl_MaxTextureUnits", 8, &kFixedFunction},
    {"gl_MaxTextureCoords", 8, &kFixedFunction},
    {"gl_MaxVertexUniformVectors", 256},
    {"gl_MaxVaryingVectors", 15},
    {"gl_MaxFragmentUniformVectors", 256},
    {"gl_MaxVertexOutputVectors", 16},
    {"gl_MaxFragmentInputVectors", 15},
    {"gl_MinProgramTexelOffset", -8},
    {"gl_MaxProgramTexelOffset", 7},
    {"gl_MaxClipDistances", 8},
    {"gl_MaxComputeUniformComponents", 512},
    {"gl_MaxComputeTextureImageUnits", 16},
    {"gl_MaxComputeImageUniforms", 8},
    {"gl_MaxComputeAtomicCounters", 8},
    {"gl_MaxComputeAtomicCounterBuffers", 1},
    {"gl_MaxVaryingComponents", 60},
    {"gl_MaxVertexOutputComponents", 64},
    {"gl_MaxGeometryInputComponents", 64},
    {"gl_MaxGeometryOutputComponents", 128},
    {"gl_MaxFragmentInputComponents", 128},
    {"gl_MaxImageUnits", 8},
    {"gl_MaxCombinedImageUnitsAndFragmentOutputs", 8},
    {"gl_MaxCombinedShaderOutputResources", 8},
    {"gl_MaxImageSamples", 0},
    {"gl_MaxVertexImageUniforms", 0},
    {"gl_MaxTessControlImageUniforms", 0},
    {"gl_MaxTessEvaluationImageUniforms", 0},
    {"gl_MaxGeometryImageUniforms", 0},
    {"gl_MaxFragmentImageUniforms", 8},
    {"gl_MaxCombinedImageUniforms", 8},
    {"gl_MaxGeometryTextureImageUnits", 16},
    {"gl_MaxGeometryOutputVertices", 256},
    {"gl_MaxGeometryTotalOutputComponents", 1024},
    {"gl_MaxGeometryUniformComponents", 512},
    {"gl_MaxGeometryVaryingComponents", 60},
    {"gl_MaxTessControlInputComponents", 128},
    {"gl_MaxTessControlOutputComponents", 128},
    {"gl_MaxTessControlTextureImageUnits", 16},
    {"gl_MaxTessControlUniformComponents", 1024},
    {"gl_MaxTessControlTotalOutputComponents", 4096},
    {"gl_MaxTessEvaluationInputComponents", 128},
    {"gl_MaxTessEvaluationOutputComponents", 128},
    {"gl_MaxTessEvaluationTextureImageUnits", 16},
    {"gl_MaxTessEvaluationUniformComponents", 1024},
    {"gl_MaxTessPatchComponents", 120},
    {"gl_MaxPatchVertices", 32},
    {"gl_MaxTessGenLevel", 64},
    {"gl_MaxViewports", 16},
    {"gl_MaxVertexAtomicCounters", 0},
    {"gl_MaxTessControlAtomicCounters", 0},
    {"gl_MaxTessEvaluationAtomicCounters", 0},
    {"gl_MaxGeometryAtomicCounters", 0},
    {"gl_MaxFragmentAtomicCounters", 8},
    {"gl_MaxCombinedAtomicCounters", 8},
    {"gl_MaxAtomicCounterBindings", 1},
    {"gl_MaxVertexAtomicCounterBuffers", 0},
    {"gl_MaxTessControlAtomicCounterBuffers", 0},
    {"gl_MaxTessEvaluationAtomicCounterBuffers", 0},
    {"gl_MaxGeometryAtomicCounterBuffers", 0},
    {"gl_MaxFragmentAtomicCounterBuffers", 0},
    {"gl_MaxCombinedAtomicCounterBuffers", 1},
    {"gl_MaxAtomicCounterBufferSize", 32},
    {"gl_MaxTransformFeedbackBuffers", 4},
    {"gl_MaxTransformFeedbackInterleavedComponents", 64},
    {"gl_MaxCullDistances", 8},
    {"gl_MaxCombinedClipAndCullDistances", 8},
    {"gl_MaxSamples", 4},
    {"gl_MaxDualSourceDrawBuffersEXT", 1},
    {"gl_MaxShaderPixelLocalStorageFastSizeEXT", 16, &kPixelLocal},
    {"gl_MaxShaderPixelLocalStorageSizeEXT", 16, &kPixelLocal},

    {"gl_ScopeDevice", 1, &kScopes},
    {"gl_ScopeWorkgroup", 2, &kScopes},
    {"gl_ScopeSubgroup", 3, &kScopes},
    {"gl_ScopeInvocation", 4, &kScopes},
    {"gl_ScopeQueueFamily", 5, &kScopes},
    {"gl_ScopeShaderCallEXT", 6, &kScopes},
    {"gl_SemanticsRelaxed", 0, &kScopes},
    {"gl_SemanticsAcquire", 0x2, &kScopes},
    {"gl_SemanticsRelease", 0x4, &kScopes},
    {"gl_SemanticsAcquireRelease", 0x8, &kScopes},
    {"gl_SemanticsMakeAvailable", 0x2000, &kScopes},
    {"gl_SemanticsMakeVisible", 0x4000, &kScopes},
    {"gl_SemanticsVolatile", 0x8000, &kScopes},
    {"gl_StorageSemanticsNone", 0, &kScopes},
    {"gl_StorageSemanticsBuffer", 0x40, &kScopes},
    {"gl_StorageSemanticsShared", 0x100, &kScopes},
    {"gl_StorageSemanticsImage", 0x800, &kScopes},
    {"gl_StorageSemanticsOutput", 0x1000, &kScopes},

    {"gl_MatrixUseA", 0, &kCooperative},
    {"gl_MatrixUseB", 1, &kCooperative},
    {"gl_MatrixUseAccumulator", 2, &kCooperative},
    {"gl_MatrixOperandsSaturatingAccumulation", 0x10, &kCooperative},
    {"gl_CooperativeMatrixLayoutRowMajor", 0, &kCooperative},
    {"gl_CooperativeMatrixLayoutColumnMajor", 1, &kCooperative},
    {"gl_CooperativeMatrixLayoutRowBlockedInterleavedARM", 4202, &kCooperative},
    {"gl_CooperativeMatrixLayoutColumnBlockedInterleavedARM", 4203, &kCooperative},
    {"gl_CooperativeMatrixReduceRowNV", 1, &kMatrices2},
    {"gl_CooperativeMatrixReduceColumnNV", 2, &kMatrices2},
    {"gl_CooperativeMatrixReduceRowAndColumnNV", 3, &kMatrices2},
    {"gl_CooperativeMatrixReduce2x2NV", 4, &kMatrices2},
    {"gl_CooperativeMatrixClampModeUndefinedNV", 0, &kMatrices2},
    {"gl_CooperativeMatrixClampModeConstantNV", 1, &kMatrices2},
    {"gl_CooperativeMatrixClampModeClampToEdgeNV", 2, &kMatrices2},
    {"gl_CooperativeMatrixClampModeRepeatNV", 3, &kMatrices2},
    {"gl_CooperativeMatrixClampModeMirrorRepeatNV", 4, &kMatrices2},
    {"gl_CooperativeVectorMatrixLayoutRowMajorNV", 0, &kVectors},
    {"gl_CooperativeVectorMatrixLayoutColumnMajorNV", 1, &kVectors},
    {"gl_CooperativeVectorMatrixLayoutInferencingOptimalNV", 2, &kVectors},
    {"gl_CooperativeVectorMatrixLayoutTrainingOptimalNV", 3, &kVectors},
    {"gl_ComponentTypeFloat16NV", 0, &kVectors},
    {"gl_ComponentTypeFloat32NV", 1, &kVectors},
    {"gl_ComponentTypeFloat64NV", 2, &kVectors},
    {"gl_ComponentTypeSignedInt8NV", 3, &kVectors},
    {"gl_ComponentTypeSignedInt16NV", 4, &kVectors},
    {"gl_ComponentTypeSignedInt32NV", 5, &kVectors},
    {"gl_ComponentTypeSignedInt64NV", 6, &kVectors},
    {"gl_ComponentTypeUnsignedInt8NV", 7, &kVectors},
    {"gl_ComponentTypeUnsignedInt16NV", 8, &kVectors},
    {"gl_ComponentTypeUnsignedInt32NV", 9, &kVectors},
    {"gl_ComponentTypeUnsignedInt64NV", 10, &kVectors},
    {"gl_ComponentTypeSignedInt8PackedNV", 1000491000, &kVectors},
    {"gl_ComponentTypeUnsignedInt8PackedNV", 1000491001, &kVectors},
    {"gl_ComponentTypeFloatE4M3NV", 1000491002, &kVectors},
    {"gl_ComponentTypeFloatE5M2NV", 1000491003, &kVectors},
    {"gl_TensorOperandsNonTemporalARM", 1, &kTensors, Scalar::U32},
    {"gl_TensorOperandsOutOfBoundsValueARM", 2, &kTensors, Scalar::U32},

    {"gl_ShadingRateFlag2VerticalPixelsEXT", 1, &kRates},
    {"gl_ShadingRateFlag4VerticalPixelsEXT", 2, &kRates},
    {"gl_ShadingRateFlag2HorizontalPixelsEXT", 4, &kRates},
    {"gl_ShadingRateFlag4HorizontalPixelsEXT", 8, &kRates},

    {"gl_RayFlagsNoneEXT", 0, &kRays, Scalar::U32},
    {"gl_RayFlagsOpaqueEXT", 1, &kRays, Scalar::U32},
    {"gl_RayFlagsNoOpaqueEXT", 2, &kRays, Scalar::U32},
    {"gl_RayFlagsTerminateOnFirstHitEXT", 4, &kRays, Scalar::U32},
    {"gl_RayFlagsSkipClosestHitShaderEXT", 8, &kRays, Scalar::U32},
    {"gl_RayFlagsCullBackFacingTrianglesEXT", 16, &kRays, Scalar::U32},
    {"gl_RayFlagsCullFrontFacingTrianglesEXT", 32, &kRays, Scalar::U32},
    {"gl_RayFlagsCullOpaqueEXT", 64, &kRays, Scalar::U32},
    {"gl_RayFlagsCullNoOpaqueEXT", 128, &kRays, Scalar::U32},
    {"gl_RayFlagsSkipTrianglesEXT", 256, &kRays, Scalar::U32},
    {"gl_RayFlagsSkipAABBEXT", 512, &kRays, Scalar::U32},
    {"gl_RayFlagsSkipBuiltinPrimitivesNV", 256, &kSpheres, Scalar::U32},
    {"gl_RayFlagsForceOpacityMicromap2StateEXT", 1024, &kMicromaps, Scalar::U32},
    {kEnableMicromapName, 0, &kMicromapMode, Scalar::Bool},
    {"gl_ClusterIDNoneNV", -1, &kClusters},
    {"gl_HitKindFrontFacingTriangleEXT", 254, &kRays, Scalar::U32},
    {"gl_HitKindBackFacingTriangleEXT", 255, &kRays, Scalar::U32},
    {"gl_RayQueryCandidateIntersectionEXT", 0, &kRays, Scalar::U32},
    {"gl_RayQueryCommittedIntersectionEXT", 1, &kRays, Scalar::U32},
    {"gl_RayQueryCommittedIntersectionNoneEXT", 0, &kRays, Scalar::U32},
    {"gl_RayQueryCommittedIntersectionTriangleEXT", 1, &kRays, Scalar::U32},
    {"gl_RayQueryCommittedIntersectionGeneratedEXT", 2, &kRays, Scalar::U32},
    {"gl_RayQueryCandidateIntersectionTriangleEXT", 0, &kRays, Scalar::U32},
    {"gl_RayQueryCandidateIntersectionAABBEXT", 1, &kRays, Scalar::U32},
};
constexpr NameTable kTable(kRows);

}  // namespace

ir::Value built_in_constant(TypeTable& types, ShaderInterface& shader, std::string_view name,
                            Loc loc) {
  ir::Module& module = types.module;
  const auto ivec3 = [&](i32 x, i32 y, i32 z) {
    return module.composite(ir::numeric_type(Scalar::I32, 3),
                            {module.int32(x), module.int32(y), module.int32(z)});
  };
  if (name == "gl_MaxComputeWorkGroupCount") return ivec3(65535, 65535, 65535);
  if (name == "gl_MaxComputeWorkGroupSize") return ivec3(1024, 1024, 64);
  if (name == "gl_MaxDrawBuffers") return module.int32(draw_buffer_count(types.env));
  if (name == "gl_WorkGroupSize") {
    types.env.require(always().in(stages::kWorkgroup), loc, name);
    return workgroup_size(types, shader);
  }
  const Row* row = kTable.find(name);
  if (row == nullptr) return {};
  if (row->availability != nullptr) types.env.require(*row->availability, loc, name);
  for (const auto& [prefix, availability] : kLimitVersions) {
    if (name.starts_with(prefix) && types.env.is_opengl())
      types.env.require_or_warn(availability, loc, name, "write the number");
  }
  if (row->availability == &kMicromaps)
    module.capabilities.push_back(raw(spv::Capability::RayTracingOpacityMicromapEXT));
  return module.scalar(row->scalar, static_cast<u64>(row->value));
}

}  // namespace shale::glsl
