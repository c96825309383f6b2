#pragma once

#include <string_view>

#include "front/glsl/language.h"
#include "ir/types.h"

namespace shale::glsl {

enum class Keyword : u8 {
  Unclassified,
  None,
  Reserved,
  // Those that start a type; `value` is the TypeId.
  Type,
  Struct,
  Parameterized,  // `value` is a Parameterized
  SpirvType,
  // Those that start a qualifier; `value` is a Storage, a flag, a memory bit or a Precision.
  Storage,
  Varying,
  Flag,
  Memory,
  PrecisionQualifier,
  Layout,
  SpirvDecorate,
  SpirvStorageClass,
  SpirvInstruction,
  // The rest; `value` is a truth value, or the Op of a terminator.
  Boolean,
  Precision,
  If,
  Else,
  Switch,
  Case,
  Default,
  For,
  While,
  Do,
  Break,
  Continue,
  Return,
  Discard,
  Terminator,
  SpirvExecutionMode,
};

constexpr bool starts_type(Keyword keyword) {
  return keyword >= Keyword::Type && keyword <= Keyword::SpirvType;
}
constexpr bool starts_qualifier(Keyword keyword) {
  return keyword >= Keyword::Storage && keyword <= Keyword::SpirvInstruction;
}

// The types that take parameters between angle brackets.
enum class Parameterized : u8 {
  CooperativeMatrix,
  CooperativeVector,
  LongVector,
  Tensor,
  TensorLayout,
  TensorView
};

// How the operands of a spirv_decorate or spirv_execution_mode are written.
enum RawOperands : u8 { kRawLiterals, kRawIds, kRawStrings };

// What a spelling means. Where `availability` does not hold, it is an ordinary identifier, unless
// it is reserved.
struct Word {
  constexpr Word(Keyword meaning = Keyword::Unclassified, u32 detail = 0,
                 const Availability* feature = nullptr)
      : keyword(meaning), value(detail), availability(feature) {}

  Keyword keyword;
  bool is_reserved = false;
  u32 value;
  const Availability* availability;
};

Word classify(std::string_view text, ir::Types& types, const Language& language);
// In reserved_words.cpp. `word` is what it would mean in a version that has it.
bool is_reserved(std::string_view text, const Word& word, const ir::Types& types,
                 const Language& language);

// Whether no version has a keyword or a built-in function of this name.
bool is_free_name(std::string_view text, ir::Types& types);

// An `atomic_uint` is checked as an image of a shape that no other type has.
ir::TypeId counter_type(ir::Types& types);
inline bool is_counter(ir::Type type) {
  return type.is(ir::TypeKind::Image) && type.image().external && type.image().storage;
}

// The keyword, or the name of the struct, that spells a type.
std::string type_name(const ir::Types& types, ir::TypeId type);

}  // namespace shale::glsl
