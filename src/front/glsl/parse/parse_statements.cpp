#include "base/limits.h"
#include "front/glsl/check/expressions.h"
#include "front/glsl/parse/parser.h"

namespace shale::glsl {

using enum pp::TokenKind;
using tree::Stmt;
using tree::StmtKind;

namespace {

// Null if there is nothing to evaluate. Naming a variable does nothing, and it need not even be
// readable.
Expr* for_its_effects(Context& context, Expr* expr) {
  if (expr->is(ExprKind::Variable)) return nullptr;
  const bool may_be_unreadable =
      expr->memory != 0 || context.types[expr->type].has(ir::holds::kRuntimeArray);
  return !may_be_unreadable || context.require_readable(*expr) ? expr : nullptr;
}

}  // namespace

// Up to a `}`, or to the next label of a switch.
void Parser::parse_statements(StmtList& out) {
  for (run_directives();
       !at(RightBrace) && !at(End) && keyword() != Keyword::Case && keyword() != Keyword::Default;
       run_directives()) {
    const Token* start = token_;
    try {
      parse_statement(out);
    } catch (const SyntaxError&) {
      recover(start);
    }
  }
}

void Parser::parse_statement(StmtList& out) {
  const Nested nested(*this);
  run_directives();
  context_.last_forgiven = {};
  Attributes attributes;
  if (at(LeftBracket)) parse_attributes(attributes);
  if (at(LeftBrace)) {
    Stmt* block = context_.make_stmt(StmtKind::Block, token_->loc);
    block->body = parse_body(true);
    return out.append(block);
  }
  switch (keyword()) {
    case Keyword::If: return parse_if(out, attributes);
    case Keyword::For:
    case Keyword::While:
    case Keyword::Do: return parse_loop(out, attributes);
    case Keyword::Switch: return parse_switch(out, attributes);
    case Keyword::Break:
    case Keyword::Continue:
    case Keyword::Return:
    case Keyword::Discard:
    case Keyword::Terminator: return parse_jump(out);
    default: return parse_simple_statement(out);
  }
}

// A loop's body shares the scope of its header.
Stmt* Parser::parse_body(bool opens_scope) {
  std::optional<Scope> scope;
  if (opens_scope) scope.emplace(context_);
  StmtList list;
  if (accept(LeftBrace)) {
    parse_statements(list);
    if (!at(RightBrace) && !at(End))
      context_.diagnostics.fatal(token_->loc, "a label must stand directly in a switch");
    expect(RightBrace);
  } else {
    parse_statement(list);
  }
  return list.first;
}

[[gnu::noinline]] void Parser::parse_simple_statement(StmtList& out) {
  if (accept(Semicolon)) return;
  if (at_declaration()) return parse_declaration(out);
  Stmt* stmt = context_.make_stmt(StmtKind::Evaluate, token_->loc);
  stmt->expr = parse_expression();
  expect(Semicolon);
  if (for_its_effects(context_, stmt->expr) != nullptr) out.append(stmt);
}

void Parser::parse_if(StmtList& out, const Attributes& attributes) {
  Stmt* stmt = context_.make_stmt(StmtKind::If, advance().loc);
  stmt->literals = context_.arena.copy<ir::Value>({{ir::Value::literal(attributes.selection)}});
  expect(LeftParen);
  stmt->expr = check_condition(context_, parse_expression());
  expect(RightParen);
  const Counted in_branch(context_.branches);
  stmt->body = parse_body(true);
  if (keyword() == Keyword::Else) {
    advance();
    stmt->other = parse_body(true);
  }
  out.append(stmt);
}

void Parser::parse_loop_condition(Stmt& loop) {
  if (!at_declaration()) {
    loop.expr = check_condition(context_, parse_expression());
    return;
  }
  const Qualifiers qualifiers = parse_qualifiers();
  const TypeId type = parse_type();
  const Token& name = expect_identifier("a name");
  expect(Assign);
  StmtList declaration;
  declare_variable(context_, qualifiers, {name.name, name.loc, type}, parse_initializer(type),
                   declaration);
  loop.other = declaration.first;
  loop.expr = check_condition(context_, identifier(context_, name.name, name.loc));
}

void Parser::parse_loop(StmtList& out, const Attributes& attributes) {
  const Scope scope(context_);
  const Keyword kind = keyword();
  Stmt* loop =
      context_.make_stmt(kind == Keyword::Do ? StmtKind::DoLoop : StmtKind::Loop, advance().loc);
  loop->literals = loop_controls(attributes);
  StmtList whole;
  if (kind != Keyword::Do) {
    expect(LeftParen);
    if (kind == Keyword::For) parse_simple_statement(whole);
    if (kind == Keyword::While || !at(Semicolon)) parse_loop_condition(*loop);
    if (kind == Keyword::For) expect(Semicolon);
    if (kind == Keyword::For && !at(RightParen))
      loop->step = for_its_effects(context_, parse_expression());
    expect(RightParen);
  }
  const Counted in_loop(loops_), in_breakable(breakables_), in_branch(context_.branches);
  loop->body = parse_body(kind == Keyword::Do || (context_.language.version.number / 10 <= 12 &&
                                                  !context_.language.version.es));
  if (kind == Keyword::Do) {
    if (keyword() != Keyword::While) expected("'while'");
    advance();
    expect(LeftParen);
    loop->expr = check_condition(context_, parse_expression());
    expect(RightParen);
    expect(Semicolon);
  }
  whole.append(loop);
  Stmt* block = context_.make_stmt(StmtKind::Block, loop->loc);
  block->body = whole.first;
  out.append(block);
}

void Parser::parse_case_label(TypeId selector, ir::ValueVector& labels, Stmt& entry,
                              FlatMap<bool>& seen) {
  constexpr u64 kDefaultKey = u64{1} << 32;
  const bool is_default = keyword() == Keyword::Default;
  const Loc loc = advance().loc;
  Expr* label = is_default ? nullptr : parse_conditional();
  expect(Colon);
  const std::optional<i64> value =
      is_default ? std::optional<i64>(0) : context_.integer_value(label, "a case label");
  if (!value) return;
  if (!is_default && selector != TypeId::None && label->type != selector &&
      (context_.language.version.es || bit_width(context_.type_of(label).scalar) > 32)) {
    context_.fail(label->loc, "this label is '{}', and the switch is on '{}'",
                  context_.name_of(label->type), context_.name_of(selector));
  }
  if (std::exchange(seen[is_default ? kDefaultKey : static_cast<u32>(*value)], true))
    context_.fail(loc, "the switch already has this label");
  entry.is_default = entry.is_default || is_default;
  if (!is_default) labels.push_back(context_.module.literal(static_cast<u32>(*value)));
}

[[gnu::noinline]] void Parser::parse_switch(StmtList& out, const Attributes& attributes) {
  Stmt* stmt = context_.make_stmt(StmtKind::Switch, advance().loc);
  stmt->literals = context_.arena.copy<ir::Value>({{ir::Value::literal(attributes.selection)}});
  expect(LeftParen);
  Expr* selector = parse_expression();
  expect(RightParen);
  const Type type = context_.type_of(selector);
  if (!failed(selector) &&
      (!type.is(TypeKind::Scalar) || !is_integer(type.scalar) || bit_width(type.scalar) > 32)) {
    selector = context_.fail(selector->loc, "a switch is on an 'int' or a 'uint', and this is '{}'",
                             context_.name_of(selector->type));
  }
  stmt->expr = context_.require_readable(*selector)
                   ? convert(context_, selector, is_signed(type.scalar) ? ir::kInt : ir::kUint)
                   : context_.error_expr;

  const Scope scope(context_);
  const Counted in_breakable(breakables_), in_branch(context_.branches);
  const auto at_label = [&] { return keyword() == Keyword::Case || keyword() == Keyword::Default; };
  StmtList cases;
  FlatMap<bool> seen;
  u32 label_count = 0;
  expect(LeftBrace);
  while (!accept(RightBrace)) {
    if (!at_label()) expected("'case' or 'default'");
    Stmt* entry = context_.make_stmt(StmtKind::Case, token_->loc);
    ir::ValueVector labels;
    while (at_label()) parse_case_label(stmt->expr->type, labels, *entry, seen);
    label_count += labels.size();
    if (label_count > limits::kSwitchCases)
      context_.diagnostics.fatal(entry->loc, "SPIR-V allows at most {} cases",
                                 limits::kSwitchCases);
    entry->literals = context_.arena.copy<ir::Value>(labels);
    if (at(RightBrace) && context_.language.is_opengl() && context_.language.version.number != 310)
      context_.fail(token_->loc, "the last label of a switch needs a statement");
    StmtList body;
    parse_statements(body);
    entry->body = body.first;
    cases.append(entry);
  }
  stmt->body = cases.first;
  out.append(stmt);
}

void Parser::parse_return(Stmt& stmt) {
  const TypeId result = context_.function->result;
  context_.has_returned = true;
  if (at(Semicolon)) {
    if (result != TypeId::Void && result != TypeId::None)
      context_.fail(stmt.loc, "'{}' must return a '{}'", context_.function->name,
                    context_.name_of(result));
    return;
  }
  Expr* value = parse_expression();
  stmt.expr = result == TypeId::Void
                  ? context_.fail(stmt.loc, "'{}' is void, and cannot return a value",
                                  context_.function->name)
                  : convert_implicitly(context_, value, result, "the return value");
}

[[gnu::noinline]] void Parser::parse_jump(StmtList& out) {
  Stmt* stmt = context_.make_stmt(StmtKind::Evaluate, token_->loc);
  const Word taken = take_keyword();
  if (taken.keyword == Keyword::Return) {
    stmt->kind = StmtKind::Return;
    parse_return(*stmt);
  } else if (taken.keyword == Keyword::Break) {
    stmt->kind = StmtKind::Break;
    if (breakables_ == 0) context_.fail(stmt->loc, "'break' must be in a loop or a switch");
  } else if (taken.keyword == Keyword::Continue) {
    stmt->kind = StmtKind::Continue;
    if (loops_ == 0) context_.fail(stmt->loc, "'continue' must be in a loop");
  } else {
    // SPIR-V 1.6 deprecates OpKill. Like glslc, shale then keeps the lane for derivatives.
    const Op discard = context_.module.spirv_minor >= 6 ? Op::DemoteToHelperInvocation : Op::Kill;
    stmt->expr = context_.operation(
        taken.keyword == Keyword::Discard ? discard : static_cast<Op>(taken.value), TypeId::Void,
        stmt->loc, {});
  }
  expect(Semicolon);
  out.append(stmt);
}

}  // namespace shale::glsl
