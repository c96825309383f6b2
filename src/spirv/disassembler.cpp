#include "spirv/disassembler.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <optional>
#include <vector>

#include "base/text.h"
#include "eval/scalar.h"
#include "ops/ops.h"

namespace shale::spirv {
namespace {

using spv::OperandKind;

// A word that the grammar does not describe is written as `!word`, which spirv-as emits unchanged.
class Disassembler {
 public:
  explicit Disassembler(u32 id_bound) : scalars_(id_bound, Scalar::None) {}

  void write(u32 opcode, std::span<const u32> operands, std::string& out) {
    const std::optional<Op> op = find_op(OpOrigin::Core, opcode);
    rest_ = operands;
    result_.clear();
    text_ = op ? formatted("Op{}", grammar_of(*op).name())
               : formatted("!{}", (operands.size() + 1) << 16 | opcode);
    if (op) {
      remember(*op, operands);
      write_operands(grammar_of(*op));
    }
    while (!rest_.empty()) text_ += formatted(" !{}", take());
    out += formatted("{:>15}{}\n", result_, text_);
  }

 private:
  u32 take() {
    const u32 word = rest_.front();
    rest_ = rest_.subspan(1);
    return word;
  }

  // Records what later operands need in order to be printed: the type of a constant, and whether
  // an extended instruction is from GLSL.std.450.
  void remember(Op op, std::span<const u32> operands) {
    if (op == Op::ExtInstImport &&
        std::strcmp(reinterpret_cast<const char*>(&operands[1]), "GLSL.std.450") == 0)
      glsl_set_ = operands[0];
    if (op == Op::ExtInst) in_glsl_set_ = operands[2] == glsl_set_;
    if (op == Op::Constant || op == Op::SpecConstant) constant_ = scalars_[operands[0]];
    if (op != Op::TypeInt && (op != Op::TypeFloat || operands.size() != 2)) return;
    for (u32 i = raw(Scalar::I8); i <= raw(Scalar::F64); ++i) {
      const auto scalar = static_cast<Scalar>(i);
      const bool same_kind = op == Op::TypeInt
                                 ? is_integer(scalar) && is_signed(scalar) == (operands[2] != 0)
                                 : is_float(scalar);
      if (same_kind && bit_width(scalar) == operands[1]) scalars_[operands[0]] = scalar;
    }
  }

  void write_operands(const GrammarEntry& entry, u32 first = 0) {
    for (u32 i = first; i < entry.operand_count() && !rest_.empty(); ++i) {
      do {
        write_operand(entry.operand(i).kind);
      } while (entry.operand(i).repeats && !rest_.empty());
    }
  }

  void write_operand(OperandKind kind) {
    switch (kind) {
      case OperandKind::IdResult: result_ = formatted("%{} = ", take()); break;
      case OperandKind::LiteralString: write_string(); break;
      case OperandKind::LiteralContextDependentNumber: write_number(); break;
      case OperandKind::LiteralInteger: text_ += formatted(" {}", take()); break;
      case OperandKind::PairLiteralIntegerIdRef:
        text_ += formatted(" {:#x}", take());
        [[fallthrough]];
      case OperandKind::IdResultType:
      case OperandKind::IdRef:
      case OperandKind::IdScope:
      case OperandKind::IdMemorySemantics:
      case OperandKind::PairIdRefIdRef: text_ += formatted(" %{}", take()); break;
      case OperandKind::LiteralExtInstInteger: {
        const u32 number = take();
        const std::optional<Op> op = in_glsl_set_ ? find_op(OpOrigin::Glsl, number) : std::nullopt;
        text_ += op ? formatted(" {}", grammar_of(*op).name().substr(std::strlen("Glsl")))
                    : formatted(" {}", number);
        break;
      }
      case OperandKind::LiteralSpecConstantOpInteger: {
        const GrammarEntry& entry = grammar_of(find_op(OpOrigin::Core, take()).value());
        text_ += formatted(" {}", entry.name());
        write_operands(entry, 2);
        break;
      }
      default: write_enumerants(kind); break;
    }
  }

  void write_enumerants(OperandKind kind) {
    const u32 word = take();
    std::vector<const GrammarEntry*> parts;
    if (!is_bit_mask(kind) || word == 0) parts.push_back(find_enumerant(kind, word));
    for (u32 bits = is_bit_mask(kind) ? word : 0; bits != 0; bits &= bits - 1)
      parts.push_back(find_enumerant(kind, bits & (0 - bits)));
    if (std::find(parts.begin(), parts.end(), nullptr) != parts.end()) {
      text_ += formatted(" !{}", word);
      return;
    }
    for (const GrammarEntry* part : parts)
      text_ += formatted("{}{}", part == parts[0] ? ' ' : '|', part->name());
    for (const GrammarEntry* part : parts) write_operands(*part);
  }

  void write_string() {
    const auto* bytes = reinterpret_cast<const char*>(rest_.data());
    const std::string_view text(
        bytes, static_cast<size_t>(std::find(bytes, bytes + rest_.size_bytes() - 1, '\0') - bytes));
    rest_ = rest_.subspan(text.size() / 4 + 1);
    text_ += " \"";
    for (const char c : text) {
      if (c == '"' || c == '\\') text_ += '\\';
      text_ += c;
    }
    text_ += '"';
  }

  // Leaves an infinity, a NaN or a number of an unknown type in `rest_`, to be printed as `!word`.
  void write_number() {
    u64 bits = rest_[0];
    if (rest_.size() > 1) bits |= u64{rest_[1]} << 32;
    const double real = is_float(constant_) ? decode_float(bits, constant_) : 0;
    if (constant_ == Scalar::None || !std::isfinite(real)) return;
    rest_ = {};
    if (is_integer(constant_)) {
      text_ += is_signed(constant_) ? formatted(" {}", sign_extend(bits, constant_))
                                    : formatted(" {}", bits);
    } else {
      text_ += constant_ == Scalar::F32 ? formatted(" {}", static_cast<float>(real))
                                        : formatted(" {}", real);
    }
  }

  std::vector<Scalar> scalars_;  // by type id
  Scalar constant_ = Scalar::None;
  u32 glsl_set_ = 0;
  bool in_glsl_set_ = false;
  std::span<const u32> rest_;  // the operands that are still to be printed
  std::string result_;
  std::string text_;
};

}  // namespace

std::string disassemble(std::span<const u32> words) {
  std::string out =
      formatted("; SPIR-V\n; Version: 1.{}\n; Generator: shale\n; Bound: {}\n; Schema: 0\n",
                words[1] >> 8 & 0xFF, words[3]);
  Disassembler disassembler(words[3]);
  for (size_t at = 5; at < words.size(); at += words[at] >> 16) {
    disassembler.write(words[at] & 0xFFFF, words.subspan(at + 1, (words[at] >> 16) - 1), out);
  }
  return out;
}

}  // namespace shale::spirv
