// GL_EXT_spirv_intrinsics: instructions, types, decorations and modes given by their numbers.
#include "front/glsl/check/expressions.h"
#include "front/glsl/parse/parser.h"

namespace shale::glsl {

using enum pp::TokenKind;

// `[a, b, ...]`
void Parser::parse_requirement(bool is_extension) {
  ir::Module& module = context_.module;
  expect(LeftBracket);
  do {
    const Expr* item = parse_conditional();
    if (!is_extension) {
      module.capabilities.push_back(
          static_cast<u32>(context_.integer_value(item, "a capability").value_or(1)));
    } else if (item->type == TypeId::String && item->is(ExprKind::Constant)) {
      module.extensions.push_back(module.text_of(item->value));
    } else {
      context_.fail(item->loc, "the name of an extension must be a string");
    }
  } while (accept(Comma));
  expect(RightBracket);
}

Parser::RawArguments Parser::parse_raw_arguments() {
  const Nested nested(*this);
  context_.module.has_inline_spirv = true;
  RawArguments arguments;
  expect(LeftParen);
  do {
    const Loc loc = token_->loc;
    if (!at(Identifier) || !peek().is(Assign)) {
      const bool is_type = at_type() && at_declaration();
      arguments.positional.push_back(
          is_type ? context_.constant(context_.module.type_name(parse_type()), loc)
                  : parse_conditional());
      continue;
    }
    const std::string_view name = context_.text(advance().name);
    advance();
    if (name == "extensions" || name == "capabilities") {
      parse_requirement(name == "extensions");
      continue;
    }
    const Expr* value = parse_conditional();
    if (name == "id") {
      arguments.id = static_cast<u32>(context_.integer_value(value, "'id'").value_or(0));
    } else if (name == "set" && value->type == TypeId::String && value->is(ExprKind::Constant)) {
      arguments.set = value->value;
    } else {
      context_.fail(
          loc,
          "expected 'extensions = [...]', 'capabilities = [...]', 'set = \"...\"' or 'id = N'");
    }
  } while (accept(Comma));
  expect(RightParen);
  return arguments;
}

ir::ValueVector Parser::raw_operands(Exprs arguments, RawOperands form) {
  ir::Module& module = context_.module;
  ir::ValueVector operands;
  for (const Expr* argument : arguments) {
    if (failed(argument)) continue;
    if (!argument->is(ExprKind::Constant) ||
        (argument->type == TypeId::String) != (form == kRawStrings)) {
      context_.fail(argument->loc, "this operand must be a {}",
                    form == kRawStrings ? "string" : "constant expression");
    } else if (form == kRawLiterals && module.is(argument->value, ir::GlobalKind::Scalar)) {
      operands.push_back(module.literal(static_cast<u32>(module[argument->value].bits)));
    } else {
      operands.push_back(argument->value);
    }
  }
  return operands;
}

u32 Parser::raw_number(const RawArguments& arguments, Loc loc) {
  if (!arguments.positional.empty())
    return static_cast<u32>(
        context_.integer_value(arguments.positional[0], "this number").value_or(0));
  context_.fail(loc, "expected the number of a SPIR-V enumerant");
  throw SyntaxError{};
}

void Parser::parse_raw_qualifier(Qualifiers& qualifiers, Word word, Loc loc) {
  const RawArguments arguments = parse_raw_arguments();
  if (word.keyword == Keyword::SpirvInstruction) {
    if (!arguments.id || (!arguments.set && *arguments.id > 0xFFFF))
      context_.fail(loc, "a spirv_instruction needs an opcode as its 'id'");
    qualifiers.instruction =
        &(*context_.arena.make<RawInstruction>() = {arguments.set, arguments.id.value_or(0)});
  } else if (word.keyword == Keyword::SpirvStorageClass) {
    qualifiers.storage = Storage::Raw;
    qualifiers.raw_storage = spv::StorageClass{raw_number(arguments, loc)};
  } else {
    RawDecoration& added = *context_.arena.make<RawDecoration>() = {
        {spv::Decoration{raw_number(arguments, loc)}, {}}, nullptr, qualifiers.decorations};
    const Exprs rest = Exprs(arguments.positional).subspan(1);
    if (word.value == kRawIds && rest.size() == 1 && rest[0]->is(ExprKind::Variable) &&
        rest[0]->variable->is_global) {
      added.variable = rest[0]->variable;
    } else {
      added.decoration.operands =
          context_.module.keep(raw_operands(rest, static_cast<RawOperands>(word.value)));
    }
    qualifiers.decorations = &added;
  }
}

void Parser::parse_raw_execution_mode() {
  const Loc loc = token_->loc;
  const auto form = static_cast<RawOperands>(take_keyword().value);
  const RawArguments arguments = parse_raw_arguments();
  const spv::ExecutionMode mode{raw_number(arguments, loc)};
  context_.stage.modes.push_back(
      {mode, context_.module.keep(raw_operands(Exprs(arguments.positional).subspan(1), form))});
  expect(Semicolon);
}

TypeId Parser::parse_raw_type() {
  const Loc loc = advance().loc;
  const RawArguments arguments = parse_raw_arguments();
  if (!arguments.id || *arguments.id > 0xFFFF)
    return context_.fail(loc, "a spirv_type needs an opcode as its 'id'")->type;
  return context_.types.raw_type(*arguments.id, raw_operands(arguments.positional, kRawLiterals));
}

}  // namespace shale::glsl
