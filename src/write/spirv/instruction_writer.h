// Writes the instructions of one function that are not control flow.
#pragma once

#include <array>
#include <vector>

#include "ir/properties.h"
#include "write/spirv/declarations.h"

namespace shale::spirv {

// The state that is shared while a module's functions are written.
struct WriterState {
  ir::Module& module;
  const WriteOptions& options;
  Requirements& requirements;
  Declarations& declarations;
  Section& code;
  const std::vector<u32>& function_ids;
  Loc& loc;  // of the current instruction, for errors
};

// Throughout, `at` is the index of an instruction in the function.
class InstructionWriter {
 public:
  InstructionWriter(const WriterState& state, const ir::Function& function);

  void write(u32 at);
  // Forgets the values that may be reused only within one block.
  void start_block();

  // The id of a value, or the number of a literal.
  u32 word(ir::Value value) {
    if (!value.is_local()) return declarations_.word(value);
    return ids_[value.index()] != 0 ? ids_[value.index()] : write_sampled_image(value.index());
  }
  // Makes an existing id the result of the instruction.
  void bind(u32 at, u32 id) { ids_[at] = id; }
  // Gives the instruction a result id, with the decorations that its flags ask for.
  u32 define(u32 at) {
    ids_[at] = declarations_.new_id();
    if (function_.insts[at].flags != 0 || !nonuniform_.empty() || !function_.value_names.empty())
      annotate(at);
    return ids_[at];
  }

 private:
  ir::TypeId type_id_of(ir::Value value) const { return module_.type_of(function_, value); }
  ir::Type type_of(ir::Value value) const { return module_.types[type_id_of(value)]; }
  ir::Value root_of(ir::Value pointer) const { return ir::root_of(function_, pointer); }
  // The descriptor heap view that `pointer` points into, or null.
  const ir::Declaration* heap_of(ir::Value pointer) const;
  void annotate(u32 at);
  Words words(ir::Values values);
  u32 add(Op op, u32 type, List<u32> operands);

  void write_plain(u32 at, Op op, List<u32> operands);
  void write_with_memory_operands(u32 at, u32 fixed);
  void write_tensor_transfer(u32 at);
  void write_raw(u32 at);
  void write_select(u32 at);
  u32 write_sampled_image(u32 at);

  // Memory; in write_memory.cpp.
  void write_access_chain(u32 at);
  void write_pointer_step(u32 at);
  void write_heap_access(u32 at, const ir::Declaration& heap);
  void write_texel_pointer(u32 at);
  void write_load(u32 at);
  void write_store(u32 at);
  Words memory_operands(ir::Value pointer, ir::Values given);
  u32 alignment_of(ir::Value pointer) const;
  u32 change_layout(u32 id, ir::TypeId type, ir::LayoutId from, ir::LayoutId to);

  // In image_processing.cpp.
  void decorate_processed_images(const ir::Inst& inst);

  // Capabilities and decorations that depend on operands; in instruction_needs.cpp.
  void find_nonuniform_values();
  bool is_nonuniform(ir::Value value) const {
    return value.is_local() && !nonuniform_.empty() && nonuniform_[value.index()];
  }
  void require_for(const ir::Inst& inst);
  void check_for_mesh_shader(const ir::Inst& inst);
  void require_for_narrow_types(const ir::Inst& inst);
  void require_for_access(const ir::Inst& chain);
  void require_for_atomic(const ir::Inst& inst);
  void require_for_scope(ir::Value scope);

  ir::Module& module_;
  const WriteOptions& options_;
  Requirements& requirements_;
  Declarations& declarations_;
  Section& code_;
  const std::vector<u32>& function_ids_;
  const ir::Function& function_;
  std::vector<u32> ids_;
  u32 glsl_set_ = 0;
  std::vector<u32> sampled_images_;  // the SampledImages that the current block has written
  // A bool vector that the current block made from a scalar condition.
  struct Splat {
    u32 condition = 0, id = 0;
  };
  std::array<Splat, 4> splats_;   // the latest of each size
  std::vector<bool> nonuniform_;  // by instruction; empty if no value is non-uniform
};

}  // namespace shale::spirv
