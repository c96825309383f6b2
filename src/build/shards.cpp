#include "build/shards.h"

#include <nlohmann/json.hpp>

#include "build/products.h"
#include "os/files.h"
#include "output/streams.h"

namespace shale::build {
namespace {

// Shard files of version 1 lack the field "sources".
constexpr int kShardVersion = 2;

std::string shard_path(const Plan& plan, Shard shard) {
  return formatted("{}/shard-{}-of-{}.json", plan.output, shard.index, shard.count);
}

class ShardMerger {
 public:
  ShardMerger(const Plan& plan, std::span<Built> table, const std::string& origin, Files& files)
      : plan_(plan), table_(table), origin_(Digest::of(origin).text()), files_(files) {}

  void add(Shard shard) {
    const std::string path = shard_path(plan_, shard);
    const FileContents file = read_old_output(path);
    if (file.error != 0)
      throw UsageError{formatted("shard {}/{} has not been built: cannot read '{}': {}",
                                 shard.index, shard.count, path, describe_file_error(file.error))};
    const std::string damaged = formatted("'{}' is damaged; build that shard again", path);
    try {
      const nlohmann::json document = nlohmann::json::parse(file.bytes);
      const int version = document.at("version");
      if (version < 1 || version > kShardVersion)
        throw UsageError{formatted("'{}' is of version {}, and this shale reads only 1 to {}", path,
                                   version, kShardVersion)};
      if (document.at("origin") != origin_)
        throw UsageError{formatted("'{}' is of another manifest; build that shard again", path)};
      if (version == 1) {
        output::write_error_stream(formatted(
            "shale: warning: '{}' does not record its sources, so they are not checked\n", path));
      } else {
        for (const auto& source : document.at("sources").items())
          check_source(shard, source.key(), source.value());
      }
      for (const nlohmann::json& row : document.at("permutations")) {
        if (row.at(0) >= table_.size() || row.at(1) >= std::size(kEndings))
          throw UsageError{damaged};
        Built& built = table_[row.at(0)] = {
            {row.at(2), row.at(3)}, {row.at(4), row.at(5)}, 0, Built::State::Cached, row.at(1)};
        if (built.ending != 0) read_output(plan_, built);
      }
    } catch (const nlohmann::json::exception&) {
      throw UsageError{damaged};
    }
  }

 private:
  // The machine that merges need not have the sources.
  void check_source(Shard shard, const std::string& path, const std::string& version) {
    if (const Files::File& here = files_[path];
        here.contents.error == 0 && here.portable_fingerprint() != version)
      throw UsageError{formatted("'{}' has changed since shard {}/{} was built; build it again",
                                 path, shard.index, shard.count)};
    const auto& [first_shard, first_version] =
        seen_.try_emplace(path, shard.index, version).first->second;
    if (first_version != version)
      throw UsageError{
          formatted("shards {0}/{2} and {1}/{2} were built from different versions of "
                    "'{3}'; build them again",
                    first_shard, shard.index, shard.count, path)};
  }

  const Plan& plan_;
  std::span<Built> table_;
  std::string origin_;
  Files& files_;
  std::map<std::string, std::pair<u32, std::string>>
      seen_;  // by path, the first shard that read it and its fingerprint there
};

}  // namespace

void write_shard(const Plan& plan, std::span<const Built> table, Shard shard,
                 const std::string& origin, const Files& files) {
  using Document = nlohmann::ordered_json;
  Document rows = Document::array();
  for (u64 number = shard.index; number < table.size(); number += shard.count) {
    const Built& built = table[number];
    if (built.has_output())
      rows.push_back({number, built.ending, built.output.high, built.output.low,
                      built.reflection.high, built.reflection.low});
  }
  const Document document = {{"version", kShardVersion},
                             {"origin", Digest::of(origin).text()},
                             {"sources", files.portable_fingerprints()},
                             {"permutations", rows}};
  update_file(shard_path(plan, shard),
              document.dump(-1, ' ', false, Document::error_handler_t::replace) + '\n');
}

void merge_shards(const Plan& plan, std::span<Built> table, u32 count, const std::string& origin,
                  Files& files) {
  ShardMerger merger(plan, table, origin, files);
  for (u32 index = 0; index < count; ++index) merger.add({index, count});
}

void remove_shard(const Plan& plan, Shard shard) { os::remove_file(shard_path(plan, shard)); }

}  // namespace shale::build
