// shale-bench-build FOLDER [--every N]: the wall time of `shale build`, against glslc on as many
// cores.
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <filesystem>
#include <future>

#include "command_line.h"
#include "process.h"
#include "row.h"

namespace shale::bench {
namespace {

namespace fs = std::filesystem;

template <class Work>
double wall_seconds(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

std::string quoted(std::string_view word) {
  std::string text = "\"";
  for (const char c : word) text += c == '"' ? "\\\"" : std::string(1, c);
  return text + '"';
}

class Builds {
 public:
  explicit Builds(const std::vector<Job>& jobs) : jobs_(jobs) {
    fs::create_directories(folder_);
    std::string list;
    for (const Job& job : jobs) {
      if (job.is_for_dxc()) throw options::UsageError{"this takes only glslc's jobs"};
      list += "glslc -O";
      for (const std::string& word : job.arguments) list += ' ' + quoted(std::string_view(word));
      list += '\n';
    }
    write_file(folder_ / "jobs.txt", list);
  }
  ~Builds() {
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
  }

  double time_shale(u32 threads, bool is_cold) const {
    if (is_cold) fs::remove_all(folder_ / "out");
    return wall_seconds([&] {
      const Finished run = run_process({SHALE_PATH, "build", "--jobs", folder_ / "jobs.txt", "-o",
                                        folder_ / "out", "--threads", std::to_string(threads)});
      if (run.exit_code != 0) throw options::UsageError{"shale build fails: " + run.error};
    });
  }

  // Times glslc on a part of the jobs: every `step`th, starting at `first`.
  double time_glslc(u32 threads, size_t first, size_t step) {
    std::atomic<size_t> next = first;
    const auto take_turns = [&] {
      for (size_t at = 0; (at = next.fetch_add(step)) < jobs_.size();) {
        std::vector<std::string> command{GLSLC_PATH, "-O", "-o", folder_ / formatted("{}.spv", at)};
        command.insert(command.end(), jobs_[at].arguments.begin(), jobs_[at].arguments.end());
        if (run_process(command).exit_code != 0) ++peer_failures;
      }
    };
    return wall_seconds([&] {
      std::vector<std::future<void>> workers(threads);
      for (std::future<void>& worker : workers) worker = std::async(std::launch::async, take_turns);
      for (std::future<void>& worker : workers) worker.get();
    });
  }

  std::atomic<u32> peer_failures = 0;

 private:
  const std::vector<Job>& jobs_;
  fs::path folder_ = fs::temp_directory_path() / formatted("shale-bench-{}", getpid());
};

// glslc's jobs are interleaved with shale's builds, so that both see the same load on the machine.
int run(const std::vector<Job>& jobs, u32 repeats) {
  const u32 threads = std::max(std::thread::hardware_concurrency(), 1U);
  Builds builds(jobs);
  Row peer("cold, against glslc -O", "s", 1), unchanged("nothing changed, against cold", "s", 1),
      scaling("cold, against one thread", "s", 1);
  std::vector<double> cold;
  double glslc = 0;
  for (u32 round = 0; round < repeats; ++round) {
    glslc += builds.time_glslc(threads, round, repeats);
    const double alone = builds.time_shale(1, true);
    cold.push_back(builds.time_shale(threads, true));
    scaling.add(cold.back(), alone);
    unchanged.add(builds.time_shale(threads, false), cold.back());
  }
  for (const double seconds : cold) peer.add(seconds, glslc);
  std::fputs(formatted("{}{}{}{}{} jobs on {} threads; glslc -O failed on {}.\n",
                       Row::heading("shale build", "runs"), peer.text(), unchanged.text(),
                       scaling.text(), jobs.size(), threads, builds.peer_failures.load())
                 .c_str(),
             stdout);
  return options::kSuccess;
}

}  // namespace
}  // namespace shale::bench

int main(int argc, char** argv) {
  return shale::bench::run_benchmark(argc, argv, "Measures shale build beside glslc, in wall time.",
                                     shale::bench::run);
}
