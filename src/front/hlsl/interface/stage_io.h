// Moves values between an entry point's structs and the variables of its stage.
#pragma once

#include "front/hlsl/interface/lowering.h"

namespace shale::hlsl {

// Splits a parameter or a result into its fields, and works out the semantic of each leaf. `type`
// is the type of one vertex. The leaves have no variables until a Signature declares them.
StageTree& make_stage_tree(Lowering& lowering, const Declared& declared, const Type* type,
                           u32 vertices);
// Reads an input. If it has several vertices, the result is the array of them all.
Value read_stage(Emitter& e, const StageTree& tree);
// Writes an output. `vertex` is none unless the output has several vertices.
void write_stage(Emitter& e, const StageTree& tree, Value vertex, Value value);
// Writes the part at `path` of an output that is a leaf.
void write_stage_leaf(Emitter& e, const StageTree& leaf, Value vertex, Values path, Value value);

}  // namespace shale::hlsl
