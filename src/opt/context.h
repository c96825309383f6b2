#pragma once

#include <string>
#include <string_view>

#include "ir/builder.h"
#include "source/diagnostics.h"

// The optimizer's settings, and the context that every pass is given.
namespace shale::opt {

struct Options {
  static constexpr u32 kUsualUnrollBudget = 8192;

  bool for_size = false;
  bool fast_math = false;
  // The most instructions that a nest of loops without an unroll hint may become.
  u32 unroll_budget = kUsualUnrollBudget;
  bool keeps_order = false;  // do not reorder or repeat instructions to lower register pressure
  bool remarks = false;
  bool warns_of_hints = false;  // warn if a loop with an unroll hint cannot be unrolled
  // Inline calls and follow unroll hints even when optimizing for size. HLSL may be illegal until
  // that is done.
  bool must_flatten = false;
};

struct Context {
  // These report an optimization that was done or missed. `text` is a function that gives the
  // message, so that a compile without remarks never formats one.
  template <class Text>
  void done(Loc loc, std::string_view topic, Text text) const {
    if (options.remarks) diagnostics.remark(loc, topic, false, text());
  }
  template <class Text>
  void missed(Loc loc, std::string_view topic, Text text) const {
    if (options.remarks) diagnostics.remark(loc, topic, true, text());
  }

  // Gives the settings for a builder that simplifies what it emits.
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
  // If set, the inliner gives each copied instruction a location that records its call site.
  SourceManager* traced_calls = nullptr;
  bool keeps_marked_constants = false;  // see ir::Builder::Settings
};

// Names a local variable in a remark.
inline std::string describe_variable(const ir::Module& module, const ir::Inst& variable) {
  return variable.count == 0 ? "a temporary copy" : formatted("'{}'", module.text_of(variable[0]));
}

}  // namespace shale::opt
