#include "front/hlsl/check/functions.h"

#include <algorithm>
#include <utility>

#include "front/hlsl/builtins/ray_queries.h"
#include "front/hlsl/check/declared_types.h"
#include "front/hlsl/check/flow.h"
#include "front/hlsl/check/variables.h"
#include "front/hlsl/interface/resources.h"

namespace shale::hlsl {
namespace {

using namespace modifier;
using tree::Passing;

Passing passing_of(const Declared& parameter) {
  if (parameter.has(kGroupShared)) return Passing::Reference;
  if (!parameter.has(kOut) || parameter.type->is(ObjectKind::Stream)) return Passing::In;
  // An `out` RayQuery is the caller's query, unless the function assigns another one to it.
  return parameter.has(kIn) || holds_ray_query(parameter.type) ? Passing::InOut : Passing::Out;
}

// A handle is traced back to its declaration after inlining, so it cannot cross a real call.
bool holds_handle(const Type* type) { return holds_resource(type) || holds_ray_query(type); }

bool is_undefined_struct(const Type* type) {
  return type->is(Kind::Struct) && !type->record->is_complete;
}

bool holds_inline_spirv_type(const Type* type) {
  return holds(type, [](const Type* leaf) { return leaf->is(ObjectKind::Spirv); });
}

// Gives `own`, and each attribute of `earlier` whose name is not in `own`.
const Attribute* with_inherited(Arena& arena, const Attribute* own, const Attribute* earlier) {
  if (own == nullptr) return earlier;
  const Attribute* all = own;
  for (; earlier != nullptr; earlier = earlier->next) {
    if (find_attribute(own, earlier->name) != nullptr) continue;
    Attribute* copy = arena.make<Attribute>();
    *copy = *earlier;
    copy->next = std::exchange(all, copy);
  }
  return all;
}

// Adds what a later declaration says to a function. As in DXC, a function has every attribute,
// default argument and `precise` that its definition or a declaration before that gives it.
void add_declaration(ExprFactory& exprs, Function& function, const Function& later) {
  Declared& declared = function.declared;
  declared.attributes = with_inherited(exprs.arena, later.declared.attributes, declared.attributes);
  declared.modifiers |= later.declared.modifiers & kPrecise;
  if (!later.declared.semantic.empty()) declared.semantic = later.declared.semantic;
  function.precise = declared.has(kPrecise);
  for (size_t i = 0; i < function.inputs.size(); ++i) {
    if (function.inputs[i].default_at == 0)
      function.inputs[i].default_at = later.inputs[i].default_at;
  }
}

}  // namespace

void check_parameter(ExprFactory& exprs, Parameter& parameter, List<Parameter> earlier) {
  // A struct does not have to be defined until the body.
  if (!parameter.type->is(Kind::Struct) || parameter.type->record->is_interface)
    require_storable(exprs, parameter);
  if (parameter.type->is_unsized() && !holds_resource(parameter.type))
    exprs.fail(parameter.loc, "an array parameter needs a size");
  if (parameter.has(kStatic | kExtern) || (parameter.has(kOut) && parameter.has(kConst | kUniform)))
    exprs.fail(parameter.loc,
               "a parameter cannot be static or extern, nor an output const or uniform");
  if (parameter.default_at == 0 && !earlier.empty() && earlier.back().default_at != 0)
    exprs.fail(parameter.loc, "a parameter after one with a default needs a default too");
  if (earlier.size() + 1 == limits::kParameters)
    exprs.fail({parameter.loc, DiagnosticId::Limit},
               "a function must have fewer than {} parameters", limits::kParameters);
  describe(exprs, parameter, parameter.variable);
}

Function& make_function(ExprFactory& exprs, const Declared& declared, List<Parameter> parameters,
                        Scope* scope) {
  const Type* result = declared.type;
  if (result->is_unsized() || result->is(Kind::String))
    exprs.fail(declared.loc, "a function cannot return '{}'", name_of(result));
  if (declared.has(kUniform | kGroupShared | kIn | kOut | kTypedef))
    exprs.fail(declared.loc, "'{}' has a modifier that is not for functions",
               exprs.text(declared.name));
  Function& function = *exprs.arena.make<Function>();
  function.declared = declared;
  if (result->is(Kind::Void)) function.declared.semantic = {};
  function.name = exprs.text(declared.name);
  function.loc = declared.loc;
  function.result = result->ir;
  function.precise = declared.has(kPrecise);
  function.inputs = exprs.arena.copy<Parameter>(parameters);
  function.scope = function.default_scope = scope;
  function.owner = scope->record;
  if (function.owner != nullptr && !declared.has(kStatic)) {
    function.owner->has_methods = true;
    function.self = exprs.arena.make<tree::Variable>();
    function.self->name = "this";
    function.self->type = function.owner->type->ir;
    function.self->passing = Passing::Reference;
  }
  update_calling_convention(exprs, function);
  return function;
}

void update_calling_convention(ExprFactory& exprs, Function& function) {
  SmallVector<tree::Variable*> variables;
  if (function.self != nullptr) variables.push_back(function.self);
  function.must_inline = holds_handle(function.declared.type);
  function.has_pending_types = is_undefined_struct(function.declared.type);
  exprs.resources.note_if_coherent(function.declared);
  for (Parameter& parameter : function.inputs) {
    variables.push_back(&parameter.variable);
    parameter.variable.passing = passing_of(parameter);
    if (holds_handle(parameter.type) || parameter.type->is(Kind::String))
      function.must_inline = true;
    if (is_undefined_struct(parameter.type)) function.has_pending_types = true;
  }
  function.parameters = exprs.arena.copy<tree::Variable*>(variables);
  if (function.declared.attribute("noinline") != nullptr)
    function.control = raw(spv::FunctionControl::DontInline);
}

Function& declare_function(ExprFactory& exprs, SymbolTable& symbols, Scope* home,
                           Function& function, bool is_qualified) {
  for (const Symbol* earlier = symbols.find_own(home, function.declared.name); earlier != nullptr;
       earlier = earlier->overload) {
    if (earlier->is != Symbol::Is::Function || earlier->home != home ||
        !have_same_parameters(*earlier->function, function))
      continue;
    if (earlier->function->declared.type->plain != function.declared.type->plain)
      exprs.fail({function.loc, DiagnosticId::Redefinition},
                 "'{}' is already declared with another result", function.name);
    if (earlier->function->state == Function::Body::None)
      add_declaration(exprs, *earlier->function, function);
    return *earlier->function;
  }
  if (is_qualified)
    exprs.fail({function.loc, DiagnosticId::Undeclared},
               "no '{}' with these parameters is declared there", function.name);
  symbols.declare(home, function.declared.name, function.loc, Symbol::Is::Function)->function =
      &function;
  return function;
}

bool redefine(ExprFactory& exprs, Function& declaration, const Function& definition,
              bool is_specialization) {
  if (declaration.is_specialized && !is_specialization) return false;
  if (is_specialization && !std::exchange(declaration.is_specialized, true) &&
      declaration.state == Function::Body::Waiting)
    declaration.state = Function::Body::None;
  take_definition(exprs, declaration, definition);
  return true;
}

void take_definition(ExprFactory& exprs, Function& declaration, const Function& definition) {
  if (declaration.state != Function::Body::None)
    exprs.fail({definition.loc, DiagnosticId::Redefinition}, "'{}' is already defined",
               definition.name);
  add_declaration(exprs, declaration, definition);
  for (size_t i = 0; i < declaration.inputs.size(); ++i)
    definition.inputs[i].default_at = declaration.inputs[i].default_at;
  const Declared all = std::exchange(declaration.declared, definition.declared);
  declaration.declared.attributes = all.attributes;
  declaration.declared.semantic = all.semantic;
  declaration.declared.modifiers |= all.modifiers & kPrecise;
  declaration.inputs = definition.inputs;
  declaration.loc = definition.loc;
  declaration.scope = definition.scope;
  update_calling_convention(exprs, declaration);
}

void declare_parameters(ExprFactory& exprs, SymbolTable& symbols, Function& function) {
  // A type given as inline SPIR-V may be a pointer, and SPIR-V restricts pointers in calls.
  if (holds_inline_spirv_type(function.declared.type)) function.must_inline = true;
  for (Parameter& parameter : function.inputs) {
    require_storable(exprs, parameter);
    if (holds_inline_spirv_type(parameter.type)) function.must_inline = true;
    const bool is_read_only = parameter.has(kConst | kPayload) || parameter.type->is_patch();
    symbols.declare_value(symbols.current(), parameter.name,
                          variable_reference(exprs, parameter, parameter.variable,
                                             is_read_only ? Access::ReadOnly : Access::Writable));
  }
}

void warn_of_missing_return(ExprFactory& exprs, const Function& function, Loc closing_brace) {
  if (function.result != ir::TypeId::Void && can_complete(exprs.module, function.body))
    exprs.diagnostics.named_warning("return-type", closing_brace,
                                    "'{}' can reach its end without returning a value",
                                    function.name);
}

bool have_same_parameters(const Function& a, const Function& b) {
  return a.is_const == b.is_const &&
         std::ranges::equal(a.inputs, b.inputs, [](const Parameter& x, const Parameter& y) {
           return x.type->plain == y.type->plain &&
                  x.has(modifier::kOut) == y.has(modifier::kOut) &&
                  x.has(modifier::kGroupShared) == y.has(modifier::kGroupShared);
         });
}

bool have_same_signature(const Function& a, const Function& b) {
  return have_same_parameters(a, b) && a.declared.type->plain == b.declared.type->plain;
}

std::string signature_of(const Function& function) {
  std::string list;
  for (const Parameter& parameter : function.inputs) {
    const char* direction = !parameter.has(modifier::kOut) ? ""
                            : parameter.has(modifier::kIn) ? "inout "
                                                           : "out ";
    list += formatted("{}{}{}", list.empty() ? "" : ", ", direction, name_of(parameter.type));
  }
  return formatted("{}({})", function.name, list);
}

}  // namespace shale::hlsl
