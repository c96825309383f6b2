// The module's type table, plus what GLSL knows about the members of structs and blocks.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "front/common/pair_types.h"
#include "front/glsl/check/environment.h"
#include "front/glsl/check/symbols.h"
#include "ir/module.h"

namespace shale::glsl {

// GLSL's types are the IR's, so types and constants go straight into the module.
class TypeTable {
 public:
  TypeTable(const Environment& environment, ir::Module& target, StructFields& fields);

  Type operator[](TypeId id) const { return ir_types_[id]; }
  Type of(const Expr* expr) const { return ir_types_[expr->type]; }
  // The type as GLSL spells it, for messages.
  std::string name_of(TypeId id) const { return type_name(ir_types_, id); }

  // The most common operations of ir::Types.
  TypeId without_arrays(TypeId id) const { return ir_types_.without_arrays(id); }
  u32 rows(TypeId id) const { return ir_types_.rows(id); }
  u32 component_count(TypeId id) const { return ir_types_.component_count(id); }
  TypeId with_component(TypeId id, Scalar scalar) { return ir_types_.with_component(id, scalar); }
  ir::Struct& struct_of(TypeId id) { return ir_types_.struct_of(id); }
  const ir::Struct& struct_of(TypeId id) const { return ir_types_.struct_of(id); }

  // Sizes the tables for a shader of this many tokens, since growing them is their main cost.
  void reserve_for(u32 token_count);
  // Records the position of a member by its name. Gives false if the struct has that name already.
  bool add_field_name(TypeId structure, Name name, u32 position);
  // Records the members of a struct or block. They must live in the arena.
  void set_fields(TypeId structure, std::span<Field> fields);
  std::span<Field> fields_of(TypeId structure) const { return *fields_.find(raw(structure)); }
  std::optional<u32> find_field(TypeId structure, Name name) const {
    const u32* position = field_positions_.find(pair_key(raw(structure), raw(name)));
    return position != nullptr ? std::optional(*position - 1) : std::nullopt;
  }
  // A struct with a precise member counts as precise, because storing it stores that member.
  bool is_precise(const Qualifiers& qualifiers, TypeId id) const {
    return qualifiers.has(qualifier::kPrecise) ||
           has_precise_member_.find(raw(without_arrays(id))) != nullptr;
  }

  // The struct that an operation with two results gives.
  TypeId pair_of(TypeId first, TypeId second) { return pairs_.get(ir_types_, first, second); }
  // The struct that a texture footprint operation gives: a bool, then the members of `footprint`.
  TypeId footprint_result(TypeId footprint);

  // Without its arithmetic extension, an 8- or 16-bit type can only be stored and converted. Call
  // this after the extensions have changed.
  void update_storage_only_types();
  // Tells whether values of this type may be computed with, and reports an error if not.
  bool require_arithmetic(TypeId id, Loc loc) const {
    if (!ir_types_[id].has(module.storage_only)) return true;
    report_storage_only(id, loc);
    return false;
  }

  const Environment& env;
  ir::Module& module;

 private:
  SHALE_COLD void report_storage_only(TypeId id, Loc loc) const;

  ir::Types& ir_types_;
  StructFields& fields_;
  FlatMap<u32> field_positions_;      // by struct and name: the position plus one
  FlatMap<bool> has_precise_member_;  // by struct; members of members count too
  front::PairTypes pairs_{"ResType"};
  FlatMap<TypeId> footprint_results_;
};

}  // namespace shale::glsl
