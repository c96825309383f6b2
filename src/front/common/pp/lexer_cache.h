#pragma once

#include <string>
#include <unordered_map>

#include "base/limits.h"
#include "front/common/pp/token.h"

// A cache of the lexer's work on files that many compiles include. The lexer's output depends only
// on the offset where it starts, so the cache is valid whatever macros are defined.
namespace shale::pp {

struct CachedFile {
  Tokens tokens;  // each `loc` is an offset in the file, and each `name` is in LexerCache::names
  // A "run" is the range of `tokens` from an offset up to the next directive's `#` or the end of
  // the file. The key is the offset, and whether a line starts there.
  FlatMap<std::pair<u32, u32>> runs;
  // Maps the offset of a skipped branch, and `hashes_may_repeat`, to the offset just after the `#`
  // that ends the branch.
  FlatMap<u32> skips;
};

// The cache of one thread. It is valid only while no file changes.
struct LexerCache {
  // Returns null the first time it sees a path: a file that is included once is not worth caching.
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
  // The translations so far, indexed by the cache's names. A name that `translate` has not seen yet
  // has kUntranslated.
  const Name* translated() const { return known_.data(); }

  // Caches a run of tokens. `start` is the location at which this inclusion of `file` begins.
  // Returns false if the cache is full.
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
