#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "ops/ops.h"

namespace shale::spirv {

// Thrown for a module that is ill-formed, or that uses what shale cannot represent.
struct ReadError {
  static constexpr u32 kWholeModule = ~u32{0};
  std::string message;
  u32 instruction = kWholeModule;
};

struct Instruction {
  // An operand after the type and the result. Throws ReadError if there is none.
  u32 operator[](size_t index) const {
    if (index >= operands.size()) lack_operand();
    return operands[index];
  }
  // The string that starts at operand `first`.
  std::string_view string(size_t first) const;
  [[noreturn]] void fail(std::string message) const {
    throw ReadError{std::move(message), position};
  }

  [[noreturn, gnu::cold]] void lack_operand() const;

  Op op = Op::Nop;  // Op::Raw if the grammar lacks the opcode
  u32 opcode = 0;
  u32 type = 0;
  u32 result = 0;
  u32 position = 0;  // among the module's instructions
  std::span<const u32> operands;
};

// Opcodes that old headers have no name for.
constexpr u32 kExtInstWithForwardRefs = 4433, kCompositeConstructReplicate = 4463;

inline size_t words_in(std::string_view string) { return string.size() / 4 + 1; }

constexpr bool is_id(spv::OperandKind kind) {
  return kind == spv::OperandKind::IdRef || kind == spv::OperandKind::IdScope ||
         kind == spv::OperandKind::IdMemorySemantics;
}

// Calls `visit` with each word and its kind. The words of a string are LiteralString; any that the
// grammar does not explain are LiteralInteger.
using OperandVisitor = std::function<void(spv::OperandKind kind, u32 word)>;
void visit_operands(const GrammarEntry& grammar, std::span<const u32> words,
                    const OperandVisitor& visit);

// Whether the bytes start as a SPIR-V module does, in either byte order.
bool is_spirv_binary(std::string_view bytes);
// In this machine's byte order. Throws ReadError.
std::vector<u32> words_from_bytes(std::string_view bytes);

// A module cut into instructions. The words must outlive it.
class Binary {
 public:
  // Throws ReadError.
  explicit Binary(std::span<const u32> words);

  u32 minor_version() const { return words_[1] >> 8 & 0xFF; }
  u32 id_bound() const { return size32(definitions_); }
  const std::vector<Instruction>& instructions() const { return instructions_; }
  // nullptr for an id that nothing defines.
  const Instruction* find(u32 id) const {
    return id < id_bound() && definitions_[id] != 0 ? &instructions_[definitions_[id] - 1]
                                                    : nullptr;
  }
  const Instruction& definition(u32 id, const Instruction& user) const {
    const Instruction* found = find(id);
    if (found == nullptr) lack_definition(id, user);
    return *found;
  }

 private:
  [[noreturn, gnu::cold]] static void lack_definition(u32 id, const Instruction& user);

  std::span<const u32> words_;
  std::vector<Instruction> instructions_;
  std::vector<u32> definitions_;  // by id: a position plus one
};

}  // namespace shale::spirv
