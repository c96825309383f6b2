#pragma once

#include <string>
#include <unordered_map>

#include "base/limits.h"
#include "front/common/pp/token.h"

// What the lexer found in files that many compiles include. Its answers depend on nothing but the
// place where it starts, so they hold whatever the macros are.
namespace shale::pp {

struct KeptFile {
  Tokens tokens;  // with offsets for locations, and the names of their KeptFiles
  // By offset, and whether a line starts there: the tokens up to a directive's `#` or the end.
  FlatMap<std::pair<u32, u32>> runs;
  FlatMap<u32> skips;  // by offset and dialect: just after the `#` that ends the branch
};

// For one thread, and for as long as no file changes.
struct KeptFiles {
  // Null the first time, since most files are met once.
  KeptFile* find(const std::string& path) {
    const auto [entry, is_new] = files.try_emplace(path);
    return is_new ? nullptr : &entry->second;
  }

  std::unordered_map<std::string, KeptFile> files;
  Interner names;
};

// Goes between the kept names and those of one compile.
class KeptNames {
 public:
  static constexpr Name kUnmet{~u32{0}};

  KeptNames(KeptFiles& files, Interner& own)
      : kept_(files.names), own_(own), known_(kept_.size(), kUnmet) {}

  Name translate(Name kept) {
    Name& own = known_[raw(kept)];
    return own != kUnmet ? own : own = own_.intern_from(kept_, kept);
  }
  // By kept name: what `translate` has given, or kUnmet.
  const Name* translated() const { return known_.data(); }

  // `tokens` are from an inclusion of `file` at `start`. False if there are too many.
  bool add(KeptFile& file, u64 key, std::span<const Token> tokens, Loc start) {
    if (kept_.size() + file.tokens.size() + tokens.size() >= limits::kTokens) return false;
    const u32 first = file.tokens.size();
    for (const Token& token : tokens)
      file.tokens.push_back({token.kind, Loc{raw(token.loc) - raw(start)}, token.after_space,
                             kept_.intern_copy(own_.text(token.name))});
    file.runs[key] = {first, file.tokens.size()};
    known_.resize(kept_.size(), kUnmet);
    return true;
  }

 private:
  Interner &kept_, &own_;
  std::vector<Name> known_;  // by kept name
};

}  // namespace shale::pp
