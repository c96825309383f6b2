#pragma once

#include "compare/code_hashes.h"
#include "compare/diff.h"
#include "compare/plan.h"

namespace shale::compare {

// Differences that change what a GPU does and that the executor does not model: precision,
// execution modes and qualifiers. They are found by reading the two shaders.
std::vector<Doubt> compare_declarations(const Plan& plan, std::span<const exec::Stage, 2> stages,
                                        std::span<const Code, 2> code, const Options& options);

}  // namespace shale::compare
