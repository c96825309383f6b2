#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cli/flag_reader.h"
#include "driver/compile.h"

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
};

// What a command line asks for.
struct Request {
  driver::Options options;
  std::vector<Input> inputs;
  std::string output;
  bool output_per_input = false;
  bool names_outputs_by_stage = false;
  bool lists_inputs = false;
  bool writes_output = true;
  bool writes_binary = true;
  std::string header_path, header_variable, listing_path;
  WordFormat format = WordFormat::Binary;
  Dependencies dependencies = Dependencies::None;
  std::string dependency_path;
  std::string dependency_target;
  bool json_diagnostics = false;
  std::optional<bool> colour;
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
void parse_arguments(std::span<const std::string_view> arguments, Request& request,
                     const CommandFlags& own_flags = {});

// What glslc's flags and glslang's share. Each throws UsageError.
glsl::Version parse_glsl_version(std::string_view flag, std::string_view text);
u32 spirv_minor_of_vulkan(std::string_view flag, std::string_view value);
// The flag's value is a number, or a stage that a number follows. With no kind it is for HLSL only.
void read_binding_base(FlagReader& flags, std::optional<glsl::ResourceKind> kind,
                       driver::Options& options);

driver::Language language_of(const Input& input);
inline bool is_source(const Input& input) { return driver::is_source(language_of(input)); }

// The request's options, with the stage of this input.
driver::Options options_for(const Request& request, const Input& input);

}  // namespace shale::cli
