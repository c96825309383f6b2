// Writes the index and the C header, once every permutation has been built. Each function throws
// UsageError.
#pragma once

#include <span>
#include <string>

#include "build/builder.h"

namespace shale::build {

// Reads a permutation's output from the output folder, and checks its digest.
std::string read_output(const Plan& plan, const Built& built);

// Writes the index and the header, and deletes the outputs that the index no longer lists.
void write_products(const Plan& plan, std::span<const Built> table);

}  // namespace shale::build
