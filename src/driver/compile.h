#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "front/glsl/front_end.h"
#include "front/pp/preprocess.h"

namespace shale::driver {

enum class Product : u8 { Binary, Assembly, PreprocessedText };

struct Options {
  Product product = Product::Binary;
  bool optimize = false;
  bool debug_info = false;
  bool nan_clamp = false;
  // SPIR-V 1.x. With none, that of the earliest Vulkan that has what the shader uses.
  std::optional<u32> spirv_minor = 0;
  WarningPolicy warnings = WarningPolicy::Report;
  pp::Options preprocessor;
  glsl::Options glsl;
  // Sees the module after "lower" and after each pass.
  std::function<void(std::string_view pass, const ir::Module& module)> observe_ir;
};

struct Result {
  bool succeeded = false;
  std::vector<u32> words;  // for Product::Binary
  std::string text;        // for the others
  std::vector<Diagnostic> diagnostics;
  std::vector<std::string> included_paths;
};

// `path` names the source in messages, and is where its includes are looked for.
Result compile(const std::string& path, FileContents source, const Options& options);

// From a name such as "blur.frag" or "blur.FRAG.glsl".
std::optional<Stage> stage_from_path(std::string_view path);

}  // namespace shale::driver
