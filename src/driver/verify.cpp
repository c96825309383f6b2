// Checks a compile by running its output against the unoptimized source.
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "driver/about_file.h"
#include "driver/running.h"
#include "driver/source_output.h"
#include "driver/spirv_input.h"

namespace shale::driver {
namespace {

// Whatever --verify finds is shale's fault and not the shader's.
constexpr DiagnosticId kVerifyId = DiagnosticId::Unsupported;

// Describes a doubt in one line. Its advice is left out, because that is about flags of `diff`.
std::string describe(const compare::Doubt& doubt, const Runnable& shader) {
  const u32 line = diagnostic_of(doubt, "", shader).message.line;
  return formatted(
      "with the unoptimized code first, {}{}{}", line != 0 ? formatted("at line {}, ", line) : "",
      doubt.what.substr(0, doubt.what.find('\n')), doubt.cause ? "; " + doubt.cause->text : "");
}

// Compiles again, and runs the job after each pass to see which one changes the result.
std::string first_pass_that_differs(const std::string& path, const FileContents& source,
                                    Request request, const Runnable& reference, size_t entry,
                                    const jobs::Job& job) {
  std::string culprit;
  const auto observe = request.debug.observe_ir;
  request.debug.observe_ir = [&](std::string_view pass, const ir::Module& module) {
    if (observe) observe(pass, module);
    // Before inlining, a module may pass pointers in ways that cannot be run.
    if (culprit.empty() && pass != "lower" &&
        compare::differ_on(reference.stage(), {&module, &module.entry_points[entry]}, job, {}))
      culprit = formatted("the pass '{}'", pass);
  };
  compile_any(path, source, request);
  return culprit.empty() ? "writing the module" : culprit;
}

std::vector<Runnable> read_glsl(const std::string& path, const Result& made,
                                const Result& original) {
  Request request;
  request.output.product = Product::Ir;
  request.target.spirv_minor = original.unit->module->spirv_minor;
  request.input.glsl.linkage = original.linkage;
  const Result result = read_written_glsl(path, made.text, *made.glsl_form, request);
  if (!result.succeeded) throw jobs::Refusal{result.diagnostics.at(0).message.text};
  return runnables_of(path + " (output)", result);
}

}  // namespace

Verification verify(const std::string& path, const FileContents& source, const Request& given,
                    const Result& made) {
  Request request = given;
  if (made.glsl_form) {
    request.output.product = Product::Binary;
    request.target.api = Api::Unnamed;
    request.input.guesses_rules = false;
    request.input.glsl = made.glsl_form->input_options.value_or(request.input.glsl);
    request.input.glsl.linkage = empty_linkage();
  }
  Request plain = request;
  plain.output.product = Product::Ir;
  plain.optimization.enabled = plain.optimization.passes.remarks = false;
  plain.debug.observe_ir = {};
  const Result compiled = compile_any(path, source, plain);
  if (!compiled.succeeded) return {compiled.diagnostics, {}};
  Verification result;
  const std::vector<Runnable> before = runnables_of(path, compiled);
  const bool is_for_opengl = made.was_module_for_opengl || request.target.api == Api::OpenGl;
  std::vector<Runnable> after;
  try {
    after = made.glsl_form ? read_glsl(path, made, compiled)
                           : read_runnables(path + " (output)", made.words,
                                            is_for_opengl ? Api::OpenGl : Api::Unnamed);
  } catch (const jobs::Refusal& refusal) {
    return {{about_file(path, Severity::Error, kVerifyId,
                        "the output cannot be verified: " + refusal.message)},
            {}};
  }
  if (before.size() != after.size())
    return {{about_file(path, Severity::Error, kVerifyId,
                        formatted("the output cannot be verified: it has {} entry points, not {}",
                                  after.size(), before.size()))},
            {}};
  compare::Options comparison;
  comparison.relation = compare::Relation::Compiled;
  comparison.flag_for = request.reporting.flag_for;
  for (size_t i = 0; i < before.size() && !result.job; ++i) {
    const std::string subject = before.size() == 1
                                    ? "the shader"
                                    : formatted("the entry point '{}'", before[i].entry->name);
    const auto give_up = [&](const std::string& why) {
      if (request.reporting.warnings == WarningPolicy::Ignore) return;
      result.diagnostics.push_back(
          about_file(path,
                     request.reporting.warnings == WarningPolicy::MakeErrors ? Severity::Error
                                                                             : Severity::Warning,
                     kVerifyId, formatted("{} is not verified: {}", subject, why)));
    };
    try {
      const compare::Verdict verdict =
          compare::compare(before[i].stage(), after[i].stage(), comparison);
      for (const compare::Doubt& doubt : verdict.doubts)
        give_up(describe(doubt, doubt.side == 0 ? before[i] : after[i]));
      if (!verdict.difference && verdict.counted == 0)
        give_up(formatted("none of {} runs was free of undefined behaviour{}", verdict.runs,
                          verdict.obstacle ? "; mostly, " + verdict.obstacle->text : ""));
      if (!verdict.difference) continue;
      const compare::Difference& difference = *verdict.difference;
      result.diagnostics.push_back(about_file(
          path, Severity::Error, kVerifyId,
          formatted("{} changed a result of {}, which is a fault in shale",
                    first_pass_that_differs(path, source, request, before[i], i, difference.job),
                    subject)));
      result.diagnostics.back().notes.push_back(
          {Severity::Note,
           formatted("with the unoptimized code first, {}{}", difference.what,
                     difference.fault ? ": " + difference.fault->text : ""),
           {},
           0,
           0,
           {}});
      result.job = job_file_of(difference, before[i], 0);
    } catch (const jobs::Refusal& refusal) {
      give_up(refusal.message);
    }
  }
  return result;
}

}  // namespace shale::driver
