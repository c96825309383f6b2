// Splits a SPIR-V binary into instructions, and walks their operands by the grammar.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/attributes.h"
#include "ops/ops.h"
#include "source/diagnostic_ids.h"

namespace shale::spirv {

// Thrown for a module that is ill-formed, or that uses what shale cannot represent.
struct ReadError {
  static constexpr u32 kWholeModule = ~u32{0};
  std::string message;
  DiagnosticId id = DiagnosticId::InvalidModule;
  u32 instruction = kWholeModule;  // the position of the instruction at fault
};

struct Instruction {
  // Operand `index`, not counting the result type and the result id. Throws ReadError if the
  // instruction is too short.
  u32 operator[](size_t index) const {
    if (index >= operands.size()) lack_operand();
    return operands[index];
  }
  // The string that starts at operand `first`.
  std::string_view string(size_t first) const;
  // These throw a ReadError about this instruction. `fail` means that it is invalid, `unsupported`
  // that shale cannot handle it though it may be valid, and `over_limit` that it exceeds a limit.
  [[noreturn]] SHALE_COLD void fail(std::string message) const {
    throw ReadError{std::move(message), DiagnosticId::InvalidModule, position};
  }
  [[noreturn]] SHALE_COLD void unsupported(std::string message) const {
    throw ReadError{std::move(message), DiagnosticId::Unsupported, position};
  }
  [[noreturn]] SHALE_COLD void over_limit(std::string message) const {
    throw ReadError{std::move(message), DiagnosticId::Limit, position};
  }

  [[noreturn]] SHALE_COLD void lack_operand() const;

  Op op = Op::Nop;  // Op::Raw if the grammar lacks the opcode
  u32 opcode = 0;
  u32 type = 0;
  u32 result = 0;
  u32 position = 0;  // its index among the module's instructions
  std::span<const u32> operands;
};

// The opcode of OpExtInstWithForwardRefsKHR, which the oldest supported SPIRV-Headers lack.
constexpr u32 kExtInstWithForwardRefs = 4433;

// How many words a literal string takes, with its terminating zero.
inline size_t words_in(std::string_view string) { return string.size() / 4 + 1; }

constexpr bool is_id(spv::OperandKind kind) {
  return kind == spv::OperandKind::IdRef || kind == spv::OperandKind::IdScope ||
         kind == spv::OperandKind::IdMemorySemantics;
}

// Calls `visit` with each operand word and its kind. Every word of a string is a LiteralString, and
// a word that the grammar does not explain is a LiteralInteger.
using OperandVisitor = std::function<void(spv::OperandKind kind, u32 word)>;
void visit_operands(const GrammarEntry& grammar, std::span<const u32> words,
                    const OperandVisitor& visit);

// Whether the bytes start as a SPIR-V module does, in either byte order.
bool is_spirv_binary(std::string_view bytes);
// Returns the module's words in this machine's byte order. Throws ReadError.
std::vector<u32> words_from_bytes(std::string_view bytes);

// A module split into instructions. It points into the words, so they must outlive it.
class Binary {
 public:
  // Throws ReadError.
  explicit Binary(std::span<const u32> words);

  u32 minor_version() const { return words_[1] >> 8 & 0xFF; }
  u32 id_bound() const { return size32(definitions_); }
  const std::vector<Instruction>& instructions() const { return instructions_; }
  // The instruction that defines `id`, or null.
  const Instruction* find(u32 id) const {
    return id < id_bound() && definitions_[id] != 0 ? &instructions_[definitions_[id] - 1]
                                                    : nullptr;
  }
  // The instruction that defines `id`. If there is none, it throws a ReadError about `user`.
  const Instruction& definition(u32 id, const Instruction& user) const {
    const Instruction* found = find(id);
    if (found == nullptr) lack_definition(id, user);
    return *found;
  }

 private:
  [[noreturn]] SHALE_COLD static void lack_definition(u32 id, const Instruction& user);

  std::span<const u32> words_;
  std::vector<Instruction> instructions_;
  std::vector<u32> definitions_;  // by id: the position of its definition plus one, or 0
};

}  // namespace shale::spirv
