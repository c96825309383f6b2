#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "driver/request.h"
#include "front/glsl/front_end.h"

namespace shale::reflect {
struct Reflection;
}

namespace shale::driver {

// What writing GLSL needs besides the words.
struct GlslForm {
  glsl::Version version;
  glsl::Target target = glsl::Target::OtherGlsl;
  bool is_from_opengl = false;  // so its names are what an application goes by
  bool states_version = true;
  glsl::SourceDeclarations kept;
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

struct Result {
  bool succeeded = false;
  bool was_read_again = false;                   // by other rules, after the first had failed
  std::vector<u32> words;                        // for Binary and Assembly
  std::string text;                              // for Assembly and PreprocessedText
  std::shared_ptr<Unit> unit;                    // for Ir
  std::map<u32, LinkedComponent> inputs;         // with `has_stage_before`
  std::shared_ptr<const glsl::Linkage> linkage;  // if the options have one
  std::optional<GlslForm> glsl_form;             // for Source in GLSL
  bool was_module_for_opengl = false;            // the output may no longer show it
  bool needs_validation = false;  // the words hold inline SPIR-V that no validator has seen yet
  std::shared_ptr<const reflect::Reflection> reflection;  // if the request asks for it
  std::vector<Diagnostic> diagnostics;
  std::vector<std::string> included_paths;
};

// Compiles GLSL or HLSL. `path` names the source in messages, and is where its includes are looked
// for.
Result compile(const std::string& path, FileContents source, const Request& request);

// A linkage for the first stage of a program.
std::shared_ptr<const glsl::Linkage> empty_linkage();

}  // namespace shale::driver
