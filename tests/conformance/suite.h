#pragma once

#include <map>
#include <set>

#include "driver/running.h"
#include "support/tools.h"

// What the runners of the suites share.
namespace shale::test {

using Texts = std::vector<std::string>;

std::string read_or_throw(const std::string& path);
Texts split(const std::string& text, char separator);
Texts words_in(const std::string& text);
// The rows of the folder's manifest.tsv, without its header line.
std::vector<Texts> read_manifest(const std::string& folder);
void say(const std::string& line);

// Judges the diagnostics of a shader that must be rejected. Returns what is wrong with them, or an
// empty string. Only the first error counts, since later ones may be its consequences. It must
// blame the shader, and not a missing feature or a limit of shale.
std::string rejection_fault(const std::vector<Diagnostic>& diagnostics);
// The first error, or an earlier warning that an extension is not supported; null if there is
// neither.
const Diagnostic* first_cause(const std::vector<Diagnostic>& diagnostics);
bool is_shaders_fault(std::string_view diagnostic_id);

// Counts a suite's results, and checks them against its list of known failures.
class Tally {
 public:
  // With `is_lenient`, a listed failure that passes is no error. That is for runs on a driver,
  // whose bugs may be fixed at any time.
  explicit Tally(const std::string& known_failures_path = "", bool is_lenient = false);

  // `fault` is empty for a pass. Each `kind` gets a score of its own.
  void record(const std::string& name, const std::string& fault, const std::string& kind = "");
  bool lists(const std::string& name) const { return known_.contains(name); }
  void skip(const std::string& name, const std::string& reason);
  // Prints the scores and returns the exit code. A run in which nothing passed fails.
  int finish(const char* title);

 private:
  std::set<std::string> known_;
  bool is_lenient_;
  std::map<std::string, std::pair<u32, u32>> scores_;
  u32 passed_ = 0, failed_ = 0, skipped_ = 0;
};

// Reads the modules back, which validates them, and runs them. The executor's reports are ignored,
// since the suites judge by values. A job that the executor cannot draw goes to the device. Throws
// jobs::Refusal.
void run_job(jobs::Job& job, std::span<const Words> modules, bool on_device);

int run_offload(const std::string& suites, const std::string& known_failures, bool on_device);
int run_deqp(const std::string& suites, const std::string& known_failures, const std::string& mode);
int run_vkd3d(const std::string& suites, const std::string& known_failures, bool on_device);

}  // namespace shale::test
