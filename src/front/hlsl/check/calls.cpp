#include "front/hlsl/check/calls.h"

#include <algorithm>

#include "front/hlsl/builtins/inline_spirv.h"
#include "front/hlsl/builtins/ray_queries.h"
#include "front/hlsl/check/overloads.h"
#include "front/hlsl/interface/interpolants.h"

namespace shale::hlsl {
namespace {

using tree::Passing;

enum Visit : u8 { kNotVisited, kOnPath, kDone };

TypedExpr object_for(Context& context, Function& function, const TypedExpr& object, Loc loc) {
  const TypedExpr self = object.node != nullptr && object.type->is(Kind::Struct)
                             ? as_base(context, object, function.owner->type)
                             : TypedExpr();
  if (self.node == nullptr)
    context.fail(loc, "'{}' is not static, so it needs an object of the type '{}'", function.name,
                 name_of(function.owner->type));
  if (self.access != Access::Writable) return self;
  Expr& root = root_of(self);
  if (root.has(tree::expr_flag::kIsPlace))
    context.fail(loc, "a method cannot be called on this; copy it to a variable first");
  if (!root.is(ExprKind::Variable)) return self;
  root.variable->needs_memory = true;
  return self;
}

TypedExpr argument_for(Context& context, Function& function, u32 index, const TypedExpr& given) {
  const Parameter& parameter = function.inputs[index];
  if (parameter.has(modifier::kInterpolation)) pass_input(context, given, parameter);
  if (parameter.variable.passing == Passing::In) return convert(context, given, parameter.type);
  // A handle that cannot change is passed as a copy.
  if ((given.type->is_resource() || given.type->is(ObjectKind::RayQuery)) &&
      given.access != Access::Writable && parameter.has(modifier::kIn))
    return convert(context, given, parameter.type);
  if (parameter.has(modifier::kOut)) require_writable(context, given, function.name);
  Expr& root = root_of(given);
  if (root.is(ExprKind::Variable)) root.variable->needs_memory = true;
  if (parameter.has(modifier::kGroupShared) &&
      (given.type != parameter.type->plain || given.access == Access::Value))
    context.fail(given.loc, "a groupshared parameter takes groupshared memory of the type '{}'",
                 name_of(parameter.type));
  return converted_place(context, given, parameter.type->plain);
}

// Each use of a handle must be in the function that it comes from.
bool holds_handle(const Type* type) { return holds_resource(type) || holds_ray_query(type); }

}  // namespace

void list_parameters(Context& context, Function& function) {
  SmallVector<tree::Variable*> list;
  if (function.self != nullptr) list.push_back(function.self);
  function.must_inline = holds_handle(function.declared.type);
  context.resources.note_if_coherent(function.declared);
  for (Parameter& parameter : function.inputs) {
    list.push_back(&parameter.variable);
    function.must_inline =
        function.must_inline || holds_handle(parameter.type) || parameter.type->is(Kind::String);
  }
  function.parameters = context.arena.copy<tree::Variable*>(list);
  if (function.declared.attribute("noinline") != nullptr)
    function.control = raw(spv::FunctionControl::DontInline);
}

void take_definition(Context& context, Function& declaration, const Function& definition) {
  if (declaration.state != Function::Body::None)
    context.fail(definition.loc, "'{}' is already defined", definition.name);
  for (size_t i = 0; i < declaration.inputs.size(); ++i) {
    if (declaration.inputs[i].default_at != 0)
      definition.inputs[i].default_at = declaration.inputs[i].default_at;
  }
  const Declared old = std::exchange(declaration.declared, definition.declared);
  if (declaration.declared.attributes == nullptr) declaration.declared.attributes = old.attributes;
  if (declaration.declared.semantic.empty()) declaration.declared.semantic = old.semantic;
  declaration.inputs = definition.inputs;
  declaration.loc = definition.loc;
  declaration.scope = definition.scope;
  list_parameters(context, declaration);
}

TypedExpr make_call(Context& context, Function& function, const TypedExpr& object,
                    TypedExprs arguments, Loc loc) {
  TypedExprVector operands;
  if (function.declared.attribute("vk::ext_instruction") != nullptr) {
    for (u32 i = 0; i < arguments.size(); ++i)
      operands.push_back(convert(context, arguments[i], function.inputs[i].type));
    return call_instruction(context, context.current, context, function, operands, loc);
  }
  if (function.self != nullptr) operands.push_back(object_for(context, function, object, loc));
  for (u32 i = 0; i < arguments.size(); ++i)
    operands.push_back(argument_for(context, function, i, arguments[i]));
  const TypedExpr call = context.make(ExprKind::Call, function.declared.type->plain, loc, operands);
  call.node->function = &function;
  call.node->flags |= static_cast<u8>(Does::Leave);
  if (std::ranges::any_of(function.parameters, [](const tree::Variable* parameter) {
        return parameter->passing != Passing::In;
      }))
    context.calls_with_places.push_back(call.node);
  if (function.uses_waves || function.state != Function::Body::Checked) ++context.wave_uses;
  Function& caller = context.function != nullptr ? *context.function : context.initializer;
  auto* callee = context.arena.make<Function::Callee>();
  *callee = {&function, loc, std::exchange(caller.callees, callee)};
  const bool drops_object = function.self == nullptr && object.node != nullptr &&
                            object.node->has(tree::expr_flag::kHasEffects);
  return drops_object ? context.then(object, call) : call;
}

void check_calls(Context& context, Function& root,
                 const std::function<void(Function&)>& check_body) {
  std::vector<std::pair<Function*, Function::Callee*>> path{{&root, root.callees}};
  root.visit = kOnPath;
  while (!path.empty()) {
    auto& [caller, next] = path.back();
    if (next == nullptr) {
      caller->visit = kDone;
      path.pop_back();
      continue;
    }
    const Function::Callee call = *std::exchange(next, next->next);
    Function& callee = *call.function;
    if (callee.visit == kOnPath)
      context.diagnostics.error(call.loc, "'{}' calls itself, and shaders cannot recurse",
                                callee.name);
    if (callee.visit != kNotVisited) continue;
    check_body(callee);
    if (callee.state == Function::Body::None)
      context.diagnostics.error(call.loc, "'{}' is declared but never defined",
                                signature_of(callee));
    callee.visit = kOnPath;
    path.emplace_back(&callee, callee.callees);
  }
}

}  // namespace shale::hlsl
