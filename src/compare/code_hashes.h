#pragma once

#include <algorithm>

#include "exec/decode/program.h"

// A shader's code as hashes, which are equal for two shaders wherever their text is, whatever the
// names of their locals. They tell whether code that no run reached is the same in both.
namespace shale::compare {

struct Code {
  struct Instruction {
    const ir::Inst* inst;
    u64 hash;  // of its operation and operands, without its flags
  };
  struct Region {
    u64 hash = 0;          // of its instructions and of the condition that leads to it
    bool matters = false;  // it does something, and is not known to be dead
    Loc loc = Loc::None;
    bool is_choice = false;  // one of the two values of a Select
  };

  explicit Code(const exec::Program& program);

  // The first instruction that passes the test, or nullptr.
  template <class Test>
  const ir::Inst* find(Test test) const {
    const auto found = std::ranges::find_if(instructions, test);
    return found == instructions.end() ? nullptr : found->inst;
  }

  const ir::Module& module;
  std::vector<Instruction> instructions;
  std::vector<Region> regions;  // the program's, and then two for each of its choices
};

// Of a constant or a variable of the module.
u64 hash_of_global(const ir::Module& module, ir::Value value);

}  // namespace shale::compare
