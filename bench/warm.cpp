#include "warm.h"

#include <algorithm>
#include <deque>

#include "timing.h"

namespace shale::bench {
namespace {

class Includer final : public shaderc::CompileOptions::IncluderInterface {
 public:
  Includer(WarmCompilers& files, std::vector<std::string> folders)
      : files_(files), folders_(std::move(folders)) {}

  shaderc_include_result* GetInclude(const char* name, shaderc_include_type type,
                                     const char* includer, size_t /*depth*/) override {
    std::vector<std::string> paths;
    const std::string from = includer;
    if (type == shaderc_include_type_relative)
      paths.push_back(from.substr(0, from.rfind('/') + 1) + name);
    for (const std::string& folder : folders_) paths.push_back(folder + '/' + name);
    for (const std::string& path : paths) {
      const FileContents& file = files_.cached(path);
      if (file.error != 0) continue;
      const std::string& kept = names_.emplace_back(path);
      return new shaderc_include_result{kept.data(), kept.size(), file.bytes.data(),
                                        file.bytes.size(), nullptr};
    }
    return new shaderc_include_result{"", 0, "", 0, nullptr};
  }

  void ReleaseInclude(shaderc_include_result* result) override { delete result; }

 private:
  WarmCompilers& files_;
  std::vector<std::string> folders_;
  std::deque<std::string> names_;
};

shaderc_shader_kind kind_of(std::optional<Stage> stage) {
  constexpr shaderc_shader_kind kKinds[] = {
      shaderc_vertex_shader,     shaderc_tess_control_shader, shaderc_tess_evaluation_shader,
      shaderc_geometry_shader,   shaderc_fragment_shader,     shaderc_compute_shader,
      shaderc_raygen_shader,     shaderc_intersection_shader, shaderc_anyhit_shader,
      shaderc_closesthit_shader, shaderc_miss_shader,         shaderc_callable_shader,
      shaderc_task_shader,       shaderc_mesh_shader};
  return stage ? kKinds[raw(*stage)] : shaderc_glsl_infer_from_source;
}

void set_like(shaderc::CompileOptions& peer, const driver::Request& ours) {
  const u32 minor = ours.target.spirv_minor.value_or(0);
  const u32 vulkan_minor = minor == 0 ? 0 : minor <= 3 ? 1 : minor <= 5 ? 2 : 3;
  peer.SetTargetEnvironment(shaderc_target_env_vulkan, 1U << 22 | vulkan_minor << 12);
  peer.SetTargetSpirv(static_cast<shaderc_spirv_version>(1U << 16 | minor << 8));
  peer.SetAutoBindUniforms(ours.input.glsl.assign_bindings);
  peer.SetAutoMapLocations(ours.input.glsl.assign_locations);
  if (ours.input.language == driver::Language::Hlsl) {
    peer.SetSourceLanguage(shaderc_source_language_hlsl);
    peer.SetAutoBindUniforms(true);
    peer.SetAutoMapLocations(true);
    peer.SetHlsl16BitTypes(ours.input.hlsl.native_16bit);
  }
  if (ours.debug.line_info) peer.SetGenerateDebugInfo();
  if (const auto version = ours.input.glsl.forced_version)
    peer.SetForcedVersionProfile(version->number,
                                 version->es ? shaderc_profile_es : shaderc_profile_none);
  for (const std::string& macro : ours.input.preprocessor.macros) {
    const size_t equals = std::min(macro.find('='), macro.size());
    peer.AddMacroDefinition(macro.substr(0, equals),
                            macro.substr(std::min(equals + 1, macro.size())));
  }
}

}  // namespace

const FileContents& WarmCompilers::cached(const std::string& path) {
  const auto [entry, is_new] = files_.try_emplace(path);
  if (is_new) entry->second = read_file(path);
  return entry->second;
}

std::optional<double> WarmCompilers::time_shale(const options::Invocation& invocation) {
  const options::Input& input = invocation.inputs[0];
  driver::Request request = options::request_for(invocation, input);
  request.optimization.enabled = true;
  request.input.preprocessor.read = [&](const std::string& path) { return cached(path).copy(); };
  return least_time(repeats_, [&] {
    return driver::compile(input.path, cached(input.path).copy(), request).succeeded;
  });
}

std::optional<double> WarmCompilers::time_shaderc(const options::Invocation& invocation,
                                                  bool optimize) {
  const options::Input& input = invocation.inputs[0];
  const driver::Request ours = options::request_for(invocation, input);
  shaderc::CompileOptions options;
  set_like(options, ours);
  options.SetOptimizationLevel(optimize ? shaderc_optimization_level_performance
                                        : shaderc_optimization_level_zero);
  options.SetIncluder(
      std::make_unique<Includer>(*this, ours.input.preprocessor.include_directories));
  return least_time(repeats_, [&] {
    return shaderc_
               .CompileGlslToSpv(
                   cached(input.path).bytes, kind_of(ours.input.hlsl.stage), input.path.c_str(),
                   ours.input.hlsl.entry.empty() ? "main" : ours.input.hlsl.entry.c_str(), options)
               .GetCompilationStatus() == shaderc_compilation_status_success;
  });
}

}  // namespace shale::bench
