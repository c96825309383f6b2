#pragma once

#include <optional>
#include <string>
#include <vector>

#include "spirv/binary.h"
#include "spirv/places.h"
#include "target/target.h"

// The bridge to SPIRV-Tools: validation and assembly text.
namespace shale::validator {

using target::Api;

struct Environment {
  Api api = Api::Vulkan;
  std::optional<u32> spirv_minor;    // picks the earliest Vulkan with it; unset: the newest
  bool before_legalization = false;  // allows what HLSL compilers write before they legalize
  bool takes_any_layout = false;
};

struct Fault {
  std::string message;
  size_t place = 0;  // an instruction's position, or an offset in text
  bool has_place = false;
};

// Returns the first fault that SPIRV-Tools finds. Blocks are checked against the scalar layout, the
// most permissive that a device can offer.
std::optional<Fault> validate(std::span<const u32> words, Environment environment);

// Assembles `text` into `words`. The module's header always says SPIR-V 1.6; `earliest_minor` tells
// what it really needs.
std::optional<Fault> assemble(std::string_view text, std::vector<u32>& words);
// Returns one line for each instruction; empty if the module cannot be parsed.
std::string disassemble(std::span<const u32> words);

// OpenGL if the module uses something that only OpenGL allows, and otherwise Vulkan.
Api api_of(const spirv::Binary& binary);
// The earliest SPIR-V 1.x that has the module's instructions and operands.
u32 earliest_minor(const spirv::Binary& binary);

struct Explanation {
  struct Note {
    u32 instruction;
    std::string text;
  };
  std::string message;
  std::vector<Note> notes;
};

// Rewrites the fault's message with names and types in place of ids, and adds a note for each value
// that it mentions.
Explanation explain(const Fault& fault, const spirv::Binary& binary, const spirv::Listing& listing);

}  // namespace shale::validator
