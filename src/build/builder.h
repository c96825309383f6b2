#pragma once

#include "build/cache.h"
#include "build/plan.h"
#include "front/common/pp/kept_files.h"
#include "options/invocation.h"

namespace shale::build {

using options::Invocation;

// What became of one permutation. The names are of files in the output folder.
struct Built {
  enum class State : u8 { Left, Failed, Compiled, Shared, Cached };
  bool is_there() const { return state > State::Failed; }

  Digest output, reflection;
  float seconds = 0;
  State state = State::Left;
  u8 ending = 0;  // among kEndings; 0 if the job names its own output
};

constexpr std::string_view kEndings[] = {"",      ".spv",   ".spvasm", ".glsl",
                                         ".glsl", ".metal", ".hlsl"};
constexpr std::string_view kReflectionEnding = ".json";

// One message, and the permutations that gave it.
struct Complaint {
  u64 count = 0, first = 0;
  std::vector<std::string> common_defines;
};

// Leaves a file that has these bytes as it is. Throws UsageError.
void update_file(const std::string& path, std::string_view bytes);

class Builder {
 public:
  Builder(const Plan& plan, Files& files, Cache& cache)
      : plan_(plan), files_(files), cache_(cache) {}

  // Any thread may call it.
  Built build(u64 number, pp::KeptFiles& kept);
  // A file that a job names as its output may be a source of a later job. So the jobs that would
  // replace a file wait until all have run, and these are their numbers. They are to be built
  // again, which the cache makes quick.
  std::vector<u64> end_first_pass(std::span<const Built> table);

  std::map<std::string, Complaint> complaints;
  std::atomic<int> status = options::kSuccess;

 private:
  bool make(const Invocation& invocation, const std::vector<std::string>& arguments, bool reflects,
            Record& record, Built& built);
  bool compile(const Invocation& invocation, const std::string& settings, bool reflects,
               Record& record, Built& built);
  void deliver(const Invocation& invocation, const Record& record, u64 number, Built& built);
  void deliver_named(const Invocation& invocation, const Record& record, u64 number);
  void claim_output(const std::string& path);
  std::string response_files_key(const std::vector<std::string>& arguments);
  void complain(const std::string& message, u64 number, std::vector<std::string> defines);

  const Plan& plan_;
  Files& files_;
  Cache& cache_;
  std::mutex mutex_;
  std::map<Digest, Digest> outputs_by_tokens_;
  std::set<Digest> named_outputs_;                      // of their canonical paths
  std::vector<std::pair<std::string, u64>> delivered_;  // in the first pass, with their jobs
  std::vector<u64> waiting_;
  bool is_first_pass_ = true;
};

}  // namespace shale::build
