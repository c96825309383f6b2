// The options that say how HLSL is read and what its code means. The mapping of its interface to an
// API is set by the target's options.
#pragma once

#include <optional>
#include <string>

#include "ir/spec_constants.h"
#include "target/register.h"
#include "target/stage.h"

namespace shale::hlsl {

using target::Register;

// Which entry points to compile. With no stage, and not as a library, the function's attributes and
// semantics tell its stage.
struct EntryChoice {
  std::string name;  // if empty, `main` or the only function that looks like an entry point
  std::optional<Stage> stage;
  bool is_library = false;  // every function that has [shader("...")]
};

struct Options {
  EntryChoice entry_choice() const { return {entry, stage, is_library}; }

  // The profile and the entry point; see EntryChoice.
  std::optional<Stage> stage;
  bool is_library = false;
  std::string entry;
  std::string module_entry;  // the entry point's name in the module, if it differs

  // The language.
  u32 model = 68;      // the shader model, as 10 * major + minor
  u32 version = 2021;  // of HLSL; 202x is 2029
  bool native_16bit = false;
  bool row_major = false;                 // the default for matrices that state no order
  bool raw_matrices_by_row = false;       // in byte address buffers, whatever order is stated
  bool expands_before_pasting = false;    // expand the operands of ## first, as FXC does
  bool flattens_resource_arrays = false;  // each element becomes a resource of its own
  bool unknown_image_formats = false;     // a texel type does not imply an image format
  ir::SpecializeHook specialize;

  // What the code means.
  bool all_precise = false;
  bool finite_math = false;
  bool reconverges = false;      // divergent lanes reconverge as early as possible
  bool discard_demotes = false;  // discard demotes to a helper lane instead of terminating
  std::optional<spv::ExecutionMode> denormals;

  // The form of the lowered code.
  bool for_optimizer = false;  // omit the variables that the optimizer would remove
  bool names_values = false;   // overrides for_optimizer, so that values keep their names
  bool names = false;          // name the local variables and parameters
};

// Sets the stage and the shader model from a profile such as "ps_6_0". Gives false if the profile
// is not valid.
bool set_profile(Options& options, std::string_view profile);

}  // namespace shale::hlsl
