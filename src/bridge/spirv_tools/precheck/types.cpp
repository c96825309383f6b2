// Checks types, their layouts, and constants.
#include "bridge/spirv_tools/precheck/state.h"

namespace shale::precheck {
namespace {

using enum spv::Decoration;
using Is = State::Is;

constexpr u32 kDeepest = 32, kMostMembers = 255, kMostBytes = 1 << 28;

void make_scalar(State& state, const Instruction& inst, Type& type) {
  const bool is_float = inst.op == Op::TypeFloat;
  need_operands(inst, is_float ? 1 : 2);
  need(is_one_of(inst[0], {8U, 16U, 32U, 64U}) && (is_float ? inst[0] != 8 : inst[1] <= 1));
  type.number = is_float ? Number::Float : inst[1] == 1 ? Number::Signed : Number::Unsigned;
  type.width = static_cast<u8>(inst[0]);
  if (type.width == 64) need(state.has(is_float ? Capability::Float64 : Capability::Int64));
  if (type.width >= 32) return;
  type.holds = holds::kNarrow;
  if (state.has(is_float          ? Capability::Float16
                : type.width == 8 ? Capability::Int8
                                  : Capability::Int16))
    return;
  need(state.has(type.width == 8 ? Capability::StorageBuffer8BitAccess
                                 : Capability::StorageBuffer16BitAccess));
  type.holds |= holds::kStoredOnly;
}

const Type& take_element(State& state, u32 id, Type& type) {
  const Type& element = state.type(id);
  type.element = id;
  type.holds |= element.holds;
  type.depth = std::max(type.depth, static_cast<u8>(element.depth + 1));
  need(type.depth < kDeepest && !element.has(holds::kNoData));
  return element;
}

void make_vector_or_matrix(State& state, const Instruction& inst, Type& type) {
  need_operands(inst, 2);
  const Type& element = take_element(state, inst[0], type);
  need(inst[1] >= 2 && inst[1] <= 4 &&
       (inst.op == Op::TypeVector ? element.size == 1
                                  : element.is(Number::Float) && element.size > 1));
  type.count = inst[1];
  type.number = element.number;
  type.width = element.width;
  type.size = static_cast<u8>(inst.op == Op::TypeVector ? inst[1] : 0);
}

void make_array(State& state, const Instruction& inst, Type& type) {
  const bool is_sized = inst.op == Op::TypeArray;
  need_operands(inst, is_sized ? 2 : 1);
  const Type& element = take_element(state, inst[0], type);
  const bool has_stride = state.at(inst.result).marks != 0;
  need(!element.has(holds::kRuntimeArray) || (element.is(Op::TypeStruct) && is_sized));
  need(!has_stride ||
       (state.at(inst.result).number != 0 && !element.has(holds::kBlock | holds::kOpaque)));
  need(!element.is_array() || !element.has(holds::kBlock | holds::kOpaque));
  if (has_stride) type.holds |= holds::kLayout;
  if (!is_sized) {
    need(has_stride);
    type.holds |= holds::kRuntimeArray;
    return;
  }
  need(state.is_constant(inst[1]) && state.value(inst[1]).is_integer(1, 32));
  const Instruction& length = *state.binary.find(inst[1]);
  if (length.op == Op::SpecConstantOp) return;
  need(length[0] != 0 && length[0] < kMostBytes);
  if (length.op == Op::Constant) type.count = length[0];
}

struct Extent {
  u64 bytes = 0;
  u32 alignment = 0;  // 0 if it has no layout
};
struct MemberLayout {
  Marks marks = 0;
  u32 offset = 0, matrix_stride = 0;
};

// The size and alignment by the scalar layout rules, which every other layout also satisfies.
Extent extent_of(State& state, const Type& type, const MemberLayout& member) {
  if (type.is(Op::TypeStruct)) return {type.bytes, type.alignment};
  if (type.has(holds::kBool | holds::kCooperative)) return {};
  const u32 scalar = type.width / 8U;
  if (type.size != 0) return {u64{scalar} * type.size, scalar};
  if (type.is(Op::TypeMatrix)) {
    const Marks order = member.marks & marks_of(RowMajor, ColMajor);
    const u32 rows = state.type(type.element).size;
    const auto [vectors, length] =
        order == marks_of(RowMajor) ? std::pair(rows, type.count) : std::pair(type.count, rows);
    const bool fits = std::has_single_bit(order) && member.matrix_stride >= length * scalar &&
                      member.matrix_stride % scalar == 0;
    return {u64{member.matrix_stride} * vectors, fits ? scalar : 0};
  }
  const Extent element = extent_of(state, state.type(type.element), member);
  const u32 stride = state.at(type.id).number;
  const bool fits = element.alignment != 0 && stride >= element.bytes &&
                    stride % element.alignment == 0 &&
                    (type.count != 0 || type.is(Op::TypeRuntimeArray));
  return {u64{stride} * type.count, fits ? element.alignment : 0};
}

MemberLayout read_member_marks(State& state, u32 structure, u32 index, const Type& type) {
  constexpr Marks kOfMatrices = marks_of(RowMajor, ColMajor, MatrixStride);
  constexpr Marks kKnown = kOfMatrices | marks_of(Offset, BuiltIn, RelaxedPrecision, NonWritable,
                                                  NonReadable, Coherent, Restrict);
  MemberLayout layout;
  for (const MemberMark& mark : state.marks_of_member(structure, index)) {
    need((marks_of(mark.kind) & kKnown & ~layout.marks) != 0);
    layout.marks |= marks_of(mark.kind);
    if (mark.kind == Offset) layout.offset = mark.number;
    if (mark.kind == MatrixStride) layout.matrix_stride = mark.number;
  }
  const Type* inner = &type;
  while (inner->is_array()) inner = &state.type(inner->element);
  need((layout.marks & kOfMatrices) == 0 || inner->is(Op::TypeMatrix));
  return layout;
}

void make_struct(State& state, const Instruction& inst, Type& type) {
  const Marks own = state.at(inst.result).marks;
  type.count = size32(inst.operands);
  need(type.count != 0 && type.count <= kMostMembers && own != marks_of(Block, BufferBlock) &&
       ((own & marks_of(BufferBlock)) == 0 || state.minor < 4));
  u64 end = 0;
  u32 alignment = 1, built_ins = 0;
  bool is_laid_out = true;
  for (u32 i = 0; i < type.count; ++i) {
    const Type& member = take_element(state, inst[i], type);
    need(!member.has(holds::kOpaque | holds::kBlock) &&
         (!member.has(holds::kRuntimeArray) || (own != 0 && i + 1 == type.count)));
    const MemberLayout layout = read_member_marks(state, inst.result, i, member);
    built_ins += (layout.marks & marks_of(BuiltIn)) != 0 ? 1 : 0;
    if ((layout.marks & ~marks_of(BuiltIn, RelaxedPrecision)) != 0) type.holds |= holds::kLayout;
    const Extent extent =
        (layout.marks & marks_of(Offset)) != 0 ? extent_of(state, member, layout) : Extent();
    is_laid_out = is_laid_out && extent.alignment != 0 && layout.offset >= end &&
                  layout.offset % extent.alignment == 0;
    if (!is_laid_out) continue;
    end = round_up(layout.offset + extent.bytes, extent.alignment);
    alignment = std::max(alignment, extent.alignment);
  }
  type.element = 0;
  need(built_ins == 0 || (built_ins == type.count && own == marks_of(Block)));
  type.holds |= (built_ins != 0 ? holds::kBuiltIns : 0) | (own != 0 ? holds::kBlock : 0);
  if (!is_laid_out || end > kMostBytes) return;
  type.bytes = static_cast<u32>(end);
  type.alignment = alignment;
}

void make_pointer(State& state, const Instruction& inst, Type& type) {
  using enum spv::StorageClass;
  need_operands(inst, 2);
  const Type& pointee = state.type(type.element = inst[1]);
  type.count = inst[0];
  type.holds = holds::kNoData;
  u16 refused = holds::kOpaque | holds::kBuiltIns | holds::kCooperative | holds::kNoData;
  switch (type.storage()) {
    case StorageBuffer: need(state.minor >= 3); break;
    case spv::StorageClass::Uniform: break;
    case PushConstant: break;
    case ShaderRecordBufferKHR: need(state.is_in(stages::kRays)); break;
    case Function:
    case Private:
      refused = holds::kNoValue | (state.minor > 4 ? holds::kLayout | holds::kBlock : 0);
      break;
    case Workgroup: refused |= holds::kNoValue | holds::kLayout | holds::kBlock; break;
    case Input:
    case Output: refused = (refused & ~holds::kBuiltIns) | holds::kLayout; break;
    case UniformConstant:
      refused = 0;
      need(pointee.has(holds::kOpaque));
      break;
    case Image: need(pointee.is_integer(1, 32)); break;
    default:
      ray_data(state, type.storage());
      refused |= holds::kNoValue | holds::kNarrow | holds::kLayout | holds::kBlock;
  }
  need(!pointee.has(refused));
}

void make_image(State& state, const Instruction& inst, Type& type) {
  using spv::Dim;
  using spv::ImageFormat;
  need_operands(inst, 7);
  const Type& texel = state.type(type.element = inst[0]);
  const Dim dim{inst[1]};
  const bool is_arrayed = inst[3] == 1, is_storage = inst[5] == 2;
  need(texel.size == 1 && texel.width == 32 && inst[2] <= 1 && inst[3] <= 1 && inst[4] == 0 &&
       (is_storage || inst[5] == 1));
  const ImageFormat format{inst[6]};
  if (dim == Dim::SubpassData)
    return need(state.has(Capability::InputAttachment) && state.is_in(stages::kFragment) &&
                is_storage && !is_arrayed && format == ImageFormat::Unknown);
  need(dim == Dim::Dim2D || (dim == Dim::Dim3D && !is_arrayed) ||
       (dim == Dim::Cube && !is_storage &&
        (!is_arrayed || state.has(Capability::SampledCubeArray))));
  if (format == ImageFormat::Unknown) return;
  state.need_enabled(format);
  need(is_storage && format <= ImageFormat::R8ui &&
       texel.number == (format < ImageFormat::Rgba32i    ? Number::Float
                        : format < ImageFormat::Rgba32ui ? Number::Signed
                                                         : Number::Unsigned));
}

void make_function(State& state, const Instruction& inst) {
  need(inst.operands.size() <= kMostMembers &&
       (state.type(inst[0]).is(Op::TypeVoid) || !state.type(inst[0]).has(holds::kNoValue)));
  for (const u32 id : inst.operands.subspan(1)) {
    const Type& parameter = state.type(id);
    need(parameter.is(Op::TypePointer)
             ? is_one_of(parameter.storage(),
                         {StorageClass::Function, StorageClass::UniformConstant})
             : !parameter.has(holds::kNoValue));
  }
}

void make_cooperative_matrix(State& state, const Instruction& inst, Type& type) {
  need_operands(inst, 5);
  const Type& component = take_element(state, inst[0], type);
  need(state.has(Capability::CooperativeMatrixKHR) && state.is_in(stages::kCompute) &&
       component.is(Number::Float) && component.size == 1 && !component.has(holds::kStoredOnly));
  need(state.literal(inst[1]) == raw(spv::Scope::Subgroup) && state.literal(inst[4]) <= 2);
  for (const u32 side : {inst[2], inst[3]})
    need(state.is_constant(side) && state.value(side).is_integer(1, 32));
  type.holds |= holds::kCooperative;
}

void check_number(const Instruction& inst, const Type& type) {
  need(type.size == 1 && type.number != Number::Bool);
  need_operands(inst, type.width == 64 ? 2 : 1);
  if (type.width >= 32) return;
  const bool is_negative = type.number == Number::Signed && (inst[0] >> (type.width - 1) & 1) != 0;
  need(inst[0] >> type.width == (is_negative ? ~0U >> type.width : 0));
}

void check_specialized_operation(State& state, const Instruction& inst, const Type& type) {
  using enum Op;
  const Op op = find_op(OpOrigin::Core, inst[0]).value_or(Nop);
  need(is_one_of(op, {CompositeExtract, SNegate, Not, IAdd, ISub, IMul, UDiv, SDiv, UMod, SRem,
                      SMod, ShiftRightLogical, ShiftRightArithmetic, ShiftLeftLogical, BitwiseOr,
                      BitwiseXor, BitwiseAnd}) ||
       (op >= LogicalEqual && op <= SLessThanEqual));
  const std::span<const u32> in = inst.operands.subspan(1);
  need(!in.empty() && type.size == 1);
  for (const u32 id : op == CompositeExtract ? in.first(1) : in) need(state.is_constant(id));
  need(check_arithmetic(state, op, type, in) || check_composite(state, op, type, in));
}

}  // namespace

void check_type(State& state, const Instruction& inst, FlatMap<bool>& declared) {
  Type type{&inst, inst.result};
  type.op = inst.op;
  switch (inst.op) {
    case Op::TypeVoid:
      need_operands(inst, 0);
      type.holds = holds::kNoData;
      break;
    case Op::TypeBool:
      need_operands(inst, 0);
      type.number = Number::Bool;
      type.holds = holds::kBool;
      break;
    case Op::TypeInt:
    case Op::TypeFloat: make_scalar(state, inst, type); break;
    case Op::TypeVector:
    case Op::TypeMatrix: make_vector_or_matrix(state, inst, type); break;
    case Op::TypeArray:
    case Op::TypeRuntimeArray: make_array(state, inst, type); break;
    case Op::TypeStruct: make_struct(state, inst, type); break;
    case Op::TypePointer: make_pointer(state, inst, type); break;
    case Op::TypeFunction:
      make_function(state, inst);
      type.holds = holds::kNoData;
      break;
    case Op::TypeCooperativeMatrixKHR: make_cooperative_matrix(state, inst, type); break;
    case Op::TypeImage:
      make_image(state, inst, type);
      type.holds = holds::kOpaque;
      break;
    case Op::TypeSampler:
    case Op::TypeAccelerationStructureKHR:
      need(inst.operands.empty() && (inst.op == Op::TypeSampler || state.is_in(stages::kRays)));
      type.holds = holds::kOpaque;
      break;
    case Op::TypeSampledImage:
      need_operands(inst, 1);
      need(take_element(state, inst[0], type).is(Op::TypeImage) &&
           (*state.type(inst[0]).source)[5] == 1);
      break;
    default: doubt();
  }
  if (type.number != Number::None && type.element == 0) {
    type.element = type.id;
    type.size = 1;
  }
  if (!type.is_array() && !type.is(Op::TypeStruct) && !type.is(Op::TypePointer)) {
    u64 key = hash_mix(0, inst.opcode);
    for (const u32 word : inst.operands) key = hash_mix(key, word);
    need(!std::exchange(declared[key], true));
  }
  state
      .define(inst, Is::Type,
              type.is_array()           ? marks_of(ArrayStride)
              : type.is(Op::TypeStruct) ? marks_of(Block, BufferBlock)
                                        : 0)
      .type = size32(state.types);
  state.types.push_back(type);
}

void check_constant(State& state, const Instruction& inst) {
  const Type& type = state.type(inst.type);
  need(!type.has(holds::kNoValue));
  const bool is_fixed = inst.op < Op::SpecConstantTrue;
  Marks allowed = is_fixed ? 0 : marks_of(SpecId);
  switch (inst.op) {
    case Op::ConstantTrue:
    case Op::ConstantFalse:
    case Op::SpecConstantTrue:
    case Op::SpecConstantFalse: need(inst.operands.empty() && type.is(Op::TypeBool)); break;
    case Op::Constant:
    case Op::SpecConstant: check_number(inst, type); break;
    case Op::ConstantComposite:
    case Op::SpecConstantComposite:
      for (const u32 id : inst.operands)
        need(is_fixed ? state.at(id).is == Is::Constant : state.is_constant(id));
      need(type.size == 0 || inst.operands.size() == type.size);
      check_composite(state, Op::CompositeConstruct, type, inst.operands);
      allowed = marks_of(BuiltIn);
      break;
    case Op::SpecConstantOp:
      check_specialized_operation(state, inst, type);
      allowed = 0;
      break;
    default: doubt();
  }
  state.define(inst, is_fixed ? Is::Constant : Is::Specialized,
               allowed | marks_of(RelaxedPrecision));
}

}  // namespace shale::precheck
