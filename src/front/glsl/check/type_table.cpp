#include "front/glsl/check/type_table.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace shale::glsl {

namespace holds = ir::holds;

TypeTable::TypeTable(const Environment& environment, ir::Module& target, StructFields& fields)
    : env(environment), module(target), ir_types_(target.types), fields_(fields) {
  module.storage_only = holds::kNarrow;
}

void TypeTable::reserve_for(u32 token_count) {
  const u32 tokens = std::min(token_count, 1U << 15);
  module.reserve_globals(tokens / 16);
  field_positions_.reserve(tokens / 32);
  fields_.reserve(tokens / 128);
}

bool TypeTable::add_field_name(TypeId structure, Name name, u32 position) {
  return std::exchange(field_positions_[pair_key(raw(structure), raw(name))], position + 1) == 0;
}

void TypeTable::set_fields(TypeId structure, std::span<Field> fields) {
  fields_[raw(structure)] = fields;
  if (std::ranges::any_of(
          fields, [&](const Field& field) { return is_precise(field.qualifiers, field.type); }))
    has_precise_member_[raw(structure)] = true;
}

TypeId TypeTable::footprint_result(TypeId footprint) {
  TypeId& result = footprint_results_[raw(footprint)];
  if (result != TypeId::None) return result;
  result = ir_types_.add_struct("ResType");
  std::vector<ir::Member> members = struct_of(footprint).members;
  members.insert(members.begin(), {"single_level", ir::kBool, 0, {}});
  struct_of(result).members = std::move(members);
  ir_types_.complete_struct(result);
  return result;
}

void TypeTable::update_storage_only_types() {
  module.storage_only = (env.has(kInt8Arithmetic) ? 0 : holds::kInt8) |
                        (env.has(kInt16Arithmetic) ? 0 : holds::kInt16) |
                        (env.has(kFloat16Arithmetic) ? 0 : holds::kFloat16);
}

void TypeTable::report_storage_only(TypeId id, Loc loc) const {
  const u32 held = ir_types_[id].holds & module.storage_only;
  const Availability& needed = (held & holds::kInt8) != 0    ? kInt8Arithmetic
                               : (held & holds::kInt16) != 0 ? kInt16Arithmetic
                                                             : kFloat16Arithmetic;
  env.error({loc, DiagnosticId::NeedsExtension},
            "'{}' can only be kept in blocks and converted; this use {}", name_of(id),
            env.explain(needed));
}

}  // namespace shale::glsl
