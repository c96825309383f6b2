// Prices each instruction by its recipe in operations.def. On Midgard and Bifrost it also packs the
// instructions into VLIW bundles, which are called words here.
#include "cost/cycles.h"

#include <algorithm>
#include <string_view>

namespace shale::cost {
namespace {

constexpr double Load::*kFields[] = {&Load::fma,
                                     &Load::cvt,
                                     &Load::sfu,
                                     &Load::scalar,
                                     &Load::words,
                                     &Load::memory,
                                     &Load::varying,
                                     &Load::texture,
                                     &Load::instructions,
                                     &Load::arithmetic,
                                     &Load::narrow_arithmetic};

// One slot of a word. A slot of the second stage can use the results of the first stage.
struct Slot {
  std::string_view takes;
  u32 stage;
  bool is_scalar;
};
constexpr Slot kMidgardSlots[] = {
    {"ac", 0, true}, {"mc", 0, false}, {"mc", 1, true}, {"ac", 1, false}, {"sm", 1, false}};
constexpr Slot kBifrostSlots[] = {{"mac", 0, true}, {"sac", 1, true}};

class Pricer {
 public:
  Pricer(const Code& code, const Core& core)
      : code_(code), core_(core), ready_(code.registers.size()) {
    if (core.is(Family::Midgard)) slots_ = kMidgardSlots;
    if (core.is(Family::Bifrost)) slots_ = kBifrostSlots;
  }

  std::vector<Charge> charge(u32 index) {
    const CodeBlock& block = code_.blocks[index];
    std::vector<Charge> charges;
    charges.reserve(block.instrs.size());
    first_word_ = size32(words_);
    for (const Instr& instr : block.instrs) charges.push_back(price(instr));
    for (const u32 edge : block.edges_out) charge_edge(edge, charges);
    if (!charges.empty() && block.edges_out.size() == 1 &&
        jumps(code_.graph.edges[block.edges_out[0]]))
      charges.push_back(price({.op = Mop::Jump, .origin = charges.back().origin}));
    // A branch must be part of some word, even in an otherwise empty block.
    if (!slots_.empty() && block.edges_out.size() > 1 && words_.size() == first_word_)
      words_.push_back(0);
    double instructions = 0;
    for (const Charge& each : charges) instructions += each.load.instructions;
    for (Charge& each : charges) {
      const double share =
          instructions != 0 ? each.load.instructions / instructions : 1.0 / size32(charges);
      each.load.words = share * (size32(words_) - first_word_);
    }
    return charges;
  }

 private:
  bool jumps(const Edge& edge) const {
    if (edge.to <= edge.from) return true;
    return edge.to + 1 != code_.blocks.size() &&
           std::any_of(&code_.blocks[edge.from + 1], &code_.blocks[edge.to],
                       [](const CodeBlock& between) { return !between.instrs.empty(); });
  }

  void charge_edge(u32 edge, std::vector<Charge>& charges) {
    Instr last{.op = Mop::Param};
    for (const Copy copy : code_.copies[edge]) {
      const Register& to = code_.registers[copy.to];
      const Register* from = copy.has_source() ? &code_.registers[copy.from] : nullptr;
      const bool is_there = from != nullptr && from->is_spilled == to.is_spilled &&
                            (to.is_spilled || from->place == to.place);
      if (is_there || copy.from == kUndefined) continue;
      const Mop op = to.is_spilled                         ? Mop::Spill
                     : from != nullptr && from->is_spilled ? Mop::Fill
                                                           : Mop::Move;
      const bool joins = op == last.op && to.origin == last.origin && last.lanes < 4 &&
                         (op != Mop::Move || core_.architecture.has_vectors);
      if (joins) {
        ++last.lanes;
        continue;
      }
      last = {.op = op, .lanes = 1, .origin = to.origin};
      Instr move = last;
      move.lanes = core_.architecture.has_vectors ? 2 : 1;
      charges.push_back(price(move));
    }
  }

  // Puts an instruction into the first free slot that fits, and returns when its result can be
  // used. Time is counted in stages, two for each word.
  u32 issue(char letter, bool is_vector, u32 earliest) {
    // Filling words further back would keep more registers live than were assigned.
    constexpr u32 kReach = 4;
    for (u32 word = std::max(
             {earliest / 2, first_word_, size32(words_) - std::min(size32(words_), kReach)});
         ; ++word) {
      if (word >= words_.size()) words_.resize(word + 1);
      for (u32 i = 0; i < slots_.size(); ++i) {
        const Slot& slot = slots_[i];
        if ((words_[word] >> i & 1) != 0 || word * 2 + slot.stage < earliest ||
            (is_vector && slot.is_scalar) || slot.takes.find(letter) == std::string_view::npos)
          continue;
        words_[word] |= 1U << i;
        return word * 2 + slot.stage + 1;
      }
    }
  }

  void bundle(const Instr& instr, std::string_view recipe) {
    u32 time = first_word_ * 2;
    for (const u32 use : code_.uses(instr)) time = std::max(time, ready_[use]);
    const bool is_vector =
        core_.architecture.has_vectors && (instr.lanes > 1 || instr.op == Mop::Dot);
    for (const char letter : recipe) time = issue(letter, is_vector && letter != 's', time);
    if (info(instr.op).port != Port::None) time += time % 2;
    std::fill_n(ready_.begin() + instr.first_def, instr.def_count, time);
  }

  void charge_port(const Instr& instr, Load& load) const {
    const bool is_midgard = core_.is(Family::Midgard), is_amd = core_.is(Family::Rdna);
    const double words = instr.lanes * std::max<u32>(instr.bits, 16) / 32.0;
    switch (instr.op == Mop::Derivative && is_midgard ? Port::Texture : info(instr.op).port) {
      case Port::Texture: load.texture = core_.sample_cycles * instr.weight; break;
      case Port::Varying:
        (is_midgard ? load.memory : load.varying) = is_midgard ? 1 : words * core_.varying_cycles;
        break;
      case Port::Memory:
        if (instr.is_scalar) break;
        load.memory = is_amd                      ? words
                      : instr.op != Mop::Output   ? 1
                      : !instr.is_built_in        ? core_.output_stores
                      : is_midgard                ? 2
                      : core_.is(Family::Bifrost) ? 0
                                                  : 1;
        break;
      case Port::None: break;
    }
  }

  Charge price(const Instr& instr) {
    constexpr double kDoubleRate = 16;
    Charge charge{instr.origin, {}, instr.is_uniform};
    Load& load = charge.load;
    const Operation& operation = info(instr.op);
    const std::string_view recipe = operation.recipe(core_.architecture.family, instr.is_scalar);
    const bool is_wide = instr.bits == 64 && operation.is_arithmetic(),
               is_double = is_wide && instr.op < Mop::IAdd && instr.op != Mop::Select &&
                           instr.op != Mop::Convert;
    const double times = is_double ? kDoubleRate : is_wide ? 2 : 1;
    for (const char letter : recipe) {
      if (letter != 'w')
        (letter == 'c'   ? load.cvt
         : letter == 's' ? load.sfu
         : letter == 'q' ? load.scalar
                         : load.fma) += times;
      load.instructions += is_double ? 1 : times;
    }
    if (operation.is_arithmetic() && instr.bits != 1 && !recipe.empty()) {
      load.arithmetic = instr.lanes;
      load.narrow_arithmetic = instr.bits == 16 ? instr.lanes : 0;
    }
    charge_port(instr, load);
    if (!slots_.empty()) bundle(instr, recipe);
    return charge;
  }

  const Code& code_;
  const Core& core_;
  std::span<const Slot> slots_;
  std::vector<u32> words_;  // by word: a bit for each slot that is taken
  u32 first_word_ = 0;      // the first word of the current block
  std::vector<u32> ready_;  // by register: when its value can be used
};

}  // namespace

Load& Load::operator+=(const Load& other) {
  for (const auto field : kFields) this->*field += other.*field;
  return *this;
}

Load Load::operator*(double times) const {
  Load result = *this;
  for (const auto field : kFields) result.*field *= times;
  return result;
}

std::vector<std::vector<Charge>> charge_blocks(const Code& code, const Core& core) {
  Pricer pricer(code, core);
  std::vector<std::vector<Charge>> blocks(code.blocks.size());
  for (u32 index = 0; index < blocks.size(); ++index) blocks[index] = pricer.charge(index);
  return blocks;
}

}  // namespace shale::cost
