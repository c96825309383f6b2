#pragma once

#include "front/hlsl/check/checked_shader.h"
#include "front/hlsl/check/current_function.h"
#include "front/hlsl/check/symbol_table.h"

// The checks of variable declarations, and the storage that each kind of variable gets.
namespace shale::hlsl {

// Copies into `variable` what lowering needs to know about the declaration.
void describe(ExprFactory& exprs, const Declared& declared, tree::Variable& variable);
// Gives the expression that the name of a declared variable stands for.
TypedExpr variable_reference(ExprFactory& exprs, const Declared& declared, tree::Variable& variable,
                             Access access);
// Declares an unnamed local in `out`, for code that the compiler adds. `initial` may have no node.
TypedExpr new_local(ExprFactory& exprs, const Type* type, const TypedExpr& initial, Loc loc,
                    tree::StmtList& out);

// These convert an initializer to the declared type. They also complete that type, if it is `auto`
// (null) or an array with no size.
TypedExpr initialize_from_value(ExprFactory& exprs, Declared& declared, const TypedExpr& value);
TypedExpr initialize_from_list(ExprFactory& exprs, Declared& declared, TypedExprs items, Loc loc);

// Declares locals, globals and constant buffers, and records the initializers of statics. In each
// function, `initial` has the variable's type, or has no node.
class VariableChecker {
 public:
  VariableChecker(ExprFactory& exprs, SymbolTable& symbols, const CurrentFunction& function,
                  CheckedShader& shader)
      : exprs_(exprs), symbols_(symbols), function_(function), shader_(shader) {}

  // These two declare the name in the current scope. A local appends its statements to `out`.
  void declare_local(const Declared& declared, const TypedExpr& initial, tree::StmtList& out);
  void declare_global(const Declared& declared, const TypedExpr& initial);
  // Declares a variable whose initializer has an error. Uses of the variable are still checked,
  // unless its value or its type may depend on that initializer.
  void declare_after_error(const Declared& declared);
  // Gives one instance of a variable template, and declares no name.
  TypedExpr make_instance(Declared declared, const TypedExpr& initial);
  // For `const int Owner::count = 4;`. `replaces` means that this is an explicit specialization,
  // which replaces the template's own definition of the member.
  void define_static_member(Scope* owner, const Declared& declared, const TypedExpr& initial,
                            bool replaces);

  // Checks the header of a cbuffer or a tbuffer, and gives the struct for its members.
  Record& begin_buffer(const Declared& declared, bool is_tbuffer);
  // Until the guard is destroyed, uniforms become members of `buffer`, or of $Globals if it is
  // null.
  [[nodiscard]] ScopedValue<Record*> enter_buffer(Record* buffer) { return {buffer_, buffer}; }
  bool is_in_buffer() const { return buffer_ != nullptr; }
  void finish_buffer(Declared declared, Record& members, bool is_tbuffer);

 private:
  // Each `make_` function gives what the variable's name is to stand for: a variable, a constant or
  // a handle.
  TypedExpr make_global(const Declared& declared, const TypedExpr& initial, Record* buffer);
  TypedExpr make_local(const Declared& declared, const TypedExpr& initial, tree::StmtList& out);
  TypedExpr make_static_local(const Declared& declared, const TypedExpr& initial,
                              tree::StmtList& out);
  TypedExpr make_in_storage_class(const Declared& declared, const Attribute& storage);
  TypedExpr make_raw_built_in(const Declared& declared, const Attribute& attribute, bool is_input);
  TypedExpr add_variable(const Declared& declared, spv::StorageClass storage);
  void initialize_at_start(const TypedExpr& place, const TypedExpr& initial);

  ExprFactory& exprs_;
  SymbolTable& symbols_;
  const CurrentFunction& function_;
  CheckedShader& shader_;
  Record* buffer_ = nullptr;
  Scope* buffer_members_ = nullptr;  // the members of all buffers that are inside of namespaces
};

}  // namespace shale::hlsl
