// Rewrites accesses to heap blocks as byte offsets into a descriptor heap.
//
// A heap block has the scalar layout, in which only the device knows the size and alignment of a
// descriptor. So for `resourceheap H { uint count; texture2D maps[4]; }`, `maps[i]` becomes
// `heap[round_up(4, size) + i * size]`, where `size` is a specialization constant that the driver
// folds.
#include <algorithm>
#include <map>
#include <span>
#include <tuple>
#include <utility>

#include "front/glsl/interface/heap_blocks.h"
#include "ir/copier.h"

namespace shale::glsl {
namespace {

using ir::Value;

// The position of a part of a heap block, and the layout that it inherits from enclosing members.
struct HeapPlace {
  bool in_sampler_heap = false;
  TypeId type = TypeId::None;
  Value offset;
  bool is_row_major = false;
  u32 descriptor_size = 0;   // 0 means the device's own size
  u32 component_stride = 0;  // in a column of a row-major matrix; 0 for a packed vector
  u16 memory = 0;            // the memory qualifiers of an image
};

class HeapRewriter {
 public:
  // The variables through which a heap is accessed, by type, heap and memory qualifiers.
  using Views = std::map<std::tuple<TypeId, bool, u16>, Value>;

  HeapRewriter(ir::Module& module, const StructFields& fields, Diagnostics& diagnostics,
               const ir::Function& source, ir::Function& result,
               const FlatMap<const Variable*>& blocks, Views& views)
      : module_(module),
        types_(module.types),
        fields_(fields),
        diagnostics_(diagnostics),
        source_(source),
        blocks_(blocks),
        views_(views),
        builder_(module, result, ir::Builder::Mode::AsWritten),
        copier_(builder_, source) {}

  void rewrite() {
    for (u32 at = 0; at < source_.size();) {
      const ir::Inst& inst = source_.insts[at];
      builder_.set_loc(inst.loc);
      if (std::ranges::none_of(inst.operands(),
                               [&](Value operand) { return leads_into_block(operand); })) {
        at = copier_.copy(at);
        continue;
      }
      if (inst.op == Op::AccessChain) {
        HeapPlace place = place_of(inst[0]);
        for (const Value index : inst.operands().subspan(1)) place = part_of(place, copier_[index]);
        is_handle(place.type) ? copier_.bind(at, pointer_to(place)) : void(places_[at] = place);
      } else if (inst.op == Op::Load) {
        loc_ = inst.loc;
        copier_.bind(at, load(place_of(inst[0]), inst.flags));
      } else {
        diagnostics_.fatal({inst.loc, DiagnosticId::Unsupported},
                           "an array or struct in a heap block cannot be passed by "
                           "reference or measured; use its parts");
      }
      ++at;
    }
  }

 private:
  struct Extent {
    Value size, alignment;
  };

  bool leads_into_block(Value value) const {
    return value.is_global() ? blocks_.find(value.index()) != nullptr
                             : value.is_local() && places_.contains(value.index());
  }
  std::span<const Field> fields_of(TypeId structure) const { return *fields_.find(raw(structure)); }
  bool is_handle(TypeId id) const {
    return types_[id].has(ir::holds::kDescriptor) && !types_[id].is_aggregate();
  }

  // Emits `a op b` on uints, and folds constants and identities.
  Value apply(Op op, Value a, Value b) {
    const bool is_step = op == Op::IAdd || op == Op::ISub;
    if (b == module_.uint32(is_step ? 0 : 1)) return a;
    if (!module_.is_constant(a) || !module_.is_constant(b))
      return builder_.emit(op, ir::kUint, {a, b});
    const auto x = static_cast<u32>(module_[a].bits), y = static_cast<u32>(module_[b].bits);
    return module_.uint32(op == Op::IAdd   ? x + y
                          : op == Op::ISub ? x - y
                          : op == Op::IMul ? x * y
                          : op == Op::UDiv ? x / y
                                           : std::max(x, y));
  }
  Value aligned(Value offset, Value alignment) {
    if (offset == module_.uint32(0)) return offset;
    const Value last = apply(Op::IAdd, offset, apply(Op::ISub, alignment, module_.uint32(1)));
    return apply(Op::IMul, apply(Op::UDiv, last, alignment), alignment);
  }

  Value descriptor_size(TypeId id) {
    const Type type = types_[id];
    if (is_buffer_type(type))
      id =
          types_.raw_type(traits(Op::TypeBufferEXT).number, {module_.literal(raw(type.storage()))});
    return module_.spec_operation(Op::ConstantSizeOfEXT, ir::kUint, {module_.type_name(id)}, {});
  }

  Extent extent_of(TypeId id, u32 given_size) {
    const Type type = types_[id];
    if (is_handle(id) || is_buffer_type(type)) {
      const Value size = given_size != 0 ? module_.uint32(given_size) : descriptor_size(id);
      return {size, size};
    }
    if (type.is_array()) {
      const Extent element = extent_of(type.element, given_size);
      return {
          type.is(TypeKind::Array) ? apply(Op::IMul, element.size, type.length()) : element.size,
          element.alignment};
    }
    if (type.is(TypeKind::Struct)) {
      const Extent members = members_before(id, type.count);
      return {aligned(members.size, members.alignment), members.alignment};
    }
    const u32 width = type.is(TypeKind::Pointer)    ? 8
                      : type.scalar == Scalar::Bool ? 4
                                                    : bit_width(type.scalar) / 8;
    return {module_.uint32(width * (type.is(TypeKind::Pointer) ? 1 : types_.component_count(id))),
            module_.uint32(width)};
  }

  Extent extent_of(const Field& field) {
    return extent_of(field.type, field.qualifiers.layout->get(Key::DescriptorSize, 0));
  }

  Value start_of(const Field& field, Value end_of_last, Value alignment) {
    const LayoutSet& layout = *field.qualifiers.layout;
    return layout.has(Key::Offset) ? module_.uint32(layout[Key::Offset])
                                   : aligned(end_of_last, alignment);
  }

  // Gives the end offset of the first `count` members as `size`, and their greatest alignment.
  Extent members_before(TypeId structure, u32 count) {
    Extent all{module_.uint32(0), module_.uint32(1)};
    for (const Field& field : fields_of(structure).first(count)) {
      const Extent own = extent_of(field);
      all = {apply(Op::IAdd, start_of(field, all.size, own.alignment), own.size),
             apply(Op::GlslUMax, own.alignment, all.alignment)};
    }
    return all;
  }

  HeapPlace place_of(Value pointer) {
    if (pointer.is_local()) return places_.at(pointer.index());
    const Variable& block = **blocks_.find(pointer.index());
    const LayoutSet& layout = *block.qualifiers.layout;
    const Expr& offset = *layout.heap_offset;
    return {layout[Key::DescriptorHeap] == raw(Storage::SamplerHeap), block.type,
            offset.is(ExprKind::Constant) ? offset.value : builder_.load(offset.variable->value),
            layout.get(Key::RowMajor, 0) != 0};
  }

  HeapPlace part_of(HeapPlace place, Value index) {
    const Type type = types_[place.type];
    if (type.is(TypeKind::Struct)) {
      const auto number = static_cast<u32>(module_[index].bits);
      const Field& field = fields_of(place.type)[number];
      const LayoutSet& layout = *field.qualifiers.layout;
      const Value end_of_last = members_before(place.type, number).size;
      place.offset =
          apply(Op::IAdd, place.offset, start_of(field, end_of_last, extent_of(field).alignment));
      place.type = field.type;
      place.is_row_major = layout.get(Key::RowMajor, place.is_row_major ? 1 : 0) != 0;
      place.descriptor_size = layout.get(Key::DescriptorSize, 0);
      place.memory = field.qualifiers.memory;
      return place;
    }
    const Extent element = extent_of(type.element, place.descriptor_size);
    Value stride = type.is(TypeKind::Vector) && place.component_stride != 0
                       ? module_.uint32(place.component_stride)
                       : element.size;
    place.component_stride = 0;
    if (type.is(TypeKind::Matrix) && place.is_row_major) {
      stride = element.alignment;
      place.component_stride = type.count * bit_width(type.scalar) / 8;
    }
    if (bit_width(types_[builder_.type_of(index)].scalar) != 32)
      index = builder_.emit(Op::UConvert, ir::kUint, {index});
    place.offset = apply(Op::IAdd, place.offset, apply(Op::IMul, index, stride));
    place.type = type.element;
    return place;
  }

  // Gives a pointer to `place`, as an element of an array that covers the heap with a stride of one
  // byte.
  Value pointer_to(const HeapPlace& place) {
    Value& view = views_[{place.type, place.in_sampler_heap, place.memory}];
    if (!view) {
      const Type type = types_[place.type];
      ir::Layout blocks;
      if (is_buffer_type(type)) blocks.element = type.layout();
      ir::Declaration& declaration = module_.add_variable(
          is_buffer_type(type) ? types_.pointer(type.storage(), types_.runtime_array(type.element),
                                                module_.layouts.add(blocks))
                               : types_.pointer(spv::StorageClass::UniformConstant,
                                                types_.runtime_array(place.type)),
          "heap");
      declaration.in_heap = true;
      declaration.heap_stride = 1;
      declaration.memory = place.memory;
      if (place.in_sampler_heap)
        declaration.decorations.push_back(
            module_.decoration(spv::Decoration::BuiltIn, raw(spv::BuiltIn::SamplerHeapEXT)));
      view = declaration.value;
    }
    return builder_.access_chain(view, {place.offset});
  }

  Value load(HeapPlace place, u16 flags) {
    const TypeId id = place.type;
    const Type type = types_[id];
    if (is_buffer_type(type)) return pointer_to(place);
    if (type.is_aggregate() && (type.has(ir::holds::kDescriptor | ir::holds::kSpecializedLength) ||
                                type.leaves > kMostLeaves))
      diagnostics_.fatal({loc_, DiagnosticId::Limit},
                         "a '{}' cannot be copied out of a heap block at once; copy its parts",
                         type_name(types_, id));
    if (type.is_aggregate() || type.is(TypeKind::Matrix) || place.component_stride != 0) {
      ir::ValueVector parts;
      for (u32 i = 0; i < type.count; ++i)
        parts.push_back(load(part_of(place, module_.uint32(i)), 0));
      return builder_.emit(Op::CompositeConstruct, id, parts);
    }
    if (type.scalar != Scalar::Bool) return builder_.load(pointer_to(place), flags);
    place.type = types_.with_scalar(id, Scalar::U32);
    return builder_.emit(Op::INotEqual, id,
                         {builder_.load(pointer_to(place)), module_.zero(place.type)});
  }

  static constexpr u32 kMostLeaves = 4096;

  ir::Module& module_;
  ir::Types& types_;
  const StructFields& fields_;
  Diagnostics& diagnostics_;
  const ir::Function& source_;
  const FlatMap<const Variable*>& blocks_;
  Views& views_;
  ir::Builder builder_;
  ir::Copier copier_;
  Loc loc_ = Loc::None;
  std::map<u32, HeapPlace> places_;  // for each AccessChain that stops before a descriptor
};

}  // namespace

void lower_heap_accesses(const CheckedShader& shader, Diagnostics& diagnostics,
                         ir::Module& module) {
  FlatMap<const Variable*> blocks;  // by the index of the value
  for (const Variable* global : shader.globals) {
    if (global->qualifiers.layout->heap_offset != nullptr) blocks[global->value.index()] = global;
  }
  if (blocks.empty()) return;
  HeapRewriter::Views views;
  for (ir::Function& function : module.functions) {
    ir::Function result = function.blank();
    HeapRewriter(module, shader.fields, diagnostics, function, result, blocks, views).rewrite();
    function = std::move(result);
  }
}

}  // namespace shale::glsl
