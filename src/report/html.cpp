// The HTML page is a fixed template, page.html. All data from the shader goes into one embedded
// JSON document, which the page's script reads.
#include <nlohmann/json.hpp>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "report/reports.h"

namespace shale::report {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view kPage =
#include "report/page.html.inc"
    ;
constexpr std::string_view kDataMark = "@DATA@";

class PageData {
 public:
  void add(const CostReport& report) {
    const driver::Analysis& analysis = report.analysis;
    Json shader = json_of(report);
    // The page shows the physical files, so it locates rows by physical line and ignores `#line`.
    const auto place = [&](u32 index) {
      const driver::SourceLine& line = analysis.lines[index];
      return line.is_known() ? Json{file_number(*analysis.files[line.file]), line.line_in_file,
                                    line.path, line.line}
                             : Json();
    };
    Json& places = shader["places"] = Json::array();
    for (u32 i = 0; i < analysis.lines.size(); ++i) places.push_back(place(i));
    for (size_t i = 0; i < analysis.variants.size(); ++i) {
      Json& pressure = shader["variants"][i]["pressure"] = Json::array();
      for (const driver::Variant::LiveValue& point : analysis.variants[i].pressure)
        pressure.push_back({point.bytes, point.line});
    }
    const cost::Core& core = *analysis.core;
    shader["register_bytes"] = {
        {"full", core.bytes_for_values(next_step(core, 1).registers, analysis.entry->model,
                                       analysis.api())},
        {"most", core.bytes_for_values(core.architecture.most_registers, analysis.entry->model,
                                       analysis.api())}};
    for (size_t i = 0; i < analysis.advice.size(); ++i)
      shader["advice"][i]["gain"] = changes_between(analysis.summary(), analysis.advice[i].result);
    add_messages(analysis, shader["messages"] = Json::array());
    shaders_.push_back(std::move(shader));
  }

  // Escapes every `<`, so that no text in the shader can close the script element.
  std::string text() const {
    std::string safe;
    for (const char c : Json{{"files", files_}, {"shaders", shaders_}}.dump(
             -1, ' ', true, Json::error_handler_t::replace))
      c == '<' ? safe += "\\u003c" : safe += c;
    return safe;
  }

 private:
  size_t file_number(const SourceFile& file) {
    size_t number = 0;
    while (number < files_.size() && files_[number]["path"] != file.path) ++number;
    if (number == files_.size()) files_.push_back({{"path", file.path}, {"text", file.text}});
    return number;
  }

  static void add_messages(const driver::Analysis& analysis, Json& list) {
    for (const Diagnostic& each : analysis.diagnostics)
      list.push_back({{"file", each.message.path},
                      {"line", each.message.line},
                      {"text", each.message.text},
                      {"is_missed", each.is_missed || each.message.severity == Severity::Warning}});
  }

  Json files_ = Json::array(), shaders_ = Json::array();
};

}  // namespace

std::string html_report(std::span<const CostReport> reports) {
  PageData data;
  for (const CostReport& report : reports) data.add(report);
  std::string page(kPage);
  return page.replace(page.find(kDataMark), kDataMark.size(), data.text());
}

}  // namespace shale::report
