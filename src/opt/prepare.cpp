// Records what must be known about a module before passes start to remove code from it.
#include <algorithm>
#include <vector>

#include "analysis/call_graph.h"
#include "ir/marks.h"
#include "opt/passes.h"

namespace shale::opt {

void keep_per_sample_inputs(ir::Module& module) {
  for (ir::EntryPoint& entry : module.entry_points) {
    if (entry.model != spv::ExecutionModel::Fragment) continue;
    const bool is_alone = module.entry_points.size() == 1;
    const std::vector<bool> used =
        is_alone ? std::vector<bool>() : analysis::globals_used_by(module, entry);
    for (ir::Declaration& input : module.declarations) {
      if (!ir::runs_per_sample(module, input) || (!is_alone && !used[input.value.index()]))
        continue;
      input.keep = true;
      if (!is_alone) entry.interface.push_back(input.value);
    }
  }
}

void note_module_facts(ir::Module& module) {
  module.has_coherent_memory = ir::declares_coherent_memory(module);
  // These modes come from a SPIR-V input, or from inline SPIR-V in source.
  for (const ir::EntryPoint& entry : module.entry_points) {
    for (const ir::ExecutionMode& mode : entry.modes) {
      if ((mode.kind != spv::ExecutionMode::DenormFlushToZero &&
           mode.kind != spv::ExecutionMode::RoundingModeRTZ) ||
          mode.operands.empty() || !mode.operands[0].is_literal())
        continue;
      const u32 width = module.number_of(mode.operands[0]);
      module.floats_with_modes |= ir::holds::scalar(width == 16   ? Scalar::F16
                                                    : width == 32 ? Scalar::F32
                                                                  : Scalar::F64);
    }
  }
}

void keep_distance_capabilities(ir::Module& module) {
  if (std::ranges::all_of(module.entry_points, [](const ir::EntryPoint& entry) {
        return entry.model == spv::ExecutionModel::Fragment ||
               entry.model == spv::ExecutionModel::GLCompute;
      }))
    return;
  for (const ir::Function& function : module.functions) {
    for (const ir::Inst& inst : function.insts) {
      if (inst.op != Op::AccessChain || !module.is(inst[0], ir::GlobalKind::Variable)) continue;
      const ir::Type pointer = module.types[module[inst[0]].type];
      if (pointer.storage() != spv::StorageClass::Output) continue;
      ir::TypeId type = pointer.element;
      u32 member_at = 1;
      for (; module.types[type].is_array(); ++member_at) type = module.types[type].element;
      if (member_at >= inst.count || !module.types[type].is(ir::TypeKind::Struct)) continue;
      const ir::Member& member = module.types.struct_of(type).members[module[inst[member_at]].bits];
      for (const ir::Decoration& decoration : member.decorations) {
        if (decoration.kind != spv::Decoration::BuiltIn) continue;
        const spv::BuiltIn kind{module.number_of(decoration.operands[0])};
        if (kind == spv::BuiltIn::ClipDistance)
          module.capabilities.push_back(raw(spv::Capability::ClipDistance));
        if (kind == spv::BuiltIn::CullDistance)
          module.capabilities.push_back(raw(spv::Capability::CullDistance));
      }
    }
  }
}

}  // namespace shale::opt
