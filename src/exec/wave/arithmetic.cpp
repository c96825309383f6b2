#include "exec/wave/arithmetic.h"

#include <algorithm>
#include <array>
#include <span>

#include "base/text.h"

namespace shale::exec {
namespace {

// Returns the result's origin when at least one operand is undefined. The result is still defined
// if another operand alone determines it, as the 0 does in `0 & x`.
Origin propagated_origin(const LaneOperation& operation, std::span<const TrackedValue> in) {
  const auto either_is = [&](u64 bits) {
    return (in[0].origin == 0 && in[0].bits == bits) || (in[1].origin == 0 && in[1].bits == bits);
  };
  switch (operation.op) {
    case Op::Select:
      if (in[0].origin == 0) return in[in[0].bits != 0 ? 1 : 2].origin;
      if (in[1].origin == 0 && in[2].origin == 0 && in[1].bits == in[2].bits) return 0;
      break;
    case Op::IMul:
    case Op::BitwiseAnd:
    case Op::LogicalAnd:
      if (either_is(0)) return 0;
      break;
    case Op::BitwiseOr:
    case Op::LogicalOr:
      if (either_is(truncate_bits(~u64{0}, operation.result.scalar))) return 0;
      break;
    default: break;
  }
  return std::ranges::find_if(in, [](TrackedValue value) { return value.origin != 0; })->origin;
}

}  // namespace

TrackedValue combine_values(Op op, Scalar scalar, TrackedValue a, TrackedValue b, Scalar result) {
  eval::Lane value{result};
  eval::evaluate_lane(op, {{{scalar, a.bits}, {scalar, b.bits}}}, value);
  return {value.bits, first_origin(a.origin, b.origin)};
}

void Arithmetic::run_scalar(const LaneOperation& operation, LaneMask lanes) {
  std::array<TrackedValue, 4> values;
  std::array<eval::Lane, 4> operands;
  for (const u32 lane : Lanes(lanes)) {
    Origin any = 0;
    for (u32 i = 0; i < operation.count; ++i) {
      const Scalar scalar = operation.operands[i].scalar;
      values[i] = registers_.get(operation.operands[i], lane);
      operands[i] = {scalar, truncate_bits(values[i].bits, scalar)};
      any |= values[i].origin;
    }
    eval::Lane result{operation.result.scalar};
    const eval::Status status =
        eval::evaluate_lane(operation.op, {operands.data(), operation.count}, result);
    registers_.set(
        operation.result, lane,
        {result.bits, any != 0 ? propagated_origin(operation, {values.data(), operation.count})
                               : reporter_.origin_for(status, operation.op)});
  }
}

void Arithmetic::run_whole(const Operation& operation, const Lanes& lanes) {
  SmallVector<eval::Numbers, 3> operands;
  for (const Operand& operand : operation.operands) {
    if (!operand.cells.empty()) operands.push_back(shape_of(module_.types, operand.type));
  }
  eval::Numbers result = shape_of(module_.types, operation.result.type);
  for (const u32 lane : lanes) {
    Origin origin = 0;
    for (u32 i = 0; i < operands.size(); ++i) {
      for (u32 k = 0; k < operands[i].size(); ++k) {
        const TrackedValue value = registers_.get(operation.operands[i][k], lane);
        operands[i].bits[k] = value.bits;
        origin = first_origin(origin, value.origin);
      }
    }
    const eval::Status status = eval::evaluate(operation.inst->op, operands, result);
    if (origin == 0) origin = reporter_.origin_for(status, operation.inst->op);
    for (u32 k = 0; k < result.size(); ++k)
      registers_.set(operation.result[k], lane, {result.bits[k], origin});
  }
}

// The decoder passes the cells of the second result as the first operand.
void Arithmetic::run_pair(const Operation& operation, const Lanes& lanes) {
  const Operand &second = operation.operands[0], &a = operation.operands[1],
                &b = operation.operands[2];
  for (const u32 lane : lanes) {
    for (u32 i = 0; i < a.size(); ++i) {
      const TrackedValue x = registers_.get(a[i], lane), y = registers_.get(b[i], lane);
      std::array<eval::Lane, 2> results{{{a.scalar}, {second.scalar}}};
      const eval::Status status = eval::evaluate_pair(operation.inst->op, x.bits, y.bits, results);
      Origin origin = first_origin(x.origin, y.origin);
      if (origin == 0) origin = reporter_.origin_for(status, operation.inst->op);
      registers_.set(operation.result[i], lane, {results[0].bits, origin});
      registers_.set(second[i], lane, {results[1].bits, origin});
    }
  }
}

void Arithmetic::run_conversion(const Operation& operation, const Lanes& lanes) {
  spv::FPRoundingMode mode = spv::FPRoundingMode::RTE;
  for (const ir::Decoration& decoration : module_.decorations_of(*operation.inst)) {
    if (decoration.kind == spv::Decoration::FPRoundingMode)
      mode = spv::FPRoundingMode{module_.number_of(decoration.operands[0])};
  }
  const bool saturates = operation.inst->has(ir::flag::kSaturate);
  const Operand &from = operation.operands[0], &to = operation.result;
  for (const u32 lane : lanes) {
    for (u32 i = 0; i < to.size(); ++i) {
      const auto [bits, origin] = registers_.get(from[i], lane);
      registers_.set(
          to[i], lane,
          {eval::narrow_float(decode_float(bits, from.scalar), to.scalar, mode, saturates),
           origin});
    }
  }
}

void Arithmetic::run_dynamic_component(const Operation& operation, const Lanes& lanes) {
  const Operand &vector = operation.operands[0], &result = operation.result;
  for (const u32 lane : lanes) {
    const TrackedValue index = registers_.get(operation.operands.back()[0], lane);
    if (index.origin != 0) {
      registers_.clear(result, lane, index.origin);
    } else if (index.bits >= vector.size()) {
      reporter_.report(Fault::OutOfBounds, lane, [&] {
        return formatted("index {} is out of bounds of a vector of {} components",
                         sign_extend(index.bits, operation.operands.back().scalar), vector.size());
      });
      registers_.clear(result, lane, reporter_.undefined_here(Cause::OutOfBounds));
    } else if (operation.inst->op == Op::VectorExtractDynamic) {
      registers_.set(result[0], lane, registers_.get(vector[index.bits], lane));
    } else {
      for (u32 i = 0; i < vector.size(); ++i)
        registers_.set(
            result[i], lane,
            registers_.get(i == index.bits ? operation.operands[1][0] : vector[i], lane));
    }
  }
}

}  // namespace shale::exec
