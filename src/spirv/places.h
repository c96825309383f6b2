// Finds where the instructions of a SPIR-V input are, in its assembly text or in the original
// source, so that messages can point at them.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "source/source_manager.h"
#include "spirv/binary.h"

namespace shale::spirv {

// For each instruction in assembly text, its byte offset and the name of its result.
struct Listing {
  struct Line {
    u32 offset;
    std::string_view result;  // with its `%`; may be empty
  };
  std::vector<Line> lines;
};

Listing scan_assembly(std::string_view text);

// Sets `locations[i]` for each instruction i that an OpLine or a DebugLine covers. The source text
// that the module embeds is added to `sources`.
void apply_source_lines(const Binary& binary, SourceManager& sources, std::span<Loc> locations);

}  // namespace shale::spirv
