// Parses what may stand before a declaration or a statement: qualifiers and attributes.
#include <string_view>

#include "front/glsl/parse/parser.h"

namespace shale::glsl {

using enum pp::TokenKind;

void Parser::parse_qualifiers(Qualifiers& qualifiers) {
  QualifierList list(builder_, qualifiers);
  while (starts_qualifier(keyword())) {
    const Loc loc = token_->loc;
    const Word taken = take_keyword();
    list.add(taken, loc);
    if (taken.keyword == Keyword::Layout) {
      parse_layout(list);
    } else if (taken.keyword >= Keyword::SpirvDecorate) {
      add_raw_qualifier(builder_, qualifiers, taken, parse_raw_arguments(), loc);
    }
  }
}

void Parser::parse_layout(QualifierList& list) {
  expect(LeftParen);
  do {
    if (!at(Identifier)) expected("a layout qualifier");
    const Token& name = advance();
    LayoutValue value;
    if (accept(Assign)) {
      const Token* start = token_;
      value.expr = parse_conditional();
      value.loc = start->loc;
      value.is_plain_number = token_ == start + 1 && start->is(Number);
    }
    list.add_layout(name, value);
  } while (accept(Comma));
  expect(RightParen);
}

void Parser::parse_attributes(Attributes& attributes) {
  while (at(LeftBracket) && peek().is(LeftBracket)) {
    token_ += 2;
    do {
      if (!at(Identifier)) expected("the name of an attribute");
      const Token& name = advance();
      ExprVector arguments;
      if (at(LeftParen)) parse_arguments(arguments);
      apply_attribute(builder_, shader_, attributes, name, arguments);
    } while (accept(Comma));
    expect(RightBracket);
    expect(RightBracket);
    check_attributes_agree(env_, attributes, token_[-1].loc);
  }
}

// For example, `(extensions = ["SPV_KHR_shader_clock"], capabilities = [5055], id = 5056)`.
RawArguments Parser::parse_raw_arguments() {
  const front::Nested nested = nest();
  RawArguments arguments;
  expect(LeftParen);
  do {
    const Loc loc = token_->loc;
    if (!at(Identifier) || !peek().is(Assign)) {
      const bool is_type = at_type() && at_declaration();
      arguments.positional.push_back(
          is_type ? builder_.constant(builder_.module.type_name(parse_type()), loc)
                  : parse_conditional());
      continue;
    }
    const std::string_view name = env_.text(advance().name);
    advance();
    if (name != "extensions" && name != "capabilities") {
      set_raw_argument(builder_, arguments, name, parse_conditional(), loc);
      continue;
    }
    expect(LeftBracket);
    do {
      add_raw_requirement(builder_, name == "extensions", parse_conditional());
    } while (accept(Comma));
    expect(RightBracket);
  } while (accept(Comma));
  expect(RightParen);
  return arguments;
}

}  // namespace shale::glsl
