// Qualcomm's image processing instructions require a decoration on the variable that each of their
// textures and samplers is loaded from.
#include "write/spirv/instruction_writer.h"

namespace shale::spirv {

void InstructionWriter::decorate_processed_images(const ir::Inst& inst) {
  using spv::Decoration;
  enum Part : u8 { kTexture, kSampler };
  const auto decorate = [&](ir::Value handle, Part part, Decoration decoration) {
    while (function_[handle].op == Op::SampledImage || function_[handle].op == Op::CopyObject)
      handle = function_[handle][function_[handle].op == Op::SampledImage ? part : 0];
    if (function_[handle].op != Op::Load) return;
    // Drivers look at the variable, and the validator at the pointer.
    const ir::Value pointer = function_[handle][0], root = root_of(pointer);
    if (root.is_global() && !module_.declaration_of(root).has(decoration))
      declarations_.decorate_once(word(root), decoration);
    if (pointer != root) declarations_.decorate_once(word(pointer), decoration);
  };
  if (inst.op == Op::ImageSampleWeightedQCOM)
    return decorate(inst[2], kTexture, Decoration::WeightTextureQCOM);
  for (const ir::Value handle : {inst[0], inst[2]}) {
    decorate(handle, kTexture, Decoration::BlockMatchTextureQCOM);
    if (inst.op == Op::ImageBlockMatchWindowSADQCOM || inst.op == Op::ImageBlockMatchWindowSSDQCOM)
      decorate(handle, kSampler, Decoration::BlockMatchSamplerQCOM);
  }
}

}  // namespace shale::spirv
