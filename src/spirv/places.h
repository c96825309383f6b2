#pragma once

#include <vector>

#include "source/source_manager.h"
#include "spirv/binary.h"

namespace shale::spirv {

// Where each instruction stands in assembly text, and what the text calls its result.
struct Listing {
  struct Line {
    u32 offset;
    std::string_view result;  // with its `%`; may be empty
  };
  std::vector<Line> lines;
};

Listing scan_assembly(std::string_view text);

// Moves each instruction that has a source line, from OpLine or from debug instructions, to there.
// The source text that the module holds is added to `sources`.
void apply_source_lines(const Binary& binary, SourceManager& sources, std::span<Loc> locations);

}  // namespace shale::spirv
