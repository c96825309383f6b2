#include "driver/running.h"

#include <algorithm>
#include <cmath>
#include <string_view>
#include <utility>

#include "driver/spirv_input.h"
#include "job/numbers.h"

namespace shale::driver {
namespace {

using namespace exec;

std::string glsl_type(Format format) {
  if (format.channels == 1) return std::string(scalar_name(format.scalar));
  return formatted("{}{}vec{}",
                   is_float(format.scalar)    ? 'f'
                   : is_signed(format.scalar) ? 'i'
                                              : 'u',
                   bit_width(format.scalar), format.channels);
}

// Makes a vertex shader that passes the job's attributes on to a fragment shader, and moves the
// attributes to that vertex shader's locations.
device::Shader pass_through_vertex_shader(Job& job, const Interface& fragment) {
  std::string declarations, body;
  std::vector<Attribute> attributes;
  const auto take = [&](const Varying& input) {
    const Attribute* attribute = find_by_slot(job.attributes, input.slot);
    if (attribute == nullptr || attribute->slot != input.slot)
      throw Refusal::mismatch(formatted("nothing is given for the input '{}'", input.name));
    const u32 location = size32(attributes) * 2;
    attributes.push_back(*attribute);
    attributes.back().slot = slot_at(location);
    declarations += formatted("layout(location = {}) in {} in{};\n", location,
                              glsl_type(input.format), location);
    return location;
  };
  body += formatted("gl_Position = in{};\n",
                    take({"Position", slot_of(spv::BuiltIn::Position), {Scalar::F32, 4}, {}}));
  for (const Varying& input : fragment.inputs) {
    if (built_in_at(input.slot)) continue;
    const u32 from = take(input), component = raw(input.slot) % 4;
    declarations += formatted("layout(location = {}{}) out {} out{};\n", raw(input.slot) / 4,
                              component == 0 ? "" : formatted(", component = {}", component),
                              glsl_type(input.format), from);
    body += formatted("out{0} = in{0};\n", from);
  }
  job.attributes = std::move(attributes);
  Request request;
  request.input.glsl.stage = shale::Stage::Vertex;
  Result result =
      compile("vertex",
              {formatted("#version 460\n#extension GL_EXT_shader_explicit_arithmetic_types : "
                         "require\n{}void main() {{\n{}}}\n",
                         declarations, body),
               {},
               0},
              request);
  if (!result.succeeded)
    throw Refusal{"these inputs cannot be given to a fragment shader on a device: " +
                  result.diagnostics.at(0).message.text};
  return {std::move(result.words), "main", {spv::ExecutionModel::Vertex, {}, {}, {}}, {}};
}

bool has_nan(const Resource& resource) {
  const Scalar scalar = resource.format.scalar;
  for (size_t at = 0; at < resource.bytes.size(); at += stored_size(scalar)) {
    if (std::isnan(decode_float(load_bits(&resource.bytes[at], scalar), scalar))) return true;
  }
  return false;
}

// Puts a job into the form that a job file needs. It drops the resources that flags such as
// --buffer have replaced, and repeats a constant attribute for each vertex. Returns the old index
// of each remaining resource.
std::vector<u32> tidy_for_writing(Job& job) {
  const std::vector<Resource> old = std::exchange(job.resources, {});
  std::vector<u32> sources;
  const auto take = [&](u32& index) {
    sources.push_back(index);
    index = job.add(old[index]);
  };
  for (Binding& binding : job.bindings) {
    for (u32& index : binding.resources) {
      take(index);
      if (!binding.name.empty()) job.resources.back().name = binding.name;
    }
  }
  for (Attribute& attribute : job.attributes) {
    take(attribute.resource);
    const std::vector<u8>& value = old[sources.back()].bytes;
    std::vector<u8>& bytes = job.resources.back().bytes;
    for (u32 vertex = 1; attribute.stride == 0 && vertex < job.vertex_count; ++vertex)
      bytes.insert(bytes.end(), value.begin(), value.end());
    attribute.stride = attribute.format.size();
  }
  for (Target& target : job.targets) take(target.resource);
  for (Reference& reference : job.references) {
    for (u32* index : {&reference.resource, &reference.target}) {
      const auto known = std::ranges::find(sources, *index);
      if (known == sources.end()) {
        take(*index);
      } else {
        *index = static_cast<u32>(known - sources.begin());
      }
    }
  }
  return sources;
}

bool has_bindings_without_sets(const ir::Module& module) {
  const auto has = [&](spv::Decoration kind) {
    return std::ranges::any_of(module.declarations, [&](const ir::Declaration& variable) {
      return variable.find(kind) != nullptr;
    });
  };
  return has(spv::Decoration::Binding) && !has(spv::Decoration::DescriptorSet);
}

}  // namespace

Result compile_for_running(const std::string& path, const FileContents& source,
                           const Request& request) {
  Result result = compile_any(path, source, request);
  if (result.succeeded || is_source(request.input.language) || request.target.api != Api::Unnamed)
    return result;
  Request for_opengl = request;
  for_opengl.target.api = Api::OpenGl;
  Result retried = compile_any(path, source, for_opengl);
  if (retried.succeeded && has_bindings_without_sets(*retried.unit->module)) return retried;
  return result;
}

std::vector<Runnable> runnables_of(const std::string& path, const Result& result) {
  std::vector<Runnable> runnables;
  for (const ir::EntryPoint& entry : result.unit->module->entry_points)
    runnables.push_back({path, result.unit, &entry});
  return runnables;
}

std::vector<Runnable> read_runnables(const std::string& path, std::span<const u32> words, Api api) {
  Request request;
  request.target.api = api;
  request.input.language = Language::Spirv;
  request.output.product = Product::Ir;
  const Result result = compile_any(
      path, {{reinterpret_cast<const char*>(words.data()), words.size_bytes()}, {}, 0}, request);
  if (!result.succeeded)
    throw Refusal{formatted("{}: {}", path, result.diagnostics.at(0).message.text)};
  return runnables_of(path, result);
}

Diagnostic diagnostic_of(const Report& report, const Runnable& shader) {
  Diagnostics diagnostics(shader.unit->sources, shader.path, WarningPolicy::Report);
  const DiagnosticSite site{
      report.loc, report.fault == Fault::StepLimit ? DiagnosticId::Limit : DiagnosticId::Semantic};
  report.is_warning() ? diagnostics.warning(site, "{}", report.text)
                      : diagnostics.error(site, "{}", report.text);
  if (report.note) diagnostics.note(report.note->loc, "{}", report.note->text);
  return diagnostics.take()[0];
}

// Further lines of the message become notes.
Diagnostic diagnostic_of(const Refusal& refusal, const Runnable& shader) {
  Diagnostics diagnostics(shader.unit->sources, shader.path, WarningPolicy::Report);
  constexpr std::string_view kBreak = "\n  ";
  std::string_view rest = refusal.message;
  diagnostics.error({refusal.loc, refusal.id}, "{}", rest.substr(0, rest.find(kBreak)));
  for (size_t at = 0; (at = rest.find(kBreak)) != std::string_view::npos;) {
    rest.remove_prefix(at + kBreak.size());
    diagnostics.note(Loc::None, "{}", rest.substr(0, rest.find(kBreak)));
  }
  return diagnostics.take()[0];
}

Diagnostic diagnostic_of(const compare::Doubt& doubt, const std::string& heading,
                         const Runnable& shader) {
  return diagnostic_of(
      Refusal{formatted("{}{}\n  {}", heading, doubt.what, doubt.advice), doubt.loc}, shader);
}

device::Shader device_shader(const Runnable& shader, std::vector<u32> words,
                             const Specializations& specializations) {
  const ir::Module& module = *shader.unit->module;
  return {std::move(words), std::string(shader.entry->name),
          interface_of(Specialized(module, specializations, kDefaultWaveSize), *shader.entry, true),
          spec_constants_of(module)};
}

void run_on_device(device::Device& device, Job& job, std::vector<device::Shader> shaders) {
  if (shaders.back().interface.model < spv::ExecutionModel::Fragment)
    throw Refusal{"on a device, a vertex shader needs a fragment shader after it"};
  for (const Attribute& attribute : job.attributes) {
    if (built_in_at(attribute.slot) && attribute.slot != slot_of(spv::BuiltIn::Position))
      throw Refusal{
          formatted("only the executor can be given the input {}", slot_text(attribute.slot))};
  }
  const auto count = [&](spv::ExecutionModel model) {
    return std::ranges::count_if(
        shaders, [&](const device::Shader& shader) { return shader.interface.model == model; });
  };
  if (const int wanted = job.patch_size != 0 ? 1 : 0;
      count(spv::ExecutionModel::TessellationControl) != wanted ||
      count(spv::ExecutionModel::TessellationEvaluation) != wanted)
    throw Refusal::mismatch(
        "tessellation needs both of its shaders, and a job with the Topology PatchList");
  if (shaders[0].interface.model == spv::ExecutionModel::Fragment)
    shaders.insert(shaders.begin(), pass_through_vertex_shader(job, shaders[0].interface));
  device.run(job, shaders);
}

jobs::JobFile job_file_of(const compare::Difference& difference, const Runnable& first, u64 ulps) {
  jobs::JobFile file{difference.job, {{first.entry->model, std::string(first.entry->name)}}, {}};
  // A device cannot fill the FragCoord target, so it is kept only if it shows the difference.
  std::erase_if(file.job.targets, [&](const Target& target) {
    return target.slot == slot_of(spv::BuiltIn::FragCoord) &&
           target.resource != difference.resource;
  });
  const std::vector<u32> sources = tidy_for_writing(file.job);
  const auto differing = std::ranges::find(sources, difference.resource);
  if (differing == sources.end()) return file;
  const std::string name =
      file.job.resources[static_cast<size_t>(differing - sources.begin())].name;
  jobs::Expectation expectation{name, jobs::Rule::Exact, {}, {}, static_cast<double>(ulps), 0,
                                false};
  for (u32 i = 0; i < sources.size(); ++i) {
    if (file.job.resources[i].name != name) continue;
    Resource expected = difference.after_first.resources[sources[i]];
    const Scalar scalar = expected.format.scalar;
    if (is_float(scalar) && !is_storage_float(scalar) && (ulps != 0 || has_nan(expected)))
      expectation.rule = jobs::Rule::Ulps;
    expected.name = name + " from the first shader";
    expectation.actual.push_back(i);
    expectation.expected.push_back(file.job.add(std::move(expected)));
  }
  file.expectations.push_back(std::move(expectation));
  return file;
}

}  // namespace shale::driver
