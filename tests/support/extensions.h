#pragma once

#include <sstream>

#include "spirv/disassembler.h"
#include "support/expectations.h"

// Helpers for the GLSL extensions that are newer than Debian's spirv-val, and that CI has no driver
// for.
namespace shale::test {

// A shader that enables these extensions, which are given without their "GL_".
inline std::string with_extensions(const Flags& extensions, const std::string& text) {
  std::string source = "#version 460\n";
  for (const std::string& name : extensions) source += "#extension GL_" + name + " : require\n";
  return source + "#line 1\n" + text;
}

// The assembly at -O0 and at -O. If spirv-val knows the extensions, both modules are validated, and
// a third result is the -O0 module after it is read back and optimized.
inline std::vector<std::string> assemblies(const std::string& path, const std::string& source) {
  const bool validates = validator_year() >= 2026;
  std::vector<std::string> texts;
  const auto add = [&](const std::string& name, const std::string& input, const char* level) {
    const Compiled compiled = compile(name, input, {level, "--target-env=vulkan1.3"});
    EXPECT_EQ(compiled.messages + compiled.ir_faults, "") << name << level;
    if (!compiled.succeeded) return Words();
    if (validates) {
      EXPECT_EQ(validate(compiled.words), "") << name << level;
    }
    texts.push_back(spirv::disassemble(compiled.words));
    return compiled.words;
  };
  const Words plain = add(path, source, "-O0");
  add(path, source, "-O");
  if (validates && !plain.empty()) add("read.spv", bytes_of(plain), "-O");
  return texts;
}

// The operands of the first instruction whose name starts with `opcode`. Scalar constants are shown
// by their values, and other ids as `%`.
inline std::string operands_of(const std::string& text, const std::string& opcode) {
  const auto rest_of_line = [&](size_t at) {
    const size_t start = text.find_first_of(" \n", at);
    return text.substr(start, text.find('\n', start) - start);
  };
  const size_t at = text.find(opcode);
  if (at == std::string::npos) return "no " + opcode;
  std::istringstream words(rest_of_line(at));
  std::string shown;
  for (std::string word; words >> word; shown += (shown.empty() ? "" : " ") + word) {
    if (word[0] != '%') continue;
    const std::string definition = ' ' + word + " = OpConstant %";
    const size_t constant = text.find(definition);
    word =
        constant == std::string::npos ? "%" : rest_of_line(constant + definition.size()).substr(1);
  }
  return shown;
}

inline void expect_refusal(const std::string& path, const std::string& source,
                           const std::string& message) {
  const Compiled compiled = compile(path, source, {"--target-env=vulkan1.3"});
  EXPECT_FALSE(compiled.succeeded) << source;
  EXPECT_THAT(compiled.messages, HasSubstr(message)) << source;
}

}  // namespace shale::test
