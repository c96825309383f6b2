#include "cli/build/products.h"

#include <cstring>
#include <filesystem>
#include <nlohmann/json.hpp>

namespace shale::cli::build {
namespace {

using Json = nlohmann::ordered_json;
namespace fs = std::filesystem;

constexpr int kVersion = 1;
constexpr std::string_view kHeaderStart = "/* Written by shale build. */",
                           kIndexStart = "\"permutations\"";

std::string output_name(const Built& built) {
  return built.output.text() + std::string(kEndings[built.ending]);
}
std::string reflection_name(const Built& built) {
  return built.reflection.text() + std::string(kReflectionEnding);
}

// One line an entry, and never a whole document in memory.
std::string index_of(const Plan& plan, std::span<const Built> table) {
  std::string text = formatted("{{\"version\": {}, \"permutations\": [", kVersion);
  for (u64 number = 0; number < table.size(); ++number) {
    const Built& built = table[number];
    if (!built.is_there()) continue;
    const Shader& shader = plan.shader_of(number);
    Json entry = {{"shader", shader.name},
                  {"defines", Json::object()},
                  {"output", built.ending != 0 ? Json(output_name(built)) : Json()}};
    for (const Axis& axis : shader.axes) {
      if (const auto& value = axis.values[shader.choice(number - shader.first, axis)])
        entry["defines"][axis.macro] = *value;
    }
    if (plan.reflects) entry["reflection"] = reflection_name(built);
    (text += text.ends_with('[') ? "\n" : ",\n") +=
        entry.dump(-1, ' ', false, Json::error_handler_t::replace);
  }
  return std::move(text) + "\n]}\n";
}

std::string c_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    const bool is_plain = c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '?';
    quoted += is_plain ? std::string(1, c) : formatted("\\{:03o}", static_cast<u8>(c));
  }
  return quoted + '"';
}

std::string read_output(const Plan& plan, const Built& built) {
  const std::string path = plan.output + '/' + output_name(built);
  FileContents file = read_file(path);
  if (Digest::of(file.bytes) != built.output)
    throw UsageError{formatted("the output '{}' is missing or damaged", path)};
  return std::move(file.bytes);
}

std::string header_of(const Plan& plan, std::span<const Built> table) {
  std::string name = fs::path(plan.header).stem();
  std::ranges::replace_if(
      name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  if (name.empty() || std::isdigit(static_cast<unsigned char>(name[0])) != 0)
    name.insert(0, "shaders_");
  std::string text = std::string(kHeaderStart) +
                     "\n#pragma once\n\n#include <stddef.h>\n#include <stdint.h>\n",
              rows;
  std::set<Digest> written;
  for (u64 number = 0; number < table.size(); ++number) {
    const Built& built = table[number];
    if (!built.is_there()) continue;
    const std::string array = name + '_' + built.output.text();
    const Shader& shader = plan.shader_of(number);
    std::string defines;
    for (const std::string& define : shader.defines(number - shader.first))
      defines += (defines.empty() ? "" : " ") + define;
    rows += formatted("  {{{0}, {1}, {2}, sizeof {2}}},\n", c_string(shader.name),
                      c_string(defines), array);
    if (!written.insert(built.output).second) continue;
    const std::string bytes = read_output(plan, built);
    text += formatted("\nstatic const uint32_t {}[] = {{", array);
    for (size_t at = 0; at < bytes.size(); at += sizeof(u32)) {
      u32 word = 0;
      std::memcpy(&word, &bytes[at], sizeof word);
      text += formatted("{}{:#x},", at % 32 == 0 ? "\n  " : " ", word);
    }
    text += "\n};\n";
  }
  return text +
         formatted(
             "\nstatic const struct {0}_permutation {{\n  const char* shader;\n  const char* "
             "defines;\n  const uint32_t* words;\n  size_t bytes;\n}} {0}_index[] = {{\n{1}}};\n",
             name, rows);
}

// Only a file whose name is the digest of its bytes is surely one of ours.
void remove_unlisted(const Plan& plan, std::span<const Built> table) {
  std::vector<std::array<char, Digest::kDigits>> listed;
  const auto key_of = [](const std::string& name) {
    std::array<char, Digest::kDigits> key{};
    name.copy(key.data(), key.size());
    return key;
  };
  for (const Built& built : table) {
    if (built.is_there()) listed.push_back(key_of(built.output.text()));
    if (built.is_there() && plan.reflects) listed.push_back(key_of(built.reflection.text()));
  }
  std::ranges::sort(listed);
  std::error_code error;
  for (fs::directory_iterator at(plan.output, error); !error && at != fs::directory_iterator();
       at.increment(error)) {
    const std::string stem = at->path().stem(), ending = at->path().extension();
    const bool is_output = ending == kReflectionEnding ||
                           (!ending.empty() && std::ranges::count(kEndings, ending) != 0);
    if (is_output && Digest::starts(stem) && !std::ranges::binary_search(listed, key_of(stem)) &&
        Digest::of(read_file(at->path()).bytes).text() == stem)
      std::remove(at->path().c_str());
  }
}

std::string shard_path(const Plan& plan, Shard shard) {
  return formatted("{}/shard-{}-of-{}.json", plan.output, shard.index, shard.count);
}

}  // namespace

void write_products(const Plan& plan, std::span<const Built> table) {
  const std::string index = plan.output + "/index.json";
  for (const auto& [path, start] : {std::pair(plan.header, kHeaderStart), {index, kIndexStart}}) {
    if (const std::string old = read_file(path).bytes;
        !old.empty() && old.find(start) == std::string::npos)
      throw UsageError{
          formatted("'{}' was not written by 'shale build', so it is not replaced", path)};
  }
  if (!plan.header.empty()) update_file(plan.header, header_of(plan, table));
  update_file(index, index_of(plan, table));
  remove_unlisted(plan, table);
}

void write_shard(const Plan& plan, std::span<const Built> table, Shard shard,
                 const std::string& origin) {
  Json rows = Json::array();
  for (u64 number = shard.index; number < table.size(); number += shard.count) {
    const Built& built = table[number];
    if (built.is_there())
      rows.push_back({number, built.ending, built.output.high, built.output.low,
                      built.reflection.high, built.reflection.low});
  }
  update_file(
      shard_path(plan, shard),
      Json{{"version", kVersion}, {"origin", Digest::of(origin).text()}, {"permutations", rows}}
              .dump() +
          '\n');
}

void read_shard(const Plan& plan, std::span<Built> table, Shard shard, const std::string& origin) {
  const std::string path = shard_path(plan, shard);
  const FileContents file = read_file(path);
  if (file.error != 0)
    throw UsageError{formatted("shard {}/{} has not been built: cannot read '{}': {}", shard.index,
                               shard.count, path, describe_file_error(file.error))};
  try {
    const Json document = Json::parse(file.bytes);
    if (document.at("version") != kVersion || document.at("origin") != Digest::of(origin).text())
      throw UsageError{formatted("'{}' is of another manifest; build that shard again", path)};
    for (const Json& row : document.at("permutations")) {
      if (row.at(0) >= table.size() || row.at(1) >= std::size(kEndings))
        throw UsageError{formatted("'{}' is damaged", path)};
      Built& built = table[row.at(0)] = {
          {row.at(2), row.at(3)}, {row.at(4), row.at(5)}, 0, Built::State::Cached, row.at(1)};
      if (built.ending != 0) read_output(plan, built);
    }
  } catch (const Json::exception&) {
    throw UsageError{formatted("'{}' is damaged", path)};
  }
}

void remove_shard(const Plan& plan, Shard shard) { std::remove(shard_path(plan, shard).c_str()); }

}  // namespace shale::cli::build
