#pragma once

#include <optional>
#include <string_view>

#include "base/integers.h"
#include "target/vulkan.h"
#include "target/vulkan_glsl.h"

// What a shader is compiled for.
namespace shale::target {

// Unnamed: the user chose none, so GLSL may be for either API and a SPIR-V input keeps its API.
enum class Api : u8 { Unnamed, Vulkan, OpenGl };

struct VulkanVersion {
  std::string_view name;
  u32 spirv_minor;  // the newest SPIR-V 1.x that it accepts
};

constexpr VulkanVersion kVulkanVersions[] = {
    {"vulkan1.0", 0}, {"vulkan1.1", 3}, {"vulkan1.2", 5}, {"vulkan1.3", 6}, {"vulkan1.4", 6}};

constexpr const VulkanVersion* find_vulkan(std::string_view name) {
  for (const VulkanVersion& version : kVulkanVersions) {
    if (version.name == name) return &version;
  }
  return nullptr;
}

// The earliest version of Vulkan that accepts SPIR-V 1.`spirv_minor`, or else the newest.
constexpr const VulkanVersion& earliest_vulkan_with(u32 spirv_minor) {
  for (const VulkanVersion& version : kVulkanVersions) {
    if (version.spirv_minor >= spirv_minor) return version;
  }
  return kVulkanVersions[size32(kVulkanVersions) - 1];
}

struct Target {
  Api api = Api::Unnamed;
  // The x of SPIR-V 1.x. If unset, it follows from the earliest Vulkan version that has the
  // features that the shader uses.
  std::optional<u32> spirv_minor = 0;
  bool keeps_version = false;  // a SPIR-V input keeps its own version, whatever `spirv_minor` says
  std::optional<u32> id_bound;
  VulkanSettings vulkan;
  VulkanGlslSettings vulkan_glsl;
};

}  // namespace shale::target
