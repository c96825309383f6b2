#include "cli/analyze_command.h"

#include <algorithm>

#include "cli/outputs.h"
#include "cli/program.h"
#include "cli/report.h"

namespace shale::cli {
namespace {

const cost::Core& core_named(std::string_view name) {
  if (const cost::Core* core = cost::find_core(name)) return *core;
  std::string names;
  for (const cost::Core& core : cost::cores())
    names += formatted("{}{}", names.empty() ? "" : ", ", core.name);
  throw UsageError{formatted("'{}' is not a core; there are {}", name, names)};
}

class AnalyzeCommand {
 public:
  AnalyzeCommand(std::span<const std::string_view> arguments, const AnalyzeHost& host)
      : host_(host) {
    parse_arguments(
        arguments, invocation_,
        {[&](FlagReader& flags) { return parse(flags); },
         {"--core", "--list", "--format", "--schedule", "--against", "--baseline", "--update",
          "--margin", "--html", "--driver", "--entry", "--advice", "--no-advice"}});
    if (cores_.empty()) cores_.push_back(&core_named("Mali-G78"));
    if (!against_.empty() && invocation_.inputs.size() == 1) {
      Input other = invocation_.inputs[0];
      other.path = against_;
      other_ = other;
    }
  }

  int run() {
    if (answer_about_shale(invocation_)) return kSuccess;
    if (lists_) {
      print(list_of_cores());
      return kSuccess;
    }
    check_usage();
    if (host_.hand_over && (device_ || !std::ranges::all_of(invocation_.inputs, is_source) ||
                            (other_ && !is_source(*other_))))
      host_.hand_over();
    for (const Input& input : invocation_.inputs) add_reports(input);
    reporter_.finish();
    return std::max(reports_.empty() ? kSuccess : write(), status_);
  }

 private:
  bool parse(FlagReader& flags) {
    for (const auto& [name, field] : {std::pair("--against", &against_),
                                      {"--baseline", &baseline_},
                                      {"--html", &html_},
                                      {"--entry", &wanted_.entry}}) {
      if (!flags.has_value(name)) continue;
      *field = flags.value;
      return true;
    }
    if (flags.has_value("--core") || flags.has_value("-c")) {
      const cost::Core* core = &core_named(flags.value);
      if (std::ranges::count(cores_, core) == 0) cores_.push_back(core);
    } else if (flags.has_value("--format")) {
      is_json_ = choose<bool>(flags.flag, flags.value, {{"text", false}, {"json", true}});
    } else if (flags.has_value("--schedule")) {
      wanted_.keeps_order =
          choose<bool>(flags.flag, flags.value, {{"shale", false}, {"source", true}});
    } else if (flags.has_value("--margin")) {
      margin_ = whole_number<double>(
          flags.value.substr(0, flags.value.size() - (flags.value.ends_with('%') ? 1 : 0)));
      if (!(margin_ >= 0))
        throw UsageError{
            formatted("--margin takes a percentage such as 2.5, not '{}'", flags.value)};
    } else if (flags.word == "--driver" || flags.has_value("--driver")) {
      device_ = flags.word == "--driver" ? "" : flags.value;
    } else {
      return flags.set("--list", lists_, true) || flags.set("--update", updates_, true) ||
             flags.set("--advice", advises_, true) || flags.set("--no-advice", advises_, false);
    }
    return true;
  }

  void check_usage() const {
    refuse_output_flags(invocation_, "analyze");
    if (invocation_.inputs.empty()) throw UsageError{"no input files"};
    if (!invocation_.options.optimization.enabled || invocation_.links)
      throw UsageError{
          "'shale analyze' takes each shader alone, and optimized; -O0 and --link are not for it"};
    if (!against_.empty() && !other_)
      throw UsageError{"--against compares one shader with another"};
    if (!html_.empty() && invocation_.inputs.size() != 1)
      throw UsageError{"--html is for one shader"};
    if (!html_.empty()) check_replaceable(html_, OutputKind::Other);
    for (const std::string& other : {html_, baseline_}) {
      if (!other.empty() && !invocation_.output.empty()) check_distinct(other, invocation_.output);
    }
    if ((updates_ || margin_) && baseline_.empty())
      throw UsageError{"--update and --margin need --baseline"};
    if (!baseline_.empty() && (other_ || is_json_ || device_ || !html_.empty()))
      throw UsageError{"--baseline cannot go with --against, --format json, --html or --driver"};
  }

  // The file is read once, however often it is compiled.
  void with_source(Input input, const std::function<void(const std::string&, const driver::Compile&,
                                                         const driver::Request&)>& body) {
    input.entry = wanted_.entry;
    try {
      compile_input(
          invocation_, input,
          [&](const std::string& path, const FileContents& source, const driver::Request& options) {
            body(
                path, [&](const driver::Request& own) { return host_.compile(path, source, own); },
                options);
            return driver::Result();
          });
    } catch (const UsageError& error) {
      reporter_.add({{{Severity::Error, error.message, input.path, 0, 0, {}}, {}, {}}});
      status_ = kUsageOrIoFault;
    }
  }

  // With --html, the cores that were not named come after those that were, and may refuse.
  std::vector<CostReport> reports_on(const Input& input, bool is_subject) {
    std::vector<const cost::Core*> cores = cores_;
    for (const cost::Core& core : cost::cores()) {
      if (is_subject && !html_.empty() && std::ranges::count(cores, &core) == 0)
        cores.push_back(&core);
    }
    std::vector<CostReport> reports;
    with_source(input, [&](const std::string& path, const driver::Compile& compile,
                           driver::Request options) {
      options.optimization.passes.remarks |= is_subject && !html_.empty();
      for (size_t i = 0; i < cores.size(); ++i) {
        CostReport report = report_on(path, compile, options, *cores[i], is_subject);
        const bool has_failed = !report.analysis.unit;
        if (has_failed && i >= cores_.size()) continue;
        if (i == 0 || has_failed) tell(report.analysis.diagnostics);
        if (has_failed) return void(status_ = std::max(status_, kShaderFault));
        if (is_subject && device_ && i < cores_.size()) ask_driver(report, compile, options);
        reports.push_back(std::move(report));
      }
    });
    return reports;
  }

  void tell(std::vector<Diagnostic> diagnostics) {
    if (!invocation_.options.optimization.passes.remarks)
      std::erase_if(diagnostics, [](const Diagnostic& each) {
        return each.message.severity == Severity::Remark;
      });
    reporter_.add(std::move(diagnostics));
  }

  CostReport report_on(const std::string& path, const driver::Compile& compile,
                       const driver::Request& options, const cost::Core& core,
                       bool is_subject) const {
    driver::AnalysisOptions wanted = wanted_;
    wanted.core = &core;
    wanted.checks_assignment = invocation_.verify_ir;
    wanted.explains = baseline_.empty();
    CostReport report{driver::analyze(path, compile, options, wanted)};
    if (!report.analysis.unit || !is_subject || !wanted.explains) return report;
    if (advises_.value_or(!html_.empty() || (!is_json_ && !other_)))
      driver::advise(report.analysis, compile, options, wanted, advises_ || !html_.empty());
    if (!std::exchange(wanted.keeps_order, false)) return report;
    wanted.explains = false;
    report.analysis.in_shales_order = driver::analyze(path, compile, options, wanted).summary();
    return report;
  }

  void ask_driver(CostReport& report, const driver::Compile& compile,
                  driver::Request options) const {
    const cost::Core& core = *report.analysis.core;
    options.input.specializations.freezes_all = true;
    const driver::Result module = compile(options);
    if (!module.succeeded)
      throw UsageError{"a driver needs it as SPIR-V, where " +
                       module.diagnostics.back().message.text};
    report.answer = host_.ask_driver(
        module.words, wanted_.entry, *device_,
        device_->empty() && core.is(cost::Family::Rdna) ? std::string(core.name) : "");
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
    if (updates_) {
      if (status_ == kSuccess) write_to(baseline_, updated_baseline(baseline_, reports_));
      return kSuccess;
    }
    if (!baseline_.empty()) {
      constexpr double kUsualMargin = 2;
      const Verdict verdict = check_baseline(baseline_, reports_, margin_.value_or(kUsualMargin));
      write_to(invocation_.output, verdict.text);
      return verdict.is_worse ? kShaderFault : kSuccess;
    }
    std::span<const CostReport> named = reports_;
    if (!html_.empty()) {
      write_to(html_, html_report(reports_));
      named = named.first(std::min(cores_.size(), named.size()));
      if (html_ == "-") return kSuccess;
    }
    std::string text = is_json_ ? json_report(named) : "";
    for (const CostReport& report : is_json_ ? named.first(0) : named)
      text += (text.empty() ? "" : "\n") + (other_ ? comparison(report) : text_report(report));
    write_to(invocation_.output, text);
    return kSuccess;
  }

  const AnalyzeHost& host_;
  Invocation invocation_ = compile_defaults();
  Reporter reporter_{invocation_};
  driver::AnalysisOptions wanted_;
  std::vector<const cost::Core*> cores_;
  std::string against_, baseline_, html_;
  std::optional<Input> other_;
  std::optional<std::string> device_;
  std::optional<double> margin_;
  std::optional<bool> advises_;
  bool lists_ = false, is_json_ = false, updates_ = false;
  std::vector<CostReport> reports_;
  int status_ = kSuccess;
};

}  // namespace

int analyze_command(std::span<const std::string_view> arguments, const AnalyzeHost& host) {
  return AnalyzeCommand(arguments, host).run();
}

}  // namespace shale::cli
