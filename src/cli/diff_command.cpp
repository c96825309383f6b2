// `shale diff`: pairs the entry points of two inputs, compares each pair, and prints the verdict.
#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/bridged_commands.h"
#include "cli/data_syntax.h"
#include "job/numbers.h"

namespace shale::cli {
namespace {

using Json = nlohmann::ordered_json;
using driver::Runnable;

constexpr int kSame = 0, kDifferent = 1, kCannotCompare = 2;

// Quotes a word for the shell, so that a printed command can be pasted.
std::string shell_word(const std::string& text) {
  if (text.find_first_not_of(
          "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./=-") ==
      std::string::npos)
    return text;
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + '\'';
}

// Returns the numbers that `--set` and `--buffer` give. Only the first few of each flag are taken,
// because bulk data says nothing about sizes or coordinates.
std::vector<double> pinned_numbers(const JobFlags& flags) {
  constexpr size_t kMostValues = 16;
  std::vector<double> numbers;
  for (const std::vector<Assignment>* list : {&flags.sets, &flags.buffers}) {
    for (const Assignment& given : *list) {
      const std::vector<std::string_view> values =
          split(std::string_view(given.value).substr(given.value.find(':') + 1), ',');
      for (const std::string_view value :
           std::span(values).first(std::min(values.size(), kMostValues))) {
        if (const std::optional<u64> bits = jobs::parse_number(value, Scalar::F64))
          numbers.push_back(decode_float(*bits, Scalar::F64));
      }
    }
  }
  return numbers;
}

class DiffCommand {
 public:
  explicit DiffCommand(Invocation& invocation) : invocation_(invocation) {
    const options::DiffFlags& given = invocation.diff;
    if (given.ulps) options_.ulps = *given.ulps;
    if (given.seed) options_.seed = *given.seed;
    if (given.runs) options_.runs = given.runs;
  }

  int run() {
    if (invocation_.inputs.size() != 2) throw UsageError{"'shale diff' takes two shaders"};
    share_names(invocation_);
    const std::vector<Runnable> firsts = load_input(invocation_, invocation_.inputs[0],
                                                    flags_.entries, reporter_),
                                seconds = load_input(invocation_, invocation_.inputs[1],
                                                     flags_.entries, reporter_);
    int status = firsts.empty() || seconds.empty() ? kCannotCompare : kSame;
    std::vector<bool> has_partner(seconds.size());
    for (size_t i = 0; i < firsts.size() && !seconds.empty() && status != kDifferent; ++i) {
      const auto partner = std::ranges::find_if(seconds, [&](const Runnable& second) {
        return (firsts.size() == 1 && seconds.size() == 1) ||
               (second.entry->model == firsts[i].entry->model &&
                (seconds.size() == 1 || second.entry->name == firsts[i].entry->name));
      });
      if (partner == seconds.end())
        throw UsageError{formatted("'{}' has no entry point like '{}'; choose with --entry",
                                   seconds[0].path, firsts[i].entry->name)};
      has_partner[static_cast<size_t>(partner - seconds.begin())] = true;
      const int found = compare(firsts[i], *partner,
                                firsts.size() > 1 ? formatted("{}: ", firsts[i].entry->name) : "");
      if (found != kSame) status = found;
    }
    for (size_t i = 0; i < seconds.size() && status == kSame; ++i) {
      if (has_partner[i]) continue;
      reporter_.add({driver::diagnostic_of(
          jobs::Refusal{
              formatted("cannot compare: only the second shader has the entry point '{}'; "
                        "choose with --entry",
                        seconds[i].entry->name)},
          seconds[i])});
      status = kCannotCompare;
    }
    const Json document = {{"version", 1},
                           {"verdict", status == kSame        ? "same"
                                       : status == kDifferent ? "different"
                                                              : "unknown"},
                           {"entry_points", entries_}};
    print(invocation_.json_report
              ? document.dump(2, ' ', false, Json::error_handler_t::replace) + '\n'
              : text_);
    reporter_.finish();
    return status;
  }

 private:
  compare::Verdict search(const Runnable& first, const Runnable& second) const {
    const exec::Stage stages[] = {first.stage(), second.stage()};
    JobFlags flags = flags_;
    compare::Options options = options_;
    options.wave_size = flags.wave_size;
    options.step_limit = flags.step_limit;
    options.allows_undefined_math = flags.allows_undefined_math;
    options.flag_for = invocation_.request.reporting.flag_for;
    options.picture_size = flags.size;
    options.pinned_numbers = pinned_numbers(flags);
    if (is_source(invocation_.inputs[0]) &&
        language_of(invocation_.inputs[0]) == language_of(invocation_.inputs[1]))
      options.relation = compare::Relation::SameLanguage;
    for (const u32 side : {0U, 1U}) {
      if (language_of(invocation_.inputs[side]) == driver::Language::Hlsl &&
          !is_source(invocation_.inputs[1 - side]))
        options.hlsl_source = side;
    }
    const spv::ExecutionModel model = first.entry->model;
    if (flags.size && model != spv::ExecutionModel::Fragment)
      throw UsageError{"--size is for a fragment shader"};
    if (flags.groups && model != spv::ExecutionModel::GLCompute)
      throw UsageError{"--groups is for a compute shader"};
    take_specializations(flags, stages, options.fixed);
    if (flags.groups ||
        flags.buffers.size() + flags.textures.size() + flags.samplers.size() + flags.sets.size() !=
            0)
      options.adjust = [&](jobs::Job& job) { apply_resources(flags, stages, job); };
    return compare::compare(stages[0], stages[1], options);
  }

  int compare(const Runnable& first, const Runnable& second, const std::string& prefix) {
    compare::Verdict verdict;
    try {
      verdict = search(first, second);
    } catch (jobs::Refusal& refusal) {
      refusal.message.insert(0, "cannot compare: " + prefix);
      reporter_.add({driver::diagnostic_of(refusal, refusal.stage == 0 ? first : second)});
      return kCannotCompare;
    }
    // Rounded down, so that 100% means all.
    const auto percent = [&](size_t side) { return std::floor(verdict.reached[side] * 100); };
    Json& entry =
        entries_.emplace_back(Json{{"name", first.entry->name},
                                   {"runs", verdict.runs},
                                   {"counted", verdict.counted},
                                   {"reached", {verdict.reached[0], verdict.reached[1]}}});
    if (verdict.difference) {
      const std::string path =
          invocation_.output.empty() ? job_path_for(second.path) : invocation_.output;
      write_result(
          invocation_, path,
          jobs::write_job_file(driver::job_file_of(*verdict.difference, first, options_.ulps)));
      if (verdict.difference->fault)
        reporter_.add({driver::diagnostic_of(*verdict.difference->fault, second)});
      text_ +=
          formatted("{}the shaders differ: {}\nTo repeat it: shale run {} --job {}{}\n", prefix,
                    verdict.difference->what, shell_word(second.path), shell_word(path),
                    flags_.allows_undefined_math ? " --allow-undefined-math" : "");
      entry.update({{"difference", verdict.difference->what}, {"job", path}});
      return kDifferent;
    }
    for (const compare::Doubt& doubt : verdict.doubts) {
      reporter_.add({driver::diagnostic_of(doubt, "cannot compare: " + prefix,
                                           doubt.side == 0 ? first : second)});
      if (doubt.cause) reporter_.add({driver::diagnostic_of(*doubt.cause, first)});
      entry["doubts"].push_back(doubt.what.substr(0, doubt.what.find('\n')));
    }
    if (verdict.counted != 0) {
      text_ += formatted(
          "{}{}: {} of {} runs counted, and they reached {}% of the first shader "
          "and {}% of the second\n",
          prefix, verdict.doubts.empty() ? "no difference found" : "no verdict", verdict.counted,
          verdict.runs, percent(0), percent(1));
      if (verdict.counted != verdict.runs && verdict.doubts.empty())
        text_ += formatted("{}in most of the others, {}\n", prefix,
                           verdict.obstacle ? verdict.obstacle->text
                                            : "the results depend on the order of the invocations");
      if (const std::optional<compare::Doubt>& code = verdict.left_out) {
        const Runnable& shader = code->side == 0 ? first : second;
        const auto place = driver::diagnostic_of(*code, "", shader).message;
        text_ +=
            formatted("{}with these inputs no run reached {}:{}, where the shaders' code differs\n",
                      prefix, place.path, place.line);
      }
      if (verdict.unreached && verdict.doubts.empty()) {
        const compare::Doubt& code = *verdict.unreached;
        const auto place = driver::diagnostic_of(code, "", code.side == 0 ? first : second).message;
        text_ += formatted("{}code that no run reached was not compared, as at {}:{}\n", prefix,
                           place.path, place.line);
      }
      return verdict.doubts.empty() ? kSame : kCannotCompare;
    }
    const char* cause = verdict.obstacle ? "it has undefined behaviour in each; most often this"
                                         : "its results depend on the order of its invocations";
    reporter_.add({driver::diagnostic_of(
        jobs::Refusal{formatted("cannot compare: {}none of {} runs counted, because {}", prefix,
                                verdict.runs, cause)},
        first)});
    if (verdict.obstacle) reporter_.add({driver::diagnostic_of(*verdict.obstacle, first)});
    return kCannotCompare;
  }

  Invocation& invocation_;
  Reporter reporter_{invocation_};
  const JobFlags& flags_ = invocation_.job;
  compare::Options options_;
  std::string text_;
  Json entries_ = Json::array();
};

}  // namespace

int diff_command(Invocation& invocation) { return DiffCommand(invocation).run(); }

}  // namespace shale::cli
