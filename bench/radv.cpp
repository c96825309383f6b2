#include "radv.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <map>

#include "device/context.h"
#include "driver/full/running.h"
#include "exec/numbers.h"
#include "timing.h"

namespace shale::bench {
namespace {

using device::check;
using spv::ExecutionModel;

std::string glsl_type(exec::Format format) {
  const char* prefix = is_float(format.scalar) ? "" : is_signed(format.scalar) ? "i" : "u";
  if (format.channels != 1) return formatted("{}vec{}", prefix, format.channels);
  return is_float(format.scalar) ? "float"
                                 : formatted("{}int", is_signed(format.scalar) ? "" : "u");
}

// The driver links the stages, so the other one must give each input a value of its own, or use
// every output.
std::vector<u32> partner_of(const exec::Interface& shader) {
  const bool is_vertex = shader.model == ExecutionModel::Fragment;
  std::string declarations =
      is_vertex ? "layout(location = 0) in vec4 a;" : "layout(location = 0) out vec4 a;";
  std::string body = is_vertex ? "gl_Position = a;" : "a = vec4(0);";
  for (const exec::Varying& varying : is_vertex ? shader.inputs : shader.outputs) {
    if (exec::built_in_at(varying.slot)) continue;
    const u32 slot = raw(varying.slot);
    const std::string type = glsl_type(varying.format);
    declarations += formatted("layout(location = {}, component = {}) {} {} {} v{};\n", slot / 4,
                              slot % 4, is_float(varying.format.scalar) ? "" : "flat",
                              is_vertex ? "out" : "in", type, slot);
    body += is_vertex ? formatted("v{0} = {1}(a * {0}.5);", slot, type)
                      : formatted("a = a * 3.0 + vec4(v{}{});", slot,
                                  varying.format.channels == 2   ? ".xyxy"
                                  : varying.format.channels == 3 ? ".xyzx"
                                                                 : "");
  }
  driver::Options options;
  options.glsl.stage = is_vertex ? Stage::Vertex : Stage::Fragment;
  driver::Result result = driver::compile(
      "partner", {formatted("#version 460\n{}void main() {{ {} }}", declarations, body), {}, 0},
      options);
  if (!result.succeeded) throw exec::Refusal{result.diagnostics.at(0).message.text};
  return std::move(result.words);
}

class Pipeline {
 public:
  explicit Pipeline(const std::vector<u32>& module)
      : shader_(driver::device_shader(driver::read_runnables("module", module)[0], module, {})) {
    const ExecutionModel model = shader_.interface.model;
    create_layout();
    stages_.push_back(stage(module, shader_.entry.c_str(), model));
    if (model == ExecutionModel::GLCompute) return;
    if (model != ExecutionModel::Vertex && model != ExecutionModel::Fragment)
      throw exec::Refusal{"this stage is not measured"};
    stages_.push_back(
        stage(partner_of(shader_.interface), "main",
              model == ExecutionModel::Vertex ? ExecutionModel::Fragment : ExecutionModel::Vertex));
  }

  DriverFigures measure() {
    DriverFigures figures;
    figures.seconds = *least_time(1, [&] {
      stages_.size() == 1 ? compile_compute() : compile_graphics();
      return true;
    });
    const VkPipelineInfoKHR pipeline{.sType = VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR,
                                     .pipeline = pipeline_};
    std::vector<VkPipelineExecutablePropertiesKHR> parts(
        8, {.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_PROPERTIES_KHR});
    u32 count = size32(parts);
    check(SHALE_VK(context_, GetPipelineExecutablePropertiesKHR)(context_.device, &pipeline, &count,
                                                                 parts.data()),
          "listing executables");
    VkPipelineExecutableInfoKHR part{.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR,
                                     .pipeline = pipeline_};
    while ((parts.at(part.executableIndex).stages & stages_[0].stage) == 0) ++part.executableIndex;
    std::vector<VkPipelineExecutableStatisticKHR> statistics(
        64, {.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR});
    count = size32(statistics);
    check(SHALE_VK(context_, GetPipelineExecutableStatisticsKHR)(context_.device, &part, &count,
                                                                 statistics.data()),
          "reading statistics");
    for (const VkPipelineExecutableStatisticKHR& each : std::span(statistics).first(count)) {
      const std::string_view name = each.name;
      const auto value = static_cast<double>(std::max<u64>(each.value.u64, 1));
      if (name == "Inverse Throughput") figures.inverse_throughput = value;
      if (name == "VGPRs") figures.registers = value;
      if (name == "Pre-Sched VGPRs") figures.pressure = value;
      if (name == "Instructions") figures.instructions = value;
    }
    return figures;
  }

 private:
  static constexpr VkPipelineCreateFlags kFlags = VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR;

  VkPipelineShaderStageCreateInfo stage(const std::vector<u32>& words, const char* entry,
                                        ExecutionModel model) {
    const VkShaderModuleCreateInfo module{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                          .codeSize = words.size() * 4,
                                          .pCode = words.data()};
    return {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
            .stage = static_cast<VkShaderStageFlagBits>(1U << raw(model)),
            .module = SHALE_VK_MAKE(objects_, ShaderModule, module),
            .pName = entry};
  }

  void create_layout() {
    constexpr u32 kUnsizedCount = 16;
    std::vector<std::map<u32, VkDescriptorSetLayoutBinding>> sets;
    for (const exec::Descriptor& each : shader_.interface.descriptors) {
      if (each.kind == exec::DescriptorKind::PushConstants) continue;
      sets.resize(std::max<size_t>(sets.size(), each.set + 1));
      sets[each.set][each.binding] = {each.binding, device::type_of(each),
                                      each.count != 0 ? each.count : kUnsizedCount,
                                      VK_SHADER_STAGE_ALL};
    }
    std::vector<VkDescriptorSetLayout> layouts;
    for (const auto& set : sets) {
      std::vector<VkDescriptorSetLayoutBinding> bindings;
      bindings.reserve(set.size());
      for (const auto& each : set) bindings.push_back(each.second);
      const VkDescriptorSetLayoutCreateInfo info{
          .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
          .bindingCount = size32(bindings),
          .pBindings = bindings.data()};
      layouts.push_back(SHALE_VK_MAKE(objects_, DescriptorSetLayout, info));
    }
    const VkPushConstantRange push{VK_SHADER_STAGE_ALL, 0,
                                   context_.properties.limits.maxPushConstantsSize};
    const VkPipelineLayoutCreateInfo layout{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                            .setLayoutCount = size32(layouts),
                                            .pSetLayouts = layouts.data(),
                                            .pushConstantRangeCount = 1,
                                            .pPushConstantRanges = &push};
    layout_ = SHALE_VK_MAKE(objects_, PipelineLayout, layout);
  }

  void compile_compute() {
    const VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                           .flags = kFlags,
                                           .stage = stages_[0],
                                           .layout = layout_};
    check(SHALE_VK(context_, CreateComputePipelines)(context_.device, nullptr, 1, &info, nullptr,
                                                     &pipeline_),
          "compiling the shader");
  }

  void compile_graphics() {
    constexpr u32 kLocations = 32, kTargets = 8, kStride = 16;
    std::vector<VkVertexInputAttributeDescription> attributes;
    attributes.reserve(kLocations);
    for (u32 i = 0; i < kLocations; ++i)
      attributes.push_back({i, 0, VK_FORMAT_R32G32B32A32_SFLOAT, i * kStride});
    const VkVertexInputBindingDescription buffer{0, kLocations * kStride,
                                                 VK_VERTEX_INPUT_RATE_VERTEX};
    const std::vector<VkFormat> formats(kTargets, VK_FORMAT_R32G32B32A32_SFLOAT);
    const std::vector<VkPipelineColorBlendAttachmentState> targets(kTargets,
                                                                   {.colorWriteMask = 0xF});
    const VkViewport viewport{0, 0, 1, 1, 0, 1};
    const VkRect2D scissor{{}, {1, 1}};
    const VkPipelineRenderingCreateInfo rendering{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
        .colorAttachmentCount = kTargets,
        .pColorAttachmentFormats = formats.data()};
    const VkPipelineVertexInputStateCreateInfo input{
        VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
        nullptr,
        0,
        1,
        &buffer,
        kLocations,
        attributes.data()};
    const VkPipelineInputAssemblyStateCreateInfo assembly{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    const VkPipelineViewportStateCreateInfo view{
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
        nullptr,
        0,
        1,
        &viewport,
        1,
        &scissor};
    const VkPipelineRasterizationStateCreateInfo raster{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
    const VkPipelineMultisampleStateCreateInfo samples{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    const VkPipelineColorBlendStateCreateInfo blend{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
        .attachmentCount = kTargets,
        .pAttachments = targets.data()};
    const VkGraphicsPipelineCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .pNext = &rendering,
        .flags = kFlags,
        .stageCount = size32(stages_),
        .pStages = stages_.data(),
        .pVertexInputState = &input,
        .pInputAssemblyState = &assembly,
        .pViewportState = &view,
        .pRasterizationState = &raster,
        .pMultisampleState = &samples,
        .pColorBlendState = &blend,
        .layout = layout_};
    check(SHALE_VK(context_, CreateGraphicsPipelines)(context_.device, nullptr, 1, &info, nullptr,
                                                      &pipeline_),
          "compiling the shaders");
  }

  device::Shader shader_;
  device::Context context_{"", true};
  device::Objects objects_{context_};
  VkPipelineLayout layout_ = nullptr;
  std::vector<VkPipelineShaderStageCreateInfo> stages_;
  VkPipeline pipeline_ = nullptr;
};

[[noreturn]] void report_to(int pipe, const std::vector<u32>& module) try {
  // NOLINTBEGIN(concurrency-mt-unsafe): there is one thread
  setenv("VK_ICD_FILENAMES", RADV_PATH, 1);
  setenv("RADV_FORCE_FAMILY", "navi21", 1);
  setenv("RADV_DEBUG", "nocache", 1);
  setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);
  // NOLINTEND(concurrency-mt-unsafe)
  dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
  Pipeline pipeline(module);
  const DriverFigures figures = pipeline.measure();
  _exit(write(pipe, &figures, sizeof figures) == sizeof figures ? 0 : 1);
} catch (const exec::Refusal&) {
  _exit(1);
}

}  // namespace

// In a process of its own, because the driver aborts on what it does not know.
std::optional<DriverFigures> compile_with_radv(const std::vector<u32>& module) {
  int ends[2];
  if (pipe(ends) != 0) return std::nullopt;
  const pid_t child = fork();
  if (child == 0) report_to(ends[1], module);
  close(ends[1]);
  DriverFigures figures;
  const bool has_answer = read(ends[0], &figures, sizeof figures) == sizeof figures;
  close(ends[0]);
  waitpid(child, nullptr, 0);
  return has_answer && figures.inverse_throughput != 0 ? std::optional(figures) : std::nullopt;
}

}  // namespace shale::bench
