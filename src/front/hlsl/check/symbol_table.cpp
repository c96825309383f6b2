#include "front/hlsl/check/symbol_table.h"

#include "front/hlsl/check/built_in_names.h"

namespace shale::hlsl {
namespace {

bool is_callable(const Symbol& symbol) {
  return symbol.is == Symbol::Is::Function || symbol.is_template(Template::Form::Function);
}

// A shader may redeclare most built-in type names, such as float4, but not these.
bool is_reserved(std::string_view name, bool for_global_type) {
  return name == "float" || name == "int" || name == "bool" || name == "double" || name == "void" ||
         (for_global_type &&
          (name == "dword" || name == "matrix" || name == "vector" || name == "string"));
}

}  // namespace

SymbolTable::SymbolTable(Interner& names, ExprFactory& exprs) : names_(names), exprs_(exprs) {
  symbols_.reserve(names.size());
  globals_->is_namespace = vk_->is_namespace = true;
  declare(globals_, names.intern("vk"), Loc::None, Symbol::Is::Namespace)->scope = vk_;
  reparent(vk_, globals_);
}

Scope* SymbolTable::new_scope(Scope* parent) {
  auto* made = exprs_.arena.make<Scope>();
  made->parent = parent;
  made->record = parent != nullptr ? parent->record : nullptr;
  made->id = ++scope_count_;
  made->depth = parent != nullptr ? parent->depth + 1 : 0;
  return made;
}

void SymbolTable::import(Scope* into, Scope* imported, bool is_dependent_base) {
  auto* link = exprs_.arena.make<Scope::Import>();
  *link = {imported, into->imports, is_dependent_base};
  has_dependent_bases_ = has_dependent_bases_ || is_dependent_base;
  into->imports = link;
  ++import_count_;
}

Scope* SymbolTable::with_bindings(Scope* scope, Scope* bindings) {
  if (bindings == nullptr) return scope;
  Scope* both = new_scope(scope);
  import(both, bindings);
  return both;
}

// Every call of a shader's own function also looks for an intrinsic of that name. So a name that is
// not built in is remembered, and the tables are searched for it only once.
Symbol* SymbolTable::declare_if_built_in(Name name) {
  if (raw(name) >= is_not_built_in_.size()) is_not_built_in_.resize(names_.size());
  if (is_not_built_in_[raw(name)]) return nullptr;
  Symbol* declared = declare_built_in(exprs_, *this, built_ins_, name);
  if (declared == nullptr) is_not_built_in_[raw(name)] = true;
  return declared;
}

Symbol* SymbolTable::find_in(Scope* in, Name name, OverloadLists* all) {
  Symbol* found = find_own(in, name);
  if (found == nullptr && in == built_ins_) found = declare_if_built_in(name);
  if (found == nullptr && in == vk_) found = declare_built_in(exprs_, *this, in, name);
  if (found != nullptr && all != nullptr) all->push_back(found);
  if (in->imports == nullptr || in->is_being_searched) return found;
  const ScopedValue searching(in->is_being_searched, true);
  for (const Scope::Import* link = in->imports; link != nullptr; link = link->next) {
    // A struct's member hides those of its bases, but overloads from several namespaces are merged.
    if (found != nullptr && (all == nullptr || !link->scope->is_namespace)) break;
    Symbol* inner = find_in(link->scope, name, all);
    if (found == nullptr) found = inner;
  }
  return found;
}

Symbol* SymbolTable::find_outside_dependent_bases(Scope* in, Name name, OverloadLists* all) {
  // As in C++, unqualified lookup does not enter a base that depends on template parameters. A
  // struct has at most one base besides its interfaces, so all imports can be skipped then.
  for (const Scope::Import* link = in->imports; link != nullptr; link = link->next) {
    if (link->is_dependent_base && find_own(in, name) == nullptr) return nullptr;
  }
  return find_in(in, name, all);
}

// Walks outwards from the current scope. Once it reaches a scope that the last lookup of this name
// passed through, it reuses that result. So deep nesting does not make each lookup slow.
Symbol* SymbolTable::find_innermost(Name name, OverloadLists* all) {
  if (raw(name) >= lookups_.size()) lookups_.resize(names_.size());
  Lookup last = lookups_[raw(name)];
  if (last.import_count != import_count_) last.from = nullptr;
  Scope* in = current_;
  Symbol* found = nullptr;
  for (; in != nullptr; in = in->parent) {
    while (last.from != nullptr && last.from->depth > in->depth)
      last.from = last.from == last.home ? nullptr : last.from->parent;
    if (in == last.from) {
      in = last.home;
      found = all == nullptr || in == nullptr ? last.symbol : find_in(in, name, all);
      break;
    }
    const bool is_plain =
        in->imports == nullptr && in->parent != nullptr && in != vk_ && all == nullptr;
    found = is_plain ? find_own(in, name) : find_outside_dependent_bases(in, name, all);
    if (found != nullptr) break;
  }
  lookups_[raw(name)] = {current_, in, found, import_count_};
  return found;
}

void SymbolTable::keep_visible(OverloadLists& overloads) const {
  OverloadLists visible;
  for (Symbol* symbol : overloads) {
    while (symbol != nullptr && !is_visible(symbol)) symbol = symbol->overload;
    if (symbol != nullptr) visible.push_back(symbol);
  }
  if (!visible.empty()) overloads = visible;
}

// The slow path, for templates. It first searches only earlier declarations, as C++ does. If that
// finds nothing, it also searches later declarations and the members of dependent bases.
Symbol* SymbolTable::find_visible(Name name, OverloadLists* all) {
  for (Scope* in = current_; in != nullptr; in = in->parent) {
    OverloadLists found;
    if (find_outside_dependent_bases(in, name, &found) == nullptr) continue;
    keep_visible(found);
    if (!is_visible(found[0])) continue;
    if (all != nullptr) *all = found;
    return found[0];
  }
  if (all != nullptr) all->clear();
  for (Scope* in = current_; in != nullptr; in = in->parent) {
    if (Symbol* found = find_in(in, name, all)) return found;
  }
  return nullptr;
}

Symbol* SymbolTable::find(Name name, OverloadLists* all) {
  Symbol* found = find_innermost(name, all);
  if (!is_visible(found)) return find_visible(name, all);
  if (all != nullptr && all->size() > 1) keep_visible(*all);
  return found;
}

Symbol* SymbolTable::find_qualifier(Name name) {
  const auto has_members = [](const Symbol* symbol) {
    return symbol != nullptr && symbol->is != Symbol::Is::Value &&
           symbol->is != Symbol::Is::Field && !is_callable(*symbol);
  };
  Symbol* const innermost = find(name);
  Symbol* found = innermost;
  for (Scope* in = current_; in != nullptr && !has_members(found); in = in->parent)
    found = find_in(in, name);
  return has_members(found) ? found : innermost;
}

Symbol* SymbolTable::declare(Scope* in, Name name, Loc loc, Symbol::Is is) {
  auto* symbol = exprs_.arena.make<Symbol>();
  symbol->is = is;
  symbol->loc = loc;
  symbol->home = in;
  if (name == Name::None) return symbol;
  if (in->is_namespace && loc != Loc::None) symbol->position = *position_;
  if (in != built_ins_ && is_reserved(names_.text(name), is == Symbol::Is::Type && in == globals_))
    exprs_.fail(loc, "'{}' is the name of a built-in type", names_.text(name));
  Symbol*& entry = symbols_[pair_key(in->id, raw(name))];
  if (Symbol* old = entry) {
    // As in C, a variable or a function may have the name of a struct.
    const bool hides_struct = old->is == Symbol::Is::Type && old->type->record != nullptr &&
                              old->type->record->name == names_.text(name) &&
                              is != Symbol::Is::Type;
    if (is_callable(*old) && (is == Symbol::Is::Function || is == Symbol::Is::Template)) {
      symbol->overload = old;
    } else if (!hides_struct) {
      exprs_.diagnostics.error({loc, DiagnosticId::Redefinition},
                               "'{}' is already declared in this scope", names_.text(name));
      if (old->loc != Loc::None)
        exprs_.diagnostics.note(old->loc, "the earlier declaration is here");
    }
  }
  if (raw(name) < lookups_.size())
    lookups_[raw(name)] = in == current_ ? Lookup{in, in, symbol, import_count_} : Lookup();
  in->name_filter |= u64{1} << raw(name) % 64;
  return entry = symbol;
}

Symbol* SymbolTable::declare_value(Scope* in, Name name, const TypedExpr& value) {
  Symbol* symbol = declare(in, name, value.loc, Symbol::Is::Value);
  symbol->value = value;
  return symbol;
}

Symbol* SymbolTable::declare_type(Scope* in, Name name, Loc loc, const Type* type) {
  Symbol* old = find_own(in, name);
  if (old != nullptr && old->is == Symbol::Is::Type && old->type == type) return old;
  Symbol* symbol = declare(in, name, loc, Symbol::Is::Type);
  symbol->type = type;
  return symbol;
}

SpellingSuggestion SymbolTable::suggest(Name name, Scope* in) {
  SpellingSuggestion best(names_.text(name));
  for (u32 i = 1; i < names_.size() && !exprs_.reporter.is_in_trial(); ++i) {
    if ((in != nullptr ? find_in(in, Name{i}) : find(Name{i})) != nullptr)
      best.offer(names_.text(Name{i}));
  }
  return best;
}

Record& SymbolTable::open_scope_of(Record& record) {
  record.scope = new_scope(current_);
  if (record.type->is(Kind::Struct)) record.scope->record = &record;
  return record;
}

}  // namespace shale::hlsl
