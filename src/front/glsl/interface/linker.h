// OpenGL links the stages of a program by name. The linker checks this shader against the stages
// before it, and gives a variable the location, binding or offset that its name has there.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "front/glsl/check/shader_interface.h"
#include "front/glsl/check/type_table.h"
#include "front/glsl/front_end.h"
#include "front/glsl/linkage.h"

namespace shale::glsl {

// If Options::linkage is null, nothing is found and nothing is recorded.
class Linker {
 public:
  Linker(const TypeTable& types, const ShaderInterface& shader);

  // The uniform of this name and type in an earlier stage, or null.
  const LinkedVariable* find_uniform(const Variable& variable) const;
  // The input or output of this name that the variable must agree with, or null. An input pairs
  // with an output of the previous stage. If the other shader is of the same stage, inputs pair
  // with inputs and outputs with outputs.
  const LinkedVariable* find_linked_varying(const Variable& variable) const;

  // Each of these checks the variable against the earlier stages, and records it.
  void link_uniform(const Variable& variable, u32 place);
  void link_varying(const Variable& variable, u32 location, u32 size);
  ResourceLink link_resource(const Variable& variable);

  void set_default_block_size(u32 size);
  void set_next_uniform_location(u32 location);
  // The earlier stages together with this one.
  std::shared_ptr<const Linkage> result() const { return own_; }

 private:
  using VariableList = std::vector<LinkedVariable> Linkage::*;

  LinkedVariable describe(const Variable& variable) const;
  const LinkedVariable* find_same_name_and_type(VariableList list, const Variable& variable) const;
  void link(VariableList list, const Variable& variable, u32 place);

  const TypeTable& types_;
  const Environment& env_ = types_.env;
  const ShaderInterface& shader_;
  const Linkage* before_ = env_.options.linkage.get();
  std::shared_ptr<Linkage> own_;
};

}  // namespace shale::glsl
