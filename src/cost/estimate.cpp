#include "cost/estimate.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <string>
#include <utility>

#include "cost/cycles.h"

namespace shale::cost {
namespace {

constexpr double kSpecialRate = 4;
constexpr double kHalvesOfWave = 2;  // one scalar instruction serves 64 lanes

class Estimator {
 public:
  Estimator(const ir::Module& module, const ir::EntryPoint& entry, const Core& core,
            const Settings& settings)
      : module_(module),
        entry_(entry),
        core_(core),
        architecture_(core.architecture),
        settings_(settings),
        fit_(core.fit(entry.model, settings.api)) {
    if (settings.is_second_variant) fit_ = {fit_.scale, 0, fit_.reserved_registers, 0};
  }

  Estimate run(const ir::Function& function) {
    const bool hoists = architecture_.hoists_uniforms || settings_.hoists_uniforms;
    Graph graph = scalarize(module_, function, entry_.model, architecture_);
    simplify(graph, architecture_, hoists);
    Code code = select_instructions(graph, architecture_, hoists);
    find_liveness(code);
    if (!settings_.keeps_order) schedule(code);
    describe_pressure(code);
    result_.has_uniform_computation = code.has_uniform_computation;
    result_.uniform_registers = registers_for(code.uniform_halves);
    describe(graph);
    count_cycles(allocate(std::move(code)));
    return std::move(result_);
  }

 private:
  u32 halves_in_register() const { return architecture_.register_bytes / 2; }
  u32 registers_for(u32 halves) const {
    return (halves + halves_in_register() - 1) / halves_in_register();
  }

  void describe(const Graph& graph) {
    result_.stack = graph.stack;
    for (const StackVariable& variable : graph.stack) result_.array_bytes += variable.bytes;
    result_.shared_bytes = graph.shared_bytes;
    result_.has_side_effects = graph.has_side_effects;
    result_.modifies_coverage = graph.modifies_coverage;
    result_.writes_depth = graph.writes_depth;
    result_.reads_colour = graph.reads_colour;
  }

  void describe_pressure(const Code& code) {
    std::vector<bool> scratch;
    const CodeBlock* highest = nullptr;
    u32 position = 0;
    for (const CodeBlock& block : code.blocks) {
      const std::vector<u32> pressure = pressure_in(code, block, scratch);
      for (u32 at = 0; at < pressure.size(); ++at) {
        result_.pressure.push_back({block.instrs[at].origin, pressure[at] * 2});
        if (pressure[at] * 2 <= result_.peak.bytes) continue;
        result_.peak = result_.pressure.back();
        highest = &block;
        position = at;
      }
    }
    if (highest == nullptr) return;
    for (const u32 each : live_at(code, *highest, position))
      result_.live_at_peak.push_back(
          {code.registers[each].origin, code.registers[each].halves * 2U});
  }

  // Fragmentation can make the assignment need more registers than are live, so each attempt spills
  // a little more.
  Code allocate(Code code) {
    const u32 most =
        core_.bytes_for_values(architecture_.most_registers, entry_.model, settings_.api) / 2;
    const u32 window = architecture_.has_vectors ? halves_in_register() : 0;
    u32 halves = result_.peak.bytes / 2 > most ? kNone : assign_registers(code, window);
    if (halves <= most) return finish(std::move(code), halves);
    for (u32 target = most; target > most / 4; target -= std::max(most / 16, 2U)) {
      Code spilled = code;
      result_.spill_bytes = spill(spilled, target);
      halves = assign_registers(spilled, window);
      if (halves <= most) return finish(std::move(spilled), halves);
    }
    throw Refusal{"one of its instructions needs more registers than the core has"};
  }

  Code finish(Code code, u32 halves) {
    const std::string fault = settings_.checks_assignment ? check_assignment(code, halves) : "";
    if (!fault.empty()) throw Refusal{"internal error: " + fault};
    for (const Register& each : code.registers) {
      if (each.is_spilled) result_.spilled.push_back({each.origin, each.halves * 2U});
    }
    result_.assigned_registers = registers_for(halves);
    result_.work_registers = std::clamp(result_.assigned_registers + fit_.reserved_registers,
                                        fit_.least_registers, architecture_.most_registers);
    result_.occupancy =
        std::min(core_.occupancy(result_.work_registers), occupancy_by_shared_memory());
    return code;
  }

  // Gives the occupancy that shared memory allows. On RDNA, four SIMDs share 128 KiB of it.
  double occupancy_by_shared_memory() const {
    constexpr u32 kBytes = 128 << 10, kSimds = 4, kLanes = 64;
    const ir::Value size =
        entry_.workgroup_size ? module_.unspecialized(entry_.workgroup_size) : ir::Value();
    if (!core_.is(Family::Rdna) || result_.shared_bytes == 0 || !size) return 100;
    u64 threads = 1;
    for (const ir::Value part : module_[size].operands()) threads *= module_[part].bits;
    const u64 waves = kBytes / result_.shared_bytes * ((threads + kLanes - 1) / kLanes) / kSimds;
    return 100.0 * static_cast<double>(std::clamp<u64>(waves, 1, core_.most_waves)) /
           core_.most_waves;
  }

  double arithmetic_of(const Load& load) const {
    const double special = load.sfu * kSpecialRate, others = load.cvt + load.sfu;
    if (core_.is(Family::Rdna)) return std::max(load.fma + others, special);
    if (!core_.is(Family::Valhall)) return load.words;
    if (core_.issue == Issue::Apart) return std::max({load.fma, load.cvt, special});
    if (core_.issue == Issue::Shared) return std::max(load.fma + others, special);
    return std::max(others + (load.fma - std::min(load.fma, others)) / 2, special);
  }

  // `is_whole` adds the fixed overhead that the driver puts around every shader.
  Cycles cycles_of(const Load& load, bool is_whole) const {
    const bool is_fitted = !core_.is(Family::Rdna);
    const double unit = (is_fitted ? fit_.scale : 1) / core_.instructions_per_cycle;
    const double fixed = is_whole && is_fitted ? fit_.offset : 0;
    const double arithmetic = arithmetic_of(load) * unit;
    Cycles cycles{{arithmetic + fixed, 0, 0, 0, load.scalar / kHalvesOfWave, load.memory,
                   load.varying, load.texture}};
    if (!core_.is(Family::Valhall)) return cycles;
    const double stretch = arithmetic == 0 ? 1 : (arithmetic + fixed) / arithmetic;
    cycles[Pipe::Fma] =
        load.fma * unit * stretch / (core_.issue == Issue::SharedWithTwoFma ? 2 : 1);
    cycles[Pipe::Cvt] = load.cvt * unit * stretch;
    cycles[Pipe::Sfu] = load.sfu * kSpecialRate * unit * stretch;
    return cycles;
  }

  void count_cycles(const Code& code) {
    const Graph& graph = code.graph;
    const std::vector<std::vector<Charge>> charges = charge_blocks(code, core_);
    std::vector<Load> blocks(charges.size());
    for (size_t index = 0; index < blocks.size(); ++index) {
      for (const Charge& charge : charges[index]) blocks[index] += charge.load;
    }
    std::vector<std::optional<u32>> starts, guesses;
    for (const Loop& loop : graph.loops)
      guesses.emplace_back(starts.emplace_back(settings_.trip_count_of(loop.origin)).value_or(2));
    const auto weigh = [&](const Load& load) {
      return arithmetic_of(load) / core_.instructions_per_cycle + load.scalar + load.memory +
             load.varying + load.texture;
    };
    const Paths paths = find_paths(graph, blocks, starts, weigh);
    result_.total = cycles_of(paths.total, true);
    result_.shortest = cycles_of(paths.shortest, true);
    if (paths.longest) result_.longest = cycles_of(*paths.longest, true);
    if (!paths.longest)
      result_.at_least_once = cycles_of(*find_paths(graph, blocks, guesses, weigh).longest, true);
    for (size_t i = 0; i < starts.size(); ++i)
      result_.loops.push_back(
          {graph.loops[i].origin, starts[i], cycles_of(paths.iterations[i], false)});
    const double instructions = paths.total.instructions;
    result_.instructions = static_cast<u32>(std::lround(
        core_.is(Family::Rdna) ? instructions * fit_.scale + fit_.offset : instructions));
    if (paths.total.arithmetic != 0)
      result_.narrow_percent = 100 * paths.total.narrow_arithmetic / paths.total.arithmetic;
    share_out(graph, charges, starts);
  }

  // Divides the cycles among the instructions. The arithmetic total is a maximum over units and not
  // a sum, so each instruction's arithmetic is scaled to make the shares add up.
  void share_out(const Graph& graph, std::span<const std::vector<Charge>> charges,
                 std::span<const std::optional<u32>> starts) {
    Load all;
    double weights = 0;
    for (size_t index = 0; index < charges.size(); ++index) {
      double times = 1;
      for (u32 loop = graph.blocks[index].loop; loop != kNone; loop = graph.loops[loop].parent)
        times *= std::max(starts[loop].value_or(2), 2U) - 1;
      for (const Charge& charge : charges[index]) {
        const Load load = charge.load * times;
        all += load;
        const Cycles cycles = cycles_of(load, false);
        weights += cycles[Pipe::Arithmetic];
        Estimate::Share* last = result_.shares.empty() ? nullptr : &result_.shares.back();
        if (last != nullptr && last->origin == charge.origin &&
            last->is_uniform == charge.is_uniform) {
          last->cycles += cycles;
        } else {
          result_.shares.push_back({charge.origin, cycles, charge.is_uniform});
        }
      }
    }
    const double scale = weights == 0 ? 0 : cycles_of(all, false)[Pipe::Arithmetic] / weights;
    for (Estimate::Share& share : result_.shares) share.cycles[Pipe::Arithmetic] *= scale;
  }

  const ir::Module& module_;
  const ir::EntryPoint& entry_;
  const Core& core_;
  const Architecture& architecture_;
  const Settings& settings_;
  Fit fit_;
  Estimate result_;
};

}  // namespace

Cycles& Cycles::operator+=(const Cycles& other) {
  for (u32 i = 0; i < kPipeCount; ++i) on[i] += other.on[i];
  return *this;
}

double Cycles::most() const { return std::ranges::max(on); }

bool Cycles::is_bound_by(Pipe pipe) const {
  return (*this)[pipe] != 0 && (*this)[pipe] >= most() * (1 - 1e-9);
}

std::vector<Pipe> pipes_of(const Core& core, spv::ExecutionModel stage) {
  std::vector<Pipe> pipes;
  for (u8 i = 0; i < kPipeCount; ++i) {
    const Pipe pipe{i};
    if (is_part(pipe)          ? core.is(Family::Valhall)
        : pipe == Pipe::Scalar ? core.is(Family::Rdna)
                               : pipe != Pipe::Varying || (core.varying_cycles != 0 &&
                                                           stage == spv::ExecutionModel::Fragment))
      pipes.push_back(pipe);
  }
  return pipes;
}

Estimate estimate(const ir::Module& module, const ir::Function& function,
                  const ir::EntryPoint& entry, const Core& core, const Settings& settings) {
  return Estimator(module, entry, core, settings).run(function);
}

}  // namespace shale::cost
