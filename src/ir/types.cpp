#include "ir/types.h"

#include <algorithm>

namespace shale::ir {
namespace {

constexpr auto make_fixed_types() {
  std::array<Type, raw(TypeId::FirstInterned)> types{};
  for (u32 s = 0; s < kScalarCount; ++s) {
    const auto scalar = static_cast<Scalar>(s);
    const u32 mask = holds::scalar(scalar);
    types[raw(numeric_type(scalar))] = {TypeKind::Scalar, scalar, 0, 1, TypeId::None, 0, mask};
    for (u32 rows = 2; rows <= 4; ++rows) {
      const TypeId column = numeric_type(scalar, rows);
      types[raw(column)] = {TypeKind::Vector, scalar, 0, rows, numeric_type(scalar), 0, mask};
      if (!is_float(scalar) || is_storage_float(scalar)) continue;
      for (u32 columns = 2; columns <= 4; ++columns) {
        types[raw(matrix_type(scalar, columns, rows))] = {
            TypeKind::Matrix, scalar, 0, columns, column, 0, mask | holds::kMatrix};
      }
    }
  }
  const auto set = [&](TypeId id, TypeKind kind, u32 mask) {
    types[raw(id)].kind = kind;
    types[raw(id)].holds = mask;
  };
  set(TypeId::Void, TypeKind::Void, 0);
  set(TypeId::String, TypeKind::String, 0);
  set(TypeId::AccelerationStructure, TypeKind::AccelerationStructure, holds::kDescriptor);
  for (const TypeId id : {TypeId::RayQuery, TypeId::HitObjectNV, TypeId::HitObjectEXT})
    set(id, TypeKind::RayQuery, holds::kRayQuery);
  set(TypeId::Sampler, TypeKind::Sampler, holds::kDescriptor);
  set(TypeId::ShadowSampler, TypeKind::Sampler, holds::kDescriptor);
  return types;
}

constexpr auto kFixedTypes = make_fixed_types();

u32 saturate(u64 count) { return static_cast<u32>(std::min<u64>(count, ~u32{0})); }

}  // namespace

ImageShape Type::image() const {
  return {spv::Dim{count},    (detail & 1) != 0,  (detail & 2) != 0,
          (detail & 4) != 0,  (detail & 8) != 0,  spv::ImageFormat{detail >> 8},
          (detail & 16) != 0, (detail & 32) != 0, (detail & 64) != 0,
          (detail & 128) != 0};
}

Types::Types() : index_(128) {
  types_.reserve(size32(kFixedTypes) * 3);
  for (const Type& type : kFixedTypes) types_.push_back(type);
}

TypeId Types::intern(TypeKind kind, u32 count, TypeId element, u32 detail) {
  const u64 hash =
      hash_mix(hash_mix(0, pair_key(raw(element), count)), pair_key(detail, raw(kind)));
  const u32 at = index_.find_or_add(hash, size(), [&](u32 i) {
    const Type& old = types_[i];
    return old.kind == kind && old.count == count && old.element == element && old.detail == detail;
  });
  if (at != size()) return TypeId{at};

  const Type inner = types_[raw(element)];
  Type type{kind, Scalar::None, 0, count, element, detail, inner.holds};
  switch (kind) {
    case TypeKind::CooperativeMatrix:
      type.scalar = inner.scalar;
      type.holds |= holds::kCooperativeMatrix;
      break;
    case TypeKind::CooperativeVector: type.holds |= holds::kCooperativeMatrix; [[fallthrough]];
    case TypeKind::LongVector:
      type.scalar = inner.scalar;
      type.holds |= holds::kLongVector | (count == 0 ? holds::kSpecializedVector : 0);
      break;
    case TypeKind::RuntimeArray: type.holds |= holds::kRuntimeArray; [[fallthrough]];
    case TypeKind::Array:
      type.depth = static_cast<u16>(inner.depth + 1);
      type.leaves = saturate(u64{inner.leaves} * count);
      break;
    case TypeKind::Pointer: type.holds = holds::kPointer; break;
    case TypeKind::Raw: type.holds = holds::kRaw; break;
    default: type.holds = holds::kDescriptor; break;
  }
  types_.push_back(type);
  return TypeId{at};
}

u32 Types::intern_list(Values values) {
  const auto found = std::find_if(lists_.begin(), lists_.end(), [&](const auto& list) {
    return std::equal(list.begin(), list.end(), values.begin(), values.end());
  });
  const auto at = static_cast<u32>(found - lists_.begin());
  if (found == lists_.end()) lists_.emplace_back(values.begin(), values.end());
  return at;
}

TypeId Types::array(TypeId element, Value length, u32 count, bool specialized) {
  const TypeId id = intern(TypeKind::Array, count, element, length.index());
  if (specialized) types_[raw(id)].holds |= holds::kSpecializedLength;
  return id;
}

TypeId Types::image(Scalar sampled, ImageShape shape) {
  const u32 detail = u32{shape.depth} | u32{shape.arrayed} << 1 | u32{shape.multisampled} << 2 |
                     u32{shape.storage} << 3 | u32{shape.external} << 4 |
                     u32{shape.was_rectangle} << 5 | u32{shape.yuv} << 6 |
                     u32{shape.pixel_local} << 7 | raw(shape.format) << 8;
  return intern(TypeKind::Image, raw(shape.dim), numeric_type(sampled), detail);
}

TypeId Types::cooperative_matrix(TypeId component, Values parameters) {
  return intern(TypeKind::CooperativeMatrix, 0, component, intern_list(parameters));
}

TypeId Types::extension_type(Op op, Values operands, u32 holds) {
  const TypeId id = raw_type(traits(op).number, operands);
  types_[raw(id)].holds = holds;
  return id;
}

TypeId Types::raw_type(u32 opcode, Values operands, std::vector<Decoration> decorations) {
  if (decorations.empty())
    return intern(TypeKind::Raw, opcode, TypeId::None, intern_list(operands));
  types_.push_back(
      {TypeKind::Raw, Scalar::None, 0, opcode, TypeId::None, intern_list(operands), holds::kRaw});
  return raw_decorations_.emplace_back(TypeId{size() - 1}, std::move(decorations)).first;
}

std::span<const Decoration> Types::raw_decorations(TypeId id) const {
  for (const auto& [type, decorations] : raw_decorations_) {
    if (type == id) return decorations;
  }
  return {};
}

TypeId Types::add_struct(std::string_view name) {
  types_.push_back({TypeKind::Struct, Scalar::None, 0, 0, TypeId::None, size32(structs_)});
  structs_.emplace_back().name = name;
  return TypeId{size() - 1};
}

void Types::complete_struct(TypeId id) {
  Type& type = types_[raw(id)];
  type.count = type.holds = type.leaves = 0;
  for (const Member& member : struct_of(id).members) {
    const Type& inner = types_[raw(member.type)];
    ++type.count;
    type.holds |= inner.holds;
    type.leaves = saturate(u64{type.leaves} + inner.leaves);
    type.depth = std::max(type.depth, static_cast<u16>(inner.depth + 1));
  }
}

TypeId Types::without_arrays(TypeId id) const {
  while (types_[raw(id)].is_array()) id = types_[raw(id)].element;
  return id;
}

TypeId Types::with_scalar(TypeId id, Scalar scalar) const {
  const Type type = types_[raw(id)];
  return type.is(TypeKind::Matrix) ? matrix_type(scalar, type.count, rows(id))
                                   : numeric_type(scalar, type.count);
}

TypeId Types::with_component(TypeId id, Scalar scalar) {
  const Type type = types_[raw(id)];
  return type.is_numbers() ? with_scalar(id, scalar)
                           : intern(type.kind, type.count, numeric_type(scalar), type.detail);
}

}  // namespace shale::ir
