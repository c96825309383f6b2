// Decodes pointers, loads and stores. An access to an invocation's own variable at a constant
// offset needs no address: it names the cells directly.
#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text.h"
#include "exec/decode/decoder.h"

namespace shale::exec {

using namespace ir;
using spv::StorageClass;

bool FunctionDecoder::is_in_cells(Value pointer) const {
  const StorageClass storage = type_of(pointer).storage();
  return storage == StorageClass::Function || storage == StorageClass::Private ||
         storage == StorageClass::Input || storage == StorageClass::Output;
}

std::optional<u32> FunctionDecoder::known_cell(Value pointer) {
  const Cells& address = cells_of(pointer);
  return is_in_cells(pointer) && pool_.value_of(address[1]) == address::kCells
             ? pool_.value_of(address[0])
             : std::nullopt;
}

void FunctionDecoder::decode_variable(const Inst& inst) {
  const u32 size = constants_.size(types_[inst.type].element), first = pool_.add_variable(size);
  if (inst.count != 0) program_.sites[site_].name = module_.text_of(inst[0]);
  const Inst& next = function_.insts[at_ + 1];
  if (next.op != Op::Store || next[0] != Value::local(at_))
    add_step({StepKind::Undefine, site_, first, size});
  define({pool_.constant(first), pool_.constant(address::kCells)});
}

// Returns the text of an access as the source has it, such as "lights[{}].colour". Each `{}` stands
// for an index that is appended to `indices`. If `indices` is null, the text ends before the first
// array index.
std::string FunctionDecoder::name_of(Value pointer, std::vector<Operand>* indices) {
  const bool is_chain = pointer.is_local() && function_[pointer].op == Op::AccessChain;
  const Value root = is_chain ? function_[pointer][0] : pointer;
  std::string name;
  if (module_.is(root, GlobalKind::Variable)) name = module_.declaration_of(root).name;
  const bool is_declared = root.is_local() && (function_[root].op == Op::Variable ||
                                               function_[root].op == Op::FunctionParameter);
  if (is_declared && function_[root].count != 0) name = module_.text_of(function_[root][0]);
  TypeId type = type_of(root).element;
  for (const Value index : is_chain ? Values(function_[pointer].operands().subspan(1)) : Values()) {
    const bool is_known = module_.is(index, GlobalKind::Scalar);
    const u32 number = is_known ? static_cast<u32>(module_[index].bits) : 0;
    if (types_[type].is(TypeKind::Struct)) {
      const std::string_view member = types_.struct_of(type).members[number].name;
      if (!member.empty()) name += formatted("{}{}", name.empty() ? "" : ".", member);
    } else if (indices == nullptr) {
      break;
    } else if (is_known && types_[type].is(TypeKind::Vector) && number < 4) {
      name += formatted(".{}", "xyzw"[number]);
    } else {
      name += "[{}]";
      indices->push_back(operand_of(index));
    }
    type = types_.part(type, number);
  }
  return name;
}

void FunctionDecoder::decode_access_chain(const Inst& inst) {
  const Type base = type_of(inst[0]);
  const bool in_cells = is_in_cells(inst[0]);
  const auto descriptor =
      std::ranges::find(program_.interface->descriptors, inst[0], &Descriptor::variable);
  bool in_descriptors = descriptor != program_.interface->descriptors.end()
                            ? descriptor->is_array
                            : types_[base.element].has(holds::kDescriptor);
  TypeId type = base.element;
  LayoutId layout = in_cells ? LayoutId::None : base.layout();
  u64 offset = 0;
  u32 spacing = 0;
  std::vector<DynamicIndex> indices;
  for (const Value index : inst.operands().subspan(1)) {
    const Type whole = types_[type];
    const Operand given = operand_of(index);
    const std::optional<u32> known =
        given.cells.size() == 1 ? pool_.value_of(given.cells[0]) : std::nullopt;
    in_descriptors = in_descriptors && whole.is_array();
    if (whole.is(TypeKind::Struct)) {
      offset += constants_.byte_offset(type, layout, constants_.number(index));
    } else {
      const u32 bound = constants_.count(type);
      u32 stride = in_descriptors ? 1
                   : spacing != 0 ? spacing
                                  : constants_.byte_stride(type, layout);
      for (TypeId inner = whole.element; in_descriptors && types_[inner].is_array();
           inner = types_[inner].element)
        stride *= constants_.count(inner);
      if (known && *known < bound && !in_descriptors) {
        offset += u64{*known} * stride;
      } else {
        indices.push_back({given[0], in_cells ? stride / 4 : stride, bound, in_descriptors,
                           name_of(Value::local(at_), nullptr)});
      }
    }
    spacing = whole.is(TypeKind::Matrix) && module_.layouts[layout].row_major
                  ? module_.layouts[layout].stride
                  : 0;
    const u32 member = whole.is(TypeKind::Struct) ? constants_.number(index) : 0;
    type = types_.part(type, member);
    layout = module_.layouts.part(layout, member);
  }
  component_strides_[at_] = spacing;
  if (offset > INT32_MAX) throw Refusal::limit("an access this far into a buffer cannot be run");
  const auto step = static_cast<u32>(in_cells ? offset / 4 : offset);
  const Cells& address = cells_of(inst[0]);
  if (const std::optional<u32> start = pool_.value_of(address[0]); start && indices.empty())
    return define({pool_.constant(*start + step), address[1]});
  Operation& operation = add_operation(OperationKind::Address, inst);
  operation.offset = step;
  operation.first_index = size32(program_.indices);
  operation.index_count = size32(indices);
  program_.indices.insert(program_.indices.end(), indices.begin(), indices.end());
}

void FunctionDecoder::decode_pointer_step(const Inst& inst) {
  Operation& operation = add_operation(OperationKind::Address, inst);
  operation.first_index = size32(program_.indices);
  operation.index_count = 1;
  program_.indices.push_back({operation.operands[1][0], pointer_stride(inst), 0, false, {}});
}

void FunctionDecoder::decode_pointer_difference(const Inst& inst) {
  const auto word = [](u32 cell) { return ScalarCells{cell, cell, Scalar::I32}; };
  const Cells steps = scratch(2);
  const Operand result = new_operand(inst.type);
  add_lane_step(Op::ISub, word(steps[0]), {word(cells_of(inst[0])[0]), word(cells_of(inst[1])[0])});
  add_lane_step(Op::SDiv, word(steps[1]),
                {word(steps[0]), word(pool_.constant(pointer_stride(inst)))});
  add_lane_step(Op::SConvert, result[0], {word(steps[1])});
  define(result.cells);
}

u32 FunctionDecoder::pointer_stride(const Inst& inst) const {
  const Type pointer = type_of(inst[0]);
  if (is_in_cells(inst[0]))
    throw Refusal{"arithmetic on a pointer to a local variable cannot be run"};
  return pointer.layout() == LayoutId::None ? constants_.size(pointer.element) * 4
                                            : module_.number_of(inst[2]);
}

void FunctionDecoder::describe_access(Operation& access, Value pointer) {
  const Type type = type_of(pointer);
  access.text = name_of(pointer, nullptr);
  if (is_in_cells(pointer)) return;
  Specialized::Fields fields;
  constants_.add_fields(type.element, type.layout(), 0,
                        pointer.is_local() ? component_strides_[pointer.index()] : 0, "", fields);
  access.fields = std::move(fields.list);
}

void FunctionDecoder::decode_load(const Inst& inst) {
  const Type type = types_[inst.type];
  if (type.has(holds::kDescriptor) && type_of(inst[0]).storage() == StorageClass::UniformConstant) {
    if (type.is_aggregate()) throw Refusal{"a copy of an array of textures cannot be run"};
    add_operation(OperationKind::Memory, inst).text = name_of(inst[0], nullptr);
    return;
  }
  if (const std::optional<u32> first = known_cell(inst[0])) {
    Cells cells(constants_.size(inst.type));
    for (u32 i = 0; i < cells.size(); ++i) cells[i] = *first + i;
    // A demote changes the HelperInvocation input with no store, so a bool input is copied at once.
    const bool is_input = type_of(inst[0]).storage() == StorageClass::Input;
    define(std::move(cells));
    if (is_input && inst.type == kBool) copy_borrowed_cells(*first, 1);
    return;
  }
  describe_access(add_operation(OperationKind::Memory, inst), inst[0]);
}

void FunctionDecoder::store(Value pointer, const Cells& value) {
  const Inst& inst = function_.insts[at_];
  const TypeId type = type_of(pointer).element;
  // The trace comes before the store, which may change a variable that one of the indices borrows.
  Operation trace{OperationKind::Trace, &inst, {}, {{type, Scalar::U32, value}}};
  if (decoder_.traces) trace.text = name_of(pointer, &trace.operands);
  if (!trace.text.empty() && !types_[type].has(holds::kDescriptor)) {
    add(std::move(trace));
  }
  if (const std::optional<u32> first = known_cell(pointer)) {
    Cells cells(value.size());
    for (u32 i = 0; i < cells.size(); ++i) cells[i] = *first + i;
    copy_borrowed_cells(*first, size32(cells));
    return move(cells, value);
  }
  if (is_in_cells(pointer)) copy_borrowed_cells();
  Operation access{
      OperationKind::Memory, &inst, {}, {operand_of(pointer), {type, Scalar::U32, value}}};
  describe_access(access, pointer);
  add(std::move(access));
}

}  // namespace shale::exec
