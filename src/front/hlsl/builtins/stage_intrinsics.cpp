// The intrinsics and methods that belong to one stage, and those that fit nowhere else.
#include "front/hlsl/builtins/emit/stages.h"
#include "front/hlsl/builtins/tables.h"
#include "front/hlsl/check/current_function.h"
#include "front/hlsl/interface/interpolants.h"
#include "front/hlsl/interface/shader_interface.h"

namespace shale::hlsl {
namespace {

// In Direct3D a discarded pixel continues as a helper lane. DXC does the same only if the target is
// known to support demotion, and otherwise terminates the invocation.
Op discard_instruction(const Options& options) {
  return options.discard_demotes ? Op::DemoteToHelperInvocation : Op::Kill;
}

TypedExpr check_clip(const Call& call) {
  ExprFactory& exprs = call.exprs;
  const TypedExpr value = convert_arguments(call)[0];
  const TypedExpr is_negative[] = {
      binary(exprs, pp::TokenKind::Less, value, exprs.integer(0, exprs.types.integer), call.loc)};
  Call any = call;
  any.row = find_intrinsic("any", false);
  any.arguments = is_negative;
  return node_for(call, exprs.types.void_type, {any.row->check(any)},
                  discard_instruction(exprs.options));
}

TypedExpr check_non_uniform(const Call& call) {
  return mark_non_uniform(call.exprs, convert_arguments(call)[0], call.loc);
}

// The instruction is pure, but what a residency code means is up to the driver, so it never folds.
TypedExpr check_residency(const Call& call) {
  const TypedExpr resident = check_instruction(call);
  resident.node->flags |= tree::expr_flag::kVaries;
  return resident;
}

// The first two operands of RawExtended, for instruction 1 of an extended instruction set.
TypedExprVector first_instruction_of(const Call& call, std::string_view set) {
  ExprFactory& exprs = call.exprs;
  return {exprs.constant(exprs.module.string(set), exprs.types.string, call.loc),
          exprs.constant(Value::literal(1), exprs.types.uint, call.loc)};
}

TypedExpr check_printf(const Call& call) {
  ExprFactory& exprs = call.exprs;
  if (!call.arguments[0].type->is(Kind::String))
    exprs.fail({call.arguments[0].loc, DiagnosticId::TypeMismatch},
               "'printf' starts with a string");
  TypedExprVector operands = first_instruction_of(call, "NonSemantic.DebugPrintf");
  for (const TypedExpr& argument : call.arguments) {
    if (argument.type->has_rows())
      exprs.fail({argument.loc, DiagnosticId::TypeMismatch},
                 "only scalars and vectors can be printed");
    operands.push_back(argument.type->is(Kind::String)
                           ? argument
                           : concrete(exprs, arithmetic(exprs, argument, "printf")));
  }
  return exprs.operation(Op::RawExtended, exprs.types.void_type, call.loc, operands);
}

TypedExpr check_debug_break(const Call& call) {
  return call.exprs.operation(Op::RawExtended, call.exprs.types.void_type, call.loc,
                              first_instruction_of(call, "NonSemantic.DebugBreak"));
}

TypedExpr check_not_in_vulkan(const Call& call) {
  return refused_if_reached(call, result_type(call),
                            formatted("Vulkan has nothing that does what '{}' does", call.name));
}

// Gives the variable if `node` is a whole groupshared variable, and null otherwise.
tree::Variable* group_shared_variable(const ir::Module& module, const Expr& node) {
  if (!node.is(ExprKind::Variable) || !node.variable->value) return nullptr;
  return module.types[module[node.variable->value].type].storage() == spv::StorageClass::Workgroup
             ? node.variable
             : nullptr;
}

constexpr IntrinsicOp kWaitForGroup{"void wait_for_group()", Effects::Writes, emit::wait_for_group};

// A groupshared variable becomes the task payload itself. Anything else is copied to the payload.
TypedExpr check_dispatch_mesh(const Call& call) {
  ExprFactory& exprs = call.exprs;
  TypedExprVector operands = convert_arguments(call);
  TypedExpr& payload = operands.back();
  if (Function* function = call.function.get()) function->dispatches_mesh = true;
  tree::Variable* shared = group_shared_variable(exprs.module, *payload.node);
  const Expr& root = root_of(payload);
  if (shared != nullptr) {
    call.interface.task_payloads.push_back(shared);
    payload = exprs.address_of(payload);
  } else if (root.is(ExprKind::Dereference) ||
             (root.is(ExprKind::Variable) &&
              (root.variable->is_global || root.variable->passing != tree::Passing::In))) {
    // The value may be in shared memory that other threads are still writing.
    payload = exprs.then(intrinsic_node(exprs, kWaitForGroup, exprs.types.void_type, call.loc, {}),
                         payload);
  }
  return node_for(call, exprs.types.void_type, operands, shared != nullptr);
}

TypedExpr check_stream_method(const Call& call) {
  TypedExprVector operands{call.object};
  operands.append(convert_arguments(call));
  return node_for(call, call.exprs.types.void_type, operands);
}

constexpr Intrinsic evaluation(std::string_view signature, Op op) {
  return {signature, Effects::Varies, evaluate_attribute, nullptr, op};
}

constexpr Intrinsic not_in_vulkan(std::string_view signature) {
  return {signature, Effects::Writes, check_not_in_vulkan};
}

constexpr Intrinsic kStageRows[] = {
    {"void clip(floatingNxM x)", Effects::MayExit, check_clip, emit::discard_if},
    {"bool IsHelperLane()", Effects::Varies, check_instruction, nullptr, Op::IsHelperInvocationEXT},
    {"anyNxM NonUniformResourceIndex(anyNxM index)", Effects::Varies, check_non_uniform},
    {"bool CheckAccessFullyMapped(uint status)", Effects::Varies, check_residency, nullptr,
     Op::ImageSparseTexelsResident},
    {"numberNxM GetAttributeAtVertex(numberNxM input, uint vertex)", Effects::Varies,
     attribute_at_vertex},
    evaluation("realNxM EvaluateAttributeCentroid(realNxM input)", Op::GlslInterpolateAtCentroid),
    evaluation("realNxM EvaluateAttributeAtSample(realNxM input, uint sample)",
               Op::GlslInterpolateAtSample),
    evaluation("realNxM EvaluateAttributeSnapped(realNxM input, int2 offset)",
               Op::GlslInterpolateAtOffset),
    {"void SetMeshOutputCounts(uint vertices, uint primitives)", Effects::Writes, check_instruction,
     nullptr, Op::SetMeshOutputsEXT},
    {"void DispatchMesh(uint x, uint y, uint z, T payload)", Effects::MayExit, check_dispatch_mesh,
     emit::dispatch_mesh},
    {"void printf(string format, ...)", Effects::Writes, check_printf},
    {"void DebugBreak()", Effects::Writes, check_debug_break},
    not_in_vulkan("void abort(...)"),
    not_in_vulkan("uint GetRenderTargetSampleCount()"),
    not_in_vulkan("float2 GetRenderTargetSamplePosition(int sample)"),
    {},
};

constexpr Intrinsic kStreamRows[] = {
    {"void Append(Element vertex)", Effects::Writes, check_stream_method, emit::write_to_stream},
    {"void RestartStrip()", Effects::Writes, check_stream_method, emit::write_to_stream},
    {},
};

}  // namespace

constexpr IntrinsicTable kStageFunctions = table_of<kStageRows>();
constexpr IntrinsicTable kStreamMethods = table_of<kStreamRows>();

TypedExpr discard(ExprFactory& exprs, Loc loc) {
  const TypedExpr always =
      exprs.operation(discard_instruction(exprs.options), exprs.types.void_type, loc, {});
  always.node->flags |= tree::expr_flag::kHasCall;
  return always;
}

}  // namespace shale::hlsl
