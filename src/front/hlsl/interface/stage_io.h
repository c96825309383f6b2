#pragma once

#include "front/hlsl/check/context.h"

// Reads and writes a stage's inputs and outputs.
namespace shale::hlsl {

// The tree has no variables until a Signature takes it.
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

}  // namespace shale::hlsl
