// The round-trip check of source output. The written text is compiled back to SPIR-V, and this file
// compares the execution modes and decorations of that module with the original's.
#include <set>

#include "base/text.h"
#include "bridge/spirv_cross/cross.h"
#include "bridge/spirv_cross/module_index.h"
#include "ops/enumerant_name.h"

namespace shale::cross {
namespace {

using ModeSet = std::map<spv::ExecutionMode, std::vector<u32>>;  // with their operands

ModeSet modes_of(const ModuleIndex& module, Target target, bool compares_origin) {
  using enum spv::ExecutionMode;
  ModeSet modes;
  for (const spirv::Instruction& inst : module.instructions()) {
    if ((inst.op != Op::ExecutionMode && inst.op != Op::ExecutionModeId) ||
        inst[0] != module.entry()[1])
      continue;
    const bool has_size_ids = inst[1] == raw(LocalSizeId);
    std::vector<u32>& operands = modes[has_size_ids ? LocalSize : spv::ExecutionMode{inst[1]}];
    for (const u32 word : inst.operands.subspan(2))
      operands.push_back(has_size_ids ? module[word][0] : word);
  }
  // A WorkgroupSize built-in overrides the LocalSize mode.
  for (const spirv::Instruction& inst : module.instructions()) {
    if (inst.op != Op::Decorate || inst[1] != raw(spv::Decoration::BuiltIn) ||
        inst[2] != raw(spv::BuiltIn::WorkgroupSize) || !modes.contains(LocalSize))
      continue;
    modes[LocalSize].clear();
    for (const u32 id : module[inst[0]].operands) modes[LocalSize].push_back(module[id][0]);
  }
  const auto ignore = [&](std::initializer_list<spv::ExecutionMode> kinds) {
    for (const spv::ExecutionMode kind : kinds) modes.erase(kind);
  };
  ignore({DepthReplacing, StencilRefReplacingEXT, OriginLowerLeft});  // implied by the code
  if (!compares_origin) ignore({OriginUpperLeft});
  if (modes.contains(Isolines)) ignore({VertexOrderCw, VertexOrderCcw});
  if (modes.contains(Invocations) && modes[Invocations][0] == 1) ignore({Invocations});
  if (module.model() == spv::ExecutionModel::TessellationEvaluation) ignore({OutputVertices});
  // HLSL expresses interlock through resource types (rasterizer ordered views), and has no
  // equivalent of DepthUnchanged.
  if (target == Target::Hlsl)
    ignore({PixelInterlockOrderedEXT, PixelInterlockUnorderedEXT, SampleInterlockOrderedEXT,
            SampleInterlockUnorderedEXT, DepthUnchanged});
  return modes;
}

void compare_modes(const ModeSet& before, const ModeSet& after) {
  const auto name_of = [](spv::ExecutionMode mode) {
    return enumerant_name(spv::OperandKind::ExecutionMode, raw(mode));
  };
  for (const auto& [mode, operands] : before) {
    if (!after.contains(mode) || after.at(mode) != operands)
      throw Refusal{formatted("the code would lose the execution mode {}", name_of(mode))};
  }
  for (const auto& [mode, operands] : after) {
    if (!before.contains(mode))
      throw Refusal{formatted("the code would imply the execution mode {}, which the shader lacks",
                              name_of(mode))};
  }
}

// Counts how many inputs, outputs or resources have each decoration. Each member of an input or
// output block counts, since the text may split the block. A decoration on instructions counts only
// once, however often it occurs.
class DecorationCounts {
 public:
  DecorationCounts(const ModuleIndex& module, Target target) : module_(module) {
    for (const spirv::Instruction& inst : module.instructions()) {
      if (inst.op == Op::Variable) count_variable(inst);
      if (inst.op == Op::Decorate) count_code(spv::Decoration{inst[1]}, module[inst[0]]);
    }
    // In other targets, specialization constants become macros.
    if (target != Target::VulkanGlsl && target != Target::OwnGlsl) spec_ids_.clear();
    counts[spv::Decoration::SpecId] = size32(spec_ids_);
  }

  std::map<spv::Decoration, u32> counts;

 private:
  void count_variable(const spirv::Instruction& variable) {
    using enum spv::Decoration;
    switch (spv::StorageClass{variable[0]}) {
      case spv::StorageClass::Input:
        if (module_.model() == spv::ExecutionModel::Fragment)
          count_parts(variable, {Flat, NoPerspective, Centroid, Sample, PerVertexKHR});
        return count_parts(variable, {Patch, Component, PerPrimitiveEXT});
      case spv::StorageClass::Output:
        return count_parts(variable,
                           {Invariant, Patch, Component, Index, Stream, Offset, PerPrimitiveEXT});
      case spv::StorageClass::Workgroup:
        if (module_.is_decorated(variable, Volatile)) ++counts[Volatile];
        return;
      case spv::StorageClass::Uniform:
      case spv::StorageClass::UniformConstant:
      case spv::StorageClass::StorageBuffer:
        for (const spv::Decoration kind : {Coherent, Volatile}) {
          if (module_.is_decorated(variable, kind)) ++counts[kind];
        }
        return;
      default: return;
    }
  }

  void count_parts(const spirv::Instruction& variable,
                   std::initializer_list<spv::Decoration> kinds) {
    using enum spv::Decoration;
    const spirv::Instruction& type = module_.element_type(variable);
    const bool is_built_in = module_.is_decorated(variable, BuiltIn);
    const u32 parts = type.op == Op::TypeStruct ? size32(type.operands) : 1;
    for (const spv::Decoration kind : kinds) {
      // On a built-in, these are implied and need not be written.
      if (is_built_in &&
          (kind == Flat || kind == NoPerspective || kind == Patch || kind == PerPrimitiveEXT))
        continue;
      if (kind == Flat && module_.is_decorated(variable, PerVertexKHR)) continue;
      const bool zero_is_default = kind == Component || kind == Index || kind == Stream;
      for (u32 part = 0; part < parts; ++part) {
        std::optional<u32> value = module_.decoration(type.result, kind, part);
        if (!value) value = module_.decoration(variable.result, kind);
        if (value && (*value != 0 || !zero_is_default)) ++counts[kind];
      }
    }
  }

  void count_code(spv::Decoration kind, const spirv::Instruction& target) {
    if (kind == spv::Decoration::SpecId) spec_ids_.insert(*module_.decoration(target.result, kind));
    if ((kind == spv::Decoration::NoContraction && is_float(target.type)) ||
        (kind == spv::Decoration::NonUniform && indexes_descriptors(target)))
      counts[kind] = 1;
  }

  bool is_float(u32 type_id) const {
    if (type_id == 0) return false;
    const spirv::Instruction& type = module_[type_id];
    return type.op == Op::TypeVector || type.op == Op::TypeMatrix ? is_float(type[0])
                                                                  : type.op == Op::TypeFloat;
  }

  bool indexes_descriptors(const spirv::Instruction& access) const {
    if (access.op != Op::AccessChain || access.operands.size() < 2 || module_.constant(access[1]))
      return false;
    const spirv::Instruction& variable = module_[access[0]];
    return variable.op == Op::Variable &&
           module_.decoration(variable.result, spv::Decoration::Binding) &&
           module_[variable.type][1] != module_.element_type(variable).result;
  }

  const ModuleIndex& module_;
  std::set<u32> spec_ids_;
};

}  // namespace

void check_nothing_is_lost(const Module& module, std::span<const u32> read_back, Target target,
                           bool compares_origin) {
  const ModuleIndex before(module.words, module.entry), after(read_back, "");
  compare_modes(modes_of(before, target, compares_origin),
                modes_of(after, target, compares_origin));
  DecorationCounts kept(after, target);
  for (const auto& [kind, count] : DecorationCounts(before, target).counts) {
    if (kept.counts[kind] < count)
      throw Refusal{formatted("the code would lose the decoration {}",
                              kind == spv::Decoration::NoContraction
                                  ? "NoContraction ('precise')"
                                  : enumerant_name(spv::OperandKind::Decoration, raw(kind)))};
  }
}

}  // namespace shale::cross
