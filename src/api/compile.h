// The code that libshale and the replacement for libshaderc share. It compiles from memory, and
// turns exceptions into diagnostics.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "driver/compile.h"

namespace shale::api {

struct Outcome : driver::Result {
  // The text if there is any, else the bytes of the module. It is empty after a failure.
  std::string_view output() const;

  std::string messages;    // the diagnostics, as a terminal shows them
  bool is_misuse = false;  // the call was wrong, not the shader
};

// Compiles `source`, and with `validates` checks the module with SPIRV-Tools. Throws UsageError.
driver::Result compile_source(const std::string& path, std::string_view source,
                              const driver::Request& request, bool validates);

// Calls `compile`, and turns what it returns or throws into an outcome. Only std::bad_alloc passes
// through. `path` names the source in the message about an exception.
Outcome outcome_of(const std::string& path, const std::function<driver::Result()>& compile);

// An outcome with one error about the whole of `path`.
Outcome failure(const std::string& path, const std::string& message, DiagnosticId id);

// The part of compile_source() that differs between the libraries. Each links one definition:
// with_bridges.cpp or without_bridges.cpp.
driver::Result compile_in_this_library(const std::string& path, FileContents source,
                                       const driver::Request& request, bool validates);

}  // namespace shale::api
