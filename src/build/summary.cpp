#include "build/summary.h"

#include <algorithm>
#include <functional>

namespace shale::build {
namespace {

using State = Built::State;

std::string joined(const std::vector<std::string>& words) {
  std::string text;
  for (const std::string& word : words) text += (text.empty() ? "" : " ") + word;
  return text;
}

// Whether all permutations that differ only in this axis have equal outputs. It is false if no two
// such permutations were built. `own` is the shader's part of the table.
bool never_changes_output(const Shader& shader, const Axis& axis, std::span<const Built> own) {
  bool is_tried = false;
  for (u64 start = 0; start < shader.count; ++start) {
    const Built* first = nullptr;
    for (u64 choice = 0; choice < axis.values.size() && shader.choice(start, axis) == 0; ++choice) {
      const Built& built = own[start + choice * axis.stride];
      if (!built.has_output()) continue;
      if (first != nullptr && first->output != built.output) return false;
      is_tried = is_tried || first != nullptr;
      first = &built;
    }
  }
  return is_tried;
}

}  // namespace

std::string describe_messages(const Plan& plan,
                              const std::map<std::string, MessageGroup>& message_groups) {
  std::map<u64, std::string> in_order;
  for (const auto& [message, group] : message_groups) {
    const std::string& name = plan.shader_of(group.first).name;
    const std::string defines = joined(group.common_defines);
    in_order[group.first] +=
        message + (group.count == 1
                       ? formatted("  in {}{}{}\n", name, defines.empty() ? "" : ", with ", defines)
                       : formatted("  in {} permutations, first in {}{}{}\n", group.count, name,
                                   defines.empty() ? "" : "; all have ", defines));
  }
  std::string text;
  for (const auto& each : in_order) text += each.second;
  return text;
}

std::string summarize(const Plan& plan, std::span<const Built> table, bool is_whole,
                      double seconds) {
  constexpr size_t kSlowest = 3;
  const auto count = [&](State state) { return std::ranges::count(table, state, &Built::state); };
  std::set<Digest> outputs;
  for (const Built& built : table) {
    if (built.has_output()) outputs.insert(built.output);
  }
  std::string text = formatted(
      "{} compiled, {} the same after preprocessing, {} cached, {} failed; {} distinct outputs in "
      "{:.2f} s\n",
      count(State::Compiled), count(State::Shared), count(State::Cached), count(State::Failed),
      outputs.size(), seconds);
  std::vector<std::pair<double, const Shader*>> times;
  for (const Shader& shader : plan.shaders) {
    const std::span own = table.subspan(shader.first, shader.count);
    double sum = 0;
    for (const Built& built : own) sum += built.state == State::Cached ? 0 : built.seconds;
    if (sum != 0 && plan.shaders.size() > 1) times.emplace_back(sum, &shader);
    std::vector<std::string> idle;
    for (const Axis& axis : shader.axes) {
      if (is_whole && never_changes_output(shader, axis, own)) idle.push_back(axis.macro);
    }
    if (!idle.empty())
      text += formatted("never changed an output of {}: {}\n", shader.name, joined(idle));
  }
  std::ranges::sort(times, std::greater());
  times.resize(std::min(times.size(), kSlowest));
  for (const auto& [sum, shader] : times)
    text += formatted("among the slowest: {}, {:.3f} s\n", shader->name, sum);
  return text;
}

}  // namespace shale::build
