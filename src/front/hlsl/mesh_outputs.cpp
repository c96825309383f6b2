// A mesh shader's `vertices`, `indices` and `primitives` as places.
#include "front/hlsl/expressions.h"
#include "front/hlsl/stage_io.h"

namespace shale::hlsl {
namespace {

constexpr Op kMarker = Op::SetMeshOutputsEXT;

template <class Write>
Term write_only(Context& context, const Type* type, Loc loc, Terms operands, Write write) {
  return context.expand_place(
      ExprKind::Expanded, type, loc, operands,
      [](Emitter& e, Values) -> Value {
        e.context.diagnostics.fatal(
            e.expr.loc, "a mesh shader cannot read its outputs; keep the value in a variable");
      },
      [=](Emitter& e, Values in, Value value) { return write(e, in, value), Value(); });
}

Term marked(Context& context, const Term& place, const StageTree& tree) {
  place.node->op = kMarker;
  place.node->value = Value::literal(size32(context.mesh_parts));
  place.node->flags |= tree::expr_flag::kIsPlace;
  context.mesh_parts.push_back(&tree);
  return place;
}

// Its variable is sure to have its own type.
bool is_direct(const StageTree& tree) {
  return tree.is_leaf() && !tree.semantic.is_system_value() &&
         tree.declared->attribute("vk::builtin") == nullptr &&
         !holds(tree.type, [](const Type* leaf) { return leaf->base == Base::Bool; }) &&
         (!tree.declared->has(modifier::kIndices) || tree.type->base == Base::Uint);
}

Term vertex_of(Context& context, const Term& whole) {
  return {&(*whole.node)[0], context.types.uint};
}

}  // namespace

Term declare_mesh_output(Context& context, const Parameter& parameter) {
  const Type* type = parameter.type->plain;
  if (!parameter.has(modifier::kOut) || parameter.has(modifier::kIn) || !type->is(Kind::Array) ||
      type->element->is(Kind::Array))
    context.fail(parameter.loc,
                 "vertices, indices and primitives are 'out' arrays of one dimension");
  StageTree* tree = context.mesh_outputs.emplace_back(
      &grow_stage_tree(context, parameter, type->element, type->length()));
  return marked(context,
                write_only(context, type, parameter.loc, {},
                           [=](Emitter& e, Values, Value value) {
                             for (u32 i = 0; i < tree->vertices; ++i)
                               write_stage(e, *tree, e.uint(i), e.part(value, i));
                           }),
                *tree);
}

const StageTree* mesh_output_of(const Context& context, const Term& term) {
  return term.node->op == kMarker && term.node->is(ExprKind::Expanded)
             ? context.mesh_parts[term.node->value.index()]
             : nullptr;
}

Term mesh_output_element(Context& context, const StageTree& tree, const Term& index, Loc loc) {
  const StageTree* part = &tree;
  if (is_direct(tree)) {
    const Term pointer = context.expand(
        context.types.internal(ir::TypeId::None), loc, {index}, Does::Vary,
        [=](Emitter& e, Values in) { return e.builder.access_chain(part->variable, in); });
    return dereference(context, pointer, tree.type, Access::Writable);
  }
  return marked(
      context,
      write_only(context, tree.type, loc, {index},
                 [=](Emitter& e, Values in, Value value) { write_stage(e, *part, in[0], value); }),
      tree);
}

Term mesh_output_field(Context& context, const Term& whole, const StageTree& tree,
                       const Field& field, Loc loc) {
  return mesh_output_element(
      context, *tree.parts[static_cast<size_t>(&field - tree.type->record->fields.data())],
      vertex_of(context, whole), loc);
}

Term mesh_output_scalars(Context& context, const Term& whole, const StageTree& leaf,
                         Terms positions, Loc loc) {
  TermVector operands{vertex_of(context, whole)};
  for (const Term& position : positions)
    operands.push_back(cast(context, position, context.types.uint, loc));
  const Type* type =
      context.types.scalar_or_vector(leaf.type->without_arrays()->base, size32(positions));
  return write_only(context, type, loc, operands,
                    [part = &leaf](Emitter& e, Values in, Value value) {
                      for (u32 i = 1; i < in.size(); ++i)
                        write_stage_scalar(e, *part, in[0], in[i], e.component(value, i - 1));
                    });
}

}  // namespace shale::hlsl
