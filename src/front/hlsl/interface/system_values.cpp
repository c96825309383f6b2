#include "front/hlsl/interface/system_values.h"

namespace shale::hlsl {
namespace {

using namespace stages;
using enum Base;
using enum ir::SystemValue;

constexpr u16 kMiddle = kTesc | kTese | kGeom, kVertices = kBeforeRaster | kMesh;
constexpr u16 kLast = kVert | kTese | kGeom | kMesh;  // may come just before the rasterizer

constexpr SystemValueRow kSemantics[] = {
    {"sv_position", Position, Float, 4, kMiddle | kFrag, kVertices, kVert},
    {"sv_target", Target, Float, 0, 0, kFrag},
    {"sv_dispatchthreadid", DispatchThreadId, Uint, 3, kWorkgroup, 0},
    {"sv_groupid", GroupId, Uint, 3, kWorkgroup, 0},
    {"sv_groupthreadid", GroupThreadId, Uint, 3, kWorkgroup, 0},
    {"sv_groupindex", GroupIndex, Uint, 1, kWorkgroup, 0},
    {"sv_vertexid", VertexId, Uint, 1, kVert, 0},
    {"sv_instanceid", InstanceId, Uint, 1, kVert, 0, kMiddle | kFrag, kBeforeRaster},
    {"sv_startvertexlocation", StartVertexLocation, Uint, 1, kVert, 0},
    {"sv_startinstancelocation", StartInstanceLocation, Uint, 1, kVert, 0},
    {"sv_clipdistance", ClipDistance, Float, 0, kMiddle | kFrag, kVertices, kVert},
    {"sv_culldistance", CullDistance, Float, 0, kMiddle | kFrag, kVertices, kVert},
    {"sv_depth", Depth, Float, 1, 0, kFrag},
    {"sv_depthgreaterequal", DepthGreaterEqual, Float, 1, 0, kFrag},
    {"sv_depthlessequal", DepthLessEqual, Float, 1, 0, kFrag},
    {"sv_isfrontface", IsFrontFace, Bool, 1, kFrag, 0, 0, kGeom},
    {"sv_outputcontrolpointid", OutputControlPointId, Uint, 1, kTesc, 0},
    {"sv_gsinstanceid", GsInstanceId, Uint, 1, kGeom, 0},
    {"sv_domainlocation", DomainLocation, Float, 3, kTese, 0},
    {"sv_primitiveid", PrimitiveId, Uint, 1, kMiddle | kFrag, kGeom | kMesh},
    {"sv_tessfactor", TessFactor, Float, 4, kTese, kTesc},
    {"sv_insidetessfactor", InsideTessFactor, Float, 2, kTese, kTesc},
    {"sv_sampleindex", SampleIndex, Uint, 1, kFrag, 0},
    {"sv_stencilref", StencilRef, Uint, 1, 0, kFrag},
    {"sv_barycentrics", Barycentrics, Float, 3, kFrag, 0},
    {"sv_rendertargetarrayindex", RenderTargetArrayIndex, Uint, 1, kFrag, kLast, kBeforeRaster,
     kTesc},
    {"sv_viewportarrayindex", ViewportArrayIndex, Uint, 1, kFrag, kLast, kBeforeRaster, kTesc},
    {"sv_coverage", Coverage, Uint, 1, kFrag, kFrag},
    {"sv_innercoverage", InnerCoverage, Bool, 1, kFrag, 0},
    {"sv_viewid", ViewId, Uint, 1, kVertices | kFrag, 0},
    {"sv_shadingrate", ShadingRate, Uint, 1, kFrag, kVert | kGeom | kMesh, kMiddle, kTesc | kTese},
    {"sv_cullprimitive", CullPrimitive, Bool, 1, 0, kMesh},
};

constexpr SystemValueRow kBuiltInNames[] = {
    {"PointSize", PointSize, Float, 1, kMiddle, kVertices, kFrag},
    {"HelperInvocation", HelperInvocation, Bool, 1, kFrag, 0},
    {"BaseVertex", StartVertexLocation, Uint, 1, kVert, 0},
    {"BaseInstance", StartInstanceLocation, Uint, 1, kVert, 0},
    {"DrawIndex", DrawIndex, Uint, 1, kVert | kTask | kMesh, 0},
    {"DeviceIndex", DeviceIndex, Uint, 1, kAll, 0},
};

}  // namespace

std::span<const SystemValueRow> system_value_semantics() { return kSemantics; }
std::span<const SystemValueRow> vk_builtin_names() { return kBuiltInNames; }

}  // namespace shale::hlsl
