#include "front/glsl/builtins/builtin_variables.h"

#include <algorithm>
#include <iterator>
#include <vector>

#include "base/name_table.h"
#include "front/glsl/check/declarations.h"
#include "front/glsl/interface/stage_layout.h"

namespace shale::glsl {
namespace {

using namespace stages;
using enum spv::BuiltIn;
using ir::kBool;
using ir::kFloat;
using ir::kInt;
using ir::kUint;
using Home = BuiltInVariable::Home;

constexpr TypeId kVec2 = ir::numeric_type(Scalar::F32, 2), kVec3 = ir::numeric_type(Scalar::F32, 3),
                 kVec4 = ir::numeric_type(Scalar::F32, 4);
constexpr TypeId kUvec2 = ir::numeric_type(Scalar::U32, 2),
                 kUvec3 = ir::numeric_type(Scalar::U32, 3),
                 kUvec4 = ir::numeric_type(Scalar::U32, 4);
constexpr TypeId kTransform = ir::matrix_type(Scalar::F32, 4, 3);
constexpr Storage kIn = Storage::In, kOut = Storage::Out;
constexpr u8 kUnsized = BuiltInVariable::kUnsized;

constexpr Availability only(u16 stage_mask) { return always().in(stage_mask); }
constexpr Availability kClips = since(130, kNever, EXT_clip_cull_distance),
                       kCulls = since(450, kNever, ARB_cull_distance, EXT_clip_cull_distance);
constexpr Availability kSamples =
    since(400, 320, ARB_sample_shading, OES_sample_variables).in(kFrag);
constexpr Availability kDraws = with(ARB_shader_draw_parameters),
                       kDrawIds = since(460, kNever, ANGLE_multi_draw),
                       kDrawBases =
                           since(460, kNever, ANGLE_base_vertex_base_instance_shader_builtin);
constexpr Availability kLayers =
    with(ARB_shader_viewport_layer_array, NV_viewport_array2).in(kVert | kTese);
constexpr Availability kSubgroups = with(KHR_shader_subgroup_basic),
                       kBallots = with(KHR_shader_subgroup_ballot),
                       kArbBallots = with(ARB_shader_ballot);
constexpr Availability kRays = with(EXT_ray_tracing), kRates = with(EXT_fragment_shading_rate),
                       kMeshes = with(EXT_mesh_shader).in(kMesh);
constexpr Availability kBarycentrics = with(EXT_fragment_shader_barycentric).in(kFrag),
                       kDensity = with(EXT_fragment_invocation_density).in(kFrag);
constexpr u16 kVertexWriters = kBeforeRaster | kMesh, kTraced = kHit | kRmiss;

// Rows with the same name must be adjacent; the first one for the current stage is used.
constexpr BuiltInVariable kVariables[] = {
    {"gl_Position", Position, kVec4, kOut, only(kVertexWriters), 0, 0, Home::Vertex},
    {"gl_PointSize", PointSize, kFloat, kOut, only(kVert | kMesh), 0, 0, Home::Vertex},
    {"gl_PointSize", PointSize, kFloat, kOut,
     since(0, kNever, EXT_tessellation_point_size).in(kTesc | kTese), 0, 0, Home::Vertex},
    {"gl_PointSize", PointSize, kFloat, kOut, since(0, kNever, EXT_geometry_point_size).in(kGeom),
     0, 0, Home::Vertex},
    {"gl_ClipDistance", ClipDistance, kFloat, kOut, kClips.in(kVertexWriters), kUnsized, 0,
     Home::Vertex},
    {"gl_ClipDistance", ClipDistance, kFloat, kIn, kClips.in(kFrag), kUnsized},
    {"gl_CullDistance", CullDistance, kFloat, kOut, kCulls.in(kVertexWriters), kUnsized, 0,
     Home::Vertex},
    {"gl_CullDistance", CullDistance, kFloat, kIn, kCulls.in(kFrag), kUnsized},
    {"gl_PrimitiveID", PrimitiveId, kInt, kIn, only(kTesc | kTese | kHit)},
    {"gl_PrimitiveID", PrimitiveId, kInt, kIn,
     since(150, 320, EXT_geometry_shader, EXT_mesh_shader, EXT_gpu_shader4).in(kFrag)},
    {"gl_PrimitiveID", PrimitiveId, kInt, kOut, only(kGeom)},
    {"gl_PrimitiveID", PrimitiveId, kInt, kOut, kMeshes, 0, 0, Home::Primitive},
    {"gl_Layer", Layer, kInt, kOut, only(kGeom)},
    {"gl_Layer", Layer, kInt, kOut, kLayers},
    {"gl_Layer", Layer, kInt, kOut, with(NV_viewport_array2).in(kTesc)},
    {"gl_Layer", Layer, kInt, kIn,
     since(430, 320, EXT_geometry_shader, EXT_mesh_shader, ARB_fragment_layer_viewport).in(kFrag)},
    {"gl_Layer", Layer, kInt, kOut, kMeshes, 0, 0, Home::Primitive},
    {"gl_ViewportIndex", ViewportIndex, kInt, kOut,
     since(410, kNever, ARB_viewport_array, NV_viewport_array2).in(kGeom)},
    {"gl_ViewportIndex", ViewportIndex, kInt, kOut, kLayers},
    {"gl_ViewportIndex", ViewportIndex, kInt, kIn,
     since(430, kNever, ARB_fragment_layer_viewport).in(kFrag)},
    {"gl_ViewportIndex", ViewportIndex, kInt, kOut, kMeshes, 0, 0, Home::Primitive},
    {"gl_CullPrimitiveEXT", CullPrimitiveEXT, kBool, kOut, kMeshes, 0, 0, Home::Primitive},
    {"gl_PrimitiveShadingRateEXT", PrimitiveShadingRateKHR, kInt, kOut, kRates.in(kVert | kGeom)},
    {"gl_PrimitiveShadingRateEXT", PrimitiveShadingRateKHR, kInt, kOut, kRates.in(kMesh), 0, 0,
     Home::Primitive},
    {"gl_PrimitivePointIndicesEXT", PrimitivePointIndicesEXT, kUint, kOut, kMeshes, kUnsized,
     qualifier::kPerPrimitive},
    {"gl_PrimitiveLineIndicesEXT", PrimitiveLineIndicesEXT, kUvec2, kOut, kMeshes, kUnsized,
     qualifier::kPerPrimitive},
    {"gl_PrimitiveTriangleIndicesEXT", PrimitiveTriangleIndicesEXT, kUvec3, kOut, kMeshes, kUnsized,
     qualifier::kPerPrimitive},

    {"gl_VertexIndex", VertexIndex, kInt, kIn, kVulkanOnly.in(kVert)},
    {"gl_InstanceIndex", InstanceIndex, kInt, kIn, kVulkanOnly.in(kVert)},
    {"gl_BaseVertex", BaseVertex, kInt, kIn, kDrawBases.in(kVert)},
    {"gl_BaseInstance", BaseInstance, kInt, kIn, kDrawBases.in(kVert)},
    {"gl_DrawID", DrawIndex, kInt, kIn, kDrawIds.in(kVert | kTask | kMesh)},
    {"gl_BaseVertexARB", BaseVertex, kInt, kIn, kDraws.in(kVert)},
    {"gl_BaseInstanceARB", BaseInstance, kInt, kIn, kDraws.in(kVert)},
    {"gl_DrawIDARB", DrawIndex, kInt, kIn, kDraws.in(kVert | kTask | kMesh)},
    {"gl_DeviceIndex", DeviceIndex, kInt, kIn, with(EXT_device_group)},
    {"gl_ViewIndex", ViewIndex, kInt, kIn, with(EXT_multiview).in(kVertexWriters | kFrag)},

    {"gl_InvocationID", InvocationId, kInt, kIn, only(kTesc | kGeom)},
    {"gl_PrimitiveIDIn", PrimitiveId, kInt, kIn, only(kGeom)},
    {"gl_PatchVerticesIn", PatchVertices, kInt, kIn, only(kTesc | kTese)},
    {"gl_TessCoord", TessCoord, kVec3, kIn, only(kTese)},
    {"gl_TessLevelOuter", TessLevelOuter, kFloat, kOut, only(kTesc), 4, qualifier::kPatch},
    {"gl_TessLevelOuter", TessLevelOuter, kFloat, kIn, only(kTese), 4, qualifier::kPatch},
    {"gl_TessLevelInner", TessLevelInner, kFloat, kOut, only(kTesc), 2, qualifier::kPatch},
    {"gl_TessLevelInner", TessLevelInner, kFloat, kIn, only(kTese), 2, qualifier::kPatch},

    {"gl_FragCoord", FragCoord, kVec4, kIn, only(kFrag)},
    {"gl_FrontFacing", FrontFacing, kBool, kIn, only(kFrag)},
    {"gl_PointCoord", PointCoord, kVec2, kIn, since(110, 100).in(kFrag)},
    {"gl_FragDepth", FragDepth, kFloat, kOut, since(0, 300).in(kFrag)},
    {"gl_SampleID", SampleId, kInt, kIn, kSamples},
    {"gl_SamplePosition", SamplePosition, kVec2, kIn, kSamples},
    {"gl_SampleMaskIn", SampleMask, kInt, kIn,
     since(400, 320, ARB_sample_shading, ARB_gpu_shader5, OES_sample_variables).in(kFrag), 1},
    {"gl_SampleMask", SampleMask, kInt, kOut, kSamples, 1},
    {"gl_HelperInvocation", HelperInvocation, kBool, kIn,
     since(450, 310, ARB_ES3_1_compatibility).in(kFrag)},
    {"gl_FragStencilRefARB", FragStencilRefEXT, kInt, kOut,
     with(ARB_shader_stencil_export).in(kFrag)},
    {"gl_ShadingRateEXT", ShadingRateKHR, kInt, kIn, kRates.in(kFrag)},
    {"gl_BaryCoordEXT", BaryCoordKHR, kVec3, kIn, kBarycentrics},
    {"gl_BaryCoordNoPerspEXT", BaryCoordNoPerspKHR, kVec3, kIn, kBarycentrics},
    {"gl_FragSizeEXT", FragSizeEXT, ir::numeric_type(Scalar::I32, 2), kIn, kDensity},
    {"gl_FragInvocationCountEXT", FragInvocationCountEXT, kInt, kIn, kDensity},

    {"gl_NumWorkGroups", NumWorkgroups, kUvec3, kIn, only(kWorkgroup)},
    {"gl_WorkGroupID", WorkgroupId, kUvec3, kIn, only(kWorkgroup)},
    {"gl_LocalInvocationID", LocalInvocationId, kUvec3, kIn, only(kWorkgroup)},
    {"gl_GlobalInvocationID", GlobalInvocationId, kUvec3, kIn, only(kWorkgroup)},
    {"gl_LocalInvocationIndex", LocalInvocationIndex, kUint, kIn, only(kWorkgroup)},

    {"gl_NumSubgroups", NumSubgroups, kUint, kIn, kSubgroups.in(kWorkgroup)},
    {"gl_SubgroupID", SubgroupId, kUint, kIn, kSubgroups.in(kWorkgroup)},
    {"gl_SubgroupSize", SubgroupSize, kUint, kIn, kSubgroups},
    {"gl_SubgroupInvocationID", SubgroupLocalInvocationId, kUint, kIn, kSubgroups},
    {"gl_SubgroupEqMask", SubgroupEqMask, kUvec4, kIn, kBallots},
    {"gl_SubgroupGeMask", SubgroupGeMask, kUvec4, kIn, kBallots},
    {"gl_SubgroupGtMask", SubgroupGtMask, kUvec4, kIn, kBallots},
    {"gl_SubgroupLeMask", SubgroupLeMask, kUvec4, kIn, kBallots},
    {"gl_SubgroupLtMask", SubgroupLtMask, kUvec4, kIn, kBallots},
    {"gl_SubGroupSizeARB", SubgroupSize, kUint, kIn, kArbBallots},
    {"gl_SubGroupInvocationARB", SubgroupLocalInvocationId, kUint, kIn, kArbBallots},

    {"gl_LaunchIDEXT", LaunchIdKHR, kUvec3, kIn, kRays.in(kRay)},
    {"gl_LaunchSizeEXT", LaunchSizeKHR, kUvec3, kIn, kRays.in(kRay)},
    {"gl_InstanceID", InstanceId, kInt, kIn, kRays.in(kHit)},
    {"gl_InstanceCustomIndexEXT", InstanceCustomIndexKHR, kInt, kIn, kRays.in(kHit)},
    {"gl_GeometryIndexEXT", RayGeometryIndexKHR, kInt, kIn, kRays.in(kHit)},
    {"gl_WorldRayOriginEXT", WorldRayOriginKHR, kVec3, kIn, kRays.in(kTraced)},
    {"gl_WorldRayDirectionEXT", WorldRayDirectionKHR, kVec3, kIn, kRays.in(kTraced)},
    {"gl_ObjectRayOriginEXT", ObjectRayOriginKHR, kVec3, kIn, kRays.in(kHit)},
    {"gl_ObjectRayDirectionEXT", ObjectRayDirectionKHR, kVec3, kIn, kRays.in(kHit)},
    {"gl_RayTminEXT", RayTminKHR, kFloat, kIn, kRays.in(kTraced)},
    {"gl_RayTmaxEXT", RayTmaxKHR, kFloat, kIn, kRays.in(kTraced)},
    {"gl_HitTEXT", RayTmaxKHR, kFloat, kIn, kRays.in(kRahit | kRchit)},
    {"gl_HitKindEXT", HitKindKHR, kUint, kIn, kRays.in(kRahit | kRchit)},
    {"gl_IncomingRayFlagsEXT", IncomingRayFlagsKHR, kUint, kIn, kRays.in(kTraced)},
    {"gl_ObjectToWorldEXT", ObjectToWorldKHR, kTransform, kIn, kRays.in(kHit)},
    {"gl_WorldToObjectEXT", WorldToObjectKHR, kTransform, kIn, kRays.in(kHit)},
    {"gl_CullMaskEXT", CullMaskKHR, kUint, kIn, with(EXT_ray_cull_mask).in(kTraced)},
    {"gl_HitTriangleVertexPositionsEXT", HitTriangleVertexPositionsKHR, kVec3, kIn,
     with(EXT_ray_tracing_position_fetch).in(kRahit | kRchit), 3},

    {"gl_ObjectToWorld3x4EXT", ObjectToWorldKHR, kTransform, kIn, kRays.in(kHit), 0, 0, Home::None,
     View::Transposed},
    {"gl_WorldToObject3x4EXT", WorldToObjectKHR, kTransform, kIn, kRays.in(kHit), 0, 0, Home::None,
     View::Transposed},
    {"gl_SubGroupEqMaskARB", SubgroupEqMask, kUvec4, kIn, kArbBallots, 0, 0, Home::None,
     View::Low64Bits},
    {"gl_SubGroupGeMaskARB", SubgroupGeMask, kUvec4, kIn, kArbBallots, 0, 0, Home::None,
     View::Low64Bits},
    {"gl_SubGroupGtMaskARB", SubgroupGtMask, kUvec4, kIn, kArbBallots, 0, 0, Home::None,
     View::Low64Bits},
    {"gl_SubGroupLeMaskARB", SubgroupLeMask, kUvec4, kIn, kArbBallots, 0, 0, Home::None,
     View::Low64Bits},
    {"gl_SubGroupLtMaskARB", SubgroupLtMask, kUvec4, kIn, kArbBallots, 0, 0, Home::None,
     View::Low64Bits},
};
constexpr NameTable kTable(kVariables);

struct BuiltInBlock {
  std::string_view instance;
  std::string_view name;
  Storage storage;
  u16 stage_set;
  Home home;
};

constexpr BuiltInBlock kBlocks[] = {
    {"", "gl_PerVertex", kOut, kVert | kTese | kGeom, Home::Vertex},
    {"gl_in", "gl_PerVertex", kIn, kTesc | kTese | kGeom, Home::Vertex},
    {"gl_out", "gl_PerVertex", kOut, kTesc, Home::Vertex},
    {"gl_MeshVerticesEXT", "gl_MeshPerVertexEXT", kOut, kMesh, Home::Vertex},
    {"gl_MeshPrimitivesEXT", "gl_MeshPerPrimitiveEXT", kOut, kMesh, Home::Primitive},
};

bool is_member(const Environment& env, const BuiltInVariable& row, const BuiltInBlock& block) {
  if (row.home != block.home || !env.in(row.availability.stage_set)) return false;
  const bool is_viewport_mask = row.home == Home::Vertex && row.type == kInt;
  if (is_viewport_mask && block.storage == kIn) return false;
  return row.built_in == PointSize || (row.built_in == CullDistance && !env.version.es) ||
         env.has(row.availability);
}

Symbol* declare_built_in_block(ExprBuilder& builder, SymbolTable& symbols, ShaderInterface& shader,
                               const BuiltInBlock& block, Name wanted, Loc loc) {
  Block declared;
  declared.name = builder.env.names.intern(block.name);
  if (shader.has_block(block.storage, declared.name)) {
    builder.env.error({loc, DiagnosticId::Undeclared},
                      "'{}' is not in this shader's declaration of '{}'", builder.env.text(wanted),
                      block.name);
    return symbols.declare(wanted, loc, Symbol::Kind::Invalid);
  }
  std::vector<Field> fields;
  for (const auto table : {std::span<const BuiltInVariable>(kVariables), vendor_variables()}) {
    for (const BuiltInVariable& member : table) {
      if (!is_member(builder.env, member, block)) continue;
      Field& field = fields.emplace_back();
      field.name = builder.env.names.intern(member.name);
      field.type = type_of_built_in(builder.types, member);
      field.qualifiers.precision = member.type == kBool ? Precision::None : Precision::High;
    }
  }
  declared.qualifiers.storage = block.storage;
  declared.qualifiers.flags = block.home == Home::Primitive ? qualifier::kPerPrimitive : 0;
  declared.fields = builder.env.arena.copy<Field>(fields);
  declared.instance = builder.env.names.intern(block.instance);
  if (!block.instance.empty()) declared.sizes.push_back({});
  declare_block(builder, symbols, shader, declared);
  return symbols.find(wanted);
}

// Whether the built-in can change during an invocation, so that its loads must be volatile.
bool changes_while_running(const TypeTable& types, spv::BuiltIn built_in) {
  if (built_in == HelperInvocation)
    return types.module.spirv_minor >= 6 || types.env.has(EXT_demote_to_helper_invocation);
  if (built_in == RayTmaxKHR) return types.env.in(kRint);
  // An invocation may move to another subgroup while a ray is traced.
  const bool describes_subgroup =
      built_in == SubgroupSize || built_in == SubgroupLocalInvocationId || built_in == WarpIDNV ||
      built_in == SMIDNV || (built_in >= SubgroupEqMask && built_in <= SubgroupLtMask);
  return describes_subgroup && types.env.in(kRay & ~kRahit);
}

// Finds or adds the global for a built-in. SPIR-V allows only one variable for each BuiltIn, even
// if GLSL has several names for it.
Variable* variable_for(TypeTable& types, ShaderInterface& shader, const BuiltInVariable& row,
                       Loc loc) {
  const auto same = std::ranges::find_if(shader.globals(), [&](const Variable* global) {
    return global->built_in != nullptr && spirv_name_of(types.env, row) != kNoBuiltIn &&
           spirv_name_of(types.env, *global->built_in) == spirv_name_of(types.env, row) &&
           global->built_in->storage == row.storage;
  });
  if (same != shader.globals().end()) {
    if ((*same)->built_in->type != row.type)
      types.env.error(loc, "a shader cannot use both '{}' and '{}'", (*same)->name, row.name);
    return *same;
  }
  Qualifiers qualifiers;
  qualifiers.storage = row.storage;
  qualifiers.flags = row.flags;
  if (changes_while_running(types, row.built_in)) qualifiers.memory = ir::memory::kVolatile;
  const bool is_colour = row.built_in == kNoBuiltIn && types.env.in(kFrag) && row.type == kVec4 &&
                         (row.storage == kOut || row.name.starts_with("gl_Last"));
  if (is_colour && row.storage == kOut) {
    LayoutSet& layout = *types.env.arena.make<LayoutSet>();
    layout.set(Key::Location, 0);
    if (row.name.starts_with("gl_Secondary")) layout.set(Key::Index, 1);
    qualifiers.layout = &layout;
  }
  Variable* variable =
      add_global(types.env, shader, qualifiers, row.name, type_of_built_in(types, row), Loc::None);
  variable->built_in = &row;
  variable->is_read_back = is_colour && row.storage == kIn;
  variable->precision = row.type == kBool                   ? Precision::None
                        : is_colour && types.env.version.es ? Precision::Medium
                                                            : Precision::High;
  size_per_vertex_array(types, shader, *variable);
  return variable;
}

}  // namespace

const BuiltInVariable* find_built_in_variable(const Environment& env, std::string_view name) {
  for (const BuiltInVariable* row = kTable.find(name);
       row != nullptr && row != std::end(kVariables) && row->name == name; ++row) {
    if (env.in(row->availability.stage_set)) return row;
  }
  for (const auto table : {opengl_variables(), vendor_variables()}) {
    for (const BuiltInVariable& row : table) {
      if (row.name == name && env.in(row.availability.stage_set)) return &row;
    }
  }
  return nullptr;
}

bool require_built_in(const Environment& env, const BuiltInVariable& variable, Loc loc) {
  if ((variable.built_in == VertexId || variable.built_in == InstanceId) &&
      !env.is(variable.availability.variants)) {
    env.error(loc, "Vulkan has no '{}'; use 'gl_{}Index'", variable.name,
              variable.built_in == VertexId ? "Vertex" : "Instance");
    return false;
  }
  if (variable.availability.extensions.has(ARM_shader_framebuffer_fetch_depth_stencil) &&
      env.has(variable.availability))
    return env.require_source_target(loc, variable.name);
  const bool is_colour = variable.name == "gl_FragColor" || variable.name == "gl_FragData";
  return env.require_or_warn(variable.availability, loc, variable.name,
                             is_colour ? "declare an 'out vec4'"
                             : variable.availability.variants == variant::kFixedFunction
                                 ? "add 'compatibility' to #version"
                                 : "");
}

spv::BuiltIn spirv_name_of(const Environment& env, const BuiltInVariable& variable) {
  const bool is_multi_draw =
      env.version.es && (variable.built_in == DrawIndex || variable.built_in == BaseVertex ||
                         variable.built_in == BaseInstance);
  if (env.options.target == Target::SameGlsl && (is_multi_draw || variable.name == "gl_ViewID_OVR"))
    return kNoBuiltIn;
  // gl_VertexID maps directly to Vulkan's VertexIndex, since both include the base vertex.
  // gl_InstanceID differs from InstanceIndex, so legalization replaces it.
  return env.options.target == Target::Vulkan && variable.built_in == VertexId ? VertexIndex
                                                                               : variable.built_in;
}

TypeId type_of_built_in(TypeTable& types, const BuiltInVariable& variable) {
  if (variable.length == 0) return variable.type;
  return variable.length == kUnsized ? types.module.types.runtime_array(variable.type)
                                     : types.module.array_type(variable.type, variable.length);
}

std::optional<std::string_view> built_in_instance_name(const Environment& env,
                                                       std::string_view block, Storage storage) {
  for (const BuiltInBlock& known : kBlocks) {
    if (known.name == block && known.storage == storage && env.in(known.stage_set))
      return known.instance;
  }
  return std::nullopt;
}

void suggest_built_in_variables(SpellingSuggestion& suggestion) {
  for (const BuiltInVariable& row : kVariables) suggestion.offer(row.name);
}

Symbol* declare_built_in(ExprBuilder& builder, SymbolTable& symbols, ShaderInterface& shader,
                         Name name, Loc loc) {
  const std::string_view text = builder.env.text(name);
  if (!text.starts_with("gl_")) return nullptr;
  const Language& language = builder.env;
  const BuiltInVariable* row = find_built_in_variable(builder.env, text);
  for (const BuiltInBlock& block : kBlocks) {
    const bool is_bare_member = block.instance.empty() && row != nullptr && row->home == block.home;
    if (language.in(block.stage_set) && (is_bare_member || block.instance == text)) {
      return is_bare_member && !require_built_in(builder.env, *row, loc)
                 ? symbols.declare(name, loc, Symbol::Kind::Invalid)
                 : declare_built_in_block(builder, symbols, shader, block, name, loc);
    }
  }
  if (row != nullptr && row->home == Home::None) {
    require_built_in(builder.env, *row, loc);
    Symbol* symbol = symbols.declare_global(name, Symbol::Kind::Variable);
    symbol->variable = variable_for(builder.types, shader, *row, loc);
    symbol->view = row->view;
    return symbol;
  }
  if (const ir::Value value = built_in_constant(builder.types, shader, text, loc)) {
    Symbol* symbol = symbols.declare_global(name, Symbol::Kind::Constant);
    symbol->constant = value;
    return symbol;
  }
  if (Variable* uniform = declare_built_in_uniform(builder.types, symbols, shader, text, loc)) {
    Symbol* symbol = symbols.declare_global(name, Symbol::Kind::Variable);
    symbol->variable = uniform;
    return symbol;
  }
  const bool is_of_another_stage =
      kTable.find(text) != nullptr ||
      std::ranges::count(opengl_variables(), text, &BuiltInVariable::name) != 0 ||
      std::ranges::count(vendor_variables(), text, &BuiltInVariable::name) != 0;
  if (!is_of_another_stage || row != nullptr) return nullptr;
  builder.env.require(only(0), loc, text);
  return symbols.declare_global(name, Symbol::Kind::Invalid);
}

}  // namespace shale::glsl
