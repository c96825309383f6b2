// `shale run`: builds a job from a job file and flags, runs it, and prints the results.
#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "cli/bridged_commands.h"
#include "cli/data_syntax.h"
#include "cli/run_output.h"
#include "driver/about_file.h"
#include "driver/spirv_input.h"
#include "driver/stage_names.h"
#include "job/numbers.h"
#include "job/pictures.h"
#include "os/process.h"
#include "spirv/binary.h"

namespace shale::cli {
namespace {

using namespace exec;
using spv::ExecutionModel;

class RunCommand {
 public:
  explicit RunCommand(Invocation& invocation) : invocation_(invocation) {
    settings_.traced = given_.traced;
    settings_.threads = given_.threads.value_or(os::usable_cores());
  }

  int run() {
    if (invocation_.inputs.empty()) throw UsageError{"no shader to run; see 'shale run --help'"};
    if (given_.device && settings_.traced)
      throw UsageError{"--trace needs the executor, so it cannot go with --device"};
    share_names(invocation_);
    int status = kUsageOrIoFault;
    try {
      if (!given_.job_path.empty()) file_ = jobs::parse_job_file(read_or_refuse(given_.job_path));
      status = load_shaders() ? execute() : kShaderFault;
    } catch (const jobs::FileError& error) {
      Diagnostic diagnostic =
          driver::about_file(given_.job_path, Severity::Error, DiagnosticId::Syntax, error.message);
      diagnostic.message.line = error.line;
      diagnostic.message.column = error.column;
      reporter_.add({std::move(diagnostic)});
    } catch (const Refusal& refusal) {
      reporter_.add({driver::diagnostic_of(refusal, shaders_[refusal.stage])});
    }
    reporter_.finish();
    return status;
  }

 private:
  // Compiles the shaders. If the job file lists shaders, there must be one input file for each, in
  // the same order, or one file that holds them all. Returns false after a compile error.
  bool load_shaders() {
    const size_t files = invocation_.inputs.size(), listed = file_.shaders.size();
    if (listed != 0 && files != listed && files != 1)
      throw UsageError{formatted("the job has {} shaders, but {} files are given", listed, files)};
    for (size_t i = 0; i < std::max(files, listed); ++i) {
      Input input = invocation_.inputs[std::min(i, files - 1)];
      std::vector<std::string> entries = flags_.entries;
      if (listed != 0) {
        const auto* stage = std::ranges::find(kStages, file_.shaders[i].model, &StageInfo::model);
        if (language_of(input) != driver::Language::Glsl || !driver::stage_of_file(input.path))
          input.forced_stage = stage_named(stage->name);
        if (entries.empty()) entries = {file_.shaders[i].entry};
      }
      const std::vector<driver::Runnable> found =
          load_input(invocation_, input, entries, reporter_);
      if (found.empty()) return false;
      if (listed != 0 && found[0].entry->model != file_.shaders[i].model)
        throw UsageError{
            formatted("'{}' is of another stage than shader {} of the job", input.path, i + 1)};
      shaders_.insert(shaders_.end(), found.begin(), found.end());
      inputs_.insert(inputs_.end(), found.size(), with_entry(input, entries));
    }
    if (shaders_.size() == 2 && shaders_[0].entry->model == ExecutionModel::Fragment) {
      std::swap(shaders_[0], shaders_[1]);
      std::swap(inputs_[0], inputs_[1]);
    }
    for (const driver::Runnable& shader : shaders_) stages_.push_back(shader.stage());
    return true;
  }

  void reflect_stages() {
    for (const exec::Stage& stage : stages_) {
      try {
        interfaces_.push_back(
            interface_of(Specialized(*stage.module, job_.specializations, wave_size()),
                         *stage.entry, given_.device.has_value()));
      } catch (Refusal& refusal) {
        refusal.stage = size32(interfaces_);
        throw;
      }
    }
    const auto is_out_of_order = [](const Interface& a, const Interface& b) {
      return a.model >= b.model;
    };
    const bool is_draw =
        model(0) == ExecutionModel::Vertex && interfaces_.back().model == ExecutionModel::Fragment;
    if (stages_.size() == 1 ||
        (is_draw && std::ranges::adjacent_find(interfaces_, is_out_of_order) == interfaces_.end()))
      return;
    std::string names;
    for (const driver::Runnable& shader : shaders_)
      names += formatted("{}'{}'", names.empty() ? "" : ", ", shader.entry->name);
    throw UsageError{
        formatted("one run takes one shader, or a vertex and a fragment shader, but there are {}; "
                  "choose with --entry",
                  names)};
  }

  ExecutionModel model(size_t stage) const { return interfaces_[stage].model; }
  u32 wave_size() const { return job_.wave_size.value_or(kDefaultWaveSize); }

  // Supplies the inputs of a fragment shader that runs alone. An input with no data gets (x, y, 0,
  // 1), where x and y run from 0 to 1 across the picture.
  void add_screen_inputs() {
    if (find_by_slot(job_.attributes, slot_of(spv::BuiltIn::Position)) == nullptr)
      add_full_screen_triangle(job_, 0, true);
    for (const Varying& input : interfaces_[0].inputs) {
      if (built_in_at(input.slot) || find_by_slot(job_.attributes, input.slot) != nullptr) continue;
      const double far = input.is_flat ? 0 : 2,
                   corners[3][4] = {{0, 0, 0, 1}, {0, far, 0, 1}, {far, 0, 0, 1}};
      std::vector<double> values;
      for (const auto& corner : corners)
        values.insert(values.end(), corner, corner + input.format.channels);
      job_.add_attribute(input.slot, {input.name, input.format, pack(values, input.format.scalar)});
    }
  }

  void count_vertices() {
    std::optional<u32> fewest;
    for (const Attribute& attribute : job_.attributes) {
      if (attribute.stride != 0)
        fewest = std::min(
            fewest.value_or(UINT32_MAX),
            static_cast<u32>(job_.resources[attribute.resource].bytes.size() / attribute.stride));
    }
    job_.vertex_count =
        given_.vertices.value_or(job_.vertex_count != 0 ? job_.vertex_count : fewest.value_or(3));
  }

  void complete_draw() {
    const bool has_pixels = interfaces_.back().model == ExecutionModel::Fragment;
    if (flags_.size && (!has_pixels || job_.width != 0))
      throw UsageError{has_pixels ? "the job gives the size already"
                                  : "--size is for a fragment shader"};
    if (flags_.size)
      std::tie(job_.width, job_.height) = std::pair((*flags_.size)[0], (*flags_.size)[1]);
    if (has_pixels && job_.width == 0)
      throw UsageError{"a fragment shader needs the size of its picture, as in --size 512x512"};
    model(0) == ExecutionModel::Fragment ? add_screen_inputs() : count_vertices();
    if (!job_.targets.empty()) return;
    std::vector<Varying> outputs = interfaces_.back().outputs;
    std::ranges::stable_sort(outputs, {}, &Varying::slot);
    for (const Varying& output : outputs) {
      // Only the first colour goes into a picture, and only colours come back from a device.
      if (has_pixels && (given_.device || !invocation_.output.empty()) && built_in_at(output.slot))
        continue;
      if (!invocation_.output.empty() && !job_.targets.empty()) break;
      Format format = output.format;
      if (given_.device && format.channels == 3) format.channels = 4;
      if (given_.device && format != output.format) widened_.push_back(size32(job_.resources));
      const u64 texels = has_pixels ? u64{job_.width} * job_.height : job_.vertex_count;
      job_.targets.push_back(
          {output.slot, job_.add({output.name, format, std::vector<u8>(texels * format.size()),
                                  has_pixels ? Triple{job_.width, job_.height, 1} : Triple{}})});
    }
  }

  // Drops the fourth channel that complete_draw() added to three-channel targets, which few devices
  // can render to.
  void narrow_targets() {
    for (const u32 index : widened_) {
      Resource& target = job_.resources[index];
      const size_t wide = target.format.size(), narrow = wide / 4 * 3;
      std::erase_if(target.bytes,
                    [&, at = size_t{0}](u8) mutable { return at++ % wide >= narrow; });
      target.format.channels = 3;
    }
  }

  // Turns --trace into X,Y,Z, and checks its range. A single number counts invocations or pixels
  // row by row.
  void place_trace() {
    const Triple group = interfaces_[0].group_size;
    const std::array<u64, 3> extent =
        model(0) == ExecutionModel::GLCompute
            ? std::array{u64{group[0]} * job_.groups[0], u64{group[1]} * job_.groups[1],
                         u64{group[2]} * job_.groups[2]}
        : job_.width != 0 ? std::array<u64, 3>{job_.width, job_.height, 1}
                          : std::array<u64, 3>{job_.vertex_count, 1, 1};
    Triple& place = *settings_.traced;
    if (given_.traces_by_number && extent[0] * extent[1] != 0)
      place = {static_cast<u32>(place[0] % extent[0]),
               static_cast<u32>(place[0] / extent[0] % extent[1]),
               static_cast<u32>(place[0] / extent[0] / extent[1])};
    if (place[0] >= extent[0] || place[1] >= extent[1] || place[2] >= extent[2])
      throw UsageError{
          formatted("--trace names an invocation that does not run; there are {}x{}x{}", extent[0],
                    extent[1], extent[2])};
  }

  Outcome run_on_device() {
    std::vector<device::Shader> compiled;
    for (size_t i = 0; i < shaders_.size(); ++i) {
      driver::Result result = compile_input(invocation_, inputs_[i], driver::compile_any);
      if (!result.succeeded) throw Refusal{result.diagnostics.at(0).message.text};
      // Unless it is optimized, a SPIR-V input goes to the driver unchanged, so that its results
      // can be compared with those of shale's rewrite.
      if (language_of(inputs_[i]) == driver::Language::Spirv &&
          !invocation_.request.optimization.enabled)
        result.words = spirv::words_from_bytes(read_or_refuse(inputs_[i].path));
      compiled.push_back(
          driver::device_shader(shaders_[i], std::move(result.words), job_.specializations));
    }
    for (const Interface& interface : interfaces_) check_bindings(job_, interface);
    device::Device device(*given_.device);
    driver::run_on_device(device, job_, std::move(compiled));
    narrow_targets();
    return {};
  }

  int execute() {
    if (flags_.wave_size) job_.wave_size = flags_.wave_size;
    take_specializations(flags_, stages_, job_.specializations);
    reflect_stages();
    apply_resources(flags_, stages_, job_);
    if (model(0) != ExecutionModel::GLCompute) complete_draw();
    if (model(0) == ExecutionModel::GLCompute ? flags_.size || given_.vertices
                                              : flags_.groups.has_value())
      throw UsageError{
          "--groups is for a compute shader, and --size and --vertices are for a draw"};
    if (settings_.traced) place_trace();
    settings_.step_limit = flags_.step_limit.value_or(kDefaultStepLimit);
    settings_.flag_for = invocation_.request.reporting.flag_for;
    settings_.allows_undefined_math = flags_.allows_undefined_math;
    const Outcome outcome = given_.device ? run_on_device()
                                          : Pipeline(stages_, job_.specializations, wave_size(),
                                                     {settings_.traced.has_value()})
                                                .run(job_, settings_);

    RunOutput output{job_, outcome, shaders_.back(), written_resources(job_, interfaces_), {}};
    // Leave out the optional outputs that a vertex shader did not write.
    std::erase_if(output.shown, [&](const RunOutput::Shown& shown) {
      return shown.is_target && !outcome.undefined.empty() &&
             !outcome.undefined[shown.resource].empty() &&
             std::ranges::count(outcome.undefined[shown.resource], 0) == 0;
    });
    if (!invocation_.output.empty()) write_picture(output.shown);
    for (const jobs::Expectation& expectation : file_.expectations)
      output.checked.push_back({expectation.name, jobs::check(job_, expectation)});
    // If the job file expects results, the text shows only whether they are met.
    if (!invocation_.json_report && !output.checked.empty()) output.shown.clear();
    if (invocation_.output != "-")
      print(invocation_.json_report ? output.as_json() : output.as_text());
    return report(outcome, output.checked);
  }

  void write_picture(std::vector<RunOutput::Shown>& shown) {
    const auto is_picture = [&](const RunOutput::Shown& each) {
      return job_.resources[each.resource].is_image() && (each.is_target || job_.targets.empty());
    };
    const auto picture = std::ranges::find_if(shown, is_picture);
    if (picture == shown.end())
      throw UsageError{
          "-o writes a picture, but the shader has no colour output and writes no image"};
    write_result(invocation_, invocation_.output,
                 jobs::encode_png(job_.resources[picture->resource]));
    shown.erase(picture);
  }

  int report(const Outcome& outcome, std::span<const RunOutput::Checked> checked) {
    constexpr size_t kMostReports = 20;
    bool has_failed = outcome.has_fault();
    const WarningPolicy policy = invocation_.request.reporting.warnings;
    for (const Report& each :
         std::span(outcome.reports).first(std::min(outcome.reports.size(), kMostReports))) {
      Diagnostic diagnostic = driver::diagnostic_of(each, shaders_[each.stage]);
      if (policy == WarningPolicy::MakeErrors) diagnostic.message.severity = Severity::Error;
      has_failed = has_failed || policy == WarningPolicy::MakeErrors;
      if (!each.is_warning() || policy != WarningPolicy::Ignore) reporter_.add({diagnostic});
    }
    const std::string& path = shaders_.back().path;
    if (outcome.reports.size() > kMostReports)
      reporter_.add({driver::about_file(
          path, Severity::Note, DiagnosticId::Semantic,
          formatted("there are {} more reports", outcome.reports.size() - kMostReports))});
    if (outcome.trace_is_cut)
      reporter_.add({driver::about_file(path, Severity::Note, DiagnosticId::Semantic,
                                        "the trace is too long, and stops early")});
    for (const auto& [name, fault] : checked) {
      if (!fault.empty())
        reporter_.add(
            {driver::about_file(given_.job_path, Severity::Error, DiagnosticId::Semantic,
                                formatted("the result '{}' is not met: {}", name, fault))});
      has_failed = has_failed || !fault.empty();
    }
    return has_failed ? kShaderFault : kSuccess;
  }

  Invocation& invocation_;
  Reporter reporter_{invocation_};
  JobFlags& flags_ = invocation_.job;
  const options::RunFlags& given_ = invocation_.run;
  Settings settings_;

  jobs::JobFile file_;
  Job& job_ = file_.job;
  std::vector<driver::Runnable> shaders_;
  std::vector<Input> inputs_;  // parallel to `shaders_`
  std::vector<exec::Stage> stages_;
  std::vector<Interface> interfaces_;
  std::vector<u32> widened_;
};

}  // namespace

int run_command(Invocation& invocation) { return RunCommand(invocation).run(); }

}  // namespace shale::cli
