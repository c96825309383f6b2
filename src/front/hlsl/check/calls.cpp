#include "front/hlsl/check/calls.h"

#include <algorithm>
#include <compare>
#include <optional>
#include <string>

#include "front/common/overloads.h"
#include "front/hlsl/builtins/inline_spirv.h"
#include "front/hlsl/builtins/intrinsics.h"
#include "front/hlsl/builtins/nodes.h"
#include "front/hlsl/builtins/operator_ops.h"
#include "front/hlsl/check/deduction.h"
#include "front/hlsl/check/expressions.h"
#include "front/hlsl/check/functions.h"
#include "front/hlsl/check/overloads.h"
#include "front/hlsl/interface/interpolants.h"

namespace shale::hlsl {
namespace {

struct OverloadRank {
  auto operator<=>(const OverloadRank&) const = default;

  CallCost cost;
  // Between equal costs, a plain function beats a template, and a template beats a less specific
  // one. After that, a method's `const` should match its object's.
  int generality = 0;
  bool differs_in_const = false;
};

OverloadRank rank_of(const CallCost& cost, const Function& function, const Symbol& symbol,
                     const TypedExpr& object) {
  constexpr int kPlainFunction = 1 << 28;  // above any specificity
  return {cost,
          -(symbol.is == Symbol::Is::Template ? specificity(*symbol.generic) : kPlainFunction),
          function.is_const != (object.access == Access::ReadOnly)};
}

// Whether some argument is a number of another scalar type or size than its parameter. Such a call
// always has a cost, and this test is much cheaper than computing it.
bool converts_a_number(const Function& function, TypedExprs arguments) {
  for (size_t i = 0; i < std::min(arguments.size(), function.inputs.size()); ++i) {
    const Type *given = arguments[i].type, *wanted = function.inputs[i].type->plain;
    if (given->is_numeric() && wanted->is_numeric() &&
        (given->base != wanted->base || given->size() != wanted->size()))
      return true;
  }
  return false;
}

// Whether `a` and `b` are instances of two declarations of the same template.
bool are_redeclarations(const Function& a, const Function& b) {
  return a.generic != nullptr && b.generic != nullptr && a.generic->home == b.generic->home &&
         !(a.generic->is_defined && b.generic->is_defined) &&
         a.generic->patterns == b.generic->patterns &&
         std::ranges::equal(a.template_arguments, b.template_arguments) &&
         have_same_signature(a, b);
}

// Chooses among the functions that share the best rank, and sets `is_ambiguous` unless they are
// redeclarations of one template. Gives null if `tied` is empty.
Function* break_tie(List<Function*> tied, bool& is_ambiguous) {
  Function* best = nullptr;
  for (Function* function : tied) {
    if (function == best) continue;
    if (best != nullptr && are_redeclarations(*best, *function)) {
      // The first declaration has the default arguments.
      if (function->generic->start < best->generic->start) best = function;
      continue;
    }
    is_ambiguous = best != nullptr;
    best = function;
  }
  return best;
}

[[noreturn]] void fail_to_resolve(Reporter& reporter, const Call& call, Loc last,
                                  const OverloadLists& candidates, bool is_ambiguous) {
  if (reporter.is_in_trial()) throw Abandoned{};
  std::string given;
  for (const TypedExpr& argument : call.arguments)
    given += (given.empty() ? "" : ", ") + name_of(argument.type);
  Diagnostics& diagnostics = reporter.diagnostics;
  diagnostics.error({call.loc, DiagnosticId::NoMatchingCall, {call.loc, last}}, "{} '{}' {} ({})",
                    is_ambiguous ? "more than one" : "no", call.name,
                    is_ambiguous ? "fits" : "takes", given);
  constexpr u32 kMostNotes = 8;
  u32 shown = 0;
  for (const Symbol* first : candidates) {
    for (const Symbol* symbol = first; symbol != nullptr && ++shown <= kMostNotes;
         symbol = symbol->overload) {
      if (symbol->is == Symbol::Is::Function)
        diagnostics.note(symbol->loc, "there is {}", signature_of(*symbol->function));
      if (symbol->is == Symbol::Is::Template)
        diagnostics.note(symbol->loc, "there is this template");
    }
  }
  throw Abandoned{};
}

// Makes `given` writable, since DXC ignores `const` where a method changes its object or an output
// argument. A local or static variable is changed in place. Anything else is copied first, so the
// change is lost.
TypedExpr without_const(ExprFactory& exprs, const TypedExpr& given) {
  if (given.access == Access::Writable) return given;
  const Expr& root = root_of(given);
  if (given.access == Access::ReadOnly && root.is(ExprKind::Variable) &&
      is_private_to_invocation(exprs.module, *root.variable))
    return {given.node, given.type, given.loc, Access::Writable};
  const TypedExpr pointer = intrinsic_node(
      exprs, kTemporaryCopy, exprs.types.internal(ir::TypeId::None), given.loc, {given});
  return dereference(exprs, pointer, given.type, Access::Writable);
}

// Gives the argument for the `this` of a method.
TypedExpr pass_object(ExprFactory& exprs, const Function& method, const TypedExpr& object,
                      Loc loc) {
  const TypedExpr self = object.node != nullptr && object.type->is(Kind::Struct)
                             ? as_base(exprs, object, method.owner->type)
                             : TypedExpr();
  if (self.node == nullptr)
    exprs.fail(loc, "'{}' is not static, so it needs an object of the type '{}'", method.name,
               name_of(method.owner->type));
  if (self.access != Access::Writable) return self;
  const Expr& root = root_of(self);
  if (root.has(tree::expr_flag::kIsPlace))
    exprs.fail({loc, DiagnosticId::Unsupported},
               "a method cannot be called on this; copy it to a variable first");
  if (root.is(ExprKind::Variable)) root.variable->needs_memory = true;
  return self;
}

}  // namespace

TypedExpr this_object(ExprFactory& exprs, const CurrentFunction& function, Loc loc) {
  if (!function.has_object()) exprs.fail(loc, "only a method that is not static has an object");
  const Function& method = *function.get();
  return exprs.variable(method.self, method.owner->type, loc,
                        method.is_const ? Access::ReadOnly : Access::Writable);
}

Call CallChecker::make_request(Name name, Loc loc, const CallOperands& operands) const {
  return {exprs_,
          symbols_,
          function_,
          shader_.interface,
          exprs_.text(name),
          loc,
          operands.arguments,
          operands.template_arguments,
          nullptr,
          operands.object};
}

// Argument-dependent lookup: adds the functions of the namespaces that declare the arguments'
// types, their bases and their template arguments.
void CallChecker::add_argument_dependent_overloads(Name name, TypedExprs arguments,
                                                   OverloadLists& candidates) const {
  const auto add = [&](const Type* type) {
    Scope* home = type->record != nullptr ? type->record->scope : nullptr;
    while (home != nullptr && !home->is_namespace) home = home->parent;
    Symbol* found = home != nullptr ? symbols_.find_own(home, name) : nullptr;
    if (found != nullptr && std::ranges::count(candidates, found) == 0) candidates.push_back(found);
  };
  for (const TypedExpr& argument : arguments) {
    if (argument.type->record == nullptr) continue;
    for (const Type* type = argument.type; type != nullptr; type = type->record->base) {
      add(type);
      std::ranges::for_each(type->record->arguments, add);
    }
  }
}

TypedExpr CallChecker::call(const Named& named, const CallOperands& operands) {
  Call call = make_request(named.name, named.loc, operands);
  if (call.object.node != nullptr && call.object.type->is(Kind::Object)) return call_method(call);
  if (named.symbol != nullptr && named.symbol->is == Symbol::Is::Intrinsic)
    call.row = named.symbol->intrinsic;
  // Lookup found none of the shader's functions, and only a struct or an enum could bring in more.
  if (call.row != nullptr && named.qualifier == nullptr &&
      named.symbol->home == symbols_.built_ins() &&
      std::ranges::all_of(call.arguments,
                          [](const TypedExpr& given) { return given.type->record == nullptr; }))
    return call_intrinsic(call);
  OverloadLists candidates;
  if (named.qualifier != nullptr) {
    symbols_.find_in(named.qualifier, named.name, &candidates);
    symbols_.keep_visible(candidates);
  } else {
    symbols_.find(named.name, &candidates);
    if (named.symbol == nullptr || named.symbol->home->record == nullptr)
      add_argument_dependent_overloads(named.name, call.arguments, candidates);
  }
  if (call.row != nullptr && candidates.size() <= 1) return call_intrinsic(call);
  if (candidates.empty()) undeclared_.fail(named);
  // The shader's own functions overload an intrinsic of their name, and do not hide it.
  if (named.qualifier == nullptr || named.qualifier == symbols_.globals()) {
    const Symbol* built_in = symbols_.find_in(symbols_.built_ins(), named.name);
    if (built_in != nullptr && built_in->is == Symbol::Is::Intrinsic)
      call.row = built_in->intrinsic;
  }
  return resolve(call, operands, candidates);
}

TypedExpr CallChecker::call_operator(std::string_view symbol, Loc loc,
                                     const CallOperands& operands) {
  const Name name = symbols_.intern("operator" + std::string(symbol));
  const TypedExpr& first = operands.object;
  Call call = make_request(name, loc, operands);
  OverloadLists candidates;
  if (first.type->is(Kind::Struct) &&
      symbols_.find_in(first.type->record->scope, name, &candidates) != nullptr)
    return resolve(call, operands, candidates);
  TypedExprVector all{first};
  all.append(operands.arguments);
  symbols_.find(name, &candidates);
  add_argument_dependent_overloads(name, all, candidates);
  if (candidates.empty())
    exprs_.fail({loc, DiagnosticId::NoMatchingCall}, "'{}' has no operator '{}'",
                name_of(first.type->is(Kind::Struct) ? first.type : all[1].type), symbol);
  call.object = {};
  call.arguments = all;
  return resolve(call, operands, candidates);
}

// Overload resolution. `call.row` is the intrinsic of the same name, or null.
TypedExpr CallChecker::resolve(const Call& call, const CallOperands& operands,
                               const OverloadLists& candidates) {
  TypedExprVector arguments(call.arguments);
  for (TypedExpr& argument : arguments) {
    if (gives_place(exprs_, argument)) argument.access = Access::Writable;
  }
  front::OverloadChooser<Function*, OverloadRank> chooser(1);
  bool has_exact_match = false;
  for (const Symbol* first : candidates) {
    for (const Symbol* symbol = first; symbol != nullptr; symbol = symbol->overload) {
      Function* function = nullptr;
      if (symbol->is == Symbol::Is::Function && call.template_arguments.empty()) {
        function = symbol->function;
      } else if (symbol->is_template(Template::Form::Function) &&
                 !symbol->generic->is_out_of_line) {
        function = templates_.instantiate_function(*symbol->generic, call.template_arguments,
                                                   call.arguments, call.loc);
      }
      if (function == nullptr || (has_exact_match && converts_a_number(*function, arguments)))
        continue;
      const std::optional<CallCost> cost = cost_of_call(exprs_, *function, arguments);
      if (!cost) continue;
      // The cost leads the rank, so a function that costs more than the best so far has lost.
      if (!chooser.viable().empty() && chooser.best_ranks()[0].cost < *cost) continue;
      if (*cost == CallCost{}) has_exact_match = true;
      chooser.consider(function, [&](u32) {
        return std::optional(rank_of(*cost, *function, *symbol, call.object));
      });
    }
  }
  bool is_ambiguous = false;
  Function* best = break_tie(chooser.best(), is_ambiguous);
  if (call.row != nullptr && best == nullptr) return call_intrinsic(call);
  // In DXC, an intrinsic that can take the arguments wins over free functions and static method
  // templates.
  if (call.row != nullptr &&
      (best->owner == nullptr || (best->self == nullptr && best->generic != nullptr))) {
    TypedExpr result;
    if (exprs_.reporter.succeeds([&] { result = call_intrinsic(call); })) return result;
  }
  if (best == nullptr || is_ambiguous ||
      (operands.is_unevaluated && chooser.best_ranks()[0].cost.writes_to_rvalue))
    fail_to_resolve(exprs_.reporter, call, operands.last, candidates, is_ambiguous);
  Function& callee = templates_.specialized(*best);
  templates_.complete_signature(callee);
  return operands.is_unevaluated ? call_unevaluated(callee, call) : call_function(callee, call);
}

// In `sizeof` or `__decltype`, the callee's body is neither needed nor checked. The result is a
// placeholder of the return type.
TypedExpr CallChecker::call_unevaluated(const Function& callee, const Call& call) {
  if (callee.self != nullptr && call.object.node == nullptr && !function_.has_object())
    exprs_.fail(call.loc, "'{}' is not static, so it needs an object", callee.name);
  auto* placeholder = exprs_.arena.make<tree::Variable>();
  placeholder->type = callee.declared.type->ir;
  return exprs_.variable(placeholder, callee.declared.type, call.loc, Access::Value);
}

TypedExpr CallChecker::call_function(Function& callee, const Call& call) {
  TypedExprVector arguments(call.arguments);
  while (arguments.size() < callee.inputs.size())
    arguments.push_back(parser_.parse_default_argument(callee, arguments.size()));
  if (callee.declared.attribute("vk::ext_instruction") == nullptr) {
    const u32 errors = exprs_.diagnostics.error_count();
    templates_.complete_body(callee);
    if (callee.is_instance && exprs_.diagnostics.error_count() != errors)
      exprs_.diagnostics.note(call.loc, "in {}, which is called here", signature_of(callee));
    if (callee.state == Function::Body::None) {
      const TypedExpr result =
          call_without_body(exprs_, function_, shader_.interface, callee, call.loc);
      if (result.node != nullptr) return result;
    }
  }
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (!callee.inputs[i].has(modifier::kOut)) continue;
    arguments[i] = as_place(exprs_, arguments[i]);
    if (callee.owner != nullptr && !arguments[i].type->is(Kind::Object) &&
        (arguments[i].access == Access::ReadOnly || arguments[i].type->is_aggregate()))
      arguments[i] = without_const(exprs_, arguments[i]);
  }
  const bool uses_this =
      callee.self != nullptr && call.object.node == nullptr && function_.has_object();
  TypedExpr object = uses_this ? this_object(exprs_, function_, call.loc) : call.object;
  // A method whose body is not checked yet is assumed to change its object.
  if (callee.self != nullptr && object.node != nullptr &&
      (callee.self->is_written || callee.state != Function::Body::Checked)) {
    object = without_const(exprs_, as_place(exprs_, object));
    require_writable(exprs_, object, callee.name);
  }
  return make_call(callee, object, arguments, call.loc);
}

TypedExpr CallChecker::pass_argument(const Function& callee, const Parameter& parameter,
                                     const TypedExpr& given) {
  if (parameter.has(modifier::kInterpolation))
    pass_input(shader_.interface, function_.get(), given, parameter);
  if (parameter.variable.passing == tree::Passing::In)
    return convert(exprs_, given, parameter.type);
  // A read-only handle may go to an `inout` parameter, and is then not copied back.
  if ((given.type->is_resource() || given.type->is(ObjectKind::RayQuery)) &&
      given.access != Access::Writable && parameter.has(modifier::kIn))
    return convert(exprs_, given, parameter.type);
  if (parameter.has(modifier::kOut)) require_writable(exprs_, given, callee.name);
  const Expr& root = root_of(given);
  if (root.is(ExprKind::Variable)) root.variable->needs_memory = true;
  if (parameter.has(modifier::kGroupShared) &&
      (given.type != parameter.type->plain || given.access == Access::Value))
    exprs_.fail({given.loc, DiagnosticId::TypeMismatch},
                "a groupshared parameter takes groupshared memory of the type '{}'",
                name_of(parameter.type));
  return converted_place(exprs_, given, parameter.type->plain);
}

// `arguments` has one entry for each parameter, with the defaults filled in.
TypedExpr CallChecker::make_call(Function& callee, const TypedExpr& object, TypedExprs arguments,
                                 Loc loc) {
  TypedExprVector operands;
  if (callee.declared.attribute("vk::ext_instruction") != nullptr) {
    for (u32 i = 0; i < arguments.size(); ++i)
      operands.push_back(convert(exprs_, arguments[i], callee.inputs[i].type));
    return call_instruction(exprs_, function_, shader_.interface, callee, operands, loc);
  }
  if (callee.self != nullptr) operands.push_back(pass_object(exprs_, callee, object, loc));
  for (u32 i = 0; i < arguments.size(); ++i)
    operands.push_back(pass_argument(callee, callee.inputs[i], arguments[i]));
  const TypedExpr call = exprs_.make(ExprKind::Call, callee.declared.type->plain, loc, operands);
  call.node->function = &callee;
  call.node->flags |= static_cast<u8>(Effects::MayExit);
  if (std::ranges::any_of(callee.parameters, [](const tree::Variable* parameter) {
        return parameter->passing != tree::Passing::In;
      }))
    shader_.calls_with_places.push_back(call.node);
  if (callee.uses_waves || callee.state != Function::Body::Checked) function_.note_wave_use();
  shader_.calls.add_call(function_.get(), callee, loc);
  // A static method does not take its object, but the object's side effects still happen.
  const bool drops_object = callee.self == nullptr && object.node != nullptr &&
                            object.node->has(tree::expr_flag::kHasEffects);
  return drops_object ? exprs_.then(object, call) : call;
}

}  // namespace shale::hlsl
