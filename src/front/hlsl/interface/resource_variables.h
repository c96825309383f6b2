// The IR variables of the resources, for one lowering. They have no bindings yet. Each is recorded
// in the module's ir::Interface, where a target's legalization finds it.
#pragma once

#include <string_view>

#include "front/hlsl/interface/resources.h"

namespace shale::hlsl {

class ResourceVariables {
 public:
  // `exprs` need not be constructed yet.
  ResourceVariables(ExprFactory& exprs, ir::Module& module, const ResourceTable& table)
      : exprs_(exprs), module_(module), records_(module.interface->resources), table_(table) {}

  // Makes the variables of the resources that were declared since the last call.
  void declare_new();

  // Gives the variable of a resource, and marks the resource as reached.
  Value use(ResourceId id);
  // The variable of the cbuffer or other block that `global` stands for.
  Value variable_of_block(const tree::Variable& global) const;
  // The variable of the resource's counter or 64-bit alias, which is made on first use. A resource
  // that has neither is its own companion.
  Value companion_of(ResourceId id);
  // Records that lowered code uses the resource as a value, so it may end up in any parameter,
  // field or variable of its type.
  void note_passed(ResourceId id);

 private:
  ir::Declaration& add_variable(const DeclaredResource& resource, ir::TypeId pointer,
                                std::string_view name);
  Value add_contents(ResourceId id, ir::TypeId pointer);
  Value counter_of(ResourceId id);

  ExprFactory& exprs_;
  ir::Module& module_;
  std::vector<ir::Resource>& records_;
  const ResourceTable& table_;
  u32 declared_ = 0;  // how many resources have variables
};

}  // namespace shale::hlsl
