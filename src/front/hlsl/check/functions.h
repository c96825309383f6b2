#pragma once

#include <string>

#include "front/hlsl/check/symbol_table.h"

// The checks of function declarations and definitions.
namespace shale::hlsl {

// Checks a parameter that follows `earlier`, and fills in its variable.
void check_parameter(ExprFactory& exprs, Parameter& parameter, List<Parameter> earlier);
// Makes a function in `scope`, but does not declare its name. `declared` has the result's type.
Function& make_function(ExprFactory& exprs, const Declared& declared, List<Parameter> parameters,
                        Scope* scope);
// Works out how the parameters are passed, and whether the function must be inlined. Must be called
// again when a struct in the signature gets its definition.
void update_calling_convention(ExprFactory& exprs, Function& function);

// Gives the earlier declaration in `home` that has the same name and parameters, and adds to it
// what `function` says. If there is none, declares and gives `function`, or fails if its name
// `is_qualified`.
Function& declare_function(ExprFactory& exprs, SymbolTable& symbols, Scope* home,
                           Function& function, bool is_qualified);
// Like take_definition, except that an explicit specialization wins over the template's own
// definition, whichever comes first. Gives false if `definition` loses, in which case its body must
// be skipped.
bool redefine(ExprFactory& exprs, Function& declaration, const Function& definition,
              bool is_specialization);
// Copies a definition's parameters and attributes into the earlier declaration, which is the one
// that existing calls point to.
void take_definition(ExprFactory& exprs, Function& declaration, const Function& definition);

// Declares the parameters as variables of the current scope, at the start of the body.
void declare_parameters(ExprFactory& exprs, SymbolTable& symbols, Function& function);
// Warns if a function with a result can reach `closing_brace`.
void warn_of_missing_return(ExprFactory& exprs, const Function& function, Loc closing_brace);

bool have_same_parameters(const Function& a, const Function& b);
// The same parameters, and the same result.
bool have_same_signature(const Function& a, const Function& b);
// For messages, as in "shade(float3, inout Light)".
std::string signature_of(const Function& function);

}  // namespace shale::hlsl
