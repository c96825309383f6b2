#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "driver/compile.h"
#include "options/flag_reader.h"
#include "options/setting_flags.h"

namespace shale::cli {

constexpr int kSuccess = 0, kShaderFault = 1, kUsageOrIoFault = 2;

enum class WordFormat : u8 { Binary, Numbers, CInitializer, Hexadecimal };
enum class Dependencies : u8 { None, Only, Also };

struct Input {
  std::string path;
  std::optional<Stage> forced_stage;
  std::optional<Stage> late_stage;                // from a flag after it
  std::optional<driver::Language> language = {};  // whatever its name says
  std::string entry = {};  // of HLSL, in place of the one that the options name
  std::shared_ptr<const glsl::Linkage> linkage = {};
  std::string module_entry = {};  // what GLSL's `main` is called in the module, likewise
};

// For resources that name no descriptor set.
struct DefaultSet {
  u32 set;
  std::optional<Stage> stage;  // else all
};

// What a command line asks for.
struct Invocation {
  Invocation() { options.reporting.flag_for = flag_for; }

  driver::Request options;
  std::vector<Input> inputs;
  // Where glslang and DXC disagree: what -DNAME gives in HLSL, and what a binding base shifts.
  bool follows_glslang = false;
  std::vector<DefaultSet> default_sets;
  std::string_view hlsl_only_flag;  // one that was given, and that shale cannot apply to GLSL
  // Flags that were given, and that act on nothing unless some input is HLSL, or is source.
  std::string flag_needing_hlsl, flag_needing_source;
  std::string output;
  bool output_precedes_inputs = false;
  bool output_per_input = false;
  bool names_outputs_by_stage = false;
  bool lists_inputs = false;
  bool writes_output = true;
  bool writes_binary = true;
  std::string header_path, header_variable, listing_path;
  std::string debug_path;     // for the module again, with debug information
  std::string messages_path;  // in place of standard error
  bool lists_includes = false;
  WordFormat format = WordFormat::Binary;
  Dependencies dependencies = Dependencies::None;
  std::string dependency_path;
  std::string dependency_target;
  bool json_diagnostics = false;
  std::optional<bool> colour;
  PlaceFormat place_format = PlaceFormat::Clang;
  bool shows_warning_names = true;
  std::vector<std::string> print_ir_after;
  bool verify_ir = false;
  bool links = false;
  bool may_replace_input = false;
  bool validates = false;
  bool verifies = false;
  bool wants_help = false;
  bool wants_version = false;
};

// The flags that one command has besides the common ones.
struct CommandFlags {
  std::function<bool(FlagReader&)> parse;  // tells whether it took the word
  std::vector<std::string_view> names;     // to suggest
};

// Changes `request`, which holds the command's defaults. Throws UsageError.
void parse_arguments(std::span<const std::string_view> arguments, Invocation& invocation,
                     const CommandFlags& own_flags = {});

// What glslc's flags and glslang's share. Each throws UsageError.
glsl::Version parse_glsl_version(std::string_view flag, std::string_view text);
u32 spirv_minor_of_vulkan(std::string_view flag, std::string_view value);
// From the value of -D, or with `undefines` of -U.
void add_macro(const FlagReader& flags, bool undefines, driver::Request& options);

driver::Language language_of(const Input& input);
inline bool is_source(const Input& input) { return driver::is_source(language_of(input)); }

// The request's options, with the stage of this input.
driver::Request options_for(const Invocation& invocation, const Input& input);

}  // namespace shale::cli
