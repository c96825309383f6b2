#include "driver/stage_names.h"

#include "base/text.h"
#include "os/paths.h"

namespace shale::driver {
namespace {

struct StageEnding {
  std::string_view ending;
  Stage stage;
};

// The endings in common use, besides the standard ones in kStages.
constexpr StageEnding kOtherEndings[] = {{"vs", Stage::Vertex},
                                         {"vsh", Stage::Vertex},
                                         {"vp", Stage::Vertex},
                                         {"glslv", Stage::Vertex},
                                         {"vshader", Stage::Vertex},
                                         {"vertex", Stage::Vertex},
                                         {"fs", Stage::Fragment},
                                         {"fsh", Stage::Fragment},
                                         {"fp", Stage::Fragment},
                                         {"glslf", Stage::Fragment},
                                         {"fshader", Stage::Fragment},
                                         {"fragment", Stage::Fragment},
                                         {"ps", Stage::Fragment},
                                         {"psh", Stage::Fragment},
                                         {"gs", Stage::Geometry},
                                         {"gsh", Stage::Geometry},
                                         {"glslg", Stage::Geometry},
                                         {"gshader", Stage::Geometry},
                                         {"geometry", Stage::Geometry},
                                         {"cs", Stage::Compute},
                                         {"csh", Stage::Compute},
                                         {"compute", Stage::Compute},
                                         {"tcs", Stage::TessControl},
                                         {"tsc", Stage::TessControl},
                                         {"hs", Stage::TessControl},
                                         {"tes", Stage::TessEvaluation},
                                         {"tse", Stage::TessEvaluation},
                                         {"ds", Stage::TessEvaluation},
                                         {"ms", Stage::Mesh},
                                         {"as", Stage::Task}};

// Gives "frag" for both "a.frag" and "a.FRAG.glsl".
std::string ending_before_language(std::string_view path) {
  std::string name = lower_case(os::file_name_of(path));
  if (name.ends_with(".glsl") || name.ends_with(".hlsl")) {
    name.resize(name.rfind('.'));
    if (name.ends_with(".opt")) name.resize(name.rfind('.'));  // as --emit names its files
  }
  const size_t dot = name.rfind('.');
  return dot == std::string::npos ? "" : name.substr(dot + 1);
}

}  // namespace

std::optional<Stage> stage_of_standard_ending(std::string_view path) {
  const std::string ending = ending_before_language(path);
  const std::optional<Stage> stage = stage_named(ending);
  return stage && info(*stage).extension == ending ? stage : std::nullopt;
}

std::optional<Stage> stage_of_file(std::string_view path) {
  if (const std::optional<Stage> stage = stage_of_standard_ending(path)) return stage;
  const std::string ending = ending_before_language(path);
  for (const StageEnding& known : kOtherEndings) {
    if (known.ending == ending) return known.stage;
  }
  return std::nullopt;
}

}  // namespace shale::driver
