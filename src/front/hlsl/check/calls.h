#pragma once

#include <string_view>

#include "front/hlsl/check/checked_shader.h"
#include "front/hlsl/check/current_function.h"
#include "front/hlsl/check/names.h"
#include "front/hlsl/check/templates.h"

namespace shale::hlsl {

struct Call;

// The parts of a call expression other than the callee's name.
struct CallOperands {
  TypedExpr object;  // the part before the dot; it has no node if there is none
  TypeList template_arguments;
  TypedExprs arguments;
  Loc last = Loc::None;         // the last token of the call
  bool is_unevaluated = false;  // in `sizeof` or `__decltype`, where only the type matters
};

// Resolves a call to a function, a method or an intrinsic, makes the call's node, and adds the call
// to the shader's call graph.
class CallChecker {
 public:
  CallChecker(ExprFactory& exprs, SymbolTable& symbols, CurrentFunction& function,
              UndeclaredNames& undeclared, Instantiator& templates, DeferredParser& parser,
              CheckedShader& shader)
      : exprs_(exprs),
        symbols_(symbols),
        function_(function),
        undeclared_(undeclared),
        templates_(templates),
        parser_(parser),
        shader_(shader) {}

  // `named` may be undeclared, since the arguments' namespaces are searched too.
  TypedExpr call(const Named& named, const CallOperands& operands);
  // Calls an overloaded operator, such as "+" or "[]". The object is its first operand.
  TypedExpr call_operator(std::string_view symbol, Loc loc, const CallOperands& operands);

 private:
  Call make_request(Name name, Loc loc, const CallOperands& operands) const;
  void add_argument_dependent_overloads(Name name, TypedExprs arguments,
                                        OverloadLists& candidates) const;
  TypedExpr resolve(const Call& call, const CallOperands& operands,
                    const OverloadLists& candidates);
  TypedExpr call_unevaluated(const Function& callee, const Call& call);
  TypedExpr call_function(Function& callee, const Call& call);
  TypedExpr pass_argument(const Function& callee, const Parameter& parameter,
                          const TypedExpr& given);
  TypedExpr make_call(Function& callee, const TypedExpr& object, TypedExprs arguments, Loc loc);

  ExprFactory& exprs_;
  SymbolTable& symbols_;
  CurrentFunction& function_;
  UndeclaredNames& undeclared_;
  Instantiator& templates_;
  DeferredParser& parser_;
  CheckedShader& shader_;
};

// Gives `this`, and fails if the current function has none.
TypedExpr this_object(ExprFactory& exprs, const CurrentFunction& function, Loc loc);

}  // namespace shale::hlsl
