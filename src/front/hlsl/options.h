// How HLSL is read, and what its code means. How its interface maps to an API is the target's
// business.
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
  bool row_major = false;                 // of the matrices that state no order
  bool raw_matrices_by_row = false;       // in byte address buffers, whatever order they state
  bool expands_before_pasting = false;    // the operands of ##, as FXC does
  bool flattens_resource_arrays = false;  // each element becomes a resource of its own
  bool unknown_image_formats = false;     // a texel type does not imply an image format
  ir::SpecializeHook specialize;

  // What the code means.
  bool all_precise = false;
  bool finite_math = false;
  bool reconverges = false;      // lanes that diverged join again as early as they can
  bool discard_demotes = false;  // a discarded pixel goes on as a helper instead of ending
  std::optional<spv::ExecutionMode> denormals;

  // The form of the lowered code.
  bool for_optimizer = false;  // leave out the variables that the optimizer would only remove
  bool names_values = false;   // keep those variables after all, for the sake of their names
  bool names = false;          // name the local variables and parameters
};

// Sets the stage and the shader model from a profile such as "ps_6_0". False if it is no profile.
bool set_profile(Options& options, std::string_view profile);

}  // namespace shale::hlsl
