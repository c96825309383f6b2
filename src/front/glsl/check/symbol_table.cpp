#include "front/glsl/check/symbol_table.h"

#include <algorithm>

namespace shale::glsl {

Symbol* SymbolTable::declare(Name name, Loc loc, Symbol::Kind kind) {
  Symbol* const old = find(name);
  if (old != nullptr && old->scope == depth() && old->kind != Symbol::Kind::Invalid) {
    env_.error({loc, DiagnosticId::Redefinition}, "'{}' is already declared in this scope",
               env_.text(name));
    if (old->loc != Loc::None) env_.diagnostics.note(old->loc, "the earlier declaration is here");
  }
  auto* symbol = env_.arena.make<Symbol>();
  symbol->kind = kind;
  symbol->loc = loc;
  symbol->scope = depth();
  symbol->hidden = old;
  declared_.push_back(name);
  return entries_[raw(name)].symbol = symbol;
}

Symbol* SymbolTable::declare_global(Name name, Symbol::Kind kind) {
  auto* symbol = env_.arena.make<Symbol>();
  symbol->kind = kind;
  return entries_[raw(name)].symbol = symbol;
}

void SymbolTable::close_scope() {
  while (!default_precisions_.empty() && default_precisions_.back().scope == depth())
    default_precisions_.pop_back();
  for (; declared_.size() > scope_starts_.back(); declared_.pop_back()) {
    Symbol*& symbol = entries_[raw(declared_.back())].symbol;
    symbol = symbol->hidden;
  }
  scope_starts_.pop_back();
}

void SymbolTable::assume_high_precision(TypeId type) {
  default_precisions_.insert(default_precisions_.begin(), {type, Precision::High, 0});
}

Precision SymbolTable::default_precision(TypeId type) const {
  const auto found = std::find_if(default_precisions_.rbegin(), default_precisions_.rend(),
                                  [&](const DefaultPrecision& each) { return each.type == type; });
  return found != default_precisions_.rend() ? found->precision : Precision::None;
}

}  // namespace shale::glsl
