// The user's choices about how a shader's interface maps to Vulkan. legalize/vulkan applies them.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "target/register.h"
#include "target/stage.h"
#include "target/vulkan_binding_bases.h"

namespace shale::target {

// The layout rules for the members of HLSL's buffers.
enum class LayoutChoice : u8 { Vulkan, Direct3d, OpenGl, Scalar };

struct Binding {
  u32 set = 0;
  u32 number = 0;
  bool operator==(const Binding&) const = default;
};

struct VulkanSettings {
  // Adds `amount` to the binding of every register of the class `letter`.
  struct Shift {
    char letter;
    u32 amount;
    std::optional<u32> space;    // none for every space
    std::optional<Stage> stage;  // none for every stage
  };
  // An explicit binding for a register, by DXC's rules: if there is any remap, every resource needs
  // one.
  struct Remap {
    Register from;
    Binding to;
  };
  // An explicit binding for a register, by glslang's rules: it matches in any space, and other
  // registers keep their usual bindings.
  struct MovedRegister {
    Register from;
    Binding to;
    std::optional<Stage> stage;  // none for every stage
  };

  // Whether the user named this SPIR-V extension, or the group "KHR" that it belongs to.
  bool lists_extension(std::string_view name) const {
    return std::ranges::any_of(extensions, [&](const std::string& listed) {
      return listed == name || (listed == "KHR" && name.starts_with("SPV_KHR_"));
    });
  }
  bool allows_extension(std::string_view name) const {
    return extensions.empty() || lists_extension(name);
  }

  // Bindings of HLSL's resources.
  std::vector<Shift> shifts;
  std::vector<Remap> remaps;
  BindingBases bases;
  std::vector<MovedRegister> moved_registers;
  std::optional<Binding> globals, resource_heap, sampler_heap, counter_heap;
  u32 default_space = 0;
  bool numbers_as_glslang = false;        // resources with no register are bound in glslang's order
  bool shifts_implicit_bindings = false;  // `shifts` also apply to resources with no register
  bool keeps_bindings = false;            // unused resources stay in the module

  // Inputs and outputs of HLSL's stages.
  bool sorts_locations = false;  // by semantic, instead of the order of declaration
  bool packs_locations = false;  // small variables share a location
  bool keeps_interface = false;  // unused inputs and outputs stay in the module
  bool inverts_y = false;        // negates y in the position that goes to the rasterizer
  bool inverts_w = false;        // a pixel's position has w, as in Direct3D, instead of 1/w
  bool subtracts_base_instance = false;
  bool subtracts_base_vertex = false;

  LayoutChoice layout = LayoutChoice::Vulkan;
  bool reflects = false;  // decorations keep HLSL's semantics, resource types and counters
  bool uses_vulkan_memory_model = false;
  std::vector<std::string> extensions;  // SPIR-V extensions allowed; empty allows all
};

}  // namespace shale::target
