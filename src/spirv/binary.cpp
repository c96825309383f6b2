#include "spirv/binary.h"

#include <algorithm>
#include <cstring>

#include "base/limits.h"
#include "base/text.h"

namespace shale::spirv {
namespace {

using spv::OperandKind;

constexpr u32 kMagic = 0x07230203, kHeaderWords = 5, kNewestMinor = 6;

void visit_entry(const GrammarEntry& grammar, std::span<const u32>& rest,
                 const OperandVisitor& visit);

void visit_one(OperandKind kind, std::span<const u32>& rest, const OperandVisitor& visit) {
  const auto take = [&](OperandKind as) {
    if (rest.empty()) return u32{0};
    const u32 word = rest[0];
    rest = rest.subspan(1);
    visit(as, word);
    return word;
  };
  if (kind == OperandKind::LiteralString) {
    while (take(kind) >> 24 != 0) continue;
  } else if (kind == OperandKind::PairLiteralIntegerIdRef) {
    take(OperandKind::LiteralInteger);
    take(OperandKind::IdRef);
  } else if (kind == OperandKind::PairIdRefIdRef || kind == OperandKind::PairIdRefLiteralInteger) {
    take(OperandKind::IdRef);
    take(kind == OperandKind::PairIdRefIdRef ? OperandKind::IdRef : OperandKind::LiteralInteger);
  } else if (is_bit_mask(kind)) {
    for (u32 bits = take(kind); bits != 0; bits &= bits - 1) {
      if (const GrammarEntry* bit = find_enumerant(kind, bits & (0 - bits)))
        visit_entry(*bit, rest, visit);
    }
  } else if (const GrammarEntry* enumerant = find_enumerant(kind, take(kind))) {
    visit_entry(*enumerant, rest, visit);
  }
}

void visit_entry(const GrammarEntry& grammar, std::span<const u32>& rest,
                 const OperandVisitor& visit) {
  for (u32 i = 0; i < grammar.operand_count() && !rest.empty(); ++i) {
    const GrammarEntry::Operand operand = grammar.operand(i);
    if (operand.kind == OperandKind::IdResultType || operand.kind == OperandKind::IdResult)
      continue;
    do {
      visit_one(operand.kind, rest, visit);
    } while (operand.repeats && !rest.empty());
  }
}

}  // namespace

void Instruction::lack_operand() const {
  fail(formatted("Op{} lacks an operand", grammar_of(op).name()));
}

std::string_view Instruction::string(size_t first) const {
  const std::span<const u32> words = operands.subspan(std::min(first, operands.size()));
  const std::string_view bytes(reinterpret_cast<const char*>(words.data()), words.size_bytes());
  const size_t end = bytes.find('\0');
  if (end == std::string_view::npos) fail("a string does not end");
  return bytes.substr(0, end);
}

void visit_operands(const GrammarEntry& grammar, std::span<const u32> words,
                    const OperandVisitor& visit) {
  visit_entry(grammar, words, visit);
  for (const u32 word : words) visit(OperandKind::LiteralInteger, word);
}

bool is_spirv_binary(std::string_view bytes) {
  return bytes.starts_with("\x03\x02\x23\x07") || bytes.starts_with("\x07\x23\x02\x03");
}

std::vector<u32> words_from_bytes(std::string_view bytes) {
  if (!is_spirv_binary(bytes)) {
    throw ReadError{bytes.empty()
                        ? "the file is empty"
                        : "this is not a SPIR-V module: it does not start with the magic number"};
  }
  if (bytes.size() % sizeof(u32) != 0)
    throw ReadError{formatted(
        "the module is cut short or damaged: its {} bytes are not a whole number of words",
        bytes.size())};
  std::vector<u32> words(bytes.size() / sizeof(u32));
  std::memcpy(words.data(), bytes.data(), bytes.size());
  if (words[0] != kMagic) {
    for (u32& word : words) word = byte_swapped(word);
  }
  return words;
}

Binary::Binary(std::span<const u32> words) : words_(words) {
  if (words.size() < kHeaderWords) throw ReadError{"the module is cut short, inside its header"};
  if ((words[1] & ~0xFF00U) != 1 << 16 || minor_version() > kNewestMinor)
    throw ReadError{formatted("SPIR-V {}.{} is not supported; shale reads 1.0 to 1.6",
                              words[1] >> 16, minor_version()),
                    DiagnosticId::Unsupported};
  if (words[3] > limits::kIds)
    throw ReadError{formatted("the module claims {} ids, more than SPIR-V allows", words[3])};
  definitions_.resize(words[3]);
  instructions_.reserve(words.size() / 3);
  for (size_t at = kHeaderWords; at < words.size(); at += words[at] >> 16) {
    const u32 count = words[at] >> 16, opcode = words[at] & 0xFFFF;
    if (count == 0)
      throw ReadError{
          formatted("the module is damaged: the instruction at word {} has a length of zero", at)};
    if (count > words.size() - at)
      throw ReadError{formatted(
          "the module is cut short: the instruction at word {} has {} words, but {} are left", at,
          count, words.size() - at)};
    Instruction inst{find_op(OpOrigin::Core, opcode).value_or(Op::Raw),
                     opcode,
                     0,
                     0,
                     size32(instructions_),
                     words.subspan(at + 1, count - 1)};
    const auto take_id = [&] {
      const u32 id = inst.operands.empty() ? 0 : inst.operands[0];
      if (id == 0 || id >= id_bound())
        throw ReadError{
            formatted("the module is damaged: the Op{} at word {} has no id between 1 and {}",
                      grammar_of(inst.op).name(), at, id_bound())};
      inst.operands = inst.operands.subspan(1);
      return id;
    };
    if (traits(inst.op).has_result) inst.type = take_id();
    if (traits(inst.op).has_id) inst.result = take_id();
    instructions_.push_back(inst);
    if (inst.result != 0) definitions_[inst.result] = size32(instructions_);
  }
}

void Binary::lack_definition(u32 id, const Instruction& user) {
  user.fail(formatted("%{} is not defined", id));
}

}  // namespace shale::spirv
