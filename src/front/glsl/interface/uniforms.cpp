// Declares OpenGL's uniforms outside of blocks ("loose uniforms") in a form that the target has.
//
// For Vulkan they go into one block, and atomic counters into storage buffers. For OpenGL each
// keeps its own variable and gets a location. SPIR-V has no samplers in structs, so
// `uniform struct { sampler2D map; vec4 tint; } m[2];` is split into `sampler2D m.map[2]` and `vec4
// m.tint[2]`.
#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "front/glsl/check/declarations.h"
#include "front/glsl/interface/interface.h"

namespace shale::glsl {
namespace {

using spv::Decoration;
using spv::StorageClass;
namespace holds = ir::holds;

constexpr u32 kUniformLocationLimit = 1 << 16;

class LooseUniforms {
 public:
  LooseUniforms(TypeTable& types, ShaderInterface& shader, Linker& linker)
      : types_(types), shader_(shader), linker_(linker), target_(types.env.options.target) {}

  std::vector<SplitUniform> declare() {
    std::vector<Variable*> given;
    for (Variable* global : shader_.globals()) {
      if (global->qualifiers.storage != Storage::Uniform || global->is_block) continue;
      const Type type = types_[global->type];
      if (type.is(TypeKind::RuntimeArray) && !global->implicit.indexed_at_run_time &&
          !global->qualifiers.layout->has(Key::DescriptorHeap))
        global->type = module_.array_type(type.element, global->implicit.length);
      given.push_back(global);
    }
    if (env_.is_opengl() || target_ == Target::OpenGl) claim_given_locations(given);
    for (Variable* uniform : given) {
      if (!is_resource(types_, *uniform)) data_.push_back(uniform);
      if (has_opaque_location(*uniform)) opaque_.push_back({uniform, size32(data_)});
      if (must_split(uniform->type)) split(*uniform, given);
    }
    target_ == Target::Vulkan ? gather_in_block() : declare_with_locations();
    std::vector<SplitUniform> result;
    result.reserve(splits_.size());
    for (const auto& [whole, leaves] : splits_) {
      auto next = leaves.begin();
      result.push_back({whole->value, describe(whole->type, next)});
    }
    return result;
  }

 private:
  struct Leaf {
    Variable* variable;
    u32 first_element = 0;
  };
  struct Split {
    Variable* whole;
    std::vector<Leaf> leaves;
  };
  struct Opaque {
    Variable* variable;
    u32 data_before;  // how many entries of `data_` are declared before it
  };

  Type element_of(TypeId type) const { return types_[types_.without_arrays(type)]; }
  bool has_members_to_split(TypeId type) const {
    return element_of(type).is(TypeKind::Struct) && types_[type].has(holds::kDescriptor);
  }
  bool must_split(TypeId type) const {
    if (is_counter(element_of(type))) return true;
    if (target_ != Target::Vulkan && target_ != Target::OpenGl) return false;
    return has_members_to_split(type) ||
           (target_ == Target::Vulkan && types_[type].has(holds::kDescriptor) &&
            types_[type].is_array() && types_[types_[type].element].is_array());
  }
  // In OpenGL the application sets the texture unit of a sampler or an image through its location.
  bool has_opaque_location(const Variable& uniform) const {
    const Type element = element_of(uniform.type);
    return target_ == Target::OpenGl &&
           (element.is(TypeKind::SampledImage) || element.is(TypeKind::Image)) &&
           (env_.options.assign_locations || uniform.qualifiers.layout->has(Key::Location));
  }
  std::string_view keep(const std::string& name) { return module_.text_of(module_.string(name)); }

  ir::Declaration& add_declaration(Variable& variable, StorageClass storage, TypeId type,
                                   ir::LayoutId layout = ir::LayoutId::None) {
    ir::Declaration& declaration =
        module_.add_variable(module_.types.pointer(storage, type, layout), variable.name);
    variable.value = declaration.value;
    declaration.loc = variable.loc;
    return declaration;
  }

  void split(Variable& whole, std::span<Variable* const> all) {
    whole.is_split = true;
    add_declaration(whole, StorageClass::UniformConstant, whole.type);
    std::vector<Leaf>& leaves = splits_.emplace_back(Split{&whole, {}}).leaves;
    if (is_counter(element_of(whole.type))) return leaves.push_back(counter_leaf(whole, all));
    add_leaves(whole, std::string(whole.name), whole.type, whole.precision, {}, leaves);
  }

  // Adds a uniform for each leaf of `type`. `outer` holds the sizes of the arrays around it,
  // outermost first.
  void add_leaves(const Variable& whole, const std::string& name, TypeId type, Precision precision,
                  std::vector<u32> outer, std::vector<Leaf>& leaves) {
    const bool is_opaque = types_[type].has(holds::kDescriptor);
    for (; is_opaque && types_[type].is_array(); type = types_[type].element)
      outer.push_back(types_[type].count);
    if (has_members_to_split(type)) {
      for (const Field& field : types_.fields_of(type))
        add_leaves(whole, formatted("{}.{}", name, env_.text(field.name)), field.type,
                   field.qualifiers.precision, outer, leaves);
      return;
    }
    for (; is_opaque && outer.size() > 1; outer.pop_back()) outer[outer.size() - 2] *= outer.back();
    for (; !outer.empty(); outer.pop_back()) type = module_.array_type(type, outer.back());
    Qualifiers qualifiers = whole.qualifiers;
    if (name != whole.name) qualifiers.layout = &kNoLayout;
    Variable* leaf = add_global(env_, shader_, qualifiers, keep(name), type, whole.loc);
    leaf->precision = precision;
    leaf->split_from = &whole;
    leaves.push_back({leaf});
    if (!is_opaque) data_.push_back(leaf);
    if (is_opaque)
      add_declaration(*leaf, StorageClass::UniformConstant, type).memory = qualifiers.memory;
  }

  TypeId as_uints(TypeId type) {
    return types_[type].is_array()
               ? module_.array_type(as_uints(types_[type].element), types_[type].count)
               : ir::kUint;
  }

  Leaf counter_leaf(Variable& counter, std::span<Variable* const> all) {
    const LayoutSet& layout = *counter.qualifiers.layout;
    if (target_ != Target::Vulkan) {
      Variable* leaf =
          add_global(env_, shader_, counter.qualifiers, counter.name, counter.type, counter.loc);
      leaf->split_from = &counter;
      add_declaration(*leaf, StorageClass::AtomicCounter, as_uints(counter.type))
          .decorations.push_back(module_.decoration(Decoration::Offset, layout[Key::Offset]));
      return {leaf};
    }
    Variable*& buffer = counter_buffers_[layout[Key::Binding]];
    if (buffer == nullptr) {
      u32 count = 0;
      for (const Variable* other : all) {
        const LayoutSet& others = *other->qualifiers.layout;
        if (is_counter(element_of(other->type)) && others[Key::Binding] == layout[Key::Binding])
          count = std::max(count, others[Key::Offset] / kCounterBytes + types_[other->type].leaves);
      }
      const TypeId block = module_.types.add_struct(
          keep(formatted("gl_AtomicCounterBlock_{}", layout[Key::Binding])));
      types_.struct_of(block).members = {{"counters", module_.array_type(ir::kUint, count), 0, {}}};
      buffer = &add_block(Storage::Buffer, block, &layout);
      add_declaration(*buffer, StorageClass::StorageBuffer, block,
                      module_.layouts.by_rule(module_.types, block, ir::LayoutRule::Std430, false));
      buffer->member = module_.int32(0);
    }
    counter.enclosing_block = buffer;
    linker_.link_uniform(counter, layout[Key::Offset]);
    return {buffer, layout[Key::Offset] / kCounterBytes};
  }

  Variable& add_block(Storage storage, TypeId block, const LayoutSet* layout) {
    types_.struct_of(block).is_block = true;
    module_.types.complete_struct(block);
    types_.set_fields(block, {});
    Qualifiers qualifiers;
    qualifiers.storage = storage;
    qualifiers.layout = layout;
    Variable& variable = *add_global(env_, shader_, qualifiers, "", block, Loc::None);
    variable.is_block = true;
    return variable;
  }

  UniformPart describe(TypeId type, std::vector<Leaf>::const_iterator& next) const {
    UniformPart part;
    if (has_members_to_split(type)) {
      for (const Field& field : types_.fields_of(types_.without_arrays(type)))
        part.members.push_back(describe(field.type, next));
      return part;
    }
    const Leaf leaf = *next++;
    const bool is_flattened = is_counter(element_of(type)) ? target_ == Target::Vulkan
                                                           : types_[type].has(holds::kDescriptor);
    return {leaf.variable->value, leaf.variable->member, leaf.first_element, is_flattened, {}};
  }

  // Puts the loose uniforms into the default block. Unused ones take up room too, so that the
  // layout follows from the declarations alone.
  void gather_in_block() {
    if (data_.empty()) return;
    const Linkage* before = env_.options.linkage.get();
    const TypeId block = module_.types.add_struct(kDefaultBlockName);
    ir::Layouts& layouts = module_.layouts;
    ir::Layout layout;
    u64 end = before != nullptr ? before->default_block_size : 0;
    for (const Variable* uniform : data_) {
      const ir::LayoutId own =
          layouts.by_rule(module_.types, uniform->type, ir::LayoutRule::Std140, false);
      const LinkedVariable* known = linker_.find_uniform(*uniform);
      const u64 offset = known != nullptr ? known->place : round_up(end, layouts[own].alignment);
      end = std::max(end, offset + layouts[own].size);
      layouts.add_field(layout, offset, own);
      ir::Member& member = types_.struct_of(block).members.emplace_back(
          ir::Member{uniform->name, uniform->type, 0, {}, uniform->initializer});
      if (is_relaxed(uniform->precision))
        member.decorations.push_back({Decoration::RelaxedPrecision, {}});
      if (uniform->initializer && uniform->is_referenced && env_.options.warns_of_lost_initializers)
        env_.diagnostics.warning(
            uniform->loc,
            "the target has no initializers for uniforms, so the application must write the "
            "initial value of '{}'; the reflection gives it",
            uniform->name);
      linker_.link_uniform(*uniform, static_cast<u32>(offset));
    }
    if (end > UINT32_MAX || data_.size() > limits::kStructMembers)
      env_.error({Loc::None, DiagnosticId::Limit},
                 "the uniforms are too many or too large for one block");
    linker_.set_default_block_size(static_cast<u32>(end));
    Variable& holder = add_block(Storage::Uniform, block, &kNoLayout);
    add_declaration(holder, StorageClass::Uniform, block, layouts.add(std::move(layout)));
    for (u32 i = 0; i < data_.size(); ++i) {
      data_[i]->enclosing_block = &holder;
      data_[i]->value = holder.value;
      data_[i]->member = module_.int32(i);
    }
  }

  // Marks the uniform's locations as taken. Gives false, and marks nothing, if any is taken
  // already.
  bool claim(u32 location, const Variable& uniform) {
    const u64 end = u64{location} + types_[uniform.type].leaves;
    if (end > kUniformLocationLimit) {
      env_.error({uniform.loc, DiagnosticId::Limit}, "this reaches past uniform location {}",
                 kUniformLocationLimit - 1);
      return true;
    }
    taken_.resize(std::max<size_t>(taken_.size(), end));
    const auto first = taken_.begin() + location, last = taken_.begin() + static_cast<i64>(end);
    if (std::find(first, last, true) != last) return false;
    std::fill(first, last, true);
    return true;
  }

  void claim_given_locations(std::span<Variable* const> uniforms) {
    for (const Variable* uniform : uniforms) {
      const LayoutSet& layout = *uniform->qualifiers.layout;
      if (layout.has(Key::Location) && !claim(layout[Key::Location], *uniform))
        env_.error({uniform->loc, DiagnosticId::Interface}, "uniform location {} is already used",
                   layout[Key::Location]);
    }
  }

  void place_opaque(Variable& uniform, u32& next) {
    const LayoutSet& layout = *uniform.qualifiers.layout;
    if (layout.has(Key::Location)) {
      uniform.opaque_location = layout[Key::Location];
      return;
    }
    if (!assigns_opaque_locations_) return;
    while (!claim(next, uniform)) ++next;
    uniform.opaque_location = next;
    next += types_[uniform.type].leaves;
  }

  // Declares each loose uniform as a variable with a location. Locations are assigned in glslang's
  // order: first to samplers and images that have a binding, then to the rest as they are declared.
  void declare_with_locations() {
    const Linkage* before = env_.options.linkage.get();
    u32 next = before != nullptr ? before->next_uniform_location : 0;
    // If every non-opaque uniform states its location, samplers and images get no automatic one. It
    // could collide with a location that another stage states.
    assigns_opaque_locations_ = std::ranges::any_of(data_, [](const Variable* uniform) {
      return !uniform->qualifiers.layout->has(Key::Location);
    });
    for (const Opaque& opaque : opaque_) {
      if (opaque.variable->qualifiers.layout->has(Key::Binding))
        place_opaque(*opaque.variable, next);
    }
    auto opaque = opaque_.begin();
    const auto place_opaque_before = [&](u32 index) {
      for (; opaque != opaque_.end() && opaque->data_before <= index; ++opaque) {
        if (!opaque->variable->opaque_location) place_opaque(*opaque->variable, next);
      }
    };
    for (u32 index = 0; index < data_.size(); ++index) {
      place_opaque_before(index);
      Variable* uniform = data_[index];
      const LayoutSet& layout = *uniform->qualifiers.layout;
      ir::Declaration& declaration =
          add_declaration(*uniform, StorageClass::UniformConstant, uniform->type);
      declaration.initializer = uniform->initializer;
      declaration.keep = !env_.options.for_optimizer || env_.options.keep_unused_bindings;
      declaration.binding_assigned = declaration.location_assigned = !layout.has(Key::Location);
      if (is_relaxed(uniform->precision))
        declaration.decorations.push_back({Decoration::RelaxedPrecision, {}});
      if (!layout.has(Key::Location) && !env_.options.assign_locations)
        env_.error({uniform->loc, DiagnosticId::Interface},
                   "this needs 'layout(location = N)'; or pass {}",
                   env_.diagnostics.flag_for(Setting::AutomaticLocations));
      const LinkedVariable* known = linker_.find_uniform(*uniform);
      if (!layout.has(Key::Location) && known == nullptr && target_ == Target::OpenGl) {
        while (!claim(next, *uniform)) ++next;
      }
      const u32 location = layout.get(Key::Location, known != nullptr ? known->place : next);
      next =
          std::max(next, layout.has(Key::Location) ? 0 : location + types_[uniform->type].leaves);
      declaration.decorations.push_back(module_.decoration(Decoration::Location, location));
      linker_.link_uniform(*uniform, location);
    }
    place_opaque_before(size32(data_));
    linker_.set_next_uniform_location(std::max(next, size32(taken_)));
  }

  TypeTable& types_;
  const Environment& env_ = types_.env;
  ir::Module& module_ = types_.module;
  ShaderInterface& shader_;
  Linker& linker_;
  Target target_;
  std::vector<Variable*> data_;  // the uniforms that are not opaque
  std::vector<Opaque> opaque_;
  bool assigns_opaque_locations_ = false;
  std::vector<Split> splits_;
  FlatMap<Variable*> counter_buffers_;  // by binding
  std::vector<bool> taken_;             // by location
};

}  // namespace

std::vector<SplitUniform> declare_loose_uniforms(TypeTable& types, ShaderInterface& shader,
                                                 Linker& linker) {
  if (!types.env.is(variant::kOpenGl)) return {};
  return LooseUniforms(types, shader, linker).declare();
}

}  // namespace shale::glsl
