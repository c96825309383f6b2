#pragma once

#include <algorithm>

#include "spirv/disassembler.h"
#include "support/running.h"

namespace shale::test {

// A fixture for tests that go through a list of one drop-in command's flags.
class FlagTable : public Running {
 protected:
  struct Effect {
    std::string flags;
    std::string shown;  // a pattern for the module's assembly
  };

  // `command` writes the module to standard output.
  std::string assembly_of(const std::string& command) const {
    const std::string bytes = output_of(command);
    return bytes.empty() ? "" : spirv::disassemble(words_of(bytes));
  }

  // Each pattern must match with its flags, and must not match without them.
  void expect_effects(const std::string& command, std::initializer_list<Effect> effects) const {
    const std::string plain = assembly_of(command);
    for (const auto& [flags, shown] : effects) {
      EXPECT_THAT(plain, Not(::testing::ContainsRegex(shown))) << flags;
      EXPECT_THAT(assembly_of(formatted("{} {}", command, flags)), ::testing::ContainsRegex(shown))
          << flags;
    }
  }

  void expect_no_effect(const std::string& command, const std::string& flags) const {
    EXPECT_EQ(assembly_of(formatted("{} {}", command, flags)), assembly_of(command)) << flags;
  }

  // Each entry must fail with a message that names its first flag as not supported.
  void expect_refusals(const std::string& command, int code,
                       std::initializer_list<std::string> refused) const {
    for (const std::string& flags : refused) {
      const std::string name = flags.substr(0, flags.find_first_of(" ="));
      expect_messages(formatted("{} {}", command, flags), code, {name.c_str(), "not supported"});
    }
  }

  // Gives the operands of all decorations of one kind, in ascending order.
  std::vector<u32> numbers_of(const std::string& decoration, const std::string& command) const {
    const std::string text = assembly_of(command), label = ' ' + decoration + ' ';
    std::vector<u32> numbers;
    for (size_t at = 0; (at = text.find(label, at)) != std::string::npos;)
      numbers.push_back(static_cast<u32>(std::stoul(text.substr(at += label.size(), 10))));
    std::ranges::sort(numbers);
    return numbers;
  }

  struct Bindings {
    std::string flags;
    std::vector<u32> numbers;
  };
  void expect_bindings(const std::string& command, std::initializer_list<Bindings> rows) const {
    for (const auto& [flags, numbers] : rows)
      EXPECT_EQ(numbers_of("Binding", formatted("{} {}", command, flags)), numbers) << flags;
  }
};

// One resource of each class, at bindings 1 to 7.
constexpr const char* kGlslOfEachClass = R"(#version 450
layout(binding = 1) uniform sampler filtering;
layout(binding = 2) uniform texture2D picture;
layout(binding = 3) uniform sampler2D combined;
layout(binding = 4, r32f) uniform image2D target;
layout(binding = 5) uniform Constants { float gain; };
layout(binding = 6) buffer Results { float result; };
layout(set = 1, binding = 7) readonly buffer Sources { float source; };
void main() {})";

// One resource of each class, in registers 1 to 7.
constexpr const char* kHlslOfEachClass = R"(
SamplerState filtering : register(s1);
Texture2D picture : register(t2);
StructuredBuffer<float4> sources : register(t3);
RWStructuredBuffer<float4> results : register(u4);
RWTexture2D<float4> target : register(u5);
cbuffer Constants : register(b6) { float gain; };
[[vk::binding(7)]] Texture2D attributed;
float4 main(float4 at : SV_Position) : SV_Target {
  results[0] = target[uint2(0, 0)] = sources[0] * gain;
  return picture.Sample(filtering, at.xy) + attributed.Load(0) * at.w;
})";

}  // namespace shale::test
