// Writes GLSL with SPIRV-Cross. That library changes names that it considers unsafe and rewrites
// declarations, but an OpenGL application looks everything up by name. So this file keeps the
// input's names, and with Target::OwnGlsl the text of its declarations too.
#include <map>
#include <set>

#include "bridge/spirv_cross/glsl_expressions.h"
#include "bridge/spirv_cross/glsl_header.h"

namespace shale::cross {
namespace {

using namespace spirv_cross;

// Stands for the instance name of a block that has none, until the text is finished.
constexpr std::string_view kNoInstance = "@";

class GlslWriter final : public GlslExpressionWriter {
 public:
  GlslWriter(std::vector<u32> words, const ModuleIndex& module, const GlslOptions& wanted)
      : GlslExpressionWriter(std::move(words), module, wanted),
        additions_(header_additions(module, wanted)) {}

  std::string write() {
    options.version = wanted_.version;
    options.es = wanted_.es;
    options.vulkan_semantics = wanted_.target == Target::VulkanGlsl ||
                               (is_own() && has_code_that_needs_vulkan_semantics());
    options.enable_420pack_extension = !is_own() && has_bindings();
    options.enable_row_major_load_workaround = false;
    options.enable_storage_image_qualifier_deduction = false;
    options.vertex.support_nonzero_base_instance = !wanted_.is_from_opengl;
    options.fragment.default_float_precision = options.fragment.default_int_precision =
        Options::Highp;
    if (wanted_.target != Target::VulkanGlsl) combine_samplers();
    if (!is_own()) qualify_images_by_their_use();
    if (wanted_.is_from_opengl) find_interface();
    if (is_legacy() && !is_own()) name_only_colour();
    escape_strings();
    name_workgroup_sizes();
    find_pointers_into_references();
    if (is_own()) {
      // The shader's own directives and declarations say how many views there are.
      auto& capabilities = ir.declared_capabilities;
      capabilities.erase(
          std::remove(capabilities.begin(), capabilities.end(), ::spv::CapabilityMultiView),
          capabilities.end());
    }
    for (const std::string& extension : additions_.extensions) require_extension(extension);
    for (const std::string& line : wanted_.directives) add_header_line(line);
    return finish(compile());
  }

 private:
  bool is_own() const { return wanted_.target == Target::OwnGlsl; }

  // Whether the code uses demote, subgroup operations or debugPrintfEXT. OpenGL's GLSL has
  // extensions for them too, but SPIRV-Cross refuses or emulates them unless `vulkan_semantics` is
  // set.
  bool has_code_that_needs_vulkan_semantics() const {
    return std::ranges::any_of(module_.instructions(), [](const spirv::Instruction& inst) {
      return (inst.op == Op::Capability &&
              (inst[0] == raw(spv::Capability::DemoteToHelperInvocation) ||
               (inst[0] >= raw(spv::Capability::GroupNonUniform) &&
                inst[0] <= raw(spv::Capability::GroupNonUniformQuad)))) ||
             (inst.op == Op::ExtInstImport && inst.string(0) == "NonSemantic.DebugPrintf");
    });
  }

  // ES needs `readonly` or `writeonly` on most images, and so does any image with no format.
  void qualify_images_by_their_use() {
    std::set<u32> read, written;
    for (const spirv::Instruction& inst : module_.instructions()) {
      const bool both = inst.op == Op::ImageTexelPointer;
      if (both || inst.op == Op::ImageRead || inst.op == Op::ImageSparseRead)
        read.insert(module_.root_of(inst[0]).result);
      if (both || inst.op == Op::ImageWrite) written.insert(module_.root_of(inst[0]).result);
      for (u32 i = 1; inst.op == Op::FunctionCall && i < inst.operands.size(); ++i) {
        read.insert(module_.root_of(inst[i]).result);
        written.insert(module_.root_of(inst[i]).result);
      }
    }
    ir.for_each_typed_id<SPIRVariable>([&](u32 id, const SPIRVariable& variable) {
      if (variable.storage != ::spv::StorageClassUniformConstant || !is_storage_image(variable) ||
          has_decoration(id, ::spv::DecorationNonReadable) ||
          has_decoration(id, ::spv::DecorationNonWritable))
        return;
      if (!read.contains(id)) set_decoration(id, ::spv::DecorationNonReadable);
      if (!written.contains(id)) set_decoration(id, ::spv::DecorationNonWritable);
    });
  }

  bool is_storage_image(const SPIRVariable& variable) const {
    const SPIRType& type = get<SPIRType>(variable.basetype);
    return type.basetype == SPIRType::Image && type.image.sampled == 2;
  }

  bool has_bindings() {
    bool found = false;
    ir.for_each_typed_id<SPIRVariable>([&](u32 id, const SPIRVariable&) {
      found = found || has_decoration(id, ::spv::DecorationBinding);
    });
    return found;
  }

  // OpenGL has only combined samplers. A texture's first combination keeps the texture's unit, and
  // each further one gets a new unit after all those in use.
  void combine_samplers() {
    const VariableID dummy = build_dummy_sampler_for_combined_images();
    build_combined_image_samplers();
    u32 free_unit = 0;
    ir.for_each_typed_id<SPIRVariable>([&](u32 id, const SPIRVariable& variable) {
      if (variable.storage == ::spv::StorageClassUniformConstant)
        free_unit =
            std::max(free_unit, get_decoration(id, ::spv::DecorationBinding) + units_of(id));
    });
    std::map<u32, u32> uses;
    for (const CombinedImageSampler& each : get_combined_image_samplers()) ++uses[each.image_id];
    std::set<u32> has_sampler;
    for (const CombinedImageSampler& each : get_combined_image_samplers()) {
      set_name(each.combined_id, uses[each.image_id] == 1 || each.sampler_id == dummy
                                     ? get_name(each.image_id)
                                     : get_name(each.image_id) + '_' + get_name(each.sampler_id));
      if (!has_decoration(each.image_id, ::spv::DecorationBinding)) continue;
      const bool keeps_unit = each.sampler_id == dummy || has_sampler.insert(each.image_id).second;
      set_decoration(each.combined_id, ::spv::DecorationBinding,
                     keeps_unit ? get_decoration(each.image_id, ::spv::DecorationBinding)
                                : std::exchange(free_unit, free_unit + units_of(each.image_id)));
    }
  }

  u32 units_of(u32 variable) const {
    const SPIRType& type = get_type_from_variable(variable);
    u32 count = 1;
    for (u32 i = 0; i < type.array.size(); ++i) count *= to_array_size_literal(type, i);
    return count;
  }

  bool is_colour_output(const SPIRVariable& variable) const {
    return get_execution_model() == ::spv::ExecutionModelFragment &&
           variable.storage == ::spv::StorageClassOutput && !is_builtin_variable(variable);
  }

  // Before GLSL 130, SPIRV-Cross writes every colour to gl_FragData. A lone colour at location 0
  // should be gl_FragColor.
  void name_only_colour() {
    std::vector<SPIRVariable*> colours;
    ir.for_each_typed_id<SPIRVariable>([&](u32, SPIRVariable& variable) {
      if (is_colour_output(variable)) colours.push_back(&variable);
    });
    if (colours.size() != 1 || colours[0]->remapped_variable) return;
    const u32 id = colours[0]->self;
    if (get_decoration(id, ::spv::DecorationLocation) != 0 ||
        !get_type_from_variable(id).array.empty())
      return;
    colours[0]->remapped_variable = true;
    kept_[id].decoration.alias = "gl_FragColor";
  }

  void keep_type_names(const SPIRType& type, bool is_declared) {
    if (type.basetype != SPIRType::Struct || kept_.contains(type.self)) return;
    kept_[type.self] = ir.meta[type.self];
    is_declared = is_declared || get_name(type.self).starts_with("gl_");
    // SPIRV-Cross declares no struct that is a Block, so this suppresses a second declaration.
    if (is_declared) set_decoration(type.self, ::spv::DecorationBlock);
    for (const TypeID member : get<SPIRType>(type.self).member_types)
      keep_type_names(get<SPIRType>(member), is_declared);
  }

  // Records the names of the interface variables. Those that the input's own text or GLSL itself
  // declares are marked, so that SPIRV-Cross does not declare them again.
  void find_interface() {
    ir.for_each_typed_id<SPIRVariable>([&](u32 id, SPIRVariable& variable) {
      const ::spv::StorageClass storage = variable.storage;
      if (storage == ::spv::StorageClassFunction || storage == ::spv::StorageClassPrivate ||
          storage == ::spv::StorageClassWorkgroup)
        return;
      const SPIRType& type = get<SPIRType>(variable.basetype);
      if (is_own() && is_named_by_extension(variable))
        unset_decoration(id, ::spv::DecorationBuiltIn);
      if (is_builtin_variable(variable)) return leave_built_in_as_declared(id, type);
      std::string name = get_name(id);
      if (is_legacy() && is_colour_output(variable) && !name.starts_with("gl_") && !is_own())
        return;
      const bool is_colour = name == "gl_FragColor" || name == "gl_FragData";
      if (is_colour && !is_legacy() && !is_own()) set_name(id, name.erase(0, 3));
      const bool is_declared = is_own() || name.starts_with("gl_");
      // SPIRV-Cross would mistake a load from a remapped image for a read of the framebuffer.
      variable.remapped_variable = is_declared && !is_storage_image(variable);
      kept_[id] = ir.meta[id];
      keep_type_names(type, is_declared);
      if (!name.empty()) return void(names_.insert(name));
      anonymous_.insert(id);
      for (u32 i = 0; i < type.member_types.size(); ++i)
        names_.insert(get_member_name(type.self, i));
    });
    names_.insert(wanted_.declared_names.begin(), wanted_.declared_names.end());
  }

  // Whether SPIRV-Cross would respell this built-in or does not know it. Such a built-in keeps the
  // name that the shader gave it.
  bool is_named_by_extension(const SPIRVariable& variable) const {
    using enum spv::BuiltIn;
    if (!has_decoration(variable.self, ::spv::DecorationBuiltIn)) return false;
    const spv::BuiltIn built_in{get_decoration(variable.self, ::spv::DecorationBuiltIn)};
    return built_in == VertexId || built_in == InstanceId || built_in == BaseVertex ||
           built_in == BaseInstance || built_in == DrawIndex ||
           !can_express(Target::OpenGlGlsl, spv::OperandKind::BuiltIn, raw(built_in));
  }

  void leave_built_in_as_declared(u32 id, const SPIRType& type) {
    if (!is_own()) return;
    unset_decoration(id, ::spv::DecorationOffset);
    for (u32 i = 0; i < type.member_types.size(); ++i)
      unset_member_decoration(type.self, i, ::spv::DecorationOffset);
  }

  // SPIRV-Cross writes the format string of debugPrintfEXT without escaping it.
  void escape_strings() {
    ir.for_each_typed_id<SPIRString>([](u32, SPIRString& text) {
      replace_all(text.str, "\\", "\\\\");
      replace_all(text.str, "\"", "\\\"");
      replace_all(text.str, "\n", "\\n");
      replace_all(text.str, "\r", "\\r");
    });
  }

  // SPIRV-Cross may refer to the specialization constants of the workgroup size, but never declares
  // them. So they are written as components of gl_WorkGroupSize.
  void name_workgroup_sizes() {
    SpecializationConstant sizes[3];
    get_work_group_size_specialization_constants(sizes[0], sizes[1], sizes[2]);
    for (size_t axis = 0; axis < std::size(sizes); ++axis) {
      if (sizes[axis].id == ID(0)) continue;
      const bool is_signed = expression_type(sizes[axis].id).basetype == SPIRType::Int;
      const std::string size = formatted("gl_WorkGroupSize.{}", "xyz"[axis]);
      workgroup_sizes_[sizes[axis].id] = is_signed ? formatted("int({})", size) : size;
    }
  }

  // SPIRV-Cross would declare a buffer reference type for each pointer to a part of a referenced
  // block. To prevent that, these pointer types get the StorageBuffer class while it writes the
  // declarations.
  void find_pointers_into_references() {
    for (const spirv::Instruction& inst : module_.instructions()) {
      if (inst.op == Op::TypePointer && inst[0] == raw(spv::StorageClass::PhysicalStorageBuffer) &&
          !has_decoration(inst[1], ::spv::DecorationBlock))
        inner_pointers_.insert(inst.result);
      if (inst.op != Op::AccessChain) inner_pointers_.erase(inst.type);
    }
  }

  void set_storage_of_inner_pointers(::spv::StorageClass storage) {
    for (const u32 id : inner_pointers_) get<SPIRType>(id).storage = storage;
  }

  // SPIRV-Cross has written all declarations by the time it first calls this, so the pointer types
  // get their real storage class back.
  void emit_function_prototype(SPIRFunction& function, const Bitset& return_flags) override {
    set_storage_of_inner_pointers(::spv::StorageClassPhysicalStorageBuffer);
    CompilerGLSL::emit_function_prototype(function, return_flags);
  }

  void replace_illegal_names() override {
    CompilerGLSL::replace_illegal_names();
    for (const auto& [id, meta] : kept_) {
      ir.meta[id].decoration.alias = meta.decoration.alias;
      for (size_t i = 0; i < meta.members.size(); ++i)
        ir.meta[id].members[i].alias = meta.members[i].alias;
    }
  }

  std::string to_name(u32 id, bool allow_alias) const override {
    if (anonymous_.contains(id)) return std::string(kNoInstance);
    if (const auto size = workgroup_sizes_.find(id); size != workgroup_sizes_.end())
      return size->second;
    const auto kept = kept_.find(id);
    if (kept != kept_.end() && !kept->second.decoration.alias.empty())
      return kept->second.decoration.alias;
    std::string name = CompilerGLSL::to_name(id, allow_alias);
    while (name.starts_with('_') && names_.contains(name)) name += 't';
    return name;
  }

  void emit_header() override {
    resource_names.insert(names_.begin(), names_.end());
    set_storage_of_inner_pointers(::spv::StorageClassStorageBuffer);
    // If the GLSL version lacks `precise`, glsl_header.cpp has enabled an extension for it.
    backend.support_precise_qualifier = backend.support_precise_qualifier || additions_.has_precise;
    const Options::FragmentOptions usual = options.fragment;
    if (is_own()) options.fragment = {Options::DontCare, Options::DontCare};
    CompilerGLSL::emit_header();
    options.fragment = usual;
    for (const std::string& line : additions_.declarations) statement(line);
    if (!is_own()) return;
    position_invariant = false;
    clip_distance_count = cull_distance_count = 0;
    statement(std::string(kDeclarationsMark));
  }

  void emit_uniform(const SPIRVariable& variable) override {
    if (!is_own()) CompilerGLSL::emit_uniform(variable);
  }

  // SPIRV-Cross writes no `volatile`, and `coherent` only if the whole block has it.
  void emit_buffer_block(const SPIRVariable& variable) override {
    block_is_volatile_ = has_decoration(variable.self, ::spv::DecorationVolatile);
    CompilerGLSL::emit_buffer_block(variable);
    block_is_volatile_ = false;
  }

  void emit_struct_member(const SPIRType& type, u32 member_type, u32 index,
                          const std::string& qualifier, u32 base_offset) override {
    std::string qualifiers = qualifier;
    if (has_decoration(type.self, ::spv::DecorationBlock) ||
        has_decoration(type.self, ::spv::DecorationBufferBlock)) {
      if (has_member_decoration(type.self, index, ::spv::DecorationCoherent) &&
          !ir.get_buffer_block_type_flags(type).get(::spv::DecorationCoherent))
        qualifiers += "coherent ";
      if (block_is_volatile_ || has_member_decoration(type.self, index, ::spv::DecorationVolatile))
        qualifiers += "volatile ";
    }
    CompilerGLSL::emit_struct_member(type, member_type, index, qualifiers, base_offset);
  }

  std::string to_qualifiers_glsl(u32 id) override {
    const bool is_volatile = has_decoration(id, ::spv::DecorationVolatile) &&
                             !has_decoration(id, ::spv::DecorationBuiltIn);
    return (is_volatile ? "volatile " : "") + CompilerGLSL::to_qualifiers_glsl(id);
  }

  // A pervertexEXT input is not interpolated, and GLSL forbids `flat` on it.
  std::string to_interpolation_qualifiers(const Bitset& given) override {
    Bitset flags = given;
    if (flags.get(::spv::DecorationPerVertexKHR)) flags.clear(::spv::DecorationFlat);
    return CompilerGLSL::to_interpolation_qualifiers(flags);
  }

  using CompilerGLSL::variable_decl;
  std::string variable_decl(const SPIRVariable& variable) override {
    const bool is_zeroed =
        variable.storage == ::spv::StorageClassWorkgroup && variable.initializer != 0;
    return CompilerGLSL::variable_decl(variable) + (is_zeroed ? " = {}" : "");
  }

  std::string builtin_to_glsl(::spv::BuiltIn built_in, ::spv::StorageClass storage) override {
    const auto has = [&](std::string_view extension) {
      return std::ranges::any_of(wanted_.directives, [&](const std::string& line) {
        return line.find(extension) != std::string::npos;
      });
    };
    if (built_in == ::spv::BuiltInFragDepth && is_legacy_es()) {
      if (!has("GL_EXT_frag_depth")) require_extension_internal("GL_EXT_frag_depth");
      return "gl_FragDepthEXT";
    }
    if (built_in == ::spv::BuiltInPatchVertices) return "gl_PatchVerticesIn";
    if (built_in == ::spv::BuiltInRayGeometryIndexKHR) return "gl_GeometryIndexEXT";
    // These are core in GLSL 460, but SPIRV-Cross would test for the extension and fall back on
    // uniforms without it.
    if (!options.es && options.version >= 460) {
      if (built_in == ::spv::BuiltInBaseVertex) return "gl_BaseVertex";
      if (built_in == ::spv::BuiltInBaseInstance) return "gl_BaseInstance";
    }
    return CompilerGLSL::builtin_to_glsl(built_in, storage);
  }

  // A uniform is often called `texture`, which hides the function of that name. The legacy
  // function, such as texture2D, is called instead.
  std::string to_function_name(const TextureFunctionNameArguments& arguments) override {
    const std::string name = CompilerGLSL::to_function_name(arguments);
    return names_.contains(name) ? legacy_tex_op(name, *arguments.base.imgtype, arguments.base.img)
                                 : name;
  }

  std::string own_declarations() const {
    std::string text = wanted_.declarations;
    if (options.es)
      text += formatted("precision {0} float;\nprecision {0} int;\n",
                        uses_highp() ? "highp" : "mediump");
    if (wanted_.states_version || !options.es) return text;
    std::string guarded = "#ifndef GL_ES\n#define lowp\n#define mediump\n#define highp\n#endif\n";
    for (size_t at = 0, end = 0; (end = text.find('\n', at)) != std::string::npos; at = end + 1) {
      const std::string line = text.substr(at, end + 1 - at);
      guarded += line.starts_with("precision ") ? "#ifdef GL_ES\n" + line + "#endif\n" : line;
    }
    return guarded;
  }

  // Some GPUs for ES 100 have no highp in fragment shaders.
  bool uses_highp() const {
    return wanted_.has_highp || !is_legacy_es() ||
           get_execution_model() != ::spv::ExecutionModelFragment;
  }

  // Replaces the placeholders, and makes the corrections that SPIRV-Cross has no hook for.
  std::string finish(std::string text) const {
    if (wanted_.compatibility) text.insert(text.find('\n'), " compatibility");
    if (!wanted_.states_version) text.erase(0, text.find('\n') + 1);
    const size_t mark = is_own() ? text.find(formatted("\n{}\n", kDeclarationsMark)) + 1 : 0;
    // The replacements skip the directives, since a pragma may hold any text.
    size_t start = mark;
    for (const std::string& line : wanted_.directives)
      start = std::max(start, text.rfind(line + '\n') + line.size());
    std::string code = with_short_numbers(text.substr(start));
    text.resize(start);
    replace_all(code, formatted("{}.", kNoInstance), "");
    replace_all(code, formatted(" {};", kNoInstance), ";");
    if (!additions_.main_attributes.empty())
      replace_all(code, "\nvoid main()\n",
                  formatted("\nvoid main() {}\n", additions_.main_attributes));
    if (!uses_highp()) replace_all(code, "precision highp ", "precision mediump ");
    if (is_own()) code.replace(0, kDeclarationsMark.size(), own_declarations());
    return text + code;
  }

  static constexpr std::string_view kDeclarationsMark = "@declarations";

  const HeaderAdditions additions_;
  bool block_is_volatile_ = false;
  std::map<u32, Meta> kept_;                    // the variables and structs whose names must stay
  std::map<u32, std::string> workgroup_sizes_;  // by specialization constant
  std::set<u32> inner_pointers_;
  std::set<u32> anonymous_;      // the blocks with no instance name
  std::set<std::string> names_;  // the interface's names, which are taken at global scope
};

}  // namespace

std::string write_glsl(const Module& module, const GlslOptions& options) {
  const ModuleIndex index(module.words, module.entry);
  check_expressible(index, options.target);
  return run_writer<GlslWriter>(module.words, index, options);
}

}  // namespace shale::cross
