// Intrinsics and methods that belong to one stage, and those that fit nowhere else.
#include <algorithm>

#include "base/name_table.h"
#include "front/hlsl/interface/interpolants.h"
#include "front/hlsl/interface/stage_io.h"

namespace shale::hlsl {
namespace {

TypedExpr clip(const Call& call) {
  Context& context = call.context;
  const TypedExpr value = unify(call, call.arguments, Domain::FloatOrDouble)[0];
  const TypedExpr below = binary(context, pp::TokenKind::Less, value,
                                 context.integer(0, context.types.integer), call.loc);
  return discard(context,
                 call_intrinsic({context, "any", call.loc, {below}, {}, find_math("any"), {}}),
                 call.loc);
}

TypedExpr is_helper(const Call& call) {
  return call.context.operation(Op::IsHelperInvocationEXT, call.context.types.boolean, call.loc,
                                {});
}

TypedExpr non_uniform(const Call& call) {
  const TypedExpr index = unify(call, call.arguments, Domain::Any)[0];
  // Even a constant keeps the mark: lanes may go on with different constants.
  const TypedExpr marked = call.context.make(ExprKind::Operation, index.type, call.loc, {index});
  marked.node->op = Op::CopyObject;
  marked.node->flags |= tree::expr_flag::kVaries;
  marked.node->ir_flags = ir::flag::kNonUniform;
  return marked;
}

TypedExpr is_resident(const Call& call) {
  const TypedExpr resident =
      call.context.operation(Op::ImageSparseTexelsResident, call.context.types.boolean, call.loc,
                             {call.as(0, Base::Uint)});
  resident.node->flags |= tree::expr_flag::kVaries;
  return resident;
}

TypedExpr print(const Call& call) {
  Context& context = call.context;
  if (!call.arguments[0].type->is(Kind::String))
    context.fail(call.arguments[0].loc, "'printf' starts with a string");
  TypedExprVector operands{context.constant(context.module.string("NonSemantic.DebugPrintf"),
                                            context.types.string, call.loc),
                           context.constant(Value::literal(1), context.types.uint, call.loc),
                           call.arguments[0]};
  for (const TypedExpr& argument : call.arguments.subspan(1)) {
    if (argument.type->has_rows())
      context.fail(argument.loc, "only scalars and vectors can be printed");
    operands.push_back(argument.type->is(Kind::String)
                           ? argument
                           : concrete(context, arithmetic(context, argument, "printf")));
  }
  return context.operation(Op::RawExtended, context.types.void_type, call.loc, operands);
}

TypedExpr debug_break(const Call& call) {
  Context& context = call.context;
  return context.operation(Op::RawExtended, context.types.void_type, call.loc,
                           {context.constant(context.module.string("NonSemantic.DebugBreak"),
                                             context.types.string, call.loc),
                            context.constant(Value::literal(1), context.types.uint, call.loc)});
}

// `detail` is the number of components that it gives.
TypedExpr unsupported(const Call& call) {
  Types& types = call.context.types;
  const u32 size = call.row->detail;
  return call.refused_if_reached(
      size == 0   ? types.void_type
      : size == 1 ? types.uint
                  : types.vector(Base::Float, size),
      formatted("Vulkan has nothing that does what '{}' does", call.name));
}

TypedExpr set_mesh_counts(const Call& call) {
  return call.context.operation(Op::SetMeshOutputsEXT, call.context.types.void_type, call.loc,
                                {call.as(0, Base::Uint), call.as(1, Base::Uint)});
}

void wait_for_group(Emitter& e) {
  const Value group = e.uint(raw(spv::Scope::Workgroup));
  e.effect(Op::ControlBarrier,
           {group, group, e.barrier_semantics(raw(spv::MemorySemantics::WorkgroupMemory))});
}

TypedExpr dispatch_mesh(const Call& call) {
  Context& context = call.context;
  const TypedExpr payload = concrete(context, call.arguments[3]);
  // A groupshared variable becomes the payload itself. Anything else is copied.
  tree::Variable* shared = payload.node->is(ExprKind::Variable) && payload.node->variable->is_global
                               ? payload.node->variable
                               : nullptr;
  if (shared != nullptr && context.module.types[context.module[shared->value].type].storage() !=
                               spv::StorageClass::Workgroup)
    shared = nullptr;
  if (shared != nullptr) context.task_payloads.push_back(shared);
  if (context.function != nullptr) context.function->dispatches_mesh = true;
  // What is copied may be groupshared memory that other threads are still writing.
  const auto after_barrier = [&] {
    return context.then(
        context.expand(context.types.void_type, call.loc, {}, Does::Write,
                       [](Emitter& e, Values) { return wait_for_group(e), Value(); }),
        payload);
  };
  const Expr& root = root_of(payload);
  const bool may_be_shared =
      root.is(ExprKind::Dereference) ||
      (root.is(ExprKind::Variable) &&
       (root.variable->is_global || root.variable->passing != tree::Passing::In));
  return context.expand(
      context.types.void_type, call.loc,
      {call.as(0, Base::Uint), call.as(1, Base::Uint), call.as(2, Base::Uint),
       shared != nullptr ? context.address_of(payload)
       : may_be_shared   ? after_barrier()
                         : payload},
      Does::Leave, [=](Emitter& e, Values in) {
        Value variable = in[3];
        if (shared == nullptr) {
          variable =
              variable_for(e.context, spv::StorageClass::TaskPayloadWorkgroupEXT, e.type_of(in[3]));
          e.store(variable, {}, in[3]);
        }
        wait_for_group(e);
        e.leave_if(e.module.boolean(true), Op::EmitMeshTasksEXT, {in[0], in[1], in[2], variable});
        return Value();
      });
}

void emit_to_stream(Emitter& e, u32 number, Values vertex) {
  if (!vertex.empty()) write_stage(e, *e.context.streams[number], {}, vertex[0]);
  if (e.context.streams.size() == 1)
    return e.effect(vertex.empty() ? Op::EndPrimitive : Op::EmitVertex, {});
  e.effect(vertex.empty() ? Op::EndStreamPrimitive : Op::EmitStreamVertex, {e.uint(number)});
}

TypedExpr stream_method(const Call& call) {
  Context& context = call.context;
  const Type* type = call.object.type;
  TypedExprVector operands{call.object};
  if (!call.arguments.empty()) operands.push_back(call.as(0, type->element));
  return context.expand(
      context.types.void_type, call.loc, operands, Does::Write, [=](Emitter& e, Values in) {
        const std::vector<StageTree*>& streams = e.context.streams;
        const auto alike = std::ranges::count(streams, type, &StageTree::stream);
        if (alike == 0)
          e.context.diagnostics.fatal(e.expr.loc, "the entry point has no stream of this type");
        for (u32 i = 0; i < streams.size(); ++i) {
          const auto emit = [&] { emit_to_stream(e, i, in.subspan(1)); };
          if (streams[i]->stream == type)
            alike == 1 ? emit() : e.only_if(e.op(Op::IEqual, ir::kBool, {in[0], e.uint(i)}), emit);
        }
        return Value();
      });
}

constexpr Intrinsic kStageRows[] = {
    {"clip", 1, 1, clip},
    {"IsHelperLane", 0, 0, is_helper},
    {"NonUniformResourceIndex", 1, 1, non_uniform},
    {"CheckAccessFullyMapped", 1, 1, is_resident},
    {"printf", 1, 255, print},
    {"GetAttributeAtVertex", 2, 2, attribute_at_vertex},
    {"EvaluateAttributeCentroid", 1, 1, evaluate_attribute, Op::GlslInterpolateAtCentroid},
    {"EvaluateAttributeAtSample", 2, 2, evaluate_attribute, Op::GlslInterpolateAtSample},
    {"EvaluateAttributeSnapped", 2, 2, evaluate_attribute, Op::GlslInterpolateAtOffset},
    {"SetMeshOutputCounts", 2, 2, set_mesh_counts},
    {"DispatchMesh", 4, 4, dispatch_mesh},
    {"DebugBreak", 0, 0, debug_break},
    {"abort", 0, 255, unsupported},
    {"GetRenderTargetSampleCount", 0, 0, unsupported, Op::Nop, 1},
    {"GetRenderTargetSamplePosition", 1, 1, unsupported, Op::Nop, 2},
};
constexpr NameTable kStageTable(kStageRows);

constexpr Intrinsic kAppendToStream{"Append", 1, 1, stream_method},
    kRestart{"RestartStrip", 0, 0, stream_method}, kGet{"Get", 0, 0, pointer_target};

}  // namespace

const Intrinsic* find_stage(std::string_view name) { return kStageTable.find(name); }

const Intrinsic* find_other_method(const ObjectInfo& object, std::string_view name) {
  if (object.kind == ObjectKind::Stream)
    return name == kAppendToStream.name ? &kAppendToStream
           : name == kRestart.name      ? &kRestart
                                        : nullptr;
  return object.kind == ObjectKind::BufferPointer && name == kGet.name ? &kGet : nullptr;
}

// In Direct3D a pixel goes on as a helper. DXC keeps to that only where the target is known to have
// it.
TypedExpr discard(Context& context, const TypedExpr& test, Loc loc) {
  const bool demotes = context.module.spirv_minor >= 6 ||
                       context.options.lists_extension("SPV_EXT_demote_to_helper_invocation");
  const Op op = demotes ? Op::DemoteToHelperInvocation : Op::Kill;
  if (test.node == nullptr) {
    const TypedExpr always = context.operation(op, context.types.void_type, loc, {});
    always.node->flags |= tree::expr_flag::kHasCall;
    return always;
  }
  return context.expand(context.types.void_type, loc, {test}, Does::Leave,
                        [=](Emitter& e, Values in) { return e.leave_if(in[0], op), Value(); });
}

}  // namespace shale::hlsl
