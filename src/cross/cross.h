#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/integers.h"

// The bridge to SPIRV-Cross: source and reflection from a module. Each function throws Refusal.
namespace shale::cross {

struct Refusal {
  std::string message;
};

struct Module {
  std::span<const u32> words;
  std::string entry;  // needed only where there are several
};

struct GlslOptions {
  u32 version = 450;
  bool es = false;
  bool compatibility = false;
  bool for_vulkan = false;
  bool keeps_interface_names = false;
  bool states_version = true;  // without, the text suits both ES 100 and GLSL 110
  bool has_highp = true;
  std::vector<std::string> directives;
  // They stand in place of those that the module's interface would get.
  std::optional<std::string> declarations;
  std::vector<std::string> declared_names;
};

std::string write_glsl(const Module& module, const GlslOptions& options);
// `version` is ten times the language's, or 0 for the usual one.
std::string write_msl(const Module& module, u32 version);
std::string write_hlsl(const Module& module, u32 version);

// JSON.
std::string reflect(const Module& module);

}  // namespace shale::cross
