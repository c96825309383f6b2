// Choosing the function that a call means.
#include <algorithm>

#include "front/hlsl/overloads.h"
#include "front/hlsl/parser.h"

namespace shale::hlsl {
namespace {

// The functions of the namespaces that the arguments' types are from.
void add_associated(Context& context, Name name, Terms arguments,
                    SmallVector<Symbol*>& candidates) {
  for (const Term& argument : arguments) {
    if (argument.type->record == nullptr) continue;
    Scope* home = argument.type->record->scope;
    while (home != nullptr && !home->is_namespace) home = home->parent;
    Symbol* found = home != nullptr ? context.find_own(home, name) : nullptr;
    if (found != nullptr && std::ranges::count(candidates, found) == 0) candidates.push_back(found);
  }
}

// Between two that fit equally well, the higher wins.
int preference(const Function& function, const Symbol& symbol, const Term& object) {
  const int matches_object = function.is_const == (object.access == Access::ReadOnly) ? 1 : 0;
  return (symbol.is == Symbol::Is::Template ? specificity(*symbol.generic) : 1 << 28) * 2 +
         matches_object;
}

[[noreturn]] void refuse(const Call& call, const SmallVector<Symbol*>& candidates,
                         bool is_ambiguous) {
  Context& context = call.context;
  if (context.silence != 0) throw Abandoned{};
  std::string given;
  for (const Term& argument : call.arguments)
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

TermVector Parser::parse_arguments() {
  const Changed plain(state_.in_template_arguments, false);
  TermVector arguments;
  expect(TokenKind::LeftParen);
  if (!is(TokenKind::RightParen)) {
    do {
      arguments.push_back(parse_assignment());
    } while (accept(TokenKind::Comma));
  }
  expect(TokenKind::RightParen);
  return arguments;
}

Term Parser::parse_call(const Named& named, const Term& object) {
  const TypeVector template_arguments =
      is(TokenKind::Less) ? parse_template_arguments() : TypeVector();
  if (!is(TokenKind::LeftParen))
    context_.fail(named.loc, "'{}' is a function; is a call missing?", context_.text(named.name));
  const TermVector arguments = parse_arguments();
  Call call{context_, context_.text(named.name), named.loc, arguments, template_arguments, nullptr,
            object};
  if (object.node != nullptr && object.type->is(Kind::Object)) return call_method(call);
  if (named.symbol != nullptr && named.symbol->is == Symbol::Is::Intrinsic)
    call.row = named.symbol->intrinsic;
  Candidates candidates;
  if (named.qualifier != nullptr) {
    context_.find_in(named.qualifier, named.name, &candidates);
  } else {
    context_.find(named.name, &candidates);
    if (named.symbol == nullptr || named.symbol->home->record == nullptr)
      add_associated(context_, named.name, arguments, candidates);
  }
  if (call.row != nullptr && candidates.size() <= 1) return call_intrinsic(call);
  if (candidates.empty()) undeclared(named);
  if (named.qualifier == nullptr || named.qualifier == context_.globals) {
    const Symbol* built_in = context_.find_in(context_.built_ins, named.name);
    if (built_in != nullptr && built_in->is == Symbol::Is::Intrinsic)
      call.row = built_in->intrinsic;
  }
  return resolve(call, candidates);
}

Term Parser::call_operator(std::string_view symbol, const Term& object, Terms arguments, Loc at) {
  const Name name = context_.names.intern_copy("operator" + std::string(symbol));
  Candidates candidates;
  if (object.type->is(Kind::Struct) &&
      context_.find_in(object.type->record->scope, name, &candidates) != nullptr)
    return resolve({context_, context_.text(name), at, arguments, {}, nullptr, object}, candidates);
  TermVector all{object};
  all.append(arguments);
  context_.find(name, &candidates);
  add_associated(context_, name, all, candidates);
  const Type* record = object.type->is(Kind::Struct) ? object.type : arguments[0].type;
  if (candidates.empty()) context_.fail(at, "'{}' has no operator '{}'", name_of(record), symbol);
  return resolve({context_, context_.text(name), at, all, {}, nullptr, {}}, candidates);
}

// `call.row` is the intrinsic of the same name, if there is one.
Term Parser::resolve(const Call& call, const Candidates& candidates) {
  Function* best = nullptr;
  std::pair<u64, int> least{kNoConversion, 0};
  bool is_ambiguous = false;
  for (const Symbol* first : candidates) {
    for (const Symbol* symbol = first; symbol != nullptr; symbol = symbol->overload) {
      const bool is_template =
          symbol->is == Symbol::Is::Template && symbol->generic->form == Template::Form::Function;
      Function* function = is_template ? instantiate_function(*symbol->generic, call)
                           : symbol->is == Symbol::Is::Function && call.template_arguments.empty()
                               ? symbol->function
                               : nullptr;
      if (function == nullptr || function == best) continue;
      const std::pair rank{cost_of_call(context_, *function, call.arguments),
                           -preference(*function, *symbol, call.object)};
      if (rank.first == kNoConversion || rank > least) continue;
      is_ambiguous = rank == least;
      best = function;
      least = rank;
    }
  }
  if (call.row != nullptr && least.first > kLiteralCosts) {
    if (best == nullptr) return call_intrinsic(call);
    if (Term result; context_.succeeds([&] { result = call_intrinsic(call); })) return result;
  }
  if (best == nullptr || is_ambiguous) refuse(call, candidates, best != nullptr);
  return call_function(*best, call);
}

Term Parser::call_function(Function& function, const Call& call) {
  TermVector arguments(call.arguments);
  while (arguments.size() < function.inputs.size()) {
    Declared parameter = function.inputs[arguments.size()];
    Function* const caller = context_.function;
    const Replay replay(*this, function.inputs[arguments.size()].default_at - 1,
                        function.default_scope);
    context_.function = caller;
    arguments.push_back(parse_initializer(parameter));
  }
  const u32 errors = context_.diagnostics.error_count();
  check_body(function);
  if (function.is_instance && context_.diagnostics.error_count() != errors)
    context_.diagnostics.note(call.loc, "in {}, which is called here", signature_of(function));
  const bool uses_this = function.self != nullptr && call.object.node == nullptr &&
                         context_.function != nullptr && context_.function->self != nullptr;
  return make_call(context_, function, uses_this ? this_object(call.loc) : call.object, arguments,
                   call.loc);
}

}  // namespace shale::hlsl
