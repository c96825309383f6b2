// The intrinsics of ray tracing pipelines, and the methods of RayQuery.
#include "front/hlsl/builtins/emit/stages.h"
#include "front/hlsl/builtins/tables.h"

namespace shale::hlsl {
namespace {

// SPIR-V gives each transform matrix as an HLSL float4x3. A float3x4 result is its transpose.
const Type* type_in_spirv(const Call& call) {
  const Type* type = result_type(call);
  return type->has_rows() ? call.exprs.types.matrix(Base::Float, 4, 3) : type;
}

TypedExpr transposed_if_needed(const Call& call, const TypedExpr& value) {
  const Type* type = result_type(call);
  return type == value.type ? value : call.exprs.operation(Op::Transpose, type, call.loc, {value});
}

TypedExpr check_ray_system_value(const Call& call) {
  return transposed_if_needed(call, node_for(call, type_in_spirv(call), {}));
}

// The last argument is the payload. The node takes the payload's value as its first operand, and
// gives the payload's new value.
TypedExpr check_call_with_payload(const Call& call) {
  ExprFactory& exprs = call.exprs;
  const TypedExprVector inputs = convert_arguments(call);
  const TypedExpr& payload = call.arguments.back();
  require_writable(exprs, payload, call.name);
  if (holds_object(payload.type))
    exprs.fail({payload.loc, DiagnosticId::TypeMismatch},
               "a payload cannot hold objects, as '{}' does", name_of(payload.type));
  const TypedExpr changed =
      update(exprs, payload, exprs.uint(0), [&](const TypedExpr& old, const TypedExpr&) {
        TypedExprVector operands{old};
        operands.append(inputs);
        return node_for(call, old.type, operands);
      });
  return exprs.then(changed, exprs.nothing(call.loc));
}

TypedExpr check_end_of_invocation(const Call& call) {
  const TypedExpr end = check_instruction(call);
  end.node->flags |= tree::expr_flag::kHasCall;
  return end;
}

constexpr IntrinsicOp kRayQueryPointer{"RayQuery* pointer_to_ray_query(RayQuery handle)",
                                       Effects::Varies, emit::pointer_to_ray_query};

TypedExpr query_pointer(const Call& call) {
  ExprFactory& exprs = call.exprs;
  const ir::TypeId pointer =
      exprs.module.types.pointer(spv::StorageClass::Function, ir::TypeId::RayQuery);
  return intrinsic_node(exprs, kRayQueryPointer, exprs.types.internal(pointer), call.object.loc,
                        {call.object});
}

TypedExpr check_trace_ray_inline(const Call& call) {
  ExprFactory& exprs = call.exprs;
  const TypedExprVector in = convert_arguments(call);
  // The query's template argument holds more flags.
  const TypedExpr flags =
      binary(exprs, pp::TokenKind::Bar, in[1], exprs.uint(call.object.type->length()), call.loc);
  return node_for(call, exprs.types.void_type, {query_pointer(call), in[0], flags, in[2], in[3]});
}

// The `detail` of a RayQuery method says which hit it reads. It is SPIR-V's Intersection operand
// plus 1, or 0 if the instruction has no such operand.
constexpr u32 kNoHit = 0, kCandidate = 1, kCommitted = 2;

TypedExpr check_query_method(const Call& call) {
  TypedExprVector operands{query_pointer(call)};
  operands.append(convert_arguments(call));
  if (call.row->detail != kNoHit) operands.push_back(call.exprs.uint(call.row->detail - 1));
  return transposed_if_needed(
      call, call.exprs.operation(call.row->op, type_in_spirv(call), call.loc, operands));
}

TypedExpr check_negated_query_method(const Call& call) {
  return call.exprs.operation(Op::LogicalNot, call.exprs.types.boolean, call.loc,
                              {check_query_method(call)});
}

constexpr Intrinsic ray_value(std::string_view signature, spv::BuiltIn kind) {
  return {signature,          Effects::Varies, check_ray_system_value,
          emit::system_value, Op::Nop,         raw(kind)};
}

constexpr Intrinsic kRayRows[] = {
    {"void TraceRay(RaytracingAccelerationStructure scene, uint flags, "
     "uint instance_mask, uint hit_group_offset, uint hit_group_stride, "
     "uint miss_shader, RayDesc ray, inout T payload)",
     Effects::Writes, check_call_with_payload, emit::trace_ray},
    {"void CallShader(uint shader, inout T parameter)", Effects::Writes, check_call_with_payload,
     emit::call_shader},
    {"bool ReportHit(float t, uint hit_kind, T attributes)", Effects::Writes, check_regular,
     emit::report_hit},
    {"void IgnoreHit()", Effects::MayExit, check_end_of_invocation, nullptr,
     Op::IgnoreIntersectionKHR},
    {"void AcceptHitAndEndSearch()", Effects::MayExit, check_end_of_invocation, nullptr,
     Op::TerminateRayKHR},
    ray_value("uint3 DispatchRaysIndex()", spv::BuiltIn::LaunchIdKHR),
    ray_value("uint3 DispatchRaysDimensions()", spv::BuiltIn::LaunchSizeKHR),
    ray_value("float3 WorldRayOrigin()", spv::BuiltIn::WorldRayOriginKHR),
    ray_value("float3 WorldRayDirection()", spv::BuiltIn::WorldRayDirectionKHR),
    ray_value("float3 ObjectRayOrigin()", spv::BuiltIn::ObjectRayOriginKHR),
    ray_value("float3 ObjectRayDirection()", spv::BuiltIn::ObjectRayDirectionKHR),
    ray_value("float RayTMin()", spv::BuiltIn::RayTminKHR),
    ray_value("float RayTCurrent()", spv::BuiltIn::RayTmaxKHR),
    ray_value("uint RayFlags()", spv::BuiltIn::IncomingRayFlagsKHR),
    ray_value("uint InstanceIndex()", spv::BuiltIn::InstanceId),
    ray_value("uint InstanceID()", spv::BuiltIn::InstanceCustomIndexKHR),
    ray_value("uint GeometryIndex()", spv::BuiltIn::RayGeometryIndexKHR),
    ray_value("uint PrimitiveIndex()", spv::BuiltIn::PrimitiveId),
    ray_value("uint HitKind()", spv::BuiltIn::HitKindKHR),
    ray_value("float3x4 ObjectToWorld()", spv::BuiltIn::ObjectToWorldKHR),
    ray_value("float3x4 ObjectToWorld3x4()", spv::BuiltIn::ObjectToWorldKHR),
    ray_value("float4x3 ObjectToWorld4x3()", spv::BuiltIn::ObjectToWorldKHR),
    ray_value("float3x4 WorldToObject()", spv::BuiltIn::WorldToObjectKHR),
    ray_value("float3x4 WorldToObject3x4()", spv::BuiltIn::WorldToObjectKHR),
    ray_value("float4x3 WorldToObject4x3()", spv::BuiltIn::WorldToObjectKHR),
    {},
};

constexpr Intrinsic query_command(std::string_view signature, Op op) {
  return {signature, Effects::Writes, check_query_method, nullptr, op};
}

constexpr Intrinsic query_value(std::string_view signature, Op op, u32 hit = kNoHit) {
  return {signature, Effects::Varies, check_query_method, nullptr, op, hit};
}

// A pair of methods, such as CandidateInstanceID and CommittedInstanceID.
#define SHALE_OF_BOTH_HITS(type, name, op)                                               \
  query_value(type " Candidate" name "()", Op::RayQueryGetIntersection##op, kCandidate), \
      query_value(type " Committed" name "()", Op::RayQueryGetIntersection##op, kCommitted)

constexpr Intrinsic kRayQueryRows[] = {
    {"void TraceRayInline(RaytracingAccelerationStructure scene, uint flags, "
     "uint instance_mask, RayDesc ray)",
     Effects::Writes, check_trace_ray_inline, emit::trace_ray_inline},
    query_command("bool Proceed()", Op::RayQueryProceedKHR),
    query_command("void Abort()", Op::RayQueryTerminateKHR),
    query_command("void CommitNonOpaqueTriangleHit()", Op::RayQueryConfirmIntersectionKHR),
    query_command("void CommitProceduralPrimitiveHit(float t)",
                  Op::RayQueryGenerateIntersectionKHR),
    query_value("uint RayFlags()", Op::RayQueryGetRayFlagsKHR),
    query_value("float RayTMin()", Op::RayQueryGetRayTMinKHR),
    query_value("float3 WorldRayOrigin()", Op::RayQueryGetWorldRayOriginKHR),
    query_value("float3 WorldRayDirection()", Op::RayQueryGetWorldRayDirectionKHR),
    query_value("uint CandidateType()", Op::RayQueryGetIntersectionTypeKHR, kCandidate),
    query_value("uint CommittedStatus()", Op::RayQueryGetIntersectionTypeKHR, kCommitted),
    query_value("float CandidateTriangleRayT()", Op::RayQueryGetIntersectionTKHR, kCandidate),
    query_value("float CommittedRayT()", Op::RayQueryGetIntersectionTKHR, kCommitted),
    {"bool CandidateProceduralPrimitiveNonOpaque()", Effects::Varies, check_negated_query_method,
     nullptr, Op::RayQueryGetIntersectionCandidateAABBOpaqueKHR},
    SHALE_OF_BOTH_HITS("uint", "InstanceIndex", InstanceIdKHR),
    SHALE_OF_BOTH_HITS("uint", "InstanceID", InstanceCustomIndexKHR),
    SHALE_OF_BOTH_HITS("uint", "InstanceContributionToHitGroupIndex",
                       InstanceShaderBindingTableRecordOffsetKHR),
    SHALE_OF_BOTH_HITS("uint", "GeometryIndex", GeometryIndexKHR),
    SHALE_OF_BOTH_HITS("uint", "PrimitiveIndex", PrimitiveIndexKHR),
    SHALE_OF_BOTH_HITS("float3", "ObjectRayOrigin", ObjectRayOriginKHR),
    SHALE_OF_BOTH_HITS("float3", "ObjectRayDirection", ObjectRayDirectionKHR),
    SHALE_OF_BOTH_HITS("float3x4", "ObjectToWorld3x4", ObjectToWorldKHR),
    SHALE_OF_BOTH_HITS("float4x3", "ObjectToWorld4x3", ObjectToWorldKHR),
    SHALE_OF_BOTH_HITS("float3x4", "WorldToObject3x4", WorldToObjectKHR),
    SHALE_OF_BOTH_HITS("float4x3", "WorldToObject4x3", WorldToObjectKHR),
    SHALE_OF_BOTH_HITS("float2", "TriangleBarycentrics", BarycentricsKHR),
    SHALE_OF_BOTH_HITS("bool", "TriangleFrontFace", FrontFaceKHR),
    {},
};

#undef SHALE_OF_BOTH_HITS

}  // namespace

constexpr IntrinsicTable kRayFunctions = table_of<kRayRows>();
constexpr IntrinsicTable kRayQueryMethods = table_of<kRayQueryRows>();

}  // namespace shale::hlsl
