#include "read/spirv/instruction_reader.h"

#include <algorithm>

#include "base/limits.h"
#include "base/text.h"
#include "ir/properties.h"

namespace shale::spirv {

using namespace ir;
using spv::StorageClass;

void InstructionReader::open_region() {
  regions_.push_back(size32(is_open_));
  is_open_.push_back(1);
}

void InstructionReader::close_region() {
  is_open_[regions_.back()] = 0;
  regions_.pop_back();
}

void InstructionReader::prepare(const Instruction& inst) {
  const bool escapes =
      !findings_.escaping.empty() && findings_.escaping.find(inst.result) != nullptr;
  if (!escapes && inst.op != Op::Phi) return;
  set_loc(inst);
  const TypeId type = state_.type(inst.type, inst);
  const u16 flags = flags_of(inst) & flag::kRelaxed;
  if (escapes) local(inst.result).variable = builder_.variable(type, flags);
  if (inst.op == Op::Phi) local(inst.result).incoming = builder_.variable(type, flags);
}

void InstructionReader::give_phi_value(const Instruction& phi, u32 from_label) {
  for (size_t at = 0; at < phi.operands.size(); at += 2) {
    if (phi[at + 1] != from_label) continue;
    set_loc(phi);
    const Value given = value(phi[at], phi);
    return builder_.store(local(phi.result).incoming, given);
  }
}

Value InstructionReader::distant_value(u32 id, const Instruction& user) {
  const Instruction& source = state_.binary.definition(id, user);
  if (source.op == Op::Undef) {
    // Emit an instruction and not a constant, so that the executor can report where the undefined
    // value came from.
    builder_.set_loc(state_.locations[source.position]);
    const Value undefined = builder_.emit(Op::Undef, state_.type(source.type, source), {});
    builder_.set_loc(loc_);
    return undefined;
  }
  const LocalId* local = &this->local(id);
  if (!local->value) return state_.global(id, user);
  if (local->variable) {
    const Value loaded = builder_.load(local->variable);
    return state_.annotations.has(id, spv::Decoration::NonUniform) ? mark_nonuniform(loaded)
                                                                   : loaded;
  }
  if (!is_recomputed(source)) {
    findings_.escaping[id] = findings_.changed = true;
    return local->value;
  }
  if (++recomputing_ > limits::kTypeDepth)
    user.over_limit("this pointer is derived in too many steps");
  const Value again = compute(source);
  --recomputing_;
  return again;
}

Value InstructionReader::pointer(u32 id, const Instruction& user) {
  const Value found = value(id, user);
  if (!type_of(found).is(TypeKind::Pointer)) user.fail(formatted("%{} is not a pointer", id));
  return found;
}

bool InstructionReader::is_recomputed(const Instruction& inst) const {
  const Type type = module_.types[state_.type(inst.type, inst)];
  if (inst.op == Op::Phi || inst.op == Op::FunctionCall) return false;
  if (type.has(holds::kDescriptor) || inst.op == Op::AccessChain ||
      inst.op == Op::InBoundsAccessChain)
    return true;
  return inst.op != Op::Load && inst.op != Op::Variable &&
         (type.is(TypeKind::Pointer) ||
          (type.is(TypeKind::Raw) && type.count == traits(Op::TypeUntypedPointerKHR).number));
}

ValueVector InstructionReader::operands_of(const Instruction& inst) {
  ValueVector operands;
  if (traits(inst.op).takes_only_ids || (inst.op == Op::Load && inst.operands.size() == 1) ||
      (inst.op == Op::Store && inst.operands.size() == 2)) {
    for (const u32 id : inst.operands) operands.push_back(value(id, inst));
    return operands;
  }
  visit_operands(grammar_of(inst.op), inst.operands, [&](spv::OperandKind kind, u32 word) {
    operands.push_back(is_id(kind) ? value(word, inst) : module_.literal(word));
  });
  return operands;
}

u16 InstructionReader::flags_of(const Instruction& inst) {
  using enum spv::Decoration;
  u16 flags = 0;
  std::vector<Decoration> others;
  for (const Annotations::Entry& entry : state_.annotations.of(inst.result)) {
    switch (entry.kind) {
      case RelaxedPrecision: flags |= flag::kRelaxed; break;
      case NoContraction: flags |= flag::kPrecise; break;
      case SaturatedToLargestFloat8NormalConversionEXT: flags |= flag::kSaturate; break;
      // `compute` handles NonUniform. The others are promises that shale does not use.
      case NonUniform:
      case NoSignedWrap:
      case NoUnsignedWrap:
      case Uniform:
      case UniformId:
      case Restrict:
      case RestrictPointer:
      case AliasedPointer: break;
      case Aliased:
        if (module_.types[module_.types.without_arrays(state_.type(inst.type, inst))].storage() ==
            StorageClass::PhysicalStorageBuffer)
          break;
        [[fallthrough]];
      default: others.push_back(state_.decoration(entry));
    }
  }
  return others.empty() ? flags : flags | decoration_set(others, inst);
}

u16 InstructionReader::decoration_set(const std::vector<Decoration>& decorations,
                                      const Instruction& inst) {
  const auto same = [](const Decoration& a, const Decoration& b) {
    return a.kind == b.kind && std::ranges::equal(a.operands, b.operands);
  };
  std::vector<std::vector<Decoration>>& sets = module_.decoration_sets;
  size_t index = 0;
  while (index < sets.size() && !std::ranges::equal(sets[index], decorations, same)) ++index;
  if (index == flag::kDecorated >> flag::kDecorationShift)
    inst.over_limit(
        "instructions with more than 255 different sets of decorations are not supported");
  if (index == sets.size()) sets.push_back(decorations);
  return static_cast<u16>((index + 1) << flag::kDecorationShift);
}

ValueVector InstructionReader::name_of(const Instruction& inst) {
  const std::string_view name = state_.annotations.name(inst.result);
  return name.empty() ? ValueVector() : ValueVector{module_.string(name)};
}

void InstructionReader::read(const Instruction& inst) {
  // OpExtInstWithForwardRefsKHR is used only for debug information.
  if (inst.op == Op::Line || inst.op == Op::NoLine || inst.op == Op::Nop || inst.op == Op::Undef ||
      (inst.opcode == kExtInstWithForwardRefs && inst.op != Op::Raw))
    return;
  set_loc(inst);
  const Value result = compute(inst);
  if (inst.result == 0 || !result) return;
  LocalId& local = this->local(inst.result);
  local.value = result;
  local.region = regions_.back();
  if (local.variable) builder_.store(local.variable, result);
}

Value InstructionReader::compute(const Instruction& inst) {
  const TypeId type = inst.type == 0 ? TypeId::Void : state_.type(inst.type, inst);
  if (state_.annotations.of(inst.result).empty()) return translate(inst, type, 0);
  const bool is_marked = state_.annotations.has(inst.result, spv::Decoration::NonUniform);
  if (is_marked && inst.op == Op::FunctionParameter)
    return translate(inst, type, flags_of(inst) | flag::kNonUniform);
  const Value result = translate(inst, type, flags_of(inst));
  return is_marked && result ? mark_nonuniform(result) : result;
}

// Applies a NonUniform decoration. For a pointer into a buffer variable, the mark goes on the index
// that chooses the descriptor. A pointer that comes from a phi, a select, a call or a load has no
// such index, so the mark goes on a copy of the pointer.
Value InstructionReader::mark_nonuniform(Value value) {
  const Type type = type_of(value);
  const bool points_into_buffer =
      type.is(TypeKind::Pointer) &&
      (type.storage() == StorageClass::StorageBuffer || type.storage() == StorageClass::Uniform);
  const Function& function = builder_.function();
  const auto is_marked = [&](Value each) {
    return each.is_local() && function[each].has(flag::kNonUniform);
  };
  const Value root = root_of(function, value);
  // A pointer into a descriptor heap comes from a Raw instruction, whose operand may be marked.
  if (!points_into_buffer || !root.is_local() || is_marked(root) ||
      (function[root].op == Op::Raw && std::ranges::any_of(function[root].operands(), is_marked)))
    return builder_.mark_nonuniform(value);
  return builder_.emit(Op::CopyObject, builder_.type_of(value), {value}, flag::kNonUniform);
}

Value InstructionReader::translate(const Instruction& inst, TypeId type, u16 flags) {
  switch (inst.op) {
    case Op::Raw:
      inst.unsupported(formatted(
          "opcode {} is newer than the SPIRV-Headers that shale was built with", inst.opcode));
    case Op::UntypedVariableKHR:
      inst.unsupported("an untyped variable in a function is not supported");
    case Op::FunctionParameter: return builder_.emit(inst.op, type, name_of(inst), flags);
    case Op::Variable: {
      if (module_.types[module_.types[type].element].has(holds::kPointer) &&
          (state_.annotations.has(inst.result, spv::Decoration::Volatile) ||
           state_.annotations.has(inst.result, spv::Decoration::Coherent)))
        state_.has_volatile_reference_variable = true;
      const Value variable = builder_.variable(module_.types[type].element, flags, name_of(inst));
      if (inst.operands.size() > 1) builder_.store(variable, value(inst[1], inst));
      return variable;
    }
    case Op::Phi: return builder_.load(local(inst.result).incoming, flags & flag::kRelaxed);
    case Op::FunctionCall: {
      ValueVector operands{Value::literal(state_.function_index(inst[0], inst))};
      for (const u32 id : inst.operands.subspan(1)) operands.push_back(value(id, inst));
      return builder_.emit(Op::Call, type, operands, flags & flag::kRelaxed);
    }
    case Op::AccessChain:
    case Op::InBoundsAccessChain:
    case Op::PtrAccessChain: return read_access_chain(inst);
    case Op::ExtInst: return read_extended(inst, type, flags);
    case Op::CopyMemory: read_copy_memory(inst); return {};
    case Op::CopyLogical: return copy_logically(value(inst[0], inst), type);
    case Op::CopyObject:
      if (module_.types[type].has(holds::kPointer | holds::kDescriptor))
        return value(inst[0], inst);
      break;
    default: break;
  }
  ValueVector operands = operands_of(inst);
  const auto is_raw = [&](Value operand) {
    return !operand.is_literal() && type_of(operand).is(TypeKind::Raw);
  };
  const auto is_long = [&](Value operand) {
    return !operand.is_literal() && type_of(operand).is_long_vector();
  };
  const bool moves_whole =
      (inst.op == Op::Load || inst.op == Op::Store) && !operands.empty() && !is_raw(operands[0]);
  if (!moves_whole && state_.has_raw_types &&
      (module_.types[type].is(TypeKind::Raw) || std::ranges::any_of(operands, is_raw)))
    return pass_through(inst, type, flags);

  Op op = inst.op;
  if (op == Op::CompositeConstructReplicateEXT) {
    op = Op::CompositeConstruct;
    operands = replicated(module_, type, value(inst[0], inst), inst);
  }
  // A shuffle index of 0xFFFFFFFF means an undefined component, so component 0 will do.
  if (op == Op::VectorShuffle)
    std::ranges::replace_if(operands, &Value::is_wide_literal, Value::literal(0));
  if ((op == Op::VectorShuffle || op == Op::CompositeConstruct) &&
      module_.types[type].scalar != Scalar::None &&
      (module_.types[type].is_long_vector() || std::ranges::any_of(operands, is_long)))
    return assemble_by_components(op, type, operands, flags);
  if (op == Op::PtrDiff) operands.push_back(stride_of(inst));
  if (op == Op::Load) pointer(inst[0], inst);
  return op == Op::Load ? load(operands, flags) : builder_.emit(op, type, operands, flags);
}

// The IR builds a long vector only from scalars, and has no shuffle for one.
Value InstructionReader::assemble_by_components(Op op, TypeId type, Values operands, u16 flags) {
  const auto component = [&](Value whole, u32 index) {
    return type_of(whole).is(TypeKind::Scalar) ? whole : builder_.extract(whole, index);
  };
  ValueVector parts;
  if (op == Op::VectorShuffle) {
    const u32 in_first = type_of(operands[0]).count;
    for (const Value chosen : operands.subspan(2)) {
      parts.push_back(chosen.index() < in_first
                          ? component(operands[0], chosen.index())
                          : component(operands[1], chosen.index() - in_first));
    }
  } else {
    for (const Value piece : operands) {
      for (u32 i = 0; i < type_of(piece).count; ++i) parts.push_back(component(piece, i));
    }
  }
  return builder_.emit(Op::CompositeConstruct, type, parts, flags);
}

// Keeps an instruction as Op::Raw, because it involves a type that the IR does not interpret.
Value InstructionReader::pass_through(const Instruction& inst, TypeId type, u16 flags) {
  ValueVector operands{Value::literal(inst.opcode)};
  operands.append(operands_of(inst));
  const TypeId moved = inst.op == Op::Store ? builder_.type_of(value(inst[1], inst)) : type;
  if ((inst.op == Op::Load || inst.op == Op::Store) && module_.types[moved].is_aggregate())
    inst.unsupported("moving a struct or an array through an untyped pointer is not supported");
  return builder_.emit(Op::Raw, type, operands, flags);
}

// The ArrayStride of the pointer type of the first operand.
Value InstructionReader::stride_of(const Instruction& inst) {
  return module_.literal(state_.annotations.number(state_.binary.definition(inst[0], inst).type,
                                                   spv::Decoration::ArrayStride));
}

Value InstructionReader::read_access_chain(const Instruction& inst) {
  Value base = pointer(inst[0], inst);
  size_t first = 1;
  if (inst.op == Op::PtrAccessChain) {
    const Value element = value(inst[first++], inst);
    base = builder_.emit(inst.op, builder_.type_of(base), {base, element, stride_of(inst)});
  }
  ValueVector indices;
  TypeId type = type_of(base).element;
  for (const u32 id : inst.operands.subspan(first)) {
    const Value index = value(id, inst);
    const Type whole = module_.types[type];
    if (whole.is(TypeKind::Raw)) return pass_through(inst, state_.type(inst.type, inst), 0);
    const bool is_member = whole.is(TypeKind::Struct);
    if (is_member ? !module_.is(index, GlobalKind::Scalar) || module_[index].bits >= whole.count
                  : whole.element == TypeId::None)
      inst.fail(formatted("%{} is not an index into this type", id));
    type = module_.types.part(type, is_member ? static_cast<u32>(module_[index].bits) : 0);
    indices.push_back(index);
  }
  return builder_.access_chain(base, indices);
}

Value InstructionReader::read_extended(const Instruction& inst, TypeId type, u16 flags) {
  const Value set = state_.global(inst[0], inst);
  if (!module_.is(set, GlobalKind::String)) inst.fail("this is not an instruction set");
  const std::string_view name = module_.text_of(set);
  const bool is_glsl = name == "GLSL.std.450";
  if (!is_glsl && name != "NonSemantic.DebugPrintf" && name != "NonSemantic.DebugBreak" &&
      (name.starts_with("NonSemantic.") || name.find("DebugInfo") != std::string_view::npos))
    return {};
  ValueVector operands{set, module_.literal(inst[1])};
  for (const u32 id : inst.operands.subspan(2)) operands.push_back(value(id, inst));
  const std::optional<Op> op = is_glsl ? find_op(OpOrigin::Glsl, inst[1]) : std::nullopt;
  return op ? builder_.emit(*op, type, Values(operands).subspan(2), flags)
            : builder_.emit(Op::RawExtended, type, operands, flags);
}

// OpCopyMemory becomes a load and a store. If it has two sets of memory operands, the first is for
// the store and the second for the load. A single set applies to both.
void InstructionReader::read_copy_memory(const Instruction& inst) {
  using spv::MemoryAccess;
  ValueVector stored{pointer(inst[0], inst), Value()}, loaded{pointer(inst[1], inst)};
  const ValueVector all = operands_of(inst);
  size_t at = 2;
  for (ValueVector* side : {&stored, &loaded}) {
    if (at == all.size()) at = 2;
    if (at == all.size()) break;
    const u32 mask = module_.number_of(all[at++]);
    const MemoryAccess other_side =
        side == &stored ? MemoryAccess::MakePointerVisible : MemoryAccess::MakePointerAvailable;
    side->push_back(module_.literal(mask & ~raw(other_side)));
    for (const MemoryAccess bit : {MemoryAccess::Aligned, MemoryAccess::MakePointerAvailable,
                                   MemoryAccess::MakePointerVisible}) {
      if ((mask & raw(bit)) == 0 || at == all.size()) continue;
      if (bit != other_side) side->push_back(all[at]);
      ++at;
    }
  }
  stored[1] = load(loaded, 0);
  builder_.emit(Op::Store, TypeId::Void, stored);
}

Value InstructionReader::load(Values operands, u16 flags) {
  constexpr u32 kOrdered =
      raw(spv::MemoryAccess::Volatile) | raw(spv::MemoryAccess::MakePointerVisible);
  if (operands.size() > 1 && (module_.number_of(operands[1]) & kOrdered) != 0)
    flags |= flag::kVolatile;
  return builder_.emit(Op::Load, type_of(operands[0]).element, operands, flags);
}

// A small aggregate is copied member by member, so that the optimizer can see through the copy.
Value InstructionReader::copy_logically(Value value, TypeId id) {
  constexpr u32 kMostLeaves = 64;
  const Type type = module_.types[id];
  if (builder_.type_of(value) == id) return value;
  if (type.leaves > kMostLeaves || type.has(holds::kSpecializedLength) || !type.is_aggregate() ||
      type_of(value).kind != type.kind || type_of(value).count != type.count)
    return builder_.emit(Op::CopyLogical, id, {value});
  ValueVector parts;
  for (u32 i = 0; i < type.count; ++i)
    parts.push_back(copy_logically(builder_.extract(value, i), module_.types.part(id, i)));
  return builder_.emit(Op::CompositeConstruct, id, parts);
}

}  // namespace shale::spirv
