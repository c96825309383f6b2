#pragma once

#include <array>
#include <span>

#include "ir/builder.h"

// Peephole rules as data. The rules themselves are in rule_table.cpp.
namespace shale::ir::rules {

enum class Kind : u8 {
  Operation,
  Any,
  Condition,  // bools in the shape of the result
  Constant,
  Number,  // in every component; -1 is all ones, or true
  MinusZero,
};

struct Node {
  Kind kind = Kind::Any;
  u8 detail = 0;  // how many operands, or which variable
  Op op = Op::Nop;
  std::int16_t number = 0;
};

constexpr u32 kVariables = 5;
constexpr Node x{Kind::Any, 0}, y{Kind::Any, 1}, c{Kind::Condition, 2};
constexpr Node k{Kind::Constant, 3}, m{Kind::Constant, 4}, kMinusZero{Kind::MinusZero};

// An expression, each operation before its operands.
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
  FastMath,     // and nothing matched is precise
  ShiftsFit,    // k + m is less than the width
  ProductFits,  // k * m does not overflow
};

// What an operand must be made by: an operation, Constant for a constant, or Nop for anything.
constexpr Op maker_of(const Node& node) {
  return node.kind == Kind::Operation  ? node.op
         : node.kind >= Kind::Constant ? Op::Constant
                                       : Op::Nop;
}

// The node after the expression that starts at `node`.
constexpr const Node* after(const Node* node) {
  for (int open = 1; open != 0; ++node)
    open += (node->kind == Kind::Operation ? node->detail : 0) - 1;
  return node;
}

struct Rule {
  // Turns away most instructions by what their first two operands are made by.
  constexpr bool may_match(Op first, Op second) const {
    return (first_maker == Op::Nop || first_maker == first) &&
           (second_maker == Op::Nop || second_maker == second);
  }

  Tree from, to;
  When when = When::Always;
  Op first_maker = maker_of(from.nodes[1]), second_maker = maker_of(*after(&from.nodes[1]));
};

// Those for one operation stand together.
std::span<const Rule> all();
std::span<const Rule> rooted_at(Op op);

// What the first of `rules` to apply makes of the instruction, or none. They must be for its
// operation.
Value apply(std::span<const Rule> rules, Builder& builder, TypeId type, Values operands, u16 flags);

}  // namespace shale::ir::rules
