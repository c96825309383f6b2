// Both sides of each peephole rule are evaluated on edge values of every type it takes.
#include "ir/rules.h"

#include <cmath>
#include <random>

#include "ir/fold.h"
#include "ir/properties.h"
#include "support/expectations.h"

namespace shale::test {
namespace {

using namespace ir;
using rules::Kind;
using rules::Node;
using rules::Rule;
using rules::When;

bool gives_bools(Op op) {
  return op >= Op::LogicalEqual && op <= Op::FUnordGreaterThanEqual && op != Op::Select;
}

std::vector<Scalar> scalars_for(const Rule& rule) {
  bool is_logical = true, is_unsigned = false;
  for (const Node& node : std::span(rule.from.nodes).first(rule.from.size)) {
    if (node.kind != Kind::Operation) continue;
    const std::string_view name = grammar_of(node.op).name();
    const bool is_integer_extended =
        node.op >= Op::GlslUMin && node.op <= Op::GlslSMax && name.find("FMax") == name.npos;
    if (name.starts_with('F') || (traits(node.op).origin == OpOrigin::Glsl && !is_integer_extended))
      return {Scalar::F16, Scalar::F32, Scalar::F64};
    is_logical = is_logical && name.starts_with("Logical");
    is_unsigned = is_unsigned || node.op == Op::UDiv || node.op == Op::UMod;
  }
  if (is_logical) return {Scalar::Bool};
  if (is_unsigned) return {Scalar::U8, Scalar::U32, Scalar::U64};
  return {Scalar::U8, Scalar::I16, Scalar::I32, Scalar::U32, Scalar::I64};
}

class Trial {
 public:
  Trial(const Rule& rule, TypeId type, std::mt19937& random, bool fast_math)
      : rule_(rule),
        type_(type),
        random_(random),
        builder_(module, function_, settings(fast_math)) {
    const TypeId bools = module.types.with_scalar(type, Scalar::Bool);
    for (const TypeId each : {type, type, bools}) {
      variables_.push_back(builder_.emit(Op::FunctionParameter, each, {}));
      arguments_.push_back(pick(each, false));
    }
    variables_.append({{pick(type, true), pick(type, true)}});
  }

  // Gives an instance of the rule's pattern, and its rewritten form or none.
  std::pair<Value, Value> rewrite(u16 flags) {
    const Value original = build(rule_.from.nodes.data(), flags);
    const Inst inst = function_[original];
    return {original, rules::apply({&rule_, 1}, builder_, inst.type, inst.operands(), flags)};
  }

  // Gives none if the result is undefined.
  Value evaluate(Value value) {
    if (!value.is_local()) return value;
    const Inst& inst = function_[value];
    if (inst.op == Op::FunctionParameter) return arguments_[value.index()];
    ValueVector operands;
    for (const Value operand : inst.operands()) operands.push_back(evaluate(operand));
    if (!std::ranges::all_of(operands, [](Value operand) { return bool(operand); })) return {};
    return fold_constants(
        module, inst.op, inst.type, operands,
        module.types[type_].has(holds::kAnyInteger) ? Folding::Exact : Folding::Default);
  }

  bool agree(Value a, Value b) const {
    if (!b || module[a].type != module[b].type) return false;
    if (module[a].kind == GlobalKind::Composite)
      return std::ranges::equal(module[a].operands(), module[b].operands(),
                                [&](Value x, Value y) { return agree(x, y); });
    const Scalar scalar = module.types[module[a].type].scalar;
    if (a == b || !is_float(scalar)) return a == b;
    const double x = decode_float(module[a].bits, scalar), y = decode_float(module[b].bits, scalar);
    return rule_.when == When::FastMath ? std::abs(x - y) < 0.01 * (1 + std::abs(x))
                                        : std::isnan(x) && std::isnan(y);
  }

  Module module;

 private:
  static Builder::Settings settings(bool fast_math) {
    Builder::Settings result(Builder::Mode::AsWritten);
    result.fast_math = fast_math;
    return result;
  }

  u64 pick_bits(Scalar scalar) {
    if (!is_float(scalar)) {
      const u64 top = u64{1} << (bit_width(scalar) - 1);
      const u64 edges[] = {
          0, 1, 2, 3, 5, 7, 31, top - 1, top, ~u64{0}, random_() * u64{0x100000001}};
      return edges[random_() % std::size(edges)];
    }
    const double edges[] = {0.5,  1,    1.25,  3,     0.3,  0.0,      -0.0,      -1,
                            -2.5, 1e-7, 1e-40, 60000, 3e38, INFINITY, -INFINITY, NAN};
    return encode_float(edges[random_() % (rule_.when == When::FastMath ? 5 : std::size(edges))],
                        scalar);
  }

  Value pick(TypeId id, bool may_be_even) {
    const Type type = module.types[id];
    if (type.is(TypeKind::Scalar)) return module.scalar(type.scalar, pick_bits(type.scalar));
    ValueVector parts(type.count, pick(type.element, false));
    for (Value& part : parts)
      part = may_be_even && rule_.when > When::FastMath ? part : pick(type.element, false);
    return module.composite(id, parts);
  }

  Value build(const Node* node, u16 flags) {
    if (node->kind == Kind::Number) return module.number(type_, node->number);
    if (node->kind == Kind::MinusZero) {
      const Scalar scalar = module.types[type_].scalar;
      return builder_.splat(type_, module.scalar(scalar, encode_float(-0.0, scalar)));
    }
    if (node->kind != Kind::Operation) return variables_[node->detail];
    ValueVector operands;
    for (const Node* operand = node + 1; operand != rules::after(node);
         operand = rules::after(operand))
      operands.push_back(build(operand, flags));
    if (is_commutative(node->op) && random_() % 2 == 0) std::swap(operands[0], operands[1]);
    return builder_.emit(
        node->op, gives_bools(node->op) ? module.types.with_scalar(type_, Scalar::Bool) : type_,
        operands, flags);
  }

  const Rule& rule_;
  TypeId type_;
  std::mt19937& random_;
  Function function_;
  Builder builder_;
  ValueVector variables_, arguments_;
};

void check(const Rule& rule, TypeId type) {
  constexpr u32 kTrials = 120;
  std::mt19937 random(raw(type));
  u32 compared = 0;
  for (u32 i = 0; i < kTrials; ++i) {
    Trial trial(rule, type, random, rule.when == When::FastMath);
    if (rule.when == When::FastMath) {
      ASSERT_FALSE(Trial(rule, type, random, false).rewrite(0).second) << "without -ffast-math";
      ASSERT_FALSE(trial.rewrite(flag::kPrecise).second) << "where it is precise";
    }
    const auto [original, rewritten] = trial.rewrite(0);
    ASSERT_TRUE(rewritten || rule.when > When::FastMath) << "it does not match its own pattern";
    const Value expected = trial.evaluate(original);
    if (!rewritten || !expected) continue;
    ASSERT_TRUE(trial.agree(expected, trial.evaluate(rewritten))) << "in trial " << i;
    ++compared;
  }
  EXPECT_GT(compared, 0);
}

TEST(Rules, KeepEveryValue) {
  u32 number = 0;
  for (const Rule& rule : rules::all()) {
    const Op op = rule.from.nodes[0].op;
    SCOPED_TRACE(formatted("rule {}, for {}", number++, grammar_of(op).name()));
    EXPECT_TRUE(&rule >= rules::rooted_at(op).data() && &rule <= &rules::rooted_at(op).back());
    for (const Scalar scalar : scalars_for(rule)) {
      SCOPED_TRACE(bit_width(scalar));
      for (const u32 size : {1U, 2U}) check(rule, numeric_type(scalar, size));
    }
  }
}

TEST(Rules, AWrongOneIsCaught) {
  const Rule loses_sign_of_zero{{Op::FAdd, rules::x, 0}, rules::x};
  std::mt19937 random(1);
  u32 wrong = 0;
  for (u32 i = 0; i < 100; ++i) {
    Trial trial(loses_sign_of_zero, kFloat, random, false);
    const auto [original, rewritten] = trial.rewrite(0);
    wrong += trial.agree(trial.evaluate(original), trial.evaluate(rewritten)) ? 0 : 1;
  }
  EXPECT_GT(wrong, 0);
}

}  // namespace
}  // namespace shale::test
