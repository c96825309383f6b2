#pragma once

#include <string>
#include <unordered_map>

#include "base/limits.h"
#include "front/common/pp/token.h"

// A cache of the lexer's work on files that many compiles include. The lexer's output depends only
// on the offset where it starts, so the cache is valid whatever macros are defined.
namespace shale::pp {

struct CachedFile {
  Tokens tokens;  // a location is an offset in the file, and a name belongs to LexerCache::names
  // Maps an offset, and whether a line starts there, to the range of `tokens` from there up to the
  // next directive's `#` or the end of the file.
  FlatMap<std::pair<u32, u32>> runs;
  // Maps the offset of a skipped branch, and the dialect, to just after the `#` that ends the
  // branch.
  FlatMap<u32> skips;
};

// The cache of one thread. It is valid only while no file changes.
struct LexerCache {
  // Returns null the first time, since most files are included once and not worth caching.
  CachedFile* find(const std::string& path) {
    const auto [entry, is_new] = files.try_emplace(path);
    return is_new ? nullptr : &entry->second;
  }

  std::unordered_map<std::string, CachedFile> files;
  Interner names;
};

// Translates between the cache's names and those of one compile.
class CachedNames {
 public:
  static constexpr Name kUntranslated{~u32{0}};

  CachedNames(LexerCache& files, Interner& own)
      : cached_(files.names), own_(own), known_(cached_.size(), kUntranslated) {}

  Name translate(Name cached) {
    Name& own = known_[raw(cached)];
    return own != kUntranslated ? own : own = own_.intern_from(cached_, cached);
  }
  // For each of the cache's names, what `translate` has returned, or kUntranslated if it was not
  // asked.
  const Name* translated() const { return known_.data(); }

  // Caches a run of tokens from the inclusion of `file` at `start`. Returns false if the cache is
  // full.
  bool add(CachedFile& file, u64 key, std::span<const Token> tokens, Loc start) {
    if (cached_.size() + file.tokens.size() + tokens.size() >= limits::kTokens) return false;
    const u32 first = file.tokens.size();
    for (const Token& token : tokens)
      file.tokens.push_back({token.kind, Loc{raw(token.loc) - raw(start)}, token.after_space,
                             cached_.intern_copy(own_.text(token.name))});
    file.runs[key] = {first, file.tokens.size()};
    known_.resize(cached_.size(), kUntranslated);
    return true;
  }

 private:
  Interner &cached_, &own_;
  std::vector<Name> known_;  // indexed by the cache's names
};

}  // namespace shale::pp
