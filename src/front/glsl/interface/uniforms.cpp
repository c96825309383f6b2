// OpenGL's uniforms outside of blocks. Vulkan gets them in one block, and counters in buffers.
// SPIR-V has no samplers in structs, so such a struct is split into a uniform for each member.
#include <algorithm>

#include "front/glsl/check/declarations.h"
#include "front/glsl/interface/interface.h"
#include "front/glsl/interface/linkage.h"

namespace shale::glsl {
namespace {

using spv::Decoration;
using spv::StorageClass;
namespace holds = ir::holds;

constexpr u32 kUniformLocationLimit = 1 << 16;

class LooseUniforms {
 public:
  explicit LooseUniforms(Context& context)
      : context_(context),
        module_(context.module),
        types_(context.types),
        target_(context.options.target) {}

  void declare() {
    std::vector<Variable*> given;
    for (Variable* global : context_.globals) {
      if (global->qualifiers.storage != Storage::Uniform || global->is_block) continue;
      const Type type = types_[global->type];
      if (type.is(TypeKind::RuntimeArray) && !global->implicit.indexed_at_run_time &&
          !global->qualifiers.layout->has(Key::DescriptorHeap))
        global->type = module_.array_type(type.element, global->implicit.length);
      given.push_back(global);
    }
    if (context_.language.is_opengl() || target_ == Target::OpenGl) claim_given_locations(given);
    for (Variable* uniform : given) {
      if (!is_resource(context_, *uniform)) data_.push_back(uniform);
      if (has_opaque_location(*uniform)) opaque_.push_back({uniform, size32(data_)});
      if (must_split(uniform->type)) split(*uniform, given);
    }
    target_ == Target::Vulkan ? gather_in_block() : declare_apart();
    for (const auto& [whole, leaves] : splits_) {
      auto next = leaves.begin();
      context_.translation.split_uniforms.push_back({whole->value, describe(whole->type, next)});
    }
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
    u32 data_before;  // how many uniforms with values are declared before it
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
  // The application sets the unit of a sampler or an image through its location.
  bool has_opaque_location(const Variable& uniform) const {
    const Type element = element_of(uniform.type);
    return target_ == Target::OpenGl &&
           (element.is(TypeKind::SampledImage) || element.is(TypeKind::Image)) &&
           (context_.options.assign_locations || uniform.qualifiers.layout->has(Key::Location));
  }
  std::string_view keep(const std::string& name) { return module_.text_of(module_.string(name)); }

  ir::Declaration& add_declaration(Variable& variable, StorageClass storage, TypeId type,
                                   ir::LayoutId layout = ir::LayoutId::None) {
    ir::Declaration& declaration =
        module_.add_variable(types_.pointer(storage, type, layout), variable.name);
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

  // `outer` are the sizes of the arrays around it.
  void add_leaves(const Variable& whole, const std::string& name, TypeId type, Precision precision,
                  std::vector<u32> outer, std::vector<Leaf>& leaves) {
    const bool is_opaque = types_[type].has(holds::kDescriptor);
    for (; is_opaque && types_[type].is_array(); type = types_[type].element)
      outer.push_back(types_[type].count);
    if (has_members_to_split(type)) {
      for (const Field& field : context_.fields_of(type))
        add_leaves(whole, formatted("{}.{}", name, context_.text(field.name)), field.type,
                   field.qualifiers.precision, outer, leaves);
      return;
    }
    for (; is_opaque && outer.size() > 1; outer.pop_back()) outer[outer.size() - 2] *= outer.back();
    for (; !outer.empty(); outer.pop_back()) type = module_.array_type(type, outer.back());
    Qualifiers qualifiers = whole.qualifiers;
    if (name != whole.name) qualifiers.layout = &kNoLayout;
    Variable* leaf = add_global(context_, qualifiers, keep(name), type, whole.loc);
    leaf->precision = precision;
    leaf->whole = &whole;
    leaves.push_back({leaf});
    if (!is_opaque) data_.push_back(leaf);
    if (is_opaque) add_declaration(*leaf, StorageClass::UniformConstant, type);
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
          add_global(context_, counter.qualifiers, counter.name, counter.type, counter.loc);
      leaf->whole = &counter;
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
      const TypeId block =
          types_.add_struct(keep(formatted("gl_AtomicCounterBlock_{}", layout[Key::Binding])));
      types_.struct_of(block).members = {{"counters", module_.array_type(ir::kUint, count), 0, {}}};
      buffer = &add_block(Storage::Buffer, block, &layout);
      add_declaration(*buffer, StorageClass::StorageBuffer, block,
                      module_.layouts.by_rule(types_, block, ir::LayoutRule::Std430, false));
      buffer->member = module_.int32(0);
    }
    counter.holder = buffer;
    link_uniform(context_, counter, layout[Key::Offset]);
    return {buffer, layout[Key::Offset] / kCounterBytes};
  }

  Variable& add_block(Storage storage, TypeId block, const LayoutSet* layout) {
    types_.struct_of(block).is_block = true;
    types_.complete_struct(block);
    context_.struct_fields[raw(block)] = {};
    Qualifiers qualifiers;
    qualifiers.storage = storage;
    qualifiers.layout = layout;
    Variable& variable = *add_global(context_, qualifiers, "", block, Loc::None);
    variable.is_block = true;
    return variable;
  }

  UniformPart describe(TypeId type, std::vector<Leaf>::const_iterator& next) const {
    UniformPart part;
    if (has_members_to_split(type)) {
      for (const Field& field : context_.fields_of(types_.without_arrays(type)))
        part.members.push_back(describe(field.type, next));
      return part;
    }
    const Leaf leaf = *next++;
    const bool is_flattened = is_counter(element_of(type)) ? target_ == Target::Vulkan
                                                           : types_[type].has(holds::kDescriptor);
    return {leaf.variable->value, leaf.variable->member, leaf.first_element, is_flattened, {}};
  }

  // Used or not, each has its place, so that the layout follows from the declarations alone.
  void gather_in_block() {
    if (data_.empty()) return;
    const Linkage* before = context_.options.linkage.get();
    const TypeId block = types_.add_struct(kDefaultBlockName);
    ir::Layouts& layouts = module_.layouts;
    ir::Layout layout;
    u64 end = before != nullptr ? before->default_block_size : 0;
    for (const Variable* uniform : data_) {
      const ir::LayoutId own =
          layouts.by_rule(types_, uniform->type, ir::LayoutRule::Std140, false);
      const Linked* known = find_alike(context_, &Linkage::uniforms, *uniform);
      const u64 offset = known != nullptr ? known->place : round_up(end, layouts[own].alignment);
      end = std::max(end, offset + layouts[own].size);
      layouts.add_field(layout, offset, own);
      ir::Member& member = types_.struct_of(block).members.emplace_back(
          ir::Member{uniform->name, uniform->type, 0, {}, uniform->initializer});
      if (is_relaxed(uniform->precision))
        member.decorations.push_back({Decoration::RelaxedPrecision, {}});
      if (uniform->initializer && uniform->mentioned && context_.options.warns_of_lost_initializers)
        context_.diagnostics.warning(
            uniform->loc,
            "the target has no initializers for uniforms, so the application must write the "
            "initial value of '{}'; the reflection gives it",
            uniform->name);
      link_uniform(context_, *uniform, static_cast<u32>(offset));
    }
    if (end > UINT32_MAX || data_.size() > limits::kStructMembers)
      context_.fail(Loc::None, "the uniforms are too many or too large for one block");
    if (context_.linkage) context_.linkage->default_block_size = static_cast<u32>(end);
    Variable& holder = add_block(Storage::Uniform, block, &kNoLayout);
    add_declaration(holder, StorageClass::Uniform, block, layouts.add(std::move(layout)));
    for (u32 i = 0; i < data_.size(); ++i) {
      data_[i]->holder = &holder;
      data_[i]->value = holder.value;
      data_[i]->member = module_.int32(i);
    }
  }

  bool claim(u32 location, const Variable& uniform) {
    const u64 end = u64{location} + types_[uniform.type].leaves;
    if (end > kUniformLocationLimit) {
      context_.fail(uniform.loc, "this reaches past uniform location {}",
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
        context_.fail(uniform->loc, "uniform location {} is already used", layout[Key::Location]);
    }
  }

  void place_opaque(Variable& uniform, u32& next) {
    const LayoutSet& layout = *uniform.qualifiers.layout;
    if (layout.has(Key::Location)) {
      uniform.opaque_location = layout[Key::Location];
      return;
    }
    if (!numbers_opaque_) return;
    while (!claim(next, uniform)) ++next;
    uniform.opaque_location = next;
    next += types_[uniform.type].leaves;
  }

  // Locations come in glslang's order: what has a binding, then the rest as it is declared.
  void declare_apart() {
    const Linkage* before = context_.options.linkage.get();
    u32 next = before != nullptr ? before->next_uniform_location : 0;
    // If the shader places all of its values, a location chosen here could be another stage's.
    numbers_opaque_ = std::ranges::any_of(data_, [](const Variable* uniform) {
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
      declaration.keep = !context_.options.for_optimizer || context_.options.keep_unused_bindings;
      declaration.binding_assigned = declaration.location_assigned = !layout.has(Key::Location);
      if (is_relaxed(uniform->precision))
        declaration.decorations.push_back({Decoration::RelaxedPrecision, {}});
      if (!layout.has(Key::Location) && !context_.options.assign_locations)
        context_.fail(uniform->loc,
                      "this needs 'layout(location = N)'; or pass -fauto-map-locations");
      const Linked* known = find_alike(context_, &Linkage::uniforms, *uniform);
      if (!layout.has(Key::Location) && known == nullptr && target_ == Target::OpenGl) {
        while (!claim(next, *uniform)) ++next;
      }
      const u32 location = layout.get(Key::Location, known != nullptr ? known->place : next);
      next =
          std::max(next, layout.has(Key::Location) ? 0 : location + types_[uniform->type].leaves);
      declaration.decorations.push_back(module_.decoration(Decoration::Location, location));
      link_uniform(context_, *uniform, location);
    }
    place_opaque_before(size32(data_));
    if (context_.linkage) context_.linkage->next_uniform_location = std::max(next, size32(taken_));
  }

  Context& context_;
  ir::Module& module_;
  ir::Types& types_;
  Target target_;
  std::vector<Variable*> data_;  // the uniforms that hold values
  std::vector<Opaque> opaque_;
  bool numbers_opaque_ = false;
  std::vector<Split> splits_;
  FlatMap<Variable*> counter_buffers_;  // by binding
  std::vector<bool> taken_;             // by location
};

}  // namespace

void declare_loose_uniforms(Context& context) {
  if (context.language.is(realm::kOpenGl)) LooseUniforms(context).declare();
}

}  // namespace shale::glsl
