#include "front/glsl/interface/heap_blocks.h"

#include <algorithm>
#include <string_view>

#include "front/glsl/check/expressions.h"

namespace shale::glsl {
namespace {

template <class Predicate>
bool holds_part(const TypeTable& types, TypeId id, Predicate matches) {
  id = types.without_arrays(id);
  const Type type = types[id];
  if (!type.is(TypeKind::Struct)) return matches(type);
  return type.has(ir::holds::kOpaque | ir::holds::kPointer | ir::holds::kCooperativeMatrix) &&
         std::ranges::any_of(types.struct_of(id).members, [&](const ir::Member& member) {
           return holds_part(types, member.type, matches);
         });
}

bool fits_heap(Type type, Storage heap) {
  if (type.is(TypeKind::Sampler)) return heap == Storage::SamplerHeap;
  if (type.is(TypeKind::SampledImage) ||
      type.has(ir::holds::kRayQuery | ir::holds::kCooperativeMatrix))
    return false;
  return heap == Storage::ResourceHeap ||
         (!type.has(ir::holds::kDescriptor) && !is_buffer_type(type));
}

void check_heap_member(TypeTable& types, const Block& block, Field& field) {
  Qualifiers& own = field.qualifiers;
  const TypeId element_id = types.without_arrays(field.type);
  const Type type = types[field.type], element = types[element_id];
  const bool is_image = element.is(TypeKind::Image) && element.image().storage;
  const bool is_descriptor = is_buffer_type(element) ||
                             (element.has(ir::holds::kDescriptor) && !element.is(TypeKind::Struct));
  constexpr std::string_view kPlace = "this member of a heap block";
  allow_flags(types.env, own, 0, kPlace);
  allow_layout(types.env, *own.layout,
               keys(Key::Offset, Key::RowMajor) | (is_image ? keys(Key::Format) : 0) |
                   (is_descriptor ? keys(Key::DescriptorSize) : 0),
               kPlace);
  const bool repeats_storage =
      element.is(TypeKind::Pointer) &&
      own.storage ==
          (element.storage() == spv::StorageClass::Uniform ? Storage::Uniform : Storage::Buffer);
  if (own.storage != Storage::None && own.storage != block.qualifiers.storage && !repeats_storage)
    types.env.error(own.loc, "a member cannot have another storage qualifier than its block");
  if (own.memory != 0 && !is_image)
    types.env.error(
        own.loc,
        "in a heap block only an image takes memory qualifiers; give a buffer's to its type");
  if (own.layout->get(Key::DescriptorSize, 1) == 0)
    types.env.error(own.loc, "'descriptor_size' must be at least 1");
  if (holds_part(types, field.type,
                 [&](Type part) { return !fits_heap(part, block.qualifiers.storage); }))
    types.env.error(field.loc, "this heap cannot hold a '{}'", types.name_of(field.type));
  if (is_image) check_image(types, own, element_id, field.loc);
  if (own.layout->has(Key::Format)) field.type = with_format(types, field.type, *own.layout);
  field.is_runtime_array = type.is(TypeKind::RuntimeArray) && &field == &block.fields.back();
  if (types[field.is_runtime_array ? type.element : field.type].has(ir::holds::kRuntimeArray))
    types.env.error(field.loc, "only the last member of a heap block can be an array with no size");
}

bool can_change(Expr& expr) {
  if (expr.is(ExprKind::Constant)) return false;
  const Expr* root = root_of(&expr);
  if (root == nullptr)
    return expr.has(tree::expr_flag::kHasEffects | tree::expr_flag::kHasCall) ||
           std::ranges::any_of(expr.operands(), [](Expr* operand) { return can_change(*operand); });
  if ((expr.memory & ir::memory::kReadOnly) != 0) return false;
  if (!root->is(ExprKind::Variable)) return true;
  const Qualifiers& qualifiers = variable_of(*root).qualifiers;
  return qualifiers.storage != Storage::Uniform && !qualifiers.has(qualifier::kConst);
}

// Checks a block's `heap_offset`. Gives a constant, or a global that is set to the offset before
// main runs.
Expr* checked_heap_offset(ExprBuilder& builder, ShaderInterface& shader, Expr* given) {
  if (given == nullptr || failed(given)) return builder.uint_constant(0);
  const bool is_negative = builder.is_constant(given) && given->type == ir::kInt &&
                           builder.module.integer_of(given->value) < 0;
  if ((given->type != ir::kInt && given->type != ir::kUint) || is_negative || can_change(*given))
    return builder.fail(given->loc,
                        "'heap_offset' must be a count of bytes that is constant or read-only");
  given = convert(builder, given, ir::kUint);
  if (given->is(ExprKind::Constant)) return given;
  Variable& offset = *add_global(builder.env, shader, {}, "heap_offset", ir::kUint, given->loc);
  offset.is_written = offset.needs_memory = true;
  Expr* place = refer_to(builder, offset, given->loc);
  tree::Stmt* stmt = builder.make_stmt(tree::StmtKind::Evaluate, given->loc);
  stmt->expr = builder.make(ExprKind::Assign, ir::kUint, given->loc, {place, given});
  shader.add_initializer(stmt);
  return place;
}

}  // namespace

void check_heap_block(TypeTable& types, Block& block) {
  allow_flags(types.env, block.qualifiers, 0, "a heap block");
  allow_layout(types.env, *block.qualifiers.layout, keys(Key::HeapOffset, Key::RowMajor),
               "a heap block");
  if (block.qualifiers.memory != 0)
    types.env.error(block.qualifiers.loc, "memory qualifiers are for images and buffers");
  if (!block.sizes.empty()) types.env.error(block.loc, "this block cannot be an array");
  for (Field& field : block.fields) check_heap_member(types, block, field);
}

void start_heap_block(ExprBuilder& builder, ShaderInterface& shader, Variable& variable) {
  LayoutSet& layout = *builder.env.arena.make<LayoutSet>() = *variable.qualifiers.layout;
  layout.heap_offset = checked_heap_offset(builder, shader, layout.heap_offset);
  layout.set(Key::DescriptorHeap, raw(variable.qualifiers.storage));
  variable.qualifiers.layout = &layout;
  variable.qualifiers.storage = Storage::Uniform;
  variable.value = builder.module
                       .add_variable(builder.module.types.pointer(
                                         spv::StorageClass::UniformConstant, variable.type),
                                     variable.name)
                       .value;
}

void refuse_buffer_type(const TypeTable& types, TypeId type, Loc loc) {
  if (types.env.has(EXT_structured_descriptor_heap) && holds_part(types, type, is_buffer_type))
    types.env.error({loc, DiagnosticId::Unsupported},
                    "a buffer type can only be in a resourceheap block");
}

void check_no_buffer_types_in_signatures(const TypeTable& types, const SymbolTable& symbols) {
  for (const Function* function : symbols.functions()) {
    refuse_buffer_type(types, function->result, function->loc);
    for (const tree::Variable* parameter : function->parameters)
      refuse_buffer_type(types, parameter->type, parameter->loc);
  }
}

}  // namespace shale::glsl
