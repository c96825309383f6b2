// Declaring and finding names.
#include <algorithm>

#include "base/limits.h"
#include "front/hlsl/check/context.h"

namespace shale::hlsl {
namespace {

bool is_callable(const Symbol& symbol) {
  return symbol.is == Symbol::Is::Function ||
         (symbol.is == Symbol::Is::Template && symbol.generic->form == Template::Form::Function);
}

bool is_reserved(std::string_view name, bool for_global_type) {
  return name == "float" || name == "int" || name == "bool" || name == "double" || name == "void" ||
         (for_global_type &&
          (name == "dword" || name == "matrix" || name == "vector" || name == "string"));
}

}  // namespace

Scope* Context::new_scope(Scope* parent) {
  auto* made = arena.make<Scope>();
  made->parent = parent;
  made->record = parent != nullptr ? parent->record : nullptr;
  made->id = ++scope_count;
  made->depth = parent != nullptr ? parent->depth + 1 : 0;
  return made;
}

void Context::import(Scope* into, Scope* imported, bool is_dependent_base) {
  auto* link = arena.make<Scope::Import>();
  *link = {imported, into->imports, is_dependent_base};
  has_dependent_bases_ = has_dependent_bases_ || is_dependent_base;
  into->imports = link;
  ++import_count_;
}

Symbol* Context::find_in(Scope* in, Name name, SmallVector<Symbol*>* more) {
  Symbol* found = find_own(in, name);
  if (found == nullptr && (in == built_ins || in == vk)) found = declare_built_in(*this, in, name);
  if (found != nullptr && more != nullptr) more->push_back(found);
  if (in->imports == nullptr || in->is_being_searched) return found;
  const Changed searching(in->is_being_searched, true);
  for (const Scope::Import* link = in->imports; link != nullptr; link = link->next) {
    // A member hides those of a base, but the functions of namespaces add up.
    if (found != nullptr && (more == nullptr || !link->scope->is_namespace)) break;
    Symbol* inner = find_in(link->scope, name, more);
    if (found == nullptr) found = inner;
  }
  return found;
}

Symbol* Context::find_outside_dependent_bases(Scope* in, Name name, SmallVector<Symbol*>* more) {
  // A struct has one base, besides interfaces.
  for (const Scope::Import* link = in->imports; link != nullptr; link = link->next) {
    if (link->is_dependent_base && find_own(in, name) == nullptr) return nullptr;
  }
  return find_in(in, name, more);
}

// The walk outwards ends where it meets the last one for this name.
Symbol* Context::find_innermost(Name name, SmallVector<Symbol*>* more) {
  if (raw(name) >= searches_.size()) searches_.resize(names.size());
  Search last = searches_[raw(name)];
  if (last.import_count != import_count_) last.from = nullptr;
  Scope* in = scope;
  Symbol* found = nullptr;
  for (; in != nullptr; in = in->parent) {
    while (last.from != nullptr && last.from->depth > in->depth)
      last.from = last.from == last.home ? nullptr : last.from->parent;
    if (in == last.from) {
      in = last.home;
      found = more == nullptr || in == nullptr ? last.symbol : find_in(in, name, more);
      break;
    }
    const bool is_plain =
        in->imports == nullptr && in->parent != nullptr && in != vk && more == nullptr;
    found = is_plain ? find_own(in, name) : find_outside_dependent_bases(in, name, more);
    if (found != nullptr) break;
  }
  searches_[raw(name)] = {scope, in, found, import_count_};
  return found;
}

void Context::keep_visible(SmallVector<Symbol*>& overloads) const {
  SmallVector<Symbol*> visible;
  for (Symbol* symbol : overloads) {
    while (symbol != nullptr && !is_visible(symbol)) symbol = symbol->overload;
    if (symbol != nullptr) visible.push_back(symbol);
  }
  if (!visible.empty()) overloads = visible;
}

// Where C++ would find nothing, a later declaration or a dependent base serves.
Symbol* Context::find_visible(Name name, SmallVector<Symbol*>* more) {
  for (Scope* in = scope; in != nullptr; in = in->parent) {
    SmallVector<Symbol*> found;
    if (find_outside_dependent_bases(in, name, &found) == nullptr) continue;
    keep_visible(found);
    if (!is_visible(found[0])) continue;
    if (more != nullptr) *more = found;
    return found[0];
  }
  if (more != nullptr) more->clear();
  for (Scope* in = scope; in != nullptr; in = in->parent) {
    if (Symbol* found = find_in(in, name, more)) return found;
  }
  return nullptr;
}

Symbol* Context::find(Name name, SmallVector<Symbol*>* more) {
  Symbol* found = find_innermost(name, more);
  if (!is_visible(found)) return find_visible(name, more);
  if (more != nullptr && more->size() > 1) keep_visible(*more);
  return found;
}

Symbol* Context::find_qualifier(Name name) {
  const auto has_members = [](const Symbol* symbol) {
    return symbol != nullptr && symbol->is != Symbol::Is::Value &&
           symbol->is != Symbol::Is::Field && !is_callable(*symbol);
  };
  Symbol* const innermost = find(name);
  Symbol* found = innermost;
  for (Scope* in = scope; in != nullptr && !has_members(found); in = in->parent)
    found = find_in(in, name);
  return has_members(found) ? found : innermost;
}

Symbol* Context::declare(Scope* in, Name name, Loc loc, Symbol::Is is) {
  auto* symbol = arena.make<Symbol>();
  symbol->is = is;
  symbol->loc = loc;
  symbol->home = in;
  if (name == Name::None) return symbol;
  if (in->is_namespace && loc != Loc::None) symbol->position = *position;
  if (in != built_ins && is_reserved(text(name), is == Symbol::Is::Type && in == globals))
    fail(loc, "'{}' is the name of a built-in type", text(name));
  if (Symbol* old = find_own(in, name)) {
    // As in C, a variable or a function may have the name of a struct.
    const bool hides_struct = old->is == Symbol::Is::Type && old->type->record != nullptr &&
                              old->type->record->name == text(name) && is != Symbol::Is::Type;
    if (is_callable(*old) && (is == Symbol::Is::Function || is == Symbol::Is::Template)) {
      symbol->overload = old;
    } else if (!hides_struct) {
      diagnostics.error(loc, "'{}' is already declared in this scope", text(name));
      if (old->loc != Loc::None) diagnostics.note(old->loc, "the earlier declaration is here");
    }
  }
  if (raw(name) < searches_.size())
    searches_[raw(name)] = in == scope ? Search{in, in, symbol, import_count_} : Search();
  in->names |= u64{1} << raw(name) % 64;
  return symbols_[pair_key(in->id, raw(name))] = symbol;
}

Symbol* Context::declare_value(Scope* in, Name name, const TypedExpr& value) {
  Symbol* symbol = declare(in, name, value.loc, Symbol::Is::Value);
  symbol->value = value;
  return symbol;
}

Symbol* Context::declare_type(Scope* in, Name name, Loc loc, const Type* type) {
  Symbol* old = find_own(in, name);
  if (old != nullptr && old->is == Symbol::Is::Type && old->type == type) return old;
  Symbol* symbol = declare(in, name, loc, Symbol::Is::Type);
  symbol->type = type;
  return symbol;
}

// Among the members of `in`, or else among all that is in scope.
std::string Context::suggestion(Name name, Scope* in) {
  if (silence != 0) return {};
  SpellingSuggestion best(text(name));
  for (u32 i = 1; i < names.size(); ++i) {
    if ((in != nullptr ? find_in(in, Name{i}) : find(Name{i})) != nullptr)
      best.offer(text(Name{i}));
  }
  return best.hint();
}

Record& Context::add_record(std::string_view name, Kind kind, Base base, u32 nesting) {
  Record& record = records_.emplace_back();
  record.name = name;
  record.scope = new_scope(scope);
  if (kind == Kind::Struct) record.scope->record = &record;
  Type type;
  type.kind = kind;
  type.base = base;
  type.record = &record;
  type.nesting = nesting;
  type.number = static_cast<i64>(records_.size());
  type.ir =
      kind == Kind::Struct ? module.types.add_struct(name) : ir::numeric_type(scalar_of(base));
  record.type = types.intern(type);
  return record;
}

void Context::complete(Record& record) {
  std::vector<ir::Member>& members = module.types.struct_of(record.type->ir).members;
  members.clear();
  record.leaves = 0;
  const Field* before = nullptr;
  for (Field& field : record.fields) {
    const bool packs = field.bits != 0 && !field.starts_member && before != nullptr &&
                       before->bits != 0 && before->type->ir == field.type->ir &&
                       before->first_bit + before->bits + field.bits <=
                           static_cast<int>(bit_width(scalar_of(field.type->base)));
    const Type* leaf = field.type->without_arrays();
    if (packs) {
      field.first_bit = static_cast<u8>(before->first_bit + before->bits);
    } else {
      members.push_back({text(field.name), field.type->ir, 0, {}});
      if (leaf->is_numeric() && is_minimal(leaf->base))
        members.back().decorations.push_back({spv::Decoration::RelaxedPrecision, {}});
    }
    field.member = size32(members) - 1;
    before = &field;
    if (field.bits != 0 || (leaf->is(Kind::Struct) && leaf->record->has_bit_fields))
      record.has_bit_fields = true;
    if (leaf->is(Kind::Struct) && leaf->record->has_methods) record.has_methods = true;
    if (field.has(modifier::kPrecise) ||
        (leaf->is(Kind::Struct) && leaf->record->has_precise_fields))
      record.has_precise_fields = true;
    record.leaves += leaf_count(field.type);
    for (const Type* type : leaf->is(Kind::Struct) ? TypeList(leaf->record->leaf_types)
                                                   : TypeList(std::span(&leaf, 1))) {
      if (std::ranges::count(record.leaf_types, type) == 0) record.leaf_types.push_back(type);
    }
  }
  module.types.complete_struct(record.type->ir);
  record.is_complete = true;
  const ir::Type made = module.types[record.type->ir];
  if (made.count > limits::kStructMembers || made.depth > limits::kTypeDepth) {
    diagnostics.fatal(record.fields.back().loc, "a struct may have {} members and be {} deep",
                      limits::kStructMembers, limits::kTypeDepth);
  }
}

}  // namespace shale::hlsl
