// Ray tracing pipelines and ray queries.
#include "base/name_table.h"
#include "front/hlsl/builtins/intrinsics.h"
#include "front/hlsl/builtins/ray_queries.h"
#include "front/hlsl/interface/stage_io.h"

namespace shale::hlsl {
namespace {

using spv::BuiltIn;
using spv::StorageClass;

// The shape of what a row gives is in the high byte of its `detail`.
enum Shape : u32 {
  kUint,
  kUint3,
  kFloat,
  kFloat2,
  kFloat3,
  kBool,
  kNotBool,
  kMatrix4x3,
  kMatrix3x4
};
constexpr u32 gives(Shape shape, u32 low = 0) { return shape << 24 | low; }
constexpr u32 gives(Shape shape, BuiltIn kind) { return gives(shape, raw(kind)); }
constexpr u32 kCandidate = 1, kCommitted = 2;

// The type that SPIR-V has for it.
const Type* type_given(const Call& call) {
  Types& types = call.context.types;
  switch (call.row->detail >> 24) {
    case kUint: return types.uint;
    case kUint3: return types.vector(Base::Uint, 3);
    case kFloat: return types.real;
    case kFloat2: return types.vector(Base::Float, 2);
    case kFloat3: return types.vector(Base::Float, 3);
    case kBool:
    case kNotBool: return types.boolean;
    default: return types.matrix(Base::Float, 4, 3);
  }
}

TypedExpr as_hlsl_has_it(const Call& call, const TypedExpr& value) {
  const u32 shape = call.row->detail >> 24;
  if (shape == kMatrix3x4)
    return call.context.operation(Op::Transpose, call.context.types.matrix(Base::Float, 3, 4),
                                  call.loc, {value});
  return shape == kNotBool ? call.context.operation(Op::LogicalNot, value.type, call.loc, {value})
                           : value;
}

TypedExpr system_value(const Call& call) {
  const BuiltIn kind{call.row->detail & 0xFFFFFF};
  return as_hlsl_has_it(
      call,
      call.context.expand(type_given(call), call.loc, {}, Does::Vary, [=](Emitter& e, Values) {
        return e.builder.load(e.context.built_in(kind, e.expr.type),
                              kind == BuiltIn::RayTmaxKHR ? ir::flag::kVolatile : 0);
      }));
}

TypedExpr acceleration_structure(const Call& call) {
  return call.context.resources.pointer_to(
      call.as(0, type_named(call.context, "RaytracingAccelerationStructure")));
}

void add_ray(Emitter& e, Value ray, ValueVector& operands) {
  for (u32 i = 0; i < 4; ++i) operands.push_back(e.part(ray, i));
}

// The last argument goes through a variable, and comes back changed.
template <class Emit>
TypedExpr with_payload(const Call& call, TypedExprVector operands, StorageClass storage,
                       Emit emit) {
  Context& context = call.context;
  const TypedExpr& payload = call.arguments.back();
  require_writable(context, payload, call.name);
  if (holds_object(payload.type))
    context.fail(payload.loc, "a payload cannot hold objects, as '{}' does", name_of(payload.type));
  const TypedExpr changed =
      update(context, payload, context.uint(0), [&](const TypedExpr& old, const TypedExpr&) {
        TypedExprVector all{old};
        all.append(operands);
        return context.expand(old.type, call.loc, all, Does::Write, [=](Emitter& e, Values in) {
          const Value variable = variable_for(e.context, storage, e.expr.type);
          e.store(variable, {}, in[0]);
          emit(e, in.subspan(1), variable);
          return e.load(variable);
        });
      });
  return context.then(changed, context.nothing(call.loc));
}

TypedExpr trace(const Call& call) {
  TypedExprVector operands{acceleration_structure(call)};
  for (size_t i = 1; i < 6; ++i) operands.push_back(call.as(i, Base::Uint));
  operands.push_back(call.as(6, type_named(call.context, "RayDesc")));
  return with_payload(call, operands, StorageClass::RayPayloadKHR,
                      [](Emitter& e, Values in, Value payload) {
                        ValueVector all{e.load(in[0])};
                        all.append(in.subspan(1, 5));
                        add_ray(e, in[6], all);
                        all.push_back(payload);
                        e.effect(Op::TraceRayKHR, all);
                      });
}

TypedExpr call_shader(const Call& call) {
  return with_payload(call, {call.as(0, Base::Uint)}, StorageClass::CallableDataKHR,
                      [](Emitter& e, Values in, Value data) {
                        e.effect(Op::ExecuteCallableKHR, {in[0], data});
                      });
}

TypedExpr report_hit(const Call& call) {
  const TypedExpr attributes = concrete(call.context, call.arguments[2]);
  return call.context.expand(
      call.context.types.boolean, call.loc,
      {call.as(0, Base::Float), call.as(1, Base::Uint), attributes}, Does::Write,
      [](Emitter& e, Values in) {
        e.store(variable_for(e.context, StorageClass::HitAttributeKHR, e.type_of(in[2])), {},
                in[2]);
        return e.op(Op::ReportIntersectionKHR, ir::kBool, in.first(2));
      });
}

TypedExpr end_invocation(const Call& call) {
  const TypedExpr end =
      call.context.operation(call.row->op, call.context.types.void_type, call.loc, {});
  end.node->flags |= tree::expr_flag::kHasCall;
  return end;
}

TypedExpr query_of(const Call& call) { return pointer_to_ray_query(call.context, call.object); }

TypedExpr trace_inline(const Call& call) {
  Context& context = call.context;
  const TypedExpr flags = binary(context, pp::TokenKind::Bar, call.as(1, Base::Uint),
                                 context.uint(call.object.type->length()), call.loc);
  return context.expand(
      context.types.void_type, call.loc,
      {query_of(call), acceleration_structure(call), flags, call.as(2, Base::Uint),
       call.as(3, type_named(context, "RayDesc"))},
      Does::Write, [](Emitter& e, Values in) {
        constexpr u32 kSkipsPrimitives = 0x300;
        if (!e.module.is_constant(in[2]) || (e.module[in[2]].bits & kSkipsPrimitives) != 0)
          e.context.require(spv::Capability::RayTraversalPrimitiveCullingKHR);
        ValueVector all{in[0], e.load(in[1]), in[2], in[3]};
        add_ray(e, in[4], all);
        e.effect(Op::RayQueryInitializeKHR, all);
        return Value();
      });
}

TypedExpr command(const Call& call) {
  TypedExprVector operands{query_of(call)};
  if (!call.arguments.empty()) operands.push_back(call.as(0, Base::Float));
  return call.context.operation(call.row->op, call.context.types.void_type, call.loc, operands);
}

TypedExpr ask(const Call& call) {
  TypedExprVector operands{query_of(call)};
  if (const u32 which = call.row->detail & 3) operands.push_back(call.context.uint(which - 1));
  return as_hlsl_has_it(call,
                        call.context.operation(call.row->op, type_given(call), call.loc, operands));
}

constexpr Intrinsic kRayRows[] = {
    {"TraceRay", 8, 8, trace},
    {"CallShader", 2, 2, call_shader},
    {"ReportHit", 3, 3, report_hit},
    {"IgnoreHit", 0, 0, end_invocation, Op::IgnoreIntersectionKHR},
    {"AcceptHitAndEndSearch", 0, 0, end_invocation, Op::TerminateRayKHR},
    {"DispatchRaysIndex", 0, 0, system_value, Op::Nop, gives(kUint3, BuiltIn::LaunchIdKHR)},
    {"DispatchRaysDimensions", 0, 0, system_value, Op::Nop, gives(kUint3, BuiltIn::LaunchSizeKHR)},
    {"WorldRayOrigin", 0, 0, system_value, Op::Nop, gives(kFloat3, BuiltIn::WorldRayOriginKHR)},
    {"WorldRayDirection", 0, 0, system_value, Op::Nop,
     gives(kFloat3, BuiltIn::WorldRayDirectionKHR)},
    {"ObjectRayOrigin", 0, 0, system_value, Op::Nop, gives(kFloat3, BuiltIn::ObjectRayOriginKHR)},
    {"ObjectRayDirection", 0, 0, system_value, Op::Nop,
     gives(kFloat3, BuiltIn::ObjectRayDirectionKHR)},
    {"RayTMin", 0, 0, system_value, Op::Nop, gives(kFloat, BuiltIn::RayTminKHR)},
    {"RayTCurrent", 0, 0, system_value, Op::Nop, gives(kFloat, BuiltIn::RayTmaxKHR)},
    {"RayFlags", 0, 0, system_value, Op::Nop, gives(kUint, BuiltIn::IncomingRayFlagsKHR)},
    {"InstanceIndex", 0, 0, system_value, Op::Nop, gives(kUint, BuiltIn::InstanceId)},
    {"InstanceID", 0, 0, system_value, Op::Nop, gives(kUint, BuiltIn::InstanceCustomIndexKHR)},
    {"GeometryIndex", 0, 0, system_value, Op::Nop, gives(kUint, BuiltIn::RayGeometryIndexKHR)},
    {"PrimitiveIndex", 0, 0, system_value, Op::Nop, gives(kUint, BuiltIn::PrimitiveId)},
    {"HitKind", 0, 0, system_value, Op::Nop, gives(kUint, BuiltIn::HitKindKHR)},
    {"ObjectToWorld", 0, 0, system_value, Op::Nop, gives(kMatrix3x4, BuiltIn::ObjectToWorldKHR)},
    {"ObjectToWorld3x4", 0, 0, system_value, Op::Nop, gives(kMatrix3x4, BuiltIn::ObjectToWorldKHR)},
    {"ObjectToWorld4x3", 0, 0, system_value, Op::Nop, gives(kMatrix4x3, BuiltIn::ObjectToWorldKHR)},
    {"WorldToObject", 0, 0, system_value, Op::Nop, gives(kMatrix3x4, BuiltIn::WorldToObjectKHR)},
    {"WorldToObject3x4", 0, 0, system_value, Op::Nop, gives(kMatrix3x4, BuiltIn::WorldToObjectKHR)},
    {"WorldToObject4x3", 0, 0, system_value, Op::Nop, gives(kMatrix4x3, BuiltIn::WorldToObjectKHR)},
};
constexpr NameTable kRayTable(kRayRows);

#define OF_BOTH(name, op, shape)                                                              \
  {"Candidate" name, 0, 0, ask, Op::RayQueryGetIntersection##op, gives(shape, kCandidate)}, { \
    "Committed" name, 0, 0, ask, Op::RayQueryGetIntersection##op, gives(shape, kCommitted)    \
  }

constexpr Intrinsic kQueryRows[] = {
    {"TraceRayInline", 4, 4, trace_inline},
    {"Proceed", 0, 0, ask, Op::RayQueryProceedKHR, gives(kBool)},
    {"Abort", 0, 0, command, Op::RayQueryTerminateKHR},
    {"CommitNonOpaqueTriangleHit", 0, 0, command, Op::RayQueryConfirmIntersectionKHR},
    {"CommitProceduralPrimitiveHit", 1, 1, command, Op::RayQueryGenerateIntersectionKHR},
    {"RayFlags", 0, 0, ask, Op::RayQueryGetRayFlagsKHR, gives(kUint)},
    {"RayTMin", 0, 0, ask, Op::RayQueryGetRayTMinKHR, gives(kFloat)},
    {"WorldRayOrigin", 0, 0, ask, Op::RayQueryGetWorldRayOriginKHR, gives(kFloat3)},
    {"WorldRayDirection", 0, 0, ask, Op::RayQueryGetWorldRayDirectionKHR, gives(kFloat3)},
    {"CandidateType", 0, 0, ask, Op::RayQueryGetIntersectionTypeKHR, gives(kUint, kCandidate)},
    {"CommittedStatus", 0, 0, ask, Op::RayQueryGetIntersectionTypeKHR, gives(kUint, kCommitted)},
    {"CandidateTriangleRayT", 0, 0, ask, Op::RayQueryGetIntersectionTKHR,
     gives(kFloat, kCandidate)},
    {"CommittedRayT", 0, 0, ask, Op::RayQueryGetIntersectionTKHR, gives(kFloat, kCommitted)},
    {"CandidateProceduralPrimitiveNonOpaque", 0, 0, ask,
     Op::RayQueryGetIntersectionCandidateAABBOpaqueKHR, gives(kNotBool)},
    OF_BOTH("InstanceIndex", InstanceIdKHR, kUint),
    OF_BOTH("InstanceID", InstanceCustomIndexKHR, kUint),
    OF_BOTH("InstanceContributionToHitGroupIndex", InstanceShaderBindingTableRecordOffsetKHR,
            kUint),
    OF_BOTH("GeometryIndex", GeometryIndexKHR, kUint),
    OF_BOTH("PrimitiveIndex", PrimitiveIndexKHR, kUint),
    OF_BOTH("ObjectRayOrigin", ObjectRayOriginKHR, kFloat3),
    OF_BOTH("ObjectRayDirection", ObjectRayDirectionKHR, kFloat3),
    OF_BOTH("ObjectToWorld3x4", ObjectToWorldKHR, kMatrix3x4),
    OF_BOTH("ObjectToWorld4x3", ObjectToWorldKHR, kMatrix4x3),
    OF_BOTH("WorldToObject3x4", WorldToObjectKHR, kMatrix3x4),
    OF_BOTH("WorldToObject4x3", WorldToObjectKHR, kMatrix4x3),
    OF_BOTH("TriangleBarycentrics", BarycentricsKHR, kFloat2),
    OF_BOTH("TriangleFrontFace", FrontFaceKHR, kBool),
};
constexpr NameTable kQueryTable(kQueryRows);

#undef OF_BOTH

}  // namespace

const Intrinsic* find_ray(std::string_view name) { return kRayTable.find(name); }
const Intrinsic* find_ray_query_method(std::string_view name) { return kQueryTable.find(name); }

}  // namespace shale::hlsl
