#pragma once

#include <array>
#include <initializer_list>
#include <span>

#include "ir/builder.h"

// The notation for peephole rules, and their matcher. The rules themselves are in rule_table.cpp.
// `{{ISub, {IAdd, x, y}, y}, x}` rewrites `(x + y) - y` to `x`. In a pattern, `x` and `y` match any
// value, `k` and `m` any constant, and `c` a condition.
namespace shale::ir::rules {

enum class Kind : u8 {
  Operation,
  Any,
  Condition,  // a bool with as many components as the result
  Constant,
  Number,  // this number in every component; -1 is also all ones, and true
  MinusZero,
};

struct Node {
  Kind kind = Kind::Any;
  u8 detail = 0;  // an operation's operand count, or a pattern variable's number
  Op op = Op::Nop;
  std::int16_t number = 0;
};

constexpr u32 kVariables = 5;
constexpr Node x{Kind::Any, 0}, y{Kind::Any, 1}, c{Kind::Condition, 2};
constexpr Node k{Kind::Constant, 3}, m{Kind::Constant, 4}, kMinusZero{Kind::MinusZero};

// An expression in prefix order.
struct Tree {
  constexpr Tree(Node leaf) { add(leaf); }
  constexpr Tree(int number) { add({Kind::Number, 0, Op::Nop, static_cast<std::int16_t>(number)}); }
  constexpr Tree(Op op, const Tree& a) { add(op, {a}); }
  constexpr Tree(Op op, const Tree& a, const Tree& b) { add(op, {a, b}); }
  constexpr Tree(Op op, const Tree& a, const Tree& b, const Tree& third) { add(op, {a, b, third}); }

  std::array<Node, 7> nodes{};
  u8 size = 0;

 private:
  constexpr void add(Node node) { nodes[size++] = node; }
  constexpr void add(Op op, std::initializer_list<Tree> operands) {
    add({Kind::Operation, static_cast<u8>(operands.size()), op});
    for (const Tree& operand : operands) {
      for (u8 i = 0; i < operand.size; ++i) add(operand.nodes[i]);
    }
  }
};

enum class When : u8 {
  Always,
  FastMath,     // fast math is on, and no matched instruction is precise
  ShiftsFit,    // k + m is less than the type's width in bits
  ProductFits,  // k * m does not overflow
};

// Gives the node after the subexpression that starts at `node`.
constexpr const Node* after(const Node* node) {
  for (int open = 1; open != 0; ++node)
    open += (node->kind == Kind::Operation ? node->detail : 0) - 1;
  return node;
}

// A summary describes an operand in 32 bits: the operation that produces it or its ConstantClass
// bits, and two flags. Comparing summaries rejects most rules without matching them.
namespace summary {
constexpr u32 kProducer = 0xFFFF, kClassShift = 16;
constexpr u32 kTakesGlobal = 1 << 24;  // one of its producer's first two operands is a global
constexpr u32 kRepeated = 1 << 25;     // the first two operands are the same

constexpr u32 of(const Node* node) {
  const auto constant = [](u32 constant_classes) { return constant_classes << kClassShift; };
  switch (node->kind) {
    case Kind::Operation:
      return raw(node->op) | (node[1].kind >= Kind::Constant ||
                                      (node->detail > 1 && after(node + 1)->kind >= Kind::Constant)
                                  ? kTakesGlobal
                                  : 0);
    case Kind::Number:
      return constant(node->number == 0    ? ConstantClass::kZero
                      : node->number == 1  ? ConstantClass::kOne
                      : node->number == -1 ? ConstantClass::kMinusOne
                                           : ConstantClass::kAny);
    case Kind::MinusZero: return constant(ConstantClass::kOtherFloat);
    case Kind::Constant: return constant(ConstantClass::kAny);
    default: return 0;
  }
}

// Gives the summaries that a pattern requires of its first two operands, the first in the low half.
constexpr u64 of_operands(const Node* root) {
  const Node* second = after(root + 1);
  if (root->detail == 1) return of(root + 1);
  const bool repeats =
      root[1].kind == Kind::Any && second->kind == Kind::Any && root[1].detail == second->detail;
  return pair_key(of(second), of(root + 1) | (repeats ? kRepeated : 0));
}

// Gives the summary bits to compare: the required flags, and the whole producer field if it is set.
constexpr u64 mask_of(u64 needed) {
  constexpr u64 kFirst = kProducer, kSecond = kFirst << 32;
  return needed | ((needed & kFirst) != 0 ? kFirst : 0) | ((needed & kSecond) != 0 ? kSecond : 0);
}
}  // namespace summary

struct Rule {
  // Whether the rule can match an instruction whose first two operands have these summaries.
  constexpr bool may_match(u64 summaries) const { return (summaries & mask) == needed; }

  Tree from, to;
  When when = When::Always;
  u64 needed = summary::of_operands(from.nodes.data()), mask = summary::mask_of(needed);
};

// The rules for one operation are adjacent in the table.
std::span<const Rule> all();
std::span<const Rule> rooted_at(Op op);

// Rewrites an instruction by the first of `rules` that matches, or gives none. The rules must all
// be for the instruction's operation.
Value apply(std::span<const Rule> rules, Builder& builder, TypeId type, Values operands, u16 flags);

}  // namespace shale::ir::rules
