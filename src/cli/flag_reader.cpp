#include "cli/flag_reader.h"

namespace shale::cli {

std::vector<std::string> split_words(const std::string& line) {
  std::vector<std::string> words;
  char quote = 0;
  bool in_word = false;
  for (const char c : line) {
    const bool parts = quote == 0 && (c == ' ' || c == '\t');
    if (!parts && !in_word) words.emplace_back();
    in_word = !parts;
    if (c == quote || (quote == 0 && (c == '"' || c == '\''))) {
      quote = quote == 0 ? c : '\0';
    } else if (!parts) {
      words.back() += c;
    }
  }
  if (quote != 0) throw UsageError{"a quote is never closed in: " + line};
  return words;
}

}  // namespace shale::cli
