#include "front/hlsl/builtins/ray_queries.h"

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

// A value of `type` whose queries are the elements of `variable` from `next` on.
Value ray_query_handles(Emitter& e, const Type* type, Value variable, u32& next) {
  if (!holds_ray_query(type)) return e.module.undef(type->ir);
  if (!type->is_aggregate())
    return e.builder.emit(Op::Handle, ir::kUint, {variable, variable, e.uint(next++)});
  ValueVector parts;
  if (type->is(Kind::Struct)) {
    for (const Field& field : type->record->fields)
      parts.push_back(ray_query_handles(e, field.type, variable, next));
    return e.structure(type, parts);
  }
  for (u32 i = 0; i < type->length(); ++i)
    parts.push_back(ray_query_handles(e, type->element, variable, next));
  return e.compose(type->ir, parts);
}

}  // namespace

bool holds_ray_query(const Type* type) {
  return holds(type, [](const Type* leaf) { return leaf->is(ObjectKind::RayQuery); });
}

TypedExpr with_new_ray_queries(Context& context, const Declared& declared,
                               const TypedExpr& initial) {
  const Type* type = declared.type->plain;
  if (initial.node != nullptr || type->is_unsized() || !holds_ray_query(type)) return initial;
  if (leaf_count(type) > limits::kConstituents)
    context.fail(declared.loc, "a variable with ray queries can have at most {} parts",
                 limits::kConstituents);
  const auto count = static_cast<u32>(count_ray_queries(type));
  const ir::TypeId queries =
      count == 1 ? ir::TypeId::RayQuery : context.module.array_type(ir::TypeId::RayQuery, count);
  const std::string_view name = context.text(declared.name);
  const bool is_static = declared.has(modifier::kStatic);
  return context.expand(type, declared.loc, {}, Does::Vary, [=](Emitter& e, Values) {
    const Value variable =
        is_static
            ? e.module
                  .add_variable(e.module.types.pointer(spv::StorageClass::Private, queries), name)
                  .value
            : e.builder.variable(queries, 0, {e.module.string(name)});
    u32 next = 0;
    return ray_query_handles(e, type, variable, next);
  });
}

TypedExpr pointer_to_ray_query(Context& context, const TypedExpr& query) {
  const ir::TypeId pointer =
      context.module.types.pointer(spv::StorageClass::Function, ir::TypeId::RayQuery);
  return context.expand(
      context.types.internal(pointer), query.loc, {query}, Does::Vary, [=](Emitter& e, Values in) {
        return e.builder.emit(Op::HandleTarget, pointer, {in[0], Value::literal(0)});
      });
}

}  // namespace shale::hlsl
