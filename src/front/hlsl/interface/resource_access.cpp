// The nodes that use a resource, and how they are lowered.
#include <optional>

#include "front/hlsl/builtins/nodes.h"
#include "front/hlsl/check/expressions.h"
#include "front/hlsl/interface/lowering.h"
#include "front/hlsl/interface/resources.h"

namespace shale::hlsl {
namespace {

// Emits the handles of a resource or an array of resources, starting at element `index`, and
// advances `index`. An unsized array is a single handle, that of its first element.
Value emit_handles(Emitter& e, const Type* type, Value variable, Value companion, Value& index) {
  if (!type->is(Kind::Array) || type->is_unsized()) {
    const Value one = e.builder.emit(Op::Handle, ir::kUint, {variable, companion, index});
    index = e.op(Op::IAdd, {index, e.uint(1)});
    return one;
  }
  ValueVector parts;
  for (u32 i = 0; i < type->length(); ++i)
    parts.push_back(emit_handles(e, type->element, variable, companion, index));
  return e.builder.emit(Op::CompositeConstruct, type->ir, parts);
}

Value lower_resource_handle(Emitter& e, Values in) {
  ResourceVariables& variables = e.lowering().resource_variables;
  const auto id = e.data<ResourceId>();
  // As in DXC, a buffer that is used as a value gets a counter, even if the counter is unused.
  const Value companion = variables.companion_of(id);
  variables.note_passed(id);
  Value index = in[0];
  return emit_handles(e, e.type(), variables.use(id), companion, index);
}

struct DeclaredTarget {
  ResourceId resource;
  bool is_array;
  bool wants_companion;
};

Value lower_declared_pointer(Emitter& e, Values in) {
  ResourceVariables& variables = e.lowering().resource_variables;
  const auto [id, is_array, wants_companion] = e.data<DeclaredTarget>();
  Value variable = variables.use(id);
  if (wants_companion) variable = variables.companion_of(id);
  return is_array ? e.builder.access_chain(variable, in) : variable;
}

struct HandleTarget {
  ir::TypeId pointer;
  bool wants_companion;
};

Value lower_handle_pointer(Emitter& e, Values in) {
  const auto [pointer, wants_companion] = e.data<HandleTarget>();
  return e.builder.emit(Op::HandleTarget, pointer,
                        {in[0], Value::literal(wants_companion ? 1 : 0)});
}

// `index` is the flattened index over all the array's dimensions.
constexpr IntrinsicOp kResourceHandle{"T resource_handle(uint index)", Effects::Varies,
                                      lower_resource_handle};
constexpr IntrinsicOp kDeclaredPointer{"T* resource_pointer(uint index)", Effects::Varies,
                                       lower_declared_pointer};
constexpr IntrinsicOp kHandlePointer{"T* handle_pointer(T handle)", Effects::Varies,
                                     lower_handle_pointer};

// The declared resource that the expression refers to, whole or by element.
std::optional<ResourceId> declaration_named_by(const TypedExpr& term) {
  if (!is_node_of(*term.node, kResourceHandle)) return std::nullopt;
  return node_of(*term.node).data<ResourceId>();
}

TypedExpr first_index_of(const ExprFactory& exprs, const TypedExpr& handle, Loc loc) {
  return {&(*handle.node)[0], exprs.types.uint, loc};
}

}  // namespace

TypedExpr Resources::handle(ResourceId resource, const Type* type, const TypedExpr& index,
                            Loc loc) {
  return {intrinsic_node(exprs_, kResourceHandle, type, loc, {index}, resource).node, type, loc,
          Access::ReadOnly};
}

TypedExpr Resources::pointer_to(const TypedExpr& resource, bool companion) {
  const bool is_wide = companion && resource.type->is(ObjectKind::Bytes);
  if (is_wide) table_.has_wide_atomics = true;
  if (resource.type->object->has(trait::kOrdered)) table_.uses_ordered_views = true;
  const Type* any = exprs_.types.internal(ir::TypeId::None);
  if (const std::optional<ResourceId> id = declaration_named_by(resource))
    return intrinsic_node(exprs_, kDeclaredPointer, any, resource.loc,
                          {first_index_of(exprs_, resource, resource.loc)},
                          DeclaredTarget{*id, table_.all[raw(*id)].is_array, companion});
  Declared without_attributes;
  without_attributes.loc = resource.loc;
  const ir::TypeId pointer = is_wide     ? wide_alias_pointer()
                             : companion ? counter_pointer()
                                         : pointer_type(resource.type, without_attributes);
  return intrinsic_node(exprs_, kHandlePointer, any, resource.loc, {resource},
                        HandleTarget{pointer, companion});
}

bool Resources::are_combined(const TypedExpr& image, const TypedExpr& sampler) const {
  // An image and a sampler are paired by their numbers in vk::binding, or else in `register`.
  const auto pairing_of = [&](const TypedExpr& term) -> std::optional<u64> {
    const std::optional<ResourceId> id = declaration_named_by(term);
    if (!id) return std::nullopt;
    const ir::Resource& resource = interface_.resources[raw(*id)];
    if (!resource.dimensions.empty() || !resource.vk.is_combined_image_sampler) return std::nullopt;
    if (resource.vk.binding) return pair_key(resource.vk.set.value_or(0), *resource.vk.binding);
    if (!resource.stated_register) return std::nullopt;
    return pair_key(resource.stated_register->space.value_or(0), resource.stated_register->number);
  };
  const std::optional<u64> pairing = pairing_of(image);
  return pairing && pairing == pairing_of(sampler);
}

TypedExpr Resources::contents_of(const TypedExpr& constant_buffer) {
  return dereference(exprs_, pointer_to(constant_buffer), constant_buffer.type->element,
                     Access::ReadOnly);
}

TypedExpr Resources::element_of(const TypedExpr& array, const TypedExpr& index, Loc loc) {
  const std::optional<ResourceId> id = declaration_named_by(array);
  if (!id && !array.type->is_unsized()) return {};
  const Type* element = array.type->element;
  TypedExpr offset = cast(exprs_, index, exprs_.types.uint, loc);
  if (element->is(Kind::Array))
    offset = binary(exprs_, pp::TokenKind::Star, offset,
                    exprs_.uint(static_cast<u32>(leaf_count(element))), loc);
  if (!id) {
    if (element->is(Kind::Array))
      exprs_.fail({loc, DiagnosticId::Unsupported},
                  "a parameter of this type cannot be indexed; use the global array");
    return exprs_.operation(Op::IAdd, element, loc, {array, offset});
  }
  const TypedExpr first = first_index_of(exprs_, array, loc);
  const bool is_zero = is_constant(first) && module_[first.node->value].bits == 0;
  return handle(*id, element,
                is_zero ? offset : binary(exprs_, pp::TokenKind::Plus, first, offset, loc), loc);
}

TypedExpr Resources::as_unsized(const TypedExpr& array, const Type* type) {
  const std::optional<ResourceId> id = declaration_named_by(array);
  if (!id)
    exprs_.fail({array.loc, DiagnosticId::Unsupported}, "only a global array can be passed as '{}'",
                name_of(type));
  return handle(*id, type, first_index_of(exprs_, array, array.loc), array.loc);
}

}  // namespace shale::hlsl
