// Gives each resource of a GLSL shader its descriptor set and binding.
#pragma once

#include <optional>
#include <vector>

#include "ir/module.h"
#include "source/diagnostics.h"
#include "target/vulkan_glsl.h"

namespace shale::legalize::vulkan {

// What the numbering depends on besides the user's settings.
struct GlslBindingRules {
  Stage stage = Stage::Vertex;
  // In OpenGL each kind of resource counts its bindings from 0, so stated bindings may clash.
  bool is_written_for_opengl = false;
  bool resolves_clashes = false;     // the target has one range of bindings for all kinds
  bool binds_each_element = false;   // of an array, as OpenGL does
  bool has_descriptor_sets = false;  // otherwise only the binding is decorated
  bool keeps_unused = false;         // even in optimized code
  bool is_optimized = false;

  // Of the stages that were linked before this one: by resource, the binding of the same resource
  // there; and all the bindings that they use. Both are empty if there is nothing to agree with.
  std::vector<std::optional<u32>> earlier_bindings;
  std::vector<u32> taken_by_earlier_stages;
};

// Decorates the resources of `module.interface`, and returns their bindings in the same order.
//
// Stated bindings come first. Then, as in glslc, the used resources take the lowest free bindings
// in the order of their declarations. So with `a`, `layout(binding = 0) b`, an unused `c`, and `d`,
// the bindings are 1, 0, 3 and 2. An unused resource that states no binding is left out of the
// output, unless `keeps_unused` is set.
std::vector<u32> assign_glsl_bindings(ir::Module& module,
                                      const target::VulkanGlslSettings& settings,
                                      const GlslBindingRules& rules, Diagnostics& diagnostics);

}  // namespace shale::legalize::vulkan
