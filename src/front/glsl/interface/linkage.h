#pragma once

#include <string>
#include <vector>

#include "front/glsl/check/context.h"

// OpenGL joins the stages of a program by names. Each stage is checked against those before it,
// and gives what has one name one location, binding or offset.
namespace shale::glsl {

struct Linked {
  std::string name;          // a block goes by its own, not its instance's
  std::string type;          // with all its members
  std::string precisions;    // of it or its members
  std::string qualifiers;    // the others that must agree
  std::optional<u32> given;  // location or binding
  u32 place = 0;             // location, binding or offset
  u32 size = 0;              // in locations
  bool is_used = false;
  bool is_block = false;
  std::vector<u64> initializer;
  Storage storage = Storage::None;
  std::vector<std::string> bare_members;  // of a block that has no instance name
};

struct Linkage {
  std::optional<Stage> stage;  // the last
  Version version;
  std::vector<Linked> inputs, outputs;      // of the last stage
  std::vector<Linked> uniforms, resources;  // of all
  u32 default_block_size = 0;
  u32 next_uniform_location = 0;
};

// Starts the shader's own linkage, if one is asked for.
void start_linkage(Context& context);

// What an earlier shader has of this name and type, or null.
const Linked* find_alike(const Context& context, std::vector<Linked> Linkage::*list,
                         const Variable& variable);
// The same for an input or output; an input meets the outputs of the stage before.
const Linked* find_partner(const Context& context, const Variable& variable);

// Each checks the variable against the earlier stages, and records it.
void link_uniform(Context& context, const Variable& variable, u32 place);
void link_resource(Context& context, const Variable& variable, u32 binding);
void link_varying(Context& context, const Variable& variable, u32 location, u32 size);

}  // namespace shale::glsl
