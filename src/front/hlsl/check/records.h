#pragma once

#include <vector>

#include "front/hlsl/check/symbol_table.h"

// The checks of struct and enum definitions.
namespace shale::hlsl {

// Gives the struct `name` of the current scope, and declares it if it is new. `defines` means that
// its members follow. `name` may be None.
Record& declare_struct(Types& types, SymbolTable& symbols, Name name, Loc loc, bool defines);
// `is_dependent` means that the base's name involves template parameters.
void add_base(Reporter& reporter, SymbolTable& symbols, Record& record, const Type* base, Loc loc,
              bool is_dependent);
// `width` has no node unless the field is a bit-field.
void add_field(ExprFactory& exprs, SymbolTable& symbols, Record& record, const Declared& declared,
               const TypedExpr& width);
// For `struct { int a; };` inside of `record`, whose users can then name `a` directly.
void add_anonymous_member(SymbolTable& symbols, Record& record, const Declared& declared);

// Gives the IR struct its members, once all fields have been added.
void complete_struct(ExprFactory& exprs, Record& record);

// Gives the enum `name` of the current scope, and declares it if it is new. `stated` is the
// underlying type after the colon, or null. `defines` means that its enumerators follow.
Record& declare_enum(ExprFactory& exprs, SymbolTable& symbols, Name name, Loc loc,
                     const Type* stated, bool is_scoped, bool defines);

// Numbers and declares the enumerators of one enum.
class EnumBuilder {
 public:
  EnumBuilder(ExprFactory& exprs, SymbolTable& symbols, Record& record, bool has_stated_type);

  // `value` has no node if the enumerator takes the next number.
  void add(Name name, Loc loc, const TypedExpr& value);
  // As in C++, the enumerators are plain integers until this is called at the closing brace.
  void finish();

 private:
  ExprFactory& exprs_;
  SymbolTable& symbols_;
  Record& record_;
  Scope* const outer_ = symbols_.current();
  u64 next_ = 0;
  std::vector<Symbol*> enumerators_;
};

}  // namespace shale::hlsl
