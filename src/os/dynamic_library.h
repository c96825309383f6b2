#pragma once

// Loads shared libraries at run time. The statically linked executable does not include this.
namespace shale::os {

#if defined(_WIN32)
constexpr const char* kVulkanLoader = "vulkan-1.dll";
#elif defined(__APPLE__)
constexpr const char* kVulkanLoader = "libvulkan.1.dylib";
#else
constexpr const char* kVulkanLoader = "libvulkan.so.1";
#endif

// The address of a function in a library, or null if either is missing. The library stays open,
// because drivers register handlers that run when the process ends.
void* find_library_function(const char* library, const char* function);

}  // namespace shale::os
