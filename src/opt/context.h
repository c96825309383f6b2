#pragma once

#include <optional>

#include "ir/builder.h"
#include "source/diagnostics.h"

namespace shale::opt {

// What a GPU's own compiler would go on to do. Only the cost model wants this.
struct DriverHabits {
  u32 unrolled_trips = 0, unrolled_scalars = 0;  // the most for a loop, and for all its iterations
  u32 selected_array_bytes = 0;    // arrays up to this size are indexed by comparisons
  Loc selected_array = Loc::None;  // and so is this one
  bool keeps_order = false;
};

struct Options {
  static constexpr u32 kUsualUnrollBudget = 8192;

  bool for_size = false;
  bool fast_math = false;
  u32 unroll_budget = kUsualUnrollBudget;  // instructions, for a nest that does not ask
  std::optional<DriverHabits> as_driver;
  bool remarks = false;
  bool warns_of_hints = false;  // that cannot be followed
  bool must_flatten =
      false;  // calls and marked loops, even for size: HLSL can be illegal until then
};

// What every pass is given.
struct Context {
  // Each takes a function that makes the text, since mostly nobody asks for it.
  template <class Text>
  void done(Loc loc, std::string_view topic, Text text) const {
    if (options.remarks) diagnostics.remark(loc, topic, false, text());
  }
  template <class Text>
  void missed(Loc loc, std::string_view topic, Text text) const {
    if (options.remarks) diagnostics.remark(loc, topic, true, text());
  }
  // The settings for a builder that simplifies what it emits.
  ir::Builder::Settings optimizing() const {
    ir::Builder::Settings settings(ir::Builder::Mode::Optimize);
    settings.for_size = options.for_size;
    settings.fast_math = options.fast_math;
    settings.keeps_marked_constants = keeps_marked_constants;
    return settings;
  }
  bool follows_unroll_hints() const { return !options.for_size || options.must_flatten; }

  ir::Module& module;
  const Options& options;
  Diagnostics& diagnostics;
  SourceManager* traced_calls = nullptr;  // is told where each inlined instruction was called
  bool keeps_marked_constants = false;    // see ir::Builder::Settings
};

// A local variable as a remark names it.
inline std::string describe_variable(const ir::Module& module, const ir::Inst& variable) {
  return variable.count == 0 ? "a temporary copy" : formatted("'{}'", module.text_of(variable[0]));
}

}  // namespace shale::opt
