#include "driver/link.h"

#include <algorithm>
#include <optional>
#include <set>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "ir/copier.h"
#include "ir/marks.h"
#include "ir/properties.h"

namespace shale::driver {
namespace {

using namespace ir;
using spv::ExecutionModel;
using spv::StorageClass;

constexpr u32 kWhole = ~u32{0};

// A user-defined input or output, or one member of it if it is a block or a struct.
struct Part {
  u32 member = kWhole;
  std::map<u32, LinkedComponent> components;
};

// The locations and components that one input or output occupies. A built-in has no parts.
class Variable {
 public:
  Variable(const Module& module, const Declaration& declaration)
      : module_(module), declaration_(declaration) {
    const Type pointer = module.types[module[declaration.value].type];
    TypeId type = pointer.element;
    const bool is_struct = module.types[module.types.without_arrays(type)].is(TypeKind::Struct);
    const std::vector<Member> none;
    const std::vector<Member>& members =
        is_struct ? module.types.struct_of(module.types.without_arrays(type)).members : none;
    is_per_patch_ = declaration.has(spv::Decoration::Patch) ||
                    (!members.empty() && number(members[0].decorations, spv::Decoration::Patch));
    if (has_vertex_index(pointer.storage()) && module.types[type].is_array()) {
      type = module.types[type].element;
      member_at_ = 1;
    }
    location_ = number(declaration.decorations, spv::Decoration::Location);
    if (!module.types[type].is(TypeKind::Struct)) {
      add_part(kWhole, declaration.name, type, declaration.decorations);
      return;
    }
    for (u32 i = 0; i < members.size(); ++i)
      add_part(i, members[i].name, members[i].type, members[i].decorations);
  }

  // The member that an access with this path reaches, or kWhole if it reaches all of them.
  u32 member_of(Values path) const {
    return parts[0].member == kWhole || path.size() <= member_at_
               ? kWhole
               : static_cast<u32>(module_[path[member_at_]].bits);
  }

  std::vector<Part> parts;

 private:
  std::optional<u32> number(std::span<const Decoration> decorations, spv::Decoration kind) const {
    const auto found = std::ranges::find(decorations, kind, &Decoration::kind);
    if (found == decorations.end()) return std::nullopt;
    return found->operands.empty() ? 0 : module_.number_of(found->operands[0]);
  }

  bool has_vertex_index(StorageClass storage) const {
    const ExecutionModel model = module_.entry_points[0].model;
    if (is_per_patch_) return false;
    if (storage == StorageClass::Output)
      return model == ExecutionModel::TessellationControl || model == ExecutionModel::MeshEXT;
    return model == ExecutionModel::Fragment ? declaration_.has(spv::Decoration::PerVertexKHR)
                                             : model != ExecutionModel::Vertex;
  }

  void add_part(u32 member, std::string_view name, TypeId type,
                std::span<const Decoration> decorations) {
    if (const std::optional<u32> own = number(decorations, spv::Decoration::Location))
      location_ = own;
    if (!location_) return;
    parts.push_back({member, {}});
    add_components(name, type, number(decorations, spv::Decoration::Component).value_or(0));
  }

  void add_components(std::string_view name, TypeId id, u32 first) {
    constexpr size_t kMostComponents = 4096;
    const Type type = module_.types[id];
    if (!type.is_scalar_or_vector()) {
      for (u32 i = 0; i < type.count && parts.back().components.size() < kMostComponents; ++i)
        add_components(name, module_.types.part(id, i), first);
      return;
    }
    const u32 count = type.count * (bit_width(type.scalar) == 64 ? 2 : 1);
    for (u32 i = 0; i < count; ++i)
      parts.back().components[*location_ * 4 + first + i] = {std::string(name), type.scalar,
                                                             is_per_patch_};
    *location_ += (first + count + 3) / 4;
  }

  const Module& module_;
  const Declaration& declaration_;
  std::optional<u32> location_;  // of the next part
  size_t member_at_ = 0;  // where an access path has the member index: 1 after a vertex index
  bool is_per_patch_ = false;
};

bool is_in(const Module& module, const Declaration& declaration, StorageClass storage) {
  const Type pointer = module.types[module[declaration.value].type];
  return pointer.is(TypeKind::Pointer) && pointer.storage() == storage;
}

// A geometry shader copies a `passthrough` input to its output without any code.
bool is_passed_through(const Module& module, const Declaration& input) {
  constexpr spv::Decoration kMark = spv::Decoration::PassthroughNV;
  if (!is_in(module, input, StorageClass::Input)) return false;
  const TypeId type = module.types.without_arrays(module.types[module[input.value].type].element);
  return input.has(kMark) ||
         (module.types[type].is(TypeKind::Struct) &&
          std::ranges::any_of(module.types.struct_of(type).members, [&](const Member& member) {
            return std::ranges::count(member.decorations, kMark, &Decoration::kind) != 0;
          }));
}

// Calls `visit` with each instruction that accesses the variable, and its path.
template <class Visit>
void for_each_access(Module& module, Value variable, Visit visit) {
  for (Function& function : module.functions) {
    for (Inst& inst : function.insts) {
      for (const Value operand : inst.operands()) {
        if (inst.op != Op::AccessChain && root_of(function, operand) == variable) {
          visit(inst, path_of(function, operand));
          break;
        }
      }
    }
  }
}

void take_off_interface(Module& module, Declaration& declaration) {
  declaration.keep = false;
  std::erase(module.entry_points[0].interface, declaration.value);
}

std::string describe(const LinkedComponent& varying) {
  return formatted("{}{}-bit {}", varying.is_per_patch ? "per-patch " : "",
                   bit_width(varying.scalar),
                   is_float(varying.scalar)    ? "floats"
                   : is_signed(varying.scalar) ? "signed integers"
                                               : "unsigned integers");
}

void check(const std::map<u32, LinkedComponent>& written, const StageInputs& next,
           Diagnostics& diagnostics) {
  std::set<std::string> reported;
  for (const auto& each : next.read) {
    const LinkedComponent& input = each.second;
    const u32 location = each.first / 4;
    const auto output = written.find(each.first);
    const auto namesake = std::ranges::find_if(written, [&](const auto& other) {
      return !input.name.empty() && other.second.name == input.name;
    });
    const bool fits = output != written.end() && describe(output->second) == describe(input);
    if ((fits && (namesake == written.end() || output->second.name == input.name)) ||
        !reported.insert(input.name.empty() ? std::to_string(location) : input.name).second)
      continue;
    const std::string subject =
        formatted("'{}' reads {}at location {}", next.path,
                  input.name.empty() ? "" : formatted("'{}' ", input.name), location);
    if (fits) {
      diagnostics.warning(Loc::None, "{}, where this stage writes '{}'", subject,
                          output->second.name);
    } else if (output != written.end()) {
      diagnostics.error(Loc::None, "{} as {}, but this stage writes {} there", subject,
                        describe(input), describe(output->second));
    } else if (const auto before = written.lower_bound(location * 4);
               before != written.end() && before->first / 4 == location) {
      diagnostics.error(Loc::None, "{}, but this stage has no component {} there", subject,
                        each.first % 4);
    } else {
      diagnostics.error(Loc::None, "{}, but this stage has no output there", subject);
    }
    if (namesake != written.end() && namesake->first / 4 != location)
      diagnostics.note(Loc::None, "this stage writes '{}' at location {}", input.name,
                       namesake->first / 4);
  }
}

// Turns outputs into private variables. The optimizer then removes the stores that nothing reads.
void make_private(Module& module, std::span<const Value> outputs) {
  std::vector<Value> replacements(module.global_count());
  for (const Value output : outputs) {
    Declaration& old = module.declaration_of(output);
    take_off_interface(module, old);
    Declaration& variable = module.add_variable(
        module.types.pointer(StorageClass::Private, module.types[module[output].type].element),
        old.name);
    variable.initializer = old.initializer;
    replacements[output.index()] = variable.value;
  }
  for (Function& function : module.functions) {
    Function result = function.blank();
    Builder builder(module, result, Builder::Mode::AsWritten);
    Copier copier(builder, function);
    copier.replace_globals(replacements);
    for (u32 at = 0; at < function.size();) at = copier.copy(at);
    function = std::move(result);
  }
}

}  // namespace

void link_outputs(Module& module, const StageInputs& next, Diagnostics& diagnostics) {
  const EntryPoint& entry = module.entry_points[0];
  const bool is_captured =
      std::ranges::count(entry.modes, spv::ExecutionMode::Xfb, &ExecutionMode::kind) != 0;
  std::map<u32, LinkedComponent> written;
  std::vector<Value> unread;
  for (const Declaration& declaration : module.declarations) {
    const bool is_passed = is_passed_through(module, declaration);
    if (!is_passed && !is_in(module, declaration, StorageClass::Output)) continue;
    const Variable variable(module, declaration);
    std::set<u32> unread_members;
    for (const Part& part : variable.parts) {
      written.insert(part.components.begin(), part.components.end());
      if (std::ranges::none_of(part.components,
                               [&](const auto& each) { return next.read.contains(each.first); }))
        unread_members.insert(part.member);
    }
    if (is_captured || is_passed || unread_members.empty()) continue;
    bool is_read_here = false;
    for_each_access(module, declaration.value, [&](const Inst& inst, Values) {
      is_read_here = is_read_here || inst.op != Op::Store;
    });
    // In these stages one invocation can read another's outputs, so they cannot become private.
    const bool is_shared = entry.model == ExecutionModel::TessellationControl ||
                           entry.model == ExecutionModel::MeshEXT;
    const bool is_unread = unread_members.size() == variable.parts.size();
    if (is_read_here) {
      if (is_unread && !is_shared) unread.push_back(declaration.value);
      continue;
    }
    for_each_access(module, declaration.value, [&](Inst& store, Values path) {
      if (is_unread || unread_members.contains(variable.member_of(path))) store = Inst();
    });
    if (is_unread) unread.push_back(declaration.value);
  }
  check(written, next, diagnostics);
  if (!unread.empty()) make_private(module, unread);
}

std::map<u32, LinkedComponent> link_inputs(Module& module) {
  std::map<u32, LinkedComponent> read;
  for (Declaration& declaration : module.declarations) {
    if (!is_in(module, declaration, StorageClass::Input)) continue;
    const Variable variable(module, declaration);
    if (variable.parts.empty()) continue;
    std::set<u32> members;
    for_each_access(module, declaration.value,
                    [&](const Inst&, Values path) { members.insert(variable.member_of(path)); });
    // Merely declaring a per-sample input makes the shader run once for each sample, so it must
    // stay.
    if (declaration.keep && runs_per_sample(module, declaration)) members.insert(kWhole);
    if (is_passed_through(module, declaration)) members.insert(kWhole);
    if (members.empty()) take_off_interface(module, declaration);
    for (const Part& part : variable.parts) {
      if (members.contains(kWhole) || members.contains(part.member))
        read.insert(part.components.begin(), part.components.end());
    }
  }
  return read;
}

}  // namespace shale::driver
