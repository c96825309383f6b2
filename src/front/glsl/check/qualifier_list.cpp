#include "front/glsl/check/qualifier_list.h"

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace shale::glsl {
namespace {

// Checks the value of `name = value`. After an error it gives 1, which is valid for every key, so
// that checking can go on.
u32 layout_value(const ExprBuilder& builder, const LayoutRow& row, const Expr* given, Loc loc) {
  constexpr KeySet kPowersOfTwo =
      keys(Key::Align, Key::ReferenceAlign, Key::DescriptorStride, Key::TileRateX, Key::TileRateY);
  const i64 value = builder.integer_value(given, "this value").value_or(1);
  if (value < 0 || value > INT32_MAX) {
    builder.env.error(loc, "'{}' must be between 0 and {}", row.name, INT32_MAX);
  } else if ((keys(row.key) & kPowersOfTwo) != 0 && !std::has_single_bit(static_cast<u32>(value))) {
    builder.env.error(loc, "'{}' must be a power of two", row.name);
  } else {
    return static_cast<u32>(value);
  }
  return 1;
}

// Before GLSL 420 and ES 310, qualifiers must stand in the order of these ranks.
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

// Whether a `set` qualifier with this value is allowed. glslang accepts `set = 0` in a shader for
// OpenGL. A driver would not, so it is refused when the output is GLSL.
bool allows_set(TypeTable& types, const Expr* value) {
  const Target target = types.env.options.target;
  return !types.env.is_opengl() ||
         ((target == Target::Nothing || target == Target::OpenGl) && value != nullptr &&
          value->is(ExprKind::Constant) && value->value == types.module.zero(value->type));
}

}  // namespace

void QualifierList::check_order(Word word, Loc loc) {
  if (!env_.is_opengl() || word.keyword == Keyword::Memory) return;
  const Word last = std::exchange(last_, word);
  const bool follows_layout =
      last.keyword == Keyword::Layout && rank_of(word) != rank_of(last) && !env_.version.es;
  if (last.keyword != Keyword::Unclassified && rank_of(word) <= rank_of(last) && !follows_layout &&
      (word.keyword != Keyword::Storage || last.keyword != Keyword::Varying))
    env_.require_or_warn(since(420, 310, ARB_shading_language_420pack), loc,
                         "this order of qualifiers",
                         "use the order invariant, flat, layout, centroid, in, highp");
}

void QualifierList::add(Word word, Loc loc) {
  check_order(word, loc);
  const auto once = [&](bool repeated, const char* kind) {
    if (repeated) env_.error(loc, "a declaration can have only one {} qualifier", kind);
  };
  const auto bit = static_cast<u16>(word.value);
  auto storage = static_cast<Storage>(word.value);
  switch (word.keyword) {
    case Keyword::Varying:
      qualifiers_.is_attribute_or_varying = true;
      if (storage == Storage::Out && !env_.in(stages::kVert | stages::kFrag))
        env_.error(loc, "'varying' is for vertex and fragment shaders; write 'in' or 'out'");
      if (env_.in(stages::kFrag)) storage = Storage::In;
      [[fallthrough]];
    case Keyword::Storage: {
      // EXT_gpu_shader4 has `varying out`.
      if (qualifiers_.is_attribute_or_varying && word.keyword == Keyword::Storage &&
          storage == Storage::Out && env_.has(with(EXT_gpu_shader4).in(stages::kFrag))) {
        qualifiers_.storage = storage;
        break;
      }
      const bool makes_inout = !env_.is_opengl() &&
                               raw(storage) + raw(qualifiers_.storage) == raw(Storage::InOut) &&
                               storage != Storage::InOut;
      once(qualifiers_.storage != Storage::None && !makes_inout, "storage");
      qualifiers_.storage = makes_inout ? Storage::InOut : storage;
      break;
    }
    case Keyword::Flag:
      for (const u16 group : {qualifier::kInterpolation, qualifier::kAuxiliary}) {
        once((bit & group) != 0 && qualifiers_.has(group & ~bit),
             group == qualifier::kAuxiliary ? "'centroid', 'sample' or 'patch'" : "interpolation");
      }
      if (qualifiers_.has(bit)) env_.error(loc, "this qualifier is repeated");
      qualifiers_.flags |= bit;
      break;
    case Keyword::Memory:
      once((bit & ir::memory::kAnyCoherent) != 0 &&
               (qualifiers_.memory & ir::memory::kAnyCoherent) != 0,
           "coherence");
      qualifiers_.memory |= bit;
      break;
    case Keyword::Layout:
      if (layout_ == nullptr) qualifiers_.layout = layout_ = env_.arena.make<LayoutSet>();
      layout_->loc = loc;
      break;
    case Keyword::PrecisionQualifier:
      once(qualifiers_.precision != Precision::None, "precision");
      qualifiers_.precision = static_cast<Precision>(word.value);
      break;
    default: break;  // inline SPIR-V, which add_raw_qualifier handles
  }
}

void QualifierList::add_layout(const pp::Token& name, LayoutValue value) {
  const std::string_view text = env_.text(name.name);
  if (value.expr != nullptr && !value.is_plain_number)
    env_.require_in_opengl(since(440, kNever, ARB_enhanced_layouts), value.loc,
                           "a value that is not a plain number");
  const LayoutRow* row = find_layout_row(text);
  if (row == nullptr) {
    SpellingSuggestion suggestion(text);
    for (const LayoutRow& other : layout_rows()) suggestion.offer(other.name);
    env_.error({name.loc, DiagnosticId::Undeclared}, "'{}' is not a layout qualifier{}", text,
               suggestion.hint());
    env_.fix_spelling(name.loc, suggestion);
  } else if (row->name != text && env_.version.es && env_.is_opengl() &&
             row->availability.es != kNever) {
    env_.error(name.loc, "in ES this must be spelled '{}'", row->name);
    env_.diagnostics.fix_by_replacing({name.loc, name.loc}, std::string(row->name));
  } else if (row->key == Key::Set && !allows_set(builder_.types, value.expr)) {
    env_.require(kVulkanOnly, name.loc, text);
  } else if ((row->value == LayoutRow::kGiven) != (value.expr != nullptr)) {
    env_.error(name.loc, "'{}' {}", text,
               value.expr != nullptr ? "takes no value" : "needs a value");
  } else if (env_.require(row->availability, name.loc, text)) {
    set_layout(*row, name, value.expr);
  }
}

void QualifierList::set_layout(const LayoutRow& row, const pp::Token& name, Expr* given) {
  constexpr KeySet kExclusive = keys(Key::DerivativeGroup, Key::Interlock, Key::Decoration);
  if (row.key == Key::HeapOffset) layout_->heap_offset = given;
  const u32 value = given != nullptr && row.key != Key::HeapOffset
                        ? layout_value(builder_, row, given, name.loc)
                        : row.value;
  if ((keys(row.key) & kExclusive) != 0 && layout_->get(row.key, row.value) != row.value)
    env_.error(name.loc, "'{}' and '{}' exclude each other", layout_->spelling(row.key),
               env_.text(name.name));
  layout_->set(row.key, value);
}

}  // namespace shale::glsl
