#include "cli/build_command.h"

#include <unistd.h>

#include <chrono>
#include <filesystem>
#include <future>

#include "build/products.h"
#include "build/shards.h"
#include "build/summary.h"
#include "cli/commands.h"
#include "cli/overwriting.h"
#include "cli/program.h"
#include "cli/report.h"
#include "source/input_log.h"

namespace shale::cli::build {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

class BuildCommand : FlagReader {
 public:
  explicit BuildCommand(std::span<const std::string_view> arguments) : FlagReader(arguments) {
    while (next()) parse();
  }

  int run() {
    if (wants_help_) {
      print(help_text());
      return kSuccess;
    }
    if (path_.empty()) throw UsageError{"'shale build' needs a manifest, or --jobs FILE"};
    if ((shard_ ? 1 : 0) + (merged_ != 0 ? 1 : 0) + (watches_ ? 1 : 0) > 1)
      throw UsageError{"--shard, --merge and --watch do not go together"};
    // A manifest's paths count from its own folder.
    if (const fs::path given = path_; !is_job_list_ && given.has_parent_path()) {
      if (chdir(given.parent_path().c_str()) != 0)
        throw UsageError{formatted("cannot read '{}': {}", path_, describe_file_error(errno))};
      path_ = given.filename();
    }
    while (watches_) {
      Files files;
      try {
        build(files);
      } catch (const UsageError& error) {
        write_error_stream("shale: error: " + error.message + '\n');
      }
      print("watching for changes\n");
      while (!files.have_changed()) std::this_thread::sleep_for(200ms);
    }
    Files files;
    return build(files);
  }

 private:
  u32 count_value() const {
    const std::optional<u32> number = whole_number<u32>(value);
    if (number.value_or(0) == 0)
      throw UsageError{formatted("{} takes a whole number from 1 up, not '{}'", flag, value)};
    return *number;
  }

  void set_path(std::string_view path) {
    if (!path_.empty()) throw UsageError{"'shale build' takes one manifest or one list of jobs"};
    path_ = path;
  }

  void parse() {
    for (const auto& [name, field] :
         {std::pair("-o", &output_), {"--header", &header_}, {"--cache", &cache_}}) {
      if (has_value(name)) return void(*field = fs::absolute(value));
    }
    for (const auto& [name, field] : {std::pair("--threads", &threads_),
                                      {"--merge", &merged_},
                                      {"--cache-limit", &cache_megabytes_}}) {
      if (has_value(name)) return void(*field = count_value());
    }
    if (!word.starts_with('-')) {
      set_path(word);
    } else if (has_value("--jobs")) {
      set_path(value);
      is_job_list_ = true;
    } else if (has_value("--shard")) {
      const size_t slash = value.find('/');
      shard_ = {whole_number<u32>(value.substr(0, slash)).value_or(~0U),
                whole_number<u32>(value.substr(slash + 1)).value_or(0)};
      if (shard_->index >= shard_->count)
        throw UsageError{formatted("--shard takes I/N with I from 0 to N-1, not '{}'", value)};
    } else if (!set("--keep-going", keeps_going_, true) && !set("--watch", watches_, true) &&
               !set("--reflect", reflects_, true) && !set("--help", wants_help_, true)) {
      throw UsageError{
          formatted("'{}' is not a flag of 'shale build'; those of a compile go into the manifest "
                    "or the jobs",
                    word)};
    }
  }

  std::string read_text(Files& files) const {
    const FileContents& file = files[path_].contents;
    const char* why = why_not_source_text(file.bytes);
    if (file.error != 0 || why != nullptr)
      throw UsageError{formatted("cannot read '{}': {}", path_,
                                 why != nullptr ? why : describe_file_error(file.error))};
    return std::string(SourceManager().store_text(file.bytes));
  }

  Plan plan_of(const std::string& text) const {
    Plan plan = is_job_list_ ? read_job_list(path_, text) : read_manifest(path_, text);
    plan.output = !output_.empty() ? output_ : !plan.output.empty() ? plan.output : "shale-out";
    if (!header_.empty()) plan.header = header_;
    plan.reflects = plan.reflects || reflects_;
    if (!plan.header.empty()) check_distinct(plan.index_path(), plan.header);
    std::error_code error;
    fs::create_directories(plan.output, error);
    if (error)
      throw UsageError{formatted("cannot make the folder '{}': {}", plan.output, error.message())};
    return plan;
  }

  // Calls `job` for each number below `count`, on all threads.
  void work(const Builder& builder, u64 count, bool stops_at_failure,
            const std::function<void(u64, pp::KeptFiles&)>& job) const {
    constexpr u64 kBarWidth = 40;
    std::atomic<u64> taken = 0;
    const auto take_turns = [&] {
      pp::KeptFiles kept;
      while (!stops_at_failure || builder.status == kSuccess) {
        const u64 turn = taken++;
        if (turn >= count) return;
        job(turn, kept);
      }
    };
    std::vector<std::future<void>> threads(std::min<u64>(threads_, count));
    for (std::future<void>& thread : threads) thread = std::async(std::launch::async, take_turns);
    const bool shows_progress = isatty(STDERR_FILENO) != 0;
    for (std::future<void>& thread : threads) {
      while (shows_progress && thread.wait_for(100ms) != std::future_status::ready) {
        const u64 done = std::min<u64>(taken, count);
        write_error_stream(formatted("\r[{:<{}}] {}%", std::string(kBarWidth * done / count, '='),
                                     kBarWidth, 100 * done / count));
      }
      thread.get();
    }
    if (shows_progress) write_error_stream("\r\033[K");
  }

  void build_permutations(const Plan& plan, Builder& builder, std::span<Built> table) const {
    const Shard shard = shard_.value_or(Shard());
    const u64 count = (table.size() + shard.count - 1 - shard.index) / shard.count;
    work(builder, count, !keeps_going_, [&](u64 turn, pp::KeptFiles& kept) {
      const u64 number = turn * shard.count + shard.index;
      const Shader& shader = plan.shader_of(number);
      if (!shader.excludes(number - shader.first)) table[number] = builder.build(number, kept);
    });
    const std::vector<u64> waiting = builder.end_first_pass(table);
    work(builder, waiting.size(), false, [&](u64 turn, pp::KeptFiles& kept) {
      if (!builder.build(waiting[turn], kept).is_there())
        table[waiting[turn]].state = Built::State::Failed;
    });
  }

  int build(Files& files) const {
    input_log::start();
    const auto start = std::chrono::steady_clock::now();
    const std::string text = read_text(files);
    const Plan plan = plan_of(text);
    const std::string origin = text + (plan.reflects ? "reflect" : "");
    std::vector<Built> table(plan.count());
    int status = kSuccess;
    if (merged_ != 0) merge_shards(plan, table, merged_, origin, files);
    if (shard_) remove_shard(plan, *shard_);
    if (merged_ == 0) {
      Cache cache(cache_.empty() ? plan.output + "/cache" : cache_, files);
      Builder builder(plan, files, cache);
      build_permutations(plan, builder, table);
      cache.trim(u64{cache_megabytes_} << 20);
      write_error_stream(describe_complaints(plan, builder.complaints));
      status = builder.status;
    }

    if (status == kSuccess)
      shard_ ? write_shard(plan, table, *shard_, origin, files) : write_products(plan, table);
    for (u32 index = 0; index < merged_; ++index) remove_shard(plan, {index, merged_});
    print(
        summarize(plan, table, status == kSuccess && !shard_,
                  std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()));
    return status;
  }

  std::string path_, output_, header_, cache_;
  u32 threads_ = std::max(std::thread::hardware_concurrency(), 1U), merged_ = 0,
      cache_megabytes_ = 1024;
  std::optional<Shard> shard_;
  bool is_job_list_ = false, keeps_going_ = false, watches_ = false, reflects_ = false,
       wants_help_ = false;
};

}  // namespace

int build_command(std::span<const std::string_view> arguments) {
  return BuildCommand(arguments).run();
}

}  // namespace shale::cli::build
