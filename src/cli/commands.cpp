#include "cli/commands.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "ir/text.h"
#include "ir/verify.h"
#include "options/checks.h"
#include "os/paths.h"
#include "output/formats.h"

namespace shale::cli {
namespace {

void observe_ir(const Invocation& invocation, std::string_view pass, const ir::Module& module) {
  if (std::ranges::any_of(invocation.print_ir_after, [&](const std::string& wanted) {
        return wanted == pass || wanted == "all";
      })) {
    output::write_error_stream(formatted("; after {}\n{}", pass, ir::print(module)));
  }
  const std::string fault = invocation.verify_ir ? ir::verify(module) : "";
  if (!fault.empty())
    throw UsageError{formatted("internal error: the IR is broken after {}: {}", pass, fault)};
}

// The outcome of one input, which is held until all inputs have been compiled.
struct Attempt {
  driver::Result result;
  std::vector<u32> debug_words;
  std::optional<UsageError> failure;
};

Attempt attempt_input(const Invocation& invocation, const Input& input,
                      const Compiler& compiler) try {
  Attempt attempt{compile_input(invocation, input, compiler), {}, {}};
  if (invocation.debug_path.empty() || !attempt.result.succeeded || attempt.result.words.empty())
    return attempt;
  // -Fd asks for the module once more, with debug information.
  Invocation debugging = invocation;
  debugging.request.debug.line_info = true;
  debugging.request.output.stripping.names = false;
  driver::Result again = compile_input(debugging, input, compiler);
  if (!again.succeeded) return {std::move(again), {}, {}};
  attempt.debug_words = std::move(again.words);
  return attempt;
} catch (const UsageError& error) {
  return {{}, {}, error};
}

// Prints the included files in DXC's format, which build scripts read.
void list_includes(const driver::Result& result) {
  std::string lines;
  size_t number = 0;
  for (const std::string& path : result.included_paths) {
    const bool needs_dot = !os::is_absolute(path) && !path.starts_with("./");
    lines +=
        formatted("; Opening file [{}{}], stack top [{}]\n", needs_dot ? "./" : "", path, number++);
  }
  print(lines);
}

void deliver(const Invocation& invocation, const Input& input, Attempt& attempt,
             Reporter& reporter) {
  if (invocation.lists_inputs) print(input.path + '\n');
  if (attempt.failure) throw UsageError{attempt.failure->message};
  reporter.add(std::move(attempt.result.diagnostics));
  if (attempt.result.succeeded && invocation.writes_output) {
    std::vector<output::OutputFile> files = output::output_files(invocation, input, attempt.result);
    if (!attempt.debug_words.empty())
      files.push_back({invocation.debug_path, std::string(output::bytes_of(attempt.debug_words)),
                       output::OutputKind::Module});
    write_files(invocation, files);
  }
  if (invocation.lists_includes) list_includes(attempt.result);
}

}  // namespace

driver::Result compile_input(const Invocation& invocation, const Input& input,
                             const Compiler& compiler) {
  check_language(invocation, input);
  FileContents source = read_file(input.path);
  if (source.error != 0)
    throw UsageError{formatted("cannot read this file: {}", describe_file_error(source.error))};
  driver::Request request = request_for(invocation, input);
  if (invocation.verify_ir || !invocation.print_ir_after.empty()) {
    request.debug.observe_ir = [&](std::string_view pass, const ir::Module& module) {
      observe_ir(invocation, pass, module);
    };
  }
  return compiler(input.path == "-" ? std::string(kStandardInputName) : input.path,
                  std::move(source), request);
}

int compile_all(Invocation& invocation, const Compiler& compiler) {
  check_compile_command(invocation);
  output::check_output_paths(invocation);
  if (invocation.shares_names || invocation.links) share_names(invocation);
  if (invocation.links) return compile_pipeline(invocation, compiler);
  Reporter reporter(invocation);
  // Nothing is printed or written until all inputs are compiled, because any of them may make the
  // static program hand the whole command to `shale-full`, which starts again.
  std::vector<Attempt> attempts;
  attempts.reserve(invocation.inputs.size());
  for (const Input& input : invocation.inputs)
    attempts.push_back(attempt_input(invocation, input, compiler));
  int status = kSuccess;
  for (size_t i = 0; i < attempts.size(); ++i) {
    const Input& input = invocation.inputs[i];
    try {
      deliver(invocation, input, attempts[i], reporter);
      if (!attempts[i].result.succeeded) status = std::max(status, kShaderFault);
    } catch (const UsageError& error) {
      reporter.add({report::usage_diagnostic(input.path, error.message)});
      status = kUsageOrIoFault;
    }
  }
  reporter.finish();
  return status;
}

}  // namespace shale::cli
