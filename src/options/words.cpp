#include "options/words.h"

#include <algorithm>
#include <utility>

#include "base/limits.h"
#include "base/text.h"
#include "options/usage_error.h"
#include "source/files.h"
#include "source/source_manager.h"

namespace shale::options {
namespace {

std::string read_flag_file(const std::string& path) {
  return checked_text(read_file(path), formatted("the flags in '{}'", path));
}

void expand_response_file(std::string_view word, u32 depth, std::vector<std::string>& words) {
  if (!word.starts_with('@')) return void(words.emplace_back(word));
  const std::string path(word.substr(1));
  if (depth == limits::kResponseFileDepth)
    throw UsageError{formatted("the response file '{}' names itself", path)};
  for (const std::string& inner : split_words(read_flag_file(path), Quoting::ResponseFile, path))
    expand_response_file(inner, depth + 1, words);
}

}  // namespace

std::string checked_text(FileContents file, std::string_view what) {
  const char* why = file.error != 0 ? nullptr : why_not_source_text(file.bytes);
  if (file.error != 0 || why != nullptr)
    throw UsageError{formatted("cannot read {}: {}", what,
                               why != nullptr ? why : describe_file_error(file.error))};
  return std::string(SourceManager().store_text(std::move(file.bytes)));
}

std::vector<std::string> split_words(std::string_view text, Quoting quoting,
                                     std::string_view path) {
  std::vector<std::string> words;
  bool in_word = false;
  char open_quote = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (open_quote == 0 && (c == ' ' || c == '\t' || c == '\n')) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    const bool can_open =
        quoting != Quoting::None &&
        (c == '"' || (c == '\'' && (quoting == Quoting::JobList || words.back().empty())));
    if (c == '\\' && quoting == Quoting::ResponseFile && text.substr(i + 1).starts_with('"')) {
      words.back() += text[++i];
    } else if (open_quote == 0 ? can_open : c == open_quote) {
      open_quote = open_quote == 0 ? c : '\0';
    } else {
      words.back() += c;
    }
  }
  if (open_quote != 0)
    throw UsageError{path.empty() ? formatted("a quote is never closed in: {}", text)
                                  : formatted("a quote is not closed in '{}'", path)};
  return words;
}

std::vector<std::string> expand_response_files(std::span<const std::string_view> arguments) {
  std::vector<std::string> words;
  words.reserve(arguments.size());
  for (const std::string_view argument : arguments) expand_response_file(argument, 0, words);
  return words;
}

std::vector<std::string> read_pass_file(const std::string& path) {
  const std::string text = read_flag_file(path);
  std::string without_comments;
  for (size_t at = 0; at < text.size();) {
    const size_t size = std::min(text.find('\n', at), text.size()) + 1 - at;
    if (text[at] != '#') without_comments.append(text, at, size);
    at += size;
  }
  return split_words(without_comments, Quoting::None);
}

}  // namespace shale::options
