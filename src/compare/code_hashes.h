#pragma once

#include <algorithm>
#include <vector>

#include "exec/decode/program.h"

// A shader's code as hashes. Code that is the same in two shaders has the same hashes, whatever its
// locals are called. So `diff` can tell whether code that no run reached is at least unchanged.
namespace shale::compare {

struct Code {
  struct Instruction {
    const ir::Inst* inst;
    u64 hash;  // of its operation and operands, without its flags
  };
  struct Region {
    u64 hash = 0;          // of its instructions and of the condition that leads to it
    bool matters = false;  // has a real instruction that is not known to be dead
    Loc loc = Loc::None;
    bool is_choice = false;  // the region is one outcome of a Select
  };

  explicit Code(const exec::Program& program);

  // Returns the first instruction that passes the test, or nullptr.
  template <class Test>
  const ir::Inst* find(Test test) const {
    const auto found = std::ranges::find_if(instructions, test);
    return found == instructions.end() ? nullptr : found->inst;
  }

  const ir::Module& module;
  std::vector<Instruction> instructions;
  std::vector<Region> regions;  // the program's regions, and then two for each Select
};

// Returns the hash of a constant or a global variable.
u64 hash_of_global(const ir::Module& module, ir::Value value);

}  // namespace shale::compare
