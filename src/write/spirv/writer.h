#pragma once

#include <functional>
#include <vector>

#include "ir/module.h"
#include "write/spirv/write_error.h"

namespace shale::spirv {

struct WriteOptions {
  bool names = false;
  const SourceManager* debug_sources = nullptr;  // gives source text and lines
  spv::SourceLanguage language = spv::SourceLanguage::GLSL;
  u32 language_version = 0;
  // Gives the name to write for an extension, or throws.
  std::function<std::string_view(std::string_view)> name_extension = {};
};

// The module's exits must be legal (opt::legalize_exits). Writes what the entry points use and
// the declarations marked to be kept. Throws WriteError.
std::vector<u32> write_module(ir::Module& module, const WriteOptions& options);

}  // namespace shale::spirv
