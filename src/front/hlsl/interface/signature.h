// Checks all the inputs of an entry point, or all its outputs, and declares their variables.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "front/hlsl/interface/lowering.h"
#include "front/hlsl/interface/system_values.h"

namespace shale::hlsl {

// The variables have the source's types and no locations. Their semantics and modifiers are
// recorded as ir::StageVariables, for the target's legalization.
class Signature {
 public:
  Signature(Lowering& lowering, Stage stage, bool is_input)
      : lowering_(lowering), exprs_(lowering.exprs), stage_(stage), is_input_(is_input) {}

  // Checks the leaves of `tree`. `stream` is the number of a geometry shader's stream, if it has
  // several.
  void add(StageTree& tree, std::optional<u32> stream = {});
  // Adds a mesh shader's `out indices`, which have no semantic.
  void add_mesh_indices(StageTree& tree);
  // Gives each leaf its variable, and returns their records.
  std::vector<ir::StageVariable> declare_variables();

  bool has(ir::SystemValue value) const;
  // Whether these inputs make a pixel shader run once for each sample.
  bool is_per_sample() const;

 private:
  struct Leaf {
    StageTree* tree;
    std::string name;  // of its semantic, in lower case and with no index
    ir::SystemValue system_value;
    std::optional<u32> stream;
  };

  bool in(u16 stage_mask) const { return (stages::of(stage_) & stage_mask) != 0; }
  bool is_patch_constant(const StageTree& leaf) const {
    return leaf.vertices == 0 && in(is_input_ ? stages::kTese : stages::kTesc);
  }
  const char* direction() const { return is_input_ ? "input" : "output"; }

  const SystemValueRow* find_system_value(const StageTree& leaf, const std::string& name) const;
  void check_system_value(const StageTree& leaf, const SystemValueRow& row) const;
  void check_render_target(const StageTree& leaf) const;
  void check_interpolation(const StageTree& leaf, bool is_system_value) const;
  void check_unique(const Leaf& leaf) const;
  void declare_variable(const Leaf& leaf);
  ir::StageVariable record_of(const Leaf& leaf) const;

  Lowering& lowering_;
  ExprFactory& exprs_;
  Stage stage_;
  bool is_input_;
  std::vector<Leaf> leaves_;
};

}  // namespace shale::hlsl
