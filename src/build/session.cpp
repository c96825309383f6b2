#include "build/session.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <filesystem>
#include <functional>
#include <future>

#include "build/products.h"
#include "build/shards.h"
#include "build/summary.h"
#include "options/words.h"
#include "os/files.h"
#include "os/process.h"
#include "output/overwriting.h"
#include "output/streams.h"
#include "source/input_log.h"

namespace shale::build {
namespace {

using options::BuildFlags;
using options::kSuccess;

// The flags override the manifest. This also makes the output folder.
Plan plan_of(const BuildFlags& flags, const std::string& text) {
  Plan plan = flags.is_job_list ? read_job_list(flags.path, text) : read_manifest(flags.path, text);
  if (!flags.output.empty()) plan.output = flags.output;
  if (plan.output.empty()) plan.output = "shale-out";
  if (!flags.header.empty()) plan.header = flags.header;
  plan.reflects = plan.reflects || flags.reflects;
  if (!plan.header.empty()) output::check_distinct(plan.index_path(), plan.header);
  std::error_code error;
  std::filesystem::create_directories(plan.output, error);
  if (error)
    throw UsageError{formatted("cannot make the folder '{}': {}", plan.output, error.message())};
  return plan;
}

// Calls `job` with each number below `count`, on several threads, until one call returns false.
// Each thread has its own cache of tokens. A terminal shows a progress bar meanwhile.
void for_each_in_parallel(u64 count, u32 thread_count,
                          const std::function<bool(u64, pp::LexerCache&)>& job) {
  constexpr u64 kBarWidth = 40;
  constexpr std::chrono::milliseconds kRedrawInterval(100);
  std::atomic<u64> taken = 0;
  std::atomic<bool> is_stopped = false;
  const auto take_jobs = [&] {
    pp::LexerCache lexer_cache;
    while (!is_stopped) {
      const u64 number = taken++;
      if (number >= count) return;
      if (!job(number, lexer_cache)) is_stopped = true;
    }
  };
  std::vector<std::future<void>> threads(std::min<u64>(thread_count, count));
  for (std::future<void>& thread : threads) thread = std::async(std::launch::async, take_jobs);
  const bool shows_progress = os::is_standard_error_a_terminal();
  for (std::future<void>& thread : threads) {
    while (shows_progress && thread.wait_for(kRedrawInterval) != std::future_status::ready) {
      const u64 done = std::min<u64>(taken, count);
      output::write_error_stream(formatted("\r[{:<{}}] {}%",
                                           std::string(kBarWidth * done / count, '='), kBarWidth,
                                           100 * done / count));
    }
    thread.get();
  }
  if (shows_progress) output::write_error_stream("\r\033[K");
}

// Fills this shard's rows of `table`, and gives the exit code.
int build_permutations(const BuildFlags& flags, const Plan& plan, Files& files,
                       std::span<Built> table) {
  Cache cache(flags.cache.empty() ? plan.output + "/cache" : flags.cache, files);
  Builder builder(plan, files, cache);
  const u32 threads = flags.threads.value_or(os::usable_cores());
  const Shard shard = flags.shard.value_or(Shard());
  const u64 count = (table.size() + shard.count - 1 - shard.index) / shard.count;
  for_each_in_parallel(count, threads, [&](u64 turn, pp::LexerCache& lexer_cache) {
    const u64 number = turn * shard.count + shard.index;
    const Shader& shader = plan.shader_of(number);
    if (!shader.excludes(number - shader.first)) table[number] = builder.build(number, lexer_cache);
    return flags.keeps_going || builder.status == kSuccess;
  });
  const std::vector<u64> deferred = builder.end_first_pass(table);
  for_each_in_parallel(deferred.size(), threads, [&](u64 turn, pp::LexerCache& lexer_cache) {
    if (!builder.build(deferred[turn], lexer_cache).has_output())
      table[deferred[turn]].state = Built::State::Failed;
    return true;
  });
  cache.trim(u64{flags.cache_megabytes} << 20);
  output::write_error_stream(describe_messages(plan, builder.message_groups));
  return builder.status;
}

}  // namespace

int run_session(const BuildFlags& flags, Files& files) {
  input_log::start();
  const auto start = std::chrono::steady_clock::now();
  const std::string text =
      options::checked_text(files[flags.path].contents, formatted("'{}'", flags.path));
  const Plan plan = plan_of(flags, text);
  const std::string origin = text + (plan.reflects ? "reflect" : "");
  std::vector<Built> table(plan.count());
  const u32 merged = flags.shards_to_merge;
  if (merged != 0) merge_shards(plan, table, merged, origin, files);
  if (flags.shard) remove_shard(plan, *flags.shard);
  const int status = merged != 0 ? kSuccess : build_permutations(flags, plan, files, table);

  if (status == kSuccess)
    flags.shard ? write_shard(plan, table, *flags.shard, origin, files)
                : write_products(plan, table);
  for (u32 index = 0; index < merged; ++index) remove_shard(plan, {index, merged});
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  output::print(summarize(plan, table, status == kSuccess && !flags.shard, elapsed.count()));
  return status;
}

}  // namespace shale::build
