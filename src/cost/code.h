#pragma once

#include <array>

#include "cost/graph.h"

// The second form of the machine IR: instructions over virtual registers, in SSA, in the blocks of
// the graph. What needs no work register is no operand here.
namespace shale::cost {

// Registers are measured in halves of 32 bits.
struct Register {
  u32 origin;  // the instruction of the IR
  u32 block;
  u8 halves;
  bool is_spilled = false;  // then it is on the stack, but for short copies
  u32 place = kNone;        // its first half
  u32 siblings = kNone;     // the first register that its instruction defines
};

struct Instr {
  Mop op;
  u8 bits = 32;
  u8 lanes = 1;
  u8 weight = 1;
  bool is_scalar = false;    // on the scalar unit
  bool is_uniform = false;   // it depends on uniforms alone
  bool is_built_in = false;  // an output
  u32 origin = 0;
  u32 first_def = 0, def_count = 0;
  u32 first_use = 0, use_count = 0;
};

// One of the parallel copies on an edge. `from` is kNone for what is not in a work register.
constexpr u32 kUndefined = kNone - 1;
struct Copy {
  bool has_source() const { return from < kUndefined; }

  u32 to, from;
};

struct CodeBlock {
  std::vector<Instr> instrs;
  std::vector<u32> parameters;
  std::vector<u32> edges_out;
  std::vector<u32> live_in, live_out;  // without its parameters; with what its edges copy
};

struct Code {
  std::span<const u32> uses(const Instr& instr) const {
    return {&use_pool[instr.first_use], instr.use_count};
  }

  const Graph& graph;
  std::vector<CodeBlock> blocks = {};
  std::vector<std::vector<Copy>> copies = {};  // by edge
  std::vector<Register> registers = {};
  std::vector<u32> use_pool{0};
  u32 uniform_halves = 0;
  bool has_uniform_computation = false;
};

// Packs the live nodes into instructions.
Code select_instructions(const Graph& graph, const Architecture& architecture,
                         bool hoists_uniforms);

// Spilled registers are never live.
void find_liveness(Code& code);

// By instruction of the block: the halves in use as it runs.
std::vector<u32> pressure_in(const Code& code, const CodeBlock& block, std::vector<bool>& scratch);
// The registers that are live at that instruction.
std::vector<u32> live_at(const Code& code, const CodeBlock& block, u32 position);

// Reorders each block where that lowers its peak.
void schedule(Code& code);

// Puts registers on the stack until at most `most_halves` are live. Gives the bytes that they take.
u32 spill(Code& code, u32 most_halves);

// Gives the halves that it used. What one instruction defines stays within `window` aligned ones.
u32 assign_registers(Code& code, u32 window);

// Follows every path with the contents of each register, and trusts nothing that the others
// computed. Gives what is wrong, or nothing.
std::string check_assignment(const Code& code, u32 most_halves);

}  // namespace shale::cost
