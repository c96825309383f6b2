// How the builder emits plain instructions. Constructs and joins are in builder_control.cpp.
#include "ir/builder.h"

#include <algorithm>

#include "ir/fold.h"

namespace shale::ir {

void Builder::throw_too_large() const { throw FunctionTooLarge{loc_}; }

Value Builder::emit(Op op, TypeId type, Values operands, u16 flags) {
  if (settings_.mode == Mode::ConstantExpression && traits(op).effect == Effect::Pure &&
      (flags & flag::kSaturate) == 0) {
    Value constant = fold_constants(module_, op, type, operands, Folding::Expression);
    if (!constant) constant = fold_specialized(module_, op, type, operands);
    if (constant) return constant;
  }
  return emit_allocated(op, type, copy_operands(operands), flags);
}

Value Builder::variable(TypeId type, u16 flags, Values name) {
  return append(Op::Variable, module_.types.pointer(spv::StorageClass::Function, type), name,
                flags);
}

// Nested access chains are merged, so the first operand of a chain is always the root of the
// access.
Value Builder::access_chain(Value base, Values indices) {
  if (indices.empty()) return base;
  const Type pointer = module_.types[type_of(base)];
  TypeId type = pointer.element;
  LayoutId layout = pointer.layout();
  for (const Value index : indices) {
    const u32 member =
        module_.types[type].is(TypeKind::Struct) ? static_cast<u32>(module_[index].bits) : 0;
    type = module_.types.part(type, member);
    layout = module_.layouts.part(layout, member);
  }
  ValueVector operands;
  if (base.is_local() && function_[base].op == Op::AccessChain) {
    operands.append(function_[base].operands());
  } else {
    operands.push_back(base);
  }
  operands.append(indices);
  return emit(Op::AccessChain, module_.types.pointer(pointer.storage(), type, layout), operands);
}

Value Builder::mark_nonuniform(Value value) {
  if (!value.is_local()) return value;
  const Inst inst = function_[value];
  if (!module_.types[inst.type].is(TypeKind::Pointer))
    return emit(Op::CopyObject, inst.type, {value}, flag::kNonUniform);
  if (inst.op != Op::AccessChain && inst.op != Op::ImageTexelPointer && inst.op != Op::Select)
    return value;
  ValueVector operands(inst.operands());
  Value& choice = operands[inst.op == Op::AccessChain ? 1 : 0];
  const Value unmarked = choice;
  if (choice.is_local() && !function_[choice].has(flag::kNonUniform))
    choice = mark_nonuniform(choice);
  return choice == unmarked ? value : emit(inst.op, inst.type, operands, inst.flags);
}

Value Builder::extract(Value composite, u32 index) {
  return emit(Op::CompositeExtract, module_.types.part(type_of(composite), index),
              {composite, module_.literal(index)});
}

Value Builder::splat(TypeId id, Value scalar) {
  const Type type = module_.types[id];
  if (type.is(TypeKind::Scalar)) return scalar;
  const Value part = type.is(TypeKind::Matrix) ? splat(type.element, scalar) : scalar;
  const ValueVector parts(std::max(type.count, 1U), part);
  return module_.is_constant(part) ? module_.composite(id, parts)
                                   : emit(Op::CompositeConstruct, id, parts);
}

}  // namespace shale::ir
