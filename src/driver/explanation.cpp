// Attributes the costs of instructions to the source's lines, functions and variables.
#include <algorithm>
#include <functional>
#include <map>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "driver/analysis.h"
#include "ir/properties.h"

namespace shale::driver {
namespace {

using namespace ir;

class Explainer {
 public:
  Explainer(Analysis& analysis, Variant& variant, const Function& function)
      : analysis_(analysis),
        module_(*analysis.unit->module),
        sources_(analysis.unit->sources),
        variant_(variant),
        function_(function),
        lines_(function.size(), cost::kNone) {}

  void run() {
    const cost::Estimate& estimate = variant_.estimate;
    for (const cost::Estimate::Share& share : estimate.shares) charge(share);
    std::erase_if(variant_.lines,
                  [](const auto& each) { return each.own.most() + each.in_calls.most() == 0; });
    std::ranges::stable_sort(variant_.lines, std::greater(),
                             [&](const auto& each) { return rank_of(each.own); });
    std::ranges::stable_sort(variant_.functions, std::greater(),
                             [&](const auto& each) { return rank_of(each.with_calls); });
    for (const cost::Estimate::LoopCost& loop : estimate.loops)
      variant_.loop_lines.push_back(line_of(loop.origin));
    if (estimate.peak.bytes != 0) variant_.peak_line = line_of(estimate.peak.origin);
    for_each_call(estimate.peak.origin, [&](const MacroExpansion& call) {
      variant_.peak_calls.push_back(analysis_.line_of(call.body));
    });
    variant_.live_at_peak = live_values_of(estimate.live_at_peak);
    variant_.spilled = live_values_of(estimate.spilled);
    for (const cost::Estimate::Held& point : estimate.pressure)
      variant_.pressure.push_back({{}, line_of(point.origin), point.bytes});
    for (const cost::StackVariable& each : estimate.stack)
      variant_.arrays.push_back({name_of(each.origin), function_.insts[each.origin].loc, each.bytes,
                                 each.indexed_at == cost::kNone ? 0 : line_of(each.indexed_at)});
  }

 private:
  // Ranks first by the cycles on the pipe that is the shader's bottleneck.
  std::pair<double, double> rank_of(const cost::Cycles& cycles) const {
    const auto& all = variant_.estimate.typical().on;
    return {cycles.on[std::ranges::max_element(all) - all.begin()], cycles.most()};
  }

  u32 line_of(u32 origin) {
    if (lines_[origin] == cost::kNone)
      lines_[origin] = analysis_.line_of(function_.insts[origin].loc);
    return lines_[origin];
  }

  // Visits the calls through which an instruction was inlined, innermost first. The source manager
  // records each call as a MacroExpansion, whose `body` is the call site.
  template <class Visit>
  void for_each_call(u32 origin, Visit visit) const {
    for (const MacroExpansion* call = sources_.call_of(function_.insts[origin].loc);
         call != nullptr; call = sources_.call_of(call->body))
      visit(*call);
  }

  Variant::LineCost& cost_of_line(u32 line) {
    while (variant_.lines.size() <= line)
      variant_.lines.push_back({size32(variant_.lines), {}, {}});
    return variant_.lines[line];
  }

  void charge(const cost::Estimate::Share& share) {
    Variant::LineCost& line = cost_of_line(line_of(share.origin));
    line.own += share.cycles;
    if (share.is_uniform) line.uniform += share.cycles[cost::Pipe::Arithmetic];
    std::string_view last;
    const auto charge_function = [&](std::string_view name) {
      // An HLSL entry point and its wrapper have the same name, and count as one function.
      if (name == last) return;
      const auto [place, is_new] = functions_.emplace(name, variant_.functions.size());
      if (is_new) variant_.functions.push_back({name, {}, {}});
      if (last.empty()) variant_.functions[place->second].own += share.cycles;
      variant_.functions[place->second].with_calls += share.cycles;
      last = name;
    };
    for_each_call(share.origin, [&](const MacroExpansion& call) {
      charge_function(call.name);
      cost_of_line(analysis_.line_of(call.body)).in_calls += share.cycles;
    });
    charge_function(function_.name);
  }

  std::string_view name_of(u32 origin) const {
    const Inst& inst = function_.insts[origin];
    if (inst.op == Op::Variable && inst.count != 0) return module_.text_of(inst[0]);
    const Value root =
        inst.op == Op::Load || inst.op == Op::Store ? root_of(function_, inst[0]) : Value();
    const std::string_view own = function_.value_names[origin];
    return own.empty() && module_.is(root, GlobalKind::Variable) ? module_.declaration_of(root).name
                                                                 : own;
  }

  std::vector<Variant::LiveValue> live_values_of(std::span<const cost::Estimate::Held> values) {
    std::map<std::pair<u32, std::string_view>, u32> bytes;
    for (const cost::Estimate::Held& each : values)
      bytes[{line_of(each.origin), name_of(each.origin)}] += each.bytes;
    std::vector<Variant::LiveValue> holders;
    holders.reserve(bytes.size());
    for (const auto& [key, sum] : bytes) holders.push_back({key.second, key.first, sum});
    std::ranges::stable_sort(holders, std::greater(), &Variant::LiveValue::bytes);
    return holders;
  }

  Analysis& analysis_;
  const Module& module_;
  const SourceManager& sources_;
  Variant& variant_;
  const Function& function_;
  std::vector<u32> lines_;  // by instruction
  std::map<std::string_view, size_t> functions_;
};

}  // namespace

u32 Analysis::line_of(Loc loc) {
  const SourceManager& sources = unit->sources;
  loc = sources.file_loc(loc);
  if (loc == Loc::None) return 0;
  const SourceFile* file = &sources.file_of(loc);
  const u32 line_in_file = sources.line_in_file(loc);
  // A header that is included twice is still one file.
  const auto index =
      static_cast<u32>(std::ranges::find(files, file->path, &SourceFile::path) - files.begin());
  if (index == files.size()) files.push_back(file);
  u32& known = lines_by_start_[pair_key(index, line_in_file)];
  if (known == 0) {
    known = size32(lines);
    const Position position = sources.position(loc);
    lines.push_back({position.path, sources.line_text(loc), position.line, index, line_in_file});
  }
  return known;
}

void explain(Analysis& analysis, Variant& variant, const Function& function) {
  Explainer(analysis, variant, function).run();
}

}  // namespace shale::driver
