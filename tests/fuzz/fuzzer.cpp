// libFuzzer's entry point. SHALE_FUZZ names the target; scripts/fuzz runs it.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>

#include "bridge/spirv_tools/precheck/precheck.h"
#include "bridge/spirv_tools/validator.h"
#include "build/plan.h"
#include "driver/spirv_input.h"
#include "ir/text.h"
#include "ir/verify.h"
#include "job/job_file.h"
#include "options/checks.h"
#include "options/parse.h"
#include "options/words.h"

namespace shale::test {
namespace {

using driver::Language;
using driver::Product;

// A fuzz target returns what is wrong with shale's answer, or an empty string.
using Target = std::string (*)(const std::string& input);

// Whether the source seems to use inline SPIR-V. An invalid module is then the shader's fault, not
// shale's.
bool writes_own_spirv(const std::string& source) {
  return std::ranges::any_of(std::array{"spirv_", "ext_", "Spirv"}, [&](const char* word) {
    return source.find(word) != std::string::npos;
  });
}

std::string compile_and_check(const std::string& path, const std::string& source,
                              driver::Request options) {
  // Every #include gets the source itself, so that no file is read.
  options.input.preprocessor.resolve = [&](const pp::IncludeRequest& invocation) {
    return invocation.depth > 2 ? pp::Included() : pp::Included{invocation.name, source};
  };
  std::string fault;
  options.debug.observe_ir = [&](std::string_view pass, const ir::Module& module) {
    if (pass == "lower" || pass == "legalize-exits" || pass == "narrow")
      fault += ir::verify(module);
  };
  const driver::Result result = driver::compile_any(path, {source, {}, 0}, options);
  for (const Diagnostic& diagnostic : result.diagnostics) render(diagnostic, false);
  if (writes_own_spirv(source)) return "";
  // Only a shader that the front end accepts reaches the passes, so their IR must be valid even if
  // the compile fails later.
  if (!fault.empty() || !result.succeeded || result.words.empty()) return fault;
  options.validation.skips_layout_checks =
      options.target.vulkan.layout == target::LayoutChoice::Direct3d;
  const std::vector<Diagnostic> faults = driver::validate_output(path, result, options);
  return faults.empty() ? "" : faults[0].message.text;
}

// The input's first line holds the flags. They are those of `shale dxc` if -spirv is among them.
std::string compile_source(const std::string& input, Product product) try {
  const size_t end = std::min(input.find('\n'), input.size());
  const std::vector<std::string> words = options::split_words(input.substr(0, end));
  const std::vector<std::string_view> arguments(words.begin(), words.end());
  if (std::ranges::any_of(words, [](const std::string& word) { return word.starts_with('@'); }))
    return "";
  const options::Invocation invocation = options::parse_job(options::Command::Compile, arguments);
  if (invocation.inputs.size() != 1) return "";
  options::check_language(invocation, invocation.inputs[0]);
  driver::Request options = options::request_for(invocation, invocation.inputs[0]);
  options.output.product = product;
  return is_source(options.input.language)
             ? compile_and_check(invocation.inputs[0].path, input.substr(end), options)
             : "";
} catch (const options::UsageError&) {
  return "";
}

std::string preprocess(const std::string& input) {
  return compile_source(input, Product::PreprocessedText);
}
std::string compile(const std::string& input) { return compile_source(input, Product::Binary); }

std::string fault_that_precheck_misses(const std::string& input) try {
  const std::vector<u32> words = spirv::words_from_bytes(input);
  if (!precheck::is_plainly_valid(spirv::Binary(words), 6)) return "";
  const std::optional<validator::Fault> fault = validator::validate(words, {});
  return fault ? "the precheck passes it: " + fault->message : "";
} catch (const spirv::ReadError&) {
  return "";
}

std::string read_spirv(const std::string& input) {
  driver::Request options = options::defaults_of(options::Command::Compile).request;
  options.input.language = Language::Spirv;
  const std::string fault = fault_that_precheck_misses(input);
  return fault.empty() ? compile_and_check("input.spv", input, options) : fault;
}

std::string read_ir(const std::string& input) {
  ir::Module module, again;
  if (!ir::parse(input, module).empty() || !ir::verify(module).empty()) return "";
  return ir::parse(ir::print(module), again);
}

std::string read_job(const std::string& input) {
  constexpr u32 kMostFilled = 1 << 16;  // the usual limit needs more memory than libFuzzer allows
  std::string written;
  try {
    written = jobs::write_job_file(jobs::parse_job_file(input, kMostFilled));
    jobs::parse_job_file(written);
  } catch (const jobs::FileError& error) {
    if (!written.empty()) return "a written job is refused: " + error.message;
  }
  return "";
}

std::string read_manifest(const std::string& input) try {
  const build::Plan plan =
      (input.starts_with('#') ? build::read_job_list : build::read_manifest)("input", input);
  for (const build::Shader& shader : plan.shaders) {
    const u64 last = shader.count - 1;
    if (&plan.shader_of(shader.first) != &shader || &plan.shader_of(shader.first + last) != &shader)
      return "a permutation's number leads to another shader";
    std::vector<std::string> last_values;
    for (const build::Axis& axis : shader.axes) {
      if (const std::optional<std::string>& value = axis.values.back())
        last_values.push_back(formatted("{}={}", axis.macro, *value));
    }
    if (!shader.excludes(last) && shader.defines(last) != last_values)
      return "the last permutation lacks the last value of an axis";
  }
  return "";
} catch (const options::UsageError&) {
  return "";
}

Target chosen_target() {
  const std::map<std::string, Target> targets = {
      {"preprocessor", preprocess}, {"glsl", compile}, {"hlsl", compile},
      {"spirv", read_spirv},        {"ir", read_ir},   {"job", read_job},
      {"manifest", read_manifest}};
  const char* name = std::getenv("SHALE_FUZZ");  // NOLINT(concurrency-mt-unsafe): nothing sets it
  return targets.at(name != nullptr ? name : "");
}

// A wrong answer does not end the run. The shortest input of each kind is kept.
void keep_finding(const std::string& fault, const std::string& input) {
  static std::map<std::string, size_t> shortest;
  std::string kind;
  bool is_quoted = false;
  for (const char c : fault) {
    is_quoted = is_quoted != (c == '\'');
    if (!is_quoted && std::isalpha(static_cast<u8>(c)) != 0 && kind.size() < 70) kind += c;
  }
  const auto [entry, is_new] = shortest.try_emplace(kind, input.size());
  if (!is_new && entry->second <= input.size()) return;
  entry->second = input.size();
  if (is_new) std::fputs(formatted("wrong answer: {}\n", fault).c_str(), stderr);
  write_file("wrong-" + kind, input);
}

}  // namespace
}  // namespace shale::test

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const char* bytes, size_t size) {
  static const shale::test::Target target = shale::test::chosen_target();
  const std::string input(bytes, size);
  if (const std::string fault = target(input); !fault.empty())
    shale::test::keep_finding(fault, input);
  return 0;
}
