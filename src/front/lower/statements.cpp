// Lowers function bodies and statements into the IR's structured regions.
#include "front/lower/function_lowerer.h"

namespace shale::lower {

using namespace ir;
using tree::Stmt;
using tree::StmtKind;

ValueVector FunctionLowerer::name_of(const tree::Variable& variable) {
  if (!program_.options.names || variable.name.empty()) return {};
  return {module_.string(variable.name)};
}

void FunctionLowerer::lower_function(const tree::Function& function, const Stmt* prologue) {
  function_ = &function;
  builder_.set_loc(function.loc);
  ValueVector given;
  for (const tree::Variable* parameter : function.parameters) {
    const bool is_handle = types_[parameter->type].has(holds::kDescriptor);
    const TypeId type = program_.passing_of(*parameter) == tree::Passing::In
                            ? parameter->type
                            : types_.pointer(is_handle ? spv::StorageClass::UniformConstant
                                                       : spv::StorageClass::Function,
                                             parameter->type);
    given.push_back(builder_.emit(Op::FunctionParameter, type, name_of(*parameter),
                                  is_relaxed(parameter->precision) ? flag::kRelaxed : 0));
  }
  for (u32 i = 0; i < given.size(); ++i) {
    const tree::Variable& parameter = *function.parameters[i];
    const bool is_copied_in = program_.passing_of(parameter) == tree::Passing::In;
    if (is_copied_in && (parameter.needs_memory || parameter.precise)) {
      declare(parameter, given[i]);
    } else {
      program_.local(parameter) = {given[i], is_copied_in};
    }
  }
  lower_list(prologue);
  lower_list(function.body);
  if (builder_.reachable())
    lower_return(function.result == TypeId::Void ? Value() : module_.undef(function.result));
}

void FunctionLowerer::lower_return(Value value) {
  if (!value) return builder_.terminate(Op::Return);
  if (function_->precise) {
    // `precise` propagates backwards from precise stores, so the result is also stored.
    program_.has_precise = true;
    const Value result = builder_.variable(function_->result);
    builder_.emit(Op::Store, TypeId::Void, {result, value}, flag::kPrecise);
  }
  builder_.terminate(Op::ReturnValue, {value});
}

void FunctionLowerer::lower_list(const Stmt* first) {
  for (const Stmt* stmt = first; stmt != nullptr && builder_.reachable(); stmt = stmt->next)
    lower_statement(*stmt);
}

void FunctionLowerer::declare(const tree::Variable& variable, Value initial) {
  ProgramState::Local& local = program_.local(variable);
  if (initial && !local.value && !variable.needs_memory && !variable.precise &&
      program_.options.for_optimizer) {
    local = {initial, true};
    return;
  }
  builder_.set_loc(variable.loc);
  if (!local.value)
    local.value = builder_.variable(
        variable.type, is_relaxed(variable.precision) ? flag::kRelaxed : 0, name_of(variable));
  if (initial) store_to(local.value, initial, 0, variable.precise ? flag::kPrecise : 0);
}

void FunctionLowerer::lower_statement(const Stmt& stmt) {
  builder_.set_loc(stmt.loc);
  switch (stmt.kind) {
    case StmtKind::Block:
    case StmtKind::Case: return lower_list(stmt.body);
    case StmtKind::Declare:
      return declare(*stmt.variable, stmt.expr != nullptr ? value_of(*stmt.expr) : Value());
    case StmtKind::Evaluate:
      if (stmt.expr->is(tree::ExprKind::Operation) && is_kill(stmt.expr->op)) {
        ValueVector operands;
        for (const tree::Expr* operand : stmt.expr->operands())
          operands.push_back(value_of(*operand));
        return builder_.terminate(stmt.expr->op, operands);
      }
      value_of(*stmt.expr);
      return;
    case StmtKind::If: return lower_if(stmt);
    case StmtKind::Loop:
    case StmtKind::DoLoop: return lower_loop(stmt);
    case StmtKind::Switch: return lower_switch(stmt);
    case StmtKind::Break: return builder_.exit(break_target_);
    case StmtKind::Continue:
      return continue_target_.is_loop ? builder_.continue_loop(continue_target_.label)
                                      : builder_.exit(continue_target_.label);
    case StmtKind::Return:
      return lower_return(stmt.expr != nullptr ? value_of(*stmt.expr) : Value());
  }
}

void FunctionLowerer::lower_if(const Stmt& stmt) {
  const Value condition = value_of(*stmt.expr);
  builder_.set_loc(stmt.loc);
  const Label label = builder_.begin_if(condition, stmt.literals[0].index());
  lower_list(stmt.body);
  if (builder_.reachable()) builder_.exit(label);
  builder_.begin_else();
  lower_list(stmt.other);
  if (builder_.reachable()) builder_.exit(label);
  builder_.end();
}

void FunctionLowerer::break_unless(const tree::Expr* condition, Label loop) {
  if (condition == nullptr) return;
  const Value holds = value_of(*condition);
  if (holds == module_.boolean(true)) return;
  builder_.exit(builder_.begin_if(holds));
  builder_.begin_else();
  builder_.exit(loop);
  builder_.end();
}

// The IR's continuing region may not break out of the loop or end the invocation. So the test of a
// do-while, and a step that contains a call, stay in the loop's body region instead:
//
//   loop { block { body; `continue` exits this block } test or step }
void FunctionLowerer::lower_loop(const Stmt& stmt) {
  const bool tests_last = stmt.kind == StmtKind::DoLoop;
  const bool steps_in_body = stmt.step != nullptr && stmt.step->has(tree::expr_flag::kHasCall);
  builder_.begin_loop(stmt.literals);
  const Label loop = builder_.innermost();
  lower_list(stmt.other);
  if (!tests_last) break_unless(stmt.expr, loop);

  const bool has_tail = tests_last || steps_in_body;
  const Label outer_break = std::exchange(break_target_, loop);
  const Target outer_continue =
      std::exchange(continue_target_, {has_tail ? builder_.begin_block() : loop, !has_tail});
  lower_list(stmt.body);
  if (has_tail) {
    if (builder_.reachable()) builder_.exit(continue_target_.label);
    builder_.end();
    if (builder_.reachable() && tests_last) break_unless(stmt.expr, loop);
    if (builder_.reachable() && steps_in_body) value_of(*stmt.step);
  }
  break_target_ = outer_break;
  continue_target_ = outer_continue;

  if (builder_.reachable()) builder_.continue_loop(loop);
  builder_.begin_continuing();
  if (builder_.reachable() && stmt.step != nullptr && !steps_in_body) value_of(*stmt.step);
  if (builder_.reachable()) builder_.repeat();
  builder_.end();
}

void FunctionLowerer::lower_switch(const Stmt& stmt) {
  const Value selector = value_of(*stmt.expr);
  // A variable that one case declares is in scope in the later cases, so it is declared up front.
  bool has_default = false;
  for (const Stmt* entry = stmt.body; entry != nullptr; entry = entry->next) {
    has_default = has_default || entry->is_default;
    for (const Stmt* inner = entry->body; inner != nullptr; inner = inner->next) {
      if (inner->kind == StmtKind::Declare) declare(*inner->variable, {});
    }
  }
  builder_.set_loc(stmt.loc);
  const Label outer_break =
      std::exchange(break_target_, builder_.begin_switch(selector, stmt.literals[0].index()));
  for (const Stmt* entry = stmt.body; entry != nullptr; entry = entry->next) {
    builder_.begin_case(entry->literals, entry->is_default);
    lower_list(entry->body);
    if (builder_.reachable())
      entry->next != nullptr ? builder_.fall_through() : builder_.exit(break_target_);
  }
  if (!has_default) {
    builder_.begin_case({}, true);
    builder_.exit(break_target_);
  }
  break_target_ = outer_break;
  builder_.end();
}

}  // namespace shale::lower
