#pragma once

#include <string>

// The files that a command has read as input, by their identities, so that none of its outputs can
// replace one. Any thread may call these.
namespace shale::input_log {

// Starts an empty log. Until then nothing is logged, as suits the libraries, which write no files.
void start();
void add(const std::string& identity);
// Whether `path` leads to a logged file.
bool has(const std::string& path);

}  // namespace shale::input_log
