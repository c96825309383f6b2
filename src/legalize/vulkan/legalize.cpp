#include "legalize/vulkan/legalize.h"

#include <algorithm>
#include <optional>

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

// The stages in which an instruction is allowed, and its description for error messages.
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

// Gives the operand mask of an image instruction whose offset was not a constant when it was
// lowered. Gives null for any other instruction.
Value* mask_with_offset(const Inst& inst) {
  if (traits(inst.op).first_enum != spv::OperandKind::ImageOperands) return nullptr;
  const auto mask = std::ranges::find_if(inst.operands(), &Value::is_literal);
  return mask != inst.operands().end() && (mask->index() & raw(ImageOperands::Offset)) != 0
             ? &*mask
             : nullptr;
}

// Image operands follow their mask in the order of its bits, so a bias, a level or two gradients
// may precede the offset.
Value offset_of(const Value* mask) {
  const u32 bits = mask->index();
  return mask[1 + ((bits & (raw(ImageOperands::Bias) | raw(ImageOperands::Lod))) != 0 ? 1
                   : (bits & raw(ImageOperands::Grad)) != 0                           ? 2
                                                                                      : 0)];
}

bool gathers(Op op) {
  return op == Op::ImageGather || op == Op::ImageDrefGather || op == Op::ImageSparseGather ||
         op == Op::ImageSparseDrefGather;
}

// Turns an Offset that has become a constant into a ConstOffset. Only a gather may keep a
// non-constant offset.
void legalize_offset(const Module& module, const Inst& inst, Value* mask,
                     Diagnostics& diagnostics) {
  if (module.is_constant_or_specialized(offset_of(mask))) {
    *mask = Value::literal(mask->index() ^ raw(ImageOperands::Offset) ^
                           raw(ImageOperands::ConstOffset));
  } else if (!gathers(inst.op)) {
    diagnostics.fatal(
        {inst.loc, DiagnosticId::Target},
        "Vulkan needs this offset to be a constant; if it comes from a loop, mark that [unroll]");
  }
}

// Logical addressing allows no variable that holds a pointer, such as one of inline SPIR-V.
bool declares_raw_pointer(const Module& module, const Inst& inst) {
  if (inst.op != Op::Variable) return false;
  const Type held = module.types[module.types[inst.type].element];
  return held.is(TypeKind::Raw) && held.count == traits(Op::TypePointer).number;
}

// Outside fragment shaders, an execution mode must say which four threads form a quad. Direct3D
// takes four threads in a row if the work group is one row, and 2x2 threads otherwise.
void add_derivative_group_mode(const Module& module, EntryPoint& entry, Loc loc,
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

// If the instruction is an obstacle in a shader of this stage, gives that obstacle.
std::optional<analysis::Obstacle> as_obstacle(const Module& module, u32 index, u32 at,
                                              Stage stage) {
  const Function& function = module.functions[index];
  const Inst& inst = function.insts[at];
  if ((rule_for(module, function, inst).stages & of(stage)) == 0) return {{index, at}};
  if (const Value* mask = mask_with_offset(inst);
      mask != nullptr && !gathers(inst.op) && !module.is_constant_or_specialized(offset_of(mask)))
    return {{index, at, offset_of(mask)}};
  if (declares_raw_pointer(module, inst)) return {{index, at, Value::local(at)}};
  if (takes_derivatives(inst.op) && stage != Stage::Fragment) return {{index, at, {}, true}};
  return std::nullopt;
}

void legalize_for_stage(const Module& module, EntryPoint& entry, Diagnostics& diagnostics) {
  const Stage stage = stage_of(entry);
  for (const u32 index : analysis::callees_first(module, {&entry, 1})) {
    const Function& function = module.functions[index];
    for (const Inst& inst : function.insts) {
      if (const Rule rule = rule_for(module, function, inst); (rule.stages & of(stage)) == 0)
        diagnostics.fatal(inst.loc, "{} is not possible in a {} shader", rule.what,
                          info(stage).description);
      if (takes_derivatives(inst.op) && stage != Stage::Fragment)
        add_derivative_group_mode(module, entry, inst.loc, diagnostics);
      if (Value* mask = mask_with_offset(inst)) legalize_offset(module, inst, mask, diagnostics);
    }
  }
}

}  // namespace

std::vector<analysis::Obstacle> find_obstacles(Module& module) {
  std::vector<analysis::Obstacle> obstacles;
  for (const EntryPoint& entry : module.entry_points) {
    const Stage stage = stage_of(entry);
    for (const u32 index : analysis::callees_first(module, {&entry, 1})) {
      for (u32 at = 0; at < module.functions[index].size(); ++at) {
        if (const std::optional<analysis::Obstacle> found = as_obstacle(module, index, at, stage))
          obstacles.push_back(*found);
      }
    }
  }
  find_unresolved_handles(module, obstacles);
  find_unresolved_interpolations(module, obstacles);
  return obstacles;
}

void legalize_code(Module& module, Builder::Settings settings, Diagnostics& diagnostics) {
  resolve_handles(module, settings, diagnostics);
  store_matrices_as_arrays(module, settings);
  for (EntryPoint& entry : module.entry_points) legalize_for_stage(module, entry, diagnostics);
  resolve_interpolations(module, settings, diagnostics);
}

}  // namespace shale::legalize::vulkan
