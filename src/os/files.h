#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/integers.h"

// The system's file calls. A function that returns an int returns 0 or an errno value. The path "-"
// is standard input for reading and standard output for writing.
namespace shale::os {

struct FileBytes {
  std::string bytes;
  std::string identity;  // the same for every path to one file
  int error = 0;
};

// Reads a whole file, and leaves `spare_bytes` of capacity after it. A file of more than
// `most_bytes` gives EFBIG.
FileBytes read_whole_file(const std::string& path, size_t most_bytes, size_t spare_bytes);
// Creates or truncates the file. A failure can leave a part of the bytes in it.
int write_whole_file(const std::string& path, std::string_view bytes);
// Renames `from` over `to` in one step.
int replace_file(const std::string& from, const std::string& to);
void remove_file(const std::string& path);
// Sets the file's modification time to now.
void touch(const std::string& path);

bool exists(const std::string& path);
// Whether the path is a link, a folder or a device such as /dev/null.
bool is_special(const std::string& path);
// The identity that reading the file would give; empty unless the path leads to a regular file.
std::string identity_of_regular_file(const std::string& path);

struct FileStatus {
  u64 size = 0;
  u64 bytes_on_disk = 0;
  u64 modified = 0;  // in nanoseconds since 1970
};
std::optional<FileStatus> status_of(const std::string& path);

bool is_standard_error_a_terminal();
// Redirects standard input to a temporary file that holds `bytes`, so that a program started by
// `replace_process` can read them.
bool refill_standard_input(std::string_view bytes);

}  // namespace shale::os
