// The switch statement.
#include <algorithm>

#include "front/hlsl/check/flow.h"
#include "front/hlsl/parse/parser.h"

namespace shale::hlsl {
namespace {

bool is_wide(const Type* type) { return type->base == Base::Int64 || type->base == Base::Uint64; }

TypedExpr position_among(Context& context, const TypedExpr& selector, Values labels) {
  return context.expand(
      context.types.uint, selector.loc, {selector}, Does::Nothing,
      [kept = context.module.keep(labels)](Emitter& e, Values in) {
        Value position = e.uint(size32(kept));
        for (u32 i = 0; i < kept.size(); ++i)
          position = e.select(e.op(Op::IEqual, ir::kBool, {in[0], kept[i]}), e.uint(i), position);
        return position;
      });
}

}  // namespace

// A label of 64 bits stands for its position among `wide`.
void Parser::parse_labels(Stmt& entry, const Type* type, FlatMap<bool>& seen, ValueVector& wide) {
  constexpr u64 kDefault = u64{1} << 32;
  ValueVector labels;
  while (word() == Word::Case || word() == Word::Default) {
    const Loc at = loc();
    u64 key = kDefault;
    if (accept(Word::Default)) {
      entry.is_default = true;
    } else {
      advance();
      const TypedExpr label = parse_conditional();
      context_.integer_value(label, "the label of a case");
      const Value value = cast(context_, label, type, at).node->value;
      key = context_.module[value].bits;
      if (is_wide(type)) key = static_cast<u64>(std::ranges::find(wide, value) - wide.begin());
      if (is_wide(type) && key == wide.size()) wide.push_back(value);
      labels.push_back(context_.module.literal(static_cast<u32>(key)));
    }
    if (std::exchange(seen[key], true)) context_.fail(at, "this switch already has this label");
    expect(TokenKind::Colon);
  }
  entry.literals = context_.module.keep(labels);
}

// Whether a block starts here that has a label of this switch, itself or in its plain blocks.
bool Parser::opens_block_with_label() {
  if (!is(TokenKind::LeftBrace)) return false;
  const Changed rewind(here_, here_);
  u32 depth = 0;
  bool starts_statement = true;
  do {
    if (word() == Word::Case || word() == Word::Default) return true;
    const bool opens_plain_block = is(TokenKind::LeftBrace) && starts_statement;
    starts_statement =
        is(TokenKind::LeftBrace) || is(TokenKind::RightBrace) || is(TokenKind::Semicolon);
    if (opens_plain_block) ++depth;
    if (is(TokenKind::RightBrace)) --depth;
    check_depth(depth);
    opens_plain_block ? advance() : skip_group();
  } while (depth != 0 && !is(TokenKind::End));
  return false;
}

void Parser::parse_switch(tree::StmtList& out) {
  const auto inside =
      context_.symbols.enter(context_.symbols.new_scope(context_.symbols.current()));
  Stmt* stmt = context_.statement(StmtKind::Switch, loc());
  advance();
  expect(TokenKind::LeftParen);
  const TypedExpr given = concrete(context_, parse_test(out));
  if (!given.type->is_arithmetic() || given.type->size() != 1)
    context_.fail(given.loc, "a switch takes an integer, not '{}'", name_of(given.type));
  const bool is_unsigned = is_integer(given.type->base) && !is_signed(scalar_of(given.type->base));
  const Type* type = is_wide(given.type) ? context_.types.scalar(given.type->base)
                     : is_unsigned       ? context_.types.uint
                                         : context_.types.integer;
  const TypedExpr selector = cast(context_, given, type, given.loc);
  ValueVector wide_labels;
  expect(TokenKind::RightParen);
  const Changed breaks(state_.can_break, true);
  const u32 wave_uses = context_.wave_uses;
  FlatMap<bool> seen;
  tree::StmtList cases, unreached, body;
  // A block that has a label is only a scope: its statements join those of the cases.
  SmallVector<Scope*> outer_scopes;
  if (accept(TokenKind::LeftBrace)) outer_scopes.push_back(context_.symbols.current());
  u32 count = 0;
  do {
    if (is(TokenKind::End)) expected("'}'");
    if (!outer_scopes.empty() && accept(TokenKind::RightBrace)) {
      context_.symbols.set_current(outer_scopes.back());
      outer_scopes.pop_back();
      continue;
    }
    if (word() == Word::Case || word() == Word::Default) {
      cases.append(context_.statement(StmtKind::Case, loc()));
      parse_labels(*cases.last, type, seen, wide_labels);
      if (++count > limits::kSwitchCases)
        context_.fail(loc(), "a switch may have {} cases", limits::kSwitchCases);
      stmt->is_default = stmt->is_default || cases.last->is_default;
      if (is(TokenKind::RightBrace)) expected("a statement after the label");
      body = {};
    }
    if (opens_block_with_label()) {
      advance();
      outer_scopes.push_back(context_.symbols.current());
      context_.symbols.set_current(context_.symbols.new_scope(outer_scopes.back()));
      continue;
    }
    parse_statement(count == 0 ? unreached : body);
    if (count != 0) cases.last->body = body.first;
  } while (!outer_scopes.empty());
  for (const Stmt* early = unreached.first; early != nullptr; early = early->next) {
    if (early->kind != StmtKind::Declare) continue;
    out.append(context_.statement(StmtKind::Declare, early->loc));
    out.last->variable = early->variable;
  }
  stmt->body = cases.first;
  stmt->expr = (is_wide(type) ? position_among(context_, selector, wide_labels) : selector).node;
  if (context_.wave_uses != wave_uses && falls_through(context_, *stmt))
    return add_as_chain(context_, *stmt, out);
  stmt->is_default = stmt->is_default || given.type->is(Kind::Enum);
  out.append(stmt);
}

}  // namespace shale::hlsl
