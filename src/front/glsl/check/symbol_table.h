// The names that are in scope, the default precisions, and the functions declared so far.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "front/common/signatures.h"
#include "front/glsl/check/environment.h"
#include "front/glsl/check/symbols.h"

namespace shale::glsl {

// What has been worked out about one spelling, so that it is looked up or parsed only once.
struct SpellingCache {
  Word word;                        // its meaning in a shader that has every feature
  ir::Value number;                 // its value, if it is a number literal
  u32 keyword_generation = 0;       // Parser::extension_generation_ when `keyword` was set
  Keyword keyword = Keyword::None;  // its meaning under the extensions enabled at that time
  bool function_looked_up = false;
  const builtins::FunctionRow* built_in_function = nullptr;
};

// A table indexed by name holds each name's innermost symbol, so a lookup needs no hashing. A
// symbol points to the symbol that it shadows, which is restored when the scope closes.
class SymbolTable {
 public:
  explicit SymbolTable(const Environment& env)
      : env_(env), entries_(env.names.size() + kSpareNames) {}

  // A name that the checker interns is looked up here before any other use, so only this function
  // checks that the table has room.
  Symbol* find(Name name) const {
    if (raw(name) >= entries_.size()) [[unlikely]]
      env_.diagnostics.fatal({Loc::None, DiagnosticId::Limit},
                             "the shader's built-ins need more than {} names", kSpareNames);
    return entries_[raw(name)].symbol;
  }
  // Declares a name in the current scope. A clash is reported, and still gives a new symbol.
  Symbol* declare(Name name, Loc loc, Symbol::Kind kind);
  // Declares a name at global scope from inside any scope. Built-ins need this on their first use.
  Symbol* declare_global(Name name, Symbol::Kind kind);
  // Calls `visit(name, symbol)` for every name that is in scope.
  template <class Visit>
  void for_each_visible(Visit visit) const {
    for (u32 i = 0; i < env_.names.size(); ++i) {
      if (const Symbol* symbol = find(Name{i})) visit(Name{i}, *symbol);
    }
  }
  // The names that the open scopes declare, in order.
  std::span<const Name> declared() const { return declared_; }

  void open_scope() { scope_starts_.push_back(size32(declared_)); }
  void close_scope();
  u32 depth() const { return size32(scope_starts_); }
  bool at_global_scope() const { return scope_starts_.empty(); }

  SpellingCache& cache(Name name) { return entries_[raw(name)].cache; }
  const SpellingCache& cache(Name name) const { return entries_[raw(name)].cache; }

  // A `precision` statement holds until the end of the current scope.
  void set_default_precision(TypeId type, Precision precision) {
    default_precisions_.push_back({type, precision, depth()});
  }
  // Makes highp the outermost default for a type, so that a missing default is reported only once.
  void assume_high_precision(TypeId type);
  bool has_default_precisions() const { return !default_precisions_.empty(); }
  // The precision from the innermost `precision` statement for this type, or None.
  Precision default_precision(TypeId type) const;

  Function* add_function() { return functions_.emplace_back(env_.arena.make<Function>()); }
  std::span<Function* const> functions() const { return functions_; }

 private:
  // Room for names that the checker interns: those of built-in blocks, structs and their members.
  static constexpr u32 kSpareNames = 128;

  struct Entry {
    Symbol* symbol = nullptr;
    SpellingCache cache;
  };
  struct DefaultPrecision {
    TypeId type;
    Precision precision;
    u32 scope;
  };

  const Environment& env_;
  std::vector<Entry> entries_;  // by name
  std::vector<Name> declared_;
  std::vector<u32> scope_starts_;  // positions in `declared_`
  std::vector<DefaultPrecision> default_precisions_;
  std::vector<Function*> functions_;
};

// Keeps a scope open until the end of the C++ scope.
class OpenScope {
 public:
  explicit OpenScope(SymbolTable& symbols) : symbols_(symbols) { symbols.open_scope(); }
  ~OpenScope() { symbols_.close_scope(); }
  OpenScope(const OpenScope&) = delete;

 private:
  SymbolTable& symbols_;
};

}  // namespace shale::glsl
