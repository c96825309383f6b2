// What a command line asks for: the inputs, a request that they share, and where the results go.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "driver/compile.h"
#include "options/command.h"
#include "options/command_flags.h"
#include "options/usage_error.h"

namespace shale::options {

// How the words of a module are written: as bytes, as glslc's -mfmt=num or c, or as glslang's -x.
enum class WordFormat : u8 { Binary, Numbers, CInitializer, Hexadecimal };

// Whether a make rule is written, and whether it replaces the usual output.
enum class Dependencies : u8 { None, Only, Also };

// A text about shale itself, which is printed in place of running the command.
enum class Query : u8 { None, Help, Version, ManPage, BashCompletions, ZshCompletions };

// An input file, with the flags that apply to this file alone.
struct Input {
  std::string path;
  std::optional<Stage> forced_stage = {};  // overrides the name and `#pragma shader_stage`
  std::optional<Stage> late_stage = {};    // from a flag after the file; a pragma overrides it
  std::optional<driver::Language> language = {};  // overrides the name
  std::string entry = {};                         // overrides the request's HLSL entry point
  std::string module_entry = {};                  // overrides the name that GLSL's `main` is given
  // The declarations of the earlier GLSL stages, if names are shared between the inputs.
  std::shared_ptr<const glsl::Linkage> linkage = {};
};

// The descriptor set of resources that name none.
struct DefaultSet {
  u32 set;
  std::optional<Stage> stage;  // all stages if it is not set
};

struct Invocation {
  // Where glslang and DXC treat HLSL differently, `glslc` and `glslang` follow glslang and the
  // other commands follow DXC. That decides what -DNAME defines and what a binding base shifts.
  bool follows_glslang() const { return command == Command::Glslc || command == Command::Glslang; }

  Command command = Command::Compile;
  Query query = Query::None;

  driver::Request request;  // request_for() completes it for each input
  std::vector<Input> inputs;
  std::vector<DefaultSet> default_sets;

  // The spellings of flags that were given and that suit only some inputs, for error messages.
  std::string_view flag_refused_for_glsl;
  std::string_view flag_needing_hlsl;    // at least one input must be HLSL
  std::string_view flag_needing_source;  // at least one input must be source

  bool links = false;         // compile the inputs as one pipeline
  bool shares_names = false;  // give equal names in the GLSL inputs equal bindings and locations
  bool validates = false;
  bool verifies = false;

  std::string output;
  bool output_precedes_inputs = false;  // as when the shell expands `-o *.frag`
  bool output_per_input = false;
  bool names_outputs_by_stage = false;
  bool writes_output = true;  // if false, the inputs are only checked
  bool writes_binary = true;  // the module itself, besides a header or a listing
  bool may_replace_input = false;
  WordFormat format = WordFormat::Binary;
  std::string header_path, header_variable, listing_path;
  std::string debug_path;  // for a second copy of the module, with debug information

  Dependencies dependencies = Dependencies::None;
  std::string dependency_path;
  std::string dependency_target;   // the rule's target, written as it is given
  std::string dependency_product;  // or a path to escape and use as the target

  bool lists_inputs = false;
  bool lists_includes = false;
  bool json_report = false;  // of run, diff and analyze

  std::string messages_path;  // replaces standard error
  bool json_diagnostics = false;
  std::optional<bool> colour;
  PlaceFormat place_format = PlaceFormat::Clang;
  bool shows_warning_names = true;
  std::vector<std::string> print_ir_after;
  bool verify_ir = false;

  JobFlags job;
  RunFlags run;
  DiffFlags diff;
  AnalyzeFlags analyze;
  BuildFlags build;
};

// The invocation of a command with no arguments.
Invocation defaults_of(Command command);

// Turns a request for a module into one for its reflection, which also lists what is unused.
void ask_for_reflection(driver::Request& request);

driver::Language language_of(const Input& input);
inline bool is_source(const Input& input) { return driver::is_source(language_of(input)); }

// The stage that the flags or the file's name give. The source may still name another.
std::optional<Stage> stage_of(const Input& input);

// The request with which one input is compiled.
driver::Request request_for(const Invocation& invocation, const Input& input);

}  // namespace shale::options
