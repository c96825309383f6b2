#include "cli/report.h"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "cli/outputs.h"

namespace shale::cli {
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

bool terminal_wants_colour() {
  const char* refusal =
      std::getenv("NO_COLOR");  // NOLINT(concurrency-mt-unsafe): there is one thread
  return isatty(STDERR_FILENO) != 0 && (refusal == nullptr || *refusal == '\0');
}

}  // namespace

std::string_view id_of(const Diagnostic& diagnostic) {
  if (diagnostic.message.severity == Severity::Remark) return "remark";
  return diagnostic.warning_name.empty() ? name_of(diagnostic.id) : diagnostic.warning_name;
}

void write_error_stream(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

void Reporter::add(std::vector<Diagnostic> diagnostics) {
  for (Diagnostic& diagnostic : diagnostics) {
    if (invocation_.json_diagnostics) {
      held_.push_back(std::move(diagnostic));
    } else {
      if (!invocation_.shows_warning_names) diagnostic.warning_name = {};
      if (!invocation_.messages_path.empty()) {
        text_ += render(diagnostic, false, invocation_.place_format);
        continue;
      }
      write_error_stream(render(diagnostic,
                                invocation_.colour ? *invocation_.colour : terminal_wants_colour(),
                                invocation_.place_format));
    }
  }
}

void Reporter::finish() const {
  try {
    if (!invocation_.messages_path.empty())
      write_result(invocation_, invocation_.messages_path, text_);
  } catch (const UsageError&) {
    write_error_stream(text_);
    throw;
  }
  if (!invocation_.json_diagnostics) return;
  Json list = Json::array();
  for (const Diagnostic& diagnostic : held_) {
    Json& entry = list.emplace_back(as_json(diagnostic.message));
    if (diagnostic.message.severity == Severity::Remark)
      entry.update(
          {{"topic", diagnostic.topic}, {"outcome", diagnostic.is_missed ? "missed" : "done"}});
    entry.update({{"id", id_of(diagnostic)},
                  {"range", as_json(diagnostic.range)},
                  {"fix", as_json(diagnostic.fix)}});
    entry["included_from"] = entry["notes"] = Json::array();
    for (const Message& include : diagnostic.included_from)
      entry["included_from"].push_back(place_of(include));
    for (const Message& note : diagnostic.notes) entry["notes"].push_back(as_json(note));
  }
  const Json document = {{"version", 1}, {"diagnostics", list}};
  write_error_stream(document.dump(2, ' ', false, Json::error_handler_t::replace) + '\n');
}

}  // namespace shale::cli
