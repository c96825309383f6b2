#include "jobs.h"

#include <sstream>

#include "options/parse.h"
#include "options/words.h"

namespace shale::bench {

std::vector<Job> read_jobs(const std::string& path) {
  FileContents file = read_file(path);
  const char* not_text = why_not_source_text(file.bytes);
  if (file.error != 0 || not_text != nullptr)
    throw options::UsageError{
        formatted("cannot read '{}': {}", path,
                  file.error != 0 ? describe_file_error(file.error) : not_text)};
  SourceManager sources;
  std::istringstream lines{std::string(sources.store_text(std::move(file.bytes)))};
  std::vector<Job> jobs;
  u32 number = 0;
  for (std::string line; std::getline(lines, line);) {
    Job job{++number, {}};
    const std::vector<std::string> words =
        line.starts_with('#') ? job.arguments : options::split_words(line);
    for (size_t i = 0; i < words.size(); ++i) {
      if (words[i] == "-o" || words[i] == "-Fo")
        ++i;
      else if (!words[i].starts_with("-O") && !words[i].starts_with("-o"))
        job.arguments.push_back(words[i]);
    }
    if (!job.arguments.empty()) jobs.push_back(std::move(job));
  }
  return jobs;
}

options::Invocation invocation_of(const Job& job) {
  options::Invocation invocation =
      options::parse_job(options::Command::Glslc,
                         std::vector<std::string_view>(job.arguments.begin(), job.arguments.end()));
  if (invocation.inputs.size() != 1)
    throw options::UsageError{formatted("line {} of jobs.txt must name one file", job.line)};
  return invocation;
}

}  // namespace shale::bench
