#include "support/module_mutator.h"

#include <algorithm>
#include <map>

#include "spirv/binary.h"

namespace shale::test {

ModuleMutator::ModuleMutator(const std::vector<u32>& module, u32 seed)
    : header_(module.begin(), module.begin() + 5), random_(seed) {
  const spirv::Binary binary(module);
  std::map<u32, std::vector<size_t>> places;
  auto at = module.begin() + 5;
  for (const spirv::Instruction& inst : binary.instructions()) {
    const bool is_decoration = inst.op == Op::Decorate || inst.op == Op::MemberDecorate;
    places[inst.opcode + (is_decoration ? inst[inst.op == Op::Decorate ? 1 : 2] << 16 : 0)]
        .push_back(instructions_.size());
    at += std::ssize(instructions_.emplace_back(at, at + (*at >> 16)));
    results_.push_back(inst.result);
  }
  for (const auto& [opcode, list] : places) by_opcode_.push_back(list);
}

size_t ModuleMutator::any_instruction() {
  const std::vector<size_t>& places = by_opcode_[below(by_opcode_.size())];
  return places[below(places.size())];
}

// Picks a replacement id. It prefers the result of the same kind of instruction, which is the most
// likely to give an almost valid module.
u32 ModuleMutator::id_like(u32 id, size_t near) {
  const auto own = static_cast<size_t>(std::ranges::find(results_, id) - results_.begin());
  const bool is_alike = own != results_.size() && below(4) != 0, is_near = below(2) == 0;
  for (int tries = 0; tries < 200; ++tries) {
    const size_t other = is_near && tries < 100
                             ? (near + results_.size() * 60 + below(100) - 60) % results_.size()
                             : below(results_.size());
    if (results_[other] != 0 && other != own &&
        (!is_alike ||
         static_cast<u16>(instructions_[other][0]) == static_cast<u16>(instructions_[own][0])))
      return results_[other];
  }
  return id + 1;
}

void ModuleMutator::change(std::vector<Words>& instructions, Words& header) {
  const size_t at = any_instruction();
  Words& inst = instructions[at];
  if (inst.empty()) return;
  u32& word = inst[inst.size() == 1 ? 0 : 1 + below(inst.size() - 1)];
  switch (below(20)) {
    case 0: header[1] = 1U << 16 | static_cast<u32>(below(7)) << 8; break;
    case 1:
    case 2: inst.clear(); break;
    case 3:
      std::swap(inst, instructions[(at + 1 + below(below(2) == 0 ? 2 : 30)) % instructions.size()]);
      break;
    case 4:
      inst[0] = (inst[0] & ~0xFFFFU) | static_cast<u16>(instructions_[any_instruction()][0]);
      break;
    case 5: inst[0] += static_cast<u32>(below(13)) - 6; break;
    case 6:
      inst.push_back(below(2) == 0 ? id_like(word, at) : static_cast<u32>(below(4)));
      inst[0] += 1 << 16;
      break;
    case 7:
      inst[0] -= 1 << 16;
      inst.pop_back();
      break;
    case 8: {
      // Duplicates the instruction, with another target.
      Words again = inst;
      if (again.size() > 1) again[1] = results_[at] != 0 ? header[3]++ : id_like(again[1], at);
      if (again.size() > 2 && below(2) == 0)
        again[2] = results_[at] != 0 ? header[3]++ : static_cast<u32>(below(48));
      inst.insert(inst.end(), again.begin(), again.end());
      break;
    }
    case 9: word ^= 1U << below(below(2) == 0 ? 4 : 32); break;
    case 10: word = static_cast<u32>(below(8)); break;
    case 11: word = static_cast<u32>(below(72)); break;
    case 12: std::swap(word, inst.back()); break;
    case 13: word += static_cast<u32>(below(17)) - 8; break;  // gives a nearby enumerant
    default: word = id_like(word, at); break;
  }
}

std::vector<u32> ModuleMutator::next() {
  std::vector<Words> instructions = instructions_;
  Words module = header_;
  for (size_t count = below(4) == 0 ? 2 : 1; count != 0; --count) change(instructions, module);
  for (const Words& inst : instructions) module.insert(module.end(), inst.begin(), inst.end());
  return module;
}

}  // namespace shale::test
