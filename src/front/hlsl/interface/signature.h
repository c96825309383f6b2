#pragma once

#include "front/hlsl/check/context.h"
#include "front/hlsl/interface/system_values.h"

namespace shale::hlsl {

// All the inputs of an entry point, or all its outputs. It gives them the variables, built-ins and
// locations that DXC would.
class Signature {
 public:
  Signature(Context& context, Stage stage, bool is_input)
      : context_(context), stage_(stage), is_input_(is_input) {}

  // `number` is that of a geometry shader's stream, where it has several.
  void add(StageTree& tree, std::optional<u32> stream = {});
  void add_mesh_indices(StageTree& tree, spv::BuiltIn kind);
  void finish(ir::EntryPoint& entry);

  // By its semantic in lower case, with no index.
  const StageTree* find(std::string_view name) const;
  bool is_per_sample() const;

 private:
  struct Leaf {
    StageTree* tree;
    std::string name;  // of its semantic, in lower case
    const SystemValue* built_in;
    std::optional<u32> stream;
  };

  bool in(u16 stage_mask) const { return (stages::of(stage_) & stage_mask) != 0; }
  bool is_patch_constant(const StageTree& leaf) const {
    return leaf.vertices == 0 && in(is_input_ ? stages::kTese : stages::kTesc);
  }
  const char* direction() const { return is_input_ ? "input" : "output"; }
  spv::StorageClass storage() const {
    return is_input_ ? spv::StorageClass::Input : spv::StorageClass::Output;
  }

  const SystemValue* find_built_in(const StageTree& leaf, const std::string& name) const;
  void check_built_in(const StageTree& leaf, const SystemValue& value) const;
  void declare_built_in(const Leaf& leaf, u32 size);
  void declare_distances(spv::BuiltIn kind);
  void declare_variable(const Leaf& leaf);
  void decorate(const Leaf& leaf);
  void decorate_interpolation(const StageTree& leaf, ir::Declaration& variable) const;
  // Equal for variables that may share a location; none for one that may not.
  std::optional<u64> packing_kind(const Leaf& leaf) const;
  void assign_locations();

  Context& context_;
  Stage stage_;
  bool is_input_;
  std::vector<Leaf> leaves_;
};

}  // namespace shale::hlsl
