// shale-bench FOLDER [--every N] [--repeats N]: compares shale's time, memory and output size with
// glslc's and libshaderc's, on the folder's jobs.txt.
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>

#include "command_line.h"
#include "process.h"
#include "row.h"
#include "warm.h"

namespace shale::bench {
namespace {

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
    const Finished ours = fastest_run({SHALE_PATH, job.is_for_dxc() ? "dxc" : "glslc"}, job);
    if (ours.exit_code != 0) {
      ++failures_;
      std::fputs(formatted("shale fails on line {}:\n{}", job.line, ours.error).c_str(), stderr);
    }
    if (job.is_for_dxc()) return hlsl_against_empty_.add(ours.cpu_seconds, empty_with_glslc_);
    measure_analysis(job, ours);
    const Finished theirs = fastest_run({GLSLC_PATH}, job);
    if (theirs.exit_code != 0) ++peer_failures_;
    if (ours.exit_code != 0 || theirs.exit_code != 0) return;
    process_.add(ours.cpu_seconds, theirs.cpu_seconds);
    memory_.add(ours.peak_kilobytes, theirs.peak_kilobytes);
    size_.add(static_cast<double>(ours.out.size()), static_cast<double>(theirs.out.size()));
  }

  void measure_warm(const Job& job, WarmCompilers& compilers) {
    const options::Invocation invocation = invocation_of(job);
    const std::optional<double> ours = compilers.time_shale(invocation);
    const std::optional<double> optimized = compilers.time_shaderc(invocation, true),
                                plain = compilers.time_shaderc(invocation, false);
    if (!optimized && job.is_for_dxc()) ++peer_failures_;
    if (ours && optimized) warm_.add(*ours, *optimized);
    if (ours && plain) warm_unoptimized_.add(*ours, *plain);
  }

  int report() const {
    std::string text = Row::heading("shale -O against");
    for (const Row* row : {&warm_, &warm_unoptimized_, &process_, &hlsl_against_empty_, &memory_,
                           &size_, &start_up_, &analysis_, &advice_, &all_advice_})
      text += row->text();
    std::fputs(formatted("{}shale failed on {} jobs, and glslc -O on {}.\n", text, failures_,
                         peer_failures_)
                   .c_str(),
               stdout);
    return failures_ == 0 ? options::kSuccess : options::kShaderFault;
  }

 private:
  void measure_analysis(const Job& job, const Finished& compiled) {
    for (const auto& [flag, row] : {std::pair("--no-advice", &analysis_),
                                    {"--format=text", &advice_},
                                    {"--advice", &all_advice_}}) {
      const Finished analyzed = fastest_run({SHALE_PATH, "analyze", flag}, job);
      if (compiled.exit_code == 0 && analyzed.exit_code == 0)
        row->add(compiled.cpu_seconds, analyzed.cpu_seconds);
    }
  }

  Finished fastest_run(std::vector<std::string> command, const Job& job) const {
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
  Row analysis_{"shale analyze --no-advice", "ms", 1e3}, advice_{"shale analyze", "ms", 1e3},
      all_advice_{"shale analyze --advice", "ms", 1e3};
  double empty_with_glslc_ = 1e9;
  Row hlsl_against_empty_{"glslc on an empty shader", "ms", 1e3};
  Row size_{"glslc -O, output size", "KiB", 1.0 / 1024},
      start_up_{"an empty program (empty shader)", "ms", 1e3};
};

int run(const std::vector<Job>& jobs, u32 repeats) {
  Benchmark benchmark(repeats);
  benchmark.measure_start_up();
  for (const Job& job : jobs) benchmark.measure_processes(job);
  WarmCompilers compilers(repeats);
  for (const Job& job : jobs) benchmark.measure_warm(job, compilers);
  return benchmark.report();
}

}  // namespace
}  // namespace shale::bench

int main(int argc, char** argv) {
  return shale::bench::run_benchmark(
      argc, argv, "Measures shale beside glslc and libshaderc, in CPU time.", shale::bench::run);
}
