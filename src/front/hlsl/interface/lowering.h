// The state of lowering one checked shader into one module.
//
// Everything that depends on the entry point lives here: the variables of resources and stages, and
// the tree of the wrapper that calls the entry function. The checked shader is only read, so
// several Lowerings may share one, on different threads.
#pragma once

#include <deque>
#include <vector>

#include "front/hlsl/builtins/emitter.h"
#include "front/hlsl/check/checked_shader.h"
#include "front/hlsl/interface/resource_variables.h"
#include "front/hlsl/interface/shader_interface.h"
#include "front/hlsl/interface/stage_tree.h"

namespace shale::hlsl {

class Lowering final : public IntrinsicLowerer {
 public:
  // `target` is the module that `checked` was checked into, or a copy of it.
  Lowering(const CheckedShader& checked, const Options& options, Diagnostics& sink,
           ir::Module& target);

  lower::Storage storage_of(const tree::Variable& global) override;

  // The input variable for a built-in, which is declared on first use.
  Value built_in(spv::BuiltIn kind, ir::TypeId type) {
    return built_ins_.find_or_add(module, kind, type, spv::StorageClass::Input);
  }
  // The variable through which payloads or hit attributes of this type are passed.
  Value variable_for(spv::StorageClass storage, ir::TypeId type);
  // Replaces the groupshared variables that are passed to DispatchMesh by task payload variables.
  void use_task_payloads();
  // Asks for an execution mode on every entry point.
  void add_mode(const ir::ExecutionMode& mode) { modes.push_back(mode); }

  const CheckedShader& shader;
  Diagnostics& diagnostics;
  ir::Module& module;

 private:
  // A wrapper is built with the checker's classes. They start from the checked shader's state, and
  // add only to these private copies.
  Arena arena_;
  Reporter reporter_{diagnostics};
  Types types_{shader.types, module, arena_};
  ResourceTable resource_table_ = shader.interface.resources;
  Resources resources_{exprs, module, resource_table_};

 public:
  ExprFactory exprs;
  ResourceVariables resource_variables{exprs, module, resource_table_};
  InterpolantTable interpolants = shader.interface.interpolants;

  std::deque<StageTree> stage_trees;
  std::vector<StageTree*> streams;  // of a geometry shader, by number
  std::vector<const tree::Variable*> entry_parameters;
  std::vector<const tree::Expr*> entry_calls;  // the calls in the wrappers
  lower::ByReference by_reference;
  std::vector<ir::ExecutionMode> modes;

 private:
  BuiltInTable built_ins_ = shader.interface.built_ins;
  FlatMap<Value> variables_by_type_;  // by pointer type
  FlatMap<Value> task_payloads_;      // by the groupshared variable that each replaces
};

}  // namespace shale::hlsl
