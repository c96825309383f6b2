#include "support/tools.h"

#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <stdexcept>

#include "driver/spirv_input.h"
#include "ir/text.h"
#include "ir/verify.h"
#include "options/parse.h"
#include "os/process.h"

namespace shale::test {
namespace {

// If SHALE_SEEDS names a folder, saves a small test input there as a seed for scripts/fuzz.
void keep_as_seed(const char* target, const std::string& input) {
  const std::string folder = os::environment_variable("SHALE_SEEDS");
  if (!folder.empty() && !input.empty() && input.size() < 4096)
    write_file(formatted("{}/{}/{:x}", folder, target, std::hash<std::string>()(input)), input);
}

std::string check_ir(const ir::Module& module) {
  if (std::string fault = ir::verify(module); !fault.empty()) return fault;
  const std::string text = ir::print(module);
  keep_as_seed("ir", text);
  ir::Module again;
  if (std::string fault = ir::parse(text, again); !fault.empty()) return fault;
  return ir::print(again) == text ? ir::verify(again) : "the IR prints differently once parsed";
}

Compiled compile(const options::Invocation& invocation, std::span<const std::string_view> arguments,
                 const std::string& source) {
  const std::string& path = invocation.inputs.at(0).path;
  driver::Request request = options::request_for(invocation, invocation.inputs[0]);
  Compiled compiled;
  request.debug.observe_ir = [&](std::string_view pass, const ir::Module& module) {
    if (const std::string fault = check_ir(module); !fault.empty())
      compiled.ir_faults += formatted("after {}: {}\n", pass, fault);
  };
  static_cast<driver::Result&>(compiled) = driver::compile_any(path, {source, {}, 0}, request);
  for (const Diagnostic& diagnostic : compiled.diagnostics)
    compiled.messages += render(diagnostic, false);
  std::string line;
  for (const std::string_view argument : arguments) (line += argument) += ' ';
  if (is_source(request.input.language)) {
    keep_as_seed(request.input.language == driver::Language::Hlsl ? "hlsl" : "glsl",
                 line + '\n' + source);
    keep_as_seed("preprocessor", line + '\n' + source);
  }
  keep_as_seed("spirv", is_source(request.input.language) ? bytes_of(compiled.words) : source);
  return compiled;
}

}  // namespace

Compiled compile(const std::string& path, const std::string& source, const Flags& flags) {
  std::vector<std::string_view> arguments(flags.begin(), flags.end());
  arguments.emplace_back(path);
  return compile(options::parse(options::Command::Compile, arguments), arguments, source);
}

driver::Result compile_plainly(const std::string& source, driver::Product product, bool optimize,
                               bool for_size) {
  driver::Request request;
  request.output.product = product;
  request.optimization.enabled = optimize;
  request.optimization.passes.for_size = for_size;
  request.target.spirv_minor = 3;
  request.input.glsl.stage = Stage::Compute;
  return driver::compile("random.comp", {source, {}, 0}, request);
}

Compiled compile_as_dxc(const std::string& path, const std::string& source,
                        const Flags& flags) try {
  std::vector<std::string_view> arguments(flags.begin(), flags.end());
  arguments.insert(arguments.end(), {"-spirv", path});
  return compile(options::parse(options::Command::Dxc, arguments), arguments, source);
} catch (const options::UsageError& error) {
  return {{}, error.message, {}};
}

std::string validate(const Words& module, const std::string& environment) {
  const Folder folder;
  folder.write("module.spv", bytes_of(module));
  const bench::Finished run =
      bench::run_process({SPIRV_VAL_PATH, "--target-env", environment, "--scalar-block-layout",
                          folder.path("module.spv")});
  return run.exit_code == 0 ? "" : "spirv-val: " + run.error;
}

u32 validator_year() {
  const std::string version = bench::run_process({SPIRV_VAL_PATH, "--version"}).out;
  return static_cast<u32>(std::stoul(version.substr(version.find("20"), 4)));
}

Words assemble(const std::string& text, const std::string& environment) {
  const Folder folder;
  folder.write("module.spvasm", text);
  return words_of(bench::run_process({SPIRV_AS_PATH, "--preserve-numeric-ids", "--target-env",
                                      environment, folder.path("module.spvasm"), "-o", "-"})
                      .out);
}

std::vector<Words> compile_with_glslc(const std::vector<std::string>& compute_sources) {
  const Folder folder;
  Flags command{GLSLC_PATH, "--target-env=vulkan1.1", "-c"};
  for (size_t i = 0; i < compute_sources.size(); ++i)
    folder.write(command.emplace_back(formatted("{}.comp", i)), compute_sources[i]);
  bench::run_process(command, folder.path(""));
  std::vector<Words> modules;
  modules.reserve(compute_sources.size());
  for (size_t i = 0; i < compute_sources.size(); ++i)
    modules.push_back(words_of(folder.read(formatted("{}.comp.spv", i))));
  return modules;
}

const char* shale_path() {
  static const std::string chosen = os::environment_variable("SHALE_PROGRAM");
  return chosen.empty() ? SHALE_PATH : chosen.c_str();
}

Folder::Folder() : root_(std::filesystem::temp_directory_path() / "shale-test-XXXXXX") {
  if (mkdtemp(root_.data()) == nullptr) throw std::runtime_error("cannot make a temporary folder");
}

Folder::~Folder() {
  std::error_code ignored;
  std::filesystem::remove_all(root_, ignored);
}

void Folder::write(const std::string& name, const std::string& bytes) const {
  if (name.ends_with(".yaml") || name.ends_with(".txt"))
    keep_as_seed(bytes.find("Buffers:") != std::string::npos ? "job" : "manifest", bytes);
  std::filesystem::create_directories(std::filesystem::path(path(name)).parent_path());
  if (write_file(path(name), bytes) != 0) throw std::runtime_error("cannot write " + name);
}

bench::Finished Folder::shale(Flags arguments) const {
  arguments.insert(arguments.begin(), shale_path());
  return bench::run_process(arguments, root_);
}

std::string bytes_of(const Words& words) {
  return {reinterpret_cast<const char*>(words.data()), words.size() * 4};
}

Words words_of(const std::string& bytes) {
  Words words(bytes.size() / 4);
  std::copy_n(bytes.data(), words.size() * 4, reinterpret_cast<char*>(words.data()));
  return words;
}

}  // namespace shale::test
