#include "cli/analyze_command.h"

#include <algorithm>
#include <iterator>
#include <memory>
#include <optional>
#include <utility>

namespace shale::cli {
namespace {

using report::CostReport;

const cost::Core& core_named(std::string_view name) {
  if (const cost::Core* core = cost::find_core(name)) return *core;
  std::string names;
  for (const cost::Core& core : cost::cores())
    names += formatted("{}{}", names.empty() ? "" : ", ", core.name);
  throw UsageError{formatted("'{}' is not a core; there are {}", name, names)};
}

class AnalyzeCommand {
 public:
  AnalyzeCommand(const Invocation& invocation, const AnalyzeHost& host)
      : host_(host), invocation_(invocation) {
    wanted_.entry = flags_.entry;
    wanted_.keeps_order = flags_.keeps_source_order;
    for (const std::string& name : flags_.cores) {
      const cost::Core* core = &core_named(name);
      if (std::ranges::count(cores_, core) == 0) cores_.push_back(core);
    }
    if (cores_.empty()) cores_.push_back(&core_named("Mali-G78"));
    if (!flags_.against.empty() && invocation_.inputs.size() == 1) {
      Input other = invocation_.inputs[0];
      other.path = flags_.against;
      other_ = other;
    }
  }

  int run() {
    if (flags_.lists_cores) {
      print(report::list_of_cores());
      return kSuccess;
    }
    check_usage();
    if (host_.hand_over &&
        (flags_.device || !std::ranges::all_of(invocation_.inputs, options::is_source) ||
         (other_ && !is_source(*other_))))
      host_.hand_over();
    for (const Input& input : invocation_.inputs) add_reports(input);
    reporter_.finish();
    return std::max(reports_.empty() ? kSuccess : write(), status_);
  }

 private:
  void check_usage() const {
    if (invocation_.inputs.empty()) throw UsageError{"no input files"};
    if (!invocation_.request.optimization.enabled)
      throw UsageError{"'shale analyze' prices optimized code, so -O0 is not for it"};
    if (!flags_.against.empty() && !other_)
      throw UsageError{"--against compares one shader with another"};
    if (!flags_.html.empty() && invocation_.inputs.size() != 1)
      throw UsageError{"--html is for one shader"};
    if (!flags_.html.empty()) output::check_replaceable(flags_.html, output::OutputKind::Other);
    for (const std::string& other : {flags_.html, flags_.baseline}) {
      if (!other.empty() && !invocation_.output.empty())
        output::check_distinct(other, invocation_.output);
    }
    if ((flags_.updates_baseline || flags_.margin) && flags_.baseline.empty())
      throw UsageError{"--update and --margin need --baseline"};
    if (!flags_.baseline.empty() &&
        (other_ || invocation_.json_report || flags_.device || !flags_.html.empty()))
      throw UsageError{"--baseline cannot go with --against, --format json, --html or --driver"};
  }

  // Reads the input once, and gives `body` a function that compiles it as often as needed.
  void with_source(Input input, const std::function<void(const std::string&, const driver::Compile&,
                                                         const driver::Request&)>& body) {
    input.entry = wanted_.entry;
    try {
      compile_input(
          invocation_, input,
          [&](const std::string& path, const FileContents& source, const driver::Request& request) {
            body(
                path, [&](const driver::Request& own) { return host_.compile(path, source, own); },
                request);
            return driver::Result();
          });
    } catch (const UsageError& error) {
      reporter_.add({report::usage_diagnostic(input.path, error.message)});
      status_ = kUsageOrIoFault;
    }
  }

  // Gives a report for each core. With --html, the cores that were not named follow the named ones,
  // and are left out if they cannot price the shader. `is_subject` is false for the shader of
  // --against.
  std::vector<CostReport> reports_on(const Input& input, bool is_subject) {
    std::vector<const cost::Core*> cores = cores_;
    for (const cost::Core& core : cost::cores()) {
      if (is_subject && !flags_.html.empty() && std::ranges::count(cores, &core) == 0)
        cores.push_back(&core);
    }
    std::vector<CostReport> reports;
    with_source(input, [&](const std::string& path, const driver::Compile& compile,
                           driver::Request request) {
      request.optimization.passes.remarks |= is_subject && !flags_.html.empty();
      for (size_t i = 0; i < cores.size(); ++i) {
        CostReport report = report_on(path, compile, request, *cores[i], is_subject);
        const bool has_failed = !report.analysis.unit;
        if (has_failed && i >= cores_.size()) continue;
        if (i == 0 || has_failed) report_diagnostics(report.analysis.diagnostics);
        if (has_failed) return void(status_ = std::max(status_, kShaderFault));
        if (is_subject && flags_.device && i < cores_.size()) ask_driver(report, compile, request);
        reports.push_back(std::move(report));
      }
    });
    return reports;
  }

  void report_diagnostics(std::vector<Diagnostic> diagnostics) {
    if (!invocation_.request.optimization.passes.remarks)
      std::erase_if(diagnostics, [](const Diagnostic& each) {
        return each.message.severity == Severity::Remark;
      });
    reporter_.add(std::move(diagnostics));
  }

  CostReport report_on(const std::string& path, const driver::Compile& compile,
                       const driver::Request& request, const cost::Core& core,
                       bool is_subject) const {
    driver::AnalysisOptions wanted = wanted_;
    wanted.core = &core;
    wanted.checks_assignment = invocation_.verify_ir;
    wanted.explains = flags_.baseline.empty();
    CostReport report{driver::analyze(path, compile, request, wanted)};
    if (!report.analysis.unit || !is_subject || !wanted.explains) return report;
    if (flags_.advises.value_or(!flags_.html.empty() || (!invocation_.json_report && !other_)))
      driver::advise(report.analysis, compile, request, wanted,
                     flags_.advises || !flags_.html.empty());
    if (!std::exchange(wanted.keeps_order, false)) return report;
    wanted.explains = false;
    report.analysis.in_shales_order = driver::analyze(path, compile, request, wanted).summary();
    return report;
  }

  void ask_driver(CostReport& report, const driver::Compile& compile,
                  driver::Request request) const {
    const cost::Core& core = *report.analysis.core;
    request.input.specializations.freezes_all = true;
    const driver::Result module = compile(request);
    if (!module.succeeded)
      throw UsageError{"a driver needs it as SPIR-V, where " +
                       module.diagnostics.back().message.text};
    report.answer = host_.ask_driver(
        module.words, wanted_.entry, *flags_.device,
        flags_.device->empty() && core.is(cost::Family::Rdna) ? std::string(core.name) : "");
  }

  void add_reports(const Input& input) {
    std::vector<CostReport> reports = reports_on(input, true);
    if (other_) {
      std::vector<CostReport> others = reports_on(*other_, false);
      if (status_ != kSuccess) return;
      if (others[0].analysis.entry->model != reports[0].analysis.entry->model)
        throw UsageError{"--against needs two shaders of one stage"};
      for (size_t i = 0; i < others.size(); ++i)
        reports[i].against = std::make_shared<CostReport>(std::move(others[i]));
    }
    std::ranges::move(reports, std::back_inserter(reports_));
  }

  void write_to(const std::string& path, std::string_view bytes) const {
    write_result(invocation_, path.empty() ? "-" : path, bytes);
  }

  int write() const {
    if (flags_.updates_baseline) {
      if (status_ == kSuccess)
        write_to(flags_.baseline, report::updated_baseline(flags_.baseline, reports_));
      return kSuccess;
    }
    if (!flags_.baseline.empty()) {
      constexpr double kUsualMargin = 2;
      const report::Verdict verdict =
          report::check_baseline(flags_.baseline, reports_, flags_.margin.value_or(kUsualMargin));
      write_to(invocation_.output, verdict.text);
      return verdict.is_worse ? kShaderFault : kSuccess;
    }
    std::span<const CostReport> named = reports_;
    if (!flags_.html.empty()) {
      write_to(flags_.html, report::html_report(reports_));
      named = named.first(std::min(cores_.size(), named.size()));
      if (flags_.html == "-") return kSuccess;
    }
    std::string text = invocation_.json_report ? report::json_report(named) : "";
    for (const CostReport& report : invocation_.json_report ? named.first(0) : named)
      text += (text.empty() ? "" : "\n") +
              (other_ ? report::comparison(report) : report::text_report(report));
    write_to(invocation_.output, text);
    return kSuccess;
  }

  const AnalyzeHost& host_;
  const Invocation& invocation_;
  const options::AnalyzeFlags& flags_ = invocation_.analyze;
  Reporter reporter_{invocation_};
  driver::AnalysisOptions wanted_;
  std::vector<const cost::Core*> cores_;
  std::optional<Input> other_;  // the shader of --against
  std::vector<CostReport> reports_;
  int status_ = kSuccess;
};

}  // namespace

int analyze_command(const Invocation& invocation, const AnalyzeHost& host) {
  return AnalyzeCommand(invocation, host).run();
}

}  // namespace shale::cli
