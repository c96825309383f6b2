#include "front/hlsl/check/statements.h"

#include <algorithm>
#include <utility>

#include "front/hlsl/builtins/nodes.h"
#include "front/hlsl/builtins/operator_ops.h"
#include "front/hlsl/check/expressions.h"
#include "front/hlsl/check/flow.h"

namespace shale::hlsl {
namespace {

bool has_64_bits(const Type* type) {
  return type->base == Base::Int64 || type->base == Base::Uint64;
}

}  // namespace

Stmt* control_statement(ExprFactory& exprs, StmtKind kind, const Attribute* attributes, Loc loc) {
  Stmt* stmt = exprs.statement(kind, loc);
  if (attributes == nullptr) return stmt;
  // SPIR-V's selection control and loop control use the same two bits: 1 is Flatten or Unroll, and
  // 2 is DontFlatten or DontUnroll.
  static constexpr Value kMasks[] = {Value::literal(1), Value::literal(2)};
  const bool is_loop = kind != StmtKind::If;
  const std::string_view asking = is_loop ? "unroll" : "flatten";
  const std::string_view forbidding = is_loop ? "loop" : "branch";
  const Attribute* asks = find_attribute(attributes, asking);
  const Attribute* forbids = find_attribute(attributes, forbidding);
  if (asks != nullptr && forbids != nullptr)
    exprs.fail(asks->loc, "[{}] and [{}] do not go together", asking, forbidding);
  if (asks != nullptr || forbids != nullptr)
    stmt->literals = std::span(kMasks).subspan(asks != nullptr ? 0 : 1, 1);
  if (asks == nullptr || asks->arguments.empty()) return stmt;
  const TypedExpr& given = asks->arguments[0];
  if ((given.type->is_numeric() && is_float(given.type->base)) ||
      exprs.integer_value(given, "an attribute's argument") < 0) {
    exprs.warn("ignored-attributes", given.loc, "this is not a count, so it is ignored");
    return stmt;
  }
  const u32 count = std::min(exprs.number_in(*asks), limits::kUnrollBudget);
  if (is_loop) stmt->literals = exprs.module.keep({kMasks[0], Value::literal(count)});
  return stmt;
}

Stmt* return_statement(ExprFactory& exprs, const Function& function, const TypedExpr& value,
                       Loc loc) {
  Stmt* stmt = exprs.statement(StmtKind::Return, loc);
  const Type* type = function.declared.type;
  if (!type->is(Kind::Void)) {
    if (value.node == nullptr)
      exprs.fail({loc, DiagnosticId::TypeMismatch}, "'{}' must return '{}'", function.name,
                 name_of(type));
    stmt->expr = convert(exprs, value, type).node;
    return stmt;
  }
  if (value.node == nullptr) return stmt;
  if (value.type != type)
    exprs.fail({value.loc, DiagnosticId::TypeMismatch}, "'{}' returns nothing", function.name);
  // `return f();`, where `f` is void too, becomes `{ f(); return; }`.
  Stmt* block = exprs.statement(StmtKind::Block, loc);
  block->body = exprs.evaluate(value);
  block->body->next = stmt;
  return block;
}

SwitchBuilder::SwitchBuilder(ExprFactory& exprs, const CurrentFunction& function,
                             const TypedExpr& selector, Loc loc)
    : exprs_(exprs),
      function_(function),
      selects_enum_(selector.type->is(Kind::Enum)),
      switch_(exprs.statement(StmtKind::Switch, loc)) {
  const TypedExpr given = concrete(exprs, selector);
  if (!given.type->is_arithmetic() || given.type->size() != 1)
    exprs.fail({given.loc, DiagnosticId::TypeMismatch}, "a switch takes an integer, not '{}'",
               name_of(given.type));
  const bool is_unsigned = is_integer(given.type->base) && !is_signed(scalar_of(given.type->base));
  const Type* type = has_64_bits(given.type) ? exprs.types.scalar(given.type->base)
                     : is_unsigned           ? exprs.types.uint
                                             : exprs.types.integer;
  selector_ = cast(exprs, given, type, given.loc);
}

void SwitchBuilder::begin_case(Loc loc) {
  if (++case_count_ > limits::kSwitchCases)
    exprs_.fail({loc, DiagnosticId::Limit}, "a switch may have {} cases", limits::kSwitchCases);
  end_case();
  cases_.append(exprs_.statement(StmtKind::Case, loc));
}

void SwitchBuilder::end_case() {
  Stmt* statements = std::exchange(body_, {}).first;
  if (cases_.last == nullptr) {
    before_first_case_ = statements;
    return;
  }
  cases_.last->body = statements;
  cases_.last->literals = exprs_.module.keep(labels_);
  labels_.clear();
}

void SwitchBuilder::add_label(const TypedExpr& value, Loc loc) {
  constexpr u64 kDefault = u64{1} << 32;  // above every other key
  u64 key = kDefault;
  if (value.node == nullptr) {
    switch_->is_default = cases_.last->is_default = true;
  } else {
    exprs_.integer_value(value, "the label of a case");
    const Value constant = cast(exprs_, value, selector_.type, loc).node->value;
    key = exprs_.module[constant].bits;
    if (has_64_bits(selector_.type)) {
      key = static_cast<u64>(std::ranges::find(wide_labels_, constant) - wide_labels_.begin());
      if (key == wide_labels_.size()) wide_labels_.push_back(constant);
    }
    labels_.push_back(exprs_.module.literal(static_cast<u32>(key)));
  }
  if (std::exchange(used_labels_[key], true))
    exprs_.fail({loc, DiagnosticId::Redefinition}, "this switch already has this label");
}

void SwitchBuilder::finish(tree::StmtList& out) {
  end_case();
  // The statements before the first label never run, but the cases can use their variables.
  hoist_declarations(exprs_, before_first_case_, out);
  switch_->body = cases_.first;
  switch_->expr = has_64_bits(selector_.type)
                      ? intrinsic_node(exprs_, kPositionAmong, exprs_.types.uint, selector_.loc,
                                       {selector_}, Values(exprs_.module.keep(wide_labels_)))
                            .node
                      : selector_.node;
  if (function_.wave_uses() != wave_uses_before_ && falls_through(exprs_.module, *switch_))
    return add_as_chain_of_ifs(exprs_, *switch_, out);
  // The cases are assumed to cover an enum, so a function may end with such a switch.
  switch_->is_default = switch_->is_default || selects_enum_;
  out.append(switch_);
}

}  // namespace shale::hlsl
