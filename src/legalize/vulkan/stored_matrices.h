#pragma once

#include "ir/builder.h"

namespace shale::legalize::vulkan {

// SPIR-V cannot declare two of HLSL's matrix layouts:
//
// - A matrix of integers or bools is an array of rows, and an array cannot lie by columns. Its
//   Layout has `row_major`, as that of a float matrix would. It is stored as an array of columns.
// - Direct3D packs a value into the padding after the last row of a matrix, which SPIR-V counts as
//   a part of the matrix. Its Layout has `is_spread`. It is stored as an array of rows.
//
// This gives buffers those types, and rewrites the accesses. Handles must be resolved, and pointers
// to buffers must not be parameters. Tells whether it changed anything.
bool store_matrices_as_arrays(ir::Module& module, ir::Builder::Settings settings);

}  // namespace shale::legalize::vulkan
