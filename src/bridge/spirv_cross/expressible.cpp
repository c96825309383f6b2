#include "bridge/spirv_cross/expressible.h"

#include <algorithm>

namespace shale::cross {
namespace {

using TargetSet = u32;
constexpr TargetSet set_of(Target target) { return TargetSet{1} << raw(target); }

constexpr TargetSet kVulkan = set_of(Target::VulkanGlsl), kOwn = set_of(Target::OwnGlsl),
                    kOpenGl = set_of(Target::OpenGlGlsl) | kOwn, kGlsl = kVulkan | kOpenGl,
                    kMsl = set_of(Target::Msl), kHlsl = set_of(Target::Hlsl),
                    kAll = kGlsl | kMsl | kHlsl;

template <class T>
TargetSet listed(T item, TargetSet targets, std::initializer_list<std::type_identity_t<T>> list) {
  return std::ranges::find(list, item) != list.end() ? targets : 0;
}

// clang-format off

TargetSet targets_with(spv::Capability item) {
  using enum spv::Capability;
  return listed(item, kAll,
    {Matrix, Shader, Float16, Int16, Int64, StorageBuffer16BitAccess,
     UniformAndStorageBuffer16BitAccess, StoragePushConstant16, StorageInputOutput16,
     Geometry, ClipDistance, SampleRateShading, DerivativeControl, InputAttachment, DrawParameters,
     Sampled1D, Image1D, SampledBuffer, ImageBuffer, SampledCubeArray, ImageCubeArray, ImageQuery,
     ImageGatherExtended, StorageImageExtendedFormats, StorageImageReadWithoutFormat,
     StorageImageWriteWithoutFormat, UniformBufferArrayDynamicIndexing,
     SampledImageArrayDynamicIndexing, StorageBufferArrayDynamicIndexing,
     StorageImageArrayDynamicIndexing, InputAttachmentArrayDynamicIndexing,
     UniformTexelBufferArrayDynamicIndexing, StorageTexelBufferArrayDynamicIndexing,
     GroupNonUniform, GroupNonUniformVote, GroupNonUniformArithmetic, GroupNonUniformBallot,
     GroupNonUniformShuffle, GroupNonUniformShuffleRelative, GroupNonUniformQuad,
     FragmentShaderPixelInterlockEXT, FragmentShaderSampleInterlockEXT, DemoteToHelperInvocation,
     ShaderLayer, ShaderViewportIndex, ShaderViewportIndexLayerEXT, MultiViewport, Tessellation,
     VulkanMemoryModel, VulkanMemoryModelDeviceScope}) |
  listed(item, kVulkan | kMsl | kHlsl,
    {ShaderNonUniform, UniformBufferArrayNonUniformIndexing, SampledImageArrayNonUniformIndexing,
     StorageBufferArrayNonUniformIndexing, StorageImageArrayNonUniformIndexing,
     InputAttachmentArrayNonUniformIndexing, UniformTexelBufferArrayNonUniformIndexing,
     StorageTexelBufferArrayNonUniformIndexing, RayQueryKHR}) |
  listed(item, kGlsl | kMsl,
    {Int8, StorageBuffer8BitAccess, UniformAndStorageBuffer8BitAccess, StoragePushConstant8,
     InterpolationFunction, MinLod, StencilExportEXT, SampleMaskPostDepthCoverage,
     FragmentBarycentricKHR, GroupNonUniformClustered}) |
  listed(item, kGlsl | kHlsl,
    {Float64, CullDistance, ComputeDerivativeGroupQuadsKHR, ComputeDerivativeGroupLinearKHR}) |
  listed(item, kGlsl,
    {TessellationPointSize, GeometryPointSize, GeometryStreams, TransformFeedback, SampledRect,
     ImageRect, StorageImageMultisample, ImageMSArray, SparseResidency, Int64Atomics,
     AtomicFloat32AddEXT, AtomicFloat64AddEXT, SubgroupBallotKHR, SubgroupVoteKHR,
     FragmentFullyCoveredEXT, QuadControlKHR}) |
  listed(item, kOpenGl, {AtomicStorage, AtomicStorageOps}) |
  listed(item, kVulkan | kOwn | kHlsl, {MultiView}) |
  listed(item, kVulkan | kHlsl,
    {RuntimeDescriptorArray, MeshShadingEXT, FragmentShadingRateKHR,
     RayTraversalPrimitiveCullingKHR}) |
  listed(item, kVulkan | kMsl, {PhysicalStorageBufferAddresses}) |
  listed(item, kVulkan, {RayTracingKHR, DeviceGroup});
}

TargetSet targets_with(spv::ExecutionModel item) {
  using enum spv::ExecutionModel;
  return listed(item, kAll, {Vertex, Fragment, GLCompute}) |
  listed(item, kGlsl, {TessellationControl, TessellationEvaluation, Geometry}) |
  listed(item, kVulkan | kHlsl, {MeshEXT}) |
  listed(item, kVulkan,
    {TaskEXT, RayGenerationKHR, IntersectionKHR, AnyHitKHR, ClosestHitKHR, MissKHR, CallableKHR});
}

// With OwnGlsl, the input's own declarations can state any mode. read_back.cpp checks that they do.
TargetSet targets_with(spv::ExecutionMode item) {
  using enum spv::ExecutionMode;
  return kOwn | listed(item, kAll,
    {OriginUpperLeft, OriginLowerLeft, EarlyFragmentTests, DepthReplacing, DepthGreater, DepthLess,
     DepthUnchanged, StencilRefReplacingEXT, LocalSize, LocalSizeId, PixelInterlockOrderedEXT,
     PixelInterlockUnorderedEXT, SampleInterlockOrderedEXT, SampleInterlockUnorderedEXT}) |
  listed(item, kGlsl | kMsl, {PostDepthCoverage}) |
  listed(item, kGlsl | kHlsl,
    {OutputVertices, OutputPrimitivesEXT, OutputLinesEXT, OutputTrianglesEXT,
     DerivativeGroupQuadsKHR, DerivativeGroupLinearKHR}) |
  listed(item, kGlsl,
    {Invocations, SpacingEqual, SpacingFractionalEven, SpacingFractionalOdd, VertexOrderCw,
     VertexOrderCcw, PointMode, InputPoints, InputLines, InputLinesAdjacency, Triangles,
     InputTrianglesAdjacency, Quads, Isolines, OutputPoints, OutputLineStrip, OutputTriangleStrip,
     Xfb, QuadDerivativesKHR, RequireFullQuadsKHR, MaximallyReconvergesKHR,
     SubgroupUniformControlFlowKHR}) |
  listed(item, kOpenGl, {PixelCenterInteger});
}

TargetSet targets_with(spv::Decoration item) {
  using enum spv::Decoration;
  return listed(item, kAll,
    {RelaxedPrecision, SpecId, Block, BufferBlock, RowMajor, ColMajor, ArrayStride, MatrixStride,
     BuiltIn, NoPerspective, Flat, Centroid, Sample, Invariant, Restrict, Aliased, Volatile,
     Coherent, NonWritable, NonReadable, Location, Index, Binding, DescriptorSet, Offset,
     NoContraction, InputAttachmentIndex, NonUniform, RestrictPointer, AliasedPointer,
     // These are only hints or descriptions, so dropping them is harmless.
     Uniform, UniformId, NoSignedWrap, NoUnsignedWrap, CounterBuffer, UserSemantic,
     UserTypeGOOGLE}) |
  listed(item, kGlsl | kMsl, {Component}) |
  listed(item, kVulkan | kHlsl, {PerPrimitiveEXT}) |
  listed(item, kGlsl, {Patch, Stream, XfbBuffer, XfbStride, PerVertexKHR});
}

TargetSet targets_with(spv::BuiltIn item) {
  using enum spv::BuiltIn;
  return listed(item, kAll,
    {Position, PointSize, ClipDistance, CullDistance, VertexId, InstanceId, VertexIndex,
     InstanceIndex, BaseVertex, BaseInstance, PrimitiveId, Layer, ViewportIndex, FragCoord,
     FrontFacing, SampleId, SampleMask, FragDepth, HelperInvocation, NumWorkgroups, WorkgroupSize,
     WorkgroupId, LocalInvocationId, GlobalInvocationId, LocalInvocationIndex, SubgroupSize,
     SubgroupLocalInvocationId, SubgroupEqMask, SubgroupGeMask, SubgroupGtMask, SubgroupLeMask,
     SubgroupLtMask}) |
  listed(item, kGlsl | kMsl,
    {PointCoord, SamplePosition, NumSubgroups, SubgroupId, FragStencilRefEXT, BaryCoordKHR,
     BaryCoordNoPerspKHR}) |
  listed(item, kGlsl,
    {InvocationId, TessLevelOuter, TessLevelInner, TessCoord, PatchVertices, DrawIndex,
     FullyCoveredEXT}) |
  listed(item, kVulkan | kHlsl,
    {ViewIndex, PrimitiveShadingRateKHR, CullPrimitiveEXT, PrimitiveLineIndicesEXT,
     PrimitiveTriangleIndicesEXT}) |
  listed(item, kVulkan,
    {DeviceIndex, ShadingRateKHR, PrimitivePointIndicesEXT, LaunchIdKHR, LaunchSizeKHR,
     WorldRayOriginKHR, WorldRayDirectionKHR, ObjectRayOriginKHR, ObjectRayDirectionKHR, RayTminKHR,
     RayTmaxKHR, InstanceCustomIndexKHR, ObjectToWorldKHR, WorldToObjectKHR, HitKindKHR,
     IncomingRayFlagsKHR, RayGeometryIndexKHR});
}

TargetSet targets_with(spv::StorageClass item) {
  using enum spv::StorageClass;
  return listed(item, kAll,
    {UniformConstant, Input, Uniform, Output, Workgroup, Private, Function, PushConstant, Image,
     StorageBuffer}) |
  listed(item, kOpenGl, {AtomicCounter}) |
  listed(item, kVulkan | kMsl, {PhysicalStorageBuffer}) |
  listed(item, kVulkan | kHlsl, {TaskPayloadWorkgroupEXT}) |
  listed(item, kVulkan,
    {CallableDataKHR, IncomingCallableDataKHR, RayPayloadKHR, IncomingRayPayloadKHR,
     HitAttributeKHR, ShaderRecordBufferKHR});
}

TargetSet targets_with(spv::ImageOperands item) {
  using enum spv::ImageOperands;
  return listed(item, kAll,
    {Bias, Lod, Grad, ConstOffset, Offset, Sample, SignExtend, ZeroExtend, Nontemporal}) |
  listed(item, kGlsl | kMsl, {MinLod}) |
  listed(item, kGlsl, {ConstOffsets});
}

TargetSet targets_with(spv::MemoryAccess item) {
  using enum spv::MemoryAccess;
  return listed(item, kAll, {Aligned, Nontemporal});
}

TargetSet targets_with(spv::GroupOperation item) {
  using enum spv::GroupOperation;
  return listed(item, kAll, {Reduce, InclusiveScan, ExclusiveScan}) |
  listed(item, kGlsl | kMsl, {ClusteredReduce});
}

TargetSet targets_with(Op item) {
  using enum Op;
  return listed(item, kAll,
    {Nop, Undef, SourceContinued, Source, SourceExtension, Name, MemberName, String, Line, NoLine,
     ModuleProcessed, Extension, ExtInstImport, ExtInst, MemoryModel, EntryPoint, ExecutionMode,
     ExecutionModeId, Capability, Decorate, MemberDecorate, DecorateId, DecorateString,
     MemberDecorateString,
     TypeVoid, TypeBool, TypeInt, TypeFloat, TypeVector, TypeMatrix, TypeImage, TypeSampler,
     TypeSampledImage, TypeArray, TypeRuntimeArray, TypeStruct, TypePointer, TypeFunction,
     ConstantTrue, ConstantFalse, Constant, ConstantComposite, ConstantNull, SpecConstantTrue,
     SpecConstantFalse, SpecConstant, SpecConstantComposite, SpecConstantOp,
     Function, FunctionParameter, FunctionEnd, FunctionCall, Phi, LoopMerge, SelectionMerge, Label,
     Branch, BranchConditional, Switch, Kill, TerminateInvocation, DemoteToHelperInvocation, Return,
     ReturnValue, Unreachable,
     Variable, ImageTexelPointer, Load, Store, CopyMemory, AccessChain, InBoundsAccessChain,
     ArrayLength, VectorExtractDynamic, VectorInsertDynamic, VectorShuffle, CompositeConstruct,
     CompositeExtract, CompositeInsert, CopyObject, CopyLogical, Transpose,
     SampledImage, Image, ImageSampleImplicitLod, ImageSampleExplicitLod,
     ImageSampleDrefImplicitLod, ImageSampleDrefExplicitLod, ImageSampleProjImplicitLod,
     ImageSampleProjExplicitLod, ImageSampleProjDrefImplicitLod, ImageSampleProjDrefExplicitLod,
     ImageFetch, ImageGather, ImageRead, ImageWrite, ImageQuerySizeLod, ImageQuerySize,
     ImageQueryLod, ImageQueryLevels, ImageQuerySamples,
     ConvertFToU, ConvertFToS, ConvertSToF, ConvertUToF, UConvert, SConvert, FConvert, Bitcast,
     SNegate, FNegate, IAdd, FAdd, ISub, FSub, IMul, FMul, UDiv, SDiv, FDiv, UMod, SRem, SMod, FRem,
     FMod, VectorTimesScalar, MatrixTimesScalar, VectorTimesMatrix, MatrixTimesVector,
     MatrixTimesMatrix, OuterProduct, Dot,
     Any, All, IsNan, IsInf, LogicalEqual, LogicalNotEqual, LogicalOr, LogicalAnd, LogicalNot,
     Select, IEqual, INotEqual, UGreaterThan, SGreaterThan, UGreaterThanEqual, SGreaterThanEqual,
     ULessThan, SLessThan, ULessThanEqual, SLessThanEqual, FOrdEqual, FOrdNotEqual, FUnordNotEqual,
     FOrdLessThan, FUnordLessThan, FOrdGreaterThan, FUnordGreaterThan, FOrdLessThanEqual,
     FUnordLessThanEqual, FOrdGreaterThanEqual, FUnordGreaterThanEqual,
     ShiftRightLogical, ShiftRightArithmetic, ShiftLeftLogical, BitwiseOr, BitwiseXor, BitwiseAnd,
     Not, BitFieldInsert, BitFieldSExtract, BitFieldUExtract, BitReverse, BitCount,
     DPdx, DPdy, Fwidth, DPdxFine, DPdyFine, FwidthFine, DPdxCoarse, DPdyCoarse, FwidthCoarse,
     ControlBarrier, MemoryBarrier, AtomicLoad, AtomicStore, AtomicExchange, AtomicCompareExchange,
     AtomicIIncrement, AtomicIDecrement, AtomicIAdd, AtomicISub, AtomicSMin, AtomicUMin, AtomicSMax,
     AtomicUMax, AtomicAnd, AtomicOr, AtomicXor,
     GroupNonUniformElect, GroupNonUniformAll, GroupNonUniformAny, GroupNonUniformAllEqual,
     GroupNonUniformBroadcast, GroupNonUniformBroadcastFirst, GroupNonUniformBallot,
     GroupNonUniformBallotBitCount, GroupNonUniformShuffle, GroupNonUniformShuffleXor,
     GroupNonUniformShuffleUp, GroupNonUniformShuffleDown, GroupNonUniformIAdd, GroupNonUniformFAdd,
     GroupNonUniformIMul, GroupNonUniformFMul, GroupNonUniformSMin, GroupNonUniformUMin,
     GroupNonUniformFMin, GroupNonUniformSMax, GroupNonUniformUMax, GroupNonUniformFMax,
     GroupNonUniformBitwiseAnd, GroupNonUniformBitwiseOr, GroupNonUniformBitwiseXor,
     GroupNonUniformQuadBroadcast, GroupNonUniformQuadSwap,
     IsHelperInvocationEXT, BeginInvocationInterlockEXT, EndInvocationInterlockEXT}) |
  listed(item, kGlsl | kMsl,
    {ImageDrefGather, QuantizeToF16, IAddCarry, ISubBorrow, UMulExtended, SMulExtended, FUnordEqual,
     GroupNonUniformInverseBallot, GroupNonUniformBallotBitExtract, GroupNonUniformBallotFindLSB,
     GroupNonUniformBallotFindMSB}) |
  listed(item, kGlsl,
    {EmitVertex, EndPrimitive, EmitStreamVertex, EndStreamPrimitive, AtomicFAddEXT,
     ImageSparseSampleImplicitLod, ImageSparseSampleExplicitLod, ImageSparseSampleDrefImplicitLod,
     ImageSparseSampleDrefExplicitLod, ImageSparseFetch, ImageSparseGather, ImageSparseDrefGather,
     ImageSparseTexelsResident, ImageSparseRead,
     GroupNonUniformLogicalAnd, GroupNonUniformLogicalOr, GroupNonUniformLogicalXor,
     SubgroupBallotKHR, SubgroupFirstInvocationKHR, SubgroupReadInvocationKHR, SubgroupAllKHR,
     SubgroupAnyKHR, SubgroupAllEqualKHR}) |
  listed(item, kVulkan | kMsl | kHlsl,
    {TypeAccelerationStructureKHR, TypeRayQueryKHR, RayQueryInitializeKHR, RayQueryProceedKHR,
     RayQueryTerminateKHR, RayQueryConfirmIntersectionKHR, RayQueryGetIntersectionTypeKHR,
     RayQueryGetRayTMinKHR, RayQueryGetWorldRayOriginKHR, RayQueryGetWorldRayDirectionKHR,
     RayQueryGetIntersectionTKHR, RayQueryGetIntersectionInstanceCustomIndexKHR,
     RayQueryGetIntersectionInstanceIdKHR, RayQueryGetIntersectionGeometryIndexKHR,
     RayQueryGetIntersectionPrimitiveIndexKHR, RayQueryGetIntersectionBarycentricsKHR,
     RayQueryGetIntersectionFrontFaceKHR, RayQueryGetIntersectionObjectRayDirectionKHR,
     RayQueryGetIntersectionObjectRayOriginKHR, RayQueryGetIntersectionObjectToWorldKHR,
     RayQueryGetIntersectionWorldToObjectKHR}) |
  listed(item, kVulkan | kHlsl,
    {SetMeshOutputsEXT, RayQueryGetRayFlagsKHR,
     RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR}) |
  listed(item, kVulkan | kMsl,
    {TypeForwardPointer, ConvertUToPtr, ConvertPtrToU, RayQueryGenerateIntersectionKHR}) |
  listed(item, kVulkan,
    {EmitMeshTasksEXT, TraceRayKHR, ExecuteCallableKHR, ReportIntersectionKHR,
     IgnoreIntersectionKHR, TerminateRayKHR, ConvertUToAccelerationStructureKHR,
     RayQueryGetIntersectionCandidateAABBOpaqueKHR});
}

// An extension here may be declared. The features that it adds are still checked by the other lists.
TargetSet targets_with_extension(std::string_view name) {
  return listed(name, kAll,
    {"SPV_KHR_8bit_storage", "SPV_KHR_16bit_storage", "SPV_KHR_compute_shader_derivatives",
     "SPV_KHR_device_group", "SPV_KHR_fragment_shader_barycentric", "SPV_KHR_fragment_shading_rate",
     "SPV_KHR_maximal_reconvergence", "SPV_KHR_multiview", "SPV_KHR_no_integer_wrap_decoration",
     "SPV_KHR_non_semantic_info", "SPV_KHR_physical_storage_buffer", "SPV_KHR_post_depth_coverage",
     "SPV_KHR_quad_control", "SPV_KHR_ray_query", "SPV_KHR_ray_tracing",
     "SPV_KHR_relaxed_extended_instruction", "SPV_KHR_shader_atomic_counter_ops",
     "SPV_KHR_shader_ballot", "SPV_KHR_shader_draw_parameters",
     "SPV_KHR_storage_buffer_storage_class", "SPV_KHR_subgroup_uniform_control_flow",
     "SPV_KHR_subgroup_vote", "SPV_KHR_terminate_invocation", "SPV_KHR_vulkan_memory_model",
     "SPV_EXT_demote_to_helper_invocation", "SPV_EXT_descriptor_indexing",
     "SPV_EXT_fragment_fully_covered", "SPV_EXT_fragment_shader_interlock", "SPV_EXT_mesh_shader",
     "SPV_EXT_physical_storage_buffer", "SPV_EXT_shader_atomic_float_add",
     "SPV_EXT_shader_stencil_export", "SPV_EXT_shader_viewport_index_layer",
     "SPV_AMD_gpu_shader_half_float", "SPV_AMD_gpu_shader_int16", "SPV_AMD_gcn_shader",
     "SPV_AMD_shader_trinary_minmax", "SPV_GOOGLE_decorate_string",
     "SPV_GOOGLE_hlsl_functionality1", "SPV_GOOGLE_user_type", "SPV_NV_compute_shader_derivatives",
     "SPV_NV_fragment_shader_barycentric", "SPV_NV_viewport_array2"});
}

TargetSet targets_with_instruction_set(std::string_view name) {
  return listed(name, kAll,
    {"GLSL.std.450", "NonSemantic.Shader.DebugInfo.100", "OpenCL.DebugInfo.100"}) |
  listed(name, kGlsl, {"SPV_AMD_shader_trinary_minmax", "SPV_AMD_gcn_shader"}) |
  listed(name, kVulkan | kOwn, {"NonSemantic.DebugPrintf"});
}

// clang-format on

TargetSet targets_with(spv::OperandKind kind, u32 value) {
  switch (kind) {
    case spv::OperandKind::Capability: return targets_with(spv::Capability{value});
    case spv::OperandKind::ExecutionModel: return targets_with(spv::ExecutionModel{value});
    case spv::OperandKind::ExecutionMode: return targets_with(spv::ExecutionMode{value});
    case spv::OperandKind::Decoration: return targets_with(spv::Decoration{value});
    case spv::OperandKind::BuiltIn: return targets_with(spv::BuiltIn{value});
    case spv::OperandKind::StorageClass: return targets_with(spv::StorageClass{value});
    case spv::OperandKind::ImageOperands: return targets_with(spv::ImageOperands{value});
    case spv::OperandKind::MemoryAccess: return targets_with(spv::MemoryAccess{value});
    case spv::OperandKind::GroupOperation: return targets_with(spv::GroupOperation{value});
    default: return kAll;
  }
}

}  // namespace

bool can_express(Target target, Op op) { return (targets_with(op) & set_of(target)) != 0; }

bool can_express(Target target, spv::OperandKind kind, u32 value) {
  return (targets_with(kind, value) & set_of(target)) != 0;
}

bool can_express_extension(Target target, std::string_view name) {
  return (targets_with_extension(name) & set_of(target)) != 0;
}

bool can_express_instruction_set(Target target, std::string_view name) {
  return (targets_with_instruction_set(name) & set_of(target)) != 0;
}

}  // namespace shale::cross
