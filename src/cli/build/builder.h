#pragma once

#include "cli/arguments.h"
#include "cli/build/cache.h"
#include "cli/build/plan.h"
#include "front/pp/kept_files.h"

namespace shale::cli::build {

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

  std::map<std::string, Complaint> complaints;
  std::atomic<int> status = kSuccess;

 private:
  bool make(const Request& request, const std::vector<std::string>& arguments, bool reflects,
            Record& record, Built& built);
  bool compile(const Request& request, const std::string& settings, bool reflects, Record& record,
               Built& built);
  void deliver(const Request& request, const Record& record, Built& built);
  void complain(const std::string& message, u64 number, std::vector<std::string> defines);

  const Plan& plan_;
  Files& files_;
  Cache& cache_;
  std::mutex mutex_;
  std::map<Digest, Digest> outputs_by_tokens_;
  std::set<Digest> named_outputs_;
};

}  // namespace shale::cli::build
