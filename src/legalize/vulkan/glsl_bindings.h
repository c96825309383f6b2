// Gives each resource of a GLSL shader its descriptor set and binding.
#pragma once

#include <optional>
#include <vector>

#include "ir/module.h"
#include "source/diagnostics.h"
#include "target/vulkan_glsl.h"

namespace shale::legalize::vulkan {

// The inputs to binding assignment other than the user's settings.
struct GlslBindingRules {
  Stage stage = Stage::Vertex;
  // In OpenGL each kind of resource counts its bindings from 0, so stated bindings may clash.
  bool is_written_for_opengl = false;
  bool resolves_clashes = false;     // the target has one range of bindings for all kinds
  bool binds_each_element = false;   // an array takes a binding per element, as in OpenGL
  bool has_descriptor_sets = false;  // otherwise only the binding is decorated
  bool keeps_unused = false;         // keep unused resources, even in optimized code
  bool is_optimized = false;

  // These describe the stages that were linked before this one, and are empty if there are none to
  // agree with. `earlier_bindings` gives, for each resource, its binding in those stages.
  // `taken_by_earlier_stages` lists all the bindings that those stages use.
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
