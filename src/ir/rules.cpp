// Matches a rule against an instruction and the producers of its operands, and builds the
// replacement.
#include "ir/rules.h"

#include <algorithm>
#include <bit>
#include <optional>

#include "base/attributes.h"
#include "ir/properties.h"

namespace shale::ir::rules {
namespace {

class Rewrite {
 public:
  Rewrite(Builder& builder, TypeId type, u16 flags)
      : builder_(builder), module_(builder.module()), type_(type), found_{{}, flags} {}

  bool match_operands(const Node* node, Values operands) {
    if (operands.size() != node->detail) return false;
    const Found before = found_;
    if (match_in_order(node, operands)) return true;
    if (!is_commutative(node->op)) return false;
    found_ = before;
    return match_in_order(node, {operands[1], operands[0]});
  }

  // The matcher does not backtrack into an inner commutative operation. If the match fails after
  // meeting one, it is tried again with the inner operands swapped.
  bool match_root(const Node* node, Values operands) {
    const Found before = found_;
    if (match_operands(node, operands)) return true;
    found_ = before;
    swaps_inner_ = true;
    return met_choice_ && match_operands(node, operands);
  }

  bool holds(When when) const {
    if (when == When::Always) return true;
    if (when == When::FastMath) return (found_.flags & flag::kPrecise) == 0;
    const Value first = found_.variables[k.detail], second = found_.variables[m.detail];
    const std::optional<u64> a = splat_bits(module_, first), b = splat_bits(module_, second);
    if (!a || !b || module_[first].type != module_[second].type) return false;
    const Scalar scalar = module_.types[type_].scalar;
    if (when == When::ShiftsFit) return std::max(*a, *b) < 64 && *a + *b < bit_width(scalar);
    return *a != 0 && *b != 0 && *a <= truncate_bits(~u64{0}, scalar) / *b;
  }

  Value build_root(const Node* node) {
    const Value value = build(node, type_, type_);
    return builder_.type_of(value) == type_ ? value : builder_.emit(Op::Bitcast, type_, {value});
  }

 private:
  struct Found {
    std::array<Value, kVariables> variables;
    u16 flags;  // relaxed if all matched instructions are, and precise if any is
  };

  bool match_in_order(const Node* node, Values operands) {
    ++node;
    for (const Value operand : operands) {
      if (!match(node, operand)) return false;
      node = after(node);
    }
    return true;
  }

  bool match(const Node* node, Value value) {
    switch (node->kind) {
      case Kind::Operation:
        return value.is_local() && match_inner(node, builder_.function()[value]);
      case Kind::Number:
      case Kind::MinusZero: return is_number(*node, value);
      case Kind::Constant:
        if (!module_.is_constant(value)) return false;
        break;
      case Kind::Condition:
        if (module_.types[builder_.type_of(value)].count != module_.types[type_].count)
          return false;
        break;
      case Kind::Any: break;
    }
    Value& bound = found_.variables[node->detail];
    return bound ? bound == value : bool(bound = value);
  }

  bool match_inner(const Node* node, const Inst& inst) {
    if (inst.op != node->op || inst.has(flag::kDecorated)) return false;
    found_.flags = (found_.flags & inst.flags & flag::kRelaxed) |
                   ((found_.flags | inst.flags) & flag::kPrecise);
    if (!is_commutative(inst.op)) return match_operands(node, inst.operands());
    met_choice_ = true;
    return swaps_inner_ ? match_operands(node, {inst[1], inst[0]})
                        : match_operands(node, inst.operands());
  }

  bool is_number(const Node& node, Value value) const {
    const std::optional<u64> bits = splat_bits(module_, value);
    if (!bits) return false;
    const Scalar scalar = module_.types[module_[value].type].scalar;
    if (!is_float(scalar)) return *bits == truncate_bits(static_cast<u64>(node.number), scalar);
    return *bits == encode_float(node.kind == Kind::MinusZero ? -0.0 : node.number, scalar);
  }

  // An inner operation gets the type of its first operand that is not a number. A number gets the
  // type `around`, which is that of the whole result.
  Value build(const Node* node, TypeId around, TypeId type = TypeId::None) {
    if (node->kind == Kind::Number) return module_.number(around, node->number);
    if (node->kind != Kind::Operation) return found_.variables[node->detail];
    ValueVector operands;
    for (const Node* operand = node + 1; operand != after(node); operand = after(operand)) {
      operands.push_back(build(operand, around));
      if (type == TypeId::None && operand->kind != Kind::Number)
        type = builder_.type_of(operands.back());
    }
    return builder_.emit(node->op, type, operands, found_.flags);
  }

  Builder& builder_;
  Module& module_;
  TypeId type_;
  Found found_;
  bool met_choice_ = false, swaps_inner_ = false;
};

u32 summary_of(const Builder& builder, Value value) {
  if (!value.is_local())
    return u32{builder.module().constant_classes(value)} << summary::kClassShift;
  const Inst& producer = builder.function()[value];
  const bool takes_global =
      producer.count != 0 &&
      (producer[0].is_global() || producer[producer.count > 1 ? 1 : 0].is_global());
  return raw(producer.op) | (takes_global ? summary::kTakesGlobal : 0);
}

SHALE_NOINLINE Value try_rule(const Rule& rule, Builder& builder, TypeId type, Values operands,
                              u16 flags) {
  if (rule.when == When::FastMath && !builder.settings().fast_math) return {};
  Rewrite rewrite(builder, type, flags);
  const bool applies =
      rewrite.match_root(rule.from.nodes.data(), operands) && rewrite.holds(rule.when);
  return applies ? rewrite.build_root(rule.to.nodes.data()) : Value();
}

}  // namespace

Value apply(std::span<const Rule> rules, Builder& builder, TypeId type, Values operands,
            u16 flags) {
  const Value first = operands[0], second = operands[operands.size() > 1 ? 1 : 0];
  if (first.is_literal() || second.is_literal()) return {};
  const u64 summaries = pair_key(summary_of(builder, second), summary_of(builder, first)) |
                        (first == second ? summary::kRepeated : 0);
  const u64 swapped =
      is_commutative(rules[0].from.nodes[0].op) ? std::rotl(summaries, 32) : summaries;
  for (const Rule& rule : rules) {
    if (!rule.may_match(summaries) && !rule.may_match(swapped)) continue;
    if (const Value simpler = try_rule(rule, builder, type, operands, flags)) return simpler;
  }
  return {};
}

}  // namespace shale::ir::rules
