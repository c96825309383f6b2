#pragma once

#include "compare/code_hashes.h"
#include "compare/diff.h"

// Finds differences in precision between two shaders' code. Each function returns an instruction of
// `own`, or nullptr.
namespace shale::compare {

// Finds an instruction that has the flag, while the same instruction in `other` lacks it.
const ir::Inst* find_newly_marked(const Code& own, const Code& other, u16 flag);

// Finds an instruction that has reduced precision where `other` works with full precision.
const ir::Inst* find_less_precise(const Code& own, const Code& other, Relation relation);

}  // namespace shale::compare
