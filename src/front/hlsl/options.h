#pragma once

#include <optional>
#include <string>
#include <vector>

#include "target/stage.h"
#include "target/vulkan_binding_bases.h"

namespace shale::hlsl {

using target::BindingClass;

enum class LayoutChoice : u8 { Vulkan, Direct3d, OpenGl, Scalar };

struct Binding {
  u32 set = 0;
  u32 number = 0;
  bool operator==(const Binding&) const = default;
};

// As in `register(t3, space1)`.
struct Register {
  char letter = 0;  // 0 if only the space is given
  u32 number = 0;
  std::optional<u32> space;
};

struct Options {
  struct Shift {
    char letter;
    u32 amount;
    std::optional<u32> space;  // else all
    std::optional<Stage> stage;
  };
  struct Remap {
    Register from;
    Binding to;
  };
  struct MovedRegister {
    Register from;
    Binding to;
    std::optional<Stage> stage;  // else all
  };

  // With neither, the entry point's attributes and semantics tell the stage.
  std::optional<Stage> stage;
  bool is_library = false;
  u32 model = 68;
  std::string entry;         // else `main`, or the only function that is marked as one
  std::string module_entry;  // what it is called in the module
  u32 version = 2021;        // 202x is 2029
  bool native_16bit = false;
  bool row_major = false;
  bool all_precise = false;
  bool finite_math = false;
  bool expands_before_pasting = false;

  LayoutChoice layout = LayoutChoice::Vulkan;
  bool raw_matrices_by_row = false;  // in byte address buffers
  std::vector<Shift> shifts;
  std::vector<Remap> remaps;
  // glslang's ways to move bindings. A moved register is of any space, and others stay as they are.
  target::BindingBases bases;
  std::vector<MovedRegister> moved_registers;
  bool numbers_as_glslang = false;  // the resources that have no register
  std::optional<Binding> globals, resource_heap, sampler_heap, counter_heap;
  u32 default_space = 0;
  bool shifts_implicit_bindings = false;
  bool flattens_resource_arrays = false;
  bool unknown_image_formats = false;
  bool keeps_bindings = false;
  bool keeps_interface = false;
  bool reflects = false;

  bool inverts_y = false;
  bool inverts_w = false;
  bool sorts_locations = false;
  bool packs_locations = false;
  bool subtracts_base_instance = false;
  bool subtracts_base_vertex = false;
  bool reconverges = false;
  bool uses_vulkan_memory_model = false;
  std::optional<spv::ExecutionMode> denormals;
  std::vector<std::string> extensions;  // those that the module may use; all if it is empty

  bool for_optimizer = false;
  bool names_values = false;  // as in GLSL
  bool names = false;

  bool lists_extension(std::string_view name) const;
  bool allows_extension(std::string_view name) const {
    return extensions.empty() || lists_extension(name);
  }
};

// From a profile such as "ps_6_0". False if it is none.
bool set_profile(Options& options, std::string_view profile);

}  // namespace shale::hlsl
