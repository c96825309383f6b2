#pragma once

#include <vector>

#include "ir/builder.h"
#include "read/spirv/read_state.h"

namespace shale::spirv {

// What one attempt at reading a function found that the next must do differently.
struct Findings {
  FlatMap<bool> escaping;     // results that are used outside of their region
  FlatMap<bool> needs_block;  // headers and cases that are left from further inside
  bool changed = false;
};

// Reads the instructions of one function that are not control flow.
//
// A result is visible wherever it dominates, but a value of the IR only to the end of its region.
// One that is used further on goes through a variable, as each phi does. Pointers and handles
// cannot be stored, so they are computed again.
class InstructionReader {
 public:
  InstructionReader(ReadState& state, ir::Builder& builder, Findings& findings)
      : state_(state),
        module_(state.module),
        builder_(builder),
        findings_(findings),
        attempt_(++state.attempts) {}

  void read(const Instruction& inst);
  // Makes the variable of a phi or an escaping result. It comes before all control flow.
  void prepare(const Instruction& inst);
  void give_phi_value(const Instruction& phi, u32 from_label);

  ir::Value value(u32 id, const Instruction& user) {
    const LocalId* known = id < state_.locals.size() ? &state_.locals[id] : nullptr;
    const bool is_visible = known != nullptr && known->attempt == attempt_ && known->value &&
                            is_open_[known->region] != 0;
    return is_visible ? known->value : distant_value(id, user);
  }
  ir::ValueVector operands_of(const Instruction& inst);
  void set_loc(const Instruction& inst) {
    builder_.set_loc(loc_ = state_.locations[inst.position]);
  }

  void open_region();
  void close_region();

 private:
  LocalId& local(u32 id) {
    LocalId& known = state_.locals[id];
    if (known.attempt != attempt_) known = {attempt_, 0, {}, {}, {}};
    return known;
  }
  ir::Value distant_value(u32 id, const Instruction& user);
  ir::Type type_of(ir::Value value) const { return module_.types[builder_.type_of(value)]; }
  ir::Value pointer(u32 id, const Instruction& user);
  bool is_recomputed(const Instruction& inst) const;
  u16 flags_of(const Instruction& inst);
  u16 decoration_set(const std::vector<ir::Decoration>& decorations, const Instruction& inst);
  ir::ValueVector name_of(const Instruction& inst);

  ir::Value compute(const Instruction& inst);
  ir::Value translate(const Instruction& inst, ir::TypeId type, u16 flags);
  ir::Value assemble_by_components(Op op, ir::TypeId type, ir::Values operands, u16 flags);
  ir::Value pass_through(const Instruction& inst, ir::TypeId type, u16 flags);
  ir::Value stride_of(const Instruction& inst);
  ir::Value read_access_chain(const Instruction& inst);
  ir::Value read_extended(const Instruction& inst, ir::TypeId type, u16 flags);
  void read_copy_memory(const Instruction& inst);
  ir::Value load(ir::Values operands, u16 flags);
  ir::Value copy_logically(ir::Value value, ir::TypeId type);

  ReadState& state_;
  ir::Module& module_;
  ir::Builder& builder_;
  Findings& findings_;
  u32 attempt_;
  SmallVector<u32> regions_{0};     // those that are open
  SmallVector<u8, 64> is_open_{1};  // by region
  Loc loc_ = Loc::None;
  u32 recomputing_ = 0;
};

// The parts of a composite that holds `part` throughout.
ir::ValueVector replicated(const ir::Module& module, ir::TypeId type, ir::Value part,
                           const Instruction& inst);

}  // namespace shale::spirv
