#pragma once

#include <span>

#include "build/builder.h"

// What is written once every permutation is there. Each function throws UsageError.
namespace shale::build {

// The bytes of a permutation, from the output folder.
std::string read_output(const Plan& plan, const Built& built);

// The index and the header. Outputs that are no longer listed go.
void write_products(const Plan& plan, std::span<const Built> table);

}  // namespace shale::build
