// shale-bench FOLDER [--every N] [--repeats N]: shale beside glslc on the folder's jobs.txt.
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <filesystem>

#include "jobs.h"
#include "process.h"
#include "warm.h"

namespace shale::bench {
namespace {

// One quantity over the jobs, for shale and for its peer.
class Row {
 public:
  Row(const char* title, const char* unit, double scale)
      : title_(title), unit_(unit), scale_(scale) {}

  void add(double ours, double theirs) {
    ours_.push_back(ours);
    theirs_.push_back(theirs);
    ratios_.push_back(theirs / ours);
  }

  std::string text() const {
    if (ratios_.empty()) return "";
    double log_sum = 0;
    for (const double ratio : ratios_) log_sum += std::log(ratio);
    return formatted("{:<34}{:>5}{:>10.3f}{:>10.3f} {:<4}{:>9.2f}{:>9.2f}{:>9.2f}\n", title_,
                     ratios_.size(), median(ours_) * scale_, median(theirs_) * scale_, unit_,
                     std::exp(log_sum / static_cast<double>(ratios_.size())), median(ratios_),
                     *std::ranges::min_element(ratios_));
  }

 private:
  static double median(std::vector<double> values) {
    std::ranges::sort(values);
    return values[values.size() / 2];
  }

  const char* title_;
  const char* unit_;
  double scale_;
  std::vector<double> ours_, theirs_, ratios_;
};

class Benchmark {
 public:
  explicit Benchmark(u32 repeats) : repeats_(repeats) {}

  void measure_start_up() {
    constexpr int kRuns = 200;
    const std::filesystem::path shader =
        std::filesystem::temp_directory_path() / formatted("shale-bench-{}.comp", getpid());
    write_file(shader, "#version 450\nvoid main() {}\n");
    for (int i = 0; i < kRuns; ++i) {
      const double floor = run_process({EMPTY_PROGRAM_PATH}).cpu_seconds;
      start_up_.add(run_process({SHALE_PATH, "compile", shader, "-o", "-"}).cpu_seconds, floor);
    }
    for (u32 i = 0; i < 5; ++i)
      empty_with_glslc_ =
          std::min(empty_with_glslc_, run_process({GLSLC_PATH, shader, "-o", "-"}).cpu_seconds);
    std::filesystem::remove(shader);
  }

  void measure_processes(const Job& job) {
    const Finished ours = least({SHALE_PATH, job.is_for_dxc() ? "dxc" : "glslc"}, job);
    if (ours.exit_code != 0) {
      ++failures_;
      std::fputs(formatted("shale fails on line {}:\n{}", job.line, ours.error).c_str(), stderr);
    }
    if (job.is_for_dxc()) return yardstick_.add(ours.cpu_seconds, empty_with_glslc_);
    const Finished theirs = least({GLSLC_PATH}, job);
    if (theirs.exit_code != 0) ++peer_failures_;
    if (ours.exit_code != 0 || theirs.exit_code != 0) return;
    process_.add(ours.cpu_seconds, theirs.cpu_seconds);
    memory_.add(ours.peak_kilobytes, theirs.peak_kilobytes);
    size_.add(static_cast<double>(ours.out.size()), static_cast<double>(theirs.out.size()));
  }

  void measure_warm(const Job& job, WarmCompilers& compilers) {
    const cli::Request request = request_of(job);
    const std::optional<double> ours = compilers.time_shale(request);
    const std::optional<double> optimized = compilers.time_shaderc(request, true),
                                plain = compilers.time_shaderc(request, false);
    if (!optimized && job.is_for_dxc()) ++peer_failures_;
    if (ours && optimized) warm_.add(*ours, *optimized);
    if (ours && plain) warm_unoptimized_.add(*ours, *plain);
  }

  int report() const {
    std::string text =
        formatted("{:<34}{:>5}{:>20}{:>32}\n{:>49}{:>10}{:>14}{:>9}{:>9}\n", "shale -O against",
                  "jobs", "median", "peer / shale", "shale", "peer", "geomean", "median", "least");
    for (const Row* row :
         {&warm_, &warm_unoptimized_, &process_, &yardstick_, &memory_, &size_, &start_up_})
      text += row->text();
    std::fputs(formatted("{}shale failed on {} jobs, and glslc -O on {}.\n", text, failures_,
                         peer_failures_)
                   .c_str(),
               stdout);
    return failures_ == 0 ? cli::kSuccess : cli::kShaderFault;
  }

 private:
  Finished least(std::vector<std::string> command, const Job& job) const {
    command.insert(command.end(), job.arguments.begin(), job.arguments.end());
    command.insert(command.end(),
                   {job.is_for_dxc() ? "-O3" : "-O", job.is_for_dxc() ? "-Fo" : "-o", "-"});
    Finished best = run_process(command);
    for (u32 i = 1; i < repeats_; ++i)
      best.cpu_seconds = std::min(best.cpu_seconds, run_process(command).cpu_seconds);
    return best;
  }

  u32 repeats_;
  u32 failures_ = 0, peer_failures_ = 0;
  Row warm_{"libshaderc -O, warm", "ms", 1e3}, warm_unoptimized_{"libshaderc -O0, warm", "ms", 1e3};
  Row process_{"glslc -O, as a process", "ms", 1e3},
      memory_{"glslc -O, peak memory", "MiB", 1.0 / 1024};
  double empty_with_glslc_ = 1e9;
  Row yardstick_{"glslc on an empty shader", "ms", 1e3};
  Row size_{"glslc -O, output size", "KiB", 1.0 / 1024},
      start_up_{"an empty program (empty shader)", "ms", 1e3};
};

int run(const std::string& folder, u32 every, u32 repeats) {
  std::filesystem::current_path(folder);
  std::vector<Job> jobs = read_jobs("jobs.txt");
  std::erase_if(jobs, [&, position = 0U](const Job&) mutable { return position++ % every != 0; });
  Benchmark benchmark(repeats);
  benchmark.measure_start_up();
  for (const Job& job : jobs) benchmark.measure_processes(job);
  WarmCompilers compilers(repeats);
  for (const Job& job : jobs) benchmark.measure_warm(job, compilers);
  return benchmark.report();
}

}  // namespace
}  // namespace shale::bench

int main(int argc, char** argv) try {
  CLI::App app("Measures shale beside glslc and libshaderc, in CPU time.");
  std::string folder;
  shale::u32 every = 1, repeats = 3;
  app.add_option("folder", folder, "Holds jobs.txt: one compile's glslc or DXC arguments a line")
      ->required()
      ->check(CLI::ExistingDirectory);
  app.add_option("--every", every, "Take only every Nth job")->check(CLI::PositiveNumber);
  app.add_option("--repeats", repeats, "Keep the least time of N runs")->check(CLI::PositiveNumber);
  CLI11_PARSE(app, argc, argv);
  return shale::bench::run(folder, every, repeats);
} catch (const shale::cli::UsageError& error) {
  std::fprintf(stderr, "shale-bench: %s\n", error.message.c_str());
  return shale::cli::kUsageOrIoFault;
} catch (const std::exception& error) {
  std::fprintf(stderr, "shale-bench: %s\n", error.what());
  return shale::cli::kUsageOrIoFault;
}
