// Spilling. Where too many registers are live, it spills the ones whose next use is furthest away
// (Belady's rule). A spilled value is stored right after its definition, and reloaded for each use.
#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "cost/code.h"

namespace shale::cost {
namespace {

constexpr u32 kMostHalvesAtOnce = 8;

class Spiller {
 public:
  Spiller(Code& code, u32 most_halves)
      : code_(code),
        most_(most_halves),
        uses_(code.registers.size()),
        is_chosen_(code.registers.size()) {
    u32 position = 0;
    for (const CodeBlock& block : code.blocks) {
      for (const Instr& instr : block.instrs) {
        for (const u32 use : code.uses(instr)) uses_[use].push_back(position);
        ++position;
      }
      for (const u32 edge : block.edges_out) {
        for (const Copy copy : code.copies[edge]) {
          if (copy.has_source()) uses_[copy.from].push_back(position);
        }
      }
      ++position;
    }
    end_ = position;
  }

  u32 run() {
    for (const CodeBlock& block : code_.blocks) choose_in(block);
    const u32 bytes = stack_bytes();
    for (u32 index = 0; index < code_.blocks.size(); ++index) rewrite(index);
    return bytes;
  }

 private:
  u32 halves_of(u32 each) const { return code_.registers[each].halves; }

  // A live register with no use ahead is waiting for the next iteration of a loop.
  u32 next_use(u32 each) const {
    const auto next = std::ranges::lower_bound(uses_[each], position_);
    return next != uses_[each].end() ? *next : end_;
  }

  void make_room(u32 extra, std::span<const u32> needed) {
    u32 halves = extra;
    for (const u32 each : live_) halves += halves_of(each);
    while (halves > most_) {
      u32 victim = kNone, latest = 0;
      for (const u32 each : live_) {
        if (next_use(each) >= latest && std::ranges::count(needed, each) == 0)
          latest = next_use(victim = each);
      }
      if (victim == kNone) return;
      std::erase_if(live_, [&](u32 each) {
        const bool goes = code_.registers[each].siblings == code_.registers[victim].siblings &&
                          std::ranges::count(needed, each) == 0;
        if (goes) halves -= halves_of(each);
        is_chosen_[each] = goes;
        return goes;
      });
    }
  }

  void choose_in(const CodeBlock& block) {
    const u32 end = position_ + size32(block.instrs);
    live_ = block.live_in;
    live_.insert(live_.end(), block.parameters.begin(), block.parameters.end());
    std::erase_if(live_, [&](u32 each) { return is_chosen_[each]; });
    make_room(0, {});
    const auto drop_dead = [&] {
      std::erase_if(live_, [&](u32 each) {
        return next_use(each) >= end && !std::ranges::binary_search(block.live_out, each);
      });
    };
    for (const Instr& instr : block.instrs) {
      u32 filled = 0, defined = 0;
      for (const u32 use : code_.uses(instr)) filled += is_chosen_[use] ? halves_of(use) : 0;
      make_room(filled, code_.uses(instr));
      ++position_;
      drop_dead();
      for (u32 i = 0; i < instr.def_count; ++i) defined += halves_of(instr.first_def + i);
      make_room(defined, {});
      for (u32 i = 0; i < instr.def_count; ++i) live_.push_back(instr.first_def + i);
      drop_dead();
    }
    ++position_;
  }

  // Registers that are never live in the same block share stack slots.
  u32 stack_bytes() const {
    u32 most = 0;
    for (const CodeBlock& block : code_.blocks) {
      u32 halves = 0;
      for (const std::vector<u32>* list : {&block.live_in, &block.parameters}) {
        for (const u32 each : *list) halves += is_chosen_[each] ? halves_of(each) : 0;
      }
      for (const Instr& instr : block.instrs) {
        for (u32 def = instr.first_def; def < instr.first_def + instr.def_count; ++def)
          halves += is_chosen_[def] ? halves_of(def) : 0;
      }
      most = std::max(most, halves);
    }
    return most * 2;
  }

  u32 add_copy_of(u32 each, u32 block) {
    Register copy = code_.registers[each];
    copy.block = block;
    copy.is_spilled = false;
    code_.registers.push_back(copy);
    return size32(code_.registers) - 1;
  }

  void set_uses(Instr& instr, std::span<const u32> uses) {
    instr.first_use = uses.empty() ? 0 : size32(code_.use_pool);
    instr.use_count = size32(uses);
    code_.use_pool.insert(code_.use_pool.end(), uses.begin(), uses.end());
  }

  void fill(Instr& instr, u32 block, std::vector<Instr>& out) {
    std::vector<u32> uses(code_.uses(instr).begin(), code_.uses(instr).end());
    u32 siblings = kNone;
    for (u32& use : uses) {
      if (!is_chosen_[use]) continue;
      const u32 own = code_.registers[use].siblings;
      const bool joins =
          own == siblings && (out.back().def_count + 1) * halves_of(use) <= kMostHalvesAtOnce;
      siblings = own;
      use = add_copy_of(use, block);
      if (!joins)
        out.push_back({.op = Mop::Fill, .lanes = 0, .origin = instr.origin, .first_def = use});
      ++out.back().def_count;
      ++out.back().lanes;
    }
    if (siblings != kNone) set_uses(instr, uses);
  }

  void rewrite(u32 index) {
    CodeBlock& block = code_.blocks[index];
    for (const u32 each : block.parameters) code_.registers[each].is_spilled = is_chosen_[each];
    std::erase_if(block.parameters, [&](u32 each) { return is_chosen_[each]; });
    std::vector<Instr> out;
    for (Instr instr : block.instrs) {
      fill(instr, index, out);
      out.push_back(instr);
      std::vector<u32> stored;
      for (u32 def = instr.first_def; def < instr.first_def + instr.def_count; ++def) {
        code_.registers[def].is_spilled = is_chosen_[def];
        if (is_chosen_[def]) stored.push_back(def);
      }
      if (stored.empty()) continue;
      set_uses(
          out.emplace_back(Instr{
              .op = Mop::Spill, .lanes = static_cast<u8>(stored.size()), .origin = instr.origin}),
          stored);
    }
    block.instrs = std::move(out);
  }

  Code& code_;
  u32 most_, position_ = 0, end_ = 0;
  std::vector<std::vector<u32>> uses_;  // by register: positions, in order
  std::vector<bool> is_chosen_;
  std::vector<u32> live_;
};

}  // namespace

u32 spill(Code& code, u32 most_halves) {
  const u32 bytes = Spiller(code, most_halves).run();
  find_liveness(code);
  return bytes;
}

}  // namespace shale::cost
