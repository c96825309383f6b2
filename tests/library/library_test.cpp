#include <gmock/gmock.h>
#include <pthread.h>

#include <filesystem>
#include <future>
#include <shale/shale.hpp>

namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr const char* kShader = R"(#version 450
#include "gain.h"
layout(binding = 3) uniform sampler2D image;
layout(location = 0) out vec4 colour;
void main() { colour = texture(image, vec2(0)) * gain(); })";

std::optional<shale::File> include(const std::string& name, const std::string& includer,
                                   bool is_angled) {
  if (name == "gain.h" && includer == "a.frag" && !is_angled)
    return {{"virtual/gain.h", "#include <base.h>\nfloat gain() { return BASE * GAIN; }"}};
  if (name == "base.h" && includer == "virtual/gain.h" && is_angled)
    return {{"virtual/base.h", "#define BASE 3.0"}};
  return std::nullopt;
}

TEST(Library, CompilesFromMemoryThroughTheCallback) {
  const shale::Result result =
      shale::compile("a.frag", kShader, {"-DGAIN=7.0", "-S", "--validate"}, include);
  ASSERT_TRUE(result) << result.messages();
  EXPECT_THAT(result.output(), ::testing::ContainsRegex("OpConstant %[a-z0-9]+ 21\n"));
  EXPECT_THAT(result.included_paths(), ElementsAre("virtual/gain.h", "virtual/base.h"));
}

TEST(Library, WithACallbackNoFileIsRead) {
  const std::string path = std::filesystem::path(__FILE__).replace_filename("sample/tint.glsl");
  const std::string source = "#version 450\n#include \"" + path + "\"\nvoid main() {}";
  EXPECT_THAT(shale::compile("a.frag", source, {}, include).messages(),
              HasSubstr("cannot find included file"));
  EXPECT_THAT(shale::compile("a.frag", source).included_paths(), ElementsAre(path));
}

TEST(Library, DiagnosticsAreData) {
  const shale::Result result =
      shale::compile("-a.frag", "#version 450\nfloat a;\n float a;\nvoid main() {}");
  EXPECT_FALSE(result);
  EXPECT_EQ(result.output(), "");
  const std::vector<shale_diagnostic> all = result.diagnostics();
  ASSERT_EQ(all.size(), 2);
  EXPECT_EQ(std::tuple(all[0].severity, std::string(all[0].path), all[0].line, all[0].column),
            std::tuple(SHALE_ERROR, "-a.frag", 3, 8));
  EXPECT_THAT(all[0].message, HasSubstr("already declared"));
  EXPECT_EQ(std::pair(all[1].severity, all[1].line), std::pair(int{SHALE_NOTE}, 2U));
}

TEST(Library, ADiagnosticHasAnIdARangeAndAFix) {
  const shale::Result result =
      shale::compile("a.frag", "#version 450\nfloat color;\nvoid main() { colour = 1.0; }");
  const shale_diagnostic error = result.diagnostics().at(0);
  const auto as_tuple = [](shale_range range) {
    return std::tuple(range.line, range.column, range.end_line, range.end_column);
  };
  EXPECT_STREQ(error.id, "undeclared");
  EXPECT_EQ(as_tuple(error.range), std::tuple(3, 15, 3, 21));
  ASSERT_NE(error.fix, nullptr);
  EXPECT_EQ(as_tuple(error.fix->range), as_tuple(error.range));
  EXPECT_STREQ(error.fix->replacement, "color");

  const shale::Result warned =
      shale::compile("a.hlsl", "float2 main(float4 v : V) : SV_Target { return v; }");
  EXPECT_STREQ(warned.diagnostics().at(0).id, "conversion");
  const shale::Result misused = shale::compile("a.frag", "", {"--nonsense"});
  EXPECT_STREQ(misused.diagnostics().at(0).id, "usage");
}

// A build system must watch these files to learn when the shader has been mended.
TEST(Library, TheIncludedPathsAreCompleteAfterAFailure) {
  const std::string start = "#version 450\n#include \"gain.h\"\n";
  for (const char* fault :
       {"#include \"lost.h\"\n", "#error stop\n", "#if 1\n", "void main() { 1 }"}) {
    const shale::Result result = shale::compile("a.frag", start + fault, {"-DGAIN=1.0"}, include);
    EXPECT_FALSE(result) << fault;
    EXPECT_THAT(result.included_paths(), ElementsAre("virtual/gain.h", "virtual/base.h")) << fault;
  }
}

TEST(Library, TakesDxcsArgumentList) {
  const char* const source =
      "Texture2D t : register(t1); float4 main() : SV_Position { return 0; }\n"
      "float4 shade() : SV_Target { return t.Load(0) * GAIN; }";
  const std::vector<std::string> list{
      "/Data/a.fx",       "-spirv", "-T",           "ps_6_0", "-E", "shade",
      "/DGAIN=3",         "-Zs",    "-fvk-t-shift", "10",     "0",  "-Fo",
      "never-written.spv"};
  const shale::Result result = shale::compile("/Data/a.fx", source, list);
  ASSERT_TRUE(result) << result.messages();
  EXPECT_EQ(result.words(), shale::compile("a.hlsl", source,
                                           {"-Tps_6_0", "-Eshade", "-DGAIN=3", "-fvk-t-shift", "10",
                                            "0", "--keep-names", "--target-env=vulkan1.0"})
                                .words());
  EXPECT_FALSE(std::filesystem::exists("never-written.spv"));
  EXPECT_THAT(shale::reflect("/Data/a.fx", source, list).output(), HasSubstr("\"binding\": 11"));
  EXPECT_THAT(shale::compile("a.fx", source, {"dxc.exe", "-T", "ps_6_0"}).messages(),
              HasSubstr("pass -spirv"));
  EXPECT_THAT(shale::compile("a.fx", source, {"-spirv", "@flags"}, include).messages(),
              HasSubstr("no file is read"));
}

TEST(Library, TakesGlslcsArgumentList) {
  const shale::Result plain = shale::compile("a.frag", kShader, {"-DGAIN=7.0", "-O0"}, include);
  const auto with = [](std::vector<std::string> list) {
    list.insert(list.begin(), {"glslc", "-DGAIN=7.0", "-c", "a.frag", "-o", "never-written.spv"});
    return std::string(shale::compile("", kShader, list, include).output());
  };
  ASSERT_TRUE(plain) << plain.messages();
  EXPECT_EQ(with({"-MD", "-MF", "never-written.d"}), plain.output());
  EXPECT_THAT(with({"-mfmt=c"}), ::testing::StartsWith("{0x07230203,"));
  EXPECT_EQ(with({"-M"}), "a.frag.spv: a.frag virtual/gain.h virtual/base.h\n");
  EXPECT_FALSE(std::filesystem::exists("never-written.spv"));
  EXPECT_FALSE(std::filesystem::exists("never-written.d"));
}

TEST(Library, MisuseIsAFailedResult) {
  for (const auto& [flag, cause] : {std::pair("--nonsense", "--nonsense"),
                                    {"b.frag", "is not a flag"},
                                    {"-I", "needs a value"},
                                    {"--link", "only for the command line"}}) {
    const shale::Result result = shale::compile("a.frag", kShader, {flag});
    EXPECT_FALSE(result);
    EXPECT_THAT(result.messages(), HasSubstr(cause));
  }
  EXPECT_THAT(
      shale::Result(shale_compile(nullptr, nullptr, 0, nullptr, 0, nullptr, nullptr)).messages(),
      HasSubstr("NULL"));
  EXPECT_FALSE(shale::compile("a.spv", "\x03\x02\x23\x07 and no more"));
  EXPECT_THROW(shale::compile("a.frag", kShader, {},
                              [](const auto&...) -> std::optional<shale::File> {
                                throw std::range_error("own");
                              }),
               std::range_error);
}

TEST(Library, OptimizesAndReflectsSpirv) {
  const shale::Result plain = shale::compile("a.frag", kShader, {"-DGAIN=7.0", "-O0"}, include);
  EXPECT_EQ(plain.words().at(0), 0x07230203);
  EXPECT_THAT(shale::compile("a.spv", plain.output(), {"-S", "-O0"}).output(),
              HasSubstr("OpFunctionCall"));
  const shale::Result optimized = shale::compile("a.spv", plain.output(), {"-S"});
  EXPECT_THAT(optimized.output(), ::testing::AllOf(HasSubstr("OpImageSample"),
                                                   ::testing::Not(HasSubstr("OpFunctionCall"))));
  EXPECT_THAT(shale::reflect("a.spv", plain.output()).output(), HasSubstr("\"binding\": 3"));
}

std::string nested(const std::string& open, const std::string& middle, const std::string& close,
                   int depth = 1000) {
  std::string before, after;
  for (int i = 0; i < depth; ++i) before += open, after += close;
  return before + middle + after;
}

void compile_deep_shaders() {
  const std::string bodies[] = {
      "x = " + nested("(x * ", "x", ")") + ";",
      "x = " + nested("max(x, 1u + ", "x", ")") + ";",
      "x = " + nested("d[", "x", "]") + ";",
      "x = " + nested("x > 1u ? d[x] : ", "x", "") + ";",
      "x = " + nested("SAME(", "x", ")") + ";",
      "x = " + nested("", "x", " + d[x] * x", 20000) + ";",
      "x = " + nested("", "x", ".xx.x") + ";",
      nested("if (x > d[x]) { x *= x; ", "", "}"),
      nested("if (x == d[1]) d[x] = 1u; else ", "x++;", ""),
      nested("while (x > d[x]) { x *= x; ", "", "}"),
      nested("[[unroll]] for (int i = 0; i < 1; i++) { x *= x; ", "", "}"),
      "\n#if " + nested("(", "1", ")") + "\nx++;\n#endif\n"};
  for (const std::string& body : bodies) {
    const std::string main =
        "\n#define SAME(a) a\nvoid main() { uint x = d[0]; " + body + " d[0] = x; }";
    const shale::Result glsl =
        shale::compile("a.comp",
                       "#version 450\n#extension GL_EXT_control_flow_attributes : require\nbuffer "
                       "B { uint d[]; };" +
                           main);
    EXPECT_TRUE(glsl) << body.substr(0, 40) << glsl.messages().substr(0, 200);
    const shale::Result hlsl = shale::compile(
        "a.hlsl", "RWStructuredBuffer<uint> d; [numthreads(1, 1, 1)]" + main, {"-w"});
    EXPECT_TRUE(hlsl) << body.substr(0, 40) << hlsl.messages().substr(0, 200);
  }
  const std::string text = "#version 450\nbuffer B { uint d[]; }; void main() {" +
                           nested("if (d[0] > 1u) { d[0]--;", "", "}", 300) + "}";
  EXPECT_TRUE(shale::compile("a.spv", shale::compile("a.comp", text, {"-O0"}).output()));
  EXPECT_TRUE(shale::compile("a.comp", text, {"--emit=glsl"}));
}

// A sanitizer makes stack frames several times as large, so it gets a larger stack.
TEST(Library, DeepShadersFitAStackOfOneMegabyte) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  ASSERT_EQ(pthread_attr_setstacksize(&attributes, size_t{SANITIZED ? 8 : 1} << 20), 0);
  pthread_t thread{};
  const auto start = [](void*) -> void* { return compile_deep_shaders(), nullptr; };
  ASSERT_EQ(pthread_create(&thread, &attributes, start, nullptr), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

TEST(Library, ConcurrentCompilesGiveTheSameResults) {
  const auto batch = [] {
    std::string all;
    for (int i = 0; i < 40; ++i) {
      all += shale::compile("a.frag", kShader, {"-DGAIN=" + std::to_string(i)}, include).output();
      all += shale::compile("a.hlsl", "float4 main(float4 a : A) : SV_Target { return a * N; }",
                            {"-DN=" + std::to_string(i)})
                 .output();
    }
    return all;
  };
  std::vector<std::future<std::string>> threads(16);
  for (auto& thread : threads) thread = std::async(std::launch::async, batch);
  const std::string alone = batch();
  ASSERT_GT(alone.size(), 80 * 200);
  for (auto& thread : threads) EXPECT_TRUE(thread.get() == alone);
}

}  // namespace
