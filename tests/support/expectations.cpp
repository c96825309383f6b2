#include "support/expectations.h"

namespace shale::test {

Words floats(std::initializer_list<float> values) {
  Words words;
  for (const float value : values) words.push_back(bits(value));
  return words;
}

std::string compute_shader(const std::string& text) {
  return R"(#version 460
#extension GL_EXT_control_flow_attributes : require
layout(binding = 0) buffer Src { uint src[]; };
layout(binding = 1) buffer Dst { uint dst[]; };
uint written = 0u;
void put(uint x) { dst[written++] = x; }
void put(int x) { put(uint(x)); }
void put(bool x) { put(uint(x)); }
void put(float x) { put(floatBitsToUint(x)); }
#line 1
)" + text;
}

Words valid_module(const std::string& path, const std::string& source, const Flags& flags) {
  const Compiled compiled = compile(path, source, flags);
  EXPECT_EQ(compiled.messages + compiled.ir_faults, "");
  if (!compiled.succeeded) return {};
  const u32 minor = compiled.words[1] >> 8 & 0xFF;
  const std::string fault = validate(compiled.words, minor == 0   ? "vulkan1.0"
                                                     : minor <= 3 ? "vulkan1.1"
                                                     : minor <= 5 ? "vulkan1.2"
                                                                  : "vulkan1.3");
  EXPECT_EQ(fault, "");
  return fault.empty() ? compiled.words : Words();
}

std::string assembly(const std::string& path, const std::string& source, Flags flags) {
  valid_module(path, source, flags);
  flags.emplace_back("-S");
  return compile(path, source, flags).text;
}

size_t count(const std::string& text, const std::string& part) {
  size_t found = 0;
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++found;
  return found;
}

void expect_values(const std::string& text, const Words& input, const Words& expected,
                   const jobs::Specializations& specializations) {
  constexpr const char *kOld = "--target-env=vulkan1.1", *kNew = "--target-env=vulkan1.3";
  for (const Flags& flags : {Flags{"-O0", kOld}, Flags{"-O0", kNew}, Flags{"-O", kOld},
                             Flags{"-O", kNew}, Flags{"-Os", kOld}}) {
    SCOPED_TRACE(flags[0] + ' ' + flags[1]);
    const Words module = valid_module("test.comp", compute_shader(text), flags);
    ASSERT_FALSE(module.empty());
    // One more word, which must stay zero, catches a shader that writes too much.
    Words padded = expected;
    padded.push_back(0);
    const Dispatch dispatch{input, padded.size(), specializations};
    EXPECT_EQ(run_on_device(module, dispatch), padded);
    EXPECT_EQ(run_on_executor(module, dispatch), padded);
  }
}

std::string optimized(const std::string& text, Flags flags) {
  flags.insert(flags.end(), {"--target-env=vulkan1.1", "-w"});
  return assembly("test.comp", compute_shader(text), flags);
}

}  // namespace shale::test
