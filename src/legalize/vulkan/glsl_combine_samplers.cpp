#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "ir/copier.h"
#include "ir/interface.h"
#include "ir/properties.h"
#include "legalize/vulkan/glsl_rewrites.h"

namespace shale::legalize::vulkan {
namespace {

// Gives the type of a texture, or an array of textures, with combined image samplers in place of
// the textures. Gives None for any other type.
ir::TypeId as_combined_samplers(ir::Module& module, ir::TypeId id) {
  const ir::Type type = module.types[id];
  if (type.is(ir::TypeKind::Image))
    return type.image().storage ? ir::TypeId::None : module.types.sampled_image(id);
  const ir::TypeId element =
      type.is_array() ? as_combined_samplers(module, type.element) : ir::TypeId::None;
  if (element == ir::TypeId::None) return element;
  return type.is(ir::TypeKind::Array) ? module.array_type(element, type.length())
                                      : module.types.runtime_array(element);
}

class SamplerCombiner {
 public:
  // `combined` gives, by the index of a texture variable, the variable that replaces it.
  SamplerCombiner(ir::Module& module, const ir::Function& source, ir::Function& result,
                  std::span<const ir::Value> combined)
      : module_(module),
        source_(source),
        combined_(combined),
        builder_(module, result, ir::Builder::Mode::AsWritten),
        copier_(builder_, source),
        is_needed_(source.size()),
        loaded_(source.size()) {
    copier_.replace_globals(combined);
  }

  void rewrite() {
    find_needed();
    for (u32 at = 0; at < source_.size();) {
      const ir::Inst& inst = source_.insts[at];
      builder_.set_loc(inst.loc);
      if (inst.op == Op::Load && is_texture(root_of(source_, inst[0]))) {
        loaded_[at] = builder_.load(copier_[inst[0]], inst.flags);
        if (is_needed_[at]) copier_.bind(at, image_of(loaded_[at], inst.flags));
      } else if (is_combined(inst)) {
        // A shadow sampler's type is not needed: the sampling operation decides on comparison.
        const ir::Value loaded = loaded_[without_copies(inst[0]).index()];
        const bool is_marked =
            inst[0] != without_copies(inst[0]) || inst.has(ir::flag::kNonUniform);
        copier_.bind(at, is_marked ? builder_.mark_nonuniform(loaded) : loaded);
      } else if (inst.op == Op::Image) {
        copier_.bind(at, image_of(copier_[inst[0]], inst.flags));
      } else if (inst.op == Op::CopyObject && is_needed_[at] && gives_handle(inst)) {
        const ir::Value value = copier_[inst[0]];
        copier_.bind(at, builder_.emit(inst.op, builder_.type_of(value), {value}, inst.flags));
      } else if (is_needed_[at] || !gives_handle(inst)) {
        at = copier_.copy(at);
        continue;
      }
      ++at;
    }
  }

 private:
  bool is_texture(ir::Value variable) const {
    return variable.is_global() && variable.index() < combined_.size() &&
           combined_[variable.index()];
  }
  // `nonuniformEXT(t)` is a marked copy of the texture.
  ir::Value without_copies(ir::Value value) const {
    while (value.is_local() && source_[value].op == Op::CopyObject) value = source_[value][0];
    return value;
  }
  // Whether `inst` pairs a sampler with a texture that is now a combined image sampler.
  bool is_combined(const ir::Inst& inst) const {
    if (inst.op != Op::SampledImage) return false;
    const ir::Value image = without_copies(inst[0]);
    return image.is_local() && source_[image].op == Op::Load &&
           is_texture(root_of(source_, source_[image][0]));
  }
  // Whether `inst` only fetches a texture or a sampler, and so can be dropped if its result is
  // unused.
  bool gives_handle(const ir::Inst& inst) const {
    if (inst.op == Op::AccessChain)
      return module_.types[module_.types[inst.type].element].is(ir::TypeKind::Sampler);
    return (inst.op == Op::Load || inst.op == Op::CopyObject) &&
           module_.types[inst.type].has(ir::holds::kDescriptor);
  }

  // Marks the instructions whose results are still used once the SampledImage instructions are
  // gone.
  void find_needed() {
    for (u32 at = source_.size(); at-- != 0;) {
      const ir::Inst& inst = source_.insts[at];
      if (is_combined(inst) || (gives_handle(inst) && !is_needed_[at])) continue;
      for (const ir::Value operand : inst.operands()) {
        if (operand.is_local()) is_needed_[operand.index()] = true;
      }
    }
  }

  ir::Value image_of(ir::Value sampled_image, u16 flags) {
    return builder_.emit(Op::Image, module_.types[builder_.type_of(sampled_image)].element,
                         {sampled_image}, flags);
  }

  ir::Module& module_;
  const ir::Function& source_;
  std::span<const ir::Value> combined_;
  ir::Builder builder_;
  ir::Copier copier_;
  std::vector<bool> is_needed_;    // by instruction
  std::vector<ir::Value> loaded_;  // by the Load of a texture: the combined image sampler
};

}  // namespace

void combine_glsl_samplers(ir::Module& module) {
  std::vector<ir::Value> combined(module.global_count());
  for (ir::Resource& resource : module.interface->resources) {
    const ir::Type pointer = module.types[module[resource.variable].type];
    const ir::TypeId type = as_combined_samplers(module, pointer.element);
    if (type == ir::TypeId::None) continue;
    ir::Declaration& variable =
        module.add_variable(module.types.pointer(pointer.storage(), type), "");
    const ir::Value value = variable.value;
    variable = module.declaration_of(resource.variable);
    variable.value = value;
    combined[resource.variable.index()] = value;
    resource.variable = value;
    resource.vk.is_combined_image_sampler = true;
  }

  FlatMap<bool> is_still_used;  // by the index of a global
  for (ir::Function& function : module.functions) {
    if (function.must_inline) continue;
    ir::Function result = function.blank();
    SamplerCombiner(module, function, result, combined).rewrite();
    function = std::move(result);
    for (const ir::Inst& inst : function.insts) {
      if (inst.count != 0 && inst[0].is_global()) is_still_used[inst[0].index()] = true;
    }
  }
  for (ir::Resource& resource : module.interface->resources) {
    if (resource.kind == ir::ResourceKind::Sampler ||
        resource.kind == ir::ResourceKind::ComparisonSampler)
      resource.is_reached = is_still_used.find(resource.variable.index()) != nullptr;
  }
}

}  // namespace shale::legalize::vulkan
