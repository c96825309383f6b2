// What the checker records about a shader's resources, inputs and requirements.
#pragma once

#include <utility>
#include <vector>

#include "front/hlsl/interface/interpolant_table.h"
#include "front/hlsl/interface/resource_table.h"

namespace shale::hlsl {

// The built-in variables that intrinsics and inline SPIR-V name directly, without a semantic.
class BuiltInTable {
 public:
  // Declares the variable on first use.
  Value find_or_add(ir::Module& module, spv::BuiltIn kind, ir::TypeId type,
                    spv::StorageClass storage);

 private:
  FlatMap<Value> variables_;  // by built-in and pointer type
};

struct ShaderInterface {
  ResourceTable resources;
  InterpolantTable interpolants;
  BuiltInTable built_ins;  // from vk::ext_builtin_input and vk::ext_builtin_output
  // Attribute lists that may ask for capabilities and extensions, each with the function that uses
  // it. A list counts if its function is null or is reached by an entry point.
  std::vector<std::pair<const Function*, const Attribute*>> raw_requirements;
  std::vector<const tree::Variable*> task_payloads;  // groupshared, and given to DispatchMesh
};

}  // namespace shale::hlsl
