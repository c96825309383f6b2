// Structs, enums and constant buffers.
#include <algorithm>

#include "front/hlsl/builtins/inline_spirv.h"
#include "front/hlsl/check/variables.h"
#include "front/hlsl/parse/parser.h"

namespace shale::hlsl {

// As in `struct Outer::Inner {`. Null, with nothing taken, if no such definition comes.
Record* Parser::parse_qualified_struct() {
  const Position start = here_;
  const Named named = parse_name();
  if (!is(TokenKind::LeftBrace) && !is(TokenKind::Colon)) return here_ = start, nullptr;
  if (named.symbol == nullptr) undeclared(named);
  Record* record =
      named.type != nullptr && named.type->is(Kind::Struct) ? named.type->record : nullptr;
  if (record == nullptr || record->is_complete || record->is_pending || record->is_being_defined)
    context_.fail(named.loc, "'{}' is not a struct that is only declared",
                  context_.text(named.name));
  record->scope->parent =
      context_.symbols.with_bindings(record->scope->parent, state_.member_bindings);
  record->scope->depth = record->scope->parent->depth + 1;
  const auto inside = context_.symbols.enter(record->scope->parent);
  define_struct(*record);
  return record;
}

const Type* Parser::parse_struct(Specifiers& specifiers) {
  const bool is_interface = word() == Word::Interface;
  advance();
  parse_attributes();
  const Loc at = loc();
  const bool is_qualified =
      is_double_colon() || (is_name() && (is_double_colon(1) || token(1).is(TokenKind::Less)));
  if (const Record* record = is_qualified ? parse_qualified_struct() : nullptr)
    return specifiers.defines_type = true, record->type;
  const bool is_defined_here = !is_qualified && (!is_name() || token(1).is(TokenKind::LeftBrace) ||
                                                 token(1).is(TokenKind::Colon));
  if (is_qualified || (!is_defined_here && !token(1).is(TokenKind::Semicolon) &&
                       context_.symbols.find(token().name) != nullptr)) {
    const Type* type = parse_named_type(specifiers);
    if (!type->is(Kind::Struct) && !type->is_dependent())
      context_.fail(at, "'{}' is not a struct", name_of(type));
    return type;
  }
  const Name name = is_name() ? expect_name() : Name::None;
  const Symbol* old = context_.symbols.find_own(context_.symbols.current(), name);
  Record* record = old != nullptr && old->is == Symbol::Is::Type && old->type->is(Kind::Struct)
                       ? old->type->record
                       : nullptr;
  if (record == nullptr || (is_defined_here && (record->is_complete || record->is_being_defined))) {
    record = &context_.symbols.open_scope_of(context_.types.add_record(
        name == Name::None ? kAnonymous : context_.text(name), Kind::Struct));
    context_.symbols.declare_type(context_.symbols.current(), name, at, record->type);
  }
  record->is_interface = is_interface;
  specifiers.defines_type = true;
  if (!is_defined_here) return record->type;
  const Record* outer = context_.symbols.current()->record;
  if (state_.in_instance && outer != nullptr && outer->scope == context_.symbols.current()) {
    record->definition_at = here_.at;
    record->is_pending = true;
    skip_construct();
  } else {
    define_struct(*record);
  }
  return record->type;
}

// Whether these tokens name a template's parameter, or a member that could stand for one.
bool Parser::mentions_parameters(u32 first, u32 end) {
  return std::ranges::any_of(tokens_.subspan(first, end - first), [&](const pp::Token& part) {
    const Symbol* symbol =
        part.is(TokenKind::Identifier) ? context_.symbols.find(part.name) : nullptr;
    return symbol != nullptr && (symbol->home->binds_parameters || symbol->home->record != nullptr);
  });
}

void Parser::parse_bases(Record& record) {
  do {
    Field field;
    field.loc = loc();
    const u32 first = here_.at;
    field.type = parse_type();
    if (!field.type->is(Kind::Struct) || !field.type->record->is_complete)
      context_.fail(field.loc, "a base must be a struct that is already defined, and '{}' is not",
                    name_of(field.type));
    context_.symbols.import(record.scope, field.type->record->scope,
                            state_.in_instance && mentions_parameters(first, here_.at));
    // Inside of the derived struct, the base's bare name finds it.
    Record& base = *field.type->record;
    if (const Name name = context_.names.intern(base.name);
        context_.symbols.find_own(base.scope, name) == nullptr)
      context_.symbols.declare_type(base.scope, name, field.loc, field.type);
    if (base.is_interface) continue;
    if (record.base != nullptr)
      context_.fail(field.loc, "a struct may have only one base that is not an interface");
    record.base = field.type;
    record.fields.push_back(field);
  } while (accept(TokenKind::Comma));
}

void Parser::define_struct(Record& record) {
  const Record* outer = context_.symbols.current()->record;
  const size_t first_method = waiting_methods_.size();
  {
    const Changed defining(record.is_being_defined, true);
    if (accept(TokenKind::Colon)) parse_bases(record);
    const auto inside = context_.symbols.enter(record.scope);
    const Changed no_function(context_.function, nullptr);
    const Changed no_buffer(buffer_, nullptr);
    const Changed plain(state_.in_template_arguments, false);
    const Changed no_bit_fields(ends_bit_fields_, false);
    parse_until_closing_brace();
  }
  context_.complete(record);
  decorate_members(context_, record);
  // A method sees all of the outermost struct.
  if (outer != nullptr && outer->is_being_defined) return;
  for (size_t i = first_method; i < waiting_methods_.size(); ++i) check_body(*waiting_methods_[i]);
  waiting_methods_.resize(first_method);
}

void Parser::add_field(Record& record, const Declared& declared) {
  const Type* type = declared.type;
  if (declared.has(modifier::kUniform | modifier::kExtern | modifier::kGroupShared | modifier::kIn |
                   modifier::kOut))
    context_.fail(declared.loc, "a field cannot be uniform, extern, groupshared, in or out");
  if (type->is_unsized() || type->is(Kind::String))
    context_.fail(declared.loc, "a field cannot be '{}', which has no size", name_of(type));
  Field field{declared};
  field.starts_member = std::exchange(ends_bit_fields_, false);
  if (accept(TokenKind::Colon)) {
    const TypedExpr width = parse_conditional();
    const u32 bits = context_.unsigned_value(width, "the width of a bit-field");
    if (context_.options.version < 2021)
      context_.fail(width.loc, "HLSL has bit-fields only since 2021");
    if (!type->is_arithmetic() || type->is(Kind::Vector) || type->is(Kind::Matrix) ||
        is_float(type->base))
      context_.fail(declared.loc, "a bit-field must be an integer, not '{}'", name_of(type));
    ends_bit_fields_ = bits == 0 && declared.name == Name::None;
    if (ends_bit_fields_) return;
    if (bits == 0 ||
        bits > std::max(bit_width(scalar_of(type->base)), type->base == Base::Bool ? 32U : 0U))
      context_.fail(width.loc, "a bit-field of '{}' cannot have {} bits", name_of(type), bits);
    field.bits = type->base == Base::Bool ? u8{0} : static_cast<u8>(bits);
  }
  if (is(TokenKind::Assign)) context_.fail(loc(), "a field cannot have an initializer");
  Symbol* symbol = context_.symbols.declare(record.scope, field.name, field.loc, Symbol::Is::Field);
  symbol->type = record.type;
  symbol->field = size32(record.fields);
  record.fields.push_back(field);
}

const Type* Parser::parse_enum(Specifiers& specifiers) {
  advance();
  const bool is_scoped = accept(Word::Struct);
  if (is_name() && (is_name(1) || is_double_colon(1))) return parse_named_type(specifiers);
  const Loc at = loc();
  const Name name = is_name() ? expect_name() : Name::None;
  const bool states_type = is(TokenKind::Colon);
  const Type* underlying = accept(TokenKind::Colon) ? parse_type() : context_.types.integer;
  if (!underlying->is(Kind::Scalar) || is_float(underlying->base))
    context_.fail(at, "an enum is made of integers, not of '{}'", name_of(underlying));
  Scope* const outer = context_.symbols.current();
  const Symbol* old = context_.symbols.find_own(outer, name);
  const bool is_declared = old != nullptr && old->is == Symbol::Is::Type &&
                           old->type->is(Kind::Enum) && old->type->base == underlying->base &&
                           (!old->type->record->is_complete || is(TokenKind::Semicolon));
  Record& record =
      is_declared
          ? *old->type->record
          : context_.symbols.open_scope_of(context_.types.add_record(
                name == Name::None ? "enum" : context_.text(name), Kind::Enum, underlying->base));
  record.is_scoped = is_scoped;
  specifiers.defines_type = true;
  context_.symbols.declare_type(outer, name, at, record.type);
  if (name != Name::None && is(TokenKind::Semicolon)) return record.type;
  record.is_complete = true;
  const auto inside = context_.symbols.enter(record.scope);
  expect(TokenKind::LeftBrace);
  record.is_never_negative = !is_scoped && !states_type;
  std::vector<Symbol*> enumerators;
  for (u64 next = 0; !is(TokenKind::RightBrace); ++next) {
    const Loc value_at = loc();
    const Name enumerator = expect_name();
    if (accept(TokenKind::Assign))
      next = static_cast<u64>(context_.integer_value(parse_conditional(), "an enumerator"));
    if (static_cast<i64>(next) < 0) record.is_never_negative = false;
    // Until the closing brace they are plain integers.
    enumerators.push_back(context_.symbols.declare_value(
        record.scope, enumerator, context_.integer(static_cast<i64>(next), underlying, value_at)));
    if (!is_scoped)
      enumerators.push_back(
          context_.symbols.declare_value(outer, enumerator, enumerators.back()->value));
    if (!accept(TokenKind::Comma)) break;
  }
  expect(TokenKind::RightBrace);
  for (Symbol* enumerator : enumerators) enumerator->value.type = record.type;
  return record.type;
}

void Parser::parse_buffer(const Attribute* attributes) {
  const bool in_storage = word() == Word::Tbuffer;
  if (!context_.symbols.current()->is_namespace)
    context_.fail(loc(), "a cbuffer or a tbuffer cannot be declared here");
  advance();
  Declared declared;
  declared.loc = loc();
  declared.attributes = attributes;
  if (is_name()) declared.name = expect_name();
  parse_semantics(declared);
  if (declared.place && declared.place->letter != 0 &&
      declared.place->letter != (in_storage ? 't' : 'b'))
    context_.fail(declared.loc, "this buffer takes a '{}' register", in_storage ? 't' : 'b');
  if (declared.attribute("vk::push_constant") != nullptr)
    context_.fail(declared.loc, "vk::push_constant is for a global struct, not for a cbuffer");
  Record& record = context_.symbols.open_scope_of(context_.types.add_record(
      context_.keep("type." + std::string(context_.text(declared.name))), Kind::Struct));
  {
    const Changed inside(buffer_, &record);
    parse_until_closing_brace();
  }
  context_.complete(record);
  if (record.fields.empty()) return;  // it takes no binding
  declared.type = record.type;
  const bool is_record = declared.attribute("vk::shader_record_ext") != nullptr ||
                         declared.attribute("vk::shader_record_nv") != nullptr;
  const TypedExpr whole =
      is_record
          ? context_.resources.declare_block(declared, spv::StorageClass::ShaderRecordBufferKHR)
          : context_.resources.declare_constants(declared, record, in_storage);
  // The names were declared as they came, so that the later ones could use them.
  *context_.resources.variable_of_members(record).node->variable = *whole.node->variable;
}

}  // namespace shale::hlsl
