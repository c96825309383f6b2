// What HLSL may say but Vulkan cannot do, unless optimizing takes it away.
#include "legalize/vulkan/legalize.h"

#include <algorithm>

#include "analysis/call_graph.h"
#include "ir/properties.h"
#include "legalize/vulkan/handles.h"
#include "legalize/vulkan/interpolation.h"
#include "legalize/vulkan/stored_matrices.h"
#include "target/stage.h"

namespace shale::legalize::vulkan {
namespace {

using namespace ir;
using namespace stages;
using spv::ImageOperands;
using spv::StorageClass;

struct Rule {
  u16 stages = kAll;
  const char* what = "";
};

Rule rule_for_pointer(const Module& module, const Function& function, const Inst& inst) {
  const Type pointer = module.types[module.type_of(function, inst[0])];
  if (pointer.storage() == StorageClass::Workgroup) return {kWorkgroup, "groupshared memory"};
  if (inst.op != Op::Load && inst.op != Op::Store &&
      (pointer.storage() == StorageClass::Function || pointer.storage() == StorageClass::Private))
    return {0, "an atomic operation on what is neither groupshared nor in a resource"};
  if (const Type loaded = module.types[pointer.element];
      loaded.is(TypeKind::Image) && loaded.image().dim == spv::Dim::SubpassData)
    return {kFrag, "a SubpassInput"};
  const Decoration* built_in = pointer.storage() == StorageClass::Input && inst[0].is_global()
                                   ? module.declaration_of(inst[0]).find(spv::Decoration::BuiltIn)
                                   : nullptr;
  if (built_in == nullptr) return {};
  switch (spv::BuiltIn{module.number_of(built_in->operands[0])}) {
    using enum spv::BuiltIn;
    case LaunchIdKHR:
    case LaunchSizeKHR: return {kRay, "asking about the dispatch of rays"};
    case WorldRayOriginKHR:
    case WorldRayDirectionKHR:
    case RayTminKHR:
    case RayTmaxKHR:
    case IncomingRayFlagsKHR: return {kHit | kRmiss, "asking about the ray"};
    case ObjectRayOriginKHR:
    case ObjectRayDirectionKHR:
    case InstanceId:
    case InstanceCustomIndexKHR:
    case RayGeometryIndexKHR:
    case ObjectToWorldKHR:
    case WorldToObjectKHR: return {kHit, "asking about what a ray meets"};
    case HitKindKHR: return {kRahit | kRchit, "HitKind"};
    case PrimitiveId: return {kHit | kTesc | kTese | kGeom | kFrag, "PrimitiveIndex"};
    default: return {};
  }
}

Rule rule_for(const Module& module, const Function& function, const Inst& inst) {
  if (takes_derivatives(inst.op))
    return {kFrag | kWorkgroup, "a derivative, or sampling without a level,"};
  if (inst.op == Op::Load || inst.op == Op::Store ||
      (inst.op >= Op::AtomicExchange && inst.op <= Op::AtomicXor))
    return rule_for_pointer(module, function, inst);
  switch (inst.op) {
    case Op::Kill:
    case Op::DemoteToHelperInvocation: return {kFrag, "discarding"};
    case Op::GlslInterpolateAtCentroid:
    case Op::GlslInterpolateAtSample:
    case Op::GlslInterpolateAtOffset: return {kFrag, "evaluating an attribute"};
    case Op::IsHelperInvocationEXT: return {kFrag, "IsHelperLane"};
    case Op::ControlBarrier:
      return {module[inst[1]].bits == raw(spv::Scope::Invocation) ? kAll : kWorkgroup,
              "waiting for the group"};
    case Op::MemoryBarrier:
      return {(module[inst[1]].bits & raw(spv::MemorySemantics::WorkgroupMemory)) != 0 ||
                      module[inst[0]].bits == raw(spv::Scope::Workgroup)
                  ? kWorkgroup
                  : kAll,
              "a barrier for the group's memory"};
    case Op::SetMeshOutputsEXT: return {kMesh, "SetMeshOutputCounts"};
    case Op::EmitMeshTasksEXT: return {kTask, "DispatchMesh"};
    case Op::TraceRayKHR: return {kRgen | kRchit | kRmiss, "TraceRay"};
    case Op::ExecuteCallableKHR: return {kRgen | kRchit | kRmiss | kRcall, "CallShader"};
    case Op::ReportIntersectionKHR: return {kRint, "ReportHit"};
    case Op::IgnoreIntersectionKHR:
    case Op::TerminateRayKHR: return {kRahit, "ending or ignoring a hit"};
    default: return {};
  }
}

Stage stage_of(const EntryPoint& entry) {
  return static_cast<Stage>(std::ranges::find(kStages, entry.model, &StageInfo::model) - kStages);
}

// The mask of an image instruction whose offset was not a constant when it was lowered, or null.
Value* mask_with_offset(const Inst& inst) {
  if (traits(inst.op).first_enum != spv::OperandKind::ImageOperands) return nullptr;
  const auto mask = std::ranges::find_if(inst.operands(), &Value::is_literal);
  return mask != inst.operands().end() && (mask->index() & raw(ImageOperands::Offset)) != 0
             ? &*mask
             : nullptr;
}

void settle_offset(const Module& module, const Inst& inst, Value* mask, Diagnostics& diagnostics) {
  const u32 bits = mask->index();
  const Value offset =
      mask[1 + ((bits & (raw(ImageOperands::Bias) | raw(ImageOperands::Lod))) != 0 ? 1
                : (bits & raw(ImageOperands::Grad)) != 0                           ? 2
                                                                                   : 0)];
  const bool gathers = inst.op == Op::ImageGather || inst.op == Op::ImageDrefGather ||
                       inst.op == Op::ImageSparseGather || inst.op == Op::ImageSparseDrefGather;
  if (module.is_constant_or_specialized(offset)) {
    *mask = Value::literal(bits ^ raw(ImageOperands::Offset) ^ raw(ImageOperands::ConstOffset));
  } else if (!gathers) {
    diagnostics.fatal(
        inst.loc,
        "Vulkan needs this offset to be a constant; if it comes from a loop, mark that [unroll]");
  }
}

// Logical addressing allows no variable that holds a pointer, such as one of inline SPIR-V.
bool declares_raw_pointer(const Module& module, const Inst& inst) {
  if (inst.op != Op::Variable) return false;
  const Type held = module.types[module.types[inst.type].element];
  return held.is(TypeKind::Raw) && held.count == traits(Op::TypePointer).number;
}

// Direct3D makes quads of four threads in a row only where the group is one row.
void group_for_derivatives(const Module& module, EntryPoint& entry, Loc loc,
                           Diagnostics& diagnostics) {
  const Values size = module[module.unspecialized(entry.workgroup_size)].operands();
  const u64 x = module[size[0]].bits, y = module[size[1]].bits, z = module[size[2]].bits;
  const bool is_row = y == 1 && z == 1;
  if (is_row ? x % 4 != 0 : (x | y) % 2 != 0)
    diagnostics.fatal(
        loc,
        "derivatives need [numthreads] with an even X and Y, or one row that is a multiple of 4");
  const auto kind = is_row ? spv::ExecutionMode::DerivativeGroupLinearKHR
                           : spv::ExecutionMode::DerivativeGroupQuadsKHR;
  if (std::ranges::count(entry.modes, kind, &ExecutionMode::kind) == 0)
    entry.modes.push_back({kind, {}});
}

// Calls `visit` with each instruction that the entry point reaches, and its function.
template <class Visit>
void for_each_reached(const Module& module, const EntryPoint& entry, Visit visit) {
  for (const u32 index : analysis::callees_first(module, {&entry, 1})) {
    for (const Inst& inst : module.functions[index].insts) visit(module.functions[index], inst);
  }
}

}  // namespace

bool needs_optimizer(const Module& module) {
  bool needs = false;
  for (const EntryPoint& entry : module.entry_points) {
    const u16 stage = of(stage_of(entry));
    for_each_reached(module, entry, [&](const Function& function, const Inst& inst) {
      needs = needs || mask_with_offset(inst) != nullptr || declares_raw_pointer(module, inst) ||
              interpolates_local(module, function, inst) ||
              (rule_for(module, function, inst).stages & stage) == 0 ||
              (takes_derivatives(inst.op) && stage != kFrag);
    });
  }
  return needs || !can_resolve_handles(module);
}

bool legalize_code(Module& module, bool is_optimized, Diagnostics& diagnostics) {
  const Builder::Mode mode = is_optimized ? Builder::Mode::Optimize : Builder::Mode::AsWritten;
  bool changed = resolve_handles(module, mode, diagnostics);
  changed = store_matrices_as_arrays(module, mode) || changed;
  for (EntryPoint& entry : module.entry_points) {
    const Stage stage = stage_of(entry);
    for_each_reached(module, entry, [&](const Function& function, const Inst& inst) {
      if (const Rule rule = rule_for(module, function, inst); (rule.stages & of(stage)) == 0)
        diagnostics.fatal(inst.loc, "{} is not possible in a {} shader", rule.what,
                          info(stage).description);
      if (takes_derivatives(inst.op) && stage != Stage::Fragment)
        group_for_derivatives(module, entry, inst.loc, diagnostics);
      if (Value* mask = mask_with_offset(inst)) settle_offset(module, inst, mask, diagnostics);
    });
  }
  return resolve_interpolations(module, diagnostics) || changed;
}

}  // namespace shale::legalize::vulkan
