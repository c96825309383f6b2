#include "cli/build/cache.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "cli/flag_reader.h"

namespace shale::cli::build {
namespace {

namespace fs = std::filesystem;

Files::File read(const std::string& path) {
  Files::File file{read_file(path), {}, {}};
  file.state = file.contents.error != 0 ? std::to_string(file.contents.error)
                                        : Digest::of(file.contents.bytes).text();
  return file;
}

std::vector<std::string> fields_of(std::string_view record) {
  std::vector<std::string> fields;
  while (!record.empty()) {
    const size_t colon = record.find(':');
    const std::optional<size_t> size = whole_number<size_t>(record.substr(0, colon));
    if (colon == std::string_view::npos || !size || *size >= record.size() - colon) return {};
    fields.emplace_back(record.substr(colon + 1, *size));
    record.remove_prefix(colon + 1 + *size);
  }
  return fields;
}

// Which paths lead to one file matters to `#pragma once`.
std::string state_of(std::span<const std::string> paths, Files& files) {
  std::string state;
  state.reserve(paths.size() * 48);
  std::vector<std::string_view> identities;
  identities.reserve(paths.size());
  for (const std::string& path : paths) {
    const Files::File& file = files[path];
    identities.emplace_back(file.contents.identity);
    append_field(state, file.state);
    append_field(state, std::to_string(std::ranges::find(identities, file.contents.identity) -
                                       identities.begin()));
  }
  return Digest::of(state).text();
}

void touch(const std::string& path) { utimensat(AT_FDCWD, path.c_str(), nullptr, 0); }

}  // namespace

const Files::File& Files::operator[](const std::string& path) {
  const std::lock_guard lock(mutex_);
  const auto found = files_.find(path);
  if (found != files_.end()) return found->second;
  File& file = files_[path] = read(path);
  if (file.contents.error == 0 && why_not_source_text(file.contents.bytes) == nullptr)
    file.text = texts_.store_text(file.contents.copy().bytes);
  return file;
}

bool Files::have_changed() const {
  return std::ranges::any_of(
      files_, [](const auto& each) { return read(each.first).state != each.second.state; });
}

Cache::Cache(std::string folder, Files& files) : folder_(std::move(folder)), files_(files) {
  const std::optional<Digest> program = Digest::of_file("/proc/self/exe");
  if (!program)
    throw UsageError{"the cache is keyed on shale's own program, which cannot be read: " +
                     describe_file_error(errno)};
  compiler_ = program->text();
  std::error_code error;
  is_new_ = fs::create_directories(folder_, error);
  if (error)
    throw UsageError{formatted("cannot make the cache '{}': {}", folder_, error.message())};
}

std::string Cache::path_of(const std::string& key) const {
  return folder_ + '/' + Digest::of(compiler_ + key).text() + ".entry";
}

std::optional<std::string> Cache::find_output(const std::string& name) const {
  const std::string path = folder_ + '/' + name + ".output";
  FileContents file = read_file(path);
  if (file.error != 0 || Digest::of(file.bytes).text() != name) return std::nullopt;
  touch(path);
  return std::move(file.bytes);
}

// After its digest: the output's name, the messages, the state of the paths, and how many of those
// there are before the included ones.
std::optional<Record> Cache::find(const std::string& key) {
  constexpr size_t kHead = 4;
  const std::string path = path_of(key), bytes = read_file(path).bytes;
  if (bytes.size() < Digest::kDigits ||
      !bytes.starts_with(Digest::of(key + bytes.substr(Digest::kDigits)).text()))
    return std::nullopt;
  const std::vector<std::string> fields =
      fields_of(std::string_view(bytes).substr(Digest::kDigits));
  const size_t count =
      fields.size() < kHead ? SIZE_MAX : whole_number<size_t>(fields[3]).value_or(SIZE_MAX);
  if (count == SIZE_MAX || count > fields.size() - kHead) return std::nullopt;
  const std::span paths = std::span(fields).subspan(kHead, count);
  std::optional<std::string> output =
      state_of(paths, files_) == fields[2] ? find_output(fields[0]) : std::nullopt;
  if (!output) return std::nullopt;
  touch(path);
  const Digest digest = Digest::of(*output);
  return Record{{}, {paths.end(), std::span(fields).end()}, fields[1], std::move(*output), digest};
}

void Cache::add(const std::string& key, const Record& record) {
  const std::string name = record.digest.text();
  if (!find_output(name)) write_in_place(folder_ + '/' + name + ".output", record.output);
  std::string bytes;
  for (const std::string& field :
       {name, record.messages, state_of(record.paths, files_), std::to_string(record.paths.size())})
    append_field(bytes, field);
  for (const std::string& path : record.paths) append_field(bytes, path);
  for (const std::string& path : record.included_paths) append_field(bytes, path);
  write_in_place(path_of(key), Digest::of(key + bytes).text() + bytes);
  constexpr u64 kLargestBlock = 1 << 16;
  most_added_ += record.output.size() + bytes.size() + 2 * kLargestBlock;
}

void Cache::trim(u64 most_bytes) const {
  if (most_added_ <= (is_new_ ? most_bytes : 0)) return;
  const auto for_each_own = [&](const auto& visit) {
    std::error_code error;
    for (fs::directory_iterator at(folder_, error); !error && at != fs::directory_iterator();
         at.increment(error)) {
      const std::string name = at->path().filename();
      struct stat status {};
      if (Digest::starts(name) &&
          (name.find(".entry") == Digest::kDigits || name.find(".output") == Digest::kDigits) &&
          stat(at->path().c_str(), &status) == 0)
        visit(at->path(), status);
    }
  };
  const auto bytes_of = [](const struct stat& status) {
    return static_cast<u64>(status.st_blocks) * S_BLKSIZE;
  };
  // By the second, so that memory does not grow with the entries.
  std::map<time_t, u64, std::greater<>> ages;
  for_each_own([&](const fs::path&, const struct stat& status) {
    ages[status.st_mtime] += bytes_of(status);
  });
  auto oldest = ages.begin();
  for (; oldest != ages.end() && oldest->second <= most_bytes; ++oldest)
    most_bytes -= oldest->second;
  if (oldest == ages.end()) return;
  for_each_own([&](const fs::path& path, const struct stat& status) {
    const bool fits = status.st_mtime == oldest->first && bytes_of(status) <= most_bytes;
    if (fits) most_bytes -= bytes_of(status);
    if (!fits && status.st_mtime <= oldest->first) std::remove(path.c_str());
  });
}

}  // namespace shale::cli::build
