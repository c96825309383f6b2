#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "job/job.h"

// Job files. They are YAML, in the pipeline format of LLVM's offload test suite, with a few more
// keys.
namespace shale::jobs {

constexpr u32 kVersion = 1;

// Thrown for a file that cannot be understood.
struct FileError {
  std::string message;
  u32 line = 0;  // 0 when it is about the whole file
  u32 column = 0;
};

enum class Rule : u8 { Exact, Ulps, Epsilon };

// A result that the file expects: after the run, `actual` must match `expected`.
struct Expectation {
  std::string name;
  Rule rule = Rule::Exact;
  std::vector<u32> actual, expected;  // resources, one for each element of an array
  double tolerance = 0;
  double zero_tolerance = 0;
  bool may_flush = true;  // an expected denormal may come out as zero
};

struct JobFile {
  struct Shader {
    spv::ExecutionModel model;
    std::string entry;
  };

  Job job;
  std::vector<Shader> shaders;
  std::vector<Expectation> expectations;
};

// Throws FileError. `most_filled` limits the bytes that one buffer's FillSize may ask for.
JobFile parse_job_file(std::string_view text, u32 most_filled = u32{1} << 30);
// Consecutive resources that have the same name are written as one array.
std::string write_job_file(const JobFile& file);

// Describes how the job's results differ from the expectation. The text is empty if they match.
std::string check(const Job& job, const Expectation& expectation);

}  // namespace shale::jobs
