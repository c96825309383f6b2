#pragma once

#include <string>

// Records the files that a command reads, so that it can refuse to write an output over one of
// them. These functions are thread-safe.
namespace shale::input_log {

// Starts an empty log. The libraries write no files and never call this, so they log nothing.
void start();
void add(const std::string& identity);
// Whether `path` leads to a logged file.
bool has(const std::string& path);

}  // namespace shale::input_log
