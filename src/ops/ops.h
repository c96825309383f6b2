#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "ops/grammar_enums.h"

// Tables about operations: SPIR-V's, GLSL.std.450's and the IR's own. generate_grammar.py makes
// them from the SPIR-V grammar when shale is built.
namespace shale {

enum class OpOrigin : u8 { Core, Glsl, Ir };

enum class Effect : u8 {
  Pure,        // a function of its operands
  Convergent,  // also depends on which other lanes run it
  Reads,       // also depends on state that can change
  Writes,      // may have any side effect
};

struct OpTraits {
  u16 number;  // the opcode, or the number within GLSL.std.450
  OpOrigin origin;
  Effect effect;
  bool has_result;
  spv::OperandKind first_enum;  // LiteralInteger when no operand is an enumeration
  bool has_id;                  // it has a result id, with or without a result type
  bool takes_only_ids;
};

extern const OpTraits kOpTraits[];

inline const OpTraits& traits(Op op) { return kOpTraits[raw(op)]; }

// What the grammar says about one operation or enumerant.
struct GrammarEntry {
  struct Range {
    u16 first;
    u16 count;
  };
  struct Operand {
    spv::OperandKind kind;
    bool repeats;
  };
  static constexpr u8 kNotInCore = 0xFF;

  std::string_view name() const;
  // The extension that provides this entry before SPIR-V 1.`minor_version`; may be empty.
  std::string_view extension() const;
  // Any one of these capabilities enables the entry. For a capability, they are the ones it
  // implies.
  std::span<const u16> capabilities() const;
  u32 operand_count() const { return operand_range.count; }
  Operand operand(u32 index) const;

  u32 value;
  u32 name_offset;
  u32 extension_offset;
  Range capability_range;
  Range operand_range;
  u8 minor_version;
};

const GrammarEntry& grammar_of(Op op);
std::optional<Op> find_op(OpOrigin origin, u32 number);

std::span<const GrammarEntry> enumerants(spv::OperandKind kind);
bool is_bit_mask(spv::OperandKind kind);
// nullptr for a value that the grammar does not have.
const GrammarEntry* find_enumerant(spv::OperandKind kind, u32 value);

}  // namespace shale
