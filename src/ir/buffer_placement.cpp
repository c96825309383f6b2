#include "ir/buffer_placement.h"

#include <utility>

#include "ir/source_layout.h"

namespace shale::ir {
namespace {

LayoutRule rule_for_buffer(const BufferContents& buffer, BufferRules rules) {
  using Usage = BufferContents::Usage;
  return buffer.usage == Usage::Constants       ? rules.constants
         : buffer.usage == Usage::TextureBuffer ? rules.texture_buffers
                                                : rules.storage;
}

// A whole buffer's layout is filled in under its existing id, but pointers to its parts still name
// the placeholder. This recomputes their types from the root of each access.
void retype_inner_pointers(Module& module, Function& function) {
  const LayoutId placeholder = module.interface->placeholder_layout;
  Types& types = module.types;
  for (Inst& inst : function.insts) {
    if (inst.op != Op::AccessChain && inst.op != Op::CopyObject) continue;
    const Type pointer = types[inst.type];
    if (!pointer.is(TypeKind::Pointer) || pointer.layout() != placeholder) continue;
    const Type root = types[module.type_of(function, inst[0])];
    TypeId type = root.element;
    LayoutId layout = root.layout();
    for (const Value index : inst.operands().subspan(1)) {
      const u32 member =
          types[type].is(TypeKind::Struct) ? static_cast<u32>(module[index].bits) : 0;
      type = types.part(type, member);
      layout = module.layouts.part(layout, member);
    }
    inst.type = types.pointer(pointer.storage(), pointer.element, layout);
  }
}

// The layout of an array of buffers only refers to the element's layout, so `holds_spread` is all
// that needs updating.
void update_arrays_of_buffers(Module& module) {
  for (const Resource& resource : module.interface->resources) {
    if (resource.dimensions.empty()) continue;
    const LayoutId array = module.types[module[resource.variable].type].layout();
    if (array == LayoutId::None) continue;
    Layout& layout = module.layouts[array];
    layout.holds_spread = module.layouts[layout.element].holds_spread;
  }
}

void replace_strides(Module& module, SourceLayouts& engine, LayoutRule rule) {
  if (module.interface->strides.empty()) return;
  FlatMap<Value> constants;
  for (const StridePlaceholder& stride : module.interface->strides)
    constants[stride.value.bits()] =
        module.uint32(engine.of_elements(stride.element, rule, stride.loc).stride);
  for (const Function& function : module.functions) {
    for (const Inst& inst : function.insts) {
      for (Value& operand : inst.operands()) {
        const Value* constant = operand.is_global() ? constants.find(operand.bits()) : nullptr;
        if (constant != nullptr) operand = *constant;
      }
    }
  }
}

}  // namespace

LayoutId add_unplaced_buffer(Module& module) {
  LayoutId& placeholder = module.interface->placeholder_layout;
  if (placeholder == LayoutId::None) {
    // It is its own element, so that `Layouts::part` gives it at every depth.
    placeholder = module.layouts.add();
    module.layouts[placeholder].element = placeholder;
  }
  return module.layouts.add(module.layouts[placeholder]);
}

void place_buffers(Module& module, BufferRules rules, Diagnostics& diagnostics) {
  const Interface& interface = *module.interface;
  if (interface.placeholder_layout == LayoutId::None) return;
  SourceLayouts engine(interface, module.layouts);
  bool has_failed = false;
  for (const BufferContents& buffer : interface.buffers) {
    try {
      module.layouts[buffer.layout] = engine.of_buffer(buffer, rule_for_buffer(buffer, rules));
    } catch (const LayoutError& error) {
      diagnostics.error({error.loc, error.id}, "{}", error.message);
      has_failed = true;
    }
    u32& alignment = module.types.struct_of(buffer.block).reference_alignment;
    if (buffer.is_addressed && alignment == 0) alignment = module.layouts[buffer.layout].alignment;
  }
  if (has_failed) throw CompileStopped{};
  update_arrays_of_buffers(module);
  for (Function& function : module.functions) retype_inner_pointers(module, function);
  replace_strides(module, engine, rules.storage);
  module.layouts[interface.placeholder_layout] = {};
}

}  // namespace shale::ir
