#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "cost/graph.h"

// The second form of the cost model's machine IR (graph.h has the first): instructions over virtual
// registers, in SSA form, in the graph's blocks. Only values in work registers, the per-thread
// general registers, appear as operands.
namespace shale::cost {

// A virtual register. Sizes and positions are counted in halves, which are 16 bits each.
struct Register {
  u32 origin;  // the IR instruction that it comes from
  u32 block;
  u8 halves;
  bool is_spilled = false;  // it lives on the stack, and each use reloads it
  u32 place = kNone;        // its assigned offset in the register file, in halves
  u32 siblings = kNone;     // the first register that its instruction defines
};

struct Instr {
  Mop op;
  u8 bits = 32;
  u8 lanes = 1;
  u8 weight = 1;
  bool is_scalar = false;    // on the scalar unit
  bool is_uniform = false;   // it depends on uniforms alone
  bool is_built_in = false;  // it writes a built-in output
  u32 origin = 0;
  u32 first_def = 0, def_count = 0;
  u32 first_use = 0, use_count = 0;
};

// A Copy is one of the parallel copies on an edge. Its `from` is kNone if the source is not in a
// work register, and kUndefined if there is no source.
constexpr u32 kUndefined = kNone - 1;
struct Copy {
  bool has_source() const { return from < kUndefined; }

  u32 to, from;
};

struct CodeBlock {
  std::vector<Instr> instrs;
  std::vector<u32> parameters;
  std::vector<u32> edges_out;
  // `live_in` excludes the block's parameters. `live_out` includes the sources of its edges'
  // copies.
  std::vector<u32> live_in, live_out;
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

// Computes each block's live-in and live-out registers. Spilled registers are never live.
void find_liveness(Code& code);

// Gives, for each instruction of the block, the halves that are in use as it runs.
std::vector<u32> pressure_in(const Code& code, const CodeBlock& block, std::vector<bool>& scratch);
// Lists the registers that are live at the instruction at `position`.
std::vector<u32> live_at(const Code& code, const CodeBlock& block, u32 position);

// Reorders each block's instructions if that lowers its peak register pressure.
void schedule(Code& code);

// Spills registers until at most `most_halves` are live at once. Returns the stack bytes used.
u32 spill(Code& code, u32 most_halves);

// Assigns each register a place, and returns the number of halves used. If `window` is not 0, the
// results of one instruction share an aligned group of that many halves.
u32 assign_registers(Code& code, u32 window);

// Checks the assignment by following the contents of the register file along every path, without
// relying on the liveness that the assignment used. Describes a fault, or returns an empty string.
std::string check_assignment(const Code& code, u32 most_halves);

}  // namespace shale::cost
