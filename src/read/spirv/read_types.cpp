// Reads types. A SPIR-V type includes its offsets and strides. The IR keeps those apart in a
// layout, which only a pointer type refers to.
#include <algorithm>
#include <utility>

#include "base/limits.h"
#include "base/text.h"
#include "read/spirv/read_state.h"

namespace shale::spirv {

using namespace ir;
using spv::StorageClass;

void ReadState::read_type(const Instruction& inst) {
  if (inst.op == Op::TypeFunction) return;
  if (inst.op == Op::TypeForwardPointer) {
    const Instruction& pointer = binary.definition(inst[0], inst);
    if (pointer.op != Op::TypePointer || binary.definition(pointer[1], inst).op != Op::TypeStruct)
      inst.unsupported("a forward pointer must point to a struct");
    start_struct(pointer[1]);
    return read_type(pointer);
  }
  const TypeId id = make_type(inst);
  if (types[id].depth > limits::kTypeDepth)
    inst.over_limit("this type is nested more than 255 deep");
  entries_[inst.result].type = id;
}

TypeId ReadState::make_type(const Instruction& inst) {
  switch (inst.op) {
    case Op::TypeVoid: return TypeId::Void;
    case Op::TypeBool: return kBool;
    case Op::TypeInt:
    case Op::TypeFloat: return make_scalar(inst);
    case Op::TypeVector:
    case Op::TypeVectorIdEXT: {
      const Type component = types[type(inst[0], inst)];
      if (!component.is(TypeKind::Scalar)) inst.fail("a vector's components must be scalars");
      if (inst.op == Op::TypeVector && inst[1] >= 2 && inst[1] <= 4)
        return numeric_type(component.scalar, inst[1]);
      const Value length =
          inst.op == Op::TypeVector ? module.uint32(inst[1]) : global(inst[1], inst);
      const i64 count = module.is(length, GlobalKind::Scalar) ? module.integer_of(length) : 0;
      if (!module.is_constant_or_specialized(length) ||
          (module.is_constant(length) && (count < 1 || count > limits::kConstituents)))
        inst.over_limit(formatted("a vector must have 1 to {} components", limits::kConstituents));
      // Pick the TypeKind that the writer turns back into the same opcode.
      return types.long_vector(
          inst.op == Op::TypeVector ? TypeKind::LongVector : TypeKind::CooperativeVector,
          component.scalar, length, static_cast<u32>(count));
    }
    case Op::TypeMatrix: {
      const Type column = types[type(inst[0], inst)];
      if (!column.is(TypeKind::Vector) || !is_float(column.scalar) ||
          is_storage_float(column.scalar) || inst[1] < 2 || inst[1] > 4)
        inst.unsupported("a matrix must have 2 to 4 columns of 16-, 32- or 64-bit floats");
      return matrix_type(column.scalar, inst[1], column.count);
    }
    case Op::TypeArray:
    case Op::TypeRuntimeArray: return make_array(inst);
    case Op::TypeStruct: return make_struct(inst);
    case Op::TypePointer: return make_pointer(inst);
    case Op::TypeImage: return make_image(inst);
    case Op::TypeSampler: return TypeId::Sampler;
    case Op::TypeSampledImage: return types.sampled_image(type(inst[0], inst));
    case Op::TypeAccelerationStructureKHR: return TypeId::AccelerationStructure;
    case Op::TypeRayQueryKHR: return TypeId::RayQuery;
    case Op::TypeCooperativeMatrixKHR:
      return types.cooperative_matrix(
          type(inst[0], inst), {global(inst[1], inst), global(inst[2], inst), global(inst[3], inst),
                                global(inst[4], inst)});
    default: return make_raw(inst);
  }
}

TypeId ReadState::make_scalar(const Instruction& inst) const {
  if (inst.op == Op::TypeFloat && inst.operands.size() > 1) {
    switch (spv::FPEncoding{inst[1]}) {
      case spv::FPEncoding::BFloat16KHR: return numeric_type(Scalar::BF16);
      case spv::FPEncoding::Float8E4M3EXT: return numeric_type(Scalar::E4M3);
      case spv::FPEncoding::Float8E5M2EXT: return numeric_type(Scalar::E5M2);
      case spv::FPEncoding::Float4E2M1EXT: return numeric_type(Scalar::E2M1);
      case spv::FPEncoding::Float6E3M2EXT: return numeric_type(Scalar::E3M2);
      case spv::FPEncoding::Float6E2M3EXT: return numeric_type(Scalar::E2M3);
      case spv::FPEncoding::Float8UnsignedE8M0EXT: return numeric_type(Scalar::UE8M0);
      case spv::FPEncoding::MXInt8EXT: return numeric_type(Scalar::MXInt8);
      default: inst.unsupported("this encoding of floats is not supported");
    }
  }
  for (u32 i = raw(Scalar::I8); i <= raw(Scalar::F64); ++i) {
    const auto scalar = static_cast<Scalar>(i);
    const bool same_kind = inst.op == Op::TypeFloat
                               ? is_float(scalar)
                               : is_integer(scalar) && is_signed(scalar) == (inst[1] != 0);
    if (same_kind && bit_width(scalar) == inst[0]) return numeric_type(scalar);
  }
  inst.unsupported("numbers of this width are not supported");
}

TypeId ReadState::make_array(const Instruction& inst) {
  const TypeId element = type(inst[0], inst);
  if (annotations.has(inst.result, spv::Decoration::ArrayStrideIdEXT)) return make_raw(inst);
  TypeId id = TypeId::None;
  if (inst.op == Op::TypeRuntimeArray) {
    id = types.runtime_array(element);
  } else {
    const Value length = global(inst[1], inst);
    if (!module.is_constant_or_specialized(length) ||
        !is_integer(types[module[length].type].scalar))
      inst.fail("the length of an array must be an integer constant");
    if (module.is_constant(length) && module.integer_of(length) < 1)
      inst.fail("the length of an array must be at least 1");
    if (module.is_constant(length) && module[length].bits > UINT32_MAX)
      inst.over_limit("an array of 2^32 elements or more is not supported");
    id = module.array_type(element, length);
  }
  if (annotations.has(inst.result, spv::Decoration::ArrayStride)) {
    entries_[inst.result].type = id;
    layout_of(inst.result, {}, inst);
  }
  return id;
}

TypeId ReadState::make_image(const Instruction& inst) {
  const Type sampled = types[type(inst[0], inst)];
  if (!sampled.is(TypeKind::Scalar) || inst[5] == 0)
    inst.unsupported(
        "an image must have a sampled type, and say whether it is used with a sampler");
  return types.image(sampled.scalar, {spv::Dim{inst[1]}, inst[2] == 1, inst[3] != 0, inst[4] != 0,
                                      inst[5] == 2, spv::ImageFormat{inst[6]}});
}

TypeId ReadState::make_pointer(const Instruction& inst) {
  StorageClass storage{inst[0]};
  const u32 inner = without_arrays(inst[1], inst).result;
  if (storage == StorageClass::StorageBuffer) module.storage_buffer_class = true;
  if (storage == StorageClass::Uniform && annotations.has(inner, spv::Decoration::BufferBlock))
    storage = StorageClass::StorageBuffer;
  const bool is_laid_out =
      storage == StorageClass::Uniform || storage == StorageClass::StorageBuffer ||
      storage == StorageClass::PushConstant || storage == StorageClass::PhysicalStorageBuffer ||
      storage == StorageClass::ShaderRecordBufferKHR ||
      (storage == StorageClass::Workgroup && annotations.has(inner, spv::Decoration::Block));
  // A stride on an input or output has no effect, but the neighbouring stage may declare its
  // matching variable with the same stride.
  const Type innermost = types[type(inner, inst)];
  const bool keeps_stride = (storage == StorageClass::Input || storage == StorageClass::Output) &&
                            annotations.has(inst[1], spv::Decoration::ArrayStride) &&
                            innermost.is_numbers() && innermost.scalar != Scalar::Bool;
  return types.pointer(storage, type(inst[1], inst),
                       is_laid_out || keeps_stride ? layout_of(inst[1], {}, inst) : LayoutId::None);
}

TypeId ReadState::make_raw(const Instruction& inst) {
  has_raw_types = true;
  if (inst.op == Op::TypeUntypedPointerKHR && StorageClass{inst[0]} == StorageClass::StorageBuffer)
    module.storage_buffer_class = true;
  std::vector<Decoration> decorations;
  for (const Annotations::Entry& entry : annotations.of(inst.result))
    decorations.push_back(decoration(entry));
  return types.raw_type(inst.opcode, global_operands(grammar_of(inst.op), inst.operands, inst),
                        std::move(decorations));
}

// A forward pointer needs the struct's type and layout before they can be filled in.
TypeId ReadState::start_struct(u32 id) {
  Entry& entry = entries_[id];
  if (entry.type != TypeId::None) return entry.type;
  if (annotations.has(id, spv::Decoration::Offset, 0)) entry.layout = module.layouts.add();
  return entry.type = types.add_struct(name(id));
}

TypeId ReadState::make_struct(const Instruction& inst) {
  const TypeId id = start_struct(inst.result);
  Struct& made = types.struct_of(id);
  made.is_block = annotations.has(inst.result, spv::Decoration::Block) ||
                  annotations.has(inst.result, spv::Decoration::BufferBlock);
  const LayoutId layout = entries_[inst.result].layout;
  for (u32 i = 0; i < inst.operands.size(); ++i) {
    if (binary.definition(inst[i], inst).position >= inst.position &&
        !types[type(inst[i], inst)].is(TypeKind::Pointer))
      inst.fail("a member's type must be declared before its struct");
    made.members.push_back({name(inst.result, i), type(inst[i], inst), 0, {}});
    if (layout == LayoutId::None) continue;
    const MatrixLayout matrix{annotations.number(inst.result, spv::Decoration::MatrixStride, i),
                              annotations.has(inst.result, spv::Decoration::RowMajor, i)};
    const LayoutId inner = layout_of(inst[i], matrix, inst);
    module.layouts.add_field(module.layouts[layout],
                             annotations.number(inst.result, spv::Decoration::Offset, i), inner);
  }
  types.complete_struct(id);
  structs_.push_back(&inst);
  return id;
}

// Member decorations are read last, because one may refer to a constant declared after its struct.
void ReadState::finish_types() {
  for (const Instruction* inst : structs_) {
    std::vector<Member>& members = types.struct_of(entries_[inst->result].type).members;
    for (u32 i = 0; i < members.size(); ++i)
      read_decorations(inst->result, i, members[i].memory, members[i].decorations);
  }
}

void ReadState::keep_feedback_offsets(const Instruction& variable) {
  const Instruction& block =
      without_arrays(binary.definition(variable.type, variable)[1], variable);
  if (block.op != Op::TypeStruct) return;
  std::vector<Member>& members = types.struct_of(entries_[block.result].type).members;
  for (u32 i = 0; i < members.size(); ++i) {
    const Annotations::Entry* offset = annotations.find(block.result, spv::Decoration::Offset, i);
    if (offset != nullptr &&
        std::ranges::count(members[i].decorations, offset->kind, &Decoration::kind) == 0)
      members[i].decorations.push_back(decoration(*offset));
  }
}

const Instruction& ReadState::without_arrays(u32 type_id, const Instruction& user) const {
  while (types[type(type_id, user)].is_array()) type_id = binary.definition(type_id, user)[0];
  return binary.definition(type_id, user);
}

// Equal layouts must have equal ids, so that an access chain gives the declared pointer type.
LayoutId ReadState::layout_of(u32 type_id, MatrixLayout matrix, const Instruction& user) {
  const TypeId id = type(type_id, user);
  const Type shape = types[id];
  const bool takes_stride =
      matrix.stride != 0 && types[types.without_arrays(id)].is(TypeKind::Matrix);
  if (!takes_stride && entries_[type_id].layout != LayoutId::None) return entries_[type_id].layout;
  if (!takes_stride && !shape.is_array())
    return module.layouts.by_rule(types, id, LayoutRule::Scalar, false);

  Layout layout;
  u32 count = shape.count;
  u64 last_size = 0;
  if (shape.is_array()) {
    layout.element = layout_of(binary.definition(type_id, user)[0], matrix, user);
    layout.stride = annotations.number(type_id, spv::Decoration::ArrayStride);
    last_size = module.layouts[layout.element].size;
  } else {
    layout.element = module.layouts.by_rule(types, shape.element, LayoutRule::Scalar, false);
    layout.stride = matrix.stride;
    layout.row_major = matrix.row_major;
    if (matrix.row_major) count = types.rows(id);
    last_size = u64{types.component_count(id) / count} * bit_width(shape.scalar) / 8;
  }
  layout.size = u64{layout.stride} * (std::max(count, 1U) - 1) + last_size;
  const LayoutId added = module.layouts.add(layout);
  if (!takes_stride) entries_[type_id].layout = added;
  return added;
}

}  // namespace shale::spirv
