#include "front/common/pp/includes.h"

#include <algorithm>
#include <cerrno>

#include "os/paths.h"

namespace shale::pp {
namespace {

// Clang treats a backslash as a line continuation even if blanks follow it. This returns the text
// without such blanks, or nullopt if it has none.
std::optional<std::string> without_blanks_in_splices(std::string_view text) {
  std::string joined;
  size_t copied = 0;
  for (size_t at = text.find('\\'); at != std::string_view::npos; at = text.find('\\', at + 1)) {
    const size_t end = text.find_first_not_of(" \t", at + 1);
    if (end == at + 1 || end == std::string_view::npos || text[end] != '\n') continue;
    joined += text.substr(copied, at + 1 - copied);
    copied = end;
  }
  return copied == 0 ? std::nullopt : std::optional(joined.append(text.substr(copied)));
}

}  // namespace

StoredFile* IncludeFinder::store(const std::string& path, FileContents contents, Loc loc) {
  if (const char* reason = why_not_source_text(contents.bytes))
    environment_.diagnostics.fatal({loc, DiagnosticId::MissingInclude}, "cannot read '{}': {}",
                                   path, reason);
  const auto [entry, is_new] =
      by_identity_.try_emplace(contents.identity.empty() ? path : contents.identity);
  if (!is_new) return &entry->second;
  if (contents.stored.empty())
    contents.stored = environment_.sources.store_text(std::move(contents.bytes));
  entry->second.text = contents.stored;
  if (std::optional<std::string> joined = environment_.dialect.follows_clang()
                                              ? without_blanks_in_splices(contents.stored)
                                              : std::nullopt) {
    entry->second.text = environment_.sources.store_text(std::move(*joined));
  } else if (options_.cache != nullptr && !contents.identity.empty()) {
    entry->second.cached = options_.cache->find(path);
  }
  return &entry->second;
}

StoredFile* IncludeFinder::open(const std::string& path, Loc loc) {
  const auto [entry, is_new] = by_path_.try_emplace(path);
  if (!is_new) return entry->second;
  FileContents contents = options_.read(path == "-" ? "./-" : path);
  if (contents.error == ENOENT || contents.error == ENOTDIR) return nullptr;
  if (contents.error != 0)
    environment_.diagnostics.fatal({loc, DiagnosticId::MissingInclude}, "cannot read '{}': {}",
                                   path, describe_file_error(contents.error));
  included_paths_.push_back(path);
  return entry->second = store(path, std::move(contents), loc);
}

FoundFile IncludeFinder::find(std::string_view header, std::span<const std::string_view> includers,
                              Loc loc) {
  std::string name(header.substr(1, header.size() - 2));
  if (name.empty())
    environment_.diagnostics.fatal({loc, DiagnosticId::Preprocessor},
                                   "the name of the included file is empty");

  if (options_.resolve)
    return resolve({name, std::string(includers.back()), header.starts_with('<'), includers.size()},
                   loc);
  std::replace(name.begin(), name.end(), '\\', '/');

  std::vector<std::string_view> folders;
  if (os::is_absolute(name)) {
    folders.emplace_back();
  } else {
    // DXC, like MSVC, searches the folder of every open file, and not only that of the includer.
    const size_t beside = !header.starts_with('"')               ? 0
                          : environment_.dialect.follows_clang() ? includers.size()
                                                                 : 1;
    for (size_t i = 0; i < beside; ++i) {
      const std::string_view folder = os::folder_of(includers[includers.size() - 1 - i]);
      if (std::ranges::count(folders, folder) == 0) folders.push_back(folder);
    }
    folders.insert(folders.end(), options_.include_directories.begin(),
                   options_.include_directories.end());
  }
  std::string searched;
  for (const std::string_view folder : folders) {
    std::string path = std::string(folder) + (os::file_name_of(folder).empty() ? "" : "/") + name;
    if (StoredFile* file = open(path, loc)) return {std::move(path), file};
    searched.append(searched.empty() ? "; tried '" : ", '").append(path) += '\'';
  }
  return supplied(name, loc,
                  searched.empty()
                      ? formatted("; no {} folder was given",
                                  environment_.diagnostics.flag_for(Setting::IncludeFolder))
                      : searched);
}

FoundFile IncludeFinder::resolve(const IncludeRequest& request, Loc loc) {
  Included found = options_.resolve(request);
  if (found.path.empty())
    return supplied(request.name, loc, found.text.empty() ? "" : ": " + found.text);
  if (by_path_.try_emplace(found.path).second) included_paths_.push_back(found.path);
  return {found.path, store(found.path, {std::move(found.text), {}, 0}, loc)};
}

// Falls back on a header that comes with the compiler. `cause` says why no file was found.
FoundFile IncludeFinder::supplied(const std::string& name, Loc loc, std::string_view cause) {
  const std::optional<std::string_view> text = environment_.dialect.supplied_header(name);
  if (!text) return {formatted("'{}'{}", name, cause), nullptr};
  return {name, store('<' + name + '>', {std::string(*text), {}, 0}, loc)};
}

}  // namespace shale::pp
