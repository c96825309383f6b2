#include "legalize/vulkan/built_ins.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "analysis/call_graph.h"
#include "legalize/vulkan/built_in_access.h"
#include "ops/enumerant_name.h"

namespace shale::legalize::vulkan {
namespace {

struct BuiltInForm {
  spv::BuiltIn kind;
  Scalar scalar;
  u32 count = 1;  // of components or elements
  bool is_array = false;
};

BuiltInForm form_of(const ir::StageVariable& variable, const ir::Interface& interface,
                    bool is_pixel_input) {
  using B = spv::BuiltIn;
  constexpr Scalar kFloat = Scalar::F32, kUint = Scalar::U32, kBool = Scalar::Bool;
  switch (variable.system_value) {
    using enum ir::SystemValue;
    case None:
    case Target:
    case Position: break;
    case DispatchThreadId: return {B::GlobalInvocationId, kUint, 3};
    case GroupId: return {B::WorkgroupId, kUint, 3};
    case GroupThreadId: return {B::LocalInvocationId, kUint, 3};
    case GroupIndex: return {B::LocalInvocationIndex, kUint};
    case VertexId: return {B::VertexIndex, kUint};
    case InstanceId: return {B::InstanceIndex, kUint};
    case StartVertexLocation: return {B::BaseVertex, kUint};
    case StartInstanceLocation: return {B::BaseInstance, kUint};
    case ClipDistance: return {B::ClipDistance, kFloat, 0, true};
    case CullDistance: return {B::CullDistance, kFloat, 0, true};
    case Depth:
    case DepthGreaterEqual:
    case DepthLessEqual: return {B::FragDepth, kFloat};
    case IsFrontFace: return {B::FrontFacing, kBool};
    case OutputControlPointId:
    case GsInstanceId: return {B::InvocationId, kUint};
    case DomainLocation: return {B::TessCoord, kFloat, 3};
    case PrimitiveId: return {B::PrimitiveId, kUint};
    case TessFactor: return {B::TessLevelOuter, kFloat, 4, true};
    case InsideTessFactor: return {B::TessLevelInner, kFloat, 2, true};
    case SampleIndex: return {B::SampleId, kUint};
    case StencilRef: return {B::FragStencilRefEXT, kUint};
    case Barycentrics:
      return {variable.interpolation.is_noperspective ? B::BaryCoordNoPerspKHR : B::BaryCoordKHR,
              kFloat, 3};
    case RenderTargetArrayIndex: return {B::Layer, kUint};
    case ViewportArrayIndex: return {B::ViewportIndex, kUint};
    case Coverage: return {B::SampleMask, kUint, 1, true};
    case InnerCoverage: return {B::FullyCoveredEXT, kBool};
    case ViewId: return {B::ViewIndex, kUint};
    case ShadingRate:
      return {is_pixel_input ? B::ShadingRateKHR : B::PrimitiveShadingRateKHR, kUint};
    case CullPrimitive: return {B::CullPrimitiveEXT, kBool};
    case PrimitiveIndices: {
      const u32 corners = interface[variable.type].component_count();
      return {corners == 1   ? B::PrimitivePointIndicesEXT
              : corners == 2 ? B::PrimitiveLineIndicesEXT
                             : B::PrimitiveTriangleIndicesEXT,
              kUint, corners};
    }
    case PointSize: return {B::PointSize, kFloat};
    case HelperInvocation: return {B::HelperInvocation, kBool};
    case DrawIndex: return {B::DrawIndex, kUint};
    case DeviceIndex: return {B::DeviceIndex, kUint};
  }
  return {is_pixel_input ? B::FragCoord : B::Position, kFloat, 4};
}

u64 scalars_in(const ir::Interface& interface, ir::SourceTypeId id) {
  const ir::SourceType& type = interface[id];
  return type.is(ir::SourceType::Kind::Array)
             ? std::min<u64>(type.length * scalars_in(interface, type.element), UINT32_MAX)
             : type.component_count();
}

class SystemValueReplacer {
 public:
  SystemValueReplacer(const EntryToLegalize& entry, BuiltInVariables existing,
                      Diagnostics& diagnostics)
      : entry_(entry),
        module_(entry.module),
        interface_(*entry.module.interface),
        diagnostics_(diagnostics),
        variables_(std::move(existing)) {}

  void run() {
    for (const bool is_input : {true, false}) {
      is_input_ = is_input;
      std::vector<ir::StageVariable>& all =
          is_input ? entry_.interface.inputs : entry_.interface.outputs;
      replace_distances(all, ir::SystemValue::ClipDistance);
      replace_distances(all, ir::SystemValue::CullDistance);
      for (ir::StageVariable& variable : all) {
        if (!becomes_built_in(variable)) continue;
        if (const BuiltInForm form = form_for(variable); form.count != 0)
          replace(variable, form, 0);
      }
    }
    if (accesses_.empty()) return;
    // Only a geometry shader writes its outputs outside of the entry point's own function.
    for (u32 i = 0; i < module_.functions.size(); ++i) {
      if (i == entry_.point.function || entry_.stage == Stage::Geometry)
        redirect_to_built_ins(module_, module_.functions[i], accesses_);
    }
  }

 private:
  using Change = BuiltInAccess::Change;

  BuiltInForm form_for(const ir::StageVariable& variable) const {
    return form_of(variable, interface_, is_input_ && entry_.stage == Stage::Fragment);
  }

  // All the distances of one kind share one array, in the order of their semantic indices.
  void replace_distances(std::vector<ir::StageVariable>& all, ir::SystemValue kind) {
    constexpr u64 kMost = 64;
    std::vector<ir::StageVariable*> distances;
    for (ir::StageVariable& variable : all) {
      if (variable.system_value == kind) distances.push_back(&variable);
    }
    std::ranges::stable_sort(distances, {},
                             [](const ir::StageVariable* each) { return each->semantic.index; });
    u64 size = 0, offset = 0;
    for (const ir::StageVariable* variable : distances) {
      size += scalars_in(interface_, variable->type);
      if (size > kMost)
        diagnostics_.fatal({variable->loc, DiagnosticId::Limit}, "these are more than {} distances",
                           kMost);
    }
    for (ir::StageVariable* variable : distances) {
      BuiltInForm form = form_for(*variable);
      form.count = static_cast<u32>(size);
      replace(*variable, form, static_cast<u32>(offset));
      offset += scalars_in(interface_, variable->type);
    }
  }

  // Gives the variable of a built-in. If there is none yet, `candidate` becomes that variable if it
  // has the right type, and otherwise a new one is declared.
  ir::Value built_in(spv::BuiltIn kind, ir::TypeId type, ir::Value candidate = {}) {
    const ir::TypeId pointer = module_.types.pointer(
        is_input_ ? spv::StorageClass::Input : spv::StorageClass::Output, type);
    ir::Value& known = variables_[pair_key(raw(kind), raw(pointer))];
    if (known) return known;
    ir::Declaration& variable = candidate && module_[candidate].type == pointer
                                    ? module_.declaration_of(candidate)
                                    : module_.add_variable(pointer, {});
    variable.name = find_enumerant(spv::OperandKind::BuiltIn, raw(kind))->name();
    variable.decorations.push_back(module_.decoration(spv::Decoration::BuiltIn, raw(kind)));
    return known = variable.value;
  }

  void replace(ir::StageVariable& variable, const BuiltInForm& form, u32 offset) {
    ir::TypeId type = form.is_array ? module_.array_type(ir::numeric_type(form.scalar), form.count)
                                    : ir::numeric_type(form.scalar, form.count);
    if (variable.vertices != 0) type = module_.array_type(type, variable.vertices);
    const ir::Value source = variable.variable;
    BuiltInAccess access{built_in(form.kind, type, source), variable.vertices != 0, offset};
    access.is_precise = variable.is_precise || interface_.is_all_precise;
    choose_change(form.kind, access);
    variable.variable = access.built_in;
    // An input array is read one element at a time, and a mesh output may be written in parts.
    const bool goes_by_scalars =
        is_input_ ? form.is_array
                  : entry_.stage == Stage::Mesh &&
                        variable.system_value != ir::SystemValue::PrimitiveIndices;
    if (access.built_in != source || access.change != Change::None || goes_by_scalars)
      accesses_[source.bits()] = access;
  }

  void choose_change(spv::BuiltIn kind, BuiltInAccess& access) {
    using enum spv::BuiltIn;
    const target::VulkanSettings& settings = entry_.settings;
    if (kind == Position && settings.inverts_y && !is_input_ && entry_.stage != Stage::TessControl)
      access.change = Change::NegateY;
    if (kind == FragCoord && settings.inverts_w) access.change = Change::InvertW;
    if ((kind == InstanceIndex && settings.subtracts_base_instance) ||
        (kind == VertexIndex && settings.subtracts_base_vertex)) {
      access.change = Change::SubtractBase;
      access.base = built_in(kind == VertexIndex ? BaseVertex : BaseInstance, ir::kUint);
    }
  }

  const EntryToLegalize& entry_;
  ir::Module& module_;
  const ir::Interface& interface_;
  Diagnostics& diagnostics_;
  BuiltInVariables variables_;
  BuiltInAccesses accesses_;
  bool is_input_ = true;
};

// Whether the built-in can change while an invocation runs. For example, a ray tracing invocation
// may move to another wave.
bool is_volatile_built_in(spv::BuiltIn kind, Stage stage, u32 spirv_minor) {
  using enum spv::BuiltIn;
  if (stage == Stage::Fragment) return kind == HelperInvocation && spirv_minor >= 6;
  return kind == SubgroupSize || kind == SubgroupLocalInvocationId ||
         (kind >= SubgroupEqMask && kind <= SubgroupLtMask) ||
         (kind == RayTmaxKHR && stage == Stage::Intersection);
}

// Vulkan requires Flat on an integer input of a pixel shader, and forbids it on an input of a
// vertex shader. An intrinsic has one variable for the whole module, which cannot be both.
void refuse_inputs_with_two_interpolations(const ir::Module& module, Diagnostics& diagnostics) {
  const auto used_in = [&](spv::ExecutionModel model) {
    FlatMap<bool> all;
    for (const ir::EntryPoint& entry : module.entry_points) {
      if (entry.model != model) continue;
      const std::vector<bool> used = analysis::globals_used_by(module, entry);
      for (u32 i = 0; i < used.size(); ++i) {
        if (used[i]) all[i] = true;
      }
    }
    return all;
  };
  const FlatMap<bool> in_vertex = used_in(spv::ExecutionModel::Vertex),
                      in_pixel = used_in(spv::ExecutionModel::Fragment);
  for (const ir::Declaration& variable : module.declarations) {
    const ir::Decoration* built_in = variable.find(spv::Decoration::BuiltIn);
    if (built_in == nullptr || in_vertex.find(variable.value.index()) == nullptr ||
        in_pixel.find(variable.value.index()) == nullptr)
      continue;
    const ir::Type pointer = module.types[module[variable.value].type];
    if (pointer.storage() == spv::StorageClass::Input &&
        module.types[pointer.element].has(ir::holds::kAnyInteger))
      diagnostics.error(
          {variable.loc, DiagnosticId::Unsupported},
          "a vertex and a pixel shader of one library cannot both use the built-in "
          "{}; compile them separately",
          enumerant_name(spv::OperandKind::BuiltIn, module.number_of(built_in->operands[0])));
  }
}

}  // namespace

BuiltInVariables find_built_in_variables(const ir::Module& module) {
  BuiltInVariables found;
  for (const ir::Declaration& variable : module.declarations) {
    if (const ir::Decoration* kind = variable.find(spv::Decoration::BuiltIn))
      found[pair_key(module.number_of(kind->operands[0]), raw(module[variable.value].type))] =
          variable.value;
  }
  return found;
}

void replace_system_values(const EntryToLegalize& entry, const BuiltInVariables& existing,
                           Diagnostics& diagnostics) {
  SystemValueReplacer(entry, existing, diagnostics).run();
  // Once the last entry point has its built-ins, it is known which of them are shared.
  const auto& all = entry.module.entry_points;
  if (all.size() > 1 && &entry.point == &all.back())
    refuse_inputs_with_two_interpolations(entry.module, diagnostics);
}

void qualify_built_in_inputs(ir::Module& module, const ir::EntryPoint& entry, Stage stage) {
  if ((stages::of(stage) & (stages::kFrag | stages::kRay)) == 0) return;
  const std::vector<bool> used = module.entry_points.size() > 1
                                     ? analysis::globals_used_by(module, entry)
                                     : std::vector<bool>();
  for (ir::Declaration& variable : module.declarations) {
    const ir::Decoration* built_in = variable.find(spv::Decoration::BuiltIn);
    if (built_in == nullptr || (!used.empty() && !used[variable.value.index()])) continue;
    const ir::Type pointer = module.types[module[variable.value].type];
    if (pointer.storage() != spv::StorageClass::Input) continue;
    if (is_volatile_built_in(spv::BuiltIn{module.number_of(built_in->operands[0])}, stage,
                             module.spirv_minor))
      variable.memory |= ir::memory::kVolatile;
    if (stage == Stage::Fragment && module.types[pointer.element].has(ir::holds::kAnyInteger) &&
        !variable.has(spv::Decoration::Flat))
      variable.decorations.push_back({spv::Decoration::Flat, {}});
  }
}

}  // namespace shale::legalize::vulkan
