#include "front/lower/numbers.h"

#include <algorithm>

namespace shale::lower {
namespace {

using namespace ir;

// The 32-bit type that a conversion must go through, or None if it can be direct. An 8- or 16-bit
// type that the shader may only load and store converts directly only to another width of the same
// kind (integer or float).
Scalar intermediate_scalar(const Module& module, Scalar from, Scalar to) {
  for (const Scalar narrow : {from, to}) {
    const Scalar other = narrow == from ? to : from;
    const Scalar wide = is_float(narrow)    ? Scalar::F32
                        : is_signed(narrow) ? Scalar::I32
                                            : Scalar::U32;
    const bool only_resizes = is_float(narrow)
                                  ? is_float(other)
                                  : is_integer(other) && bit_width(other) != bit_width(narrow);
    const bool restricted = (module.storage_only & holds::scalar(narrow)) != 0 ||
                            (is_storage_float(narrow) && other == Scalar::Bool);
    if (restricted && !only_resizes) return wide;
  }
  return Scalar::None;
}

Value first_components(Builder& builder, Value vector, u32 count, u16 flags) {
  if (count == 1) return builder.extract(vector, 0);
  Types& types = builder.module().types;
  ValueVector operands{vector, vector};
  for (u32 i = 0; i < count; ++i) operands.push_back(Value::literal(i));
  return builder.emit(Op::VectorShuffle, numeric_type(types[builder.type_of(vector)].scalar, count),
                      operands, flags);
}

}  // namespace

Value convert(Builder& builder, Value value, TypeId to_type, u16 flags) {
  Module& module = builder.module();
  Types& types = module.types;
  const TypeId from_type = builder.type_of(value);
  if (from_type == to_type) return value;
  const Type target = types[to_type];
  if (target.is(TypeKind::Matrix)) {
    ValueVector columns;
    for (u32 i = 0; i < target.count; ++i)
      columns.push_back(convert(builder, builder.extract(value, i), target.element, flags));
    return builder.emit(Op::CompositeConstruct, to_type, columns, flags);
  }
  const Scalar from = types[from_type].scalar, to = target.scalar;
  const auto by_way_of = [&](Scalar middle) {
    return convert(builder, convert(builder, value, types.with_component(to_type, middle)), to_type,
                   flags);
  };
  if (const Scalar middle = intermediate_scalar(module, from, to); middle != Scalar::None)
    return by_way_of(middle);
  if (to == Scalar::Bool)
    return builder.emit(is_float(from) ? Op::FUnordNotEqual : Op::INotEqual, to_type,
                        {value, module.zero(from_type)});
  if (from == Scalar::Bool)
    return builder.emit(Op::Select, to_type,
                        {value, module.number(to_type, 1), module.zero(to_type)}, flags);

  Op op = Op::Bitcast;
  if (is_float(from)) {
    op = is_float(to) ? Op::FConvert : is_signed(to) ? Op::ConvertFToS : Op::ConvertFToU;
  } else if (is_float(to)) {
    op = is_signed(from) ? Op::ConvertSToF : Op::ConvertUToF;
  } else if (bit_width(to) < bit_width(from)) {
    op = Op::SConvert;
  } else if (bit_width(to) > bit_width(from)) {
    if (is_unsigned(from) && is_signed(to)) return by_way_of(with_sign(to, false));
    op = is_signed(from) ? Op::SConvert : Op::UConvert;
  }
  return builder.emit(op, to_type, {value}, flags);
}

Value construct(Builder& builder, TypeId id, Values parts, u16 flags) {
  Types& types = builder.module().types;
  const Type type = types[id];
  const u32 rows = types.rows(id);
  const TypeId column_type = type.is(TypeKind::Matrix) ? type.element : id;
  u32 missing = types.component_count(id), in_column = 0;
  ValueVector pieces, columns;

  const auto add_piece = [&](Value piece, u32 size) {
    pieces.push_back(convert(builder, piece, numeric_type(type.scalar, size), flags));
    missing -= size;
    in_column += size;
    if (in_column < rows) return;
    columns.push_back(pieces.size() == 1
                          ? pieces[0]
                          : builder.emit(Op::CompositeConstruct, column_type, pieces, flags));
    pieces.clear();
    in_column = 0;
  };
  const auto add_vector = [&](Value vector) {
    const u32 size = types[builder.type_of(vector)].count, taken = std::min(size, missing);
    if (taken <= rows - in_column)
      return add_piece(taken == size ? vector : first_components(builder, vector, taken, flags),
                       taken);
    for (u32 i = 0; i < taken; ++i) add_piece(builder.extract(vector, i), 1);
  };
  for (const Value part : parts) {
    const Type part_type = types[builder.type_of(part)];
    if (!part_type.is(TypeKind::Matrix)) add_vector(part);
    for (u32 i = 0; part_type.is(TypeKind::Matrix) && i < part_type.count && missing != 0; ++i)
      add_vector(builder.extract(part, i));
  }
  return type.is(TypeKind::Matrix) ? builder.emit(Op::CompositeConstruct, id, columns, flags)
                                   : columns[0];
}

Value reshape(Builder& builder, TypeId id, Value from, u16 flags) {
  Module& module = builder.module();
  const Type type = module.types[id], source = module.types[builder.type_of(from)];
  const TypeId scalar = numeric_type(type.scalar);
  const bool from_scalar = source.is(TypeKind::Scalar);
  const u32 rows = module.types.rows(id),
            source_rows = from_scalar ? 0 : module.types[source.element].count;
  const Value diagonal =
      from_scalar ? convert(builder, from, scalar, flags) : module.number(scalar, 1);
  ValueVector columns;
  for (u32 column = 0; column < type.count; ++column) {
    const bool copied = !from_scalar && column < source.count;
    ValueVector parts;
    if (copied) parts.push_back(builder.extract(from, column));
    for (u32 row = copied ? source_rows : 0; row < rows; ++row)
      parts.push_back(row == column ? diagonal : module.zero(scalar));
    columns.push_back(construct(builder, type.element, parts, flags));
  }
  return builder.emit(Op::CompositeConstruct, id, columns, flags);
}

Value compare(Builder& builder, Value a, Value b, bool equal) {
  Types& types = builder.module().types;
  const Type type = types[builder.type_of(a)];
  if (type.is(TypeKind::Pointer)) {
    constexpr TypeId kAddress = numeric_type(Scalar::U32, 2);
    const Value first = builder.emit(Op::Bitcast, kAddress, {a});
    return compare(builder, first, builder.emit(Op::Bitcast, kAddress, {b}), equal);
  }
  if (type.is_scalar_or_vector()) {
    const Op op = type.scalar == Scalar::Bool ? (equal ? Op::LogicalEqual : Op::LogicalNotEqual)
                  : is_float(type.scalar)     ? (equal ? Op::FOrdEqual : Op::FUnordNotEqual)
                                              : (equal ? Op::IEqual : Op::INotEqual);
    const Value each = builder.emit(op, numeric_type(Scalar::Bool, type.count), {a, b});
    return type.count == 1 ? each : builder.emit(equal ? Op::All : Op::Any, kBool, {each});
  }
  Value result;
  for (u32 i = 0; i < type.count; ++i) {
    const Value first = builder.extract(a, i);
    const Value part = compare(builder, first, builder.extract(b, i), equal);
    result =
        i == 0 ? part : builder.emit(equal ? Op::LogicalAnd : Op::LogicalOr, kBool, {result, part});
  }
  return result;
}

Value operate(Builder& builder, Op op, TypeId id, Values operands, u16 flags) {
  const Type type = builder.module().types[id];
  const bool by_column =
      op == Op::FAdd || op == Op::FSub || op == Op::FMul || op == Op::FDiv || op == Op::FNegate;
  if (!by_column || !type.is(TypeKind::Matrix)) return builder.emit(op, id, operands, flags);
  ValueVector columns;
  for (u32 i = 0; i < type.count; ++i) {
    ValueVector parts;
    for (const Value operand : operands) parts.push_back(builder.extract(operand, i));
    columns.push_back(builder.emit(op, type.element, parts, flags));
  }
  return builder.emit(Op::CompositeConstruct, id, columns, flags);
}

}  // namespace shale::lower
