#pragma once

#include <random>
#include <vector>

#include "base/integers.h"

namespace shale::test {

// Makes copies of a SPIR-V module with one or two small random changes. A copy may or may not be
// valid.
class ModuleMutator {
 public:
  ModuleMutator(const std::vector<u32>& module, u32 seed);
  std::vector<u32> next();

 private:
  using Words = std::vector<u32>;

  size_t below(size_t count) { return random_() % count; }
  size_t any_instruction();
  u32 id_like(u32 id, size_t near);
  void change(std::vector<Words>& instructions, Words& header);

  Words header_;
  std::vector<Words> instructions_;
  std::vector<u32> results_;  // by instruction
  std::vector<std::vector<size_t>>
      by_opcode_;  // so that rare opcodes are changed as often as common ones
  std::mt19937 random_;
};

}  // namespace shale::test
