#pragma once

#include "front/hlsl/check/symbol_table.h"

// Checks that concern names: undeclared names, namespaces, and `using`.
namespace shale::hlsl {

// The result of looking up a possibly qualified name, such as `lights::Spot<float>`.
struct Named {
  Name name = Name::None;
  Loc loc = Loc::None;
  Scope* qualifier = nullptr;  // null if no `::` precedes it
  Symbol* symbol = nullptr;    // null if it is not declared
  // The remaining fields are set if the name is a type. A struct may still be pending.
  const Type* type = nullptr;
  u32 qualifiers = 0;  // kConst and kReference, and the kUnorm or kSnorm of an image's texels
  const Attribute* attributes = nullptr;
};

// Reports undeclared names, except those caused by an earlier error.
class UndeclaredNames {
 public:
  UndeclaredNames(ExprFactory& exprs, SymbolTable& symbols) : exprs_(exprs), symbols_(symbols) {}

  // Reports that `named` was not found, and throws Abandoned.
  [[noreturn]] void fail(const Named& named);
  // Suppresses later reports of `name`, which a declaration with an error may have meant to
  // declare.
  void excuse(Name name) { excused_[raw(name)] = true; }
  bool is_excused(Name name) const { return excused_.find(raw(name)) != nullptr; }
  // How often `fail` has abandoned code outside of a trial, with or without a report.
  u32 failures() const { return failures_; }

 private:
  void report(const Named& named);

  ExprFactory& exprs_;
  SymbolTable& symbols_;
  FlatMap<bool> excused_;
  u32 failures_ = 0;
};

// Gives the namespace `name` in `outer`, and declares it if this is its first block.
Scope* open_namespace(SymbolTable& symbols, Scope* outer, Name name, Loc loc);
// `namespace name = target;`
void declare_namespace_alias(Reporter& reporter, SymbolTable& symbols, Name name, Loc loc,
                             const Named& target);
// `using namespace named;`
void use_namespace(Reporter& reporter, SymbolTable& symbols, const Named& named);
// `using named;`
void use_declaration(Reporter& reporter, SymbolTable& symbols, const Named& named);

}  // namespace shale::hlsl
