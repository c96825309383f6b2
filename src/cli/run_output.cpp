#include "cli/run_output.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <string_view>
#include <utility>

#include "cli/data_syntax.h"
#include "job/numbers.h"

namespace shale::cli {
namespace {

using namespace exec;
using Json = nlohmann::ordered_json;

struct TracedLine {
  Position position;
  std::string_view text;
  std::vector<std::pair<std::string, std::string>> values;
};

// Groups the trace's events by source line. A result that is assigned to no variable is shown only
// for SPIR-V assembly, under the id that its line starts with.
std::vector<TracedLine> traced_lines(const Outcome& outcome, const driver::Runnable& shader) {
  const SourceManager& sources = shader.unit->sources;
  std::vector<TracedLine> lines;
  for (const TraceEvent& event : outcome.trace) {
    if (event.loc == Loc::None) continue;
    const Position position = sources.position(event.loc);
    const std::string_view text = split(sources.line_text(sources.file_loc(event.loc)), '\n')[0];
    if (lines.empty() || lines.back().position.line != position.line ||
        lines.back().position.path != position.path)
      lines.push_back({position, text, {}});
    if (!event.name.empty()) {
      lines.back().values.emplace_back(event.name, event.value);
    } else if (!event.value.empty() && text.starts_with('%')) {
      lines.back().values.assign({{std::string(text.substr(0, text.find(' '))), event.value}});
    }
  }
  return lines;
}

// Calls `visit` with the text of each value.
template <class Visit>
void for_each_value(const Job& job, const Outcome& outcome, u32 index, Visit visit) {
  const Resource& resource = job.resources[index];
  const Scalar scalar = resource.format.scalar;
  for (size_t at = 0; at + stored_size(scalar) <= resource.bytes.size();
       at += stored_size(scalar)) {
    const bool is_undefined = index < outcome.undefined.size() &&
                              !outcome.undefined[index].empty() &&
                              outcome.undefined[index][at] != 0;
    visit(is_undefined ? "undefined" : number_text(load_bits(&resource.bytes[at], scalar), scalar));
  }
}

// JSON has no infinity or NaN, so those are written as strings.
Json json_value(const std::string& text, Scalar scalar) {
  if (text == "undefined") return {};
  if (text.ends_with("inf") || text == "nan") return text;
  if (!is_float(scalar)) return Json::parse(text);
  double value = 0;
  parse_double(text, value);
  return value;
}

}  // namespace

std::vector<RunOutput::Shown> written_resources(const Job& job,
                                                std::span<const Interface> interfaces) {
  std::vector<RunOutput::Shown> shown;
  const auto add = [&](std::string key, u32 resource, bool is_target) {
    if (std::ranges::count(shown, resource, &RunOutput::Shown::resource) == 0)
      shown.push_back({std::move(key), resource, is_target});
  };
  for (const Interface& interface : interfaces) {
    std::vector<Descriptor> descriptors = interface.descriptors;
    std::ranges::stable_sort(descriptors, {}, [](const Descriptor& descriptor) {
      return pair_key(descriptor.set, descriptor.binding);
    });
    for (const Descriptor& descriptor : descriptors) {
      const std::vector<u32>& elements = find_binding(job, descriptor)->resources;
      // In OpenGL an image and a storage buffer can have the same binding. The image is then listed
      // under its name.
      const bool is_place_taken =
          descriptor.binding_class == BindingClass::Image &&
          std::ranges::any_of(descriptors, [&](const Descriptor& other) {
            return other.is_written && other.is_memory() && other.place() == descriptor.place();
          });
      const std::string place = is_place_taken ? descriptor.label() : descriptor.place();
      for (size_t i = 0; descriptor.is_written && i < elements.size(); ++i)
        add(place + (descriptor.is_array ? formatted("[{}]", i) : ""), elements[i], false);
    }
    for (const Reference& reference :
         interface.writes_through_references ? job.references : std::vector<Reference>())
      add(job.resources[reference.target].name, reference.target, false);
  }
  for (const Target& target : job.targets) add(slot_text(target.slot), target.resource, true);
  return shown;
}

std::string RunOutput::as_text() const {
  std::string text;
  for (const TracedLine& line : traced_lines(outcome, traced)) {
    text += formatted("{}:{}: {}\n", line.position.path, line.position.line, line.text);
    for (const auto& [name, value] : line.values) text += formatted("    {} = {}\n", name, value);
  }
  text += outcome.printed;
  for (const Shown& each : shown) {
    const Resource& resource = job.resources[each.resource];
    text +=
        formatted("{} ({}{}):", resource.name,
                  each.key == resource.name
                      ? ""
                      : formatted("{}{}, ", each.is_target && each.key[0] <= '9' ? "location " : "",
                                  each.key),
                  type_text(resource.format));
    for_each_value(job, outcome, each.resource,
                   [&](const std::string& value) { text += ' ' + value; });
    text += '\n';
  }
  for (const auto& [name, fault] : checked)
    text += formatted("{}: {}\n", name, fault.empty() ? "passed" : "FAILED");
  return text;
}

std::string RunOutput::as_json() const {
  Json document = {{"buffers", Json::object()}};
  for (const Shown& each : shown) {
    Json& values = document[each.is_target ? "outputs" : "buffers"][each.key] = Json::array();
    for_each_value(job, outcome, each.resource, [&](const std::string& value) {
      values.push_back(json_value(value, job.resources[each.resource].format.scalar));
    });
  }
  for (const auto& [name, fault] : checked)
    document["results"].push_back({{"name", name}, {"passed", fault.empty()}});
  if (!outcome.printed.empty()) document["printed"] = outcome.printed;
  for (const TracedLine& line : traced_lines(outcome, traced)) {
    Json values = Json::array();
    for (const auto& [name, value] : line.values)
      values.push_back({{"name", name}, {"value", value}});
    document["trace"].push_back(
        {{"file", line.position.path}, {"line", line.position.line}, {"assigned", values}});
  }
  return document.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace shale::cli
