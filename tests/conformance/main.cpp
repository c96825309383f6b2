// shale-conformance glslang SUITES KNOWN_FAILURES
// shale-conformance cases CASES
// shale-conformance offload|vkd3d SUITES KNOWN_FAILURES executor|device
// shale-conformance deqp SUITES KNOWN_FAILURES quick|executor|opengl
// shale-conformance mutants|precheck COUNT MODULE...
// Fails on a failure that is not listed, and on a listed one that passes.
#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <iterator>
#include <nlohmann/json.hpp>
#include <regex>
#include <sstream>

#include "conformance/mutants.h"
#include "conformance/precheck.h"
#include "conformance/suite.h"
#include "support/tools.h"

namespace shale::test {
namespace {

namespace fs = std::filesystem;

std::string glslang_fault(const std::string& path, const std::string& stage, bool accepts) {
  for (const char* level : {"-O0", "-O"}) {
    const Compiled compiled =
        compile(path, read_or_throw(path),
                {level, "--rules=vulkan", "--target-env=vulkan1.3", "-fshader-stage=" + stage});
    if (compiled.succeeded != accepts) return accepts ? compiled.messages : "it is accepted";
    if (std::string fault = accepts ? compiled.ir_faults + validate(compiled.words)
                                    : rejection_fault(compiled.diagnostics);
        !fault.empty())
      return fault;
  }
  return {};
}

std::string opengl_fault(const std::string& path, const std::string& stage, bool accepts) {
  const bench::Finished run =
      bench::run_process({shale_path(), "glslang", "--diagnostics=json", "-S", stage, path});
  if (run.exit_code != (accepts ? 0 : 2))
    return formatted("exit code {}: {}", run.exit_code, run.error);
  if (accepts) return {};
  const nlohmann::json report = nlohmann::json::parse(run.error);
  for (const nlohmann::json& entry : report.at("diagnostics")) {
    if (entry.at("severity") == "error" || entry.at("id") == "unsupported")
      return is_shaders_fault(entry.at("id").get<std::string>())
                 ? ""
                 : "it is refused so: " + entry.dump();
  }
  return "no error is reported";
}

int run_glslang(const std::string& suites, const std::string& known_failures) {
  constexpr u32 kOldestValidator = 2026;
  if (validator_year() < kOldestValidator)
    throw std::runtime_error(
        formatted("glslang's tests need spirv-val {} or later", kOldestValidator));
  Tally tally(known_failures);
  for (const Texts& row : read_manifest(suites + "/glslang")) {
    const std::string &file = row.at(0), &expected = row.at(3);
    const std::string fault = (row.at(2) == "vulkan" ? glslang_fault : opengl_fault)(
        fs::path(suites) / "glslang" / file, row.at(1), expected == "accept");
    tally.record(file, fault, formatted("{} {}s", row.at(2), expected));
  }
  return tally.finish("glslang");
}

Words numbers_after(const std::string& source, const std::string& label) {
  const size_t start = source.find(label);
  if (start == std::string::npos) throw std::runtime_error("a case has no line '" + label + "'");
  std::istringstream line(
      source.substr(start + label.size(), source.find('\n', start) - start - label.size()));
  return {std::istream_iterator<u32>(line), {}};
}

bool gives_values(const std::string& source) {
  return source.find("// expect: accept") == std::string::npos;
}

// `lanes` is 0 for the device.
std::string case_fault(const std::string& path, const std::string& source, const char* level,
                       u32 lanes) {
  Flags flags{level, "--target-env=vulkan1.1"};
  std::smatch given;
  if (std::regex_search(source, given, std::regex("// args:(.*)"))) {
    std::ranges::copy_if(words_in(given[1]), std::back_inserter(flags),
                         [](const std::string& word) { return word != "-spirv"; });
  }
  const Compiled compiled = compile(path, source, flags);
  if (!compiled.succeeded) return compiled.messages;
  if (!compiled.ir_faults.empty()) return compiled.ir_faults;
  if (!gives_values(source)) return validate(compiled.words, "vulkan1.1");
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
    if (path.extension() != ".comp" && path.extension() != ".hlsl") continue;
    const std::string source = read_or_throw(path);
    for (const char* level : {"-O0", "-O"}) {
      for (const u32 lanes : {8, 32, 128, 0}) {
        if (lanes != 32 && !gives_values(source)) continue;
        const std::string name =
            formatted("{} {} on {}", path.filename().string(), level,
                      lanes == 0 ? "the device" : formatted("{} lanes", lanes));
        if (lanes == 0 && path.filename().string().starts_with("wave_") && !driver_reconverges()) {
          tally.skip(name, "it needs a current lavapipe");
        } else {
          tally.record(name, case_fault(path, source, level, lanes));
        }
      }
    }
  }
  return tally.finish("cases");
}

}  // namespace
}  // namespace shale::test

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() == 3 && words[0] == "glslang")
    return shale::test::run_glslang(words[1], words[2]);
  if (words.size() == 2 && words[0] == "cases") return shale::test::run_cases(words[1]);
  if (words.size() == 4 && (words[3] == "executor" || words[3] == "device")) {
    if (words[0] == "offload")
      return shale::test::run_offload(words[1], words[2], words[3] == "device");
    if (words[0] == "vkd3d")
      return shale::test::run_vkd3d(words[1], words[2], words[3] == "device");
  }
  if (words.size() == 4 && words[0] == "deqp" &&
      (words[3] == "quick" || words[3] == "executor" || words[3] == "opengl"))
    return shale::test::run_deqp(words[1], words[2], words[3]);
  if (words.size() > 2 && words[0] == "mutants")
    return shale::test::run_mutants(static_cast<shale::u32>(std::stoul(words[1])),
                                    std::span(words).subspan(2));
  if (words.size() > 2 && words[0] == "precheck")
    return shale::test::run_precheck(static_cast<shale::u32>(std::stoul(words[1])),
                                     std::span(words).subspan(2));
  throw std::runtime_error(
      "usage: glslang SUITES KNOWN_FAILURES | cases CASES | offload|vkd3d SUITES KNOWN_FAILURES "
      "executor|device | deqp SUITES KNOWN_FAILURES quick|executor|opengl | mutants|precheck COUNT "
      "MODULE...");
} catch (const shale::jobs::Refusal& refusal) {
  std::fprintf(stderr, "shale-conformance: %s\n", refusal.message.c_str());
  return 2;
} catch (const std::exception& error) {
  std::fprintf(stderr, "shale-conformance: %s\n", error.what());
  return 2;
}
