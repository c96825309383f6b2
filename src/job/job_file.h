#pragma once

#include "job/job.h"

// Job files: the pipeline format of LLVM's offload test suite, and a few keys of our own.
namespace shale::jobs {

constexpr u32 kVersion = 1;

// Thrown for a file that cannot be understood.
struct FileError {
  std::string message;
  u32 line = 0;  // 0 when it is about the whole file
  u32 column = 0;
};

enum class Rule : u8 { Exact, Ulps, Epsilon };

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

// Throws FileError. `most_filled` is the bytes that one FillSize may ask for.
JobFile parse_job_file(std::string_view text, u32 most_filled = u32{1} << 30);
// Resources that follow each other under one name are written as an array.
std::string write_job_file(const JobFile& file);

// How the job's results depart from the expectation; empty if they do not.
std::string check(const Job& job, const Expectation& expectation);

}  // namespace shale::jobs
