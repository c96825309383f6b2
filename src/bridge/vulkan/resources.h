#pragma once

#include <string>
#include <vector>

#include "bridge/vulkan/context.h"

// Moves a job's buffers and images to a device and back.
namespace shale::device {

// A job's resources on the device. Each has a buffer that the host can see; an image is copied
// from its buffer before the run and back after it.
class Resources {
 public:
  Resources(Objects& objects, jobs::Job& job);

  VkBuffer buffer(u32 resource) const { return all_[resource].buffer; }
  const u8* bytes(u32 resource) const { return all_[resource].bytes; }
  VkBufferView texel_view(u32 resource, bool is_storage);
  VkImageView image_view(u32 resource, ir::ImageShape shape, VkImageUsageFlags usage,
                         bool is_depth);
  // Returns a view of a new multisampled image that has the size and format of `resource`.
  VkImageView samples_view(u32 resource, u32 samples);
  VkSampler sampler(const jobs::Sampler& sampler, bool compares, bool filters);
  // Returns the Vulkan format, or throws jobs::Refusal if the device lacks `features` for it.
  VkFormat format_of(jobs::Format format, VkFormatFeatureFlags features, const std::string& name,
                     bool for_buffer) const;

  void upload();
  void download();

 private:
  struct Held {
    VkBuffer buffer = nullptr;
    u8* bytes = nullptr;
    VkImage image = nullptr;
    VkFormat format = VK_FORMAT_UNDEFINED;
    VkImageSubresourceRange whole{};
    std::vector<VkBufferImageCopy> levels;
  };

  VkDeviceMemory allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags wanted);
  void create_image(Held& held, const jobs::Resource& data, ir::ImageShape shape,
                    VkImageUsageFlags usage, bool is_depth, u32 samples = 1);
  VkImageView view_of(const Held& held, ir::ImageShape shape);

  Objects& objects_;
  Context& context_;
  jobs::Job& job_;
  std::vector<Held> all_;
};

}  // namespace shale::device
