#pragma once

#include "front/hlsl/check/deferred_parser.h"
#include "front/hlsl/check/symbol_table.h"

namespace shale::hlsl {

// Declares templates, and makes their instances as late as possible. Naming `Box<int>` only makes a
// pending struct. Its members are parsed when its contents are needed, and the body of a method
// when it is first called.
class Instantiator {
 public:
  Instantiator(ExprFactory& exprs, SymbolTable& symbols, DeferredParser& parser)
      : exprs_(exprs), symbols_(symbols), parser_(parser) {}

  // `is_specialization` means that template arguments follow the template's name.
  void declare(Template& generic, bool is_specialization);
  // Declares a template of Form::Member, and adds it to the existing instances of its struct.
  void declare_member(Template& member);
  // For `template <> float f<float>(...)`. `given` are the arguments after its name.
  void declare_explicit_function(const Template& generic, TypeList given, Function& function);

  // Gives the instance of a struct, alias or variable template. A struct is still pending.
  Symbol* instantiate(Template& generic, TypeVector arguments, Loc loc);
  // Deduces the template arguments of a call, and gives the instance, whose body is not checked
  // yet. Gives null if deduction or substitution fails.
  Function* instantiate_function(Template& generic, TypeList given, TypedExprs arguments, Loc loc);
  // Gives the explicit specialization that replaces an instance, or else the function itself.
  Function& specialized(Function& function);

  // Gives the type without its qualifiers, after defining it if it is a pending struct.
  const Type* completed(const Type* type) {
    type = type->unqualified();
    if (type->record != nullptr && type->record->is_pending) define_pending(*type->record);
    return type;
  }
  // Defines the pending structs in a signature, since their fields decide the calling convention.
  void complete_signature(Function& function);
  // Parses and checks a deferred body, if the function has one and its struct is complete.
  void complete_body(Function& function);

 private:
  void read_patterns(Template& generic);
  // Fills in the default arguments, and gives the scope that binds the parameters to them all.
  Scope* bind(const Template& generic, TypeVector& arguments, Loc loc);
  const Type* bind_argument(const Template& generic, const Template::Slot& slot,
                            const Type* argument, Scope* bindings, Loc loc);
  Scope* match(Template& special, Template& primary, TypeList arguments);
  const Template& choose_specialization(Template& generic, TypeList arguments, Scope*& bindings);
  Symbol* add_pending_struct(Template& generic, TypeList arguments, Scope* bindings, Loc loc);
  void define_pending(Record& record);
  void define_instance(Record& record);
  void define_member_of(Template& member, const Record& record);
  void find_later_body(Function& function);
  void count_instance(Loc loc);

  ExprFactory& exprs_;
  SymbolTable& symbols_;
  DeferredParser& parser_;
  u32 instance_count_ = 0;
};

}  // namespace shale::hlsl
