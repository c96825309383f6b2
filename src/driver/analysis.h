#pragma once

#include "cost/estimate.h"
#include "driver/compile.h"

// What a shader costs on a core, in the terms of its source.
namespace shale::driver {

struct SourceLine {
  bool is_known() const { return line != 0; }

  std::string_view path, text;
  u32 line = 0;                    // as `#line` has it
  u32 file = 0, line_in_file = 0;  // among Analysis::files
};

// One program that the core runs. Its places are indices into Analysis::lines.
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
  struct Holder {
    std::string_view name;  // empty for an intermediate result
    u32 line, bytes;
  };
  struct Array {
    std::string_view name;
    Loc loc;
    u32 bytes, indexed_on;
  };

  std::string_view name;
  cost::Estimate estimate;
  std::vector<LineCost> lines = {};          // the dearest first
  std::vector<FunctionCost> functions = {};  // likewise
  std::vector<u32> loop_lines = {};          // as estimate.loops
  u32 peak_line = 0;
  std::vector<u32> peak_calls = {};                     // that lead there, innermost first
  std::vector<Holder> live_at_peak = {}, spilled = {};  // the largest first
  std::vector<Holder> pressure = {};
  std::vector<Array> arrays = {};
};

// The few figures by which two shaders are compared. Variants add their cycles.
struct Summary {
  double cycles = 0, occupancy = 100;
  u32 work_registers = 0, stack_bytes = 0, instructions = 0;
};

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
  std::shared_ptr<Unit> unit = {};  // null if it failed; the views point into it
  const ir::EntryPoint* entry = nullptr;
  std::vector<Diagnostic> diagnostics = {};
  std::vector<Variant> variants = {};
  std::vector<const SourceFile*> files = {};
  std::vector<SourceLine> lines{SourceLine()};
  std::vector<Declared> wide_declarations = {};
  std::vector<Advice> advice = {};
  bool has_untried_advice = false;              // which a thorough search would try
  std::optional<Summary> in_shales_order = {};  // if this is in the source's

 private:
  FlatMap<u32> lines_by_start_;
};

struct AnalysisOptions {
  const cost::Core* core = nullptr;
  std::string entry;  // where there are several
  bool keeps_order = false;
  bool checks_assignment = false;
  bool explains = true;  // without, the variants have only their estimates
  // What advice tries.
  bool hoists_uniforms = false;
  Loc selected_array = Loc::None;
  std::function<bool(Loc)> is_relaxed;
};

// Compiles one shader with the options that it is given.
using Compile = std::function<Result(const Request&)>;

Analysis analyze(const std::string& path, const Compile& compile, Request options,
                 const AnalysisOptions& wanted);

// In explanation.cpp.
void explain(Analysis& analysis, Variant& variant, const ir::Function& function);

// In advice.cpp. Analyzes the shader again for each change that might help, and keeps those that
// do.
void advise(Analysis& analysis, const Compile& compile, const Request& options,
            AnalysisOptions wanted, bool is_thorough);

}  // namespace shale::driver
