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

// It owns all that the accessors point to.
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
  options::Command command;  // whose flags and defaults apply, unless the flags are a peer's
  const char* path;
  const void* source;
  size_t size;
  const char* const* flags;
  size_t flag_count;
  shale_include_fn include;
  void* user;
  bool reflects = false;  // the SPIR-V is to come with its reflection
};

// Gives null only if memory runs out.
shale_result* answer(const Call& call);

}  // namespace shale::api
