#include <algorithm>
#include <vector>

#include "cost/code.h"

namespace shale::cost {
namespace {

// Steps backward over one instruction, and gives the halves that it needs.
u32 step_back(const Code& code, const Instr& instr, std::vector<bool>& is_live, u32& halves) {
  u32 after = halves;
  for (u32 def = instr.first_def; def < instr.first_def + instr.def_count; ++def) {
    if (is_live[def]) halves -= code.registers[def].halves;
    if (!is_live[def]) after += code.registers[def].halves;
    is_live[def] = false;
  }
  for (const u32 use : code.uses(instr)) {
    if (!is_live[use]) halves += code.registers[use].halves;
    is_live[use] = true;
  }
  return std::max(halves, after);
}

u32 start_at_end(const Code& code, const CodeBlock& block, std::vector<bool>& is_live) {
  is_live.resize(code.registers.size());
  u32 halves = 0;
  for (const u32 each : block.live_out) {
    is_live[each] = true;
    halves += code.registers[each].halves;
  }
  return halves;
}

}  // namespace

// Walks from each use back to the definition, and marks the register live in the blocks on the way.
void find_liveness(Code& code) {
  struct Use {
    u32 of, block;
    bool is_at_end;
  };
  std::vector<Use> uses;
  for (u32 index = 0; index < code.blocks.size(); ++index) {
    CodeBlock& block = code.blocks[index];
    block.live_in.clear();
    block.live_out.clear();
    for (const Instr& instr : block.instrs) {
      for (const u32 use : code.uses(instr)) {
        if (code.registers[use].block != index) uses.push_back({use, index, false});
      }
    }
    for (const u32 edge : block.edges_out) {
      for (const Copy copy : code.copies[edge]) {
        if (copy.has_source() && !code.registers[copy.from].is_spilled)
          uses.push_back({copy.from, index, true});
      }
    }
  }
  std::ranges::sort(uses, {}, &Use::of);
  std::vector<Use> pending;
  for (const Use& first : uses) {
    for (pending.push_back(first); !pending.empty();) {
      const Use use = pending.back();
      pending.pop_back();
      const auto add = [&](std::vector<u32>& live) {
        if (!live.empty() && live.back() == use.of) return false;
        live.push_back(use.of);
        return true;
      };
      if (use.is_at_end && !add(code.blocks[use.block].live_out)) continue;
      if (code.registers[use.of].block == use.block || !add(code.blocks[use.block].live_in))
        continue;
      for (const u32 edge : code.graph.blocks[use.block].edges_in)
        pending.push_back({use.of, code.graph.edges[edge].from, true});
    }
  }
}

std::vector<u32> pressure_in(const Code& code, const CodeBlock& block, std::vector<bool>& scratch) {
  std::vector<u32> pressure(block.instrs.size());
  u32 halves = start_at_end(code, block, scratch);
  for (size_t at = pressure.size(); at-- != 0;)
    pressure[at] = step_back(code, block.instrs[at], scratch, halves);
  for (const std::vector<u32>* list : {&block.live_in, &block.parameters}) {
    for (const u32 each : *list) scratch[each] = false;
  }
  return pressure;
}

std::vector<u32> live_at(const Code& code, const CodeBlock& block, u32 position) {
  std::vector<bool> is_live;
  u32 halves = start_at_end(code, block, is_live);
  for (size_t at = block.instrs.size(); --at != position;)
    step_back(code, block.instrs[at], is_live, halves);
  const Instr& instr = block.instrs[position];
  std::vector<bool> after = is_live;
  std::fill_n(after.begin() + instr.first_def, instr.def_count, true);
  if (step_back(code, instr, is_live, halves) != halves) is_live = after;
  std::vector<u32> live;
  for (u32 each = 0; each < is_live.size(); ++each) {
    if (is_live[each]) live.push_back(each);
  }
  return live;
}

}  // namespace shale::cost
