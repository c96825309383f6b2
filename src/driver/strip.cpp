#include "driver/strip.h"

#include <algorithm>
#include <string_view>
#include <vector>

#include "ir/marks.h"

namespace shale::driver {
namespace {

using namespace ir;
using spv::StorageClass;

bool is_removable_if_unused(const Module& module, const Declaration& declaration,
                            const Stripping& stripping) {
  if (module.is(declaration.value, GlobalKind::SpecScalar)) return stripping.unused_constants;
  const Type pointer = module.types[module[declaration.value].type];
  if (!pointer.is(TypeKind::Pointer)) return false;
  if (pointer.storage() == StorageClass::Input)
    return stripping.unused_inputs && !runs_per_sample(module, declaration);
  return stripping.unused_bindings && (declaration.has(spv::Decoration::Binding) ||
                                       pointer.storage() == StorageClass::PushConstant);
}

// Tells for each global whether anything refers to it. Unreachable code counts too.
std::vector<bool> referenced_globals(const Module& module) {
  std::vector<bool> referenced(module.global_count());
  const auto note = [&](Values operands) {
    for (const Value operand : operands) {
      if (operand.is_global()) referenced[operand.index()] = true;
    }
  };
  for (const Function& function : module.functions) {
    for (const Inst& inst : function.insts) note(inst.operands());
  }
  for (u32 index = 0; index < module.global_count(); ++index)
    note(module[Value::global(index)].operands());
  for (u32 index = 0; index < module.types.size(); ++index) {
    if (const Type type = module.types[TypeId{index}]; type.is(TypeKind::Array))
      note({type.length()});
  }
  return referenced;
}

bool is_in_an_interface(const Module& module, Value variable) {
  return std::ranges::any_of(module.entry_points, [&](const EntryPoint& entry) {
    return std::ranges::count(entry.interface, variable) != 0;
  });
}

void strip_non_semantic(Module& module) {
  const auto is_for_reflection = [](const Decoration& decoration) {
    return decoration.kind == spv::Decoration::UserSemantic ||
           decoration.kind == spv::Decoration::UserTypeGOOGLE ||
           decoration.kind == spv::Decoration::CounterBuffer;
  };
  for (Declaration& declaration : module.declarations)
    std::erase_if(declaration.decorations, is_for_reflection);
  for (u32 type = 0; type < module.types.size(); ++type) {
    if (!module.types[TypeId{type}].is(TypeKind::Struct)) continue;
    for (Member& member : module.types.struct_of(TypeId{type}).members)
      std::erase_if(member.decorations, is_for_reflection);
  }
  for (Function& function : module.functions) {
    for (Inst& inst : function.insts) {
      if (inst.op == Op::RawExtended && module.text_of(inst[0]).starts_with("NonSemantic."))
        inst = Inst();
    }
  }
  std::erase_if(module.extensions, [](std::string_view name) {
    return name == "SPV_KHR_non_semantic_info" || name == "SPV_GOOGLE_hlsl_functionality1" ||
           name == "SPV_GOOGLE_user_type";
  });
}

}  // namespace

void strip(Module& module, const Stripping& stripping) {
  if (stripping.non_semantic) strip_non_semantic(module);
  std::vector<bool> referenced;
  if (stripping.spares_referenced) referenced = referenced_globals(module);
  for (Declaration& declaration : module.declarations) {
    if (!declaration.keep || !is_removable_if_unused(module, declaration, stripping) ||
        (stripping.spares_referenced && referenced[declaration.value.index()]) ||
        (stripping.spares_interface && is_in_an_interface(module, declaration.value)))
      continue;
    declaration.keep = false;
    for (EntryPoint& entry : module.entry_points) std::erase(entry.interface, declaration.value);
  }
}

}  // namespace shale::driver
