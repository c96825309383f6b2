#include "front/glsl/interface.h"

namespace shale::glsl {
namespace {

ResourceKind kind_of(const Context& context, const Variable& variable) {
  if (variable.is_block)
    return variable.qualifiers.storage == Storage::Buffer ? ResourceKind::StorageBuffer
                                                          : ResourceKind::UniformBuffer;
  const Type type = context.types[context.types.without_arrays(variable.type)];
  if (type.is(TypeKind::Sampler)) return ResourceKind::Sampler;
  const bool is_image =
      type.is(TypeKind::Image) && type.image().storage && type.image().dim != spv::Dim::SubpassData;
  return is_image ? ResourceKind::Image : ResourceKind::Texture;
}

}  // namespace

// As glslc does, numbers the resources that are used, in the order of their declarations. One that
// is unused and has no binding is left out, or numbered after those if it must be kept.
void assign_bindings(Context& context) {
  const Options& options = context.options;
  ir::Module& module = context.module;
  FlatMap<bool> taken;
  FlatMap<u32> next_free;  // by set and base
  enum Round : u8 { kGiven, kUsed, kUnused };
  for (const Round round : {kGiven, kUsed, kUnused}) {
    for (const Variable* variable : context.globals) {
      const LayoutSet& layout = *variable->qualifiers.layout;
      const bool is_resource = variable->qualifiers.storage == Storage::Uniform ||
                               variable->qualifiers.storage == Storage::Buffer;
      if (!is_resource || layout.has(Key::DescriptorHeap) ||
          round != (layout.has(Key::Binding) ? kGiven
                    : variable->used         ? kUsed
                                             : kUnused))
        continue;
      ir::Declaration& declaration = module.declaration_of(variable->value);
      const bool is_unbound = layout.has(Key::PushConstant) || layout.has(Key::ShaderRecord);
      declaration.keep = options.keep_unused_bindings ||
                         (!options.for_optimizer && (round != kUnused || is_unbound));
      if (options.combine_samplers && !variable->used &&
          kind_of(context, *variable) == ResourceKind::Sampler)
        declaration.keep = false;
      if (is_unbound) continue;

      const u32 set = layout.get(Key::Set, 0),
                base = options.binding_bases[raw(context.language.stage)]
                                            [raw(kind_of(context, *variable))];
      u32 binding = base + layout.get(Key::Binding, next_free[pair_key(set, base)]);
      if (round != kGiven) {
        while (taken[pair_key(set, binding)]) ++binding;
        next_free[pair_key(set, base)] = binding - base;
      }
      taken[pair_key(set, binding)] = true;
      declaration.binding_assigned = round != kGiven;
      declaration.decorations.push_back(module.decoration(spv::Decoration::DescriptorSet, set));
      declaration.decorations.push_back(module.decoration(spv::Decoration::Binding, binding));
    }
  }
}

}  // namespace shale::glsl
