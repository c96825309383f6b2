#pragma once

#include "cli/commands.h"

// What the libraries share: a compile in memory, from flags, that throws nothing but bad_alloc.
namespace shale::api {

struct Call {
  cli::Invocation invocation;  // with the defaults
  std::string path;
  std::string_view source;
  std::vector<std::string> flags;
  // Has the last word on the options. It may throw cli::UsageError.
  std::function<void(driver::Request&)> adjust;
};

struct Outcome : driver::Result {
  // Words or text.
  std::string_view output() const;

  std::string messages;
  bool is_misuse = false;
};

Outcome perform(const Call& call);
Outcome failure(const std::string& path, const std::string& message);

// Each library has its own, with or without the bridges. Throws cli::UsageError.
driver::Result compile_linked(const cli::Invocation& invocation, const std::string& path,
                              FileContents source, const driver::Request& options);

}  // namespace shale::api
