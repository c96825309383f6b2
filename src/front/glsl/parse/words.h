// Tells keywords from identifiers, and spells types for messages.
#pragma once

#include <string>
#include <string_view>

#include "front/glsl/language.h"
#include "ir/types.h"

namespace shale::glsl {

enum class Keyword : u8 {
  Unclassified,
  None,
  Reserved,
  // These start a type. For Type, Word::value is the TypeId.
  Type,
  Struct,
  // Word::value is a Parameterized.
  Parameterized,
  SpirvType,
  // These start a qualifier. Word::value is a Storage, a flag, a memory bit, a Precision or a
  // RawOperands.
  Storage,
  Varying,
  Flag,
  Memory,
  PrecisionQualifier,
  Layout,
  SpirvDecorate,
  SpirvStorageClass,
  SpirvInstruction,
  // For Boolean, Word::value is 0 or 1; for Terminator, it is the Op.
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

// What a spelling means. In a shader that lacks `availability` it is an ordinary identifier, unless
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
// Whether the shader's version reserves the spelling. `word` is the spelling's meaning in the
// versions that have it as a keyword.
bool is_reserved(std::string_view text, const Word& word, const ir::Types& types,
                 const Language& language);

// Whether GLSL output can use this name: no version has it as a keyword or a built-in function.
bool is_free_name(std::string_view text, ir::Types& types);

// The type of an `atomic_uint`. It is represented as an image with a shape that no real image has.
ir::TypeId counter_type(ir::Types& types);
inline bool is_counter(ir::Type type) {
  return type.is(ir::TypeKind::Image) && type.image().external && type.image().storage;
}

// The type as GLSL spells it, such as "vec3[2]".
std::string type_name(const ir::Types& types, ir::TypeId type);

}  // namespace shale::glsl
