#include "report/diagnostics.h"

#include <nlohmann/json.hpp>
#include <optional>

#include "os/files.h"
#include "os/process.h"
#include "output/files.h"
#include "output/streams.h"

namespace shale::report {
namespace {

using Json = nlohmann::ordered_json;

Json place_of(const Message& message) {
  const auto known = [&](u32 number) { return message.column == 0 ? Json() : Json(number); };
  return {{"file", message.path.empty() ? Json() : Json(message.path)},
          {"line", known(message.line)},
          {"column", known(message.column)}};
}

Json as_json(const Message& message) {
  Json json = {{"severity", severity_name(message.severity)}, {"message", message.text}};
  json.update(place_of(message));
  return json;
}

Json as_json(const TextRange& range) {
  if (range.line == 0) return {};
  return {{"line", range.line},
          {"column", range.column},
          {"end_line", range.end_line},
          {"end_column", range.end_column}};
}

Json as_json(const std::optional<Fix>& fix) {
  if (!fix) return {};
  return {{"range", as_json(fix->range)}, {"replacement", fix->replacement}};
}

Json as_json(const Diagnostic& diagnostic) {
  Json json = as_json(diagnostic.message);
  if (diagnostic.message.severity == Severity::Remark)
    json.update(
        {{"topic", diagnostic.topic}, {"outcome", diagnostic.is_missed ? "missed" : "done"}});
  json.update({{"id", id_of(diagnostic)},
               {"range", as_json(diagnostic.range)},
               {"fix", as_json(diagnostic.fix)},
               {"included_from", Json::array()},
               {"notes", Json::array()}});
  for (const Message& include : diagnostic.included_from)
    json["included_from"].push_back(place_of(include));
  for (const Message& note : diagnostic.notes) json["notes"].push_back(as_json(note));
  return json;
}

std::string as_json_document(const std::vector<Diagnostic>& diagnostics) {
  Json list = Json::array();
  for (const Diagnostic& diagnostic : diagnostics) list.push_back(as_json(diagnostic));
  const Json document = {{"version", 1}, {"diagnostics", list}};
  return document.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

bool terminal_wants_colour() {
  return os::is_standard_error_a_terminal() && os::environment_variable("NO_COLOR").empty();
}

}  // namespace

void Reporter::add(std::vector<Diagnostic> diagnostics) {
  for (Diagnostic& diagnostic : diagnostics) {
    if (invocation_.json_diagnostics) {
      for_json_.push_back(std::move(diagnostic));
      continue;
    }
    if (!invocation_.shows_warning_names) diagnostic.warning_name = {};
    if (invocation_.messages_path.empty()) {
      const bool colour = invocation_.colour ? *invocation_.colour : terminal_wants_colour();
      output::write_error_stream(render(diagnostic, colour, invocation_.place_format));
    } else {
      for_file_ += render(diagnostic, false, invocation_.place_format);
    }
  }
}

void Reporter::finish() const {
  const std::string text = invocation_.json_diagnostics ? as_json_document(for_json_) : for_file_;
  if (invocation_.messages_path.empty()) return output::write_error_stream(text);
  try {
    output::write_result(invocation_, invocation_.messages_path, text);
  } catch (const options::UsageError&) {
    output::write_error_stream(text);  // so that the messages are not lost
    throw;
  }
}

}  // namespace shale::report
