#pragma once

#include <deque>

#include "front/hlsl/interface/layout.h"

namespace shale::hlsl {

// One variable that takes a binding.
struct Resource {
  enum class Role : u8 { Declared, Globals, Counter, ResourceHeap, SamplerHeap, CounterHeap };

  Role role = Role::Declared;
  Declared declared;  // for a counter, as its buffer
  std::string_view name;
  const Type* type = nullptr;  // of one element; null for a cbuffer or a counter
  char letter = 'b';           // of its kind of register
  bool is_array = false;
  bool is_reached = false;  // by code that was lowered
  bool is_passed = false;   // such code uses it as a value
  u32 length = 1;           // of all dimensions together; 0 for no size
  ir::Value variable;
  Resource* counter = nullptr;
  ir::Value wide_words;  // a byte address buffer again, as 64-bit integers
  // The parts of one struct or flattened array take consecutive bindings.
  const Resource* first_part = nullptr;
  u32 part_offset = 0;
  u32 slots = 1;
  Binding binding;
};

// Declares what the application provides: textures, samplers, buffers and constants.
class Resources {
 public:
  explicit Resources(Context& context) : context_(context) {}

  // Each gives what the name then stands for.
  TypedExpr declare(const Declared& declared);
  TypedExpr declare_block(const Declared& declared, spv::StorageClass storage);
  TypedExpr add_global_constant(const Declared& declared);
  // A cbuffer or a tbuffer, whose members are the fields of `record`.
  TypedExpr declare_constants(const Declared& declared, Record& record, bool in_storage);
  // Stands for that buffer while its members are declared.
  TypedExpr variable_of_members(Record& record);
  TypedExpr from_heap(const TypedExpr& entry, const Type* type);

  // The pointer to a resource, or to its companion: its counter, or its wide words.
  TypedExpr pointer_to(const TypedExpr& resource, bool companion = false);
  // Of one element, as `declared` would have it.
  ir::TypeId pointer_type(const Type* type, const Declared& declared);
  // Whether the two are declared as one combined image sampler.
  bool are_combined(const TypedExpr& image, const TypedExpr& sampler);
  TypedExpr contents_of(const TypedExpr& constant_buffer);
  // Null if the array is not itself a declaration.
  TypedExpr element_of(const TypedExpr& array, const TypedExpr& index, Loc loc);
  TypedExpr as_unsized(const TypedExpr& array, const Type* type);
  // A pointer's target is a block of one member, which is filled in once it is complete.
  ir::TypeId buffer_pointer_to(const Type* pointee, u32 alignment, Loc loc);

  // For a parameter, a result, a field or a variable, which may be `globallycoherent`.
  void note_if_coherent(const Declared& holder) {
    if (holder.has(modifier::kCoherent))
      coherent_types_.push_back(holder.type->without_arrays()->plain);
  }
  // Keeps a constant `initial` for the reflection, if `uniform` is a member of a constant buffer.
  TypedExpr with_initializer(const TypedExpr& uniform, const TypedExpr& initial);

  // After the last declaration.
  void finish_declarations();
  // These two after lowering.
  void qualify_memory();
  void assign_bindings(std::optional<Stage> stage);  // none for several entry points

  bool uses_ordered_views = false;

 private:
  struct Pointee {
    const Type* type;
    u32 alignment;
    ir::TypeId pointer;
    Loc loc;
  };

  Resource& add(const Declared& declared, const Type* type, std::string_view name);
  TypedExpr declare_parts(const Declared& declared, const Type* type, const std::string& name,
                          Resource*& first);
  void make_variable(Resource& resource, ir::TypeId pointer);
  ir::TypeId image_type(const Type* type, const Declared& declared);
  ir::TypeId block_pointer(std::string_view name, ir::Member member, ir::LayoutId layout);
  TypedExpr handle(Resource& resource, const Type* type, const TypedExpr& index, Loc loc);
  Resource* resource_of(const TypedExpr& term);
  ir::TypeId counter_pointer();
  ir::Value counter_of(Resource& resource);
  ir::TypeId wide_words_pointer();
  ir::Value companion_of(Resource& resource);
  TypedExpr block_variable(ir::Value variable, const Type* type, Loc loc);

  Context& context_;
  std::deque<Resource> all_;
  std::vector<Resource*> handled_;  // by the number in a handle's node
  FlatMap<ir::TypeId> pointer_types_;
  FlatMap<Resource*> heaps_;
  FlatMap<TypedExpr> buffers_;  // by their types
  std::vector<Pointee> pointees_;
  std::vector<const Type*> coherent_types_;
  std::vector<std::pair<tree::Expr*, ir::Value>> initializers_;  // of Member nodes
  Record* globals_ = nullptr;
  TypedExpr globals_variable_;
  ir::LayoutId globals_layout_ = ir::LayoutId::None;
  ir::TypeId counter_pointer_ = ir::TypeId::None;
  bool has_wide_atomics_ = false;
  bool has_parts_ = false;  // every array then takes a binding for each element
};

// In image_formats.cpp. The one that the declaration names, or else the one for its texels.
spv::ImageFormat image_format(Context& context, const Type* image, const Declared& declared);
// Vulkan has no format for doubles or for pairs of 64 bits. As in Direct3D, each takes two uints.
bool is_stored_as_words(const Type* texel);
// What SPIR-V reads from an image of these texels.
Base sampled_base(const Type* texel);

}  // namespace shale::hlsl
