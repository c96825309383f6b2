// Assigns locations to inputs and outputs, and offsets to those that transform feedback captures.
#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "front/glsl/builtins/builtin_variables.h"
#include "front/glsl/check/declarations.h"
#include "front/glsl/interface/interface.h"
#include "front/glsl/interface/stage_layout.h"

namespace shale::glsl {
namespace {

using spv::Decoration;

constexpr u32 kLocationLimit = 4096;

bool is_wide(Type type) { return bit_width(type.scalar) == 64; }

// Sums `size_of` over the vectors and scalars of a type.
template <class SizeOf>
u64 sum_over_leaves(const ir::Types& types, TypeId id, SizeOf size_of) {
  const Type type = types[id];
  if (type.leaves > kLocationLimit * 4) return u64{1} << 32;
  if (type.is(TypeKind::Array) || type.is(TypeKind::Matrix))
    return type.count * sum_over_leaves(types, type.element, size_of);
  if (!type.is(TypeKind::Struct)) return size_of(type);
  u64 sum = 0;
  for (const ir::Member& member : types.struct_of(id).members)
    sum += sum_over_leaves(types, member.type, size_of);
  return sum;
}

class LocationAssigner {
 public:
  LocationAssigner(TypeTable& types, const ShaderInterface& shader, Linker& linker, Storage storage)
      : types_(types), shader_(shader), linker_(linker), storage_(storage) {}

  void assign() {
    std::vector<Variable*> unplaced;
    for (Variable* variable : shader_.globals()) {
      if (variable->qualifiers.storage != storage_ || is_built_in(*variable)) continue;
      const LayoutSet& layout = *variable->qualifiers.layout;
      if (has_located_member(*variable)) {
        place_members(*variable);
      } else if (layout.has(Key::Location)) {
        place(*variable, layout[Key::Location]);
      } else if (env_.options.assign_locations) {
        unplaced.push_back(variable);
      } else {
        env_.error({variable->loc, DiagnosticId::Interface},
                   "this needs 'layout(location = N)'; or pass {}",
                   env_.diagnostics.flag_for(Setting::AutomaticLocations));
      }
    }
    std::erase_if(unplaced,
                  [&](const Variable* variable) { return reuse_linked_location(*variable); });
    u32 next = first_unmatched_location();
    for (Variable* variable : unplaced) {
      const u64 count = location_count(type_per_vertex(*variable));
      for (u32 at = next; at < std::min<u64>(next + count, used_[0].size()); ++at)
        next = used_[0][at].components != 0 ? at + 1 : next;
      place(*variable, next);
      next = static_cast<u32>(std::min<u64>(next + count, kLocationLimit));
    }
  }

 private:
  struct Use {
    u8 components = 0;
    Scalar scalar = Scalar::None;
    u16 interpolation = 0;
  };

  // Gives null if two variables can share a location, and otherwise the end of the error message.
  static const char* why_incompatible(Use a, Use b) {
    if ((a.components & b.components) != 0) return "";
    if (is_float(a.scalar) != is_float(b.scalar) || bit_width(a.scalar) != bit_width(b.scalar))
      return " by components of another type";
    return nullptr;
  }

  std::span<Field> fields(const Variable& variable) const {
    return variable.is_block ? types_.fields_of(types_.without_arrays(variable.type))
                             : std::span<Field>();
  }
  bool is_built_in(const Variable& variable) const {
    return module_.declaration_of(variable.value).has(Decoration::BuiltIn) ||
           (variable.built_in != nullptr && variable.built_in->built_in != kNoBuiltIn) ||
           (variable.is_block && fields(variable)[0].built_in != nullptr);
  }
  bool has_located_member(const Variable& variable) const {
    return std::ranges::any_of(fields(variable), [](const Field& field) {
      return field.qualifiers.layout->has(Key::Location) ||
             field.qualifiers.layout->has(Key::Component);
    });
  }
  TypeId type_per_vertex(const Variable& variable) const {
    return is_per_vertex(env_, variable.qualifiers) ? types_[variable.type].element : variable.type;
  }
  u64 location_count(TypeId type) const {
    return sum_over_leaves(module_.types, type, [](Type leaf) {
      return is_wide(leaf) && leaf.is(TypeKind::Vector) && leaf.count > 2 ? 2U : 1U;
    });
  }

  // Gives a variable the location that its name has in the linked stage, if that location is free.
  bool reuse_linked_location(const Variable& variable) {
    const LinkedVariable* partner = linker_.find_linked_varying(variable);
    if (partner == nullptr) return false;
    const std::vector<Use>& used = used_[0];
    for (u64 at = partner->place;
         at <
         std::min<u64>(partner->place + location_count(type_per_vertex(variable)), used.size());
         ++at) {
      if (used[at].components != 0) return false;
    }
    place(variable, partner->place);
    return true;
  }

  // OpenGL links by name, so an input that matches no output must not get the location of an
  // unrelated one. Such inputs start after all outputs of the previous stage.
  u32 first_unmatched_location() const {
    const Linkage* before = env_.options.linkage.get();
    if (before == nullptr || storage_ != Storage::In || !env_.is_opengl() ||
        before->stage == env_.stage)
      return 0;
    u32 end = 0;
    for (const LinkedVariable& output : before->outputs)
      end = std::max(end, output.place + output.size);
    return end;
  }

  void place(const Variable& variable, u32 location) {
    const LayoutSet& layout = *variable.qualifiers.layout;
    linker_.link_varying(
        variable, location,
        claim(location, type_per_vertex(variable), variable.qualifiers, variable.loc));
    ir::Declaration& declaration = module_.declaration_of(variable.value);
    declaration.decorations.push_back(module_.decoration(Decoration::Location, location));
    declaration.location_assigned = !layout.has(Key::Location);
  }

  void place_members(const Variable& variable) {
    const LayoutSet& common = *variable.qualifiers.layout;
    if (types_[type_per_vertex(variable)].is_array())
      return env_.error(variable.loc,
                        "the members of an array of blocks cannot have locations of their own");
    ir::Member* member = types_.struct_of(type_per_vertex(variable)).members.data();
    u32 next = common.get(Key::Location, 0);
    for (const Field& field : fields(variable)) {
      const LayoutSet& own = *field.qualifiers.layout;
      if (!own.has(Key::Location) && !common.has(Key::Location))
        env_.error({field.loc, DiagnosticId::Interface},
                   "either the block or every member needs a location");
      next = own.get(Key::Location, next);
      member++->decorations.push_back(module_.decoration(Decoration::Location, next));
      next += claim(next, field.type, field.qualifiers, field.loc);
    }
  }

  // Marks the components that a value of `type` uses from `location` on, and reports overlaps.
  // Returns the number of locations.
  u32 claim(u32 location, TypeId type, const Qualifiers& qualifiers, Loc loc) {
    const LayoutSet& layout = *qualifiers.layout;
    const u64 count = location_count(type);
    if (location + count > kLocationLimit) {
      env_.error({loc, DiagnosticId::Limit}, "this reaches past location {}", kLocationLimit - 1);
      return 0;
    }
    const Type element = types_[types_.without_arrays(type)];
    // The width is in 32-bit components, so a dvec3 or a dvec4 continues in a second location.
    const u32 width =
        element.is_scalar_or_vector() ? element.count * (is_wide(element) ? 2 : 1) : 4;
    const u32 mask = ((1U << width) - 1) << layout.get(Key::Component, 0);
    const auto interpolation =
        static_cast<u16>(qualifiers.flags & (qualifier::kInterpolation | qualifier::kAuxiliary) &
                         ~qualifier::kSmooth);
    const bool may_alias = env_.is_opengl() && !env_.version.es && storage_ == Storage::In &&
                           env_.in(stages::kVert) && env_.options.target != Target::Vulkan &&
                           env_.options.target != Target::OpenGl;
    std::vector<Use>& used = used_[layout.get(Key::Index, 0)];
    used.resize(std::max<size_t>(used.size(), location + count));
    for (u32 at = location; at < location + count; ++at) {
      const u32 part = width > 4 && (at - location) % 2 == 1 ? mask >> 4 : mask & 0xF;
      const Use own{static_cast<u8>(part), element.scalar, interpolation}, before = used[at];
      used[at] = own;
      used[at].components |= before.components;
      if (before.components == 0 || may_alias) continue;
      if (const char* reason = why_incompatible(own, before)) {
        env_.error({loc, DiagnosticId::Interface}, "location {} is already used{}", at, reason);
        break;
      }
      if (own.interpolation != before.interpolation) {
        env_.report_nonportable(
            loc, formatted("the components of location {} differ in their interpolation", at),
            "give them locations of their own");
        break;
      }
    }
    return static_cast<u32>(count);
  }

  TypeTable& types_;
  const Environment& env_ = types_.env;
  ir::Module& module_ = types_.module;
  const ShaderInterface& shader_;
  Linker& linker_;
  Storage storage_;
  std::vector<Use> used_[2];  // by the `index` of dual-source blending, and then by location
};

class FeedbackAssigner {
 public:
  FeedbackAssigner(TypeTable& types, ShaderInterface& shader) : types_(types), shader_(shader) {}

  void assign() {
    std::vector<Variable*> captured;
    for (Variable* variable : shader_.globals()) {
      if (variable->qualifiers.storage == Storage::Out && capture(*variable))
        captured.push_back(variable);
    }
    for (const Variable* variable : captured) {
      const u32 buffer = variable->qualifiers.layout->get(Key::XfbBuffer, 0),
                declared = shader_.stage().xfb_strides[buffer];
      const auto needed =
          static_cast<u32>(round_up(buffers_[buffer].end, buffers_[buffer].alignment));
      if (declared != 0 && (declared < needed || declared % buffers_[buffer].alignment != 0))
        env_.error({variable->loc, DiagnosticId::Interface},
                   "xfb_stride {} does not fit buffer {}, which needs {}", declared, buffer,
                   needed);
      std::vector<ir::Decoration>& decorations =
          module_.declaration_of(variable->value).decorations;
      decorations.push_back(module_.decoration(Decoration::XfbBuffer, buffer));
      decorations.push_back(module_.decoration(Decoration::XfbStride, std::max(declared, needed)));
    }
    if (!captured.empty()) shader_.stage().modes.push_back({spv::ExecutionMode::Xfb, {}});
  }

 private:
  struct Buffer {
    std::vector<std::pair<u64, u64>> extents;
    u64 end = 0;
    u32 alignment = 1;
  };

  bool capture(const Variable& variable) {
    const LayoutSet& common = *variable.qualifiers.layout;
    const u32 buffer = common.get(Key::XfbBuffer, 0);
    if (!variable.is_block) {
      if (common.has(Key::XfbOffset))
        claim(buffer, common[Key::XfbOffset], true, variable.type, variable.loc,
              module_.declaration_of(variable.value).decorations);
      return common.has(Key::XfbOffset);
    }
    const TypeId block = types_.without_arrays(variable.type);
    ir::Member* member = types_.struct_of(block).members.data();
    u64 next = common.get(Key::XfbOffset, 0);
    bool any = false;
    for (const Field& field : types_.fields_of(block)) {
      const LayoutSet& own = *field.qualifiers.layout;
      if (own.get(Key::XfbBuffer, buffer) != buffer)
        env_.error(field.loc, "a member cannot be in another xfb_buffer than its block");
      declare_xfb_stride(env_, shader_, own, buffer);
      if (own.has(Key::XfbOffset) || common.has(Key::XfbOffset)) {
        next = claim(buffer, own.has(Key::XfbOffset) ? own[Key::XfbOffset] : next,
                     own.has(Key::XfbOffset), field.type, field.loc, member->decorations);
        any = true;
      }
      ++member;
    }
    return any;
  }

  // Places one captured output in buffer `index`, and returns the offset just after it.
  u64 claim(u32 index, u64 offset, bool is_given, TypeId type, Loc loc,
            std::vector<ir::Decoration>& decorations) {
    u32 alignment = 1;
    const u64 size = sum_over_leaves(module_.types, type, [&](Type leaf) {
      alignment = std::max(alignment, bit_width(leaf.scalar) / 8);
      return leaf.count * bit_width(leaf.scalar) / 8;
    });
    if (is_given && offset % alignment != 0)
      env_.error({loc, DiagnosticId::Interface}, "this xfb_offset must be a multiple of {}",
                 alignment);
    offset = round_up(offset, alignment);
    const u64 end = offset + round_up(size, alignment);
    Buffer& buffer = buffers_[index];
    if (std::ranges::any_of(buffer.extents, [&](const auto& other) {
          return offset < other.second && other.first < end;
        })) {
      env_.error({loc, DiagnosticId::Interface}, "this overlaps another output in xfb_buffer {}",
                 index);
    }
    buffer.extents.emplace_back(offset, end);
    buffer.end = std::max(buffer.end, end);
    buffer.alignment = std::max(buffer.alignment, alignment);
    decorations.push_back(module_.decoration(Decoration::Offset, static_cast<u32>(offset)));
    return end;
  }

  TypeTable& types_;
  const Environment& env_ = types_.env;
  ir::Module& module_ = types_.module;
  ShaderInterface& shader_;
  Buffer buffers_[4];
};

}  // namespace

void assign_locations(TypeTable& types, const ShaderInterface& shader, Linker& linker) {
  LocationAssigner(types, shader, linker, Storage::In).assign();
  LocationAssigner(types, shader, linker, Storage::Out).assign();
}

void assign_transform_feedback(TypeTable& types, ShaderInterface& shader) {
  FeedbackAssigner(types, shader).assign();
}

}  // namespace shale::glsl
