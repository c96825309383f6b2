#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "driver/link.h"
#include "driver/specialize.h"
#include "driver/strip.h"
#include "front/common/pp/preprocess.h"
#include "front/glsl/front_end.h"
#include "front/hlsl/options.h"
#include "opt/context.h"

namespace shale::driver {

enum class Language : u8 { Glsl, Hlsl, Spirv, SpirvAssembly };
constexpr bool is_source(Language language) { return language <= Language::Hlsl; }

enum class Api : u8 { Any, Vulkan, OpenGl };

enum class Product : u8 {
  Binary,
  Assembly,
  PreprocessedText,
  Source,      // the core gives words that are shaped for it; driver/full writes the text
  Reflection,  // likewise
  Verdict,     // GLSL is only checked, and needs no `main`
  Ir,          // for the executor; without `optimize`, as near to the source as it can run
};

enum class SourceKind : u8 { Glsl, Essl, Msl, Hlsl };

struct Emission {
  bool is_glsl() const { return kind <= SourceKind::Essl; }

  SourceKind kind = SourceKind::Glsl;
  u16 version = 0;  // 450, 21 for Metal 2.1, 51 for Shader Model 5.1; 0 for the usual one
};

// What writing GLSL needs besides the words.
struct GlslForm {
  glsl::Version version;
  glsl::Target target = glsl::Target::OtherGlsl;
  bool is_from_opengl = false;  // so its names are what an application goes by
  bool states_version = true;
  glsl::Translation kept;
  std::optional<Stage> stage;            // once it is written
  std::optional<glsl::Options> reading;  // by which the source was GLSL
};

// A module, with what its names and locations point into.
struct Unit {
  SourceManager sources;
  Interner names;
  std::unique_ptr<ir::Module> module;
  std::string_view api = "Vulkan";  // whose rules the source was read by
};

struct Options {
  Language language = Language::Glsl;
  Product product = Product::Binary;
  bool optimize = false;
  bool debug_info = false;
  bool keeps_names = false;       // even in optimized code
  bool skips_validation = false;  // of a SPIR-V input, and of inline SPIR-V
  bool screens_input = false;     // SPIRV-Tools sees only what is not plainly valid
  bool skips_layout_checks = false;
  bool legalizes_hlsl = false;  // a SPIR-V input may hold resources and pointers in variables
  bool keeps_version = false;   // of a SPIR-V input, whatever the target
  bool nan_clamp = false;
  bool guesses_rules = false;  // GLSL that is wrong by one API's rules is tried by the other's
  Emission emission;
  std::optional<u32> id_bound;
  // SPIR-V 1.x. With none, that of the earliest Vulkan that has what the shader uses.
  std::optional<u32> spirv_minor = 0;
  Api api = Api::Any;  // until a target is named; a SPIR-V input then keeps its own
  std::string_view target_flag = "--target-env";  // as messages call it
  WarningPolicy warnings = WarningPolicy::Report;
  std::vector<WarningRequest> warning_flags;
  Stripping stripping;
  SpecializeOptions specializations;
  bool has_stage_before = false;           // in a pipeline that is being linked
  std::optional<StageInputs> stage_after;  // likewise
  opt::Options optimizer;
  pp::Options preprocessor;
  glsl::Options glsl;
  hlsl::Options hlsl;
  // Sees what the preprocessor made. If it returns true, the compile ends there, with no output. It
  // is not asked when the source is read again.
  std::function<bool(const pp::Output& tokens, const Interner& names)> is_known;
  // Sees the module after "lower" and after each pass.
  std::function<void(std::string_view pass, const ir::Module& module)> observe_ir;
};

struct Result {
  bool succeeded = false;
  bool was_read_again = false;                   // by other rules, after the first had failed
  std::vector<u32> words;                        // for Binary and Assembly
  std::string text;                              // for Assembly and PreprocessedText
  std::shared_ptr<const Unit> unit;              // for Ir
  std::map<u32, LinkedComponent> inputs;         // with `has_stage_before`
  std::shared_ptr<const glsl::Linkage> linkage;  // if the options have one
  std::optional<GlslForm> glsl_form;             // for Source in GLSL
  bool was_module_for_opengl = false;            // the output may no longer show it
  bool needs_validation = false;  // the words hold inline SPIR-V that no validator has seen yet
  std::vector<Diagnostic> diagnostics;
  std::vector<std::string> included_paths;
};

// Compiles GLSL or HLSL. `path` names the source in messages, and is where its includes are looked
// for.
Result compile(const std::string& path, FileContents source, const Options& options);

// A linkage for the first stage of a program.
std::shared_ptr<const glsl::Linkage> empty_linkage();

}  // namespace shale::driver
