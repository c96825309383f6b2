#include "front/hlsl/interface/signature.h"

#include <algorithm>

#include "front/hlsl/builtins/inline_spirv.h"
#include "front/hlsl/interface/interpolants.h"
#include "front/hlsl/interface/location_packer.h"

namespace shale::hlsl {
namespace {

using namespace stages;
using namespace modifier;
using ir::TypeId;
using spv::BuiltIn;
using spv::Decoration;

u64 locations_of(const Type* type) {
  if (type->is(Kind::Array))
    return std::min<u64>(type->length() * locations_of(type->element), UINT32_MAX);
  if (type->is(Kind::Struct)) {
    u64 count = 0;
    for (const Field& field : type->record->fields) count += locations_of(field.type);
    return count;
  }
  const bool is_wide = bit_width(scalar_of(type->base)) == 64 &&
                       (type->has_rows() ? type->columns : type->size()) > 2;
  return u64{type->has_rows() ? type->rows : 1U} * (is_wide ? 2 : 1);
}

const Type* without_bools(Types& types, const Type* type) {
  if (type->is(Kind::Array))
    return types.array(without_bools(types, type->element), type->length());
  return type->is_numeric() && type->base == Base::Bool ? types.with_base(type, Base::Uint) : type;
}

void mark(ir::Declaration& variable, Decoration kind) {
  if (!variable.has(kind)) variable.decorations.push_back({kind, {}});
}

bool is_for_each_vertex(BuiltIn kind) {
  return kind == BuiltIn::Position || kind == BuiltIn::PointSize || kind == BuiltIn::ClipDistance ||
         kind == BuiltIn::CullDistance;
}

}  // namespace

const SystemValue* Signature::find_built_in(const StageTree& leaf, const std::string& name) const {
  const Attribute* given = leaf.declared->attribute("vk::builtin");
  const std::string_view wanted =
      given != nullptr ? context_.string_in(*given) : std::string_view(name);
  const std::string shown = given != nullptr ? std::string(wanted) : leaf.semantic.text();
  const Loc loc = leaf.declared->loc;
  bool is_known = given == nullptr && !leaf.semantic.is_system_value();
  if (is_known && (in(kBeforeRaster) || in(is_input_ ? kFrag : kMesh))) return nullptr;
  for (const SystemValue& value : given != nullptr ? vulkan_built_ins() : system_values()) {
    if (value.name != wanted) continue;
    is_known = true;
    if (in(is_input_ ? value.inputs : value.outputs))
      return is_patch_constant(leaf) && is_for_each_vertex(value.built_in) ? nullptr : &value;
    if (in(is_input_ ? value.plain_inputs : value.plain_outputs)) return nullptr;
  }
  if (!is_known)
    context_.fail(loc, "'{}' is not a {}", shown,
                  given != nullptr ? "built-in that vk::builtin can name" : "system value");
  context_.fail(loc, "'{}' cannot be an {} of a {} shader{}", shown, direction(),
                info(stage_).description, in(kFrag) && !is_input_ ? "; a colour is SV_Target" : "");
}

void Signature::check_built_in(const StageTree& leaf, const SystemValue& value) const {
  const Type* scalars = leaf.type->without_arrays();
  const u64 count = leaf_count(leaf.type);
  const bool is_position = value.name == "sv_position";
  const bool fits = scalars->is_arithmetic() && (value.size == 0 || count <= value.size) &&
                    (!is_position || leaf.type->size() == value.size) &&
                    is_float(scalars->base) == is_float(value.base) &&
                    (!is_position || bit_width(scalar_of(scalars->base)) == 32) &&
                    (value.built_in != BuiltIn::HelperInvocation || scalars->base == Base::Bool);
  if (!fits) {
    context_.fail(
        leaf.declared->loc, "'{}' cannot be '{}'; it is '{}'", leaf.semantic.text(),
        name_of(leaf.type),
        name_of(context_.types.scalar_or_vector(value.base, std::max<u32>(value.size, 1))));
  }
  if (leaf.declared->attribute("vk::location") != nullptr &&
      leaf.declared->attribute("vk::builtin") != nullptr)
    context_.fail(leaf.declared->loc, "a built-in cannot have vk::location");
  if (value.size != 0 && leaf.semantic.is_system_value() &&
      leaf.semantic.index > (value.built_in == BuiltIn::BaryCoordKHR ? 1 : 0))
    context_.fail(leaf.declared->loc, "'{}' cannot have the index {}", leaf.semantic.name,
                  leaf.semantic.index);
}

void Signature::add(StageTree& tree, std::optional<u32> stream) {
  for (StageTree* part : tree.parts) add(*part, stream);
  if (!tree.is_leaf()) return;
  const Declared& declared = *tree.declared;
  if (tree.semantic.written.empty())
    context_.fail(declared.loc, "the {} '{}' needs a semantic", direction(),
                  context_.text(declared.name));
  if (holds_object(tree.type))
    context_.fail(declared.loc, "an {} cannot be '{}'", direction(), name_of(tree.type));
  Leaf leaf{&tree, lower_case(tree.semantic.name), nullptr, stream};
  // A pixel shader may share the mesh shader's struct. A primitive that it sees was not culled, so
  // this has no variable and reads as false.
  if (is_input_ && in(kFrag) && leaf.name == "sv_cullprimitive") return;
  leaf.built_in = find_built_in(tree, leaf.name);
  if (leaf.built_in != nullptr) check_built_in(tree, *leaf.built_in);
  const Type* element = tree.type->without_arrays();
  if (leaf.name == "sv_target" &&
      ((element->is(Kind::Matrix) &&
        (is_row_major(context_, declared.type->without_arrays()) ? element->rows
                                                                 : element->columns) > 1) ||
       bit_width(scalar_of(element->base)) == 64))
    context_.fail(declared.loc, "a render target cannot hold '{}'", name_of(element));
  if (declared.has(kFlat) && declared.has(kInterpolation & ~kFlat))
    context_.fail(declared.loc, "nointerpolation does not go with a kind of interpolation");
  // Both functions of a hull shader may ask for one.
  const bool may_repeat = leaf.built_in != nullptr && is_input_ && in(kTesc) && tree.vertices == 0;
  for (const Leaf& other : leaves_) {
    if (other.name == leaf.name && other.tree->semantic.index == tree.semantic.index &&
        other.stream == stream && !may_repeat &&
        is_patch_constant(*other.tree) == is_patch_constant(tree)) {
      context_.fail(declared.loc, "the {} semantic '{}' is used twice", direction(),
                    tree.semantic.text());
    }
  }
  leaves_.push_back(std::move(leaf));
}

void Signature::add_mesh_indices(StageTree& tree, BuiltIn kind) {
  const TypeId one = context_.types.with_base(tree.type, Base::Uint)->ir;
  tree.variable =
      context_.built_in(kind, context_.module.array_type(one, tree.vertices), storage());
}

void Signature::declare_built_in(const Leaf& leaf, u32 size) {
  StageTree& tree = *leaf.tree;
  const SystemValue& value = *leaf.built_in;
  const Options& options = context_.options;
  ir::Module& module = context_.module;
  BuiltIn kind = value.built_in;
  if (kind == BuiltIn::BaryCoordKHR && (tree.modifiers & kNoPerspective) != 0)
    kind = BuiltIn::BaryCoordNoPerspKHR;
  if (is_input_ && !is_for_each_vertex(kind)) tree.vertices = 0;
  TypeId type = value.is_array ? module.array_type(context_.types.scalar(value.base)->ir, size)
                               : context_.types.scalar_or_vector(value.base, size)->ir;
  if (tree.vertices != 0) type = module.array_type(type, tree.vertices);
  tree.variable = context_.built_in(kind, type, storage());
  tree.is_built_in = true;
  if (kind == BuiltIn::Position && options.inverts_y && !is_input_ && !in(kTesc))
    tree.change = StageTree::Change::NegateY;
  if (kind == BuiltIn::FragCoord && options.inverts_w) tree.change = StageTree::Change::InvertW;
  if ((kind == BuiltIn::InstanceIndex && options.subtracts_base_instance) ||
      (kind == BuiltIn::VertexIndex && options.subtracts_base_vertex)) {
    tree.change = StageTree::Change::Subtract;
    tree.subtracted = context_.built_in(
        kind == BuiltIn::VertexIndex ? BuiltIn::BaseVertex : BuiltIn::BaseInstance, ir::kUint);
  }
}

// They share one array, in the order of their indices.
void Signature::declare_distances(BuiltIn kind) {
  std::vector<const Leaf*> all;
  for (const Leaf& leaf : leaves_) {
    if (leaf.built_in != nullptr && leaf.built_in->built_in == kind) all.push_back(&leaf);
  }
  std::ranges::stable_sort(all, {}, [](const Leaf* leaf) { return leaf->tree->semantic.index; });
  u32 size = 0;
  for (const Leaf* leaf : all) {
    constexpr u64 kMost = 64;
    if (size + leaf_count(leaf->tree->type) > kMost)
      context_.fail(leaf->tree->declared->loc, "these are more than {} distances", kMost);
    leaf->tree->offset = std::exchange(size, size + static_cast<u32>(leaf_count(leaf->tree->type)));
  }
  for (const Leaf* leaf : all) declare_built_in(*leaf, size);
}

void Signature::declare_variable(const Leaf& leaf) {
  StageTree& tree = *leaf.tree;
  ir::Module& module = context_.module;
  const Type* stored = without_bools(context_.types, tree.type);
  if (holds(stored, [](const Type* part) { return part->base == Base::Bool; }))
    context_.fail(tree.declared->loc, "an array of structs that is an {} cannot hold a bool",
                  direction());
  Context::Interpolant* interpolant =
      is_input_ && in(kFrag) ? &interpolant_of(context_, *tree.declared) : nullptr;
  tree.is_by_vertex = interpolant != nullptr && interpolant->by_vertex;
  const u32 vertices = tree.is_by_vertex ? 3 : tree.vertices;
  ir::Declaration& variable = module.add_variable(
      module.types.pointer(storage(),
                           vertices != 0 ? module.array_type(stored->ir, vertices) : stored->ir),
      context_.keep(formatted("{}.var.{}", is_input_ ? "in" : "out", tree.semantic.text())));
  tree.variable = variable.value;
  if (tree.is_by_vertex) mark(variable, Decoration::PerVertexKHR);
  if (stored->without_arrays()->is_numeric() && is_minimal(stored->without_arrays()->base))
    mark(variable, Decoration::RelaxedPrecision);
  if (interpolant != nullptr)
    interpolant->is_ambiguous =
        static_cast<bool>(std::exchange(interpolant->variable, variable.value));
}

void Signature::decorate_interpolation(const StageTree& leaf, ir::Declaration& variable) const {
  const bool is_discrete = !leaf.is_built_in && holds(leaf.type, [](const Type* part) {
    return !is_float(part->base) || part->base == Base::Double;
  });
  if (is_discrete && is_input_ && leaf.declared->has(kInterpolation & ~kFlat))
    context_.fail(leaf.declared->loc, "'{}' cannot be interpolated; only nointerpolation fits it",
                  name_of(leaf.type));
  // On an output Vulkan ignores it, and DXC leaves it off arrays and parameters.
  const bool needs_flat =
      is_discrete && (is_input_ || (leaf.type->is_arithmetic() && !is_float(leaf.type->base) &&
                                    !leaf.declared->has(kOut)));
  if (needs_flat || (!leaf.is_built_in && (leaf.modifiers & kFlat) != 0))
    return mark(variable, Decoration::Flat);
  if ((leaf.modifiers & kNoPerspective) != 0 && !leaf.is_built_in)
    mark(variable, Decoration::NoPerspective);
  if ((leaf.modifiers & (kSample | kCentroid)) != 0)
    mark(variable, (leaf.modifiers & kSample) != 0 ? Decoration::Sample : Decoration::Centroid);
}

void Signature::decorate(const Leaf& leaf) {
  const StageTree& tree = *leaf.tree;
  ir::Module& module = context_.module;
  ir::Declaration& variable = module.declaration_of(tree.variable);
  const bool is_level = leaf.built_in != nullptr && leaf.name.ends_with("tessfactor");
  if (is_patch_constant(tree) && (!tree.is_built_in || is_level)) mark(variable, Decoration::Patch);
  if ((tree.modifiers & kPrimitives) != 0) mark(variable, Decoration::PerPrimitiveEXT);
  if (leaf.name == "sv_position" && !is_input_ && (tree.modifiers & kPrecise) != 0)
    mark(variable, Decoration::Invariant);
  if (is_input_ ? in(kFrag) : in(kVert | kMesh) && !tree.is_built_in)
    decorate_interpolation(tree, variable);
  if (leaf.stream && !variable.has(Decoration::Stream))
    variable.decorations.push_back(module.decoration(Decoration::Stream, *leaf.stream));
  if (context_.options.reflects && !variable.has(Decoration::UserSemantic))
    variable.decorations.push_back(
        {Decoration::UserSemantic, module.keep({module.string(tree.semantic.text())})});
  add_raw_decorations(context_, *tree.declared, variable.decorations);
  add_raw_requirements(context_, tree.declared->attributes);
}

std::optional<u64> Signature::packing_kind(const Leaf& leaf) const {
  const StageTree& tree = *leaf.tree;
  const Type* element = without_bools(context_.types, tree.type)->without_arrays();
  if (!element->is_numeric() || element->has_rows() || bit_width(scalar_of(element->base)) != 32)
    return std::nullopt;
  // Integers are flat, and floats linear, whether or not that is written.
  const u32 interpolation = is_float(element->base) ? kInterpolation & ~kLinear : 0;
  const u32 group = leaf.stream.value_or(0) << 9 | (is_patch_constant(tree) ? 1U << 8 : 0);
  return pair_key(tree.modifiers & (interpolation | kPrimitives), group | raw(element->base));
}

void Signature::assign_locations() {
  std::vector<const Leaf*> all;
  for (const Leaf& leaf : leaves_) {
    if (leaf.built_in == nullptr &&
        !context_.module.declaration_of(leaf.tree->variable).has(Decoration::Location))
      all.push_back(&leaf);
  }
  const auto given_for = [](const Leaf* leaf) {
    return leaf->tree->declared->attribute("vk::location");
  };
  const bool are_given =
      std::ranges::any_of(all, [&](const Leaf* leaf) { return given_for(leaf) != nullptr; });
  // The application lays out vertex attributes and render targets.
  const bool packs = context_.options.packs_locations && !context_.options.sorts_locations &&
                     !are_given && !in(is_input_ ? kVert : kFrag);
  // So that a hull shader's two sets of outputs meet the domain shader's, whatever their order.
  if (context_.options.sorts_locations || in(is_input_ ? kTese : kTesc))
    std::ranges::stable_sort(all, {}, [](const Leaf* leaf) { return leaf->tree->semantic.text(); });
  // A pixel shader that shares its struct may name PointSize, which had no location before it.
  const auto has_place = [&](const Leaf* leaf) {
    return given_for(leaf) != nullptr || leaf->tree->declared->attribute("vk::builtin") == nullptr;
  };
  std::stable_partition(all.begin(), all.end(), has_place);
  constexpr u64 kMostLocations = 1 << 16;
  FlatMap<const Leaf*> taken;
  LocationPacker packer;
  u64 next = 0;
  for (const Leaf* leaf : all) {
    const StageTree& tree = *leaf->tree;
    const Loc loc = tree.declared->loc;
    if (are_given && given_for(leaf) == nullptr && has_place(leaf))
      context_.fail(loc, "another {} has vk::location, so '{}' needs one too", direction(),
                    tree.semantic.text());
    const u64 count = locations_of(tree.type);
    u64 first = given_for(leaf) != nullptr  ? context_.number_in(*given_for(leaf))
                : leaf->name == "sv_target" ? tree.semantic.index
                                            : next;
    if (count > kMostLocations || first + count > (packs ? kMostLocations : UINT32_MAX))
      context_.fail(loc, "the {}s need more than {} locations", direction(), kMostLocations);
    if (leaf->name == "sv_target" && tree.semantic.index > 7)
      context_.fail(loc, "the last render target is SV_Target7");
    ir::Declaration& variable = context_.module.declaration_of(tree.variable);
    if (const std::optional<u64> kind = packs ? packing_kind(*leaf) : std::nullopt) {
      const LocationPacker::Place place =
          packer.place(*kind, static_cast<u32>(count), tree.type->without_arrays()->size(),
                       static_cast<u32>(next));
      first = place.location;
      if (place.component != 0)
        variable.decorations.push_back(
            context_.module.decoration(Decoration::Component, place.component));
    }
    const u64 end = first + count;
    next = std::max(next, end);
    variable.decorations.push_back(
        context_.module.decoration(Decoration::Location, static_cast<u32>(first)));
    u32 index = 0;
    if (const Attribute* blend = tree.declared->attribute("vk::index")) {
      index = context_.number_in(*blend);
      if (is_input_ || !in(kFrag) || !are_given || first != 0 || index > 1)
        context_.fail(blend->loc,
                      "vk::index is 0 or 1, on a pixel shader's output with vk::location(0)");
      variable.decorations.push_back(context_.module.decoration(Decoration::Index, index));
    }
    for (u64 at = first; at < end && !variable.has(Decoration::Component); ++at) {
      if (const Leaf* other = std::exchange(taken[at * 2 + index], leaf))
        context_.fail(loc, "'{}' and '{}' both take the {} location {}",
                      other->tree->semantic.text(), tree.semantic.text(), direction(), at);
    }
  }
}

void Signature::finish(ir::EntryPoint& entry) {
  declare_distances(BuiltIn::ClipDistance);
  declare_distances(BuiltIn::CullDistance);
  for (const Leaf& leaf : leaves_) {
    if (!leaf.tree->variable)
      leaf.built_in != nullptr ? declare_built_in(leaf, leaf.built_in->size)
                               : declare_variable(leaf);
    decorate(leaf);
    if (!context_.options.keeps_interface) continue;
    context_.module.declaration_of(leaf.tree->variable).keep = true;
    entry.interface.push_back(leaf.tree->variable);
  }
  assign_locations();
}

const StageTree* Signature::find(std::string_view name) const {
  const auto found = std::ranges::find(leaves_, name, &Leaf::name);
  return found != leaves_.end() ? found->tree : nullptr;
}

bool Signature::is_per_sample() const {
  return std::ranges::any_of(leaves_, [](const Leaf& leaf) {
    return leaf.name == "sv_sampleindex" || (leaf.tree->modifiers & kSample) != 0;
  });
}

}  // namespace shale::hlsl
