#include "legalize/vulkan/stage_variables.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "legalize/vulkan/location_packer.h"

namespace shale::legalize::vulkan {
namespace {

// The number of locations that a value of the type takes.
// The count saturates, so that nested arrays cannot overflow it.
u64 locations_of(const ir::Types& types, ir::TypeId id) {
  const ir::Type type = types[id];
  if (type.is_scalar_or_vector()) return bit_width(type.scalar) == 64 && type.count > 2 ? 2 : 1;
  if (!type.is(ir::TypeKind::Struct))
    return std::min<u64>(type.count * locations_of(types, type.element), UINT32_MAX);
  u64 count = 0;
  for (const ir::Member& member : types.struct_of(id).members)
    count += locations_of(types, member.type);
  return std::min<u64>(count, UINT32_MAX);
}

// Decorates all the inputs of an entry point, or all its outputs.
class StageDecorator {
 public:
  StageDecorator(const EntryToLegalize& entry, bool is_input, Diagnostics& diagnostics)
      : entry_(entry),
        module_(entry.module),
        interface_(*entry.module.interface),
        is_input_(is_input),
        diagnostics_(diagnostics) {}

  void run() {
    std::vector<const ir::StageVariable*> unplaced;
    for (const ir::StageVariable& variable :
         is_input_ ? entry_.interface.inputs : entry_.interface.outputs) {
      if (variable.system_value == ir::SystemValue::PrimitiveIndices) continue;
      ir::Declaration& declaration = module_.declaration_of(variable.variable);
      decorate(variable, declaration);
      if (entry_.settings.keeps_interface) {
        declaration.keep = true;
        entry_.point.interface.push_back(variable.variable);
      }
      // Inline SPIR-V may have given it a location.
      if (!becomes_built_in(variable) && !declaration.has(Decoration::Location))
        unplaced.push_back(&variable);
    }
    assign_locations(unplaced);
  }

 private:
  using Decoration = spv::Decoration;
  static constexpr u64 kMostLocations = 1 << 16;

  const char* direction() const { return is_input_ ? "input" : "output"; }
  static DiagnosticSite site_of(const ir::StageVariable& variable) {
    return {variable.loc, DiagnosticId::Interface};
  }

  // Several stage variables may share one built-in, which gets each decoration once.
  static void mark(ir::Declaration& declaration, Decoration kind, ir::Values operands = {}) {
    if (!declaration.has(kind)) declaration.decorations.push_back({kind, operands});
  }

  ir::TypeId type_of_one_vertex(const ir::StageVariable& variable) const {
    const ir::TypeId whole = module_.types[module_[variable.variable].type].element;
    return variable.vertices != 0 ? module_.types[whole].element : whole;
  }

  void decorate(const ir::StageVariable& variable, ir::Declaration& declaration) {
    using namespace stages;
    if (variable.is_read_per_vertex)
      declaration.decorations.insert(declaration.decorations.begin(),
                                     {Decoration::PerVertexKHR, {}});
    if (variable.is_patch_constant) mark(declaration, Decoration::Patch);
    if (variable.is_per_primitive) mark(declaration, Decoration::PerPrimitiveEXT);
    if (variable.system_value == ir::SystemValue::Position && !is_input_ && variable.is_precise)
      mark(declaration, Decoration::Invariant);
    if (is_input_ ? entry_.is_in(kFrag)
                  : entry_.is_in(kVert | kMesh) && !becomes_built_in(variable))
      decorate_interpolation(variable, declaration);
    if (variable.stream)
      mark(declaration, Decoration::Stream, module_.keep({module_.literal(*variable.stream)}));
    if (entry_.settings.reflects)
      mark(declaration, Decoration::UserSemantic,
           module_.keep({module_.string(variable.semantic.text())}));
    declaration.decorations.insert(declaration.decorations.end(), variable.vk_decorations.begin(),
                                   variable.vk_decorations.end());
  }

  // Vulkan needs Flat on an input of integers or doubles. It ignores Flat on an output, where DXC
  // writes it only for integers that are neither an array nor a parameter.
  bool is_flat_by_type(const ir::StageVariable& variable) const {
    if (is_input_)
      return module_.types[type_of_one_vertex(variable)].has(ir::holds::kAnyInteger |
                                                             ir::holds::scalar(Scalar::F64));
    const ir::SourceType& type = interface_[variable.type];
    return type.is_numbers() && !is_float(type.scalar) && !variable.is_out_parameter;
  }

  void decorate_interpolation(const ir::StageVariable& variable, ir::Declaration& declaration) {
    const ir::Interpolation stated = variable.interpolation;
    if (!becomes_built_in(variable)) {
      if (stated.is_flat || is_flat_by_type(variable)) return mark(declaration, Decoration::Flat);
      if (stated.is_noperspective) mark(declaration, Decoration::NoPerspective);
    }
    if (stated.is_per_sample || stated.is_centroid)
      mark(declaration, stated.is_per_sample ? Decoration::Sample : Decoration::Centroid);
  }

  // Gives nothing for a variable that takes whole locations, and so cannot be packed.
  std::optional<LocationPacker::Kind> packing_kind(const ir::StageVariable& variable) const {
    const ir::SourceType& element = interface_[interface_.without_arrays(variable.type)];
    const bool is_bool = element.scalar == Scalar::Bool;
    if (!element.is_numbers() || element.is(ir::SourceType::Kind::Enum) || element.has_rows() ||
        (!is_bool && bit_width(element.scalar) != 32))
      return std::nullopt;
    // Integers are flat whether or not they say so.
    return LocationPacker::Kind{
        is_bool ? "uint" : element.name,
        is_float(element.scalar) ? variable.interpolation : ir::Interpolation(),
        variable.stream.value_or(0), variable.is_patch_constant, variable.is_per_primitive};
  }

  // A pixel shader that shares a struct with the previous stage may name vk::builtin("PointSize").
  // That field is an ordinary input here, but had no location in the previous stage. So it goes
  // last, where it does not shift the other locations.
  static bool had_location_before(const ir::StageVariable* variable) {
    return variable->vk_location || !variable->has_vk_builtin;
  }

  void assign_locations(std::vector<const ir::StageVariable*>& variables) {
    using namespace stages;
    const target::VulkanSettings& settings = entry_.settings;
    are_stated_ = std::ranges::any_of(
        variables, [](const ir::StageVariable* each) { return each->vk_location.has_value(); });
    // Vertex attributes and render targets are never packed: the application lays them out.
    packs_ = settings.packs_locations && !settings.sorts_locations && !are_stated_ &&
             !entry_.is_in(is_input_ ? kVert : kFrag);
    // A hull shader's outputs must match the domain shader's inputs, whether control points or
    // patch constants are declared first. Sorting by semantic gives both stages the same order.
    if (settings.sorts_locations || entry_.is_in(is_input_ ? kTese : kTesc))
      std::ranges::stable_sort(variables, {},
                               [](const ir::StageVariable* each) { return each->semantic.text(); });
    std::stable_partition(variables.begin(), variables.end(), had_location_before);
    for (const ir::StageVariable* variable : variables) assign_location(*variable);
  }

  void assign_location(const ir::StageVariable& variable) {
    if (are_stated_ && !variable.vk_location && had_location_before(&variable))
      diagnostics_.fatal(site_of(variable), "another {} has vk::location, so '{}' needs one too",
                         direction(), variable.semantic.text());
    const u64 count = locations_of(module_.types, type_of_one_vertex(variable));
    u64 first = variable.vk_location                               ? *variable.vk_location
                : variable.system_value == ir::SystemValue::Target ? variable.semantic.index
                                                                   : next_;
    if (count > kMostLocations || first + count > (packs_ ? kMostLocations : UINT32_MAX))
      diagnostics_.fatal({variable.loc, DiagnosticId::Limit}, "the {}s need more than {} locations",
                         direction(), kMostLocations);
    ir::Declaration& declaration = module_.declaration_of(variable.variable);
    const auto add = [&](Decoration kind, u64 number) {
      declaration.decorations.push_back(module_.decoration(kind, static_cast<u32>(number)));
    };
    if (const auto kind = packs_ ? packing_kind(variable) : std::nullopt) {
      const LocationPacker::Place place =
          packer_.place(*kind, static_cast<u32>(count),
                        interface_[interface_.without_arrays(variable.type)].component_count(),
                        static_cast<u32>(next_));
      first = place.location;
      if (place.component != 0) add(Decoration::Component, place.component);
    }
    next_ = std::max(next_, first + count);
    add(Decoration::Location, first);
    if (variable.vk_index) {
      if (is_input_ || !entry_.is_in(stages::kFrag) || !are_stated_ || first != 0 ||
          *variable.vk_index > 1)
        diagnostics_.fatal({variable.vk_index_loc, DiagnosticId::Interface},
                           "vk::index is 0 or 1, on a pixel shader's output with vk::location(0)");
      add(Decoration::Index, *variable.vk_index);
    }
    if (!declaration.has(Decoration::Component)) claim(variable, first, count);
  }

  // Marks the locations as taken, and fails if another variable has one of them. The two sources of
  // dual-source blending share location 0, and differ in their index.
  void claim(const ir::StageVariable& variable, u64 first, u64 count) {
    for (u64 at = first; at < first + count; ++at) {
      if (const auto* other =
              std::exchange(owners_[at * 2 + variable.vk_index.value_or(0)], &variable))
        diagnostics_.fatal(site_of(variable), "'{}' and '{}' both take the {} location {}",
                           other->semantic.text(), variable.semantic.text(), direction(), at);
    }
  }

  const EntryToLegalize& entry_;
  ir::Module& module_;
  const ir::Interface& interface_;
  bool is_input_;
  Diagnostics& diagnostics_;

  bool are_stated_ = false;  // some variable has vk::location, so all need it
  bool packs_ = false;
  u64 next_ = 0;  // the location after the highest that is taken
  LocationPacker packer_;
  FlatMap<const ir::StageVariable*> owners_;  // by location and blend index
};

}  // namespace

void decorate_stage_variables(const EntryToLegalize& entry, Diagnostics& diagnostics) {
  for (const bool is_input : {true, false}) StageDecorator(entry, is_input, diagnostics).run();
}

}  // namespace shale::legalize::vulkan
