#include "ir/copier.h"

namespace shale::ir {

u32 Copier::bind_params(u32 marker, Values values) {
  for (const Value value : values) map_[++marker] = value;
  return marker + 1;
}

Value Copier::copy_binary(const Inst& inst) {
  builder_.set_loc(inst.loc);
  return builder_.emit_binary(inst.op, inst.type, (*this)[inst[0]], (*this)[inst[1]], inst.flags);
}

// A pointer or an image gets its type from its operand, because inlining can give a parameter a
// different storage class or image format than it was declared with.
Value Copier::copy_operation(const Inst& inst) {
  builder_.set_loc(inst.loc);
  const std::span<Value> operands = builder_.allocate_operands(inst.count);
  translate(inst.operands(), operands.data());
  const Types& types = builder_.module().types;
  TypeId type = inst.type;
  switch (has_role(inst.op, role::kPureArithmetic) ? Op::Nop : inst.op) {
    case Op::AccessChain:
      if (builder_.type_of(operands[0]) == builder_.module().type_of(source_, inst[0]) &&
          (operands[0].is_global() || builder_.function()[operands[0]].op != Op::AccessChain)) {
        break;
      }
      return builder_.access_chain(operands[0], Values(operands).subspan(1));
    case Op::Load:
    case Op::Image: type = types[builder_.type_of(operands[0])].element; break;
    case Op::PtrAccessChain:
    case Op::CopyObject: type = builder_.type_of(operands[0]); break;
    default: break;
  }
  return builder_.emit_allocated(inst.op, type, operands, inst.flags);
}

u32 Copier::find_case(u32 at, u32 selector) const {
  u32 fallback = 0;
  for (at = source_.insts[at].link(); source_.insts[at].op == Op::Case;
       at = source_.insts[at].link()) {
    const Inst& inst = source_.insts[at];
    if (inst.has(flag::kDefault)) fallback = at;
    for (const Value label : inst.operands().first(edge_prefix(inst))) {
      if (builder_.module().number_of(label) == selector) return at;
    }
  }
  return fallback;
}

// Opens an If or a Switch. If the selector is a constant, it opens a block for the taken arm
// instead.
u32 Copier::open_branch(u32 at) {
  const Inst& inst = source_.insts[at];
  const Value selector = builder_.decided((*this)[inst[0]]);
  if (!builder_.module().is(selector, GlobalKind::Scalar)) {
    bind_label(at, inst.op == Op::If ? builder_.begin_if(selector, inst[1].index())
                                     : builder_.begin_switch(selector, inst[1].index()));
    enter_region(at);
    return at + 1;
  }
  const auto bits = static_cast<u32>(builder_.module()[selector].bits);
  const u32 marker = inst.op == Op::Switch ? find_case(at, bits) : bits != 0 ? at : inst.link();
  bind_label(at, builder_.begin_block());
  regions_.push_back({marker, true});
  if (inst.op == Op::If) return marker + 1;
  return bind_params(marker, (*this)[Values(edge_values(source_.insts[marker]))]);
}

u32 Copier::copy_control(u32 at) {
  const Inst& inst = source_.insts[at];
  builder_.set_loc(inst.loc);
  if (inst.op == Op::If || inst.op == Op::Switch) return open_branch(at);
  if (divides_construct(inst.op)) {
    if (regions_.back().chosen) return source_.end_of(at);
    regions_.back().marker = at;
  }
  switch (inst.op) {
    case Op::Block:
      bind_label(at, builder_.begin_block());
      enter_region(at);
      return at + 1;
    case Op::Else: builder_.begin_else(); return at + 1;
    case Op::Continuing: return after_join(at, builder_.begin_continuing());
    case Op::End: leave_region(); return after_join(at, builder_.end());
    default: return copy_edge(at);
  }
}

u32 Copier::copy_edge(u32 at) {
  const Inst& inst = source_.insts[at];
  const ValueVector values = (*this)[Values(inst.operands().subspan(is_jump(inst.op) ? 1 : 0))];
  switch (inst.op) {
    case Op::Loop: {
      const Values params = builder_.begin_loop(values);
      bind_label(at, builder_.innermost());
      enter_region(at);
      return after_join(at, params);
    }
    case Op::Case: return after_join(at, builder_.begin_case(values, inst.has(flag::kDefault)));
    case Op::Exit: builder_.exit(label_of(inst[0]), values); break;
    case Op::Continue: builder_.continue_loop(label_of(inst[0]), values); break;
    case Op::Repeat: builder_.repeat(values); break;
    case Op::Fallthrough:
      if (regions_.back().chosen) return bind_params(regions_.back().marker = at + 1, values);
      builder_.fall_through(values);
      break;
    default: builder_.terminate(inst.op, values); break;
  }
  return after(at);
}

}  // namespace shale::ir
