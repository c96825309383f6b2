#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "compare/code_hashes.h"
#include "compare/judge.h"

// Code coverage for `diff`. It steers the search, and decides whether "no difference found" can be
// trusted. diff.h says what it means for a run to "count".
namespace shale::compare {

// Records what the runs of a search have reached. A side is 0 for the first shader and 1 for the
// second.
class Coverage {
 public:
  Coverage(const Plan& plan, const Options& options);

  // Returns, for each region of one shader, whether the run reached it. Coverage is kept by region
  // because regions are numbered the same in every plan, and sites are not.
  static std::vector<bool> regions_reached(const Plan& plan, size_t side,
                                           const exec::Outcome& outcome);

  // Each of these records a run, and returns whether it reached new code. `add_tried` takes any
  // run, and `add_counted` takes only a run that counts.
  bool add_tried(const Plan& plan, const exec::Outcome& first);
  bool add_counted(const Trial& trial, const Judgement& judgement);
  // Takes a run that did not count, or that left some outputs undefined. It may run the shaders
  // again, and adds the steps of those runs to `work`.
  bool add_undefined(const Trial& trial, const Judgement& judgement, u64 step_limit, u64& work);

  // Returns the fraction of a shader's instructions that the runs which counted have reached.
  double share_reached(size_t side) const;
  std::span<const Code, 2> code() const { return code_; }
  // Finds code that no run has reached, and that only one of the shaders has. Code that the runs of
  // `other` have reached is ignored.
  std::optional<Doubt> find_unreached_difference(const Coverage* other = nullptr) const;
  // Finds a live region that no run has reached, and whose hash the other shader lacks, even if the
  // two shaders come from different compilers.
  std::optional<Doubt> find_unreached() const;
  // Adds the reasons why the runs may have missed a difference. `verdict.obstacle` must be set
  // already. `step_limit` is the limit that the search used.
  void add_doubts(Verdict& verdict, u64 step_limit) const;

 private:
  // A "dropped" run: one that did not count. `mismatch` describes how the two shaders' results
  // differed in it, if they did.
  struct Dropped {
    Trial trial;
    std::string mismatch;
  };
  struct Region {
    bool is_tried = false, is_counted = false;
    bool is_excused = false;  // only dropped runs reached it, and they showed no problem
    bool is_suspect = false;  // a dropped run reached it, and gave other results or none
    bool has_twin = false;    // the other shader has a region with the same hash
    std::shared_ptr<const Dropped> dropped;
  };

  // Whether the shaders' code is so alike that a difference in it hints at a difference in meaning.
  bool is_code_comparable() const;
  void note_written_outputs(const Trial& trial, size_t side, const Result& result);
  void look_for_hidden_difference(const Trial& trial, const Result& first, const Result& second,
                                  u64 step_limit, u64& work);
  Doubt explain(const Dropped& dropped, std::string what, Loc loc, u64 step_limit) const;
  std::optional<Doubt> doubt_about_dropped_runs(u64 step_limit) const;
  bool is_unreached(size_t side, size_t region) const {
    return !regions_[side][region].is_counted && code_[side].regions[region].matters;
  }

  const Plan& plan_;
  const Options& options_;
  std::array<Code, 2> code_;
  std::array<std::vector<Region>, 2> regions_;
  std::array<std::vector<jobs::Slot>, 2> written_;  // the built-in outputs that got a value
  std::optional<Dropped> hidden_;  // both shaders are undefined, and their results differ
};

}  // namespace shale::compare
