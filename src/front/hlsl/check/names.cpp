#include "front/hlsl/check/names.h"

#include <algorithm>
#include <utility>

namespace shale::hlsl {
namespace {

// The built-in types of state objects, sampler feedback and work graphs.
bool is_unsupported_type(std::string_view name) {
  constexpr std::string_view kSubobjects[] = {
      "GlobalRootSignature",           "LocalRootSignature",     "StateObjectConfig",
      "SubobjectToExportsAssociation", "RaytracingShaderConfig", "RaytracingPipelineConfig",
      "RaytracingPipelineConfig1",     "TriangleHitGroup",       "ProceduralPrimitiveHitGroup"};
  return std::ranges::count(kSubobjects, name) != 0 || name.starts_with("FeedbackTexture") ||
         name.ends_with("NodeInputRecord") || name.ends_with("NodeOutput");
}

Scope* namespace_named(Reporter& reporter, const SymbolTable& symbols, const Named& named) {
  if (named.symbol->is != Symbol::Is::Namespace)
    reporter.fail(named.loc, "'{}' is not a namespace", symbols.text(named.name));
  return named.symbol->scope;
}

}  // namespace

void UndeclaredNames::fail(const Named& named) {
  if (!exprs_.reporter.is_in_trial()) ++failures_;
  if (!exprs_.reporter.is_in_trial() && !is_excused(named.name)) {
    report(named);
    excuse(named.name);
  }
  throw Abandoned{};
}

void UndeclaredNames::report(const Named& named) {
  Diagnostics& diagnostics = exprs_.diagnostics;
  const std::string_view text = exprs_.text(named.name);
  if (!exprs_.options.native_16bit && (text.starts_with("float16_t") ||
                                       text.starts_with("int16_t") || text.starts_with("uint16_t")))
    return diagnostics.error({named.loc, DiagnosticId::NeedsExtension}, "'{}' needs {}", text,
                             diagnostics.flag_for(Setting::Native16BitTypes));
  if (is_unsupported_type(text))
    return diagnostics.error({named.loc, DiagnosticId::Unsupported}, "'{}' is not supported", text);
  const SpellingSuggestion suggestion = symbols_.suggest(named.name, named.qualifier);
  diagnostics.error({named.loc, DiagnosticId::Undeclared}, "'{}' is not declared{}", text,
                    suggestion.hint());
  if (suggestion.best().empty()) return;
  // A type is no fix where a value is needed, and that context is not known here.
  Name meant = Name::None;
  while (exprs_.text(meant) != suggestion.best()) meant = Name{raw(meant) + 1};
  const Symbol* symbol =
      named.qualifier != nullptr ? symbols_.find_in(named.qualifier, meant) : symbols_.find(meant);
  if (symbol->is != Symbol::Is::Type)
    diagnostics.fix_by_replacing({named.loc, named.loc}, suggestion.best());
}

Scope* open_namespace(SymbolTable& symbols, Scope* outer, Name name, Loc loc) {
  Symbol* symbol = symbols.find_own(outer, name);
  if (symbol == nullptr || symbol->is != Symbol::Is::Namespace) {
    symbol = symbols.declare(outer, name, loc, Symbol::Is::Namespace);
    symbol->scope = symbols.new_scope(outer);
    symbol->scope->is_namespace = true;
  }
  return symbol->scope;
}

void declare_namespace_alias(Reporter& reporter, SymbolTable& symbols, Name name, Loc loc,
                             const Named& target) {
  Scope* scope = namespace_named(reporter, symbols, target);
  const Symbol* old = symbols.find_own(symbols.current(), name);
  if (old == nullptr || old->is != Symbol::Is::Namespace || old->scope != scope)
    symbols.declare(symbols.current(), name, loc, Symbol::Is::Namespace)->scope = scope;
}

void use_namespace(Reporter& reporter, SymbolTable& symbols, const Named& named) {
  symbols.import(symbols.current(), namespace_named(reporter, symbols, named));
}

void use_declaration(Reporter& reporter, SymbolTable& symbols, const Named& named) {
  if (named.symbol->is == Symbol::Is::Namespace)
    reporter.fail(named.loc, "'{}' is a namespace", symbols.text(named.name));
  if (symbols.find_own(symbols.current(), named.name) == named.symbol) return;
  for (const Symbol* original = named.symbol; original != nullptr; original = original->overload) {
    Symbol* alias = symbols.declare(symbols.current(), named.name, named.loc, original->is);
    const Symbol declared = std::exchange(*alias, *original);
    alias->overload = declared.overload;
    alias->position = declared.position;
  }
}

}  // namespace shale::hlsl
