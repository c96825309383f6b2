// Turns text into arguments: the lines of a job list, DXC's response files and spirv-opt's files
// of flags. Each function throws UsageError.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/integers.h"
#include "source/files.h"

namespace shale::options {

// Gives a file's text with LF line ends and without a byte-order mark. If the file could not be
// read or is not text, the message calls it `what`.
std::string checked_text(FileContents file, std::string_view what);

enum class Quoting : u8 {
  None,
  // Single and double quotes group anywhere in a word. A backslash is an ordinary character.
  JobList,
  // As in DXC: \" is a literal quote, and a single quote groups only at the start of a word. Any
  // other backslash is part of a Windows path.
  ResponseFile,
};

// Splits `text` at white space. If a quote is not closed, the message names `path`, or else shows
// the text.
std::vector<std::string> split_words(std::string_view text, Quoting quoting = Quoting::JobList,
                                     std::string_view path = {});

// Replaces each `@FILE` by the words in that file.
std::vector<std::string> expand_response_files(std::span<const std::string_view> arguments);

// Gives the words of a file for spirv-opt's -Oconfig, where a line that starts with # is a comment.
std::vector<std::string> read_pass_file(const std::string& path);

}  // namespace shale::options
