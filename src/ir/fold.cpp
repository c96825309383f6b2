#include "ir/fold.h"

#include <algorithm>
#include <array>
#include <optional>
#include <span>

#include "base/attributes.h"

namespace shale::ir {
namespace {

bool set_shape(const Module& module, TypeId id, eval::Numbers& numbers) {
  const Type type = module.types[id];
  if (!type.is_numbers() || type.has(module.floats_with_modes)) return false;
  numbers.scalar = type.scalar;
  numbers.rows = module.types.rows(id);
  numbers.columns = type.is(TypeKind::Matrix) ? type.count : 1;
  return true;
}

// With `in_doubles`, a float is read as the double that it was rounded from (Module::float_near).
void read_bits(const Module& module, Value constant, bool in_doubles, u64*& out) {
  const Global& global = module[constant];
  if (global.kind == GlobalKind::Scalar && in_doubles && global.type == kFloat) {
    *out++ = global.unspecialized
                 ? module[global.unspecialized].bits
                 : encode_float(decode_float(global.bits, Scalar::F32), Scalar::F64);
  } else if (global.kind == GlobalKind::Scalar) {
    *out++ = global.bits;
  }
  for (const Value part : global.operands()) read_bits(module, part, in_doubles, out);
}

Value make_constant(Module& module, TypeId id, bool in_doubles, const u64*& bits) {
  const Type type = module.types[id];
  if (in_doubles && id == kFloat) return module.float_near(decode_float(*bits++, Scalar::F64));
  if (type.is(TypeKind::Scalar)) return module.scalar(type.scalar, *bits++);
  ValueVector parts;
  for (u32 i = 0; i < type.count; ++i)
    parts.push_back(make_constant(module, type.element, in_doubles, bits));
  return module.composite(id, parts);
}

// These operations depend on a float's exact bits or rounding, so they are never computed in
// doubles.
bool needs_exact_floats(Op op) {
  return op == Op::Bitcast || op == Op::FConvert || op == Op::ConvertSToF ||
         op == Op::ConvertUToF || op == Op::QuantizeToF16 ||
         (op >= Op::GlslPackSnorm4x8 && op <= Op::GlslUnpackDouble2x32);
}

bool is_usable(eval::Status status, Folding folding) {
  return folding == Folding::Exact ? status == eval::Status::Defined
                                   : status != eval::Status::NotEvaluated;
}

// A fast path for scalar integers, such as loop counters and indices. Gives nullopt for other
// operations, and an empty Value if the result is undefined.
std::optional<Value> evaluate_integers(Module& module, Op op, TypeId type, Values operands,
                                       Folding folding) {
  const auto is_integer_or_bool = [](TypeId id) {
    return vector_size(id) == 1 && id <= numeric_type(Scalar::U64);
  };
  std::array<eval::Lane, 2> lanes;
  if (!is_integer_or_bool(type) || operands.size() > lanes.size()) return std::nullopt;
  for (size_t i = 0; i < operands.size(); ++i) {
    if (operands[i].is_literal() || !is_integer_or_bool(module[operands[i]].type))
      return std::nullopt;
    lanes[i] = {module.types[module[operands[i]].type].scalar, module[operands[i]].bits};
  }
  eval::Lane result{module.types[type].scalar};
  if (op == Op::Bitcast) return module.scalar(result.scalar, lanes[0].bits);
  const eval::Status status =
      eval::evaluate_lane(op, std::span(lanes).first(operands.size()), result);
  if (status == eval::Status::NotEvaluated) return std::nullopt;
  return is_usable(status, folding) ? module.scalar(result.scalar, result.bits) : Value();
}

SHALE_NOINLINE Value evaluate(Module& module, Op op, TypeId type, Values operands,
                              Folding folding) {
  const bool in_doubles = folding == Folding::Expression && !needs_exact_floats(op);
  std::array<eval::Numbers, 4> inputs;
  eval::Numbers result;
  const auto shape = [&](TypeId id, eval::Numbers& numbers) {
    const bool is_numbers = set_shape(module, id, numbers);
    if (in_doubles && numbers.scalar == Scalar::F32) numbers.scalar = Scalar::F64;
    return is_numbers;
  };
  if (operands.size() > inputs.size() || !shape(type, result)) return {};
  for (size_t i = 0; i < operands.size(); ++i) {
    if (operands[i].is_literal() || !shape(module[operands[i]].type, inputs[i])) return {};
    u64* out = inputs[i].bits.data();
    read_bits(module, operands[i], in_doubles, out);
  }
  if (!is_usable(eval::evaluate(op, {inputs.data(), operands.size()}, result), folding)) return {};
  const u64* bits = result.bits.data();
  return make_constant(module, type, in_doubles, bits);
}

// Flattens the operands of a vector's constructor into scalars.
ValueVector components(Module& module, Values operands) {
  ValueVector parts;
  for (const Value operand : operands) {
    const Type type = module.types[module[operand].type];
    if (!type.is(TypeKind::Vector)) parts.push_back(operand);
    for (u32 i = 0; type.is(TypeKind::Vector) && i < type.count; ++i) {
      const Value part = constant_part(module, operand, i);
      parts.push_back(part ? part
                           : fold_specialized(module, Op::CompositeExtract, type.element,
                                              {operand, Value::literal(i)}));
    }
  }
  return parts;
}

Value insert(Module& module, Value part, Value whole, Values path) {
  if (path.empty()) return part;
  const TypeId type = module[whole].type;
  if (!module.types[type].is_numbers()) return {};
  ValueVector parts(module[whole].operands());
  Value& changed = parts[path[0].index()];
  changed = insert(module, part, changed, path.subspan(1));
  return module.composite(type, parts);
}

Value extract(Module& module, Value whole, Values path) {
  for (const Value index : path) {
    if (whole) whole = constant_part(module, whole, module.number_of(index));
  }
  return whole;
}

bool allowed_in_spec_constant(Op op, u32 spirv_minor) {
  switch (op) {
    case Op::UConvert: return spirv_minor >= 4;
    case Op::SConvert:
    case Op::FConvert:
    case Op::SNegate:
    case Op::Not:
    case Op::IAdd:
    case Op::ISub:
    case Op::IMul:
    case Op::UDiv:
    case Op::SDiv:
    case Op::UMod:
    case Op::SRem:
    case Op::SMod:
    case Op::ShiftRightLogical:
    case Op::ShiftRightArithmetic:
    case Op::ShiftLeftLogical:
    case Op::BitwiseOr:
    case Op::BitwiseXor:
    case Op::BitwiseAnd:
    case Op::VectorShuffle:
    case Op::CompositeExtract:
    case Op::CompositeConstruct:
    case Op::LogicalOr:
    case Op::LogicalAnd:
    case Op::LogicalNot:
    case Op::LogicalEqual:
    case Op::LogicalNotEqual:
    case Op::Select:
    case Op::IEqual:
    case Op::INotEqual:
    case Op::ULessThan:
    case Op::SLessThan:
    case Op::UGreaterThan:
    case Op::SGreaterThan:
    case Op::ULessThanEqual:
    case Op::SLessThanEqual:
    case Op::UGreaterThanEqual:
    case Op::SGreaterThanEqual: return true;
    default: return false;
  }
}

}  // namespace

Value constant_part(Module& module, Value composite, u64 index) {
  if (!composite.is_global()) return {};
  const Global whole = module[composite];
  if (index >= module.types[whole.type].count) return {};
  if (whole.kind == GlobalKind::Composite || whole.op == Op::CompositeConstruct)
    return whole.operands()[index];
  const TypeId type = module.types.part(whole.type, static_cast<u32>(index));
  if (whole.kind == GlobalKind::Null) return module.zero(type);
  return whole.kind == GlobalKind::Undef ? module.undef(type) : Value();
}

Value fold_constants(Module& module, Op op, TypeId type, Values operands, Folding folding) {
  for (const Value operand : operands) {
    if (!operand.is_literal() && !module.is_constant(operand)) return {};
  }
  if (operands.empty() || module.types[type].has(module.storage_only)) return {};
  switch (op) {
    case Op::CompositeConstruct:
      if (module.types[type].is(TypeKind::Vector))
        return module.composite(type, components(module, operands));
      return module.composite(type, operands);
    case Op::CompositeExtract: return extract(module, operands[0], operands.subspan(1));
    case Op::CompositeInsert: return insert(module, operands[0], operands[1], operands.subspan(2));
    case Op::VectorExtractDynamic:
      return constant_part(module, operands[0], module[operands[1]].bits);
    case Op::VectorShuffle: {
      const ValueVector both = components(module, operands.first(2));
      ValueVector parts;
      for (const Value index : operands.subspan(2)) parts.push_back(both[index.index()]);
      return module.composite(type, parts);
    }
    case Op::CopyObject: return operands[0];
    case Op::Select:
      if (module.is(operands[0], GlobalKind::Scalar))
        return operands[module[operands[0]].bits != 0 ? 1 : 2];
      [[fallthrough]];
    default: {
      const std::optional<Value> integer = evaluate_integers(module, op, type, operands, folding);
      return integer ? *integer : evaluate(module, op, type, operands, folding);
    }
  }
}

Value fold_specialized(Module& module, Op op, TypeId id, Values operands) {
  ValueVector defaults;
  for (const Value operand : operands) {
    const bool fixed = operand.is_literal();
    if (!fixed && !module.is_constant_or_specialized(operand)) return {};
    defaults.push_back(fixed ? operand : module.unspecialized(operand));
  }
  const Type type = module.types[id];
  if (type.has(module.storage_only)) return {};
  const Type first = module.types[operands.empty() ? TypeId::None : module[operands[0]].type];
  if (op == Op::Bitcast && is_integer(type.scalar) && is_integer(first.scalar) &&
      type.count == first.count) {
    // OpSpecConstantOp has no Bitcast in shaders, but adding zero can change the signedness too.
    return fold_specialized(module, Op::IAdd, id, {operands[0], module.zero(id)});
  }
  if (op == Op::UConvert && !allowed_in_spec_constant(op, module.spirv_minor) &&
      type.is_scalar_or_vector()) {
    // Before SPIR-V 1.4, OpSpecConstantOp has only SConvert, so a mask undoes the sign extension.
    const Value extended = fold_specialized(module, Op::SConvert, id, operands);
    if (!extended || bit_width(type.scalar) <= bit_width(first.scalar)) return extended;
    Value mask = module.scalar(type.scalar, (u64{1} << bit_width(first.scalar)) - 1);
    if (type.is(TypeKind::Vector)) mask = module.composite(id, ValueVector(type.count, mask));
    return fold_specialized(module, Op::BitwiseAnd, id, {extended, mask});
  }
  if (!allowed_in_spec_constant(op, module.spirv_minor) || first.is(TypeKind::CooperativeMatrix))
    return {};
  if (op == Op::Select && (!type.is_scalar_or_vector() || first.count != type.count)) return {};
  if (op == Op::CompositeExtract) {
    if (const Value part = extract(module, operands[0], operands.subspan(1))) return part;
  }
  const bool all_known =
      std::all_of(defaults.begin(), defaults.end(), [](Value v) { return bool(v); });
  const Value unspecialized =
      all_known ? fold_constants(module, op, id, defaults, Folding::Default) : Value();
  ValueVector kept = op == Op::CompositeConstruct && type.is(TypeKind::Vector)
                         ? components(module, operands)
                         : ValueVector(operands);
  for (Value& operand : kept) operand = operand.is_global() ? module.rounded(operand) : operand;
  return module.spec_operation(op, id, kept, unspecialized);
}

}  // namespace shale::ir
