#include "source/source_manager.h"

#include <algorithm>
#include <cstring>

namespace shale {
namespace {

// GLSL ends a line with CR, LF or both.
void normalize_line_ends(std::string& text) {
  size_t from = text.find('\r');
  if (from == std::string::npos) return;
  size_t to = from;
  while (from < text.size()) {
    if (text[++from] != '\n') text[to++] = '\n';
    const size_t next = std::min(text.find('\r', from), text.size());
    std::memmove(&text[to], &text[from], next - from);
    to += next - from;
    from = next;
  }
  text.resize(to);
}

// The first of the sorted items that starts after `loc`.
template <class Items, class StartOf>
auto first_after(const Items& items, Loc loc, StartOf start_of) {
  return std::partition_point(items.begin(), items.end(),
                              [&](const auto& item) { return start_of(item) <= loc; });
}

}  // namespace

std::string_view SourceManager::store_text(std::string bytes) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  normalize_line_ends(bytes);
  const size_t size = bytes.size();
  bytes.append(kTextPadding, '\0');
  std::string_view text(texts_.emplace_back(std::move(bytes)).data(), size);
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  return text;
}

const SourceFile& SourceManager::add_file(std::string path, std::string_view stored_text,
                                          Loc included_at) {
  Entry& entry = files_.emplace_back();
  entry.file = {std::move(path), stored_text, Loc{next_file_loc_}, included_at};
  next_file_loc_ += size32(stored_text) + 1;
  return entry.file;
}

void SourceManager::add_line_directive(Loc loc, u32 line, std::string_view path) {
  if (path.empty()) {
    path = position(loc).path;
  } else {
    path = texts_.emplace_back(path);
  }
  files_[index_of(loc)].directives.push_back({loc, line, path});
}

const MacroExpansion& SourceManager::expansion_of(Loc macro_loc) const {
  return first_after(expansions_, macro_loc, [](const auto& item) { return item.start; })[-1];
}

Loc SourceManager::file_loc(Loc loc) const {
  while (in_macro(loc)) loc = expansion_of(loc).use;
  return loc;
}

size_t SourceManager::index_of(Loc file_loc) const {
  const auto after =
      first_after(files_, file_loc, [](const Entry& entry) { return entry.file.start; });
  return static_cast<size_t>(after - files_.begin()) - 1;
}

u32 SourceManager::line_index(const Entry& entry, Loc loc) {
  std::vector<u32>& starts = entry.line_starts;
  std::call_once(entry.line_starts_made, [&] {
    starts.push_back(0);
    const std::string_view text = entry.file.text;
    for (size_t at = text.find('\n'); at != std::string_view::npos; at = text.find('\n', at + 1)) {
      starts.push_back(static_cast<u32>(at + 1));
    }
  });
  const auto after =
      std::upper_bound(starts.begin(), starts.end(), raw(loc) - raw(entry.file.start));
  return static_cast<u32>(after - starts.begin()) - 1;
}

Position SourceManager::position(Loc loc) const {
  loc = file_loc(loc);
  if (loc == Loc::None) return {};
  const Entry& entry = entry_of(loc);
  const u32 line = line_index(entry, loc);
  const u32 column = raw(loc) - raw(entry.file.start) - entry.line_starts[line] + 1;
  const auto after =
      first_after(entry.directives, loc, [](const auto& item) { return item.start; });
  if (after == entry.directives.begin()) return {entry.file.path, line + 1, column};
  const LineDirective& directive = after[-1];
  return {directive.path, directive.line + line - line_index(entry, directive.start), column};
}

std::string_view SourceManager::line_text(Loc file_loc) const {
  const Entry& entry = entry_of(file_loc);
  const u32 line = line_index(entry, file_loc);
  const std::string_view rest = entry.file.text.substr(entry.line_starts[line]);
  return rest.substr(0, rest.find('\n'));
}

}  // namespace shale
