#pragma once

#include "front/hlsl/context.h"

// Reads and writes a stage's inputs and outputs.
namespace shale::hlsl {

// In stage_io.cpp. The tree has no variables until a Signature takes it.
StageTree& grow_stage_tree(Context& context, const Declared& declared, const Type* type,
                           u32 vertices);
// With no `vertex`, all of them as an array.
Value read_stage(Emitter& e, const StageTree& tree, Value vertex = {});
void write_stage(Emitter& e, const StageTree& tree, Value vertex, Value value);
// One of the scalars of a built-in.
void write_stage_scalar(Emitter& e, const StageTree& leaf, Value vertex, Value position,
                        Value value);

// For payloads and hit attributes: one variable for each type.
Value variable_for(Context& context, spv::StorageClass storage, ir::TypeId type);

// In mesh_outputs.cpp. The invocations share these, so each assignment goes straight to the
// variables, and writes no more than it names.
Term declare_mesh_output(Context& context, const Parameter& parameter);
// Null unless the term is the whole or a part of one.
const StageTree* mesh_output_of(const Context& context, const Term& term);
Term mesh_output_element(Context& context, const StageTree& tree, const Term& index, Loc loc);
Term mesh_output_field(Context& context, const Term& whole, const StageTree& tree,
                       const Field& field, Loc loc);
Term mesh_output_scalars(Context& context, const Term& whole, const StageTree& leaf,
                         Terms positions, Loc loc);

}  // namespace shale::hlsl
