// Hands out ids, and writes each type, constant and global variable when it is first needed. Types
// are in declare_types.cpp, and the rest in declare_globals.cpp.
#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "ir/module.h"
#include "write/spirv/requirements.h"
#include "write/spirv/section.h"
#include "write/spirv/writer.h"

namespace shale::spirv {

class Declarations {
 public:
  Declarations(ir::Module& module, Requirements& requirements, const WriteOptions& options);

  u32 new_id() { return next_id_++; }
  u32 id_bound() const { return next_id_; }

  u32 type(ir::TypeId id) {
    const bool known = raw(id) < plain_types_.size() && plain_types_[raw(id)] != 0;
    return known ? plain_types_[raw(id)] : type(id, ir::LayoutId::None);
  }
  // Gives the type as it is stored under this layout: with offsets and strides, and uint for bool.
  u32 type(ir::TypeId id, ir::LayoutId layout);
  // Whether this is a samplerBuffer in SPIR-V 1.6, which allows only its image type.
  bool is_bare_buffer(ir::TypeId sampled_image) const;
  u32 pointer_type(spv::StorageClass storage, u32 pointee);
  u32 untyped_pointer_type(spv::StorageClass storage) {
    return unique_type(Op::TypeUntypedPointerKHR, {raw(storage)});
  }
  u32 function_type(List<u32> result_then_parameters) {
    return unique_type(Op::TypeFunction, result_then_parameters);
  }

  // The id of a global, or the number of a literal.
  u32 word(ir::Value value) {
    if (value.is_literal()) return module_.number_of(value);
    const bool known = value.index() < globals_.size() && globals_[value.index()] != 0;
    return known ? globals_[value.index()] : declare_global(value);
  }
  // Records the id of a function that instructions take as an operand.
  void bind_function(u32 function, u32 id);
  u32 instruction_set(std::string_view name);
  u32 string(std::string_view text) { return word(module_.string(text)); }

  // The array type through which `variable` views a descriptor heap.
  u32 heap_array_type(const ir::Declaration& variable);

  void name(u32 id, std::string_view text);
  void decorate(u32 id, spv::Decoration kind, List<u32> literals = {});
  void decorate_once(u32 id, spv::Decoration kind) {
    if (!std::exchange(decorated_[pair_key(id, raw(kind))], true)) decorate(id, kind);
  }
  // Adds the decoration `kind` if the variable or parameter `id` holds buffer references, because
  // SPIR-V requires it to say whether they may alias.
  void decorate_reference_holder(u32 id, ir::TypeId held, spv::Decoration kind);

  // `target` is an id, or a struct's id and a member's index.
  void decorate(List<u32> target, const ir::Decoration& decoration);
  // Returns a pointer type whose ArrayStride is `stride`, as OpPtrAccessChain needs. This is
  // `type(pointer)` unless that type has been given another stride.
  u32 strided_pointer_type(ir::TypeId pointer, u32 stride);

  // A variable that OpEntryPoint must list if the entry point uses it.
  struct Listed {
    u32 id;
    ir::Value variable;  // none for a descriptor heap
  };
  const std::vector<Listed>& interface() const { return interface_; }

  // Fills WrittenIds::globals, if the options ask for ids. Call it after everything is declared.
  void export_global_ids() const;

  Section imports, strings, names, annotations, body;

 private:
  struct UniqueType {
    u32 offset;  // of its instruction in `body`
    u32 id;
  };
  struct ForwardPointer {
    ir::TypeId type;
    u32 id;
  };

  // Declares a type unless an equal one exists. SPIR-V forbids duplicates of non-aggregate types.
  u32 unique_type(Op op, List<u32> operands);
  u32 declare_type(ir::TypeId id, ir::LayoutId layout);
  u32 declare_scalar(Scalar scalar);
  u32 declare_array(ir::Type type, ir::LayoutId layout);
  u32 declare_struct(ir::TypeId id, ir::LayoutId layout);
  u32 declare_pointer(ir::TypeId id);
  u32 declare_cooperative_matrix(ir::TypeId id);
  void decorate_member_layout(u32 id, u32 index, ir::TypeId type, ir::Layout::Field field);
  void complete_forward_pointers();
  spv::StorageClass written_storage(spv::StorageClass storage);

  u32 declare_global(ir::Value root);
  u32 write_global(ir::Value value);
  u32 write_scalar(const ir::Global& global);
  u32 write_variable(const ir::Declaration& variable);
  u32 heap_variable(bool samplers);

  void decorate_memory(List<u32> target, u16 memory);

  ir::Module& module_;
  Requirements& requirements_;
  const WriteOptions& options_;
  u32 next_id_ = 1;
  std::vector<u32> plain_types_;  // ids, by TypeId
  FlatMap<u32> laid_out_types_;   // ids, by TypeId and LayoutId
  HashIndex unique_index_{256};
  std::vector<UniqueType> unique_types_;
  std::vector<ForwardPointer> forward_pointers_;
  u32 type_depth_ = 0;
  std::vector<ir::LayoutId> buffer_blocks_;  // of the blocks that are decorated BufferBlock
  bool has_storage_buffer_class_;
  std::vector<u32> globals_;  // ids, by the index of a global
  std::vector<Listed> interface_;
  FlatMap<u32> pointer_strides_;  // by type id
  std::vector<std::pair<std::string_view, u32>> instruction_sets_;
  FlatMap<bool> decorated_;   // by id and kind, for decorate_once
  FlatMap<u32> heap_arrays_;  // type ids, by variable
  u32 heaps_[2] = {};         // the ids of the resource heap and the sampler heap
};

}  // namespace shale::spirv
