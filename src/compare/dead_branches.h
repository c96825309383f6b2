#pragma once

#include "exec/decode/program.h"

namespace shale::compare {

struct Liveness {
  bool is_dead = false;         // no input can reach the instruction
  std::optional<bool> outcome;  // that the condition of an If or a Select always has
};

// By function and instruction. An outcome is known if the condition is constant, or only compares
// one integer input with constants.
std::vector<std::vector<Liveness>> find_dead_code(const exec::Program& program);

}  // namespace shale::compare
