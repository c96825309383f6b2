// Encodes an IR module as SPIR-V.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "ir/module.h"
#include "spirv/written_ids.h"
#include "write/spirv/write_error.h"

namespace shale::spirv {

// All that the writer needs to know about the target and the request.
struct WriteOptions {
  u32 spirv_minor = 0;  // writes SPIR-V 1.x
  bool names = false;   // writes OpName and OpSource
  // If set, the module gets the source text and an OpLine for each source line.
  const SourceManager* debug_sources = nullptr;
  spv::SourceLanguage language = spv::SourceLanguage::GLSL;
  u32 language_version = 0;
  // Called for each extension that the module needs. It returns the name to write, or throws.
  std::function<std::string_view(std::string_view)> name_extension = {};
  // SPIRV-Cross will read the module, so the writer avoids two encodings that it mishandles: a loop
  // body that is its own continue target, and OpCopyLogical of buffer references.
  bool for_source = false;
  WrittenIds* ids = nullptr;  // if set, receives the ids of types and globals
};

// Writes the functions that the entry points reach, everything that those functions use, and the
// declarations that have `keep` set. opt::legalize_exits must have run. Throws WriteError.
std::vector<u32> write_module(ir::Module& module, const WriteOptions& options);

}  // namespace shale::spirv
