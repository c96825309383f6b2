#include "front/hlsl/interface/system_values.h"

namespace shale::hlsl {
namespace {

using namespace stages;
using enum Base;
using spv::BuiltIn;

constexpr u16 kMiddle = kTesc | kTese | kGeom, kVertices = kBeforeRaster | kMesh;
constexpr u16 kLast = kVert | kTese | kGeom | kMesh;  // may come just before the rasterizer

constexpr SystemValue kSystemValues[] = {
    {"sv_position", BuiltIn::Position, Float, 4, kMiddle, kVertices, kVert},
    {"sv_position", BuiltIn::FragCoord, Float, 4, kFrag, 0},
    {"sv_target", BuiltIn::Position, Float, 4, 0, 0, 0, kFrag},
    {"sv_dispatchthreadid", BuiltIn::GlobalInvocationId, Uint, 3, kWorkgroup, 0},
    {"sv_groupid", BuiltIn::WorkgroupId, Uint, 3, kWorkgroup, 0},
    {"sv_groupthreadid", BuiltIn::LocalInvocationId, Uint, 3, kWorkgroup, 0},
    {"sv_groupindex", BuiltIn::LocalInvocationIndex, Uint, 1, kWorkgroup, 0},
    {"sv_vertexid", BuiltIn::VertexIndex, Uint, 1, kVert, 0},
    {"sv_instanceid", BuiltIn::InstanceIndex, Uint, 1, kVert, 0, kMiddle | kFrag, kBeforeRaster},
    {"sv_startvertexlocation", BuiltIn::BaseVertex, Uint, 1, kVert, 0},
    {"sv_startinstancelocation", BuiltIn::BaseInstance, Uint, 1, kVert, 0},
    {"sv_clipdistance", BuiltIn::ClipDistance, Float, 0, kMiddle | kFrag, kVertices, kVert, 0,
     true},
    {"sv_culldistance", BuiltIn::CullDistance, Float, 0, kMiddle | kFrag, kVertices, kVert, 0,
     true},
    {"sv_depth", BuiltIn::FragDepth, Float, 1, 0, kFrag},
    {"sv_depthgreaterequal", BuiltIn::FragDepth, Float, 1, 0, kFrag},
    {"sv_depthlessequal", BuiltIn::FragDepth, Float, 1, 0, kFrag},
    {"sv_isfrontface", BuiltIn::FrontFacing, Bool, 1, kFrag, 0, 0, kGeom},
    {"sv_outputcontrolpointid", BuiltIn::InvocationId, Uint, 1, kTesc, 0},
    {"sv_gsinstanceid", BuiltIn::InvocationId, Uint, 1, kGeom, 0},
    {"sv_domainlocation", BuiltIn::TessCoord, Float, 3, kTese, 0},
    {"sv_primitiveid", BuiltIn::PrimitiveId, Uint, 1, kMiddle | kFrag, kGeom | kMesh},
    {"sv_tessfactor", BuiltIn::TessLevelOuter, Float, 4, kTese, kTesc, 0, 0, true},
    {"sv_insidetessfactor", BuiltIn::TessLevelInner, Float, 2, kTese, kTesc, 0, 0, true},
    {"sv_sampleindex", BuiltIn::SampleId, Uint, 1, kFrag, 0},
    {"sv_stencilref", BuiltIn::FragStencilRefEXT, Uint, 1, 0, kFrag},
    {"sv_barycentrics", BuiltIn::BaryCoordKHR, Float, 3, kFrag, 0},
    {"sv_rendertargetarrayindex", BuiltIn::Layer, Uint, 1, kFrag, kLast, kBeforeRaster, kTesc},
    {"sv_viewportarrayindex", BuiltIn::ViewportIndex, Uint, 1, kFrag, kLast, kBeforeRaster, kTesc},
    {"sv_coverage", BuiltIn::SampleMask, Uint, 1, kFrag, kFrag, 0, 0, true},
    {"sv_innercoverage", BuiltIn::FullyCoveredEXT, Bool, 1, kFrag, 0},
    {"sv_viewid", BuiltIn::ViewIndex, Uint, 1, kVertices | kFrag, 0},
    {"sv_shadingrate", BuiltIn::ShadingRateKHR, Uint, 1, kFrag, 0, kMiddle, kTesc | kTese},
    {"sv_shadingrate", BuiltIn::PrimitiveShadingRateKHR, Uint, 1, 0, kVert | kGeom | kMesh},
    {"sv_cullprimitive", BuiltIn::CullPrimitiveEXT, Bool, 1, 0, kMesh},
};

constexpr SystemValue kVulkanBuiltIns[] = {
    {"PointSize", BuiltIn::PointSize, Float, 1, kMiddle, kVertices, kFrag},
    {"HelperInvocation", BuiltIn::HelperInvocation, Bool, 1, kFrag, 0},
    {"BaseVertex", BuiltIn::BaseVertex, Uint, 1, kVert, 0},
    {"BaseInstance", BuiltIn::BaseInstance, Uint, 1, kVert, 0},
    {"DrawIndex", BuiltIn::DrawIndex, Uint, 1, kVert | kTask | kMesh, 0},
    {"DeviceIndex", BuiltIn::DeviceIndex, Uint, 1, kAll, 0},
};

}  // namespace

std::span<const SystemValue> system_values() { return kSystemValues; }
std::span<const SystemValue> vulkan_built_ins() { return kVulkanBuiltIns; }

}  // namespace shale::hlsl
