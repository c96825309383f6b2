// Declares as arrays the matrices whose layout in a buffer SPIR-V cannot express. There are two
// kinds:
//
// - A column_major matrix of integers or bools. The IR holds it as an array of rows, and an array
//   cannot be declared as transposed. Its Layout has `row_major`, as a float matrix's would. So an
//   int2x3 is stored as int2[3], and an access to m[r][c] becomes one to [c][r].
// - A matrix in whose trailing padding Direct3D has packed another member. SPIR-V counts that
//   padding as part of the matrix. Its Layout has `is_spread`, and it is stored as an array of
//   rows.
#pragma once

#include "ir/builder.h"

namespace shale::legalize::vulkan {

// Gives the buffers their stored types and rewrites the accesses. Handles must be resolved, and no
// function may take a pointer to a buffer. Returns whether it changed anything.
bool store_matrices_as_arrays(ir::Module& module, ir::Builder::Settings settings);

}  // namespace shale::legalize::vulkan
