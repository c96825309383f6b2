#include "spirv/extension_versions.h"

namespace shale::spirv {

u32 earliest_minor_for(std::string_view extension) {
  struct Row {
    char name[48];  // not a pointer, which would need relocating at start-up
    u8 minor;
  };
  static constexpr Row kRows[] = {{"SPV_KHR_vulkan_memory_model", 3},
                                  {"SPV_QCOM_cooperative_matrix_conversion", 3},
                                  {"SPV_EXT_mesh_shader", 4},
                                  {"SPV_EXT_shader_invocation_reorder", 4},
                                  {"SPV_KHR_opacity_micromap", 4},
                                  {"SPV_KHR_workgroup_memory_explicit_layout", 4},
                                  {"SPV_NV_cluster_acceleration_structure", 4},
                                  {"SPV_NV_linear_swept_spheres", 4},
                                  {"SPV_NV_shader_invocation_reorder", 4},
                                  {"SPV_QCOM_image_processing", 4},
                                  {"SPV_QCOM_image_processing2", 4}};
  for (const Row& row : kRows) {
    if (extension == row.name) return row.minor;
  }
  return 0;
}

}  // namespace shale::spirv
