// Describes IR types, with their layouts, as the SPIR-V writer declared them.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "ir/module.h"
#include "reflect/reflection.h"
#include "spirv/written_ids.h"

namespace shale::reflect {

class TypeTable {
 public:
  // Adds every type that the writer declared to `reflection`.
  TypeTable(const ir::Module& module, const spirv::WrittenIds& ids, Reflection& reflection);

  // The same type and layout always give the same object.
  Type& of(ir::TypeId id, ir::LayoutId layout);
  // Gives mutable access to a Type that this table handed out.
  Type& writable(const Type* type) { return const_cast<Type&>(*type); }

  Count count_of(ir::Value constant) const;
  // Empty if `constant` is none, or has no value before specialization.
  Scalars scalars_of(ir::Value constant) const;
  // The ir::memory qualifiers that the writer turns into decorations.
  u16 written_qualifiers(u16 memory, std::span<const ir::Decoration> decorations) const;

 private:
  Type& describe(ir::TypeId id, ir::LayoutId layout);
  void describe_numbers(Type& result, ir::TypeId id, ir::LayoutId layout);
  void describe_array(Type& result, ir::Type array, ir::LayoutId layout);
  void describe_struct(Type& result, ir::TypeId id, ir::LayoutId layout);
  void describe_image(Type& result, ir::TypeId id);
  bool describe_inline_spirv(Type& result, ir::TypeId id);
  u32 spirv_id_of(ir::TypeId id, ir::LayoutId layout) const;
  bool add_scalars(ir::TypeId id, ir::Value constant, Scalars& scalars) const;

  const ir::Module& module_;
  const spirv::WrittenIds& ids_;
  Reflection& reflection_;
  FlatMap<u32> spirv_ids_;    // by TypeId and LayoutId
  FlatMap<Type*> described_;  // by TypeId and LayoutId
  // References whose targets are still to be described. A target may hold the reference itself.
  std::vector<std::pair<Type*, ir::Type>> open_references_;
};

// The first operand of the decoration `kind`, if `decorations` has one.
std::optional<u32> decorated_number(const ir::Module& module,
                                    std::span<const ir::Decoration> decorations,
                                    spv::Decoration kind);

}  // namespace shale::reflect
