#pragma once

#include <memory>

#include "compare/code_hashes.h"
#include "compare/judge.h"

namespace shale::compare {

// What the runs of a search have reached, and where they could not look.
class Coverage {
 public:
  Coverage(const Plan& plan, const Options& options);

  // By region of one shader. Sites depend on the plan, but the order of the regions does not.
  static std::vector<bool> regions_reached(const Plan& plan, size_t side,
                                           const exec::Outcome& outcome);

  // Each tells whether the run reached new code.
  bool add_tried(const Plan& plan, const exec::Outcome& first);
  bool add_counted(const Trial& trial, const Judgement& judgement);
  // For a run that did not count, or that left some outputs undefined. It may run the shaders
  // again, and adds the steps of that to `work`.
  bool add_undefined(const Trial& trial, const Judgement& judgement, u64 step_limit, u64& work);

  // Of a shader's instructions, in the runs that counted.
  double share_reached(size_t side) const;
  std::span<const Code, 2> code() const { return code_; }
  // Code that no run has reached, and that only one of the shaders has. What the runs of `other`
  // have reached is passed over.
  std::optional<Doubt> find_unreached_difference(const Coverage* other = nullptr) const;
  // Any code that matters and that no run has reached.
  std::optional<Doubt> find_unreached() const;
  // Adds them to a verdict that has its obstacle. `step_limit` is the search's own.
  void add_doubts(Verdict& verdict, u64 step_limit) const;

 private:
  // A run that did not count, and how its results would have differed.
  struct Dropped {
    Trial trial;
    std::string mismatch;
  };
  struct Region {
    bool is_tried = false, is_counted = false;
    bool is_excused = false;  // dropped runs reached it, and nothing speaks against it
    bool is_suspect = false;  // a dropped run reached it, and gave other results or none
    bool has_twin = false;    // in the other shader
    std::shared_ptr<const Dropped> dropped;
  };

  // Whether a difference in their code hints at one in their meaning.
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
  std::optional<Dropped> hidden_;  // a run in which both are undefined, differently
};

}  // namespace shale::compare
