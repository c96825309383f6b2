#pragma once

#include <span>
#include <string>
#include <vector>

namespace shale::cli {

// Its text, with plain line ends and no byte-order mark. Throws UsageError.
std::string read_flag_file(const std::string& path);

// Replaces each `@FILE` by the words in that file. Throws UsageError.
std::vector<std::string> expand_response_files(std::span<const std::string_view> arguments);

}  // namespace shale::cli
