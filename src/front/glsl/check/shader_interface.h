// What the shader declares at global scope: its variables, their initializers and its stage layout.
#pragma once

#include <array>
#include <span>
#include <utility>
#include <vector>

#include "front/glsl/check/symbols.h"
#include "ir/module.h"

namespace shale::glsl {

// What the shader says about its stage as a whole.
struct StageLayout {
  // The layouts of declarations that have only a storage qualifier, as in `layout(triangles) in;`.
  LayoutSet in, out, uniform, buffer, shared;
  std::array<u32, 4> xfb_strides{};      // by buffer; 0 where none is declared
  std::vector<ir::ExecutionMode> modes;  // from pragmas, attributes and inline SPIR-V
  ir::Value workgroup_size;              // set at the first use of gl_WorkGroupSize
  Loc first_derivative = Loc::None;      // set only outside a fragment shader
  u32 interlock_calls = 0;
  bool all_invariant = false;  // by `#pragma STDGL invariant(all)`
};

class ShaderInterface {
 public:
  void add_global(Variable& variable) { globals_.push_back(&variable); }
  // In the order of declaration; a built-in counts as declared at its first use. Adding a global
  // invalidates the span.
  std::span<Variable* const> globals() const { return globals_; }

  // Adds a statement that runs before main.
  void add_initializer(tree::Stmt* stmt) { initializers_.append(stmt); }
  const tree::Stmt* initializers() const { return initializers_.first; }

  StageLayout& stage() { return stage_; }
  const StageLayout& stage() const { return stage_; }

  // Each of these gives false if the id or the name is taken already.
  bool claim_constant_id(u32 id) { return !std::exchange(constant_ids_[id], true); }
  bool claim_block_name(Storage storage, Name name) {
    return !std::exchange(block_names_[pair_key(raw(storage), raw(name))], true);
  }
  bool has_block(Storage storage, Name name) const {
    return block_names_.find(pair_key(raw(storage), raw(name))) != nullptr;
  }

  // The offset that an atomic counter gets in this binding if it states none.
  u32 next_counter_offset(u32 binding) const {
    const u32* offset = next_counter_offsets_.find(binding);
    return offset != nullptr ? *offset : 0;
  }
  void set_next_counter_offset(u32 binding, u32 offset) { next_counter_offsets_[binding] = offset; }

  // Atomic counters and uniforms outside of blocks exist only in OpenGL. They show that the shader
  // was written for OpenGL even if it is checked by the rules of both APIs.
  void note_opengl_uniform() { has_opengl_uniforms_ = true; }
  bool has_opengl_uniforms() const { return has_opengl_uniforms_; }

 private:
  std::vector<Variable*> globals_;
  StmtList initializers_;
  StageLayout stage_;
  FlatMap<bool> constant_ids_;
  FlatMap<bool> block_names_;  // by storage and name
  FlatMap<u32> next_counter_offsets_;
  bool has_opengl_uniforms_ = false;
};

}  // namespace shale::glsl
