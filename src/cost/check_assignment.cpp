// An independent check of the register assignment, by forward data flow.
#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "base/text.h"
#include "cost/code.h"

namespace shale::cost {
namespace {

using Contents = std::vector<u32>;  // by half: the register that it is sure to hold, or kNone

class Checker {
 public:
  Checker(const Code& code, u32 most_halves) : code_(code), at_start_(code.blocks.size()) {
    at_start_[0].assign(most_halves + 1, kNone);
  }

  // Knowledge only shrinks from round to round, so a fault that is seen before the fixed point is a
  // real one.
  std::string run() {
    for (bool changed = true; changed && fault_.empty();) {
      changed = false;
      for (u32 block = 0; block < code_.blocks.size(); ++block) changed = follow(block) || changed;
    }
    return fault_;
  }

 private:
  bool is_placed(const Contents& contents, u32 each) {
    const Register& own = code_.registers[each];
    if (u64{own.place} + own.halves < contents.size()) return true;
    fault_ = formatted("r{} lies outside of the registers", each);
    return false;
  }

  void read(const Contents& contents, u32 each) {
    const Register& own = code_.registers[each];
    if (is_placed(contents, each) &&
        std::count(&contents[own.place], &contents[own.place + own.halves], each) != own.halves)
      fault_ = formatted("r{} is read where it may be overwritten", each);
  }

  void write(Contents& contents, u32 each) {
    if (is_placed(contents, each))
      std::fill_n(&contents[code_.registers[each].place], code_.registers[each].halves, each);
  }

  bool follow(u32 index) {
    Contents contents = at_start_[index];
    if (contents.empty()) return false;
    for (const Instr& instr : code_.blocks[index].instrs) {
      for (const u32 use : code_.uses(instr)) read(contents, use);
      for (u32 i = 0; i < instr.def_count; ++i) write(contents, instr.first_def + i);
    }
    bool changed = false;
    for (const u32 edge : code_.blocks[index].edges_out) {
      Contents after = contents;
      for (const Copy copy : code_.copies[edge]) {
        if (copy.has_source() && !code_.registers[copy.from].is_spilled) read(contents, copy.from);
        if (!code_.registers[copy.to].is_spilled) write(after, copy.to);
      }
      Contents& known = at_start_[code_.graph.edges[edge].to];
      for (size_t half = 0; half < known.size(); ++half) {
        if (known[half] != after[half]) after[half] = kNone;
      }
      changed = changed || known != after;
      known = std::move(after);
    }
    return changed;
  }

  const Code& code_;
  std::vector<Contents> at_start_;  // by block; empty until it is reached
  std::string fault_;
};

}  // namespace

std::string check_assignment(const Code& code, u32 most_halves) {
  return Checker(code, most_halves).run();
}

}  // namespace shale::cost
