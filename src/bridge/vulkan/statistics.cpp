#include "bridge/vulkan/statistics.h"

#include <algorithm>
#include <ctime>
#include <map>

#include "bridge/vulkan/context.h"

namespace shale::device {
namespace {

using spv::ExecutionModel;

double number_of(const VkPipelineExecutableStatisticKHR& each) {
  switch (each.format) {
    case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_BOOL32_KHR: return each.value.b32;
    case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_INT64_KHR:
      return static_cast<double>(each.value.i64);
    case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR:
      return static_cast<double>(each.value.u64);
    default: return each.value.f64;
  }
}

class Pipeline {
 public:
  Pipeline(std::string_view wanted, const Shader& shader, const std::vector<u32>& partner,
           bool with_listings)
      : shader_(shader),
        context_(wanted, true),
        flags_(VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR |
               (with_listings ? VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR : 0)) {
    const ExecutionModel model = shader.interface.model;
    create_layout();
    stages_.push_back(stage(shader.words, shader.entry.c_str(), model));
    if (model != ExecutionModel::GLCompute)
      stages_.push_back(stage(
          partner, "main",
          model == ExecutionModel::Vertex ? ExecutionModel::Fragment : ExecutionModel::Vertex));
  }

  Statistics measure() {
    Statistics result{context_.properties.deviceName};
    const std::clock_t start = std::clock();
    stages_.size() == 1 ? compile_compute() : compile_graphics();
    result.seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    objects_.keep(pipeline_, SHALE_VK(context_, DestroyPipeline));
    const VkPipelineInfoKHR pipeline{.sType = VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR,
                                     .pipeline = pipeline_};
    const auto parts = list(SHALE_VK(context_, GetPipelineExecutablePropertiesKHR), pipeline,
                            VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_PROPERTIES_KHR);
    VkPipelineExecutableInfoKHR part{.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR,
                                     .pipeline = pipeline_};
    while (part.executableIndex < parts.size() &&
           (parts[part.executableIndex].stages & stages_[0].stage) == 0)
      ++part.executableIndex;
    if (part.executableIndex == parts.size())
      throw jobs::Refusal{"the driver tells nothing about this stage"};
    for (const auto& each : list(SHALE_VK(context_, GetPipelineExecutableStatisticsKHR), part,
                                 VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR))
      result.figures.push_back({each.name, number_of(each)});
    if ((flags_ & VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR) != 0)
      result.listings = listings_of(part);
    return result;
  }

 private:
  template <class Info, class Item>
  std::vector<Item> list(VkResult (*get)(VkDevice, const Info*, u32*, Item*), const Info& info,
                         VkStructureType type) const {
    u32 count = 0;
    check(get(context_.device, &info, &count, nullptr), "describing the pipeline");
    std::vector<Item> items(count, {.sType = type});
    check(get(context_.device, &info, &count, items.data()), "describing the pipeline");
    return items;
  }

  std::vector<Statistics::Listing> listings_of(const VkPipelineExecutableInfoKHR& part) const {
    const auto get = SHALE_VK(context_, GetPipelineExecutableInternalRepresentationsKHR);
    auto forms = list(get, part, VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INTERNAL_REPRESENTATION_KHR);
    std::vector<std::string> texts(forms.size());
    for (size_t i = 0; i < forms.size(); ++i)
      forms[i].pData = texts[i].assign(forms[i].dataSize, '\0').data();
    u32 count = size32(forms);
    check(get(context_.device, &part, &count, forms.data()), "giving the assembly");
    std::vector<Statistics::Listing> listings;
    for (size_t i = 0; i < forms.size(); ++i) {
      if (forms[i].isText == VK_TRUE)
        listings.push_back({forms[i].name, texts[i].substr(0, texts[i].find('\0'))});
    }
    return listings;
  }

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
      sets[each.set][each.binding] = {each.binding, type_of(each),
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
                                           .flags = flags_,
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
        .flags = flags_,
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

  const Shader& shader_;
  Context context_;
  VkPipelineCreateFlags flags_;
  Objects objects_{context_};
  VkPipelineLayout layout_ = nullptr;
  std::vector<VkPipelineShaderStageCreateInfo> stages_;
  VkPipeline pipeline_ = nullptr;
};

}  // namespace

Statistics ask_statistics(std::string_view wanted, const Shader& shader,
                          const std::vector<u32>& partner, bool with_listings) {
  return Pipeline(wanted, shader, partner, with_listings).measure();
}

}  // namespace shale::device
