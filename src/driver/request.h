// All that one compile is asked to do: how to read the input, what to target, how to optimize and
// what to produce. The code in options/ makes requests from flags.
#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "driver/link.h"
#include "driver/specialize.h"
#include "driver/strip.h"
#include "front/common/pp/preprocess.h"
#include "front/glsl/options.h"
#include "front/hlsl/options.h"
#include "opt/context.h"
#include "target/target.h"

namespace shale::driver {

using target::Api;

enum class Language : u8 { Glsl, Hlsl, Spirv, SpirvAssembly };
constexpr bool is_source(Language language) { return language <= Language::Hlsl; }

enum class Product : u8 {
  Binary,
  Assembly,
  PreprocessedText,
  Source,      // compile() gives SPIR-V, which source_output.cpp then turns into text
  Reflection,  // JSON
  Verdict,     // no output: GLSL is only checked, and needs no `main`
  Ir,          // for the executor; if not optimized, it stays close to the source
};

enum class SourceKind : u8 { Glsl, Essl, Msl, Hlsl };

// The language and the version of source output.
struct Emission {
  bool is_glsl() const { return kind <= SourceKind::Essl; }

  SourceKind kind = SourceKind::Glsl;
  u16 version = 0;  // 450, 21 for Metal 2.1, 51 for Shader Model 5.1; 0 for the default
};

// How the input is read.
struct InputSettings {
  Language language = Language::Glsl;
  pp::Options preprocessor;
  glsl::Options glsl;
  hlsl::Options hlsl;
  bool guesses_rules = false;   // if GLSL fails by one API's rules, try the other API's
  bool legalizes_hlsl = false;  // a SPIR-V input may hold resources and pointers in variables
  SpecializeOptions specializations;
  // Lets a cache look at the preprocessed tokens. If it returns true, the compile ends there with
  // no output. It is not called when GLSL is tried again under other rules.
  std::function<bool(const pp::Output& tokens, const Interner& names)> is_known;
};

// The neighbours of the shader in a pipeline that is being linked.
struct Linking {
  bool has_stage_before = false;
  std::optional<StageInputs> stage_after;
};

struct Optimization {
  bool enabled = false;
  bool nan_clamp = false;  // min, max and clamp prefer a number to a NaN
  opt::Options passes;
};

struct DebugSettings {
  bool line_info = false;
  bool keeps_names = false;   // even in optimized code
  bool traces_calls = false;  // the location of an inlined instruction records its call site
  // Called with the module after lowering, as "lower", and after each pass.
  std::function<void(std::string_view pass, const ir::Module& module)> observe_ir;
};

struct OutputSettings {
  Product product = Product::Binary;
  Emission emission;
  Stripping stripping;
  bool reflects = false;  // also describe the written module, in Result::reflection
};

// How SPIR-V input and inline SPIR-V are validated.
struct Validation {
  bool is_skipped = false;
  bool skips_layout_checks = false;
};

struct Reporting {
  WarningPolicy warnings = WarningPolicy::Report;
  std::vector<WarningRequest> warning_flags;
  SettingSpeller flag_for = unnamed_setting;
};

struct Request {
  InputSettings input;
  target::Target target;
  Linking linking;
  Optimization optimization;
  DebugSettings debug;
  OutputSettings output;
  Validation validation;
  Reporting reporting;
};

}  // namespace shale::driver
