#include "support/hlsl.h"

#include <iterator>
#include <regex>
#include <sstream>

#include "spirv/disassembler.h"

namespace shale::test {
namespace {

Flags words_in(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

// Replaces each id that has an OpName with that name, so that `%12` becomes `%color`.
std::string with_names(const std::string& assembly) {
  const std::regex naming(R"re(OpName (%\d+) "(.*)")re");
  std::string text = assembly;
  for (std::sregex_iterator at(assembly.begin(), assembly.end(), naming), end; at != end; ++at)
    text = std::regex_replace(text, std::regex((*at)[1].str() + "\\b"),
                              '%' + std::regex_replace((*at)[2].str(), std::regex("\\W"), "_"));
  return text;
}

}  // namespace

void expect_hlsl(const std::string& globals, const std::string& body, const Words& input,
                 const Words& expected, const Flags& flags) {
  const std::string source = R"([[vk::binding(0)]] RWStructuredBuffer<uint> src;
[[vk::binding(1)]] RWStructuredBuffer<uint> dst;
static uint written = 0;
void put(uint x) { dst[written++] = x; }
void put(int x) { put(uint(x)); }
void put(bool x) { put(uint(x)); }
void put(float x) { put(asuint(x)); }
void put(float2 v) { put(v.x); put(v.y); }
void put(float3 v) { put(v.xy); put(v.z); }
void put(float4 v) { put(v.xy); put(v.zw); }
#line 1
)" + globals + (body.empty() ? "" : "\n[numthreads(1, 1, 1)] void main() {\n" + body + "\n}");
  for (const char* level : {"-Od", "-O3"}) {
    SCOPED_TRACE(level);
    Flags all = flags;
    all.insert(all.end(), {level, "--target-env=vulkan1.2"});
    const Words module = valid_module("test.hlsl", source, all);
    ASSERT_FALSE(module.empty());
    // One more word, which must stay zero, catches a shader that writes too much.
    Words padded = expected;
    padded.push_back(0);
    EXPECT_EQ(run_on_device(module, {input, padded.size()}), padded);
    EXPECT_EQ(run_on_executor(module, {input, padded.size()}), padded);
  }
}

std::string hlsl_assembly(const std::string& source, const std::string& flags) {
  valid_module("test.hlsl", source, words_in(flags + " -O3"));
  const Words module = valid_module("test.hlsl", source, words_in(flags + " -Od"));
  return module.empty() ? "" : with_names(spirv::disassemble(module));
}

std::string hlsl_error(const std::string& source, const std::string& flags) {
  const Compiled compiled = compile_as_dxc("test.hlsl", source, words_in(flags));
  EXPECT_FALSE(compiled.succeeded) << source;
  return compiled.messages;
}

}  // namespace shale::test
