// Constructors and initializer lists. HLSL flattens both the given values and the target into their
// leaves (scalars and objects), and pairs those up in order.
#include "front/hlsl/builtins/nodes.h"
#include "front/hlsl/builtins/operator_ops.h"
#include "front/hlsl/builtins/ray_queries.h"
#include "front/hlsl/check/expressions.h"
#include "front/hlsl/interface/resources.h"

namespace shale::hlsl {
namespace {

// The type that holds the leaf at `index`: a scalar, a vector, a matrix, an enum or an object.
const Type* leaf_at(const Type* type, u64 index) {
  while (type->is_aggregate()) {
    if (type->is(Kind::Array)) {
      index %= leaf_count(type = type->element);
      continue;
    }
    for (const Field& field : type->record->fields) {
      type = field.type;
      if (index < leaf_count(type)) break;
      index -= leaf_count(type);
    }
  }
  return type->plain;
}

u64 count_leaves(ExprFactory& exprs, TypedExprs items) {
  u64 count = 0;
  for (const TypedExpr& item : items) {
    if (item.type->is(Kind::Void) || item.type->is(Kind::String) || item.type->is_unsized())
      exprs.fail({item.loc, DiagnosticId::TypeMismatch}, "'{}' has no values to give",
                 name_of(item.type));
    count += leaf_count(item.type);
  }
  return count;
}

}  // namespace

TypedExpr refill(ExprFactory& exprs, const Type* type, TypedExprs items, Loc loc) {
  const u64 wanted = leaf_count(type);
  if (wanted > limits::kSplitBudget)
    exprs.fail({loc, DiagnosticId::Limit}, "'{}' is too large to fill at once; use a loop",
               name_of(type));
  const bool has_objects = holds_object(type);
  TypedExprVector operands;
  u64 position = 0;
  for (TypedExpr item : items) {
    if (item.type->is(ObjectKind::HeapEntry) && position < wanted)
      item = convert(exprs, item, leaf_at(type, position));
    const u64 count = leaf_count(item.type);
    for (u64 i = 0; (has_objects || holds_object(item.type)) && i < count && position + i < wanted;
         ++i) {
      const Type *from = leaf_at(item.type, i), *to = leaf_at(type, position + i);
      if (from != to && (!from->is_arithmetic() || !to->is_arithmetic()))
        exprs.fail({item.loc, DiagnosticId::TypeMismatch}, "cannot convert '{}' to '{}'",
                   name_of(from), name_of(to));
    }
    if (item.type->is_numeric() && is_literal(item.type->base) && !is_constant(item)) {
      item = position < wanted
                 ? cast(exprs, item,
                        exprs.types.with_base(item.type, leaf_at(type, position)->base), loc)
                 : concrete(exprs, item);
    }
    position += count;
    operands.push_back(item);
  }
  return intrinsic_node(exprs, kFillWithLeaves, type, loc, operands);
}

TypedExpr construct(ExprFactory& exprs, const Type* type, TypedExprs arguments, Loc loc) {
  type = type->plain;
  if (arguments.size() == 1 &&
      (!type->is_numeric() || (type->is(Kind::Scalar) && !arguments[0].type->is_numeric()))) {
    const bool wraps = type->is(Kind::Struct) && arguments[0].type->is(ObjectKind::BufferPointer);
    return wraps ? initialize(exprs, type, arguments, loc) : cast(exprs, arguments[0], type, loc);
  }
  if (arguments.empty() && type->is(ObjectKind::RayQuery)) {
    Declared query;
    query.loc = loc;
    query.type = type;
    return with_new_ray_queries(exprs, query, {});
  }
  if (!type->is_numeric())
    exprs.fail({loc, DiagnosticId::TypeMismatch},
               "'{}' has no constructor; use an initializer list or a cast", name_of(type));
  const u64 count = count_leaves(exprs, arguments);
  if (count != type->size()) {
    exprs.fail({loc, DiagnosticId::TypeMismatch}, "'{}' is made of {} value{}, but {} {} given",
               name_of(type), type->size(), type->size() == 1 ? "" : "s", count,
               count == 1 ? "is" : "are");
  }
  const bool is_cast = arguments.size() == 1 && arguments[0].type->is_numeric() &&
                       arguments[0].type->rows == type->rows;
  if (!is_cast) return refill(exprs, type, arguments, loc);
  const TypedExpr result = cast(exprs, arguments[0], type, loc);
  return {result.node, type, loc};
}

TypedExpr initialize(ExprFactory& exprs, const Type* type, TypedExprs items, Loc loc) {
  type = type->plain;
  TypedExprVector opened;
  for (const TypedExpr& item : items) {
    const bool opens = item.type->is(ObjectKind::Constants) && !holds_resource(type);
    opened.push_back(opens ? exprs.resources.contents_of(item) : item);
  }
  const u64 count = count_leaves(exprs, opened);
  if (type->is_unsized()) {
    const u64 each = leaf_count(type->element);
    if (each == 0 || count == 0 || count % each != 0)
      exprs.fail({loc, DiagnosticId::TypeMismatch}, "{} values do not make a whole number of '{}'",
                 count, name_of(type->element));
    type = exprs.types.array(type->element, static_cast<u32>(count / each));
  }
  if (count != leaf_count(type))
    exprs.fail({loc, DiagnosticId::TypeMismatch}, "'{}' is made of {} values, but the list has {}",
               name_of(type), leaf_count(type), count);
  return refill(exprs, type, opened, loc);
}

}  // namespace shale::hlsl
