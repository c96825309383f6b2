#pragma once

#include <string_view>
#include <vector>

#include "front/hlsl/check/expr_factory.h"

namespace shale::hlsl {

// The heads of the overload lists that a lookup found, one for each scope that has the name.
using OverloadLists = SmallVector<Symbol*>;

// The scopes and the names declared in them, with C++'s rules of lookup.
//
// A template's body is checked where it is instantiated, when later declarations are already in the
// table. So each symbol of a namespace records the token at which it was declared, and lookup
// prefers the symbols that precede the token being parsed.
class SymbolTable {
 public:
  // `exprs` makes the built-in types and constants, each when it is first looked up.
  SymbolTable(Interner& names, ExprFactory& exprs);

  // Tracks the parser's position: `token` must hold the index of the token being parsed.
  void follow(const u32& token) { position_ = &token; }

  const Interner& names() const { return names_; }
  std::string_view text(Name name) const { return names_.text(name); }
  Name intern(std::string_view text) { return names_.intern_copy(text); }
  // Does not copy the text.
  Name intern_literal(std::string_view text) { return names_.intern(text); }

  Scope* built_ins() const { return built_ins_; }
  Scope* vk() const { return vk_; }
  Scope* globals() const { return globals_; }
  Scope* current() const { return current_; }

  Scope* new_scope(Scope* parent);
  // Makes the names of `imported`, a base or a used namespace, visible in `into`.
  void import(Scope* into, Scope* imported, bool is_dependent_base = false);
  // Gives a scope that has the names of `scope` and of `bindings`, which may be null.
  Scope* with_bindings(Scope* scope, Scope* bindings);
  // Moves the scope of a struct that is about to be defined to where its definition is.
  static void reparent(Scope* scope, Scope* parent) {
    scope->parent = parent;
    scope->depth = parent->depth + 1;
  }
  void set_current(Scope* scope) { current_ = scope; }
  // Each changes the current scope until the returned guard is destroyed.
  [[nodiscard]] ScopedValue<Scope*> enter(Scope* scope) { return {current_, scope}; }
  [[nodiscard]] ScopedValue<Scope*> enter_new_scope() { return enter(new_scope(current_)); }

  // Looks in `in` alone.
  Symbol* find_own(const Scope* in, Name name) const {
    if ((in->name_filter >> raw(name) % 64 & 1) == 0) return nullptr;
    Symbol* const* found = symbols_.find(pair_key(in->id, raw(name)));
    return found != nullptr ? *found : nullptr;
  }
  // Qualified lookup: searches `in` and the scopes that it imports. If `all` is given, it collects
  // the overloads from every imported namespace that has the name.
  Symbol* find_in(Scope* in, Name name, OverloadLists* all = nullptr);
  // Unqualified lookup, from the current scope outwards.
  Symbol* find(Name name, OverloadLists* all);
  Symbol* find(Name name) {
    const Lookup* last = raw(name) < lookups_.size() ? &lookups_[raw(name)] : nullptr;
    return last != nullptr && last->from == current_ && last->import_count == import_count_ &&
                   is_visible(last->symbol)
               ? last->symbol
               : find(name, nullptr);
  }
  // Looks up a name that is followed by `::`. Variables and functions do not hide a namespace or a
  // type there.
  Symbol* find_qualifier(Name name);
  // Drops the overloads that are declared after the current token, unless that would drop all.
  void keep_visible(OverloadLists& overloads) const;
  // Finds the name that a misspelled one most likely meant, among the members of `in`, or among all
  // visible names if `in` is null.
  SpellingSuggestion suggest(Name name, Scope* in);

  // Adds a symbol, and reports a redefinition. A function joins the overloads of its name. With
  // Name::None, the symbol is only allocated.
  Symbol* declare(Scope* in, Name name, Loc loc, Symbol::Is is);
  Symbol* declare_value(Scope* in, Name name, const TypedExpr& value);
  Symbol* declare_type(Scope* in, Name name, Loc loc, const Type* type);
  // Gives a new struct or enum the scope for its members, inside the current scope.
  Record& open_scope_of(Record& record);

 private:
  // Caches the last unqualified lookup of one name. The entry stays valid until that name is
  // declared again, or any scope gains an import.
  struct Lookup {
    Scope* from = nullptr;
    Scope* home = nullptr;  // the scope in which the search ended
    Symbol* symbol = nullptr;
    u32 import_count = 0;
  };

  // Whether the result of a fast lookup can be used. A symbol must be declared before the current
  // token. A null result cannot be trusted if the lookup may have skipped a dependent base.
  bool is_visible(const Symbol* symbol) const {
    return symbol == nullptr ? !has_dependent_bases_ : symbol->position <= *position_;
  }
  Symbol* declare_if_built_in(Name name);
  Symbol* find_outside_dependent_bases(Scope* in, Name name, OverloadLists* all);
  Symbol* find_innermost(Name name, OverloadLists* all);
  Symbol* find_visible(Name name, OverloadLists* all);

  Interner& names_;
  ExprFactory& exprs_;
  const u32* position_ = nullptr;
  u32 scope_count_ = 0;
  Scope* const built_ins_ = new_scope(nullptr);
  Scope* const vk_ = new_scope(built_ins_);
  Scope* const globals_ = new_scope(built_ins_);
  Scope* current_ = globals_;
  FlatMap<Symbol*> symbols_;           // by scope and name
  std::vector<Lookup> lookups_;        // by name
  std::vector<bool> is_not_built_in_;  // by name
  u32 import_count_ = 0;
  bool has_dependent_bases_ = false;
};

}  // namespace shale::hlsl
