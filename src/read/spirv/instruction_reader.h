// Reads the instructions of one function that are not control flow.
#pragma once

#include <vector>

#include "ir/builder.h"
#include "read/spirv/read_state.h"

namespace shale::spirv {

// What earlier attempts to read a function have learned. If an attempt adds to this, its result is
// thrown away and the function is read again.
struct Findings {
  FlatMap<bool> escaping;     // by id: results that are used outside their region
  FlatMap<bool> needs_block;  // headers and cases that need a Block for a nested jump
  bool changed = false;
};

// A SPIR-V result can be used wherever its definition dominates, but an IR value only until the end
// of its region. A result that is used later goes through a variable, and so does every phi. Most
// pointers, images and samplers cannot be stored, so they are computed again at the later use.
class InstructionReader {
 public:
  InstructionReader(ReadState& state, ir::Builder& builder, Findings& findings)
      : state_(state),
        module_(state.module),
        builder_(builder),
        findings_(findings),
        attempt_(++state.attempts) {}

  void read(const Instruction& inst);
  // Makes the variable for a phi or an escaping result. Call it before any control flow is read.
  void prepare(const Instruction& inst);
  // Stores the value that the phi takes on the edge from the block `from_label`.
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
  // The value of an id that is global, undefined, or defined in a region that has ended.
  ir::Value distant_value(u32 id, const Instruction& user);
  ir::Type type_of(ir::Value value) const { return module_.types[builder_.type_of(value)]; }
  ir::Value pointer(u32 id, const Instruction& user);
  bool is_recomputed(const Instruction& inst) const;
  u16 flags_of(const Instruction& inst);
  u16 decoration_set(const std::vector<ir::Decoration>& decorations, const Instruction& inst);
  ir::ValueVector name_of(const Instruction& inst);

  ir::Value compute(const Instruction& inst);
  ir::Value mark_nonuniform(ir::Value value);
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
  SmallVector<u32> regions_{0};     // the stack of open regions
  SmallVector<u8, 64> is_open_{1};  // by region
  Loc loc_ = Loc::None;
  u32 recomputing_ = 0;
};

// The operands for a composite of `type` whose every element is `part`.
ir::ValueVector replicated(const ir::Module& module, ir::TypeId type, ir::Value part,
                           const Instruction& inst);

}  // namespace shale::spirv
