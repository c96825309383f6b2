#include "exec/wave/subgroups.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <string_view>
#include <vector>

#include "exec/wave/arithmetic.h"

namespace shale::exec {
namespace {

struct Reduction {
  Op group_op, combine;
};
constexpr Reduction kReductions[] = {{Op::GroupNonUniformIAdd, Op::IAdd},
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

class SubgroupOperation {
 public:
  SubgroupOperation(const Operation& operation, LaneMask active, u32 wave_size,
                    Registers& registers, FaultReporter& reporter)
      : op_(operation.inst->op),
        in_(operation.operands),
        result_(operation.result),
        active_(active),
        wave_size_(wave_size),
        registers_(registers),
        reporter_(reporter) {}

  void run() {
    if (const auto* found = std::ranges::find(kReductions, op_, &Reduction::group_op);
        found != std::end(kReductions))
      return scan(found->combine);
    switch (op_) {
      case Op::GroupNonUniformElect:
        for (const u32 lane : Lanes(active_))
          registers_.set(result_[0], lane, {u64{lane == active_.lowest()}});
        return;
      // The first operand is the scope, except in the quad votes and the old KHR operations.
      case Op::GroupNonUniformAll:
      case Op::GroupNonUniformAny:
      case Op::GroupNonUniformAllEqual: return vote(in_[1]);
      case Op::GroupNonUniformQuadAllKHR:
      case Op::GroupNonUniformQuadAnyKHR:
      case Op::SubgroupAllKHR:
      case Op::SubgroupAnyKHR:
      case Op::SubgroupAllEqualKHR: return vote(in_[0]);
      case Op::GroupNonUniformBallot: return ballot(in_[1]);
      case Op::SubgroupBallotKHR: return ballot(in_[0]);
      case Op::GroupNonUniformBallotBitCount: return query_ballot(in_[2]);
      case Op::GroupNonUniformInverseBallot:
      case Op::GroupNonUniformBallotBitExtract:
      case Op::GroupNonUniformBallotFindLSB:
      case Op::GroupNonUniformBallotFindMSB: return query_ballot(in_[1]);
      case Op::SubgroupFirstInvocationKHR:
      case Op::SubgroupReadInvocationKHR: return shuffle(0);
      default: return shuffle(1);
    }
  }

 private:
  bool name_has(std::string_view word) const {
    return grammar_of(op_).name().find(word) != std::string_view::npos;
  }

  LaneMask undefined_lanes(const Operand& value) const {
    LaneMask lanes;
    for (const u32 cell : value.cells) lanes |= registers_.undefined_lanes(cell);
    return lanes & active_;
  }

  // Returns the origin of `value` in the first of `lanes` where it is undefined, or 0.
  Origin origin_among(const Operand& value, LaneMask lanes) const {
    const LaneMask undefined = undefined_lanes(value) & lanes;
    return undefined.any() ? registers_.origin_of(value, undefined.lowest()) : 0;
  }

  LaneMask true_lanes(const Operand& condition) const {
    return nonzero_lanes(registers_.words(condition.cells[0]), wave_size_) & active_;
  }

  LaneMask lanes_equal_to_first(const Operand& value) const {
    const Op equals = is_float(value.scalar) ? Op::FOrdEqual : Op::IEqual;
    LaneMask equal = active_;
    for (u32 i = 0; i < value.size(); ++i) {
      const TrackedValue first = registers_.get(value[i], active_.lowest());
      for (const u32 lane : Lanes(equal)) {
        if (combine_values(equals, value.scalar, registers_.get(value[i], lane), first,
                           Scalar::Bool)
                .bits == 0)
          equal &= ~LaneMask::of(lane);
      }
    }
    return equal;
  }

  void vote(const Operand& value) {
    const bool compares = name_has("Equal"), by_quad = name_has("Quad"),
               wants_any = name_has("Any");
    const LaneMask holds = compares ? lanes_equal_to_first(value) : true_lanes(value),
                   undefined = undefined_lanes(value);
    for (const u32 lane : Lanes(active_)) {
      const LaneMask voters = by_quad ? active_ & LaneMask::quad_of(lane) : active_;
      // One true lane decides Any, and one false lane decides All, whatever is undefined elsewhere.
      const LaneMask deciders = voters & (wants_any ? holds : ~holds);
      const bool is_decided = !compares && (deciders & ~undefined).any();
      registers_.set(
          result_[0], lane,
          {u64{deciders.any() == wants_any}, is_decided ? 0 : origin_among(value, voters)});
    }
  }

  void ballot(const Operand& condition) {
    const LaneMask holds = true_lanes(condition);
    for (u32 i = 0; i < result_.size(); ++i) {
      const TrackedValue word{holds.word(i), origin_among(condition, LaneMask::from_word(i, ~0U))};
      for (const u32 lane : Lanes(active_)) registers_.set(result_[i], lane, word);
    }
  }

  void query_ballot(const Operand& words) {
    for (const u32 lane : Lanes(active_)) {
      LaneMask bits;
      TrackedValue result;
      for (u32 i = 0; i * 32 < wave_size_; ++i) {
        const TrackedValue word = registers_.get(words[i], lane);
        bits |= LaneMask::from_word(i, static_cast<u32>(word.bits)) & LaneMask::first(wave_size_);
        result.origin = first_origin(result.origin, word.origin);
      }
      bool is_defined = bits.any();
      switch (op_) {
        case Op::GroupNonUniformBallotFindLSB: result.bits = bits.lowest(); break;
        case Op::GroupNonUniformBallotFindMSB: result.bits = bits.highest(); break;
        case Op::GroupNonUniformBallotBitCount: {
          const spv::GroupOperation kind{in_[1].literal};
          const u32 end = kind == spv::GroupOperation::Reduce          ? wave_size_
                          : kind == spv::GroupOperation::InclusiveScan ? lane + 1
                                                                       : lane;
          result.bits = (bits & LaneMask::first(end)).count();
          is_defined = true;
          break;
        }
        default: {
          const TrackedValue index =
              in_.size() > 2 ? registers_.get(in_[2][0], lane) : TrackedValue{lane};
          is_defined = index.bits < wave_size_;
          result = {u64{is_defined && bits.has(static_cast<u32>(index.bits))},
                    first_origin(result.origin, index.origin)};
        }
      }
      if (result.origin == 0 && !is_defined)
        result.origin = reporter_.origin_for(eval::Status::UndefinedValue, op_);
      registers_.set(result_[0], lane, result);
    }
  }

  // Reductions and prefix sums. Values are combined from the lowest lane to the highest.
  void scan(Op combine) {
    using enum spv::GroupOperation;
    const spv::GroupOperation kind{in_[1].literal};
    const Operand& value = in_[2];
    if (kind > ClusteredReduce) reporter_.refuse("partitioned subgroup operations cannot be run");
    const u32 cluster =
        kind == ClusteredReduce ? registers_.words(in_.at(3).cells[0])[0] : wave_size_;
    if (!std::has_single_bit(cluster) || cluster > wave_size_) {
      for (const u32 lane : Lanes(active_))
        registers_.clear(result_, lane, reporter_.undefined_here(Cause::InactiveLane));
      return;
    }
    for (u32 i = 0; i < value.size(); ++i) {
      for (u32 first = 0; first < wave_size_; first += cluster) {
        const LaneMask members =
            active_ & LaneMask::first(first + cluster) & ~LaneMask::first(first);
        TrackedValue sum{identity_of(combine, value.scalar)};
        for (const u32 lane : Lanes(members)) {
          if (kind == ExclusiveScan) registers_.set(result_[i], lane, sum);
          const TrackedValue own = registers_.get(value[i], lane);
          sum = lane == members.lowest()
                    ? own
                    : combine_values(combine, value.scalar, sum, own, value.scalar);
          if (kind == InclusiveScan) registers_.set(result_[i], lane, sum);
        }
        if (kind != Reduce && kind != ClusteredReduce) continue;
        for (const u32 lane : Lanes(members)) registers_.set(result_[i], lane, sum);
      }
    }
  }

  // Returns the lane that `lane` reads from, which may not exist. `n` is the operation's argument.
  u64 source_lane(u32 lane, u64 n) const {
    switch (op_) {
      case Op::GroupNonUniformBroadcastFirst:
      case Op::SubgroupFirstInvocationKHR: return active_.lowest();
      case Op::GroupNonUniformShuffleXor: return lane ^ n;
      case Op::GroupNonUniformShuffleUp: return lane - n;
      case Op::GroupNonUniformShuffleDown: return lane + n;
      case Op::GroupNonUniformQuadBroadcast: return n < 4 ? (lane & ~3U) + n : wave_size_;
      case Op::GroupNonUniformQuadSwap: return lane ^ (n + 1);
      case Op::GroupNonUniformRotateKHR: {
        const u64 within = (in_.size() > 3 ? registers_.get(in_[3][0], lane).bits : wave_size_) - 1;
        return ((lane + n) & within) + (lane & ~within);
      }
      default: return n;
    }
  }

  void shuffle(size_t value_operand) {
    const Operand& value = in_[value_operand];
    for (const u32 lane : Lanes(active_)) {
      const TrackedValue argument = in_.size() > value_operand + 1
                                        ? registers_.get(in_[value_operand + 1][0], lane)
                                        : TrackedValue{};
      const u64 source = source_lane(lane, argument.bits);
      if (argument.origin != 0 || source >= wave_size_ || !active_.has(static_cast<u32>(source))) {
        registers_.clear(
            result_, lane,
            first_origin(argument.origin, reporter_.undefined_here(Cause::InactiveLane)));
        continue;
      }
      for (u32 i = 0; i < value.size(); ++i)
        registers_.set(result_[i], lane, registers_.get(value[i], static_cast<u32>(source)));
    }
  }

  Op op_;
  const std::vector<Operand>& in_;
  const Operand& result_;
  LaneMask active_;
  u32 wave_size_;
  Registers& registers_;
  FaultReporter& reporter_;
};

}  // namespace

void run_subgroup_operation(const Operation& operation, LaneMask active, u32 wave_size,
                            Registers& registers, FaultReporter& reporter) {
  SubgroupOperation(operation, active, wave_size, registers, reporter).run();
}

}  // namespace shale::exec
