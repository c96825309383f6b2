#include "front/glsl/parser.h"

namespace shale::glsl {

using enum pp::TokenKind;

Qualifiers Parser::parse_qualifiers() {
  Qualifiers qualifiers;
  qualifiers.loc = token_->loc;
  LayoutSet* layout = nullptr;
  while (starts_qualifier(keyword())) {
    const Loc loc = token_->loc;
    const Word taken = take_keyword();
    if (taken.keyword == Keyword::Layout) {
      if (layout == nullptr) qualifiers.layout = layout = context_.arena.make<LayoutSet>();
      layout->loc = loc;
      parse_layout(*layout);
    } else if (taken.keyword >= Keyword::SpirvDecorate) {
      parse_raw_qualifier(qualifiers, taken, loc);
    } else {
      add_qualifier(qualifiers, taken, loc);
    }
  }
  return qualifiers;
}

void Parser::add_qualifier(Qualifiers& qualifiers, Word word, Loc loc) {
  const auto once = [&](bool repeated, const char* kind) {
    if (repeated) context_.fail(loc, "a declaration can have only one {} qualifier", kind);
  };
  const auto bit = static_cast<u16>(word.value);
  auto storage = static_cast<Storage>(word.value);
  switch (word.keyword) {
    case Keyword::Varying:
      if (context_.language.version.number >= 420)
        context_.fail(loc, "from #version 420 on, write 'in' or 'out'");
      if (context_.language.in(stages::kFrag)) storage = Storage::In;
      [[fallthrough]];
    case Keyword::Storage: {
      const bool makes_inout = raw(storage) + raw(qualifiers.storage) == raw(Storage::InOut) &&
                               storage != Storage::InOut;
      once(qualifiers.storage != Storage::None && !makes_inout, "storage");
      qualifiers.storage = makes_inout ? Storage::InOut : storage;
      break;
    }
    case Keyword::Flag:
      for (const u16 group : {qualifier::kInterpolation, qualifier::kAuxiliary}) {
        once((bit & group) != 0 && qualifiers.has(group & ~bit),
             group == qualifier::kAuxiliary ? "'centroid', 'sample' or 'patch'" : "interpolation");
      }
      if (qualifiers.has(bit)) context_.fail(loc, "this qualifier is repeated");
      qualifiers.flags |= bit;
      break;
    case Keyword::Memory:
      once((bit & ir::memory::kAnyCoherent) != 0 &&
               (qualifiers.memory & ir::memory::kAnyCoherent) != 0,
           "coherence");
      qualifiers.memory |= bit;
      break;
    default:
      once(qualifiers.precision != Precision::None, "precision");
      qualifiers.precision = static_cast<Precision>(word.value);
  }
}

void Parser::parse_layout(LayoutSet& layout) {
  expect(LeftParen);
  do {
    if (!at(Identifier)) expected("a layout qualifier");
    const Token& name = advance();
    const std::string_view text = context_.text(name.name);
    const Expr* given = accept(Assign) ? parse_conditional() : nullptr;
    const LayoutRow* row = find_layout_row(text);
    if (row == nullptr) {
      SpellingSuggestion suggestion(text);
      for (const LayoutRow& other : layout_rows()) suggestion.offer(other.name);
      const bool is_opengl = text == "shared" || text == "packed" || text == "pixel_center_integer";
      context_.fail(name.loc, "'{}' is not a layout qualifier{}", text,
                    is_opengl ? " in Vulkan" : suggestion.hint());
    } else if ((row->value == LayoutRow::kGiven) != (given != nullptr)) {
      context_.fail(name.loc, "'{}' {}", text,
                    given != nullptr ? "takes no value" : "needs a value");
    } else if (context_.require(row->availability, name.loc, text)) {
      const i64 value =
          given != nullptr ? context_.integer_value(given, "this value").value_or(1) : row->value;
      if (value < 0 || value > INT32_MAX)
        context_.fail(name.loc, "'{}' must be between 0 and {}", text, INT32_MAX);
      const bool conflicts = (row->key == Key::DerivativeGroup || row->key == Key::Interlock) &&
                             layout.get(row->key, row->value) != row->value;
      if (conflicts)
        context_.fail(name.loc, "'{}' and '{}' exclude each other", layout.spelling(row->key),
                      text);
      layout.set(row->key, static_cast<u32>(std::clamp<i64>(value, 0, INT32_MAX)));
    }
  } while (accept(Comma));
  expect(RightParen);
}

}  // namespace shale::glsl
