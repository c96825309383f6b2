// Choosing the function that a call means.
#include <algorithm>

#include "front/hlsl/builtins/inline_spirv.h"
#include "front/hlsl/check/overloads.h"
#include "front/hlsl/check/variables.h"
#include "front/hlsl/parse/parser.h"

namespace shale::hlsl {
namespace {

// The functions of the namespaces that the arguments' types are from.
void add_associated(Context& context, Name name, TypedExprs arguments,
                    SmallVector<Symbol*>& candidates) {
  const auto add = [&](const Type* type) {
    Scope* home = type->record != nullptr ? type->record->scope : nullptr;
    while (home != nullptr && !home->is_namespace) home = home->parent;
    Symbol* found = home != nullptr ? context.symbols.find_own(home, name) : nullptr;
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

// Between two that fit equally well, the higher wins.
int preference(const Function& function, const Symbol& symbol, const TypedExpr& object) {
  const int matches_object = function.is_const == (object.access == Access::ReadOnly) ? 1 : 0;
  return (symbol.is == Symbol::Is::Template ? specificity(*symbol.generic) : 1 << 28) * 2 +
         matches_object;
}

// Whether they are instances of two declarations of one template.
bool are_redeclarations(const Function& a, const Function& b) {
  return a.generic != nullptr && b.generic != nullptr && a.generic->home == b.generic->home &&
         !(a.generic->is_defined && b.generic->is_defined) &&
         a.generic->patterns == b.generic->patterns &&
         std::ranges::equal(a.template_arguments, b.template_arguments) &&
         have_same_signature(a, b);
}

// DXC disregards `const` where a method changes its object or an output. A variable is changed in
// place; anything else is copied, and the change is lost.
TypedExpr changeable(Context& context, const TypedExpr& given) {
  if (given.access == Access::Writable) return given;
  const Expr& root = root_of(given);
  if (given.access == Access::ReadOnly && root.is(ExprKind::Variable) &&
      (!root.variable->is_global ||
       context.module.types[context.module[root.variable->value].type].storage() ==
           spv::StorageClass::Private))
    return {given.node, given.type, given.loc, Access::Writable};
  const TypedExpr pointer =
      context.expand(context.types.internal(ir::TypeId::None), given.loc, {given}, Does::Vary,
                     [type = given.type](Emitter& e, Values in) {
                       const Value copy = e.builder.variable(type->ir);
                       e.builder.store(copy, in[0]);
                       return copy;
                     });
  return dereference(context, pointer, given.type, Access::Writable);
}

[[noreturn]] void refuse(const Call& call, const SmallVector<Symbol*>& candidates,
                         bool is_ambiguous) {
  Context& context = context_of(call.exprs);
  if (context.reporter.is_in_trial()) throw Abandoned{};
  std::string given;
  for (const TypedExpr& argument : call.arguments)
    given += (given.empty() ? "" : ", ") + name_of(argument.type);
  context.diagnostics.error(call.loc, "{} '{}' {} ({})", is_ambiguous ? "more than one" : "no",
                            call.name, is_ambiguous ? "fits" : "takes", given);
  u32 shown = 0;
  for (const Symbol* first : candidates) {
    for (const Symbol* symbol = first; symbol != nullptr && ++shown <= 8;
         symbol = symbol->overload) {
      if (symbol->is == Symbol::Is::Function)
        context.diagnostics.note(symbol->loc, "there is {}", signature_of(*symbol->function));
      if (symbol->is == Symbol::Is::Template)
        context.diagnostics.note(symbol->loc, "there is this template");
    }
  }
  throw Abandoned{};
}

}  // namespace

TypedExprVector Parser::parse_arguments() {
  const Changed plain(state_.in_template_arguments, false);
  TypedExprVector arguments;
  expect(TokenKind::LeftParen);
  if (!is(TokenKind::RightParen)) {
    do {
      arguments.push_back(parse_assignment());
    } while (accept(TokenKind::Comma));
  }
  expect(TokenKind::RightParen);
  return arguments;
}

TypedExpr Parser::parse_call(const Named& named, const TypedExpr& object) {
  TypeVector template_arguments = is(TokenKind::Less) ? parse_template_arguments() : TypeVector();
  if (any_is_dependent(template_arguments)) throw Abandoned{};
  const bool is_method_of_object = object.node != nullptr && object.type->is(Kind::Object);
  if (is_method_of_object ||
      (named.symbol != nullptr && named.symbol->is == Symbol::Is::Intrinsic)) {
    for (const Type*& argument : template_arguments) argument = completed(argument);
  }
  if (!is(TokenKind::LeftParen))
    context_.fail(named.loc, "'{}' is a function; is a call missing?", context_.text(named.name));
  const TypedExprVector arguments = parse_arguments();
  Call call{context_,  context_.symbols, context_.current,   context_, context_.text(named.name),
            named.loc, arguments,        template_arguments, nullptr,  object};
  if (is_method_of_object) return call_method(call);
  if (named.symbol != nullptr && named.symbol->is == Symbol::Is::Intrinsic)
    call.row = named.symbol->intrinsic;
  Candidates candidates;
  if (named.qualifier != nullptr) {
    context_.symbols.find_in(named.qualifier, named.name, &candidates);
    context_.symbols.keep_visible(candidates);
  } else {
    context_.symbols.find(named.name, &candidates);
    if (named.symbol == nullptr || named.symbol->home->record == nullptr)
      add_associated(context_, named.name, arguments, candidates);
  }
  if (call.row != nullptr && candidates.size() <= 1) return call_intrinsic(call);
  if (candidates.empty()) undeclared(named);
  if (named.qualifier == nullptr || named.qualifier == context_.globals) {
    const Symbol* built_in = context_.symbols.find_in(context_.built_ins, named.name);
    if (built_in != nullptr && built_in->is == Symbol::Is::Intrinsic)
      call.row = built_in->intrinsic;
  }
  return resolve(call, candidates);
}

TypedExpr Parser::call_operator(std::string_view symbol, const TypedExpr& object,
                                TypedExprs arguments, Loc at) {
  const Name name = context_.names.intern_copy("operator" + std::string(symbol));
  Candidates candidates;
  if (object.type->is(Kind::Struct) &&
      context_.symbols.find_in(object.type->record->scope, name, &candidates) != nullptr)
    return resolve({context_,
                    context_.symbols,
                    context_.current,
                    context_,
                    context_.text(name),
                    at,
                    arguments,
                    {},
                    nullptr,
                    object},
                   candidates);
  TypedExprVector all{object};
  all.append(arguments);
  context_.symbols.find(name, &candidates);
  add_associated(context_, name, all, candidates);
  const Type* record = object.type->is(Kind::Struct) ? object.type : arguments[0].type;
  if (candidates.empty()) context_.fail(at, "'{}' has no operator '{}'", name_of(record), symbol);
  return resolve({context_,
                  context_.symbols,
                  context_.current,
                  context_,
                  context_.text(name),
                  at,
                  all,
                  {},
                  nullptr,
                  {}},
                 candidates);
}

// `call.row` is the intrinsic of the same name, if there is one.
TypedExpr Parser::resolve(const Call& call, const Candidates& candidates) {
  Function* best = nullptr;
  std::pair<CallCost, int> least;
  bool is_ambiguous = false;
  TypedExprVector arguments(call.arguments);
  for (TypedExpr& argument : arguments) {
    if (gives_place(context_, argument)) argument.access = Access::Writable;
  }
  for (const Symbol* first : candidates) {
    for (const Symbol* symbol = first; symbol != nullptr; symbol = symbol->overload) {
      const bool is_template = symbol->is == Symbol::Is::Template &&
                               symbol->generic->form == Template::Form::Function &&
                               !symbol->generic->is_out_of_line;
      Function* function = is_template ? instantiate_function(*symbol->generic, call)
                           : symbol->is == Symbol::Is::Function && call.template_arguments.empty()
                               ? symbol->function
                               : nullptr;
      if (function == nullptr || function == best) continue;
      const std::optional<CallCost> cost = cost_of_call(context_, *function, arguments);
      if (!cost) continue;
      const std::pair rank{*cost, -preference(*function, *symbol, call.object)};
      if (best != nullptr && rank > least) continue;
      if (best != nullptr && rank == least && are_redeclarations(*best, *function)) {
        // The first one has the default arguments.
        if (function->generic->start < best->generic->start) best = function;
        continue;
      }
      is_ambiguous = best != nullptr && rank == least;
      best = function;
      least = rank;
    }
  }
  if (call.row != nullptr && best == nullptr) return call_intrinsic(call);
  // In DXC an intrinsic that can take the arguments wins over all but a method.
  if (call.row != nullptr &&
      (best->owner == nullptr || (best->self == nullptr && best->generic != nullptr))) {
    if (TypedExpr result; context_.reporter.succeeds([&] { result = call_intrinsic(call); }))
      return result;
  }
  if (best == nullptr || is_ambiguous || (least.first.lacks_variable && state_.is_unevaluated))
    refuse(call, candidates, is_ambiguous);
  Function& function = specialized(context_, *best);
  complete_signature(function);
  return state_.is_unevaluated ? call_unevaluated(function, call) : call_function(function, call);
}

// The function need not have a body, and the body that it has is not checked.
TypedExpr Parser::call_unevaluated(const Function& function, const Call& call) {
  const bool has_object = call.object.node != nullptr ||
                          (context_.function != nullptr && context_.function->self != nullptr);
  if (function.self != nullptr && !has_object)
    context_.fail(call.loc, "'{}' is not static, so it needs an object", function.name);
  return placeholder(context_, function.declared.type, call.loc, Access::Value);
}

TypedExpr Parser::call_function(Function& function, const Call& call) {
  TypedExprVector arguments(call.arguments);
  while (arguments.size() < function.inputs.size()) {
    Declared parameter = function.inputs[arguments.size()];
    Function* const caller = context_.function;
    const Replay replay(*this, function.inputs[arguments.size()].default_at - 1,
                        function.default_scope);
    context_.function = caller;
    arguments.push_back(parse_initializer(parameter));
  }
  if (function.declared.attribute("vk::ext_instruction") == nullptr) {
    const u32 errors = context_.diagnostics.error_count();
    check_body(function);
    if (function.is_instance && context_.diagnostics.error_count() != errors)
      context_.diagnostics.note(call.loc, "in {}, which is called here", signature_of(function));
    if (function.state == Function::Body::None) {
      if (const TypedExpr result =
              call_without_body(context_, context_.current, context_, function, call.loc);
          result.node != nullptr)
        return result;
    }
  }
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (!function.inputs[i].has(modifier::kOut)) continue;
    arguments[i] = as_place(context_, arguments[i]);
    if (function.owner != nullptr && !arguments[i].type->is(Kind::Object) &&
        (arguments[i].access == Access::ReadOnly || arguments[i].type->is_aggregate()))
      arguments[i] = changeable(context_, arguments[i]);
  }
  const bool uses_this = function.self != nullptr && call.object.node == nullptr &&
                         context_.function != nullptr && context_.function->self != nullptr;
  TypedExpr object = uses_this ? this_object(call.loc) : call.object;
  if (function.self != nullptr && object.node != nullptr &&
      (function.writes_self || function.state != Function::Body::Checked)) {
    object = changeable(context_, as_place(context_, object));
    require_writable(context_, object, function.name);
  }
  return make_call(context_, function, object, arguments, call.loc);
}

}  // namespace shale::hlsl
