#include <bit>

#include "front/glsl/parse/parser.h"

namespace shale::glsl {

using enum pp::TokenKind;

namespace {

// Checking goes on after an error, so a refused value becomes 1, which suits every key.
u32 layout_value(Context& context, const LayoutRow& row, const Expr* given, Loc loc) {
  constexpr KeySet kPowersOfTwo =
      keys(Key::Align, Key::ReferenceAlign, Key::DescriptorStride, Key::TileRateX, Key::TileRateY);
  const i64 value = context.integer_value(given, "this value").value_or(1);
  if (value < 0 || value > INT32_MAX) {
    context.fail(loc, "'{}' must be between 0 and {}", row.name, INT32_MAX);
  } else if ((keys(row.key) & kPowersOfTwo) != 0 && !std::has_single_bit(static_cast<u32>(value))) {
    context.fail(loc, "'{}' must be a power of two", row.name);
  } else {
    return static_cast<u32>(value);
  }
  return 1;
}

// Before GLSL 420 and ES 310, qualifiers stand in this order.
u32 rank_of(Word word) {
  enum Rank : u8 {
    kPrecise,
    kInvariant,
    kInterpolation,
    kLayout,
    kAuxiliary,
    kConst,
    kStorage,
    kPrecision
  };
  if (word.keyword == Keyword::Layout) return kLayout;
  if (word.keyword == Keyword::PrecisionQualifier) return kPrecision;
  if (word.keyword != Keyword::Flag) return kStorage;
  return word.value == qualifier::kPrecise               ? kPrecise
         : word.value == qualifier::kInvariant           ? kInvariant
         : (word.value & qualifier::kInterpolation) != 0 ? kInterpolation
         : word.value == qualifier::kConst               ? kConst
                                                         : kAuxiliary;
}

// glslang lets `set = 0` pass for OpenGL. A driver that reads source would not.
bool allows_set(const Context& context, const Expr* value) {
  const Target target = context.options.target;
  return !context.language.is_opengl() ||
         ((target == Target::Nothing || target == Target::OpenGl) && value != nullptr &&
          value->is(ExprKind::Constant) && value->value == context.module.zero(value->type));
}

}  // namespace

void Parser::parse_qualifiers(Qualifiers& qualifiers) {
  LayoutSet* layout = nullptr;
  for (Word last; starts_qualifier(keyword());) {
    const Loc loc = token_->loc;
    const Word taken = take_keyword();
    if (context_.language.is_opengl() && taken.keyword != Keyword::Memory) {
      const bool follows_layout = last.keyword == Keyword::Layout &&
                                  rank_of(taken) != rank_of(last) && !context_.language.version.es;
      if (last.keyword != Keyword::Unclassified && rank_of(taken) <= rank_of(last) &&
          !follows_layout &&
          (taken.keyword != Keyword::Storage || last.keyword != Keyword::Varying))
        context_.require_or_forgive(since(420, 310, ARB_shading_language_420pack), loc,
                                    "this order of qualifiers",
                                    "use the order invariant, flat, layout, centroid, in, highp");
      last = taken;
    }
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
}

void Parser::add_qualifier(Qualifiers& qualifiers, Word word, Loc loc) {
  const auto once = [&](bool repeated, const char* kind) {
    if (repeated) context_.fail(loc, "a declaration can have only one {} qualifier", kind);
  };
  const auto bit = static_cast<u16>(word.value);
  auto storage = static_cast<Storage>(word.value);
  switch (word.keyword) {
    case Keyword::Varying:
      qualifiers.is_old_style = true;
      if (storage == Storage::Out && !context_.language.in(stages::kVert | stages::kFrag))
        context_.fail(loc, "'varying' is for vertex and fragment shaders; write 'in' or 'out'");
      if (context_.language.in(stages::kFrag)) storage = Storage::In;
      [[fallthrough]];
    case Keyword::Storage: {
      // EXT_gpu_shader4 has `varying out`.
      if (qualifiers.is_old_style && word.keyword == Keyword::Storage && storage == Storage::Out &&
          context_.language.has(with(EXT_gpu_shader4).in(stages::kFrag))) {
        qualifiers.storage = storage;
        break;
      }
      const bool makes_inout = !context_.language.is_opengl() &&
                               raw(storage) + raw(qualifiers.storage) == raw(Storage::InOut) &&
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
    const Token* value_start = token_ + 1;
    Expr* given = accept(Assign) ? parse_conditional() : nullptr;
    if (given != nullptr && (token_ != value_start + 1 || !value_start->is(Number)))
      context_.require_in_opengl(since(440, kNever, ARB_enhanced_layouts), value_start->loc,
                                 "a value that is not a plain number");
    const LayoutRow* row = find_layout_row(text);
    if (row == nullptr) {
      SpellingSuggestion suggestion(text);
      for (const LayoutRow& other : layout_rows()) suggestion.offer(other.name);
      context_.fail(name.loc, "'{}' is not a layout qualifier{}", text, suggestion.hint());
    } else if (row->name != text && context_.language.version.es && context_.language.is_opengl() &&
               row->availability.es != kNever) {
      context_.fail(name.loc, "in ES this must be spelled '{}'", row->name);
    } else if (row->key == Key::Set && !allows_set(context_, given)) {
      context_.require(kVulkanOnly, name.loc, text);
    } else if ((row->value == LayoutRow::kGiven) != (given != nullptr)) {
      context_.fail(name.loc, "'{}' {}", text,
                    given != nullptr ? "takes no value" : "needs a value");
    } else if (context_.require(row->availability, name.loc, text)) {
      if (row->key == Key::HeapOffset) layout.heap_offset = given;
      const u32 value = given != nullptr && row->key != Key::HeapOffset
                            ? layout_value(context_, *row, given, name.loc)
                            : row->value;
      constexpr KeySet kExclusive = keys(Key::DerivativeGroup, Key::Interlock, Key::Decoration);
      const bool conflicts =
          (keys(row->key) & kExclusive) != 0 && layout.get(row->key, row->value) != row->value;
      if (conflicts)
        context_.fail(name.loc, "'{}' and '{}' exclude each other", layout.spelling(row->key),
                      text);
      layout.set(row->key, value);
    }
  } while (accept(Comma));
  expect(RightParen);
}

}  // namespace shale::glsl
