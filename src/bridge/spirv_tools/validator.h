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
  std::optional<u32> spirv_minor;    // stands for the Vulkan that brought it; else the newest
  bool before_legalization = false;  // of HLSL
  bool takes_any_layout = false;
};

struct Fault {
  std::string message;
  size_t place = 0;  // an instruction's position, or an offset in text
  bool has_place = false;
};

// Any block layout that some device allows passes.
std::optional<Fault> validate(std::span<const u32> words, Environment environment);

// Gives SPIR-V 1.6, whatever the text needs.
std::optional<Fault> assemble(std::string_view text, std::vector<u32>& words);
// One line an instruction; empty if the module cannot be parsed.
std::string disassemble(std::span<const u32> words);

// OpenGL, if the module has something that only OpenGL allows.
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

// The fault with names and types in place of ids, and a note on each value that it is about.
Explanation explain(const Fault& fault, const spirv::Binary& binary, const spirv::Listing& listing);

}  // namespace shale::validator
