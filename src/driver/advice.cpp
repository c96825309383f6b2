// The advice of `shale analyze`: tries changes to a shader in the cost model, and keeps the ones
// that make it cheaper. Each trial compiles and analyzes the whole shader again.
#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "driver/analysis.h"

namespace shale::driver {
namespace {

class Adviser {
 public:
  Adviser(Analysis& analysis, const Compile& compile, const Request& request,
          AnalysisOptions wanted, bool is_thorough)
      : analysis_(analysis),
        compile_(compile),
        request_(request),
        wanted_(std::move(wanted)),
        baseline_(analysis.summary()),
        is_thorough_(is_thorough) {
    wanted_.explains = false;
    request_.optimization.passes.remarks = false;
    trials_left_ = is_thorough ? thorough_trials() : quick_trials();
  }

  void run() {
    for (const Variant& variant : analysis_.variants) {
      for (const Variant::Array& array : variant.arrays) try_array(array);
    }
    try_uniform_work();
    if (analysis_.core->architecture.narrows_relaxed) try_mediump();
    std::ranges::stable_sort(analysis_.advice, {},
                             [](const Advice& each) { return each.result.cycles; });
  }

 private:
  static constexpr u32 kMostTrials = 16;

  u32 thorough_trials() const {
    constexpr u32 kInstructionBudget = 40'000, kFewestTrials = 3;
    return std::clamp(kInstructionBudget / std::max(baseline_.instructions, 1U), kFewestTrials,
                      kMostTrials);
  }

  // Allows one trial, plus as many more as fit in about the time that a process takes to start.
  u32 quick_trials() const {
    constexpr u32 kStartInInstructions = 400, kBytesLikeAnInstruction = 250;
    const u32 work =
        baseline_.instructions + analysis_.unit->sources.bytes_included() / kBytesLikeAnInstruction;
    return std::min(1 + kStartInInstructions / std::max(work, 1U), kMostTrials);
  }

  // A difference within the margin is below the model's accuracy.
  bool is_gain(const Summary& other) const {
    constexpr double kMargin = 0.03;
    if (other.occupancy < baseline_.occupancy) return false;
    return other.cycles < baseline_.cycles * (1 - kMargin) ||
           (other.cycles <= baseline_.cycles * (1 + kMargin) &&
            (other.occupancy > baseline_.occupancy ||
             (other.stack_bytes == 0 && baseline_.stack_bytes != 0)));
  }

  void attempt(std::string_view kind, std::string change, u32 line,
               const AnalysisOptions& changed) {
    if (std::ranges::count(analysis_.advice, change, &Advice::change) != 0) return;
    if (trials_left_ == 0) return void(analysis_.has_untried_advice = !is_thorough_);
    --trials_left_;
    const Analysis other = analyze(analysis_.path, compile_, request_, changed);
    if (other.unit && is_gain(other.summary()))
      analysis_.advice.push_back({kind, std::move(change), line, other.summary()});
  }

  void try_array(const Variant::Array& array) {
    AnalysisOptions changed = wanted_;
    changed.selected_array = array.loc;
    attempt(
        "array",
        formatted(
            "keep {} in registers, by choosing its element with comparisons in place of an index",
            array.name.empty() ? "this array" : formatted("'{}'", array.name)),
        array.indexed_on, changed);
  }

  void try_uniform_work() {
    const Variant::LineCost* most = nullptr;
    for (const Variant::LineCost& line : analysis_.variants[0].lines) {
      if (line.uniform > (most == nullptr ? 0 : most->uniform)) most = &line;
    }
    if (most == nullptr) return;
    AnalysisOptions changed = wanted_;
    changed.hoists_uniforms = true;
    attempt("uniform",
            "compute on the CPU what depends on uniforms alone, of which this line has the most",
            most->line, changed);
  }

  // Vertex shaders get no such advice, because positions need full precision.
  // First tries mediump everywhere. Only if that helps does it try each declaration alone: the
  // interface first, then the values that are live at the register peak.
  void try_mediump() {
    std::vector<Analysis::Declared> candidates = analysis_.mediump_candidates;
    if (candidates.empty() || analysis_.entry->model == spv::ExecutionModel::Vertex) return;
    AnalysisOptions changed = wanted_;
    changed.is_relaxed = [](Loc) { return true; };
    const size_t before = analysis_.advice.size();
    attempt("mediump",
            "declare all floats and samplers mediump, as far as 16 bits are enough for them", 0,
            changed);
    if (analysis_.advice.size() == before) return;
    const std::vector<Variant::LiveValue>& live = analysis_.variants[0].live_at_peak;
    std::ranges::stable_sort(candidates, {}, [&](const Analysis::Declared& each) {
      return std::pair(
          !each.is_interface,
          std::ranges::find(live, each.name, &Variant::LiveValue::name) - live.begin());
    });
    for (const Analysis::Declared& each : candidates) {
      changed.is_relaxed = [&](Loc loc) { return loc == each.loc; };
      attempt("mediump", formatted("declare '{}' mediump, if 16 bits are enough for it", each.name),
              analysis_.line_of(each.loc), changed);
    }
  }

  Analysis& analysis_;
  const Compile& compile_;
  Request request_;
  AnalysisOptions wanted_;
  Summary baseline_;
  bool is_thorough_;
  u32 trials_left_;
};

}  // namespace

void advise(Analysis& analysis, const Compile& compile, const Request& request,
            AnalysisOptions wanted, bool is_thorough) {
  Adviser(analysis, compile, request, std::move(wanted), is_thorough).run();
}

}  // namespace shale::driver
