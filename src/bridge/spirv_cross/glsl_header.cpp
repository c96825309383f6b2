#include "bridge/spirv_cross/glsl_header.h"

#include <algorithm>

#include "base/text.h"

namespace shale::cross {
namespace {

class HeaderBuilder {
 public:
  HeaderBuilder(const ModuleIndex& module, const GlslOptions& options)
      : module_(module), options_(options) {}

  HeaderAdditions build() {
    for (const spirv::Instruction& inst : module_.instructions()) {
      if (inst.op == Op::ExecutionMode && inst[0] == module_.entry()[1])
        add_mode(spv::ExecutionMode{inst[1]});
      if (inst.op == Op::Decorate && inst[1] == raw(spv::Decoration::NoContraction)) add_precise();
      if (inst.op == Op::Variable) add_variable(inst);
      if (is_own()) continue;
      if (inst.op == Op::Capability) add_capability(spv::Capability{inst[0]});
      if (grammar_of(inst.op).name().starts_with("GroupNonUniform")) add_subgroup_types(inst);
      if (inst.op == Op::ImageTexelPointer && is_es_before(320))
        require("GL_OES_shader_image_atomic");
      if (inst.op == Op::ExecutionModeId && inst[1] == raw(spv::ExecutionMode::LocalSizeId))
        add_default_size(inst.operands.subspan(2));
      if (inst.op == Op::Decorate && inst[1] == raw(spv::Decoration::BuiltIn) &&
          inst[2] == raw(spv::BuiltIn::WorkgroupSize))
        add_default_size(module_[inst[0]].operands);
    }
    add_origin();
    return std::move(result_);
  }

 private:
  bool is_own() const { return options_.target == Target::OwnGlsl; }
  bool is_es_before(u32 version) const { return options_.es && options_.version < version; }
  bool is_desktop_before(u32 version) const { return !options_.es && options_.version < version; }

  // With OwnGlsl these two do nothing, since the input's own directives and declarations are kept.
  void require(std::string extension) {
    if (!is_own()) result_.extensions.push_back(std::move(extension));
  }
  void declare(std::string line) {
    if (!is_own()) result_.declarations.push_back(std::move(line));
  }

  void add_mode(spv::ExecutionMode mode) {
    using enum spv::ExecutionMode;
    switch (mode) {
      case DepthGreater: return add_depth_layout("depth_greater", options_.es);
      case DepthLess: return add_depth_layout("depth_less", options_.es);
      case DepthUnchanged: return add_depth_layout("depth_unchanged", true);
      case RequireFullQuadsKHR: return add_layout("GL_EXT_shader_quad_control", "full_quads");
      case QuadDerivativesKHR: return add_layout("GL_EXT_shader_quad_control", "quad_derivatives");
      case DerivativeGroupQuadsKHR:
        return add_layout("GL_KHR_compute_shader_derivatives", "derivative_group_quadsKHR");
      case DerivativeGroupLinearKHR:
        return add_layout("GL_KHR_compute_shader_derivatives", "derivative_group_linearKHR");
      case MaximallyReconvergesKHR:
        return add_attribute("GL_EXT_maximal_reconvergence", "maximally_reconverges");
      case SubgroupUniformControlFlowKHR:
        return add_attribute("GL_EXT_subgroup_uniform_control_flow",
                             "subgroup_uniform_control_flow");
      case OriginUpperLeft:
        if (options_.is_from_opengl) origin_.emplace_back("origin_upper_left");
        return;
      case PixelCenterInteger: return void(origin_.emplace_back("pixel_center_integer"));
      default: return;
    }
  }

  void add_layout(const char* extension, std::string_view qualifier) {
    require(extension);
    declare(formatted("layout({}) in;", qualifier));
  }

  void add_attribute(const char* extension, std::string_view name) {
    require(extension);
    std::string& list = result_.main_attributes;
    list = list.empty() ? formatted("[[{}]]", name)
                        : formatted("{}, {}]]", list.substr(0, list.size() - 2), name);
  }

  void add_depth_layout(std::string_view qualifier, bool is_missing) {
    if (options_.es) require("GL_EXT_conservative_depth");
    if (is_desktop_before(420)) require("GL_ARB_conservative_depth");
    if (is_missing) declare(formatted("layout({}) out float gl_FragDepth;", qualifier));
  }

  void add_origin() {
    if (origin_.empty()) return;
    if (is_desktop_before(150)) require("GL_ARB_fragment_coord_conventions");
    declare(formatted("layout({}{}) in vec4 gl_FragCoord;", origin_[0],
                      origin_.size() > 1 ? ", " + origin_[1] : ""));
  }

  void add_precise() {
    if (std::exchange(result_.has_precise, true)) return;
    if (is_es_before(310) || is_desktop_before(150))
      throw Refusal{"it uses 'precise', which needs version 150 or later, or 310 es or later"};
    if (is_es_before(320)) require("GL_EXT_gpu_shader5");
    if (is_desktop_before(400)) require("GL_ARB_gpu_shader5");
  }

  void add_capability(spv::Capability capability) {
    using enum spv::Capability;
    const bool is_before_geometry = module_.model() == spv::ExecutionModel::Vertex ||
                                    module_.model() == spv::ExecutionModel::TessellationEvaluation;
    switch (capability) {
      case ClipDistance:
      case CullDistance:
        if (options_.es) require("GL_EXT_clip_cull_distance");
        if (capability == CullDistance && is_desktop_before(450)) require("GL_ARB_cull_distance");
        return;
      case Int64Atomics: return require("GL_EXT_shader_atomic_int64");
      case AtomicFloat32AddEXT:
      case AtomicFloat64AddEXT: return require("GL_EXT_shader_atomic_float");
      case ShaderLayer:
      case ShaderViewportIndex:
      case ShaderViewportIndexLayerEXT:
        if (is_before_geometry) require("GL_ARB_shader_viewport_layer_array");
        return;
      default: return;
    }
  }

  void add_subgroup_types(const spirv::Instruction& operation) {
    visit_ids(operation, [&](u32 id) {
      const spirv::Instruction* type = &module_[module_[id].type];
      if (type->op == Op::TypeVector) type = &module_[(*type)[0]];
      if ((type->op == Op::TypeInt && (*type)[0] != 32) ||
          (type->op == Op::TypeFloat && (*type)[0] == 16))
        require(formatted("GL_EXT_shader_subgroup_extended_types_{}{}",
                          type->op == Op::TypeInt ? "int" : "float", (*type)[0]));
    });
  }

  void add_variable(const spirv::Instruction& variable) {
    const spv::StorageClass storage{variable[0]};
    if (storage == spv::StorageClass::Workgroup && variable.operands.size() > 1)
      require("GL_EXT_null_initializer");
    if (storage != spv::StorageClass::Output) return;
    add_invariant(variable.result, ModuleIndex::kNoMember);
    const spirv::Instruction& type = module_.element_type(variable);
    for (u32 i = 0; type.op == Op::TypeStruct && i < type.operands.size(); ++i)
      add_invariant(type.result, i);
  }

  // Among the built-ins, SPIRV-Cross writes `invariant` only for gl_Position.
  void add_invariant(u32 id, u32 member) {
    const std::optional<u32> built_in = module_.decoration(id, spv::Decoration::BuiltIn, member);
    if (!module_.decoration(id, spv::Decoration::Invariant, member)) return;
    if (built_in == raw(spv::BuiltIn::PointSize)) declare("invariant gl_PointSize;");
    if (built_in == raw(spv::BuiltIn::FragDepth)) declare("invariant gl_FragDepth;");
  }

  // For a workgroup size made of specialization constants, SPIRV-Cross writes their ids but not
  // their default values.
  void add_default_size(std::span<const u32> sizes) {
    for (size_t axis = 0; options_.target == Target::VulkanGlsl && axis < sizes.size(); ++axis) {
      const spirv::Instruction& size = module_[sizes[axis]];
      if (size.op != Op::Constant && size.op != Op::SpecConstant)
        throw Refusal{"its workgroup size is computed from specialization constants"};
      if (size.op == Op::SpecConstant && size[0] != 1)
        declare(formatted("layout(local_size_{} = {}) in;", "xyz"[axis], size[0]));
    }
  }

  const ModuleIndex& module_;
  const GlslOptions& options_;
  HeaderAdditions result_;
  std::vector<std::string> origin_;  // the layout qualifiers of gl_FragCoord
};

}  // namespace

HeaderAdditions header_additions(const ModuleIndex& module, const GlslOptions& options) {
  return HeaderBuilder(module, options).build();
}

}  // namespace shale::cross
