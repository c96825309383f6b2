#pragma once

#include "front/hlsl/builtins/emit/arithmetic.h"

// The IR for the intrinsics of wave_intrinsics.cpp. Most take their instruction from the row's
// `op`.
namespace shale::hlsl::emit {

RowFormula wave_instruction, wave_all_equal, wave_match, quad_read_lane;
// The row's `detail` is the spv::GroupOperation. A second operand is the mask of a partition.
RowFormula wave_count_bits, wave_reduce;
// The row's `detail` is the direction of OpGroupNonUniformQuadSwap.
RowFormula quad_swap;
// The row's `op` combines two of the quad's bools.
RowFormula quad_vote;

}  // namespace shale::hlsl::emit
