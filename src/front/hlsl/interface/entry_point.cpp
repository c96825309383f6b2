#include "front/hlsl/interface/entry_point.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "front/hlsl/builtins/nodes.h"
#include "front/hlsl/check/expressions.h"
#include "front/hlsl/check/uniforms.h"
#include "front/hlsl/check/variables.h"
#include "front/hlsl/interface/execution_modes.h"
#include "front/hlsl/interface/stage_io.h"

namespace shale::hlsl {
namespace {

using namespace modifier;
using namespace stages;
using spv::StorageClass;

Value lower_read_input(Emitter& e, Values /*in*/) {
  return read_stage(e, *e.data<const StageTree*>());
}

Value lower_write_output(Emitter& e, Values in) {
  write_stage(e, *e.data<const StageTree*>(), in.size() > 1 ? in[1] : Value(), in[0]);
  return {};
}

Value lower_control_point(Emitter& e, Values /*in*/) {
  return e.load(e.lowering().built_in(spv::BuiltIn::InvocationId, ir::kUint));
}

// Only the Vulkan memory model needs to be told that this barrier orders the outputs.
Value lower_wait_for_control_points(Emitter& e, Values /*in*/) {
  const bool names_outputs = e.module.vulkan_memory_model;
  const Value group = e.uint(raw(spv::Scope::Workgroup));
  e.effect(Op::ControlBarrier,
           {group, names_outputs ? group : e.uint(raw(spv::Scope::Invocation)),
            e.barrier_semantics(names_outputs ? raw(spv::MemorySemantics::OutputMemory) : 0)});
  return {};
}

// Only a wrapper has these nodes, so their data may point into the Lowering that made the wrapper.
constexpr IntrinsicOp kReadInput{"T read_input()", Effects::Varies, lower_read_input};
constexpr IntrinsicOp kWriteOutput{"void write_output(T value, [uint control_point])",
                                   Effects::Writes, lower_write_output};
constexpr IntrinsicOp kControlPoint{"uint control_point()", Effects::Varies, lower_control_point};
constexpr IntrinsicOp kWaitForControlPoints{"void wait_for_control_points()", Effects::Writes,
                                            lower_wait_for_control_points};

class EntryWrapper {
 public:
  EntryWrapper(Lowering& lowering, const Entry& entry)
      : lowering_(lowering),
        exprs_(lowering.exprs),
        entry_(entry),
        loc_(entry.function->loc),
        inputs_(lowering, entry.stage, true),
        outputs_(lowering, entry.stage, false) {}

  WrappedEntry wrap(std::string_view name, tree::Function* initializer) {
    auto* wrapper = exprs_.arena.make<tree::Function>();
    wrapper->name = name;
    wrapper->loc = loc_;
    wrapper->body = make_body(initializer);

    ir::Module& module = lowering_.module;
    ir::EntryInterface interface;
    interface.function_name = entry_.function->name;
    if (const Attribute* given = entry_.function->declared.attribute("rootsignature"))
      interface.root_signature = exprs_.string_in(*given);
    interface.inputs = inputs_.declare_variables();
    interface.outputs = outputs_.declare_variables();
    module.interface->entry_points.push_back(std::move(interface));
    ir::EntryPoint made{info(entry_.stage).model, name, size32(module.entry_points), {}, {}};
    add_execution_modes(lowering_, entry_, inputs_, outputs_, made);
    module.entry_points.push_back(std::move(made));
    return {wrapper, std::move(mesh_outputs_)};
  }

 private:
  // The locals that stand for `out` parameters, to be written to the outputs after the call.
  using Writes = std::vector<std::pair<const StageTree*, TypedExpr>>;

  Stmt* make_body(tree::Function* initializer) {
    tree::StmtList body;
    // Accesses to rasterizer-ordered views are ordered by making the whole shader a critical
    // section.
    const bool interlocks = in(kFrag) && lowering_.shader.interface.resources.uses_ordered_views;
    if (interlocks) body.append(effect(Op::BeginInvocationInterlockEXT));
    if (initializer != nullptr)
      body.append(exprs_.evaluate(call(*initializer, exprs_.types.void_type, {})));
    const u32 control_points =
        in(kTesc) ? exprs_.number_in(required_attribute(exprs_, entry_, "outputcontrolpoints")) : 0;
    if (in(kTesc) && control_points == 0)
      exprs_.fail({loc_, DiagnosticId::Target}, "Vulkan needs at least one output control point");
    add_call(*entry_.function, control_points, body);
    if (in(kTesc)) add_patch_constants(body);
    if (interlocks) body.append(effect(Op::EndInvocationInterlockEXT));
    // HLSL lets an amplification shader end without DispatchMesh, which then dispatches nothing.
    if (in(kTask))
      body.append(effect(Op::EmitMeshTasksEXT, {exprs_.uint(0), exprs_.uint(0), exprs_.uint(0)}));
    return body.first;
  }

  bool in(u16 stage_mask) const { return (of(entry_.stage) & stage_mask) != 0; }
  Stmt* effect(Op op, TypedExprs operands = {}) {
    return exprs_.evaluate(exprs_.operation(op, exprs_.types.void_type, loc_, operands));
  }

  TypedExpr call(tree::Function& function, const Type* result, TypedExprs arguments) {
    const TypedExpr term = exprs_.make(ExprKind::Call, result->plain, function.loc, arguments);
    term.node->function = &function;
    term.node->flags |= static_cast<u8>(Effects::MayExit);
    lowering_.entry_calls.push_back(term.node);
    return term;
  }

  StageTree& declare(Signature& signature, const Declared& declared, const Type* type, u32 vertices,
                     std::optional<u32> stream = {}) {
    StageTree& tree = make_stage_tree(lowering_, declared, type, vertices);
    signature.add(tree, stream);
    return tree;
  }

  TypedExpr read(const StageTree& tree, const Type* type) {
    return intrinsic_node(exprs_, kReadInput, type->plain, tree.declared->loc, {}, &tree);
  }

  TypedExpr control_point() {
    return intrinsic_node(exprs_, kControlPoint, exprs_.types.uint, loc_, {});
  }

  Stmt* write(const StageTree& tree, const TypedExpr& value) {
    TypedExprVector operands{value};
    if (tree.vertices != 0) operands.push_back(control_point());
    return exprs_.evaluate(intrinsic_node(exprs_, kWriteOutput, exprs_.types.void_type,
                                          tree.declared->loc, operands, &tree));
  }

  // Makes the argument for a payload, hit attributes or a mesh output. Payloads and mesh outputs
  // are passed by reference, because the shader may end before the function returns.
  TypedExpr global_argument(const Parameter& parameter, StorageClass storage) {
    if (holds_object(parameter.type))
      exprs_.fail(parameter.loc, "this parameter cannot hold objects, as '{}' does",
                  name_of(parameter.type));
    auto* variable = exprs_.arena.make<tree::Variable>();
    describe(exprs_, parameter, *variable);
    variable->is_global = true;
    variable->value =
        exprs_.module
            .add_variable(exprs_.module.types.pointer(storage, variable->type), variable->name)
            .value;
    if (storage != StorageClass::HitAttributeKHR)
      lowering_.by_reference.add_parameter(parameter.variable);
    return exprs_.variable(variable, parameter.type, parameter.loc, Access::Writable);
  }

  TypedExpr ray_argument(const Parameter& parameter, size_t position) {
    const size_t count = in(kRahit | kRchit) ? 2 : in(kRmiss | kRcall) ? 1 : 0;
    if (position >= count || parameter.has(kOut) != (position == 0)) {
      exprs_.fail(parameter.loc, "a {} shader takes {}", info(entry_.stage).description,
                  count == 0   ? "no parameters"
                  : count == 1 ? "one inout parameter"
                               : "an inout payload, and then the attributes");
    }
    return global_argument(parameter, position == 1 ? StorageClass::HitAttributeKHR
                                      : in(kRcall)  ? StorageClass::IncomingCallableDataKHR
                                                    : StorageClass::IncomingRayPayloadKHR);
  }

  TypedExpr mesh_output_argument(const Parameter& parameter) {
    if (!in(kMesh))
      exprs_.fail(parameter.loc, "only a mesh shader has vertices, indices and primitives");
    const Type* type = parameter.type->plain;
    if (!parameter.has(kOut) || parameter.has(kIn) || !type->is(Kind::Array) ||
        type->element->is(Kind::Array))
      exprs_.fail(parameter.loc,
                  "vertices, indices and primitives are 'out' arrays of one dimension");
    StageTree& tree = make_stage_tree(lowering_, parameter, type->element, type->length());
    parameter.has(kIndices) ? add_mesh_indices(parameter, tree) : outputs_.add(tree);
    const TypedExpr placeholder = global_argument(parameter, StorageClass::Workgroup);
    mesh_outputs_.push_back({placeholder.node->variable->value, &tree});
    return placeholder;
  }

  void add_mesh_indices(const Parameter& parameter, StageTree& tree) {
    if (!tree.type->is_numeric() || !is_integer(tree.type->base) || tree.type->size() > 3)
      exprs_.fail({parameter.loc, DiagnosticId::TypeMismatch},
                  "indices are an array of uint2 or uint3");
    outputs_.add_mesh_indices(tree);
  }

  // The value of a stream argument is its index in `Lowering::streams`.
  TypedExpr stream_argument(const Parameter& parameter) {
    if (!in(kGeom) || !parameter.has(kOut))
      exprs_.fail(parameter.loc, "a stream is an inout parameter of a geometry shader");
    const u32 number = size32(lowering_.streams);
    const bool has_several =
        std::ranges::count_if(entry_.function->inputs, [](const Parameter& each) {
          return each.type->is(ObjectKind::Stream);
        }) > 1;
    StageTree& tree = declare(outputs_, parameter, parameter.type->element, 0,
                              has_several ? std::optional(number) : std::nullopt);
    tree.stream = parameter.type;
    lowering_.streams.push_back(&tree);
    return exprs_.uint(number);
  }

  // The patch constant function shares its patches with the hull shader's main function.
  TypedExpr patch_argument(const Parameter& parameter, bool for_constants) {
    const Type* type = parameter.type;
    const bool is_output = type->is(ObjectKind::OutputPatch);
    if (is_output ? !in(kTese) && !for_constants : !in(kTesc))
      exprs_.fail(parameter.loc, "this function cannot take '{}'", name_of(type));
    const StageTree*& tree = is_output && for_constants ? output_patch_ : input_patch_;
    if (tree == nullptr && !(is_output && for_constants))
      tree = &declare(inputs_, parameter, type->element, type->length());
    if (tree == nullptr || tree->type != type->element->plain || tree->vertices != type->length())
      exprs_.fail(parameter.loc, "'{}' is not the patch that '{}' {}", name_of(type),
                  entry_.function->name, is_output ? "gives" : "takes");
    return read(*tree, type);
  }

  // Makes the argument for an ordinary input or output.
  TypedExpr varying_argument(const Parameter& parameter, Writes& writes, u32 vertices,
                             tree::StmtList& out) {
    const Type* type = parameter.type->plain;
    if (parameter.has(kPrimitiveKind)) {
      if (!in(kGeom) || !type->is(Kind::Array) || parameter.has(kOut))
        exprs_.fail(parameter.loc, "a primitive is an input array of a geometry shader");
      return read(declare(inputs_, parameter, type->element, type->length()), type);
    }
    const TypedExpr input = parameter.has(kIn) || !parameter.has(kOut)
                                ? read(declare(inputs_, parameter, type, 0), type)
                                : TypedExpr();
    if (!parameter.has(kOut)) return input;
    if (in(kMesh | kGeom))
      exprs_.fail(parameter.loc, "a {} shader cannot have such an output",
                  info(entry_.stage).description);
    const TypedExpr local = new_local(exprs_, type, input, parameter.loc, out);
    local.node->variable->needs_memory = true;
    const StageTree& tree = declare(outputs_, parameter, type, vertices);
    local.node->variable->precise = parameter.has(kPrecise);
    writes.emplace_back(&tree, local);
    return local;
  }

  // A `uniform` parameter that is a resource is declared like a global.
  TypedExpr resource_argument(Declared parameter) {
    parameter.modifiers &= ~kIn;
    if (parameter.has(kOut))
      exprs_.fail(parameter.loc, "the resource '{}' cannot be an output of an entry point",
                  exprs_.text(parameter.name));
    const TypedExpr handle = make_uniform(exprs_, parameter, nullptr);
    lowering_.resource_variables.declare_new();
    return handle;
  }

  TypedExpr argument_for(const Function& function, const Parameter& parameter, u32 vertices,
                         Writes& writes, tree::StmtList& out) {
    if (parameter.has(kMeshOutput)) return mesh_output_argument(parameter);
    const Type* type = parameter.type;
    const auto is_alike = [&](const Parameter& other) {
      return other.type->object == type->object;
    };
    if (type->is_patch() && std::ranges::count_if(function.inputs, is_alike) > 1)
      exprs_.fail(parameter.loc, "a function takes only one {}", type->object->name);
    if (parameter.has(kPayload) && !in(kMesh))
      exprs_.fail(parameter.loc, "only a mesh shader takes a payload");

    if (type->without_arrays()->is_resource()) return resource_argument(parameter);
    if (in(kRay))
      return ray_argument(parameter, static_cast<size_t>(&parameter - function.inputs.data()));
    if (parameter.has(kPayload))
      return global_argument(parameter, StorageClass::TaskPayloadWorkgroupEXT);
    if (type->is(ObjectKind::Stream)) return stream_argument(parameter);
    if (type->is_patch()) return patch_argument(parameter, &function == entry_.patch_function);
    return varying_argument(parameter, writes, vertices, out);
  }

  // Reads the inputs, calls `function` and writes the outputs. `vertices` is the number of output
  // control points for a hull shader's main function, and 0 for any other function.
  void add_call(Function& function, u32 vertices, tree::StmtList& out) {
    const Type* type = function.declared.type;
    if (!type->is(Kind::Void) && in(kWorkgroup | kRay | kGeom))
      exprs_.fail(function.loc, "a {} shader returns void", info(entry_.stage).description);
    const StageTree* result =
        type->is(Kind::Void) ? nullptr : &declare(outputs_, function.declared, type, vertices);
    if (vertices != 0) output_patch_ = result;
    TypedExprVector arguments;
    Writes writes;
    for (const Parameter& parameter : function.inputs) {
      arguments.push_back(argument_for(function, parameter, vertices, writes, out));
      lowering_.entry_parameters.push_back(&parameter.variable);
    }
    const TypedExpr called = call(function, type, arguments);
    out.append(result != nullptr ? write(*result, called) : exprs_.evaluate(called));
    for (const auto& [tree, local] : writes) out.append(write(*tree, local));
  }

  // The first invocation calls the patch constant function, once all control points are written.
  void add_patch_constants(tree::StmtList& out) {
    out.append(exprs_.evaluate(
        intrinsic_node(exprs_, kWaitForControlPoints, exprs_.types.void_type, loc_, {})));
    const TypedExpr point = control_point();
    out.append(
        exprs_.statement(StmtKind::If, loc_,
                         binary(exprs_, pp::TokenKind::Equal, point, exprs_.uint(0), loc_).node));
    tree::StmtList once;
    add_call(*entry_.patch_function, 0, once);
    out.last->body = once.first;
  }

  Lowering& lowering_;
  ExprFactory& exprs_;
  const Entry& entry_;
  Loc loc_;
  Signature inputs_, outputs_;
  std::vector<MeshOutput> mesh_outputs_;
  const StageTree* input_patch_ = nullptr;
  const StageTree* output_patch_ = nullptr;
};

}  // namespace

WrappedEntry wrap_entry(Lowering& lowering, const Entry& entry, std::string_view name,
                        tree::Function* initializer) {
  return EntryWrapper(lowering, entry).wrap(name, initializer);
}

}  // namespace shale::hlsl
