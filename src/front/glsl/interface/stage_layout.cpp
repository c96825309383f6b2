#include "front/glsl/interface/stage_layout.h"

#include <algorithm>
#include <iterator>
#include <string_view>

#include "front/glsl/builtins/builtin_variables.h"
#include "front/glsl/check/declarations.h"
#include "front/glsl/check/extension_rules.h"
#include "ir/spec_constants.h"

namespace shale::glsl {
namespace {

using namespace stages;
using spv::ExecutionMode;

constexpr KeySet kSizeKeys = keys_between(Key::LocalSizeX, Key::LocalSizeZId);
constexpr KeySet kTileRateKeys = keys_between(Key::TileRateX, Key::TileRateZ);
constexpr KeySet kBlockDefaults = keys(Key::Packing, Key::RowMajor);
constexpr u32 kMaxPatchVertices = 32;

Key key_after(Key key, u32 steps) { return static_cast<Key>(raw(key) + steps); }

u32 vertices_of(ExecutionMode primitive) {
  switch (primitive) {
    case ExecutionMode::InputPoints: return 1;
    case ExecutionMode::InputLines: return 2;
    case ExecutionMode::Triangles: return 3;
    case ExecutionMode::InputLinesAdjacency: return 4;
    case ExecutionMode::InputTrianglesAdjacency: return 6;
    default: return 0;
  }
}

// The length of a per-vertex or per-primitive array, or 0 if no layout has given it yet.
u32 per_vertex_size(const Environment& env, const ShaderInterface& shader,
                    const Qualifiers& qualifiers) {
  const StageLayout& stage = shader.stage();
  switch (env.stage) {
    case Stage::Geometry:
      return stage.in.has(Key::Primitive) ? vertices_of(ExecutionMode{stage.in[Key::Primitive]})
                                          : 0;
    case Stage::Fragment: return 3;
    case Stage::Mesh:
      return stage.out.get(
          qualifiers.has(qualifier::kPerPrimitive) ? Key::MaxPrimitives : Key::MaxVertices, 0);
    default:
      return qualifiers.storage == Storage::In ? kMaxPatchVertices
                                               : stage.out.get(Key::Vertices, 0);
  }
}

// Adds a layout declaration to the earlier ones. Keys in `changeable` are defaults that may change;
// any other key must agree with its earlier value.
void merge(const Environment& env, LayoutSet& into, const LayoutSet& layout, KeySet changeable) {
  for (u32 i = 0; i < raw(Key::Count); ++i) {
    const auto key = static_cast<Key>(i);
    if (!layout.has(key)) continue;
    if (into.has(key) && into[key] != layout[key] && (keys(key) & changeable) == 0) {
      env.error(layout.loc, "'{}' disagrees with an earlier layout", layout.spelling(key));
    }
    into.set(key, layout[key]);
  }
  into.loc = layout.loc;
}

void check_values(const Environment& env, const ShaderInterface& shader, const LayoutSet& layout,
                  bool is_input) {
  for (const Key key : {Key::LocalSizeX, Key::LocalSizeY, Key::LocalSizeZ, Key::Vertices,
                        Key::Invocations, Key::NumViews, Key::TileRateZ}) {
    if (layout.get(key, 1) == 0)
      env.error(layout.loc, "'{}' must be at least 1", layout.spelling(key));
  }
  if (layout.get(Key::Vertices, 0) > kMaxPatchVertices)
    env.error(layout.loc, "a patch has at most {} vertices", kMaxPatchVertices);
  if ((layout.present & kSizeKeys) != 0 && shader.stage().workgroup_size) {
    for (u32 i = 0; i < 6; ++i) {
      const Key key = key_after(Key::LocalSizeX, i);
      if (layout.has(key) && !shader.stage().in.has(key))
        env.error(layout.loc, "gl_WorkGroupSize has been used before this declares it");
    }
  }
  // In Vulkan the render pass gives the number of views.
  if (layout.has(Key::NumViews) && env.options.target != Target::Vulkan)
    env.require_source_target(layout.loc, "num_views");
  if (!layout.has(Key::Primitive)) return;
  const ExecutionMode primitive{layout[Key::Primitive]};
  const bool is_strip = primitive == ExecutionMode::OutputLineStrip ||
                        primitive == ExecutionMode::OutputTriangleStrip;
  const bool fits =
      is_input ? !is_strip && !env.in(kMesh)
               : env.in(kMesh) ||
                     (env.in(kGeom) && (is_strip || primitive == ExecutionMode::InputPoints));
  if (!fits)
    env.error(layout.loc, "'{}' cannot be used on '{}'", layout.spelling(Key::Primitive),
              is_input ? "in" : "out");
}

class ModeCollector {
 public:
  ModeCollector(TypeTable& types, const SymbolTable& symbols, ShaderInterface& shader,
                ir::EntryPoint& entry)
      : types_(types), symbols_(symbols), shader_(shader), stage_(shader.stage()), entry_(entry) {}

  void collect() {
    entry_.modes = stage_.modes;
    switch (env_.stage) {
      case Stage::TessControl:
        add_count(ExecutionMode::OutputVertices, stage_.out, Key::Vertices,
                  "layout(vertices = N) out");
        break;
      case Stage::TessEvaluation: tessellation(); break;
      case Stage::Geometry: geometry(); break;
      case Stage::Fragment: fragment(); break;
      case Stage::Mesh: mesh(); break;
      default: break;
    }
    if (env_.in(kWorkgroup)) workgroup();
    for (u32 i = 0; i < std::size(kCombinableModes); ++i) {
      if ((stage_.in[Key::Modes] >> i & 1) != 0) add(kCombinableModes[i]);
    }
    if (env_.has(EXT_opacity_micromap_ray_query_mode)) {
      const Symbol* given = symbols_.find(env_.names.intern(kEnableMicromapName));
      add(ExecutionMode::OpacityMicromapIdKHR,
          {given != nullptr && given->constant ? given->constant : module_.boolean(false)});
    }
  }

 private:
  void add(ExecutionMode mode, ir::Values operands = {}) {
    if (std::ranges::count(entry_.modes, mode, &ir::ExecutionMode::kind) == 0)
      entry_.modes.push_back({mode, module_.keep(operands)});
  }
  void add_given(Key key) {
    if (stage_.in.has(key)) add(ExecutionMode{stage_.in[key]});
  }
  bool require(const LayoutSet& layout, Key key, std::string_view example) {
    if (!layout.has(key) && env_.options.target != Target::Nothing)
      env_.error(Loc::None, "a {} shader needs a declaration such as '{};'",
                 info(env_.stage).description, example);
    return layout.has(key);
  }
  void add_count(ExecutionMode mode, const LayoutSet& layout, Key key, std::string_view example) {
    if (require(layout, key, example)) add(mode, {module_.literal(layout[key])});
  }

  void tessellation() {
    if (require(stage_.in, Key::Primitive, "layout(triangles) in")) add_given(Key::Primitive);
    add(ExecutionMode{stage_.in.get(Key::Spacing, raw(ExecutionMode::SpacingEqual))});
    add(ExecutionMode{stage_.in.get(Key::Winding, raw(ExecutionMode::VertexOrderCcw))});
    add_given(Key::PointMode);
  }

  void add_output_primitive(std::string_view example) {
    if (!require(stage_.out, Key::Primitive, example)) return;
    const ExecutionMode given{stage_.out[Key::Primitive]};
    add(given == ExecutionMode::InputPoints  ? ExecutionMode::OutputPoints
        : given == ExecutionMode::InputLines ? ExecutionMode::OutputLinesEXT
        : given == ExecutionMode::Triangles  ? ExecutionMode::OutputTrianglesEXT
                                             : given);
  }

  void geometry() {
    if (require(stage_.in, Key::Primitive, "layout(triangles) in")) add_given(Key::Primitive);
    add(ExecutionMode::Invocations, {module_.literal(stage_.in.get(Key::Invocations, 1))});
    if (std::ranges::any_of(shader_.globals(), [&](const Variable* global) {
          return is_passed_through(types_, *global);
        }))
      return pass_primitive_through();
    add_output_primitive("layout(triangle_strip) out");
    add_count(ExecutionMode::OutputVertices, stage_.out, Key::MaxVertices,
              "layout(max_vertices = N) out");
  }

  void pass_primitive_through() {
    const u32 count =
        vertices_of(ExecutionMode{stage_.in.get(Key::Primitive, raw(ExecutionMode::Triangles))});
    if (count > 3)
      env_.error(stage_.in.loc, "a passthrough shader takes points, lines or triangles");
    if (stage_.out.has(Key::Primitive) || stage_.out.has(Key::MaxVertices) ||
        stage_.in.get(Key::Invocations, 1) != 1)
      env_.error(stage_.out.loc,
                 "a passthrough shader gives the primitive that it takes, once, and declares no "
                 "layout for it");
    add(count == 1   ? ExecutionMode::OutputPoints
        : count == 2 ? ExecutionMode::OutputLineStrip
                     : ExecutionMode::OutputTriangleStrip);
    add(ExecutionMode::OutputVertices, {module_.literal(count)});
  }

  void mesh() {
    add_count(ExecutionMode::OutputVertices, stage_.out, Key::MaxVertices,
              "layout(max_vertices = N) out");
    add_count(ExecutionMode::OutputPrimitivesEXT, stage_.out, Key::MaxPrimitives,
              "layout(max_primitives = N) out");
    add_output_primitive("layout(triangles) out");
  }

  void origin() {
    const auto place = std::ranges::find(shader_.globals(), "gl_FragCoord", &Variable::name);
    const LayoutSet& layout =
        place != shader_.globals().end() ? *(*place)->qualifiers.layout : kNoLayout;
    const bool is_vulkan = env_.options.target == Target::Vulkan;
    add(is_vulkan || layout.has(Key::OriginUpperLeft) ? ExecutionMode::OriginUpperLeft
                                                      : ExecutionMode::OriginLowerLeft);
    if (!layout.has(Key::PixelCenterInteger)) return;
    add(ExecutionMode::PixelCenterInteger);
    if (is_vulkan)
      env_.error({layout.loc, DiagnosticId::Target},
                 "Vulkan has no 'pixel_center_integer'; subtract 0.5");
  }

  void fragment() {
    origin();
    if (stage_.in.has(Key::PostDepthCoverage) && env_.has(ARB_post_depth_coverage)) {
      add(ExecutionMode::EarlyFragmentTests);
    } else if (stage_.in.has(Key::PostDepthCoverage)) {
      require(stage_.in, Key::EarlyFragmentTests, "layout(early_fragment_tests) in");
    }
    for (const Key key : {Key::EarlyFragmentTests, Key::PostDepthCoverage, Key::Interlock})
      add_given(key);
    if (stage_.interlock_calls != 0 && !stage_.in.has(Key::Interlock))
      add(ExecutionMode::PixelInterlockOrderedEXT);
    for (const Variable* global : shader_.globals()) {
      if (global->built_in == nullptr || !global->is_referenced) continue;
      const LayoutSet& layout = *global->qualifiers.layout;
      if (global->built_in->built_in == spv::BuiltIn::FragStencilRefEXT)
        add(ExecutionMode::StencilRefReplacingEXT);
      for (const Key key : {Key::FrontStencilMode, Key::BackStencilMode}) {
        if (layout.has(key)) add(ExecutionMode{layout[key]});
      }
      if (global->built_in->availability.extensions.has(
              ARM_shader_framebuffer_fetch_depth_stencil) &&
          stage_.in.has(Key::EarlyFragmentTests))
        env_.error(stage_.in.loc, "with early_fragment_tests a shader cannot read {}",
                   global->name);
      if (global->built_in->built_in != spv::BuiltIn::FragDepth) continue;
      if (global->is_written && stage_.in.has(Key::EarlyFragmentTests) && env_.version.es) {
        env_.error(stage_.in.loc,
                   "with early_fragment_tests an ES shader cannot write gl_FragDepth");
      }
      add(ExecutionMode::DepthReplacing);
      add(ExecutionMode{layout.get(Key::DepthMode, raw(ExecutionMode::DepthReplacing))});
    }
  }

  void workgroup() {
    const LayoutSet& in = stage_.in;
    if ((in.present & kTileRateKeys) != 0) {
      ir::Module& module = module_;
      add(ExecutionMode::TileShadingRateQCOM,
          {module.literal(in.get(Key::TileRateX, 1)), module.literal(in.get(Key::TileRateY, 1)),
           module.literal(in.get(Key::TileRateZ, 1))});
      if (stage_.workgroup_size)
        env_.error({in.loc, DiagnosticId::Unsupported},
                   "with a tile shading rate the device chooses the size of a workgroup, so "
                   "gl_WorkGroupSize is not supported");
      return add_given(Key::DerivativeGroup);
    }
    entry_.workgroup_size = workgroup_size(types_, shader_);
    add_given(Key::DerivativeGroup);
    if (!in.has(Key::DerivativeGroup)) {
      if (stage_.first_derivative != Loc::None) {
        env_.error(stage_.first_derivative,
                   "outside a fragment shader, derivatives need "
                   "'layout(derivative_group_quadsKHR) in' or its linear form");
      } else if (env_.has(KHR_compute_shader_derivatives)) {
        env_.report_nonportable(
            Loc::None,
            "GL_KHR_compute_shader_derivatives needs 'layout(derivative_group_quadsKHR) "
            "in' or its linear form",
            "declare one, or leave the extension out");
      }
      return;
    }
    if (!module_.is_constant(entry_.workgroup_size)) return;
    const u32 x = in.get(Key::LocalSizeX, 1), y = in.get(Key::LocalSizeY, 1),
              z = in.get(Key::LocalSizeZ, 1);
    if (ExecutionMode{in[Key::DerivativeGroup]} == ExecutionMode::DerivativeGroupQuadsKHR) {
      if ((x | y) % 2 != 0)
        env_.error(in.loc, "quads for derivatives need an even local_size_x and local_size_y");
    } else if (x * y * z % 4 != 0) {
      env_.error(in.loc,
                 "linear groups for derivatives need a workgroup whose size is a multiple of 4");
    }
  }

  TypeTable& types_;
  const Environment& env_ = types_.env;
  ir::Module& module_ = types_.module;
  const SymbolTable& symbols_;
  ShaderInterface& shader_;
  const StageLayout& stage_;
  ir::EntryPoint& entry_;
};

}  // namespace

bool is_per_vertex(const Environment& env, const Qualifiers& qualifiers) {
  if (qualifiers.has(qualifier::kPatch | qualifier::kUnarrayed)) return false;
  if (qualifiers.storage == Storage::Out) return env.in(kTesc | kMesh);
  return qualifiers.storage == Storage::In &&
         (env.in(kTesc | kTese | kGeom) || qualifiers.has(qualifier::kPerVertex));
}

bool is_passed_through(const TypeTable& types, const Variable& variable) {
  const auto has_layout = [](const auto& each) {
    return each.qualifiers.layout->has(spv::Decoration::PassthroughNV);
  };
  return types.env.has(NV_geometry_shader_passthrough) &&
         (has_layout(variable) ||
          (variable.is_block &&
           std::ranges::any_of(types.fields_of(types.without_arrays(variable.type)), has_layout)));
}

void size_per_vertex_array(TypeTable& types, const ShaderInterface& shader, Variable& variable) {
  const Type type = types[variable.type];
  const u32 size = type.is_array() && is_per_vertex(types.env, variable.qualifiers)
                       ? per_vertex_size(types.env, shader, variable.qualifiers)
                       : 0;
  if (size == 0) return;
  if (type.is(TypeKind::RuntimeArray) && variable.implicit.length <= size) {
    variable.type = types.module.array_type(type.element, size);
  } else if (type.count != size && (!types.env.in(kFrag) || type.count > size)) {
    types.env.error(variable.loc, "'{}' must have {} elements to fit this stage's layout",
                    variable.name, size);
  }
}

void declare_xfb_stride(const Environment& env, ShaderInterface& shader, const LayoutSet& layout,
                        u32 buffer) {
  if (buffer >= shader.stage().xfb_strides.size())
    return env.error({layout.loc, DiagnosticId::Interface}, "xfb_buffer must be less than {}",
                     shader.stage().xfb_strides.size());
  if (!layout.has(Key::XfbStride)) return;
  u32& stride = shader.stage().xfb_strides[buffer];
  if (stride != 0 && stride != layout[Key::XfbStride])
    env.error({layout.loc, DiagnosticId::Interface}, "buffer {} already has an xfb_stride of {}",
              buffer, stride);
  stride = layout[Key::XfbStride];
}

void declare_stage_layout(TypeTable& types, ShaderInterface& shader, const Qualifiers& qualifiers) {
  constexpr KeySet kInputKeys = kSizeKeys | keys_between(Key::Invocations, Key::Modes);
  constexpr KeySet kOutputDefaults = keys(Key::XfbBuffer, Key::XfbStride, Key::Stream);
  const LayoutSet& layout = *qualifiers.layout;
  StageLayout& stage = shader.stage();
  if (qualifiers.flags != 0 || qualifiers.memory != 0 || qualifiers.precision != Precision::None) {
    return types.env.error(qualifiers.loc, "these qualifiers need something to declare");
  }
  switch (qualifiers.storage) {
    case Storage::In:
    case Storage::Out: {
      const bool is_input = qualifiers.storage == Storage::In;
      allow_layout(types.env, layout,
                   is_input ? kInputKeys
                            : kOutputDefaults | keys_between(Key::Vertices, Key::MaxPrimitives) |
                                  keys(Key::Primitive, Key::BlendSupport),
                   is_input ? "'in' alone" : "'out' alone");
      check_values(types.env, shader, layout, is_input);
      merge(types.env, is_input ? stage.in : stage.out, layout, kOutputDefaults | keys(Key::Modes));
      if (!is_input)
        declare_xfb_stride(types.env, shader, layout, stage.out.get(Key::XfbBuffer, 0));
      for (Variable* global : shader.globals()) size_per_vertex_array(types, shader, *global);
      return;
    }
    case Storage::Uniform:
    case Storage::Buffer:
    case Storage::Shared:
      allow_layout(types.env, layout, kBlockDefaults | keys(Key::Bindless), "a default for blocks");
      if (qualifiers.storage == Storage::Uniform &&
          layout.get(Key::Packing, 0) == raw(ir::LayoutRule::Std430))
        types.env.require_in_opengl(since(0, kNever, EXT_scalar_block_layout), layout.loc,
                                    "std430 on uniform blocks");
      return merge(types.env,
                   qualifiers.storage == Storage::Uniform  ? stage.uniform
                   : qualifiers.storage == Storage::Buffer ? stage.buffer
                                                           : stage.shared,
                   layout, kBlockDefaults | keys(Key::Bindless));
    case Storage::PixelLocal:
    case Storage::PixelLocalIn:
    case Storage::PixelLocalOut: return set_pixel_local_format(types.env, shader, qualifiers);
    default:
      allow_layout(types.env, layout, keys(Key::PrimitiveCulling), "nothing");
      if (!layout.has(Key::PrimitiveCulling))
        types.env.error(qualifiers.loc, "these qualifiers need something to declare");
      types.module.capabilities.push_back(raw(spv::Capability::RayTraversalPrimitiveCullingKHR));
  }
}

ir::Value workgroup_size(TypeTable& types, ShaderInterface& shader) {
  StageLayout& stage = shader.stage();
  ir::Module& module = types.module;
  if (stage.workgroup_size) return stage.workgroup_size;
  constexpr TypeId kType = ir::numeric_type(Scalar::U32, 3);
  ir::ValueVector defaults, sizes;
  for (u32 axis = 0; axis < 3; ++axis) {
    defaults.push_back(module.uint32(stage.in.get(key_after(Key::LocalSizeX, axis), 1)));
    sizes.push_back(defaults.back());
    if (const Key id = key_after(Key::LocalSizeXId, axis); stage.in.has(id)) {
      sizes.back() = ir::declare_spec_constant(module, types.env.options.specialize, stage.in[id],
                                               defaults.back(), "");
      defaults.back() = module.unspecialized(sizes.back());
    }
  }
  const ir::Value fixed = module.composite(kType, defaults);
  return stage.workgroup_size =
             std::ranges::equal(sizes, defaults)
                 ? fixed
                 : module.spec_operation(Op::CompositeConstruct, kType, sizes, fixed);
}

void finish_stage(TypeTable& types, const SymbolTable& symbols, ShaderInterface& shader,
                  ir::EntryPoint& entry) {
  ModeCollector(types, symbols, shader, entry).collect();
}

}  // namespace shale::glsl
