#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <vector>

#include "build/digest.h"
#include "source/files.h"
#include "source/source_manager.h"

namespace shale::build {

// Each file as one build sees it, read once. Any thread may ask.
class Files {
 public:
  struct File {
    // As `state`, but the same for any line ends, which can differ between machines.
    std::string version() const { return text.empty() ? state : Digest::of(text).text(); }

    FileContents contents;
    std::string state;      // tells apart its contents, or why it cannot be read
    std::string_view text;  // as the lexer needs it, if it is source
  };

  const File& operator[](const std::string& path);
  // By path, for every file that was asked for, also those that are missing.
  std::map<std::string, std::string> versions() const;
  // Reads them all again.
  bool have_changed() const;

 private:
  std::mutex mutex_;
  std::unordered_map<std::string, File> files_;
  SourceManager texts_;
};

// What a compile gave.
struct Record {
  std::vector<std::string>
      paths;  // all that it tried to read; a file that appears can hide another
  std::vector<std::string> included_paths;
  std::string messages;
  std::string output;
  Digest digest;  // of the output
};

// So that memory does not grow with the permutations. Those that are alike are mostly near.
constexpr size_t kMostRemembered = 16'384;

// A folder that processes can share, of one file an entry. Each has its digest in it, so one that
// is damaged or half written is a miss. Of entries with equal outputs, the first holds the bytes.
class Cache {
 public:
  Cache(std::string folder, Files& files);

  std::optional<Record> find(const std::string& key);
  void add(const std::string& key, const Record& record);
  // Among those that this build has found or added.
  std::optional<std::string> find_output(const Digest& digest);
  // Removes what was used longest ago.
  void trim(u64 most_bytes) const;

 private:
  std::string name_of(const std::string& key) const;
  std::string path_of(const std::string& name) const;
  std::optional<std::string> output_in(const std::string& holder, std::string_view digest) const;
  // `name`, unless an entry is known to hold this output.
  std::string choose_holder(const Digest& output, const std::string& name);

  std::string folder_, compiler_;
  Files& files_;
  std::mutex mutex_;
  std::map<Digest, std::string> holders_;
  bool is_new_ = false;              // this build made the folder
  std::atomic<u64> most_added_ = 0;  // bytes on the disk
};

}  // namespace shale::build
