#include "front/hlsl/builtins/ray_queries.h"

#include "front/hlsl/builtins/emit/stages.h"
#include "front/hlsl/builtins/nodes.h"

namespace shale::hlsl {
namespace {

u64 count_ray_queries(const Type* type) {
  if (!holds_ray_query(type)) return 0;
  if (type->is(Kind::Array)) return type->length() * count_ray_queries(type->element);
  if (!type->is(Kind::Struct)) return 1;
  u64 count = 0;
  for (const Field& field : type->record->fields) count += count_ray_queries(field.type);
  return count;
}

constexpr IntrinsicOp kNewRayQueries{"T new_ray_queries()", Effects::Varies, emit::new_ray_queries};

}  // namespace

bool holds_ray_query(const Type* type) {
  return holds(type, [](const Type* leaf) { return leaf->is(ObjectKind::RayQuery); });
}

TypedExpr with_new_ray_queries(ExprFactory& exprs, const Declared& declared,
                               const TypedExpr& initial) {
  const Type* type = declared.type->plain;
  if (initial.node != nullptr || type->is_unsized() || !holds_ray_query(type)) return initial;
  if (leaf_count(type) > limits::kConstituents)
    exprs.fail({declared.loc, DiagnosticId::Limit},
               "a variable with ray queries can have at most {} parts", limits::kConstituents);
  const auto count = static_cast<u32>(count_ray_queries(type));
  const ir::TypeId queries =
      count == 1 ? ir::TypeId::RayQuery : exprs.module.array_type(ir::TypeId::RayQuery, count);
  return intrinsic_node(
      exprs, kNewRayQueries, type, declared.loc, {},
      emit::RayQueries{exprs.text(declared.name), queries, declared.has(modifier::kStatic)});
}

}  // namespace shale::hlsl
