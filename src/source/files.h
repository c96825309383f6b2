#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/integers.h"

// Reading inputs and writing outputs, with the guards that every command needs.
namespace shale {

struct FileContents {
  // The copy has spare capacity, so that a SourceManager can pad it without reallocating.
  FileContents copy() const;

  std::string bytes;
  std::string identity;  // equal for every path to the same file
  int error = 0;         // an errno value
  // A FileReader that caches included files sets this instead of `bytes`. It must come from
  // `store_text` of a SourceManager that outlives the compile.
  std::string_view stored{};
};

using FileReader = std::function<FileContents(const std::string& path)>;

// Reads a file, or standard input for "-", and adds it to the input log.
FileContents read_file(const std::string& path);
// Reads a file that the command is going to replace, and so does not log it as an input.
FileContents read_old_output(const std::string& path);

// Replaces the file atomically, so a failure leaves the old contents intact. "-" is standard
// output. Returns 0 or an errno value.
int write_file(const std::string& path, std::string_view bytes);

// The text of an errno value, for a message.
std::string describe_file_error(int error);

// Why these bytes cannot be shader source, or nullptr.
const char* why_not_source_text(std::string_view bytes);

}  // namespace shale
