#pragma once

#include <deque>
#include <string>
#include <unordered_map>

#include "front/common/pp/lexer_cache.h"
#include "front/common/pp/preprocess.h"

namespace shale::pp {

// A file that has been read. Every path that leads to the file shares this record.
struct StoredFile {
  std::string_view text;
  CachedFile* cached = nullptr;
  bool once = false;        // the file has `#pragma once`
  Name guard = Name::None;  // the include guard: while it is defined, the file is skipped
};

struct FoundFile {
  std::string path;
  StoredFile* file = nullptr;
};

// Searches for included files, and reads each of them once.
class IncludeFinder {
 public:
  IncludeFinder(const Environment& environment, const Options& options,
                std::vector<std::string>& included_paths)
      : environment_(environment), options_(options), included_paths_(included_paths) {}

  StoredFile* store(const std::string& path, FileContents contents, Loc loc);
  // `header` includes its quotes or angle brackets, and `includers` are the paths of the open
  // files, innermost last. If nothing is found, the result's `file` is null and its `path` holds
  // the end of the error message.
  FoundFile find(std::string_view header, std::span<const std::string_view> includers, Loc loc);

 private:
  FoundFile supplied(const std::string& name, Loc loc, std::string_view cause);
  FoundFile resolve(const IncludeRequest& request, Loc loc);
  StoredFile* open(const std::string& path, Loc loc);

  const Environment& environment_;
  const Options& options_;
  std::vector<std::string>& included_paths_;
  std::unordered_map<std::string, StoredFile> by_identity_;
  std::unordered_map<std::string, StoredFile*> by_path_;  // null for a path with no file
};

}  // namespace shale::pp
