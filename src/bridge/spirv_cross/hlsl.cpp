// Writes HLSL with SPIRV-Cross, and works around that library's errors.
#include <spirv_cross/spirv_hlsl.hpp>

#include "bridge/spirv_cross/compiling.h"

namespace shale::cross {
namespace {

using namespace spirv_cross;

class HlslWriter final : public WithTemporaries<CompilerHLSL> {
 public:
  HlslWriter(std::vector<u32> words, const ModuleIndex& module, const HlslOptions& wanted)
      : WithTemporaries(std::move(words), module), module_(module), wanted_(wanted) {}

  std::string write() {
    CompilerHLSL::Options chosen = get_hlsl_options();
    chosen.enable_16bit_types = has_numbers_of_width(16);
    chosen.shader_model = shader_model(chosen.enable_16bit_types);
    chosen.point_size_compat = true;
    chosen.support_nonzero_base_vertex_base_instance = needs_bases();
    set_hlsl_options(chosen);
    rename_reserved(ir, Target::Hlsl);
    raise_memory_qualifiers(module_);
    make_coherent_buffers_writable();
    remap_num_workgroups_builtin();
    // If the text were compiled without 16-bit types, `half` would silently have 32 bits.
    if (chosen.enable_16bit_types)
      add_header_line(
          formatted("#ifndef __HLSL_ENABLE_16_BIT\n#error This shader needs {}.\n#endif",
                    wanted_.flag_for_16_bit_types));
    std::string text = compile();
    if (wanted_.position_has_raw_w)
      replace_all(text, "    gl_FragCoord.w = 1.0 / gl_FragCoord.w;\n", "");
    // SPIRV-Cross adds both bases or neither.
    if (!wanted_.adds_base_vertex)
      replace_all(text, "gl_VertexIndex) + SPIRV_Cross_BaseVertex;", "gl_VertexIndex);");
    if (!wanted_.adds_base_instance)
      replace_all(text, "gl_InstanceIndex) + SPIRV_Cross_BaseInstance;", "gl_InstanceIndex);");
    // SPIRV-Cross gives doubles no suffix in HLSL, so they look like floats and would be shortened
    // to float precision.
    return module_.has(spv::Capability::Float64) ? text : with_short_numbers(text);
  }

 private:
  // With SPIRV-Cross's suffix, a 16-bit constant would widen its expression to 32 bits.
  std::string constant_expression_vector(const SPIRConstant& constant, u32 column) override {
    backend.uint16_t_literal_suffix = "";
    return CompilerGLSL::constant_expression_vector(constant, column);
  }

  bool needs_bases() {
    update_active_builtins();
    const auto reads = [&](::spv::BuiltIn input) {
      return has_active_builtin(input, ::spv::StorageClassInput);
    };
    return (wanted_.adds_base_vertex &&
            (reads(::spv::BuiltInVertexIndex) || reads(::spv::BuiltInVertexId))) ||
           (wanted_.adds_base_instance && reads(::spv::BuiltInInstanceIndex));
  }

  bool has_numbers_of_width(u32 width) const {
    return std::ranges::any_of(module_.instructions(), [&](const spirv::Instruction& inst) {
      return (inst.op == Op::TypeFloat || inst.op == Op::TypeInt) && inst[0] == width;
    });
  }

  u32 shader_model(bool has_16_bits) const {
    constexpr u32 kUsualModel = 50, kFirstWithSpaces = 51, kFirstWith16Bits = 62;
    const bool has_spaces = std::ranges::any_of(get_active_interface_variables(), [&](u32 id) {
      return get_decoration(id, ::spv::DecorationDescriptorSet) != 0;
    });
    if (wanted_.model == 0)
      return has_16_bits ? kFirstWith16Bits : has_spaces ? kFirstWithSpaces : kUsualModel;
    if (has_16_bits && wanted_.model < kFirstWith16Bits)
      throw Refusal{"16-bit types need Shader Model 6.2"};
    if (has_spaces && wanted_.model < kFirstWithSpaces)
      throw Refusal{"descriptor sets become register spaces, which need Shader Model 5.1"};
    return wanted_.model;
  }

  // Only a writable buffer can be globallycoherent.
  void make_coherent_buffers_writable() {
    ir.for_each_typed_id<SPIRVariable>([&](u32 id, const SPIRVariable& variable) {
      if (!has_decoration(id, ::spv::DecorationCoherent)) return;
      const SPIRType& type = get_type(variable.basetype);
      unset_decoration(id, ::spv::DecorationNonWritable);
      for (u32 i = 0; i < type.member_types.size(); ++i)
        unset_member_decoration(type.self, i, ::spv::DecorationNonWritable);
    });
  }

  const ModuleIndex& module_;
  const HlslOptions& wanted_;
};

}  // namespace

std::string write_hlsl(const Module& module, const HlslOptions& options) {
  const ModuleIndex index(module.words, module.entry);
  check_expressible(index, Target::Hlsl);
  return run_writer<HlslWriter>(module.words, index, options);
}

}  // namespace shale::cross
