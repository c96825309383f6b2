// The control flow graph of one SPIR-V function, with its dominator tree.
#pragma once

#include <span>
#include <vector>

#include "base/small_vector.h"
#include "spirv/binary.h"

namespace shale::spirv {

// A header block counts as the immediate dominator of its merge block and of its continue target,
// whichever paths really reach them. That keeps each construct as the module declares it.
class FlowGraph {
 public:
  static constexpr u32 kNone = ~u32{0};

  struct Block {
    std::span<const Instruction> body;  // after the label, and before any merge instruction
    const Instruction* label = nullptr;
    const Instruction* merge = nullptr;  // OpSelectionMerge or OpLoopMerge
    const Instruction* terminator = nullptr;
    SmallVector<u32, 2> successors;  // without duplicates; a switch's default comes first
    u32 merge_block = kNone;
    u32 continue_block = kNone;
    u32 dominator = kNone;
    u32 order = kNone;         // in reverse postorder, so forward edges go to higher numbers
    u32 forward_edges = 0;     // the number of forward edges into this block
    bool is_declared = false;  // it is a merge block, a continue target or a case
    u32 falls_into = kNone;    // for a case: the case that it falls through to
    bool is_fallen_into = false;
    // The blocks that this block immediately dominates, that have several predecessors, and that
    // are not `is_declared`.
    std::vector<u32> joins;
  };

  // `instructions` starts at the function's first label. Throws ReadError.
  FlowGraph(const Binary& binary, std::span<const Instruction> instructions);

  const Block& operator[](u32 index) const { return blocks_[index]; }
  u32 size() const { return size32(blocks_); }
  u32 block_of(u32 label, const Instruction& user) const;

  struct SwitchTarget {
    u64 value;
    u32 block;
  };
  std::vector<SwitchTarget> targets_of(const Instruction& switch_inst) const;

 private:
  void connect(Block& block);
  std::vector<u32> put_in_order();
  void find_dominators(const std::vector<u32>& order);
  void find_fallthrough(u32 from, u32 to);

  const Binary& binary_;
  std::vector<Block> blocks_;
  std::vector<const Instruction*> labels_;
};

}  // namespace shale::spirv
