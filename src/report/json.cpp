#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/attributes.h"
#include "report/reports.h"

namespace shale::report {
namespace {

using Json = nlohmann::ordered_json;
using cost::Pipe;
using driver::Variant;

Json property(const char* name, const char* display_name, const char* description, Json value) {
  return {{"name", name},
          {"display_name", display_name},
          {"description", description},
          {"value", std::move(value)}};
}

template <class Items, class Make>
Json list_of(const Items& items, Make make) {
  Json list = Json::array();
  for (const auto& item : items) list.push_back(make(item));
  return list;
}

Json json_of(const driver::Summary& summary) {
  return {{"cycles", summary.cycles},
          {"work_registers", summary.work_registers},
          {"occupancy", summary.occupancy},
          {"stack_bytes", summary.stack_bytes}};
}

class Writer {
 public:
  explicit Writer(const driver::Analysis& analysis)
      : analysis_(analysis),
        core_(*analysis.core),
        pipes_(cost::pipes_of(core_, analysis.entry->model)) {}

  Json shader() const {
    const spv::ExecutionModel model = analysis_.entry->model;
    Json result = {{"filename", analysis_.path},
                   {"hardware",
                    {{"architecture", core_.generation},
                     {"core", core_.name},
                     {"revision", ""},
                     {"pipelines", list_of(pipes_,
                                           [&](Pipe pipe) {
                                             const PipeNames names = names_of(pipe, core_);
                                             return Json{{"name", names.key},
                                                         {"display_name", names.column},
                                                         {"description", names.words}};
                                           })}}},
                   {"driver", "shale's estimate"},
                   {"shader",
                    {{"api", analysis_.unit->api},
                     {"type", model == spv::ExecutionModel::Vertex     ? "Vertex"
                              : model == spv::ExecutionModel::Fragment ? "Fragment"
                                                                       : "Compute"}}},
                   {"warnings", Json::array()},
                   {"notes", Json::array()},
                   {"properties", shader_properties()},
                   {"variants", list_of(analysis_.variants,
                                        [&](const Variant& each) { return variant(each); })},
                   {"advice", list_of(analysis_.advice,
                                      [&](const driver::Advice& each) {
                                        return at(each.line, {{"kind", each.kind},
                                                              {"change", each.change},
                                                              {"result", json_of(each.result)}});
                                      })},
                   {"summary", json_of(analysis_.summary())}};
    for (const Diagnostic& each : analysis_.diagnostics) {
      if (each.message.severity == Severity::Warning)
        result["warnings"].push_back(each.message.text);
    }
    if (analysis_.in_shales_order) result["in_shales_order"] = json_of(*analysis_.in_shales_order);
    return result;
  }

 private:
  Json at(u32 index, Json fields) const {
    const driver::SourceLine& line = analysis_.lines[index];
    fields["file"] = line.is_known() ? Json(line.path) : Json();
    fields["line"] = line.is_known() ? Json(line.line) : Json();
    return fields;
  }

  Json counts(const cost::Cycles& cycles) const {
    return list_of(pipes_, [&](Pipe pipe) { return cycles[pipe]; });
  }

  Json path(const std::optional<cost::Cycles>& cycles) const {
    if (!cycles)
      return {{"bound_pipelines", {nullptr}}, {"cycle_count", Json(pipes_.size(), nullptr)}};
    Json bound = Json::array();
    for (const Pipe pipe : pipes_) {
      if (cycles->is_bound_by(pipe)) bound.push_back(names_of(pipe, core_).key);
    }
    return {{"bound_pipelines", std::move(bound)}, {"cycle_count", counts(*cycles)}};
  }

  Json shader_properties() const {
    const cost::Estimate& first = analysis_.variants[0].estimate;
    Json list =
        Json::array({property("has_uniform_computation", "Has uniform computation",
                              "Some arithmetic depends on uniforms alone.",
                              first.has_uniform_computation ||
                                  analysis_.variants.back().estimate.has_uniform_computation)});
    if (analysis_.entry->model != spv::ExecutionModel::Fragment) return list;
    const bool tests_early =
        std::ranges::count(analysis_.entry->modes, spv::ExecutionMode::EarlyFragmentTests,
                           &ir::ExecutionMode::kind) != 0;
    list.push_back(property("has_side_effects", "Has side-effects",
                            "It writes to buffers or images.", first.has_side_effects));
    list.push_back(property("modifies_coverage", "Modifies coverage",
                            "It can discard, or writes the sample mask.", first.modifies_coverage));
    list.push_back(property("uses_late_zs_test", "Uses late ZS test",
                            "The depth test must wait for it.",
                            !tests_early && (first.writes_depth || first.has_side_effects)));
    list.push_back(property(
        "uses_late_zs_update", "Uses late ZS update", "The write of depth must wait for it.",
        !tests_early && (first.writes_depth || first.has_side_effects || first.modifies_coverage)));
    list.push_back(property("reads_color_buffer", "Reads color buffer", "It reads an attachment.",
                            first.reads_colour));
    return list;
  }

  Json variant_properties(const cost::Estimate& estimate) const {
    Json list = {
        property("work_registers_used", "Work Registers Used", "Registers for each thread.",
                 estimate.work_registers),
        core_.is(cost::Family::Rdna)
            ? property("instructions", "Instructions", "Machine instructions in the code.",
                       estimate.instructions)
            : property("uniform_registers_used", "Uniform Registers Used",
                       "Registers that all threads share.", estimate.uniform_registers),
        property("thread_occupancy", "Thread occupancy",
                 "Percent of the most threads that the core can hold.",
                 static_cast<u32>(estimate.occupancy)),
        property("has_stack_spilling", "Has Stack Spilling", "Registers ran out.",
                 estimate.spill_bytes != 0),
        property("stack_spill_bytes", "Stack Spill Size", "Bytes of registers on the stack.",
                 estimate.spill_bytes),
        property("stack_alloca_bytes", "Stack Array Size", "Bytes of variables on the stack.",
                 estimate.array_bytes),
        property("fp16_arithmetic", "16-bit Arithmetic",
                 "Percent of the arithmetic that is narrow.",
                 estimate.narrow_percent ? Json(std::lround(*estimate.narrow_percent)) : Json())};
    if (analysis_.entry->model == spv::ExecutionModel::GLCompute)
      list.push_back(property("shared_storage_used", "Shared Storage Used",
                              "Bytes for each work group.", estimate.shared_bytes));
    return list;
  }

  Json variant(const Variant& own) const {
    const cost::Estimate& estimate = own.estimate;
    const auto holder = [&](const Variant::LiveValue& each) {
      return at(each.line,
                {{"name", each.name.empty() ? Json() : Json(each.name)}, {"bytes", each.bytes}});
    };
    const OccupancyStep step = next_step(core_, estimate.work_registers);
    size_t loop = 0;
    return {
        {"name", own.name},
        {"properties", variant_properties(estimate)},
        {"performance",
         {{"pipelines", list_of(pipes_, [&](Pipe pipe) { return names_of(pipe, core_).key; })},
          {"total_cycles", path(estimate.total)},
          {"shortest_path_cycles", path(estimate.shortest)},
          {"longest_path_cycles", path(estimate.longest)}}},
        {"explanation",
         {{"typical_path_cycles", path(estimate.typical())},
          {"lines", list_of(own.lines,
                            [&](const Variant::LineCost& each) {
                              return at(each.line, {{"cycles", counts(each.own)},
                                                    {"in_calls", counts(each.in_calls)}});
                            })},
          {"functions", list_of(own.functions,
                                [&](const Variant::FunctionCost& each) {
                                  return Json{{"name", each.name},
                                              {"cycles", counts(each.own)},
                                              {"with_calls", counts(each.with_calls)}};
                                })},
          {"loops", list_of(estimate.loops,
                            [&](const cost::Estimate::LoopCost& each) {
                              return at(own.loop_lines[loop++],
                                        {{"repeats", each.starts ? Json(*each.starts - 1) : Json()},
                                         {"iteration", counts(each.iteration)}});
                            })},
          {"assigned_registers", estimate.assigned_registers},
          {"occupancy_step", {{"work_registers", step.registers}, {"occupancy", step.occupancy}}},
          {"peak", at(own.peak_line, {{"bytes", estimate.peak.bytes},
                                      {"live", list_of(own.live_at_peak, holder)}})},
          {"spilled", list_of(own.spilled, holder)},
          {"arrays", list_of(own.arrays, [&](const Variant::Array& each) {
             return holder({each.name, each.indexed_on, each.bytes});
           })}}}};
  }

  const driver::Analysis& analysis_;
  const cost::Core& core_;
  std::vector<Pipe> pipes_;
};

}  // namespace

Json json_of(const CostReport& report) {
  Json shader = Writer(report.analysis).shader();
  if (report.against) shader["against"] = json_of(*report.against);
  if (!report.answer) return shader;
  Json& answer = shader["measured"] = {{"device", report.answer->device},
                                       {"statistics", Json::object()},
                                       {"listings", Json::object()}};
  for (const auto& [name, value] : report.answer->figures) answer["statistics"][name] = value;
  for (const auto& [name, text] : report.answer->listings) answer["listings"][name] = text;
  return shader;
}

std::string json_report(std::span<const CostReport> reports) {
  const Json document = {
      {"schema", {{"name", "performance"}, {"version", 1}}},
      {"producer",
       {{"name", "shale"},
        {"version", {SHALE_VERSION_PARTS}},
        {"build", SHALE_VERSION},
        {"documentation", "docs/analyze.md"}}},
      {"shaders", list_of(reports, [](const CostReport& each) { return json_of(each); })}};
  return document.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace shale::report
