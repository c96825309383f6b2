#pragma once

#include <span>
#include <vector>

#include "compare/code_hashes.h"
#include "compare/diff.h"
#include "compare/plan.h"

// Differences that running cannot show.
namespace shale::compare {

// Finds differences that change what a GPU does but that the executor does not model: precision,
// execution modes and qualifiers. It reads the two shaders and runs nothing.
std::vector<Doubt> compare_declarations(const Plan& plan, std::span<const exec::Stage, 2> stages,
                                        std::span<const Code, 2> code, const Options& options);

}  // namespace shale::compare
