#pragma once

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan.h>

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "bridge/vulkan/device.h"

// Vulkan's structures are filled in with designated initializers, and the other fields left zero.
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

// Looks up a Vulkan function at the place where it is called.
#define SHALE_VK(context, name) reinterpret_cast<PFN_vk##name>((context).find("vk" #name))

// Opens a Vulkan device, and owns the objects that are made on it.
namespace shale::device {

// Throws jobs::Refusal if `result` is an error. `doing` completes "the driver failed at ...".
void check(VkResult result, const char* doing);
VkDescriptorType type_of(const exec::Descriptor& descriptor);

// A device with one queue. Every feature that it supports is enabled.
class Context {
 public:
  // With `for_statistics`, pipeline statistics are enabled. Robust buffer access is then disabled,
  // since its bounds checks would add instructions.
  explicit Context(std::string_view wanted, bool for_statistics = false);
  ~Context();
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  PFN_vkVoidFunction find(const char* name) const;
  // Records commands, runs them and waits until the host can see their results.
  void submit(const std::function<void(VkCommandBuffer)>& record);

  VkInstance instance = nullptr;
  VkPhysicalDevice physical = nullptr;
  VkDevice device = nullptr;
  VkPhysicalDeviceProperties properties{};
  u32 wave_size = 0, least_wave_size = 0, most_wave_size = 0;
  std::vector<std::string> extensions;

 private:
  void choose_physical_device(std::string_view wanted);
  void create_device(bool for_statistics);

  PFN_vkGetInstanceProcAddr get_address_ = nullptr;
  VkQueue queue_ = nullptr;
  VkCommandPool pool_ = nullptr;
  VkCommandBuffer commands_ = nullptr;
};

// Owns the Vulkan objects of one run, and destroys them in reverse order.
class Objects {
 public:
  explicit Objects(Context& owner) : context(owner) {}
  Objects(const Objects&) = delete;
  Objects& operator=(const Objects&) = delete;
  ~Objects() {
    for (; !destroyers_.empty(); destroyers_.pop_back()) destroyers_.back()();
  }

  template <class Info, class Handle>
  Handle make(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
              void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*), const Info& info,
              const char* doing) {
    Handle handle = nullptr;
    check(create(context.device, &info, nullptr, &handle), doing);
    return keep(handle, destroy);
  }
  template <class Handle>
  Handle keep(Handle handle, void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*)) {
    destroyers_.push_back([=, device = context.device] { destroy(device, handle, nullptr); });
    return handle;
  }

  Context& context;

 private:
  std::vector<std::function<void()>> destroyers_;
};

#define SHALE_VK_MAKE(objects, kind, info)                  \
  (objects).make(SHALE_VK((objects).context, Create##kind), \
                 SHALE_VK((objects).context, Destroy##kind), info, "creating a Vk" #kind)

}  // namespace shale::device
