// The evaluator must give the same bits with every compiler, C library and processor, NaNs
// included. Each test hashes the results of some operations on seeded operands. Other tests show
// that the results are right; a hash may be replaced only when an operation is added or changed on
// purpose. This file needs only the compiler's core, so that every build can run it.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <limits>
#include <random>
#include <string_view>
#include <vector>

#include "eval/evaluate.h"
#include "eval/kernels.h"

namespace shale::eval {
namespace {

class EvaluatedBits : public testing::Test {
 protected:
  static constexpr Scalar kFloats[] = {Scalar::F16, Scalar::F32, Scalar::F64};
  static constexpr Scalar kIntegers[] = {Scalar::U8, Scalar::I16, Scalar::I32, Scalar::U32,
                                         Scalar::U64};
  static constexpr u32 kRounds = 200;

  static Numbers shape(Scalar scalar, u32 rows = 1, u32 columns = 1) {
    return {scalar, rows, columns, {}};
  }

  // The numbers of the operations depend on the installed SPIR-V headers, so this sorts them by
  // name.
  template <class Test>
  static std::vector<Op> ops_where(Test test) {
    std::vector<Op> ops;
    for (u32 number = 0; number < kOpCount; ++number) {
      if (test(static_cast<Op>(number))) ops.push_back(static_cast<Op>(number));
    }
    std::ranges::sort(ops, {}, [](Op op) { return grammar_of(op).name(); });
    return ops;
  }

  static std::vector<Op> component_wise_ops(Scalar operand) {
    return ops_where([&](Op op) {
      const Lane operands[] = {{operand, 1}, {operand, 1}, {operand, 1}, {operand, 1}};
      Lane result{operand};
      return !combines_components(op) &&
             evaluate_lane(op, operands, result) != Status::NotEvaluated;
    });
  }

  // The standard fixes the sequence of this engine, but not of its distributions.
  u64 any_value(Scalar scalar) {
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    constexpr double kEdges[] = {0, -0.0, 1, -1, 0.5, 2.5, -3, 1e30, kInfinity, -kInfinity};
    const u64 bits = random_(), kind = random_() % 6, ones = truncate_bits(~u64{0}, scalar);
    if (kind == 0) return bits & ones;
    if (!is_float(scalar))
      return (kind == 1   ? (ones >> bits % 2) - bits / 2 % 2
              : kind == 2 ? 0 - bits % 4
                          : bits % 40) &
             ones;
    if (kind == 1) return encode_float(kEdges[bits % std::size(kEdges)], scalar);
    // An infinity with more bits set is a NaN, quiet or signalling, of either sign.
    if (kind == 2 && bits % 3 == 0) return (encode_float(kInfinity, scalar) | bits) & ones;
    return encode_float(
        static_cast<double>(static_cast<i32>(bits)) * (kind == 3 ? 0x1p-31 : 0x1p-27), scalar);
  }

  void add(u64 bits) {
    hash_ = (hash_ ^ bits) * 0x9E3779B97F4A7C15;
    hash_ ^= hash_ >> 32;
  }

  void add_results(Op op, std::vector<Numbers> operands, Numbers result) {
    for (u32 round = 0; round < kRounds; ++round) {
      for (Numbers& operand : operands) {
        for (u32 i = 0; i < operand.size(); ++i) operand.bits[i] = any_value(operand.scalar);
      }
      const Status status = evaluate(op, operands, result);
      ASSERT_NE(status, Status::NotEvaluated) << grammar_of(op).name();
      add(raw(status));
      for (u32 i = 0; i < result.size(); ++i) add(result.bits[i]);
    }
    hashed_ops_.push_back(op);
  }

  void add_component_wise(Scalar scalar) {
    for (const Op op : component_wise_ops(scalar)) {
      const std::string_view name = grammar_of(op).name();
      const auto says = [&](const char* word) { return name.find(word) != std::string_view::npos; };
      std::vector<Numbers> operands(grammar_of(op).operand_count() - 2, shape(scalar));
      if (op == Op::GlslLdexp) operands[1].scalar = Scalar::I32;
      if (!says("Convert")) {
        add_results(op, operands,
                    shape(says("Equal") || says("Than") || says("Is") ? Scalar::Bool : scalar));
        continue;
      }
      const bool gives_float = op == Op::FConvert || name.ends_with("ToF");
      for (u32 to = raw(Scalar::I8); to < kScalarCount; ++to) {
        if (is_float(static_cast<Scalar>(to)) == gives_float)
          add_results(op, operands, shape(static_cast<Scalar>(to)));
      }
    }
  }

  std::mt19937_64 random_;
  u64 hash_ = 0;
  std::vector<Op> hashed_ops_;
};

TEST_F(EvaluatedBits, OfIntegerOperations) {
  for (const Scalar scalar : kIntegers) add_component_wise(scalar);
  EXPECT_EQ(hash_, 2637505707694958267U);
}

TEST_F(EvaluatedBits, OfFloatOperations) {
  for (const Scalar scalar : kFloats) add_component_wise(scalar);
  for (u32 from = raw(Scalar::BF16); from < kScalarCount; ++from)
    add_results(Op::FConvert, {shape(static_cast<Scalar>(from))}, shape(Scalar::F32));
  EXPECT_EQ(hash_, 1030274450994429067U);
}

TEST_F(EvaluatedBits, OfOperationsThatMixComponents) {
  using enum Scalar;
  for (const Scalar scalar : kFloats) {
    const Numbers one = shape(scalar), vector = shape(scalar, 3), matrix = shape(scalar, 3, 3);
    for (const Op op : {Op::Dot, Op::GlslDistance}) add_results(op, {vector, vector}, one);
    for (const Op op : {Op::GlslCross, Op::GlslReflect}) add_results(op, {vector, vector}, vector);
    for (const Op op : {Op::Transpose, Op::GlslMatrixInverse}) add_results(op, {matrix}, matrix);
    add_results(Op::VectorTimesMatrix, {vector, matrix}, vector);
    add_results(Op::MatrixTimesVector, {matrix, vector}, vector);
    add_results(Op::MatrixTimesMatrix, {matrix, matrix}, matrix);
    add_results(Op::OuterProduct, {vector, vector}, matrix);
    add_results(Op::GlslDeterminant, {matrix}, one);
    add_results(Op::GlslLength, {vector}, one);
    add_results(Op::GlslNormalize, {vector}, vector);
    add_results(Op::GlslFaceForward, {vector, vector, vector}, vector);
    add_results(Op::GlslRefract, {vector, vector, one}, vector);
  }
  add_results(Op::FDot2MixAcc32VALVE, {shape(F16, 2), shape(F16, 2), shape(F32)}, shape(F32));
  add_results(Op::FDot2MixAcc16VALVE, {shape(F16, 2), shape(F16, 2), shape(F16)}, shape(F16));
  add_results(Op::FDot4MixAcc32VALVE, {shape(E4M3, 4), shape(E5M2, 4), shape(F32)}, shape(F32));
  for (const Numbers& factor : {shape(U32), shape(I16, 3), shape(U64, 2)}) {
    const Numbers sum = shape(factor.scalar);
    for (const Op op : {Op::SDot, Op::UDot, Op::SUDot}) add_results(op, {factor, factor}, sum);
    for (const Op op : {Op::SDotAccSat, Op::UDotAccSat, Op::SUDotAccSat})
      add_results(op, {factor, factor, sum}, sum);
  }
  for (const Op op : {Op::Any, Op::All}) add_results(op, {shape(Bool, 3)}, shape(Bool));
  add_results(Op::Bitcast, {shape(F16, 4)}, shape(F32, 2));
  const auto add_packing = [&](Op pack, Op unpack, const Numbers& parts, const Numbers& whole) {
    add_results(pack, {parts}, whole);
    add_results(unpack, {whole}, parts);
  };
  add_packing(Op::GlslPackDouble2x32, Op::GlslUnpackDouble2x32, shape(U32, 2), shape(F64));
  add_packing(Op::GlslPackHalf2x16, Op::GlslUnpackHalf2x16, shape(F32, 2), shape(U32));
  add_packing(Op::GlslPackSnorm2x16, Op::GlslUnpackSnorm2x16, shape(F32, 2), shape(U32));
  add_packing(Op::GlslPackUnorm2x16, Op::GlslUnpackUnorm2x16, shape(F32, 2), shape(U32));
  add_packing(Op::GlslPackSnorm4x8, Op::GlslUnpackSnorm4x8, shape(F32, 4), shape(U32));
  add_packing(Op::GlslPackUnorm4x8, Op::GlslUnpackUnorm4x8, shape(F32, 4), shape(U32));
  for (const Op op : ops_where(combines_components))
    EXPECT_NE(std::ranges::count(hashed_ops_, op), 0) << grammar_of(op).name() << " is left out";
  EXPECT_EQ(hash_, 11440214082041551700U);
}

TEST_F(EvaluatedBits, OfPairsAndRoundingModes) {
  const auto add_pairs = [&](Op op, Scalar first, Scalar second) {
    for (u32 round = 0; round < kRounds; ++round) {
      const u64 a = any_value(first), b = any_value(first);
      std::array<Lane, 2> results{{{first}, {second}}};
      add(raw(evaluate_pair(op, a, b, results)));
      for (const Lane& result : results) add(result.bits);
    }
  };
  for (const Scalar scalar : kIntegers) {
    for (const Op op : {Op::IAddCarry, Op::ISubBorrow, Op::UMulExtended, Op::SMulExtended})
      add_pairs(op, scalar, scalar);
  }
  for (const Scalar scalar : kFloats) {
    add_pairs(Op::GlslModfStruct, scalar, scalar);
    add_pairs(Op::GlslFrexpStruct, scalar, Scalar::I32);
  }
  for (const Scalar format : {Scalar::F32, Scalar::F16, Scalar::E4M3}) {
    for (u32 round = 0; round < kRounds * 8; ++round)
      add(narrow_float(decode_float(any_value(Scalar::F64), Scalar::F64), format,
                       spv::FPRoundingMode{round % 4}, round % 8 >= 4));
  }
  EXPECT_EQ(hash_, 11072930936981805378U);
}

// Many lanes at once, so that an optimized build runs the vectorized loops.
TEST_F(EvaluatedBits, OfKernels) {
  using enum Scalar;
  for (const auto& [from, to] :
       {std::pair(U32, U32), {F32, F32}, {F16, F16}, {F16, F32}, {F32, F16}}) {
    for (const Op op : component_wise_ops(from)) {
      const Kernel kernel = find_kernel(op, from, to);
      if (kernel == nullptr) continue;
      std::array<std::array<u32, kRounds>, 4> cells{};
      for (auto& cell : cells) {
        for (u32& bits : cell) bits = static_cast<u32>(any_value(from));
      }
      add(u64{kernel(cells[0].data(), cells[1].data(), cells[2].data(), cells[3].data(), kRounds)});
      for (const u32 bits : cells[0]) add(bits);
    }
  }
  EXPECT_EQ(hash_, 17793416141036759418U);
}

}  // namespace
}  // namespace shale::eval
