#include "conformance/mutants.h"

#include <cstdio>

#include "compare/values.h"
#include "driver/running.h"
#include "spirv/binary.h"

namespace shale::test {
namespace {

// Each replacement takes the same operands as the operation that it replaces.
constexpr std::pair<Op, Op> kChanges[] = {{Op::FAdd, Op::FSub},
                                          {Op::FSub, Op::FAdd},
                                          {Op::FMul, Op::FAdd},
                                          {Op::FDiv, Op::FMul},
                                          {Op::FMod, Op::FMul},
                                          {Op::FNegate, Op::CopyObject},
                                          {Op::IAdd, Op::ISub},
                                          {Op::ISub, Op::IAdd},
                                          {Op::IMul, Op::IAdd},
                                          {Op::UDiv, Op::UMod},
                                          {Op::UMod, Op::UDiv},
                                          {Op::SDiv, Op::IMul},
                                          {Op::SMod, Op::SDiv},
                                          {Op::BitwiseAnd, Op::BitwiseOr},
                                          {Op::BitwiseOr, Op::BitwiseAnd},
                                          {Op::BitwiseXor, Op::BitwiseAnd},
                                          {Op::ShiftLeftLogical, Op::ShiftRightLogical},
                                          {Op::ShiftRightLogical, Op::ShiftLeftLogical},
                                          {Op::ShiftRightArithmetic, Op::ShiftLeftLogical},
                                          {Op::LogicalAnd, Op::LogicalOr},
                                          {Op::LogicalOr, Op::LogicalAnd},
                                          {Op::LogicalNot, Op::CopyObject},
                                          {Op::Any, Op::All},
                                          {Op::All, Op::Any},
                                          {Op::IEqual, Op::INotEqual},
                                          {Op::INotEqual, Op::IEqual},
                                          {Op::ULessThan, Op::UGreaterThan},
                                          {Op::UGreaterThan, Op::ULessThan},
                                          {Op::SLessThan, Op::SGreaterThan},
                                          {Op::SGreaterThan, Op::SLessThan},
                                          {Op::ULessThanEqual, Op::UGreaterThanEqual},
                                          {Op::UGreaterThanEqual, Op::ULessThanEqual},
                                          {Op::SLessThanEqual, Op::SGreaterThanEqual},
                                          {Op::SGreaterThanEqual, Op::SLessThanEqual},
                                          {Op::FOrdLessThan, Op::FOrdGreaterThan},
                                          {Op::FOrdGreaterThan, Op::FOrdLessThan},
                                          {Op::FOrdLessThanEqual, Op::FOrdGreaterThanEqual},
                                          {Op::FOrdGreaterThanEqual, Op::FOrdLessThanEqual},
                                          {Op::FOrdEqual, Op::FOrdNotEqual},
                                          {Op::FUnordNotEqual, Op::FOrdEqual},
                                          {Op::GlslFMin, Op::GlslFMax},
                                          {Op::GlslFMax, Op::GlslFMin},
                                          {Op::GlslUMin, Op::GlslUMax},
                                          {Op::GlslSMin, Op::GlslSMax},
                                          {Op::GlslSMax, Op::GlslSMin},
                                          {Op::GlslSin, Op::GlslCos},
                                          {Op::GlslCos, Op::GlslSin},
                                          {Op::GlslFloor, Op::GlslCeil},
                                          {Op::GlslExp, Op::GlslExp2},
                                          {Op::GlslExp2, Op::GlslExp},
                                          {Op::GlslSqrt, Op::GlslFAbs},
                                          {Op::GlslFAbs, Op::GlslFSign},
                                          {Op::GlslFract, Op::GlslFloor},
                                          {Op::GlslPow, Op::GlslFMax}};

struct Change {
  size_t word;
  Op from, to;
};

std::vector<Change> possible_changes(std::span<const u32> words) {
  const spirv::Binary binary(words);
  std::vector<Change> changes;
  for (const spirv::Instruction& inst : binary.instructions()) {
    const bool is_extended =
        inst.op == Op::ExtInst && binary.definition(inst[0], inst).string(0) == "GLSL.std.450";
    const Op op = is_extended ? find_op(OpOrigin::Glsl, inst[1]).value_or(Op::Nop) : inst.op;
    const auto* change = std::ranges::find(kChanges, op, &std::pair<Op, Op>::first);
    const auto first_operand = static_cast<size_t>(inst.operands.data() - words.data());
    if (change != std::end(kChanges))
      changes.push_back({is_extended ? first_operand + 1 : first_operand - 3, op, change->second});
  }
  return changes;
}

}  // namespace

int run_mutants(u32 count, std::span<const std::string> paths) {
  u32 made = 0, caught = 0;
  for (u32 i = 0; i < count; ++i) {
    const std::string& path = paths[i * paths.size() / count];
    std::vector<u32> words = spirv::words_from_bytes(read_file(path).bytes);
    const std::vector<Change> changes = possible_changes(words);
    if (changes.empty()) continue;
    const Change change = changes[compare::Random(hash_mix(i, words.size())).below(changes.size())];
    const driver::Runnable original = driver::read_runnables(path, words)[0];
    words[change.word] = (words[change.word] & ~0xFFFFU) | traits(change.to).number;
    const driver::Runnable mutant = driver::read_runnables(path, words)[0];
    try {
      const compare::Verdict verdict = compare::compare(original.stage(), mutant.stage(), {});
      ++made;
      caught += verdict.difference ? 1 : 0;
      if (verdict.difference) continue;
      std::puts(formatted("MISSED {}: {} to {} at word {}; {} runs counted and reached {:.0f}%",
                          path, grammar_of(change.from).name(), grammar_of(change.to).name(),
                          change.word, verdict.counted, verdict.reached[0] * 100)
                    .c_str());
    } catch (const jobs::Refusal& refusal) {
      std::puts(formatted("SKIPPED {}: {}", path, refusal.message).c_str());
    }
  }
  std::puts(formatted("mutants: {} of {} caught", caught, made).c_str());
  return made != 0 && caught * 10 >= made * 9 ? 0 : 1;
}

}  // namespace shale::test
