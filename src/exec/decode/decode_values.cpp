// Decodes the instructions that compute values.
#include <algorithm>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text.h"
#include "exec/decode/decoder.h"
#include "exec/decode/supported.h"

namespace shale::exec {
namespace {

using namespace ir;

constexpr std::string_view kPrintf = "NonSemantic.DebugPrintf";

Scalar scalar_of(Type type) {
  return type.is(TypeKind::Pointer)    ? Scalar::U64
         : type.scalar == Scalar::None ? Scalar::U32
                                       : type.scalar;
}

bool has_two_results(Op op) {
  return op == Op::IAddCarry || op == Op::ISubBorrow || op == Op::UMulExtended ||
         op == Op::SMulExtended || op == Op::GlslModf || op == Op::GlslModfStruct ||
         op == Op::GlslFrexp || op == Op::GlslFrexpStruct;
}

}  // namespace

Operand FunctionDecoder::operand_of(Value value) {
  if (value.is_literal()) return {TypeId::None, Scalar::U32, {}, module_.number_of(value)};
  return {type_id_of(value), scalar_of(type_of(value)), cells_of(value)};
}

Operand FunctionDecoder::new_operand(TypeId type) {
  return {type, scalar_of(types_[type]), scratch(constants_.size(type))};
}

Operation& FunctionDecoder::add_operation(OperationKind kind, const Inst& inst) {
  Operation operation{kind, &inst, new_operand(inst.type), {}};
  for (const Value operand : inst.operands()) operation.operands.push_back(operand_of(operand));
  define(operation.result.cells);
  return add(std::move(operation));
}

Operation& FunctionDecoder::add(Operation operation) {
  add_step({StepKind::Operation, site_, size32(program_.operations)});
  return program_.operations.emplace_back(std::move(operation));
}

// Decodes inline SPIR-V. Only debugPrintfEXT and operations on numbers are supported.
void FunctionDecoder::decode_raw(const Inst& inst) {
  const bool is_extended = inst.op == Op::RawExtended;
  const std::string_view set = is_extended ? module_.text_of(inst[0]) : "";
  if (set == kPrintf && inst.count > 2 && module_.is(inst[2], GlobalKind::String)) {
    add_operation(OperationKind::Printf, inst).text = module_.text_of(inst[2]);
    return;
  }
  if (set.starts_with("NonSemantic.")) return;
  if (is_extended && set != "GLSL.std.450")
    throw Refusal{formatted("instructions of {} cannot be run", set)};
  const u32 skipped = is_extended ? 2 : 1, number = module_.number_of(inst[skipped - 1]);
  const std::optional<Op> op = find_op(is_extended ? OpOrigin::Glsl : OpOrigin::Core, number);
  if (!op) throw Refusal{formatted("the instruction with the number {} cannot be run", number)};
  const Inst& plain = program_.decoded_raw_insts.emplace_back(Inst{
      inst.first_operand + skipped, inst.count - skipped, inst.type, inst.loc, *op, inst.flags});
  const auto is_numbers = [&](Value operand) {
    return !operand.is_literal() && type_of(operand).is_numbers();
  };
  if (!types_[inst.type].is_numbers() || !std::ranges::all_of(plain.operands(), is_numbers) ||
      plain.count + 2 != grammar_of(*op).operand_count())
    throw Refusal{formatted("Op{} cannot be run in this form", grammar_of(*op).name())};
  program_.sites[site_].op = *op;
  if (!decode_products(plain)) decode_by_component(plain);
}

void FunctionDecoder::decode_value(const Inst& inst) {
  switch (inst.op) {
    case Op::Variable: return decode_variable(inst);
    case Op::AccessChain: return decode_access_chain(inst);
    case Op::PtrAccessChain: return decode_pointer_step(inst);
    case Op::PtrDiff: decode_pointer_difference(inst); break;
    case Op::Load: decode_load(inst); break;
    case Op::Store: return store(inst[0], cells_of(inst[1]));
    // These need no step: lanes run one after another, and all memory is coherent.
    case Op::MemoryBarrier:
    case Op::AssumeTrueKHR:
    case Op::BeginInvocationInterlockEXT:
    case Op::EndInvocationInterlockEXT: return;
    case Op::Raw:
    case Op::RawExtended: return decode_raw(inst);
    default:
      if (decode_composite(inst) || decode_products(inst)) break;
      if (const std::optional<OperationKind> kind = operation_kind_of(inst)) {
        if (*kind == OperationKind::Image) check_image_operands(module_, inst);
        Operation& operation = add_operation(*kind, inst);
        if (*kind == OperationKind::Atomic ||
            (*kind == OperationKind::Matrix && type_of(inst[0]).is(TypeKind::Pointer)))
          describe_access(operation, inst[0]);
        // An arithmetic atomic whose result is unused is taken to be independent of order.
        const bool commutes =
            inst.op >= Op::AtomicIIncrement && inst.op <= Op::AtomicXor && last_use_[at_] == at_;
        if (*kind == OperationKind::Atomic && !commutes &&
            type_of(inst[0]).storage() != spv::StorageClass::Workgroup)
          program_.depends_on_order = true;
      } else {
        decode_by_component(inst);
      }
  }
  if (!decoder_.traces || !types_[inst.type].is_numbers() || inst.op == Op::Undef) return;
  Operand result = operand_of(Value::local(at_));
  add({OperationKind::Trace, &inst, {}, {std::move(result)}});
}

// Decodes an instruction that only rearranges cells, and so needs no step. Returns false for
// others.
bool FunctionDecoder::decode_composite(const Inst& inst) {
  const Values in = inst.operands();
  const Type type = types_[inst.type];
  Cells cells;
  const auto append = [&](std::span<const u32> more) {
    cells.insert(cells.end(), more.begin(), more.end());
  };
  const auto first_of = [&](Value whole, Values path) {
    TypeId part = type_id_of(whole);
    u32 first = 0;
    for (const Value index : path) {
      first += constants_.offset(part, module_.number_of(index));
      part = types_.part(part, module_.number_of(index));
    }
    return first;
  };
  switch (inst.op) {
    case Op::Undef:
      cells = scratch(constants_.size(inst.type));
      for (const u32 cell : cells) add_step({StepKind::Undefine, site_, cell, 1});
      break;
    case Op::Bitcast:
    case Op::ConvertPtrToU:
    case Op::ConvertUToPtr:
    case Op::GlslPackDouble2x32:
    case Op::GlslUnpackDouble2x32: {
      const u32 from = bit_width(scalar_of(type_of(in[0]))), to = bit_width(scalar_of(type));
      if (from != to && std::min(from, to) < 32) return false;
      cells = cells_of(in[0]);
      cells.resize(constants_.size(inst.type), pool_.constant(0));
      break;
    }
    case Op::CopyObject:
    case Op::CopyLogical:
    case Op::ExpectKHR: cells = cells_of(in[0]); break;
    case Op::Image: cells = {cells_of(in[0]).at(0)}; break;
    case Op::SampledImage:
    case Op::CompositeConstruct:
      for (u32 round = 0;
           round < (type.is(TypeKind::CooperativeMatrix) ? constants_.count(inst.type) : 1);
           ++round) {
        for (const Value part : in) append(cells_of(part));
      }
      break;
    case Op::CompositeExtract:
      append(std::span(cells_of(in[0]))
                 .subspan(first_of(in[0], in.subspan(1)), constants_.size(inst.type)));
      break;
    case Op::CompositeInsert:
      cells = cells_of(in[1]);
      std::ranges::copy(cells_of(in[0]), cells.begin() + first_of(in[1], in.subspan(2)));
      break;
    case Op::VectorShuffle: {
      Cells both = cells_of(in[0]);
      const Cells& second = cells_of(in[1]);
      both.insert(both.end(), second.begin(), second.end());
      for (const Value index : in.subspan(2))
        append(std::span(both).subspan(size_t{index.index()} * words_of(type.scalar),
                                       words_of(type.scalar)));
      break;
    }
    case Op::Transpose: {
      const Operand matrix = operand_of(in[0]);
      for (u32 i = 0, rows = types_.rows(inst.type); i < matrix.size(); ++i) {
        const ScalarCells place = matrix[i % rows * type.count + i / rows];
        cells.push_back(place.low);
        if (words_of(place.scalar) == 2) cells.push_back(place.high);
      }
      break;
    }
    case Op::CooperativeMatrixLengthKHR:
      cells = {pool_.constant(constants_.count(type_id_of(in[0])))};
      break;
    case Op::ImageSparseTexelsResident: cells = {pool_.constant(1)}; break;
    default: return false;
  }
  define(std::move(cells));
  return true;
}

// Expands dot and matrix products into multiplications and additions, which have kernels. They are
// in the same order as in `eval::evaluate`, so the rounding is the same. Returns false for other
// instructions.
bool FunctionDecoder::decode_products(const Inst& inst) {
  const bool accumulates = inst.op >= Op::FDot2MixAcc32VALVE && inst.op <= Op::FDot4MixAcc32VALVE;
  const bool is_dot = inst.op == Op::Dot || inst.op == Op::VectorTimesMatrix || accumulates;
  if (!is_dot && inst.op != Op::MatrixTimesVector && inst.op != Op::MatrixTimesMatrix) return false;
  const Operand result = new_operand(inst.type);
  const auto widened = [&](Value factor) {
    Operand given = operand_of(factor);
    if (given.scalar == result.scalar) return given;
    Operand wide = new_operand(types_.with_scalar(given.type, result.scalar));
    for (u32 i = 0; i < wide.size(); ++i) add_lane_step(Op::FConvert, wide[i], {given[i]});
    return wide;
  };
  const Operand a = widened(inst[0]), b = widened(inst[1]);
  const u32 rows = is_dot ? 1 : types_.rows(a.type), terms = a.size() / rows;
  const auto temporary = [&] { return new_operand(numeric_type(result.scalar))[0]; };
  const ScalarCells product = temporary(), sums[] = {temporary(), temporary()};
  for (u32 i = 0; i < result.size(); ++i) {
    for (u32 k = 0; k < terms; ++k) {
      add_lane_step(Op::FMul, k == 0 ? sums[0] : product,
                    {a[k * rows + i % rows], b[i / rows * terms + k]});
      if (k != 0)
        add_lane_step(Op::FAdd, k + 1 == terms && !accumulates ? result[i] : sums[k % 2],
                      {sums[(k + 1) % 2], product});
    }
    if (accumulates)
      add_lane_step(Op::FAdd, result[i], {sums[(terms + 1) % 2], operand_of(inst[2])[0]});
  }
  define(result.cells);
  return true;
}

void FunctionDecoder::decode_by_component(const Inst& inst) {
  const auto unsupported = [&] {
    return Refusal{formatted("Op{} cannot be run", grammar_of(inst.op).name())};
  };
  if (has_two_results(inst.op)) {
    const Operand first = operand_of(inst[0]);
    const bool stores = inst.op == Op::GlslModf || inst.op == Op::GlslFrexp;
    const Operand second =
                      new_operand(stores ? type_of(inst[1]).element : types_.part(inst.type, 1)),
                  result = new_operand(stores ? inst.type : types_.part(inst.type, 0));
    Operation operation{OperationKind::Pair,
                        &inst,
                        result,
                        {second, first, stores ? first : operand_of(inst.operands().back())}};
    add(std::move(operation));
    Cells cells = result.cells;
    stores ? store(inst[1], second.cells)
           : void(cells.insert(cells.end(), second.cells.begin(), second.cells.end()));
    return define(std::move(cells));
  }
  if (eval::combines_components(inst.op)) return void(add_operation(OperationKind::Whole, inst));
  if (inst.count == 0 || inst.count > 4 || inst.type == TypeId::Void) throw unsupported();

  const Op op = inst.op == Op::PtrEqual      ? Op::IEqual
                : inst.op == Op::PtrNotEqual ? Op::INotEqual
                                             : inst.op;
  const Operand result = new_operand(inst.type);
  std::vector<Operand> operands;
  SmallVector<eval::Lane, 4> trial;
  for (const Value operand : inst.operands()) {
    if (operands.emplace_back(operand_of(operand)).cells.empty()) throw unsupported();
    trial.push_back({operands.back().scalar, 0});
  }
  eval::Lane outcome{result.scalar};
  if (eval::evaluate_lane(op, trial, outcome) == eval::Status::NotEvaluated) throw unsupported();
  if (op == Op::Select && decoder_.probes && &inst == &function_.insts[at_])
    add_probes(operands[0]);
  for (u32 i = 0; i < result.size(); ++i) {
    SmallVector<ScalarCells, 4> places;
    for (const Operand& operand : operands) places.push_back(operand[i < operand.size() ? i : 0]);
    add_lane_step(op, result[i], places);
  }
  define(result.cells);
}

void FunctionDecoder::add_probes(const Operand& condition) {
  const u32 site = decoder_.add_site(Loc::None, Op::Nop);
  decoder_.add_site(Loc::None, Op::Nop);
  program_.choices.push_back({site, index_, at_});
  for (const u32 cell : condition.cells) add_step({StepKind::Probe, site, 0, cell});
}

void FunctionDecoder::add_lane_step(Op op, ScalarCells result, List<ScalarCells> operands) {
  LaneOperation operation{op, result, size32(operands), {}};
  std::ranges::copy(operands, operation.operands.begin());
  const auto& [a, b, c, d] = operation.operands;
  const bool have_one_width = std::ranges::all_of(operands, [&](ScalarCells place) {
    return op == Op::Select || bit_width(place.scalar) == bit_width(operands[0].scalar);
  });
  add_step({StepKind::Lane, site_, result.low, a.low, b.low, c.low,
            size32(program_.lane_operations),
            have_one_width ? eval::find_kernel(op, a.scalar, result.scalar) : nullptr});
  program_.lane_operations.push_back(operation);
}

}  // namespace shale::exec
