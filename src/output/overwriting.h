// Keeps outputs from destroying the user's files, or each other. The checks throw UsageError.
#pragma once

#include <string>

#include "base/integers.h"

namespace shale::output {

enum class OutputKind : u8 {
  Source,      // GLSL, HLSL or MSL
  Module,      // SPIR-V as bytes
  ModuleText,  // SPIR-V as assembly, or as numbers for C
  Other,       // a report, a picture, a job file or a make rule
};

// Refuses a path that leads to a file which this command has read. It also refuses a shader that
// the command has not read, such as the first file of `-o *.frag`, where the flag lacks its value.
void check_replaceable(const std::string& path, OutputKind kind);

// Gives the same text for every spelling of a path, whether or not the file exists.
std::string canonical_path(const std::string& path);

// Refuses two outputs of one command that name the same file.
void check_distinct(const std::string& first, const std::string& second);

}  // namespace shale::output
