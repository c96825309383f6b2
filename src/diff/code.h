#pragma once

#include "exec/program.h"

// A shader's code as hashes, which are equal for two shaders wherever their text is, whatever the
// names of their locals. They tell whether code that no run reached is the same in both.
namespace shale::diff {

struct Code {
  struct Instruction {
    const ir::Inst* inst;
    u64 hash;  // of its operation and operands, without its flags
  };
  struct Region {
    u64 hash = 0;          // of its instructions and of the condition that leads to it
    bool matters = false;  // it does something, and is not known to be dead
    Loc loc = Loc::None;
  };

  explicit Code(const exec::Program& program);

  const ir::Module& module;
  std::vector<Instruction> instructions;
  std::vector<Region> regions;  // as in the program
};

// Of a constant or a variable of the module.
u64 hash_of_global(const ir::Module& module, ir::Value value);

}  // namespace shale::diff
