#include "support/gpu.h"

#include <vulkan/vulkan.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <string>

// Vulkan's structures are filled in by name, and the rest left zero.
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

namespace shale::test {
namespace {

constexpr u32 kBufferWords = 4096, kPushWords = 32, kImageSize = 4;
constexpr VkDescriptorType kBindings[] = {
    VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
    VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER};

void check(VkResult result) {
  if (result < 0) throw std::runtime_error("a Vulkan call failed with " + std::to_string(result));
}

// Made once, and left for the process's end to release.
class Gpu {
 public:
  Gpu() {
    create_device();
    for (Buffer& buffer : buffers_) create_buffer(buffer);
    create_commands();
    create_image();
    create_descriptors();
  }

  bool reconverges() const { return reconverges_; }

  Words run(const Words& code, const Dispatch& dispatch) {
    for (const Buffer& buffer : buffers_) std::fill_n(buffer.words, kBufferWords, 0);
    std::ranges::copy(dispatch.input, buffers_[0].words);
    const VkBufferDeviceAddressInfo which{.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                          .buffer = buffers_[0].handle};
    const VkDeviceAddress address = vkGetBufferDeviceAddress(device_, &which);
    std::memcpy(buffers_[0].words + kBufferWords - 2, &address, sizeof address);
    std::copy_n(buffers_[0].words, kBufferWords, buffers_[2].words);

    VkPipeline pipeline = create_pipeline(code, dispatch);
    submit([&] {
      vkCmdBindPipeline(commands_, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
      vkCmdBindDescriptorSets(commands_, VK_PIPELINE_BIND_POINT_COMPUTE, layout_, 0, 1, &set_, 0,
                              nullptr);
      vkCmdPushConstants(commands_, layout_, VK_SHADER_STAGE_COMPUTE_BIT, 0, kPushWords * 4,
                         buffers_[0].words);
      vkCmdDispatch(commands_, 1, 1, 1);
    });
    vkDestroyPipeline(device_, pipeline, nullptr);
    return {buffers_[1].words, buffers_[1].words + dispatch.output_size};
  }

 private:
  struct Buffer {
    VkBuffer handle = nullptr;
    u32* words = nullptr;
  };

  void create_device() {
    // NOLINTBEGIN(concurrency-mt-unsafe): there is one thread
    setenv("VK_ICD_FILENAMES", LAVAPIPE_PATH, 0);
    setenv("MESA_SHADER_CACHE_DISABLE", "true", 0);
    // NOLINTEND(concurrency-mt-unsafe)
    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                        .apiVersion = VK_API_VERSION_1_3};
    const VkInstanceCreateInfo instance_info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                             .pApplicationInfo = &application};
    check(vkCreateInstance(&instance_info, nullptr, &instance_));
    u32 count = 1;
    check(vkEnumeratePhysicalDevices(instance_, &count, &physical_));
    if (count == 0) throw std::runtime_error("there is no Vulkan device");

    check(vkEnumerateDeviceExtensionProperties(physical_, nullptr, &count, nullptr));
    std::vector<VkExtensionProperties> extensions(count);
    check(vkEnumerateDeviceExtensionProperties(physical_, nullptr, &count, extensions.data()));
    const char* reconvergence = "VK_KHR_shader_maximal_reconvergence";
    reconverges_ = std::ranges::any_of(extensions, [&](const auto& each) {
      return std::strcmp(each.extensionName, reconvergence) == 0;
    });

    VkPhysicalDeviceVulkan13Features features13{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};
    VkPhysicalDeviceVulkan12Features features12{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .pNext = &features13};
    VkPhysicalDeviceVulkan11Features features11{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, .pNext = &features12};
    VkPhysicalDeviceFeatures2 features{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                       .pNext = &features11};
    vkGetPhysicalDeviceFeatures2(physical_, &features);
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                        .queueCount = 1,
                                        .pQueuePriorities = &priority};
    const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                  .pNext = &features,
                                  .queueCreateInfoCount = 1,
                                  .pQueueCreateInfos = &queue,
                                  .enabledExtensionCount = reconverges_ ? 1U : 0U,
                                  .ppEnabledExtensionNames = &reconvergence};
    check(vkCreateDevice(physical_, &info, nullptr, &device_));
    vkGetDeviceQueue(device_, 0, 0, &queue_);
  }

  VkDeviceMemory allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags wanted) {
    VkPhysicalDeviceMemoryProperties properties;
    vkGetPhysicalDeviceMemoryProperties(physical_, &properties);
    u32 type = 0;
    while ((needs.memoryTypeBits >> type & 1) == 0 ||
           (properties.memoryTypes[type].propertyFlags & wanted) != wanted)
      ++type;
    const VkMemoryAllocateFlagsInfo flags{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                          .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    const VkMemoryAllocateInfo info{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                    .pNext = &flags,
                                    .allocationSize = needs.size,
                                    .memoryTypeIndex = type};
    VkDeviceMemory memory = nullptr;
    check(vkAllocateMemory(device_, &info, nullptr, &memory));
    return memory;
  }

  void create_buffer(Buffer& buffer) {
    const VkBufferCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = kBufferWords * sizeof(u32),
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                 VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
    check(vkCreateBuffer(device_, &info, nullptr, &buffer.handle));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(device_, buffer.handle, &needs);
    VkDeviceMemory memory =
        allocate(needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    check(vkBindBufferMemory(device_, buffer.handle, memory, 0));
    check(
        vkMapMemory(device_, memory, 0, VK_WHOLE_SIZE, 0, reinterpret_cast<void**>(&buffer.words)));
  }

  void create_commands() {
    const VkCommandPoolCreateInfo pool_info{
        .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
        .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT};
    VkCommandPool pool = nullptr;
    check(vkCreateCommandPool(device_, &pool_info, nullptr, &pool));
    const VkCommandBufferAllocateInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                           .commandPool = pool,
                                           .commandBufferCount = 1};
    check(vkAllocateCommandBuffers(device_, &info, &commands_));
  }

  void submit(auto record) {
    const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    check(vkBeginCommandBuffer(commands_, &begin));
    record();
    const VkMemoryBarrier barrier{
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(commands_, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                         &barrier, 0, nullptr, 0, nullptr);
    check(vkEndCommandBuffer(commands_));
    const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                            .commandBufferCount = 1,
                            .pCommandBuffers = &commands_};
    check(vkQueueSubmit(queue_, 1, &info, nullptr));
    check(vkQueueWaitIdle(queue_));
  }

  void create_image() {
    constexpr VkExtent3D kExtent{kImageSize, kImageSize, 1};
    constexpr VkImageSubresourceRange kWhole{VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};
    const VkImageCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .imageType = VK_IMAGE_TYPE_2D,
        .format = VK_FORMAT_R32_SFLOAT,
        .extent = kExtent,
        .mipLevels = 1,
        .arrayLayers = 1,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    VkImage image = nullptr;
    check(vkCreateImage(device_, &info, nullptr, &image));
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(device_, image, &needs);
    check(vkBindImageMemory(device_, image, allocate(needs, 0), 0));
    for (u32 y = 0; y < kImageSize; ++y) {
      for (u32 x = 0; x < kImageSize; ++x)
        buffers_[0].words[y * kImageSize + x] = std::bit_cast<u32>(static_cast<float>(x + 10 * y));
    }
    submit([&] {
      const VkImageMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                         .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                         .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                         .image = image,
                                         .subresourceRange = kWhole};
      vkCmdPipelineBarrier(commands_, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                           VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, nullptr, 0, nullptr, 1, &barrier);
      const VkBufferImageCopy region{.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                     .imageExtent = kExtent};
      vkCmdCopyBufferToImage(commands_, buffers_[0].handle, image, VK_IMAGE_LAYOUT_GENERAL, 1,
                             &region);
    });
    const VkImageViewCreateInfo view{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                     .image = image,
                                     .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                     .format = info.format,
                                     .subresourceRange = kWhole};
    const VkSamplerCreateInfo sampler{.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO};
    check(vkCreateImageView(device_, &view, nullptr, &image_.imageView));
    check(vkCreateSampler(device_, &sampler, nullptr, &image_.sampler));
  }

  void create_descriptors() {
    std::vector<VkDescriptorSetLayoutBinding> bindings;
    std::vector<VkDescriptorPoolSize> sizes;
    for (const VkDescriptorType type : kBindings) {
      bindings.push_back({size32(bindings), type, 1, VK_SHADER_STAGE_COMPUTE_BIT});
      sizes.push_back({type, 1});
    }
    const VkDescriptorSetLayoutCreateInfo set_info{
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = size32(bindings),
        .pBindings = bindings.data()};
    VkDescriptorSetLayout set_layout = nullptr;
    check(vkCreateDescriptorSetLayout(device_, &set_info, nullptr, &set_layout));
    const VkPushConstantRange push{VK_SHADER_STAGE_COMPUTE_BIT, 0, kPushWords * 4};
    const VkPipelineLayoutCreateInfo layout_info{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = 1,
        .pSetLayouts = &set_layout,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &push};
    check(vkCreatePipelineLayout(device_, &layout_info, nullptr, &layout_));
    const VkDescriptorPoolCreateInfo pool_info{
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
        .maxSets = 1,
        .poolSizeCount = size32(sizes),
        .pPoolSizes = sizes.data()};
    VkDescriptorPool pool = nullptr;
    check(vkCreateDescriptorPool(device_, &pool_info, nullptr, &pool));
    const VkDescriptorSetAllocateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                           .descriptorPool = pool,
                                           .descriptorSetCount = 1,
                                           .pSetLayouts = &set_layout};
    check(vkAllocateDescriptorSets(device_, &info, &set_));
    for (u32 i = 0; i < size32(kBindings); ++i) {
      const VkDescriptorBufferInfo buffer{buffers_[i % size32(buffers_)].handle, 0, VK_WHOLE_SIZE};
      const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                       .dstSet = set_,
                                       .dstBinding = i,
                                       .descriptorCount = 1,
                                       .descriptorType = kBindings[i],
                                       .pImageInfo = &image_,
                                       .pBufferInfo = &buffer};
      vkUpdateDescriptorSets(device_, 1, &write, 0, nullptr);
    }
  }

  VkPipeline create_pipeline(const Words& code, const Dispatch& dispatch) {
    std::vector<VkSpecializationMapEntry> entries;
    Words values;
    for (const auto& [id, value] : dispatch.specializations) {
      entries.push_back({id, size32(values) * 4, 4});
      values.push_back(value);
    }
    const VkSpecializationInfo specialization{size32(entries), entries.data(), values.size() * 4,
                                              values.data()};
    const VkShaderModuleCreateInfo module_info{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                               .codeSize = code.size() * 4,
                                               .pCode = code.data()};
    VkComputePipelineCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .pName = "main",
                  .pSpecializationInfo = &specialization},
        .layout = layout_};
    check(vkCreateShaderModule(device_, &module_info, nullptr, &info.stage.module));
    VkPipeline pipeline = nullptr;
    check(vkCreateComputePipelines(device_, nullptr, 1, &info, nullptr, &pipeline));
    vkDestroyShaderModule(device_, info.stage.module, nullptr);
    return pipeline;
  }

  VkInstance instance_ = nullptr;
  VkPhysicalDevice physical_ = nullptr;
  VkDevice device_ = nullptr;
  VkQueue queue_ = nullptr;
  VkCommandBuffer commands_ = nullptr;
  Buffer buffers_[3];
  VkDescriptorImageInfo image_{.imageLayout = VK_IMAGE_LAYOUT_GENERAL};
  VkPipelineLayout layout_ = nullptr;
  VkDescriptorSet set_ = nullptr;
  bool reconverges_ = false;
};

Gpu& gpu() {
  static Gpu instance;
  return instance;
}

}  // namespace

Words run_compute(const Words& module, const Dispatch& dispatch) {
  return gpu().run(module, dispatch);
}

bool driver_reconverges() { return gpu().reconverges(); }

}  // namespace shale::test
