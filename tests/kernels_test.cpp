// The executor's vectorized kernels must give the evaluator's bits.
#include "eval/kernels.h"

#include <gtest/gtest.h>

#include <cmath>

#include "compare/values.h"

namespace shale::eval {
namespace {

u32 operand_count(Op op) { return grammar_of(op).operand_count() - 2; }

TEST(Kernels, GiveWhatTheEvaluatorGivesOnEveryOrdinaryLane) {
  using enum Scalar;
  compare::ValueSource values(1, {});
  u32 kernels = 0;
  for (u32 number = 0; number < kOpCount; ++number) {
    const auto op = static_cast<Op>(number);
    for (const auto& [from, to] : {std::pair(U32, U32),
                                   {I32, I32},
                                   {F32, F32},
                                   {F16, F16},
                                   {F16, F32},
                                   {F32, F16},
                                   {U8, U32},
                                   {F32, I32},
                                   {I32, F32},
                                   {F32, Bool},
                                   {I32, Bool},
                                   {Bool, Bool}}) {
      const Kernel kernel = find_kernel(op, from, to);
      const std::string_view name = grammar_of(op).name();
      const bool compares = name.find("Equal") != std::string_view::npos ||
                            name.find("Than") != std::string_view::npos;
      const bool is_well_typed =
          name.starts_with("Logical") || op == Op::Select ? from == Bool
          : name.starts_with("Convert") ? is_float(from) != is_float(to) && to != Bool
          : name.ends_with("Convert")   ? from != to && is_float(from) == (op == Op::FConvert) &&
                                            is_float(from) == is_float(to)
                                      : from != Bool && to == (compares ? Bool : from);
      if (kernel == nullptr || !is_well_typed) continue;
      ++kernels;
      for (u32 round = 0; round < 20000; ++round) {
        const compare::Style style = values.any_style();
        std::array<u32, 3> in{};
        for (u32& bits : in)
          bits = static_cast<u32>(round % 2 == 0 ? truncate_bits(values.random.next(), from)
                                                 : values.value(from, style, false));
        u32 fast = 0;
        if (!kernel(&fast, in.data(), &in[1], &in[2], 1)) continue;
        const Lane operands[] = {{from, in[0]}, {from, in[1]}, {from, in[2]}};
        Lane slow{to};
        ASSERT_EQ(evaluate_lane(op, {operands, operand_count(op)}, slow), Status::Defined)
            << name << ' ' << in[0] << ' ' << in[1];
        ASSERT_EQ(fast, slow.bits) << name << ' ' << in[0] << ' ' << in[1] << ' ' << in[2];
      }
    }
  }
  EXPECT_GT(kernels, 80U);
}

TEST(NarrowFloat, RoundsAsItIsToldAndSaturates) {
  using enum spv::FPRoundingMode;
  EXPECT_EQ(narrow_float(2051, Scalar::F16, RTE, false), encode_float(2052, Scalar::F16));
  EXPECT_EQ(narrow_float(-2051, Scalar::F16, RTZ, false), encode_float(-2050, Scalar::F16));
  EXPECT_EQ(narrow_float(2048.5, Scalar::F16, RTP, false), encode_float(2050, Scalar::F16));
  EXPECT_EQ(narrow_float(-2048.5, Scalar::F16, RTN, false), encode_float(-2050, Scalar::F16));
  EXPECT_EQ(narrow_float(1e9, Scalar::F16, RTZ, false), encode_float(65504, Scalar::F16));
  EXPECT_EQ(narrow_float(-1e9, Scalar::E4M3, RTE, true), encode_float(-448, Scalar::E4M3));
  EXPECT_EQ(narrow_float(HUGE_VAL, Scalar::E5M2, RTE, true), encode_float(57344, Scalar::E5M2));
}

TEST(IntegerDots, TakeSignsAndSaturate) {
  const auto dot = [](Op op, std::vector<Numbers> operands) {
    Numbers result{Scalar::I32, 1, 1, {}};
    evaluate(op, operands, result);
    return sign_extend(result.bits[0], Scalar::I32);
  };
  const Numbers packed{Scalar::U32, 1, 1, {0x02FF}},
      nearly_most{Scalar::I32, 1, 1, {INT32_MAX - 2}};
  EXPECT_EQ(dot(Op::SDot, {packed, packed}), 5);
  EXPECT_EQ(dot(Op::UDot, {packed, packed}), 255 * 255 + 4);
  EXPECT_EQ(dot(Op::SUDot, {packed, packed}), -255 + 4);
  EXPECT_EQ(dot(Op::SDotAccSat, {packed, packed, nearly_most}), INT32_MAX);
}

}  // namespace
}  // namespace shale::eval
