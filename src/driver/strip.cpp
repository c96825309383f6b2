#include "driver/strip.h"

#include <algorithm>

namespace shale::driver {
namespace {

using namespace ir;
using spv::StorageClass;

// Declaring one is enough to make the shader run once a sample.
bool is_per_sample(const Module& module, const Declaration& input) {
  const Decoration* built_in = input.find(spv::Decoration::BuiltIn);
  const spv::BuiltIn kind{built_in != nullptr ? module.number_of(built_in->operands[0]) : 0};
  const TypeId held = module.types.without_arrays(module.types[module[input.value].type].element);
  const auto has_sample = [](const Member& member) {
    return std::ranges::count(member.decorations, spv::Decoration::Sample, &Decoration::kind) != 0;
  };
  return input.has(spv::Decoration::Sample) || kind == spv::BuiltIn::SampleId ||
         kind == spv::BuiltIn::SamplePosition ||
         (module.types[held].is(TypeKind::Struct) &&
          std::ranges::any_of(module.types.struct_of(held).members, has_sample));
}

bool may_go_if_unused(const Module& module, const Declaration& declaration,
                      const Stripping& stripping) {
  if (module.is(declaration.value, GlobalKind::SpecScalar)) return stripping.unused_constants;
  const Type pointer = module.types[module[declaration.value].type];
  if (!pointer.is(TypeKind::Pointer)) return false;
  if (pointer.storage() == StorageClass::Input)
    return stripping.unused_inputs && !is_per_sample(module, declaration);
  return stripping.unused_bindings && (declaration.has(spv::Decoration::Binding) ||
                                       pointer.storage() == StorageClass::PushConstant);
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
  for (Declaration& declaration : module.declarations) {
    if (!declaration.keep || !may_go_if_unused(module, declaration, stripping)) continue;
    declaration.keep = false;
    for (EntryPoint& entry : module.entry_points) std::erase(entry.interface, declaration.value);
  }
}

}  // namespace shale::driver
