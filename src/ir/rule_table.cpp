// The peephole rules, one a line: the pattern, its replacement, and the condition under which that
// is valid. rules.h explains the notation. The operands of a commutative operation match in either
// order. tests/rules_test.cpp evaluates both sides of every rule.
#include <array>
#include <span>

#include "ir/rules.h"

namespace shale::ir::rules {
namespace {

using enum Op;
using enum When;

constexpr Rule kRules[] = {
    {{IAdd, x, 0}, x},
    {{IAdd, {IAdd, x, k}, m}, {IAdd, x, {IAdd, k, m}}},
    {{IAdd, {ISub, x, k}, m}, {IAdd, x, {ISub, m, k}}},
    {{IAdd, {ISub, k, x}, m}, {ISub, {IAdd, k, m}, x}},
    {{IAdd, {ISub, x, y}, y}, x},
    // Moves a constant addend outwards, so that the indices in unrolled nested loops share one
    // base.
    {{IAdd, {IAdd, x, k}, y}, {IAdd, {IAdd, x, y}, k}},
    {{IAdd, x, {SNegate, y}}, {ISub, x, y}},
    {{ISub, x, 0}, x},
    {{ISub, x, x}, 0},
    {{ISub, 0, x}, {SNegate, x}},
    {{ISub, {IAdd, x, y}, y}, x},
    {{ISub, {IAdd, x, k}, m}, {IAdd, x, {ISub, k, m}}},
    {{ISub, {ISub, x, k}, m}, {ISub, x, {IAdd, k, m}}},
    {{ISub, x, {ISub, x, y}}, y},
    {{ISub, x, {SNegate, y}}, {IAdd, x, y}},
    {{SNegate, {SNegate, x}}, x},
    {{SNegate, {ISub, x, y}}, {ISub, y, x}},
    {{IMul, x, 0}, 0},
    {{IMul, x, 1}, x},
    {{IMul, x, -1}, {SNegate, x}},
    {{IMul, {IMul, x, k}, m}, {IMul, x, {IMul, k, m}}},
    {{IMul, {IAdd, x, k}, m}, {IAdd, {IMul, x, m}, {IMul, k, m}}},
    {{UDiv, x, 1}, x},
    {{UDiv, {UDiv, x, k}, m}, {UDiv, x, {IMul, k, m}}, ProductFits},
    {{SDiv, x, 1}, x},
    {{UMod, x, 1}, 0},
    {{UMod, {UMod, x, y}, y}, {UMod, x, y}},

    {{BitwiseAnd, x, 0}, 0},
    {{BitwiseAnd, x, -1}, x},
    {{BitwiseAnd, x, x}, x},
    {{BitwiseAnd, {BitwiseAnd, x, k}, m}, {BitwiseAnd, x, {BitwiseAnd, k, m}}},
    {{BitwiseAnd, {BitwiseOr, x, y}, x}, x},
    {{BitwiseOr, x, 0}, x},
    {{BitwiseOr, x, -1}, -1},
    {{BitwiseOr, x, x}, x},
    {{BitwiseOr, {BitwiseOr, x, k}, m}, {BitwiseOr, x, {BitwiseOr, k, m}}},
    {{BitwiseOr, {BitwiseAnd, x, y}, x}, x},
    {{BitwiseXor, x, 0}, x},
    {{BitwiseXor, x, -1}, {Not, x}},
    {{BitwiseXor, x, x}, 0},
    {{BitwiseXor, {BitwiseXor, x, y}, y}, x},
    {{BitwiseXor, {BitwiseXor, x, k}, m}, {BitwiseXor, x, {BitwiseXor, k, m}}},
    {{Not, {Not, x}}, x},
    {{ShiftLeftLogical, x, 0}, x},
    {{ShiftLeftLogical, {ShiftLeftLogical, x, k}, m},
     {ShiftLeftLogical, x, {IAdd, k, m}},
     ShiftsFit},
    {{ShiftRightLogical, x, 0}, x},
    {{ShiftRightLogical, {ShiftRightLogical, x, k}, m},
     {ShiftRightLogical, x, {IAdd, k, m}},
     ShiftsFit},
    {{ShiftRightArithmetic, x, 0}, x},
    {{ShiftRightArithmetic, {ShiftRightArithmetic, x, k}, m},
     {ShiftRightArithmetic, x, {IAdd, k, m}},
     ShiftsFit},

    {{GlslSMin, x, x}, x},
    {{GlslSMax, x, x}, x},
    {{GlslUMin, x, x}, x},
    {{GlslUMin, x, 0}, 0},
    {{GlslUMax, x, x}, x},
    {{GlslUMax, x, 0}, x},

    {{IEqual, x, x}, -1},
    {{IEqual, {Select, c, 1, 0}, 0}, {LogicalNot, c}},
    {{IEqual, {Select, c, 1, 0}, 1}, c},
    {{IEqual, {IAdd, x, k}, m}, {IEqual, x, {ISub, m, k}}},
    {{INotEqual, x, x}, 0},
    {{INotEqual, {Select, c, 1, 0}, 0}, c},
    {{INotEqual, {IAdd, x, k}, m}, {INotEqual, x, {ISub, m, k}}},
    {{ULessThan, x, x}, 0},
    {{ULessThan, x, 0}, 0},
    {{ULessThanEqual, x, x}, -1},
    {{ULessThanEqual, 0, x}, -1},
    {{UGreaterThan, x, x}, 0},
    {{UGreaterThan, 0, x}, 0},
    {{UGreaterThanEqual, x, x}, -1},
    {{UGreaterThanEqual, x, 0}, -1},
    {{SLessThan, x, x}, 0},
    {{SLessThanEqual, x, x}, -1},
    {{SGreaterThan, x, x}, 0},
    {{SGreaterThanEqual, x, x}, -1},

    {{LogicalAnd, x, 0}, 0},
    {{LogicalAnd, x, -1}, x},
    {{LogicalAnd, x, x}, x},
    {{LogicalAnd, x, {LogicalNot, x}}, 0},
    {{LogicalAnd, {LogicalAnd, x, y}, x}, {LogicalAnd, x, y}},
    {{LogicalOr, x, 0}, x},
    {{LogicalOr, x, -1}, -1},
    {{LogicalOr, x, x}, x},
    {{LogicalOr, x, {LogicalNot, x}}, -1},
    {{LogicalOr, {LogicalOr, x, y}, x}, {LogicalOr, x, y}},
    {{LogicalEqual, x, -1}, x},
    {{LogicalEqual, x, 0}, {LogicalNot, x}},
    {{LogicalNotEqual, x, 0}, x},
    {{LogicalNotEqual, x, -1}, {LogicalNot, x}},
    {{LogicalNot, {LogicalNot, x}}, x},
    {{LogicalNot, {IEqual, x, y}}, {INotEqual, x, y}},
    {{LogicalNot, {INotEqual, x, y}}, {IEqual, x, y}},
    {{LogicalNot, {ULessThan, x, y}}, {UGreaterThanEqual, x, y}},
    {{LogicalNot, {ULessThanEqual, x, y}}, {UGreaterThan, x, y}},
    {{LogicalNot, {UGreaterThan, x, y}}, {ULessThanEqual, x, y}},
    {{LogicalNot, {UGreaterThanEqual, x, y}}, {ULessThan, x, y}},
    {{LogicalNot, {SLessThan, x, y}}, {SGreaterThanEqual, x, y}},
    {{LogicalNot, {SLessThanEqual, x, y}}, {SGreaterThan, x, y}},
    {{LogicalNot, {SGreaterThan, x, y}}, {SLessThanEqual, x, y}},
    {{LogicalNot, {SGreaterThanEqual, x, y}}, {SLessThan, x, y}},
    {{LogicalNot, {FOrdEqual, x, y}}, {FUnordNotEqual, x, y}},
    {{LogicalNot, {FUnordNotEqual, x, y}}, {FOrdEqual, x, y}},

    {{FNegate, {FNegate, x}}, x},
    {{FAdd, x, kMinusZero}, x},
    {{FAdd, x, {FNegate, y}}, {FSub, x, y}},
    {{FAdd, x, 0}, x, FastMath},
    {{FAdd, {FAdd, x, k}, m}, {FAdd, x, {FAdd, k, m}}, FastMath},
    {{FAdd, {FSub, x, k}, m}, {FAdd, x, {FSub, m, k}}, FastMath},
    {{FAdd, {FSub, x, y}, y}, x, FastMath},
    {{FAdd, {FMul, x, k}, {FMul, x, m}}, {FMul, x, {FAdd, k, m}}, FastMath},
    {{FSub, x, 0}, x},
    {{FSub, x, {FNegate, y}}, {FAdd, x, y}},
    {{FSub, 0, x}, {FNegate, x}, FastMath},
    {{FSub, x, x}, 0, FastMath},
    {{FSub, {FAdd, x, y}, y}, x, FastMath},
    {{FSub, {FAdd, x, k}, m}, {FAdd, x, {FSub, k, m}}, FastMath},
    {{FMul, x, 1}, x},
    {{FMul, x, -1}, {FNegate, x}},
    {{FMul, {FNegate, x}, k}, {FMul, x, {FNegate, k}}},
    {{FMul, {FNegate, x}, {FNegate, y}}, {FMul, x, y}},
    {{FMul, x, 0}, 0, FastMath},
    {{FMul, {FMul, x, k}, m}, {FMul, x, {FMul, k, m}}, FastMath},
    {{FMul, {GlslSqrt, x}, {GlslSqrt, x}}, x, FastMath},
    {{FDiv, x, 1}, x},
    {{FDiv, x, x}, 1, FastMath},
    {{FDiv, x, k}, {FMul, x, {FDiv, 1, k}}, FastMath},
    {{FDiv, x, {GlslSqrt, y}}, {FMul, x, {GlslInverseSqrt, y}}, FastMath},
    {{FUnordNotEqual, {Select, c, 1, 0}, 0}, c},
    {{FOrdNotEqual, {Select, c, 1, 0}, 0}, c},
    {{GlslFAbs, {GlslFAbs, x}}, {GlslFAbs, x}},
    {{GlslFAbs, {FNegate, x}}, {GlslFAbs, x}},
    {{GlslFloor, {GlslFloor, x}}, {GlslFloor, x}},
    {{GlslFClamp, {GlslFClamp, x, 0, 1}, 0, 1}, {GlslFClamp, x, 0, 1}},
    {{GlslPow, x, 1}, x, FastMath},
    {{GlslPow, x, 2}, {FMul, x, x}, FastMath},
    {{GlslPow, 2, x}, {GlslExp2, x}, FastMath},
    {{GlslExp2, {GlslLog2, x}}, x, FastMath},
    {{GlslLog2, {GlslExp2, x}}, x, FastMath},
    {{GlslFMix, x, y, 0}, x, FastMath},
    {{GlslFMix, x, y, 1}, y, FastMath},
    {{GlslFMix, x, x, y}, x, FastMath},
};

struct Range {
  u8 first = 0, count = 0;
};
static_assert(std::size(kRules) <= 0xFF);

// By operation: where its rules are in the table.
constexpr auto kRanges = [] {
  std::array<Range, kOpCount> ranges{};
  for (size_t i = std::size(kRules); i-- != 0;) {
    Range& range = ranges[raw(kRules[i].from.nodes[0].op)];
    range.first = static_cast<u8>(i);
    ++range.count;
  }
  return ranges;
}();

}  // namespace

std::span<const Rule> all() { return kRules; }

std::span<const Rule> rooted_at(Op op) {
  return {kRules + kRanges[raw(op)].first, kRanges[raw(op)].count};
}

}  // namespace shale::ir::rules

constexpr std::array<shale::ir::Trigger, shale::kOpCount> shale::ir::kTriggers = [] {
  using enum Op;
  std::array<Trigger, kOpCount> triggers{};
  for (const rules::Rule& rule : rules::kRules) {
    Trigger& trigger = triggers[raw(rule.from.nodes[0].op)];
    const bool has_producer =
        (rule.needed & pair_key(rules::summary::kProducer, rules::summary::kProducer)) != 0;
    for (const u64 summary_bits : {rule.needed, rule.needed >> 32}) {
      const Op producer{static_cast<u16>(summary_bits & rules::summary::kProducer)};
      if (producer != Nop) trigger.producers |= Trigger::bit_of(producer);
      if (!has_producer)
        trigger.constant_classes |= static_cast<u8>(summary_bits >> rules::summary::kClassShift);
    }
  }
  // The simplifications that are written as code, in simplify*.cpp, need triggers too.
  triggers[raw(FMul)].producers |= Trigger::bit_of(CompositeConstruct);
  for (const Op producer : {CompositeConstruct, CompositeInsert, VectorShuffle, Load})
    triggers[raw(CompositeExtract)].producers |= Trigger::bit_of(producer);
  for (const Op op : {VectorTimesScalar, VectorExtractDynamic})
    triggers[raw(op)].constant_classes = ConstantClass::kAny;
  return triggers;
}();
