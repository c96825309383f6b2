#pragma once

#include "front/hlsl/check/symbols.h"

namespace shale::hlsl {

// The interface through which the checker asks the parser to parse tokens that were skipped
// earlier: templates, default arguments and the bodies of methods. Each call restores the parser's
// position.
//
// `bindings` is a scope that declares a template's parameters as the arguments of one instance.
class DeferredParser {
 public:
  // The token that the parser has reached.
  virtual Loc current_loc() const = 0;

  virtual void parse_deferred_body(Function& function) = 0;
  virtual TypedExpr parse_default_argument(const Function& function, size_t position) = 0;

  // Fills `generic.patterns`. In `parameters`, each template parameter stands for itself.
  virtual void parse_patterns(Template& generic, Scope* parameters) = 0;
  // The type of a non-type parameter.
  virtual const Type* parse_slot_type(const Template::Slot& slot, Scope* bindings) = 0;
  // `is_dependent` means that `bindings` holds patterns, so the result may be a pattern too.
  virtual const Type* parse_slot_default(const Template::Slot& slot, Scope* bindings,
                                         bool is_dependent) = 0;
  // The arguments after the name of a specialization, as in `struct Box<vector<T, 2>>`.
  virtual TypeVector parse_specialized_arguments(const Template& special, Scope* bindings) = 0;

  // Whether the struct template is defined, and not merely declared.
  virtual bool has_struct_body(const Template& generic) = 0;
  // Parses the bases and members of `record`: from its template, or from `record.definition_at` if
  // `pattern` is null. The scope of the struct must be in place.
  virtual void parse_struct_body(Record& record, const Template* pattern) = 0;
  virtual void parse_member_instance(const Template& member, Scope* bindings) = 0;
  // Gives a symbol with no name.
  virtual Symbol* parse_alias_instance(const Template& generic, Scope* bindings,
                                       bool is_dependent) = 0;
  virtual TypedExpr parse_variable_instance(const Template& generic, Scope* bindings) = 0;
  // Parses only the signature.
  virtual Function& parse_function_instance(const Template& generic, Scope* bindings) = 0;

 protected:
  ~DeferredParser() = default;
};

}  // namespace shale::hlsl
