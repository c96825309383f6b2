// Compiles one GLSL or HLSL source, from its text to the product that a Request asks for.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "driver/request.h"
#include "front/glsl/front_end.h"

namespace shale::reflect {
struct Reflection;
}

namespace shale::driver {

// What GLSL output needs besides the SPIR-V that it is made from.
struct GlslForm {
  glsl::Version version;
  glsl::Target target = glsl::Target::OtherGlsl;
  bool is_from_opengl = false;  // OpenGL applications look up the input's variables by name
  bool states_version = true;   // the output has a #version line
  glsl::SourceDeclarations from_source;        // what the output repeats from a GLSL input
  std::optional<Stage> stage;                  // set when the text has been written
  std::optional<glsl::Options> input_options;  // if the input was GLSL
};

// A module, with the sources and the interned text that its locations and names refer to.
struct Unit {
  SourceManager sources;
  Interner names;
  std::unique_ptr<ir::Module> module;
  std::string_view api = "Vulkan";  // the API by whose rules the source was checked
};

struct Result {
  bool succeeded = false;
  // The source was preprocessed and compiled more than once, so a cache must not key the output on
  // the tokens of the first attempt.
  bool was_compiled_again = false;
  std::vector<u32> words;                        // for Binary and Assembly
  std::string text;                              // for Assembly and PreprocessedText
  std::shared_ptr<Unit> unit;                    // for Ir, Source and Reflection
  std::map<u32, LinkedComponent> inputs;         // by location, if Linking::has_stage_before
  std::shared_ptr<const glsl::Linkage> linkage;  // for the next stage, if the request had a linkage
  std::optional<GlslForm> glsl_form;             // for Source in GLSL
  bool was_module_for_opengl = false;            // a SPIR-V input was for OpenGL
  bool needs_validation = false;  // the words hold inline SPIR-V that no validator has seen yet
  std::shared_ptr<const reflect::Reflection> reflection;  // if the request asks for it
  std::vector<Diagnostic> diagnostics;
  std::vector<std::string> included_paths;
};

// `path` names the source in messages, and its folder is searched for includes. Errors in the
// shader are reported in the result.
Result compile(const std::string& path, FileContents source, const Request& request);

// The linkage to give to the first stage of a GLSL program.
std::shared_ptr<const glsl::Linkage> empty_linkage();

}  // namespace shale::driver
