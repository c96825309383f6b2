#include "driver/driver_statistics.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "driver/running.h"
#include "job/numbers.h"
#include "os/process.h"

namespace shale::device {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Statistics::Figure, name, value)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Statistics::Listing, name, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Statistics, device, figures, listings, seconds)
}  // namespace shale::device

namespace shale::driver {
namespace {

using nlohmann::json;
using spv::ExecutionModel;

std::string plain_glsl_type(jobs::Format format) {
  const char* prefix = is_float(format.scalar) ? "" : is_signed(format.scalar) ? "i" : "u";
  if (format.channels != 1) return formatted("{}vec{}", prefix, format.channels);
  return is_float(format.scalar) ? "float"
                                 : formatted("{}int", is_signed(format.scalar) ? "" : "u");
}

// Generates the vertex shader that a fragment shader needs to form a pipeline, or the reverse. The
// driver links the two and removes constant or unused varyings. So a generated vertex shader gives
// each varying a distinct value, and a generated fragment shader reads them all.
std::vector<u32> partner_of(const exec::Interface& shader) {
  const bool is_vertex = shader.model == ExecutionModel::Fragment;
  std::string declarations =
      is_vertex ? "layout(location = 0) in vec4 a;" : "layout(location = 0) out vec4 a;";
  std::string body = is_vertex ? "gl_Position = a;" : "a = vec4(0);";
  for (const exec::Varying& varying : is_vertex ? shader.inputs : shader.outputs) {
    if (jobs::built_in_at(varying.slot)) continue;
    const u32 slot = raw(varying.slot);
    const std::string type = plain_glsl_type(varying.format);
    declarations += formatted("layout(location = {}, component = {}) {} {} {} v{};\n", slot / 4,
                              slot % 4, is_float(varying.format.scalar) ? "" : "flat",
                              is_vertex ? "out" : "in", type, slot);
    body += is_vertex ? formatted("v{0} = {1}(a * {0}.5);", slot, type)
                      : formatted("a = a * 3.0 + vec4(v{}{});", slot,
                                  varying.format.channels == 2   ? ".xyxy"
                                  : varying.format.channels == 3 ? ".xyzx"
                                                                 : "");
  }
  Request request;
  request.input.glsl.stage = is_vertex ? Stage::Vertex : Stage::Fragment;
  Result result = compile(
      "partner", {formatted("#version 460\n{}void main() {{ {} }}", declarations, body), {}, 0},
      request);
  if (!result.succeeded) throw jobs::Refusal{result.diagnostics.at(0).message.text};
  return std::move(result.words);
}

// Runs in the child process. Returns the statistics, or a string that says why there are none.
json answer(const device::Shader& shader, const Question& question) try {
  if (!question.amd_family.empty())
    os::set_environment_variable("RADV_FORCE_FAMILY", question.amd_family);
  os::set_environment_variable("MESA_SHADER_CACHE_DISABLE", "true");
  const bool is_alone = shader.interface.model == ExecutionModel::GLCompute;
  return device::ask_statistics(
      question.amd_family.empty() ? question.device : question.amd_family, shader,
      is_alone ? std::vector<u32>() : partner_of(shader.interface), question.with_listings);
} catch (const jobs::Refusal& refusal) {
  return refusal.message;
}

}  // namespace

device::Statistics ask_driver(const std::vector<u32>& module, const Question& question) {
  const std::vector<Runnable> entries = read_runnables("module", module);
  const auto named = std::ranges::find(entries, question.entry,
                                       [](const Runnable& each) { return each.entry->name; });
  const device::Shader shader =
      device_shader(named != entries.end() ? *named : entries[0], module, {});
  const ExecutionModel model = shader.interface.model;
  if (model != ExecutionModel::Vertex && model != ExecutionModel::Fragment &&
      model != ExecutionModel::GLCompute)
    throw jobs::Refusal{"a driver is asked only about vertex, fragment and compute shaders"};
  const os::ChildReply child = os::run_in_child_process([&] {
    return answer(shader, question).dump(-1, ' ', false, json::error_handler_t::replace);
  });
  if (child.error != 0)
    throw jobs::Refusal{"cannot start a process for the driver: " +
                        describe_file_error(child.error)};
  const json reply = json::parse(child.bytes, nullptr, false);
  if (reply.is_object()) return reply.get<device::Statistics>();
  throw jobs::Refusal{reply.is_string() ? reply.get<std::string>()
                                        : "the driver crashed on this shader"};
}

}  // namespace shale::driver
