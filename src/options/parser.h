// The state of one pass over a command line, which the actions in the table of flags change. Only
// options/ includes this header; others call options/parse.h.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "options/flag.h"
#include "options/invocation.h"
#include "options/values.h"

namespace shale::options {

// Some flags apply only to the files after them, and the meaning of others depends on flags that
// may come later. These structs hold such flags until all arguments have been read.

struct PendingFlags {
  std::optional<Stage> stage;
  std::optional<driver::Language> language;
  std::string entry;
  std::optional<u32> spirv_minor;  // overrides the version that --target-env implies
  std::string emit_version;
  bool emits_source = false, disassembles = false;
};

struct PendingDxcFlags {
  std::string preprocessed_path;
  std::optional<bool> debug_info;  // from -fspv-debug, which overrides -Zi
  bool wants_spirv = false, fails_on_warnings = false;
  bool strips_debug = false, strips_reflection = false;
};

struct PendingGlslangFlags {
  std::string source_entry;
  bool relaxes_vulkan_rules = false, links = false, reads_stdin = false, is_quiet = false;
  bool never_optimizes = false, terminates_on_discard = false;
};

struct PendingSpirvOptFlags {
  bool keeps_bindings = false, keeps_interface = false, keeps_constants = false;
  bool runs_recipe = false;  // one of spirv-opt's lists of passes: -O, -Os or --legalize-hlsl
  bool removes_dead_code = false;
  bool is_in_pass_file = false;
};

struct Parser {
  Parser(Invocation& result, std::span<const std::string_view> words, std::string_view source)
      : invocation(result), arguments(words), unread(words), source_name(source) {}

  // Takes the next argument, which the current flag needs as a value. Throws UsageError.
  std::string_view take();
  // The next argument, or an empty one at the end.
  std::string_view peek() const { return unread.empty() ? "" : unread[0]; }

  // Applies the flag in `argument`, and consumes its value. Returns false if the command has no
  // such flag. Throws UsageError.
  bool apply_flag(std::string_view argument);
  // Throws the UsageError for an argument that is none of the command's flags, with a suggestion.
  [[noreturn]] void refuse_unknown_flag(std::string_view argument) const;

  // Whether the command line shows that some input is HLSL.
  bool mentions_hlsl() const;

  Invocation& invocation;
  driver::Request& request = invocation.request;
  glsl::Options& glsl = request.input.glsl;
  hlsl::Options& hlsl = request.input.hlsl;
  target::VulkanSettings& vulkan = request.target.vulkan;

  std::span<const std::string_view> arguments, unread;
  std::string_view source_name;  // of a source in memory, if there is one

  // The flag that is being applied: its whole argument, its spelling in the table, and its value.
  std::string_view word, flag, value;

  PendingFlags pending;
  PendingDxcFlags dxc;
  PendingGlslangFlags glslang;
  PendingSpirvOptFlags spirv_opt;
};

// Each reads all the arguments in one program's syntax, and completes the invocation. They throw
// UsageError.
void read_own_arguments(Parser& parser);  // shale's commands for shaders, and glslc
void read_build_arguments(Parser& parser);
void read_dxc_arguments(Parser& parser);
void read_glslang_arguments(Parser& parser);
void read_spirv_opt_arguments(Parser& parser);

// The action of spirv-opt's -Oconfig, which applies the flags in a file.
void apply_pass_file(Parser& parser);

}  // namespace shale::options
