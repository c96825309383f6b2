#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "report/reports.h"

namespace shale::report {
namespace {

using cost::Cycles;
using cost::Pipe;
using driver::Analysis;
using driver::Variant;

constexpr size_t kMostRows = 10;

std::string counted(u32 count, std::string_view noun) {
  return formatted("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string_view stage_of(const Analysis& analysis) {
  return std::ranges::find(kStages, analysis.entry->model, &StageInfo::model)->name;
}

class TextWriter {
 public:
  explicit TextWriter(const Analysis& analysis)
      : analysis_(analysis),
        core_(*analysis.core),
        pipes_(cost::pipes_of(core_, analysis.entry->model)) {}

  std::string report() {
    add("{}: {} shader on {} ({})", analysis_.path, stage_of(analysis_), core_.name,
        core_.generation);
    add("An estimate, in cycles for {}.",
        core_.is(cost::Family::Rdna) ? "32 lanes on one SIMD" : "one thread on one core");
    for (const Variant& variant : analysis_.variants) {
      if (analysis_.variants.size() > 1 || variant.name != "Main")
        add("\n== {} variant ==", variant.name);
      write_properties(variant.estimate);
      write_cycles(variant);
      write_shares(variant);
      write_peak(variant);
    }
    if (analysis_.in_shales_order) {
      const std::string changes = changes_between(analysis_.summary(), *analysis_.in_shales_order);
      add("\nThis is the source's order. shale's own order changes {}{}",
          changes.empty() ? "nothing" : "this: ", changes);
    }
    if (!analysis_.advice.empty()) add("\nAdvice, each tried alone in the model:");
    for (const driver::Advice& advice : analysis_.advice)
      add("  {}{}{}\n    {}", advice.line == 0 ? "" : place(advice.line),
          advice.line == 0 ? "" : ": ", advice.change,
          changes_between(analysis_.summary(), advice.result));
    if (analysis_.has_untried_advice)
      add("\nThere are more changes to try; --advice does, and takes longer.");
    return std::move(text_);
  }

  std::string comparison(const Analysis& base) {
    add("{} against {}, on {}. An estimate.", analysis_.path, base.path, core_.name);
    for (size_t i = 0; i < std::max(analysis_.variants.size(), base.variants.size()); ++i) {
      const cost::Estimate none;
      const cost::Estimate &now = i < analysis_.variants.size() ? analysis_.variants[i].estimate
                                                                : none,
                           &before = i < base.variants.size() ? base.variants[i].estimate : none;
      add("\n{:<28}{:>10}{:>10}{:>10}",
          (i < base.variants.size() ? base : analysis_).variants[i].name, "before", "after",
          "change");
      const auto row = [&](std::string_view name, double from, double to) {
        const std::string change = figure(from) == figure(to) ? ""
                                   : from == 0                ? "new"
                                               : formatted("{:+.1f}%", 100 * (to - from) / from);
        add("{:<28}{:>10}{:>10}{}", name, figure(from), figure(to),
            change.empty() ? "" : formatted("{:>10}", change));
      };
      row("cycles, on the busiest pipe", before.typical().most(), now.typical().most());
      for (const Pipe pipe : pipes_)
        row(formatted("  {}{}", is_part(pipe) ? "  " : "", names_of(pipe, core_).words),
            before.typical()[pipe], now.typical()[pipe]);
      row("work registers", before.work_registers, now.work_registers);
      row("occupancy, %", before.occupancy, now.occupancy);
      row("stack bytes", before.spill_bytes + before.array_bytes,
          now.spill_bytes + now.array_bytes);
      if (core_.is(cost::Family::Rdna)) row("instructions", before.instructions, now.instructions);
      if (!now.longest || (!before.longest && i < base.variants.size()))
        add("A loop of unknown length counts once.");
    }
    return std::move(text_);
  }

 private:
  template <class... Args>
  void add(fmt::format_string<Args...> pattern, Args&&... arguments) {
    (text_ += formatted(pattern, std::forward<Args>(arguments)...)) += '\n';
  }

  std::string place(u32 index) const {
    const driver::SourceLine& line = analysis_.lines[index];
    if (!line.is_known()) return "no known line";
    return line.path == analysis_.path ? formatted("line {}", line.line)
                                       : formatted("{}:{}", line.path, line.line);
  }

  // Gives a line of source without control characters, which could steer a terminal.
  std::string excerpt(u32 index) const {
    constexpr size_t kWidth = 72;
    std::string_view text = analysis_.lines[index].text;
    text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
    std::string shown(text.substr(0, kWidth));
    std::ranges::replace_if(
        shown, [](char c) { return c < ' ' || c > '~'; }, ' ');
    return text.size() > kWidth ? shown + "..." : shown;
  }

  std::string columns(const Cycles* cycles) const {
    std::string text;
    for (const Pipe pipe : pipes_) {
      if (is_part(pipe) && !shows_parts_) continue;
      text += cycles == nullptr ? formatted("{:>9}", names_of(pipe, core_).column)
                                : formatted("{:>9.2f}", (*cycles)[pipe]);
    }
    return text;
  }

  void write_properties(const cost::Estimate& estimate) {
    const OccupancyStep step = next_step(core_, estimate.work_registers);
    const bool is_by_memory = estimate.occupancy < core_.occupancy(estimate.work_registers);
    add("\nWork registers:     {}, for {}% occupancy; {}", estimate.work_registers,
        figure(estimate.occupancy),
        is_by_memory
            ? formatted("{} of shared memory set that", counted(estimate.shared_bytes, "byte"))
        : step.registers < estimate.work_registers
            ? formatted("{} fewer would give {}%", estimate.work_registers - step.registers,
                        figure(step.occupancy))
            : formatted("it drops above {}", step.registers));
    if (!core_.is(cost::Family::Rdna)) add("Uniform registers:  {}", estimate.uniform_registers);
    if (core_.is(cost::Family::Rdna)) add("Instructions:       {}", estimate.instructions);
    add("Stack:              {}", estimate.spill_bytes + estimate.array_bytes == 0
                                      ? "none"
                                      : formatted("{} bytes of spills, {} of arrays",
                                                  estimate.spill_bytes, estimate.array_bytes));
    if (estimate.narrow_percent) add("16-bit arithmetic:  {:.0f}%", *estimate.narrow_percent);
  }

  void write_cycles(const Variant& variant) {
    const cost::Estimate& estimate = variant.estimate;
    shows_parts_ = true;
    const auto row = [&](std::string_view name, const Cycles& cycles, std::string_view remark) {
      std::string bound;
      for (const Pipe pipe : pipes_) {
        if (!is_part(pipe) && cycles.is_bound_by(pipe))
          bound += formatted("{}{}", bound.empty() ? "" : ", ", names_of(pipe, core_).column);
      }
      add("{:<18}{}  {}{}", name, columns(&cycles), bound.empty() ? "-" : bound, remark);
    };
    add("\n{:<18}{}  bound", "", columns(nullptr));
    row("Total", estimate.total, "");
    row("Shortest path", estimate.shortest, "");
    row("Longest path", estimate.typical(),
        estimate.longest ? "" : "  with each unknown loop run once");
    for (size_t i = 0; i < estimate.loops.size(); ++i) {
      const std::optional<u32> starts = estimate.loops[i].starts;
      row("  each iteration", estimate.loops[i].iteration,
          formatted("  loop at {}, {}", place(variant.loop_lines[i]),
                    starts ? "at most " + counted(*starts - 1, "repeat") : "of unknown length"));
    }
    std::string legend;
    for (const Pipe pipe : pipes_) {
      if (!is_part(pipe))
        legend += formatted("{}{} = {}", legend.empty() ? "" : ", ", names_of(pipe, core_).column,
                            names_of(pipe, core_).words);
    }
    add("{}", legend);
    shows_parts_ = false;
  }

  void write_shares(const Variant& variant) {
    if (variant.lines.empty()) return;
    add("\n{:<18}{}", "Costliest lines", columns(nullptr));
    for (const Variant::LineCost& line :
         std::span(variant.lines).first(std::min(variant.lines.size(), kMostRows))) {
      if (line.own.most() != 0)
        add("{:<18}{}  {}{}",
            analysis_.lines[line.line].path == analysis_.path || line.line == 0
                ? "  " + place(line.line)
                : "",
            columns(&line.own),
            analysis_.lines[line.line].path == analysis_.path || line.line == 0
                ? ""
                : place(line.line) + ": ",
            excerpt(line.line));
    }
    if (variant.functions.size() < 2) return;
    add("\n{:<18}{}  with what they call", "Functions", columns(nullptr));
    for (const Variant::FunctionCost& each :
         std::span(variant.functions).first(std::min(variant.functions.size(), kMostRows)))
      add("{:<18}{}  {}", "", columns(&each.with_calls), each.name);
  }

  void write_holders(std::span<const Variant::LiveValue> holders) {
    u32 rest = 0;
    for (size_t i = 0; i < holders.size(); ++i) {
      const Variant::LiveValue& each = holders[i];
      if (i >= kMostRows) rest += each.bytes;
      if (i < kMostRows)
        add("  {:>5} bytes  {}, from {}: {}", each.bytes,
            each.name.empty() ? "a temporary" : formatted("'{}'", each.name), place(each.line),
            excerpt(each.line));
    }
    if (rest != 0) add("  {:>5} bytes  in {} more", rest, holders.size() - kMostRows);
  }

  void write_peak(const Variant& variant) {
    if (variant.live_at_peak.empty()) return;
    std::string where = place(variant.peak_line);
    for (const u32 call : variant.peak_calls)
      where += call == 0 ? "" : ", called from " + place(call);
    add("\nRegister peak: {} bytes are live at {}", variant.estimate.peak.bytes, where);
    write_holders(variant.live_at_peak);
    if (!variant.spilled.empty())
      add("Spilled, since the core has room for {} bytes:",
          core_.bytes_for_values(core_.architecture.most_registers, analysis_.entry->model,
                                 analysis_.api()));
    write_holders(variant.spilled);
    for (const Variant::Array& array : variant.arrays)
      add("On the stack: {} ({} bytes){}",
          array.name.empty() ? "an array" : formatted("'{}'", array.name), array.bytes,
          array.indexed_on == 0 ? "" : ", because of the index at " + place(array.indexed_on));
  }

  const Analysis& analysis_;
  const cost::Core& core_;
  std::vector<Pipe> pipes_;
  bool shows_parts_ = false;
  std::string text_;
};

std::string text_of(const std::optional<DriverAnswer>& answer) {
  if (!answer) return "";
  std::string text = formatted("\nMeasured by the driver of {}:\n", answer->device);
  for (const auto& [name, value] : answer->figures) text += formatted("  {:<24}{}\n", name, value);
  if (answer->listings.empty()) return text + "It gives no assembly.\n";
  return text +
         formatted("\n{}:\n{}\n", answer->listings.back().first, answer->listings.back().second);
}

}  // namespace

PipeNames names_of(Pipe pipe, const cost::Core& core) {
  constexpr PipeNames kNames[] = {
      {"A", "arithmetic", "arithmetic"}, {"FMA", "FMA", "arith_fma"},
      {"CVT", "CVT", "arith_cvt"},       {"SFU", "SFU", "arith_sfu"},
      {"S", "scalar", "scalar"},         {"LS", "load/store", "load_store"},
      {"V", "varying", "varying"},       {"T", "texture", "texture"}};
  PipeNames names = kNames[raw(pipe)];
  if (pipe == Pipe::Arithmetic && core.is(cost::Family::Valhall)) names.key = "arith_total";
  return names;
}

std::string figure(double value) {
  return value == std::round(value) ? formatted("{:.0f}", value)
                                    : formatted("{:.{}f}", value, value < 1 ? 3 : 2);
}

std::string changes_between(const driver::Summary& before, const driver::Summary& after) {
  std::string text;
  const auto add = [&](std::string_view name, double from, double to, std::string_view unit) {
    if (figure(from) != figure(to))
      text += formatted("{0}{1} {2}{4} -> {3}{4}", text.empty() ? "" : ", ", name, figure(from),
                        figure(to), unit);
  };
  add("cycles", before.cycles, after.cycles, "");
  add("work registers", before.work_registers, after.work_registers, "");
  add("occupancy", before.occupancy, after.occupancy, "%");
  add("stack bytes", before.stack_bytes, after.stack_bytes, "");
  return text;
}

OccupancyStep next_step(const cost::Core& core, u32 registers) {
  const double now = core.occupancy(registers);
  const bool can_rise = now < 100;
  while (can_rise ? core.occupancy(registers) == now : core.occupancy(registers + 1) == now)
    can_rise ? --registers : ++registers;
  return {registers, core.occupancy(registers)};
}

std::string list_of_cores() {
  std::string text;
  for (const cost::Core& core : cost::cores()) {
    text += formatted(
        "{:<11}{:<20}{}\n", core.name, core.generation,
        !core.is_checked() ? formatted("not checked; taken to be like {}", core.fitted_as)
        : core.is(cost::Family::Rdna) ? "instructions and registers checked against Mesa's RADV"
                                      : "checked against reports of Arm's malioc");
  }
  return text;
}

std::string text_report(const CostReport& report) {
  return TextWriter(report.analysis).report() + text_of(report.answer);
}

std::string comparison(const CostReport& report) {
  return TextWriter(report.analysis).comparison(report.against->analysis) + text_of(report.answer);
}

}  // namespace shale::report
