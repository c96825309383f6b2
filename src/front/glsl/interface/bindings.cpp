#include "front/glsl/check/declarations.h"
#include "front/glsl/interface/interface.h"
#include "front/glsl/interface/linkage.h"

namespace shale::glsl {
namespace {

using target::BindingClass;

BindingClass class_of(const Context& context, const Variable& variable) {
  if (variable.is_block)
    return variable.qualifiers.storage == Storage::Buffer ? BindingClass::StorageBuffer
                                                          : BindingClass::UniformBuffer;
  const Type type = context.types[context.types.without_arrays(variable.type)];
  switch (type.kind) {
    case TypeKind::Sampler: return BindingClass::Sampler;
    case TypeKind::SampledImage: return BindingClass::CombinedSampler;
    case TypeKind::AccelerationStructure: return BindingClass::AccelerationStructure;
    case TypeKind::Image:
      return type.image().storage && type.image().dim != spv::Dim::SubpassData
                 ? BindingClass::Image
                 : BindingClass::Texture;
    default: return BindingClass::Other;
  }
}

// As glslc does, numbers the resources that are used, in the order of their declarations. One that
// is unused and has no binding is left out, or numbered after those if it must be kept.
class BindingAssigner {
 public:
  explicit BindingAssigner(Context& context)
      : context_(context),
        options_(context.options),
        module_(context.module),
        is_from_opengl_(context.language.is_opengl() || context.has_opengl_uniforms) {}

  void assign() {
    std::vector<const Variable*> open;
    for (Variable* variable : context_.globals) {
      if (variable->whole != nullptr) variable->used = variable->whole->used;
      if (variable->holder != nullptr && variable->used) variable->holder->used = true;
    }
    const Variable* default_block = nullptr;  // once it has its place
    for (const Variable* variable : context_.globals) {
      const Storage storage = variable->qualifiers.storage;
      if (options_.binds_default_block_in_order && default_block == nullptr &&
          variable->holder != nullptr && variable->holder->qualifiers.storage == Storage::Uniform)
        open.push_back(default_block = variable->holder);
      if (variable == default_block) continue;
      if ((storage == Storage::Uniform || storage == Storage::Buffer) &&
          is_resource(context_, *variable) && !variable->is_split &&
          !variable->qualifiers.layout->has(Key::DescriptorHeap))
        open.push_back(variable);
    }
    std::erase_if(open, [&](const Variable* variable) { return take_given(*variable); });
    if (options_.linkage && is_from_opengl_) {
      std::erase_if(open,
                    [&](const Variable* variable) { return follow_earlier_stage(*variable); });
      for (const Linked& earlier : options_.linkage->resources)
        taken_[pair_key(0, earlier.place)] |= kOtherStage;
    }
    for (const bool used : {true, false}) {
      for (const Variable* variable : open) {
        if (variable->used == used) take_free(*variable);
      }
    }
  }

 private:
  static constexpr u32 kCounters = 2 << raw(BindingClass::Other), kOtherStage = kCounters << 1;

  u32 base_of(const Variable& variable) const {
    return options_.bases.of(class_of(context_, variable),
                             (variable.qualifiers.memory & ir::memory::kReadOnly) == 0,
                             context_.language.stage, set_of(variable));
  }
  u32 set_of(const Variable& variable) const {
    return variable.qualifiers.layout->get(Key::Set, options_.default_set);
  }
  // OpenGL numbers each kind on its own.
  u32 space_of(const Variable& variable) const {
    if (variable.qualifiers.layout->has(Key::Offset)) return kCounters;
    const BindingClass kind = class_of(context_, variable);
    return 1U << raw(kind >= BindingClass::CombinedSampler ? BindingClass::Texture : kind);
  }
  // In OpenGL each element of an array has a binding.
  u32 count_of(const Variable& variable) const {
    u32 count = 1;
    for (Type type = context_.types[variable.type];
         options_.target == Target::OpenGl && type.is(TypeKind::Array);
         type = context_.types[type.element])
      count = static_cast<u32>(std::min<u64>(u64{count} * type.count, 1 << 16));
    return count;
  }

  bool take_given(const Variable& variable) {
    const LayoutSet& layout = *variable.qualifiers.layout;
    const bool is_unbound = layout.has(Key::PushConstant) || layout.has(Key::ShaderRecord);
    if (is_unbound)
      module_.declaration_of(variable.value).keep =
          options_.keep_unused_bindings || !options_.for_optimizer;
    if (!layout.has(Key::Binding)) return is_unbound;
    const u32 binding = base_of(variable) + layout[Key::Binding];
    const bool clashes = (taken_[pair_key(set_of(variable), binding)] & ~space_of(variable)) != 0;
    if (clashes && is_from_opengl_ && options_.target == Target::Vulkan) return false;
    take(variable, binding, false);
    return true;
  }

  bool follow_earlier_stage(const Variable& variable) {
    const Linked* known = find_alike(context_, &Linkage::resources, variable);
    if (known == nullptr || taken_[pair_key(0, known->place)] != 0) return false;
    take(variable, known->place, true);
    return true;
  }

  void take_free(const Variable& variable) {
    const LayoutSet& layout = *variable.qualifiers.layout;
    const u32 set = set_of(variable), base = base_of(variable);
    u32 binding = base + next_free_[pair_key(set, base)];
    for (u32 at = binding; at < binding + count_of(variable); ++at) {
      if (taken_[pair_key(set, at)] != 0) binding = at + 1;
    }
    next_free_[pair_key(set, base)] = binding - base;
    if (layout.has(Key::Binding) && variable.used)
      context_.diagnostics.warning(
          variable.loc,
          "in Vulkan all kinds of resources share one range of bindings, so binding {} becomes {}",
          layout[Key::Binding], binding);
    take(variable, binding, true);
  }

  void take(const Variable& variable, u32 binding, bool is_assigned) {
    const u32 set = set_of(variable);
    for (u32 i = 0; i < count_of(variable); ++i)
      taken_[pair_key(set, binding + i)] |= space_of(variable);
    link_resource(context_, variable, binding);
    ir::Declaration& declaration = module_.declaration_of(variable.value);
    const bool is_dropped = options_.combine_samplers && !variable.used &&
                            class_of(context_, variable) == BindingClass::Sampler;
    declaration.keep =
        !is_dropped && (options_.keep_unused_bindings ||
                        (!options_.for_optimizer && (!is_assigned || variable.used)));
    declaration.binding_assigned = is_assigned;
    if (options_.target == Target::Vulkan || context_.language.is(realm::kVulkan))
      declaration.decorations.push_back(module_.decoration(spv::Decoration::DescriptorSet, set));
    declaration.decorations.push_back(module_.decoration(spv::Decoration::Binding, binding));
  }

  Context& context_;
  const Options& options_;
  ir::Module& module_;
  bool is_from_opengl_;
  FlatMap<u32> taken_;      // by set and binding: a bit for each space
  FlatMap<u32> next_free_;  // by set and base
};

}  // namespace

void assign_bindings(Context& context) { BindingAssigner(context).assign(); }

}  // namespace shale::glsl
