// What is known about the stages of an OpenGL program that have been compiled so far.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "front/glsl/check/qualifiers.h"

namespace shale::glsl {

// An input, output, uniform or resource, described without TypeIds so that it can be compared with
// a variable of another module.
struct LinkedVariable {
  std::string name;          // for a block, the block name and not the instance name
  std::string type;          // spelled out with all its members
  std::string precisions;    // of the variable and its members, in ES
  std::string qualifiers;    // the other qualifiers that must agree between stages
  std::optional<u32> given;  // the location or binding that the source states
  u32 place = 0;             // the location, binding or offset that was assigned
  u32 size = 0;              // in locations
  bool is_used = false;
  bool is_block = false;
  std::vector<u64> initializer;  // the bits of its scalars
  Storage storage = Storage::None;
  std::vector<std::string>
      anonymous_block_members;  // the members of a block that has no instance name
};

struct Linkage {
  std::optional<Stage> stage;  // the last stage so far
  Version version;
  std::vector<LinkedVariable> inputs, outputs;      // of the last stage
  std::vector<LinkedVariable> uniforms, resources;  // of all stages
  u32 default_block_size = 0;
  u32 next_uniform_location = 0;
};

}  // namespace shale::glsl
