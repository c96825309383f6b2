// Implicit conversions, casts, and the common type of two operands.
#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>

#include "front/hlsl/builtins/nodes.h"
#include "front/hlsl/builtins/operator_ops.h"
#include "front/hlsl/check/expressions.h"
#include "front/hlsl/interface/resources.h"

namespace shale::hlsl {
namespace {

// The costs of the kinds of conversion. They are far apart, so that in a sum over the arguments of
// a call the worst kind decides.
constexpr u64 kLiteral = 1, kSplat = kLiteral << 12, kWiden = kSplat << 6,
              kChangeSign = kWiden << 8, kNarrow = kChangeSign << 6, kToFloat = kNarrow << 8,
              kToInteger = kToFloat << 6, kTruncate = kToInteger << 6;

u64 base_cost(Base from, Base to) {
  if (from == to) return 0;
  if (underlying(from) != from || underlying(to) != to)
    return base_cost(underlying(from), underlying(to)) + kLiteral;
  const u32 from_bits = info(from).bits, to_bits = info(to).bits;
  const u64 apart = (std::max(from_bits, to_bits) - std::min(from_bits, to_bits)) / 16 + 1;
  if (from == Base::LiteralInt && to != Base::Bool) {
    return kLiteral * (to == Base::Int     ? 1
                       : to == Base::Uint  ? 2
                       : to == Base::Float ? 6
                       : is_float(to)
                           ? (to == Base::Double ? 8 : 7)
                           : (is_signed(scalar_of(to)) ? 3 : 4) + (to_bits < 32 ? 1 : 0));
  }
  if (from == Base::LiteralFloat && is_float(to))
    return kLiteral * (to == Base::Float ? 1 : to == Base::Double ? 2 : 3);
  if (to == Base::Bool) return kToInteger * 2;
  const u64 unusual = to == Base::Int || to == Base::Float ? 0 : kWiden;
  if (from == Base::Bool) return (is_float(to) ? kToFloat : kChangeSign) + unusual;
  if (is_float(from) != is_float(to))
    return (is_float(to) ? kToFloat * (to_bits < 32 ? 2 : 1) : kToInteger) + unusual;
  const bool changes_sign = is_signed(scalar_of(from)) != is_signed(scalar_of(to));
  return (changes_sign ? kChangeSign : 0) + (to_bits < from_bits ? kNarrow : kWiden) * apart;
}

// Gives kNoConversion if `from` has too few rows or columns, unless it has one component to splat.
u64 shape_cost(const Type* from, const Type* to) {
  const u64 other_kind = from->kind != to->kind ? kSplat : 0;
  if (from->size() == 1) return to->size() == 1 ? other_kind : kSplat * 2;
  if (to->size() == 1) return kTruncate * (from->size() - 1) + other_kind;
  if (from->kind == to->kind) {
    if (from->rows < to->rows || from->columns < to->columns) return kNoConversion;
  } else if (from->size() != to->size() &&
             (from->has_rows() || to->has_rows() || from->size() < to->size())) {
    return kNoConversion;
  }
  return kTruncate * (from->size() - to->size()) + other_kind;
}

bool derives_from(const Type* type, const Type* base) {
  while (type != nullptr && type != base)
    type = type->is(Kind::Struct) ? type->record->base : nullptr;
  return type != nullptr;
}

bool fits_heap(const Type* entry, const Type* to) {
  return to->is_resource() &&
         to->is(ObjectKind::Sampler) == entry->object->has(trait::kForSamplers);
}

// Whether `a` and `b` are images that differ at most in their sample count, such as the 4 in
// Texture2DMS<float, 4>.
bool are_alike_objects(const Type* a, const Type* b) {
  return a->is_resource() && a->object == b->object && a->element != nullptr &&
         b->element != nullptr && a->element->plain == b->element->plain &&
         a->is(ObjectKind::Image);
}

// Before HLSL 2021, aggregates with equal numbers of leaves convert implicitly. Since HLSL 2021,
// only arrays and unnamed structs do, and only if both sides have the same scalar types.
bool converts_elementwise_since_2021(const Type* from, const Type* to) {
  if (from->kind != to->kind || (to->is(Kind::Struct) && to->record->name != kAnonymous))
    return false;
  return bases_in(from) == bases_in(to);
}

// Whether a cast to or from an aggregate keeps the number of scalars and the set of their types.
bool only_regroups(const Type* from, const Type* to) {
  const auto is_plain = [](const Type* type) {
    return !holds_bit_field(type) && !holds_object(type);
  };
  return (to->is_aggregate() || from->is_aggregate()) && !to->is(Kind::Matrix) && is_plain(to) &&
         is_plain(from) && leaf_count(to) > 1 && leaf_count(to) == leaf_count(from) &&
         bases_in(to) == bases_in(from);
}

TypedExpr retyped(const TypedExpr& term, const Type* type) { return {term.node, type, term.loc}; }

TypedExpr convert_numbers(ExprFactory& exprs, const TypedExpr& term, const Type* to) {
  const Type* from = term.type;
  if (from == to) return term;
  Expr& node = *term.node;
  // `test ? 1 : 2` has a literal type, which exists only at compile time, so each arm is converted.
  if (is_literal(from->base) && node.is(ExprKind::Conditional)) {
    const auto arm = [&](u32 at) {
      return convert_numbers(exprs, {&node[at], from, term.loc}, to);
    };
    return exprs.make(ExprKind::Conditional, to, node.loc,
                      {{&node[0], exprs.types.boolean}, arm(1), arm(2)});
  }
  if (is_literal(from->base) && node.is(ExprKind::Sequence))
    return exprs.then({&node[0], exprs.types.void_type},
                      convert_numbers(exprs, {&node[1], from, term.loc}, to));
  const bool keeps_shape = from->size() == to->size() &&
                           (from->rows == to->rows || (!from->has_rows() && !to->has_rows()));
  if (keeps_shape && from->ir == to->ir) return retyped(term, to);
  // A fast path for scalar constants, which most literals are.
  if (from->size() == 1 && to->size() == 1 && is_constant(term) &&
      exprs.module.is(node.value, ir::GlobalKind::Scalar)) {
    const TypedExpr converted = exprs.constant(
        convert_constant(exprs.module, node.value, scalar_of(to->base)), to, term.loc);
    if (is_min_precision(to->base)) converted.node->precision = tree::Precision::Medium;
    return converted;
  }
  return intrinsic_node(exprs, kConvertNumbers, to, term.loc, {term});
}

// Casts to or from a type with bit-fields. As in DXC, the cast works on the words that hold the
// bit-fields, whereas an initializer list has a value for each bit-field. In a cast to a type
// without bit-fields, each bit-field gives a copy of its whole word.
TypedExpr cast_by_words(ExprFactory& exprs, const TypedExpr& term, const Type* to, Loc loc) {
  const TypedExpr source =
      retyped(term, exprs.types.without_bit_fields(term.type, !holds_bit_field(to)));
  return retyped(cast(exprs, source, exprs.types.without_bit_fields(to, false), loc), to);
}

[[noreturn]] void fail_to_convert(ExprFactory& exprs, const TypedExpr& term, const Type* to,
                                  bool is_cast) {
  const bool cast_would_do =
      !is_cast && !holds_object(term.type) && !holds_object(to) && !to->is(Kind::Void) &&
      (leaf_count(term.type) == 1 || leaf_count(term.type) >= leaf_count(to)) &&
      !(term.type->is_numeric() && to->is_numeric());
  exprs.fail({term.loc, DiagnosticId::TypeMismatch}, "cannot convert '{}' to '{}'{}",
             name_of(term.type), name_of(to), cast_would_do ? " without a cast" : "");
}

}  // namespace

u64 conversion_cost(const ExprFactory& exprs, const Type* from, const Type* to) {
  to = to->plain;
  if (from == to) return 0;
  if (to->is_numeric() &&
      (from->is_numeric() || (from->is(Kind::Enum) && !from->record->is_scoped))) {
    const u64 shape = shape_cost(from->is(Kind::Enum) ? exprs.types.integer : from, to);
    return shape == kNoConversion
               ? shape
               : shape + base_cost(from->base, to->base) + (from->is(Kind::Enum) ? kSplat : 0);
  }
  if (from->is(ObjectKind::Constants) && !to->is(Kind::Object)) {
    const u64 inner = conversion_cost(exprs, from->element->plain, to);
    return inner == kNoConversion ? inner : inner + kSplat;
  }
  if (from->is(ObjectKind::HeapEntry)) return fits_heap(from, to) ? kSplat : kNoConversion;
  if (from->is(Kind::Struct) && derives_from(from, to)) return kWiden;
  if (are_alike_objects(from, to)) return kSplat;
  if (from->is(Kind::Array) && to->is_unsized() && from->element == to->element &&
      holds_resource(to))
    return kSplat;
  if (from->is(ObjectKind::BufferPointer) && to == exprs.types.boolean) return kToInteger;
  const bool are_flat_alike =
      from->is_aggregate() && to->is_aggregate() && !holds_object(from) && !holds_object(to) &&
      leaf_count(from) == leaf_count(to) &&
      (exprs.options.version < 2021 || converts_elementwise_since_2021(from, to));
  return are_flat_alike ? kTruncate : kNoConversion;
}

TypedExpr convert_to_other(ExprFactory& exprs, const TypedExpr& term, const Type* to) {
  const Type* from = term.type;
  if (from->is(Kind::Scalar) && to->is(Kind::Scalar))
    return retyped(convert_numbers(exprs, term, to), to);
  if (conversion_cost(exprs, from, to) == kNoConversion) fail_to_convert(exprs, term, to, false);
  if (from->is_numeric() && to->size() < from->size()) {
    exprs.warn("conversion", term.loc,
               formatted("'{}' is cut short to '{}'; cast it if that is meant", name_of(from),
                         name_of(to)));
  }
  return cast(exprs, term, to, term.loc);
}

TypedExpr cast(ExprFactory& exprs, const TypedExpr& term, const Type* to, Loc loc) {
  to = to->plain;
  const Type* from = term.type;
  if (from == to) return term;
  if (to->is(Kind::Void)) return exprs.then(concrete(exprs, term), exprs.nothing(loc));
  if (from->is_arithmetic() && to->is_arithmetic()) {
    const Type* source = exprs.types.with_base(from, from->base);
    const Type* target = exprs.types.with_base(to, to->base);
    if (shape_cost(source, target) == kNoConversion) fail_to_convert(exprs, term, to, true);
    return retyped(convert_numbers(exprs, retyped(term, source), target), to);
  }
  if (from->is(ObjectKind::Constants) && !to->is(Kind::Object))
    return cast(exprs, exprs.resources.contents_of(term), to, loc);
  if (from->is(ObjectKind::HeapEntry) && fits_heap(from, to))
    return exprs.resources.from_heap(term, to);
  if (from->is(Kind::Struct) && derives_from(from, to)) return as_base(exprs, term, to);
  if (are_alike_objects(from, to)) return retyped(term, to);
  if (to->is_unsized() && conversion_cost(exprs, from, to) != kNoConversion)
    return exprs.resources.as_unsized(term, to);
  const Type* address = exprs.types.scalar(Base::Uint64);
  if (from->is(ObjectKind::BufferPointer) && to->is(Kind::Scalar))
    return cast(exprs, exprs.operation(Op::ConvertPtrToU, address, loc, {term}), to, loc);
  if (to->is(ObjectKind::BufferPointer) && from->is(Kind::Scalar) && is_integer(from->base))
    return exprs.operation(Op::ConvertUToPtr, to, loc, {cast(exprs, term, address, loc)});

  if (to->is_unsized() || !(from->is_aggregate() || to->is_aggregate()) || from->is(Kind::Void))
    fail_to_convert(exprs, term, to, true);
  if (holds_bit_field(from) || holds_bit_field(to)) return cast_by_words(exprs, term, to, loc);
  if (from->is_arithmetic() && from->size() == 1) {
    // `(Material)0` is allowed even if the struct holds resources. Only using those is an error.
    if (holds(to, [](const Type* leaf) { return !leaf->is_arithmetic() && !leaf->is_resource(); }))
      fail_to_convert(exprs, term, to, true);
    const TypedExpr scalar = is_constant(term) ? term : concrete(exprs, term);
    if (is_constant(scalar) && scalar.node->value == exprs.module.zero(from->ir))
      return exprs.constant(exprs.module.zero(to->ir), to, loc);
    if (holds_resource(to)) fail_to_convert(exprs, term, to, true);
    if (leaf_count(to) > limits::kConstituents)
      exprs.fail({loc, DiagnosticId::Limit}, "'{}' is too large to fill by a cast; use a loop",
                 name_of(to));
    return intrinsic_node(exprs, kFillWithScalar, to, loc, {scalar});
  }
  if (leaf_count(from) < leaf_count(to)) fail_to_convert(exprs, term, to, true);
  return refill(exprs, to, {term}, loc);
}

TypedExpr converted_place(ExprFactory& exprs, const TypedExpr& place, const Type* to) {
  const Type* from = place.type;
  if (from == to) return place;
  if (from->is(Kind::Struct) && derives_from(from, to)) return as_base(exprs, place, to);
  if (from->ir == to->ir && from->rows == to->rows)
    return {place.node, to, place.loc, place.access};
  if (holds_object(from) || holds_object(to)) fail_to_convert(exprs, place, to, true);
  if (leaf_count(from) != leaf_count(to) && (!from->is_numeric() || !to->is_numeric()))
    fail_to_convert(exprs, place, to, true);
  return intrinsic_view(exprs, kConvertedPlace, to, place.loc, place);
}

TypedExpr explicit_cast(ExprFactory& exprs, const TypedExpr& term, const Type* to, bool is_accessed,
                        Loc loc) {
  const Type* from = term.type;
  if (term.access != Access::Writable) return cast(exprs, term, to, loc);
  if (from->is(Kind::Vector) && to->is_numeric() && !to->is(Kind::Matrix) &&
      to->base == from->base && to->size() < from->size())
    return first_components(exprs, term, to->size(), loc);
  return !is_accessed && only_regroups(from, to) ? converted_place(exprs, term, to->plain)
                                                 : cast(exprs, term, to, loc);
}

TypedExpr enum_as_number(ExprFactory& exprs, const TypedExpr& term, std::string_view for_what) {
  if (!term.type->is(Kind::Enum))
    exprs.fail({term.loc, DiagnosticId::TypeMismatch},
               "'{}' takes scalars, vectors and matrices, not '{}'", for_what, name_of(term.type));
  return retyped(term, exprs.types.scalar(term.type->base));
}

namespace {

// The first of int, uint and int64_t that holds the value of an integer literal.
Base base_that_holds(const ir::Module& module, Expr& literal) {
  if (literal.is(ExprKind::Sequence)) return base_that_holds(module, literal[1]);
  if (literal.is(ExprKind::Conditional))
    return std::max(base_that_holds(module, literal[1]), base_that_holds(module, literal[2]));
  if (!literal.is(ExprKind::Constant)) return Base::Int;
  const std::span<const Value> parts = module[literal.value].operands();
  const Value first = parts.empty() ? literal.value : parts[0];
  const i64 value = module.is(first, ir::GlobalKind::Scalar) ? module.integer_of(first) : 0;
  return value < INT32_MIN || value > UINT32_MAX ? Base::Int64
         : value > INT32_MAX                     ? Base::Uint
                                                 : Base::Int;
}

}  // namespace

TypedExpr concrete(ExprFactory& exprs, const TypedExpr& term) {
  if (!term.type->is_numeric() || !is_literal(term.type->base)) return term;
  const Base base =
      is_float(term.type->base) ? Base::Float : base_that_holds(exprs.module, *term.node);
  return convert_numbers(exprs, term, exprs.types.with_base(term.type, base));
}

TypedExpr condition(ExprFactory& exprs, const TypedExpr& term) {
  if (term.type->is_numeric() && term.type->size() != 1)
    exprs.fail({term.loc, DiagnosticId::TypeMismatch},
               "a condition must be a scalar, not '{}'; use any() or all()", name_of(term.type));
  return convert(exprs, term, exprs.types.boolean);
}

Base common_base(Base a, Base b) {
  if (a == b) return a;
  if (!is_literal(a) && !is_literal(b)) {
    a = underlying(a);
    b = underlying(b);
  }
  if (a > b) std::swap(a, b);
  if (b == Base::LiteralFloat) return is_literal(a) ? b : Base::Float;
  if (b == Base::LiteralInt) return a == Base::Bool ? Base::Int : b;
  if (b == Base::Half && a != Base::Bool && !is_literal(a)) return Base::Float;
  // Base is ordered by rank, so `b` wins. But unlike in C, an unsigned operand makes the result
  // unsigned even if the signed one is wider.
  const bool gains_unsigned =
      is_integer(a) && is_integer(b) && !is_signed(scalar_of(a)) && is_signed(scalar_of(b));
  return gains_unsigned ? unsigned_of(b) : b;
}

const Type* common_shape(ExprFactory& exprs, const Type* a, const Type* b, Base base) {
  Types& types = exprs.types;
  if (a == b && a->base == base && a->is_numeric()) return a;
  if (a->size() == 1 && b->size() == 1) return types.with_base(a->kind > b->kind ? a : b, base);
  if (a->size() == 1 || b->size() == 1) return types.with_base(a->size() == 1 ? b : a, base);
  if (a->kind == b->kind) {
    if (shape_cost(a, b) == kNoConversion && shape_cost(b, a) == kNoConversion) return nullptr;
    return types.numeric(a->kind, base, std::min(a->rows, b->rows),
                         std::min(a->columns, b->columns));
  }
  return shape_cost(b, a) != kNoConversion   ? types.with_base(a, base)
         : shape_cost(a, b) != kNoConversion ? types.with_base(b, base)
                                             : nullptr;
}

}  // namespace shale::hlsl
