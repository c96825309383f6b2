#include "command_line.h"

#include <CLI/CLI.hpp>
#include <cstdio>
#include <filesystem>

namespace shale::bench {

int run_benchmark(
    int argc, char** argv, const char* about,
    const std::function<int(const std::vector<Job>& jobs, u32 repeats)>& measure) noexcept try {
  CLI::App app(about);
  std::string folder;
  u32 every = 1, repeats = 3;
  app.add_option("folder", folder, "Holds jobs.txt: one compile's glslc or DXC arguments a line")
      ->required()
      ->check(CLI::ExistingDirectory);
  app.add_option("--every", every, "Take only every Nth job")->check(CLI::PositiveNumber);
  app.add_option("--repeats", repeats, "Keep the least time of N runs")->check(CLI::PositiveNumber);
  CLI11_PARSE(app, argc, argv);
  std::filesystem::current_path(folder);
  std::vector<Job> jobs = read_jobs("jobs.txt");
  std::erase_if(jobs, [&, position = 0U](const Job&) mutable { return position++ % every != 0; });
  return measure(jobs, repeats);
} catch (const options::UsageError& error) {
  std::fprintf(stderr, "%s: %s\n", argv[0], error.message.c_str());
  return options::kUsageOrIoFault;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s: %s\n", argv[0], error.what());
  return options::kUsageOrIoFault;
}

}  // namespace shale::bench
