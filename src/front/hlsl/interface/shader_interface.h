#pragma once

#include <deque>
#include <utility>
#include <vector>

#include "front/hlsl/interface/stage_tree.h"

namespace shale::hlsl {

// What the code needs to know of one input of a pixel shader.
struct Interpolant {
  bool by_vertex = false;
  bool is_ambiguous = false;
  Interpolant* source = nullptr;  // of a parameter
  ir::Value variable;
};

// What the checker records about the shader's inputs, outputs and requirements.
struct ShaderInterface {
  // The attributes of inline SPIR-V that count if the function is reached, or if it is null.
  std::vector<std::pair<const Function*, const Attribute*>> raw_requirements;
  std::vector<ir::ExecutionMode> modes;  // that the code asks for
  std::vector<tree::Variable*> task_payloads;
  std::deque<std::pair<const Declared*, Interpolant>> interpolants;

  FlatMap<ir::LayoutId> layouts;         // by type and packing
  FlatMap<ir::Value> variables_by_type;  // of payloads and attributes, by storage class too
  FlatMap<ir::Value> built_in_variables;
  std::deque<StageTree> stage_trees;
  std::vector<StageTree*> streams;
};

}  // namespace shale::hlsl
