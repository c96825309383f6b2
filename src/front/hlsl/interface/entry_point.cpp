#include "front/hlsl/interface/entry_point.h"

#include <algorithm>

#include "front/hlsl/check/expressions.h"
#include "front/hlsl/check/variables.h"
#include "front/hlsl/interface/stage_io.h"

namespace shale::hlsl {
namespace {

using namespace modifier;
using namespace stages;
using spv::StorageClass;

class Wrapper {
 public:
  Wrapper(Context& context, const Entry& entry, std::vector<MeshOutput>& mesh_outputs)
      : context_(context),
        entry_(entry),
        mesh_outputs_(mesh_outputs),
        loc_(entry.function->loc),
        inputs_(context, entry.stage, true),
        outputs_(context, entry.stage, false) {}

  Function& wrap(ir::EntryPoint& made) {
    tree::StmtList body;
    const bool interlocks = in(kFrag) && context_.resources.uses_ordered_views;
    if (interlocks) body.append(effect(Op::BeginInvocationInterlockEXT));
    if (context_.initializer.body != nullptr)
      body.append(context_.evaluate(call(context_.initializer, {})));
    const u32 control_points =
        in(kTesc) ? context_.number_in(required_attribute(context_, entry_, "outputcontrolpoints"))
                  : 0;
    if (in(kTesc) && control_points == 0)
      context_.fail(loc_, "Vulkan needs at least one output control point");
    add_call(*entry_.function, control_points, body);
    if (in(kTesc)) add_patch_constants(body);
    if (interlocks) body.append(effect(Op::EndInvocationInterlockEXT));
    // An amplification shader may end without dispatching, but a task shader may not.
    if (in(kTask))
      body.append(
          effect(Op::EmitMeshTasksEXT, {context_.uint(0), context_.uint(0), context_.uint(0)}));
    inputs_.finish(made);
    outputs_.finish(made);
    add_execution_modes(context_, entry_, inputs_, outputs_, made);
    Function& wrapper = *context_.arena.make<Function>();
    wrapper.name = made.name;
    wrapper.loc = loc_;
    wrapper.body = body.first;
    return wrapper;
  }

 private:
  using Writes = std::vector<std::pair<const StageTree*, TypedExpr>>;

  bool in(u16 stage_mask) const { return (of(entry_.stage) & stage_mask) != 0; }
  Stmt* effect(Op op, TypedExprs operands = {}) {
    return context_.evaluate(context_.operation(op, context_.types.void_type, loc_, operands));
  }

  TypedExpr call(Function& function, TypedExprs arguments) {
    const TypedExpr term =
        context_.make(ExprKind::Call, function.declared.type->plain, function.loc, arguments);
    term.node->function = &function;
    term.node->flags |= static_cast<u8>(Does::Leave);
    context_.calls_with_places.push_back(term.node);
    return term;
  }

  StageTree& declare(Signature& signature, const Declared& declared, const Type* type, u32 vertices,
                     std::optional<u32> stream = {}) {
    StageTree& tree = grow_stage_tree(context_, declared, type, vertices);
    signature.add(tree, stream);
    return tree;
  }

  TypedExpr read(const StageTree& tree, const Type* type) {
    return context_.expand(type->plain, tree.declared->loc, {}, Does::Vary,
                           [&tree](Emitter& e, Values) { return read_stage(e, tree); });
  }

  TypedExpr control_point() {
    return context_.expand(context_.types.uint, loc_, {}, Does::Vary, [](Emitter& e, Values) {
      return e.load(e.context.built_in(spv::BuiltIn::InvocationId, ir::kUint));
    });
  }

  Stmt* write(const StageTree& tree, const TypedExpr& value) {
    TypedExprVector operands{value};
    if (tree.vertices != 0) operands.push_back(control_point());
    return context_.evaluate(context_.expand(
        context_.types.void_type, tree.declared->loc, operands, Does::Write,
        [&tree](Emitter& e, Values in) {
          return write_stage(e, tree, in.size() > 1 ? in[1] : Value(), in[0]), Value();
        }));
  }

  // The parameter is the variable itself, since the shader may end before it returns.
  TypedExpr shared_variable(Parameter& parameter, StorageClass storage) {
    if (holds_object(parameter.type))
      context_.fail(parameter.loc, "this parameter cannot hold objects, as '{}' does",
                    name_of(parameter.type));
    auto* variable = context_.arena.make<tree::Variable>();
    describe(context_, parameter, *variable);
    variable->is_global = true;
    variable->value =
        context_.module
            .add_variable(context_.module.types.pointer(storage, variable->type), variable->name)
            .value;
    if (storage != StorageClass::HitAttributeKHR)
      parameter.variable.passing = tree::Passing::Reference;
    return context_.variable(variable, parameter.type, parameter.loc, Access::Writable);
  }

  TypedExpr ray_argument(Parameter& parameter, size_t position) {
    const size_t count = in(kRahit | kRchit) ? 2 : in(kRmiss | kRcall) ? 1 : 0;
    if (position >= count || parameter.has(kOut) != (position == 0)) {
      context_.fail(parameter.loc, "a {} shader takes {}", info(entry_.stage).description,
                    count == 0   ? "no parameters"
                    : count == 1 ? "one inout parameter"
                                 : "an inout payload, and then the attributes");
    }
    return shared_variable(parameter, position == 1 ? StorageClass::HitAttributeKHR
                                      : in(kRcall)  ? StorageClass::IncomingCallableDataKHR
                                                    : StorageClass::IncomingRayPayloadKHR);
  }

  TypedExpr mesh_output_argument(Parameter& parameter) {
    if (!in(kMesh))
      context_.fail(parameter.loc, "only a mesh shader has vertices, indices and primitives");
    const Type* type = parameter.type->plain;
    if (!parameter.has(kOut) || parameter.has(kIn) || !type->is(Kind::Array) ||
        type->element->is(Kind::Array))
      context_.fail(parameter.loc,
                    "vertices, indices and primitives are 'out' arrays of one dimension");
    StageTree& tree = grow_stage_tree(context_, parameter, type->element, type->length());
    parameter.has(kIndices) ? add_mesh_indices(parameter, tree) : outputs_.add(tree);
    const TypedExpr placeholder = shared_variable(parameter, StorageClass::Workgroup);
    mesh_outputs_.push_back({placeholder.node->variable->value, &tree});
    return placeholder;
  }

  void add_mesh_indices(const Parameter& parameter, StageTree& tree) {
    if (!tree.type->is_numeric() || !is_integer(tree.type->base) || tree.type->size() > 3)
      context_.fail(parameter.loc, "indices are an array of uint2 or uint3");
    constexpr spv::BuiltIn kKinds[] = {spv::BuiltIn::PrimitivePointIndicesEXT,
                                       spv::BuiltIn::PrimitiveLineIndicesEXT,
                                       spv::BuiltIn::PrimitiveTriangleIndicesEXT};
    outputs_.add_mesh_indices(tree, kKinds[tree.type->size() - 1]);
  }

  // A stream's value is its number.
  TypedExpr stream_argument(const Parameter& parameter) {
    if (!in(kGeom) || !parameter.has(kOut))
      context_.fail(parameter.loc, "a stream is an inout parameter of a geometry shader");
    const u32 number = size32(context_.streams);
    const bool has_several =
        std::ranges::count_if(entry_.function->inputs, [](const Parameter& each) {
          return each.type->is(ObjectKind::Stream);
        }) > 1;
    StageTree& tree = declare(outputs_, parameter, parameter.type->element, 0,
                              has_several ? std::optional(number) : std::nullopt);
    tree.stream = parameter.type;
    context_.streams.push_back(&tree);
    return context_.uint(number);
  }

  TypedExpr patch_argument(const Parameter& parameter, bool for_constants) {
    const Type* type = parameter.type;
    const bool is_output = type->is(ObjectKind::OutputPatch);
    if (is_output ? !in(kTese) && !for_constants : !in(kTesc))
      context_.fail(parameter.loc, "this function cannot take '{}'", name_of(type));
    const StageTree*& tree = is_output && for_constants ? output_patch_ : input_patch_;
    if (tree == nullptr && !(is_output && for_constants))
      tree = &declare(inputs_, parameter, type->element, type->length());
    if (tree == nullptr || tree->type != type->element->plain || tree->vertices != type->length())
      context_.fail(parameter.loc, "'{}' is not the patch that '{}' {}", name_of(type),
                    entry_.function->name, is_output ? "gives" : "takes");
    return read(*tree, type);
  }

  TypedExpr varying_argument(const Parameter& parameter, Writes& writes, u32 vertices,
                             tree::StmtList& out) {
    const Type* type = parameter.type->plain;
    if (parameter.has(kPrimitiveKind)) {
      if (!in(kGeom) || !type->is(Kind::Array) || parameter.has(kOut))
        context_.fail(parameter.loc, "a primitive is an input array of a geometry shader");
      return read(declare(inputs_, parameter, type->element, type->length()), type);
    }
    const TypedExpr input = parameter.has(kIn) || !parameter.has(kOut)
                                ? read(declare(inputs_, parameter, type, 0), type)
                                : TypedExpr();
    if (!parameter.has(kOut)) return input;
    if (in(kMesh | kGeom))
      context_.fail(parameter.loc, "a {} shader cannot have such an output",
                    info(entry_.stage).description);
    const TypedExpr local = new_local(context_, type, input, parameter.loc, out);
    local.node->variable->needs_memory = true;
    const StageTree& tree = declare(outputs_, parameter, type, vertices);
    local.node->variable->precise = parameter.has(kPrecise);
    writes.emplace_back(&tree, local);
    return local;
  }

  // `vertices` is how many of each output there are, or 0.
  void add_call(Function& function, u32 vertices, tree::StmtList& out) {
    const Type* type = function.declared.type;
    if (!type->is(Kind::Void) && in(kWorkgroup | kRay | kGeom))
      context_.fail(function.loc, "a {} shader returns void", info(entry_.stage).description);
    const StageTree* result =
        type->is(Kind::Void) ? nullptr : &declare(outputs_, function.declared, type, vertices);
    if (vertices != 0) output_patch_ = result;
    TypedExprVector arguments;
    Writes writes;
    for (Parameter& parameter : function.inputs) {
      if (parameter.has(kMeshOutput)) {
        arguments.push_back(mesh_output_argument(parameter));
        continue;
      }
      const auto is_alike = [&](const Parameter& other) {
        return other.type->object == parameter.type->object;
      };
      if (parameter.type->is_patch() && std::ranges::count_if(function.inputs, is_alike) > 1)
        context_.fail(parameter.loc, "a function takes only one {}", parameter.type->object->name);
      if (parameter.has(kPayload) && !in(kMesh))
        context_.fail(parameter.loc, "only a mesh shader takes a payload");
      arguments.push_back(
          parameter.type->without_arrays()->is_resource()
              ? VariableChecker(context_, context_.symbols, context_.current, context_.shader)
                    .make_global(without_direction(parameter), {}, nullptr)
          : in(kRay) ? ray_argument(parameter, arguments.size())
          : parameter.has(kPayload)
              ? shared_variable(parameter, StorageClass::TaskPayloadWorkgroupEXT)
          : parameter.type->is(ObjectKind::Stream) ? stream_argument(parameter)
          : parameter.type->is_patch()
              ? patch_argument(parameter, &function == entry_.patch_function)
              : varying_argument(parameter, writes, vertices, out));
    }
    const TypedExpr called = call(function, arguments);
    out.append(result != nullptr ? write(*result, called) : context_.evaluate(called));
    for (const auto& [tree, local] : writes) out.append(write(*tree, local));
  }

  static Declared without_direction(Declared declared) {
    declared.modifiers &= ~kIn;
    return declared;
  }

  // They are worked out once for a patch, after all its control points.
  void add_patch_constants(tree::StmtList& out) {
    out.append(context_.evaluate(
        context_.expand(context_.types.void_type, loc_, {}, Does::Write, [](Emitter& e, Values) {
          // Only the Vulkan memory model needs to be told that this orders the outputs.
          const bool names_outputs = e.module.vulkan_memory_model;
          const Value group = e.uint(raw(spv::Scope::Workgroup));
          e.effect(
              Op::ControlBarrier,
              {group, names_outputs ? group : e.uint(raw(spv::Scope::Invocation)),
               e.barrier_semantics(names_outputs ? raw(spv::MemorySemantics::OutputMemory) : 0)});
          return Value();
        })));
    out.append(context_.statement(
        StmtKind::If, loc_,
        binary(context_, pp::TokenKind::Equal, control_point(), context_.uint(0), loc_).node));
    tree::StmtList once;
    add_call(*entry_.patch_function, 0, once);
    out.last->body = once.first;
  }

  Context& context_;
  const Entry& entry_;
  std::vector<MeshOutput>& mesh_outputs_;
  Loc loc_;
  Signature inputs_, outputs_;
  const StageTree* input_patch_ = nullptr;
  const StageTree* output_patch_ = nullptr;
};

}  // namespace

Function& wrap_entry(Context& context, const Entry& entry, ir::EntryPoint& made,
                     std::vector<MeshOutput>& mesh_outputs) {
  return Wrapper(context, entry, mesh_outputs).wrap(made);
}

}  // namespace shale::hlsl
