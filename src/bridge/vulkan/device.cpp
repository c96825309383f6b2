// Runs one job on a device: creates the descriptor sets and the pipeline, and records the commands.
#include <algorithm>
#include <bit>
#include <chrono>
#include <deque>
#include <optional>
#include <utility>

#include "base/text.h"
#include "bridge/vulkan/resources.h"
#include "job/numbers.h"

namespace shale::device {
namespace {

using exec::Descriptor;
using exec::DescriptorKind;
using jobs::Refusal;

constexpr VkPrimitiveTopology kTopologies[] = {
    VK_PRIMITIVE_TOPOLOGY_POINT_LIST, VK_PRIMITIVE_TOPOLOGY_LINE_LIST,
    VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST, VK_PRIMITIVE_TOPOLOGY_PATCH_LIST};

class Launch {
 public:
  Launch(Context& context, jobs::Job& job, std::span<const Shader> shaders)
      : context_(context),
        job_(job),
        shaders_(shaders),
        objects_(context),
        resources_(objects_, job) {
    for (const Shader& shader : shaders) exec::check_bindings(job, shader.interface);
    create_layout();
    for (const Shader& shader : shaders) add_stage(shader);
    is_draw() ? create_graphics_pipeline() : create_compute_pipeline();
  }

  double run(u32 repeats) {
    std::chrono::duration<double> taken{};
    for (u32 i = 0; i < repeats; ++i) {
      resources_.upload();
      const auto start = std::chrono::steady_clock::now();
      context_.submit([&](VkCommandBuffer commands) { record(commands); });
      taken = std::chrono::steady_clock::now() - start;
    }
    resources_.download();
    return taken.count();
  }

 private:
  struct Slot {
    Descriptor descriptor;
    const jobs::Binding* binding;
    u32 count;
  };

  bool is_draw() const { return shaders_[0].interface.model != spv::ExecutionModel::GLCompute; }

  std::vector<Slot> gather_slots() {
    std::vector<Slot> slots;
    for (const Shader& shader : shaders_) {
      for (const Descriptor& descriptor : shader.interface.descriptors) {
        const jobs::Binding* binding = exec::find_binding(job_, descriptor);
        const auto known = std::ranges::find_if(slots, [&](const Slot& slot) {
          return slot.descriptor.set == descriptor.set &&
                 slot.descriptor.binding == descriptor.binding;
        });
        if (descriptor.kind == DescriptorKind::PushConstants) {
          push_constants_ = binding->resources[0];
        } else if (known == slots.end()) {
          slots.push_back({descriptor, binding,
                           descriptor.count != 0 ? descriptor.count
                                                 : std::max(size32(binding->resources), 1U)});
        } else if (known->binding != binding ||
                   (known->descriptor.kind != descriptor.kind && descriptor.is_memory())) {
          throw Refusal::mismatch(
              formatted("'{}' and '{}' are both at {}; give them bindings of their own",
                        known->descriptor.label(), descriptor.label(), descriptor.place()));
        } else if (known->descriptor.kind != descriptor.kind) {
          if (descriptor.is_image()) known->descriptor = descriptor;
          known->descriptor.kind = DescriptorKind::CombinedTexture;
        }
      }
    }
    return slots;
  }

  void create_layout() {
    const std::vector<Slot> slots = gather_slots();
    std::vector<std::vector<VkDescriptorSetLayoutBinding>> sets(1);
    std::vector<VkDescriptorPoolSize> sizes{{VK_DESCRIPTOR_TYPE_SAMPLER, 1}};
    for (const Slot& slot : slots) {
      const VkDescriptorType type = type_of(slot.descriptor);
      if (slot.descriptor.set >= context_.properties.limits.maxBoundDescriptorSets)
        throw Refusal{formatted("the device has no descriptor set {}", slot.descriptor.set)};
      if (slot.descriptor.set >= sets.size()) sets.resize(slot.descriptor.set + 1);
      sets[slot.descriptor.set].push_back(
          {slot.descriptor.binding, type, slot.count, VK_SHADER_STAGE_ALL});
      sizes.push_back({type, slot.count});
    }
    std::vector<VkDescriptorSetLayout> layouts;
    for (const auto& bindings : sets) {
      const VkDescriptorSetLayoutCreateInfo info{
          .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
          .bindingCount = size32(bindings),
          .pBindings = bindings.data()};
      layouts.push_back(SHALE_VK_MAKE(objects_, DescriptorSetLayout, info));
    }
    const VkPushConstantRange push{VK_SHADER_STAGE_ALL, 0,
                                   context_.properties.limits.maxPushConstantsSize};
    if (push_size() > push.size)
      throw Refusal{
          formatted("the device takes {} bytes of push constants, not {}", push.size, push_size())};
    const VkPipelineLayoutCreateInfo layout{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                            .setLayoutCount = size32(layouts),
                                            .pSetLayouts = layouts.data(),
                                            .pushConstantRangeCount = 1,
                                            .pPushConstantRanges = &push};
    layout_ = SHALE_VK_MAKE(objects_, PipelineLayout, layout);
    const VkDescriptorPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                          .maxSets = size32(layouts),
                                          .poolSizeCount = size32(sizes),
                                          .pPoolSizes = sizes.data()};
    const VkDescriptorSetAllocateInfo info{
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
        .descriptorPool = SHALE_VK_MAKE(objects_, DescriptorPool, pool),
        .descriptorSetCount = size32(layouts),
        .pSetLayouts = layouts.data()};
    sets_.resize(layouts.size());
    check(SHALE_VK(context_, AllocateDescriptorSets)(context_.device, &info, sets_.data()),
          "allocating descriptor sets");
    for (const Slot& slot : slots) {
      for (u32 element = 0; element < slot.count; ++element) write_descriptor(slot, element);
    }
  }

  u32 push_size() const {
    return push_constants_
               ? static_cast<u32>(round_up(job_.resources[*push_constants_].bytes.size(), 4))
               : 0;
  }

  // If the job gives too few elements for an array, the last element is repeated.
  void write_descriptor(const Slot& slot, u32 element) {
    const Descriptor& descriptor = slot.descriptor;
    const std::vector<u32>& given = slot.binding->resources;
    const u32 resource = given.empty() ? 0 : given[std::min<size_t>(element, given.size() - 1)];
    const bool is_storage = descriptor.kind == DescriptorKind::StorageImage;
    VkDescriptorBufferInfo buffer{nullptr, 0, VK_WHOLE_SIZE};
    VkDescriptorImageInfo image{.imageLayout = VK_IMAGE_LAYOUT_GENERAL};
    VkBufferView texels = nullptr;
    if (descriptor.is_memory()) buffer.buffer = resources_.buffer(resource);
    if (descriptor.kind == DescriptorKind::UniformBuffer &&
        job_.resources[resource].bytes.size() > context_.properties.limits.maxUniformBufferRange)
      buffer.range = context_.properties.limits.maxUniformBufferRange;
    if (descriptor.is_texel_buffer()) {
      texels = resources_.texel_view(resource, is_storage);
    } else if (descriptor.is_image()) {
      image.imageView = resources_.image_view(
          resource, descriptor.shape,
          is_storage ? VK_IMAGE_USAGE_STORAGE_BIT : VK_IMAGE_USAGE_SAMPLED_BIT,
          descriptor.is_compared);
    }
    if (descriptor.has_sampler())
      image.sampler = resources_.sampler(job_.samplers[*slot.binding->sampler],
                                         descriptor.is_compared, !is_integer(descriptor.sampled));
    const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                     .dstSet = sets_[descriptor.set],
                                     .dstBinding = descriptor.binding,
                                     .dstArrayElement = element,
                                     .descriptorCount = 1,
                                     .descriptorType = type_of(descriptor),
                                     .pImageInfo = &image,
                                     .pBufferInfo = &buffer,
                                     .pTexelBufferView = &texels};
    SHALE_VK(context_, UpdateDescriptorSets)(context_.device, 1, &write, 0, nullptr);
  }

  void add_stage(const Shader& shader) {
    Constants& constants = constants_.emplace_back();
    for (const auto& [id, bits] : job_.specializations) {
      const auto constant = std::ranges::find(shader.constants, id, &exec::SpecConstant::id);
      if (constant == shader.constants.end()) continue;
      constants.entries.push_back(
          {id, size32(constants.values) * 8, jobs::stored_size(constant->scalar)});
      constants.values.push_back(bits);
    }
    constants.info = {size32(constants.entries), constants.entries.data(),
                      constants.values.size() * 8, constants.values.data()};
    const VkShaderModuleCreateInfo module{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                          .codeSize = shader.words.size() * 4,
                                          .pCode = shader.words.data()};
    // Vulkan's stage bits are in the order of SPIR-V's execution models.
    const auto stage = static_cast<VkShaderStageFlagBits>(1U << raw(shader.interface.model));
    stages_.push_back({.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                       .stage = stage,
                       .module = SHALE_VK_MAKE(objects_, ShaderModule, module),
                       .pName = shader.entry.c_str(),
                       .pSpecializationInfo = &constants.info});
  }

  void create_compute_pipeline() {
    const u32 lanes = job_.wave_size.value_or(context_.wave_size);
    if (lanes < context_.least_wave_size || lanes > context_.most_wave_size)
      throw Refusal{formatted("the device has waves of {} to {} lanes, not {}",
                              context_.least_wave_size, context_.most_wave_size, lanes)};
    const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo size{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
        .requiredSubgroupSize = lanes};
    VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                     .stage = stages_[0],
                                     .layout = layout_};
    if (job_.wave_size && context_.least_wave_size != context_.most_wave_size)
      info.stage.pNext = &size;
    check(SHALE_VK(context_, CreateComputePipelines)(context_.device, nullptr, 1, &info, nullptr,
                                                     &pipeline_),
          "compiling the shader");
    objects_.keep(pipeline_, SHALE_VK(context_, DestroyPipeline));
  }

  void check_size(const jobs::Resource& image) const {
    if (image.size != jobs::Triple{job_.width, job_.height, 1} ||
        image.bytes.size() < u64{job_.width} * job_.height * image.format.size())
      throw Refusal::mismatch(
          formatted("the target '{}' does not have the size of the draw", image.name));
  }

  void attach_depth() {
    if (job_.samples != 1) throw Refusal{"a depth buffer cannot be run with several samples"};
    check_size(job_.resources[*job_.depth_buffer]);
    depth_.imageView = resources_.image_view(*job_.depth_buffer, {},
                                             VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT, true);
  }

  void draw_to_samples(VkRenderingAttachmentInfo& attachment, u32 resource) {
    if (!std::has_single_bit(job_.samples) ||
        (context_.properties.limits.framebufferColorSampleCounts & job_.samples) == 0)
      throw Refusal{formatted("the device cannot draw with {} samples", job_.samples)};
    attachment.resolveImageView =
        std::exchange(attachment.imageView, resources_.samples_view(resource, job_.samples));
    attachment.resolveImageLayout = VK_IMAGE_LAYOUT_GENERAL;
    attachment.resolveMode = job_.resources[resource].format.is_real()
                                 ? VK_RESOLVE_MODE_AVERAGE_BIT
                                 : VK_RESOLVE_MODE_SAMPLE_ZERO_BIT;
    attachment.loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR;
    const jobs::Resource& target = job_.resources[resource];
    for (u32 i = 0; i < 4; ++i)
      attachment.clearValue.color.uint32[i] =
          static_cast<u32>(jobs::read_channel(target.bytes.data(), target.format, i,
                                              target.format.is_real() ? Scalar::F32 : Scalar::U32));
  }

  std::vector<VkFormat> attach_targets() {
    if (job_.depth_buffer) attach_depth();
    std::vector<VkFormat> formats;
    for (const jobs::Target& target : job_.targets) {
      const u32 location = raw(target.slot) / 4;
      const jobs::Resource& image = job_.resources[target.resource];
      if (location >= context_.properties.limits.maxColorAttachments || raw(target.slot) % 4 != 0)
        throw Refusal{
            formatted("only the executor can give the output {}", jobs::slot_text(target.slot))};
      check_size(image);
      formats.resize(std::max<size_t>(formats.size(), location + 1));
      attachments_.resize(formats.size(), {.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                           .imageLayout = VK_IMAGE_LAYOUT_GENERAL});
      formats[location] = resources_.format_of(image.format, VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT,
                                               image.name, false);
      attachments_[location].imageView =
          resources_.image_view(target.resource, {}, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT, false);
      if (job_.samples != 1) draw_to_samples(attachments_[location], target.resource);
    }
    return formats;
  }

  void create_graphics_pipeline() {
    std::vector<VkVertexInputBindingDescription> buffers;
    std::vector<VkVertexInputAttributeDescription> attributes;
    for (const exec::Varying& input : shaders_[0].interface.inputs) {
      if (!jobs::built_in_at(input.slot) &&
          jobs::find_by_slot(job_.attributes, input.slot) == nullptr)
        throw Refusal::mismatch(formatted("nothing is given for the input '{}'", input.name));
    }
    for (const jobs::Attribute& attribute : job_.attributes) {
      attributes.push_back(
          {raw(attribute.slot) / 4, size32(buffers),
           resources_.format_of(attribute.format, VK_FORMAT_FEATURE_VERTEX_BUFFER_BIT,
                                job_.resources[attribute.resource].name, true),
           attribute.offset});
      buffers.push_back({size32(buffers), attribute.stride, VK_VERTEX_INPUT_RATE_VERTEX});
    }
    const std::vector<VkFormat> formats = attach_targets();
    const auto width = static_cast<float>(job_.width), height = static_cast<float>(job_.height);
    const VkViewport viewport{0, job_.y_up ? height : 0, width, job_.y_up ? -height : height, 0, 1};
    const VkRect2D scissor{{}, {job_.width, job_.height}};
    const std::vector<VkPipelineColorBlendAttachmentState> plain(formats.size(),
                                                                 {.colorWriteMask = 0xF});
    const VkPipelineRenderingCreateInfo rendering{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
        .colorAttachmentCount = size32(formats),
        .pColorAttachmentFormats = formats.data(),
        .depthAttachmentFormat = job_.depth_buffer ? VK_FORMAT_D32_SFLOAT : VK_FORMAT_UNDEFINED};
    const VkPipelineVertexInputStateCreateInfo input{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
        .vertexBindingDescriptionCount = size32(buffers),
        .pVertexBindingDescriptions = buffers.data(),
        .vertexAttributeDescriptionCount = size32(attributes),
        .pVertexAttributeDescriptions = attributes.data()};
    const VkPipelineInputAssemblyStateCreateInfo assembly{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = kTopologies[raw(job_.topology)]};
    const VkPipelineTessellationStateCreateInfo patches{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO,
        .patchControlPoints = job_.patch_size};
    const VkPipelineViewportStateCreateInfo view{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
        .viewportCount = 1,
        .pViewports = &viewport,
        .scissorCount = 1,
        .pScissors = &scissor};
    const VkPipelineRasterizationStateCreateInfo raster{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
    const VkSampleMask mask[] = {job_.sample_mask, ~0U};
    const VkBool32 has_depth = job_.depth_buffer ? VK_TRUE : VK_FALSE;
    const VkPipelineDepthStencilStateCreateInfo depth{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
        .depthTestEnable = has_depth,
        .depthWriteEnable = has_depth,
        .depthCompareOp = static_cast<VkCompareOp>(job_.depth_test)};
    const VkPipelineMultisampleStateCreateInfo samples{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = static_cast<VkSampleCountFlagBits>(job_.samples),
        .pSampleMask = mask};
    const VkPipelineColorBlendStateCreateInfo blend{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
        .attachmentCount = size32(plain),
        .pAttachments = plain.data()};
    const VkGraphicsPipelineCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .pNext = &rendering,
        .stageCount = size32(stages_),
        .pStages = stages_.data(),
        .pVertexInputState = &input,
        .pInputAssemblyState = &assembly,
        .pTessellationState = &patches,
        .pViewportState = &view,
        .pRasterizationState = &raster,
        .pMultisampleState = &samples,
        .pDepthStencilState = &depth,
        .pColorBlendState = &blend,
        .layout = layout_};
    check(SHALE_VK(context_, CreateGraphicsPipelines)(context_.device, nullptr, 1, &info, nullptr,
                                                      &pipeline_),
          "compiling the shaders");
    objects_.keep(pipeline_, SHALE_VK(context_, DestroyPipeline));
  }

  void record(VkCommandBuffer commands) {
    const VkPipelineBindPoint point =
        is_draw() ? VK_PIPELINE_BIND_POINT_GRAPHICS : VK_PIPELINE_BIND_POINT_COMPUTE;
    SHALE_VK(context_, CmdBindPipeline)(commands, point, pipeline_);
    SHALE_VK(context_, CmdBindDescriptorSets)
    (commands, point, layout_, 0, size32(sets_), sets_.data(), 0, nullptr);
    if (push_size() != 0) SHALE_VK(context_, CmdPushConstants)
    (commands, layout_, VK_SHADER_STAGE_ALL, 0, push_size(), resources_.bytes(*push_constants_));
    if (!is_draw())
      return SHALE_VK(context_, CmdDispatch)(commands, job_.groups[0], job_.groups[1],
                                             job_.groups[2]);
    for (u32 i = 0; i < job_.attributes.size(); ++i) {
      VkBuffer buffer = resources_.buffer(job_.attributes[i].resource);
      const VkDeviceSize start = 0;
      SHALE_VK(context_, CmdBindVertexBuffers)(commands, i, 1, &buffer, &start);
    }
    const VkRenderingInfo info{.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                               .renderArea = {{}, {job_.width, job_.height}},
                               .layerCount = 1,
                               .colorAttachmentCount = size32(attachments_),
                               .pColorAttachments = attachments_.data(),
                               .pDepthAttachment = &depth_};
    SHALE_VK(context_, CmdBeginRendering)(commands, &info);
    SHALE_VK(context_, CmdDraw)(commands, job_.vertex_count, 1, 0, job_.instance);
    SHALE_VK(context_, CmdEndRendering)(commands);
  }

  struct Constants {
    std::vector<VkSpecializationMapEntry> entries;
    std::vector<u64> values;
    VkSpecializationInfo info;
  };

  Context& context_;
  jobs::Job& job_;
  std::span<const Shader> shaders_;
  Objects objects_;
  Resources resources_;
  std::optional<u32> push_constants_;
  std::deque<Constants> constants_;
  std::vector<VkPipelineShaderStageCreateInfo> stages_;
  std::vector<VkDescriptorSet> sets_;
  std::vector<VkRenderingAttachmentInfo> attachments_;
  VkRenderingAttachmentInfo depth_{.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                   .imageLayout = VK_IMAGE_LAYOUT_GENERAL};
  VkPipelineLayout layout_ = nullptr;
  VkPipeline pipeline_ = nullptr;
};

}  // namespace

Device::Device(std::string_view wanted) : context_(std::make_unique<Context>(wanted)) {}
Device::~Device() = default;

std::string Device::name() const { return context_->properties.deviceName; }
u32 Device::wave_size() const { return context_->wave_size; }
bool Device::has_extension(std::string_view name) const {
  return std::ranges::count(context_->extensions, name) != 0;
}

double Device::run(jobs::Job& job, std::span<const Shader> shaders, u32 repeats) {
  const auto is_tiled = [](const jobs::Resource& resource) { return resource.tile[0] != 0; };
  if (job.first != jobs::Triple{} || job.total_groups ||
      std::ranges::any_of(job.resources, is_tiled))
    throw Refusal{"only the executor runs a job with FirstPixel, FirstGroup, TotalGroups or Tile"};
  // Vulkan can reach a later instance only by drawing all the instances before it too.
  if (job.base_instance() != job.instance)
    throw Refusal{"only the executor runs a job whose FirstInstance is not its Instance"};
  return Launch(*context_, job, shaders).run(repeats);
}

}  // namespace shale::device
