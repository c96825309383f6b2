#include "bridge/vulkan/resources.h"

#include <algorithm>

#include "base/text.h"
#include "exec/image.h"
#include "job/numbers.h"

namespace shale::device {
namespace {

using jobs::Refusal;

// Computes the VkFormat. For each channel width, the enumerators are ordered by channel count, and
// then by encoding (UNORM, SNORM and so on).
VkFormat plain_format(jobs::Format format) {
  const Scalar scalar = format.scalar;
  const u32 width = scalar == Scalar::Bool ? 32 : bit_width(scalar), step = format.channels - 1,
            sign = is_signed(scalar) ? 1 : 0;
  if (is_storage_float(scalar)) return VK_FORMAT_UNDEFINED;
  if (width >= 32)
    return static_cast<VkFormat>((width == 32 ? VK_FORMAT_R32_UINT : VK_FORMAT_R64_UINT) +
                                 step * 3 + (is_float(scalar) ? 2 : sign));
  const u32 encoding = is_float(scalar) ? 6 : format.normalized ? sign : 4 + sign;
  if (width == 16) return static_cast<VkFormat>(VK_FORMAT_R16_UNORM + step * 7 + encoding);
  return static_cast<VkFormat>(
      (step == 3 ? u32{VK_FORMAT_R8G8B8A8_UNORM} : VK_FORMAT_R8_UNORM + step * 7) + encoding);
}

}  // namespace

Resources::Resources(Objects& objects, jobs::Job& job)
    : objects_(objects), context_(objects.context), job_(job), all_(job.resources.size()) {
  for (size_t i = 0; i < all_.size(); ++i) {
    const VkBufferCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = std::max<u64>(round_up(job.resources[i].bytes.size(), 4), 4),
        .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                 VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT |
                 VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                 VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT |
                 VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
    Held& held = all_[i];
    held.buffer = SHALE_VK_MAKE(objects_, Buffer, info);
    VkMemoryRequirements needs;
    SHALE_VK(context_, GetBufferMemoryRequirements)(context_.device, held.buffer, &needs);
    VkDeviceMemory memory =
        allocate(needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    check(SHALE_VK(context_, BindBufferMemory)(context_.device, held.buffer, memory, 0),
          "binding memory");
    check(SHALE_VK(context_, MapMemory)(context_.device, memory, 0, VK_WHOLE_SIZE, 0,
                                        reinterpret_cast<void**>(&held.bytes)),
          "mapping memory");
  }
}

VkDeviceMemory Resources::allocate(const VkMemoryRequirements& needs,
                                   VkMemoryPropertyFlags wanted) {
  VkPhysicalDeviceMemoryProperties properties;
  SHALE_VK(context_, GetPhysicalDeviceMemoryProperties)(context_.physical, &properties);
  u32 type = 0;
  while (type + 1 < properties.memoryTypeCount &&
         ((needs.memoryTypeBits >> type & 1) == 0 ||
          (properties.memoryTypes[type].propertyFlags & wanted) != wanted))
    ++type;
  const VkMemoryAllocateFlagsInfo flags{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                        .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  const VkMemoryAllocateInfo info{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                  .pNext = &flags,
                                  .allocationSize = needs.size,
                                  .memoryTypeIndex = type};
  return objects_.make(SHALE_VK(context_, AllocateMemory), SHALE_VK(context_, FreeMemory), info,
                       "allocating memory");
}

VkFormat Resources::format_of(jobs::Format format, VkFormatFeatureFlags features,
                              const std::string& name, bool for_buffer) const {
  const VkFormat chosen = plain_format(format);
  VkFormatProperties properties;
  SHALE_VK(context_, GetPhysicalDeviceFormatProperties)(context_.physical, chosen, &properties);
  if (((for_buffer ? properties.bufferFeatures : properties.optimalTilingFeatures) & features) !=
      features)
    throw Refusal{formatted("the device cannot use '{}' in this way with {} channels of {}", name,
                            format.channels, jobs::scalar_name(format.scalar))};
  return chosen;
}

VkBufferView Resources::texel_view(u32 resource, bool is_storage) {
  const jobs::Resource& data = job_.resources[resource];
  const VkBufferViewCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
      .buffer = buffer(resource),
      .format = format_of(data.format,
                          is_storage ? VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_BIT
                                     : VK_FORMAT_FEATURE_UNIFORM_TEXEL_BUFFER_BIT,
                          data.name, true),
      .range = VK_WHOLE_SIZE};
  return SHALE_VK_MAKE(objects_, BufferView, info);
}

void Resources::create_image(Held& held, const jobs::Resource& data, ir::ImageShape shape,
                             VkImageUsageFlags usage, bool is_depth, u32 samples) {
  if (shape.multisampled || shape.dim == spv::Dim::SubpassData || shape.dim == spv::Dim::Rect)
    throw Refusal{formatted("'{}' is of a kind that only the executor can fill", data.name)};
  if (is_depth && data.format != jobs::Format{Scalar::F32})
    throw Refusal{
        formatted("on a device, '{}' must hold one float a texel to be compared with", data.name)};
  const VkFormatFeatureFlags feature =
      usage == VK_IMAGE_USAGE_STORAGE_BIT   ? VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT
      : usage == VK_IMAGE_USAGE_SAMPLED_BIT ? VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT
                                            : VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT;
  const bool is_volume = shape.dim == spv::Dim::Dim3D;
  held.format = is_depth ? VK_FORMAT_D32_SFLOAT : format_of(data.format, feature, data.name, false);
  held.whole = {is_depth ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT, 0, data.levels, 0,
                is_volume ? 1 : data.size[2]};
  for (u32 level = 0; level < data.levels; ++level) {
    const auto [width, height, depth] = exec::level_size(data, level, is_volume);
    held.levels.push_back(
        {.bufferOffset = *exec::ImageView(data, shape).locate({}, level, 0),
         .imageSubresource = {held.whole.aspectMask, level, 0, held.whole.layerCount},
         .imageExtent = {width, height, is_volume ? depth : 1}});
  }
  const VkImageCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
      .flags = shape.dim == spv::Dim::Cube ? u32{VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT} : 0,
      .imageType = is_volume                      ? VK_IMAGE_TYPE_3D
                   : shape.dim == spv::Dim::Dim1D ? VK_IMAGE_TYPE_1D
                                                  : VK_IMAGE_TYPE_2D,
      .format = held.format,
      .extent = held.levels[0].imageExtent,
      .mipLevels = data.levels,
      .arrayLayers = held.whole.layerCount,
      .samples = static_cast<VkSampleCountFlagBits>(samples),
      .usage = usage | VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
               VK_IMAGE_USAGE_TRANSFER_DST_BIT};
  held.image = SHALE_VK_MAKE(objects_, Image, info);
  VkMemoryRequirements needs;
  SHALE_VK(context_, GetImageMemoryRequirements)(context_.device, held.image, &needs);
  check(SHALE_VK(context_, BindImageMemory)(context_.device, held.image, allocate(needs, 0), 0),
        "binding memory");
}

VkImageView Resources::image_view(u32 resource, ir::ImageShape shape, VkImageUsageFlags usage,
                                  bool is_depth) {
  Held& held = all_[resource];
  if (held.image == nullptr) create_image(held, job_.resources[resource], shape, usage, is_depth);
  return view_of(held, shape);
}

VkImageView Resources::samples_view(u32 resource, u32 samples) {
  Held& held = all_.emplace_back();
  create_image(held, job_.resources[resource], {}, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT, false,
               samples);
  return view_of(held, {});
}

VkImageView Resources::view_of(const Held& held, ir::ImageShape shape) {
  constexpr VkImageViewType kTypes[][2] = {
      {VK_IMAGE_VIEW_TYPE_1D, VK_IMAGE_VIEW_TYPE_1D_ARRAY},
      {VK_IMAGE_VIEW_TYPE_2D, VK_IMAGE_VIEW_TYPE_2D_ARRAY},
      {VK_IMAGE_VIEW_TYPE_3D, VK_IMAGE_VIEW_TYPE_3D},
      {VK_IMAGE_VIEW_TYPE_CUBE, VK_IMAGE_VIEW_TYPE_CUBE_ARRAY}};
  const VkImageViewCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                   .image = held.image,
                                   .viewType = kTypes[raw(shape.dim) % 4][shape.arrayed ? 1 : 0],
                                   .format = held.format,
                                   .subresourceRange = held.whole};
  return SHALE_VK_MAKE(objects_, ImageView, info);
}

VkSampler Resources::sampler(const jobs::Sampler& sampler, bool compares, bool filters) {
  const auto filter = [&](bool linear) {
    return linear && filters ? VK_FILTER_LINEAR : VK_FILTER_NEAREST;
  };
  const auto wrap = static_cast<VkSamplerAddressMode>(sampler.wrap);
  const VkSamplerCreateInfo info{.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                 .magFilter = filter(sampler.mag_linear),
                                 .minFilter = filter(sampler.min_linear),
                                 .mipmapMode = sampler.mip_linear && filters
                                                   ? VK_SAMPLER_MIPMAP_MODE_LINEAR
                                                   : VK_SAMPLER_MIPMAP_MODE_NEAREST,
                                 .addressModeU = wrap,
                                 .addressModeV = wrap,
                                 .addressModeW = wrap,
                                 .mipLodBias = sampler.bias,
                                 .compareEnable = compares ? VK_TRUE : VK_FALSE,
                                 .compareOp = static_cast<VkCompareOp>(sampler.comparison),
                                 .minLod = sampler.min_lod,
                                 .maxLod = sampler.max_lod};
  return SHALE_VK_MAKE(objects_, Sampler, info);
}

void Resources::upload() {
  for (size_t i = 0; i < job_.resources.size(); ++i)
    std::ranges::copy(job_.resources[i].bytes, all_[i].bytes);
  for (const jobs::Reference& reference : job_.references) {
    const VkBufferDeviceAddressInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                         .buffer = buffer(reference.target)};
    jobs::store_bits(all_[reference.resource].bytes + reference.offset, Scalar::U64,
                     SHALE_VK(context_, GetBufferDeviceAddress)(context_.device, &info));
  }
  context_.submit([&](VkCommandBuffer commands) {
    for (const Held& held : all_) {
      if (held.image == nullptr) continue;
      const VkImageMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                         .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                         .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                         .image = held.image,
                                         .subresourceRange = held.whole};
      SHALE_VK(context_, CmdPipelineBarrier)
      (commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, nullptr,
       0, nullptr, 1, &barrier);
      if (held.buffer != nullptr) SHALE_VK(context_, CmdCopyBufferToImage)
      (commands, held.buffer, held.image, VK_IMAGE_LAYOUT_GENERAL, size32(held.levels),
       held.levels.data());
    }
  });
}

void Resources::download() {
  context_.submit([&](VkCommandBuffer commands) {
    for (const Held& held : all_) {
      if (held.image != nullptr && held.buffer != nullptr) SHALE_VK(context_, CmdCopyImageToBuffer)
      (commands, held.image, VK_IMAGE_LAYOUT_GENERAL, held.buffer, size32(held.levels),
       held.levels.data());
    }
  });
  for (size_t i = 0; i < job_.resources.size(); ++i)
    std::copy_n(all_[i].bytes, job_.resources[i].bytes.size(), job_.resources[i].bytes.begin());
}

}  // namespace shale::device
