#include "cli/build_command.h"

#include <chrono>
#include <filesystem>
#include <thread>

#include "build/session.h"
#include "output/streams.h"

namespace shale::cli {
namespace {

[[noreturn]] void build_on_each_change(const options::BuildFlags& flags) {
  constexpr std::chrono::milliseconds kPollingInterval(200);
  while (true) {
    build::Files files;
    try {
      build::run_session(flags, files);
    } catch (const options::UsageError& error) {
      output::write_error_stream(formatted("shale: error: {}\n", error.message));
    }
    output::print("watching for changes\n");
    while (!files.have_changed()) std::this_thread::sleep_for(kPollingInterval);
  }
}

}  // namespace

int build_command(options::BuildFlags flags) {
  // The paths in a manifest are relative to its own folder.
  if (const std::filesystem::path given = flags.path;
      !flags.is_job_list && given.has_parent_path()) {
    std::error_code error;
    std::filesystem::current_path(given.parent_path(), error);
    if (error)
      throw options::UsageError{formatted("cannot read '{}': {}", flags.path, error.message())};
    flags.path = given.filename().string();
  }
  if (flags.watches) build_on_each_change(flags);
  build::Files files;
  return build::run_session(flags, files);
}

}  // namespace shale::cli
