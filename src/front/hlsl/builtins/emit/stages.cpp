#include "front/hlsl/builtins/emit/stages.h"

#include <algorithm>
#include <vector>

#include "front/hlsl/interface/stage_io.h"

namespace shale::hlsl::emit {
namespace {

using spv::StorageClass;

void write_to_stream_number(Emitter& e, u32 number, Values vertex) {
  if (!vertex.empty()) write_stage(e, *e.lowering().streams[number], {}, vertex[0]);
  if (e.lowering().streams.size() == 1)
    return e.effect(vertex.empty() ? Op::EndPrimitive : Op::EmitVertex, {});
  e.effect(vertex.empty() ? Op::EndStreamPrimitive : Op::EmitStreamVertex, {e.uint(number)});
}

// SPIR-V passes a payload in a global variable. Returns that variable, holding `value`.
Value store_payload(Emitter& e, StorageClass storage, Value value) {
  const Value variable = e.lowering().variable_for(storage, e.type_of(value));
  e.store(variable, {}, value);
  return variable;
}

// The fields of a RayDesc are in the order of SPIR-V's operands.
void append_ray(Emitter& e, Value ray, ValueVector& operands) {
  for (u32 i = 0; i < 4; ++i) operands.push_back(e.part(ray, i));
}

// Builds a value of `type` whose ray queries are handles to the elements of `variable`, starting at
// index `next`.
Value ray_query_handles(Emitter& e, const Type* type, Value variable, u32& next) {
  if (!holds(type, [](const Type* leaf) { return leaf->is(ObjectKind::RayQuery); }))
    return e.module.undef(type->ir);
  if (!type->is_aggregate())
    return e.builder.emit(Op::Handle, ir::kUint, {variable, variable, e.uint(next++)});
  ValueVector parts;
  if (type->is(Kind::Struct)) {
    for (const Field& field : type->record->fields)
      parts.push_back(ray_query_handles(e, field.type, variable, next));
    return e.structure(type, parts);
  }
  for (u32 i = 0; i < type->length(); ++i)
    parts.push_back(ray_query_handles(e, type->element, variable, next));
  return e.compose(type->ir, parts);
}

}  // namespace

Value system_value(Emitter& e, Values) {
  const spv::BuiltIn kind{e.row().detail};
  // ReportHit changes RayTCurrent(), so two loads of it must not be merged.
  return e.builder.load(e.lowering().built_in(kind, e.expr.type),
                        kind == spv::BuiltIn::RayTmaxKHR ? ir::flag::kVolatile : 0);
}

Value discard_if(Emitter& e, Values in) {
  e.leave_if(in[0], e.data<Op>());
  return {};
}

Value wait_for_group(Emitter& e, Values) {
  const Value group = e.uint(raw(spv::Scope::Workgroup));
  e.effect(Op::ControlBarrier,
           {group, group, e.barrier_semantics(raw(spv::MemorySemantics::WorkgroupMemory))});
  return {};
}

Value dispatch_mesh(Emitter& e, Values in) {
  const Value payload =
      e.data<bool>() ? in[3] : store_payload(e, StorageClass::TaskPayloadWorkgroupEXT, in[3]);
  wait_for_group(e, {});
  e.leave_if(e.module.boolean(true), Op::EmitMeshTasksEXT, {in[0], in[1], in[2], payload});
  return {};
}

// A stream's value is its index in `Lowering::streams`. If several streams have the same type, that
// index selects one of them at run time.
Value write_to_stream(Emitter& e, Values in) {
  const Type* type = e.operand_type(0);
  const std::vector<StageTree*>& streams = e.lowering().streams;
  const auto candidates = std::ranges::count(streams, type, &StageTree::stream);
  if (candidates == 0)
    e.lowering().diagnostics.fatal({e.expr.loc, DiagnosticId::Interface},
                                   "the entry point has no stream of this type");
  for (u32 i = 0; i < streams.size(); ++i) {
    if (streams[i]->stream != type) continue;
    const auto write = [&] { write_to_stream_number(e, i, in.subspan(1)); };
    if (candidates == 1) {
      write();
    } else {
      e.only_if(e.op(Op::IEqual, ir::kBool, {in[0], e.uint(i)}), write);
    }
  }
  return {};
}

Value trace_ray(Emitter& e, Values in) {
  const Value payload = store_payload(e, StorageClass::RayPayloadKHR, in[0]);
  ValueVector operands{e.load(in[1])};
  operands.append(in.subspan(2, 5));
  append_ray(e, in[7], operands);
  operands.push_back(payload);
  e.effect(Op::TraceRayKHR, operands);
  return e.load(payload);
}

Value call_shader(Emitter& e, Values in) {
  const Value data = store_payload(e, StorageClass::CallableDataKHR, in[0]);
  e.effect(Op::ExecuteCallableKHR, {in[1], data});
  return e.load(data);
}

Value report_hit(Emitter& e, Values in) {
  store_payload(e, StorageClass::HitAttributeKHR, in[2]);
  return e.op(Op::ReportIntersectionKHR, ir::kBool, in.first(2));
}

Value trace_ray_inline(Emitter& e, Values in) {
  constexpr u32 kSkipTrianglesOrProcedurals = 0x300;
  if (!e.module.is_constant(in[2]) || (e.module[in[2]].bits & kSkipTrianglesOrProcedurals) != 0)
    e.module.capabilities.push_back(raw(spv::Capability::RayTraversalPrimitiveCullingKHR));
  ValueVector operands{in[0], e.load(in[1]), in[2], in[3]};
  append_ray(e, in[4], operands);
  e.effect(Op::RayQueryInitializeKHR, operands);
  return {};
}

Value pointer_to_ray_query(Emitter& e, Values in) {
  return e.builder.emit(Op::HandleTarget, e.expr.type, {in[0], Value::literal(0)});
}

Value new_ray_queries(Emitter& e, Values) {
  const auto& [name, type, is_static] = e.data<RayQueries>();
  const Value variable =
      is_static
          ? e.module.add_variable(e.module.types.pointer(StorageClass::Private, type), name).value
          : e.builder.variable(type, 0, {e.module.string(name)});
  u32 next = 0;
  return ray_query_handles(e, e.type(), variable, next);
}

Value execution_mode(Emitter& e, Values) {
  e.lowering().add_mode(e.data<ir::ExecutionMode>());
  return {};
}

Value raw_instruction(Emitter& e, Values in) {
  e.module.has_inline_spirv = true;
  return e.builder.emit(e.data<Op>(), e.expr.type, in);
}

Value cooperative_matrix_length(Emitter& e, Values) {
  const Value opcode = e.module.literal(traits(Op::CooperativeMatrixLengthKHR).number);
  return e.builder.emit(Op::Raw, ir::kUint, {opcode, e.module.type_name(e.data<ir::TypeId>())});
}

Value deferred_error(Emitter& e, Values) {
  const auto& error = e.data<DeferredError>();
  e.lowering().diagnostics.fatal({e.expr.loc, error.id}, "{}", error.message);
}

}  // namespace shale::hlsl::emit
