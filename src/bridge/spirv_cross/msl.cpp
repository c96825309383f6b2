// Writes MSL with SPIRV-Cross, and works around that library's errors.
#include <spirv_cross/spirv_msl.hpp>

#include "bridge/spirv_cross/compiling.h"

namespace shale::cross {
namespace {

using namespace spirv_cross;

class MslWriter final : public WithTemporaries<CompilerMSL> {
 public:
  MslWriter(std::vector<u32> words, const ModuleIndex& module, u32 version)
      : WithTemporaries(std::move(words), module), module_(module) {
    msl_options.set_msl_version(version / 10, version % 10);
  }

  std::string write() {
    rename_reserved(ir, Target::Msl);
    raise_memory_qualifiers(module_);
    take_slots();
    std::string text = with_short_numbers(compile());
    if (get_execution_model() == ::spv::ExecutionModelVertex && stage_out_var_id != 0 &&
        get_is_rasterization_disabled())
      throw Refusal{
          "a vertex shader with outputs needs MSL 2.1 to write buffers, and 2.2 to write images"};
    // SPIRV-Cross puts a stray comma before an acceleration structure that is the first parameter.
    replace_all(text, "(, ", "(");
    return text;
  }

 private:
  // Gives SPIRV-Cross the Metal slots, which legalize/source stored in the Binding and
  // DescriptorSet decorations.
  void take_slots() {
    ir.for_each_typed_id<SPIRVariable>([&](u32 id, const SPIRVariable&) {
      if (!has_decoration(id, ::spv::DecorationBinding)) return;
      set_extended_decoration(id, SPIRVCrossDecorationResourceIndexPrimary,
                              get_decoration(id, ::spv::DecorationBinding));
      set_extended_decoration(id, SPIRVCrossDecorationResourceIndexSecondary,
                              get_decoration(id, ::spv::DecorationDescriptorSet));
    });
  }

  // SPIRV-Cross keeps a product precise only if both factors have the same type.
  void emit_instruction(const Instruction& instruction) override {
    const u32* operands = stream(instruction);
    if (instruction.op != ::spv::OpVectorTimesScalar ||
        !has_decoration(operands[1], ::spv::DecorationNoContraction))
      return CompilerMSL::emit_instruction(instruction);
    add_spv_func_and_recompile(SPVFuncImplFMul);
    emit_op(operands[0], operands[1],
            formatted("spvFMul({}, {}({}))", to_unpacked_expression(operands[2]),
                      type_to_glsl(get_type(operands[0])), to_unpacked_expression(operands[3])),
            false);
  }

  const ModuleIndex& module_;
};

}  // namespace

std::string write_msl(const Module& module, u32 version) {
  constexpr u32 kUsualVersion = 21;
  const ModuleIndex index(module.words, module.entry);
  check_expressible(index, Target::Msl);
  return run_writer<MslWriter>(module.words, index, version != 0 ? version : kUsualVersion);
}

}  // namespace shale::cross
