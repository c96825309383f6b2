// Compiles the stages of one pipeline together. They are compiled from the last to the first, so
// that each stage knows which of its outputs the next one still reads after optimization.
#include <algorithm>
#include <optional>
#include <vector>

#include "cli/commands.h"

namespace shale::cli {
namespace {

using spv::ExecutionModel;

constexpr ExecutionModel kPipelineOrder[] = {ExecutionModel::Vertex,
                                             ExecutionModel::TessellationControl,
                                             ExecutionModel::TessellationEvaluation,
                                             ExecutionModel::Geometry,
                                             ExecutionModel::TaskEXT,
                                             ExecutionModel::MeshEXT,
                                             ExecutionModel::Fragment};

struct LinkedStage {
  const Input* input;
  ExecutionModel model;
  driver::Result result = {};

  size_t position() const {
    return static_cast<size_t>(std::ranges::find(kPipelineOrder, model) - kPipelineOrder);
  }
};

bool can_follow(ExecutionModel first, ExecutionModel second) {
  switch (second) {
    case ExecutionModel::TessellationControl: return first == ExecutionModel::Vertex;
    case ExecutionModel::TessellationEvaluation:
      return first == ExecutionModel::TessellationControl;
    case ExecutionModel::Geometry:
      return first == ExecutionModel::Vertex || first == ExecutionModel::TessellationEvaluation;
    case ExecutionModel::MeshEXT: return first == ExecutionModel::TaskEXT;
    case ExecutionModel::Fragment:
      return first != second && first != ExecutionModel::TessellationControl &&
             first != ExecutionModel::TaskEXT;
    default: return false;
  }
}

driver::Result compile_stage(const Invocation& invocation, const Input& input,
                             const Compiler& compiler) try {
  return compile_input(invocation, input, compiler);
} catch (const UsageError& error) {
  throw UsageError{formatted("{}: {}", input.path, error.message)};
}

// Gives the inputs in the pipeline's order, or none if one does not compile. A pragma or an entry
// point can decide a file's stage, so each file is compiled once just to learn its stage.
std::vector<LinkedStage> find_stages(const Invocation& invocation, const Compiler& compiler,
                                     Reporter& reporter) {
  Invocation plain = invocation;
  plain.request.output.product = driver::Product::Ir;
  plain.request.optimization.enabled = plain.request.optimization.passes.remarks = false;
  plain.print_ir_after.clear();
  std::vector<LinkedStage> stages;
  for (const Input& input : invocation.inputs) {
    if (input.path == "-")
      throw UsageError{"--link reads each stage twice, so none can be standard input"};
    driver::Result result = compile_stage(plain, input, compiler);
    if (!result.succeeded) {
      reporter.add(std::move(result.diagnostics));
      continue;
    }
    const std::vector<ir::EntryPoint>& entries = result.unit->module->entry_points;
    stages.push_back({&input, entries[0].model});
    if (entries.size() != 1 || stages.back().position() == std::size(kPipelineOrder))
      throw UsageError{formatted(
          "--link takes one stage of a graphics pipeline a file, which '{}' is not", input.path)};
  }
  if (stages.size() != invocation.inputs.size()) return {};
  std::ranges::stable_sort(stages, {}, &LinkedStage::position);
  for (size_t i = 1; i < stages.size(); ++i) {
    if (!can_follow(stages[i - 1].model, stages[i].model))
      throw UsageError{formatted("the stage of '{}' cannot come right after that of '{}'",
                                 stages[i].input->path, stages[i - 1].input->path)};
  }
  return stages;
}

}  // namespace

void share_names(Invocation& invocation) {
  std::vector<Input*> inputs;
  for (Input& input : invocation.inputs) {
    if (language_of(input) == driver::Language::Glsl && input.path != "-") inputs.push_back(&input);
  }
  if (inputs.size() < 2) return;
  Invocation plain = invocation;
  if (plain.request.output.product != driver::Product::Source)
    plain.request.output.product = driver::Product::Ir;
  plain.request.optimization.enabled = plain.request.optimization.passes.remarks = false;
  plain.print_ir_after.clear();
  std::ranges::stable_sort(inputs, {}, [&](const Input* input) {
    const std::optional<Stage> stage = stage_of(*input);
    return stage ? std::ranges::find(kPipelineOrder, info(*stage).model) - kPipelineOrder
                 : std::ssize(kPipelineOrder);
  });
  inputs[0]->linkage = driver::empty_linkage();
  for (size_t i = 1; i < inputs.size(); ++i) {
    const driver::Result before = compile_stage(plain, *inputs[i - 1], driver::compile);
    inputs[i]->linkage = before.linkage ? before.linkage : driver::empty_linkage();
  }
}

int compile_pipeline(const Invocation& invocation, const Compiler& compiler) {
  Reporter reporter(invocation);
  std::vector<LinkedStage> stages = find_stages(invocation, compiler, reporter);
  bool succeeded = !stages.empty();
  Invocation linked = invocation;
  for (size_t i = stages.size(); succeeded && i-- != 0;) {
    LinkedStage& stage = stages[i];
    linked.request.linking.has_stage_before = i != 0;
    stage.result = compile_stage(linked, *stage.input, compiler);
    reporter.add(std::move(stage.result.diagnostics));
    succeeded = stage.result.succeeded;
    linked.request.linking.stage_after = {stage.input->path, std::move(stage.result.inputs)};
  }
  reporter.finish();
  for (const LinkedStage& stage : stages) {
    if (succeeded && invocation.writes_output)
      write_files(invocation, output::output_files(invocation, *stage.input, stage.result));
  }
  return succeeded ? kSuccess : kShaderFault;
}

}  // namespace shale::cli
