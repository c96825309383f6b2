// shale-conformance glslang SUITES KNOWN_FAILURES
// shale-conformance cases CASES
// shale-conformance pipelines SUITES
// shale-conformance mutants COUNT MODULE...
// Fails on a failure that is not listed, and on a listed one that passes.
#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <iterator>
#include <regex>
#include <set>
#include <sstream>

#include "conformance/mutants.h"
#include "jobs/job_file.h"
#include "support/tools.h"

namespace shale::test {
namespace {

namespace fs = std::filesystem;

std::string read_or_throw(const std::string& path) {
  FileContents file = read_file(path);
  if (file.error != 0)
    throw std::runtime_error(
        formatted("cannot read '{}': {}", path, describe_file_error(file.error)));
  return std::move(file.bytes);
}

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

void say(const std::string& line) { std::puts(line.c_str()); }

class Tally {
 public:
  explicit Tally(std::set<std::string> known_failures = {}) : known_(std::move(known_failures)) {}

  // `fault` is empty for a pass.
  void record(const std::string& name, const std::string& fault) {
    const bool is_known = known_.erase(name) != 0;
    if (is_known != fault.empty()) {
      ++(is_known ? skipped_ : passed_);
      return;
    }
    ++failed_;
    say(formatted("FAILED {}: {}", name,
                  is_known ? "it passes, so take it off the list of known failures" : fault));
  }

  void skip(const std::string& name, const char* reason) {
    ++skipped_;
    say(formatted("SKIPPED {}: {}", name, reason));
  }

  int finish(const char* title) {
    for (const std::string& name : known_)
      say(formatted("FAILED {}: it is listed as a known failure, but there is no such test", name));
    failed_ += size32(known_);
    say(formatted("{}: {} passed, {} failed, {} skipped", title, passed_, failed_, skipped_));
    return failed_ == 0 && passed_ != 0 ? 0 : 1;
  }

 private:
  std::set<std::string> known_;
  u32 passed_ = 0, failed_ = 0, skipped_ = 0;
};

std::string glslang_fault(const std::string& path, const std::string& stage, bool accepts) {
  for (const char* level : {"-O0", "-O"}) {
    const Compiled compiled = compile(path, read_or_throw(path),
                                      {level, "--target-env=vulkan1.3", "-fshader-stage=" + stage});
    if (compiled.succeeded != accepts) return accepts ? compiled.messages : "it is accepted";
    if (std::string fault = accepts ? compiled.ir_faults + validate(compiled.words) : "";
        !fault.empty())
      return fault;
  }
  return {};
}

int run_glslang(const std::string& suites, const std::string& known_failures) {
  constexpr u32 kOldestValidator = 2026;
  if (validator_year() < kOldestValidator) {
    say(formatted("SKIPPED glslang: it needs spirv-val {} or later", kOldestValidator));
    return 0;
  }
  std::set<std::string> known;
  for (const std::string& line : split(read_or_throw(known_failures), '\n')) {
    if (!line.empty() && !line.starts_with('#')) known.insert(line);
  }
  Tally tally(known);
  const std::regex vendor("_(NV|NVX|AMD|ARM|QCOM|OVR|INTEL|HUAWEI)_");
  std::map<std::string, std::pair<u32, u32>> scores;
  for (const std::string& line : split(read_or_throw(suites + "/glslang/manifest.tsv"), '\n')) {
    const std::vector<std::string> row = split(line, '\t');
    const std::string &file = row.at(0), &expected = row.at(3);
    if (row.at(2) != "vulkan" || std::regex_search(row.at(4), vendor)) continue;
    const std::string fault =
        glslang_fault(fs::path(suites) / "glslang" / file, row.at(1), expected == "accept");
    tally.record(file, fault);
    scores[expected].first += fault.empty() ? 1 : 0;
    ++scores[expected].second;
  }
  for (const auto& [verdict, score] : scores)
    say(formatted("{}s: {} of {} ({:.1f}%)", verdict, score.first, score.second,
                  100.0 * score.first / score.second));
  return tally.finish("glslang");
}

Words numbers_after(const std::string& source, const std::string& label) {
  const size_t start = source.find(label);
  if (start == std::string::npos) throw std::runtime_error("a case has no line '" + label + "'");
  std::istringstream line(
      source.substr(start + label.size(), source.find('\n', start) - start - label.size()));
  return {std::istream_iterator<u32>(line), {}};
}

// `lanes` is 0 for the device.
std::string case_fault(const std::string& path, const std::string& source, const char* level,
                       u32 lanes) {
  const Compiled compiled = compile(path, source, {level, "--target-env=vulkan1.1"});
  if (!compiled.succeeded) return compiled.messages;
  if (!compiled.ir_faults.empty()) return compiled.ir_faults;
  const Words expected = numbers_after(source, "// dst:");
  const Dispatch dispatch{numbers_after(source, "// src:"), expected.size()};
  // The executor reads the module, and so validates it.
  const Words actual = lanes == 0 ? run_on_device(compiled.words, dispatch)
                                  : run_on_executor(compiled.words, dispatch, lanes);
  std::string listed = "it gives";
  for (const u32 word : actual) listed += formatted(" {}", word);
  return actual == expected ? "" : listed;
}

int run_cases(const std::string& folder) {
  Tally tally;
  say("device: " + device().name());
  for (const fs::path& path : std::set<fs::path>(fs::directory_iterator(folder), {})) {
    if (path.extension() != ".comp") continue;
    const std::string source = read_or_throw(path);
    for (const char* level : {"-O0", "-O"}) {
      for (const u32 lanes : {8, 32, 128, 0}) {
        const std::string name =
            formatted("{} {} on {}", path.filename().string(), level,
                      lanes == 0 ? "the device" : formatted("{} lanes", lanes));
        if (lanes == 0 && source.find("maximally_reconverges") != std::string::npos &&
            !driver_reconverges()) {
          tally.skip(name, "it needs a current lavapipe");
        } else {
          tally.record(name, case_fault(path, source, level, lanes));
        }
      }
    }
  }
  return tally.finish("cases");
}

// Only that they are understood: their shaders are HLSL.
int read_pipelines(const std::string& suites) {
  Tally tally;
  const std::regex part(R"((?:#|//)-+ [^\n]*\.ya?ml\r?\n)");
  for (const std::string& line : split(read_or_throw(suites + "/offload/manifest.tsv"), '\n')) {
    const std::vector<std::string> row = split(line, '\t');
    if (row.at(1) != "compute" && row.at(1) != "graphics") continue;
    const std::string text = read_or_throw(fs::path(suites) / "offload" / row.at(0));
    std::smatch start;
    if (!std::regex_search(text, start, part)) continue;
    const std::string rest = start.suffix();
    try {
      jobs::parse_job_file(rest.substr(0, std::min(rest.find("\n#---"), rest.find("\n//---"))));
      tally.record(row[0], "");
    } catch (const jobs::FileError& error) {
      error.message.find("cannot be run") != std::string::npos
          ? tally.skip(row[0], error.message.c_str())
          : tally.record(row[0], formatted("line {}: {}", error.line, error.message));
    }
  }
  return tally.finish("pipelines");
}

}  // namespace
}  // namespace shale::test

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() == 3 && words[0] == "glslang")
    return shale::test::run_glslang(words[1], words[2]);
  if (words.size() == 2 && words[0] == "cases") return shale::test::run_cases(words[1]);
  if (words.size() == 2 && words[0] == "pipelines") return shale::test::read_pipelines(words[1]);
  if (words.size() > 2 && words[0] == "mutants")
    return shale::test::run_mutants(static_cast<shale::u32>(std::stoul(words[1])),
                                    std::span(words).subspan(2));
  throw std::runtime_error(
      "usage: glslang SUITES KNOWN_FAILURES | cases CASES | pipelines SUITES | mutants COUNT "
      "MODULE...");
} catch (const shale::exec::Refusal& refusal) {
  std::fprintf(stderr, "shale-conformance: %s\n", refusal.message.c_str());
  return 2;
} catch (const std::exception& error) {
  std::fprintf(stderr, "shale-conformance: %s\n", error.what());
  return 2;
}
