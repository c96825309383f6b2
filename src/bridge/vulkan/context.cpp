#include "bridge/vulkan/context.h"

#include <algorithm>
#include <array>
#include <span>

#include "base/text.h"
#include "os/dynamic_library.h"

namespace shale::device {
namespace {

using jobs::Refusal;

// A shader extension, with the VkStructureType of its features. The types are plain numbers because
// older headers lack their names.
struct Extension {
  const char* name;
  int features;
};
constexpr Extension kExtensions[] = {{"VK_KHR_shader_maximal_reconvergence", 1000434000},
                                     {"VK_KHR_shader_subgroup_uniform_control_flow", 1000323000},
                                     {"VK_KHR_shader_subgroup_rotate", 1000416000},
                                     {"VK_KHR_shader_quad_control", 1000235000},
                                     {"VK_KHR_shader_expect_assume", 1000544000},
                                     {"VK_KHR_shader_float_controls2", 1000528000},
                                     {"VK_KHR_workgroup_memory_explicit_layout", 1000336000},
                                     {"VK_KHR_compute_shader_derivatives", 1000201000},
                                     {"VK_KHR_cooperative_matrix", 1000506000},
                                     {"VK_KHR_fragment_shader_barycentric", 1000203000},
                                     {"VK_KHR_shader_bfloat16", 1000141000},
                                     {"VK_KHR_shader_clock", 1000181000},
                                     {"VK_EXT_shader_atomic_float", 1000260000},
                                     {"VK_EXT_shader_atomic_float2", 1000273000},
                                     {"VK_EXT_shader_image_atomic_int64", 1000234000},
                                     {"VK_EXT_fragment_shader_interlock", 1000251000}};

// Stands in for any of Vulkan's feature structures: each is this header and a row of booleans.
struct AnyFeatures {
  VkStructureType type;
  void* next;
  VkBool32 flags[32];
};

}  // namespace

void check(VkResult result, const char* doing) {
  if (result < 0)
    throw Refusal{formatted("the Vulkan driver failed at {}, with the error {}", doing,
                            static_cast<int>(result))};
}

VkDescriptorType type_of(const exec::Descriptor& descriptor) {
  using exec::DescriptorKind;
  if (descriptor.is_texel_buffer())
    return descriptor.kind == DescriptorKind::StorageImage
               ? VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER
               : VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
  constexpr VkDescriptorType kTypes[] = {
      VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
      VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,  VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
      VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,  VK_DESCRIPTOR_TYPE_SAMPLER};
  if (descriptor.kind == DescriptorKind::Uniform)
    throw Refusal{"a module for OpenGL cannot be run on a Vulkan device"};
  return kTypes[raw(descriptor.kind)];
}

PFN_vkVoidFunction Context::find(const char* name) const {
  const PFN_vkVoidFunction function = get_address_(instance, name);
  if (function == nullptr) throw Refusal{formatted("the Vulkan loader has no {}", name)};
  return function;
}

Context::Context(std::string_view wanted, bool for_statistics) {
  get_address_ = reinterpret_cast<PFN_vkGetInstanceProcAddr>(
      os::find_library_function(os::kVulkanLoader, "vkGetInstanceProcAddr"));
  if (get_address_ == nullptr)
    throw Refusal{formatted("a device needs the Vulkan loader, {}, which cannot be opened",
                            os::kVulkanLoader)};
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .pApplicationName = "shale",
                                      .apiVersion = VK_API_VERSION_1_3};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .pApplicationInfo = &application};
  if (SHALE_VK(*this, CreateInstance)(&info, nullptr, &instance) != VK_SUCCESS)
    throw Refusal{"there is no Vulkan device: the loader finds no driver"};
  choose_physical_device(wanted);
  create_device(for_statistics);
}

Context::~Context() {
  reinterpret_cast<PFN_vkDestroyCommandPool>(get_address_(instance, "vkDestroyCommandPool"))(
      device, pool_, nullptr);
  reinterpret_cast<PFN_vkDestroyDevice>(get_address_(instance, "vkDestroyDevice"))(device, nullptr);
  reinterpret_cast<PFN_vkDestroyInstance>(get_address_(instance, "vkDestroyInstance"))(instance,
                                                                                       nullptr);
}

void Context::choose_physical_device(std::string_view wanted) {
  std::array<VkPhysicalDevice, 32> all{};
  u32 count = size32(all);
  if (SHALE_VK(*this, EnumeratePhysicalDevices)(instance, &count, all.data()) < 0) count = 0;
  std::string names;
  const auto rank = [](VkPhysicalDeviceType type) {
    return type == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU ? 2
           : type == VK_PHYSICAL_DEVICE_TYPE_CPU        ? 0
                                                        : 1;
  };
  for (VkPhysicalDevice each : std::span(all).first(count)) {
    VkPhysicalDeviceProperties found;
    SHALE_VK(*this, GetPhysicalDeviceProperties)(each, &found);
    names += formatted("\n  {}", found.deviceName);
    if (found.apiVersion < VK_API_VERSION_1_3 ||
        lower_case(found.deviceName).find(lower_case(wanted)) == std::string::npos)
      continue;
    if (physical != nullptr && rank(found.deviceType) <= rank(properties.deviceType)) continue;
    physical = each;
    properties = found;
  }
  if (physical == nullptr)
    throw Refusal{formatted("there is no device with Vulkan 1.3{}{}{}",
                            wanted.empty() ? "" : formatted(" and '{}' in its name", wanted),
                            count == 0 ? "" : "; these were found:", names)};
  VkPhysicalDeviceVulkan13Properties newer{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES};
  VkPhysicalDeviceVulkan11Properties older{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES, .pNext = &newer};
  VkPhysicalDeviceProperties2 chain{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                    .pNext = &older};
  SHALE_VK(*this, GetPhysicalDeviceProperties2)(physical, &chain);
  wave_size = older.subgroupSize;
  least_wave_size = newer.minSubgroupSize;
  most_wave_size = newer.maxSubgroupSize;
}

void Context::create_device(bool for_statistics) {
  u32 count = 0;
  check(SHALE_VK(*this, EnumerateDeviceExtensionProperties)(physical, nullptr, &count, nullptr),
        "listing extensions");
  std::vector<VkExtensionProperties> offered(count);
  check(SHALE_VK(*this, EnumerateDeviceExtensionProperties)(physical, nullptr, &count,
                                                            offered.data()),
        "listing extensions");
  for (const VkExtensionProperties& each : offered) extensions.emplace_back(each.extensionName);

  std::vector<AnyFeatures> chain{{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES},
                                 {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES}};
  std::vector<const char*> enabled;
  for (const auto& [name, features] : kExtensions) {
    if (std::ranges::count(extensions, name) == 0) continue;
    enabled.push_back(name);
    chain.push_back({static_cast<VkStructureType>(features)});
  }
  if (for_statistics) {
    if (std::ranges::count(extensions, VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME) == 0)
      throw Refusal{formatted("the driver of '{}' gives no statistics: it lacks {}",
                              properties.deviceName,
                              VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME)};
    enabled.push_back(VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME);
    chain.push_back(
        {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR});
  }
  for (size_t i = 1; i < chain.size(); ++i) chain[i - 1].next = &chain[i];
  VkPhysicalDeviceVulkan12Features vulkan12{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .pNext = chain.data()};
  VkPhysicalDeviceFeatures2 features{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                     .pNext = &vulkan12};
  SHALE_VK(*this, GetPhysicalDeviceFeatures2)(physical, &features);
  if (for_statistics) features.features.robustBufferAccess = VK_FALSE;

  std::array<VkQueueFamilyProperties, 16> families{};
  count = size32(families);
  SHALE_VK(*this, GetPhysicalDeviceQueueFamilyProperties)(physical, &count, families.data());
  u32 family = 0;
  while (family + 1 < count && (families[family].queueFlags & VK_QUEUE_COMPUTE_BIT) == 0) ++family;
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = family,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .pNext = &features,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue,
                                .enabledExtensionCount = size32(enabled),
                                .ppEnabledExtensionNames = enabled.data()};
  check(SHALE_VK(*this, CreateDevice)(physical, &info, nullptr, &device), "creating the device");
  SHALE_VK(*this, GetDeviceQueue)(device, family, 0, &queue_);
  const VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                     .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                     .queueFamilyIndex = family};
  check(SHALE_VK(*this, CreateCommandPool)(device, &pool, nullptr, &pool_),
        "creating a command pool");
  const VkCommandBufferAllocateInfo buffer{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                           .commandPool = pool_,
                                           .commandBufferCount = 1};
  check(SHALE_VK(*this, AllocateCommandBuffers)(device, &buffer, &commands_),
        "creating a command buffer");
}

void Context::submit(const std::function<void(VkCommandBuffer)>& record) {
  const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  check(SHALE_VK(*this, BeginCommandBuffer)(commands_, &begin), "recording commands");
  record(commands_);
  const VkMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT |
                                                 VK_ACCESS_MEMORY_WRITE_BIT |
                                                 VK_ACCESS_HOST_READ_BIT};
  SHALE_VK(*this, CmdPipelineBarrier)
  (commands_, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
   VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0, nullptr, 0,
   nullptr);
  check(SHALE_VK(*this, EndCommandBuffer)(commands_), "recording commands");
  const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                          .commandBufferCount = 1,
                          .pCommandBuffers = &commands_};
  check(SHALE_VK(*this, QueueSubmit)(queue_, 1, &info, nullptr), "submitting the job");
  check(SHALE_VK(*this, QueueWaitIdle)(queue_), "running the job");
}

}  // namespace shale::device
