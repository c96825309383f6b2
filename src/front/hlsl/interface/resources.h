// Checks and records the declarations and uses of what the application provides: textures,
// samplers, buffers and constants. The IR variables are made later, for each lowering, by
// resource_variables.h.
//
// As a value, a resource is a handle: a uint that a parameter or a struct can hold. An access goes
// through `pointer_to`. If the expression names a declaration, that gives the variable directly.
// Otherwise legalization traces the handle back to its declaration.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "front/hlsl/interface/resource_table.h"
#include "ir/source_layout.h"

namespace shale::hlsl {

class Resources {
 public:
  // `exprs` need not be constructed yet. `module` must have an interface.
  Resources(ExprFactory& exprs, ir::Module& module, ResourceTable& table)
      : exprs_(exprs),
        module_(module),
        interface_(*module.interface),
        table_(table),
        packed_layouts_(interface_, module.layouts) {}

  // Declarations, in resources.cpp. Each returns the expression that the name stands for.

  // A resource, or an array or a struct of resources.
  TypedExpr declare(const Declared& declared);
  // Push constants or a shader record.
  TypedExpr declare_block(const Declared& declared, spv::StorageClass storage);
  // A uniform outside of any cbuffer, which becomes a member of $Globals.
  TypedExpr add_global_constant(const Declared& declared);
  // A cbuffer, or with `in_storage` a tbuffer, whose members are the fields of `record`.
  TypedExpr declare_constants(const Declared& declared, Record& record, bool in_storage);
  // The variable of the buffer whose members are the fields of `record`. It is available before the
  // buffer is declared, so that one member can be used in the declaration of a later one.
  TypedExpr variable_of_members(const Record& record);
  // An entry of a descriptor heap, converted to the resource `type`.
  TypedExpr from_heap(const TypedExpr& entry, const Type* type);

  // Notes a parameter, a result, a field or a variable that is `globallycoherent`.
  void note_if_coherent(const Declared& holder) {
    if (holder.has(modifier::kCoherent))
      table_.coherent_types.push_back(holder.type->without_arrays()->plain);
  }
  // Returns `uniform`. If it is a member of a constant buffer and `initial` is a constant, records
  // `initial` for reflection.
  TypedExpr with_initializer(const TypedExpr& uniform, const TypedExpr& initial);
  // Completes $Globals and the targets of buffer pointers, after the last declaration.
  void finish_declarations();

  // Uses, in resource_access.cpp.

  // The pointer to a resource, or to its companion: the counter of a structured buffer, or a byte
  // address buffer seen as 64-bit integers.
  TypedExpr pointer_to(const TypedExpr& resource, bool companion = false);
  // Whether vk::combinedImageSampler joins the image and the sampler into one descriptor.
  bool are_combined(const TypedExpr& image, const TypedExpr& sampler) const;
  // The struct in a ConstantBuffer or a TextureBuffer.
  TypedExpr contents_of(const TypedExpr& constant_buffer);
  // Indexes an array of resources. The result has no node if `array` is an ordinary array of
  // handles, which is indexed like any other array.
  TypedExpr element_of(const TypedExpr& array, const TypedExpr& index, Loc loc);
  // Converts a declared array of resources for a parameter whose `type` is an unsized array.
  TypedExpr as_unsized(const TypedExpr& array, const Type* type);

  // Types, in resource_types.cpp.

  // The pointer to one resource of this type, with the attributes of `declared`.
  ir::TypeId pointer_type(const Type* type, const Declared& declared);
  ir::TypeId counter_pointer();
  ir::TypeId wide_alias_pointer();
  // The type of an address of `pointee`. It points to a block whose only member is the pointee.
  ir::TypeId buffer_pointer_to(const Type* pointee, u32 alignment, Loc loc);
  // The layout that `sizeof` and byte address buffers use on every target.
  ir::LayoutId packed_layout_of(const Type* type, Loc loc);
  // The stride of a structured buffer, as a uint. It is not a constant, since it depends on the
  // layout that the target chooses.
  TypedExpr stride_of(const Type* element, Loc loc);
  ir::SourceTypeId source_type_of(const Type* type, Loc loc) {
    return table_.source_types.describe(exprs_, type, loc);
  }

 private:
  using Form = ir::BufferContents::Form;
  using Usage = ir::BufferContents::Usage;

  // The target of vk::BufferPointer or vk::RawBufferLoad, which may not be complete yet.
  struct Pointee {
    const Type* type;
    u32 alignment;  // 0 means the alignment of its layout
    ir::TypeId pointer;
    Loc loc;
  };

  ResourceId add(const Declared& declared, std::string_view name, const Type* type);
  ResourceId add_block(const Declared& declared, std::string_view name, ir::ResourceKind kind,
                       ir::TypeId pointer, const TypedExpr& variable);
  ir::Resource& add_record_of(const Declared& declared, std::string_view name,
                              DeclaredResource resource);
  TypedExpr declare_parts(const Declared& declared, const Type* type, const std::string& name,
                          ir::Resource::Part& part);
  TypedExpr block_variable(const Type* type, Loc loc);

  TypedExpr handle(ResourceId resource, const Type* type, const TypedExpr& index, Loc loc);

  ir::TypeId image_type(const Type* type, const Declared& declared);
  ir::TypeId pointer_to_members(const Type* type, spv::StorageClass storage, Usage usage, Loc loc);
  ir::TypeId pointer_to_block(std::string_view name, ir::Member member, const Type* type, Form form,
                              Loc loc);
  void complete_pointee(const Pointee& pointee);

  ExprFactory& exprs_;
  ir::Module& module_;
  ir::Interface& interface_;
  ResourceTable& table_;
  ir::SourceLayouts packed_layouts_;

  FlatMap<ResourceId> heaps_;         // by the Type::id of the entries
  FlatMap<TypedExpr> member_blocks_;  // by the Type::id of a cbuffer's struct
  std::vector<Pointee> pointees_;
  std::vector<std::pair<tree::Expr*, ir::Value>> initializers_;  // of Member nodes
  Record* globals_ = nullptr;
  ResourceId globals_id_{};
};

// In image_formats.cpp.

// The format that vk::image_format names, or else the one that the texel type implies.
spv::ImageFormat image_format(ExprFactory& exprs, const Type* image, const Declared& declared);
// Whether the texel holds doubles or several 64-bit integers, for which there is no image format.
// As in Direct3D, each such component is stored as two uints.
bool is_stored_as_words(const Type* texel);
// The scalar type that an image instruction reads from an image of these texels.
Base sampled_base(const Type* texel);

}  // namespace shale::hlsl
