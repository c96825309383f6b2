#include "build/plan.h"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <initializer_list>
#include <set>
#include <sstream>

#include "options/values.h"
#include "options/words.h"

namespace shale::build {
namespace {

using YAML::Node;

constexpr u64 kMostPermutations = 20'000'000;

[[noreturn]] void fail(const Node& at, const std::string& message) {
  throw YAML::Exception(at.Mark(), message);
}

const std::string& text_of(const Node& node) {
  if (!node.IsScalar()) fail(node, "a single value is expected here");
  return node.Scalar();
}

std::vector<Node> list_in(const Node& node) {
  if (!node || node.IsNull()) return {};
  if (!node.IsSequence()) fail(node, "a list is expected here, such as [a, b]");
  return {node.begin(), node.end()};
}

// Gives the keys and values of a map. If `known` is not empty, any other key is an error.
std::vector<std::pair<Node, Node>> entries_in(const Node& node,
                                              std::initializer_list<std::string_view> known = {}) {
  if (!node || node.IsNull()) return {};
  if (!node.IsMap()) fail(node, "keys with values are expected here");
  std::vector<std::pair<Node, Node>> entries;
  std::set<std::string> seen;
  for (const auto& entry : node) {
    const std::string& key = text_of(entry.first);
    SpellingSuggestion suggestion(key);
    for (const std::string_view each : known) suggestion.offer(each);
    if (known.size() != 0 && std::ranges::count(known, key) == 0)
      fail(entry.first, formatted("'{}' is not a key here{}", key, suggestion.hint()));
    if (!seen.insert(key).second) fail(entry.first, formatted("'{}' is given twice", key));
    entries.emplace_back(entry.first, entry.second);
  }
  return entries;
}

std::optional<std::string> value_of(const Node& node) {
  return node.IsNull() ? std::nullopt : std::optional(text_of(node));
}

void read_axes(const Node& node, Shader& shader) {
  for (const auto& [key, values] : entries_in(node)) {
    if (!options::is_identifier(key.Scalar()))
      fail(key, formatted("'{}' is not the name of a macro", key.Scalar()));
    Axis& axis = shader.axes.emplace_back(Axis{key.Scalar(), {}});
    for (const Node& value : list_in(values)) {
      if (std::ranges::count(axis.values, value_of(value)) != 0)
        fail(value, "this value is given twice");
      axis.values.push_back(value_of(value));
    }
    if (axis.values.empty()) fail(key, "an axis needs at least one value");
  }
  for (auto axis = shader.axes.rbegin(); axis != shader.axes.rend(); ++axis) {
    axis->stride = shader.count;
    shader.count *= axis->values.size();
    if (shader.first + shader.count > kMostPermutations)
      fail(node, formatted("there are more than {} permutations", kMostPermutations));
  }
}

void read_exclusion(const Node& node, Shader& shader) {
  auto& exclusion = shader.exclusions.emplace_back();
  for (const auto& [key, value] : entries_in(node)) {
    const auto axis = std::ranges::find(shader.axes, key.Scalar(), &Axis::macro);
    if (axis == shader.axes.end())
      fail(key, formatted("'{}' is not an axis of this shader", key.Scalar()));
    const auto choice = std::ranges::find(axis->values, value_of(value));
    if (choice == axis->values.end())
      fail(key, formatted("the axis '{}' does not have this value", key.Scalar()));
    exclusion.emplace_back(axis - shader.axes.begin(), choice - axis->values.begin());
  }
  if (exclusion.empty()) fail(node, "an exclusion needs at least one axis");
}

Shader read_shader(const Node& node, const Node& common_flags, u64 first) {
  entries_in(node, {"name", "source", "entry", "flags", "axes", "exclude"});
  if (!node.IsMap() || !node["source"]) fail(node, "a shader needs a 'source'");
  const std::string& source = text_of(node["source"]);
  Shader shader{.name = source, .arguments = {}, .first = first};
  for (const Node& flags : {common_flags, node["flags"]}) {
    for (const Node& flag : list_in(flags)) shader.arguments.push_back(text_of(flag));
  }
  if (node["entry"]) {
    shader.arguments.push_back("-fentry-point=" + text_of(node["entry"]));
    shader.name += ':' + text_of(node["entry"]);
  }
  if (node["name"]) shader.name = text_of(node["name"]);
  shader.arguments.push_back(source.starts_with('-') ? "./" + source : source);
  read_axes(node["axes"], shader);
  for (const Node& exclusion : list_in(node["exclude"])) read_exclusion(exclusion, shader);
  return shader;
}

// Names a likely cause of a syntax error that is invisible in an editor.
const char* hint_for(std::string_view text, const YAML::Exception& error) {
  if (dynamic_cast<const YAML::ParserException*>(&error) == nullptr) return "";
  if (text.find("\n\t") != std::string_view::npos)
    return "; YAML is indented with spaces, and this has tabs";
  return text.find("\xC2\xA0") != std::string_view::npos ? "; the file has a no-break space" : "";
}

}  // namespace

bool Shader::excludes(u64 index) const {
  return std::ranges::any_of(exclusions, [&](const auto& exclusion) {
    return std::ranges::all_of(exclusion, [&](const auto& each) {
      return choice(index, axes[each.first]) == each.second;
    });
  });
}

std::vector<std::string> Shader::defines(u64 index) const {
  std::vector<std::string> all;
  for (const Axis& axis : axes) {
    if (const std::optional<std::string>& value = axis.values[choice(index, axis)])
      all.push_back(axis.macro + '=' + *value);
  }
  return all;
}

const Shader& Plan::shader_of(u64 number) const {
  return std::ranges::upper_bound(shaders, number, {}, &Shader::first)[-1];
}

Plan read_manifest(const std::string& path, const std::string& text) try {
  const Node root = YAML::Load(text);
  entries_in(root, {"version", "output", "header", "reflect", "flags", "shaders"});
  if (!root.IsMap() || !root["version"]) fail(root, "a manifest needs 'version: 1'");
  if (text_of(root["version"]) != "1")
    fail(root["version"], "this shale reads only manifests of version 1");
  Plan plan;
  if (root["output"]) plan.output = text_of(root["output"]);
  if (root["header"]) plan.header = text_of(root["header"]);
  if (root["reflect"] && !YAML::convert<bool>::decode(root["reflect"], plan.reflects))
    fail(root["reflect"], "true or false is expected here");
  std::set<std::string> names;
  for (const Node& each : list_in(root["shaders"])) {
    plan.shaders.push_back(read_shader(each, root["flags"], plan.count()));
    if (!names.insert(plan.shaders.back().name).second)
      fail(each,
           formatted("two shaders are named '{}'; give one a 'name'", plan.shaders.back().name));
  }
  if (plan.shaders.empty()) fail(root, "the manifest lists no 'shaders'");
  return plan;
} catch (const YAML::Exception& error) {
  throw UsageError{formatted("{}:{}:{}: {}", path, std::max(error.mark.line, 0) + 1,
                             std::max(error.mark.column, 0) + 1,
                             error.msg + hint_for(text, error))};
}

Plan read_job_list(const std::string& path, const std::string& text) {
  constexpr std::string_view kVersionMark = "# shale jobs ";
  Plan plan;
  std::istringstream lines(text);
  u32 number = 0;
  for (std::string line; std::getline(lines, line);) try {
      if (++number == 1 && line.starts_with(kVersionMark) &&
          options::split_words(line).back() != "1")
        throw UsageError{"this shale reads only job lists of version 1"};
      const size_t start = line.find_first_not_of(" \t");
      if (start != std::string::npos && line[start] != '#')
        plan.shaders.push_back({.name = formatted("line {}", number),
                                .arguments = options::split_words(line),
                                .first = plan.count()});
    } catch (const UsageError& error) {
      throw UsageError{formatted("{}:{}: {}", path, number, error.message)};
    }
  if (plan.shaders.empty()) throw UsageError{formatted("'{}' lists no jobs", path)};
  return plan;
}

}  // namespace shale::build
