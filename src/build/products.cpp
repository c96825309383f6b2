#include "build/products.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstring>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "os/files.h"
#include "source/input_log.h"

namespace shale::build {
namespace {

using Json = nlohmann::ordered_json;
namespace fs = std::filesystem;

constexpr int kVersion = 1;
constexpr std::string_view kHeaderStart = "/* Written by shale build. */";

std::string output_name(const Built& built) {
  return built.output.text() + std::string(kEndings[built.ending]);
}
std::string reflection_name(const Built& built) {
  return built.reflection.text() + std::string(kReflectionEnding);
}

// Writes one entry on each line. A JSON tree of all the entries would take too much memory.
std::string index_of(const Plan& plan, std::span<const Built> table) {
  std::string text = formatted("{{\"version\": {}, \"permutations\": [", kVersion);
  for (u64 number = 0; number < table.size(); ++number) {
    const Built& built = table[number];
    if (!built.has_output()) continue;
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

std::string header_of(const Plan& plan, std::span<const Built> table) {
  std::string name = fs::path(plan.header).stem().string();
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
    if (!built.has_output()) continue;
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

// Deletes only files whose names are the digests of their bytes, since any other may be the user's.
void remove_unlisted(const Plan& plan, std::span<const Built> table) {
  std::vector<std::array<char, Digest::kDigits>> listed;
  const auto key_of = [](const std::string& name) {
    std::array<char, Digest::kDigits> key{};
    name.copy(key.data(), key.size());
    return key;
  };
  for (const Built& built : table) {
    if (built.has_output()) listed.push_back(key_of(built.output.text()));
    if (built.has_output() && plan.reflects) listed.push_back(key_of(built.reflection.text()));
  }
  std::ranges::sort(listed);
  std::error_code error;
  for (fs::directory_iterator at(plan.output, error); !error && at != fs::directory_iterator();
       at.increment(error)) {
    const std::string stem = at->path().stem().string(), ending = at->path().extension().string();
    const bool is_output = ending == kReflectionEnding ||
                           (!ending.empty() && std::ranges::count(kEndings, ending) != 0);
    if (is_output && Digest::starts(stem) && !std::ranges::binary_search(listed, key_of(stem)) &&
        Digest::of(read_old_output(at->path().string()).bytes).text() == stem)
      os::remove_file(at->path().string());
  }
}

// Refuses to replace a file that may be the user's. A file that shale wrote contains `mark`, unless
// a crash has filled it with zeros or truncated it to a prefix of `start`.
void check_is_ours(const std::string& path, std::string_view start, std::string_view mark) {
  std::string old = read_old_output(path).bytes;
  std::erase(old, '\0');
  if (input_log::has(path) || (!start.starts_with(old) && old.find(mark) == std::string::npos))
    throw UsageError{formatted(
        "'{}' was not written by 'shale build', or is damaged, so it is not replaced; move or "
        "delete it",
        path)};
}

}  // namespace

std::string read_output(const Plan& plan, const Built& built) {
  const std::string path = plan.output + '/' + output_name(built);
  FileContents file = read_old_output(path);
  if (Digest::of(file.bytes) != built.output)
    throw UsageError{formatted("the output '{}' is missing or damaged", path)};
  return std::move(file.bytes);
}

void write_products(const Plan& plan, std::span<const Built> table) {
  const std::string index = plan.index_path();
  if (!plan.header.empty()) check_is_ours(plan.header, kHeaderStart, kHeaderStart);
  check_is_ours(index, index_of(plan, {}), "\"permutations\"");
  if (!plan.header.empty()) update_file(plan.header, header_of(plan, table));
  update_file(index, index_of(plan, table));
  remove_unlisted(plan, table);
}

}  // namespace shale::build
