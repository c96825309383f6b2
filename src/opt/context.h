#pragma once

#include "ir/module.h"
#include "source/diagnostics.h"

namespace shale::opt {

struct Options {
  static constexpr u32 kUsualUnrollBudget = 8192;

  bool for_size = false;
  bool fast_math = false;
  u32 unroll_budget = kUsualUnrollBudget;  // instructions, for a nest that does not ask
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
  bool follows_unroll_hints() const { return !options.for_size || options.must_flatten; }

  ir::Module& module;
  const Options& options;
  Diagnostics& diagnostics;
};

// A local variable as a remark names it.
inline std::string describe_variable(const ir::Module& module, const ir::Inst& variable) {
  return variable.count == 0 ? "a temporary copy" : formatted("'{}'", module.text_of(variable[0]));
}

}  // namespace shale::opt
