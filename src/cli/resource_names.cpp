#include "cli/resource_names.h"

#include <algorithm>

#include "base/text.h"

namespace shale::cli {

bool is_within(std::string_view path, std::string_view name) {
  return path.starts_with(name) &&
         (path.size() == name.size() || path[name.size()] == '.' || path[name.size()] == '[');
}

bool is_register_name(std::string_view name) {
  const size_t dot = name.find_first_not_of("0123456789");
  return dot != 0 && dot < name.size() && name[dot] == '.' &&
         name.find_first_of("btus", dot) == dot + 1;
}

bool names_unused_variable(std::string_view name, const ir::Module& module,
                           const exec::Interface& used) {
  return std::ranges::any_of(module.declarations, [&](const ir::Declaration& variable) {
    const ir::Type pointer = module.types[module[variable.value].type];
    if (!pointer.is(ir::TypeKind::Pointer) || pointer.storage() == spv::StorageClass::Private ||
        pointer.storage() == spv::StorageClass::Workgroup ||
        pointer.storage() == spv::StorageClass::Output ||
        std::ranges::count(used.descriptors, variable.value, &exec::Descriptor::variable) != 0 ||
        std::ranges::count(used.inputs, variable.value, &exec::Varying::variable) != 0)
      return false;
    if (!variable.name.empty() && is_within(name, variable.name)) return true;
    const ir::Decoration *set = variable.find(spv::Decoration::DescriptorSet),
                         *binding = variable.find(spv::Decoration::Binding);
    for (const std::string_view letter : {"", "b", "t", "u", "s"}) {
      if (set != nullptr && binding != nullptr &&
          name == formatted("{}.{}{}", module.number_of(set->operands[0]), letter,
                            module.number_of(binding->operands[0])))
        return true;
    }
    const ir::TypeId block = module.types.without_arrays(pointer.element);
    if (!module.types[block].is(ir::TypeKind::Struct)) return false;
    const ir::Struct& declared = module.types.struct_of(block);
    return is_within(name, declared.name) ||
           std::ranges::any_of(declared.members, [&](const ir::Member& member) {
             return is_within(name, member.name);
           });
  });
}

}  // namespace shale::cli
