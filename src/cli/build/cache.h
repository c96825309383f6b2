#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <vector>

#include "cli/build/digest.h"
#include "source/files.h"
#include "source/source_manager.h"

namespace shale::cli::build {

// Each file as one build sees it, read once. Any thread may ask.
class Files {
 public:
  struct File {
    FileContents contents;
    std::string state;      // tells apart its contents, or why it cannot be read
    std::string_view text;  // as the lexer needs it, if it is source
  };

  const File& operator[](const std::string& path);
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

// A folder that processes can share. Each file has its digest in it or in its name, so one that is
// damaged or half written is a miss.
class Cache {
 public:
  Cache(std::string folder, Files& files);

  std::optional<Record> find(const std::string& key);
  void add(const std::string& key, const Record& record);
  std::optional<std::string> find_output(const std::string& name) const;
  // Removes what was used longest ago.
  void trim(u64 most_bytes) const;

 private:
  std::string path_of(const std::string& key) const;

  std::string folder_, compiler_;
  Files& files_;
  bool is_new_ = false;              // this build made the folder
  std::atomic<u64> most_added_ = 0;  // bytes on the disk
};

}  // namespace shale::cli::build
