// The switch statement.
#include "front/hlsl/check/statements.h"
#include "front/hlsl/parse/parser.h"

namespace shale::hlsl {

void Parser::parse_labels(SwitchBuilder& builder) {
  builder.begin_case(loc());
  while (is_label()) {
    const Loc at = loc();
    if (accept(Word::Default)) {
      builder.add_label({}, at);
    } else {
      advance();
      if (const TypedExpr value = parse_conditional(); !is_error(value))
        builder.add_label(value, at);
    }
    expect(TokenKind::Colon);
  }
  if (is(TokenKind::RightBrace)) expected("a statement after the label");
}

// Whether the current token opens a block that contains a case label, directly or in nested plain
// blocks. The bodies of branches, loops and inner switches are not searched.
bool Parser::opens_block_with_label() {
  if (!is(TokenKind::LeftBrace)) return false;
  const ScopedValue rewind(here_, here_);
  u32 depth = 0;
  bool starts_statement = true;
  do {
    if (is_label()) return true;
    const bool opens_plain_block = is(TokenKind::LeftBrace) && starts_statement;
    starts_statement =
        is(TokenKind::LeftBrace) || is(TokenKind::RightBrace) || is(TokenKind::Semicolon);
    if (opens_plain_block && ++depth > limits::kSyntaxDepth)
      exprs_.diagnostics.fatal({loc(), DiagnosticId::Limit}, "this is nested more than {} deep",
                               limits::kSyntaxDepth);
    if (is(TokenKind::RightBrace)) --depth;
    opens_plain_block ? advance() : skip_group();
  } while (depth != 0 && !is(TokenKind::End));
  return false;
}

void Parser::parse_switch(tree::StmtList& out) {
  const auto inside = symbols_.enter_new_scope();
  const Loc at = loc();
  advance();
  expect(TokenKind::LeftParen);
  const TypedExpr selector = parse_test(out);
  // After an error in the selector, the cases are still checked.
  SwitchBuilder builder(exprs_, function_, is_error(selector) ? exprs_.uint(0) : selector, at);
  expect(TokenKind::RightParen);
  const ScopedValue breaks(state_.can_break, true), in_switch(state_.in_switch, true);
  // A block that contains a label acts only as a scope, and its statements go to the cases. For
  // each such block that is open, `outer_scopes` holds the scope to return to.
  SmallVector<Scope*> outer_scopes;
  if (accept(TokenKind::LeftBrace)) outer_scopes.push_back(symbols_.current());
  do {
    if (is(TokenKind::End)) expected("'}'");
    if (!outer_scopes.empty() && accept(TokenKind::RightBrace)) {
      symbols_.set_current(outer_scopes.back());
      outer_scopes.pop_back();
      continue;
    }
    if (is_label()) parse_labels(builder);
    if (opens_block_with_label()) {
      advance();
      outer_scopes.push_back(symbols_.current());
      symbols_.set_current(symbols_.new_scope(symbols_.current()));
    } else {
      parse_statement(builder.body());
    }
  } while (!outer_scopes.empty());
  builder.finish(out);
}

}  // namespace shale::hlsl
