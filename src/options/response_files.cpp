#include "options/response_files.h"

#include <utility>

#include "base/limits.h"
#include "options/flag_reader.h"
#include "source/files.h"
#include "source/source_manager.h"

namespace shale::cli {
namespace {

// Quotes group, and a backslash escapes a quote; any other is part of a Windows path.
void split_response_file(std::string_view text, const std::string& path,
                         std::vector<std::string>& words) {
  bool in_word = false;
  char quote = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (quote == 0 && (c == ' ' || c == '\t' || c == '\n')) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (c == '\\' && text.substr(i + 1).starts_with('"')) {
      words.back() += text[++i];
    } else if (c == quote || (quote == 0 && (c == '"' || (c == '\'' && words.back().empty())))) {
      quote = quote == 0 ? c : '\0';
    } else {
      words.back() += c;
    }
  }
  if (quote != 0) throw UsageError{formatted("a quote is not closed in '{}'", path)};
}

void expand_response_file(std::string_view word, u32 depth, std::vector<std::string>& words) {
  if (!word.starts_with('@')) return void(words.emplace_back(word));
  const std::string path(word.substr(1));
  if (depth == limits::kResponseFileDepth)
    throw UsageError{formatted("the response file '{}' names itself", path)};
  std::vector<std::string> inner;
  split_response_file(read_flag_file(path), path, inner);
  for (const std::string& each : inner) expand_response_file(each, depth + 1, words);
}

}  // namespace

std::string read_flag_file(const std::string& path) {
  FileContents file = read_file(path);
  const char* why = file.error != 0 ? nullptr : why_not_source_text(file.bytes);
  if (file.error != 0 || why != nullptr)
    throw UsageError{formatted("cannot read the flags in '{}': {}", path,
                               why != nullptr ? why : describe_file_error(file.error))};
  return std::string(SourceManager().store_text(std::move(file.bytes)));
}

std::vector<std::string> expand_response_files(std::span<const std::string_view> arguments) {
  std::vector<std::string> words;
  for (const std::string_view argument : arguments) expand_response_file(argument, 0, words);
  return words;
}

}  // namespace shale::cli
