// shale-train SHADER...: the training run for the compiler's profile-guided optimization.
#include <cstdio>
#include <string>

#include "driver/compile.h"
#include "driver/pipelines.h"
#include "driver/stage_names.h"
#include "front/common/pp/lexer_cache.h"
#include "read/spirv/reader.h"
#include "write/spirv/writer.h"

namespace shale::bench {
namespace {

void optimize_module(std::span<const u32> words) {
  const spirv::Binary binary(words);
  ir::Module module;
  spirv::read_module(binary, std::vector<Loc>(binary.instructions().size()), module);
  const SourceManager sources;
  Diagnostics diagnostics(sources, "module", WarningPolicy::Report);
  driver::Request request;
  request.input.language = driver::Language::Spirv;
  request.optimization.enabled = true;
  driver::run_pipeline({module, request.optimization.passes, diagnostics}, request);
  spirv::write_module(module, {module.spirv_minor});
}

bool train_on(const std::string& path, u32 round, pp::LexerCache& lexer_cache) {
  driver::Request request;
  if (path.ends_with(".hlsl")) request.input.language = driver::Language::Hlsl;
  request.input.glsl.stage = driver::stage_of_file(path);
  request.target.spirv_minor = round % 2 == 0 ? 3 : 5;
  request.optimization.enabled = round % 8 != 0;
  request.optimization.passes.for_size = round % 8 == 1;
  request.input.preprocessor.macros = {"FOR_VULKAN", "LIBRARY_VERSION=3"};
  if (round % 3 == 0) request.input.preprocessor.cache = &lexer_cache;
  const driver::Result result = driver::compile(path, read_file(path), request);
  // Some shaders draw a warning on purpose, as real ones do. Only a failure is printed.
  for (const Diagnostic& diagnostic : result.diagnostics) {
    const std::string text = render(diagnostic, false);
    if (!result.succeeded) std::fputs(text.c_str(), stderr);
  }
  if (result.succeeded && !request.optimization.enabled) optimize_module(result.words);
  return result.succeeded;
}

}  // namespace
}  // namespace shale::bench

int main(int argc, char** argv) {
  shale::pp::LexerCache lexer_cache;
  for (shale::u32 round = 0; round < 32; ++round) {
    for (const char* path : std::span(argv + 1, argv + argc)) {
      if (!shale::bench::train_on(path, round, lexer_cache)) return 1;
    }
  }
  return 0;
}
