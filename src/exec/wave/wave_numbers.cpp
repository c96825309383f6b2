// Arithmetic one lane at a time: what has no kernel, and whatever is undefined.
#include "base/text.h"
#include "exec/wave/wave.h"

namespace shale::exec {

Origin Wave::origin_for(eval::Status status, Op op) const {
  // Round may take either neighbour of a half, which is a choice and not garbage.
  const bool is_defined =
      status == eval::Status::Defined || op == Op::GlslRound || run_.settings.allows_undefined_math;
  if (!is_defined) findings_.has_undefined_math = true;
  return is_defined ? 0 : born(Cause::OutsideDomain);
}

// An undefined operand does not matter where another one decides the result.
Origin Wave::origin_of_result(const LaneOperation& operation, std::span<const Datum> in) const {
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
  return std::ranges::find_if(in, [](const Datum& datum) { return datum.origin != 0; })->origin;
}

void Wave::run_lanes(const LaneOperation& operation, Mask lanes) {
  steps_ += lane_count(lanes);
  std::array<Datum, 4> data;
  std::array<eval::Lane, 4> operands;
  for (const u32 lane : Lanes(lanes)) {
    Origin any = 0;
    for (u32 i = 0; i < operation.count; ++i) {
      data[i] = get(operation.operands[i], lane);
      operands[i] = {operation.operands[i].scalar,
                     truncate_bits(data[i].bits, operation.operands[i].scalar)};
      any |= data[i].origin;
    }
    eval::Lane result{operation.result.scalar};
    const eval::Status status =
        eval::evaluate_lane(operation.op, {operands.data(), operation.count}, result);
    set(operation.result, lane,
        {result.bits, any != 0 ? origin_of_result(operation, {data.data(), operation.count})
                               : origin_for(status, operation.op)});
  }
}

void Wave::run_numbers(const Operation& operation) {
  const ir::Types& types = program_.constants->module().types;
  SmallVector<eval::Numbers, 3> operands;
  for (const Operand& operand : operation.operands) {
    if (!operand.cells.empty()) operands.push_back(shape_of(types, operand.type));
  }
  eval::Numbers result = shape_of(types, operation.result.type);
  for (const u32 lane : active_lanes()) {
    Origin origin = 0;
    for (u32 i = 0; i < operands.size(); ++i) {
      for (u32 k = 0; k < operands[i].size(); ++k) {
        const Datum datum = get(operation.operands[i][k], lane);
        operands[i].bits[k] = datum.bits;
        if (origin == 0) origin = datum.origin;
      }
    }
    const eval::Status status = eval::evaluate(operation.inst->op, operands, result);
    for (u32 k = 0; k < result.size(); ++k)
      set(operation.result[k], lane,
          {result.bits[k], origin != 0 ? origin : origin_for(status, operation.inst->op)});
  }
}

// The first operand stands for the second result.
void Wave::run_pair(const Operation& operation) {
  const Operand &second = operation.operands[0], &a = operation.operands[1],
                &b = operation.operands[2];
  for (const u32 lane : active_lanes()) {
    for (u32 i = 0; i < a.size(); ++i) {
      const Datum x = get(a[i], lane), y = get(b[i], lane);
      std::array<eval::Lane, 2> results{{{a.scalar}, {second.scalar}}};
      const eval::Status status = eval::evaluate_pair(operation.inst->op, x.bits, y.bits, results);
      const Origin origin = x.origin != 0   ? x.origin
                            : y.origin != 0 ? y.origin
                                            : origin_for(status, operation.inst->op);
      set(operation.result[i], lane, {results[0].bits, origin});
      set(second[i], lane, {results[1].bits, origin});
    }
  }
}

void Wave::run_conversion(const Operation& operation) {
  const ir::Module& module = program_.constants->module();
  spv::FPRoundingMode mode = spv::FPRoundingMode::RTE;
  for (const ir::Decoration& decoration : module.decorations_of(*operation.inst)) {
    if (decoration.kind == spv::Decoration::FPRoundingMode)
      mode = spv::FPRoundingMode{module.number_of(decoration.operands[0])};
  }
  const Operand &from = operation.operands[0], &to = operation.result;
  for (const u32 lane : active_lanes()) {
    for (u32 i = 0; i < to.size(); ++i) {
      const Datum datum = get(from[i], lane);
      set(to[i], lane,
          {eval::narrow_float(decode_float(datum.bits, from.scalar), to.scalar, mode,
                              operation.inst->has(ir::flag::kSaturate)),
           datum.origin});
    }
  }
}

void Wave::run_component(const Operation& operation) {
  const Operand &vector = operation.operands[0], &result = operation.result;
  for (const u32 lane : active_lanes()) {
    const Datum index = get(operation.operands.back()[0], lane);
    const Origin origin = index.origin != 0             ? index.origin
                          : index.bits >= vector.size() ? born(Cause::OutOfBounds)
                                                        : 0;
    if (index.origin == 0 && origin != 0)
      report(Fault::OutOfBounds, lane, [&] {
        return formatted("index {} is out of bounds of a vector of {} components",
                         sign_extend(index.bits, operation.operands.back().scalar), vector.size());
      });
    if (origin != 0) {
      fill(result, lane, origin);
    } else if (operation.inst->op == Op::VectorExtractDynamic) {
      set(result[0], lane, get(vector[index.bits], lane));
    } else {
      for (u32 i = 0; i < vector.size(); ++i)
        set(result[i], lane, get(i == index.bits ? operation.operands[1][0] : vector[i], lane));
    }
  }
}

}  // namespace shale::exec
