#include "base/limits.h"
#include "front/glsl/builtins/builtin_functions.h"
#include "front/glsl/check/declarations.h"
#include "front/glsl/check/expressions.h"
#include "front/glsl/check/extension_rules.h"

namespace shale::glsl {
namespace {

using tree::Passing;
namespace holds = ir::holds;

void check_result(Context& context, Qualifiers& qualifiers, const Declarator& declarator) {
  allow_flags(context, qualifiers, qualifier::kPrecise | qualifier::kConst | qualifier::kNonUniform,
              "a function");
  allow_layout(context, *qualifiers.layout, 0, "a function");
  if (qualifiers.storage != Storage::None)
    context.fail(qualifiers.loc, "a function cannot have a storage qualifier");
  if (context.types[declarator.type].has(
          holds::kRuntimeArray | (qualifiers.instruction != nullptr ? 0 : opaque_types(context)))) {
    context.fail(declarator.loc, "a function cannot return a '{}'",
                 context.name_of(declarator.type));
  }
  context.require_arithmetic(declarator.type, declarator.loc);
  require_array_values(context, declarator.type, declarator.loc, "returning an array");
  if (qualifiers.has(qualifier::kConst) && context.language.is_opengl())
    context.fail(qualifiers.loc, "what a function returns cannot be const");
  resolve_precision(context, qualifiers, declarator.type, declarator.loc);
}

void check_agreement(Context& context, const Function& earlier, const Qualifiers& qualifiers,
                     const Declarator& declarator, std::span<tree::Variable* const> parameters,
                     bool is_definition) {
  const Language& language = context.language;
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
  context.fail(declarator.loc, "'{}' {}", earlier.name, problem);
  context.diagnostics.note(earlier.loc, "the earlier declaration is here");
}

// ES 100 lets a shader overload one, and later versions not even that.
void check_against_built_ins(Context& context, std::string_view name,
                             std::span<tree::Variable* const> parameters, Loc loc) {
  const builtins::FunctionRow* row = find_built_in_function(name);
  const bool may_overload = context.language.version.number == 100;
  if (row != nullptr &&
      std::ranges::any_of(overloads_of(*row), [&](const builtins::Overload& overload) {
        return context.language.has(availability_of(overload)) &&
               (!may_overload ||
                std::ranges::equal(
                    parameters, std::span(overload.parameters, overload.count), {},
                    [](const tree::Variable* parameter) { return raw(parameter->type); }));
      }))
    context.fail(loc, "in ES a built-in function cannot be redefined{}",
                 may_overload ? "" : " or overloaded");
}

enum Visit : u8 { kUnseen, kOpen, kClosed };

// Depth first, with its own stack: call chains can be very long.
void search(Context& context, Function& root, bool needs_bodies) {
  std::vector<std::pair<Function*, const CallSite*>> stack{{&root, root.calls}};
  for (root.visit = kOpen; !stack.empty();) {
    const CallSite* site = stack.back().second;
    if (site == nullptr) {
      stack.back().first->visit = kClosed;
      stack.pop_back();
      continue;
    }
    stack.back().second = site->next;
    Function& callee = *site->callee;
    if (callee.visit == kOpen)
      context.fail(site->loc, "this call makes '{}' recursive, which GLSL does not allow",
                   callee.name);
    if (callee.visit != kUnseen) continue;
    if (needs_bodies && !callee.defined)
      context.fail(site->loc, "'{}' is declared but never defined", callee.name);
    callee.visit = kOpen;
    stack.emplace_back(&callee, callee.calls);
  }
}

}  // namespace

Variable* make_parameter(Context& context, Qualifiers qualifiers, Declarator declarator) {
  const Type type = context.types[declarator.type];
  const Storage storage = qualifiers.storage;
  const Loc loc = declarator.loc;
  allow_flags(context, qualifiers,
              qualifier::kConst | qualifier::kPrecise | qualifier::kNonUniform |
                  qualifier::kByReference | qualifier::kLiteral,
              "a parameter");
  allow_layout(context, *qualifiers.layout, 0, "a parameter");
  resolve_precision(context, qualifiers, declarator.type, loc);
  context.require_arithmetic(declarator.type, loc);
  const bool is_written = storage == Storage::Out || storage == Storage::InOut;
  if (storage > Storage::InOut)
    context.fail(qualifiers.loc, "a parameter cannot have this storage qualifier");
  if (declarator.type == TypeId::Void) context.fail(loc, "a parameter cannot be 'void'");
  if (type.has(holds::kRuntimeArray)) context.fail(loc, "an array parameter needs a size");
  if (is_written &&
      (qualifiers.has(qualifier::kConst) || type.has(opaque_types(context) & holds::kDescriptor)))
    context.fail(loc, "a const or opaque parameter cannot be 'out'");

  auto* parameter = context.arena.make<Variable>();
  if (!type.has(holds::kDescriptor))
    parameter->referenced_memory = std::exchange(qualifiers.memory, 0);
  parameter->name = context.text(declarator.name);
  parameter->type = declarator.type;
  parameter->loc = loc;
  parameter->precision = qualifiers.precision;
  parameter->precise = context.is_precise(qualifiers, declarator.type);
  parameter->passing = type.has(opaque_types(context)) || qualifiers.has(qualifier::kByReference)
                           ? Passing::Reference
                       : !is_written             ? Passing::In
                       : storage == Storage::Out ? Passing::Out
                                                 : Passing::InOut;
  qualifiers.storage = Storage::None;
  parameter->qualifiers = qualifiers;
  return parameter;
}

Function* declare_function(Context& context, Qualifiers qualifiers, Declarator declarator,
                           std::span<tree::Variable* const> parameters, bool is_definition) {
  const std::string_view name = context.text(declarator.name);
  check_user_name(context, declarator.name, declarator.loc);
  check_result(context, qualifiers, declarator);
  if (parameters.size() > limits::kParameters)
    context.diagnostics.fatal(declarator.loc, "SPIR-V allows at most {} parameters",
                              limits::kParameters);
  if (name == "main" && (declarator.type != TypeId::Void || !parameters.empty()))
    context.fail(declarator.loc, "main must be 'void main()'");
  if (context.language.version.es)
    check_against_built_ins(context, name, parameters, declarator.loc);
  if (!context.scopes.at_global_scope() && context.language.is_opengl() &&
      context.language.version.number != 110)
    context.fail(declarator.loc, "a function must be declared at global scope");
  if (is_definition && qualifiers.instruction != nullptr)
    context.fail(declarator.loc, "a spirv_instruction has no body");

  Symbol* symbol = context.scopes.find(declarator.name);
  if (symbol == nullptr || symbol->kind != Symbol::Kind::Functions)
    symbol = context.declare(declarator.name, declarator.loc, Symbol::Kind::Functions);
  Function** link = &symbol->functions;
  while (*link != nullptr && !std::ranges::equal((*link)->parameters, parameters, {},
                                                 &tree::Variable::type, &tree::Variable::type))
    link = &(*link)->next_overload;
  const bool is_known = *link != nullptr;
  if (is_known) {
    check_agreement(context, **link, qualifiers, declarator, parameters, is_definition);
  } else {
    *link = context.functions.emplace_back(context.arena.make<Function>());
  }
  Function& function = **link;
  function.returns_nonuniform |= qualifiers.has(qualifier::kNonUniform);
  if (is_known && !is_definition) return &function;
  function.name = name;
  function.loc = declarator.loc;
  function.result = declarator.type;
  function.precision = qualifiers.precision;
  function.precise = qualifiers.has(qualifier::kPrecise);
  function.parameters = context.arena.copy<tree::Variable*>(parameters);
  function.instruction = qualifiers.instruction;
  function.defined = is_definition;
  return &function;
}

void check_calls(Context& context, Function* entry) {
  Function initializers;
  initializers.calls = context.global_calls;
  search(context, initializers, entry != nullptr);
  if (entry != nullptr && entry->visit == kUnseen) search(context, *entry, true);
  for (Function* function : context.functions) {
    if (function->visit == kUnseen && function->calls != nullptr) search(context, *function, false);
  }
}

}  // namespace shale::glsl
