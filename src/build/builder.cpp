#include "build/builder.h"

#include <algorithm>
#include <chrono>
#include <new>
#include <optional>

#include "driver/spirv_input.h"
#include "options/checks.h"
#include "options/parse.h"
#include "os/files.h"
#include "os/paths.h"
#include "output/files.h"
#include "output/formats.h"
#include "source/input_log.h"

namespace shale::build {
namespace {

using driver::Product;
using options::Dependencies;
using output::OutputFile;

// Parses a job's arguments, and refuses the flags that a build cannot honour.
Invocation invocation_of(const std::vector<std::string>& arguments) {
  Invocation invocation = options::parse_job(
      options::Command::Compile, std::vector<std::string_view>(arguments.begin(), arguments.end()));
  // A DXC job with no output would print a listing. In a build it gives a module in the output
  // folder.
  if (invocation.listing_path == "-") invocation.listing_path.clear();
  if (invocation.inputs.size() != 1 || invocation.inputs[0].path == "-" || invocation.output == "-")
    throw UsageError{"a job takes one file, and neither standard input nor standard output"};
  if (invocation.links || invocation.validates || invocation.verifies ||
      invocation.dependencies == Dependencies::Only ||
      invocation.request.output.product == Product::PreprocessedText || invocation.verify_ir ||
      !invocation.print_ir_after.empty())
    throw UsageError{
        "-E, -M, --link, --validate, --verify and the flags for the IR are not for 'shale build'"};
  if (invocation.output.empty() &&
      (invocation.format != options::WordFormat::Binary ||
       invocation.dependencies != Dependencies::None || !invocation.header_path.empty() ||
       !invocation.listing_path.empty()))
    throw UsageError{"-mfmt, -MD, -Fh and -Fc need a job that names its output"};
  if (!invocation.debug_path.empty() || !invocation.messages_path.empty() ||
      invocation.lists_includes)
    throw UsageError{"-Fd, -Fe, -H and -Vi are only for 'shale dxc' itself"};
  check_language(invocation, invocation.inputs[0]);
  return invocation;
}

// Joins the arguments into a key. With `for_tokens`, the key will be hashed with the preprocessed
// tokens. It then leaves out the -D flags, whose effect is in the tokens, and the names of output
// files.
std::string key_of(const std::vector<std::string>& arguments, bool for_tokens) {
  std::string key;
  key.reserve(arguments.size() * 32);
  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::string_view word = arguments[i];
    const bool has_value =
        for_tokens && (word == "-o" || word == "-Fo" || word == "-D" || word == "-MF");
    if (has_value) ++i;
    if (!for_tokens || (!has_value && !word.starts_with("-D"))) append_field(key, word);
  }
  return key;
}

// Hashes `text` and the preprocessed tokens. The interner's ids differ between permutations,
// because it also holds the names of unused macros. So names are renumbered in the order of their
// first use.
Digest digest_of(std::string text, const pp::Output& output, const Interner& names) {
  static_assert(limits::kTokens * 2 < 1 << 24, "the number of a name must fit in 24 bits");
  std::vector<u32> numbers(names.size());
  u32 count = 0;
  Buffer<u32> codes;
  text.reserve(size_t{names.size()} * 16);
  codes.reserve(output.tokens.size() * 2);
  const auto add = [&](std::span<const pp::Token> tokens) {
    u32* code = codes.room(size32(tokens));
    for (const pp::Token& token : tokens) {
      u32& number = numbers[raw(token.name)];
      if (number == 0) {
        number = ++count;
        (text += names.text(token.name)) += '\n';
      }
      *code++ = number << 8 | raw(token.kind) << 1 | (token.after_space ? 1 : 0);
    }
    codes.end_at(code);
  };
  add(output.tokens);
  for (const pp::Directive& directive : output.directives) {
    codes.push_back(directive.position);
    codes.push_back(size32(directive.line));
    add(directive.line);
  }
  return Digest::of(
      Digest::of({reinterpret_cast<const char*>(codes.data()), codes.size() * sizeof(u32)}).text() +
      text);
}

}  // namespace

void update_file(const std::string& path, std::string_view bytes) {
  if (const FileContents old = read_old_output(path); old.error == 0 && old.bytes == bytes) return;
  if (const int error = write_file(path, bytes))
    throw UsageError{formatted("cannot write '{}': {}", path, describe_file_error(error))};
}

// Permutations that preprocess to the same tokens share one compile. An output that came with a
// message is not shared, because the same tokens may stand on different lines.
bool Builder::compile(const Invocation& invocation, const std::string& settings, bool reflects,
                      Record& record, Built& built) {
  const options::Input& input = invocation.inputs[0];
  driver::Request request = request_for(invocation, input);
  if (reflects) options::ask_for_reflection(request);
  request.input.preprocessor.read = [&](const std::string& path) {
    record.paths.push_back(path);
    const Files::File& file = files_[path];
    return file.text.empty() ? file.contents
                             : FileContents{{}, file.contents.identity, 0, file.text};
  };
  std::optional<Digest> tokens;
  std::optional<std::string> shared;
  const bool can_share = request.output.product == Product::Binary && !request.debug.line_info;
  request.input.is_known = [&](const pp::Output& output, const Interner& names) {
    if (!can_share) return false;
    tokens = digest_of(settings, output, names);
    std::unique_lock lock(mutex_);
    const auto known = outputs_by_tokens_.find(*tokens);
    if (known == outputs_by_tokens_.end()) return false;
    const Digest digest = known->second;
    lock.unlock();
    shared = cache_.find_output(digest);
    return shared.has_value();
  };

  record.paths.push_back(input.path);
  FileContents source = files_[input.path].contents.copy();
  if (source.error != 0)
    throw UsageError{
        formatted("cannot read '{}': {}", input.path, describe_file_error(source.error))};
  driver::Result result = driver::compile_any(input.path, std::move(source), request);
  for (const Diagnostic& diagnostic : result.diagnostics)
    record.messages += render(diagnostic, false);
  if (!result.succeeded) return false;
  record.included_paths = std::move(result.included_paths);
  record.output = shared ? std::move(*shared)
                  : request.output.product != Product::Binary
                      ? std::move(result.text)
                      : std::string(output::bytes_of(result.words));
  record.digest = Digest::of(record.output);
  if (!reflects) built.state = shared ? Built::State::Shared : Built::State::Compiled;
  if (!tokens || result.was_compiled_again || shared || !record.messages.empty()) return true;
  const std::lock_guard lock(mutex_);
  if (outputs_by_tokens_.size() == kMostRemembered) outputs_by_tokens_.clear();
  outputs_by_tokens_[*tokens] = record.digest;
  return true;
}

// A job's key must change when the arguments in its response files do.
std::string Builder::response_files_key(const std::vector<std::string>& arguments) {
  std::string key;
  for (const std::string& word : arguments) {
    if (word.starts_with('@')) append_field(key, files_[word.substr(1)].fingerprint);
  }
  return key;
}

// Fills `record`, and returns false if the shader has an error.
bool Builder::find_or_compile(const Invocation& invocation,
                              const std::vector<std::string>& arguments, bool reflects,
                              Record& record, Built& built) {
  const std::string responses = response_files_key(arguments),
                    key = key_of(arguments, false) + responses + (reflects ? "reflect" : "");
  if (std::optional<Record> known = cache_.find(key)) {
    record = std::move(*known);
    return true;
  }
  if (!compile(invocation, key_of(arguments, true) + responses, reflects, record, built))
    return false;
  cache_.add(key, record);
  return true;
}

// Writes the output: to the output folder under its digest, or to the files that the job names.
void Builder::deliver(const Invocation& invocation, const Record& record, u64 number,
                      Built& built) {
  const Product product = invocation.request.output.product;
  built.output = record.digest;
  if (!plan_.header.empty() && (product != Product::Binary || !invocation.output.empty()))
    throw UsageError{"a header can hold only SPIR-V, from jobs that do not name their outputs"};
  if (invocation.output.empty()) {
    built.ending = static_cast<u8>(product == Product::Binary ? 1
                                   : product == Product::Assembly
                                       ? 2
                                       : 3 + raw(invocation.request.output.emission.kind));
    return update_file(
        formatted("{}/{}{}", plan_.output, built.output.text(), kEndings[built.ending]),
        record.output);
  }
  deliver_named(invocation, record, number);
}

// Refuses a path that another job, the index or the header also writes.
void Builder::claim_output(const std::string& path) {
  const std::string canonical = output::canonical_path(path);
  if (path == "-" || canonical == "/dev/null") return;
  for (const std::string& own : {plan_.header, plan_.index_path()}) {
    if (!own.empty() && own.ends_with(os::file_name_of(canonical)))
      output::check_distinct(own, path);
  }
  const std::lock_guard lock(mutex_);
  if (!named_outputs_.insert(Digest::of(canonical)).second)
    throw UsageError{formatted("two jobs would both write '{}'", path)};
}

void Builder::deliver_named(const Invocation& invocation, const Record& record, u64 number) {
  driver::Result result;
  result.included_paths = record.included_paths;
  if (invocation.request.output.product == Product::Binary) {
    result.words.resize(record.output.size() / sizeof(u32));
    record.output.copy(reinterpret_cast<char*>(result.words.data()),
                       result.words.size() * sizeof(u32));
  } else {
    result.text = record.output;
  }
  const std::vector<OutputFile> files =
      output::output_files(invocation, invocation.inputs[0], result);
  if (!is_first_pass_) return write_files(invocation, files);
  for (const OutputFile& file : files) claim_output(file.path);
  const auto exists = [](const OutputFile& file) {
    return !os::identity_of_regular_file(file.path).empty();
  };
  const bool are_new = std::ranges::none_of(files, exists);
  if (are_new) write_files(invocation, files);
  // A single unchanged file can be left alone. Several are all rewritten, since make may compare
  // the time stamp of any of them.
  const bool is_done =
      are_new || (files.size() == 1 && read_old_output(files[0].path).bytes == files[0].bytes);
  const std::lock_guard lock(mutex_);
  if (!is_done) return deferred_.push_back(number);
  for (const OutputFile& file : files) delivered_.emplace_back(file.path, number);
}

std::vector<u64> Builder::end_first_pass(std::span<const Built> table) {
  is_first_pass_ = false;
  // If one job reads what another writes, the result depends on which of the two ran first.
  for (const auto& [path, number] : delivered_) {
    if (!input_log::has(path)) continue;
    add_message(
        formatted("shale: error: '{}' is one job's output and another's source; build them one "
                  "after the other\n",
                  path),
        number, {});
    status = options::kUsageOrIoFault;
  }
  // Jobs of other shards, and jobs that were skipped after a failure, have not read their sources.
  // Add those sources to the input log, so that the second pass cannot overwrite them.
  for (const Shader& shader : deferred_.empty() ? std::span<const Shader>() : plan_.shaders) try {
      if (table[shader.first].state == Built::State::NotBuilt)
        input_log::add(
            os::identity_of_regular_file(invocation_of(shader.arguments).inputs[0].path));
    } catch (const UsageError&) {  // the error is reported when that job is built
    }
  return std::move(deferred_);
}

void Builder::add_message(const std::string& message, u64 number,
                          std::vector<std::string> defines) {
  const std::lock_guard lock(mutex_);
  MessageGroup& group = message_groups[message];
  if (group.count++ != 0)
    std::erase_if(defines, [&](const std::string& each) {
      return std::ranges::count(group.common_defines, each) == 0;
    });
  group.first = group.count == 1 ? number : std::min(group.first, number);
  group.common_defines = std::move(defines);
}

Built Builder::build(u64 number, pp::LexerCache& lexer_cache) {
  const auto start = std::chrono::steady_clock::now();
  const Shader& shader = plan_.shader_of(number);
  std::vector<std::string> arguments = shader.arguments,
                           defines = shader.defines(number - shader.first);
  for (const std::string& define : defines) arguments.push_back("-D" + define);
  Built built;
  built.state = Built::State::Cached;
  Record record, reflection;
  int own_status = options::kShaderFault;
  try {
    Invocation invocation = invocation_of(arguments);
    invocation.request.input.preprocessor.cache = &lexer_cache;
    if (shader.axes.empty()) defines = invocation.request.input.preprocessor.macros;
    if (find_or_compile(invocation, arguments, false, record, built) &&
        (!plan_.reflects || find_or_compile(invocation, arguments, true, reflection, built))) {
      deliver(invocation, record, number, built);
      built.reflection = Digest::of(reflection.output);
      if (plan_.reflects)
        update_file(formatted("{}/{}{}", plan_.output, built.reflection.text(), kReflectionEnding),
                    reflection.output);
      own_status = options::kSuccess;
    } else {
      record.messages += reflection.messages;
    }
  } catch (const UsageError& error) {
    record.messages += formatted("shale: error: {}\n", error.message);
    own_status = options::kUsageOrIoFault;
  } catch (const std::bad_alloc&) {
    record.messages = "shale: error: out of memory\n";
    own_status = options::kUsageOrIoFault;
  }
  if (own_status != options::kSuccess) built.state = Built::State::Failed;
  // An atomic maximum. A failed exchange loads the current status into `seen`.
  for (int seen = status; seen < own_status;) {
    if (status.compare_exchange_weak(seen, own_status)) break;
  }
  const bool is_repeated = !is_first_pass_ && own_status == options::kSuccess;
  if (!record.messages.empty() && !is_repeated)
    add_message(record.messages, number, std::move(defines));
  built.seconds = std::chrono::duration<float>(std::chrono::steady_clock::now() - start).count();
  return built;
}

}  // namespace shale::build
