#include "front/glsl/check/statements.h"

#include <optional>
#include <string>
#include <utility>

#include "base/limits.h"
#include "front/glsl/check/declarations.h"
#include "front/glsl/check/expressions.h"

namespace shale::glsl {

using tree::Stmt;
using tree::StmtKind;

Expr* for_its_effects(const ExprBuilder& builder, Expr* expr) {
  // A bare variable is not read, so it need not even be readable.
  if (expr->is(ExprKind::Variable)) return nullptr;
  const bool may_be_unreadable =
      expr->memory != 0 || builder.types[expr->type].has(ir::holds::kRuntimeArray);
  return !may_be_unreadable || builder.require_readable(*expr) ? expr : nullptr;
}

Stmt* check_return(ExprBuilder& builder, CurrentFunction& current, Expr* value, Loc loc) {
  const Function& function = current.function();
  Stmt* stmt = builder.make_stmt(StmtKind::Return, loc);
  current.note_return();
  if (value == nullptr) {
    if (function.result != TypeId::Void && function.result != TypeId::None)
      builder.env.error({loc, DiagnosticId::TypeMismatch}, "'{}' must return a '{}'", function.name,
                        builder.types.name_of(function.result));
  } else if (function.result == TypeId::Void) {
    stmt->expr = builder.fail({loc, DiagnosticId::TypeMismatch},
                              "'{}' is void, and cannot return a value", function.name);
  } else {
    stmt->expr = convert_implicitly(builder, value, function.result, "the return value");
  }
  return stmt;
}

Stmt* check_jump(ExprBuilder& builder, const CurrentFunction& current, Word keyword, Loc loc) {
  if (keyword.keyword == Keyword::Break) {
    if (!current.can_break()) builder.env.error(loc, "'break' must be in a loop or a switch");
    return builder.make_stmt(StmtKind::Break, loc);
  }
  if (keyword.keyword == Keyword::Continue) {
    if (!current.can_continue()) builder.env.error(loc, "'continue' must be in a loop");
    return builder.make_stmt(StmtKind::Continue, loc);
  }
  // SPIR-V 1.6 deprecates OpKill, so like glslc, shale demotes to a helper invocation there.
  const Op discard = builder.module.spirv_minor >= 6 ? Op::DemoteToHelperInvocation : Op::Kill;
  const Op op = keyword.keyword == Keyword::Discard ? discard : static_cast<Op>(keyword.value);
  Stmt* stmt = builder.make_stmt(StmtKind::Evaluate, loc);
  stmt->expr = builder.operation(op, TypeId::Void, loc, {});
  return stmt;
}

SwitchChecker::SwitchChecker(ExprBuilder& builder, Expr* selector,
                             std::span<const ir::Value> controls, Loc loc)
    : builder_(builder), switch_(builder.make_stmt(StmtKind::Switch, loc)) {
  switch_->literals = controls;
  const Type type = builder.types.of(selector);
  if (!failed(selector) &&
      (!type.is(TypeKind::Scalar) || !is_integer(type.scalar) || bit_width(type.scalar) > 32)) {
    selector = builder.fail({selector->loc, DiagnosticId::TypeMismatch},
                            "a switch is on an 'int' or a 'uint', and this is '{}'",
                            builder.types.name_of(selector->type));
  }
  switch_->expr = builder.require_readable(*selector)
                      ? convert(builder, selector, is_signed(type.scalar) ? ir::kInt : ir::kUint)
                      : builder.poison();
}

void SwitchChecker::add_label(const Expr* label, Loc loc) {
  constexpr u64 kDefaultKey = u64{1} << 32;
  const Environment& env = builder_.env;
  const TypeTable& types = builder_.types;
  if (case_ == nullptr) case_ = builder_.make_stmt(StmtKind::Case, loc);
  u64 key = kDefaultKey;
  if (label == nullptr) {
    case_->is_default = true;
  } else {
    const std::optional<i64> value = builder_.integer_value(label, "a case label");
    if (!value) return;
    const TypeId selector = switch_->expr->type;
    if (selector != TypeId::None && label->type != selector &&
        (env.version.es || bit_width(types.of(label).scalar) > 32)) {
      env.error({label->loc, DiagnosticId::TypeMismatch},
                "this label is '{}', and the switch is on '{}'", types.name_of(label->type),
                types.name_of(selector));
    }
    key = static_cast<u32>(*value);
    labels_.push_back(builder_.module.literal(static_cast<u32>(*value)));
  }
  if (std::exchange(seen_[key], true))
    env.error({loc, DiagnosticId::Redefinition}, "the switch already has this label");
}

void SwitchChecker::end_labels(bool ends_switch, Loc next) {
  const Environment& env = builder_.env;
  label_count_ += labels_.size();
  if (label_count_ > limits::kSwitchCases)
    env.diagnostics.fatal({case_->loc, DiagnosticId::Limit}, "SPIR-V allows at most {} cases",
                          limits::kSwitchCases);
  case_->literals = env.arena.copy<ir::Value>(labels_);
  labels_.clear();
  if (ends_switch && env.is_opengl() && env.version.number != 310)
    env.error(next, "the last label of a switch needs a statement");
}

void SwitchChecker::end_case(Stmt* body) {
  case_->body = body;
  cases_.append(std::exchange(case_, nullptr));
}

Stmt* SwitchChecker::finish() {
  switch_->body = cases_.first;
  return switch_;
}

void begin_function_body(const Environment& env, SymbolTable& symbols, CurrentFunction& current,
                         const Function& function, std::span<const Name> parameter_names) {
  for (u32 i = 0; i < parameter_names.size(); ++i) {
    auto* parameter = static_cast<Variable*>(function.parameters[i]);
    if (parameter_names[i] == Name::None) continue;
    check_user_name(env, parameter_names[i], parameter->loc);
    symbols.declare(parameter_names[i], parameter->loc, Symbol::Kind::Variable)->variable =
        parameter;
  }
  current.begin(function);
}

void end_function_body(const Environment& env, CurrentFunction& current, bool had_errors) {
  const Function& function = current.function();
  current.end();
  if (current.has_return() || function.result == TypeId::Void || had_errors) return;
  const std::string fault = formatted("'{}' never returns a value", function.name);
  if (env.tolerates_desktop_drivers()) {
    env.diagnostics.portability(function.loc, fault, "return one, or make it void");
  } else {
    env.error(function.loc, "{}", fault);
  }
}

}  // namespace shale::glsl
