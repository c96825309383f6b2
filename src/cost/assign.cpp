// Register assignment. The code is in SSA form, so one greedy walk over the blocks in order finds a
// place for every register.
#include <algorithm>
#include <vector>

#include "cost/code.h"

namespace shale::cost {
namespace {

class Assigner {
 public:
  Assigner(Code& code, u32 window)
      : code_(code),
        window_(window),
        feeds_(code.registers.size(), kNone),
        hints_(code.registers.size(), kNone),
        last_use_(code.registers.size(), kNone) {
    for (const std::vector<Copy>& copies : code.copies) {
      for (const Copy copy : copies) {
        if (copy.has_source()) feeds_[copy.from] = copy.to;
      }
    }
  }

  u32 run() {
    for (const CodeBlock& block : code_.blocks) assign_in(block);
    return size32(is_taken_);
  }

 private:
  bool is_free(u32 place, u32 halves) const {
    for (u32 half = place; half < place + halves && half < is_taken_.size(); ++half) {
      if (is_taken_[half] != 0) return false;
    }
    return true;
  }

  void mark(u32 each, bool is_taken) {
    const Register& own = code_.registers[each];
    if (is_taken_.size() < own.place + own.halves) is_taken_.resize(own.place + own.halves);
    std::fill_n(is_taken_.begin() + own.place, own.halves, is_taken ? 1 : 0);
  }

  // Gives the place that would make a copy on an edge needless, or kNone.
  u32 preferred_place(u32 each) const {
    if (hints_[each] != kNone || feeds_[each] == kNone) return hints_[each];
    return hints_[feeds_[each]];
  }

  void put(u32 each, u32 place) {
    hints_[each] = code_.registers[each].place = place;
    if (feeds_[each] != kNone && hints_[feeds_[each]] == kNone) hints_[feeds_[each]] = place;
    mark(each, true);
  }

  // Places `count` registers within the halves [from, to). If they do not all fit, it places none
  // and returns false.
  bool place(u32 first, u32 count, u32 from, u32 to) {
    for (u32 each = first; each < first + count; ++each) {
      const u32 halves = code_.registers[each].halves;
      u32 at = preferred_place(each);
      if (at == kNone || at < from || at + halves > to || at % halves != 0 ||
          !is_free(at, halves)) {
        for (at = from; !is_free(at, halves);) at += halves;
      }
      if (at + halves > to) {
        while (each-- != first) mark(each, false);
        return false;
      }
      put(each, at);
    }
    return true;
  }

  void define(u32 first, u32 count) {
    if (count == 0) return;
    if (window_ == 0) return void(place(first, count, 0, kNone));
    const u32 at_once = window_ / code_.registers[first].halves;
    if (count > at_once) define(first + at_once, count - at_once);
    count = std::min(count, at_once);
    const auto fits_at = [&](u32 start) { return place(first, count, start, start + window_); };
    if (preferred_place(first) != kNone && fits_at(preferred_place(first) / window_ * window_))
      return;
    for (u32 start = 0; !fits_at(start);) start += window_;
  }

  void assign_in(const CodeBlock& block) {
    std::ranges::fill(is_taken_, 0);
    for (const u32 each : block.live_in) mark(each, true);
    for (u32 at = 0; at < block.instrs.size(); ++at) {
      for (const u32 use : code_.uses(block.instrs[at])) last_use_[use] = at;
    }
    for (const u32 each : block.live_out) last_use_[each] = kUndefined;
    for (const u32 each : block.parameters) define(each, 1);
    for (u32 at = 0; at < block.instrs.size(); ++at) {
      const Instr& instr = block.instrs[at];
      for (const u32 use : code_.uses(instr)) {
        if (last_use_[use] == at) mark(use, false);
      }
      define(instr.first_def, instr.def_count);
      for (u32 def = instr.first_def; def < instr.first_def + instr.def_count; ++def) {
        if (last_use_[def] == kNone) mark(def, false);
      }
    }
  }

  Code& code_;
  u32 window_;
  // By register: the block parameter that it is copied to, and its preferred place.
  std::vector<u32> feeds_, hints_;
  std::vector<u32> last_use_;  // by register, within the block
  std::vector<u8> is_taken_;   // by half
};

}  // namespace

u32 assign_registers(Code& code, u32 window) { return Assigner(code, window).run(); }

}  // namespace shale::cost
