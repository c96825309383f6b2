#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cost/estimate.h"
#include "driver/compile.h"

// Estimates what a shader costs on a GPU core, and attributes that to the source's lines, functions
// and variables.
namespace shale::driver {

struct SourceLine {
  bool is_known() const { return line != 0; }

  std::string_view path, text;
  u32 line = 0;                    // as `#line` directives number it
  u32 file = 0, line_in_file = 0;  // an index into Analysis::files, and the physical line
};

// One program that the core runs for the shader. Some cores split a vertex shader into two: one for
// the position and one for the varyings. Every line here is an index into Analysis::lines.
struct Variant {
  struct LineCost {
    u32 line;
    cost::Cycles own, in_calls;
    double uniform = 0;  // the arithmetic of `own` that depends on uniforms alone
  };
  struct FunctionCost {
    std::string_view name;
    cost::Cycles own, with_calls;
  };
  // A value that occupies registers or is spilled.
  struct LiveValue {
    std::string_view name;  // empty for an intermediate result
    u32 line, bytes;
  };
  // A local array that stays on the stack. `indexed_on` is the line of a varying index into it.
  struct Array {
    std::string_view name;
    Loc loc;
    u32 bytes, indexed_on;
  };

  std::string_view name;
  cost::Estimate estimate;
  std::vector<LineCost> lines = {};          // the most expensive first
  std::vector<FunctionCost> functions = {};  // the most expensive first
  std::vector<u32> loop_lines = {};          // parallel to estimate.loops
  u32 peak_line = 0;
  std::vector<u32> peak_calls = {};  // the calls that lead to the peak, innermost first
  std::vector<LiveValue> live_at_peak = {}, spilled = {};  // the largest first
  // The register pressure at each instruction, in bytes. These entries have no names.
  std::vector<LiveValue> pressure = {};
  std::vector<Array> arrays = {};
};

// The figures by which two shaders are compared. The cycles of variants are added up.
struct Summary {
  double cycles = 0, occupancy = 100;
  u32 work_registers = 0, stack_bytes = 0, instructions = 0;
};

// A change to the source that would make the shader cheaper, and the figures after that change.
struct Advice {
  std::string_view kind;
  std::string change;
  u32 line;
  Summary result;
};

struct Analysis {
  target::Api api() const {
    return unit->api == "Vulkan" ? target::Api::Vulkan : target::Api::OpenGl;
  }

  // A float or a sampler that could be declared mediump.
  struct Declared {
    std::string_view name;
    Loc loc;
    bool is_interface;
  };

  Summary summary() const;
  u32 line_of(Loc loc);

  std::string path;
  const cost::Core* core = nullptr;
  std::shared_ptr<Unit> unit = {};  // null on failure; the string views point into it
  const ir::EntryPoint* entry = nullptr;
  std::vector<Diagnostic> diagnostics = {};
  std::vector<Variant> variants = {};
  std::vector<const SourceFile*> files = {};
  std::vector<SourceLine> lines{SourceLine()};
  std::vector<Declared> mediump_candidates = {};
  std::vector<Advice> advice = {};
  bool has_untried_advice = false;              // a thorough search would try more changes
  std::optional<Summary> in_shales_order = {};  // for comparison, if `keeps_order` was set

 private:
  FlatMap<u32> lines_by_start_;
};

struct AnalysisOptions {
  const cost::Core* core = nullptr;
  std::string entry;               // needed if the module has several
  bool keeps_order = false;        // price the instructions in source order, without rescheduling
  bool checks_assignment = false;  // verify the model's register assignment
  bool explains = true;            // if false, the variants have only their estimates
  // The changes that advice tries out.
  bool hoists_uniforms = false;
  Loc selected_array = Loc::None;
  std::function<bool(Loc)> is_relaxed;
};

// Compiles the shader that is being analyzed, with the given request.
using Compile = std::function<Result(const Request&)>;

// Compiles the shader exactly as it would be written to SPIR-V, applies what the core's driver
// would do, and prices the result.
Analysis analyze(const std::string& path, const Compile& compile, Request request,
                 const AnalysisOptions& wanted);

// Fills in the lines, functions and live values of `variant`, whose estimate is for `function`.
void explain(Analysis& analysis, Variant& variant, const ir::Function& function);

// Analyzes the shader again for each change that might help, and adds the helpful ones to
// `analysis.advice`.
void advise(Analysis& analysis, const Compile& compile, const Request& request,
            AnalysisOptions wanted, bool is_thorough);

}  // namespace shale::driver
