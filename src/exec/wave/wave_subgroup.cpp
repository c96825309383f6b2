// Operations between the lanes of a wave or of a quad.
#include <cmath>
#include <limits>

#include "base/text.h"
#include "exec/wave/wave.h"

namespace shale::exec {
namespace {

struct Combination {
  Op group, combine;
};
constexpr Combination kCombinations[] = {{Op::GroupNonUniformIAdd, Op::IAdd},
                                         {Op::GroupNonUniformFAdd, Op::FAdd},
                                         {Op::GroupNonUniformIMul, Op::IMul},
                                         {Op::GroupNonUniformFMul, Op::FMul},
                                         {Op::GroupNonUniformSMin, Op::GlslSMin},
                                         {Op::GroupNonUniformUMin, Op::GlslUMin},
                                         {Op::GroupNonUniformFMin, Op::GlslNMin},
                                         {Op::GroupNonUniformSMax, Op::GlslSMax},
                                         {Op::GroupNonUniformUMax, Op::GlslUMax},
                                         {Op::GroupNonUniformFMax, Op::GlslNMax},
                                         {Op::GroupNonUniformBitwiseAnd, Op::BitwiseAnd},
                                         {Op::GroupNonUniformBitwiseOr, Op::BitwiseOr},
                                         {Op::GroupNonUniformBitwiseXor, Op::BitwiseXor},
                                         {Op::GroupNonUniformLogicalAnd, Op::LogicalAnd},
                                         {Op::GroupNonUniformLogicalOr, Op::LogicalOr},
                                         {Op::GroupNonUniformLogicalXor, Op::LogicalNotEqual}};

u64 identity_of(Op combine, Scalar scalar) {
  const u64 ones = truncate_bits(~u64{0}, scalar);
  switch (combine) {
    case Op::IMul: return 1;
    case Op::FMul: return encode_float(1, scalar);
    case Op::GlslSMin: return ones >> 1;
    case Op::GlslSMax: return (ones >> 1) + 1;
    case Op::GlslNMin: return encode_float(std::numeric_limits<double>::infinity(), scalar);
    case Op::GlslNMax: return encode_float(-std::numeric_limits<double>::infinity(), scalar);
    case Op::GlslUMin:
    case Op::BitwiseAnd:
    case Op::LogicalAnd: return ones;
    default: return 0;
  }
}

Datum apply(Op op, Scalar scalar, Datum a, Datum b, Scalar result_scalar) {
  eval::Lane result{result_scalar};
  eval::evaluate_lane(op, {{{scalar, a.bits}, {scalar, b.bits}}}, result);
  return {result.bits, a.origin != 0 ? a.origin : b.origin};
}

Mask quad_of(u32 lane) { return Mask{0xF} << (lane & ~3U); }

}  // namespace

void Wave::run_subgroup(const Operation& operation) {
  const Op op = operation.inst->op;
  // All but the oldest and the quad votes start with a scope.
  const bool is_quad_vote =
      op == Op::GroupNonUniformQuadAllKHR || op == Op::GroupNonUniformQuadAnyKHR;
  const size_t first = is_quad_vote || grammar_of(op).name().starts_with("Subgroup") ? 0 : 1;
  if (const auto* found = std::ranges::find(kCombinations, op, &Combination::group);
      found != std::end(kCombinations))
    return run_scan(operation, found->combine);
  switch (op) {
    case Op::GroupNonUniformElect:
      for (const u32 lane : Lanes(active_))
        set(operation.result[0], lane, {u64{lane == lowest_lane(active_)}});
      return;
    case Op::GroupNonUniformAll:
    case Op::GroupNonUniformAny:
    case Op::GroupNonUniformAllEqual:
    case Op::GroupNonUniformBallot:
    case Op::GroupNonUniformQuadAllKHR:
    case Op::GroupNonUniformQuadAnyKHR:
    case Op::SubgroupAllKHR:
    case Op::SubgroupAnyKHR:
    case Op::SubgroupAllEqualKHR:
    case Op::SubgroupBallotKHR: return run_vote(operation, operation.operands[first]);
    case Op::GroupNonUniformBallotBitCount:
      return run_ballot_query(operation, operation.operands[2]);
    case Op::GroupNonUniformInverseBallot:
    case Op::GroupNonUniformBallotBitExtract:
    case Op::GroupNonUniformBallotFindLSB:
    case Op::GroupNonUniformBallotFindMSB:
      return run_ballot_query(operation, operation.operands[1]);
    default: return run_shuffle(operation, first);
  }
}

void Wave::run_vote(const Operation& operation, const Operand& value) {
  const std::string_view name = grammar_of(operation.inst->op).name();
  const auto says = [&](const char* word) { return name.find(word) != std::string_view::npos; };
  const bool compares = says("Equal"), is_ballot = says("Ballot"), by_quad = says("Quad"),
             wants_any = says("Any");
  Mask holds = 0, undefined = 0;
  for (const u32 lane : Lanes(active_)) {
    bool is_true = true;
    for (u32 i = 0; i < value.size(); ++i) {
      const Datum own = get(value[i], lane);
      is_true = is_true &&
                (compares ? apply(is_float(value.scalar) ? Op::FOrdEqual : Op::IEqual, value.scalar,
                                  own, get(value[i], lowest_lane(active_)), Scalar::Bool)
                          : own)
                        .bits != 0;
    }
    holds |= is_true ? bit_of(lane) : 0;
    undefined |= origin_of(value, lane) != 0 ? bit_of(lane) : 0;
  }
  for (const u32 lane : Lanes(active_)) {
    const auto origin_among = [&](Mask lanes) {
      return (undefined & lanes) != 0 ? origin_of(value, lowest_lane(undefined & lanes)) : 0;
    };
    for (u32 i = 0; is_ballot && i < operation.result.size(); ++i)
      set(operation.result[i], lane,
          {static_cast<u32>(holds >> i * 32), origin_among(Mask{UINT32_MAX} << i * 32)});
    if (is_ballot) continue;
    const Mask voters = by_quad ? active_ & quad_of(lane) : active_,
               deciders = voters & (wants_any ? holds : ~holds);
    const bool is_decided = (deciders & ~undefined) != 0 && !compares;
    set(operation.result[0], lane,
        {u64{(deciders != 0) == wants_any}, is_decided ? 0 : origin_among(voters)});
  }
}

void Wave::run_ballot_query(const Operation& operation, const Operand& ballot) {
  for (const u32 lane : Lanes(active_)) {
    Mask bits = 0;
    Datum result;
    for (u32 i = 0; i * 32 < size_; ++i) {
      const Datum word = get(ballot[i], lane);
      bits |= Mask{word.bits} << i * 32 & all_;
      if (result.origin == 0) result.origin = word.origin;
    }
    bool is_defined = bits != 0;
    switch (operation.inst->op) {
      case Op::GroupNonUniformBallotFindLSB: result.bits = lowest_lane(bits); break;
      case Op::GroupNonUniformBallotFindMSB:
        result.bits = bits == 0 ? UINT32_MAX : *Lanes(bits, true).begin();
        break;
      case Op::GroupNonUniformBallotBitCount: {
        const spv::GroupOperation kind{operation.operands[1].literal};
        result.bits = lane_count(
            bits &
            (kind == spv::GroupOperation::Reduce
                 ? all_
                 : first_lanes(kind == spv::GroupOperation::InclusiveScan ? lane + 1 : lane)));
        is_defined = true;
        break;
      }
      default: {
        const Datum index =
            operation.operands.size() > 2 ? get(operation.operands[2][0], lane) : Datum{lane};
        is_defined = index.bits < size_;
        result = {u64{is_defined && has_lane(bits, static_cast<u32>(index.bits))},
                  result.origin != 0 ? result.origin : index.origin};
      }
    }
    if (result.origin == 0 && !is_defined)
      result.origin = origin_for(eval::Status::UndefinedValue, operation.inst->op);
    set(operation.result[0], lane, result);
  }
}

void Wave::run_scan(const Operation& operation, Op combine) {
  using enum spv::GroupOperation;
  const spv::GroupOperation kind{operation.operands[1].literal};
  const Operand& value = operation.operands[2];
  if (kind > ClusteredReduce)
    throw Refusal{"partitioned subgroup operations cannot be run", program_.sites[site_].loc,
                  stage_};
  const u32 cluster = kind == ClusteredReduce ? cell(operation.operands.at(3).cells[0])[0] : size_;
  if (!std::has_single_bit(cluster) || cluster > size_) {
    for (const u32 lane : Lanes(active_)) fill(operation.result, lane, born(Cause::InactiveLane));
    return;
  }
  for (u32 i = 0; i < value.size(); ++i) {
    for (u32 first = 0; first < size_; first += cluster) {
      const Mask members = active_ & first_lanes(cluster) << first;
      Datum sum{identity_of(combine, value.scalar)};
      for (const u32 lane : Lanes(members)) {
        if (kind == ExclusiveScan) set(operation.result[i], lane, sum);
        sum = lane == lowest_lane(members)
                  ? get(value[i], lane)
                  : apply(combine, value.scalar, sum, get(value[i], lane), value.scalar);
        if (kind == InclusiveScan) set(operation.result[i], lane, sum);
      }
      for (const u32 lane : Lanes(kind == Reduce || kind == ClusteredReduce ? members : 0))
        set(operation.result[i], lane, sum);
    }
  }
}

void Wave::run_shuffle(const Operation& operation, size_t first) {
  const std::vector<Operand>& in = operation.operands;
  for (const u32 lane : Lanes(active_)) {
    const Datum given = in.size() > first + 1 ? get(in[first + 1][0], lane) : Datum{};
    const u64 n = given.bits;
    u64 source = n;
    switch (operation.inst->op) {
      case Op::GroupNonUniformBroadcastFirst:
      case Op::SubgroupFirstInvocationKHR: source = lowest_lane(active_); break;
      case Op::GroupNonUniformShuffleXor: source = lane ^ n; break;
      case Op::GroupNonUniformShuffleUp: source = lane - n; break;
      case Op::GroupNonUniformShuffleDown: source = lane + n; break;
      case Op::GroupNonUniformQuadBroadcast: source = n < 4 ? (lane & ~3U) + n : size_; break;
      case Op::GroupNonUniformQuadSwap: source = lane ^ (n + 1); break;
      case Op::GroupNonUniformRotateKHR: {
        const u64 within = (in.size() > 3 ? get(in[3][0], lane).bits : size_) - 1;
        source = ((lane + n) & within) + (lane & ~within);
        break;
      }
      default: break;
    }
    const bool is_active = source < size_ && has_lane(active_, static_cast<u32>(source));
    if (given.origin != 0 || !is_active)
      fill(operation.result, lane, given.origin != 0 ? given.origin : born(Cause::InactiveLane));
    for (u32 i = 0; given.origin == 0 && is_active && i < in[first].size(); ++i)
      set(operation.result[i], lane, get(in[first][i], static_cast<u32>(source)));
  }
}

Datum Wave::difference(Place place, u32 lane, u32 axis, bool is_coarse) const {
  const u32 from = is_coarse ? lane & ~3U : lane & ~(1U << axis), to = from | 1U << axis;
  if (!has_lane(active_, from) || !has_lane(active_, to)) return {0, born(Cause::MissingNeighbour)};
  return apply(Op::FSub, place.scalar, get(place, to), get(place, from), place.scalar);
}

void Wave::run_derivative(const Operation& operation) {
  const std::string_view name = grammar_of(operation.inst->op).name();
  const Operand &given = operation.operands[0], &result = operation.result;
  const Scalar scalar = result.scalar;
  const auto real = [&](Place place, u32 lane) {
    return decode_float(get(place, lane).bits, place.scalar);
  };
  for (const u32 lane : Lanes(active_)) {
    for (u32 i = 0; i < result.size(); ++i) {
      if (!name.starts_with("Glsl")) {
        const auto along = [&](u32 axis) {
          return difference(given[i], lane, axis, name.ends_with("Coarse"));
        };
        const auto magnitude = [&](u32 axis) {
          return apply(Op::GlslFAbs, scalar, along(axis), {}, scalar);
        };
        set(result[i], lane,
            name.starts_with("Fwidth") ? apply(Op::FAdd, scalar, magnitude(0), magnitude(1), scalar)
                                       : along(name.starts_with("DPdy") ? 1 : 0));
        continue;
      }
      // There is one sample, at the centre. An offset follows the slopes within the quad.
      const Datum pointer = get(given[0], lane);
      const Origin origin = check_pointer(pointer, lane);
      const u32 index = origin != 0 ? 0 : static_cast<u32>(pointer.bits) + i * words_of(scalar);
      const Place input{index, index + words_of(scalar) - 1, scalar};
      Datum value = origin != 0 ? Datum{0, origin} : get(input, lane);
      for (u32 axis = 0;
           operation.inst->op == Op::GlslInterpolateAtOffset && value.origin == 0 && axis < 2;
           ++axis) {
        const double slope = real(input, lane | 1U << axis) - real(input, lane & ~(1U << axis));
        value = {encode_float(decode_float(value.bits, scalar) +
                                  slope * real(operation.operands[1][axis], lane),
                              scalar),
                 origin_of(operation.operands[1], lane)};
      }
      set(result[i], lane, value);
    }
  }
}

}  // namespace shale::exec
