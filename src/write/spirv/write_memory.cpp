// Writes access chains, loads and stores. IR values have no layout but buffer memory does, so loads
// and stores convert between the plain type and the laid-out one.
#include <algorithm>

#include "write/spirv/instruction_writer.h"

namespace shale::spirv {

using namespace ir;
using spv::StorageClass;

const Declaration* InstructionWriter::heap_of(Value pointer) const {
  const Value root = root_of(pointer);
  const bool in_heap =
      module_.is(root, GlobalKind::Variable) && module_.declaration_of(root).in_heap;
  return in_heap ? &module_.declaration_of(root) : nullptr;
}

void InstructionWriter::write_access_chain(u32 at) {
  const Inst& inst = function_.insts[at];
  if (const Declaration* heap = heap_of(inst[0])) return write_heap_access(at, *heap);
  // Unrolling can leave a negative constant index in code that never runs. SPIR-V forbids such an
  // index, so the same bits are written as an unsigned constant.
  Words operands = words(inst.operands());
  for (u32 i = 1; i < inst.count; ++i) {
    const i64 index = module_.is(inst[i], GlobalKind::Scalar) ? module_.integer_of(inst[i]) : 0;
    if (index < 0) operands[i] = word(module_.uint32(static_cast<u32>(index)));
  }
  write_plain(at, Op::AccessChain, operands);
}

void InstructionWriter::write_pointer_step(u32 at) {
  const Inst& inst = function_.insts[at];
  const u32 usual = declarations_.type(type_id_of(inst[0]));
  const u32 strided = declarations_.strided_pointer_type(type_id_of(inst[0]), word(inst[2]));
  if (strided == usual) return write_plain(at, inst.op, words(inst.operands().first(2)));
  const u32 base = add(Op::Bitcast, strided, {word(inst[0])});
  write_plain(at, Op::Bitcast, {add(inst.op, strided, {base, word(inst[1])})});
}

void InstructionWriter::write_heap_access(u32 at, const Declaration& heap) {
  const Inst& inst = function_.insts[at];
  const u32 untyped = declarations_.untyped_pointer_type(StorageClass::UniformConstant);
  const Words descriptor{declarations_.heap_array_type(heap), word(inst[0]), word(inst[1])};
  const Type pointer = type_of(inst[0]);
  if (pointer.storage() == StorageClass::UniformConstant) {
    return code_.add(Op::UntypedAccessChainKHR, {untyped, define(at)}, descriptor);
  }
  const u32 block = declarations_.type(module_.types[pointer.element].element,
                                       module_.layouts.part(pointer.layout(), 0));
  const u32 slot = add(Op::UntypedAccessChainKHR, untyped, descriptor);
  Words operands{
      add(Op::BufferPointerEXT, declarations_.pointer_type(pointer.storage(), block), {slot})};
  if (is_nonuniform(Value::local(at))) {
    for (const u32 id : {slot, operands[0]})
      declarations_.decorate(id, spv::Decoration::NonUniform);
  }
  if (inst.count == 2) return bind(at, operands[0]);
  operands.append(words(inst.operands().subspan(2)));
  write_plain(at, Op::AccessChain, operands);
}

void InstructionWriter::write_texel_pointer(u32 at) {
  const Inst& inst = function_.insts[at];
  const Words operands = words(inst.operands());
  if (heap_of(inst[0]) == nullptr) return write_plain(at, inst.op, operands);
  code_.add(Op::UntypedImageTexelPointerEXT,
            {declarations_.untyped_pointer_type(StorageClass::Image), define(at),
             declarations_.type(type_of(inst[0]).element)},
            operands);
}

void InstructionWriter::write_load(u32 at) {
  const Inst& inst = function_.insts[at];
  const LayoutId layout = type_of(inst[0]).layout();
  const u32 stored_type = declarations_.type(inst.type, layout), pointer = word(inst[0]);
  const u32 id = define(at);
  code_.add(Op::Load, {stored_type, id, pointer},
            memory_operands(inst[0], inst.operands().subspan(1)));
  if (layout != LayoutId::None) bind(at, change_layout(id, inst.type, layout, LayoutId::None));
}

void InstructionWriter::write_store(u32 at) {
  const Inst& inst = function_.insts[at];
  const Type pointer = type_of(inst[0]);
  u32 value = word(inst[1]);
  if (pointer.layout() != LayoutId::None)
    value = change_layout(value, pointer.element, LayoutId::None, pointer.layout());
  const Words memory = memory_operands(inst[0], inst.operands().subspan(2));
  code_.add(Op::Store, {word(inst[0]), value}, memory);
}

// Returns the memory operands of an access. `given` is empty, or a mask and its operands. An access
// through a buffer reference also gets the Aligned operand, which SPIR-V requires.
Words InstructionWriter::memory_operands(Value pointer, Values given) {
  if (module_.requirements_are_complete) return words(given);
  const bool needs_alignment = type_of(pointer).storage() == StorageClass::PhysicalStorageBuffer;
  Words operands;
  if (given.empty() && !needs_alignment) return operands;
  operands.push_back(given.empty() ? 0 : word(given[0]));
  requirements_.add(spv::MemoryAccess{operands[0]});
  if (needs_alignment) {
    operands[0] |= raw(spv::MemoryAccess::Aligned);
    operands.push_back(alignment_of(pointer));
  }
  if (given.size() > 1) {
    require_for_scope(given[1]);
    operands.push_back(word(given[1]));
  }
  return operands;
}

// The largest power of two that divides both the buffer reference's alignment and every offset that
// the access chain adds to it.
u32 InstructionWriter::alignment_of(Value pointer) const {
  const Value root = root_of(pointer);
  TypeId type = type_of(root).element;
  LayoutId layout_id = type_of(root).layout();
  u32 steps = module_.types.struct_of(type).reference_alignment;
  for (const Value index :
       root == pointer ? Values() : Values(function_[pointer].operands().subspan(1))) {
    const Layout& layout = module_.layouts[layout_id];
    const u32 number =
        module_.is(index, GlobalKind::Scalar) ? static_cast<u32>(module_[index].bits) : 1;
    if (layout.row_major) {
      steps |= module_.layouts[layout.element].stride;
    } else {
      steps |= layout.fields.empty() ? layout.stride * number : layout.fields[number].offset;
    }
    type = module_.types.part(type, number);
    layout_id = module_.layouts.part(layout_id, number);
  }
  const Type accessed = module_.types[type];
  const u32 natural = accessed.is(TypeKind::Pointer)    ? 8
                      : accessed.scalar == Scalar::Bool ? 4
                                                        : bit_width(accessed.scalar) / 8;
  return std::max(steps & (0 - steps), natural);
}

// Converts the value `id` from its SPIR-V type under one layout to its type under another.
u32 InstructionWriter::change_layout(u32 id, TypeId type_id, LayoutId from, LayoutId to) {
  const Type type = module_.types[type_id];
  const bool spread = module_.layouts[from].holds_spread || module_.layouts[to].holds_spread;
  if (!type.is_aggregate() && !spread && type.scalar != Scalar::Bool) return id;
  const u32 result = declarations_.type(type_id, to);
  if (!type.is_aggregate() && !spread) {
    const TypeId stored = module_.types.with_scalar(type_id, Scalar::U32);
    const u32 zero = word(module_.zero(stored));
    return to == LayoutId::None
               ? add(Op::INotEqual, result, {id, zero})
               : add(Op::Select, result, {id, word(module_.number(stored, 1)), zero});
  }
  // SPIRV-Cross would turn OpCopyLogical of a buffer reference into a copy of the memory behind it.
  const u32 by_parts = holds::scalar(Scalar::Bool) | (options_.for_source ? holds::kPointer : 0);
  if (options_.spirv_minor >= 4 && !spread && !type.has(by_parts))
    return add(Op::CopyLogical, result, {id});
  if (type.has(holds::kSpecializedLength)) {
    throw WriteError{
        "an array sized by a specialization constant can be copied into or out of a block only "
        "with SPIR-V 1.4 and without bools; copy its elements"};
  }
  if (type.leaves > 0xFFFF)
    throw WriteError{"this is too large to copy into or out of a block at once; copy its elements",
                     DiagnosticId::Limit};
  Words parts;
  for (u32 i = 0; i < type.count; ++i) {
    const TypeId part = module_.types.part(type_id, i);
    const LayoutId part_from = module_.layouts.part(from, i);
    const u32 extracted = add(Op::CompositeExtract, declarations_.type(part, part_from), {id, i});
    parts.push_back(change_layout(extracted, part, part_from, module_.layouts.part(to, i)));
  }
  return add(Op::CompositeConstruct, result, parts);
}

}  // namespace shale::spirv
