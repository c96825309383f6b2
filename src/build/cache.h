// The two caches of a build: the source files in memory, and the results of compiles on disk.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "build/digest.h"
#include "source/files.h"
#include "source/source_manager.h"

namespace shale::build {

// Reads each file once, so that all compiles of a build see the same contents. Any thread may call
// operator[].
class Files {
 public:
  struct File {
    // Like `fingerprint`, but it ignores line ends, which can differ between machines.
    std::string portable_fingerprint() const {
      return text.empty() ? fingerprint : Digest::of(text).text();
    }

    FileContents contents;
    std::string fingerprint;  // a digest of the contents, or the error from reading
    std::string_view text;    // prepared for the lexer; empty if the file is not source
  };

  const File& operator[](const std::string& path);
  // Maps the path of every file that was asked for, even a missing one, to its portable
  // fingerprint.
  std::map<std::string, std::string> portable_fingerprints() const;
  // Reads all the files again, and tells whether any differs.
  bool have_changed() const;

 private:
  std::mutex mutex_;
  std::unordered_map<std::string, File> files_;
  SourceManager texts_;
};

// The result of a compile, as the cache stores it.
struct Record {
  // Every path that the compile tried to open, even if no file was there: a new file at such a path
  // would shadow the one that was included.
  std::vector<std::string> paths;
  std::vector<std::string> included_paths;
  std::string messages;
  std::string output;
  Digest digest;  // of the output
};

// The tables that find equal outputs by their digests are cleared when they reach this size. This
// bounds memory, and loses little, because equal permutations are mostly close to each other.
constexpr size_t kMostRemembered = 16'384;

// A folder with one file for each entry, which several processes can share. An entry has a
// checksum, so one that is damaged or half written is a miss. If entries have equal outputs, only
// the first holds the bytes, and the others name it as their "holder".
class Cache {
 public:
  Cache(std::string folder, Files& files);

  // Gives nothing if there is no entry, or a file that the compile tried has changed.
  std::optional<Record> find(const std::string& key);
  void add(const std::string& key, const Record& record);
  // Finds an output among the entries that this build has found or added.
  std::optional<std::string> find_output(const Digest& digest);
  // If this build added entries, deletes the least recently used ones until the rest fit the limit.
  void trim(u64 most_bytes) const;

 private:
  std::string name_of(const std::string& key) const;
  std::string path_of(const std::string& name) const;
  std::optional<std::string> output_in(const std::string& holder, std::string_view digest) const;
  // Returns the name of the entry that holds this output. If none is known, `name` becomes its
  // holder.
  std::string choose_holder(const Digest& output, const std::string& name);

  std::string folder_, compiler_;
  Files& files_;
  std::mutex mutex_;
  std::map<Digest, std::string> holders_;
  bool is_new_ = false;              // this build made the folder
  std::atomic<u64> most_added_ = 0;  // an upper bound on the disk space that this build added
};

}  // namespace shale::build
