#include "front/hlsl/interface/stage_io.h"

#include <algorithm>
#include <charconv>

namespace shale::hlsl {
namespace {

using Change = StageTree::Change;
using ir::TypeId;

Semantic split_semantic(std::string_view text) {
  Semantic semantic{text, text.substr(0, text.find_last_not_of("0123456789") + 1)};
  std::from_chars(text.begin() + semantic.name.size(), text.end(), semantic.index);
  return semantic;
}

// A struct's semantic overrides those of its fields, which take its indices in turn.
StageTree& grow(Context& context, StageTree seed, Semantic& inherited) {
  if (context.stage_trees.size() > limits::kConstituents)
    context.fail(seed.declared->loc, "the entry point has too many inputs and outputs");
  StageTree& tree = context.stage_trees.emplace_back(std::move(seed));
  if (tree.declared->has(modifier::kInterpolation)) tree.modifiers &= ~modifier::kInterpolation;
  tree.modifiers |= tree.declared->modifiers;
  Semantic own = split_semantic(tree.declared->semantic);
  Semantic& semantic = inherited.written.empty() ? own : inherited;
  if (tree.is_leaf()) {
    tree.semantic = semantic;
    semantic.index +=
        semantic.is_system_value() && tree.type->is(Kind::Array) ? tree.type->length() : 1;
    return tree;
  }
  for (const Field& field : tree.type->record->fields) {
    StageTree part;
    part.declared = &field;
    part.type = field.type->plain;
    part.vertices = tree.vertices;
    part.modifiers = tree.modifiers;
    tree.parts.push_back(&grow(context, std::move(part), semantic));
  }
  return tree;
}

Value pointer_to(Emitter& e, const StageTree& leaf, Value vertex) {
  return leaf.vertices == 0 && !leaf.is_by_vertex
             ? leaf.variable
             : e.builder.access_chain(leaf.variable, {vertex ? vertex : e.uint(0)});
}

TypeId pointee_of(const Emitter& e, Value pointer) { return e.shape_of(pointer).element; }

Value scalar_at(Emitter& e, const StageTree& leaf, Value pointer, Value position) {
  if (e.module.types[pointee_of(e, pointer)].is(ir::TypeKind::Scalar)) return pointer;
  return e.builder.access_chain(
      pointer, {leaf.offset == 0 ? position : e.op(Op::IAdd, {position, e.uint(leaf.offset)})});
}

Value changed(Emitter& e, const StageTree& leaf, Value value) {
  const auto replace = [&](u32 at, Value part) {
    return e.op(Op::CompositeInsert, e.type_of(value), {part, value, Value::literal(at)});
  };
  switch (leaf.change) {
    case Change::NegateY: return replace(1, e.op(Op::FNegate, {e.part(value, 1)}));
    case Change::InvertW:
      return replace(3, e.op(Op::FDiv, {e.number(ir::kFloat, 1), e.part(value, 3)}));
    case Change::Subtract: return e.op(Op::ISub, {value, e.load(leaf.subtracted)});
    default: return value;
  }
}

Value read_leaf(Emitter& e, const StageTree& leaf, Value vertex) {
  if (!leaf.variable) return e.module.zero(leaf.type->ir);
  const Value pointer = pointer_to(e, leaf, vertex);
  if (!leaf.is_built_in) return e.convert(e.load(pointer), leaf.type->ir);
  const bool is_array = e.module.types[pointee_of(e, pointer)].is_array();
  const Value whole = is_array ? Value() : changed(e, leaf, e.load(pointer));
  if (whole && e.type_of(whole) == leaf.type->ir) return whole;
  const Type* scalar = e.context.types.scalar(leaf.type->without_arrays()->base);
  std::vector<Emitter::Piece> pieces;
  pieces.reserve(leaf_count(leaf.type));
  for (u32 i = 0; i < leaf_count(leaf.type); ++i)
    pieces.push_back({e.convert(is_array ? e.load(scalar_at(e, leaf, pointer, e.uint(i)))
                                         : e.component(whole, i),
                                scalar->ir),
                      scalar});
  return e.refill(leaf.type, pieces);
}

Value read_vertex(Emitter& e, const StageTree& tree, Value vertex) {
  if (tree.is_leaf()) return read_leaf(e, tree, vertex);
  ValueVector fields;
  for (const StageTree* part : tree.parts) fields.push_back(read_vertex(e, *part, vertex));
  return e.structure(tree.type, fields);
}

}  // namespace

StageTree& grow_stage_tree(Context& context, const Declared& declared, const Type* type,
                           u32 vertices) {
  StageTree root;
  root.declared = &declared;
  root.type = type->plain;
  root.vertices = vertices;
  Semantic none;
  return grow(context, std::move(root), none);
}

Value read_stage(Emitter& e, const StageTree& tree, Value vertex) {
  if (vertex || tree.vertices == 0) return read_vertex(e, tree, vertex);
  ValueVector all;
  for (u32 i = 0; i < tree.vertices; ++i) all.push_back(read_vertex(e, tree, e.uint(i)));
  return e.compose(e.module.array_type(tree.type->ir, tree.vertices), all);
}

void write_stage_scalar(Emitter& e, const StageTree& leaf, Value vertex, Value position,
                        Value value) {
  const Value pointer = scalar_at(e, leaf, pointer_to(e, leaf, vertex), position);
  value = e.convert(value, pointee_of(e, pointer));
  if (leaf.change == Change::NegateY)
    value = e.select(e.op(Op::IEqual, ir::kBool, {position, e.uint(1)}), e.op(Op::FNegate, {value}),
                     value);
  e.store(pointer, {}, value);
}

void write_stage(Emitter& e, const StageTree& tree, Value vertex, Value value) {
  for (u32 i = 0; i < tree.parts.size(); ++i)
    write_stage(e, *tree.parts[i], vertex, e.read_field(value, tree.type->record->fields[i]));
  if (!tree.is_leaf()) return;
  const Value pointer = pointer_to(e, tree, vertex);
  const TypeId stored = pointee_of(e, pointer);
  if (!tree.is_built_in || stored == tree.type->ir) {
    const u16 flags = (tree.modifiers & modifier::kPrecise) != 0 ? ir::flag::kPrecise : 0;
    e.builder.emit(Op::Store, TypeId::Void, {pointer, changed(e, tree, e.convert(value, stored))},
                   flags);
    return;
  }
  Types& types = e.context.types;
  const auto count = static_cast<u32>(leaf_count(tree.type));
  const Value scalars = e.refill(
      types.array(types.scalar(tree.type->without_arrays()->base), count), {{value, tree.type}});
  for (u32 i = 0; i < count; ++i)
    write_stage_scalar(e, tree, vertex, e.uint(i), e.part(scalars, i));
}

Value variable_for(Context& context, spv::StorageClass storage, TypeId type) {
  const TypeId pointer = context.module.types.pointer(storage, type);
  Value& known = context.variables_by_type[raw(pointer)];
  return known ? known
               : known = context.module
                             .add_variable(pointer, storage == spv::StorageClass::HitAttributeKHR
                                                        ? "attributes"
                                                        : "payload")
                             .value;
}

}  // namespace shale::hlsl
