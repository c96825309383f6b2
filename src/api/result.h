// A call of the C interface, and the object behind the `shale_result` that it returns.
#pragma once

#include <deque>
#include <memory>
#include <string>
#include <vector>

#pragma GCC visibility push(default)
#include "shale/reflection.h"
#include "shale/shale.h"
#pragma GCC visibility pop

#include "api/compile.h"
#include "options/command.h"

// Owns all the memory that the accessors of shale.h return pointers to.
struct shale_result {
  shale::api::Outcome outcome;
  std::vector<shale_diagnostic> diagnostics;
  std::deque<std::string> ids;  // of the diagnostics, each with a zero byte after it
  std::deque<shale_fix> fixes;
  std::shared_ptr<const shale_reflection> reflection;
};

namespace shale::api {

// The arguments of shale_compile(), which have not been checked.
struct Call {
  options::Command command;  // gives the defaults, unless the flags are glslc's or DXC's
  const char* path;
  const void* source;
  size_t size;
  const char* const* flags;
  size_t flag_count;
  shale_include_fn include;
  void* user;
  bool reflects = false;  // also return the reflection of the SPIR-V
};

// Gives null only if memory runs out.
shale_result* answer(const Call& call);

}  // namespace shale::api
