#include "options/flag_reader.h"

namespace shale::cli {

std::vector<std::string> split_words(const std::string& line) {
  std::vector<std::string> words;
  bool in_word = false;
  for (size_t at = 0; at < line.size();) {
    const char first = line[at];
    const bool parts = first == ' ' || first == '\t', is_quoted = first == '"' || first == '\'';
    if (!parts && !in_word) words.emplace_back();
    in_word = !parts;
    if (parts || is_quoted) ++at;
    if (parts) continue;
    const size_t end = is_quoted ? line.find(first, at) : line.find_first_of(" \t\"'", at);
    if (is_quoted && end == std::string::npos)
      throw UsageError{"a quote is never closed in: " + line};
    words.back().append(line, at, end - at);
    at = is_quoted ? end + 1 : end;
  }
  return words;
}

bool FlagReader::read_value(std::string_view name, bool glued) {
  std::string_view rest = word.substr(name.size());
  if (!glued && rest.starts_with('=')) {
    value = rest.substr(1);
  } else if (glued || rest.empty() || rest.starts_with(' ')) {
    rest.remove_prefix(std::min(rest.find_first_not_of(' '), rest.size()));
    value = rest.empty() ? take(name) : rest;
  } else {
    return false;
  }
  if (value.empty()) throw UsageError{formatted("{} needs a value", name)};
  flag = name;
  return true;
}

}  // namespace shale::cli
