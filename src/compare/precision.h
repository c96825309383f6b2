#pragma once

#include "compare/code_hashes.h"
#include "compare/diff.h"

// Each gives an instruction of `own`, or nullptr.
namespace shale::compare {

// One that has the flag, while its equal in `other` lacks it.
const ir::Inst* find_newly_marked(const Code& own, const Code& other, u16 flag);

// One that has reduced precision, where `other` works with full precision.
const ir::Inst* find_less_precise(const Code& own, const Code& other, Relation relation);

}  // namespace shale::compare
