#include "front/hlsl/builtins/operator_ops.h"

#include <algorithm>
#include <vector>

#include "front/hlsl/builtins/emitter.h"

namespace shale::hlsl {
namespace {

using ir::TypeId;

// In Vulkan, OpSRem is undefined for a negative operand, so `%` is computed from the quotient.
Value remainder_from_quotient(Emitter& e, Values in) {
  return e.op(Op::ISub, {in[0], e.op(Op::IMul, {e.op(Op::SDiv, in), in[1]})});
}

Value lower_by_rows(Emitter& e, Values in) {
  const Op op = e.data<Op>();
  return e.by_rows(e.type(), in, [&](TypeId row, Values rows) {
    return op == Op::SRem ? remainder_from_quotient(e, rows) : e.op(op, row, rows);
  });
}

Value lower_shift(Emitter& e, Values in) {
  return e.by_rows(e.type(), in, [&](TypeId row, Values rows) {
    const Value mask = e.number(row, bit_width(scalar_of(e.type()->base)) - 1);
    return e.op(e.data<Op>(), {rows[0], e.op(Op::BitwiseAnd, {rows[1], mask})});
  });
}

Value lower_select(Emitter& e, Values in) {
  if (e.operand_type(0)->size() == 1 && e.module.is_constant(in[0]))
    return in[e.module[in[0]].bits != 0 ? 1 : 2];
  return e.by_rows(e.type(), in,
                   [&](TypeId row, Values rows) { return e.op(Op::Select, row, rows); });
}

Value lower_fill_with_scalar(Emitter& e, Values in) {
  return e.refill(e.type(), {{in[0], e.operand_type(0)}}, true);
}

Value lower_convert_numbers(Emitter& e, Values in) {
  const Type *from = e.operand_type(0), *to = e.type();
  const bool has_rows = from->has_rows() || to->has_rows();
  if (from->size() == to->size() && (from->rows == to->rows || !has_rows))
    return e.convert(in[0], to->ir);
  if (from->size() == 1) return lower_fill_with_scalar(e, in);
  if (!has_rows) return e.convert(e.components(in[0], 0, to->size()), to->ir);
  if (!from->is(Kind::Matrix) || !to->is(Kind::Matrix)) return e.refill(to, {{in[0], from}});
  // A smaller matrix is the upper left corner of the larger.
  SmallVector<Emitter::Piece> rows;
  for (u32 i = 0; i < to->rows; ++i)
    rows.push_back({e.components(e.part(in[0], i), 0, to->columns),
                    Emitter::vector_type(from->base, to->columns)});
  return e.refill(to, rows);
}

// Whether the operands are scalars and vectors that exactly fill the node's vector.
bool exactly_fills_vector(const Emitter& e) {
  if (!e.type()->is(Kind::Vector)) return false;
  u32 size = 0;
  for (u32 i = 0; i < e.expr.count; ++i) {
    const Type* part = e.operand_type(i);
    if (!part->is_arithmetic() || part->has_rows()) return false;
    size += part->size();
  }
  return size == e.type()->size();
}

Value lower_fill_with_leaves(Emitter& e, Values in) {
  if (exactly_fills_vector(e)) {
    ValueVector parts;
    for (const Value part : in)
      parts.push_back(e.convert(part, e.like(part, scalar_of(e.type()->base))));
    return e.compose(e.expr.type, parts);
  }
  std::vector<Emitter::Piece> pieces;
  pieces.reserve(in.size());
  for (size_t i = 0; i < in.size(); ++i) pieces.push_back({in[i], e.operand_type(i)});
  return e.refill(e.type(), pieces);
}

// Converts `value` when a cast is read or written as a place. Elements of `target` that `source`
// lacks come from `old`, or are zero if there is no `old`.
Value convert_over(Emitter& e, Value value, const Type* source, const Type* target, Value old) {
  if (leaf_count(source) == 1) return e.refill(target, {{value, source}}, source->is_arithmetic());
  if (leaf_count(source) >= leaf_count(target) && !(source->has_rows() && target->is(Kind::Matrix)))
    return e.refill(target, {{value, source}});
  ValueVector scalars;
  const TypeId scalar = ir::numeric_type(scalar_of(target->base));
  for (u32 row = 0; row < target->rows; ++row) {
    for (u32 column = 0; column < target->columns; ++column) {
      const bool is_given = row < source->rows && column < source->columns;
      scalars.push_back(is_given ? e.convert(e.element(value, source, row, column), scalar)
                        : old    ? e.element(old, target, row, column)
                                 : e.module.zero(scalar));
    }
  }
  return e.numbers(target, scalars);
}

Value read_converted_place(Emitter& e, Values in) {
  return convert_over(e, in[0], e.operand_type(0), e.type(), {});
}

Value write_converted_place(Emitter& e, Values in, Value value) {
  return convert_over(e, value, e.type(), e.operand_type(0), in[0]);
}

Value read_bit_field(Emitter& e, Values in) { return e.read_bits(in[0], *e.data<const Field*>()); }

Value write_bit_field(Emitter& e, Values in, Value value) {
  return e.write_bits(in[0], *e.data<const Field*>(), value);
}

Value lower_value_as_stored(Emitter& e, Values in) {
  const tree::Expr& view = *e.data<const tree::Expr*>();
  return e.read_view(view, e.write_view(view, e.module.zero(view.type), in[0]));
}

Value lower_matrix_swizzle(Emitter& e, Values in) {
  const auto& swizzle = e.data<MatrixSwizzle>();
  ValueVector parts;
  for (u32 i = 0; i < e.type()->size(); ++i)
    parts.push_back(e.element(in[0], swizzle.matrix, swizzle.rows[i], swizzle.columns[i]));
  return e.compose(e.expr.type, parts);
}

Value read_matrix_swizzle(Emitter& e, Values in) {
  return lower_matrix_swizzle(e, {e.load(in[0])});
}

// Stores one element at a time, because another invocation may be writing the others.
Value write_matrix_swizzle(Emitter& e, Values in, Value value) {
  const auto& swizzle = e.data<MatrixSwizzle>();
  for (u32 i = 0; i < e.type()->size(); ++i) {
    ValueVector path;
    if (swizzle.matrix->rows > 1) path.push_back(e.uint(swizzle.rows[i]));
    if (swizzle.matrix->columns > 1) path.push_back(e.uint(swizzle.columns[i]));
    e.store(in[0], path, e.part(value, i));
  }
  return {};
}

Value lower_position_among(Emitter& e, Values in) {
  const Values labels = e.data<Values>();
  Value position = e.uint(size32(labels));
  for (u32 i = 0; i < labels.size(); ++i)
    position = e.select(e.op(Op::IEqual, ir::kBool, {in[0], labels[i]}), e.uint(i), position);
  return position;
}

Value lower_temporary_copy(Emitter& e, Values in) {
  const Value copy = e.builder.variable(e.operand_type(0)->ir);
  e.builder.store(copy, in[0]);
  return copy;
}

Value lower_undefined(Emitter& e, Values) { return e.module.undef(e.expr.type); }

}  // namespace

constexpr IntrinsicOp kByRows{"R by_rows(T operands...)", Effects::None, lower_by_rows};
constexpr IntrinsicOp kShift{"T shift(T value, T count)", Effects::None, lower_shift};
constexpr IntrinsicOp kSelect{"T select(boolNxM test, T if_true, T if_false)", Effects::None,
                              lower_select};
constexpr IntrinsicOp kConvertNumbers{"R convert(T value)", Effects::None, lower_convert_numbers};
constexpr IntrinsicOp kFillWithScalar{"R fill_with_scalar(T value)", Effects::None,
                                      lower_fill_with_scalar};
constexpr IntrinsicOp kFillWithLeaves{"R fill_with_leaves(...)", Effects::None,
                                      lower_fill_with_leaves};
constexpr IntrinsicOp kConvertedPlace{"R converted_place(T place)", Effects::None,
                                      read_converted_place, write_converted_place};
constexpr IntrinsicOp kBitField{"T bit_field(T word)", Effects::None, read_bit_field,
                                write_bit_field};
constexpr IntrinsicOp kValueAsStored{"T as_stored(T value)", Effects::None, lower_value_as_stored};
constexpr IntrinsicOp kMatrixSwizzle{"R matrix_swizzle(T matrix)", Effects::None,
                                     lower_matrix_swizzle};
constexpr IntrinsicOp kMatrixSwizzlePlace{"R matrix_swizzle(T* matrix)", Effects::Varies,
                                          read_matrix_swizzle, write_matrix_swizzle};
constexpr IntrinsicOp kPositionAmong{"uint position_among(T selector)", Effects::None,
                                     lower_position_among};
constexpr IntrinsicOp kTemporaryCopy{"T* temporary_copy(T value)", Effects::Varies,
                                     lower_temporary_copy};
constexpr IntrinsicOp kUndefined{"T undefined()", Effects::Varies, lower_undefined};

}  // namespace shale::hlsl
