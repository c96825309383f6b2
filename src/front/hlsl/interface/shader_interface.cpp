#include "front/hlsl/interface/shader_interface.h"

namespace shale::hlsl {

Value BuiltInTable::find_or_add(ir::Module& module, spv::BuiltIn kind, ir::TypeId type,
                                spv::StorageClass storage) {
  const ir::TypeId pointer = module.types.pointer(storage, type);
  Value& known = variables_[pair_key(raw(kind), raw(pointer))];
  if (known) return known;
  ir::Declaration& variable =
      module.add_variable(pointer, find_enumerant(spv::OperandKind::BuiltIn, raw(kind))->name());
  variable.decorations.push_back(module.decoration(spv::Decoration::BuiltIn, raw(kind)));
  return known = variable.value;
}

}  // namespace shale::hlsl
