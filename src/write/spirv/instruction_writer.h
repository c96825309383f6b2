#pragma once

#include <vector>

#include "ir/properties.h"
#include "write/spirv/declarations.h"

namespace shale::spirv {

// What the writers of all functions share.
struct WriterState {
  ir::Module& module;
  Requirements& requirements;
  Declarations& declarations;
  Section& code;
  const std::vector<u32>& function_ids;
  Loc& loc;  // of the instruction at hand, for errors
};

// Writes the instructions of one function that are not control flow.
class InstructionWriter {
 public:
  InstructionWriter(const WriterState& state, const ir::Function& function);

  void write(u32 at);
  void start_block();

  u32 word(ir::Value value) {
    if (!value.is_local()) return declarations_.word(value);
    return ids_[value.index()] != 0 ? ids_[value.index()] : write_sampled_image(value.index());
  }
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

  // What the grammar alone does not tell; in instruction_needs.cpp.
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
  Requirements& requirements_;
  Declarations& declarations_;
  Section& code_;
  const std::vector<u32>& function_ids_;
  const ir::Function& function_;
  std::vector<u32> ids_;
  u32 glsl_set_ = 0;
  std::vector<std::pair<u32, spv::Decoration>> decorated_pointers_;  // for image processing
  // What the block at hand has made, and may use again.
  std::vector<u32> sampled_images_;
  struct Splat {
    u32 condition = 0, id = 0;
  };
  std::array<Splat, 4> splats_;   // the last of each size
  std::vector<bool> nonuniform_;  // empty when there is none
};

}  // namespace shale::spirv
