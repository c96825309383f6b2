#include "build/cache.h"

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <map>

#include "options/values.h"
#include "os/files.h"
#include "os/process.h"

namespace shale::build {
namespace {

namespace fs = std::filesystem;

Files::File read(const std::string& path) {
  Files::File file{read_file(path), {}, {}};
  file.fingerprint = file.contents.error != 0 ? std::to_string(file.contents.error)
                                              : Digest::of(file.contents.bytes).text();
  return file;
}

// Takes the first field off `record`.
std::optional<std::string_view> take_field(std::string_view& record) {
  const size_t colon = record.find(':');
  const std::optional<size_t> size = whole_number<size_t>(record.substr(0, colon));
  if (colon == std::string_view::npos || !size || *size >= record.size() - colon)
    return std::nullopt;
  const std::string_view field = record.substr(colon + 1, *size);
  record.remove_prefix(colon + 1 + *size);
  return field;
}

std::vector<std::string> fields_of(std::string_view record) {
  std::vector<std::string> fields;
  while (const std::optional<std::string_view> field = take_field(record))
    fields.emplace_back(*field);
  return fields;
}

// Hashes the contents of the files, and which paths lead to the same file. The latter matters to
// `#pragma once`.
std::string fingerprint_of(std::span<const std::string> paths, Files& files) {
  std::string state;
  state.reserve(paths.size() * 48);
  std::vector<std::string_view> identities;
  identities.reserve(paths.size());
  for (const std::string& path : paths) {
    const Files::File& file = files[path];
    identities.emplace_back(file.contents.identity);
    append_field(state, file.fingerprint);
    append_field(state, std::to_string(std::ranges::find(identities, file.contents.identity) -
                                       identities.begin()));
  }
  return Digest::of(state).text();
}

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

std::map<std::string, std::string> Files::portable_fingerprints() const {
  std::map<std::string, std::string> all;
  for (const auto& [path, file] : files_) all[path] = file.portable_fingerprint();
  return all;
}

bool Files::have_changed() const {
  return std::ranges::any_of(files_, [](const auto& each) {
    return read(each.first).fingerprint != each.second.fingerprint;
  });
}

Cache::Cache(std::string folder, Files& files) : folder_(std::move(folder)), files_(files) {
  const std::optional<Digest> program = Digest::of_file(os::executable_path().c_str());
  if (!program)
    throw options::UsageError{"the cache is keyed on shale's own program, which cannot be read: " +
                              describe_file_error(errno)};
  compiler_ = program->text();
  std::error_code error;
  is_new_ = fs::create_directories(folder_, error);
  if (error)
    throw options::UsageError{
        formatted("cannot make the cache '{}': {}", folder_, error.message())};
}

std::string Cache::name_of(const std::string& key) const {
  return Digest::of(compiler_ + key).text();
}

std::string Cache::path_of(const std::string& name) const {
  return folder_ + '/' + name + ".entry";
}

std::optional<std::string> Cache::output_in(const std::string& holder,
                                            std::string_view digest) const {
  const std::string path = path_of(holder), bytes = read_old_output(path).bytes;
  std::string_view rest = bytes;
  const std::optional<std::string_view> output = take_field(rest);
  if (!output || Digest::of(*output).text() != digest) return std::nullopt;
  os::touch(path);
  return std::string(*output);
}

std::string Cache::choose_holder(const Digest& output, const std::string& name) {
  const std::lock_guard lock(mutex_);
  if (holders_.size() == kMostRemembered) holders_.clear();
  return holders_.try_emplace(output, name).first->second;
}

std::optional<std::string> Cache::find_output(const Digest& digest) {
  std::unique_lock lock(mutex_);
  const auto found = holders_.find(digest);
  if (found == holders_.end()) return std::nullopt;
  const std::string holder = found->second;
  lock.unlock();
  return output_in(holder, digest.text());
}

// An entry is a list of fields:
//   the output, or an empty field if another entry holds it
//   a checksum of the key and the remaining fields
//   the output's digest, and the name of its holder
//   the messages
//   the fingerprint of the paths that were tried, and their number
//   those paths, and then the included paths
std::optional<Record> Cache::find(const std::string& key) {
  constexpr size_t kHead = 5;
  const std::string name = name_of(key), path = path_of(name), bytes = read_old_output(path).bytes;
  std::string_view rest = bytes;
  const std::optional<std::string_view> held = take_field(rest), check = take_field(rest);
  if (!held || check != Digest::of(key + std::string(rest)).text()) return std::nullopt;
  const std::vector<std::string> fields = fields_of(rest);
  const size_t count =
      fields.size() < kHead ? SIZE_MAX : whole_number<size_t>(fields[4]).value_or(SIZE_MAX);
  if (count == SIZE_MAX || count > fields.size() - kHead) return std::nullopt;
  const std::span paths = std::span(fields).subspan(kHead, count);
  if (fingerprint_of(paths, files_) != fields[3]) return std::nullopt;
  const std::string& holder = fields[1];
  std::string output =
      holder == name ? std::string(*held) : output_in(holder, fields[0]).value_or("");
  const Digest digest = Digest::of(output);
  if (digest.text() != fields[0]) return std::nullopt;
  os::touch(path);
  choose_holder(digest, holder);
  return Record{{}, {paths.end(), std::span(fields).end()}, fields[2], std::move(output), digest};
}

void Cache::add(const std::string& key, const Record& record) {
  const std::string name = name_of(key), holder = choose_holder(record.digest, name);
  std::string rest, bytes;
  for (const std::string& field :
       {record.digest.text(), holder, record.messages, fingerprint_of(record.paths, files_),
        std::to_string(record.paths.size())})
    append_field(rest, field);
  for (const std::string& path : record.paths) append_field(rest, path);
  for (const std::string& path : record.included_paths) append_field(rest, path);
  const std::string_view held = holder == name ? record.output : std::string_view();
  bytes.reserve(held.size() + rest.size() + 2 * Digest::kDigits);
  append_field(bytes, held);
  append_field(bytes, Digest::of(key + rest).text());
  os::write_whole_file(path_of(name), bytes += rest);
  constexpr u64 kLargestBlock = 1 << 16;
  most_added_ += bytes.size() + kLargestBlock;
}

void Cache::trim(u64 most_bytes) const {
  if (most_added_ <= (is_new_ ? most_bytes : 0)) return;
  // Calls `visit` with each entry's path, the time of its last use in seconds, and its size on the
  // disk.
  const auto for_each_entry = [&](const auto& visit) {
    constexpr u64 kNanosecondsPerSecond = 1'000'000'000;
    std::error_code error;
    for (fs::directory_iterator at(folder_, error); !error && at != fs::directory_iterator();
         at.increment(error)) {
      const std::string path = at->path().string(), name = at->path().filename().string();
      if (!Digest::starts(name) || name.find(".entry") != Digest::kDigits) continue;
      if (const std::optional<os::FileStatus> status = os::status_of(path))
        visit(path, status->modified / kNanosecondsPerSecond, status->bytes_on_disk);
    }
  };
  // The first scan sums the sizes by time stamp, to find the oldest second that fits the limit. The
  // second scan deletes what is older. So no list of all the entries is held in memory.
  std::map<u64, u64, std::greater<>> bytes_by_second;
  for_each_entry(
      [&](const std::string&, u64 second, u64 bytes) { bytes_by_second[second] += bytes; });
  auto cutoff = bytes_by_second.begin();
  for (; cutoff != bytes_by_second.end() && cutoff->second <= most_bytes; ++cutoff)
    most_bytes -= cutoff->second;
  if (cutoff == bytes_by_second.end()) return;
  for_each_entry([&](const std::string& path, u64 second, u64 bytes) {
    const bool fits = second == cutoff->first && bytes <= most_bytes;
    if (fits) most_bytes -= bytes;
    if (!fits && second <= cutoff->first) os::remove_file(path);
  });
}

}  // namespace shale::build
