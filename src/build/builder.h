// Builds single permutations: takes each from the cache or compiles it, and writes its output.
//
// A job may name its own output file, and that file may be the source of a job that has not run
// yet. So a build has two passes. The first writes only new files, and defers each job that would
// replace one. The second runs those jobs again, from the cache, once all sources are known.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "build/cache.h"
#include "build/plan.h"
#include "front/common/pp/lexer_cache.h"
#include "options/invocation.h"

namespace shale::build {

using options::Invocation;

// The outcome of one permutation.
struct Built {
  enum class State : u8 {
    NotBuilt,  // excluded, in another shard, or not reached after a failure
    Failed,
    Compiled,
    Shared,  // it has the output of a permutation that preprocessed to the same tokens
    Cached,
  };
  bool has_output() const { return state > State::Failed; }

  Digest output, reflection;  // of the contents, which also name the files in the output folder
  float seconds = 0;
  State state = State::NotBuilt;
  u8 ending = 0;  // an index into kEndings; 0 if the job names its own output
};

// Shard files store indices into this list, so its order must not change.
constexpr std::string_view kEndings[] = {"",      ".spv",   ".spvasm", ".glsl",
                                         ".glsl", ".metal", ".hlsl"};
constexpr std::string_view kReflectionEnding = ".json";

// The permutations that gave the same message.
struct MessageGroup {
  u64 count = 0;
  u64 first = 0;  // the lowest number among them
  std::vector<std::string> common_defines;
};

// Writes the file unless it has these bytes already, so that its time stamp stays. Throws
// UsageError.
void update_file(const std::string& path, std::string_view bytes);

class Builder {
 public:
  Builder(const Plan& plan, Files& files, Cache& cache)
      : plan_(plan), files_(files), cache_(cache) {}

  // Builds the permutation with this number. Any thread may call it, with its own `lexer_cache`.
  Built build(u64 number, pp::LexerCache& lexer_cache);
  // Gives the numbers of the deferred jobs, which the caller must build again.
  std::vector<u64> end_first_pass(std::span<const Built> table);

  std::map<std::string, MessageGroup> message_groups;  // by the text of the message
  std::atomic<int> status = options::kSuccess;         // the highest exit code so far

 private:
  bool find_or_compile(const Invocation& invocation, const std::vector<std::string>& arguments,
                       bool reflects, Record& record, Built& built);
  bool compile(const Invocation& invocation, const std::string& settings, bool reflects,
               Record& record, Built& built);
  void deliver(const Invocation& invocation, const Record& record, u64 number, Built& built);
  void deliver_named(const Invocation& invocation, const Record& record, u64 number);
  void claim_output(const std::string& path);
  std::string response_files_key(const std::vector<std::string>& arguments);
  void add_message(const std::string& message, u64 number, std::vector<std::string> defines);

  const Plan& plan_;
  Files& files_;
  Cache& cache_;
  std::mutex mutex_;
  std::map<Digest, Digest> outputs_by_tokens_;
  std::set<Digest> named_outputs_;                      // digests of their canonical paths
  std::vector<std::pair<std::string, u64>> delivered_;  // the first pass's files, and their jobs
  std::vector<u64> deferred_;
  bool is_first_pass_ = true;
};

}  // namespace shale::build
