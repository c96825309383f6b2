// The intrinsics that work across the lanes of a wave or a quad.
#include "front/hlsl/builtins/emit/stages.h"
#include "front/hlsl/builtins/emit/waves.h"
#include "front/hlsl/builtins/tables.h"
#include "front/hlsl/check/current_function.h"

namespace shale::hlsl {
namespace {

TypedExpr check_wave_operation(const Call& call) {
  const TypedExpr result = check_regular(call);
  call.function.note_wave_use();
  return result;
}

template <emit::RowFormula kFormula>
constexpr Intrinsic wave(std::string_view signature, Op op = Op::Nop, u32 detail = 0) {
  return {signature, Effects::Varies, check_wave_operation, emit::by_rows<kFormula>, op, detail};
}

// A built-in value that a lane reads without communicating with other lanes.
constexpr Intrinsic lane_value(std::string_view signature, spv::BuiltIn kind) {
  return {signature, Effects::Varies, check_regular, emit::system_value, Op::Nop, raw(kind)};
}

// `op` is the instruction for floats, if there is one.
constexpr Intrinsic reduction(std::string_view signature, Op op) {
  return wave<emit::wave_reduce>(signature, op, raw(spv::GroupOperation::Reduce));
}
constexpr Intrinsic prefix(std::string_view signature, Op op) {
  return wave<emit::wave_reduce>(signature, op, raw(spv::GroupOperation::ExclusiveScan));
}
constexpr Intrinsic multi_prefix(std::string_view signature, Op op) {
  return wave<emit::wave_reduce>(signature, op,
                                 raw(spv::GroupOperation::PartitionedExclusiveScanNV));
}
constexpr Intrinsic lane_count(std::string_view signature, spv::GroupOperation how) {
  return wave<emit::wave_count_bits>(signature, Op::Nop, raw(how));
}

constexpr Intrinsic kWaveRows[] = {
    lane_value("uint WaveGetLaneCount()", spv::BuiltIn::SubgroupSize),
    lane_value("uint WaveGetLaneIndex()", spv::BuiltIn::SubgroupLocalInvocationId),
    lane_value("uint GetGroupWaveCount()", spv::BuiltIn::NumSubgroups),
    lane_value("uint GetGroupWaveIndex()", spv::BuiltIn::SubgroupId),

    wave<emit::wave_instruction>("bool WaveIsFirstLane()", Op::GroupNonUniformElect),
    wave<emit::wave_instruction>("bool WaveActiveAnyTrue(bool test)", Op::GroupNonUniformAny),
    wave<emit::wave_instruction>("bool WaveActiveAllTrue(bool test)", Op::GroupNonUniformAll),
    wave<emit::wave_instruction>("uint4 WaveActiveBallot(bool test)", Op::GroupNonUniformBallot),
    wave<emit::wave_all_equal>("boolNxM WaveActiveAllEqual(anyNxM x)"),
    wave<emit::wave_match>("uint4 WaveMatch(anyNxM x)"),
    lane_count("uint WaveActiveCountBits(bool test)", spv::GroupOperation::Reduce),
    lane_count("uint WavePrefixCountBits(bool test)", spv::GroupOperation::ExclusiveScan),
    lane_count("uint WaveMultiPrefixCountBits(bool test, uint4 mask)",
               spv::GroupOperation::ExclusiveScan),

    reduction("numberNxM WaveActiveSum(numberNxM x)", Op::GroupNonUniformFAdd),
    reduction("numberNxM WaveActiveProduct(numberNxM x)", Op::GroupNonUniformFMul),
    reduction("numberNxM WaveActiveMin(numberNxM x)", Op::GroupNonUniformFMin),
    reduction("numberNxM WaveActiveMax(numberNxM x)", Op::GroupNonUniformFMax),
    reduction("integerNxM WaveActiveBitAnd(integerNxM x)", Op::GroupNonUniformBitwiseAnd),
    reduction("integerNxM WaveActiveBitOr(integerNxM x)", Op::GroupNonUniformBitwiseOr),
    reduction("integerNxM WaveActiveBitXor(integerNxM x)", Op::GroupNonUniformBitwiseXor),
    prefix("numberNxM WavePrefixSum(numberNxM x)", Op::GroupNonUniformFAdd),
    prefix("numberNxM WavePrefixProduct(numberNxM x)", Op::GroupNonUniformFMul),
    multi_prefix("numberNxM WaveMultiPrefixSum(numberNxM x, uint4 mask)", Op::GroupNonUniformFAdd),
    multi_prefix("numberNxM WaveMultiPrefixProduct(numberNxM x, uint4 mask)",
                 Op::GroupNonUniformFMul),
    multi_prefix("integerNxM WaveMultiPrefixBitAnd(integerNxM x, uint4 mask)",
                 Op::GroupNonUniformBitwiseAnd),
    multi_prefix("integerNxM WaveMultiPrefixBitOr(integerNxM x, uint4 mask)",
                 Op::GroupNonUniformBitwiseOr),
    multi_prefix("integerNxM WaveMultiPrefixBitXor(integerNxM x, uint4 mask)",
                 Op::GroupNonUniformBitwiseXor),

    wave<emit::wave_instruction>("anyNxM WaveReadLaneFirst(anyNxM x)",
                                 Op::GroupNonUniformBroadcastFirst),
    wave<emit::wave_instruction>("anyNxM WaveReadLaneAt(anyNxM x, uint lane)",
                                 Op::GroupNonUniformShuffle),
    wave<emit::quad_read_lane>("anyNxM QuadReadLaneAt(anyNxM x, uint lane)"),
    wave<emit::quad_swap>("anyNxM QuadReadAcrossX(anyNxM x)", Op::Nop, 0),
    wave<emit::quad_swap>("anyNxM QuadReadAcrossY(anyNxM x)", Op::Nop, 1),
    wave<emit::quad_swap>("anyNxM QuadReadAcrossDiagonal(anyNxM x)", Op::Nop, 2),
    wave<emit::quad_vote>("bool QuadAny(bool test)", Op::LogicalOr),
    wave<emit::quad_vote>("bool QuadAll(bool test)", Op::LogicalAnd),
    {},
};

}  // namespace

constexpr IntrinsicTable kWaveFunctions = table_of<kWaveRows>();

}  // namespace shale::hlsl
