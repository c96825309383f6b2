#include "front/hlsl/interface/lowering.h"

namespace shale::hlsl {

Lowering::Lowering(const CheckedShader& checked, const Options& options, Diagnostics& sink,
                   ir::Module& target)
    : IntrinsicLowerer(options, this),
      shader(checked),
      diagnostics(sink),
      module(target),
      exprs(options, checked.names, reporter_, target, types_, arena_, resources_) {
  resource_variables.declare_new();
}

lower::Storage Lowering::storage_of(const tree::Variable& global) {
  if (!global.value) return {resource_variables.variable_of_block(global), {}};
  const Value* payload = task_payloads_.find(global.value.bits());
  return {payload != nullptr ? *payload : global.value, {}};
}

Value Lowering::variable_for(spv::StorageClass storage, ir::TypeId type) {
  const ir::TypeId pointer = module.types.pointer(storage, type);
  const std::string_view name =
      storage == spv::StorageClass::HitAttributeKHR ? "attributes" : "payload";
  Value& known = variables_by_type_[raw(pointer)];
  if (!known) known = module.add_variable(pointer, name).value;
  return known;
}

void Lowering::use_task_payloads() {
  for (const tree::Variable* shared : shader.interface.task_payloads) {
    const ir::TypeId pointer =
        module.types.pointer(spv::StorageClass::TaskPayloadWorkgroupEXT, shared->type);
    Value& payload = task_payloads_[shared->value.bits()];
    if (!payload) payload = module.add_variable(pointer, shared->name).value;
  }
}

}  // namespace shale::hlsl
