#include "compare/precision.h"

namespace shale::compare {
namespace {

using Instruction = Code::Instruction;

// Bits that say whether some instructions of a set lack a flag, and whether some have it.
constexpr u8 kWithout = 1, kWith = 2;

template <class Key>
FlatMap<u8> states_by(const Code& code, u16 flag, Key key) {
  FlatMap<u8> states;
  for (const Instruction& each : code.instructions)
    states[key(each)] |= each.inst->has(flag) ? kWith : kWithout;
  return states;
}

u64 whole_key(const Instruction& each) { return each.hash; }
u64 operation_key(const Instruction& each) { return raw(each.inst->op); }

// Operations that only move values are left out, because compilers differ in whether they mark them
// as RelaxedPrecision.
bool is_arithmetic(Op op) {
  return ir::has_role(op, ir::role::kPureArithmetic) && op != Op::CompositeExtract &&
         op != Op::VectorShuffle && op != Op::VectorExtractDynamic &&
         op != Op::VectorInsertDynamic && op != Op::Select;
}

bool is_relaxed(const Instruction& each) { return each.inst->has(ir::flag::kRelaxed); }
bool is_relaxed_arithmetic(const Instruction& each) {
  return is_relaxed(each) && is_arithmetic(each.inst->op);
}

// Finds 32-bit arithmetic in `own` that `other` lacks, with or without relaxed precision.
const ir::Inst* find_own_arithmetic(const Code& own, const Code& other, bool relaxed) {
  const FlatMap<u8> others = states_by(other, 0, whole_key);
  return own.find([&](const Instruction& each) {
    return is_arithmetic(each.inst->op) && is_relaxed(each) == relaxed &&
           bit_width(own.module.types[each.inst->type].scalar) == 32 &&
           others.find(each.hash) == nullptr;
  });
}

// For shaders from different compilers. Optimizers fold operations, merge them and drop
// RelaxedPrecision, so this looks only for a clear sign: `other` has no relaxed arithmetic at all,
// and `own` has a kind of operation that is always relaxed.
const ir::Inst* find_relaxed_operation(const Code& own, const Code& other) {
  if (other.find(is_relaxed_arithmetic) != nullptr) return nullptr;
  const FlatMap<u8> ours = states_by(own, ir::flag::kRelaxed, operation_key),
                    others = states_by(other, ir::flag::kRelaxed, operation_key);
  return own.find([&](const Instruction& each) {
    const Op op = each.inst->op;
    const bool converts = op >= Op::ConvertFToU && op <= Op::QuantizeToF16;
    return is_relaxed_arithmetic(each) && !converts && *ours.find(operation_key(each)) == kWith &&
           others.find(operation_key(each)) != nullptr;
  });
}

}  // namespace

const ir::Inst* find_newly_marked(const Code& own, const Code& other, u16 flag) {
  const FlatMap<u8> others = states_by(other, flag, whole_key);
  return own.find([&](const Instruction& each) {
    const u8* state = others.find(each.hash);
    return each.inst->has(flag) && state != nullptr && *state == kWithout;
  });
}

const ir::Inst* find_less_precise(const Code& own, const Code& other, Relation relation) {
  if (relation != Relation::SameLanguage) return find_relaxed_operation(own, other);
  if (other.find(is_relaxed) == nullptr) return own.find(is_relaxed);
  if (const ir::Inst* marked = find_newly_marked(own, other, ir::flag::kRelaxed)) return marked;
  // Otherwise, look for code that was rewritten with relaxed precision, and had none before.
  const bool was_full = find_own_arithmetic(other, own, true) == nullptr &&
                        find_own_arithmetic(other, own, false) != nullptr;
  return was_full ? find_own_arithmetic(own, other, true) : nullptr;
}

}  // namespace shale::compare
