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
// Its rows, without the header.
std::vector<Texts> read_manifest(const std::string& folder);
void say(const std::string& line);

class Tally {
 public:
  // A driver may be mended at any time, so `is_lenient` lets a listed failure pass.
  explicit Tally(const std::string& known_failures_path = "", bool is_lenient = false);

  // `fault` is empty for a pass. Each `kind` gets a score of its own.
  void record(const std::string& name, const std::string& fault, const std::string& kind = "");
  bool lists(const std::string& name) const { return known_.contains(name); }
  void skip(const std::string& name, const std::string& reason);
  // Gives the exit code.
  int finish(const char* title);

 private:
  std::set<std::string> known_;
  bool is_lenient_;
  std::map<std::string, std::pair<u32, u32>> scores_;
  u32 passed_ = 0, failed_ = 0, skipped_ = 0;
};

// Reads the modules back, which validates them, and runs them. What the executor reports is left
// to the values to show. What only a device can draw goes to one. Throws exec::Refusal.
void run_job(exec::Job& job, std::span<const Words> modules, bool on_device);

int run_offload(const std::string& suites, const std::string& known_failures, bool on_device);
int run_deqp(const std::string& suites, const std::string& known_failures, const std::string& mode);
int run_vkd3d(const std::string& suites, const std::string& known_failures, bool on_device);

}  // namespace shale::test
