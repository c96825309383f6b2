#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "driver/compile.h"

namespace shale::cli {

constexpr int kSuccess = 0, kShaderFault = 1, kUsageOrIoFault = 2;

// Wrong usage, or a file that cannot be read or written.
struct UsageError {
  std::string message;
};

enum class WordFormat : u8 { Binary, Numbers, CInitializer };
enum class Dependencies : u8 { None, Only, Also };

struct Input {
  std::string path;
  std::optional<Stage> forced_stage;
  std::optional<Stage> late_stage;  // from a flag after it
  bool is_glsl = false;             // whatever its name says
};

// What a command line in glslc's syntax asks for.
struct Request {
  driver::Options options;
  std::vector<Input> inputs;
  std::string output;
  bool output_per_input = false;
  bool writes_output = true;
  WordFormat format = WordFormat::Binary;
  Dependencies dependencies = Dependencies::None;
  std::string dependency_path;
  std::string dependency_target;
  bool json_diagnostics = false;
  std::optional<bool> colour;
  std::vector<std::string> print_ir_after;
  bool verify_ir = false;
  bool wants_help = false;
  bool wants_version = false;
};

// Changes `request`, which holds the command's defaults. Throws UsageError.
void parse_arguments(std::span<const std::string_view> arguments, Request& request);

// The request's options, with the stage of this input.
driver::Options options_for(const Request& request, const Input& input);

}  // namespace shale::cli
