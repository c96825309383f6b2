// The functions of shale.h. A call's flags are parsed as a job of `shale build` would be.
#include <algorithm>
#include <functional>
#include <memory>
#include <new>
#include <span>

#include "api/reflection.h"
#include "api/result.h"
#include "options/checks.h"
#include "options/parse.h"
#include "os/paths.h"
#include "output/files.h"
#include "output/formats.h"
#include "report/diagnostics.h"

namespace shale::api {
namespace {

using options::Invocation;
using options::UsageError;

static_assert(SHALE_NOTE == raw(Severity::Note) && SHALE_WARNING == raw(Severity::Warning) &&
              SHALE_ERROR == raw(Severity::Error) && SHALE_REMARK == raw(Severity::Remark));

pp::Included call_includer(shale_include_fn include, void* user, const pp::IncludeRequest& wanted) {
  shale_file file{};
  const bool is_found = include(user, wanted.name.c_str(), wanted.includer.c_str(),
                                wanted.is_angled ? 1 : 0, &file) != 0;
  const bool is_named = file.path != nullptr && *file.path != '\0';
  return {!is_found  ? ""
          : is_named ? file.path
                     : wanted.name,
          file.text == nullptr ? "" : std::string(file.text, file.size)};
}

// Makes `path` the invocation's only input. The flags may name the same file, as a command line
// does. Any other word that is not a flag is probably a mistake, such as a value without its flag,
// so it is refused.
void settle_input(Invocation& invocation, std::string_view path) {
  std::vector<options::Input>& inputs = invocation.inputs;
  if (inputs.empty()) throw UsageError{"the path is NULL or empty, and the flags name no input"};
  for (const options::Input& input : inputs) {
    if (!path.empty() && os::file_name_of(input.path) != os::file_name_of(path))
      throw UsageError{formatted("'{}' is not a flag, nor the name of the input", input.path)};
  }
  if (inputs.size() > 1)
    throw UsageError{formatted("a call takes one input, but the flags name '{}' and '{}'",
                               inputs[0].path, inputs[1].path)};
  if (!path.empty()) inputs[0].path = path;
}

driver::Result compile_call(const Call& call) {
  if ((call.source == nullptr && call.size != 0) ||
      (call.flags == nullptr && call.flag_count != 0) ||
      std::count(call.flags, call.flags + call.flag_count, nullptr) != 0)
    throw UsageError{"the source or a flag is NULL"};
  const std::vector<std::string_view> flags(call.flags, call.flags + call.flag_count);
  if (call.include != nullptr &&
      std::ranges::any_of(flags, [](std::string_view flag) { return flag.starts_with('@'); }))
    throw UsageError{"with an include callback no file is read, so @FILE cannot be used"};
  const std::string_view path = call.path != nullptr ? call.path : "";
  Invocation invocation = options::parse_job(call.command, flags, path);
  if (invocation.links || invocation.verifies || invocation.verify_ir ||
      !invocation.print_ir_after.empty() || invocation.query != options::Query::None)
    throw UsageError{"--link, --verify and the flags that print are only for the command line"};
  settle_input(invocation, path);
  if (call.command == options::Command::Reflect && invocation.command != call.command)
    options::ask_for_reflection(invocation.request);
  const options::Input& input = invocation.inputs[0];
  check_language(invocation, input);
  check_word_format(invocation);

  driver::Request request = request_for(invocation, input);
  if (call.reflects && request.output.product != driver::Product::Binary &&
      request.output.product != driver::Product::Assembly)
    throw UsageError{
        "only SPIR-V can come with a reflection, and the flags ask for another output"};
  request.output.reflects = call.reflects;
  if (call.include != nullptr)
    request.input.preprocessor.resolve = std::bind_front(call_includer, call.include, call.user);
  driver::Result result =
      compile_source(input.path, {static_cast<const char*>(call.source), call.size}, request,
                     invocation.validates);
  if (!result.succeeded) return result;
  if (invocation.dependencies == options::Dependencies::Only)
    result.text = output::dependency_rule(invocation, input, result);
  if (invocation.format != options::WordFormat::Binary)
    result.text = output::words_as_text(result.words, invocation.format, {});
  return result;
}

shale_range as_c_range(const TextRange& range) {
  return {range.line, range.column, range.end_line, range.end_column};
}

// Lists each diagnostic, followed by its notes.
void list_diagnostics(shale_result& result) {
  const auto add = [&](const Message& message, const char* id) -> shale_diagnostic& {
    return result.diagnostics.emplace_back(shale_diagnostic{static_cast<int>(message.severity),
                                                            message.text.c_str(),
                                                            message.path.c_str(),
                                                            message.line,
                                                            message.column,
                                                            id,
                                                            {},
                                                            nullptr});
  };
  for (const Diagnostic& diagnostic : result.outcome.diagnostics) {
    const char* id = result.ids.emplace_back(report::id_of(diagnostic)).c_str();
    shale_diagnostic& entry = add(diagnostic.message, id);
    entry.range = as_c_range(diagnostic.range);
    if (const std::optional<Fix>& fix = diagnostic.fix)
      entry.fix =
          &result.fixes.emplace_back(shale_fix{as_c_range(fix->range), fix->replacement.c_str()});
    for (const Message& note : diagnostic.notes) add(note, id);
  }
}

}  // namespace

shale_result* answer(const Call& call) try {
  auto result = std::make_unique<shale_result>();
  result->outcome = outcome_of(call.path != nullptr && *call.path != '\0' ? call.path : "shale",
                               [&] { return compile_call(call); });
  list_diagnostics(*result);
  if (result->outcome.succeeded && result->outcome.reflection)
    result->reflection = c_reflection_of(result->outcome.reflection);
  return result.release();
} catch (const std::bad_alloc&) {
  return nullptr;
}

}  // namespace shale::api

shale_result* shale_compile(const char* path, const void* source, size_t size,
                            const char* const* flags, size_t flag_count, shale_include_fn include,
                            void* user) {
  return shale::api::answer(
      {shale::options::Command::Compile, path, source, size, flags, flag_count, include, user});
}

shale_result* shale_reflect(const char* path, const void* source, size_t size,
                            const char* const* flags, size_t flag_count, shale_include_fn include,
                            void* user) {
  return shale::api::answer(
      {shale::options::Command::Reflect, path, source, size, flags, flag_count, include, user});
}

void shale_free(shale_result* result) { delete result; }

int shale_succeeded(const shale_result* result) {
  return result != nullptr && result->outcome.succeeded ? 1 : 0;
}

const void* shale_output(const shale_result* result, size_t* size) {
  const std::string_view output = result != nullptr ? result->outcome.output() : "";
  if (size != nullptr) *size = output.size();
  return output.data();
}

const char* shale_messages(const shale_result* result) {
  return result != nullptr ? result->outcome.messages.c_str() : "shale: error: out of memory\n";
}

const shale_diagnostic* shale_diagnostic_at(const shale_result* result, size_t index) {
  return result != nullptr && index < result->diagnostics.size() ? &result->diagnostics[index]
                                                                 : nullptr;
}

const char* shale_included_path_at(const shale_result* result, size_t index) {
  return result != nullptr && index < result->outcome.included_paths.size()
             ? result->outcome.included_paths[index].c_str()
             : nullptr;
}

const char* shale_version() { return SHALE_VERSION; }
