#include "front/hlsl/interface/stage_io.h"

#include <charconv>
#include <utility>

#include "base/limits.h"
#include "base/text.h"

namespace shale::hlsl {
namespace {

ir::Semantic split_semantic(std::string_view text) {
  ir::Semantic semantic{text, text.substr(0, text.find_last_not_of("0123456789") + 1)};
  std::from_chars(text.data() + semantic.name.size(), text.data() + text.size(), semantic.index);
  return semantic;
}

// A struct's semantic overrides the semantics of its fields, which get consecutive indices of it.
// `inherited` is the enclosing struct's semantic with the next free index, or is empty.
StageTree& add_subtree(Lowering& lowering, StageTree root, ir::Semantic& inherited) {
  if (lowering.stage_trees.size() > limits::kConstituents)
    lowering.exprs.fail({root.declared->loc, DiagnosticId::Limit},
                        "the entry point has too many inputs and outputs");
  StageTree& tree = lowering.stage_trees.emplace_back(std::move(root));
  if (tree.declared->has(modifier::kInterpolation)) tree.modifiers &= ~modifier::kInterpolation;
  tree.modifiers |= tree.declared->modifiers;
  ir::Semantic own = split_semantic(tree.declared->semantic);
  ir::Semantic& semantic = inherited.written.empty() ? own : inherited;
  if (tree.is_leaf()) {
    tree.semantic = semantic;
    semantic.index +=
        tree.type->is(Kind::Array) && is_system_value(semantic) ? tree.type->length() : 1;
    return tree;
  }
  for (const Field& field : tree.type->record->fields) {
    StageTree part;
    part.declared = &field;
    part.type = field.type->plain;
    part.vertices = tree.vertices;
    part.modifiers = tree.modifiers;
    tree.parts.push_back(&add_subtree(lowering, std::move(part), semantic));
  }
  return tree;
}

// An input that is read per vertex is nointerpolation, so its plain value is the first vertex's.
Value pointer_to_leaf(Emitter& e, const StageTree& leaf, Value vertex) {
  return leaf.vertices == 0 && !leaf.is_read_per_vertex
             ? leaf.variable
             : e.builder.access_chain(leaf.variable, {vertex ? vertex : e.uint(0)});
}

Value read_vertex(Emitter& e, const StageTree& tree, Value vertex) {
  if (tree.is_leaf()) {
    if (!tree.variable) return e.module.zero(tree.type->ir);
    return e.convert(e.load(pointer_to_leaf(e, tree, vertex)), tree.type->ir);
  }
  ValueVector fields;
  for (const StageTree* part : tree.parts) fields.push_back(read_vertex(e, *part, vertex));
  return e.structure(tree.type, fields);
}

}  // namespace

bool is_system_value(const ir::Semantic& semantic) {
  return semantic.name.size() > 3 && lower_case(semantic.name.substr(0, 3)) == "sv_";
}

StageTree& make_stage_tree(Lowering& lowering, const Declared& declared, const Type* type,
                           u32 vertices) {
  StageTree root;
  root.declared = &declared;
  root.type = type->plain;
  root.vertices = vertices;
  ir::Semantic none;
  return add_subtree(lowering, std::move(root), none);
}

Value read_stage(Emitter& e, const StageTree& tree) {
  if (tree.vertices == 0) return read_vertex(e, tree, {});
  ValueVector all;
  for (u32 i = 0; i < tree.vertices; ++i) all.push_back(read_vertex(e, tree, e.uint(i)));
  return e.compose(e.module.array_type(tree.type->ir, tree.vertices), all);
}

void write_stage_leaf(Emitter& e, const StageTree& leaf, Value vertex, Values path, Value value) {
  const Value pointer = e.builder.access_chain(pointer_to_leaf(e, leaf, vertex), path);
  e.builder.emit(Op::Store, ir::TypeId::Void,
                 {pointer, e.convert(value, e.shape_of(pointer).element)},
                 (leaf.modifiers & modifier::kPrecise) != 0 ? ir::flag::kPrecise : 0);
}

void write_stage(Emitter& e, const StageTree& tree, Value vertex, Value value) {
  if (tree.is_leaf()) return write_stage_leaf(e, tree, vertex, {}, value);
  for (u32 i = 0; i < tree.parts.size(); ++i)
    write_stage(e, *tree.parts[i], vertex, e.read_field(value, tree.type->record->fields[i]));
}

}  // namespace shale::hlsl
