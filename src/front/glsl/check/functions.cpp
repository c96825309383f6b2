// Checks the declarations of functions and their parameters, and the graph of their calls.
#include <algorithm>
#include <span>
#include <string_view>
#include <utility>

#include "base/limits.h"
#include "front/glsl/builtins/builtin_functions.h"
#include "front/glsl/check/declarations.h"
#include "front/glsl/check/expressions.h"
#include "front/glsl/check/extension_rules.h"

namespace shale::glsl {
namespace {

using tree::Passing;
namespace holds = ir::holds;

void check_result(TypeTable& types, SymbolTable& symbols, Qualifiers& qualifiers,
                  const Declarator& declarator) {
  allow_flags(types.env, qualifiers,
              qualifier::kPrecise | qualifier::kConst | qualifier::kNonUniform, "a function");
  allow_layout(types.env, *qualifiers.layout, 0, "a function");
  if (qualifiers.storage != Storage::None)
    types.env.error(qualifiers.loc, "a function cannot have a storage qualifier");
  if (types[declarator.type].has(
          holds::kRuntimeArray |
          (qualifiers.instruction != nullptr ? 0 : opaque_types(types.env)))) {
    types.env.error(declarator.loc, "a function cannot return a '{}'",
                    types.name_of(declarator.type));
  }
  types.require_arithmetic(declarator.type, declarator.loc);
  require_array_values(types, declarator.type, declarator.loc, "returning an array");
  if (qualifiers.has(qualifier::kConst) && types.env.is_opengl())
    types.env.error(qualifiers.loc, "what a function returns cannot be const");
  resolve_precision(types, symbols, qualifiers, declarator.type, declarator.loc);
}

void check_agreement(const Environment& env, const Function& earlier, const Qualifiers& qualifiers,
                     const Declarator& declarator, std::span<tree::Variable* const> parameters,
                     bool is_definition) {
  const Language& language = env;
  const auto signature = [&](const tree::Variable* parameter) {
    return std::pair(static_cast<const Variable*>(parameter)->qualifiers.has(qualifier::kConst),
                     language.version.es ? parameter->precision : Precision::None);
  };
  const bool qualifiers_differ =
      language.is_opengl() &&
      (!std::ranges::equal(earlier.parameters, parameters, {}, signature, signature) ||
       (language.version.es && earlier.precision != qualifiers.precision));
  const char* problem =
      earlier.result != declarator.type ? "was declared with another return type"
      : !std::ranges::equal(earlier.parameters, parameters, {}, &tree::Variable::passing,
                            &tree::Variable::passing)
          ? "was declared with other 'in' and 'out' qualifiers"
      : is_definition && (earlier.defined || earlier.instruction != nullptr) ? "is already defined"
      : qualifiers_differ ? "was declared with other 'const' or precision qualifiers"
      : !is_definition && !earlier.defined && language.version.number == 100 ? "is already declared"
                                                                             : nullptr;
  if (problem == nullptr) return;
  env.error({declarator.loc, DiagnosticId::Redefinition}, "'{}' {}", earlier.name, problem);
  env.diagnostics.note(earlier.loc, "the earlier declaration is here");
}

// ES 100 lets a shader overload a built-in function but not redefine it. Later versions of ES allow
// neither.
void check_against_built_ins(const Environment& env, std::string_view name,
                             std::span<tree::Variable* const> parameters, Loc loc) {
  const builtins::FunctionRow* row = find_built_in_function(name);
  const bool may_overload = env.version.number == 100;
  if (row != nullptr &&
      std::ranges::any_of(overloads_of(*row), [&](const builtins::Overload& overload) {
        return env.has(availability_of(overload)) &&
               (!may_overload ||
                std::ranges::equal(
                    parameters, std::span(overload.parameters, overload.count), {},
                    [](const tree::Variable* parameter) { return raw(parameter->type); }));
      }))
    env.error(loc, "in ES a built-in function cannot be redefined{}",
              may_overload ? "" : " or overloaded");
}

}  // namespace

Variable* make_parameter(TypeTable& types, SymbolTable& symbols, Qualifiers qualifiers,
                         Declarator declarator) {
  const Type type = types[declarator.type];
  const Storage storage = qualifiers.storage;
  const Loc loc = declarator.loc;
  allow_flags(types.env, qualifiers,
              qualifier::kConst | qualifier::kPrecise | qualifier::kNonUniform |
                  qualifier::kByReference | qualifier::kLiteral,
              "a parameter");
  allow_layout(types.env, *qualifiers.layout, 0, "a parameter");
  resolve_precision(types, symbols, qualifiers, declarator.type, loc);
  types.require_arithmetic(declarator.type, loc);
  const bool is_written = storage == Storage::Out || storage == Storage::InOut;
  if (storage > Storage::InOut)
    types.env.error(qualifiers.loc, "a parameter cannot have this storage qualifier");
  if (declarator.type == TypeId::Void) types.env.error(loc, "a parameter cannot be 'void'");
  if (type.has(holds::kRuntimeArray)) types.env.error(loc, "an array parameter needs a size");
  if (is_written &&
      (qualifiers.has(qualifier::kConst) || type.has(opaque_types(types.env) & holds::kDescriptor)))
    types.env.error(loc, "a const or opaque parameter cannot be 'out'");

  auto* parameter = types.env.arena.make<Variable>();
  if (!type.has(holds::kDescriptor))
    parameter->referenced_memory = std::exchange(qualifiers.memory, 0);
  parameter->name = types.env.text(declarator.name);
  parameter->type = declarator.type;
  parameter->loc = loc;
  parameter->precision = qualifiers.precision;
  parameter->precise = types.is_precise(qualifiers, declarator.type);
  parameter->passing = type.has(opaque_types(types.env)) || qualifiers.has(qualifier::kByReference)
                           ? Passing::Reference
                       : !is_written             ? Passing::In
                       : storage == Storage::Out ? Passing::Out
                                                 : Passing::InOut;
  qualifiers.storage = Storage::None;
  parameter->qualifiers = qualifiers;
  return parameter;
}

Function* declare_function(TypeTable& types, SymbolTable& symbols, Qualifiers qualifiers,
                           Declarator declarator, std::span<tree::Variable* const> parameters,
                           bool is_definition) {
  const std::string_view name = types.env.text(declarator.name);
  check_user_name(types.env, declarator.name, declarator.loc);
  check_result(types, symbols, qualifiers, declarator);
  if (parameters.size() > limits::kParameters)
    types.env.diagnostics.fatal({declarator.loc, DiagnosticId::Limit},
                                "SPIR-V allows at most {} parameters", limits::kParameters);
  if (name == "main" && (declarator.type != TypeId::Void || !parameters.empty()))
    types.env.error({declarator.loc, DiagnosticId::EntryPoint}, "main must be 'void main()'");
  if (types.env.version.es) check_against_built_ins(types.env, name, parameters, declarator.loc);
  if (!symbols.at_global_scope() && types.env.is_opengl() && types.env.version.number != 110)
    types.env.error(declarator.loc, "a function must be declared at global scope");
  if (is_definition && qualifiers.instruction != nullptr)
    types.env.error(declarator.loc, "a spirv_instruction has no body");

  Symbol* symbol = symbols.find(declarator.name);
  if (symbol == nullptr || symbol->kind != Symbol::Kind::Functions)
    symbol = symbols.declare(declarator.name, declarator.loc, Symbol::Kind::Functions);
  Function** link = &symbol->functions;
  while (*link != nullptr && !std::ranges::equal((*link)->parameters, parameters, {},
                                                 &tree::Variable::type, &tree::Variable::type))
    link = &(*link)->next_overload;
  const bool is_known = *link != nullptr;
  if (is_known) {
    check_agreement(types.env, **link, qualifiers, declarator, parameters, is_definition);
  } else {
    *link = symbols.add_function();
  }
  Function& function = **link;
  function.returns_nonuniform |= qualifiers.has(qualifier::kNonUniform);
  if (is_known && !is_definition) return &function;
  function.name = name;
  function.loc = declarator.loc;
  function.result = declarator.type;
  function.precision = qualifiers.precision;
  function.precise = qualifiers.has(qualifier::kPrecise);
  function.parameters = types.env.arena.copy<tree::Variable*>(parameters);
  function.instruction = qualifiers.instruction;
  function.defined = is_definition;
  return &function;
}

void check_calls(const Environment& env, const front::CallGraph& calls,
                 std::span<const Function* const> forward_callees, const Function* entry) {
  if (forward_callees.empty()) return;
  const front::CallSearch::Handler require_body = [&](const front::CallSite& site) {
    if (!static_cast<const Function*>(site.callee)->defined)
      env.error({site.loc, DiagnosticId::Undeclared}, "'{}' is declared but never defined",
                site.callee->name);
  };
  const front::CallSearch::Handler allow_no_body = [](const front::CallSite&) {};
  const front::CallSearch::Handler report_recursion = [&](const front::CallSite& site) {
    env.error(site.loc, "this call makes '{}' recursive, which GLSL does not allow",
              site.callee->name);
  };
  front::CallSearch search(calls);
  search.search_from(nullptr, entry != nullptr ? require_body : allow_no_body, report_recursion);
  if (entry != nullptr) search.search_from(entry, require_body, report_recursion);
  for (const Function* function : forward_callees)
    search.search_from(function, allow_no_body, report_recursion);
}

}  // namespace shale::glsl
